// Building the page. Text only ever becomes text nodes: nothing here, or anywhere else, parses markup.

/** An element. An attribute named `onX` is a listener. An attribute or a child that is false or null is left out. */
export function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value === true) node.setAttribute(name, "");
    else if (value !== false && value != null) node.setAttribute(name, value);
  }
  return fill(node, ...children);
}

/** Replaces all that is in `node`. */
export function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return node;
}

/** A button. With `key`, it shows that key, and review/keys.js presses it when the key is pressed. */
export function button(label, onclick, { key, ...attributes } = {}) {
  return element(
    "button",
    { type: "button", onclick, "aria-keyshortcuts": key, ...attributes },
    label,
    key && element("kbd", { "aria-hidden": "true" }, key),
  );
}

/** Changes a text only if it differs, so that a screen reader doesn't hear it again. */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/** A checkbox or a radio button inside its label. */
export function choice(attributes, ...label) {
  return element("label", { class: "choice" }, element("input", attributes), element("span", {}, label));
}

/** Words that only a screen reader gets. */
export function unseen(text) {
  return element("span", { class: "for-screen-readers" }, text);
}

/** A heading, with a button that closes what it heads. */
export function titleRow(heading, onClose) {
  return element("div", { class: "title-row" }, heading, button("Close", onClose, { class: "quiet-button" }));
}

/** Shows a modal dialog, which is removed when it is closed. */
export function openDialog(title, ...content) {
  const dialog = element(
    "dialog",
    { "aria-labelledby": "dialog-title", onclose: () => dialog.remove() },
    titleRow(element("h2", { id: "dialog-title" }, title), () => dialog.close()),
    content,
  );
  document.querySelector("main").append(dialog);
  dialog.showModal();
  return dialog;
}
