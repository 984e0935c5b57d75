// A run's nodes on a timeline, each with its duration and its output.

import { badge } from "./badges.js";
import { disclosure, h, runAddress } from "./dom.js";
import { count, duration, partName, spoken } from "./words.js";

export function logView(logs, result) {
  const attempts = [...new Set(logs.map((log) => log.attempt))].sort((a, b) => a - b);
  const children = (result.claims ?? []).filter((claim) => claim.id);
  const childLink = (claim) => h("li", h("a", { href: `${runAddress(claim.id)}/log` }, claim.claim));
  return h(
    "section.stack",
    ["queued", "running"].includes(result.status) &&
      h("p.notice", "This run has not ended. Reload to see its later steps."),
    !logs.length && h("p.muted", "No step was logged."),
    attempts.map((attempt) => [
      attempts.length > 1 && h("h2.kicker", `Attempt ${attempt}`),
      timeline(logs.filter((log) => log.attempt === attempt)),
    ]),
    children.length > 0 &&
      disclosure("children", "Each claim has a log of its own", h("ol.notes", children.map(childLink))),
  );
}

function timeline(logs) {
  const steps = logs.map((log) => ({ ...log, start: Date.parse(log.timestamp) }));
  const first = Math.min(...steps.map((step) => step.start));
  const span = Math.max(...steps.map((step) => step.start + step.duration_ms), first + 1) - first;
  // A node that wraps others starts in the same millisecond as the first of them, and goes before it.
  steps.sort((a, b) => a.start - b.start || b.duration_ms - a.duration_ms);
  const lanes = new Map();
  for (const step of steps) {
    const lane = step.subclaim ? partName(step.subclaim) : spoken(step.stage);
    lanes.set(lane, [...(lanes.get(lane) ?? []), step]);
  }
  return [
    h("p.muted", `${count(steps.length, "step")} in ${duration(span)}. Open one to see its output.`),
    [...lanes].map(([lane, own]) =>
      h(
        "div",
        h("h2.kicker", lane),
        h(
          "ol.timeline",
          own.map((step) => stepRow(step, first, span)),
        ),
      ),
    ),
  ];
}

function stepRow(step, first, span) {
  const bar = h("i");
  bar.style.left = `${((step.start - first) / span) * 100}%`;
  bar.style.width = `${(step.duration_ms / span) * 100}%`;
  const output = h("pre", { tabindex: 0 });
  const usage =
    step.usage &&
    `${count(step.usage.calls, "chat call")}, ${count(step.usage.input_tokens + step.usage.output_tokens, "token")}`;
  return h(
    "li",
    h(
      "details",
      {
        ontoggle: () => (output.textContent ||= JSON.stringify(step.output, null, 2)),
        open: Boolean(step.error),
      },
      h(
        "summary",
        h("span.node", h("code", step.node_name), step.error && badge("failed", "Failed")),
        h("span.track", bar),
        h("span.time", duration(step.duration_ms)),
      ),
      h(
        "p.muted",
        [spoken(step.stage), `started at ${duration(step.start - first)}`, usage].filter(Boolean).join(" · "),
      ),
      step.error ? h("p", step.error.message) : output,
    ),
  );
}
