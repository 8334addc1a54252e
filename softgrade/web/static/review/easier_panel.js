// "Make it easier": the suggestions for one grade, a sentence at a time, the biggest gain first.

import { button, element, fill, titleRow } from "../dom.js";
import { announce, attempt, problemPlace } from "../messages.js";
import { count, level } from "../words.js";
import { doubtList, levelNote, markedText, sourceOf, verdictTag, verdictText } from "./marks.js";

/** `actions` has `close`, and `select`, which shows a place in the text. */
export class EasierPanel {
  node = element("div");
  #session;
  #grade;
  #actions;
  #heading;
  #firstLevel;
  #passed = new Set(); // The sentences that have been accepted or skipped.
  #suggestion;
  #position = 0; // Among the suggestion's wordings.
  #problem = problemPlace();
  #act = attempt((action) => action(), this.#problem);

  constructor(session, grade, actions) {
    this.#session = session;
    this.#grade = grade;
    this.#actions = actions;
    this.#firstLevel = this.#level;
    this.#heading = element("h2", { tabindex: -1 }, `Make grade ${grade} easier`);
  }

  async prepare() {
    this.#suggestion = await this.#session.get("/suggestion", { grade: this.#grade, skip: [...this.#passed] });
    this.#position = 0;
    this.#draw();
  }

  focus() {
    if (!this.node.isConnected) return;
    this.#heading.focus();
    const wording = this.#suggestion?.wordings[this.#position];
    const news = wording ? `Suggestion: ${wording.text} ${verdictText(wording)}` : "There are no more suggestions.";
    announce(`The version reads ${level(this.#level)}. ${news}`);
    this.#actions.select(this.#suggestion && { index: this.#suggestion.sentence.index, grade: this.#grade });
  }

  /** After an undo, the sentence is offered again. */
  async reconsider(index) {
    this.#passed.delete(index);
    await this.prepare();
    this.focus();
  }

  get #level() {
    return this.#session.version(this.#grade).level;
  }

  async #goOn() {
    this.#passed.add(this.#suggestion.sentence.index);
    await this.prepare();
    this.focus();
  }

  async #accept(wording) {
    const { index, choices } = this.#suggestion.sentence;
    const change = { index, grade: this.#grade, text: wording.text, approved: true, seen: choices[this.#grade].text };
    try {
      await this.#session.change({ sentences: [change] });
    } catch (error) {
      if (error.status === 409) await this.reconsider(index);
      throw error;
    }
    await this.#goOn();
  }

  #showAnother() {
    this.#position = (this.#position + 1) % this.#suggestion.wordings.length;
    this.#draw();
    this.focus();
  }

  #draw() {
    fill(
      this.node,
      titleRow(this.#heading, this.#actions.close),
      this.#meter(),
      this.#suggestion ? this.#offer() : this.#ending(),
      this.#problem,
    );
  }

  #meter() {
    const distance = this.#firstLevel - this.#grade;
    const value = distance > 0 ? (this.#firstLevel - this.#level) / distance : 1;
    const left = this.#suggestion ? `${count(this.#suggestion.remaining, "sentence")} left` : "";
    return element(
      "div",
      { class: "meter" },
      element("p", {}, element("strong", {}, `Reads ${level(this.#level)}`), element("span", { class: "hint" }, left)),
      element("progress", { value: Math.max(value, 0), "aria-label": `The way down to grade ${this.#grade}` }),
    );
  }

  /** The buttons come first, so that they stay in one place however long the sentences are. */
  #offer() {
    const { sentence, wordings } = this.#suggestion;
    const wording = wordings[this.#position];
    const present = sentence.choices[this.#grade];
    return [
      element(
        "div",
        { class: "buttons even" },
        button("Use it", () => this.#act(() => this.#accept(wording)), { key: "Y", class: "primary" }),
        button("Next one", () => this.#act(() => this.#showAnother()), { key: "N", disabled: wordings.length < 2 }),
        button("Skip", () => this.#act(() => this.#goOn()), { key: "S" }),
      ),
      sourceOf(wording),
      element(
        "div",
        { class: `present ${wording.verdict === "sound" ? "" : "to-check"}` },
        element("h3", {}, `Suggestion ${this.#position + 1} of ${wordings.length}`),
        element("p", { class: "reading" }, markedText(wording.pieces)),
        element("p", { class: "facts" }, verdictTag(wording), levelNote(wording)),
        doubtList(wording),
      ),
      present.verdict !== "original" &&
        element(
          "div",
          { class: "source" },
          element("h3", {}, "In place of"),
          element("p", { class: "reading" }, present.text),
        ),
    ];
  }

  #ending() {
    const isReached = !this.#session.version(this.#grade).is_above_grade;
    const more = this.#session.summary.state === "done" ? "" : " More may come as the rest is written.";
    const text = isReached
      ? `This version has reached grade ${this.#grade}.`
      : `There are no more suggestions.${more} To go lower, click a long sentence and type a shorter one.`;
    return [
      element("p", { class: "note" }, text),
      element("div", { class: "buttons" }, button("Back to the text", this.#actions.close, { class: "primary" })),
    ];
  }
}
