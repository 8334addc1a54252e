// The keyboard's shortcuts. A letter presses the button that shows it, the panel's before any other.

const TURNED_OFF = "softgrade:no-shortcuts";

/** Single letters get in the way of speech input, so they can be turned off. */
export function lettersAreOn() {
  return localStorage.getItem(TURNED_OFF) === null;
}

export function turnLetters(on) {
  if (on) localStorage.removeItem(TURNED_OFF);
  else localStorage.setItem(TURNED_OFF, "");
  document.body.classList.toggle("no-shortcuts", !on);
}

/** `actions` has `undo`, `redo`, `print` and `close`. */
export function listenForKeys(actions, signal) {
  turnLetters(lettersAreOn());
  const onKey = (event) => {
    const action = actionFor(event, actions);
    if (!action) return;
    event.preventDefault();
    if (!event.repeat) action(); // A key that is held down must not accept what nobody has read.
  };
  addEventListener("keydown", onKey, { signal });
}

function actionFor(event, actions) {
  if (document.querySelector("dialog") || event.altKey || event.defaultPrevented) return null;
  const key = event.key.toUpperCase();
  const hasControl = event.ctrlKey || event.metaKey;
  if (hasControl && key === "P") return actions.print;
  if (event.target.matches("textarea, input[type=text]")) return null;
  if (hasControl) return { Z: event.shiftKey ? actions.redo : actions.undo, Y: actions.redo }[key];
  if (key === "ESCAPE") return actions.close;
  if (!/^[A-Z1-9]$/.test(key) || !lettersAreOn()) return null;
  const selector = `button[aria-keyshortcuts="${key}"]`;
  const target = document.querySelector(`.panel ${selector}`) ?? document.querySelector(selector);
  return target && (() => target.click());
}
