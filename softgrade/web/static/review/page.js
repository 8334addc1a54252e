// The review page. It puts the parts together, and decides what the panel shows.

import { button, choice, element, fill } from "../dom.js";
import { announce, attempt, showProblem } from "../messages.js";
import { columnHeads } from "./columns.js";
import { openDownloads } from "./download.js";
import { EasierPanel } from "./easier_panel.js";
import { openGlossary } from "./glossary.js";
import { guide } from "./guide.js";
import { listenForKeys } from "./keys.js";
import { levelingProgress } from "./progress.js";
import { SentencePanel } from "./sentence_panel.js";
import { Session } from "./session.js";
import { Table } from "./table.js";

const MOST_SIDE_BY_SIDE = 3; // Versions, at first.
const NARROW = matchMedia("(max-width: 76rem)");

export function reviewPage(summary, outline, signal) {
  const page = new ReviewPage(new Session(summary, outline, signal));
  return { title: summary.name, content: page.content, tools: page.tools };
}

class ReviewPage {
  #session;
  #table;
  #aside = element("aside", { class: "panel", "aria-label": "Review", tabindex: 0 });
  #panel; // A SentencePanel or an EasierPanel. With neither, the guide is shown.
  #closing = new AbortController(); // Its signal ends the panel's listeners.
  #place; // The last one that was selected.
  #viewSwitch;

  constructor(session) {
    this.#session = session;
    const heads = columnHeads(session, attempt((grade) => this.#makeEasier(grade)));
    this.#table = new Table(session, heads, (place) => this.#openSentence(place).catch(showProblem));
    const actions = {
      undo: attempt(() => session.step("undo")),
      redo: attempt(() => session.step("redo")),
      print: () => openDownloads(session),
      close: () => this.#panel && this.#close(),
    };
    this.tools = this.#topTools(actions);
    this.content = element("div", { class: "review" }, this.#toolbar(), this.#table.node, this.#aside);
    fill(this.#aside, guide(session));

    this.#fitView();
    NARROW.addEventListener("change", () => this.#fitView(), { signal: session.signal });
    listenForKeys(actions, session.signal);
    session.on("undone", (changes) => this.#showUndone(changes).catch(showProblem));
    session.on("deleted", () => showProblem(new Error("this draft has been deleted in another tab")));
  }

  #topTools(actions) {
    const session = this.#session;
    const undo = button("Undo", actions.undo, { class: "quiet-button" });
    const redo = button("Redo", actions.redo, { class: "quiet-button" });
    const update = () => {
      undo.setAttribute("aria-disabled", !session.can("undo"));
      redo.setAttribute("aria-disabled", !session.can("redo"));
    };
    session.on("summary", update);
    update();
    const glossary = attempt(() => openGlossary(session, this.#place?.grade ?? this.#table.shownGrades.at(-1)));
    return [
      element("h1", { tabindex: -1 }, session.summary.name),
      element(
        "div",
        { class: "buttons" },
        undo,
        redo,
        button("Glossary", glossary),
        button("Print or download", actions.print, { class: "primary" }),
      ),
    ];
  }

  #toolbar() {
    const { grades } = this.#session.summary;
    const view = (value, label, shown) =>
      choice({ type: "radio", name: "view", value, onchange: () => this.#switchView(shown) }, label);
    this.#viewSwitch = element(
      "div",
      { class: "switch", role: "radiogroup", "aria-label": "Versions to show", hidden: grades.length === 1 },
      view("all", "All", grades),
      grades.map((grade) => view(grade, `Grade ${grade}`, [grade])),
    );
    const next = button("Next to check", attempt(() => this.#nextToCheck()), { key: "N" });
    return element("div", { class: "toolbar" }, this.#viewSwitch, levelingProgress(this.#session), next);
  }

  #fitView() {
    const { grades } = this.#session.summary;
    const hasRoom = !NARROW.matches && grades.length <= MOST_SIDE_BY_SIDE;
    this.#showGrades(hasRoom ? grades : [this.#place?.grade ?? grades[0]]);
  }

  #showGrades(grades) {
    this.#table.showGrades(grades);
    this.#viewSwitch.querySelector(`[value="${grades.length === 1 ? grades[0] : "all"}"]`).checked = true;
  }

  #switchView(grades) {
    this.#showGrades(grades);
    if (this.#place && !grades.includes(this.#place.grade)) {
      this.#showGuide();
      this.#place = undefined;
    }
  }

  async #select(place) {
    if (place) this.#place = place;
    if (place && !this.#table.shownGrades.includes(place.grade)) this.#showGrades([place.grade]);
    await this.#table.select(place);
  }

  /** Shows the panel that `make` gives, unless another has been asked for by the time it is ready. */
  async #show(make) {
    this.#closing.abort();
    this.#closing = new AbortController();
    const { signal } = this.#closing;
    const panel = make(signal);
    await panel.prepare();
    if (signal.aborted) return false;
    this.#panel = panel;
    fill(this.#aside, panel.node).scrollTop = 0;
    panel.focus();
    return true;
  }

  async #openSentence(place) {
    const actions = { close: () => this.#close(), nextToCheck: () => this.#nextToCheck() };
    const isShown = await this.#show((signal) => new SentencePanel(this.#session, place, actions, signal));
    if (isShown) await this.#select(place);
  }

  async #makeEasier(grade) {
    const actions = { close: () => this.#close(), select: (place) => this.#select(place).catch(showProblem) };
    await this.#show(() => new EasierPanel(this.#session, grade, actions));
  }

  #showGuide() {
    this.#closing.abort();
    this.#panel = undefined;
    fill(this.#aside, guide(this.#session));
    this.#table.select(undefined);
  }

  #close() {
    this.#showGuide();
    this.#table.focus();
  }

  /** In reading order, and round again. The versions in view come first, and then the others. */
  async #nextToCheck() {
    const { versions } = this.#session.summary;
    const all = versions.flatMap(({ grade, to_check: indexes }) => indexes.map((index) => ({ index, grade })));
    const inView = all.filter((place) => this.#table.shownGrades.includes(place.grade));
    const places = (inView.length ? inView : all).sort(inReadingOrder);
    const later = inView.length && this.#place && places.find((place) => inReadingOrder(place, this.#place) > 0);
    if (places.length) return this.#openSentence(later || places[0]);
    this.#close();
    this.#tell("No sentence is left to check.");
  }

  #tell(news) {
    this.#aside.prepend(element("p", { class: "note news" }, news));
    announce(news);
  }

  async #showUndone({ direction, sentences, glossary }) {
    const change = sentences.at(-1);
    if (change && this.#panel instanceof EasierPanel) await this.#panel.reconsider(change.index);
    else if (change) await this.#openSentence({ index: change.index, grade: change.grade });
    else if (!document.querySelector("dialog")) {
      this.#showGuide();
      const done = direction === "undo" ? "undone" : "redone";
      this.#tell(`The change to “${glossary[0].term}” in the glossary was ${done}.`);
    }
  }
}

function inReadingOrder(one, other) {
  return one.index - other.index || other.grade - one.grade;
}
