// Shows the view that the address names.

import { checkView } from "./check.js";
import { fill } from "./dom.js";
import { historyView } from "./history.js";
import { runView } from "./run.js";
import { pageError } from "./trouble.js";

const main = document.getElementById("view");
let leaving = null;

function route() {
  const [path, query] = location.hash.slice(1).split("?");
  const [, section, id, tab] = path.split("/");
  if (!section) return ["check", checkView];
  if (section === "history") return ["history", (view, signal) => historyView(view, query, signal)];
  if (section === "runs" && /^[\w-]+$/.test(id ?? ""))
    return ["run", (view, signal) => runView(view, id, tab, signal)];
  return [
    null,
    () => Promise.reject(Object.assign(new Error("This address names no page."), { status: 404 })),
  ];
}

async function show(event) {
  leaving?.abort();
  const { signal } = (leaving = new AbortController());
  const [name, render] = route();
  for (const link of document.querySelectorAll("[data-view]")) {
    link.ariaCurrent = link.dataset.view === name ? "page" : null;
  }
  // A view of its own for each visit: one that was left can only draw into a detached element.
  const view = document.createElement("div");
  fill(main, view);
  document.title = "MedVerdict";
  if (event) {
    main.focus({ preventScroll: true });
    scrollTo(0, 0);
  }
  try {
    await render(view, signal);
  } catch (error) {
    if (!signal.aborted) fill(view, pageError(error, show));
  }
}

addEventListener("hashchange", show);
document.getElementById("skip").addEventListener("click", () => main.focus());
// A file that misses its target would replace the page.
for (const name of ["dragover", "drop"]) {
  addEventListener(name, (event) => event.dataTransfer?.types.includes("Files") && event.preventDefault());
}
show();
