// Marks the actions that are overdue, and filters the table. The date is read here and not in the
// build, so that the same input always gives the same pages.
"use strict";

(async () => {
  const form = document.getElementById("casebook-action-filters");
  if (!(form instanceof HTMLFormElement)) return;
  /** The filter's value for an action with no owner. No name is only a dash. */
  const NOBODY = "-";

  /**
   * Today as `2026-04-01`, in the site's time zone if the browser knows it.
   * @param {string | undefined} timeZone
   * @returns {string}
   */
  function today(timeZone) {
    try {
      const parts = new Intl.DateTimeFormat("en", { timeZone, year: "numeric", month: "2-digit", day: "2-digit" }).formatToParts();
      return ["year", "month", "day"].map((type) => parts.find((part) => part.type === type)?.value).join("-");
    } catch {
      return new Date().toISOString().slice(0, 10);
    }
  }

  /**
   * An action's owners, each by its value in the filter.
   * @param {HTMLElement} row
   * @returns {Map<string, string>}
   */
  function ownersOf(row) {
    const names = casebook.all("[data-owner]", HTMLElement, row);
    return new Map(names.length === 0 ? [[NOBODY, "Nobody"]] : names.map((name) => [name.dataset.owner ?? "", name.textContent ?? ""]));
  }

  if (document.getElementById("casebook-more-rows")) await casebook.joinRows(".actions tbody");
  const rows = casebook.all(".actions tbody tr", HTMLElement);
  const now = today(form.dataset.timezone);
  /** @type {Map<string, string>} */
  const owners = new Map();
  for (const row of rows) {
    const due = row.querySelector("time")?.dateTime;
    if (row.dataset.state === "open" && due && due < now) {
      row.dataset.state = "overdue";
      casebook.one(".state", HTMLElement, row).textContent = "Overdue";
    }
    for (const [key, name] of ownersOf(row)) owners.set(key, name);
  }
  const choices = [...owners.keys()].sort().map((owner) => new Option(owners.get(owner), owner));
  casebook.one("[name=owner]", HTMLSelectElement, form).append(...choices);

  casebook.bindToAddress(form, (filters) => {
    const words = (filters.get("action") ?? "").toLowerCase().split(/\s+/);
    const [state, owner] = [filters.get("state"), filters.get("owner")];
    for (const row of rows) {
      const text = (row.textContent ?? "").toLowerCase();
      const hasState = state === null || state === row.dataset.state || (state === "open" && row.dataset.state === "overdue");
      const hasOwner = owner === null || ownersOf(row).has(owner);
      row.hidden = !hasState || !hasOwner || !words.every((word) => text.includes(word));
    }
    const shown = rows.filter((row) => !row.hidden).length;
    casebook.one("output", HTMLOutputElement, form).value = shown < rows.length ? `${shown} of ${rows.length}` : "";
    casebook.one("table.actions", HTMLElement).hidden = shown === 0;
    casebook.one("#casebook-no-actions", HTMLElement).hidden = shown > 0;
  });
})();
