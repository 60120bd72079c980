// The address holds all that is asked for: q, match, exclude, the filters, sort, page, similar, back, doc and line.

export const current = () => new URLSearchParams(location.search);

/** The present address with some parameters changed. An empty value removes one. */
export function changed(changes) {
  const parameters = current();
  for (const [name, value] of Object.entries(changes)) {
    if (value) parameters.set(name, value);
    else parameters.delete(name);
  }
  return `?${parameters}`;
}

export const NO_DOCUMENT = { doc: "", line: "" };
const FROM_THE_TOP = { ...NO_DOCUMENT, page: "", back: "" };

/** The address of another search, which starts at its first page. */
export const searching = (changes) => changed({ ...FROM_THE_TOP, ...changes });

/** The same, with one of a parameter's several values added or taken away. */
export function toggling(name, value, isOn) {
  const parameters = new URLSearchParams(searching({}));
  parameters.delete(name, value);
  if (isOn) parameters.append(name, value);
  return `?${parameters}`;
}

/** `back` remembers the page of the search that was left. */
export function similarTo(id) {
  const parameters = current();
  return searching({ similar: id, back: parameters.get(parameters.has("similar") ? "back" : "page") });
}

export const backToSearch = () => searching({ similar: "", page: current().get("back") });
