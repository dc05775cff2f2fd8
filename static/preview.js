// Shows a cited message beside its citation, on hover or focus. On a page that has no evidence
// panel, so does a first tap. It always does on a sentence's mark, since only the preview names the reader.
// A preview is a `<template>` in the page, or else a copy of the message from its transcript's page.
"use strict";

/* global casebookLanding, casebookMessages */
(() => {
  const GAP = 8;
  /** How far an arrow key scrolls. */
  const LINE = 40;
  const HOVER_DELAY = 150;
  const LEAVE_DELAY = 250;
  const MOST_OF_A_RANGE = 3;
  const card = Object.assign(document.createElement("div"), { id: "casebook-preview", className: "preview", hidden: true, tabIndex: -1 });
  card.setAttribute("role", "tooltip");
  document.body.append(card);

  /** @type {HTMLAnchorElement | null} */
  let shownFor = null;
  /** The citation that a finger has just come down on, if its preview was not yet open. @type {HTMLAnchorElement | null} */
  let firstTap = null;
  let timer = 0;

  /**
   * @param {Event} event
   * @returns {HTMLAnchorElement | null}
   */
  function citationOf(event) {
    const link = event.target instanceof Element ? event.target.closest("a[data-preview]") : null;
    return link instanceof HTMLAnchorElement ? link : null;
  }

  /**
   * @param {Event} event
   * @returns {boolean}
   */
  function isInCard(event) {
    return event.target instanceof Node && card.contains(event.target);
  }

  /** @returns {void} */
  function hide() {
    clearTimeout(timer);
    shownFor?.removeAttribute("aria-describedby");
    shownFor = null;
    card.hidden = true;
    card.replaceChildren();
  }

  /**
   * @param {string} className
   * @param {Node | string} content
   * @returns {HTMLElement}
   */
  function paragraph(className, content) {
    const element = Object.assign(document.createElement("p"), { className });
    element.append(content);
    return element;
  }

  /**
   * @param {HTMLAnchorElement} citation
   * @returns {HTMLTemplateElement | null}
   */
  function templateOf(citation) {
    const element = document.getElementById(citation.dataset.preview ?? "");
    return element instanceof HTMLTemplateElement ? element : null;
  }

  /**
   * @param {HTMLAnchorElement} citation
   * @returns {Promise<Node[]>}
   */
  async function contentOf(citation) {
    const template = templateOf(citation);
    if (template) return [template.content.cloneNode(true)];

    const [first, last] = casebookMessages.rangeOf(citation);
    const end = Math.min(last, first + MOST_OF_A_RANGE - 1);
    const pages = new Set([first, end].map((number) => casebookMessages.pageOf(citation, number)));
    // Numbers may have gaps, so the second page may not exist.
    const copies = await Promise.all([...pages].map((page) => casebookMessages.copies(page, first, end).catch(() => [])));
    const messages = copies.flat();
    if (messages.length === 0) throw new Error("the page has no such message");
    for (const message of messages) message.querySelectorAll(".cited-in, .thread-link").forEach((links) => links.remove());
    await casebookLanding.reveal(messages, new URLSearchParams(citation.search));
    const link = Object.assign(document.createElement("a"), { href: citation.href, textContent: await casebookMessages.titleOf(citation) });
    const rest = Number(messages.at(-1)?.dataset.number) < last ? [paragraph("notice", `The range goes on to message ${last}.`)] : [];
    return [paragraph("meta", link), ...messages, ...rest];
  }

  /**
   * @param {HTMLAnchorElement} citation
   * @returns {Promise<void>}
   */
  async function show(citation) {
    hide();
    if (citation.hasAttribute("aria-current")) return;
    shownFor = citation;
    citation.setAttribute("aria-describedby", card.id);
    const waiting = card.appendChild(paragraph("notice", "Loading…"));
    card.hidden = false;
    place();
    const content = await contentOf(citation).catch(() => [paragraph("notice", "The message could not be loaded.")]);
    if (!waiting.isConnected) return;
    card.replaceChildren(...content);
    const match = card.querySelector("mark");
    // A sentence's preview starts with its reader and the reason, so it scrolls no more than it must.
    const above = citation.matches(".sentence") ? card.clientHeight - 2 * LINE : card.clientHeight / 2;
    card.scrollTop = 0;
    if (match) card.scrollTop = match.getBoundingClientRect().top - card.getBoundingClientRect().top - above;
    card.tabIndex = card.scrollHeight > card.clientHeight ? 0 : -1;
    place();
  }

  /** @returns {void} */
  function place() {
    if (!shownFor) return;
    const anchor = shownFor.getBoundingClientRect();
    const fitsBelow = anchor.bottom + GAP + card.offsetHeight <= innerHeight || anchor.top < innerHeight / 2;
    const rightmost = document.documentElement.clientWidth - card.offsetWidth - GAP;
    card.style.top = `${fitsBelow ? anchor.bottom + GAP : anchor.top - GAP - card.offsetHeight}px`;
    card.style.left = `${Math.max(GAP, Math.min(anchor.left - GAP, rightmost))}px`;
  }

  document.addEventListener("pointerover", (event) => {
    if (event.pointerType === "touch") return;
    const citation = citationOf(event);
    clearTimeout(timer);
    if (citation) {
      // The page is on its way while the pointer settles.
      const [first] = casebookMessages.rangeOf(citation);
      if (!templateOf(citation)) casebookMessages.fetchPage(casebookMessages.pageOf(citation, first));
      timer = setTimeout(() => show(citation), HOVER_DELAY);
    } else if (!isInCard(event) && shownFor !== document.activeElement) {
      timer = setTimeout(hide, LEAVE_DELAY);
    }
  });
  document.addEventListener("pointerdown", (event) => {
    const citation = citationOf(event);
    const opensPanel = document.getElementById("casebook-evidence") && !citation?.matches(".sentence");
    firstTap = event.pointerType === "touch" && citation !== shownFor && !opensPanel ? citation : null;
    if (!citation && !isInCard(event)) hide();
  });
  document.addEventListener("click", (event) => {
    if (!firstTap || citationOf(event) !== firstTap) return;
    event.preventDefault();
    show(firstTap);
    firstTap = null;
  });
  document.addEventListener("focusin", (event) => {
    const citation = citationOf(event);
    if (citation) show(citation);
    else if (!isInCard(event)) hide();
  });
  document.addEventListener("keydown", (event) => {
    if (event.key === "Escape") hide();
    // The focus stays on the citation, so the card would never get these keys itself.
    const distance = { ArrowDown: LINE, ArrowUp: -LINE, PageDown: card.clientHeight - LINE, PageUp: LINE - card.clientHeight }[event.key];
    if (!distance || event.target !== shownFor || card.scrollHeight <= card.clientHeight) return;
    event.preventDefault();
    card.scrollTop += distance;
  });
  document.addEventListener("casebook-evidence", hide);
  document.addEventListener("scroll", place, { capture: true, passive: true });
})();
