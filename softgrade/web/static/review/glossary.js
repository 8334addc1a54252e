// Each version's glossary, to edit, add to and remove from.

import { button, choice, element, fill, openDialog } from "../dom.js";
import { attempt, problemPlace } from "../messages.js";
import { sentence } from "../words.js";

/** Opens the dialog at one `grade`. A definition is saved as soon as the teacher leaves it. */
export async function openGlossary(session, grade) {
  const list = element("div", { class: "entries" });
  const news = element("p", { class: "glossary-news", role: "status", tabindex: -1 });
  const problem = problemPlace();

  const load = async () => {
    const asked = grade;
    const entries = await session.get("/glossary", { grade });
    if (asked !== grade) return;
    const none = element("p", { class: "hint" }, "This version has no hard words. You can add some below.");
    fill(list, entries.length ? element("ul", {}, entries.map(row)) : none);
  };

  // Changes wait their turn: leaving one definition to press a button makes two, and neither may be dropped.
  let saving = Promise.resolve();
  const save = (change, then) => {
    fill(problem);
    saving = saving
      .then(() => session.change({ glossary: [change] }))
      .then(then)
      .catch((error) => fill(problem, sentence(error.message)));
  };

  const undo = attempt(async () => {
    await session.step("undo");
    await load();
    fill(news, "Put back.").focus();
  }, problem);

  const row = ({ term, definition }, position) => {
    const id = `definition-${position}`;
    const input = element("input", { type: "text", id, value: definition, placeholder: "Write a definition" });
    input.addEventListener("change", () =>
      save({ term, action: "define", definition: input.value }, () => fill(news, `Saved “${term}”.`)),
    );
    const remove = () =>
      save({ term, action: "remove" }, async () => {
        await load();
        fill(news, `Removed “${term}”. `, button("Undo", undo, { class: "small" })).focus();
      });
    return element(
      "li",
      {},
      element("label", { for: id }, term),
      input,
      button("Remove", remove, { class: "quiet-button", "aria-label": `Remove ${term}` }),
    );
  };

  const add = (event) => {
    event.preventDefault();
    const form = event.target;
    const { term, definition } = Object.fromEntries(new FormData(form));
    save({ term, action: "define", definition }, async () => {
      await load();
      form.reset();
      form.elements.term.focus();
      fill(news, `Added “${term}” to each version that has the word or, if none has, to all.`);
    });
  };

  const showGrade = (shown) => {
    grade = shown;
    saving = saving.then(attempt(load, problem));
  };

  await load();
  const dialog = openDialog(
    "Glossary",
    element(
      "p",
      { class: "hint" },
      "The words you kept, and the hard words that remain. The definitions were written by a model, so check " +
        "that they fit. Your changes go to every version.",
    ),
    gradeSwitch(session.summary.grades, grade, showGrade),
    list,
    addingForm(add),
    news,
    problem,
  );
  dialog.classList.add("wide");
  dialog.addEventListener("cancel", () => document.activeElement.blur()); // Escape saves what is being typed.
}

function gradeSwitch(grades, chosen, onChosen) {
  const radios = grades.map((grade) => {
    const onchange = () => onChosen(grade);
    return choice({ type: "radio", name: "glossary-grade", checked: grade === chosen, onchange }, `Grade ${grade}`);
  });
  return element("div", { class: "switch", role: "radiogroup", "aria-label": "Version" }, radios);
}

function addingForm(onsubmit) {
  return element(
    "form",
    { class: "add-entry", onsubmit },
    element("label", {}, "New word", element("input", { type: "text", name: "term", required: true })),
    element("label", {}, "Its definition", element("input", { type: "text", name: "definition" })),
    element("button", {}, "Add"),
  );
}
