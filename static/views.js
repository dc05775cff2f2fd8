// Shows one thread alone, and leads a filtered reader past the pages that have nothing for them.
// It runs before `transcript.js`, which applies the filters and then says so.
"use strict";

(() => {
  /** What a sort of message adds up from, as `sorts` in `overview.rs` gives it. */
  const [PROMPT, FAILED, CITED] = [1, 2, 4];
  const overview = document.getElementById("casebook-overview");
  const [box] = casebook.all("#casebook-only [name=thread]", HTMLInputElement);
  if (!overview || !box) return;
  const pages = (overview.dataset.pages ?? "").split(" ");
  const rows = casebook.all(".messages > *", HTMLElement);
  const here = Number(rows.find((row) => row.matches(".message"))?.id.slice(1));
  const current = pages.findLastIndex((first) => Number(first) <= here);

  box.value = new URLSearchParams(location.search).get("thread") ?? "";
  box.parentElement?.toggleAttribute("hidden", !box.value);

  /**
   * Whether the filters keep a sort of message. `transcript.css` has the same rule.
   * @param {number} sort
   * @param {string[]} only
   * @returns {boolean}
   */
  function keeps(sort, only) {
    const wanted = (only.includes("prompt") ? PROMPT : 0) | (only.includes("failed") ? FAILED : 0);
    return (wanted === 0 || (sort & wanted) !== 0) && (!only.includes("cited") || (sort & CITED) !== 0);
  }

  /**
   * Hides all but one thread, and gives the pages that it is on, if this is one of them.
   * @param {string | null} thread
   * @returns {string[] | undefined}
   */
  function showThread(thread) {
    const own = rows.filter((row) => row.dataset.thread === thread);
    // With nothing between its replies, the thread needs naming only once.
    for (const row of rows) row.classList.toggle("elsewhere", thread !== null && (!own.includes(row) || (row.matches(".thread-echo") && row !== own[0])));
    return own.find((row) => row.dataset.threadPages)?.dataset.threadPages?.split(" ");
  }

  /** @returns {void} */
  const update = () => {
    const state = new URLSearchParams(location.search);
    const threadPages = showThread(state.get("thread"));
    const sorts = overview.dataset.sorts ? overview.dataset.sorts.split(" ") : undefined;
    const hasMatch = (/** @type {string} */ page, /** @type {number} */ position) =>
      (threadPages?.includes(page) ?? true) && (!sorts || [...(sorts[position] ?? "")].some((sort) => keeps(Number(sort), state.getAll("only"))));
    const targets = {
      prev: pages.findLast((page, position) => position < current && hasMatch(page, position)),
      next: pages.find((page, position) => position > current && hasMatch(page, position)),
    };
    for (const [direction, page] of Object.entries(targets)) {
      for (const link of casebook.all(`:is(.pager, #casebook-none) [rel=${direction}]`, HTMLAnchorElement)) {
        link.hidden = page === undefined;
        if (page !== undefined) link.pathname = link.pathname.replace(/\/\d+\/(index\.html)?$/, `/${page}/$1`);
      }
    }
  };

  document.addEventListener("casebook-filter", update);
  document.addEventListener("casebook-sorts", update);
})();
