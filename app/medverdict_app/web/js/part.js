// One part of a claim: its verdict, its chart, its studies, and what was left out.

import { badge, partOutcome } from "./badges.js";
import { studyChart } from "./chart.js";
import { disclosure, h, reveal } from "./dom.js";
import { searchList } from "./searches.js";
import { decidingWords, studiesOf, studyEntry, studyName } from "./study.js";
import { CERTAINTIES, CITED, confidence, count, partName, REASONS, spoken, why } from "./words.js";

// Studies that take no side and have nothing to note would bury those that do.
const MOST_BYSTANDERS = 2;

export function partSection(part, result, changes, { isWhole, denied }) {
  const studies = studiesOf(part, result);
  const entries = new Map(
    studies.map((study) => [study, studyEntry(study, { control: changes.leaveOut(study) })]),
  );
  const folded = studies
    .filter((study) => study.stance === "neutral" && !study.findings.length)
    .slice(MOST_BYSTANDERS);
  const shown = studies.filter((study) => !folded.includes(study));
  const rewording = changes.reword(part);
  const inClaim = (part.deciding_words ?? []).filter((word) => word.evidence_index == null);
  const canExplain = part.verdict && studies.length > 0 && !part.deciding_words;
  return h(
    "section.part",
    h(
      "header.aside-grid",
      h("div", h("p.kicker", isWhole ? "Read as" : partName(part.id)), !isWhole && badge(partOutcome(part))),
      h(
        "div.stack",
        h("h2", decidingWords(part.text, inClaim)),
        denied &&
          h(
            "p",
            h("strong", "The claim denies this. "),
            "“For” and “against” below are about the part as worded.",
          ),
        (!isWhole || !part.verdict) && outcome(part),
        part.cited.map(citation),
        studies.length > 0 && studyChart(studies, (study) => reveal(entries.get(study))),
        part.deciding_words && wordList(part.deciding_words),
        h("div.row", rewording.button, canExplain && changes.explain()),
        rewording.editor,
      ),
    ),
    shown.map((study) => entries.get(study)),
    folded.length > 0 &&
      h(
        "div.folded",
        disclosure(
          `${part.id}-neutral`,
          `${count(folded.length, "more neutral study", "more neutral studies")}`,
          folded.map((study) => entries.get(study)),
        ),
      ),
    accounting(part, result, studies),
  );
}

function outcome({ verdict, error, note, kind }) {
  if (!verdict) {
    const unchecked =
      kind === "verifiable" ? "It was not judged." : "It is no statement of fact about health.";
    return h("p", error?.message ?? note ?? unchecked);
  }
  const details = [
    REASONS[verdict.reason],
    `Confidence ${confidence(verdict.confidence)}`,
    verdict.certainty && `${CERTAINTIES[verdict.certainty]} certainty`,
  ];
  return h("p", why(verdict), h("span.details", details.filter(Boolean).join(" · ")));
}

function citation({ reference, status, stance }) {
  return h(
    "p",
    "The cited paper ",
    h("code", reference),
    ` ${CITED[(status === "found" && stance) || status]}.`,
  );
}

function wordList(words) {
  if (!words.length) return h("p.muted", "No one word decides this: hiding any leaves the verdict as it is.");
  const line = (lead, flips) => {
    const texts = [...new Set(words.filter((word) => word.flips === flips).map((word) => word.text))];
    const listed = texts.map((text, place) => [place > 0 && ", ", h("strong.deciding", text)]);
    return texts.length > 0 && h("p", h("span.muted", lead), listed);
  };
  return h(
    "div",
    line("Hiding any of these words changes the judge’s answer: ", true),
    line("Hiding any of these words makes the judge less sure: ", false),
  );
}

function accounting(part, result, studies) {
  const named = (id) => studyName(id, result.documents);
  const unquoted = part.retrieved.filter((id) => !studies.some((study) => study.id === id));
  const excluded = part.excluded.map(({ document, reason }) =>
    h("li", h("strong", `${spoken(reason)}: `), named(document)),
  );
  const failures = part.searches.filter((search) => search.status === "failed").length;
  const hasWarning = failures > 0 || part.searches.some((search) => search.dropped_terms.length);
  const fold = (name, summary, body, open) =>
    Object.assign(disclosure(`${part.id}-${name}`, summary, body), { open });
  const folds = [
    excluded.length > 0 &&
      fold(
        "excluded",
        `${count(excluded.length, "study", "studies")} excluded`,
        h("ul.notes", excluded),
        excluded.length <= 3,
      ),
    unquoted.length > 0 &&
      fold(
        "unquoted",
        `${count(unquoted.length, "study", "studies")} ${part.verdict ? "read, with nothing to quote" : "found, with no verdict drawn"}`,
        h(
          "ul.notes",
          unquoted.map((id) => h("li", named(id))),
        ),
        false,
      ),
    part.searches.length > 0 &&
      fold(
        "searches",
        count(part.searches.length, "search", "searches") + (failures ? `, ${failures} failed` : ""),
        searchList(part.searches),
        hasWarning || !studies.length,
      ),
  ];
  return folds.some(Boolean) && h("div.accounting", folds);
}
