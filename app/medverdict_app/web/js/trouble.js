// When there is no verdict. None of this may look like one, and each says what to do.

import { actionButton, errorLine } from "./actions.js";
import { runPath, startRun } from "./api.js";
import { icon } from "./badges.js";
import { h } from "./dom.js";
import { OUTCOMES } from "./words.js";

const ADVICE = {
  source_unavailable:
    "Try again in a minute. If it goes on, check the service’s network connection, or add your own papers as a file and use them as the evidence.",
  model_unavailable: "Ask whoever runs this service to run “medverdict doctor”, which says what is missing.",
  claim_too_long: "Reword the long part as shorter statements.",
  timeout: "Try again, or check less at a time.",
  no_worker: "Ask whoever runs this service to start a worker, and then try again.",
  given_up: "Check less at a time, and give this run’s link to whoever runs this service.",
  interrupted: "Nothing is wrong with your text. Try again.",
  internal_error: "Try again. If it happens again, give this run’s link to whoever runs this service.",
};
const FETCH_ADVICE = "Open the page yourself, and paste its text or add it as a file.";
const PLAIN_ADVICE = "Mend what the message names, and try again. The log shows the step that failed.";

function retry(selector, result) {
  const errors = errorLine();
  const again = () => startRun(runPath(result.id, "/recheck"), { json: {} });
  return h("div", actionButton(selector, "Try again", errors, again), errors);
}

export function noVerdict(result) {
  const unfetched = result.url && !result.text && result.status === "failed";
  const advice = unfetched ? FETCH_ADVICE : (ADVICE[result.error?.code] ?? PLAIN_ADVICE);
  return h(
    "section.trouble",
    h("h2", icon(result.status), OUTCOMES[result.status]),
    result.status !== "cancelled" &&
      h("p", result.error?.message ?? "The run stopped early, as it was asked to."),
    h("p.muted", `This is no verdict. It says nothing about whether the ${result.kind} is right.`),
    result.status === "failed" && h("p", h("strong", "What to do: "), advice),
    result.error && retry("button.primary", result),
  );
}

export function partialNotice(result) {
  if (result.status !== "partial") return null;
  const text = "Something failed, so this rests on less than was sought.";
  return h(
    "div.notice",
    h("p", h("strong", "Partial. "), `${text} ${result.error?.message ?? ""}`),
    retry("button", result),
  );
}

export function pageError(error, again) {
  const missing = error.status === 404;
  return h(
    "section.trouble",
    h("h1", missing ? "Not found" : "This page could not be shown"),
    h("p", error.message),
    error.code === "run_not_found" && h("p.muted", "It may have been erased, or belong to another key."),
    h(
      "div",
      missing
        ? h("a.button", { href: "#/history" }, "See the history")
        : h("button", { onclick: again }, "Try again"),
    ),
  );
}
