// The answer to "have we seen this before?", above the results on the search page.
"use strict";

/* global casebookRecall */
/* exported casebookRecallPanel */

/**
 * @param {SearchIndex} index
 * @param {HTMLInputElement} box
 * @returns {{withdraw: () => void, answer: () => Promise<void>}}
 */
function casebookRecallPanel(index, box) {
  /** A typed phrase may be an ordinary search, which must stay cheap: few items are read for it. */
  const TYPED_BUDGET = 4;
  const panel = casebook.one("#casebook-recall", HTMLElement);
  const content = casebook.one("div", HTMLElement, panel);
  const recall = new casebookRecall.Recall(index);
  /** Counts changes to the query, so that an answer which was overtaken shows nothing. */
  let latest = 0;

  /** The last text to be pasted. The box has only one line, so a trace's line breaks are kept here. */
  let pasted = "";
  const linked = new URLSearchParams(location.search).get("q") ?? "";
  if (linked.includes("\n")) pasted = linked;
  box.addEventListener("paste", (event) => (pasted = event.clipboardData?.getData("text/plain") ?? ""));
  box.addEventListener("beforeinput", ({ data }) => {
    if (data?.includes("\n")) pasted = data;
  });

  /**
   * @param {string} tag
   * @param {...(Node | string)} children
   * @returns {HTMLElement}
   */
  function element(tag, ...children) {
    const node = document.createElement(tag);
    node.append(...children);
    return node;
  }

  const link = (/** @type {string} */ title, /** @type {string} */ address) => Object.assign(element("a", title), { href: casebook.href(address) });
  const atLine = (/** @type {string} */ address, /** @type {string} */ line) => address.replace("#", `?${new URLSearchParams({ q: line })}#`);

  /**
   * @param {RecalledCase} found
   * @returns {HTMLElement}
   */
  function describe({ title, url, matched, message, superseded_by, root_cause, fix, ruled_out }) {
    const source = message ? [" ", link(message.title, atLine(message.address, matched))] : [];
    const rows = element("dl", element("dt", "Matched"), element("dd", element("samp", matched), ...source));
    if (superseded_by) rows.append(element("dt", "Superseded by"), element("dd", link(superseded_by.title, superseded_by.url), ", which concludes:"));
    if (root_cause) rows.append(element("dt", "Root cause"), element("dd", root_cause));
    if (fix) rows.append(element("dt", "Fix"), element("dd", fix));
    if (ruled_out.length > 0) rows.append(element("dt", "Ruled out"), ...ruled_out.map((claim) => element("dd", claim)));
    return element("article", element("h3", link(title, url)), rows);
  }

  /**
   * @param {RecallAnswer} recollection
   * @returns {void}
   */
  function show({ cases, uncited }) {
    content.replaceChildren(...cases.map(describe));
    if (cases.length === 0) content.append(element("p", "No case has this error."));
    const items = uncited.flatMap(({ message, matched }) => (message ? [element("li", link(message.title, atLine(message.address, matched)), " ", element("samp", matched))] : []));
    if (items.length > 0) content.append(element("p", "Not yet written up:"), element("ul", ...items));
    panel.hidden = false;
  }

  /** @returns {void} */
  function withdraw() {
    latest++;
    panel.hidden = true;
    panel.setAttribute("aria-busy", "true");
  }

  /**
   * Answers for what is in the box. Only an error is told that no case has it.
   * @returns {Promise<void>}
   */
  async function answer() {
    const own = latest;
    const squeezed = (/** @type {string} */ text) => text.replace(/\s/g, "");
    const isPasted = squeezed(pasted) === squeezed(box.value);
    const text = isPasted ? pasted : box.value;
    const question = recall.parser.question(text);
    const isError = text.trim().includes("\n") || question.isLabelled || (isPasted && question.isTrouble);
    const recollection = await recall.answer(question, isError || isPasted ? Infinity : TYPED_BUDGET);
    if (own !== latest) return;
    if (recollection && (isError || recollection.cases.length > 0)) show(recollection);
    panel.removeAttribute("aria-busy");
  }

  return { withdraw, answer };
}
