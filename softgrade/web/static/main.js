// Shows the page that the address names: #/ is the start, and #/drafts/ID is a draft.

import { draftPath, get } from "./api.js";
import { element, fill } from "./dom.js";
import { homePage } from "./home.js";
import { clearProblem } from "./messages.js";
import { reviewPage } from "./review/page.js";
import { watchServer } from "./server_status.js";
import { setupPage } from "./setup.js";
import { sentence } from "./words.js";

let leaving = new AbortController(); // Its signal ends the present page's timers and listeners.

async function show() {
  leaving.abort();
  leaving = new AbortController();
  const { signal } = leaving;
  const page = await pageFor(location.hash, signal).catch(problemPage);
  if (signal.aborted) return;
  clearProblem();
  document.title = page.title ? `${page.title} – softgrade` : "softgrade";
  fill(document.getElementById("page-tools"), page.tools);
  fill(document.querySelector("main"), page.content);
  document.querySelector("h1").focus();
}

/** A page is its `title`, its `content`, and any `tools` for the top bar. */
async function pageFor(hash, signal) {
  const id = hash.match(/^#\/drafts\/(.+)$/)?.[1];
  if (!id) return homePage(signal);
  const path = draftPath(decodeURIComponent(id));
  const [summary, outline] = await Promise.all([get(path), get(`${path}/outline`)]);
  return summary.state === "new" ? setupPage(summary, outline, show) : reviewPage(summary, outline, signal);
}

function problemPage(error) {
  const content = element(
    "div",
    { class: "sheet" },
    element("h1", { tabindex: -1 }, "This can’t be opened"),
    element("p", {}, sentence(error.message)),
    element("p", {}, element("a", { href: "#/" }, "Go to your drafts")),
  );
  return { title: "This can’t be opened", content };
}

// A browser would leave this page to show a file that is dropped on it.
for (const type of ["dragover", "drop"]) {
  addEventListener(type, (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
}

await watchServer();
addEventListener("hashchange", show);
show();
