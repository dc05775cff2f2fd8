// Narrows an incident's timeline by kind, or to the entries that someone wrote.
"use strict";

(() => {
  const form = document.getElementById("casebook-kinds");
  if (!(form instanceof HTMLFormElement)) return;
  const entries = casebook.all(".timeline .entry", HTMLElement);
  const markers = new Map(casebook.all(".drawing a[data-kind]", SVGElement).map((marker) => [marker.getAttribute("href"), marker]));

  casebook.bindToAddress(form, (state) => {
    const kinds = state.getAll("kind");
    for (const entry of entries) {
      const isOtherKind = kinds.length > 0 && !kinds.includes(entry.dataset.kind ?? "");
      entry.hidden = isOtherKind || (state.has("authored") && !entry.classList.contains("authored"));
      markers.get(`#${entry.id}`)?.classList.toggle("faded", entry.hidden);
    }
    const shown = entries.filter((entry) => !entry.hidden).length;
    // A gap is the distance between neighbours, which no longer holds once some are left out.
    for (const gap of casebook.all(".timeline .interval", HTMLElement)) gap.hidden = shown < entries.length;
    casebook.one("output", HTMLOutputElement, form).value = shown < entries.length ? `${shown} of ${entries.length}` : "";
  });

  // A marker or a finding must lead to its entry even when a filter hides it.
  document.addEventListener("click", (event) => {
    const target = event.target instanceof Element ? event.target.closest("a")?.getAttribute("href") : null;
    if (!entries.some((entry) => entry.hidden && target === `#${entry.id}`)) return;
    form.reset();
    form.dispatchEvent(new Event("input"));
  });
})();
