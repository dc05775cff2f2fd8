// The search index in the browser: its files, the terms in them, and the items that they name.
// src/search/files.rs, texts.rs and manifest.rs write what this reads, and lookup.rs finds terms as this does.
"use strict";

/**
 * @typedef {{ids: number[], bounds: string[], terms: string, words: string | null}} Part
 * @typedef {{count: number, starts: [number, number, number], transcripts: [string, string, number, number][],
 *   tags: [string, string][], parts: Part[], linksSpan: number, links: string, window: TextWindow, recall: RecallManifest}} Manifest
 * @typedef {{textStarts: number[], texts: string, tags: Record<number, number[]>, citations: number[]}} Links
 * @typedef {{start: number, end: number}} Ids Those of the write-ups, of the messages, or of both.
 * @typedef {{term: string, postings: string, ids: Uint32Array}} Variant A term in one part.
 * @typedef {{anchor: string, text: string}} ItemSection
 * @typedef {{title: string, address: string, stored: ([string, string] | null)[], quotations: string[], number?: number,
 *   author?: string, events?: SequelEvent[]}} Item Only a message has the last three. `stored` is as texts.rs writes it.
 * @typedef {InstanceType<typeof casebookSearch.Index>} SearchIndex
 */

/* global casebookWords, casebookSearchText */
/* exported casebookSearch */
const casebookSearch = (() => {
  const MOST_COMPLETIONS = 64;
  const MOST_IMPACT = 40;
  const HASH_LENGTH = 10;
  const PAGE_WIDTH = 100;
  const DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ!#$%&'()*+,-./abcdefghijklmnopqrstuvwxyz0123456789:;=>?@[]^_`{|}~ ";
  const BASE = DIGITS.length - MOST_IMPACT;
  const VALUES = new Uint8Array(128);
  [...DIGITS].forEach((digit, position) => (VALUES[digit.charCodeAt(0)] = position + 1));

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

  /**
   * @param {string} shortened A digit for how much of `previous` a term starts with, and then the rest of it.
   * @param {string} previous
   * @returns {string}
   */
  const inFull = (shortened, previous) => previous.slice(0, Number(shortened[0])) + shortened.slice(1);

  /**
   * A page has no hash in its name, so a copy in the browser's cache may be older than the index.
   * @param {string} url
   * @returns {Promise<string>}
   */
  async function fetchText(url) {
    const response = await fetch(url, { cache: "no-cache" });
    if (!response.ok) throw new Error(`cannot load ${url}`);
    return response.text();
  }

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
      /** The last few pages that were parsed, by URL. @type {Map<string, Document>} */
      this.pages = new Map();
      this.partIds = manifest.parts.map(idsOf);
      /** By span, the articles that cite each of its items. @type {Map<number, number[][]>} */
      this.citing = new Map();
      /** The incidents, the cases and the hypotheses. @type {Ids} */
      this.writeUps = { start: 0, end: manifest.starts[2] };
      /** @type {Ids} */
      this.messages = { start: manifest.starts[2], end: manifest.count };
      /** @type {Ids} */
      this.all = { start: 0, end: manifest.count };
    }

    /**
     * @param {"terms" | "words" | "texts" | "links" | "conclusions"} kind
     * @param {string} hashes Those of several files, end to end.
     * @param {number} position
     * @returns {Promise<any>}
     */
    file(kind, hashes, position) {
      const name = `${kind}.${hashes.slice(position * HASH_LENGTH, (position + 1) * HASH_LENGTH)}`;
      return this.once(name, () => this.load(name));
    }

    /**
     * Fetches a file only the first time that it is wanted, unless that fails.
     * @template T
     * @param {string} name
     * @param {() => Promise<T>} load
     * @returns {Promise<T>}
     */
    once(name, load) {
      const file = this.files.get(name) ?? load();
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
     * The articles that cite a message, once the links of its span have been read.
     * @param {number} id
     * @returns {number[]}
     */
    citers(id) {
      const { linksSpan } = this.manifest;
      return this.citing.get(Math.floor(id / linksSpan))?.[id % linksSpan] ?? [];
    }

    /**
     * @param {number} id
     * @returns {string}
     */
    typeOf(id) {
      return ["incident", "case", "hypothesis", "message"][this.manifest.starts.filter((start) => id >= start).length] ?? "";
    }

    /**
     * The first ID in the file of texts that has an item, which for a message is the first on its page.
     * @param {number} id
     * @returns {Promise<number>}
     */
    async firstBeside(id) {
      const { textStarts } = await this.links(Math.floor(id / this.manifest.linksSpan));
      return textStarts[lastNotPast(textStarts, (start) => start <= id)];
    }

    /**
     * What the index has of an item. It fetches no page.
     * @param {number} id
     * @returns {Promise<Item>}
     */
    async item(id) {
      const { textStarts, texts } = await this.links(Math.floor(id / this.manifest.linksSpan));
      const position = lastNotPast(textStarts, (start) => start <= id);
      const entry = (await this.file("texts", texts, position))[id - textStarts[position]];
      if (id < this.messages.start) {
        const [address, title, quotations, ...stored] = entry;
        return { title, address, stored, quotations };
      }
      const [number, author, events, ...stored] = Array.isArray(entry) ? entry : [entry, null, [], null];
      return { ...this.message(id, number), stored, quotations: [], number, author, events };
    }

    /**
     * An item's text, most of which is read from its page.
     * @param {Item} item
     * @returns {Promise<ItemSection[]>}
     */
    async sections({ address, number, stored }) {
      const fetchOnce = (/** @type {string} */ url) => this.once(url, () => fetchText(url));
      const url = casebook.href(address.split("#")[0]);
      const sections = [];
      for (const section of stored) {
        if (section) {
          sections.push({ anchor: section[0], text: section[1] });
          continue;
        }
        const page = this.parsed(url, await fetchOnce(url));
        if (number === undefined) sections.push(...casebookSearchText.readArticle(page));
        else sections.push({ anchor: "", text: await casebookSearchText.readMessage(page, number, (link) => fetchOnce(new URL(link, url).href)) });
      }
      return sections;
    }

    /**
     * A parsed page takes many times the memory of its text, and one phrase may be sought on a hundred.
     * @param {string} url
     * @param {string} html
     * @returns {Document}
     */
    parsed(url, html) {
      const MOST_KEPT = 16;
      const page = this.pages.get(url) ?? new DOMParser().parseFromString(html, "text/html");
      this.pages.set(url, page);
      for (const oldest of [...this.pages.keys()].slice(0, -MOST_KEPT)) this.pages.delete(oldest);
      return page;
    }

    /**
     * @param {number} id A message's.
     * @returns {Manifest["transcripts"][number]}
     */
    transcriptOf(id) {
      const { transcripts } = this.manifest;
      return transcripts[lastNotPast(transcripts, ([, , start]) => start <= id)];
    }

    /**
     * @param {number} id
     * @param {number} number The message's number in its transcript.
     * @returns {{title: string, address: string}}
     */
    message(id, number) {
      const [name, title] = this.transcriptOf(id);
      return { title: `${title}, message ${number}`, address: `transcripts/${name}/${number - (number % PAGE_WIDTH)}/#m${number}` };
    }

    /**
     * @param {Item} item
     * @param {Pick<Results, "terms" | "phrase">} results
     * @returns {Promise<Snippet>}
     */
    async snippet(item, { terms, phrase }) {
      const title = item.number === undefined ? item.title : "";
      return casebookSearchText.cut(title, await this.sections(item), terms, phrase, this.manifest.window);
    }

    /**
     * The terms from `start` on for as long as `goesOn` holds: of each part, the first `most` that are wanted.
     * @param {Ids} among Other parts are not fetched.
     * @param {string} start
     * @param {(term: string) => boolean} goesOn
     * @param {(term: string) => boolean} [isWanted]
     * @param {number} [most]
     * @returns {Promise<Variant[]>}
     */
    async scan(among, start, goesOn, isWanted = () => true, most = Infinity) {
      const key = sortKey(start);
      const inParts = this.manifest.parts.map(async ({ bounds, terms }, part) => {
        const ids = this.partIds[part];
        /** @type {Variant[]} */
        const variants = [];
        if (ids[0] < among.start || ids[0] >= among.end) return variants;
        const first = lastNotPast(bounds, (bound) => sortKey(bound) <= key);
        for (let position = first; position < bounds.length && variants.length < most; position++) {
          if (position > first && !goesOn(bounds[position])) break;
          /** @type {string[]} */
          const shard = await this.file("terms", terms, position);
          for (let at = 0, term = ""; at < shard.length; at += 2) {
            term = inFull(shard[at], term);
            if (goesOn(term) && isWanted(term)) variants.push({ term, postings: shard[at + 1], ids });
          }
        }
        return variants;
      });
      return (await Promise.all(inParts)).flat();
    }

    /**
     * @param {Ids} among
     * @param {string} term
     * @returns {Promise<Variant[]>}
     */
    exact(among, term) {
      return this.scan(among, term, (other) => other === term);
    }

    /**
     * @param {Ids} among
     * @param {string} term
     * @returns {Promise<Variant[]>}
     */
    async singularAndPlural(among, term) {
      const spellings = new Set([term, ...casebookWords.inflections(term)]);
      return (await Promise.all([...spellings].map((spelling) => this.exact(among, spelling)))).flat();
    }

    /**
     * @param {Ids} among
     * @param {string} word
     * @returns {Promise<Variant[]>}
     */
    async sameStem(among, word) {
      if (!/^[a-z]{2,}$/.test(word)) return [];
      const stem = casebookWords.stem(word);
      const start = stem.replace(/(..)[eily]$/, "$1");
      return this.scan(among, start, (term) => term.startsWith(start), (term) => casebookWords.stem(term) === stem);
    }

    /**
     * The first words that start with `word` and are longer. They are among the first of each part.
     * @param {Ids} among
     * @param {string} word
     * @returns {Promise<Variant[]>}
     */
    async completions(among, word) {
      const isWanted = (/** @type {string} */ term) => term !== word && !/[_.:-]/.test(term);
      const variants = await this.scan(among, word, (term) => term.startsWith(word), isWanted, MOST_COMPLETIONS);
      const first = new Set([...new Set(variants.map(({ term }) => sortKey(term)))].sort().slice(0, MOST_COMPLETIONS));
      return variants.filter(({ term }) => first.has(sortKey(term)));
    }

    /**
     * The words of the write-ups, in order.
     * @returns {Promise<string[]>}
     */
    async words() {
      /** @type {string[]} */
      const lists = await Promise.all(this.manifest.parts.map(({ words }) => (words ? this.file("words", words, 0) : "")));
      let word = "";
      return [...new Set(lists.join("").match(/\d\D+/g)?.map((shortened) => (word = inFull(shortened, word))))].sort();
    }
  }

  /**
   * An index in memory of hypotheses, each with an ID that is its position. It scores them as invert.rs does.
   * @param {{claim: string, rest: string}[]} rows
   * @returns {Index}
   */
  function indexOfHypotheses(rows) {
    const [K1, CLAIM_WEIGHT] = [1.2, 2];
    /** @type {Map<string, {next: number, postings: string}>} */
    const lists = new Map();
    for (const [id, { claim, rest }] of rows.entries()) {
      const [inClaim, inRest] = [claim, rest].map(casebookWords.tokenizeWithCompounds);
      const uses = new Map();
      for (const { term } of inClaim) uses.set(term, (uses.get(term) ?? 0) + CLAIM_WEIGHT);
      for (const { term } of inRest) uses.set(term, (uses.get(term) ?? 0) + 1);
      for (const [term, count] of uses) {
        const list = lists.get(term) ?? { next: 0, postings: "" };
        for (let skipped = id - list.next; skipped > 0; skipped = Math.floor((skipped - 1) / BASE)) {
          list.postings += DIGITS[MOST_IMPACT + ((skipped - 1) % BASE)];
        }
        const impact = 1 + Math.floor(((MOST_IMPACT - 1) * count) / (count + K1));
        lists.set(term, { next: id + 1, postings: list.postings + DIGITS[impact - 1] });
      }
    }

    /** @type {Record<string, unknown>} */
    const files = {
      "terms.all": [...lists].flatMap(([term, { postings }]) => [`0${term}`, postings]),
      "words.all": [...lists.keys()].filter((term) => /^[a-z]{3,}$/.test(term)).map((word) => `0${word}`).join(""),
      "texts.all": rows.map(({ claim, rest }) => ["", claim, [], ["", rest]]),
      "links.all": { textStarts: [0], texts: "all", tags: {}, citations: [] },
    };
    const count = rows.length;
    const parts = [{ ids: [0, count], bounds: [""], terms: "all", words: "all" }];
    /** @type {Partial<Manifest>} */
    const manifest = { count, starts: [0, 0, count], transcripts: [], tags: [], parts, linksSpan: count, links: "all" };
    return new Index(/** @type {Manifest} */ (manifest), async (name) => files[name]);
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
   * @param {Variant} variant
   * @param {(id: number, impact: number) => unknown} visit
   * @returns {void}
   */
  function eachPosting({ postings, ids }, visit) {
    for (let at = 0, position = 0, scale = 1; at < postings.length; at++) {
      const value = VALUES[postings.charCodeAt(at)];
      if (value > MOST_IMPACT) {
        position += (value - MOST_IMPACT) * scale;
        scale *= BASE;
      } else {
        visit(ids[position++], value);
        scale = 1;
      }
    }
  }

  return { MOST_IMPACT, Index, indexOfHypotheses, eachPosting };
})();
