// The box in which the teacher types a sentence. Enter saves it, and Escape cancels.

import { button, element } from "../dom.js";
import { keepTyping, unsavedTyping } from "./typing.js";

/** It begins with any unsaved typing for the `place`, or else with `text`. `save` is given what was typed. */
export function editor(draftId, place, text, { save, cancel }) {
  const box = element("textarea", { id: "own-wording", class: "reading", rows: 5 });
  box.value = unsavedTyping(draftId, place) ?? text;
  const saveTyped = () => save(box.value);

  box.addEventListener("input", () => keepTyping(draftId, place, box.value));
  box.addEventListener("keydown", (event) => {
    const action = !event.isComposing && { Enter: saveTyped, Escape: cancel }[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  });
  return element(
    "div",
    { class: "present" },
    element("h3", {}, element("label", { for: "own-wording" }, "Your wording")),
    box,
    element(
      "div",
      { class: "buttons" },
      button("Save and check", saveTyped, { class: "primary" }),
      button("Cancel", cancel),
    ),
  );
}
