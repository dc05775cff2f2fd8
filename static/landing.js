// Takes the reader to the very line that a link means: the words in its `q`, within the part of the
// message that its `at` names. It marks the words, and opens only the folds that hold them.
"use strict";

/* global casebookMatch */
/* exported casebookLanding */
const casebookLanding = (() => {
  /** What casebook itself says about a message, and a fold's preview of its own content. */
  const NOT_EVIDENCE = "header, .cited-in, footer, summary, p.fold, .command, .subagent-link, .hidden, .fetched";
  const LINE_BREAKS = "br, p, pre, div, li, td, th, h3, h4, h5, h6";
  /** How much of a long output to show on each side of a match. */
  const AROUND = { lines: 8, characters: 1200 };
  /** How many characters from each end of some reasoning head its fold. */
  const SUMMARY = { start: 110, end: 70 };
  /** Until the page has loaded, the browser scrolls to the address's fragment, and would undo any other scrolling. */
  const loaded = new Promise((resolve) => addEventListener("load", () => setTimeout(resolve), { once: true }));

  /**
   * The text of some messages, and where each of their text nodes starts in it.
   * @param {Element[]} messages
   * @returns {{text: string, pieces: {node: Text, start: number}[]}}
   */
  function read(messages) {
    let text = "";
    const pieces = [];
    const filter = (/** @type {Node} */ node) => (node instanceof Element && node.matches(NOT_EVIDENCE) ? NodeFilter.FILTER_REJECT : NodeFilter.FILTER_ACCEPT);
    for (const message of messages) {
      const walker = document.createTreeWalker(message, NodeFilter.SHOW_ELEMENT | NodeFilter.SHOW_TEXT, filter);
      for (let node = walker.nextNode(); node; node = walker.nextNode()) {
        if (node instanceof Text) {
          pieces.push({ node, start: text.length });
          text += node.data;
        } else if (node instanceof Element && node.matches(LINE_BREAKS)) {
          text += "\n";
        }
      }
    }
    return { text, pieces };
  }

  /**
   * Marks stretches of the text that `pieces` make up, and gives the first mark.
   * @param {{node: Text, start: number}[]} pieces
   * @param {Stretch[]} stretches
   * @returns {HTMLElement | undefined}
   */
  function mark(pieces, stretches) {
    let first;
    // From the end, since a mark cuts off the rest of its node.
    for (const stretch of [...stretches].reverse()) {
      for (const { node, start } of [...pieces].reverse()) {
        const [from, to] = [Math.max(0, stretch.start - start), Math.min(node.length, stretch.end - start)];
        if (from >= to || node.data.slice(from, to) === "\n") continue;
        const range = new Range();
        range.setStart(node, from);
        range.setEnd(node, to);
        first = document.createElement("mark");
        range.surroundContents(first);
      }
    }
    return first;
  }

  /** The last file to be asked of the disk. They all answer under one name, so they take turns. @type {Promise<string>} */
  let lastLoad = Promise.resolve("");

  /**
   * The text of one of the site's files. A page opened from disk gets it from a script that lies beside it.
   * @param {string} address
   * @returns {Promise<string>}
   */
  async function fetchText(address) {
    const load = () => casebook.load(`${address}.js`, "text");
    if (location.protocol === "file:") return (lastLoad = lastLoad.then(load, load));
    const response = await fetch(address);
    if (!response.ok) throw new Error(`cannot load ${address}`);
    return response.text();
  }

  /**
   * Puts the lines around a match into the fold that leaves them out, and gives the first mark.
   * @param {HTMLAnchorElement} link
   * @param {string} text
   * @param {Stretch[]} stretches
   * @returns {HTMLElement | undefined}
   */
  function showPart(link, text, stretches) {
    const [from, to] = [stretches[0].start, stretches[stretches.length - 1].end];
    const before = text.slice(Math.max(0, from - AROUND.characters), from).split("\n").slice(-AROUND.lines - 1).join("\n");
    const after = text.slice(to, to + AROUND.characters).split("\n").slice(0, AROUND.lines + 1).join("\n");
    const start = from - before.length;
    const node = new Text(text.slice(start, to + after.length));
    const line = text.slice(0, start).split("\n").length;

    const part = Object.assign(document.createElement("div"), { className: "fetched" });
    part.append(Object.assign(document.createElement("p"), { className: "fold", textContent: `From line ${line.toLocaleString("en")}` }));
    part.appendChild(document.createElement("pre")).append(node);
    link.parentElement?.before(part);
    return mark([{ node, start }], stretches);
  }

  /**
   * Marks the words where they are on the page, unless a long output has them better.
   * @param {Element[]} messages
   * @param {string} query
   * @param {string} after
   * @returns {Promise<HTMLElement | undefined>}
   */
  async function markWords(messages, query, after) {
    const { text, pieces } = read(messages);
    const onPage = casebookMatch.find(text, query, after);
    let score = onPage?.score ?? 0;
    let show = () => onPage && mark(pieces, onPage.stretches);
    for (const link of messages.flatMap((message) => casebook.all("p.fold > a", HTMLAnchorElement, message))) {
      if (score === casebookMatch.EXACT) break;
      const whole = await fetchText(link.href).catch(() => "");
      const match = casebookMatch.find(whole, query, after);
      if (!match || match.score <= score) continue;
      score = match.score;
      show = () => showPart(link, whole, match.stretches);
    }
    return show();
  }

  /**
   * Takes away the marks of the last landing.
   * @param {ParentNode} within
   * @returns {void}
   */
  function clear(within) {
    for (const part of within.querySelectorAll(".message .fetched")) part.remove();
    for (const old of within.querySelectorAll(".message mark")) old.replaceWith(...old.childNodes);
    for (const message of within.querySelectorAll(".has-match")) message.classList.remove("has-match");
  }

  /**
   * The part of a message that a link's `at` names.
   * @param {Element} message
   * @param {string} at `failure`, `call-N` or `output-N`.
   * @returns {Element | undefined}
   */
  function partAt(message, at) {
    if (at === "failure") return message.querySelector(".tool.failed, .failure") ?? undefined;
    const [, kind, position] = /^(call|output)-(\d+)$/.exec(at) ?? [];
    const call = casebook.all(".tool", Element, message)[Number(position) - 1];
    return (kind === "output" && call?.querySelector(".output")) || call;
  }

  /**
   * Finds the place in some messages that a link's query means, and unfolds it.
   * @param {Element[]} messages
   * @param {URLSearchParams} query
   * @returns {Promise<Element | undefined>}
   */
  async function reveal(messages, query) {
    const words = query.get("q");
    const part = partAt(messages[0], query.get("at") ?? "");
    const marked = words ? await markWords(part ? [part] : messages, words, query.get("after") ?? "") : undefined;
    const place = marked ?? part?.closest(".tool") ?? part;
    if (!place) return undefined;
    for (let fold = place.closest("details"); fold; fold = fold.parentElement?.closest("details") ?? null) fold.open = true;
    place.closest(".message")?.classList.add("has-match");
    place.dispatchEvent(new Event("casebook-reveal", { bubbles: true }));
    return place;
  }

  /**
   * Shows a place with the head of its message if both fit in `height`, and otherwise alone.
   * @param {Element} place
   * @param {number} height
   * @returns {void}
   */
  function scrollToPlace(place, height) {
    const message = place.closest(".message") ?? place;
    const depth = place.getBoundingClientRect().top - message.getBoundingClientRect().top;
    if (depth < height / 3) message.scrollIntoView();
    else place.scrollIntoView({ block: place.matches("mark") ? "center" : "start" });
    // A line of code may be too long for its box.
    if (place.matches("mark")) place.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  document.addEventListener("casebook-land", async (event) => {
    clear(document);
    const query = new URLSearchParams(location.search);
    if (!query.get("q") && !query.has("at")) return;
    event.preventDefault();
    const scrolls = event instanceof CustomEvent && event.detail.scrolls;
    const linked = casebook.all(".messages > .linked", HTMLElement);
    const address = location.href;
    const place = await reveal(linked, query);
    await loaded;
    if (scrolls && location.href === address) scrollToPlace(place ?? linked[0], innerHeight);
  });

  /**
   * Takes a reader who comes to an article from a search to the words, within the section that the address names.
   * @returns {Promise<void>}
   */
  async function landInArticle() {
    const query = new URLSearchParams(location.search);
    const prose = casebook.all("main .prose", Element);
    if (!query.get("q") || prose.length === 0) return;
    await loaded;
    const target = document.querySelector(":target");
    const section = target ? [target] : prose;
    if (target?.parentElement?.matches(".prose")) {
      for (let next = target.nextElementSibling; next && !next.matches("h1, h2, h3, h4, h5, h6"); next = next.nextElementSibling) section.push(next);
    }
    const place = await reveal(section, query);
    const [arrival] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
    if (place && arrival?.type === "navigate" && place.getBoundingClientRect().bottom > (innerHeight * 3) / 4) place.scrollIntoView({ block: "center" });
  }

  /**
   * Heads each fold of reasoning with its first and last words, which a page then need not hold twice.
   * @param {ParentNode} within
   * @returns {void}
   */
  function sumUpReasoning(within) {
    for (const summary of within.querySelectorAll(".aside > summary:has(+ .text):not(:has(span))")) {
      const text = (summary.nextElementSibling?.textContent ?? "").replace(/\s+/g, " ").trim();
      // A word that is cut goes, unless it is long, as in a language with no spaces.
      const start = text.slice(0, SUMMARY.start).replace(/ \S{0,20}$|\p{Surrogate}$/u, "");
      const end = text.slice(-SUMMARY.end).replace(/^\S{0,20} |^\p{Surrogate}/u, "");
      const words = text.length > SUMMARY.start + SUMMARY.end ? `${start}… ${end}` : text;
      summary.append(" ", Object.assign(document.createElement("span"), { textContent: words }));
    }
  }

  sumUpReasoning(document);
  document.addEventListener("casebook-copied", (event) => event instanceof CustomEvent && sumUpReasoning(event.detail));
  landInArticle();
  return { fetchText, reveal, scrollToPlace };
})();
