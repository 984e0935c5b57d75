// An article's text, exactly as it was checked, with each claim marked where it occurs.

import { icon, tone } from "./badges.js";
import { h, reveal } from "./dom.js";
import { isUncheckedFact, WORST_FIRST } from "./outcomes.js";
import { codePoints, cut } from "./spans.js";
import { OUTCOMES } from "./words.js";

export function markedText({ text, skipped }, claims, onPick) {
  const places = claims.flatMap((claim) =>
    (claim.occurrences.length ? claim.occurrences : [claim]).map(({ start, end }) => ({
      start,
      end,
      claim,
      outcome: claim.outcome,
    })),
  );
  const unchecked = skipped
    .filter(isUncheckedFact)
    .map(({ start, end }) => ({ start, end, outcome: "unchecked" }));
  const pins = new Map();

  function pin({ claim, end }) {
    const name = `Claim ${claim.number}: ${OUTCOMES[claim.outcome]}`;
    const data = {
      "data-number": claim.number,
      "data-tone": tone(claim.outcome),
      "data-key": `pin-${claim.number}-${end}`,
    };
    // The number is drawn by the style sheet, so that copying the text does not copy it.
    const button = h(
      "button.pin",
      { ...data, "aria-label": name, title: name, onclick: () => onPick(claim) },
      icon(claim.outcome),
    );
    if (!pins.has(claim)) pins.set(claim, button);
    return button;
  }

  function draw(piece) {
    const content = piece.spans.some((span) => span.isHeading) ? h("b.heading", piece.text) : piece.text;
    const marks = piece.spans.filter((span) => span.outcome);
    if (!marks.length) return content;
    const rank = (span) => WORST_FIRST.indexOf(span.outcome);
    const { claim, outcome } = marks.reduce((worst, span) => (rank(span) < rank(worst) ? span : worst));
    const onclick = () => claim && getSelection().isCollapsed && onPick(claim);
    return [
      h("mark", { "data-tone": tone(outcome), title: OUTCOMES[outcome], onclick }, content),
      marks.filter((span) => span.claim && span.end === piece.end).map(pin),
    ];
  }

  const element = h("div.article-text", cut(text, [...places, ...unchecked, ...headings(text)]).map(draw));
  return { element, show: (claim) => pins.has(claim) && reveal(pins.get(claim)) };
}

function headings(text) {
  const found = [];
  let start = 0;
  for (const line of text.split("\n")) {
    const end = start + codePoints(line);
    if (/^#{1,6} /.test(line)) found.push({ start, end, isHeading: true });
    start = end + 1;
  }
  return found;
}
