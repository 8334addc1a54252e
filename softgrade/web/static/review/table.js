// The source and its versions side by side. Only blocks of paragraphs that are near the view are fetched and drawn.

import { element, fill } from "../dom.js";
import { checkTag, hardTag, markedText } from "./marks.js";

const SENTENCES_IN_A_BLOCK = 40;
const PIXELS_PER_WORD = 5; // A guess, for the height of a block that has not been drawn.
const MOST_SENTENCES_IN_A_REQUEST = 500;
const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

/** A "place" is a sentence at one grade: `{ index, grade }`. */
export class Table {
  #session;
  #blocks;
  #sentenceCount;
  #nodes = new Map(); // By `${index}:${grade}`.
  #drawn = new Map(); // By index: the JSON of what is shown.
  #tabStop; // The text is one stop for the Tab key, and the arrow keys move within it.
  #selected;

  constructor(session, headerRow, onOpen) {
    this.#session = session;
    this.#blocks = blocksOf(session.outline.paragraphs);
    this.#sentenceCount = this.#blocks.at(-1).stop;
    this.shownGrades = session.summary.grades;

    const table = element(
      "table",
      { "aria-label": "The original and its versions" },
      element("thead", {}, headerRow),
      this.#blocks.map((block) => block.body),
    );
    this.node = element("div", { class: "text-pane" }, table);
    this.node.addEventListener("click", (event) => {
      const place = placeOf(event.target);
      if (place) onOpen(place);
    });
    this.node.addEventListener("keydown", (event) => this.#onKey(event, onOpen));

    this.#drawWhenNear();
    session.on("sentences", (indexes) => {
      for (const block of this.#blocks) {
        block.isStale ||= indexes.some((index) => block.start <= index && index < block.stop);
      }
    });
    // After each summary, so that a block which could not be fetched is tried again.
    for (const type of ["sentences", "summary"]) session.on(type, () => this.#drawNearBlocks());
  }

  /** Shows the columns of these grades, beside the source. */
  showGrades(grades) {
    this.shownGrades = grades;
    this.node.classList.toggle("one-version", grades.length === 1);
    for (const cell of this.node.querySelectorAll("th[data-grade], td[data-grade]")) {
      cell.hidden = !grades.includes(Number(cell.dataset.grade));
    }
    const stop = this.#tabStop && placeOf(this.#tabStop);
    if (stop && !grades.includes(stop.grade)) this.#moveTabStop(this.#nodeAt({ ...stop, grade: grades[0] }));
  }

  /** Marks a place and its source, and brings them into view. With no place, nothing is marked. */
  async select(place) {
    this.#selected = place;
    if (place) await this.#draw(this.#blockOf(place.index));
    if (this.#selected !== place) return;
    for (const node of this.node.querySelectorAll(".is-selected")) node.classList.remove("is-selected");
    if (!place) return;
    const node = this.#nodeAt(place);
    node.classList.add("is-selected");
    this.#nodeAt({ index: place.index, grade: "source" }).classList.add("is-selected");
    this.#moveTabStop(node);
    node.scrollIntoView({ block: "nearest" });
  }

  /** Gives the keyboard to the sentence that last had it. */
  focus() {
    this.#tabStop?.focus();
  }

  #nodeAt({ index, grade }) {
    return this.#nodes.get(`${index}:${grade}`);
  }

  #blockOf(index) {
    return this.#blocks.find((block) => index < block.stop);
  }

  #moveTabStop(node) {
    if (this.#tabStop) this.#tabStop.tabIndex = -1;
    this.#tabStop = node;
    node.tabIndex = 0;
  }

  async #onKey(event, onOpen) {
    const place = placeOf(event.target);
    if (!place || event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.key === "Enter" || event.key === " ") {
      event.preventDefault();
      onOpen(place);
    } else if (event.key in ARROWS) {
      event.preventDefault();
      const [down, across] = ARROWS[event.key];
      const index = place.index + down;
      const grade = this.shownGrades[this.shownGrades.indexOf(place.grade) + across];
      if (index < 0 || index >= this.#sentenceCount || grade === undefined) return;
      await this.#draw(this.#blockOf(index));
      this.#moveTabStop(this.#nodeAt({ index, grade }));
      this.focus();
    }
  }

  #drawWhenNear() {
    const byBody = new Map(this.#blocks.map((block) => [block.body, block]));
    const onMoved = (entries) => {
      for (const entry of entries) byBody.get(entry.target).isNear = entry.isIntersecting;
      this.#drawNearBlocks();
    };
    const observer = new IntersectionObserver(onMoved, { root: this.node, rootMargin: "200% 0px" });
    for (const block of this.#blocks) observer.observe(block.body);
    this.#session.signal.addEventListener("abort", () => observer.disconnect());
  }

  #drawNearBlocks() {
    for (const block of this.#blocks) {
      if (block.isNear && block.isStale) this.#draw(block).catch(() => {}); // It stays stale, and is tried again.
    }
  }

  /** Resolves once the block is up to date. One block's fetches never overlap, so an old answer can't win. */
  #draw(block) {
    const drawIfStale = async () => {
      if (!block.isStale) return;
      block.isStale = false;
      try {
        this.#paint(block, await this.#fetch(block));
      } catch (error) {
        block.isStale = true;
        throw error;
      }
    };
    block.drawing = block.drawing.then(drawIfStale, drawIfStale);
    return block.drawing;
  }

