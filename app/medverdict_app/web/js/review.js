// A person's verdict and note, shown beside the machine's.

import { actionForm, errorLine } from "./actions.js";
import { post, runPath } from "./api.js";
import { badge } from "./badges.js";
import { announce, field, fill, h, reveal } from "./dom.js";
import { device, tab } from "./storage.js";
import { moment, OUTCOMES } from "./words.js";

const LABELS = ["supported", "refuted", "not_enough_information"];

/** `latest` lists the reviews, and belongs under the verdict; `form` adds one. */
export function reviewSection(result) {
  const latest = h("div.reviews");
  const list = (reviews) => fill(latest, reviews.map(reviewEntry).reverse());
  const draftName = `review.${result.id}`;
  const draft = tab.get(draftName) ?? {};
  const option = (value) => h("option", { value, selected: draft.label === value }, OUTCOMES[value]);
  const label = h("select", h("option", { value: "" }, "None, only a note"), LABELS.map(option));
  const note = h("textarea", { rows: 3, maxlength: 10000 }, draft.note);
  const name = h("input", {
    maxlength: 200,
    autocomplete: "name",
    value: draft.reviewer ?? device.get("reviewer"),
  });
  const read = () => ({ label: label.value || null, note: note.value.trim(), reviewer: name.value.trim() });
  const [save, errors] = [h("button", "Save the review"), errorLine()];

  async function send() {
    list((await post(runPath(result.id, "/reviews"), { json: read() })).reviews);
    device.set("reviewer", name.value.trim());
    tab.set(draftName, null);
    label.value = note.value = "";
    announce("The review is saved.");
    reveal(latest.firstChild);
  }

  const form = actionForm(
    "form.stack",
    save,
    errors,
    send,
    h("div.row.even", field("Your verdict", label), field("Your name", name)),
    field("Note", note),
    h("div", save),
    errors,
  );
  form.addEventListener("input", () => tab.set(draftName, read()));
  list(result.reviews);
  const intro = h(
    "div",
    h("h2", "Your review"),
    h("p.muted", "It goes beside the machine’s result, which stays, and into the reports."),
  );
  return { latest, form: h("section.aside-grid.review-form", intro, form) };
}

function reviewEntry(review) {
  return h(
    "section.review",
    h(
      "div",
      h("h2.kicker", review.label ? "Reviewer’s verdict" : "Reviewer’s note"),
      review.label && badge(review.label),
    ),
    h(
      "div",
      review.note && h("p.review-note", review.note),
      h("p.muted", review.reviewer && [h("bdi", review.reviewer), " · "], moment(review.timestamp)),
    ),
  );
}
