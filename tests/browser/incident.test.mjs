import assert from "node:assert/strict";
import { test } from "node:test";

import { Site, eventually, open, texts } from "./harness.mjs";

const base = await new Site({
  "content/incidents/hang.md": `---
transcript: chat
timeline:
  - { msg: 1, kind: symptom, note: It hangs }
  - { msg: 20, kind: root-cause, note: The pipe is full }
  - { msg: 30, kind: fix, note: Drain it }
hypotheses:
  - { claim: The disk is slow, raised: 1, settled: 20, verdict: ruled-out, why: It is idle }
  - { claim: The café feed is too big, verdict: ruled-out }
  - { claim: The pipe is too small, verdict: confirmed }
---

A remark [msg 5].
`,
})
  .chat("chat", 30)
  .publish();
const INCIDENT = `${base}incidents/hang/`;
const entries = (page) => texts(page, ".entry .meta .citation");
const claims = (page) => texts(page, ".hypotheses tbody th").then((cells) => cells.map((cell) => cell.replace(/hang$/i, "")));

test("a marker leads to its entry, and a bar to its hypothesis", async (t) => {
  const page = await open(t, INCIDENT);
  await page.click(".drawing a[data-kind=root-cause]");
  assert.match(await page.textContent(".entry:target"), /The pipe is full/);
  await page.click(".drawing .bar");
  assert.match(await page.textContent("tr:target"), /The disk is slow/);
});

test("the Tab key stops at marked events only", async (t) => {
  const page = await open(t, INCIDENT);
  await page.focus(".drawing");
  for (const key of ["Tab", "Tab", "Enter"]) await page.keyboard.press(key);
  assert.match(await page.textContent(".entry:target"), /The pipe is full/);
});

test("the timeline filters by kind, and the address keeps the choice", async (t) => {
  const page = await open(t, INCIDENT);
  await page.check("[name=kind][value=symptom]");
  await page.check("[name=kind][value=fix]");
  assert.equal(page.url(), `${INCIDENT}?kind=symptom&kind=fix`);
  await page.reload();
  assert.deepEqual(await entries(page), ["msg 1", "msg 30"]);
  assert.deepEqual(await texts(page, "#casebook-kinds output"), ["2 of 4"]);
  assert.deepEqual(await texts(page, ".interval"), []);
  assert.equal(await page.locator(".drawing .faded").count(), 2);
});

test("the timeline filters to authored entries, until a hidden one's marker is chosen", async (t) => {
  const page = await open(t, INCIDENT);
  await page.check("[name=authored]");
  assert.deepEqual(await entries(page), ["msg 1", "msg 20", "msg 30"]);
  await page.click(".drawing a[data-kind=cited]");
  await eventually(() => texts(page, ".entry:target .citation"), ["msg 5"]);
  assert.equal(await page.isChecked("[name=authored]"), false);
});

test("a finding leads to its entry when a filter hides that", async (t) => {
  const page = await open(t, `${INCIDENT}?kind=symptom`);
  await page.click(".finding[data-kind=fix] a");
  await eventually(() => texts(page, ".entry:target .citation"), ["msg 30"]);
});

test("the drawing says that it scrolls only when it does", async (t) => {
  const page = await open(t, INCIDENT);
  const state = async () => [await page.isVisible(".sideways"), await page.$eval(".drawing", (box) => box.scrollWidth > box.clientWidth)];
  assert.deepEqual(await state(), [false, false]);
  await page.setViewportSize({ width: 360, height: 700 });
  assert.deepEqual(await state(), [true, true]);
});

test("hypotheses are ranked as one types, whatever the case, accents, form or spelling of a word", async (t) => {
  const page = await open(t, `${base}hypotheses/`);
  await page.locator("[name=q]").pressSequentially("too CAFE");
  assert.deepEqual(await claims(page), ["The café feed is too big"]);
  await page.fill("[name=q]", "idle");
  assert.deepEqual(await claims(page), ["The disk is slow"]);
  await page.fill("[name=q]", "slowing disks or feeds");
  assert.deepEqual(await claims(page), ["The disk is slow", "The café feed is too big"]);
  await page.fill("[name=q]", "smoll");
  assert.deepEqual(await claims(page), ["The pipe is too small"]);
  assert.match(await page.textContent("#casebook-claims output"), /“small” for “smoll”/);
  await page.fill("[name=q]", "gremlins");
  assert.equal(await page.isVisible("#casebook-none"), true);
});

