// A run at work. All of it follows from the events, so a reload only has to replay them.

import { actionButton, errorLine } from "./actions.js";
import { post, runPath } from "./api.js";
import { articleBody, tally } from "./article.js";
import { badge, icon, partOutcome } from "./badges.js";
import { announce, fill, h, redraw } from "./dom.js";
import { logicTree } from "./logic.js";
import { searchList } from "./searches.js";
import { followRun } from "./stream.js";
import { count, OUTCOMES, partName, why } from "./words.js";

/** Draws the progress until the run ends, and resolves to its result. */
export async function showProgress(container, summary, signal, onArticle) {
  const isArticle = summary.kind === "article";
  const [stages, notices, body, errors] = [
    h("ol.stages"),
    h("div", { role: "status" }),
    h("div"),
    errorLine(),
  ];
  const cancel = actionButton("button", "Cancel", errors, () => post(runPath(summary.id, "/cancel")));
  fill(container, h("div.progress", stages, cancel), errors, notices, body);
  let state = {};
  let connected = true;
  let frame = null;

  function draw() {
    frame = null;
    fill(stages, (isArticle ? articleStages : claimStages)(state).map(stage));
    const notice = noticeFor(state, connected);
    if (notices.textContent !== notice) fill(notices, notice && h("p.notice", notice));
    if (state.article) redraw(body, tally(state.article), articleBody(state.article));
    else redraw(body, state.parts && logicTree(state.logic, state.parts, livePart));
  }
  const drawSoon = () => (frame ??= requestAnimationFrame(draw));

  drawSoon();
  return followRun(summary.id, {
    signal,
    onEvent(event) {
      state = advanced(state, event);
      if (event.event === "claims.extracted") onArticle(event);
      drawSoon();
    },
    onConnection(now) {
      connected = now;
      drawSoon();
    },
  });
}

function advanced(state, event) {
  const part = state.parts?.find(({ id }) => id === (event.subclaim_id ?? event.subclaim?.id));
  switch (event.event) {
    case "run.restarted":
      return { restarted: true };
    case "run.started":
      return { ...state, started: true };
    case "claim.decomposed":
      return {
        ...state,
        logic: event.logic,
        parts: event.subclaims.map((found) => ({ ...found, searches: [] })),
      };
    case "claims.extracted":
      return {
        ...state,
        article: { ...event, claims: event.claims.map((claim) => ({ ...claim, status: "running" })) },
      };
    case "search.finished":
      part?.searches.push(event.search);
      break;
    case "evidence.selected":
      if (part) part.selected = event;
      break;
    case "subclaim.judged":
      if (part) Object.assign(part, event.subclaim, { judged: true });
      announce(`${partName(event.subclaim.id)}: ${OUTCOMES[partOutcome(event.subclaim)]}.`);
      break;
    case "claim.judged":
      if (state.article) state.article.claims[event.index] = event.claim;
  }
  return state;
}

function noticeFor(state, connected) {
  if (!connected) return "The connection was lost. The check goes on, and this page is reconnecting.";
  if (state.restarted) return "The service was interrupted, so this check has started over.";
  return "";
}

/** Each stage's name, whether it has begun, and whether it is done. Parts run in parallel, so stages overlap. */
function claimStages({ started, parts }) {
  const checked = parts?.filter((part) => part.kind === "verifiable");
  const selected = (part) => part.selected || part.judged;
  const judged = checked?.every((part) => part.judged);
  return [
    [started ? "Split the claim" : "Wait in the queue", true, parts],
    ["Find the evidence", parts, checked?.every(selected)],
    ["Judge the studies", checked?.some(selected), judged],
    ["Verdict", judged, false],
  ];
}

function articleStages({ started, article }) {
  const done = article?.claims.filter((claim) => claim.status !== "running").length;
  const judged = article && done === article.claims.length;
  return [
    [started ? "Find the claims" : "Wait in the queue", true, article],
    [article ? `Check them: ${done} of ${article.claims.length}` : "Check them", article, judged],
    ["Score", judged, false],
  ];
}

function stage([name, begun, done]) {
  const state = done ? "done" : begun ? "running" : "neutral";
  return h("li", { "data-state": state, "aria-current": state === "running" && "step" }, icon(state), name);
}

function livePart(part) {
  const waiting = part.kind === "verifiable" && !part.judged;
  const chosen = part.selected;
  return h(
    "div.live-part",
    h(
      "div.leaf",
      h("span.leaf-text", part.text),
      waiting ? badge("running", chosen ? "Judging" : "Searching") : badge(partOutcome(part)),
    ),
    searchList(part.searches),
    chosen &&
      h(
        "p.muted",
        `Chose ${count(chosen.passages, "passage")} from ${count(chosen.documents.length, "study", "studies")}.`,
      ),
    !waiting && h("p", part.verdict ? why(part.verdict) : (part.error?.message ?? part.note)),
  );
}
