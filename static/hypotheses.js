// Ranks the table of hypotheses and dead ends by the reader's question, as search would: rows that
// have all its words, or failing that some of them, with rare words counting for most.
"use strict";

/* global casebookSearch */

(() => {
  const form = document.getElementById("casebook-claims");
  if (!(form instanceof HTMLFormElement)) return;

  /** @typedef {{row: HTMLElement, weights: Map<string, number>}} Row Each stem has the weight of the best place that has it. */

  /** The words of a question that say nothing about what was suspected. */
  const ASKING = new Set(
    ("a about already an any anyone are be been can could did do does has have how i if in is it just maybe of on out " +
      "ruled should that the this to tried try was we what why will would").split(" "),
  );
  const [IN_CLAIM, IN_REASON, IN_CONTEXT] = [3, 2, 1];
  const COMPLETED = 0.5;

  /**
   * @param {string} text
   * @returns {string[]}
   */
  function words(text) {
    const tokens = casebookSearch.tokenize(text);
    return tokens.filter((token) => token.kind !== "whole").map((token) => token.term);
  }

  /**
   * One spelling for `retry`, `retries` and `retried`, since a question seldom has a claim's own tense.
   * @param {string} word
   * @returns {string}
   */
  function stem(word) {
    if (!/^[a-z]{4,}$/.test(word)) return word;
    const bare = word.replace(/ie[sd]$/, "y").replace(/(?<=...)(?:ing|ed|es|(?<!s)s|e)$/, "");
    return bare.replace(/([^aeiou])\1$/, "$1");
  }

  /**
   * @param {HTMLElement} row
   * @returns {Row}
   */
  function read(row) {
    const weights = new Map();
    const walker = document.createTreeWalker(row, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) {
      const parent = walker.currentNode.parentElement;
      if (parent?.closest(".evidence, .verdict, .earlier")) continue;
      let weight = parent?.closest("th") ? IN_CLAIM : IN_REASON;
      if (parent?.closest(".sources")) weight = IN_CONTEXT;
      for (const term of words(walker.currentNode.textContent ?? "").map(stem)) weights.set(term, Math.max(weights.get(term) ?? 0, weight));
    }
    return { row, weights };
  }

  /**
   * What a word is worth in a row. The last word of a question may not be typed in full yet.
   * @param {Row} row
   * @param {string} word
   * @param {boolean} isLast
   * @returns {number}
   */
  function worth({ weights }, word, isLast) {
    let best = weights.get(stem(word)) ?? 0;
    if (best > 0 || !isLast) return best;
    for (const [term, weight] of weights) if (term.startsWith(word)) best = Math.max(best, weight * COMPLETED);
    return best;
  }

  /**
   * The rows that answer a question, the best first.
   * @param {Row[]} rows
   * @param {string} question
   * @returns {{found: HTMLElement[], isPartial: boolean}}
   */
  function rank(rows, question) {
    const typed = [...new Set(words(question))];
    const telling = typed.filter((word) => !ASKING.has(word));
    const sought = telling.length > 0 ? telling : typed;
    const scored = rows.map(({ row }) => ({ row, matched: 0, coverage: 0, score: 0 }));
    for (const word of sought) {
      const worths = rows.map((row) => worth(row, word, word === typed.at(-1)));
      const holders = worths.filter(Boolean).length;
      const rarity = Math.log(1 + (rows.length - holders + 0.5) / (holders + 0.5));
      for (const [position, result] of scored.entries()) {
        if (worths[position] === 0) continue;
        result.matched += 1;
        result.coverage += rarity;
        result.score += rarity * worths[position];
      }
    }
    const whole = scored.filter(({ matched }) => matched === sought.length);
    const kept = whole.length > 0 ? whole : scored.filter(({ matched }) => matched > 0);
    kept.sort((a, b) => b.coverage - a.coverage || b.score - a.score);
    return { found: kept.map(({ row }) => row), isPartial: whole.length === 0 };
  }

  const body = casebook.one(".hypotheses tbody", HTMLElement);
  const inOrder = casebook.all("tr", HTMLElement, body);
  /** @type {Row[] | undefined} */
  let rows;

  casebook.bindToAddress(form, (state) => {
    const question = state.get("q")?.trim() ?? "";
    const { found, isPartial } = question ? rank((rows ??= inOrder.map(read)), question) : { found: inOrder, isPartial: false };
    const verdict = state.get("verdict");
    const verdictOf = (/** @type {HTMLElement} */ row) => (row.dataset.verdict === "dead-end" ? "ruled-out" : row.dataset.verdict);
    const shown = new Set(found.filter((row) => verdict === null || verdictOf(row) === verdict));
    for (const row of inOrder) row.hidden = !shown.has(row);
    // Until something is asked, the rows are in order already.
    if (rows) for (const row of shown) body.append(row);

    const tally = shown.size < inOrder.length ? [`${shown.size} of ${inOrder.length}`] : [];
    if (isPartial && shown.size > 0) tally.push("with some of the words");
    if (question && shown.size < found.length) tally.push(`and ${found.length - shown.size} with another verdict`);
    casebook.one("output", HTMLOutputElement, form).value = tally.join(", ");
    casebook.one(".hypotheses", HTMLElement).hidden = shown.size === 0;
    casebook.one("#casebook-none", HTMLElement).hidden = found.length > 0;
    const further = document.getElementById("casebook-further");
    if (further) {
      further.hidden = !question;
      casebook.one("a", HTMLAnchorElement, further).search = new URLSearchParams({ q: question }).toString();
    }
  });
})();
