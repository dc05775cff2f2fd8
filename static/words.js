// Text as search terms, and the forms of an English word. It mirrors src/search/tokens.rs and
// src/text/english.rs, and tests/search-cases.json keeps them in step.
"use strict";

/** @typedef {{term: string, kind: "part" | "whole" | "pair" | "compound" | "link", start: number, end: number}} Token */

/* exported casebookWords */
const casebookWords = (() => {
  const LONGEST = 64;
  const UNSPACED = "\\u3041-\\u30fa\\u30fc-\\u30ff\\u3400-\\u4dbf\\u4e00-\\u9fff\\uf900-\\ufaff\\u{20000}-\\u{2fa1f}";
  const WORD = `(?:[A-Za-z](?:\\+\\+|#)|(?:(?![${UNSPACED}]|[\\ufe00-\\ufe0f])[\\p{Alphabetic}\\p{N}\\p{M}_])+)`;
  const RUNS = new RegExp(`([${UNSPACED}]+)|${WORD}(?:(?:[.-]|::)${WORD})*`, "gu");
  const WORDS = new RegExp(WORD, "gu");
  /** @type {Record<string, string>} */
  const LETTERS = { ß: "ss", ø: "o", ł: "l", đ: "d", ı: "i", ς: "σ" };
  const FUNCTION_WORDS = new Set(`
    a about after again against all already also an and any are around as at be because been before being between both
    but by can could did do does down each every for from had has have he her here his how i if in into is it it's its
    just less more my no not now of on once one only or other our out over own per same she should since so some still
    than that the their them then there these they this those through to too under up very was we were what when where
    whether which while who why will with without would you your
  `.trim().split(/\s+/));

  /**
   * Lower case, without accents.
   * @param {string} word
   * @returns {string}
   */
  function fold(word) {
    if (/^[ -~]*$/.test(word)) return word.toLowerCase();
    const lower = [...word].map((letter) => letter.normalize("NFKD").toLowerCase()).join("");
    return lower.replace(/[\u0300-\u036f]/g, "").replace(/[ßøłđıς]/g, (letter) => LETTERS[letter] ?? letter);
  }

  /**
   * Where the parts of an identifier start and end: at underscores and at the humps of camelCase.
   * @param {string} word
   * @returns {[number, number][]}
   */
  function partsOf(word) {
    if (/^0x[0-9a-f]{6,}$/i.test(word)) return [[2, word.length]];
    /** @type {[number, number][]} */
    const parts = [];
    const is = (/** @type {RegExp} */ kind, /** @type {number} */ at) => kind.test(word[at] ?? "");
    let from = 0;
    for (let at = 0; at <= word.length; at++) {
      const startsWord = is(/[a-z]/, at + 1) && is(/[ -~]/, at - 1) && word.slice(at + 1) !== "s";
      const isHump = is(/[A-Z]/, at) && at > from && !is(/[0-9]/, from) && (is(/[a-z]/, at - 1) || startsWord);
      if (!isHump && at < word.length && word[at] !== "_") continue;
      if (at > from) parts.push([from, at]);
      from = isHump ? at : at + 1;
    }
    return parts;
  }

  /**
   * @param {string} text
   * @returns {Token[]}
   */
  function tokenize(text) {
    /** @type {Token[]} */
    const tokens = [];
    const add = (/** @type {Token["kind"]} */ kind, /** @type {number} */ start, /** @type {number} */ end) => {
      let term = fold(text.slice(start, end));
      if (term.length > LONGEST && [...term].length > LONGEST) term = kind === "part" ? [...term].slice(0, LONGEST).join("") : "";
      if (term) tokens.push({ term, kind, start, end });
    };
    for (const { 0: run, 1: unspaced, index } of text.matchAll(RUNS)) {
      if (unspaced) {
        let [previous, at] = [index, index];
        for (const { length } of unspaced) {
          tokens.push({ term: text.slice(at, at + length), kind: "part", start: at, end: at + length });
          if (at > index) tokens.push({ term: text.slice(previous, at + length), kind: "pair", start: previous, end: at + length });
          [previous, at] = [at, at + length];
        }
        continue;
      }
      const words = [...run.matchAll(WORDS)];
      for (const { 0: word, index: offset } of words) {
        const at = index + offset;
        const parts = /^[A-Z]?[a-z]*$/.test(word) ? [/** @type {[number, number]} */ ([0, word.length])] : partsOf(word);
        for (const [start, end] of parts) add("part", at + start, at + end);
        if (parts.length > 1) add("whole", at + (parts[0]?.[0] ?? 0), at + (parts.at(-1)?.[1] ?? 0));
        else if (parts[0]?.[0] === 2 && word[0] === "0") add("whole", at, at + word.length);
      }
      if (words.length > 1) add("whole", index, index + run.length);
    }
    return tokens;
  }

  /**
   * The tokens of a text, and a compound for each two parts that are also written as one word.
   * @param {string} text
   * @returns {Token[]}
   */
  function tokenizeWithCompounds(text) {
    /** @type {Token[]} */
    const tokens = [];
    /** @type {Token | undefined} */
    let previous;
    for (const token of tokenize(text)) {
      tokens.push(token);
      if (token.kind !== "part") continue;
      if (previous && /^[a-z]{2,}$/.test(previous.term)) {
        const joined = text.slice(previous.end, token.start) + token.term;
        if (/^(-[a-z]+|[-/][0-9]+)$/.test(joined)) tokens.push({ term: previous.term + token.term, kind: "compound", start: previous.start, end: token.end });
      }
      previous = token;
    }
    return tokens;
  }

  /**
   * @param {string} word
   * @returns {boolean}
   */
  const isFunctionWord = (word) => FUNCTION_WORDS.has(word);

  /**
   * The singulars that a word may be the plural of, and its plural.
   * @param {string} word
   * @returns {string[]}
   */
  function inflections(word) {
    if (!/^[a-z_]{3,}$/.test(word)) return [];
    const plural = /[^aeou]y$/.test(word) ? `${word.slice(0, -1)}ies` : word + (/(s|x|z|ch|sh)$/.test(word) ? "es" : "s");
    const singulars = [word.replace(/ies$/, "y"), word.replace(/(s|x|z|ch|sh)es$/, "$1"), word.replace(/([^s])s$/, "$1")];
    return [...singulars.filter((singular) => singular !== word && singular.length >= 2), plural];
  }

  /**
   * @param {string} term
   * @returns {boolean}
   */
  const isNumber = (term) => /^[0-9]|^[a-f]+[0-9][0-9a-f]*$/.test(term);

  // The English stemmer of Snowball, in the revision that the rust-stemmers crate has. A `y` that is a
  // consonant is written `Y` while a word is stemmed.

  /** Reads a list of `from:to`, in which a word alone stands for `from:`. */
  const table = (/** @type {string} */ list) => new Map(list.trim().split(/\s+/).map((entry) => [entry.split(":")[0], entry.split(":")[1] ?? ""]));
  const IRREGULAR = table(`skis:ski skies:sky dying:die lying:lie tying:tie idly:idl gently:gentl ugly:ugli early:earli
    only:onli singly:singl sky:sky news:news howe:howe atlas:atlas cosmos:cosmos bias:bias andes:andes`);
  const NOT_PARTICIPLES = ["inning", "outing", "canning", "herring", "earring", "proceed", "exceed", "succeed"];
  /** The endings of steps 2, 3 and 4, each with what takes its place. */
  const ENDINGS = [
    table(`tional:tion enci:ence anci:ance abli:able entli:ent izer:ize ization:ize ational:ate ation:ate ator:ate
      alism:al aliti:al alli:al fulness:ful ousli:ous ousness:ous iveness:ive iviti:ive biliti:ble bli:ble ogi:og
      fulli:ful lessli:less li`),
    table("tional:tion ational:ate alize:al icate:ic iciti:ic ical:ic ful ness ative"),
    table("al ance ence er ic able ible ant ement ment ent ism ate iti ous ive ize ion"),
  ];
  /** What must stand before some of those endings. @type {Record<string, RegExp>} */
  const BEFORE_ENDING = { ogi: /l$/, li: /[cdeghkmnrt]$/, ion: /[st]$/ };
  const SHORT_SYLLABLE = /[^aeiouy][aeiouy][^aeiouywxY]$|^[aeiouy][^aeiouy]$/;

  /**
   * What the forms of one word share: `test` of "tests" and "testing".
   * @param {string} term
   * @returns {string} The term itself, unless it is all letters from a to z.
   */
  function stem(term) {
    if (!/^[a-z]{3,}$/.test(term)) return term;
    const irregular = IRREGULAR.get(term);
    if (irregular) return irregular;

    let word = term.replace(/(^|[aeiouy])y/g, "$1Y");
    const firstRegion = /^(gener|commun|arsen)/.exec(word)?.[0].length ?? regionAfter(word, 0);
    const secondRegion = regionAfter(word, firstRegion);
    word = withoutPlural(word);
    if (NOT_PARTICIPLES.includes(word)) return word;
    word = withoutTense(word, firstRegion).replace(/(.[^aeiouy])[yY]$/, "$1i");

    for (const endings of ENDINGS) {
      // Only the longest ending is tried, even if it has to stay.
      let start = 0;
      while (start < word.length && !endings.has(word.slice(start))) start++;
      const [rest, ending] = [word.slice(0, start), word.slice(start)];
      const region = endings === ENDINGS.at(-1) || ending === "ative" ? secondRegion : firstRegion;
      if (ending && start >= region && (BEFORE_ENDING[ending]?.test(rest) ?? true)) word = rest + endings.get(ending);
    }

    const rest = word.slice(0, -1);
    const isSilent = word.endsWith("e") && rest.length >= firstRegion && !SHORT_SYLLABLE.test(rest);
    if (isSilent || (/(e|ll)$/.test(word) && rest.length >= secondRegion)) word = rest;
    return word.toLowerCase();
  }

  /**
   * The offset after the first consonant that follows a vowel, from `start` on. Endings are taken only from there.
   * @param {string} word
   * @param {number} start
   * @returns {number}
   */
  function regionAfter(word, start) {
    const offset = word.slice(start).search(/[aeiouy][^aeiouy]/);
    return offset < 0 ? word.length : start + offset + 2;
  }

  /**
   * @param {string} word
   * @returns {string}
   */
  function withoutPlural(word) {
    if (word.endsWith("sses")) return word.slice(0, -2);
    if (/ie[ds]$/.test(word)) return word.slice(0, word.length > 4 ? -2 : -1);
    return /[aeiouy].*[^us]s$/.test(word) ? word.slice(0, -1) : word;
  }

  /**
   * @param {string} word
   * @param {number} firstRegion
   * @returns {string}
   */
  function withoutTense(word, firstRegion) {
    const found = /(eed|ed|ing)(ly)?$/.exec(word);
    if (!found) return word;
    const rest = word.slice(0, found.index);
    if (found[1] === "eed") return rest.length >= firstRegion ? `${rest}ee` : word;
    if (!/[aeiouy]/.test(rest)) return word;
    if (/([bdfgmnprt])\1$/.test(rest)) return rest.slice(0, -1);
    const isShort = rest.length === firstRegion && SHORT_SYLLABLE.test(rest);
    return isShort || /(at|bl|iz)$/.test(rest) ? `${rest}e` : rest;
  }

  return { tokenize, tokenizeWithCompounds, isFunctionWord, isNumber, inflections, stem };
})();
