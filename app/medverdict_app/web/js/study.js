// One study: what it is, and its quotes inside their passages.

import { badge, tone } from "./badges.js";
import { h, outsideLink } from "./dom.js";
import { cut } from "./spans.js";
import { DESIGNS, FLAGS, STANCES } from "./words.js";

const describe = (id, documents) =>
  Object.hasOwn(documents, id) ? documents[id] : { design: "unknown", flags: [] };

/** A part's quotes, gathered by study and by passage. */
export function studiesOf(part, result) {
  const studies = new Map();
  part.evidence.forEach((evidence, index) => {
    const { document: id, stance, passage: text, section, start, end } = evidence;
    if (!studies.has(id))
      studies.set(id, { id, stance, info: describe(id, result.documents), passages: [], findings: [] });
    const study = studies.get(id);
    let passage = study.passages.find((known) => known.text === text);
    if (!passage) study.passages.push((passage = { text, section, quotes: [], words: [] }));
    passage.quotes.push({ start, end });
    passage.words.push(...(part.deciding_words ?? []).filter((word) => word.evidence_index === index));
    study.findings = [
      ...new Set([...study.findings, ...evidence.findings.map((finding) => finding.message)]),
    ];
  });
  return [...studies.values()];
}

/** `brief` leaves out the passages around the quotes. */
export function studyEntry(study, { control, brief }) {
  const { info } = study;
  const known = [info.year, DESIGNS[info.design], info.journal, info.species].filter(Boolean);
  return h(
    "article.study",
    { "data-tone": tone(study.stance) },
    h(
      "div.study-facts",
      badge(study.stance, STANCES[study.stance]),
      h("h3", outsideLink(info.url, info.title ?? study.id)),
      h("p.muted", known.join(" · "), flags(info)),
      control,
    ),
    h(
      "div.study-text",
      study.passages.map(brief ? quotesAlone : passageBlock),
      study.findings.map((message) => h("p.finding", h("strong", "Note: "), message)),
    ),
  );
}

export function studyName(id, documents) {
  const info = describe(id, documents);
  return [outsideLink(info.url, info.title ?? id), info.year && ` (${info.year})`, flags(info)];
}

const flags = (info) => info.flags.map((flag) => [" ", h("span.flag", FLAGS[flag])]);

function quotesAlone({ text, quotes }) {
  const quoted = cut(text, quotes).filter((piece) => piece.spans.length);
  return quoted.map((piece) => h("blockquote.brief", `“${piece.text}”`));
}

function passageBlock({ text, section, quotes, words }) {
  const pieces = cut(text, quotes).map((piece) => {
    const shifted = words.map((word) => ({ start: word.start - piece.start, end: word.end - piece.start }));
    const content = decidingWords(piece.text, shifted);
    return piece.spans.length ? h("mark", content) : content;
  });
  return [section && h("p.kicker", section), h("blockquote", pieces)];
}

export const decidingWords = (text, words) =>
  cut(text, words).map((piece) => (piece.spans.length ? h("strong.deciding", piece.text) : piece.text));
