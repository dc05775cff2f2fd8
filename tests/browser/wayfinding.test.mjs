// Finding one's way in a transcript, and back.

import assert from "node:assert/strict";
import { test } from "node:test";

import { Site, eventually, open, overflow, texts, violations } from "./harness.mjs";
import { PHONE, isInView, noise, shell, step } from "./logs.mjs";

const lines = (...values) => values.map((value) => `${JSON.stringify(value)}\n`).join("");
const numbers = (page) => texts(page, ".message .number");
const failing = { role: "assistant", parts: [shell("make", "error: no rule", 2)] };
const answered = { role: "assistant", parts: [{ type: "interjection", text: "Stop that." }] };
const prompt = { role: "user", text: "Go on." };
const special = { 1: prompt, 7: failing, 320: failing, 510: answered, 750: prompt };
const post = (author, text, reply_to) => ({ role: "user", author, text, reply_to });
const posts = { 1: post("ops", "The disk is full."), 2: post("web", "Lunch?"), 3: post("db", "Which disk?", 1), 4: post("ops", "The log disk.", 3), 5: post("db", "Yes.", 2), 210: post("ops", "Emptied.", 1) };
const FILLER = `${"Words that fill the page. ".repeat(30)}\n\n`.repeat(12);

const base = await new Site({
  "content/transcripts/main.jsonl": lines({ casebook: 1, id: "m", title: "The leak" }, prompt, step({ type: "tool", name: "task", input: { prompt: "Go." }, subagent: "a9df" }), step()),
  "content/transcripts/agent.jsonl": lines({ casebook: 1, id: "a9df", parent: "m", title: "Count goroutines" }, { role: "user", text: noise(80) }, step(), failing, failing),
  "content/cases/a.md": `---\ntranscript: long\ntimeline: [{ msg: 7, kind: symptom, note: No rule }]\n---\n${FILLER}It began [msg 1]. It went on [msg 320].\n\n${FILLER}`,
  "content/cases/b.md": "Only [msg long:2] and [msg long:3].",
})
  .transcript("long", Array.from({ length: 850 }, (_, index) => special[index + 1] ?? { role: "assistant", text: "Working." }))
  .transcript("channel", Array.from({ length: 220 }, (_, index) => posts[index + 1] ?? post("web", "Chatter.")))
  .publish("/team/");
const LONG = `${base}transcripts/long/`;
const PANEL = "#casebook-evidence";

test("prompts only passes over the pages that have none, by link and by key", async (t) => {
  const page = await open(t, `${LONG}0/`);
  await page.check("[value=prompt]");
  await eventually(() => page.$eval(".toolbar [rel=next]", (link) => link.href), `${LONG}500/?only=prompt`);
  await page.click(".toolbar [rel=next]");
  await page.waitForURL(`${LONG}500/?only=prompt`);
  await eventually(() => page.$eval(".toolbar [rel=next]", (link) => link.href), `${LONG}700/?only=prompt`);
  await page.keyboard.press("j");
  await page.keyboard.press("j");
  await page.waitForURL(`${LONG}700/?only=prompt`);
  assert.deepEqual(await numbers(page), ["750"]);
  await eventually(() => page.isVisible(".toolbar [rel=next]"), false);
  await page.uncheck("[value=prompt]");
  assert.equal(await page.$eval(".toolbar [rel=next]:not([hidden])", (link) => link.href), `${LONG}800/`);
});

test("prompts and failures add up, and an empty page leads to the nearest matches", async (t) => {
  const page = await open(t, `${LONG}100/?only=prompt&only=failed`);
  const onward = () => page.$$eval("#casebook-none a", (links) => links.map((link) => link.pathname.split("/").at(-2)));
  await eventually(onward, ["0", "300"]);
  await page.getByRole("link", { name: "Earlier matches" }).click();
  await eventually(() => numbers(page).catch(() => []), ["1", "7"]);
});

