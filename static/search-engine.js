// Search in the browser, with no page in sight. It mirrors src/search/ term for term and in the
// same whole numbers, and tests/search-cases.json keeps the two in step.
"use strict";

/**
 * @typedef {{term: string, kind: "part" | "whole" | "pair", start: number, end: number}} Token
 * @typedef {{before: number, length: number}} TextWindow How much of a text to show around a match, in characters.
 * @typedef {{ids: number[], bounds: string[], terms: string}} Part
 * @typedef {{count: number, starts: [number, number, number], transcripts: [string, string, number, number][],
 *   tags: [string, string][], parts: Part[], linksSpan: number, links: string, window: TextWindow, recall: RecallManifest}} Manifest
 * @typedef {{textStarts: number[], texts: string, tags: Record<number, number[]>, citations: number[]}} Links
 * @typedef {{term: string, postings: string, ids: Uint32Array, worth: number}} Variant A term in one part.
 * @typedef {{type: string, tag: string, transcript: string}} Filters
 * @typedef {{id: number, through?: number}} Hit
 * @typedef {Map<string, {word: string, weight: number}>} Terms Each with the word of the query that it is a form of.
 * @typedef {{term: string, start: number, followsSpace: boolean}} LineWord
 * @typedef {(LineWord & {forms: string[], isPrefix: boolean})[]} Phrase A query's words in order, or none if that cannot matter.
 * @typedef {{hits: Hit[], total: number, isPartial: boolean, terms: Terms, phrase: Phrase}} Results
 * @typedef {{onDraft?: (draft: Results) => void, isWanted?: () => boolean}} Watcher Of a search that must read texts for a phrase.
 * @typedef {{type: string, title: string, address: string, snippet: [string, boolean][], isInText: boolean}} Described
 */

