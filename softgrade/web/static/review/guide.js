// What the panel shows while no sentence is open: what to do, what the marks mean, and the draft's notes.

import { button, choice, element } from "../dom.js";
import { goToDraft } from "../draft_list.js";
import { attempt } from "../messages.js";
import { sentence } from "../words.js";
import { lettersAreOn, turnLetters } from "./keys.js";
import { checkTag, hardTag } from "./marks.js";

export function guide(session) {
  const notes = session.summary.notes.map((note) => element("li", {}, sentence(note)));
  const startAgain = attempt(async () => goToDraft(await session.post("/copy")));
  return element(
    "div",
    { class: "guide" },
    element("h2", {}, "Click any sentence to change it"),
    notes.length && element("div", { class: "note" }, element("h3", {}, "About this text"), element("ul", {}, notes)),
    element(
      "dl",
      { class: "legend" },
      mark(element("ins", { class: "changed" }, "new"), "Words that were changed."),
      mark(checkTag(), "The meaning may have changed. Read it beside the original."),
      mark(element("u", { class: "doubt" }, "doubt"), "The words to look at first."),
      mark(hardTag(), "Still well above the grade. Try “Make it easier”."),
    ),
    element(
      "p",
      { class: "hint" },
      "A model wrote these versions, and the check can miss things. Read them before you hand them out.",
    ),
    element(
      "p",
      { class: "hint" },
      "“Reads at” is an estimate from the length of sentences and words (the Flesch–Kincaid formula).",
    ),
    keyboardHelp(),
    button("Start a copy with other grades", startAgain, { class: "small" }),
  );
}

function mark(example, meaning) {
  return element("div", {}, element("dt", {}, example), element("dd", {}, meaning));
}

function keyboardHelp() {
  const onchange = (event) => turnLetters(event.target.checked);
  return element(
    "details",
    {},
    element("summary", {}, "Using the keyboard"),
    element(
      "p",
      { class: "hint" },
      "In the text, the arrow keys move between sentences, Enter opens one and Escape closes it. " +
        "Ctrl+Z undoes (⌘Z on a Mac). A letter on a button is its shortcut.",
    ),
    choice({ type: "checkbox", checked: lettersAreOn(), onchange }, "Use one-letter shortcuts"),
  );
}
