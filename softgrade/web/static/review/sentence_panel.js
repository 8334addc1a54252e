// One sentence at one grade: its verdict, its other wordings, and the teacher's own.

import { button, element, fill, titleRow } from "../dom.js";
import { announce, attempt, problemPlace } from "../messages.js";
import { count, level, sentence as asSentence } from "../words.js";
import { editor } from "./editor.js";
import { doubtList, levelNote, markedText, sourceOf, tag, verdictTag, verdictText } from "./marks.js";
import { offerToOtherGrades } from "./other_grades.js";
import { forgetTyping, unsavedTyping } from "./typing.js";

const WORDINGS_AT_FIRST = 4;
const TOLD_OTHERWISE = ["check_meaning", "quotation", "grade_missed"]; // The codes of notices that the tags cover.

/**
 * What it shows changes only when the teacher acts. If leveling or another tab changes the sentence, it says so.
 * `actions` has `close` and `nextToCheck`.
 */
export class SentencePanel {
  node = element("div");
  #session;
  #place;
  #actions;
  #sentence;
  #firstText; // What stood here when the panel was opened.
  #isTyping = false;
  #wasOvertaken = false; // Another tab changed the sentence, so its text must be seen even while typing.
  #showsAll = false;
  #heading;
  #news = element("div", { role: "status" });
  #problem = problemPlace();

  // One action at a time, so that a second key press can't act on a wording that is about to be replaced.
  #act = attempt(async (action) => {
    this.node.classList.add("is-busy");
    try {
      await action();
    } catch (error) {
      this.#wasOvertaken = error.status === 409;
      if (this.#wasOvertaken) await this.#load();
      throw error;
    } finally {
      this.node.classList.remove("is-busy");
    }
  }, this.#problem);

  constructor(session, place, actions, signal) {
    this.#session = session;
    this.#place = place;
    this.#actions = actions;
    this.#heading = element("h2", { tabindex: -1 }, `Grade ${place.grade}, sentence ${place.index + 1}`);
    session.on("sentences", (indexes) => indexes.includes(place.index) && this.#lookForNews(), signal);
  }

  async prepare() {
    this.#sentence = await this.#fetch();
    this.#firstText = this.#choice.text;
    this.#isTyping = unsavedTyping(this.#session.summary.id, this.#typingPlace) !== null;
    this.#draw();
  }

  focus() {
    (this.node.querySelector("textarea") ?? this.#heading).focus();
    this.#announce();
  }

  get #isActing() {
    return this.node.classList.contains("is-busy");
  }

  get #choice() {
    return this.#sentence.choices[this.#place.grade];
  }

  get #typingPlace() {
    return { ...this.#place, source: this.#sentence.source };
  }

