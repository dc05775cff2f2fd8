// Draws the rows of a long transcript's overview. Its pages of messages do not hold the rows, so that they
// stay the same when another page gains a citation.
"use strict";

(async () => {
  const overview = casebook.one("#casebook-overview", HTMLElement);
  const strips = casebook.all("path[data-script]", SVGPathElement, overview);
  const counts = casebook.all(".scripted .count", HTMLElement, overview);
  /** @type {{ rows: { count: number, path: string, targets: string }[], sorts: string }} */
  const { rows, sorts } = await casebook.load(strips[0].dataset.script ?? "", "cited");
  for (const [position, row] of rows.entries()) {
    strips[position].setAttribute("d", row.path);
    strips[position].dataset.targets = row.targets;
    counts[position].textContent = String(row.count);
  }
  overview.dataset.sorts = sorts;
  document.dispatchEvent(new Event("casebook-sorts"));
})();
