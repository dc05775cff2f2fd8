import assert from "node:assert/strict";
import { test } from "node:test";

import { Site, eventually, open, texts } from "./harness.mjs";

const reasoned = { role: "assistant", parts: [{ type: "reasoning", text: "Perhaps the pipe." }] };
const base = await new Site({ "content/cases/chat/a.md": "See [msg 3, 4, 204]." })
  .chat("chat", 210)
  .transcript("folded", [reasoned, reasoned, reasoned])
  .publish("/team/archive/");
const CHAT = `${base}transcripts/chat/`;
const numbers = (page) => texts(page, ".message .number");
const focused = (page) => page.evaluate(() => document.activeElement.id);

test("a transcript's address forwards to the message's page, and leaves no step in the history", async (t) => {
  const page = await open(t, base);
  await page.goto(`${CHAT}#m150`, { waitUntil: "commit" });
  await page.waitForURL(`${CHAT}100/#m150`);
  assert.deepEqual(await texts(page, ".linked .number"), ["150"]);
  const box = await page.locator("#m150").boundingBox();
  const toolbar = await page.locator(".toolbar").boundingBox();
  assert.ok(box.y >= toolbar.y + toolbar.height && box.y < 400, `the message is at ${box.y}`);
  await page.goBack();
  assert.equal(page.url(), base);
});

test("the jump box goes to another page, and within one", async (t) => {
  const page = await open(t, CHAT);
  for (const number of ["204", "207"]) {
    await page.fill("[name=number]", number);
    await page.keyboard.press("Enter");
    await page.waitForURL(`${CHAT}200/#m${number}`);
    await eventually(() => texts(page, ".linked .number"), [number]);
  }
});

test("a click on the overview goes to that part of the log", async (t) => {
  const page = await open(t, CHAT);
  await page.click(".overview svg");
  await page.waitForURL(/\/chat\/100\/#m10[4-7]$/);
});

test("a linked range is unfolded, and nothing else", async (t) => {
  const page = await open(t, `${base}transcripts/folded/0/?to=2#m1`);
  assert.deepEqual(await page.$$eval(".message details", (folds) => folds.map((fold) => fold.open)), [true, true, false]);
});

test("the button copies a citation", async (t) => {
  const page = await open(t, `${CHAT}200/`, { permissions: ["clipboard-read", "clipboard-write"] });
  await page.locator("#m204").getByRole("button", { name: "Copy citation" }).click();
  await eventually(() => page.evaluate(() => navigator.clipboard.readText()), "[msg chat:204]");
});

test("the filters combine, and follow the reader to the next page that has a match", async (t) => {
  const page = await open(t, `${CHAT}0/`);
  await page.check("[value=cited]");
  assert.deepEqual(await numbers(page), ["3", "4"]);
  await page.check("[value=prompt]");
  assert.deepEqual(await numbers(page), ["3"]);
  assert.equal(await page.isVisible(".toolbar [rel=next]"), false);
  await page.uncheck("[value=prompt]");
  await page.click(".toolbar [rel=next]");
  await page.waitForURL(`${CHAT}200/?only=cited`);
  assert.deepEqual(await numbers(page), ["204"]);
});

test("j and k move from the linked message, but not while typing", async (t) => {
  const page = await open(t, `${CHAT}200/#m203`);
  for (const [key, id] of [["j", "m204"], ["j", "m205"], ["k", "m204"]]) {
    await page.keyboard.press(key);
    assert.equal(await focused(page), id);
  }
  await page.press("[name=number]", "j");
  assert.equal(await page.evaluate(() => document.activeElement.name), "number");
});

test("j and k cross to the neighbouring message on another page", async (t) => {
  const page = await open(t, `${CHAT}100/#m199`);
  await page.keyboard.press("j");
  await page.waitForURL(`${CHAT}200/#m200`);
  await page.keyboard.press("k");
  await page.waitForURL(`${CHAT}100/#m199`);
});

const long = () => new Site({ "content/cases/chat/a.md": "See [msg 3, 4, 650-660]." }).chat("chat", 700);
const strips = (page) => page.$$eval(".overview path", (paths) => paths.map((path) => path.getAttribute("d")));

for (const [host, publish] of [["a server", (site) => site.publish("/team/")], ["disk", (site) => site.offline()]]) {
  test(`a long transcript's pages show the front page's overview, from ${host}`, async (t) => {
    const chat = `${await publish(long())}transcripts/chat/`;
    const page = await open(t, `${chat}index.html`);
    const front = await strips(page);
    await page.goto(`${chat}300/index.html`);
    await eventually(() => strips(page), front);
    assert.deepEqual(await texts(page, ".overview > span"), ["Prompts 350", "Compactions 0", "Errors 0", "Cited 13"]);
  });
}

test("a long transcript that is published in part has the same overview on every page", async (t) => {
  const site = long().write("site.toml", 'title = "T"').write("content/cases/chat/a.md", "See [msg 4, 104, 204, 304, 404, 504].");
  const chat = `${await site.publish()}transcripts/chat/`;
  const page = await open(t, chat);
  const front = [await strips(page), await texts(page, ".overview > span")];
  await page.goto(`${chat}300/`);
  await eventually(async () => [await strips(page), await texts(page, ".overview > span")], front);
});

test("without scripts, a long transcript's strips are drawn on its front page, and not shown empty on the others", async (t) => {
  const chat = `${await long().publish()}transcripts/chat/`;
  const page = await open(t, chat, { javaScriptEnabled: false });
  assert.equal((await texts(page, ".overview > span")).at(-1), "Cited 13");
  await page.goto(`${chat}300/`);
  assert.deepEqual(await texts(page, ".overview > span"), []);
});
