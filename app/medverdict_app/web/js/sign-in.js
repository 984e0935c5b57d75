// The API key, asked for when the service answers 401.

import { field, h } from "./dom.js";
import { device, tab } from "./storage.js";

const signOut = document.getElementById("sign-out");
let asking = null;

export const currentKey = () => tab.get("key") ?? device.get("key");

/** Resolves to whether a key was given. Requests that are refused together share one dialog. */
export function askForKey(refusedKey) {
  asking ??= new Promise((resolve) => {
    tab.set("key", null);
    device.set("key", null);
    signOut.hidden = true;
    const dialog = keyDialog(Boolean(refusedKey));
    dialog.addEventListener("close", () => {
      dialog.remove();
      // Chromium gives a text box its focus back, but not its caret.
      const focused = document.activeElement;
      focused.blur();
      focused.focus();
      asking = null;
      signOut.hidden = !currentKey();
      resolve(Boolean(currentKey()));
    });
    document.body.append(dialog);
    dialog.showModal();
  });
  return asking;
}

function keyDialog(wasRefused) {
  const key = h("input", {
    type: "password",
    required: true,
    autocomplete: "current-password",
    pattern: "\\s*[ -~]+\\s*",
    title: "A key has only ASCII letters, digits and signs.",
  });
  const remember = h("input", { type: "checkbox" });
  const onsubmit = (event) => {
    event.preventDefault();
    (remember.checked ? device : tab).set("key", key.value.trim());
    dialog.close();
  };
  const dialog = h(
    "dialog",
    { "aria-labelledby": "sign-in-title" },
    h(
      "form.stack",
      { onsubmit },
      h("h2", { id: "sign-in-title" }, "Sign in"),
      h("p.muted", "This service needs an API key. Ask whoever runs it. A key sees only its own checks."),
      field("API key", key),
      wasRefused && h("p.error", { role: "alert" }, "The service did not accept that key."),
      h("label.choice", remember, "Remember it on this device"),
      h("div", h("button.primary", "Sign in")),
    ),
  );
  return dialog;
}

signOut.hidden = !currentKey();
signOut.addEventListener("click", () => {
  tab.clear();
  device.clear();
  location.reload();
});