test("hypotheses filter by the words and the verdict in the address", async (t) => {
  const page = await open(t, `${base}hypotheses/?q=too&verdict=confirmed`);
  assert.deepEqual(await claims(page), ["The pipe is too small"]);
  assert.equal(await page.inputValue("[name=q]"), "too");
});

const example = await Site.example().publish();
const firstLines = (page) => page.$$eval(".hypotheses tbody tr:not([hidden]) th", (cells) => cells.map((cell) => cell.firstChild.textContent));

test("a question finds the hypothesis that has its rarest words", async (t) => {
  const page = await open(t, `${example}hypotheses/`);
  for (const [question, claim] of [
    ["increase timeout", "Five seconds is too short a timeout"],
    ["try WAL", "Switching to WAL will cure it"],
    ["has anyone tried dropping transactions?", "Dropping the transaction loses updates"],
    ["is the order queue to blame", "Orders were still queued when the report ran"],
  ]) {
    await page.fill("[name=q]", question);
    assert.equal((await firstLines(page))[0], claim, question);
  }
  await page.fill("[name=q]", "sqlite");
  assert.equal((await firstLines(page)).length, 4);
});

test("no match is not called proof that nobody has thought of it", async (t) => {
  const page = await open(t, `${example}hypotheses/?q=WAL&verdict=confirmed`);
  assert.match(await page.textContent("#casebook-claims output"), /1 with another verdict/);
  assert.equal(await page.isVisible("#casebook-none"), false);
  await page.fill("[name=q]", "cosmic rays");
  assert.match(await page.textContent("#casebook-none"), /in other words/);
  await page.click("#casebook-further a");
  await page.waitForURL(`${example}search/?q=cosmic+rays`);
});

test("a message that is both root cause and fix is found by either filter", async (t) => {
  const timeline = "[{ msg: 1, kind: symptom }, { msg: 2, kind: root-cause }, { msg: 2, kind: fix }]";
  const site = new Site({ "content/incidents/a.md": `---\ntranscript: chat\ntimeline: ${timeline}\n---\n` }).chat("chat", 2);
  const page = await open(t, `${await site.publish()}incidents/a/?kind=fix`);
  assert.deepEqual(await entries(page), ["msg 2"]);
  assert.equal(await page.locator(".drawing .faded").count(), 1);
});

test("on a phone, the three boxes of each of the example's incidents fit the first screen", async (t) => {
  const example = await Site.example().publish();
  for (const name of ["checkout-locked", "import-hang", "missing-orders"]) {
    const page = await open(t, `${example}incidents/${name}/`, { viewport: { width: 375, height: 667 } });
    const bottoms = await page.$$eval(".finding", (boxes) => boxes.map((box) => box.getBoundingClientRect().bottom));
    assert.equal(bottoms.length, 3);
    assert.ok(bottoms[2] <= 667, `${name} ends at ${bottoms[2]}`);
  }
});

test("a wide table prints whole, and a picture has a white ground in the dark", async (t) => {
  const row = `|${" an_identifier_of_some_length |".repeat(9)}\n`;
  const site = new Site({
    "content/cases/a.md": `${row}|${"-|".repeat(9)}\n${row}\n![plot](a.svg)`,
    "content/cases/a.svg": '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 40 10"><path d="M0 0 40 10" stroke="black"/></svg>',
  });
  const page = await open(t, `${await site.publish()}cases/a/`, { viewport: { width: 700, height: 900 }, colorScheme: "dark" });
  assert.equal(await page.$eval(".prose img", (picture) => getComputedStyle(picture).backgroundColor), "rgb(255, 255, 255)");
  await page.emulateMedia({ media: "print" });
  assert.ok(await page.$eval(".prose table", (table) => table.getBoundingClientRect().right <= innerWidth));
});
