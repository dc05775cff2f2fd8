// Ranks the table of hypotheses and dead ends by the reader's question, with the engine of the search page.
"use strict";

/* global casebookSearch, casebookRanking */

(async () => {
  const form = document.getElementById("casebook-claims");
  if (!(form instanceof HTMLFormElement)) return;

  if (document.getElementById("casebook-more-rows")) await casebook.joinRows(".hypotheses tbody");
  const body = casebook.one(".hypotheses tbody", HTMLElement);
  const rows = casebook.all("tr", HTMLElement, body);
  const verdictOf = (/** @type {HTMLElement} */ row) => (row.dataset.verdict === "dead-end" ? "ruled-out" : row.dataset.verdict);
  /** Made when the first question is asked. @type {SearchIndex | undefined} */
  let index;
  /** Counts changes to the form, so that a search which was overtaken shows nothing. */
  let latest = 0;

  /**
   * A row's claim, and the rest of its words: its reason, its source and its tags.
   * @param {HTMLElement} row
   * @returns {{claim: string, rest: string}}
   */
  function read(row) {
    const copy = /** @type {HTMLElement} */ (row.cloneNode(true));
    for (const label of copy.querySelectorAll(".evidence, .verdict, .earlier")) label.remove();
    for (const block of copy.querySelectorAll("td, p, .row-tags")) block.prepend("\n");
    copy.append(...copy.querySelectorAll(".sources"));
    const heading = casebook.one("th", HTMLElement, copy);
    heading.remove();
    return { claim: heading.textContent ?? "", rest: copy.textContent ?? "" };
  }

  /**
   * @param {string} question
   * @returns {Promise<Pick<Results, "hits" | "respellings">>}
   */
  async function search(question) {
    if (!question) return { hits: rows.map((_, id) => ({ id, isPartial: false, closeness: 0, merit: 0 })), respellings: [] };
    index ??= casebookSearch.indexOfHypotheses(rows.map(read));
    return casebookRanking.search(index, question, { type: "", tag: "", transcript: "" });
  }

  casebook.bindToAddress(form, async (state) => {
    const own = ++latest;
    const [question, verdict] = [state.get("q")?.trim() ?? "", state.get("verdict")];
    const { hits, respellings } = await search(question);
    if (own !== latest) return;
    const kept = hits.filter(({ id }) => verdict === null || verdictOf(rows[id]) === verdict);
    const shown = new Set(kept.map(({ id }) => rows[id]));
    for (const row of rows) row.hidden = !shown.has(row);
    // Until something is asked, the rows are in order already.
    if (index) for (const row of shown) body.append(row);

    const tally = shown.size < rows.length ? [`${shown.size} of ${rows.length}`] : [];
    if (kept.some(({ isPartial }) => isPartial)) tally.push("the closest first");
    for (const { typed, searched } of respellings) tally.push(`with “${searched}” for “${typed}”`);
    if (question && shown.size < hits.length) tally.push(`and ${hits.length - shown.size} with another verdict`);
    casebook.one("output", HTMLOutputElement, form).value = tally.join(", ");
    casebook.one(".hypotheses", HTMLElement).hidden = shown.size === 0;
    casebook.one("#casebook-none", HTMLElement).hidden = hits.length > 0;
    const further = document.getElementById("casebook-further");
    if (further) {
      further.hidden = !question;
      casebook.one("a", HTMLAnchorElement, further).search = new URLSearchParams({ q: question }).toString();
    }
  });
})();
