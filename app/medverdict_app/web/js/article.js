// An article's result: the tally, its claims with the false ones first, and the whole text.

import { markedText } from "./article-text.js";
import { badge, tone } from "./badges.js";
import { disclosure, h, reveal, runAddress } from "./dom.js";
import { denials } from "./logic.js";
import { claimOutcome, isUncheckedFact, WORST_FIRST } from "./outcomes.js";
import { studiesOf, studyEntry } from "./study.js";
import { noVerdict, partialNotice } from "./trouble.js";
import { confidence, count, OUTCOMES, SKIP_REASONS, spoken, why } from "./words.js";

const SEVERITIES = ["high", "medium", "low", null];
// Beside more text than this, the list of claims stays in view and scrolls on its own.
const LONG_TEXT = 2000;
const GATES = { passed: "Gate passed", failed: "Gate failed", could_not_check: "Gate not passed" };

export function articleResult(result, latestReview) {
  const isScored = ["completed", "partial"].includes(result.status);
  return [
    isScored ? [scoreLine(result), tally(result)] : noVerdict(result),
    result.gate && h("p.gate", h("strong", `${GATES[result.gate.outcome]}. `), result.gate.explanation),
    partialNotice(result),
    latestReview,
    result.text && articleBody(result),
  ];
}

function scoreLine({ counts, score, scores, article_class }) {
  const notes = [
    score != null && `${scores.rubric == null ? "Score" : "Rubric score"} ${score.toFixed(2)}`,
    scores.f1_at_k != null && `F1@${scores.k} ${scores.f1_at_k.toFixed(2)}`,
    counts.claims > 0 && `${scores.claims_per_100_words.toFixed(1)} claims per 100 words`,
    article_class && `Read as: ${article_class}`,
  ];
  const headline = `${counts.supported} of ${count(counts.claims, "claim")} supported`;
  return h(
    "section.score",
    h("h2", counts.claims ? headline : "No claims to check were found"),
    h("p.muted", notes.filter(Boolean).join(" · ")),
  );
}

export function tally({ claims, skipped }) {
  const outcomes = [...claims.map(claimOutcome), ...skipped.filter(isUncheckedFact).map(() => "unchecked")];
  const counted = WORST_FIRST.map((name) => [name, outcomes.filter((found) => found === name).length]);
  const present = counted.filter(([, number]) => number > 0);
  const stretch = ([name, number]) => {
    const bar = h("i", { "data-tone": tone(name) });
    bar.style.flexGrow = number;
    return bar;
  };
  const legend = ([name, number]) => h("li", badge(name, `${OUTCOMES[name]}: ${number}`));
  return (
    present.length > 0 &&
    h("div.tally", h("div.tally-bar", present.map(stretch)), h("ul.row", present.map(legend)))
  );
}

export function articleBody(article) {
  const claims = article.claims.map((claim, index) => ({
    ...claim,
    number: index + 1,
    outcome: claimOutcome(claim),
  }));
  const text = markedText(article, claims, (claim) => reveal(cards.get(claim)));
  const cards = new Map(claims.map((claim) => [claim, claimCard(claim, () => text.show(claim))]));
  const rank = (claim) =>
    WORST_FIRST.indexOf(claim.outcome) * SEVERITIES.length + SEVERITIES.indexOf(claim.severity);
  const worstFirst = [...claims].sort((a, b) => rank(a) - rank(b));
  return h(
    article.text.length > LONG_TEXT ? "div.article.long" : "div.article",
    h(
      "div.claims",
      { "data-key": "claims" },
      claims.length > 0 && h("h2.kicker", "Claims, the false ones first"),
      worstFirst.map((claim) => cards.get(claim)),
      skippedList("unchecked", article.skipped.filter(isUncheckedFact), "statement", "not checked"),
      skippedList(
        "skipped",
        article.skipped.filter((entry) => !isUncheckedFact(entry)),
        "passage",
        "skipped",
      ),
    ),
    h("div.reading", h("h2.kicker", "The text"), text.element),
  );
}

function claimCard(claim, showInText) {
  // A new key once it is judged, so that a refuted claim opens then.
  const key = `claim-${claim.number}-${claim.outcome}`;
  const notes = [
    claim.severity && `${spoken(claim.severity)} severity`,
    claim.status === "partial" && "Partial",
    claim.reviews?.length > 0 && reviewNote(claim.reviews.at(-1)),
  ];
  return h(
    "details.claim-card",
    { "data-key": key, "data-tone": tone(claim.outcome), open: claim.outcome === "refuted" },
    h(
      "summary",
      { "data-key": `${key}-summary` },
      h("span.number", String(claim.number)),
      h("span.claim-text", claim.claim),
      h("span.claim-outcome", badge(claim.outcome), h("span.muted", notes.filter(Boolean).join(" · "))),
    ),
    h(
      "div.stack",
      claim.outcome !== "running" && grounds(claim),
      h(
        "div.row",
        claim.id && h("a", { href: runAddress(claim.id), "data-key": `${key}-link` }, "All the evidence"),
        h("button.plain", { onclick: showInText, "data-key": `${key}-show` }, "Show in the text"),
      ),
    ),
  );
}

const reviewNote = ({ label }) => (label ? `Reviewer: ${OUTCOMES[label]}` : "Has a note");

function grounds(claim) {
  if (claim.outcome === "prejudged") {
    const guess = spoken(claim.prejudgment.label).toLowerCase();
    return h("p", `A chat model’s first guess, from no evidence, was “${guess}”. That is no verdict.`);
  }
  if (!claim.verdict) return h("p", claim.error?.message ?? "It was not judged.");
  const { part, study } = decidingStudy(claim) ?? {};
  return [
    h(
      "p",
      why(claim.verdict),
      h("span.details", `Confidence ${confidence(claim.verdict.confidence)} · ${spoken(claim.type)} claim`),
    ),
    study && typeof claim.logic !== "string" && h("p.muted", `On “${part.text}”`),
    study && studyEntry(study, { brief: true }),
  ];
}

/** The leading study of a part that points the way the whole claim came out. */
function decidingStudy(claim) {
  const denied = denials(claim.logic);
  const opposite = { supported: "refuted", refuted: "supported" };
  const decides = ({ id, verdict, evidence }) =>
    evidence.length > 0 &&
    verdict &&
    (denied.get(id) ? opposite[verdict.label] : verdict.label) === claim.verdict.label;
  const part = claim.verdict.label in opposite && claim.subclaims.find(decides);
  return part ? { part, study: studiesOf(part, claim)[0] } : null;
}

function skippedList(key, entries, noun, state) {
  const row = (entry) =>
    h(
      "li",
      h("strong", `${SKIP_REASONS[entry.reason] ?? spoken(entry.reason)}: `),
      entry.claim ?? entry.text,
    );
  return (
    entries.length > 0 &&
    disclosure(key, `${count(entries.length, noun)} ${state}`, h("ul.notes", entries.map(row)))
  );
}