  #fetch() {
    return this.#session.get(`/sentences/${this.#place.index}`, { grade: this.#place.grade });
  }

  async #load() {
    this.#sentence = await this.#fetch();
    this.#redraw();
  }

  #redraw() {
    this.#draw();
    if (this.node.isConnected) this.focus();
  }

  #announce() {
    const whole = `The version reads ${level(this.#session.version(this.#place.grade).level)}.`;
    const verdict = this.#choice.is_approved ? "Checked by you." : verdictText(this.#choice);
    announce(`${this.#choice.text} ${verdict} ${whole}`);
  }

  async #lookForNews() {
    if (this.#isActing) return;
    const latest = await this.#fetch().catch(() => this.#sentence);
    const isChanged = latest.choices[this.#place.grade].text !== this.#choice.text;
    const hasMore = latest.alternatives.length > this.#sentence.alternatives.length;
    if (this.#isActing || !(isChanged || hasMore)) return;
    fill(
      this.#news,
      element(
        "div",
        { class: "note offer" },
        element("p", {}, isChanged ? "This sentence has just been changed." : "There are new wordings."),
        button("Show", () => this.#act(() => this.#load()), { class: "small" }),
      ),
    );
  }

  /** A wording that is chosen with its doubts in view counts as read. One that is typed has yet to get its verdict. */
  async #choose(text, approved) {
    await this.#session.change({ sentences: [{ ...this.#place, text, approved, seen: this.#choice.text }] });
  }

  #pick(text) {
    return this.#act(async () => {
      await this.#choose(text, true);
      await this.#load();
    });
  }

  #draw() {
    const applyToOthers = (sentences) =>
      this.#act(async () => {
        await this.#session.change({ sentences });
        await this.#load();
      });
    fill(this.#news);
    fill(
      this.node,
      titleRow(this.#heading, this.#actions.close),
      sourceOf(this.#choice, this.#choice.to_check),
      (!this.#isTyping || this.#wasOvertaken) && this.#present(),
      this.#isTyping && this.#editor(),
      this.#problem,
      offerToOtherGrades(this.#sentence, this.#place.grade, this.#firstText, applyToOthers),
      !this.#isTyping && [this.#buttons(), this.#alternatives()],
      this.#news,
    );
  }

  #present() {
    const choice = this.#choice;
    const isRead = choice.is_approved && choice.verdict !== "original";
    const remarks = choice.notices.filter((notice) => !TOLD_OTHERWISE.includes(notice.code));
    return element(
      "div",
      { class: `present ${choice.to_check ? "to-check" : ""}` },
      element("h3", {}, "Now"),
      element("p", { class: "reading" }, markedText(choice.pieces, { showsDoubts: choice.to_check })),
      element(
        "p",
        { class: "facts" },
        isRead ? tag("sound", "Checked by you") : verdictTag(choice),
        choice.is_still_hard && tag("hard", "Still hard"),
        this.#sentence.is_prose && levelNote(choice),
      ),
      choice.to_check && doubtList(choice),
      remarks.map((notice) => element("p", { class: "hint" }, asSentence(notice.message))),
    );
  }

  #buttons() {
    const choice = this.#choice;
    const approve = () =>
      this.#act(async () => {
        await this.#choose(choice.text, true);
        // After a fix, the panel stays, since it may have an offer for the other grades.
        if (this.node.querySelector("[aria-keyshortcuts=A]")) await this.#load();
        else await this.#actions.nextToCheck();
      });
    const type = () => {
      this.#isTyping = true;
      this.#redraw();
    };
    const mayChange = this.#sentence.state !== "finished" && !choice.is_picked && choice.verdict !== "original";
    const restore = () => this.#pick(this.#sentence.source);
    const easier = button("Find an easier one", () => this.#findEasier(easier), { key: "F" });
    return element(
      "div",
      { class: "buttons" },
      (choice.to_check || mayChange) && button("Looks right", approve, { key: "Y", class: "primary" }),
      button("Type my own", type, { key: "E" }),
      choice.verdict !== "original" && button("Use the original", restore, { key: "O" }),
      this.#sentence.is_prose && easier,
    );
  }

  #findEasier(pressed) {
    return this.#act(async () => {
      const known = new Set([this.#choice, ...this.#sentence.alternatives].map((wording) => wording.text));
      fill(pressed, "Looking…");
      announce("Looking for an easier wording.");
      try {
        const { index, grade } = this.#place;
        this.#sentence = await this.#session.post(`/sentences/${index}/easier`, { grade });
        await this.#session.refresh();
      } finally {
        this.#redraw();
      }

      // The easier ones go first, and of those the new ones, since only a few show.
      const isEasier = (wording) => wording.level < this.#choice.level && wording.verdict !== "faulty";
      const { alternatives } = this.#sentence;
      const easier = alternatives.filter(isEasier);
      const fresh = easier.filter((wording) => !known.has(wording.text));
      this.#sentence.alternatives = [...new Set([...fresh, ...easier, ...alternatives])];
      this.#redraw();
      const found = fresh.length;
      const advice = easier.length ? "The easier ones are listed first." : "You could type your own.";
      const result = found ? `Found ${count(found, "easier wording")}.` : `Nothing new was found. ${advice}`;
      this.node.querySelector(".buttons").after(element("p", { class: "note" }, result));
      announce(result);
    });
  }

  #alternatives() {
    const all = this.#sentence.alternatives;
    const shown = this.#showsAll ? all : all.slice(0, WORDINGS_AT_FIRST);
    const items = shown.map((wording, position) => {
      const content = [
        element("span", { class: "reading" }, markedText(wording.pieces)),
        element("span", { class: "facts" }, verdictTag(wording), levelNote(wording)),
      ];
      const key = position < 9 ? `${position + 1}` : undefined;
      return element("li", {}, button(content, () => this.#pick(wording.text), { class: "wording", key }));
    });
    const showAll = () => {
      this.#showsAll = true;
      this.#draw();
      this.node.querySelectorAll(".wording")[WORDINGS_AT_FIRST].focus();
    };
    return (
      all.length && [
        element("h3", {}, "Other wordings"),
        element("ul", { class: "wordings" }, items),
        shown.length < all.length && button(`Show ${all.length - shown.length} more`, showAll, { class: "small" }),
      ]
    );
  }

  #editor() {
    const stopTyping = () => {
      forgetTyping(this.#session.summary.id, this.#typingPlace);
      this.#isTyping = false;
    };
    const cancel = () => {
      stopTyping();
      this.#redraw();
    };
    const save = (text) =>
      this.#act(async () => {
        await this.#choose(text, false);
        stopTyping();
        await this.#load();
      });
    return editor(this.#session.summary.id, this.#typingPlace, this.#choice.text, { save, cancel });
  }
}
