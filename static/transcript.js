// Getting around a transcript: jumping, following a link to a message or a range, copying a
// citation, filtering, and moving with the keyboard.
"use strict";

(() => {
  const PAGE_WIDTH = 100;
  const overview = document.getElementById("casebook-overview");
  if (!overview) return;
  const { name, first, last, pages } = overview.dataset;
  const pageStarts = (pages ?? "").split(" ").map(Number);
  const list = document.querySelector(".messages");
  const messages = casebook.all(".messages > .message", HTMLElement);

  /**
   * @param {Element} message
   * @returns {number}
   */
  const numberOf = (message) => Number(message.id.slice(1));

  /**
   * The address of a message. If its page is left out of the site, that of the next page.
   * @param {number} number
   * @param {string} [query]
   * @returns {string}
   */
  function addressOf(number, query = "") {
    const page = pageStarts.find((start) => number < start + PAGE_WIDTH) ?? pageStarts.at(-1);
    return casebook.href(`transcripts/${name}/${page}/${query}#m${number}`);
  }

  /**
   * Highlights and unfolds what the address names, or forwards to the page that has it.
   * @returns {void}
   */
  function followAddress() {
    const [, digits] = /^#m(\d+)$/.exec(location.hash) ?? [];
    if (digits === undefined) return;
    const from = Number(digits);
    if (!isThisPage(from)) {
      location.replace(addressOf(from, location.search));
      return;
    }
    const to = Math.max(from, Number(new URLSearchParams(location.search).get("to")) || from);
    for (const message of messages) {
      const isLinked = message.classList.toggle("linked", numberOf(message) >= from && numberOf(message) <= to);
      if (isLinked) for (const fold of casebook.all("details", HTMLDetailsElement, message)) fold.open = true;
    }
    const target = messages.find((message) => numberOf(message) >= from) ?? messages.at(-1);
    if (target?.offsetParent === null) clearFilters();
    target?.scrollIntoView();

    const next = pageStarts.find((start) => start > from);
    const continued = casebook.one("#casebook-continued", HTMLElement);
    continued.hidden = next === undefined || to < next;
    if (next !== undefined) casebook.one("a", HTMLAnchorElement, continued).href = addressOf(next, `?to=${to}`);
  }

  /**
   * @param {number} number
   * @returns {boolean}
   */
  function isThisPage(number) {
    return messages[0] !== undefined && addressOf(number).split("#")[0] === addressOf(numberOf(messages[0])).split("#")[0];
  }

  /** @returns {void} */
  function clearFilters() {
    const form = casebook.one("#casebook-only", HTMLFormElement);
    form.reset();
    form.dispatchEvent(new Event("input"));
  }

  /**
   * @param {string} text
   * @returns {Promise<boolean>}
   */
  async function copy(text) {
    try {
      await navigator.clipboard.writeText(text);
      return true;
    } catch {
      // A page served over plain HTTP has no clipboard, but may still answer a copy command.
      const fill = (/** @type {ClipboardEvent} */ event) => {
        event.clipboardData?.setData("text/plain", text);
        event.preventDefault();
      };
      document.addEventListener("copy", fill, { once: true });
      return document.execCommand("copy");
    }
  }

  /**
   * @param {HTMLElement} message
   * @returns {void}
   */
  function addCopyButton(message) {
    const label = () => ["Copy", Object.assign(document.createElement("span"), { textContent: " citation" })];
    const citation = `[msg ${name}:${numberOf(message)}]`;
    const button = Object.assign(document.createElement("button"), { type: "button", className: "copy", title: citation });
    button.append(...label());
    button.addEventListener("click", async () => {
      button.textContent = (await copy(citation)) ? "Copied" : citation;
      setTimeout(() => button.replaceChildren(...label()), 2000);
    });
    const header = casebook.one("header", HTMLElement, message);
    header.insertBefore(button, header.querySelector("time"));
  }

  /**
   * Moves the focus one message on or back, and past the last to the neighbouring page.
   * @param {1 | -1} step
   * @returns {void}
   */
  function move(step) {
    const shown = messages.filter((message) => message.offsetParent !== null);
    const top = parseFloat(getComputedStyle(document.documentElement).scrollPaddingTop) || 0;
    const isOnScreen = (/** @type {Element} */ message) => message.getBoundingClientRect().bottom > top && message.getBoundingClientRect().top < innerHeight;
    const current = shown.findIndex((message) => message.contains(document.activeElement) && isOnScreen(message));
    const linked = shown.findIndex((message) => message.matches(":target") && isOnScreen(message));
    const from = current >= 0 ? current : linked;
    const next = from >= 0 ? shown[from + step] : (shown.find(isOnScreen) ?? shown[0]);
    if (next) {
      next.tabIndex = -1;
      next.focus({ preventScroll: true });
      next.scrollIntoView();
    } else {
      const [link] = casebook.all(`.pager [rel=${step > 0 ? "next" : "prev"}]`, HTMLAnchorElement);
      const here = pageStarts.findLastIndex((start) => start <= numberOf(messages[0]));
      // Naming a message would lift a filter that hides it.
      const nearest = link?.search ? "" : `#m${pageStarts[here + step] + (step > 0 ? 0 : PAGE_WIDTH - 1)}`;
      if (link) location.assign(link.href + nearest);
    }
  }

  const jump = casebook.one("#casebook-jump", HTMLFormElement);
  jump.addEventListener("submit", (event) => {
    event.preventDefault();
    const field = casebook.one("input", HTMLInputElement, jump);
    field.blur();
    location.assign(addressOf(field.valueAsNumber));
  });
  for (const strip of casebook.all("svg", SVGElement, overview)) {
    strip.addEventListener("click", (event) => {
      const box = strip.getBoundingClientRect();
      location.assign(addressOf(Number(first) + Math.floor(((event.clientX - box.left) / box.width) * (Number(last) - Number(first) + 1))));
    });
  }

  if (list instanceof HTMLElement) {
    messages.forEach(addCopyButton);
    casebook.bindToAddress(casebook.one("#casebook-only", HTMLFormElement), (state) => {
      const only = state.getAll("only");
      list.dataset.only = only.join(" ");
      casebook.one("#casebook-none", HTMLElement).hidden = messages.some((message) => only.every((kind) => message.classList.contains(kind)));
      for (const link of casebook.all(".pager a", HTMLAnchorElement)) link.search = only.map((kind) => `only=${kind}`).join("&");
    });
    document.addEventListener("keydown", (event) => {
      if (casebook.isShortcut(event) && (event.key === "j" || event.key === "k")) move(event.key === "j" ? 1 : -1);
    });
    // The range in the address belongs to the message that it came with.
    list.addEventListener("click", (event) => {
      if (!(event.target instanceof Element) || !event.target.closest(".number")) return;
      const url = new URL(location.href);
      url.searchParams.delete("to");
      history.replaceState(null, "", url);
    });
  }
  addEventListener("hashchange", followAddress);
  followAddress();
})();
