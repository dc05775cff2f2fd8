// Turns to the previous or the next page of a series by key, and says which article of how many this is.
"use strict";

(async () => {
  /** @type {Record<string, string | undefined>} */
  const DIRECTIONS = { ArrowLeft: "prev", p: "prev", ArrowRight: "next", n: "next" };
  const SCROLLS_SIDEWAYS = "pre, .table, .drawing";

  document.addEventListener("keydown", (event) => {
    const direction = DIRECTIONS[event.key];
    if (!direction || !casebook.isShortcut(event) || event.shiftKey || event.defaultPrevented) return;
    const isScrolling = event.key.startsWith("Arrow") && event.target instanceof Element && event.target.closest(SCROLLS_SIDEWAYS);
    // A chapter of several pages has a pager, which comes before the link to the next chapter.
    const [link] = casebook.all(`:is(.pager, .turn) [rel=${direction}]`, HTMLAnchorElement);
    if (link && !isScrolling) link.click();
  });

  // The page cannot hold the count, or one new article would change every other.
  const [position] = casebook.all("#casebook-series [data-script]", HTMLElement);
  if (!position) return;
  const { script = "", at, rank } = position.dataset;
  /** @type {number[]} */
  const places = await casebook.load(script, "places").catch(() => []);
  const first = places.indexOf(Number(at));
  if (first >= 0) position.textContent = `${(first + Number(rank) + 1).toLocaleString("en")} of ${places.length.toLocaleString("en")}`;
})();
