// The head of each column: its grade, what it measures, and what is left to do.

import { button, element, setText } from "../dom.js";
import { grades, level } from "../words.js";

/** The table's header row, which keeps itself up to date. */
export function columnHeads(session, onMakeEasier) {
  const original = element(
    "th",
    { scope: "col" },
    element("div", { class: "column-name" }, "Original"),
    element("div", { class: "column-facts" }, `Reads ${level(session.summary.level)}`),
  );
  return element("tr", {}, original, session.summary.grades.map((grade) => head(session, grade, onMakeEasier)));
}

function head(session, grade, onMakeEasier) {
  const measured = element("span", { class: "measure" });
  const toCheck = element("span", { class: "to-check-count" });
  const same = element("span");
  const easier = button("Make it easier", () => onMakeEasier(grade), {
    class: "small",
    "aria-label": `Make it easier: grade ${grade}`,
  });

  const update = () => {
    const version = session.version(grade);
    const hasBegun = session.summary.share_done > 0;
    setText(measured, `Reads ${level(version.level)}`);
    measured.classList.toggle("is-reached", !version.is_above_grade);
    setText(toCheck, version.to_check.length ? `${version.to_check.length} to check` : "");
    const isSame = session.summary.state === "done" && version.same_as.length > 0;
    setText(same, isSame ? `Same text as ${grades(version.same_as)}` : "");
    easier.hidden = !(hasBegun && (version.is_above_grade || version.still_hard.length));
  };
  session.on("summary", update);
  update();

  return element(
    "th",
    { scope: "col", "data-grade": grade },
    element("div", { class: "column-name" }, `Grade ${grade}`, easier),
    element("div", { class: "column-facts" }, measured, toCheck, same),
  );
}
