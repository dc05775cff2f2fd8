// The search form and its results, on the search page or in a dialog over another. Nothing of the
// index is fetched until one of those is opened.
"use strict";

/* global casebookSearch, casebookRecallPanel */
(() => {
  /** @typedef {{index: SearchIndex, recall: ReturnType<typeof casebookRecallPanel>}} Opened */
  /** @typedef {{fields: string, count: number, scrolled: number, followed: string}} Place Where the reader was when they followed a result. */

  const BATCH = 15;
  /** A pause this long in the typing starts a search. */
  const PAUSE = 120;
  /** A search that takes longer than this says so, and shows what it has. */
  const PATIENCE = 400;
  /** This much of a query is enough to find its line, and no host refuses an address for it. */
  const LONGEST_IN_LINK = 400;
  const form = casebook.one("#casebook-search", HTMLFormElement);
  const box = casebook.one("#casebook-query", HTMLInputElement);
  const list = casebook.one("#casebook-results", HTMLOListElement);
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
  /** What the list shows. @type {{index: SearchIndex, results: Results, query: string} | undefined} */
  let listed;
  /** Counts searches, so that one which was overtaken shows nothing. */
  let latest = 0;
  /** The last search whose final results have begun to show. */
  let answered = 0;
  let opensFirst = false;

  /** The last text to be linked or pasted. The box drops its line breaks, and recall, which needs them, starts only with the index. */
  let pasted = new URLSearchParams(dialog ? "" : location.search).get("q") ?? "";
  box.addEventListener("paste", (event) => (pasted = event.clipboardData?.getData("text/plain") ?? ""));
  box.addEventListener("casebook-pasted", (event) => event instanceof CustomEvent && (pasted = event.detail));

  /** @returns {URLSearchParams} */
  const fields = () => new URLSearchParams([...new FormData(form)].map(([name, value]) => [name, String(value).trim()]));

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
    const recall = casebookRecallPanel(index, box);
    if (pasted.includes("\n")) box.dispatchEvent(new InputEvent("beforeinput", { data: pasted }));
    return { index, recall };
  }

  /**
   * @param {NonNullable<typeof listed>} listing
   * @param {Hit} hit
   * @returns {Promise<Node>}
   */
  async function item({ index, results, query }, { id, through }) {
    const found = await index.describe(id, results.terms, results.phrase);
    const url = new URL(casebook.href(found.address));
    // The page takes the reader on to the words.
    if (found.isInText && found.type !== "hypothesis") url.searchParams.set("q", query.slice(0, LONGEST_IN_LINK));
    const node = /** @type {DocumentFragment} */ (blank.content.cloneNode(true));
    Object.assign(casebook.one("a", HTMLAnchorElement, node), { href: url.href, textContent: found.title });
    casebook.one(".badge", HTMLElement, node).textContent = found.type;
    casebook.one("li", HTMLElement, node).dataset.type = found.type;
    const text = casebook.one("p", HTMLElement, node);
    if (through !== undefined) text.append(Object.assign(document.createElement("em"), { textContent: "Cites a message that matches. " }));
    text.append(...found.snippet.map(([piece, isMatch]) => (isMatch ? Object.assign(document.createElement("mark"), { textContent: piece }) : piece)));
    return node;
  }

  /**
   * Shows the next results. The first is shown before the text of the others is asked for.
   * @param {number} [count]
   * @returns {Promise<void>}
   */
  async function showMore(count = BATCH) {
    const listing = listed;
    if (!listing) return;
    more.hidden = true;
    const hits = listing.results.hits.slice(list.childElementCount, list.childElementCount + count);
    for (const group of [hits.slice(0, 1), hits.slice(1)]) {
      const items = group.map((hit) => item(listing, hit));
      // The first failure is reported, and the rest are never awaited.
      Promise.allSettled(items);
      for (const pending of items) {
        const node = await pending;
        if (listing !== listed) return;
        list.append(node);
        // The list is still finished, for a reader who comes back to it.
        if (opensFirst && answered === latest) {
          opensFirst = false;
          list.querySelector("a")?.click();
        }
      }
    }
    more.hidden = answered !== latest || list.childElementCount >= listing.results.hits.length;
  }

  /**
   * @param {NonNullable<typeof listed>} listing
   * @param {number} [count]
   * @returns {Promise<void>}
   */
  function show(listing, count) {
    listed = listing;
    list.replaceChildren();
    return showMore(count);
  }

  /**
   * @param {Results} results
   * @param {string} query
   * @param {boolean} isFiltered
   * @returns {string}
   */
  function summary({ total, isPartial }, query, isFiltered) {
    if (!query) return "Type a word or an identifier, or paste a whole line of an error.";
    if (total === 0) return isFiltered ? "Nothing matches with these filters." : "Nothing matches.";
    if (isPartial) return `Nothing${isFiltered ? " with these filters" : ""} has all of those words. These are the best partial matches.`;
    return `${total.toLocaleString("en")} ${total === 1 ? "result" : "results"}`;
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

    const [query, type, tag, transcript] = ["q", "type", "tag", "transcript"].map((name) => fields().get(name) ?? "");
    const isWanted = () => own === latest;
    let timer = 0;
    const onDraft = (/** @type {Results} */ results) => {
      timer = setTimeout(() => {
        if (!isWanted()) return;
        status.textContent = "Looking for these words together…";
        // The search needs the same files, and reports their failure.
        show({ index, results, query }).catch(() => {});
      }, PATIENCE);
    };
    const results = await index.search(query, { type, tag, transcript }, { onDraft, isWanted }).finally(() => clearTimeout(timer));
    if (!isWanted()) return;
    answered = own;
    status.textContent = summary(results, query, Boolean(type || tag || transcript));
    const finish = () => isWanted() && list.removeAttribute("aria-busy");
    await Promise.all([show({ index, results, query }, count).then(finish), recall.answer()]);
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
  async function resume({ count, scrolled, followed }) {
    const own = latest + 1;
    await search(Math.max(BATCH, count));
    if (own !== latest) return;
    casebook.all("a", HTMLAnchorElement, list).find((link) => link.href === followed)?.focus({ preventScroll: true });
    scroller.scrollTop = scrolled;
  }

  /** @type {Place | undefined} */
  const place = history.state?.search;
  if (dialog) {
    // The address belongs to the page underneath.
    for (const [name, value] of new URLSearchParams(place?.fields)) {
      const field = form.elements.namedItem(name);
      if (field instanceof HTMLInputElement) field.value ||= value;
      else if (field instanceof HTMLSelectElement && value) ([...field.options].find((option) => option.value === value) ?? field.appendChild(new Option(value, value))).selected = true;
    }
    form.addEventListener("submit", (event) => event.preventDefault());
  } else {
    casebook.bindToAddress(form, () => {});
  }
  form.addEventListener("input", () => search());
  if (place?.fields === String(fields())) resume(place);
  else search();
  more.addEventListener("click", () => showMore().catch(fail));

  (dialog ?? document).addEventListener("click", ({ target }) => {
    const link = target instanceof Element ? target.closest("a") : null;
    if (!link) return;
    /** @type {Place} */
    const left = { fields: String(fields()), count: list.childElementCount, scrolled: scroller.scrollTop, followed: link.href };
    history.replaceState({ ...history.state, search: left }, "");
  });

  // `casebook serve` says so, and leaves the page alone.
  document.addEventListener("casebook-updated", () => {
    isStale = true;
    if (!box.value || answered !== latest) return;
    status.textContent = "The site has changed. Press Enter to search it again.";
    list.classList.add("stale");
  });

  document.addEventListener("keydown", (event) => {
    const stops = [box, ...casebook.all(".recall:not([hidden]) h3 a, #casebook-results a", HTMLAnchorElement)];
    const current = stops.findIndex((stop) => stop === document.activeElement);
    if (current < 0 || event.isComposing) return;
    if (event.key === "ArrowDown" || event.key === "ArrowUp") {
      event.preventDefault();
      stops[current + (event.key === "ArrowDown" ? 1 : -1)]?.focus();
      if (current >= stops.length - 2 && !more.hidden) more.click();
    } else if (event.key === "Enter" && current === 0) {
      if (list.matches(".stale")) search();
      // What is listed may still be for an earlier query.
      else if (answered !== latest || list.childElementCount === 0) opensFirst = true;
      else stops[1]?.click();
    } else if (event.key === "Escape" && current > 0) {
      event.preventDefault();
      box.focus();
    }
  });
})();
