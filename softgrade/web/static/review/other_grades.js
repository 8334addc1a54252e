// Carrying a fix over to the other grades that had the same sentence.

import { button, element } from "../dom.js";
import { grades } from "../words.js";

/**
 * An offer to give the wording at `grade` to each other grade that still has `oldText`. There is none if no grade has.
 * `onApply` gets the changes to make.
 */
export function offerToOtherGrades(sentence, grade, oldText, onApply) {
  const fix = sentence.choices[grade];
  const others = Object.keys(sentence.choices)
    .map(Number)
    .filter((other) => sentence.choices[other].text === oldText)
    .reverse();
  if (fix.text === oldText || !others.length) return null;

  const change = { index: sentence.index, text: fix.text, approved: fix.is_approved, seen: oldText };
  const apply = () => onApply(others.map((other) => ({ ...change, grade: other })));
  return element(
    "div",
    { class: "note offer" },
    element("p", {}, `The old wording is still in ${grades(others)}.`),
    button("Use this one there too", apply, { key: "A" }),
  );
}