for (const [screen, options] of [["a wide screen", {}], ["a phone", PHONE]]) {
  test(`a subagent has its title and the way back in view, and that lands on the call, on ${screen}`, async (t) => {
    const page = await open(t, `${base}transcripts/main/0/`, options);
    await page.getByRole("link", { name: "Open the subagent’s transcript" }).click();
    await page.waitForURL("**/main--a9df/0/#m1");
    for (const selector of [".way-back a", ".way-back span", "#m1 .number"]) await eventually(() => isInView(page, selector), true);
    assert.deepEqual(await texts(page, ".way-back > *"), ["← Back to The leak", "Subagent Count goroutines"]);
    assert.equal(await overflow(page), 0);
    await page.click(".way-back a");
    await eventually(() => isInView(page, "#m2 .tool.subagent"), true);
  });

  test(`Back closes the evidence and keeps the reader's place, on ${screen}`, async (t) => {
    const page = await open(t, `${base}cases/`, options);
    await page.goto(`${base}cases/a/`);
    const link = page.locator(".prose a.citation").first();
    await link.click();
    await page.keyboard.press("j");
    await eventually(() => texts(page, `${PANEL} .linked .number`), ["320"]);
    await page.evaluate(() => scrollBy(0, 150));
    const top = async () => (await page.locator(".prose a.citation").last().boundingBox()).y;
    const before = await top();
    await page.goBack();
    await page.waitForSelector(PANEL, { state: "hidden" });
    assert.ok(Math.abs((await top()) - before) <= 1);
    await page.goForward();
    await page.getByRole("button", { name: "Close" }).click();
    // Closing leaves no step behind.
    await eventually(() => page.evaluate(() => history.state?.evidence), undefined);
    await page.goBack();
    assert.equal(page.url(), `${base}cases/`);
  });
}

test("on a phone, the sheet is gone when the reader comes back from the transcript, or follows a link to the text", async (t) => {
  const page = await open(t, `${base}cases/a/`, PHONE);
  const link = page.locator(".prose a.citation").first();
  await link.tap();
  await page.getByRole("link", { name: /^Message 1 in/ }).tap();
  await page.waitForURL(`${LONG}0/#m1`);
  await page.goBack();
  await eventually(() => isInView(page, ".prose a.citation"), true);
  await link.tap();
  await page.tap(`${PANEL} .linked .cited-in a`);
  await page.waitForURL(`${base}cases/a/#cite-1`);
  assert.equal(await page.isVisible(PANEL), false);
});

test("a parent shows that its subagent had failures, and leads to the first", async (t) => {
  const page = await open(t, `${base}transcripts/main/`);
  assert.deepEqual(await texts(page, ".badge.failed"), ["2 failures in subagents", "2 failures"]);
  await page.goto(`${base}transcripts/main/0/?only=failed&calls=folded`);
  assert.deepEqual(await numbers(page), ["2"]);
  await page.getByRole("link", { name: "2 failures in the subagent" }).click();
  await eventually(() => isInView(page, "#m3 .tool.failed"), true);
});

test("a reply sits under its own thread, and a thread can be read alone across pages", async (t) => {
  const page = await open(t, `${base}transcripts/channel/0/`);
  const rows = await page.$$eval(".messages > *", (all) => all.slice(0, 7).map((row) => row.id || row.textContent));
  assert.deepEqual(rows, ["m1", "m2", "In the thread of ops The disk is full.", "m3", "m4", "In the thread of web Lunch?", "m5"]);
  assert.deepEqual(await violations(page), []);

  await page.click("#m3 .thread-link");
  await page.waitForURL("**/0/?thread=1#m1");
  assert.deepEqual(await numbers(page), ["1", "3", "4"]);
  await page.click(".toolbar [rel=next]");
  await page.waitForURL("**/200/?thread=1");
  assert.deepEqual(await numbers(page), ["210"]);
  await page.getByLabel("One thread only").uncheck();
  assert.equal((await numbers(page)).length, 21);
});

test("the navigation lists only the sections that have something", async (t) => {
  assert.deepEqual(await texts(await open(t, base), ".masthead nav a"), ["Cases", "Transcripts"]);
  const full = new Site({ "content/cases/a.md": "---\ntitle: A\nincident: i\ntags: [t]\n---\n## Ruled out\n\n- The disk\n\n## Next\n\n- [ ] Mend it" });
  assert.deepEqual(await texts(await open(t, await full.publish()), ".masthead nav a"), ["Incidents", "Cases", "Hypotheses", "Actions", "Tags"]);
});

test("a case's side timeline has what the author marked, or else the citations", async (t) => {
  const page = await open(t, `${base}cases/a/`);
  assert.deepEqual(await texts(page, "#casebook-timeline .citation"), ["msg 7"]);
  await page.locator(".drawing a[data-kind=cited]").first().click();
  await eventually(() => isInView(page, ".prose :target"), true);
  await page.goto(`${base}cases/b/`);
  assert.deepEqual(await texts(page, "#casebook-timeline .citation"), ["msg long:2", "msg long:3"]);
  assert.deepEqual(await texts(page, "#casebook-timeline .entry-note"), ["Working.", "Working."]);
});
