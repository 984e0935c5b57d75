// Buttons that call the service, and the place where their errors are shown.

import { h } from "./dom.js";

export const errorLine = () => h("p.error", { role: "alert" });

/** Runs `work` once at a time for a button. It is not disabled, since that would drop the keyboard's focus. */
export async function attempt(button, errors, work) {
  if (button.hasAttribute("aria-busy")) return;
  button.setAttribute("aria-busy", "true");
  errors.textContent = "";
  try {
    await work();
  } catch (error) {
    errors.textContent = error.message;
  } finally {
    button.removeAttribute("aria-busy");
  }
}

export function actionButton(selector, label, errors, work) {
  const button = h(selector, { type: "button", onclick: () => attempt(button, errors, work) }, label);
  return button;
}

export function actionForm(selector, button, errors, work, ...children) {
  const onsubmit = (event) => {
    event.preventDefault();
    attempt(button, errors, work);
  };
  return h(selector, { onsubmit }, children);
}
