// The text of one item: how it is read from its page, whether a query's words stand together in it, and the snippet
// that shows them. It mirrors on_page.rs, phrase.rs and snippet.rs in src/search/, whose comments give the reasons.
"use strict";

/**
 * @typedef {{before: number, length: number}} TextWindow How much of a text to show around a match, in characters.
 * @typedef {Map<string, {word: string, weight: number}>} Terms Each with the word of the query that it is a form of.
 * @typedef {{term: string, start: number, joint: string}} LineWord
 * @typedef {(LineWord & {forms: string[], isPrefix: boolean})[]} Phrase A query's words in order, or none if it has only one.
 * @typedef {{anchor: string, pieces: [string, boolean][], isInText: boolean}} Snippet Each piece says whether it is a match.
 */

/* global casebookWords */
/* exported casebookSearchText */
const casebookSearchText = (() => {
  const { tokenize, tokenizeWithCompounds, inflections, isNumber } = casebookWords;
  const MOST_WORDS = 30;
  const [APART, BUT_FOR_NUMBERS, TOGETHER, AS_TYPED] = [0, 1, 2, 3];
  const BLOCKS = "p, pre, ul, ol, li, div, figure, blockquote, table, thead, tbody, tr, dl, dt, dd, hr, h1, h2, h3, h4, h5, h6";
  /** What casebook adds to an article's text. */
  const ADDED = ".embed, .message-kind, .alert-title, .footnote-reference, figcaption, .notice";
  /** The elements that have a message's text. A call's other inputs are shown in another form, so the index has them. */
  const MESSAGE_TEXTS = ".text, .output, :is(.shell, .write, .subagent) .input, .failure";
  /** @type {Record<string, string>} */
  const MARKS = { code: "`", strong: "**", em: "*", del: "~~" };

  /**
   * The text of an article's page, as passages.rs gives it, with a section for each heading.
   * @param {Document} page
   * @returns {ItemSection[]}
   */
  function readArticle(page) {
    /** @type {{anchor: string, passages: string[]}[]} */
    const sections = [{ anchor: "", passages: [] }];
    let [passage, anchor] = ["", ""];
    const endPassage = () => {
      if (passage.trim() && anchor) sections.push({ anchor, passages: [] });
      if (passage.trim()) sections[sections.length - 1].passages.push(passage);
      [passage, anchor] = ["", ""];
    };
    const read = (/** @type {Node} */ node) => {
      if (node instanceof Text) passage += ownText(node);
      if (!(node instanceof Element) || node.matches(ADDED)) return;
      if (node.matches(BLOCKS)) endPassage();
      if (node.matches("h1, h2, h3, h4, h5, h6")) anchor = node.id;
      if (node.matches("td, th") && passage) passage += " · ";
      node.childNodes.forEach(read);
      if (node.matches(BLOCKS)) endPassage();
    };
    read(casebook.one("#casebook-text", HTMLElement, page));
    return sections.map(({ anchor, passages }) => ({ anchor, text: passages.join("\n") }));
  }

  /**
   * A text without the white space that sets it apart from a block, a check box or a badge.
   * @param {Text} node
   * @returns {string}
   */
  function ownText({ data, previousSibling, nextSibling }) {
    const is = (/** @type {Node | null} */ node, /** @type {string} */ selector) => node instanceof Element && node.matches(selector);
    if (is(previousSibling, `${BLOCKS}, input`)) data = data.trimStart();
    return is(nextSibling, `${BLOCKS}, .message-kind`) ? data.trimEnd() : data;
  }

  /**
   * The text that a page shows of one message.
   * @param {Document} page
   * @param {number} number
   * @param {(link: string) => Promise<string>} fetchText For an output that is too long to be on the page.
   * @returns {Promise<string>}
   */
  async function readMessage(page, number, fetchText) {
    const read = (/** @type {Element} */ element) => {
      if (element.matches(".text, .failure")) return asWritten(element).trim();
      const link = element.querySelector("p.fold > a")?.getAttribute("href");
      return link ? fetchText(link) : casebook.all("pre", Element, element).map((part) => part.textContent).join("");
    };
    const message = casebook.one(`#m${number}`, HTMLElement, page);
    return (await Promise.all(casebook.all(MESSAGE_TEXTS, Element, message).map(read))).join("\n");
  }

  /**
   * Prose with its Markdown put back, since that is what was indexed.
   * @param {Node} node
   * @returns {string}
   */
  function asWritten(node) {
    if (!(node instanceof Element)) return node instanceof Text ? ownText(node) : "";
    const opening = node.previousSibling && !node.previousElementSibling?.matches(BLOCKS) ? "\n" : "";
    if (node.matches("pre")) return `${opening}${node.textContent}\n`;
    const text = [...node.childNodes].map(asWritten).join("");
    const target = node.getAttribute("href") ?? node.getAttribute("title");
    if (target && (target !== text || node.matches(".dead-link"))) return `[${text}](${target})`;
    if (node.matches("br")) return node.closest(".typed") ? "\n" : "";
    if (node.matches("td, th")) return `${node.previousSibling ? "" : "|"} ${text} |`;
    if (node.matches("h3, h4, h5, h6")) return `${"#".repeat(Number(node.localName[1]) - 2)} ${text}\n`;
    if (node.matches("ul, ol")) return `\n${text}`;
    const list = node.parentElement;
    if (list instanceof HTMLOListElement) return `${list.start + [...list.children].indexOf(node)}. ${text.trim()}\n`;
    if (node.matches("li")) return `- ${text.trim()}\n`;
    const mark = MARKS[node.localName] ?? "";
    return node.matches(BLOCKS) ? `${text}\n` : mark + text + mark;
  }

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

  /** @type {(one: string, other: string) => string} */
  const sharedStart = (one, other) => (other.startsWith(one) ? one : sharedStart(one.slice(0, -1), other));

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
    const stems = phrase.filter(({ term }) => !isNumber(term)).map(({ forms }) => forms.reduce(sharedStart));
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
   * @returns {Snippet}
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
    return { anchor, pieces: snippet, isInText };
  }

  return { MOST_WORDS, APART, AS_TYPED, readArticle, readMessage, phraseOf, isLiteral, findPhrase, windowIn, cut };
})();
