// What the teacher has typed but not yet saved. The browser keeps it, so that it outlasts a closed tab.

function key(draftId, place) {
  return `softgrade:typing:${draftId}:${place ? `${place.index}:${place.grade}` : ""}`;
}

/** The unsaved text for a sentence, or null. `place` has its `index`, `grade` and `source`. */
export function unsavedTyping(draftId, place) {
  const kept = JSON.parse(localStorage.getItem(key(draftId, place)));
  return kept?.source === place.source ? kept.text : null;
}

export function keepTyping(draftId, place, text) {
  localStorage.setItem(key(draftId, place), JSON.stringify({ source: place.source, text }));
}

/** Forgets one sentence's or, with no `place`, all of a draft's. */
export function forgetTyping(draftId, place) {
  if (place) return localStorage.removeItem(key(draftId, place));
  for (const name of Object.keys(localStorage)) {
    if (name.startsWith(key(draftId))) localStorage.removeItem(name);
  }
}
