// The first view: one box for a claim, an article, an address or a file.

import { actionForm, errorLine } from "./actions.js";
import { getJson, startRun } from "./api.js";
import { disclosure, field, fill, h } from "./dom.js";
import { EXAMPLES } from "./examples.js";
import { runList } from "./history.js";
import { tab } from "./storage.js";

const KINDS = { claim: "Claim", article: "Article", url: "Web address" };

function guessKind(text) {
  if (/^(https?:\/\/|www\.)\S+$/i.test(text)) return "url";
  const sentences = text.split(/[.?!]["”’)]?\s+(?=[A-Z"“])|\n\s*\n|\n\s*[-*•]\s/).length;
  return sentences > 2 || text.length > 500 ? "article" : "claim";
}

export async function checkView(view, signal) {
  const box = checkBox(signal);
  const recent = h("section");
  const example = ({ note, text }) =>
    h(
      "li",
      h("button", { onclick: () => box.check(text) }, h("span.kicker", note), h("span", text.split("\n")[0])),
    );
  fill(
    view,
    h(
      "div.narrow",
      h("h1.welcome", "Check a health claim"),
      h("p.lede", "See what the studies say, in their own sentences."),
      box.form,
      h("section", h("h2.kicker", "Examples"), h("ul.examples", EXAMPLES.map(example))),
      recent,
    ),
  );
  if (matchMedia("(pointer: fine)").matches) box.form.querySelector("textarea").focus();
  // The box works without this list, and says what is wrong when it is used.
  const page = await getJson("runs?limit=4", signal).catch(() => null);
  if (page?.runs.length) fill(recent, h("h2.kicker", "Recent checks"), runList(page.runs));
}

function checkBox(signal) {
  let files = [];
  let chosenKind = null;
  const errors = errorLine();
  const text = h("textarea", { rows: 4, "aria-label": "A claim, an article or a web address" });
  const kinds = h(
    "fieldset.segments",
    h("legend.unseen", "Check it as"),
    Object.entries(KINDS).map(kindChoice),
  );
  const role = h(
    "select",
    { "aria-label": "What to do with the file", onchange: refresh },
    h("option", { value: "article" }, "Check the claims in it"),
    h("option", { value: "evidence" }, "Use as the only evidence"),
  );
  const fileNames = h("span.file-name");
  const remove = h("button.plain", { type: "button", onclick: () => take([]) }, "Remove");
  const fileRow = h("div.file-row", fileNames, role, remove);
  const picker = h("input", {
    type: "file",
    multiple: true,
    hidden: true,
    onchange: () => take([...picker.files]),
  });
  const submit = h("button.primary", "Check");
  const options = optionFields();
  const form = actionForm(
    "form.check",
    submit,
    errors,
    send,
    h(
      "div.box",
      text,
      fileRow,
      h(
        "div.box-tools",
        kinds,
        h("button.plain", { type: "button", onclick: () => picker.click() }, "Add a file"),
        submit,
      ),
    ),
    picker,
    errors,
    options.element,
  );

  const kind = () => chosenKind ?? guessKind(text.value.trim());
  const checksFile = () => files.length > 0 && role.value === "article";

  function kindChoice([value, name]) {
    const onchange = () => (chosenKind = value);
    return h("label", h("input.unseen", { type: "radio", name: "kind", value, onchange }), h("span", name));
  }

  function take(chosen) {
    files = chosen;
    picker.value = errors.textContent = "";
    role.options[0].disabled = files.length > 1;
    role.value = files.length > 1 ? "evidence" : "article";
    refresh();
    (files.length ? role : text).focus();
  }

  function refresh() {
    if (!text.value) chosenKind = null;
    kinds.querySelector(`[value=${checksFile() ? "article" : kind()}]`).checked = true;
    text.hidden = kinds.disabled = checksFile();
    fileRow.hidden = !files.length;
    fileNames.textContent = files.map((file) => file.name).join(", ");
    tab.set("draft", text.value);
  }

  async function send() {
    const typed = text.value.trim();
    if (!typed && !checksFile()) throw new Error("Type or paste something to check, or add a file.");
    const asked = { [kind()]: kind() === "url" ? typed.replace(/^(?![a-z]+:)/i, "https://") : typed };
    if (files.length) {
      const body = new FormData();
      if (!checksFile()) body.append(kind(), asked[kind()]);
      for (const file of files) body.append(role.value, file);
      body.append("options", JSON.stringify(options.read()));
      await startRun("runs", { body });
    } else {
      await startRun("runs", { json: { ...asked, options: options.read() } });
    }
    tab.set("draft", null);
  }

  text.placeholder = "Type a claim, paste an article or a web address, or drop a file";
  text.value = tab.get("draft") ?? "";
  text.addEventListener("input", refresh);
  text.addEventListener("keydown", (event) => {
    const sends = event.ctrlKey || event.metaKey || (!event.shiftKey && kind() !== "article");
    if (event.key !== "Enter" || event.isComposing || !sends) return;
    event.preventDefault();
    form.requestSubmit();
  });
  acceptDrops(form, take, signal);
  refresh();

  function check(example) {
    text.value = example;
    chosenKind = null;
    take([]);
    form.requestSubmit();
  }
  return { form, check };
}

function optionFields() {
  const explain = h("input", { type: "checkbox" });
  const dates = {
    published_after: h("input", { type: "date" }),
    published_before: h("input", { type: "date" }),
  };
  const element = disclosure(
    "options",
    "Options",
    h(
      "div.stack",
      h(
        "div.row",
        field("Published after", dates.published_after),
        field("Published before", dates.published_before),
      ),
      h("label.choice", explain, "Also find the words that decide each verdict (slower)"),
    ),
  );
  const given = () => Object.entries(dates).filter(([, input]) => input.value);
  const read = () =>
    Object.fromEntries([["explain", explain.checked], ...given().map(([name, { value }]) => [name, value])]);
  return { element, read };
}

function acceptDrops(form, take, signal) {
  const on = (name, handle) => addEventListener(name, handle, { signal });
  on("dragover", (event) => form.classList.toggle("dropping", event.dataTransfer.types.includes("Files")));
  on("dragleave", () => form.classList.remove("dropping"));
  on("drop", (event) => {
    form.classList.remove("dropping");
    if (event.dataTransfer.files.length) take([...event.dataTransfer.files]);
  });
}
