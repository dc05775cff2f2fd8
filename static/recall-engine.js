// Recall in the browser, with no page in sight. It mirrors src/search/recall/, whose comments give
// the reasons, and tests/recall-cases.json keeps the two in step. The manifest brings the grammar.
"use strict";

/**
 * @typedef {{source: string, ignoresCase: boolean}} Pattern
 * @typedef {{rewrites: [Pattern, string][], token: Pattern, detail: Pattern, lasting: Pattern, prefix: Pattern,
 *   shapes: [string, Pattern][], cause: Pattern, numbered: Pattern, filler: string, stock: string}} ListedGrammar
 * @typedef {{grammar: ListedGrammar, window: TextWindow, starts: number[], conclusions: string}} RecallManifest
 * @typedef {{written: string, key: string, weight: number, startsClause: boolean}} Word
 * @typedef {{words: Word[], start: number, kinds: string[], isLabelled: boolean}} Line
 * @typedef {{text: string, line: Line, isMain: boolean}} SoughtLine
 * @typedef {{sought: SoughtLine[], context: string[], isLabelled: boolean, isTrouble: boolean}} Question
 * @typedef {{weight: number, isWhole: boolean, start: number}} Likeness
 * @typedef {{isClauses: boolean, isAll: boolean, before: number, after: number}} Fit
 * @typedef {{text: string, lower: string, source: "message" | "article" | "symptom"}} ItemLine
 * @typedef {{title: string, address: string}} MessageLink
 * @typedef {{id: number, merit: number[], matched: string, message?: MessageLink}} MatchedItem
 * @typedef {{title: string, url: string, incident: string | null, date: string | null, status: string | null, summary: string | null,
 *   root_cause: string | null, fix: string | null, ruled_out: string[], dead_ends: string[],
 *   superseded_by: {title: string, url: string} | null}} Conclusions
 * @typedef {Conclusions & MatchedItem} RecalledCase
 * @typedef {{type: "prompt"} | {type: "failure", job: string} | {type: "edit", file: string}
 *   | {type: "pass", jobs: string[], command: string, hasResult: boolean}} SequelEvent
 * @typedef {{edited: string[], message: MessageLink, command: string}} Sequel
 * @typedef {MatchedItem & {sequel?: Sequel}} RecalledMessage
 * @typedef {{cases: RecalledCase[], uncited: RecalledMessage[]}} RecallAnswer
 */

