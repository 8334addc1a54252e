// The strip under the top bar: the models' download and loading, where text is sent, and a server that has stopped.

import { get, post } from "./api.js";
import { button, element, fill, setText } from "./dom.js";
import { announce, attempt } from "./messages.js";
import { sentence, size } from "./words.js";

const WHILE_LOADING = 700; // Milliseconds between questions.
const OTHERWISE = 3000;

/** The server's latest status. */
export let status;

const place = document.getElementById("server-status");
const stage = element("strong");
const detail = element("span");
const bar = element("progress", { "aria-label": "Getting the models ready" });
let shown; // The state that the strip is for.
let shownServer;

/** Resolves once `status` is known, and keeps it up to date. */
export async function watchServer() {
  await ask();
  while (!status) await pause().then(ask);
  (async () => {
    for (;;) await pause().then(ask);
  })();
}

function pause() {
  return new Promise((resolve) => setTimeout(resolve, shown === "ready" ? OTHERWISE : WHILE_LOADING));
}

async function ask() {
  try {
    status = await get("/status");
    show(status.models.state);
  } catch {
    show("unreachable");
  }
}

function show(state) {
  if (state === "loading") showProgress(status.models);
  if (state === shown && shownServer === status?.models.sends_text_to) return;
  shownServer = status?.models.sends_text_to;
  const strip = { loading, failed, unreachable }[state]?.();
  fill(place, strip, destination());
  if (strip) announce(strip.querySelector("p").textContent);
  else if (shown) announce("softgrade is ready.");
  shown = state;
}

function showProgress(models) {
  const counted = models.stage === "downloading" && models.total;
  const amount = counted ? `, ${size(models.done)} of ${size(models.total)}` : "";
  setText(stage, `Getting ready: ${models.stage}${amount}.`);
  setText(detail, ` ${models.message} You can choose your text meanwhile.`);
  if (models.total) bar.value = models.done / models.total;
  else bar.removeAttribute("value");
}

function loading() {
  return element("div", { class: "strip" }, element("p", {}, stage, detail), bar);
}

function failed() {
  const tryAgain = attempt(async () => {
    status = await post("/models/load");
    shown = undefined;
    show(status.models.state);
  });
  const headline = element("strong", {}, "softgrade can’t rewrite anything for now. ");
  return element(
    "div",
    { class: "strip problem" },
    element("p", {}, headline, sentence(status.models.message)),
    button("Try again", tryAgain),
  );
}

function unreachable() {
  const headline = element("strong", {}, "softgrade has stopped, and your work is saved. ");
  const advice = ["Run ", element("code", {}, "softgrade serve"), " again, and this page will carry on."];
  return element("div", { class: "strip problem" }, element("p", {}, headline, advice));
}

function destination() {
  const server = status?.models.sends_text_to;
  const text = `Your text is sent to ${server}, which does the writing.`;
  return server && element("div", { class: "strip notice" }, element("p", {}, text));
}
