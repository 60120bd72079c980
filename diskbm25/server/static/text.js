// Values as people read them.

const GRAPHEMES = new Intl.Segmenter();
const LETTER = /\p{L}/gu;
const RIGHT_TO_LEFT = /[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}\p{sc=Adlam}]/u;
const DAY = new Intl.DateTimeFormat("en", { dateStyle: "medium", timeZone: "UTC" });

export const number = (value) => value.toLocaleString("en");

export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

export const capitalised = (text) => text.replace(/^\p{Ll}/u, (letter) => letter.toUpperCase());

/** Cuts between whole characters, of which an emoji with all its parts is one. */
export function clipped(text, most) {
  return text.length > most ? `${text.slice(0, GRAPHEMES.segment(text).containing(most).index)}…` : text;
}

/** That of most of its letters. A browser's own dir="auto" goes by the first letter alone. */
export function direction(text) {
  const letters = text.slice(0, 1000).match(LETTER) ?? [];
  return 2 * letters.filter((letter) => RIGHT_TO_LEFT.test(letter)).length > letters.length ? "rtl" : "ltr";
}

/** The day of a date or time in ISO 8601, or any other text as it is. */
export function day(text) {
  const date = new Date(String(text).slice(0, 10));
  return Number.isNaN(date.getTime()) ? String(text) : DAY.format(date);
}

/** Any stored value as text. */
export function asText(value, indent) {
  if (Array.isArray(value) && value.every((item) => typeof item !== "object")) return value.join(", ");
  return typeof value === "object" ? JSON.stringify(value, null, indent) : String(value);
}
