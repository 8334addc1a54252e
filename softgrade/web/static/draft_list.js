// The teacher's drafts, to open or to delete.

import { draftPath, get, request } from "./api.js";
import { button, element, fill, openDialog } from "./dom.js";
import { announce, attempt, problemPlace } from "./messages.js";
import { forgetTyping } from "./review/typing.js";
import { grades, sentence } from "./words.js";

const STATES = { new: "Not started", leveling: "Not finished", stopped: "Stopped", failed: "Not finished" };
const WHEN = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export function goToDraft(draft) {
  location.hash = draftPath(draft.id);
}

export async function draftList() {
  const heading = element("h2", { tabindex: -1 }, "Your drafts");
  const list = element("div");
  const refresh = async () => {
    const drafts = await get("/drafts");
    const rows = drafts.map((draft) => row(draft, () => refresh().then(() => heading.focus())));
    const none = element("p", { class: "hint" }, "None yet. Whatever you start is saved here as you work.");
    fill(list, rows.length ? element("ul", { class: "card drafts" }, rows) : none);
  };
  await refresh();
  return element("section", {}, heading, list);
}

function row(draft, onDeleted) {
  const facts = [
    draft.grades.length && sentence(grades(draft.grades)).slice(0, -1),
    draft.problem ? sentence(draft.problem) : STATES[draft.state],
    WHEN.format(new Date(draft.changed)),
  ];
  return element(
    "li",
    {},
    element(
      "div",
      {},
      element("a", { href: `#${draftPath(draft.id)}` }, draft.name),
      element("p", { class: "hint" }, facts.filter(Boolean).join(" · ")),
    ),
    button("Delete", () => confirmDeleting(draft, onDeleted), {
      class: "quiet-button",
      "aria-label": `Delete ${draft.name}`,
    }),
  );
}

function confirmDeleting(draft, onDeleted) {
  const problem = problemPlace();
  const remove = attempt(async () => {
    await request("DELETE", draftPath(draft.id));
    forgetTyping(draft.id);
    dialog.close();
    await onDeleted();
    announce(`${draft.name} was deleted.`);
  }, problem);
  const dialog = openDialog(
    "Delete this draft?",
    element("p", {}, `The versions of “${draft.name}” and your edits will be gone for good. Your own file stays.`),
    problem,
    element(
      "div",
      { class: "buttons" },
      button("Delete the draft", remove, { class: "danger" }),
      button("Keep it", () => dialog.close()),
    ),
  );
}
