// A query's words in the text of one item: whether they stand together, and the snippet that shows
// them. It mirrors phrase.rs and snippet.rs in src/search/, whose comments give the reasons.
"use strict";

/**
 * @typedef {{before: number, length: number}} TextWindow How much of a text to show around a match, in characters.
 * @typedef {Map<string, {word: string, weight: number}>} Terms Each with the word of the query that it is a form of.
 * @typedef {{term: string, start: number, joint: string}} LineWord
 * @typedef {(LineWord & {forms: string[], isPrefix: boolean})[]} Phrase A query's words in order, or none if it has only one.
 */

/* global casebookWords */
/* exported casebookSearchText */
const casebookSearchText = (() => {
  const { tokenize, tokenizeWithCompounds, inflections, isNumber } = casebookWords;
  const MOST_WORDS = 30;
  const [APART, BUT_FOR_NUMBERS, TOGETHER, AS_TYPED] = [0, 1, 2, 3];

  /**
   * @param {string} line
   * @returns {LineWord[]}
   */
  function wordsOf(line) {
    const parts = tokenize(line).filter(({ kind }) => kind === "part");
    return parts.map(({ term, start }, at) => {
      const gap = line.slice(parts[at - 1]?.end ?? 0, start);
      return { term, start, joint: /[ \t\n]/.test(gap) ? " " : gap };
    });
  }

  /**
   * @param {string} query
   * @returns {Phrase}
   */
  function phraseOf(query) {
    const words = wordsOf(query);
    if (words.length < 2) return [];
    return words.slice(0, MOST_WORDS).map((word, at) => ({
      ...word,
      forms: at === 0 || word.joint === " " ? [word.term, ...inflections(word.term)] : [word.term],
      isPrefix: at === words.length - 1 && [...word.term].length > 1,
    }));
  }

  /**
   * Whether a query has a name or punctuation in it, and so was likelier copied than remembered.
   * @param {string} query
   * @returns {boolean}
   */
  const isLiteral = (query) => /[!-/:-@[-`{-~]/.test(query) || wordsOf(query).slice(1).some(({ joint }) => joint !== " ");

  /**
   * Each run of words that are those of a phrase.
   * @param {Phrase} phrase
   * @param {LineWord[]} words
   * @returns {LineWord[][]}
   */
  function runsOf(phrase, words) {
    const runs = [];
    for (let at = 0; at + phrase.length <= words.length; at++) {
      const matches = phrase.every(({ term, forms, isPrefix }, offset) => forms.includes(words[at + offset].term) || (isPrefix && words[at + offset].term.startsWith(term)));
      if (matches) runs.push(words.slice(at, at + phrase.length));
    }
    return runs;
  }

  /**
   * How nearly a line has a phrase, and where.
   * @param {Phrase} phrase
   * @param {string} line
   * @returns {[number, number]}
   */
  function findInLine(phrase, line) {
    const words = wordsOf(line);
    const runs = runsOf(phrase, words);
    const asTyped = runs.find((run) => run.every((word, at) => at === 0 || word.joint === phrase[at].joint));
    if (asTyped) return [AS_TYPED, asTyped[0].start];
    if (runs[0]) return [TOGETHER, runs[0][0].start];
    const wordy = phrase.filter(({ term }) => !isNumber(term));
    const [run] = wordy.length > 1 ? runsOf(wordy, words.filter(({ term }) => !isNumber(term))) : [];
    return run ? [BUT_FOR_NUMBERS, run[0].start] : [APART, 0];
  }

  /**
   * The best that any line of a text has of a phrase, and the offset at which it first does.
   * @param {Phrase} phrase
   * @param {string} text
   * @returns {[number, number]}
   */
  function findPhrase(phrase, text) {
    /** @type {[number, number]} */
    let best = [APART, 0];
    if (phrase.length === 0) return best;
    // Splitting is slow, and a line of ASCII must have each word but for its ending.
    const stems = phrase.filter(({ term }) => !isNumber(term)).map(({ term, forms }) => (forms.length > 1 ? term.slice(0, -3) : term));
    let lineStart = 0;
    for (const line of text.split("\n")) {
      const lower = line.toLowerCase();
      if (stems.every((stem) => lower.includes(stem)) || /[\u0080-\uffff]/.test(line)) {
        const [closeness, offset] = findInLine(phrase, line);
        if (closeness > best[0]) best = [closeness, lineStart + offset];
        if (closeness === AS_TYPED) break;
      }
      lineStart += line.length + 1;
    }
    return best;
  }

  /**
   * The terms of a query in one text, how well they match, and the offset that a snippet should show.
   * @param {string} text
   * @param {Terms} terms
   * @param {Phrase} phrase
   * @returns {{text: string, found: Token[], rank: number, centre: number}}
   */
  function matchesIn(text, terms, phrase) {
    const weigh = (/** @type {Token} */ { term }) => terms.get(term)?.weight ?? 0;
    /** Each word of the query counts once. */
    const weighAll = (/** @type {Token[]} */ tokens) => [...new Map(tokens.map((token) => [terms.get(token.term)?.word, weigh(token)])).values()].reduce((sum, weight) => sum + weight, 0);
    /** @type {Token[]} */
    const found = [];
    let bestLine = { weight: 0, centre: 0 };
    let lineStart = 0;
    for (const line of text.split("\n")) {
      const inLine = tokenizeWithCompounds(line).filter((token) => terms.has(token.term));
      for (const token of inLine) found.push({ ...token, start: lineStart + token.start, end: lineStart + token.end });
      const weight = weighAll(inLine);
      if (weight > bestLine.weight) bestLine = { weight, centre: lineStart + inLine.reduce((most, token) => (weigh(token) > weigh(most) ? token : most)).start };
      lineStart += line.length + 1;
    }
    const [closeness, offset] = findPhrase(phrase, text);
    return { text, found, rank: closeness * 2 ** 24 + weighAll(found), centre: closeness === APART ? bestLine.centre : offset };
  }

  /**
   * Where the stretch to show starts and ends, for a match at `offset`. A character may take two units of a string.
   * @param {string} text
   * @param {number} offset
   * @param {TextWindow} size
   * @returns {[number, number]}
   */
  function windowIn(text, offset, { before, length }) {
    let start = offset - [...text.slice(Math.max(0, offset - 2 * before), offset)].slice(-before).join("").length;
    if (start > 0) start += Math.max(0, text.slice(start, offset).search(/\p{White_Space}/u));
    return [start, start + [...text.slice(start, start + 2 * length)].slice(0, length).join("").length];
  }

  /**
   * Cuts from the first section in which the words stand closest together, or else from the first that
   * has the rarest of them. It leads to that section, unless the title matches as well.
   * @param {string} title
   * @param {ItemSection[]} sections
   * @param {Terms} terms
   * @param {Phrase} phrase
   * @param {TextWindow} size
   * @returns {{anchor: string, snippet: [string, boolean][], isInText: boolean}}
   */
  function cut(title, sections, terms, phrase, size) {
    let best = { anchor: "", ...matchesIn("", terms, phrase) };
    for (const { anchor, text } of sections) {
      const section = { anchor, ...matchesIn(text, terms, phrase) };
      if (section.rank > best.rank || !best.text) best = section;
    }
    const { text, found, centre } = best;
    const isInText = best.rank > matchesIn(title, terms, phrase).rank;
    const anchor = isInText ? best.anchor : sections[0].anchor;
    const [start, end] = windowIn(text, centre, size);
    /** @type {[string, boolean][]} */
    const snippet = [[start > 0 ? "…" : "", false]];
    let from = start;
    for (const token of found.sort((a, b) => a.start - b.start || b.end - a.end)) {
      if (token.start < start || token.start >= end || token.end <= from) continue;
      snippet.push([text.slice(from, token.start), false], [text.slice(Math.max(from, token.start), token.end), true]);
      from = token.end;
    }
    snippet.push([text.slice(from, end) + (end < text.length ? "…" : ""), false]);
    return { anchor, snippet, isInText };
  }

  return { MOST_WORDS, APART, AS_TYPED, phraseOf, isLiteral, findPhrase, windowIn, cut };
})();
