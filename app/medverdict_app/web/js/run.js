// One run's page: live while it works, then its result or its log.

import { aboutRun, runTools } from "./about.js";
import { getJson, runPath } from "./api.js";
import { articleResult } from "./article.js";
import { claimResult } from "./claim.js";
import { announce, fill, h, outsideLink, runAddress } from "./dom.js";
import { logView } from "./log.js";
import { showProgress } from "./progress.js";
import { reviewSection } from "./review.js";
import { moment, OUTCOMES } from "./words.js";

const isLive = (result) => ["queued", "running"].includes(result.status);

export async function runView(view, id, tab, signal) {
  let [summary, result] = await Promise.all([
    getJson(runPath(id, "/summary"), signal),
    getJson(runPath(id), signal),
  ]);
  if (tab === "log") {
    const logs = await getJson(runPath(id, "/logs"), signal);
    return fill(view, header(summary, result, "log"), logView(logs, result));
  }
  if (isLive(result)) {
    const body = h("div");
    fill(view, header(summary, result, "result"), body);
    const rename = (article) =>
      fill(view.querySelector("h1"), articleName(summary, { ...result, ...article }));
    result = await showProgress(body, summary, signal, rename);
    announce(
      `Finished: ${result.kind === "article" && !result.error ? "see the claims" : outcomeName(result)}.`,
    );
  }
  const reviews = reviewSection(result);
  fill(
    view,
    header(summary, result, "result"),
    (result.kind === "article" ? articleResult : claimResult)(result, reviews.latest),
    reviews.form,
    aboutRun(summary, result, signal),
  );
}

const outcomeName = (result) => OUTCOMES[result.verdict?.label ?? result.status];

function header(summary, result, tab) {
  const name = result.kind === "article" ? articleName(summary, result) : result.claim;
  document.title = `${Array.from(name).slice(0, 80).join("")} · MedVerdict`;
  const tabLink = (own, text, path) =>
    h("a", { href: runAddress(result.id) + path, "aria-current": own === tab && "page" }, text);
  return h(
    "header.run-head",
    h(
      "div.run-bar",
      h(
        "nav.tabs",
        { "aria-label": "This run" },
        tabLink("result", "Result", ""),
        tabLink("log", "Log", "/log"),
      ),
      runTools(result, !isLive(result)),
    ),
    h(
      "p.origin",
      h("span.kicker", result.kind === "article" ? "Article" : "Claim"),
      h("time", { datetime: summary.timestamp }, moment(summary.timestamp)),
      summary.parent_id && h("a", { href: runAddress(summary.parent_id) }, "From an article"),
      summary.recheck_of && h("a", { href: runAddress(summary.recheck_of) }, "Re-check of an earlier run"),
    ),
    h(name.length > 180 ? "h1.long" : "h1", name),
    result.translation && h("p.muted", `Checked in English, as: ${result.translation}`),
    result.url && result.url !== name && h("p.muted", outsideLink(result.url, result.url)),
    usedGivenEvidence(result) &&
      h("p.muted", "Checked only against the evidence that was given. Nothing was searched."),
    result.question && h("p.muted", `In answer to: ${result.question}`),
  );
}

function usedGivenEvidence(result) {
  const judged = (result.claims ?? [result])
    .flatMap((claim) => claim.subclaims)
    .filter((part) => part.verdict);
  return judged.length > 0 && judged.every((part) => !part.searches.length);
}

function articleName(summary, result) {
  if (result.title || result.url) return result.title || result.url;
  const opening = (result.text || summary.claim)
    .trim()
    .split(/\n|(?<=[.?!])\s/)[0]
    .replace(/^#+\s*/, "");
  const words = opening.split(/\s+/);
  return words.length > 14 ? `${words.slice(0, 12).join(" ")}…` : opening;
}
