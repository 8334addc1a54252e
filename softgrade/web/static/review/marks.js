// A wording's marks and verdict, which look the same wherever they stand.

import { element, unseen } from "../dom.js";
import { level, sentence } from "../words.js";

const VERDICTS = {
  original: ["neutral", "The original"],
  sound: ["sound", "No change of meaning found"],
  doubtful: ["check", "Check the meaning"],
  faulty: ["faulty", "Probably changes the meaning"],
};

/** The nodes of a text in pieces. `changedTag` is "ins" for a rewrite, and "span" for its source. */
export function markedText(pieces, { changedTag = "ins", showsDoubts = true } = {}) {
  return pieces.map((piece) => {
    const words = showsDoubts && piece.is_doubtful ? element("u", { class: "doubt" }, piece.text) : piece.text;
    return piece.is_changed ? element(changedTag, { class: "changed" }, words) : words;
  });
}

/** The source beside a wording, with what that changes or may have lost. */
export function sourceOf(wording, showsDoubts = true) {
  return element(
    "div",
    { class: "source" },
    element("h3", {}, "Original"),
    element("p", { class: "reading" }, markedText(wording.source_pieces, { changedTag: "span", showsDoubts })),
  );
}

export function tag(kind, text) {
  return element("span", { class: `tag ${kind}` }, text);
}

/** The small tags that follow a sentence in the text. */
export function checkTag() {
  return tag("check", ["check", unseen(" the meaning")]);
}

export function hardTag() {
  return tag("hard", [unseen("still "), "hard"]);
}

export function verdictTag(wording) {
  return tag(...VERDICTS[wording.verdict]);
}

/** A wording's own level, short enough to stand beside its verdict. */
export function levelNote(wording) {
  return element("span", {}, level(wording.level).replace("at ", ""));
}

export function verdictText(wording) {
  return [VERDICTS[wording.verdict][1], ...wording.doubts].map(sentence).join(" ");
}

/** The verifier's reasons, if it has any. */
export function doubtList(wording) {
  const items = wording.doubts.map((doubt) => element("li", {}, sentence(doubt)));
  return items.length && element("ul", { class: "doubts" }, items);
}
