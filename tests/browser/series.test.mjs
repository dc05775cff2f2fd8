// Reading a series as a book.

import assert from "node:assert/strict";
import { test } from "node:test";

import { Site, eventually, open, overflow, texts, violations } from "./harness.mjs";
import { PHONE, isInView } from "./logs.mjs";

/** Three days of 100 messages, with an article about every fifth. */
function book() {
  const message = (number) => ({
    role: number % 20 === 1 ? "user" : "assistant",
    time: new Date(Date.UTC(2026, 2, 9 + Math.floor((number - 1) / 100), 9, number % 100)).toISOString(),
    text: `Please look at part ${number}`,
  });
  const site = new Site().transcript("chat", Array.from({ length: 300 }, (_, index) => message(index + 1)));
  for (let at = 5; at <= 300; at += 5) {
    const front = at === 150 ? "---\nincident: the-hang\n---\n" : "";
    site.write(`content/cases/chat/m${at}.md`, `${front}# On ${at}\n\nIt happened [msg ${at}].\n\n\`\`\`\n${"wide ".repeat(80)}\n\`\`\`\n`);
  }
  return site;
}
const base = await book().publish("/team/");
const article = (at) => `${base}cases/chat/m${at}/`;

test("a reader goes from the home page to a chapter, reads on by key, visits a message and comes back", async (t) => {
  const page = await open(t, base);
  await page.click(".series-card a");
  await page.click(".chapter-band a:nth-of-type(2)");
  await page.waitForURL(`${base}series/chat/2/`);
  assert.equal(await page.textContent("h1"), "“Please look at part 101”");
  await page.getByRole("link", { name: "On 105" }).click();
  for (const [key, at] of [["ArrowRight", 110], ["n", 115], ["n", 120], ["ArrowLeft", 115], ["p", 110]]) {
    await page.waitForLoadState();
    await page.keyboard.press(key);
    await page.waitForURL(article(at));
  }
  await eventually(() => texts(page, ".series-position span"), ["22 of 60"]);

  await page.click(".place a");
  await page.getByRole("link", { name: /^Message 110 in/ }).click();
  await page.click("#m110 .about a");
  await page.waitForURL(article(110));
  await page.click(".chapter-link");
  await eventually(() => isInView(page, ".contents :target"), true);
  assert.deepEqual(await texts(page, ".contents :target a"), ["On 110"]);
});

test("the arrow keys are left to code that scrolls sideways, and to the search box", async (t) => {
  const page = await open(t, article(110));
  await page.focus(".prose pre");
  await page.keyboard.press("ArrowRight");
  await eventually(() => page.$eval(".prose pre", (code) => code.scrollLeft > 0), true);
  await page.keyboard.press("/");
  await page.keyboard.press("n");
  assert.equal(await page.inputValue("#casebook-query"), "n");
});

test("the keys turn the page while the evidence is open", async (t) => {
  const page = await open(t, article(110));
  await page.click(".place a");
  await page.keyboard.press("ArrowRight");
  await page.waitForURL(article(115));
});

test("a page from disk has its position, and one without scripts says how far it is", async (t) => {
  const page = await open(t, `${book().offline()}cases/chat/m150/index.html`);
  await eventually(() => texts(page, ".series-position span"), ["30 of 60"]);
  const plain = await open(t, article(150), { javaScriptEnabled: false });
  assert.deepEqual(await texts(plain, ".series-position span"), ["50% through"]);
  await plain.click(".turn [rel=next]");
  await plain.waitForURL(article(155));
});

test("a chapter on a transcript's map leads to its first message", async (t) => {
  const page = await open(t, `${base}transcripts/chat/0/`);
  await page.click(".chapter-band a:nth-of-type(3)");
  await page.waitForURL(`${base}transcripts/chat/200/#m201`);
  assert.deepEqual(await texts(page, ".toolbar .here b"), ["Chapter 2", "Chapter 3"]);
});

for (const colorScheme of ["light", "dark"]) {
  test(`a series fits a phone and is accessible, in the ${colorScheme} scheme`, async (t) => {
    const page = await open(t, base, { ...PHONE, colorScheme });
    for (const address of ["", "series/", "series/chat/", "series/chat/2/", "cases/chat/m150/", "transcripts/chat/300/"]) {
      await page.goto(base + address);
      assert.equal(await overflow(page), 0, address);
      assert.deepEqual(await violations(page), [], address);
    }
  });
}
