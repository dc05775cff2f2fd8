// Finds the place in a text where some words stand. It knows nothing of the page.
"use strict";

/**
 * @typedef {{start: number, end: number}} Stretch
 * @typedef {Stretch & {term: string, stem: string}} TextWord
 * @typedef {{stretches: Stretch[], score: number}} Match The score is 1 or more where all the words stand together.
 */

/* global casebookWords */
/* exported casebookMatch */
const casebookMatch = (() => {
  /** Words that are further apart than this many characters are not on one line of the screen. */
  const NEAR = 300;
  /** The score of a match that none can better. */
  const EXACT = 2;

  /**
   * @param {Token[]} tokens
   * @returns {TextWord[]}
   */
  function stemmed(tokens) {
    const stems = new Map([...new Set(tokens.map(({ term }) => term))].map((term) => [term, casebookWords.stem(term)]));
    return tokens.map(({ term, start, end }) => ({ term, stem: stems.get(term) ?? term, start, end }));
  }

  /**
   * Search also finds a word's other forms, and what a half-typed word may become.
   * @param {TextWord} word
   * @param {TextWord} sought
   * @returns {boolean}
   */
  function isFormOf(word, sought) {
    if (word.stem === sought.stem) return true;
    return /^\D{3,}$/.test(sought.term) && (word.term.startsWith(sought.term) || sought.term === `${word.term}s`);
  }

  /**
   * The query itself, but for letter case and the kind of white space.
   * @param {string} text
   * @param {string} query
   * @param {string} after
   * @returns {Stretch | undefined}
   */
  function verbatim(text, query, after) {
    const patternOf = (/** @type {string} */ words) => words.trim().replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/\s+/g, "\\s+");
    const words = `(${patternOf(query)})`;
    // The best copy is one that is not part of a longer word.
    const patterns = [`(?<![\\p{L}\\p{N}])${words}(?![\\p{L}\\p{N}])`, `(?<![\\p{L}\\p{N}])${words}`];
    for (const pattern of after ? [`${patternOf(after)}\\s*${words}`] : patterns) {
      const found = new RegExp(pattern, "iu").exec(text);
      if (!found?.[1]) continue;
      const end = found.index + found[0].length;
      return { start: end - found[1].length, end };
    }
    return undefined;
  }

  /**
   * Where the words of `query` stand together, or failing that, the line that has the most telling of them.
   * @param {string} text
   * @param {string} query
   * @param {string} [after] What stands just before the copy that is meant.
   * @returns {Match | undefined}
   */
  function find(text, query, after = "") {
    const exact = verbatim(text, query, after);
    if (exact) return { stretches: [exact], score: EXACT };
    const other = after ? verbatim(text, query, "") : undefined;
    if (other) return { stretches: [other], score: 1.5 };

    const [inQuery, inText] = [query, text].map(casebookWords.tokenizeWithCompounds);
    const [sought, words] = [inQuery, inText].map((tokens) => stemmed(tokens.filter(({ kind }) => kind === "part")));
    if (sought.length === 0) return undefined;
    const first = words.findIndex((_, at) => sought.every((word, offset) => at + offset < words.length && isFormOf(words[at + offset], word)));
    if (first >= 0) return { stretches: [{ start: words[first].start, end: words[first + sought.length - 1].end }], score: 1 };

    const telling = inQuery.filter(({ term, kind }) => kind !== "pair" && !casebookWords.isFunctionWord(term));
    return bestLine(text, stemmed(inText.sort((a, b) => a.start - b.start || b.end - a.end)), telling.length > 0 ? stemmed(telling) : sought);
  }

  /**
   * @param {string} text
   * @param {TextWord[]} words Those of the text in order, with a name before its parts.
   * @param {TextWord[]} sought
   * @returns {Match | undefined}
   */
  function bestLine(text, words, sought) {
    /** The words that were found, a line at a time, each as the word of the query. @type {TextWord[][]} */
    const lines = [];
    for (const word of words) {
      const form = sought.find(({ term }) => term === word.term) ?? sought.find((other) => isFormOf(word, other));
      const line = lines.at(-1);
      if (!form || word.start < (line?.at(-1)?.end ?? 0)) continue;
      const found = { ...word, term: form.term };
      if (line && word.start - line[0].start < NEAR && !text.slice(line[0].start, word.start).includes("\n")) line.push(found);
      else lines.push([found]);
    }

    // A longer word tells more, and so lines of different texts can be compared.
    const weight = (/** @type {TextWord[]} */ some) => [...new Set(some.map(({ term }) => term))].reduce((sum, term) => sum + Math.min(term.length, 8), 0);
    /** @type {Match | undefined} */
    let best;
    for (const line of lines) {
      const score = weight(line) / (weight(sought) + 1);
      if (!best || score > best.score) best = { stretches: line, score };
    }
    return best;
  }

  return { EXACT, find };
})();
