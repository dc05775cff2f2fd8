import assert from "node:assert/strict";
import { test } from "node:test";

import { Site, eventually, open, overflow, texts } from "./harness.mjs";

const site = new Site({
  "content/cases/a.md": "---\ntitle: A case\ntranscript: chat\n---\n\nOne [msg 114].\n\nSeveral [msg 98-101].\n",
}).chat("chat", 120);
const base = await site.publish("/team/archive/");
const CITATION = ".prose a.citation >> nth=0";
const SOURCE = "#casebook-evidence .source";
const PREVIEW = "#casebook-preview";
const PHONE = { viewport: { width: 360, height: 700 }, hasTouch: true };

test("a citation leads to its message, which leads back", async (t) => {
  const page = await open(t, `${base}cases/a/`);
  await page.click(CITATION);
  await page.click(SOURCE);
  await page.waitForURL(`${base}transcripts/chat/100/#m114`);
  assert.deepEqual(await texts(page, ".message.linked .text p"), ["text 114"]);
  await page.click("#m114 .cited-in a");
  await page.waitForURL(`${base}cases/a/#*`);
  assert.match(await page.textContent(":target"), /^One/);
});

test("a citation can be previewed and followed with no server", async (t) => {
  const folder = new Site({ "content/cases/a.md": "---\ntranscript: chat\n---\n\nOne [msg 2].\n" }).chat("chat", 3).offline();
  const page = await open(t, `${folder}cases/a/index.html`);
  await page.hover(CITATION);
  await eventually(() => texts(page, `${PREVIEW} .text p`), ["text 2"]);
  await page.click(CITATION);
  await page.click(SOURCE);
  await page.waitForURL(`${folder}transcripts/chat/0/index.html#m2`);
  assert.deepEqual(await texts(page, ".message.linked .text p"), ["text 2"]);
});

test("hovering previews the message until the pointer leaves, and fetches its page once", async (t) => {
  const page = await open(t, `${base}cases/a/`);
  const fetched = () => page.requested.filter((address) => address.includes("transcripts/"));
  assert.deepEqual(fetched(), []);
  for (let time = 0; time < 2; time++) {
    await page.hover(CITATION);
    await eventually(() => texts(page, `${PREVIEW} .text p`), ["text 114"]);
    await page.hover(".brand");
    await page.waitForSelector(PREVIEW, { state: "hidden" });
  }
  assert.equal(fetched().length, 1);
});

test("the preview of a range has its start, across pages, and says where it ends", async (t) => {
  const page = await open(t, `${base}cases/a/`);
  await page.focus(".prose a.citation >> nth=1");
  await eventually(() => texts(page, `${PREVIEW} :is(.text p, .notice)`), ["text 98", "text 99", "text 100", "The range goes on to message 101."]);
});

test("a preview that cannot be fetched says so", async (t) => {
  const page = await open(t, `${base}cases/a/`);
  await page.route("**/transcripts/**", (route) => route.fulfill({ contentType: "text/html", body: "Sign in" }));
  await page.focus(CITATION);
  await eventually(() => texts(page, PREVIEW), ["The message could not be loaded."]);
});

test("a site whose own template has the previews needs no request for them", async (t) => {
  const own = new Site({
    "content/cases/a.md": "One [msg chat:2].\n",
    "templates/case.html": '{% extends "base.html" %}{% block content %}{{ previews | length }}<div class="prose">{{ case.content }}</div>{% endblock %}',
  }).chat("chat", 3);
  const page = await open(t, `${await own.publish()}cases/a/`);
  await page.focus(CITATION);
  await eventually(() => texts(page, `${PREVIEW} div p`), ["text 2"]);
  assert.deepEqual(page.requested.filter((address) => address.includes("transcripts/")), []);
});

test("focus previews the message, and Escape closes it", async (t) => {
  const page = await open(t, `${base}cases/a/`);
  await page.focus(CITATION);
  await eventually(() => texts(page, `${PREVIEW} .text p`), ["text 114"]);
  assert.equal(await page.getAttribute(CITATION, "aria-describedby"), "casebook-preview");
  await page.keyboard.press("Escape");
  assert.equal(await page.isVisible(PREVIEW), false);
});

test("on a page with no panel, a first tap previews within the screen, and a second follows", async (t) => {
  const page = await open(t, `${base}cases/a/`, PHONE);
  await page.route("**/evidence.*.js", async (route) => {
    const script = await (await route.fetch()).text();
    await route.fulfill({ contentType: "text/javascript", body: `document.getElementById("casebook-evidence").remove();${script}` });
  });
  await page.reload();
  await page.tap(CITATION);
  await eventually(() => texts(page, `${PREVIEW} .text p`), ["text 114"]);
  const box = await page.locator(PREVIEW).boundingBox();
  assert.ok(box.x >= 0 && box.x + box.width <= 360, JSON.stringify(box));
  assert.equal(await overflow(page), 0);
  assert.equal(page.url(), `${base}cases/a/`);
  await page.tap(CITATION);
  await page.waitForURL(`${base}transcripts/chat/100/#m114`);
});

test("a range is highlighted, and carries on to the next page", async (t) => {
  const page = await open(t, `${base}cases/a/`);
  await page.click(".prose a.citation >> nth=1");
  await page.click(SOURCE);
  await page.waitForURL(`${base}transcripts/chat/0/?to=101#m98`);
  assert.deepEqual(await texts(page, ".linked .number"), ["98", "99"]);
  await page.click("#casebook-continued a");
  await page.waitForURL(`${base}transcripts/chat/100/?to=101#m100`);
  assert.deepEqual(await texts(page, ".linked .number"), ["100", "101"]);
  assert.equal(await page.isVisible("#casebook-continued"), false);
});

test("reasoning is headed by its first and last words, on its page and in a preview", async (t) => {
  const text = `First ${"middle ".repeat(60)}last.`;
  const own = new Site({ "content/cases/a.md": "One [msg chat:1].\n" });
  own.transcript("chat", [{ role: "assistant", parts: [{ type: "reasoning", text }] }]);
  const root = await own.publish();
  const expected = [`First${" middle".repeat(14)}… ${"middle ".repeat(9)}last.`];
  const page = await open(t, `${root}transcripts/chat/0/`);
  assert.deepEqual(await texts(page, ".aside summary span"), expected);
  await page.goto(`${root}cases/a/`);
  await page.focus(CITATION);
  await eventually(() => texts(page, `${PREVIEW} summary span`), expected);
});

test("a site's own scripts need offer nothing new, and its pages hold every preview", async (t) => {
  const own = new Site({
    "content/cases/a.md": 'It said "the lease was never renewed" [msg chat:1].\n',
    "static/landing.js": "const casebookLanding = { fetchText: async (url) => (await fetch(url)).text(), reveal() {}, scrollToPlace() {} };",
  }).transcript("chat", [{ role: "user", text: "So the lease was never renewed." }]);
  const page = await open(t, `${await own.publish()}cases/a/`);
  await page.focus("a.mark");
  await eventually(() => texts(page, `${PREVIEW} mark`), ["the lease was never renewed"]);
  await page.click(CITATION);
  await eventually(() => texts(page, "#casebook-evidence .text p"), ["So the lease was never renewed."]);
});
