// Telling the teacher what has happened.

import { button, element, fill } from "./dom.js";
import { sentence } from "./words.js";

/** Says something to a screen reader. Everybody else can see it. */
export function announce(text) {
  fill(document.getElementById("announcement"), element("span", {}, text));
}

/** Shows an error at the top of the page, until it is dismissed or something else is tried. */
export function showProblem(error) {
  fill(
    document.getElementById("problem"),
    element(
      "div",
      { class: "strip problem" },
      element("p", {}, sentence(error.message)),
      button("Dismiss", clearProblem),
    ),
  );
}

export function clearProblem() {
  fill(document.getElementById("problem"));
}

/**
 * A listener that runs `action`, and shows any error in `place` or else at the top of the page.
 * It does nothing while the last call is under way, so a double click counts once.
 */
export function attempt(action, place) {
  let isBusy = false;
  return async (...parameters) => {
    if (parameters[0] instanceof SubmitEvent) parameters[0].preventDefault();
    if (isBusy) return;
    isBusy = true;
    if (place) fill(place);
    else clearProblem();
    try {
      await action(...parameters);
    } catch (error) {
      if (place) fill(place, sentence(error.message));
      else showProblem(error);
    } finally {
      isBusy = false;
    }
  };
}

/** A place for `attempt` to show errors in. */
export function problemPlace() {
  return element("p", { class: "problem-text", role: "alert" });
}
