// Opens search in a dialog over the current page. The dialog is filled from the search page itself,
// so a site's own `search.html` is the one that shows, and no other page changes with the index.
"use strict";

(() => {
  if (document.getElementById("casebook-search")) return;
  const address = casebook.href("search/");
  const dialog = Object.assign(document.createElement("dialog"), { id: "casebook-overlay", className: "overlay", ariaLabel: "Search" });
  const close = Object.assign(document.createElement("button"), { type: "button", className: "close", textContent: "Close" });
  /** Takes what the reader types until the real box has arrived. */
  const early = Object.assign(document.createElement("input"), { id: "casebook-query", type: "search", ariaLabel: "Search cases and messages", autocomplete: "off" });
  const status = Object.assign(document.createElement("p"), { className: "notice", role: "status", textContent: "Loading the index…" });
  dialog.append(close, early, status);
  /** Events in the early box that the search's scripts must hear of. @type {Map<string, Event>} */
  const missed = new Map();

  let isFilled = false;

  /** @returns {Promise<Document>} */
  async function fetchPage() {
    // A page opened from disk may load a script, but may not read a file.
    const html = location.protocol === "file:" ? await casebook.load(`${address}.js`, "search") : await (await fetch(address, { cache: "no-cache" })).text();
    return new DOMParser().parseFromString(html, "text/html");
  }

  /**
   * Loads the files of one kind that the search page has and this one lacks, and runs them in order.
   * @param {Document} page
   * @param {string} selector
   * @param {"src" | "href"} attribute
   * @returns {Promise<unknown>}
   */
  function adopt(page, selector, attribute) {
    const urlOf = (/** @type {Element} */ element, /** @type {string} */ base) => new URL(element.getAttribute(attribute) ?? "", base).href;
    const own = new Set(casebook.all(selector, Element).map((element) => urlOf(element, location.href)));
    // If the site has been rebuilt meanwhile, the same script has another hash, and must not run twice.
    const withoutHash = (/** @type {string} */ url) => url.replace(/\.[0-9a-f]{12}\.js$/, "");
    const names = new Set([...own].map(withoutHash));
    const lacking = casebook.all(selector, Element, page.head).filter((element) => !names.has(withoutHash(urlOf(element, address))));
    const add = (/** @type {Element} */ element) =>
      new Promise((onload, onerror) => {
        const kind = attribute === "src" ? { async: false } : { rel: "stylesheet" };
        document.head.append(Object.assign(document.createElement(element.localName), kind, { [attribute]: urlOf(element, address), onload, onerror }));
      });
    return Promise.all(lacking.map(add));
  }

  /** @returns {Promise<void>} */
  async function fill() {
    const page = await fetchPage();
    await adopt(page, "link[rel=stylesheet]", "href");
    const main = casebook.one("main", HTMLElement, page);
    for (const unwanted of main.querySelectorAll(":scope > header, noscript")) unwanted.remove();
    const box = casebook.one("#casebook-query", HTMLInputElement, main);
    early.placeholder = box.placeholder;
    early.name = box.name;
    early.spellcheck = false;
    // The early box stays, with its text and its cursor.
    dialog.replaceChildren(close, ...main.childNodes);
    box.replaceWith(early);
    if (dialog.open) early.focus();
    await adopt(page, "script[src]", "src");
    isFilled = true;
    for (const event of [...missed.values()]) early.dispatchEvent(event);
  }

  /** @returns {void} */
  function open() {
    if (!dialog.isConnected) {
      document.body.append(dialog);
      fill().catch(() => {
        if (dialog.open) location.assign(`${address}#${new URLSearchParams({ q: early.value })}`);
        else dialog.remove();
      });
    }
    if (!dialog.open) dialog.showModal();
    early.focus();
    early.select();
  }

  early.addEventListener("input", (event) => {
    missed.delete("keydown");
    if (isFilled) return;
    // A reload keeps the text. search-form.js takes this over once it has loaded.
    const paste = event instanceof InputEvent && event.inputType === "insertFromPaste" ? missed.get("paste") : undefined;
    const rest = paste instanceof CustomEvent ? `#${new URLSearchParams({ q: paste.detail })}` : `?${new URLSearchParams({ q: early.value })}`;
    history.replaceState({ ...history.state, search: { address: address + rest } }, "");
  });
  early.addEventListener("paste", (event) => missed.set("paste", new CustomEvent("casebook-pasted", { detail: event.clipboardData?.getData("text/plain") ?? "" })));
  early.addEventListener("keydown", (event) => {
    if (event.key === "Enter") missed.set("keydown", new KeyboardEvent("keydown", { key: "Enter", bubbles: true }));
    // In a search box, the first Escape would only clear the text.
    if (event.key === "Escape" && !event.isComposing) {
      event.preventDefault();
      dialog.close();
    }
  });
  dialog.addEventListener("submit", (event) => event.preventDefault());
  dialog.addEventListener("close", () => history.replaceState({ ...history.state, search: undefined }, ""));
  dialog.addEventListener("click", (event) => {
    const { left, right, top, bottom } = dialog.getBoundingClientRect();
    const isOutside = event.target === dialog && (event.clientX < left || event.clientX > right || event.clientY < top || event.clientY > bottom);
    const link = event.target instanceof Element ? event.target.closest("a") : null;
    const leadsHere = link?.pathname === location.pathname && link.search === location.search;
    if (isOutside || leadsHere || event.target === close) dialog.close();
  });
  document.querySelector("a.find")?.addEventListener("click", (event) => {
    if (!(event instanceof MouseEvent) || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    open();
  });
  if (history.state?.search) open();
})();
