// Builds elements. Strings only ever become text nodes, so nothing from a user or a source can be markup.

/** `h("p.note", { id: "a", onclick }, "text", node)`. The attributes are optional; empty values are dropped. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.classList.add(...classes);
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice("on".length), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, rest);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

/** Like `fill`, but what has a `data-key` stays open and keeps the focus. */
export function redraw(container, ...children) {
  const keyed = (key) => container.querySelector(`[data-key="${CSS.escape(key)}"]`);
  const states = [...container.querySelectorAll("details[data-key]")].map((old) => [
    old.dataset.key,
    old.open,
  ]);
  const focused = container.contains(document.activeElement) && document.activeElement.dataset.key;
  const scrolls = [...container.querySelectorAll("div[data-key]")].map((old) => [
    old.dataset.key,
    old.scrollTop,
  ]);
  fill(container, children);
  for (const [key, open] of states) keyed(key)?.toggleAttribute("open", open);
  for (const [key, top] of scrolls) keyed(key)?.scrollTo({ top, behavior: "instant" });
  if (focused) keyed(focused)?.focus({ preventScroll: true });
}

/** A link if the address is http or https, and otherwise the bare text. */
export function outsideLink(address, text) {
  if (!/^https?:\/\/\S/i.test(address ?? "")) return h("span", text);
  return h("a", { href: address, target: "_blank", rel: "noopener noreferrer" }, text);
}

export const runAddress = (id) => `#/runs/${encodeURIComponent(id)}`;

export const disclosure = (key, summary, ...body) =>
  h("details.more", { "data-key": key }, h("summary", { "data-key": `${key}-summary` }, summary), body);

export const field = (label, control) => h("label.field", h("span", label), control);

/** Pairs of a name and a value; those with no value are left out. */
export const facts = (pairs) =>
  h(
    "dl.facts",
    pairs.filter(([, value]) => value).map(([name, value]) => h("div", h("dt", name), h("dd", value))),
  );

/** Scrolls to an element and gives it the focus, opening whatever hides it. */
export function reveal(element) {
  for (let around = element; around; around = around.parentElement) {
    if (around.tagName === "DETAILS") around.open = true;
  }
  const target = element.tagName === "DETAILS" ? element.querySelector("summary") : element;
  if (target.tabIndex < 0) target.tabIndex = -1;
  target.focus({ preventScroll: true });
  element.scrollIntoView({ block: element.offsetHeight > innerHeight / 2 ? "start" : "nearest" });
}

/** Says something to a screen reader. */
export function announce(text) {
  document.getElementById("announcer").textContent = text;
}
