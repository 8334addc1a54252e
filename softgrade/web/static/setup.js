// A new draft's measured grade, and the choice of grades and terms.

import { draftPath, post } from "./api.js";
import { button, choice, element } from "./dom.js";
import { attempt, problemPlace } from "./messages.js";
import { status } from "./server_status.js";
import { count, level, sentence } from "./words.js";

/** `onStarted` is called once the draft has its grades. */
export function setupPage(summary, outline, onStarted) {
  const problem = problemPlace();
  const onsubmit = attempt(async () => {
    const fields = new FormData(form);
    const plan = {
      grades: fields.getAll("grade").map(Number),
      keep: fields.get("keep"),
      avoid: fields.get("avoid"),
      keep_quotes: fields.has("keep_quotes"),
    };
    if (!plan.grades.length) throw new Error("choose at least one grade");
    try {
      await post(`${draftPath(summary.id)}/start`, plan);
    } catch (error) {
      if (error.status !== 409) throw error; // Another tab has started it, and this one can show that.
    }
    await onStarted();
  }, problem);

  const form = element(
    "form",
    { class: "card plan", onsubmit },
    gradeChoices(summary, outline),
    termsToKeep(summary, outline),
    moreChoices(summary),
    problem,
    element("button", { class: "primary large" }, "Write the versions"),
  );
  const content = element(
    "div",
    { class: "sheet" },
    element("h1", { tabindex: -1 }, summary.name),
    element("div", { class: "setup" }, measurement(summary, outline), form),
  );
  return { title: summary.name, content };
}

function measurement(summary, outline) {
  const notes = summary.notes.map((note) => element("li", {}, sentence(note)));
  return element(
    "section",
    { class: "card" },
    element("h2", { class: "measured" }, `This text reads ${level(summary.level)}`),
    element(
      "p",
      { class: "hint" },
      `It has ${count(outline.words, "word")}. The grade is an estimate from the length of its sentences and words, ` +
        "by the Flesch–Kincaid formula. It can’t tell how hard the ideas are.",
    ),
    element("blockquote", { class: "reading" }, outline.opening),
    notes.length && element("div", { class: "note" }, element("h3", {}, "About this file"), element("ul", {}, notes)),
  );
}

function gradeChoices(summary, outline) {
  const boxes = status.models.grades.map((grade) => {
    const checked = outline.usual_grades.includes(grade);
    const box = { type: "checkbox", name: "grade", value: grade, checked, "aria-label": `Grade ${grade}` };
    return choice(box, `${grade}`);
  });
  const hint = outline.usual_grades.length
    ? "You get one version for each. Parts that are easy enough already stay as they are."
    : `This text already reads ${level(summary.level)}, so little or nothing will change.`;
  return element(
    "fieldset",
    {},
    element("legend", {}, "Which grades do you need?"),
    element("p", { class: "hint" }, hint),
    element("div", { class: "grade-boxes" }, boxes),
  );
}

function termsToKeep(summary, outline) {
  const input = element("input", { type: "text", id: "keep", name: "keep", "aria-describedby": "keep-hint" });
  input.value = summary.keep.join(", ");
  const terms = () => input.value.split(",").map((term) => term.trim()).filter(Boolean);
  const showPressed = () => {
    for (const chip of chips) chip.setAttribute("aria-pressed", terms().includes(chip.textContent));
  };
  const toggle = (word) => {
    const others = terms().filter((term) => term !== word);
    input.value = (terms().includes(word) ? others : [...others, word]).join(", ");
    showPressed();
  };
  const chips = outline.hard_words.map((word) => button(word, () => toggle(word), { class: "chip" }));
  input.addEventListener("input", showPressed);
  showPressed();

  const hint = "The lesson’s own words stay in every version, and go in its glossary. Put commas between them.";
  return element(
    "div",
    {},
    element("label", { for: "keep", class: "label" }, "Words to keep"),
    element("p", { class: "hint", id: "keep-hint" }, hint),
    input,
    chips.length && element("div", { class: "chips", role: "group", "aria-label": "Hard words in this text" }, chips),
  );
}

function moreChoices({ avoid, keep_quotes }) {
  return element(
    "details",
    { open: keep_quotes || avoid.length > 0 },
    element("summary", {}, "More choices"),
    choice({ type: "checkbox", name: "keep_quotes", checked: keep_quotes }, "Leave quotations exactly as they are"),
    element("label", { for: "avoid", class: "label" }, "Words to avoid"),
    element("input", { type: "text", id: "avoid", name: "avoid", value: avoid.join(", ") }),
  );
}