/* global casebookWords, casebookSearch, casebookSearchText */
/* exported casebookRecall */
const casebookRecall = (() => {
  const [FILLER, STOCK, DISTINCTIVE] = [0, 1, 2];
  const [ENOUGH, AMPLE] = [2 * DISTINCTIVE, 4 * DISTINCTIVE];
  const [PLAIN, SUMMARY, TROUBLE, LABELLED] = [0, 1, 2, 3];
  const [LONGEST, LINES_AT_EACH_END, MOST_SOUGHT, MOST_CONTEXT, MOST_WORDS] = [2000, 200, 5, 200, 16];
  const LONGEST_CLASSIFIED = 300;
  const [MOST_SHOWN, MOST_READ, MOST_UNCITED_READ] = [3, 40, 10];
  const MOST_IN_SEQUEL = 100;
  const [SYMPTOMS_LABEL, SYMPTOM_PREFIX] = ["Symptoms:", "symptom_"];

  const weight = (/** @type {Word[]} */ words) => words.reduce((sum, word) => sum + word.weight, 0);
  const message = (/** @type {Line} */ line) => line.words.slice(line.start);
  const breaksAt = (/** @type {Line} */ line, /** @type {number} */ position) => line.words[position]?.startsClause ?? true;
  const isMost = (/** @type {number} */ shared, /** @type {Line} */ line) => 2 * shared >= weight(message(line));

  /**
   * Orders two lists of numbers with the greater first, each place breaking the ties of the one before.
   * @param {number[]} one
   * @param {number[]} other
   * @returns {number}
   */
  function descending(one, other) {
    const position = one.findIndex((value, at) => value !== other[at]);
    return position < 0 ? 0 : other[position] - one[position];
  }

  /** Reads lines and questions, as text/error_line/ and question.rs do. */
  class Parser {
    /** @param {ListedGrammar} grammar */
    constructor(grammar) {
      const compile = (/** @type {Pattern} */ pattern, flags = "") => new RegExp(pattern.source, `${flags}u${pattern.ignoresCase ? "i" : ""}`);
      this.rewrites = grammar.rewrites.map(([pattern, replacement]) => ({ pattern: compile(pattern, "g"), replacement }));
      this.token = compile(grammar.token, "g");
      this.detail = compile(grammar.detail);
      this.lasting = compile(grammar.lasting);
      this.prefix = compile(grammar.prefix);
      this.shapes = grammar.shapes.map(([kind, pattern]) => ({ kind, pattern: compile(pattern) }));
      this.cause = compile(grammar.cause);
      this.numbered = compile(grammar.numbered);
      this.filler = new Set(grammar.filler.split(" "));
      this.stock = new Set(grammar.stock.split(" "));
    }

    /**
     * @param {string} written
     * @returns {Line}
     */
    line(written) {
      let text = [...written.trimEnd().slice(0, 2 * LONGEST)].slice(0, LONGEST).join("");
      for (const { pattern, replacement } of this.rewrites) text = text.replace(pattern, replacement);

      /** @type {Word[]} */
      const words = [];
      const kinds = [];
      let startsClause = true;
      /** @type {{words: number, kinds: number} | undefined} */
      let label;
      let start = { words: 0, kinds: 0 };
      for (const token of text.match(this.token) ?? []) {
        if (token === "¶") {
          if (!label || label.words < words.length) label = { words: words.length, kinds: kinds.length };
          startsClause = true;
        } else if (token.startsWith("⟦")) {
          kinds.push(token.slice(1, -1));
        } else if (!/[\p{Alphabetic}\p{N}]/u.test(token)) {
          startsClause = true;
        } else if (!this.detail.test(token) || this.lasting.test(token)) {
          const word = this.word(token, startsClause);
          if (word.weight > FILLER && label) start = label;
          words.push(word);
          startsClause = false;
        }
      }
      return { words, start: start.words, kinds: kinds.slice(start.kinds), isLabelled: Boolean(label) };
    }

    /**
     * @param {string} written
     * @returns {string} The name of a `LineKind`.
     */
    kind(written) {
      const head = [...written.trimEnd().slice(0, 2 * LONGEST_CLASSIFIED)].slice(0, LONGEST_CLASSIFIED).join("");
      const text = head.replace(this.prefix, "");
      return this.shapes.find(({ pattern }) => pattern.test(text))?.kind ?? "Plain";
    }

    /**
     * @param {string} token
     * @param {boolean} startsClause
     * @returns {Word}
     */
    word(token, startsClause) {
      const written = token.replace(/^['"`‘’]|['"`‘’]$/g, "");
      const lower = written.toLowerCase().replaceAll("’", "'");
      if (written.length + 2 === token.length) return { written, key: lower, weight: DISTINCTIVE, startsClause };
      const key = /..[^s]s$/u.test(lower) ? lower.slice(0, -1) : lower;
      const isAmong = (/** @type {Set<string>} */ words) => words.has(lower) || words.has(key);
      if (isAmong(this.filler)) return { written, key, weight: FILLER, startsClause };
      return { written, key, weight: isAmong(this.stock) ? STOCK : DISTINCTIVE, startsClause };
    }

    /**
     * @param {string} text
     * @returns {{text: string, line: Line, standing: number, isCause: boolean}[]}
     */
    rankLines(text) {
      const texts = text.split("\n").map((line) => line.trimEnd()).filter(Boolean);
      texts.splice(LINES_AT_EACH_END, Math.max(0, texts.length - 2 * LINES_AT_EACH_END));
      const lines = [];
      let openLabel = "";
      for (const text of texts) {
        const line = this.line(text);
        const kind = this.kind(text);
        let standing = PLAIN;
        if (["FailedTest", "FailedRun", "Aside"].includes(kind)) standing = SUMMARY;
        else if (kind === "Error" || line.isLabelled || openLabel) standing = LABELLED;
        else if (["Remark", "TestLog", "Trouble"].includes(kind)) standing = TROUBLE;
        lines.push({ text: text.trim(), line, standing, isCause: this.cause.test(openLabel || text) });
        if (line.isLabelled && line.words.length === 0 && text.endsWith(":")) openLabel = text;
        else if (!this.numbered.test(text)) openLabel = "";
      }
      return lines;
    }

    /**
     * @param {string} text
     * @returns {Question}
     */
    question(text) {
      // eslint-disable-next-line no-control-regex -- A log that is copied from a file keeps its colours.
      let lines = this.rankLines(text.replace(/\x1b\[[\d;]*[A-Za-z]/g, ""));
      const distinctive = lines.flatMap(({ line }) => line.words).filter((word) => word.weight === DISTINCTIVE);
      const context = [...new Set(distinctive.map((word) => word.key))].slice(0, MOST_CONTEXT);

      if (lines.some(({ standing }) => standing > PLAIN)) lines = lines.filter(({ standing }) => standing > PLAIN);
      lines = lines.filter(({ line }) => weight(message(line)) > 0 && message(line).length + line.kinds.length > 1);
      const highest = Math.max(...lines.map(({ standing }) => standing));
      lines = lines.filter(({ standing }) => standing === highest);

      const cause = lines.findLastIndex(({ isCause }) => isCause);
      const main = cause >= 0 ? [cause] : [0, lines.at(-1)?.line.kinds.length ? lines.length - 1 : 0];
      const all = lines.map(({ text, line }, position) => ({ text, line, isMain: main.includes(position) }));
      all.sort((a, b) => Number(b.isMain) - Number(a.isMain));
      const keys = all.map(({ line }) => message(line).map((word) => word.key).join(" "));
      const sought = all.filter((_, position) => keys.indexOf(keys[position]) === position).slice(0, MOST_SOUGHT);
      return { sought, context, isLabelled: highest === LABELLED, isTrouble: highest > PLAIN };
    }
  }

  /**
   * Whether two lines are the same error, as in likeness.rs.
   * @param {SoughtLine} sought
   * @param {Line} known
   * @param {ItemLine["source"]} source
   * @returns {Likeness | undefined}
   */
  function compare({ line: asked, isMain }, known, source) {
    const hasOwnKind = (/** @type {Line} */ one, /** @type {Line} */ other) => one.kinds.some((kind) => !other.kinds.includes(kind));
    if (hasOwnKind(asked, known) && hasOwnKind(known, asked)) return undefined;
    const { shared, askedStart, knownStart, length } = heaviestRun(asked, known);
    if (shared === 0 || (!isMain && shared < AMPLE)) return undefined;
    const [askedFit, knownFit] = [fit(asked, askedStart, length), fit(known, knownStart, length)];
    const likeness = { weight: shared, isWhole: askedFit.isAll && knownFit.isAll, start: knownStart };
    const kindWeight = asked.kinds.some((kind) => known.kinds.includes(kind)) ? DISTINCTIVE : 0;

    let isSame;
    if (source === "symptom" && knownFit.isAll && shared >= ENOUGH) {
      isSame = true;
    } else if (likeness.isWhole) {
      isSame = kindWeight > 0 || length > 1;
    } else if (askedFit.isAll) {
      const isDoubtful = asked.isLabelled && known.isLabelled && !knownFit.isClauses;
      isSame = isDoubtful ? shared >= AMPLE : shared + kindWeight >= ENOUGH;
    } else if (!askedFit.isClauses || !knownFit.isClauses || !isMost(shared, asked)) {
      isSame = false;
    } else if (askedFit.after > 0) {
      isSame = knownFit.after === 0 && shared >= AMPLE;
    } else if (knownFit.isAll) {
      isSame = shared >= ENOUGH;
    } else {
      const firstKey = (/** @type {Line} */ line) => message(line).find((word) => word.weight > 0)?.key;
      isSame = shared >= AMPLE && firstKey(asked) !== firstKey(known);
    }
    if (isSame) return likeness;

    // An article may quote only the start of a long error, even to the middle of a word.
    const rest = known.words.slice(knownStart + length);
    const isCutShort = rest.length === 0 || (rest.length === 1 && asked.words[askedStart + length]?.key.startsWith(rest[0].key));
    const isStart = source !== "message" && knownFit.before === 0 && breaksAt(asked, askedStart);
    return isStart && isCutShort && shared + kindWeight >= AMPLE ? likeness : undefined;
  }

  /**
   * @param {Line} asked
   * @param {Line} known
   * @returns {{shared: number, askedStart: number, knownStart: number, length: number}}
   */
  function heaviestRun(asked, known) {
    let heaviest = { shared: 0, askedStart: 0, knownStart: 0, length: 0 };
    for (let askedStart = asked.start; askedStart < asked.words.length; askedStart++) {
      for (let knownStart = 0; knownStart < known.words.length; knownStart++) {
        if (askedStart > asked.start && asked.words[askedStart - 1].key === known.words[knownStart - 1]?.key) continue;
        let [length, shared] = [0, 0];
        while (askedStart + length < asked.words.length && asked.words[askedStart + length].key === known.words[knownStart + length]?.key) {
          shared += asked.words[askedStart + length].weight;
          length++;
        }
        if (shared > heaviest.shared) heaviest = { shared, askedStart, knownStart, length };
      }
    }
    return heaviest;
  }

  /**
   * @param {Line} line
   * @param {number} start
   * @param {number} length
   * @returns {Fit}
   */
  function fit(line, start, length) {
    const isClauses = breaksAt(line, start) && breaksAt(line, start + length);
    const [before, after] = [weight(line.words.slice(line.start, start)), weight(line.words.slice(start + length))];
    return { isClauses, isAll: isClauses && before === 0 && after === 0, before, after };
  }

  /**
   * The items that have enough of a line's words to match it, the likeliest first, as in candidates.rs.
   * @param {SearchIndex} index
   * @param {Question} question
   * @returns {Promise<number[]>}
   */
  async function candidates(index, question) {
    /** @type {Map<number, number[]>} */
    const promises = new Map();
    for (const { line, isMain } of question.sought) {
      const words = message(line);
      const lookedUp = words.filter((word) => word.weight > 0).slice(0, MOST_WORDS);
      const bits = words.map((word) => (lookedUp.includes(word) ? 1 << lookedUp.indexOf(word) : 0));
      for (const isSymptom of [false, true]) {
        const mayBreak = (/** @type {number} */ position) => isSymptom || breaksAt(line, line.start + position);
        const { masks, scores } = await holders(index, lookedUp, isSymptom);
        for (const [id, mask] of masks.entries()) {
          if (mask === 0) continue;
          let held = heaviestStretch(words, bits, mask, mayBreak, mayBreak);
          const isAll = held === weight(words);
          if (!isAll && (held < ENOUGH || !(isSymptom || isMost(held, line)))) {
            if (isSymptom || id >= index.messages.start) continue;
            held = heaviestStretch(words, bits, mask, mayBreak, () => true);
            if (held + (line.kinds.length > 0 ? DISTINCTIVE : 0) < AMPLE) continue;
          }
          const [promise, earlier] = [[Number(isMain), Number(isAll), Number(isSymptom), held, scores[id]], promises.get(id)];
          if (!earlier || descending(promise, earlier) < 0) promises.set(id, promise);
        }
      }
    }
    return [...promises].sort(([a, ofA], [b, ofB]) => descending(ofA, ofB) || a - b).map(([id]) => id);
  }

  /**
   * @param {string} name
   * @returns {string}
   */
  function longestTerm(name) {
    let longest = "";
    for (const { term, kind } of casebookWords.tokenize(name)) {
      if (kind === "part" && [...term].length > [...longest].length) longest = term;
    }
    return longest;
  }

  /**
   * By ID, a mask of the words that each item has, and the sum of their impacts.
   * @param {SearchIndex} index
   * @param {Word[]} words
   * @param {boolean} isSymptom Whether to look only in symptoms, which only articles have.
   * @returns {Promise<{masks: Uint32Array, scores: Uint32Array}>}
   */
  async function holders(index, words, isSymptom) {
    const [prefix, among] = isSymptom ? [SYMPTOM_PREFIX, index.writeUps] : ["", index.all];
    const [masks, scores] = [new Uint32Array(index.manifest.count), new Uint32Array(index.manifest.count)];
    const byWord = await Promise.all(words.map((word) => index.singularAndPlural(among, prefix + longestTerm(word.written))));
    for (const [position, variants] of byWord.entries()) {
      const add = (/** @type {number} */ id, /** @type {number} */ impact) => {
        masks[id] |= 1 << position;
        scores[id] += impact;
      };
      for (const variant of variants) casebookSearch.eachPosting(variant, add);
    }
    return { masks, scores };
  }

  /**
   * @param {Word[]} words
   * @param {number[]} bits
   * @param {number} mask
   * @param {(position: number) => boolean} mayStart
   * @param {(position: number) => boolean} mayEnd
   * @returns {number}
   */
  function heaviestStretch(words, bits, mask, mayStart, mayEnd) {
    let heaviest = 0;
    /** @type {number | undefined} */
    let stretch;
    for (const [position, word] of words.entries()) {
      if ((bits[position] & ~mask) !== 0) stretch = undefined;
      else if (stretch !== undefined || mayStart(position)) stretch = (stretch ?? 0) + word.weight;
      if (mayEnd(position + 1)) heaviest = Math.max(heaviest, stretch ?? 0);
    }
    return heaviest;
  }

  const itemLine = (/** @type {string} */ text, /** @type {ItemLine["source"]} */ source) => ({ text, lower: text.toLowerCase(), source });

  /**
   * An item's lines, as in error_match.rs.
   * @param {Item} item
   * @param {ItemSection[]} sections
   * @returns {ItemLine[]}
   */
  function passagesOf({ title, number }, sections) {
    if (number !== undefined) return sections.flatMap(({ text }) => text.split("\n")).map((line) => itemLine(line, "message"));
    const [passages, pairs] = [[itemLine(title, "article")], /** @type {ItemLine[]} */ ([])];
    for (const { text } of sections) {
      const isSymptom = text.startsWith(SYMPTOMS_LABEL);
      const lines = (isSymptom ? text.slice(SYMPTOMS_LABEL.length) : text).split("\n");
      for (const [position, line] of lines.entries()) {
        passages.push(itemLine(line, isSymptom ? "symptom" : "article"));
        if (position > 0 && !isSymptom) pairs.push(itemLine(`${lines[position - 1]} ${line}`, "article"));
      }
    }
    return passages.concat(pairs);
  }

  /**
   * @param {Parser} parser
   * @param {SoughtLine} sought
   * @param {ItemLine[]} passages
   * @returns {{rank: number[], text: string, firstWord: string} | undefined}
   */
  function bestMatch(parser, sought, passages) {
    const words = message(sought.line);
    const needed = Math.min(weight(words), ENOUGH);
    let best;
    for (const { text, lower, source } of passages) {
      if (weight(words.filter((word) => lower.includes(word.key))) < needed) continue;
      const known = parser.line(text);
      const likeness = compare(sought, known, source);
      if (!likeness) continue;
      const rank = [likeness.weight, Number(source === "symptom"), Number(likeness.isWhole)];
      if (!best || descending(rank, best.rank) < 0) best = { rank, text, firstWord: known.words[likeness.start].written };
    }
    return best;
  }

  /**
   * @param {string} text
   * @param {string} firstWord
   * @param {TextWindow} size
   * @returns {string}
   */
  function excerpt(text, firstWord, size) {
    const line = text.split(/[ \p{Cc}]/u).filter(Boolean).join(" ");
    const isLong = [...line].length > size.length;
    const [start, end] = casebookSearchText.windowIn(line, isLong ? Math.max(0, line.indexOf(firstWord)) : 0, size);
    return (start > 0 ? "…" : "") + line.slice(start, end).trim() + (end < line.length ? "…" : "");
  }

  /** Answers questions about one site, as mod.rs does. */
  class Recall {
    /** @param {SearchIndex} index */
    constructor(index) {
      this.index = index;
      this.parser = new Parser(index.manifest.recall.grammar);
    }

    /**
     * @param {Question} question
     * @param {number} budget The most items to read. A question that needs more gets no answer at all.
     * @returns {Promise<RecallAnswer | undefined>}
     */
    async answer(question, budget) {
      const ids = (await candidates(this.index, question)).filter((id) => this.index.typeOf(id) !== "hypothesis");
      if (ids.length > budget) return undefined;
      const citing = await Promise.all(ids.map((id) => this.articlesOf(id)));
      const writtenUp = ids.filter((_, position) => citing[position].length > 0).slice(0, MOST_READ);
      const uncited = ids.filter((_, position) => citing[position].length === 0).slice(0, MOST_UNCITED_READ);
      const [inCases, inMessages] = await Promise.all([this.read(question, writtenUp), this.read(question, uncited)]);
      const withSequels = inMessages.slice(0, MOST_SHOWN).map(async (found) => ({ ...found, sequel: await this.sequel(found.id) }));
      const [cases, messages] = await Promise.all([this.bestArticles(inCases), Promise.all(withSequels)]);
      return { cases, uncited: messages };
    }

    /**
     * What followed an uncited message, as in sequel.rs.
     * @param {number} first The message's ID.
     * @returns {Promise<Sequel | undefined>}
     */
    async sequel(first) {
      const { number: firstNumber = 0, events: own = [] } = await this.index.item(first);
      const start = own.findLastIndex(({ type }) => type === "failure" || type === "prompt") + 1;
      if (start === 0) return undefined;
      let failing = own.flatMap((event) => (event.type === "failure" ? [event.job] : []));
      const edited = new Set();
      /** @type {Sequel | undefined} */
      let otherPass;
      let isSameTurn = true;
      const [, , , end] = this.index.transcriptOf(first);
      for (let id = first; id < Math.min(end, first + MOST_IN_SEQUEL); id++) {
        const { title, address, number, events = [] } = await this.index.item(id);
        if (number !== firstNumber + id - first) break;
        for (const event of events.slice(id === first ? start : 0)) {
          if (event.type === "prompt") isSameTurn = false;
          if (event.type === "failure" && failing.includes(event.job)) otherPass = undefined;
          if (event.type === "edit") edited.add(event.file);
          if (event.type !== "pass") continue;
          const sequel = { edited: [...edited], message: { title, address }, command: event.command };
          if (failing.length > 0 && failing.every((job) => event.jobs.includes(job))) return sequel;
          failing = failing.filter((job) => !event.jobs.includes(job));
          if (event.hasResult && isSameTurn && edited.size > 0) otherPass ??= sequel;
        }
      }
      return otherPass;
    }

    /**
     * The articles that cite a message, or an article itself.
     * @param {number} id
     * @returns {Promise<number[]>}
     */
    async articlesOf(id) {
      if (this.index.typeOf(id) !== "message") return [id];
      const { linksSpan } = this.index.manifest;
      return (await this.index.citingIn(Math.floor(id / linksSpan)))[id % linksSpan] ?? [];
    }

    /**
     * Those of the items that have the error, the best first.
     * @param {Question} question
     * @param {number[]} ids
     * @returns {Promise<MatchedItem[]>}
     */
    async read(question, ids) {
      const items = await Promise.all(ids.map((id) => this.index.item(id)));
      const sections = await Promise.all(items.map((item) => this.index.sections(item)));
      const found = [];
      for (const [position, id] of ids.entries()) {
        const passages = passagesOf(items[position], sections[position]);
        const { title, address, quotations } = items[position];
        const quoted = quotations.map((text) => itemLine(text, "article"));
        const matches = question.sought.flatMap((sought) => bestMatch(this.parser, sought, passages) ?? bestMatch(this.parser, sought, quoted) ?? []);
        if (matches.length === 0) continue;
        const [{ rank: [, isSymptom, isWhole], text, firstWord }] = matches;
        const matched = excerpt(text, firstWord, this.index.manifest.recall.window);
        const shared = matches.reduce((sum, { rank }) => sum + rank[0], 0);
        const context = question.context.filter((key) => passages.some(({ lower }) => lower.includes(key))).length;
        const message = this.index.typeOf(id) === "message" ? { title, address } : undefined;
        found.push({ id, merit: [shared, context, isSymptom, isWhole], matched, message });
      }
      return found.sort((a, b) => descending(a.merit, b.merit) || a.id - b.id);
    }

    /**
     * @param {MatchedItem[]} found The best first.
     * @returns {Promise<RecalledCase[]>}
     */
    async bestArticles(found) {
      /** @type {Map<number, MatchedItem>} */
      const byArticle = new Map();
      for (const evidence of found) {
        for (const id of await this.articlesOf(evidence.id)) if (!byArticle.has(id)) byArticle.set(id, evidence);
      }
      const articles = await Promise.all([...byArticle].map(async ([id, evidence]) => ({ ...evidence, ...(await this.conclusions(id)), id })));
      const spokenFor = new Set(articles.map((article) => article.incident));
      const quoting = new Set(found.map((evidence) => evidence.id));
      const rank = (/** @type {RecalledCase} */ { id, merit, superseded_by }) => [merit[0], Number(!superseded_by), ...merit, Number(quoting.has(id))];
      const ranked = articles.filter((article) => !spokenFor.has(article.url)).sort((a, b) => descending(rank(a), rank(b)) || a.id - b.id);
      return ranked.slice(0, MOST_SHOWN);
    }

    /**
     * @param {number} id
     * @returns {Promise<Conclusions>}
     */
    async conclusions(id) {
      const { starts, conclusions } = this.index.manifest.recall;
      const position = starts.findLastIndex((start) => start <= id);
      return (await this.index.file("conclusions", conclusions, position))[id - starts[position]];
    }
  }

  return { Recall };
})();
