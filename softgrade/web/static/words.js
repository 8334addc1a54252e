// Numbers and messages in plain words.

/** count(2, "sentence") is "2 sentences". */
export function count(number, noun) {
  return `${number.toLocaleString("en-US")} ${noun}${number === 1 ? "" : "s"}`;
}

/** grades([7, 5, 3]) is "grades 7, 5 and 3". */
export function grades(numbers) {
  const listed = new Intl.ListFormat("en-GB").format(numbers.map(String));
  return `grade${numbers.length === 1 ? "" : "s"} ${listed}`;
}

/** A reading level. The formula can go below zero, which would mean nothing to a teacher. */
export function level(number) {
  return number < 1 ? "below grade 1" : `at grade ${number.toFixed(1)}`;
}

export function size(bytes) {
  return bytes >= 0.95e9 ? `${(bytes / 1e9).toFixed(1)} GB` : `${Math.round(bytes / 1e6)} MB`;
}

/** One of the server's messages, with a capital and a full stop. A name at its start stays as it is. */
export function sentence(message) {
  const startsWithName = /^(softgrade|\S+\.\w)/.test(message);
  const opening = startsWithName ? message : message.charAt(0).toUpperCase() + message.slice(1);
  return /[.!?]”?$/.test(opening) ? opening : `${opening}.`;
}
