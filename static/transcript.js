// Getting around a transcript: jumping, following a link to a message or a range, copying a
// citation or a link, filtering, and moving with the keyboard.
"use strict";

(() => {
  const PAGE_WIDTH = 100;
  const FILTERS = ["only", "thread", "calls"];
  /** A click on the overview this many pixels from a bar is meant for that bar. */
  const REACH = 12;
  const overview = document.getElementById("casebook-overview");
  if (!overview) return;
  const { name, first, last, pages } = overview.dataset;
  const pageStarts = (pages ?? "").split(" ").map(Number);
  const list = document.querySelector(".messages");
  const messages = casebook.all(".messages > .message", HTMLElement);
  const missing = Object.assign(document.createElement("p"), { className: "banner missing", role: "alert" });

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
   * The reader's filters as a query, to take to another page.
   * @param {Record<string, string>} [more]
   * @returns {string}
   */
  function filterQuery(more = {}) {
    const filters = [...new URLSearchParams(location.search)].filter(([key]) => FILTERS.includes(key));
    const query = String(new URLSearchParams([...filters, ...Object.entries(more)]));
    return query && `?${query}`;
  }

  /**
   * Highlights and shows what the address names, or forwards to the page that has it.
   * @param {boolean} scrolls False where the browser is putting the reader back in their place.
   * @returns {void}
   */
  function followAddress(scrolls) {
    const [, digits] = /^#m(\d+)$/.exec(location.hash) ?? [];
    if (digits === undefined) return;
    const from = Number(digits);
    if (!isThisPage(from)) {
      location.replace(addressOf(from, location.search));
      return;
    }
    const to = Math.max(from, Number(new URLSearchParams(location.search).get("to")) || from);
    const linked = messages.filter((message) => message.classList.toggle("linked", numberOf(message) >= from && numberOf(message) <= to));
    missing.remove();
    if (linked.length === 0) {
      sayMissing(from);
      if (scrolls) missing.scrollIntoView({ block: "center" });
    } else if (linked[0].dispatchEvent(new CustomEvent("casebook-land", { bubbles: true, cancelable: true, detail: { scrolls } }))) {
      // No other script has taken the reader to a line within the message.
      for (const message of linked) {
        for (const fold of casebook.all("details", HTMLDetailsElement, message)) fold.open = true;
      }
      if (scrolls) linked[0].scrollIntoView();
    }

    const next = pageStarts.find((start) => start > from);
    const continued = casebook.one("#casebook-continued", HTMLElement);
    continued.hidden = next === undefined || to < next;
    if (next !== undefined) casebook.one("a", HTMLAnchorElement, continued).href = addressOf(next, `?to=${to}`);
  }

  /**
   * Says that there is no such message, in the place where it would be.
   * @param {number} number
   * @returns {void}
   */
  function sayMissing(number) {
    missing.textContent = number > Number(last) ? `There is no message ${number} here. The last is ${last}.` : `Message ${number} is not included in this archive.`;
    list?.insertBefore(missing, messages.find((message) => numberOf(message) > number) ?? null);
  }

  /**
   * @param {number} number
   * @returns {boolean}
   */
  function isThisPage(number) {
    return messages[0] !== undefined && addressOf(number).split("#")[0] === addressOf(numberOf(messages[0])).split("#")[0];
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
   * @param {"citation" | "link"} what
   * @param {string} text
   * @returns {void}
   */
  function addCopyButton(message, what, text) {
    // A narrow screen leaves out the first word.
    const label = () => [Object.assign(document.createElement("span"), { textContent: "Copy " }), what];
    const button = Object.assign(document.createElement("button"), { type: "button", className: "copy", title: text, ariaLabel: `Copy ${what}` });
    button.append(...label());
    button.addEventListener("click", async () => {
      button.textContent = (await copy(text)) ? "Copied" : text;
      setTimeout(() => button.replaceChildren(...label()), 2000);
    });
    const header = casebook.one("header", HTMLElement, message);
    header.insertBefore(button, header.querySelector("time"));
  }

  /**
   * @param {HTMLElement} message
   * @returns {boolean}
   */
  function isOnScreen(message) {
    const covered = parseFloat(getComputedStyle(document.documentElement).scrollPaddingTop) || 0;
    const { top, bottom } = message.getBoundingClientRect();
    return message.offsetParent !== null && bottom > covered && top < innerHeight;
  }

  /**
   * The message on screen that the reader has picked out, by the keyboard or by a link.
   * @returns {HTMLElement | undefined}
   */
  function chosenMessage() {
    const onScreen = messages.filter(isOnScreen);
    return onScreen.find((message) => message.contains(document.activeElement)) ?? onScreen.find((message) => message.matches(".linked"));
  }

  /**
   * Moves the focus one message on or back, and past the last to the neighbouring page.
   * @param {1 | -1} step
   * @returns {void}
   */
  function move(step) {
    const shown = messages.filter((message) => message.offsetParent !== null);
    const chosen = chosenMessage();
    const next = chosen ? shown[shown.indexOf(chosen) + step] : (shown.find(isOnScreen) ?? shown[0]);
    if (next) {
      next.tabIndex = -1;
      next.focus({ preventScroll: true });
      next.scrollIntoView();
      return;
    }
    const [link] = casebook.all(`.pager [rel=${step > 0 ? "next" : "prev"}]:not([hidden])`, HTMLAnchorElement);
    const neighbour = list?.getAttribute(step > 0 ? "data-next" : "data-previous");
    // A message that the address names is shown in spite of the filters.
    if (link) location.assign(link.href + (neighbour && !/only=|thread=/.test(link.search) ? `#m${neighbour}` : ""));
  }

  /** Where the reader was before the last change of filter, and how far that left the page scrolled. @type {{ message: HTMLElement, top: number, scrolled: number } | undefined} */
  let place;

  /**
   * Makes a change that hides or shows messages, and keeps the reader at the same one or the nearest.
   * @param {() => void} change
   * @returns {void}
   */
  function keepingPlace(change) {
    // A reader who has not moved since the last change goes back to the message that it hid.
    if (place?.scrolled !== scrollY) {
      const message = chosenMessage() ?? messages.find(isOnScreen);
      place = message && { message, top: message.getBoundingClientRect().top, scrolled: scrollY };
    }
    change();
    if (!place) return;
    const { message, top } = place;
    const shown = messages.filter((other) => other.offsetParent !== null);
    const nearest = shown.find((other) => numberOf(other) >= numberOf(message)) ?? shown.at(-1);
    if (nearest) {
      const box = nearest.getBoundingClientRect();
      // What is left of a long message may be too short to reach the screen from where it started.
      const staysInView = nearest === message && top + box.height > innerHeight / 4;
      scrollBy(0, box.top - (staysInView ? top : Math.max(top, innerHeight / 4)));
    }
    place.scrolled = scrollY;
  }

  /**
   * @param {HTMLElement} filtered The list of messages.
   * @returns {void}
   */
  function applyFilters(filtered) {
    const state = new URLSearchParams(location.search);
    filtered.dataset.only = state.getAll("only").join(" ");
    filtered.dataset.calls = state.get("calls") ?? "";
    for (const link of casebook.all(".pager a, #casebook-none a", HTMLAnchorElement)) link.search = filterQuery();
    document.dispatchEvent(new Event("casebook-filter"));
    casebook.one("#casebook-none", HTMLElement).hidden = messages.some((message) => message.offsetParent !== null);
  }

  /**
   * Keeps what is scrolled to from under the toolbar, which may stick to the top and take several lines.
   * @returns {void}
   */
  function clearToolbar() {
    const toolbar = document.querySelector(".toolbar");
    const style = toolbar && getComputedStyle(toolbar);
    document.documentElement.style.scrollPaddingTop = style?.position === "sticky" ? `calc(${style.top} + ${style.height} + 0.75rem)` : "";
  }

  /**
   * Takes out of the address what belongs to the message that it names.
   * @param {string} hash What to name in its place.
   * @returns {void}
   */
  function forgetLink(hash) {
    history.replaceState(history.state, "", location.pathname + filterQuery() + hash);
  }

  /**
   * The message that a click on one strip of the overview is meant for, and whether it is one of the strip's own.
   * @param {SVGElement} strip
   * @param {number} x
   * @returns {{ number: number, isBar: boolean }}
   */
  function messageAt(strip, x) {
    const box = strip.getBoundingClientRect();
    const span = Number(last) - Number(first) + 1;
    const bars = strip instanceof SVGSVGElement ? strip.viewBox.baseVal.width : span;
    const barWidth = box.width / bars;
    /** How far the click is from the middle of the bar that a message is counted in. */
    const distance = (/** @type {number} */ number) => Math.abs(box.left + (Math.floor(((number - Number(first)) * bars) / span) + 0.4) * barWidth - x);
    const targets = strip.querySelector("path")?.dataset.targets?.match(/\d+/g)?.map(Number) ?? [];
    const [nearest] = targets.sort((a, b) => distance(a) - distance(b));
    if (nearest !== undefined && distance(nearest) <= barWidth / 2 + REACH) return { number: nearest, isBar: true };
    return { number: Math.min(Number(last), Number(first) + Math.floor(((x - box.left) / box.width) * span)), isBar: false };
  }

  /**
   * Goes to a message with the reader's filters, and loads no page that is open already.
   * @param {number} number
   * @param {Record<string, string>} [more] Says where in the message to go.
   * @returns {void}
   */
  function go(number, more) {
    const address = addressOf(number, filterQuery(more));
    if (!isThisPage(number)) {
      location.assign(address);
      return;
    }
    // Only a change of the fragment moves `:target`, and a change of the query would load the page.
    location.hash = `#m${number}`;
    history.replaceState(null, "", address);
    followAddress(true);
  }

  const jump = casebook.one("#casebook-jump", HTMLFormElement);
  jump.addEventListener("submit", (event) => {
    event.preventDefault();
    const field = casebook.one("input", HTMLInputElement, jump);
    if (!/^\d+$/.test(field.value)) {
      field.reportValidity();
      return;
    }
    field.blur();
    go(field.valueAsNumber);
  });
  for (const strip of casebook.all("svg:has(> path)", SVGElement, overview)) {
    strip.addEventListener("click", (event) => {
      const { number, isBar } = messageAt(strip, event.clientX);
      go(number, isBar && strip.querySelector(".errors") ? { at: "failure" } : {});
    });
  }
  document.addEventListener("casebook-go", (event) => {
    if (event instanceof CustomEvent) go(event.detail.number, event.detail.query);
  });

  if (list instanceof HTMLElement) {
    for (const message of messages) {
      addCopyButton(message, "citation", `[msg ${name}:${numberOf(message)}]`);
      addCopyButton(message, "link", addressOf(numberOf(message)));
    }
    clearToolbar();
    addEventListener("resize", clearToolbar);
    const form = casebook.one("#casebook-only", HTMLFormElement);
    casebook.bindToAddress(form, () => {});
    applyFilters(list);
    form.addEventListener("input", () => {
      keepingPlace(() => {
        // A linked message is shown in spite of the filters, but not in spite of a later choice.
        forgetLink("");
        for (const message of messages) message.classList.remove("linked");
        missing.remove();
        applyFilters(list);
      });
    });
    document.addEventListener("keydown", (event) => {
      if (casebook.isShortcut(event) && (event.key === "j" || event.key === "k")) move(event.key === "j" ? 1 : -1);
    });
    list.addEventListener("click", (event) => {
      const link = event.target instanceof Element ? event.target.closest(".number") : null;
      if (link) forgetLink(location.hash);
    });
  }
  addEventListener("hashchange", () => followAddress(true));
  const [arrival] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  followAddress(arrival?.type !== "reload" && arrival?.type !== "back_forward");
})();
