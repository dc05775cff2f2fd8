// The search form and its results, on the search page or in a dialog over another. Nothing of the
// index is fetched until one of those is opened.
"use strict";

/* global casebookSearch, casebookRanking, casebookSearchForm, casebookRecallPanel */
(() => {
  /** @typedef {{index: SearchIndex, recall: ReturnType<typeof casebookRecallPanel>}} Opened */
  /** @typedef {{asked: string, count: number, followed: string, top: number}} Place The link that the reader followed, and where it was in the window. */

  const BATCH = 15;
  /** A pause this long in the typing starts a search. */
  const PAUSE = 120;
  /** A search that takes longer than this says so, and shows what it has. */
  const PATIENCE = 400;
  /** This much of a query is enough to find its line, and no host refuses an address for it. */
  const LONGEST_IN_LINK = 400;
  const form = casebook.one("#casebook-search", HTMLFormElement);
  const box = casebook.one("#casebook-query", HTMLInputElement);
  const list = casebook.one("#casebook-results", HTMLElement);
  const status = casebook.one("#casebook-status", HTMLElement);
  const more = casebook.one("#casebook-more", HTMLButtonElement);
  const blank = casebook.one("#casebook-result", HTMLTemplateElement);
  const dialog = form.closest("dialog");
  const scroller = dialog ?? document.documentElement;
  const load = (/** @type {string} */ name) => casebook.load(`search/${name}.js`, name);

  /** @type {Promise<Opened> | undefined} */
  let opened;
  /** Whether the index has failed, or may no longer be the site's. */
  let isStale = false;
  /** What the list shows, and how many of its hits are there so far. @type {{index: SearchIndex, results: Results, count: number} | undefined} */
  let listed;
  /** Counts searches, so that one which was overtaken shows nothing. */
  let latest = 0;
  /** The last search whose final results have begun to show. */
  let answered = 0;
  /** The last search for which recall has answered and the results are listed. */
  let settled = 0;
  /** Whether Enter was pressed before that. */
  let opensFirst = false;
  const asked = casebookSearchForm(form, box, () => search());

  /**
   * @param {string} name
   * @param {string[][]} choices Each a value and its label.
   * @returns {void}
   */
  function offer(name, choices) {
    const select = casebook.one(`[name=${name}]`, HTMLSelectElement, form);
    const wanted = select.value;
    select.replaceChildren(select.options[0], ...choices.map(([value, label]) => new Option(label, value)));
    const known = [...select.options].find((option) => option.value === wanted.toLowerCase());
    (known ?? select.appendChild(new Option(wanted, wanted))).selected = true;
  }

  /**
   * @param {boolean} asksHost Whether to ask which index the site has now.
   * @returns {Promise<Opened>}
   */
  async function openIndex(asksHost) {
    if (asksHost && location.protocol !== "file:") {
      const page = await (await fetch(casebook.href("search/"), { cache: "reload" })).text();
      form.dataset.manifest = casebook.one("#casebook-search", HTMLElement, new DOMParser().parseFromString(page, "text/html")).dataset.manifest;
    }
    /** @type {Manifest} */
    const manifest = await load(`manifest.${form.dataset.manifest}`);
    offer("tag", manifest.tags);
    offer("transcript", manifest.transcripts.map(([name]) => [name, name]));
    const index = new casebookSearch.Index(manifest, load);
    return { index, recall: casebookRecallPanel(index) };
  }

  /**
   * @param {NonNullable<typeof listed>} listing
   * @param {Hit} hit
   * @param {boolean} isResumed Whether the reader has come back to the list, which then must not move.
   * @returns {Promise<Node>}
   */
  async function item({ index, results }, { id, through, isPartial }, isResumed) {
    const [found, type] = [await index.item(id), index.typeOf(id)];
    // A write-up's text says which section to link to. A page of messages is large, so it waits for its result to be seen.
    const snippet = type === "message" && !isResumed ? undefined : await index.snippet(found, results);
    const url = new URL(casebook.href(snippet?.anchor ? `${found.address}#${snippet.anchor}` : found.address));
    // The page takes the reader on to the words.
    if (type === "message" || (snippet?.isInText && type !== "hypothesis")) url.searchParams.set("q", results.text.slice(0, LONGEST_IN_LINK));
    const node = /** @type {DocumentFragment} */ (blank.content.cloneNode(true));
    const title = found.author ? `${found.title}, by ${found.author}` : found.title;
    Object.assign(casebook.one("a", HTMLAnchorElement, node), { href: url.href, textContent: title });
    casebook.one(".badge", HTMLElement, node).textContent = type;
    if (isPartial) casebook.one(".badge", HTMLElement, node).after(" ", Object.assign(document.createElement("small"), { textContent: "closest" }));
    casebook.one("li", HTMLElement, node).dataset.type = type;
    const text = casebook.one("p", HTMLElement, node);
    const note = `Cites a message that ${isPartial ? "has some of the words" : "matches"}. `;
    if (through !== undefined) text.append(Object.assign(document.createElement("em"), { textContent: note }));
    if (snippet) text.append(...marked(snippet));
    else fillWhenSeen(text, () => index.snippet(found, results));
    return node;
  }

  /**
   * @param {Snippet} snippet
   * @returns {(Node | string)[]}
   */
  function marked({ pieces }) {
    return pieces.map(([piece, isMatch]) => (isMatch ? Object.assign(document.createElement("mark"), { textContent: piece }) : piece));
  }

  /**
   * @param {HTMLElement} text
   * @param {() => Promise<Snippet>} cut
   * @returns {void}
   */
  function fillWhenSeen(text, cut) {
    text.setAttribute("aria-busy", "true");
    const observer = new IntersectionObserver(async (changes) => {
      if (!changes.some(({ isIntersecting }) => isIntersecting)) return;
      observer.disconnect();
      await cut().then((snippet) => text.append(...marked(snippet)), () => text.isConnected && fail());
      text.removeAttribute("aria-busy");
    });
    observer.observe(text);
  }

  /**
   * The heading of the group that starts at a position in the results, if one does.
   * @param {NonNullable<typeof listed>} listing
   * @param {number} position
   * @returns {string | undefined}
   */
  function heading({ index, results: { hits } }, position) {
    const isMessage = (/** @type {Hit} */ hit) => hit.id >= index.messages.start;
    const hit = hits[position];
    if (position > 0 && isMessage(hit) === isMessage(hits[position - 1])) return undefined;
    if (!isMessage(hit)) return hits.every((other) => isMessage(other) || other.isPartial) ? "Closest write-ups" : "Write-ups";
    if (position === 0 && !hits.every(isMessage)) return "Messages with these words together";
    return hit.isPartial ? "Closest messages" : "Messages";
  }

  /**
   * Shows the next results. The first is shown before the text of the others is asked for.
   * @param {number} [count] How many a reader who has come back had before.
   * @returns {Promise<void>}
   */
  async function showMore(count) {
    const listing = listed;
    if (!listing) return;
    more.hidden = true;
    const hits = listing.results.hits.slice(listing.count, listing.count + (count ?? BATCH));
    for (const batch of [hits.slice(0, 1), hits.slice(1)]) {
      const items = batch.map((hit) => item(listing, hit, count !== undefined));
      // The first failure is reported, and the rest are never awaited.
      Promise.allSettled(items);
      for (const pending of items) {
        const node = await pending;
        if (listing !== listed) return;
        const textContent = heading(listing, listing.count++);
        if (textContent) list.append(Object.assign(document.createElement("h2"), { textContent }), document.createElement("ol"));
        list.lastElementChild?.append(node);
      }
    }
    more.hidden = answered !== latest || listing.count >= listing.results.hits.length;
  }

  /**
   * @param {SearchIndex} index
   * @param {Results} results
   * @param {number} [count]
   * @returns {Promise<void>}
   */
  function show(index, results, count) {
    listed = { index, results, count: 0 };
    list.replaceChildren();
    return showMore(count);
  }

  /**
   * @param {Results} results
   * @param {boolean} isFiltered
   * @returns {string}
   */
  function summary({ hits, total, text, respellings }, isFiltered) {
    if (!text) return "Type a word or an identifier, describe a problem, or paste an error.";
    if (total === 0) return isFiltered ? "Nothing matches with these filters." : "Nothing matches.";
    const sentences = respellings.map(({ typed, searched }) => `Nothing has “${typed}”, so these are for “${searched}”.`);
    if (hits.every(({ isPartial }) => isPartial)) {
      sentences.push(`Nothing${isFiltered ? " with these filters" : ""} has all of those words. These are the closest partial matches.`);
    }
    return sentences.join(" ") || `${total.toLocaleString("en")} ${total === 1 ? "result" : "results"}`;
  }

  /**
   * Opens the first of recall's answers, or else the first result. For an error that no case has, a result may
   * be about anything, so the reader must choose it.
   * @returns {void}
   */
  function openFirst() {
    const [answer] = casebook.all(".recall:not([hidden]) :is(h3, li) > a", HTMLAnchorElement);
    if (answer) answer.click();
    else if (!document.querySelector(".recall:not([hidden])")) list.querySelector("a")?.click();
  }

  /**
   * Answers what is in the form, unless a later search overtakes this one.
   * @param {number} own This search's count.
   * @param {number} [count] How many results to show.
   * @returns {Promise<void>}
   */
  async function answer(own, count) {
    if (!opened || isStale) {
      status.textContent = "Loading the index…";
      opened = openIndex(isStale);
      isStale = false;
    }
    const { index, recall } = await opened;
    if (own !== latest) return;
    recall.withdraw();
    status.textContent = "Searching…";
    if (own > 1) await new Promise((resolve) => setTimeout(resolve, PAUSE));
    if (own !== latest) return;

    const { text, isPasted, ...filters } = asked();
    const isWanted = () => own === latest;
    let timer = 0;
    const onDraft = (/** @type {Results} */ results) => {
      timer = setTimeout(() => {
        if (!isWanted()) return;
        status.textContent = "Looking for these words together…";
        // The search needs the same files, and reports their failure.
        show(index, results).catch(() => {});
      }, PATIENCE);
    };
    const results = await casebookRanking.search(index, recall.errorLine(text), filters, { onDraft, isWanted }).finally(() => clearTimeout(timer));
    if (!isWanted()) return;
    answered = own;
    status.textContent = summary(results, Object.values(filters).some(Boolean));
    const finish = () => isWanted() && list.removeAttribute("aria-busy");
    await Promise.all([show(index, results, count).then(finish), recall.answer(text, isPasted)]);
    if (!isWanted()) return;
    settled = own;
    if (opensFirst) openFirst();
  }

  /** @returns {void} */
  function fail() {
    isStale = true;
    opensFirst = false;
    status.textContent = "The search index could not be loaded. The site may have been updated: press Enter to try again, or reload the page.";
    list.removeAttribute("aria-busy");
    list.classList.add("stale");
  }

  /**
   * @param {number} [count] How many results to show.
   * @returns {Promise<void>}
   */
  async function search(count) {
    const own = ++latest;
    opensFirst = false;
    list.setAttribute("aria-busy", "true");
    list.classList.remove("stale");
    await answer(own, count).catch(() => own === latest && fail());
  }

  /**
   * Searches again for a reader who has come back, and puts them where they were.
   * @param {Place} place
   * @returns {Promise<void>}
   */
  async function resume({ count, followed, top }) {
    const own = latest + 1;
    await search(Math.max(BATCH, count));
    if (own !== latest) return;
    const link = casebook.all("a", HTMLAnchorElement, scroller).find(({ href }) => href === followed);
    if (!link) return;
    link.focus({ preventScroll: true });
    scroller.scrollTop += link.getBoundingClientRect().top - top;
  }

  /** @type {Place | undefined} */
  const place = history.state?.search?.place;
  if (place?.asked === JSON.stringify(asked())) resume(place);
  else search();
  more.addEventListener("click", () => showMore().catch(fail));

  (dialog ?? document).addEventListener("click", ({ target }) => {
    const link = target instanceof Element ? target.closest("a") : null;
    if (!link) return;
    /** @type {Place} */
    const left = { asked: JSON.stringify(asked()), count: listed?.count ?? 0, followed: link.href, top: link.getBoundingClientRect().top };
    history.replaceState({ ...history.state, search: { ...history.state?.search, place: left } }, "");
  });

  // `casebook serve` says so, and leaves the page alone.
  document.addEventListener("casebook-updated", () => {
    isStale = true;
    if (!box.value || answered !== latest) return;
    status.textContent = "The site has changed. Press Enter to search it again.";
    list.classList.add("stale");
  });

  document.addEventListener("keydown", (event) => {
    const stops = [box, ...casebook.all(".recall:not([hidden]) :is(h3, li) > a, #casebook-results a", HTMLAnchorElement)];
    const current = stops.findIndex((stop) => stop === document.activeElement);
    if (current < 0 || event.isComposing) return;
    if (event.key === "ArrowDown" || event.key === "ArrowUp") {
      event.preventDefault();
      stops[current + (event.key === "ArrowDown" ? 1 : -1)]?.focus();
      if (current >= stops.length - 2 && !more.hidden) more.click();
    } else if (event.key === "Enter" && current === 0) {
      if (list.matches(".stale")) search();
      // What is listed may still be for an earlier query.
      else if (settled !== latest) opensFirst = true;
      else openFirst();
    } else if (event.key === "Escape" && current > 0) {
      event.preventDefault();
      box.focus();
    }
  });
})();
