// A claim's parts, laid out with the AND, OR and NOT that join them.

import { h } from "./dom.js";

const split = (logic) => Object.entries(logic).map(([operator, terms]) => [operator, [terms].flat()])[0];

/** By part id: whether it stands under an odd number of NOTs. Opinions, which leave the logic, are absent. */
export function denials(logic, denied = false) {
  if (!logic) return new Map();
  if (typeof logic === "string") return new Map([[logic, denied]]);
  const [operator, terms] = split(logic);
  return new Map(terms.flatMap((term) => [...denials(term, denied !== (operator === "not"))]));
}

export function logicTree(logic, parts, drawPart) {
  const inLogic = denials(logic);
  const operatorName = (name) => h("span.operator", name.toUpperCase());

  function draw(term) {
    if (typeof term === "string") return drawPart(parts.find((part) => part.id === term));
    const [operator, terms] = split(term);
    if (operator === "not") return h("div.negation", operatorName(operator), draw(terms[0]));
    return h(
      "div.junction",
      terms.map((inner, place) => [place > 0 && operatorName(operator), draw(inner)]),
    );
  }

  const aside = parts.filter((part) => !inLogic.has(part.id));
  return h(
    "div.logic",
    logic && draw(logic),
    logic && aside.length > 0 && h("span.operator", "SET ASIDE"),
    aside.map((part) => drawPart(part)),
  );
}
