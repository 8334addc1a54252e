// One tab's hold on a draft: its latest summary, the teacher's changes, and this tab's own undo and redo.

import { draftPath, get, post } from "../api.js";

const WHILE_LEVELING = 500; // Milliseconds between questions.
const OTHERWISE = 1500;
const MOST_STEPS = 200;

/**
 * Its events are "summary", "sentences" (whose `detail` has the changed indexes), "undone" (with the changes that an
 * undo or a redo made) and "deleted".
 */
export class Session extends EventTarget {
  #path;
  #historyKey;
  #history; // It outlasts a reload.

  constructor(summary, outline, signal) {
    super();
    this.summary = summary;
    this.outline = outline;
    this.signal = signal;
    this.#path = draftPath(summary.id);
    this.#historyKey = `softgrade:history:${summary.id}`;
    this.#history = JSON.parse(sessionStorage.getItem(this.#historyKey)) ?? { undo: [], redo: [] };
    this.#watch();
  }

  /** Listens until the page is left, or until another `signal` ends. */
  on(type, listener, signal = this.signal) {
    this.addEventListener(type, (event) => listener(event.detail), { signal });
  }

  path(rest) {
    return this.#path + rest;
  }

  get(rest, query) {
    return get(this.path(rest), query);
  }

  post(rest, query) {
    return post(this.path(rest), undefined, query);
  }

  version(grade) {
    return this.summary.versions.find((version) => version.grade === grade);
  }

  /** How many sentences are marked to check in some version. */
  get toCheck() {
    return new Set(this.summary.versions.flatMap((version) => version.to_check)).size;
  }

  async refresh() {
    this.#take(await get(this.#path, { since: this.summary.revision }));
  }

  /** Makes and saves `{ sentences, glossary }`, as one step to undo. */
  async change(changes) {
    await this.#send(changes, (undo) => {
      this.#history = { undo: [...this.#history.undo, undo].slice(-MOST_STEPS), redo: [] };
    });
  }

  /** `direction` is "undo" or "redo". */
  can(direction) {
    return this.#history[direction].length > 0;
  }

  /** Takes one step in that direction. A step that another tab has overtaken is dropped. */
  async step(direction) {
    const [from, to] = [this.#history[direction], this.#history[direction === "undo" ? "redo" : "undo"]];
    const changes = from.at(-1);
    if (!changes) return;
    try {
      await this.#send(changes, (opposite) => {
        from.pop();
        to.push(opposite);
      });
    } catch (error) {
      if (error.status !== 409) throw error;
      from.pop();
      this.#saveHistory();
      throw new Error("that sentence has since been changed in another tab, so it was left as it is");
    }
    this.#emit("undone", { direction, ...changes });
  }

  async #send(changes, record) {
    const { undo, summary } = await post(this.path("/changes"), changes, { since: this.summary.revision });
    record(undo);
    this.#saveHistory();
    this.#take(summary);
  }

  #saveHistory() {
    sessionStorage.setItem(this.#historyKey, JSON.stringify(this.#history));
    this.#emit("summary");
  }

  #take(summary) {
    if (summary.revision < this.summary.revision) return; // A later answer has overtaken this one.
    const isNews = summary.revision > this.summary.revision;
    this.summary = summary;
    this.#emit("summary");
    if (isNews && summary.changed_sentences.length) this.#emit("sentences", summary.changed_sentences);
  }

  #emit(type, detail) {
    this.dispatchEvent(new CustomEvent(type, { detail }));
  }

  async #watch() {
    for (;;) {
      const wait = this.summary.state === "leveling" ? WHILE_LEVELING : OTHERWISE;
      await new Promise((resolve) => setTimeout(resolve, wait));
      if (this.signal.aborted) return;
      try {
        await this.refresh();
      } catch (error) {
        // A server that has stopped is server_status.js's to report, and it may come back.
        if (error.status === 404) return this.#emit("deleted");
      }
    }
  }
}
