// A reviewer's changes to a claim. They gather in a bar, survive a reload, and start a new, linked run.

import { actionButton, errorLine } from "./actions.js";
import { runPath, startRun } from "./api.js";
import { field, h } from "./dom.js";
import { tab } from "./storage.js";
import { count, partName } from "./words.js";

export function startChanges(result) {
  const draftName = `changes.${result.id}`;
  const draft = tab.get(draftName);
  const reworded = new Map(draft?.reworded);
  const leftOut = new Set(draft?.leftOut);
  // Each control's way to show the changes. A study may stand under several parts.
  const mirrors = [];
  const [summary, errors] = [h("p", { role: "status" }), errorLine()];

  async function send(more) {
    const json = { reword: Object.fromEntries(reworded), exclude_documents: [...leftOut], ...more };
    await startRun(runPath(result.id, "/recheck"), { json });
    tab.set(draftName, null);
  }

  function discard() {
    reworded.clear();
    leftOut.clear();
    mirror();
  }

  const bar = h(
    "div.changes",
    h("div", summary, errors),
    h(
      "div.row",
      h("button", { onclick: discard }, "Discard"),
      actionButton("button.primary", "Check again", errors, send),
    ),
  );

  function update() {
    bar.hidden = !reworded.size && !leftOut.size;
    const notes = [
      reworded.size && `${count(reworded.size, "part")} reworded`,
      leftOut.size && `${count(leftOut.size, "study", "studies")} left out`,
    ];
    summary.textContent = `${notes.filter(Boolean).join(", ")}. This run stays as it is.`;
    tab.set(draftName, bar.hidden ? null : { reworded: [...reworded], leftOut: [...leftOut] });
  }

  function mirror() {
    for (const show of mirrors) show();
    update();
  }

  function reword(part) {
    const text = h("textarea", { rows: 2, maxlength: 2000 });
    const editor = field(`New wording of ${partName(part.id).toLowerCase()}`, text);
    const button = h("button.plain", "Reword");
    const show = (open = reworded.has(part.id)) => {
      text.value = reworded.get(part.id) ?? part.text;
      editor.hidden = !open;
      button.ariaExpanded = String(open);
      button.textContent = open ? "Keep the old wording" : "Reword";
    };
    button.addEventListener("click", () => {
      reworded.delete(part.id);
      show(editor.hidden);
      update();
      text.focus();
    });
    text.addEventListener("input", () => {
      if (text.value.trim() === part.text) reworded.delete(part.id);
      else reworded.set(part.id, text.value);
      update();
    });
    mirrors.push(show);
    show();
    return { button, editor };
  }

  function leaveOut({ id }) {
    const box = h("input", { type: "checkbox", checked: leftOut.has(id) });
    box.addEventListener("change", () => {
      leftOut[box.checked ? "add" : "delete"](id);
      mirror();
    });
    mirrors.push(() => (box.checked = leftOut.has(id)));
    return h("label.choice.leave-out", box, "Leave out");
  }

  function explain() {
    const ownErrors = errorLine();
    const button = actionButton("button.plain", "Find the deciding words", ownErrors, () =>
      send({ explain: true }),
    );
    button.title = "Checks again, as a new run, hiding one word at a time";
    return [button, ownErrors];
  }

  update();
  return { bar, reword, leaveOut, explain };
}
