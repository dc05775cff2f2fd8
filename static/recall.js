// The answer to "have we seen this before?", above the results on the search page.
"use strict";

/* global casebookRecall */
/* exported casebookRecallPanel */

/**
 * @param {SearchIndex} index
 * @returns {{withdraw: () => void, answer: (text: string, isPasted: boolean) => Promise<void>, errorLine: (text: string) => string}}
 */
function casebookRecallPanel(index) {
  /** A typed phrase may be an ordinary search, which must stay cheap: few items are read for it. */
  const TYPED_BUDGET = 4;
  const MOST_FILES = 8;
  const panel = casebook.one("#casebook-recall", HTMLElement);
  const content = casebook.one("div", HTMLElement, panel);
  const recall = new casebookRecall.Recall(index);
  /** Counts changes to the query, so that an answer which was overtaken shows nothing. */
  let latest = 0;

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
  function describe({ title, url, date, status, matched, message, superseded_by, summary, root_cause, fix, ruled_out, dead_ends }) {
    const source = message ? [" ", link(message.title, atLine(message.address, matched))] : [];
    const rows = element("dl");
    if (date) rows.append(element("dt", "Date"), element("dd", date));
    if (status) rows.append(element("dt", "Status"), element("dd", status));
    rows.append(element("dt", "Matched"), element("dd", element("samp", matched), ...source));
    if (superseded_by) rows.append(element("dt", "Superseded by"), element("dd", link(superseded_by.title, superseded_by.url), ", which concludes:"));
    if (summary) rows.append(element("dt", "Summary"), element("dd", summary));
    if (root_cause) rows.append(element("dt", "Root cause"), element("dd", root_cause));
    if (fix) rows.append(element("dt", "Fix"), element("dd", fix));
    if (ruled_out.length > 0) rows.append(element("dt", "Ruled out"), ...ruled_out.map((claim) => element("dd", claim)));
    if (dead_ends.length > 0) rows.append(element("dt", "Dead ends"), ...dead_ends.map((note) => element("dd", note)));
    return element("article", element("h3", link(title, url)), rows);
  }

  /**
   * @param {RecalledMessage} found
   * @returns {HTMLElement}
   */
  function describeUncited({ message, matched, sequel }) {
    const item = element("li", message ? link(message.title, atLine(message.address, matched)) : "", " ", element("samp", matched));
    if (!sequel) return item;
    const rows = item.appendChild(element("dl"));
    const others = sequel.edited.length > MOST_FILES ? ` and ${sequel.edited.length - MOST_FILES} more` : "";
    if (sequel.edited.length > 0) rows.append(element("dt", "Then edited"), element("dd", sequel.edited.slice(0, MOST_FILES).join(", ") + others));
    rows.append(element("dt", "Then passed"), element("dd", element("code", sequel.command), " ", link(sequel.message.title, sequel.message.address)));
    return item;
  }

  /**
   * @param {RecallAnswer} recollection
   * @returns {void}
   */
  function show({ cases, uncited }) {
    content.replaceChildren(...cases.map(describe));
    if (cases.length === 0) content.append(element("p", "No case has this error."));
    if (uncited.length > 0) content.append(element("p", "Not yet written up:"), element("ul", ...uncited.map(describeUncited)));
    if (cases.length === 0) content.append(element("p", "Any results below are only the closest, and may be other problems."));
    panel.hidden = false;
  }

  /** @returns {void} */
  function withdraw() {
    latest++;
    panel.hidden = true;
    panel.setAttribute("aria-busy", "true");
  }

  /**
   * Only an error is told that no case has it.
   * @param {string} text
   * @param {boolean} isPasted
   * @returns {Promise<void>}
   */
  async function answer(text, isPasted) {
    const own = latest;
    const question = recall.parser.question(text);
    const isError = text.trim().includes("\n") || question.isLabelled || (isPasted && question.isTrouble);
    const recollection = await recall.answer(question, isError || isPasted ? Infinity : TYPED_BUDGET);
    if (own !== latest) return;
    if (recollection && (isError || recollection.cases.length > 0)) show(recollection);
    panel.removeAttribute("aria-busy");
  }

  /**
   * What to search for: of a trace its error, since the frames would crowd that out, and of anything else all of it.
   * @param {string} text
   * @returns {string}
   */
  function errorLine(text) {
    if (!text.includes("\n")) return text;
    const { sought, isTrouble } = recall.parser.question(text);
    return isTrouble && sought.length > 0 ? sought[0].text : text;
  }

  return { withdraw, answer, errorLine };
}
