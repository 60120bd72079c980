// Keeps the reader's place while what they are reading is redrawn.

export const byKey = (key) => (key ? document.querySelector(`[data-key="${CSS.escape(key)}"]`) : null);

/** A control that had the focus hands it to the one that takes its key, and what was open stays open. */
export function keepingFocus(redraw) {
  const focused = document.activeElement;
  const opened = [...document.querySelectorAll("details[data-key][open]")].map(({ dataset }) => dataset.key);
  redraw();
  for (const details of opened.map(byKey)) if (details) details.open = true;
  if (focused !== document.activeElement) byKey(focused?.dataset.key)?.focus({ preventScroll: true });
}

/** Also holds still the first child of `list` that is in view and outlives the redraw. `identify` tells which it is. */
export function keepingPlace(scroller, list, identify, redraw) {
  const topOf = (node) => node.getBoundingClientRect().top;
  const edge = scroller === document.documentElement ? 0 : topOf(scroller);
  const before = scroller.scrollTop > 0 ? [...list.children] : [];
  const first = before.findIndex((child) => child.getBoundingClientRect().bottom > edge);
  const anchors = before.slice(first, first + 10).map((child) => [identify(child), topOf(child)]);
  keepingFocus(redraw);
  for (const [identity, top] of anchors) {
    const shifts = [...list.children].filter((child) => identify(child) === identity).map((same) => topOf(same) - top);
    if (!shifts.length) continue;
    scroller.scrollTop += shifts.reduce((least, shift) => (Math.abs(shift) < Math.abs(least) ? shift : least));
    return;
  }
}
