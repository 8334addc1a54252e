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

/** The places in a draft that have unsaved text. */
export function placesWithTyping(draftId) {
  const names = Object.keys(localStorage).filter((name) => name.startsWith(key(draftId)));
  return names.map((name) => {
    const [index, grade] = name.split(":").slice(-2).map(Number);
    return { index, grade };
  });
}

/** Forgets one sentence's or, with no `place`, all of a draft's. */
export function forgetTyping(draftId, place) {
  for (const each of place ? [place] : placesWithTyping(draftId)) localStorage.removeItem(key(draftId, each));
}
