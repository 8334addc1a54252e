// How far leveling has come, with the button that stops it or has it go on.

import { button, element, setText } from "../dom.js";
import { announce, attempt } from "../messages.js";
import { status } from "../server_status.js";
import { count, sentence } from "../words.js";

export function levelingProgress(session) {
  const text = element("span");
  const bar = element("progress", { "aria-label": "Writing the versions" });
  const stopOrResume = attempt(async () => {
    await session.post(session.summary.state === "leveling" ? "/stop" : "/resume");
    await session.refresh();
  });
  const control = button("", stopOrResume, { class: "small" });
  let lastState = session.summary.state;

  const update = () => {
    const { state, share_done: shareDone } = session.summary;
    setText(text, describe(session));
    text.classList.toggle("problem-text", state === "failed");
    bar.hidden = state !== "leveling";
    bar.value = shareDone;
    control.hidden = state === "done";
    setText(control, { leveling: "Stop", stopped: "Go on", failed: "Try again" }[state] ?? "");
    if (state !== lastState) announce(text.textContent);
    lastState = state;
  };
  session.on("summary", update);
  update();
  return element("div", { class: "leveling" }, bar, text, control);
}

function describe({ summary, toCheck }) {
  if (summary.state === "failed") return sentence(`the writing stopped: ${summary.problem}`);
  if (summary.state === "stopped") return "Stopped. Some of the text is not rewritten yet.";
  if (summary.state === "done") {
    return `Written and saved. ${toCheck ? `${count(toCheck, "sentence")} to check.` : "Nothing is marked to check."}`;
  }
  if (status.models.state !== "ready") return "Waiting for softgrade to get ready.";
  if (summary.is_waiting) return "Waiting for another draft to finish.";
  return `Writing, ${Math.floor(summary.share_done * 100)}% done. What you choose stays.`;
}
