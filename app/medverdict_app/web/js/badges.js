// Every outcome and stance has its own shape and word, so that none is told by colour alone.

import { h } from "./dom.js";
import { OUTCOMES } from "./words.js";

const SVG = "http://www.w3.org/2000/svg";
const CIRCLE = "M10 1.5a8.5 8.5 0 1 0 0 17a8.5 8.5 0 0 0 0-17z";
const SQUARE =
  "M4.5 2h11A2.5 2.5 0 0 1 18 4.5v11a2.5 2.5 0 0 1-2.5 2.5h-11A2.5 2.5 0 0 1 2 15.5v-11A2.5 2.5 0 0 1 4.5 2z";
const HEXAGON = "M5.3 1.9h9.4l4.7 8.1l-4.7 8.1H5.3L.6 10z";
const TRIANGLE = "M10 2.2l8.6 15.3H1.4z";
// An outline, the sign inside it, and whether it is filled. Only a verdict is.
const SHAPES = {
  supported: [CIRCLE, "M6 10.3l2.7 2.7L14 7.4", true],
  refuted: [SQUARE, "M6.8 6.8l6.4 6.4M13.2 6.8l-6.4 6.4", true],
  not_enough_information: [HEXAGON, "M7.5 7.6a2.5 2.5 0 1 1 3.8 2.1c-.8.5-1.3.8-1.3 1.6M10 14.6v.01", true],
  neutral: [CIRCLE, ""],
  failed: [TRIANGLE, "M10 8v4M10 14.8v.01"],
  running: ["M10 1.5a8.5 8.5 0 1 0 8.5 8.5", ""],
  queued: [CIRCLE, "M10 5.5V10l3 2"],
  done: ["", "M4 10.5l4 4L16 6"],
  unchecked: [CIRCLE, "M6.5 10h7"],
};
const TONES = { supports: "supported", refutes: "refuted" };

/** The name under which the style sheets know an outcome's or a stance's colours. */
export const tone = (name) => TONES[name] ?? (name in SHAPES ? name : "unchecked");

export function icon(name) {
  const [outline, sign, filled] = SHAPES[tone(name)];
  const svg = document.createElementNS(SVG, "svg");
  svg.setAttribute("viewBox", "0 0 20 20");
  svg.setAttribute("aria-hidden", "true");
  svg.setAttribute("class", `icon${filled ? " filled" : ""}${name === "running" ? " turning" : ""}`);
  for (const shape of [outline, sign]) {
    svg.appendChild(document.createElementNS(SVG, "path")).setAttribute("d", shape);
  }
  return svg;
}

export const badge = (name, text = OUTCOMES[name]) =>
  h("span.badge", { "data-tone": tone(name) }, icon(name), text);

export function partOutcome(part) {
  return part.verdict?.label ?? (part.error ? "failed" : "unchecked");
}
