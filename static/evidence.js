// Opens a citation's messages and their neighbours in a panel beside the text, or on a narrow screen
// in a sheet over it, and steps through the page's citations. The messages are taken from the
// transcript's own pages, so the panel can show nothing that those do not.
"use strict";

/* global casebookLanding */
/* exported casebookMessages */
/** Fetches the messages that a link leads to, for the panel and for `preview.js`. */
const casebookMessages = (() => {
  const MOST_PAGES_KEPT = 4;
  const PAGE_WIDTH = 100;
  /** By address. @type {Map<string, Promise<Document>>} */
  const pages = new Map();

  const numberOf = (/** @type {string} */ anchor) => Number(anchor.replace(/^#?m/, ""));

  /**
   * The numbers of the first and the last message that a link names.
   * @param {HTMLAnchorElement} link
   * @returns {[number, number]}
   */
  function rangeOf(link) {
    const first = numberOf(link.hash);
    return [first, Math.max(first, Number(new URLSearchParams(link.search).get("to")))];
  }

  /**
   * The address of the page that has a message of the transcript that a link leads to.
   * @param {HTMLAnchorElement} link
   * @param {number} number
   * @returns {string}
   */
  const pageOf = (link, number) => link.href.replace(/[?#].*/, "").replace(/\/\d+\/(index\.html)?$/, `/${number - (number % PAGE_WIDTH)}/$1`);

  /**
   * @param {string} address
   * @returns {Promise<Document>}
   */
  function fetchPage(address) {
    const page = pages.get(address) ?? casebookLanding.fetchText(address).then((html) => new DOMParser().parseFromString(html, "text/html"));
    pages.delete(address);
    pages.set(address, page);
    page.catch(() => pages.delete(address));
    for (const oldest of [...pages.keys()].slice(0, -MOST_PAGES_KEPT)) pages.delete(oldest);
    return page;
  }

  /**
   * Copies of a page's messages within some numbers, with links that work from here.
   * @param {string} address
   * @param {number} first
   * @param {number} last
   * @returns {Promise<HTMLElement[]>}
   */
  async function copies(address, first, last) {
    const messages = casebook.all(".messages > .message", HTMLElement, await fetchPage(address));
    const wanted = messages.filter(({ id }) => numberOf(id) >= first && numberOf(id) <= last);
    return wanted.map((message) => {
      const copy = /** @type {HTMLElement} */ (message.cloneNode(true));
      copy.dataset.number = String(numberOf(copy.id));
      copy.removeAttribute("id");
      for (const attribute of ["href", "src"]) {
        for (const element of copy.querySelectorAll(`[${attribute}]`)) {
          element.setAttribute(attribute, URL.parse(element.getAttribute(attribute) ?? "", address)?.href ?? "");
        }
      }
      document.dispatchEvent(new CustomEvent("casebook-copied", { detail: copy }));
      return copy;
    });
  }

  /**
   * What to call the messages that a link leads to.
   * @param {HTMLAnchorElement} link
   * @returns {Promise<string>}
   */
  async function titleOf(link) {
    const [first, last] = rangeOf(link);
    const page = await fetchPage(pageOf(link, first));
    return `${last > first ? `Messages ${first}–${last}` : `Message ${first}`} in ${page.querySelector("h1")?.textContent ?? ""}`;
  }

  document.addEventListener("casebook-updated", () => pages.clear());
  return { numberOf, rangeOf, pageOf, fetchPage, copies, titleOf };
})();

(() => {
  const { numberOf, rangeOf, pageOf, fetchPage, copies, titleOf } = casebookMessages;
  const panel = document.getElementById("casebook-evidence");
  if (!(panel instanceof HTMLDialogElement)) return;
  const NEIGHBOURS = 2;
  /** Of a longer range, the panel shows the start. */
  const MOST_CITED = 20;
  const BLOCKS = "p, li, td, th, dd, h1, h2, h3, h4";
  const wide = matchMedia("(width >= 62rem)");
  const list = casebook.one(".messages", HTMLElement, panel);
  const source = casebook.one(".source", HTMLAnchorElement, panel);
  const steps = casebook.all("button[value]", HTMLButtonElement, panel);
  const findLinks = () => casebook.all("main a[data-preview]", HTMLAnchorElement);
  let links = findLinks();
  /** @type {HTMLAnchorElement | undefined} */
  let current;
  /** What to do once the panel's step has left the history, while it is on its way out. @type {(() => void) | undefined} */
  let afterLeaving;

  const isShown = (/** @type {Element} */ element) => element.getClientRects().length > 0;

  /**
   * The cited messages and their neighbours, which may be on the page before or after.
   * @param {HTMLAnchorElement} link
   * @param {number} first
   * @param {number} last
   * @returns {Promise<HTMLElement[]>}
   */
  async function gather(link, first, last) {
    const [from, to] = [first - NEIGHBOURS, last + NEIGHBOURS];
    const page = await fetchPage(pageOf(link, first));
    const { previous, next } = casebook.one(".messages", HTMLElement, page).dataset;
    const numbers = [first];
    if (previous && Number(previous) >= from) numbers.unshift(Number(previous));
    if (next && Number(next) <= to) numbers.push(Number(next));
    const messages = await Promise.all(numbers.map((number) => copies(pageOf(link, number), from, to)));
    return messages.flat();
  }

  /**
   * The link that says where to look: the citation itself, or the tick of the nearest claim beside it that
   * one of its messages supports.
   * @param {HTMLAnchorElement} link
   * @returns {HTMLAnchorElement}
   */
  function guideOf(link) {
    if (link.matches(".mark")) return link;
    const [first, last] = rangeOf(link);
    const block = link.closest(".entry, tr") ?? link.closest(BLOCKS);
    // A quoted block follows the paragraph that introduces it, and its tick follows the block.
    const following = block?.nextElementSibling?.matches("pre, blockquote") ? [block.nextElementSibling, block.nextElementSibling.nextElementSibling] : [];
    const isSupport = (/** @type {HTMLAnchorElement} */ mark) =>
      mark.matches(".mark") && pageOf(mark, 0) === pageOf(link, 0) && numberOf(mark.hash) >= first && numberOf(mark.hash) <= last && [block, ...following].some((near) => near?.contains(mark));
    // A tick that has words is the better guide, and a claim mostly comes before its citation.
    const distance = (/** @type {HTMLAnchorElement} */ mark) => Math.abs(links.indexOf(mark) - links.indexOf(link) + 0.1) + (new URLSearchParams(mark.search).has("q") ? 0 : links.length);
    // The mark of a whole sentence comes after that sentence's citations.
    const isOfEarlierSentence = (/** @type {HTMLAnchorElement} */ mark) => mark.matches(".sentence") && links.indexOf(mark) < links.indexOf(link);
    return links.filter((mark) => isSupport(mark) && !isOfEarlierSentence(mark)).sort((a, b) => distance(a) - distance(b))[0] ?? link;
  }

  /**
   * @param {HTMLAnchorElement} link
   * @returns {Promise<void>}
   */
  async function fill(link) {
    const [first, end] = rangeOf(link);
    const last = Math.min(end, first + MOST_CITED - 1);
    const guide = guideOf(link);
    const [title, messages] = await Promise.all([titleOf(link), gather(link, first, last)]);
    if (link !== current) return;
    const cited = messages.filter((message) => message.classList.toggle("linked", Number(message.dataset.number) >= first && Number(message.dataset.number) <= end));
    if (cited.length === 0) throw new Error("the page has no such message");
    source.textContent = title;
    if (end === first) source.href = guide.href;
    list.replaceChildren(...messages);
    if (end > last + NEIGHBOURS) list.append(notice("The cited range goes on. ", link));

    const message = cited.find(({ dataset }) => Number(dataset.number) === numberOf(guide.hash)) ?? cited[0];
    const query = new URLSearchParams(guide.search);
    // A step that says nothing is cited for what its calls did.
    if (guide.matches(".citation") && !message.querySelector(":scope > .text")) query.set("at", "failure");
    const place = await casebookLanding.reveal([message], query);
    if (link === current) casebookLanding.scrollToPlace(place ?? message, list.clientHeight);
  }

  /**
   * @param {string} words
   * @param {HTMLAnchorElement} link
   * @returns {HTMLElement}
   */
  function notice(words, link) {
    const paragraph = Object.assign(document.createElement("p"), { className: "notice", textContent: words });
    paragraph.append(Object.assign(document.createElement("a"), { href: link.href, textContent: "Open the transcript" }));
    return paragraph;
  }

  /**
   * Makes a change that reflows the text, and keeps the reader's line where it is on the screen.
   * @param {() => void} change
   * @returns {void}
   */
  function keepingPlace(change) {
    const candidates = [...(current ? [current] : []), ...casebook.all(`main :is(${BLOCKS}, pre)`, Element)].filter((element) => !element.closest("aside"));
    const anchor = candidates.find((element) => {
      const { top, bottom } = element.getBoundingClientRect();
      return bottom > 0 && top < innerHeight;
    });
    const top = anchor?.getBoundingClientRect().top ?? 0;
    const isAtTop = scrollY === 0 && anchor !== current;
    change();
    if (anchor && !isAtTop) scrollBy(0, anchor.getBoundingClientRect().top - top);
  }

  /**
   * The citation before or after the current one in the text.
   * @param {number} direction 1 or -1.
   * @returns {HTMLAnchorElement | undefined}
   */
  function neighbour(direction) {
    if (!current) return undefined;
    // The timeline at a case's side is a list of its own, though the panel covers it.
    const isInAside = Boolean(current.closest("aside"));
    const isStop = (/** @type {HTMLAnchorElement} */ link) => link.matches(".citation") && (link.closest("aside") ? isInAside : !isInAside && isShown(link));
    const position = links.indexOf(current);
    return direction > 0 ? links.slice(position + 1).find(isStop) : links.slice(0, position).findLast(isStop);
  }

  /**
   * The open panel is one step in the history, however many citations it shows, so that Back closes it.
   * @param {HTMLAnchorElement} link
   * @returns {void}
   */
  function remember(link) {
    const state = { ...history.state, evidence: { position: links.indexOf(link), href: link.href } };
    if (history.state?.evidence) {
      history.replaceState(state, "");
      return;
    }
    // The reader may read on beside the panel, and Back must not take them to where they opened it.
    history.scrollRestoration = "manual";
    history.pushState(state, "");
    history.scrollRestoration = "auto";
  }

  /**
   * @param {HTMLAnchorElement} link
   * @returns {void}
   */
  const open = (link) => {
    current?.removeAttribute("aria-current");
    current = link;
    link.setAttribute("aria-current", "true");
    if (!panel.open) {
      keepingPlace(() => {
        document.documentElement.classList.add("beside-evidence");
        if (wide.matches) panel.show();
        else panel.showModal();
      });
    }
    list.focus({ preventScroll: true });
    if (!afterLeaving) remember(link);
    document.dispatchEvent(new Event("casebook-evidence"));

    const stops = links.filter((other) => other.matches(".citation") && (link.closest("aside") ? other.closest("aside") : !other.closest("aside") && isShown(other)));
    casebook.one("output", HTMLOutputElement, panel).value = stops.includes(link) ? `${stops.indexOf(link) + 1} of ${stops.length}` : "";
    for (const button of steps) button.ariaDisabled = String(!neighbour(Number(button.value)));
    Object.assign(source, { href: link.href, textContent: "Loading…" });
    list.setAttribute("aria-busy", "true");
    const fail = () => {
      if (link !== current) return;
      source.textContent = "Open the transcript";
      list.replaceChildren(notice("The messages could not be loaded. ", link));
    };
    fill(link).catch(fail).then(() => link === current && list.removeAttribute("aria-busy"));
  };

  /** @returns {void} */
  const hide = () => {
    if (!current) return;
    keepingPlace(() => {
      // Closing gives the focus back to the first citation, and may scroll to it.
      panel.close();
      document.documentElement.classList.remove("beside-evidence");
    });
    current.removeAttribute("aria-current");
    current.focus({ preventScroll: true });
    current = undefined;
    list.replaceChildren();
    document.dispatchEvent(new Event("casebook-evidence"));
  };

  /**
   * Hides the panel, and takes its step out of the history.
   * @param {() => void} [then]
   * @returns {void}
   */
  function close(then = () => {}) {
    if (!current) return;
    hide();
    if (!afterLeaving) history.back();
    afterLeaving = then;
  }

  /**
   * After Back, Forward or a reload, the panel is as it was at that step of the history.
   * @returns {void}
   */
  function followHistory() {
    const { position, href } = history.state?.evidence ?? {};
    const left = links[position]?.href === href ? links[position] : links.find((link) => link.href === href);
    if (left) open(left);
    else hide();
  }

  /**
   * @param {number} direction 1 or -1.
   * @returns {void}
   */
  function step(direction) {
    const next = neighbour(direction);
    if (!next) return;
    open(next);
    const { top, bottom } = next.getBoundingClientRect();
    if (isShown(next) && (top < innerHeight / 8 || bottom > (innerHeight * 7) / 8)) next.scrollIntoView({ block: "center" });
  }

  document.addEventListener("click", (event) => {
    const link = links.find((other) => event.target instanceof Node && other.contains(event.target));
    const isPlain = !event.ctrlKey && !event.metaKey && !event.shiftKey && !event.altKey && !event.defaultPrevented;
    const inPanel = event.target instanceof Element && panel.contains(event.target) ? event.target.closest("a") : null;
    if (isPlain && link && /^#m\d+$/.test(link.hash)) {
      event.preventDefault();
      open(link);
    } else if (isPlain && inPanel && !wide.matches) {
      // The sheet would cover the place that the link leads to, or the text that the reader comes back to.
      event.preventDefault();
      close(() => location.assign(inPanel.href));
    }
  });
  document.addEventListener("keydown", (event) => {
    if (!current || !casebook.isShortcut(event) || event.defaultPrevented) return;
    if (event.key === "j" || event.key === "k") step(event.key === "j" ? 1 : -1);
    else if (event.key === "Enter" && event.target === list) source.click();
    else if (event.key === "Escape") close();
  });
  for (const button of steps) button.addEventListener("click", () => step(Number(button.value)));
  // A click beside the sheet is one on the dialog itself.
  panel.addEventListener("click", ({ target }) => (target === panel || (target instanceof Element && target.matches(".close"))) && close());
  panel.addEventListener("close", () => !panel.open && close());
  wide.addEventListener("change", () => {
    const link = current;
    hide();
    if (link) open(link);
  });
  document.addEventListener("casebook-rows", () => (links = findLinks()));

  addEventListener("popstate", () => {
    if (!afterLeaving) followHistory();
    // The browser looks at `scrollRestoration` just after this event.
    setTimeout(() => {
      history.scrollRestoration = "auto";
      const then = afterLeaving;
      afterLeaving = undefined;
      if (then && current) remember(current);
      else then?.();
    });
  });
  followHistory();
})();