  async #fetch(block) {
    const sentences = [];
    for (let start = block.start; start < block.stop; start += MOST_SENTENCES_IN_A_REQUEST) {
      const count = Math.min(block.stop - start, MOST_SENTENCES_IN_A_REQUEST);
      sentences.push(...(await this.#session.get("/sentences", { start, count })));
    }
    return sentences;
  }

  #paint(block, sentences) {
    if (!this.#drawn.has(block.start)) {
      fill(block.body, block.paragraphs.map((paragraph) => this.#emptyRow(paragraph)));
      if (!this.#tabStop) this.#moveTabStop(this.#nodeAt({ index: block.start, grade: this.shownGrades[0] }));
    }
    for (const sentence of sentences) {
      const json = JSON.stringify(sentence);
      if (this.#drawn.get(sentence.index) !== json) this.#paintSentence(sentence);
      this.#drawn.set(sentence.index, json);
    }
  }

  #emptyRow(paragraph) {
    const indexes = Array.from({ length: paragraph.stop - paragraph.start }, (_, offset) => paragraph.start + offset);
    const spans = (grade, attributes) =>
      indexes.map((index) => {
        const node = element("span", { ...attributes, "data-index": index });
        this.#nodes.set(`${index}:${grade}`, node);
        return [node, " "];
      });
    const versions = this.#session.summary.grades.map((grade) =>
      element(
        "td",
        { "data-grade": grade, hidden: !this.shownGrades.includes(grade) },
        spans(grade, { class: "sentence", role: "button", tabindex: -1 }),
      ),
    );
    const original = element("td", {}, spans("source", { class: "source-sentence" }));
    return element("tr", { class: paragraph.is_heading && "heading" }, original, versions);
  }

  #paintSentence({ index, source, state, choices }) {
    fill(this.#nodeAt({ index, grade: "source" }), source);
    for (const [grade, choice] of Object.entries(choices)) {
      const node = this.#nodeAt({ index, grade });
      const words = markedText(choice.pieces, { showsDoubts: choice.to_check });
      fill(node, words, choice.to_check && [" ", checkTag()], choice.is_still_hard && [" ", hardTag()]);
      node.classList.toggle("to-check", choice.to_check);
      node.dataset.state = choice.is_picked ? "finished" : state;
    }
  }
}

function placeOf(target) {
  const node = target.closest(".sentence");
  return node && { index: Number(node.dataset.index), grade: Number(node.closest("td").dataset.grade) };
}

/** Runs of paragraphs, each with a `body` that holds its room until it is drawn. */
function blocksOf(paragraphs) {
  const runs = [];
  for (const paragraph of paragraphs) {
    const run = runs.at(-1);
    if (run && paragraph.start - run[0].start < SENTENCES_IN_A_BLOCK) run.push(paragraph);
    else runs.push([paragraph]);
  }
  return runs.map((run) => {
    const room = element("td");
    room.style.height = `${run.reduce((words, paragraph) => words + paragraph.words, 0) * PIXELS_PER_WORD}px`;
    return {
      paragraphs: run,
      start: run[0].start,
      stop: run.at(-1).stop,
      body: element("tbody", { class: "reading" }, element("tr", {}, room)),
      isNear: false,
      isStale: true,
      drawing: Promise.resolve(),
    };
  });
}
