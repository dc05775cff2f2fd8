// What every page needs, and what the other scripts share. It runs before the page is drawn, so
// that a chosen colour scheme never flashes. These are classic scripts, since a page opened from
// file:// may not load modules.
"use strict";

/* exported casebook */
const casebook = (() => {
  const html = document.documentElement;
  const root = new URL(html.dataset.root ?? "./", location.href);
  /** @type {Map<string, (data: any) => void>} */
  const waiting = new Map();

  /**
   * A link to a page, given by its address from the site's root.
   * @param {string} address
   * @returns {string}
   */
  function href(address) {
    const url = new URL(address, root);
    if (url.pathname.endsWith("/")) url.pathname += html.dataset.index ?? "";
    return url.href;
  }

  /**
   * Loads a data script, which hands its data to `receive` under `name`.
   * @param {string} address
   * @param {string} name
   * @returns {Promise<any>}
   */
  function load(address, name) {
    return new Promise((resolve, reject) => {
      const script = document.createElement("script");
      waiting.set(name, resolve);
      script.src = href(address);
      script.onerror = () => reject(new Error(`cannot load ${address}`));
      script.onload = () => script.remove();
      document.head.append(script);
    });
  }

  /**
   * @param {string} name
   * @param {unknown} data
   * @returns {void}
   */
  function receive(name, data) {
    waiting.get(name)?.(data);
    waiting.delete(name);
  }

  /**
   * The element that a selector must match.
   * @template {Element} T
   * @param {string} selector
   * @param {new () => T} type
   * @param {ParentNode} [within]
   * @returns {T}
   */
  function one(selector, type, within = document) {
    const element = within.querySelector(selector);
    if (!(element instanceof type)) throw new Error(`the page has no ${selector}`);
    return element;
  }

  /**
   * @template {Element} T
   * @param {string} selector
   * @param {new () => T} type
   * @param {ParentNode} [within]
   * @returns {T[]}
   */
  function all(selector, type, within = document) {
    return [...within.querySelectorAll(selector)].flatMap((element) => (element instanceof type ? [element] : []));
  }

  /**
   * Keeps a form's state in the page's address, and calls `apply` now and after each change.
   * @param {HTMLFormElement} form
   * @param {(state: URLSearchParams) => unknown} apply
   * @returns {void}
   */
  function bindToAddress(form, apply) {
    const fields = [...all("input[name]", HTMLInputElement, form), ...all("select[name]", HTMLSelectElement, form)];
    const initial = new URLSearchParams(location.search);
    for (const field of fields) {
      const values = initial.getAll(field.name);
      if (field instanceof HTMLSelectElement) {
        const wanted = values[0] ?? "";
        const known = [...field.options].find((option) => option.value === wanted.toLowerCase());
        (known ?? field.appendChild(new Option(wanted, wanted))).selected = true;
      } else if (field.type === "checkbox") {
        field.checked = values.includes(field.value);
      } else if (values[0] !== undefined) {
        field.value = values[0];
      }
    }
    const update = () => {
      const url = new URL(location.href);
      for (const field of fields) url.searchParams.delete(field.name);
      for (const [name, value] of new FormData(form)) {
        if (value !== "") url.searchParams.append(name, String(value));
      }
      if (url.search !== location.search) history.replaceState(history.state, "", url);
      apply(url.searchParams);
    };
    form.addEventListener("input", update);
    form.addEventListener("reset", () => setTimeout(update));
    form.addEventListener("submit", (event) => event.preventDefault());
    update();
  }

  /**
   * Adds to a table the rows that the files after this one have, so that a filter covers them all. If a file
   * cannot be loaded, the link to it stays.
   * @param {string} selector Of the table's body.
   * @returns {Promise<void>}
   */
  async function joinRows(selector) {
    const [first] = all("#casebook-more-rows [rel=first]", HTMLAnchorElement);
    if (first) location.replace(first.href + location.search);
    const [link] = all("#casebook-more-rows [rel=next]", HTMLAnchorElement);
    while (link?.isConnected && !first) {
      const html = await fetch(link.href).then((response) => response.text(), () => "");
      const page = new DOMParser().parseFromString(html, "text/html");
      const rows = all(`${selector} > tr`, Element, page);
      if (rows.length === 0) return;
      for (const row of rows) row.removeAttribute("id");
      one(selector, Element).append(...rows);
      document.dispatchEvent(new Event("casebook-rows"));
      const next = page.querySelector("#casebook-more-rows [rel=next]")?.getAttribute("href");
      if (next) link.href = next;
      else link.parentElement?.remove();
    }
  }

  /**
   * Whether a key press is a bare key that is not meant for a field.
   * @param {KeyboardEvent} event
   * @returns {boolean}
   */
  function isShortcut(event) {
    const inField = event.target instanceof Element && event.target.closest("input:not([type=checkbox]), select, textarea, .overlay");
    return !inField && !event.ctrlKey && !event.metaKey && !event.altKey;
  }

  /**
   * Reads the chosen scheme, after storing a new one if given. Storage may be forbidden.
   * @param {string} [choice]
   * @returns {string | null}
   */
  function scheme(choice) {
    try {
      if (choice) localStorage.setItem("casebook-scheme", choice);
      return localStorage.getItem("casebook-scheme");
    } catch {
      return choice ?? null;
    }
  }

  html.classList.add("js");
  html.dataset.scheme = scheme() ?? "";
  document.addEventListener("click", (event) => {
    if (!(event.target instanceof Element) || !event.target.closest(".scheme")) return;
    const isDark = html.dataset.scheme ? html.dataset.scheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    html.dataset.scheme = scheme(isDark ? "light" : "dark") ?? "";
  });

  document.addEventListener("keydown", (event) => {
    const link = document.querySelector("a.find");
    const isWanted = (event.key === "/" && isShortcut(event)) || (event.key.toLowerCase() === "k" && (event.ctrlKey || event.metaKey));
    if (!isWanted || !(link instanceof HTMLAnchorElement)) return;
    event.preventDefault();
    const box = document.getElementById("casebook-query");
    if (box instanceof HTMLInputElement && !box.closest("dialog")) {
      box.focus();
      box.select();
    } else {
      link.click();
    }
  });

  // Paper cannot be unfolded.
  addEventListener("beforeprint", () => {
    const folded = all(":is(.prose > details, .alert-fold):not([open])", HTMLDetailsElement);
    for (const fold of folded) fold.open = true;
    addEventListener("afterprint", () => folded.forEach((fold) => (fold.open = false)), { once: true });
  });

  return { href, load, receive, one, all, bindToAddress, joinRows, isShortcut };
})();
