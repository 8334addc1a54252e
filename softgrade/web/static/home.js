// The start: a file or some pasted text, and the list of drafts.

import { post } from "./api.js";
import { button, element, setText } from "./dom.js";
import { draftList, goToDraft } from "./draft_list.js";
import { attempt, problemPlace } from "./messages.js";
import { status } from "./server_status.js";
import { size } from "./words.js";

const PASTED = "softgrade:pasted"; // Where unsent text outlasts a reload.
const FILE_ENDINGS = ".docx,.pdf,.txt,.md,.markdown,.html,.htm";
// A heading or bold words, as a chat assistant writes them. Lists and single asterisks are common in plain text too.
const MARKS = /^#{1,6} \p{Lu}|(?<![\w*])\*\*\p{L}[^*\n]*\*\*/mu;
// Markdown would run two lines of prose together, and would take an indented one for code.
const PLAIN_LAYOUT = /^[^#\n].*\n(?! *(?:[-*+] |\d+[.)] |[#|>])).|\t|^ {4}(?! *(?:[-*+]|\d+[.)]) )/m;

export async function homePage(signal) {
  const problem = problemPlace();
  const working = element("p", { class: "hint", role: "status" });

  const create = async (name, data) => {
    if (data.size > status.largest_upload) {
      throw new Error(`${name} is over the limit of ${size(status.largest_upload)}: split it into parts`);
    }
    setText(working, "Reading your text…");
    try {
      goToDraft(await post("/drafts", data, { name }));
    } finally {
      setText(working, "");
    }
  };

  const privacy = status.models.sends_text_to ? "" : " Your text never leaves this computer.";
  const content = element(
    "div",
    { class: "sheet" },
    element("h1", { tabindex: -1 }, "One text, at every reading level in your class"),
    element(
      "p",
      { class: "lead" },
      `softgrade writes easier versions, and shows you where the meaning needs a second look.${privacy}`,
    ),
    element("div", { class: "ways-in" }, dropZone(create, problem, signal), pasteForm(create, problem)),
    problem,
    working,
    await draftList(),
  );
  return { content };
}

function dropZone(create, problem, signal) {
  const take = attempt(async (files) => {
    if (files.length > 1) throw new Error("drop one file at a time");
    if (files.length) await create(files[0].name, files[0]);
  }, problem);

  const input = element("input", { type: "file", accept: FILE_ENDINGS, hidden: true });
  input.addEventListener("change", () => {
    take([...input.files]);
    input.value = ""; // The same file can then be chosen again, once it has been mended.
  });
  const zone = element(
    "section",
    { class: "card drop-zone" },
    element("h2", {}, "Drop a file here"),
    element("p", { class: "hint" }, "Word, PDF, a saved web page, Markdown or plain text"),
    button("Choose a file", () => input.click(), { class: "primary" }),
    input,
  );

  // The whole window takes the file, so that a near miss counts.
  const light = (isOn) => zone.classList.toggle("is-over", isOn);
  addEventListener("dragover", (event) => light(event.dataTransfer.types.includes("Files")), { signal });
  addEventListener("dragleave", () => light(false), { signal });
  addEventListener("drop", () => light(false), { signal });
  addEventListener("drop", (event) => take([...event.dataTransfer.files]), { signal });
  return zone;
}

function pasteForm(create, problem) {
  const text = element("textarea", { id: "pasted", rows: 6 }, sessionStorage.getItem(PASTED));
  text.addEventListener("input", () => sessionStorage.setItem(PASTED, text.value));

  const onsubmit = attempt(async () => {
    if (!text.value.trim()) throw new Error("paste some text first");
    await create(nameFor(text.value), new Blob([text.value]));
    sessionStorage.removeItem(PASTED);
  }, problem);
  return element(
    "form",
    { class: "card paste", onsubmit },
    element("h2", {}, element("label", { for: "pasted" }, "Or paste your text")),
    text,
    element("button", {}, "Use this text"),
  );
}

function isMarkdown(text) {
  return MARKS.test(text) && !PLAIN_LAYOUT.test(text);
}

/** Pasted text is named for its first words. The name's ending tells the server how to read it. */
function nameFor(text) {
  const firstLine = text.trim().split("\n", 1)[0];
  const words = firstLine.match(/[\p{L}\p{N}’'-]{1,30}/gu) ?? ["Pasted", "text"];
  return `${words.slice(0, 6).join(" ")}.${isMarkdown(text) ? "md" : "txt"}`;
}
