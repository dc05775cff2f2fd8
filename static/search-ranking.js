// From a query to its results, with no page in sight. It mirrors query.rs, score.rs, spelling.rs and
// ranking.rs in src/search/, in the same whole numbers. Their comments give the reasons, and
// tests/search-cases.json keeps the two in step.
"use strict";

/**
 * @typedef {{term: string, kind: Token["kind"], mask: number, isWord: boolean, isLast: boolean, isWholeQuery: boolean}} Clause
 * @typedef {{clauses: Clause[], words: number, numbers: number, fillers: number, keyWords: number, loneWords: Token[]}} ParsedQuery
 * @typedef {{inflected: Variant[], completed: Variant[]}} Forms
 * @typedef {{typed: string, searched: string}} Respelling
 * @typedef {{type: string, tag: string, transcript: string}} Filters
 * @typedef {{id: number, through?: number, isPartial: boolean, closeness: number, merit: number}} Hit
 * @typedef {{hits: Hit[], total: number, text: string, respellings: Respelling[], terms: Terms, phrase: Phrase}} Results
 *   `text` is the query with its respellings.
 * @typedef {{onDraft?: (draft: Results) => void, isWanted?: () => boolean}} Watcher Of a search that must read texts for a phrase.
 */

/* global casebookWords, casebookSearch, casebookSearchText */
/* exported casebookRanking */
const casebookRanking = (() => {
  const { MOST_WORDS, APART, AS_TYPED: CLOSEST } = casebookSearchText;
  const MOST_TOKENS = 400;
  const [AS_TYPED, INFLECTED, FILLER_DISCOUNT] = [10, 8, 4];
  const SHORTEST_RESPELT = 4;
  const [MOST_READ, MOST_WRITE_UP_PAGES, MOST_CITED_PAGES, MOST_MESSAGE_PAGES] = [500, 96, 8, 24];
  const [PAGES_AT_ONCE, ENOUGH_FOUND, HYPOTHESES_PER_PAGE, MANY_WRITE_UPS] = [8, 15, 16, 100];
  const [MOST_LEADING, PLACES_FOR_PARTIAL, PLACES_BESIDE_LITERAL] = [3, 10, 3];
  const MOST_HITS = 1000;

  const bestFirst = (/** @type {Hit} */ a, /** @type {Hit} */ b) => b.closeness - a.closeness || b.merit - a.merit || a.id - b.id;
  const weight = (/** @type {number} */ holders, /** @type {number} */ all) => 1 + Math.floor(100 * Math.log(1 + (all - holders + 0.5) / (holders + 0.5)));
  const frequency = (/** @type {number} */ impact) => Math.floor((100 * impact) / (casebookSearch.MOST_IMPACT + 1 - impact));
  const saturated = (/** @type {number} */ uses) => Math.floor((1024 * uses) / (uses + 100 * AS_TYPED));

  /**
   * @param {string} text
   * @returns {ParsedQuery}
   */
  function parse(text) {
    const tokens = casebookWords.tokenizeWithCompounds(text).slice(0, MOST_TOKENS);
    const contains = (/** @type {Token} */ outer, /** @type {Token} */ inner) => outer.start <= inner.start && inner.end <= outer.end;
    const isInside = (/** @type {Token["kind"]} */ kind, /** @type {Token} */ inner) => tokens.some((outer) => outer.kind === kind && contains(outer, inner));
    const words = tokens.filter((token) => token.kind === "pair" || (token.kind === "part" && !isInside("pair", token)));
    const distinct = [...new Set(words.map(({ term }) => term))].slice(0, MOST_WORDS);
    const maskOf = (/** @type {Token[]} */ some) => some.reduce((mask, { term }) => (distinct.includes(term) ? mask | (1 << distinct.indexOf(term)) : mask), 0);

    /** @type {Clause[]} */
    const clauses = distinct.map((term, bit) => ({ term, kind: "part", mask: 1 << bit, isWord: true, isLast: term === words.at(-1)?.term, isWholeQuery: false }));
    const names = tokens.filter(({ kind }) => kind === "whole" || kind === "compound");
    for (const [at, second] of words.slice(1).entries()) {
      const first = words[at];
      const term = `${first.term}:${second.term}`;
      if (/^[a-z:]+$/.test(term) && /^_?$/.test(text.slice(first.end, second.start))) names.push({ term, kind: "link", start: first.start, end: second.end });
    }
    for (const name of names.slice(0, MOST_WORDS)) {
      const parts = words.filter((word) => contains(name, word));
      const isWholeQuery = name.kind !== "link" && parts.length === words.length;
      clauses.push({ term: name.term, kind: name.kind, mask: maskOf(parts), isWord: false, isLast: false, isWholeQuery });
    }

    const all = maskOf(words);
    const numbers = maskOf(words.filter(({ term }) => casebookWords.isNumber(term)));
    const functionWords = maskOf(words.filter(({ term }) => casebookWords.isFunctionWord(term)));
    const fillers = functionWords === all ? 0 : functionWords & ~maskOf(words.filter((word) => isInside("whole", word)));
    const telling = all & ~fillers;
    const loneWords = words.filter((word) => distinct.includes(word.term) && !isInside("whole", word));
    return { clauses, words: all, numbers, fillers, keyWords: telling === numbers ? telling : telling & ~numbers, loneWords };
  }

  /** Every item's score, by ID. Typed arrays keep a word that half a million messages hold quick. */
  class Scores {
    /**
     * @param {SearchIndex} index
     * @param {ParsedQuery} query
     */
    constructor(index, query) {
      const { count } = index.manifest;
      this.index = index;
      this.query = query;
      this.masks = new Uint32Array(count);
      this.exact = new Uint8Array(count);
      this.exactWords = new Uint8Array(count);
      this.hasName = new Uint8Array(count);
      this.scores = new Uint32Array(count);
      /** @type {number[]} */
      this.writeUpWeights = [];
      /** @type {number[]} */
      this.messageWeights = [];
      /** @type {Terms} */
      this.terms = new Map();
    }

    /**
     * @param {SearchIndex} index
     * @param {string} text
     * @returns {Promise<Scores>}
     */
    static async of(index, text) {
      const query = parse(text);
      const scores = new Scores(index, query);
      const { writeUps, messages } = index;
      const numberCount = query.clauses.filter(({ isWord, mask }) => isWord && mask & query.numbers).length;
      const found = await Promise.all(query.clauses.map((clause) => scores.formsOf(clause)));
      for (const [position, clause] of query.clauses.entries()) {
        const [inWriteUps, inMessages] = found[position];
        let discount = scores.isNumber(clause) ? Math.max(1, numberCount) : 1;
        if (scores.isFiller(clause)) discount = FILLER_DISCOUNT;
        const writeUpHolders = scores.add(clause, inWriteUps, writeUps, discount);
        const messageHolders = scores.add(clause, inMessages, messages, 1);
        if (clause.isWord) {
          scores.writeUpWeights.push(Math.floor(weight(writeUpHolders, writeUps.end) / discount));
          scores.messageWeights.push(weight(messageHolders, messages.end - messages.start));
        }
        if (!scores.isFiller(clause) && clause.kind !== "link") {
          const word = { word: clause.term, weight: weight(writeUpHolders + messageHolders, messages.end) };
          for (const { term } of [inWriteUps, inMessages].flatMap((forms) => [...forms.inflected, ...forms.completed])) scores.terms.set(term, word);
        }
        if (messageHolders > 50000) await new Promise((resolve) => setTimeout(resolve));
      }
      return scores;
    }

    isFiller = (/** @type {Clause} */ clause) => clause.isWord && (clause.mask & this.query.fillers) !== 0;
    isNumber = (/** @type {Clause} */ clause) => (clause.mask & ~this.query.numbers) === 0;
    hasAll = (/** @type {number} */ id, /** @type {number} */ words) => (this.masks[id] & words) === words;

    /**
     * The terms that a clause matches among the write-ups, and among the messages.
     * @param {Clause} clause
     * @returns {Promise<[Forms, Forms]>}
     */
    async formsOf(clause) {
      const { index } = this;
      const { term } = clause;
      const among = async (/** @type {Ids} */ ids, /** @type {boolean} */ isStemmed) => {
        const [plain, stemmed, completed] = await Promise.all([
          index.singularAndPlural(ids, term),
          isStemmed ? index.sameStem(ids, term) : [],
          clause.isLast && [...term].length > 1 ? index.completions(ids, term) : [],
        ]);
        return { inflected: [...plain, ...stemmed.filter((form) => !plain.some((known) => known.term === form.term))], completed };
      };
      /** @type {Forms} */
      const none = { inflected: [], completed: [] };
      return Promise.all([
        !term.includes("-") || this.isNumber(clause) ? among(index.writeUps, !this.isFiller(clause)) : none,
        clause.kind === "compound" ? none : among(index.messages, false),
      ]);
    }

    /**
     * Adds a clause's matches among some items, and gives the number that have it.
     * @param {Clause} clause
     * @param {Forms} forms
     * @param {Ids} ids
     * @param {number} discount
     * @returns {number}
     */
    add(clause, { inflected, completed }, { start, end }, discount) {
      const [exactUses, completedUses] = [new Uint32Array(end), new Uint32Array(end)];
      /** @type {number[]} */
      const holders = [];
      for (const variant of inflected) {
        const isAsTyped = variant.term === clause.term;
        casebookSearch.eachPosting(variant, (id, impact) => {
          if (exactUses[id] === 0) holders.push(id);
          exactUses[id] += frequency(impact) * (isAsTyped ? AS_TYPED : INFLECTED);
          if (isAsTyped && clause.isWholeQuery) this.hasName[id] = 1;
        });
      }
      const exactWeight = Math.floor(weight(holders.length, end - start) / discount);
      for (const variant of completed) {
        casebookSearch.eachPosting(variant, (id, impact) => {
          if (exactUses[id] + completedUses[id] === 0) holders.push(id);
          completedUses[id] += frequency(impact) * AS_TYPED;
        });
      }
      const completedWeight = Math.floor(weight(holders.length, end - start) / discount / 2);

      const wordCount = this.isNumber(clause) ? 0 : 1;
      for (const id of holders) {
        this.masks[id] |= clause.mask;
        if (exactUses[id] > 0) {
          this.exact[id] += 1;
          this.exactWords[id] += wordCount;
          this.scores[id] += (exactWeight * saturated(exactUses[id])) >> 4;
        } else {
          this.scores[id] += (completedWeight * saturated(completedUses[id])) >> 4;
        }
      }
      return holders.length;
    }

    /**
     * @param {number} id
     * @param {number[]} weights
     * @returns {number}
     */
    share(id, weights) {
      const all = weights.reduce((sum, weight) => sum + weight, 0);
      return Math.floor((this.scores[id] * 4096) / Math.max(1, all));
    }

    /**
     * @param {number} id
     * @param {boolean} isPartial
     * @returns {number}
     */
    messageMerit(id, isPartial) {
      const words = isPartial ? this.masks[id] & ~this.query.numbers : 0;
      let coverage = 0;
      for (let bit = 0; words >> bit > 0; bit++) coverage += words & (1 << bit) ? this.messageWeights[bit] : 0;
      return (coverage * 64 + (isPartial ? this.exactWords : this.exact)[id]) * 2 ** 24 + this.scores[id];
    }
  }

  /**
   * The query's text with each word that matches nothing replaced, and the replacements.
   * @param {string} text
   * @param {Scores} scores
   * @returns {Promise<{text: string, respellings: Respelling[]}>}
   */
  async function respell(text, { index, query, masks }) {
    const matched = masks.reduce((all, mask) => all | mask, query.fillers);
    /** @type {string[] | undefined} */
    let words;
    /** @type {Respelling[]} */
    const respellings = [];
    for (const { term: typed, isWord, mask } of query.clauses) {
      if (!isWord || mask & matched || typed.length < SHORTEST_RESPELT || !query.loneWords.some(({ term }) => term === typed)) continue;
      const searched = /^[a-z]+$/.test(typed) ? nearestOrTwo(typed, (words ??= await index.words())) : await wordAndNumber(index, typed);
      if (searched) respellings.push({ typed, searched });
    }
    for (const { term, start, end } of [...query.loneWords].reverse()) {
      const respelling = respellings.find(({ typed }) => typed === term);
      if (respelling) text = text.slice(0, start) + respelling.searched + text.slice(end);
    }
    return { text, respellings };
  }

  /**
   * @param {string} typed
   * @param {string[]} words In order.
   * @returns {string | undefined}
   */
  function nearestOrTwo(typed, words) {
    let nearest;
    let allowed = typed.length < 7 ? 1 : 2;
    for (const word of words) {
      const slips = Math.abs(word.length - typed.length) > allowed ? Infinity : slipsBetween(typed, word);
      if (slips <= allowed) [nearest, allowed] = [word, slips - 1];
    }
    if (nearest) return nearest;
    for (let at = 1; at < typed.length; at++) {
      const halves = [typed.slice(0, at), typed.slice(at)];
      if (halves.every((half) => words.includes(half))) return halves.join(" ");
    }
    return undefined;
  }

  /**
   * How many letters must be added, left out, changed, or swapped with the next to make one word the other.
   * @param {string} one
   * @param {string} other
   * @returns {number}
   */
  function slipsBetween(one, other) {
    const rows = [Array.from({ length: other.length + 1 }, (_, length) => length)];
    for (let i = 1; i <= one.length; i++) {
      const row = [i];
      for (let j = 1; j <= other.length; j++) {
        row[j] = Math.min(row[j - 1] + 1, rows[i - 1][j] + 1, rows[i - 1][j - 1] + (one[i - 1] === other[j - 1] ? 0 : 1));
        if (i > 1 && j > 1 && one[i - 1] === other[j - 2] && one[i - 2] === other[j - 1]) row[j] = Math.min(row[j], rows[i - 2][j - 2] + 1);
      }
      rows.push(row);
    }
    return rows[one.length][other.length];
  }

  /**
   * @param {SearchIndex} index
   * @param {string} typed
   * @returns {Promise<string | undefined>}
   */
  async function wordAndNumber(index, typed) {
    const [, word, number] = /^([a-z]{3,})([0-9]+)$/.exec(typed) ?? [];
    if (!word) return undefined;
    const [ofWord, ofNumber] = await Promise.all([index.exact(index.all, word), index.exact(index.all, number)]);
    const holders = new Set();
    let hasBoth = false;
    for (const variant of ofWord) casebookSearch.eachPosting(variant, (id) => holders.add(id));
    for (const variant of ofNumber) casebookSearch.eachPosting(variant, (id) => (hasBoth ||= holders.has(id)));
    return hasBoth ? `${word} ${number}` : undefined;
  }

  /** The items that one query matches and its filters keep. */
  class Ranker {
    /**
     * @param {Scores} scores
     * @param {Filters} filters
     */
    constructor(scores, filters) {
      this.scores = scores;
      this.index = scores.index;
      this.filters = filters;
      this.tag = this.index.manifest.tags.findIndex(([slug]) => slug === filters.tag);
      /** @type {Links["tags"]} */
      this.tagsById = {};
    }

    /** @type {(id: number) => boolean} */
    hasTag = (id) => (id >= this.index.messages.start ? this.index.citers(id).some(this.hasTag) : (this.tagsById[id] ?? []).includes(this.tag));
    shows = (/** @type {number} */ id) => (!this.filters.type || this.index.typeOf(id) === this.filters.type) && (!this.filters.tag || this.hasTag(id));
    isCited = (/** @type {number} */ id) => this.index.citers(id).some(this.shows);

    /**
     * Those of some items that have a key word and whose own words may match, with their links read.
     * @param {Ids} ids
     * @returns {Promise<number[]>}
     */
    async matches({ start, end }) {
      const { index, filters, scores } = this;
      const { linksSpan, transcripts } = index.manifest;
      const [, , from = 0, to = 0] = transcripts.find(([name]) => name === filters.transcript) ?? [];
      const ids = [];
      const spans = new Set();
      for (let id = start; id < end; id++) {
        if ((scores.masks[id] & scores.query.keyWords) === 0 || (filters.transcript && (id < from || id >= to))) continue;
        ids.push(id);
        if (id >= index.messages.start) spans.add(Math.floor(id / linksSpan));
      }
      await Promise.all([...spans].map((span) => index.citingIn(span)));
      return ids;
    }

    /** @returns {Promise<Hit[]>} */
    async writeUps() {
      const { index, scores } = this;
      const { words, fillers } = scores.query;
      for (let span = 0; this.filters.tag && span * index.manifest.linksSpan < index.writeUps.end; span++) {
        Object.assign(this.tagsById, (await index.links(span)).tags);
      }
      const hit = (/** @type {number} */ id) => ({ id, isPartial: !scores.hasAll(id, words & ~fillers), closeness: APART, merit: scores.share(id, scores.writeUpWeights) });
      return (await this.matches(index.writeUps)).filter(this.shows).map(hit).sort(bestFirst);
    }

    /**
     * Sorting is slow, so uncited messages that are too far down to be listed are only counted.
     * @param {boolean} hasFullWriteUp
     * @returns {Promise<{messages: Hit[], beyond: number}>}
     */
    async messages(hasFullWriteUp) {
      const { scores } = this;
      const isFull = (/** @type {number} */ id) => scores.hasAll(id, scores.query.words);
      const useful = (await this.matches(this.index.messages)).filter((id) => this.shows(id) || this.isCited(id));
      const isPartial = !hasFullWriteUp && !useful.some(isFull);
      const ids = isPartial ? useful : useful.filter(isFull);
      const merits = Float64Array.from(ids, (id) => scores.messageMerit(id, isPartial));
      const floor = merits.slice().sort().at(-MOST_HITS) ?? 0;
      /** @type {Hit[]} */
      const messages = [];
      for (const [position, id] of ids.entries()) {
        if (merits[position] >= floor || this.isCited(id)) messages.push({ id, isPartial, closeness: APART, merit: merits[position] });
      }
      return { messages: messages.sort(bestFirst), beyond: ids.length - messages.length };
    }

    /**
     * @param {Phrase} phrase
     * @param {Hit[]} writeUps
     * @param {Hit[]} messages
     * @param {() => boolean} isWanted
     * @returns {Promise<void>}
     */
    async findPhrase(phrase, writeUps, messages, isWanted) {
      const { hasName } = this.scores;
      /** @type {Map<number, number>} */
      const found = new Map();
      const readItem = async (/** @type {number} */ id) => {
        const item = await this.index.item(id);
        const sections = await this.index.sections(item);
        const texts = [item.number === undefined ? item.title : (item.author ?? ""), ...sections.map(({ text }) => text)];
        found.set(id, Math.max(...texts.map((text) => casebookSearchText.findPhrase(phrase, text)[0])));
      };
      const read = async (/** @type {Hit[]} */ hits, /** @type {number} */ mostPages) => {
        const pages = await this.pages(hits, mostPages);
        for (let asTyped = 0; pages.length > 0 && asTyped < ENOUGH_FOUND && isWanted(); ) {
          const ids = pages.splice(0, PAGES_AT_ONCE).flat();
          await Promise.all(ids.filter((id) => !found.has(id)).map(readItem));
          asTyped += ids.filter((id) => found.get(id) === CLOSEST).length;
        }
      };
      await read(writeUps, MOST_WRITE_UP_PAGES);
      const areMany = writeUps.filter(({ isPartial }) => !isPartial).length >= MANY_WRITE_UPS;
      if (!areMany || ![...found.values()].includes(CLOSEST)) {
        await read(messages.filter(({ id }) => this.isCited(id)), MOST_CITED_PAGES);
        if (!messages.some(({ id }) => hasName[id])) await read(messages, MOST_MESSAGE_PAGES);
      }

      for (const group of [writeUps, messages]) {
        for (const hit of group) hit.closeness = found.get(hit.id) ?? (hasName[hit.id] ? CLOSEST : APART);
        group.sort(bestFirst);
      }
    }

    /**
     * The first of the hits that have every word but the numbers, page by page.
     * @param {Hit[]} hits
     * @param {number} most
     * @returns {Promise<number[][]>}
     */
    async pages(hits, most) {
      const { index, scores } = this;
      const { words, numbers } = scores.query;
      /** @type {Map<number, number[]>} */
      const pages = new Map();
      for (const { id } of hits.filter(({ id }) => scores.hasAll(id, words & ~numbers)).slice(0, MOST_READ)) {
        const first = id >= index.messages.start ? await index.firstBeside(id) : id - (Math.max(0, id - index.manifest.starts[1]) % HYPOTHESES_PER_PAGE);
        pages.set(first, [...(pages.get(first) ?? []), id]);
      }
      return [...pages.values()].slice(0, most);
    }

    /**
     * Adds the write-ups that cite one of `messages`, and lets each take the place of the best that it cites.
     * @param {Hit[]} writeUps
     * @param {Hit[]} messages The best first.
     * @returns {Hit[]}
     */
    withCiting(writeUps, messages) {
      const byId = new Map(writeUps.map((hit) => [hit.id, hit]));
      const seen = new Set();
      for (const message of messages) {
        for (const id of this.index.citers(message.id)) {
          if (seen.has(id) || !this.shows(id)) continue;
          seen.add(id);
          const share = this.scores.share(message.id, this.scores.messageWeights);
          const cited = { ...message, id, through: message.id, merit: message.isPartial ? Math.floor(share / 2) : share };
          const own = byId.get(id);
          const isBetter = own?.isPartial && cited.closeness === own.closeness && (!cited.isPartial || cited.merit > own.merit);
          if (!own || isBetter || cited.closeness > own.closeness) byId.set(id, { ...cited, merit: Math.max(cited.merit, own?.merit ?? 0) });
        }
      }
      return [...byId.values()].sort(bestFirst);
    }
  }

  /**
   * Puts the write-ups before the messages, but for a few messages that have the query as no write-up does.
   * @param {Hit[]} writeUps
   * @param {Hit[]} messages
   * @param {boolean} isLiteral
   * @returns {Hit[]}
   */
  function arrange(writeUps, messages, isLiteral) {
    if (writeUps.length === 0 || messages.length === 0) return [...writeUps, ...messages];
    const closest = writeUps[0].closeness;
    const mayLead = isLiteral || writeUps.every(({ isPartial }) => isPartial);
    const leading = mayLead ? messages.slice(0, MOST_LEADING).filter(({ closeness }) => closeness > closest) : [];
    const following = messages.slice(leading.length);
    const places = isLiteral && Math.max(closest, messages[0].closeness) > APART ? PLACES_BESIDE_LITERAL : PLACES_FOR_PARTIAL;
    const kept = writeUps.filter((hit, place) => following.length === 0 || place < places || !hit.isPartial || hit.closeness > APART);
    return [...leading, ...kept, ...following];
  }

  /**
   * @param {SearchIndex} index
   * @param {string} query
   * @param {Filters} filters
   * @param {Watcher} [watcher]
   * @returns {Promise<Results>}
   */
  async function search(index, query, filters, { onDraft, isWanted = () => true } = {}) {
    const asTyped = await Scores.of(index, query);
    const { text, respellings } = await respell(query, asTyped);
    const scores = respellings.length > 0 ? await Scores.of(index, text) : asTyped;
    const phrase = casebookSearchText.phraseOf(text);
    const ranker = new Ranker(scores, filters);
    const writeUps = await ranker.writeUps();
    const { messages, beyond } = await ranker.messages(writeUps.some(({ isPartial }) => !isPartial));

    /** @returns {Results} */
    const results = () => {
      const shown = messages.filter(({ id }) => ranker.shows(id));
      const hits = arrange(ranker.withCiting(writeUps, messages), shown, casebookSearchText.isLiteral(text));
      return { hits: hits.slice(0, MOST_HITS), total: hits.length + beyond, text, respellings, terms: scores.terms, phrase };
    };
    if (phrase.length > 0) {
      onDraft?.(results());
      await ranker.findPhrase(phrase, writeUps, messages, isWanted);
    }
    return results();
  }

  return { search };
})();
