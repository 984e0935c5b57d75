// Earlier runs. The search and the filters live in the address, so a filtered list can be linked to.

import { errorLine } from "./actions.js";
import { getJson } from "./api.js";
import { badge } from "./badges.js";
import { field, fill, h, runAddress } from "./dom.js";
import { confidence, count, moment, OUTCOMES } from "./words.js";

const PAGE_SIZE = 25;
const pick = (...names) => Object.fromEntries(names.map((name) => [name, OUTCOMES[name]]));
const FILTERS = {
  label: ["Verdict", pick("supported", "refuted", "not_enough_information")],
  status: [
    "Status",
    { completed: "Completed", partial: "Partial", ...pick("failed", "cancelled", "running", "queued") },
  ],
  kind: ["Kind", { claim: "Claims", article: "Articles" }],
};

export const runList = (runs) => h("ul.runs", runs.map(runRow));

function runRow(run) {
  const notes = [
    moment(run.timestamp),
    run.kind === "article" && "Article",
    run.recheck_of && "Re-check",
    run.status === "partial" && "Partial",
    run.verdict && `Confidence ${confidence(run.confidence)}`,
  ];
  return h(
    "li",
    h("a.run-name", { href: runAddress(run.id) }, run.claim),
    outcomeOf(run),
    h("span.muted", notes.filter(Boolean).join(" · ")),
  );
}

function outcomeOf(run) {
  if (run.kind !== "article" || !["completed", "partial"].includes(run.status))
    return badge(run.verdict ?? run.status);
  return h("span.badge", run.score == null ? "No score" : `Score ${run.score.toFixed(2)}`);
}

export async function historyView(view, query, signal) {
  document.title = "History · MedVerdict";
  const asked = new URLSearchParams(query);
  const controls = { q: h("input", { type: "search", maxlength: 2000, value: asked.get("q") }) };
  for (const [name, [, choices]] of Object.entries(FILTERS)) {
    const option = ([value, text]) => h("option", { value, selected: asked.get(name) === value }, text);
    controls[name] = h("select", h("option", { value: "" }, "Any"), Object.entries(choices).map(option));
  }
  const total = h("p.muted", { role: "status" });
  const errors = errorLine();
  const list = h("div");
  let latest, typing;

  async function load(offset) {
    if (signal.aborted) return;
    const chosen = Object.entries(controls).map(([name, control]) => [name, control.value.trim()]);
    const filters = chosen.filter(([, value]) => value);
    const address = (from) => new URLSearchParams(from ? [...filters, ["offset", from]] : filters).toString();
    const link = (from) => `#/history?${address(from)}`.replace(/\?$/, "");
    history.replaceState(null, "", link(offset));
    const mine = (latest = getJson(`runs?limit=${PAGE_SIZE}&${address(offset)}`, signal));
    const page = await mine.catch((error) => error);
    if (mine !== latest) return;
    errors.textContent = page instanceof Error ? page.message : "";
    if (page instanceof Error) return void (fill(list), fill(total));
    const shown =
      page.runs.length && page.total > PAGE_SIZE ? `${offset + 1}–${offset + page.runs.length} of ` : "";
    const none = filters.length ? "No check matches." : "Nothing has been checked yet.";
    total.textContent = page.total ? shown + count(page.total, "check") : none;
    fill(
      list,
      runList(page.runs),
      h(
        "nav.row",
        { "aria-label": "Pages" },
        offset > 0 && h("a.button", { href: link(Math.max(0, offset - PAGE_SIZE)) }, "Newer"),
        offset + PAGE_SIZE < page.total && h("a.button", { href: link(offset + PAGE_SIZE) }, "Older"),
      ),
    );
  }

  const oninput = () => {
    clearTimeout(typing);
    typing = setTimeout(load, 250, 0);
  };
  fill(
    view,
    h("h1", "History"),
    h(
      "form.filters",
      { role: "search", oninput, onsubmit: (event) => event.preventDefault() },
      field("Search", controls.q),
      Object.entries(FILTERS).map(([name, [label]]) => field(label, controls[name])),
    ),
    total,
    errors,
    list,
  );
  await load(Math.max(0, parseInt(asked.get("offset"), 10) || 0));
}
