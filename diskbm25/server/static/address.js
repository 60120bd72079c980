// The address is the page's only state: q, match, exclude, the filters, similar, page and doc.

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

export function pageNumber() {
  const page = Number(current().get("page"));
  return Number.isSafeInteger(page) && page > 1 ? page : 1;
}

export const similarTo = (id) => changed({ similar: id, page: "", doc: "" });
