// A claim's result: the verdict first, then how its parts join, then each part's evidence.

import { badge, icon, partOutcome, tone } from "./badges.js";
import { h, reveal } from "./dom.js";
import { denials, logicTree } from "./logic.js";
import { partSection } from "./part.js";
import { startChanges } from "./recheck.js";
import { noVerdict, partialNotice } from "./trouble.js";
import { CERTAINTIES, confidence, OUTCOMES, partName, REASONS, why } from "./words.js";

export function claimResult(result, latestReview) {
  const changes = startChanges(result);
  const denied = denials(result.logic);
  const isWhole = result.subclaims.length === 1 && typeof result.logic !== "object";
  const sections = new Map(
    result.subclaims.map((part) => [
      part,
      partSection(part, result, changes, { isWhole, denied: denied.get(part.id) }),
    ]),
  );
  const leaf = (part) =>
    h(
      "button.leaf",
      { onclick: () => reveal(sections.get(part)) },
      h("span.leaf-text", h("span.unseen", `${partName(part.id)}: `), part.text),
      badge(partOutcome(part)),
    );
  return [
    result.verdict ? verdictPanel(result.verdict) : noVerdict(result),
    partialNotice(result),
    latestReview,
    result.logic &&
      !isWhole &&
      h("section.aside-grid", h("h2", "How the parts join"), logicTree(result.logic, result.subclaims, leaf)),
    [...sections.values()],
    changes.bar,
  ];
}

function verdictPanel(verdict) {
  const level = Object.keys(CERTAINTIES).indexOf(verdict.certainty) + 1;
  const steps = [1, 2, 3, 4].map((step) => h(step <= level ? "i.on" : "i"));
  const share = h("i.on");
  share.style.width = confidence(verdict.confidence);
  const measure = (name, value, meter, note) =>
    h("div", h("dt", name), h("dd", h("b", value), meter, h("span.muted", note)));
  const reasons = verdict.certainty_reasons.map((reason) => reason.replace(/\.$/, "")).join(". ");
  return h(
    "section.verdict",
    { "data-tone": tone(verdict.label) },
    h(
      "div",
      h("h2", icon(verdict.label), OUTCOMES[verdict.label]),
      verdict.reason && h("p.reason", REASONS[verdict.reason]),
    ),
    h(
      "div",
      h("p.why", why(verdict)),
      verdict.reason !== "nothing_to_verify" &&
        h(
          "dl.measures",
          measure(
            "Confidence",
            confidence(verdict.confidence),
            h("span.meter", share),
            "The chance that this verdict is right.",
          ),
          level > 0 &&
            measure(
              "Certainty of the evidence",
              CERTAINTIES[verdict.certainty],
              h("span.steps", steps),
              reasons && `${reasons}.`,
            ),
        ),
    ),
  );
}
