// Reading a case beside its evidence, and previews.

import assert from "node:assert/strict";
import { test } from "node:test";

import { Site, eventually, open, overflow, texts, violations } from "./harness.mjs";
import { PHONE, conversation, isInView, noise, shell, step } from "./logs.mjs";

const FILLER = `${"Words that wrap onto more lines once the text is narrower than it was. ".repeat(6)}\n\n`.repeat(12);
const CASE = `---
incident: hang
summary: It stopped [msg 30].
hypotheses: [{ claim: The disk is full, raised: 42, settled: 44, verdict: ruled-out, why: "It had room [msg 46]." }]
---
${FILLER}The shell said "parse error near the bracket" [msg 12].

${FILLER}It went on [msg 99].

${FILLER}For long [msg 50-90], and at last [msg 116].

${FILLER}`;
const long = { role: "assistant", parts: [{ type: "text", text: noise(30) }, shell("one", noise(30)), shell("two", noise(30))] };
const make = () =>
  new Site({ "content/cases/chat/a.md": CASE }).transcript(
    "chat",
    conversation(120, { 12: step(shell("sh run", `${noise(60)}\nzsh:1: parse error near the bracket\n${noise(60)}`, 1)), 116: long }),
  );
const base = await make().publish("/team/");
const ADDRESS = `${base}cases/chat/a/`;
const PANEL = "#casebook-evidence";
const citation = (page, label) => page.locator(".prose a.citation", { hasText: label });
const numbers = (page) => texts(page, `${PANEL} .number`);
const top = async (locator) => Math.round((await locator.boundingBox()).y);

test("a citation opens its message and the neighbours beside the text, at the line that supports the claim", async (t) => {
  const page = await open(t, ADDRESS);
  const link = citation(page, "msg 12");
  await link.scrollIntoViewIfNeeded();
  const before = await top(link);
  await link.click();
  await eventually(() => isInView(page, `${PANEL} .linked mark`), true);
  assert.deepEqual(await texts(page, `${PANEL} mark`), ["parse error near the bracket"]);
  assert.deepEqual(await numbers(page), ["10", "11", "12", "13", "14"]);
  assert.equal(page.url(), ADDRESS);
  assert.ok(Math.abs((await top(link)) - before) <= 1);
  const [text, panel] = [await page.locator(".prose").boundingBox(), await page.locator(PANEL).boundingBox()];
  assert.ok(text.x + text.width <= panel.x);
  assert.deepEqual(await violations(page), []);

  await page.keyboard.press("Escape");
  assert.equal(await page.isVisible(PANEL), false);
  assert.ok(Math.abs((await top(link)) - before) <= 1);
  assert.equal(await link.evaluate((element) => element === document.activeElement), true);
});

test("j and k step through the citations, across a transcript's pages, from a server and from disk", async (t) => {
  for (const root of [base, make().offline()]) {
    const page = await open(t, `${root}cases/chat/a/index.html`);
    await citation(page, "msg 12").press("Enter");
    await page.keyboard.press("j");
    await eventually(() => numbers(page), ["97", "98", "99", "100", "101"]);
    assert.equal(await isInView(page, "main [aria-current]"), true);
    await page.keyboard.press("j");
    await page.locator(PANEL).getByText("The cited range goes on.").waitFor();
    await page.keyboard.press("k");
    await eventually(() => texts(page, `${PANEL} .linked .number`), ["99"]);

    await page.keyboard.press("Enter");
    await page.waitForURL(/transcripts\/chat\/0\/(index.html)?#m99$/);
    await page.goBack();
    await eventually(() => texts(page, `${PANEL} .linked .number`), ["99"]);
    assert.equal(await isInView(page, "main [aria-current]"), true);
  }
});

test("on a phone, a tap opens a sheet, and closing it leaves the reader where they were", async (t) => {
  const page = await open(t, ADDRESS, PHONE);
  const link = citation(page, "msg 12");
  await link.scrollIntoViewIfNeeded();
  const before = await top(link);
  await link.tap();
  await eventually(() => isInView(page, `${PANEL}:modal mark`), true);
  assert.equal(await overflow(page), 0);
  assert.deepEqual(await violations(page), []);
  await page.touchscreen.tap(180, 20);
  await page.waitForSelector(PANEL, { state: "hidden" });
  assert.equal(await top(link), before);
});

test("with a modifier key, a citation is a plain link", async (t) => {
  const page = await open(t, ADDRESS);
  const [tab] = await Promise.all([page.context().waitForEvent("page"), citation(page, "msg 99").click({ modifiers: ["ControlOrMeta"] })]);
  await tab.waitForURL(`${base}transcripts/chat/0/#m99`);
  assert.equal(await page.isVisible(PANEL), false);
});

test("a page that cannot be fetched leaves a link to it", async (t) => {
  const page = await open(t, ADDRESS);
  await page.route("**/transcripts/**", (route) => route.fulfill({ contentType: "text/html", body: "Sign in" }));
  await citation(page, "msg 99").click();
  await eventually(() => texts(page, `${PANEL} .notice`), ["The messages could not be loaded. Open the transcript"]);
});

test("every citation has a preview, on a timeline and among the hypotheses too", async (t) => {
  const page = await open(t, ADDRESS);
  for (const address of [ADDRESS, `${base}incidents/hang/`, `${base}hypotheses/`]) {
    await page.goto(address);
    await page.locator("a.citation").last().focus();
    await page.waitForSelector("#casebook-preview .message");
  }
  await page.hover(".evidence a");
  await page.locator("#casebook-preview").getByText("Reply 42.").waitFor();
});

test("a claim's preview shows its words, and a long preview is scrolled by the keyboard", async (t) => {
  const page = await open(t, ADDRESS);
  await page.focus("a.mark");
  await page.waitForSelector("#casebook-preview mark");
  assert.equal(await isInView(page, "#casebook-preview mark"), true);
  await citation(page, "msg 116").focus();
  await page.waitForSelector("#casebook-preview .message");
  const before = await page.evaluate(() => scrollY);
  await page.keyboard.press("ArrowDown");
  assert.deepEqual(await page.evaluate(() => [document.getElementById("casebook-preview").scrollTop, scrollY]), [40, before]);
});
