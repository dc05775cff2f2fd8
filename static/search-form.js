// What the search form holds, and its return after a reload or Back. On the search page it is kept in the
// address. In a dialog the address belongs to the page underneath, so it is kept in the history's entry.
"use strict";

/** @typedef {Filters & {text: string, isPasted: boolean}} Asked A pasted text has its line breaks, which the box drops. */

/* exported casebookSearchForm */

/**
 * @param {HTMLFormElement} form
 * @param {HTMLInputElement} box
 * @param {() => unknown} onChange
 * @returns {() => Asked}
 */
function casebookSearchForm(form, box, onChange) {
  /** No host refuses an address for a `?q=` of this many characters. */
  const LONGEST_IN_QUERY = 400;
  /** Recall reads this many lines at each end of a text, and this much of a line. */
  const [LINES_AT_EACH_END, LONGEST_LINE] = [200, 2000];
  /** No browser refuses an address for a fragment of this length. */
  const LONGEST_FRAGMENT = 500_000;
  const dialog = form.closest("dialog");
  const selects = casebook.all("select[name]", HTMLSelectElement, form);
  const squeezed = (/** @type {string} */ text) => text.replace(/\s/g, "");
  /** The last text to be pasted or linked. */
  let pasted = "";

  /** @returns {Asked} */
  function asked() {
    const isPasted = squeezed(pasted) === squeezed(box.value);
    const [type, tag, transcript] = ["type", "tag", "transcript"].map((name) => selects.find((select) => select.name === name)?.value ?? "");
    return { text: shortened(isPasted ? pasted : box.value), isPasted, type, tag, transcript };
  }

  /**
   * What recall reads of a text, or less if no address could hold that.
   * @param {string} text
   * @returns {string}
   */
  function shortened(text) {
    const lines = text.split(/\r?\n/).filter((line) => line.trim()).map((line) => line.slice(0, LONGEST_LINE));
    for (let kept = LINES_AT_EACH_END; ; kept >>= 1) {
      lines.splice(kept, Math.max(0, lines.length - 2 * kept));
      const q = lines.length > 1 ? lines.join("\n") : lines.join("").trim();
      if (String(new URLSearchParams({ q })).length <= LONGEST_FRAGMENT) return q;
    }
  }

  /**
   * A browser does not send a fragment to the host, so a long text goes there. So do pasted words, and that
   * is how they are known again.
   * @returns {void}
   */
  function save() {
    const { text, isPasted } = asked();
    const isInFragment = text.length > LONGEST_IN_QUERY || (isPasted && /\s/.test(text));
    const url = new URL(location.href);
    if (dialog) url.search = "";
    for (const { name, value } of [{ name: "q", value: isInFragment ? "" : text }, ...selects]) {
      url.searchParams.delete(name);
      if (value) url.searchParams.append(name, value);
    }
    url.hash = isInFragment ? String(new URLSearchParams({ q: text })) : "";
    if (dialog?.open) history.replaceState({ ...history.state, search: { ...history.state?.search, address: url.href } }, "");
    else if (!dialog && url.href !== location.href) history.replaceState(history.state, "", url);
  }

  /**
   * @param {URL} url
   * @returns {void}
   */
  function restore({ searchParams, hash }) {
    const inFragment = new URLSearchParams(hash.slice(1)).get("q");
    const text = inFragment ?? searchParams.get("q") ?? "";
    if (inFragment || text.includes("\n")) pasted = text;
    if (text) box.value = text.replace(/\r?\n/g, " ");
    for (const select of selects) {
      const wanted = searchParams.get(select.name) ?? "";
      const known = [...select.options].find((option) => option.value === wanted.toLowerCase());
      (known ?? select.appendChild(new Option(wanted, wanted))).selected = true;
    }
  }

  /** @returns {void} */
  function change() {
    save();
    onChange();
  }

  box.addEventListener("paste", (event) => (pasted = event.clipboardData?.getData("text/plain") ?? ""));
  box.addEventListener("beforeinput", ({ data }) => data?.includes("\n") && (pasted = data));
  // overlay.js passes on what was pasted before this script had loaded.
  box.addEventListener("casebook-pasted", (event) => {
    if (event instanceof CustomEvent) pasted = event.detail;
    change();
  });
  form.addEventListener("input", change);
  form.addEventListener("submit", (event) => event.preventDefault());

  if (dialog) {
    // Closing the dialog forgets its entry, and opening it again puts the focus here.
    box.addEventListener("focus", save);
    if (history.state?.search?.address && !box.value) restore(new URL(history.state.search.address));
  } else {
    restore(new URL(location.href));
    addEventListener("hashchange", () => {
      if (!location.hash.startsWith("#q=")) return save();
      restore(new URL(location.href));
      change();
    });
  }
  save();
  return asked;
}
