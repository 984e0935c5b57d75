// The studies for, neutral and against, by design: one mark a study. It is a table, so it can be read aloud.

import { icon, tone } from "./badges.js";
import { h } from "./dom.js";
import { DESIGNS, STANCES } from "./words.js";

export function studyChart(studies, onPick) {
  const stances = Object.keys(STANCES);
  const mark = (study) => {
    const name = study.info.title ?? study.id;
    return h("button", { title: name, "aria-label": name, onclick: () => onPick(study) }, icon(study.stance));
  };
  const cell = (found, stance) =>
    h(
      "td",
      { "data-tone": tone(stance) },
      found.length ? found.map(mark) : h("span.none", { "aria-label": "none" }, "·"),
    );
  const taking = (stance, some) => some.filter((study) => study.stance === stance);
  const rows = Object.entries(DESIGNS).map(([design, name]) => {
    const some = studies.filter((study) => study.info.design === design);
    return (
      some.length > 0 &&
      h(
        "tr",
        h("th", { scope: "row" }, name),
        stances.map((stance) => cell(taking(stance, some), stance)),
      )
    );
  });
  const head = (stance) =>
    h("th", { scope: "col" }, `${STANCES[stance]} `, h("b", String(taking(stance, studies).length)));
  return h(
    "table.chart",
    h("caption.unseen", "The quoted studies, by design and stance"),
    h("thead", h("tr", h("th", { scope: "col" }, "Studies"), stances.map(head))),
    h("tbody", rows),
  );
}
