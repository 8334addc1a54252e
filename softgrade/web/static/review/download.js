// Printing the pupils' copies, or downloading them.

import { address, request } from "../api.js";
import { button, choice, element, fill, openDialog } from "../dom.js";
import { attempt, problemPlace } from "../messages.js";
import { count, grades, level, sentence } from "../words.js";
import { placesWithTyping } from "./typing.js";

const FORMATS = { docx: "Word", pdf: "PDF", md: "Markdown", text: "Plain text" };
const USES_LETTER_PAPER = /^en$|-(US|CA|MX|PH)\b/; // Of the browser's language.

export function openDownloads(session) {
  const problem = problemPlace();
  const news = element("div", { role: "status" });
  const form = element("form", { class: "download" }, versionChoices(session), labelChoices(), otherChoices());

  const deliver = attempt(async (format) => {
    const fields = new FormData(form);
    const query = {
      format,
      grade: fields.getAll("grade"),
      label: fields.get("label"),
      paper: fields.get("paper"),
      glossary: fields.has("glossary"),
    };
    if (!query.grade.length) throw new Error("choose at least one version");
    fill(news, element("p", { class: "hint" }, "Getting it ready…"));
    try {
      const response = await request("GET", session.path("/export"), { query });
      const warnings = JSON.parse(response.headers.get("Softgrade-Warnings"));
      const isPrinting = format === "html";
      const done = isPrinting ? "Choose your printer in the window that opens." : `Downloaded ${await save(response)}.`;
      const items = warnings.map((warning) => element("li", {}, sentence(warning)));
      fill(news, element("div", { class: "note" }, element("p", {}, done), items.length && element("ul", {}, items)));
      if (isPrinting) await print(address(session.path("/export"), { ...query, inline: true }));
    } catch (error) {
      fill(news);
      throw error;
    }
  }, problem);

  const downloads = Object.entries(FORMATS).map(([format, name]) => button(name, () => deliver(format)));
  openDialog(
    "Print or download",
    unfinished(session),
    form,
    element(
      "div",
      { class: "buttons deliver" },
      button("Print", () => deliver("html"), { class: "primary" }),
      element("div", { class: "buttons", role: "group", "aria-labelledby": "or-download" }, [
        element("span", { id: "or-download", class: "hint" }, "or download"),
        downloads,
      ]),
    ),
    session.outline.format === "docx" && element("p", { class: "hint" }, "Word keeps your file’s fonts and layout."),
    news,
    problem,
  );
}

function unfinished({ summary, toCheck }) {
  const cautions = [
    summary.state !== "done" && "Some of the text is not rewritten yet, and will come out as it stands.",
    toCheck && `You still have ${count(toCheck, "sentence")} to check.`,
    ...summary.versions
      .filter(({ grade, same_as: others }) => others.length && others.every((other) => other < grade))
      .map(({ grade, same_as: others }) => sentence(`${grades([grade, ...others.toReversed()])} have the same text`)),
    ...placesWithTyping(summary.id).map(
      ({ index, grade }) => `What you typed for grade ${grade}, sentence ${index + 1} is not saved, and won’t be used.`,
    ),
  ].filter(Boolean);
  return cautions.length && element("p", { class: "note caution" }, cautions.join(" "));
}

function versionChoices(session) {
  const boxes = session.summary.versions.map((version) =>
    choice(
      { type: "checkbox", name: "grade", value: version.grade, checked: true },
      `Grade ${version.grade} `,
      element("span", { class: "sign" }, version.sign),
      element("span", { class: "hint" }, ` reads ${level(version.level)}`),
    ),
  );
  return element("fieldset", {}, element("legend", {}, "Versions"), boxes);
}

function labelChoices() {
  const radio = (value, label) => choice({ type: "radio", name: "label", value, checked: value === "sign" }, label);
  return element(
    "fieldset",
    {},
    element("legend", {}, "Mark each copy with"),
    radio("sign", "Its sign, which shows no grade"),
    radio("grade", "Its grade"),
    radio("none", "Nothing"),
  );
}

function otherChoices() {
  const usesLetter = USES_LETTER_PAPER.test(navigator.language);
  return [
    choice({ type: "checkbox", name: "glossary", checked: true }, "End with the glossary"),
    element(
      "label",
      { class: "choice" },
      "Paper",
      element(
        "select",
        { name: "paper" },
        element("option", { value: "letter", selected: usesLetter }, "US Letter"),
        element("option", { value: "a4", selected: !usesLetter }, "A4"),
      ),
    ),
  ];
}

/** Hands the response to the browser as a download, and gives its name. */
async function save(response) {
  const name = decodeURIComponent(response.headers.get("Content-Disposition").split("''")[1]);
  const href = URL.createObjectURL(await response.blob());
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  return name;
}

/** The review page prints as clean handouts. It is loaded in a frame that nobody sees. */
async function print(src) {
  document.querySelector(".print-frame")?.remove();
  const frame = element("iframe", { src, class: "print-frame", title: "The copies to print", inert: true });
  await new Promise((resolve) => {
    frame.addEventListener("load", resolve);
    document.querySelector("main").append(frame);
  });
  frame.contentWindow.print();
}
