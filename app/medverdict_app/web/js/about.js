// What belongs to a run as a whole: its reports, its link, its provenance, and erasing it.

import { actionButton, errorLine } from "./actions.js";
import { downloadReport, getJson, request, runPath } from "./api.js";
import { announce, disclosure, facts, fill, h, runAddress } from "./dom.js";
import { runList } from "./history.js";
import { count, duration, spoken } from "./words.js";

export function runTools(result, finished) {
  const errors = errorLine();
  const copy = actionButton("button", "Copy link", errors, async () => {
    const address = new URL(runAddress(result.id), location.href).href;
    // The clipboard is closed to a page served over plain HTTP from another machine.
    if (!navigator.clipboard) return void prompt("The permanent link:", address);
    await navigator.clipboard.writeText(address);
    copy.textContent = "Copied";
    announce("The link is copied.");
    setTimeout(() => (copy.textContent = "Copy link"), 2000);
  });
  return [h("div.row", copy, finished && reportMenu(result, errors)), errors];
}

function reportMenu(result, errors) {
  const claims = result.claims ?? [result];
  const hasVerdict = claims.some((claim) => claim.verdict);
  const hasQuotes = claims.some((claim) => claim.subclaims.some((part) => part.evidence.length));
  const formats = [
    ["pdf", "PDF", "To file or print", true],
    ["markdown", "Markdown", "To edit", true],
    ["json", "JSON", "The whole result", true],
    ["claimreview", "ClaimReview", hasVerdict ? "For search engines" : "There is no verdict", hasVerdict],
    ["ris", "RIS", hasQuotes ? "For a reference manager" : "No study is quoted", hasQuotes],
  ];
  const summary = h("summary.button", "Report");
  const close = () => {
    menu.open = false;
    summary.focus();
  };
  const entry = ([format, name, note, possible]) => {
    const download = () => downloadReport(result.id, format).finally(close);
    return Object.assign(actionButton("button", [name, h("small", note)], errors, download), {
      disabled: !possible,
    });
  };
  const menu = h(
    "details.menu",
    {
      onkeydown: (event) => event.key === "Escape" && close(),
      onfocusout: (event) =>
        event.relatedTarget && !menu.contains(event.relatedTarget) && (menu.open = false),
    },
    summary,
    h("div", formats.map(entry)),
  );
  return menu;
}

export function aboutRun(summary, result, signal) {
  const { version, settings_hash, models, fallbacks, seconds, usage } = result.provenance;
  const spent = `${count(usage.calls, "call")}, ${count(usage.input_tokens + usage.output_tokens, "token")}`;
  const rechecks = h("div");
  if (result.kind === "claim") listRechecks(rechecks, result.id, signal);
  return h(
    "section.aside-grid",
    h("h2", "About this check"),
    h(
      "div.stack",
      rechecks,
      fallbacks.map((fallback) => h("p", `Fallback: ${fallback}`)),
      facts([
        ["Run", h("code", result.id)],
        ["Time taken", duration(seconds * 1000)],
        ["Searches", result.searches && String(result.searches)],
        ["Chat model", usage.calls > 0 && spent],
        ["Version", version && `MedVerdict ${version}, settings ${settings_hash}`],
      ]),
      Object.keys(models).length > 0 &&
        disclosure(
          "models",
          "Models",
          facts(Object.entries(models).map(([role, name]) => [spoken(role), name])),
        ),
      !summary.parent_id && eraser(result.id),
    ),
  );
}

async function listRechecks(container, id, signal) {
  const page = await getJson(`runs?recheck_of=${encodeURIComponent(id)}`, signal).catch(() => null);
  if (page?.runs.length) fill(container, h("h3.kicker", "Checked again"), runList(page.runs));
}

function eraser(id) {
  const errors = errorLine();
  const erase = async () => {
    if (!confirm("Erase this run, with its log and its reviews? This cannot be undone.")) return;
    await request(runPath(id), { method: "DELETE" });
    location.replace("#/history");
  };
  return h("div", actionButton("button.plain", "Erase this run", errors, erase), errors);
}
