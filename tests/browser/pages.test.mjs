// What holds for every kind of page.

import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";

import { Site, open, overflow, texts, violations } from "./harness.mjs";

const LONG = "unbroken".repeat(12);
const NAME = "rollout-2026-03-09t11-02-07-0123456789abcdef0123456789abcdef";
const base = await Site.example()
  .write("site.toml", fs.readFileSync(new URL("../../site.toml", import.meta.url), "utf8").replace(/^title = .*/m, `title = "${"A long name ".repeat(9)}"`))
  .transcript(NAME, [
    { role: "user", text: LONG },
    { role: "user", kind: "compaction" },
    { role: "assistant", parts: [{ type: "tool", name: LONG, input: { path: LONG }, output: LONG }] },
  ])
  .write(
    "content/incidents/awkward.md",
    `---
title: ${LONG}
status: ${LONG}
tags: [${LONG}]
hypotheses: [{ claim: ${LONG}, raised: "${NAME}:1", settled: "${NAME}:3", verdict: ruled-out }]
---

${LONG} [msg ${NAME}:1, 2].

![msg ${NAME}:3]

| ${LONG} | b |
|---|---|
| a | b |

\`\`\`
${LONG}
\`\`\`
`,
  )
  .publish();

const PAGES = {
  "the home page": "",
  "a list": "cases/",
  "the page across incidents": "trends/",
  "a tag": "tags/python/",
  "the tags": "tags/",
  "the transcripts": "transcripts/",
  "the hypotheses": "hypotheses/",
  "the actions": "actions/",
  "an incident": "incidents/import-hang/",
  "an incident with long words": "incidents/awkward/",
  "a case": "cases/pipe-deadlock/",
  "a superseded case": "cases/accented-row/",
  "a series": "series/missing-orders/",
  "a case of a series": "cases/missing-orders/not-yet/",
  "a transcript": "transcripts/checkout-locked/",
  "a page of messages": "transcripts/checkout-locked/6200/?to=6202#m6200",
  "the search page": "search/?q=import",
  "a search for a long word": "search/?q=unbroken",
  "the 404 page": "404.html",
};

// One scheme is checked wide and the other narrow, in turn, which covers both layouts in half the time.
for (const [position, [name, address]] of Object.entries(PAGES).entries()) {
  test(`${name} fits 360 px and is accessible in both schemes`, async (t) => {
    const page = await open(t, base + address);
    if (address.startsWith("search/")) await page.waitForSelector(".results:not([aria-busy]) li");
    for (const [turn, colorScheme] of ["light", "dark"].entries()) {
      await page.emulateMedia({ colorScheme });
      await page.setViewportSize({ width: 360, height: 800 });
      assert.equal(await overflow(page), 0, colorScheme);
      if ((position + turn) % 2 === 0) await page.setViewportSize({ width: 1280, height: 800 });
      assert.deepEqual(await violations(page), [], colorScheme);
    }
  });
}

test("the chosen scheme lasts from page to page, but not onto paper", async (t) => {
  const page = await open(t, base, { colorScheme: "light" });
  const scheme = () => page.evaluate(() => getComputedStyle(document.body).colorScheme);
  await page.click(".scheme");
  await page.goto(`${base}cases/`);
  assert.equal(await scheme(), "dark");
  await page.emulateMedia({ media: "print" });
  assert.equal(await scheme(), "light");
  assert.equal(await page.isVisible(".masthead"), false);
});

test("with no JavaScript, one can read from the home page to the evidence, and meets no dead control", async (t) => {
  const page = await open(t, base, { javaScriptEnabled: false });
  const controls = () => texts(page, "button, select, input");
  assert.deepEqual(await controls(), []);
  await page.click(".card >> text=The nightly catalogue import hangs");
  await page.click(".drawing a[data-kind=root-cause]");
  assert.deepEqual(await controls(), []);
  const label = await page.textContent(".entry:target .citation");
  await page.click(".entry:target .citation");
  assert.equal(`msg ${await page.textContent(".message:target .number")}`, label);
  assert.deepEqual(await controls(), []);
});

test("long names and doubled text break no header or table", async (t) => {
  const page = await open(t, base);
  const session = await page.context().newCDPSession(page);
  /** The boxes that their own content sticks out of. */
  const burst = () =>
    page.$$eval(".masthead, .heading, .toolbar, .message > header, .tool-head, .hypotheses :is(th, td)", (boxes) =>
      boxes.filter((box) => box.scrollWidth > box.clientWidth + 1 || box.scrollHeight > box.clientHeight + 8).map((box) => box.outerHTML.slice(0, 80)),
    );
  for (const address of ["incidents/awkward/", "hypotheses/", "cases/pipe-deadlock/", `transcripts/${NAME}/`, `transcripts/${NAME}/0/`, "transcripts/checkout-locked/6200/"]) {
    await page.goto(base + address);
    for (const [width, size] of [[1000, 16], [1280, 32], [360, 32]]) {
      await session.send("Page.setFontSizes", { fontSizes: { standard: size } });
      await page.setViewportSize({ width, height: 800 });
      const where = `${address} at ${width} px`;
      assert.deepEqual([where, await overflow(page), await burst()], [where, 0, []]);
      if (size === 16) assert.equal((await page.locator(".masthead").boundingBox()).height, 56);
    }
  }
});

test("on a phone, Contents comes before the article, and a label stays with its punctuation", async (t) => {
  const sentences = Array.from({ length: 60 }, (_, index) => `${"i ".repeat(index)}([msg 2]).`).join("\n\n");
  const site = new Site({ "content/cases/chat/a.md": `# A\n\n## One\n\n${sentences}\n\n## Two\n\n## Three\n` }).chat("chat", 3);
  const page = await open(t, `${await site.publish()}cases/chat/a/`, { viewport: { width: 360, height: 700 } });
  const contents = page.getByRole("navigation", { name: "Contents" });
  assert.ok((await contents.boundingBox()).y < (await page.locator(".prose").boundingBox()).y);
  const stranded = await page.$$eval(".prose .citation", (labels) =>
    labels.filter((label) => {
      const after = new Range();
      after.selectNode(label.nextSibling);
      return after.getBoundingClientRect().top >= label.getBoundingClientRect().bottom;
    }).length,
  );
  assert.equal(stranded, 0);
  await page.setViewportSize({ width: 1280, height: 800 });
  assert.ok((await contents.boundingBox()).x > 640);
});
