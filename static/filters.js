// Filters the cases and incidents of the whole archive by tag, status, author and date.
"use strict";

(async () => {
  /** @typedef {"tag" | "status" | "author"} Facet */
  /** @typedef {Record<Facet, string[]> & {section: string, own_tags?: string[], date: string | null, unresolved: boolean, html: string}} Card */

  /** @type {Facet[]} */
  const FACETS = ["tag", "status", "author"];
  /** A choice of status that stands for many. */
  const NOT_RESOLVED = "not resolved";
  const FOLDER = "catalogue/";
  const BATCH = 40;

  const form = document.getElementById("casebook-filters");
  if (!(form instanceof HTMLFormElement)) return;
  const results = casebook.one("#casebook-filtered", HTMLElement);
  const list = casebook.one(".cards", HTMLElement, results);
  const more = casebook.one("button", HTMLButtonElement, results);
  const tally = casebook.one("output", HTMLOutputElement, form);
  const { section = "", tag = "" } = form.dataset;

  /** @type {Promise<Card[]> | undefined} */
  let cards;
  /** @type {Card[]} */
  let matches = [];
  /** @type {URLSearchParams | undefined} */
  let latest;
  /** Where the reader was when they left. The browser cannot go back there until the cards have loaded. @type {{shown: number, y: number} | undefined} */
  let place = history.state?.filtered;

  /** @returns {Promise<Card[]>} */
  async function loadCards() {
    const files = choices.files.map((address) => casebook.load(address, address.slice(FOLDER.length, -".js".length)));
    return (await Promise.all(files)).flat();
  }

  /**
   * @param {number} count
   * @returns {void}
   */
  function showMore(count) {
    // The markup is casebook's own, and was escaped when the site was built.
    const batch = document.createElement("template");
    batch.innerHTML = matches.slice(list.childElementCount, list.childElementCount + count).map((card) => card.html).join("");
    for (const link of casebook.all("a[href]", HTMLAnchorElement, batch.content)) {
      link.href = new URL(link.getAttribute("href") ?? "", casebook.href(FOLDER)).href;
    }
    list.append(batch.content);
    more.hidden = list.childElementCount >= matches.length;
  }

  /**
   * Whether a card passes one filter. One with no date is in no range of dates.
   * @param {Card} card
   * @param {Facet | "from" | "to"} filter
   * @param {string} value
   * @returns {boolean}
   */
  function passes(card, filter, value) {
    if (filter === "from") return card.date !== null && card.date >= value;
    if (filter === "to") return card.date !== null && card.date <= value;
    return filter === "status" && value === NOT_RESOLVED ? card.unresolved : card[filter].includes(value);
  }

  /**
   * @param {URLSearchParams} state
   * @returns {Promise<void>}
   */
  async function apply(state) {
    latest = state;
    const chosen = /** @type {const} */ ([...FACETS, "from", "to"]).filter((filter) => state.has(filter));
    /** @type {Card[]} */
    const loaded = chosen.length === 0 ? [] : await (cards ??= loadCards());
    if (state !== latest) return;
    const isOnThisList = (/** @type {Card} */ card) => (tag ? (card.own_tags ?? card.tag).includes(tag) : !section || card.section === section);
    matches = loaded.filter((card) => isOnThisList(card) && chosen.every((filter) => passes(card, filter, state.get(filter) ?? "")));
    list.replaceChildren();
    showMore(Math.max(BATCH, place?.shown ?? 0));
    results.hidden = chosen.length === 0;
    casebook.one("#casebook-unfiltered", HTMLElement).hidden = !results.hidden;
    casebook.one("#casebook-filters [type=reset]", HTMLElement).hidden = results.hidden;
    casebook.one(".empty", HTMLElement, results).hidden = matches.length > 0;
    tally.value = results.hidden ? "" : `${matches.length} found`;
    if (place && !results.hidden) scrollTo(0, place.y);
    place = undefined;
  }

  /** @type {Partial<Record<Facet, [string, string][]>> & {files: string[]}} */
  const choices = await casebook.load(`${FOLDER}facets.js`, "facets");
  for (const facet of FACETS) {
    const select = casebook.one(`[name=${facet}]`, HTMLSelectElement, form);
    if (facet === "status") select.append(new Option("Not resolved", NOT_RESOLVED));
    const own = (choices[facet] ?? []).filter(([value]) => facet !== "status" || value !== NOT_RESOLVED);
    select.append(...own.map(([value, label]) => new Option(label, value)));
    select.disabled = select.length === 1;
  }
  more.addEventListener("click", () => showMore(BATCH));
  const keepPlace = () => history.replaceState({ ...history.state, filtered: { shown: list.childElementCount, y: scrollY } }, "");
  results.addEventListener("click", keepPlace);
  addEventListener("scrollend", keepPlace);
  casebook.bindToAddress(form, (state) =>
    apply(state).catch(() => {
      cards = undefined;
      tally.value = "The list could not be loaded.";
    }),
  );
})();