/* exported casebookSearch */
const casebookSearch = (() => {
  const LONGEST = 64;
  const MOST_WORDS = 30;
  const MOST_COMPLETIONS = 64;
  const MOST_HITS = 1000;
  const [AS_TYPED, INFLECTED, COMPLETED] = [10, 8, 5];
  const [APART, BUT_FOR_NUMBERS, TOGETHER, WITH_SAME_SPACES] = [0, 1, 2, 3];
  const [MOST_READ, MOST_RUNS_READ, RUN_LENGTH] = [500, 48, 16];
  const READ_AT_ONCE = 12;
  const HASH_LENGTH = 10;
  const PAGE_WIDTH = 100;
  const DIGITS = new Uint8Array(128);
  [..."ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_"].forEach((digit, value) => (DIGITS[digit.charCodeAt(0)] = value));

  const UNSPACED = "\\u3041-\\u30fa\\u30fc-\\u30ff\\u3400-\\u4dbf\\u4e00-\\u9fff\\uf900-\\ufaff\\u{20000}-\\u{2fa1f}";
  const WORD = `(?:[A-Za-z](?:\\+\\+|#)|(?:(?![${UNSPACED}]|[\\ufe00-\\ufe0f])[\\p{Alphabetic}\\p{N}\\p{M}_])+)`;
  const RUNS = new RegExp(`([${UNSPACED}]+)|${WORD}(?:(?:[.-]|::)${WORD})*`, "gu");
  const WORDS = new RegExp(WORD, "gu");
  /** @type {Record<string, string>} */
  const LETTERS = { ß: "ss", ø: "o", ł: "l", đ: "d", ı: "i", ς: "σ" };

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
   * The words of a query, each with a bit, and the identifiers that stand for several of them.
   * @param {string} query
   * @returns {{term: string, mask: number, isWord: boolean, isLast: boolean}[]}
   */
  function parse(query) {
    const tokens = tokenize(query);
    const within = (/** @type {Token} */ inner, /** @type {Token} */ outer) => outer.start <= inner.start && inner.end <= outer.end;
    const pairs = tokens.filter((token) => token.kind === "pair");
    const words = tokens.filter((token) => token.kind === "pair" || (token.kind === "part" && !pairs.some((pair) => within(token, pair))));
    const distinct = [...new Set(words.map((word) => word.term))].slice(0, MOST_WORDS);
    const clauses = distinct.map((term, bit) => ({ term, mask: 1 << bit, isWord: true, isLast: term === words.at(-1)?.term }));
    const wholes = tokens.filter((token) => token.kind === "whole").slice(0, MOST_WORDS);
    const maskOf = (/** @type {Token} */ whole) =>
      clauses.filter(({ term }) => words.some((word) => word.term === term && within(word, whole))).reduce((mask, clause) => mask | clause.mask, 0);
    return [...clauses, ...wholes.map((whole) => ({ term: whole.term, mask: maskOf(whole), isWord: false, isLast: false }))];
  }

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

  /**
   * @param {string} line
   * @returns {LineWord[]}
   */
  function wordsOf(line) {
    const parts = tokenize(line).filter(({ kind }) => kind === "part");
    return parts.map(({ term, start }, at) => ({ term, start, followsSpace: /[ \t\n]/.test(line.slice(parts[at - 1]?.end ?? 0, start)) }));
  }

  /**
   * @param {string} query
   * @returns {Phrase}
   */
  function phraseOf(query) {
    const words = wordsOf(query);
    // The index knows which items have a whole identifier.
    const isOneName = (/** @type {Token} */ { kind, start, end }) => kind === "whole" && start <= words[0].start && end > words[words.length - 1].start;
    if (words.length < 2 || tokenize(query).some(isOneName)) return [];
    const isPrefix = (/** @type {number} */ at) => at === words.length - 1 && [...words[at].term].length > 1;
    return words.slice(0, MOST_WORDS).map((word, at) => ({ ...word, forms: [word.term, ...inflections(word.term)], isPrefix: isPrefix(at) }));
  }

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
    const asTyped = runs.find((run) => run.every((word, at) => at === 0 || word.followsSpace === phrase[at].followsSpace));
    if (asTyped) return [WITH_SAME_SPACES, asTyped[0].start];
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
        if (closeness === WITH_SAME_SPACES) break;
      }
      lineStart += line.length + 1;
    }
    return best;
  }

  /**
   * The last position whose value is not past the one sought, or 0.
   * @template T
   * @param {T[]} sorted
   * @param {(value: T) => boolean} isNotPast
   * @returns {number}
   */
  function lastNotPast(sorted, isNotPast) {
    let [low, high] = [0, sorted.length];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if (isNotPast(/** @type {T} */ (sorted[middle]))) low = middle;
      else high = middle;
    }
    return low;
  }

  /**
   * A string that sorts as the index does, by code point. JavaScript puts surrogates too early.
   * @param {string} term
   * @returns {string}
   */
  const sortKey = (term) => term.replace(/[\ud800-\udbff]/g, "\uffff$&");

  class Index {
    /**
     * @param {Manifest} manifest
     * @param {(name: string) => Promise<any>} load Fetches the file with this name, less `.js`.
     */
    constructor(manifest, load) {
      this.manifest = manifest;
      this.load = load;
      /** @type {Map<string, Promise<any>>} */
      this.files = new Map();
      this.partIds = manifest.parts.map(idsOf);
      /** By span, the articles that cite each of its items. @type {Map<number, number[][]>} */
      this.citing = new Map();
    }

    /**
     * @param {"terms" | "texts" | "links" | "conclusions"} kind
     * @param {string} hashes Those of several files, end to end.
     * @param {number} position
     * @returns {Promise<any>}
     */
    file(kind, hashes, position) {
      const name = `${kind}.${hashes.slice(position * HASH_LENGTH, (position + 1) * HASH_LENGTH)}`;
      const file = this.files.get(name) ?? this.load(name);
      this.files.set(name, file);
      file.catch(() => this.files.delete(name));
      return file;
    }

    /**
     * @param {number} span
     * @returns {Promise<Links>}
     */
    links(span) {
      return this.file("links", this.manifest.links, span);
    }

    /**
     * By their place in a span, the articles that cite each of its items.
     * @param {number} span
     * @returns {Promise<number[][]>}
     */
    async citingIn(span) {
      const { citations } = await this.links(span);
      const citing = this.citing.get(span) ?? citingByItem(citations, this.manifest.linksSpan);
      this.citing.set(span, citing);
      return citing;
    }

    /**
     * The items that have a term in the singular or the plural, each with the term's impact there.
     * An item that has both comes twice.
     * @param {string} term
     * @param {number} end Parts that have no ID below this are not fetched.
     * @returns {Promise<[number, number][]>}
     */
    async holders(term, end) {
      const inParts = this.manifest.parts.map((part, position) => {
        const ids = this.partIds[position];
        return ids[0] < end ? this.variantsIn(part, ids, { term, isLast: false }) : [];
      });
      /** @type {[number, number][]} */
      const holders = [];
      for (const variant of (await Promise.all(inParts)).flat()) eachPosting(variant, (id, impact) => holders.push([id, impact]));
      return holders;
    }

    /**
     * A message as `[number, text]`, or anything else as `[address, title, anchor, text, anchor, text, …]`.
     * @param {number} id
     * @returns {Promise<any[]>}
     */
    async item(id) {
      const { textStarts, texts } = await this.links(Math.floor(id / this.manifest.linksSpan));
      const position = lastNotPast(textStarts, (start) => start <= id);
      return (await this.file("texts", texts, position))[id - textStarts[position]];
    }

    /**
     * @param {number} id
     * @param {number} number The message's number in its transcript.
     * @returns {{title: string, address: string}}
     */
    message(id, number) {
      const [name, title] = this.manifest.transcripts.find(([, , from, to]) => id >= from && id < to) ?? [];
      return { title: `${title}, message ${number}`, address: `transcripts/${name}/${number - (number % PAGE_WIDTH)}/#m${number}` };
    }

    /**
     * A part's terms from `start` on for as long as `goesOn` holds, each with its postings.
     * @param {Part} part
     * @param {string} start
     * @param {(term: string) => boolean} goesOn
     * @returns {AsyncGenerator<[string, string]>}
     */
    async *termsFrom({ bounds, terms }, start, goesOn) {
      const key = sortKey(start);
      const first = lastNotPast(bounds, (bound) => sortKey(bound) <= key);
      for (let position = first; position < bounds.length && (position === first || goesOn(bounds[position] ?? "")); position++) {
        /** @type {string[]} */
        const shard = await this.file("terms", terms, position);
        for (let at = 0; at < shard.length; at += 2) {
          const [term = "", postings = ""] = [shard[at], shard[at + 1]];
          if (goesOn(term)) yield [term, postings];
        }
      }
    }

    /**
     * The terms of one part that a clause matches.
     * @param {Part} part
     * @param {Uint32Array} ids
     * @param {{term: string, isLast: boolean}} clause
     * @returns {Promise<Variant[]>}
     */
    async variantsIn(part, ids, { term: word, isLast }) {
      /** @type {Variant[]} */
      const variants = [];
      for (const spelling of [word, ...inflections(word)]) {
        const worth = spelling === word ? AS_TYPED : INFLECTED;
        for await (const [term, postings] of this.termsFrom(part, spelling, (term) => term === spelling)) variants.push({ term, postings, ids, worth });
      }
      if (!isLast || [...word].length < 2) return variants;
      const enough = variants.length + MOST_COMPLETIONS;
      for await (const [term, postings] of this.termsFrom(part, word, (term) => term.startsWith(word))) {
        if (term !== word && !/[_.:-]/.test(term)) variants.push({ term, postings, ids, worth: COMPLETED });
        if (variants.length === enough) break;
      }
      return variants;
    }

    /**
     * The terms that a clause matches. The first completions overall are among the first of each part.
     * @param {{term: string, isLast: boolean}} clause
     * @returns {Promise<Variant[]>}
     */
    async variants(clause) {
      const inParts = this.manifest.parts.map((part, position) => this.variantsIn(part, this.partIds[position], clause));
      const variants = (await Promise.all(inParts)).flat();
      const completions = new Set(variants.filter(({ worth }) => worth === COMPLETED).map(({ term }) => sortKey(term)));
      const first = new Set([...completions].sort().slice(0, MOST_COMPLETIONS));
      return variants.filter(({ term, worth }) => worth !== COMPLETED || first.has(sortKey(term)));
    }

    /**
     * Scores every item. Typed arrays keep a word that half a million messages hold quick. `keysOf` gives
     * what to sort the full or the partial matches by, and 0 for other items.
     * @param {string} query
     * @returns {Promise<{keysOf: (isPartial: boolean) => Float64Array, hasEveryWord: (id: number) => boolean, terms: Terms}>}
     */
    async rank(query) {
      const { count, starts } = this.manifest;
      const clauses = parse(query);
      const variants = await Promise.all(clauses.map((clause) => this.variants(clause)));
      const [masks, scores, exact, exactWords] = [new Uint32Array(count), new Uint32Array(count), new Uint8Array(count), new Uint8Array(count)];
      /** @type {Terms} */
      const terms = new Map();
      /** @type {[number, number][]} */
      const wordWeights = [];
      for (const [position, clause] of clauses.entries()) {
        const { holders, values, isExact } = bestMatches(variants[position] ?? [], count);
        const weight = 1 + Math.floor(100 * Math.log(1 + (count - holders.length + 0.5) / (holders.length + 0.5)));
        const isWordy = isNumber(clause.term) ? 0 : 1;
        for (const id of holders) {
          masks[id] |= clause.mask;
          exact[id] += isExact[id];
          exactWords[id] += isExact[id] * isWordy;
          scores[id] += (weight * values[id]) >> 4;
        }
        for (const { term } of variants[position] ?? []) terms.set(term, { word: clause.term, weight });
        if (clause.isWord && isWordy) wordWeights.push([clause.mask, weight]);
        if (holders.length > 50000) await new Promise((resolve) => setTimeout(resolve));
      }

      const all = clauses.reduce((mask, clause) => mask | clause.mask, 0);
      const keysOf = (/** @type {boolean} */ isPartial) => {
        const keys = new Float64Array(count);
        for (let id = 0; id < count; id++) {
          const mask = masks[id];
          if (mask === 0 || (!isPartial && mask !== all)) continue;
          let coverage = 0;
          if (isPartial) for (const [bit, weight] of wordWeights) coverage += mask & bit ? weight : 0;
          if (isPartial && coverage === 0 && wordWeights.length > 0) continue;
          keys[id] = 1 + ((coverage * 64 + (isPartial ? exactWords : exact)[id]) * 2 + (id < starts[2] ? 1 : 0)) * 2 ** 24 + scores[id];
        }
        return keys;
      };
      return { keysOf, hasEveryWord: (id) => wordWeights.every(([bit]) => masks[id] & bit), terms };
    }

    /**
     * How nearly each of the first candidates has the phrase.
     * @param {Phrase} phrase
     * @param {number[]} candidates
     * @param {() => boolean} isWanted
     * @returns {Promise<Map<number, number>>}
     */
    async readCandidates(phrase, candidates, isWanted) {
      const runs = new Set();
      const chosen = candidates.slice(0, MOST_READ).filter((id) => runs.add(Math.floor(id / RUN_LENGTH)).size <= MOST_RUNS_READ);
      const closeness = new Map();
      const read = async (/** @type {number} */ id) => {
        // An article's anchors lie between its texts.
        const texts = (await this.item(id)).slice(1).filter((_, field) => field % 2 === 0 || this.typeOf(id) === "message");
        closeness.set(id, Math.max(...texts.map((text) => findPhrase(phrase, text)[0])));
      };
      for (let at = 0; at < chosen.length && isWanted(); at += READ_AT_ONCE) await Promise.all(chosen.slice(at, at + READ_AT_ONCE).map(read));
      return closeness;
    }

    /**
     * @param {number} id
     * @returns {string}
     */
    typeOf(id) {
      return ["incident", "case", "hypothesis", "message"][this.manifest.starts.filter((start) => id >= start).length] ?? "";
    }

    /**
     * The matches that are in a filter's scope, and those of them that give a result.
     * @param {Float64Array} keys
     * @param {Filters} filters
     * @returns {Promise<{inScope: number[], useful: number[], isShown: (id: number) => boolean}>}
     */
    async narrow(keys, filters) {
      const { starts, linksSpan, tags, transcripts } = this.manifest;
      const [, , from = 0, to = 0] = transcripts.find(([name]) => name === filters.transcript) ?? [];
      /** @type {number[]} */
      const inScope = [];
      keys.forEach((key, id) => key > 0 && (!filters.transcript || (id >= from && id < to)) && inScope.push(id));

      const spans = new Set();
      for (const id of inScope) if (id >= starts[2]) spans.add(Math.floor(id / linksSpan));
      if (filters.tag) for (let id = 0; id < starts[2]; id += linksSpan) spans.add(id / linksSpan);
      /** @type {Links["tags"]} */
      const tagsById = {};
      const readLinks = async (/** @type {number} */ span) => {
        await this.citingIn(span);
        if (filters.tag) Object.assign(tagsById, (await this.links(span)).tags);
      };
      await Promise.all([...spans].map(readLinks));

      const tag = tags.findIndex(([slug]) => slug === filters.tag);
      /** @type {(id: number) => boolean} */
      const hasTag = (id) => !filters.tag || (id >= starts[2] ? this.citers(id).some(hasTag) : (tagsById[id] ?? []).includes(tag));
      const isShown = (/** @type {number} */ id) => (!filters.type || this.typeOf(id) === filters.type) && hasTag(id);
      return { inScope, useful: inScope.filter((id) => isShown(id) || this.citers(id).some(isShown)), isShown };
    }

    /**
     * The articles that cite a message, once the links of its span have been read.
     * @param {number} id
     * @returns {number[]}
     */
    citers(id) {
      const { linksSpan } = this.manifest;
      return this.citing.get(Math.floor(id / linksSpan))?.[id % linksSpan] ?? [];
    }

    /**
     * @param {string} query
     * @param {Filters} filters
     * @param {Watcher} [watcher]
     * @returns {Promise<Results>}
     */
    async search(query, filters, { onDraft, isWanted = () => true } = {}) {
      const { keysOf, hasEveryWord, terms } = await this.rank(query);
      const fullKeys = keysOf(false);
      const full = await this.narrow(fullKeys, filters);
      const isPartial = full.useful.length === 0;
      const keys = isPartial ? keysOf(true) : fullKeys;
      const { inScope, useful, isShown } = isPartial ? await this.narrow(keys, filters) : full;
      const floor = Float64Array.from(useful, (id) => keys[id]).sort().at(-MOST_HITS) ?? 0;
      const ranked = useful.filter((id) => keys[id] >= floor).sort((a, b) => keys[b] - keys[a] || a - b);
      const beyond = useful.filter((id) => keys[id] < floor && isShown(id)).length;
      const phrase = phraseOf(query);

      /** @returns {Results} */
      const results = () => {
        // An article is placed by its own words, unless they are only some of a partial match.
        const placed = new Set(isPartial ? [] : inScope.filter((id) => id < this.manifest.starts[2]));
        const isNew = (/** @type {number} */ id) => !placed.has(id) && Boolean(placed.add(id));
        /** @type {Hit[]} */
        const hits = [];
        for (const id of ranked) {
          if (!isPartial || isNew(id)) hits.push({ id });
          hits.push(...this.citers(id).filter(isNew).map((article) => ({ id: article, through: id })));
        }
        const shown = hits.filter((hit) => isShown(hit.id));
        return { hits: shown.slice(0, MOST_HITS), total: shown.length + beyond, isPartial, terms, phrase };
      };
      if (phrase.length > 0 && ranked.length > 1) {
        onDraft?.(results());
        const closeness = await this.readCandidates(phrase, ranked.filter(hasEveryWord), isWanted);
        ranked.sort((a, b) => (closeness.get(b) ?? APART) - (closeness.get(a) ?? APART));
      }
      return results();
    }

    /**
     * @param {number} id
     * @param {Terms} terms
     * @param {Phrase} [phrase]
     * @returns {Promise<Described>}
     */
    async describe(id, terms, phrase = []) {
      const [head, ...rest] = await this.item(id);
      const type = this.typeOf(id);
      if (type === "message") {
        const [text, author] = rest;
        const message = this.message(id, head);
        const title = author ? `${message.title}, by ${author}` : message.title;
        return { type, ...message, title, snippet: cut("", ["", text], terms, phrase, this.manifest.window).snippet, isInText: true };
      }
      const { anchor, snippet, isInText } = cut(rest[0], rest.slice(1), terms, phrase, this.manifest.window);
      return { type, title: rest[0], address: anchor ? `${head}#${anchor}` : head, snippet, isInText };
    }
  }

  /**
   * The ID of each of a part's items.
   * @param {Part} part
   * @returns {Uint32Array}
   */
  function idsOf({ ids: runs }) {
    let count = 0;
    for (let at = 1; at < runs.length; at += 2) count += runs[at];
    const ids = new Uint32Array(count);
    for (let at = 0, position = 0, id = 0; at < runs.length; at += 2) {
      id += runs[at];
      for (let left = runs[at + 1]; left > 0; left--) ids[position++] = id++;
    }
    return ids;
  }

  /**
   * For each item of a span that is cited, the articles that cite it, in order.
   * @param {Links["citations"]} citations
   * @param {number} length
   * @returns {number[][]}
   */
  function citingByItem(citations, length) {
    /** @type {number[][]} */
    const citing = new Array(length);
    for (let at = 0, article = 0; at < citations.length; at += 3) {
      article += citations[at];
      for (let item = citations[at + 1]; item < citations[at + 1] + citations[at + 2]; item++) {
        const articles = (citing[item] ??= []);
        if (articles.at(-1) !== article) articles.push(article);
      }
    }
    return citing;
  }

  /**
   * For each item that holds any of a clause's terms, the best that one of them is worth.
   * @param {Variant[]} variants
   * @param {number} count
   * @returns {{holders: number[], values: Uint16Array, isExact: Uint8Array}}
   */
  function bestMatches(variants, count) {
    const [values, isExact] = [new Uint16Array(count), new Uint8Array(count)];
    /** @type {number[]} */
    const holders = [];
    for (const variant of variants) {
      eachPosting(variant, (id, impact) => {
        if (values[id] === 0) holders.push(id);
        values[id] = Math.max(values[id], impact * variant.worth);
        if (variant.worth !== COMPLETED) isExact[id] = 1;
      });
    }
    return { holders, values, isExact };
  }

  /**
   * @param {Variant} variant
   * @param {(id: number, impact: number) => unknown} visit
   * @returns {void}
   */
  function eachPosting({ postings, ids }, visit) {
    for (let at = 0, position = 0, shift = 0; at < postings.length; ) {
      const digit = DIGITS[postings.charCodeAt(at++)];
      position += (digit % 32) << shift;
      shift = digit < 32 ? 0 : shift + 5;
      if (shift === 0) visit(ids[position], DIGITS[postings.charCodeAt(at++)]);
    }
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
      const inLine = tokenize(line).filter((token) => terms.has(token.term));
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
   * @param {string[]} sections Anchors and texts in turn.
   * @param {Terms} terms
   * @param {Phrase} phrase
   * @param {TextWindow} size
   * @returns {{anchor: string, snippet: [string, boolean][], isInText: boolean}}
   */
  function cut(title, sections, terms, phrase, size) {
    let best = { anchor: "", ...matchesIn("", terms, phrase) };
    for (let at = 0; at < sections.length; at += 2) {
      const section = { anchor: sections[at] ?? "", ...matchesIn(sections[at + 1] ?? "", terms, phrase) };
      if (section.rank > best.rank || !best.text) best = section;
    }
    const { text, found, centre } = best;
    const isInText = best.rank > matchesIn(title, terms, phrase).rank;
    const anchor = isInText ? best.anchor : (sections[0] ?? "");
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

  return { tokenize, windowIn, Index };
})();
