// Narrows the table of hypotheses as the reader types.
"use strict";

(() => {
  const form = document.getElementById("casebook-claims");
  if (!(form instanceof HTMLFormElement)) return;

  /**
   * @param {string} text
   * @returns {string}
   */
  const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
  const rows = casebook.all(".hypotheses tbody tr", HTMLElement).map((row) => ({ row, text: folded(row.textContent ?? "") }));

  casebook.bindToAddress(form, (state) => {
    const words = folded(state.get("q") ?? "").split(/\s+/);
    const verdict = state.get("verdict");
    for (const { row, text } of rows) {
      row.hidden = (verdict !== null && row.dataset.verdict !== verdict) || !words.every((word) => text.includes(word));
    }
    const shown = rows.filter(({ row }) => !row.hidden).length;
    casebook.one("output", HTMLOutputElement, form).value = shown < rows.length ? `${shown} of ${rows.length}` : "";
    casebook.one(".hypotheses", HTMLElement).hidden = shown === 0;
    casebook.one("#casebook-none", HTMLElement).hidden = shown > 0;
  });
})();
