// The search page, and that it agrees with `casebook search`.

import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";

import { Site, eventually, open, texts, violations } from "./harness.mjs";

const CASES = JSON.parse(fs.readFileSync(new URL("../search-cases.json", import.meta.url), "utf8"));
const asText = (lines) => lines.map((line) => `${typeof line === "string" ? line : JSON.stringify(line)}\n`).join("");
const shared = () => new Site(Object.fromEntries(Object.entries(CASES.site).map(([path, lines]) => [path, asText(lines)])));
const folded = { type: "tool", name: "bash", output: `${"before\n".repeat(60)}buried treasure\n${"after\n".repeat(60)}` };
const base = await shared()
  .transcript("other", [{ role: "assistant", parts: [folded] }])
  .chat("long", 40)
  .publish("/team/kb/");

/** The addresses in the list, from the site's root, without the words to mark. */
const listed = (page, root = base) =>
  page.$$eval(".results a", (links, root) => links.map((link) => link.href.replace(root, "").replace(/\?[^#]*/, "")), root);

/** Types a query, and waits until its results are listed. */
async function ask(page, query) {
  await page.fill("#casebook-query", query);
  await page.waitForSelector(".results:not([aria-busy])", { state: "attached" });
}

async function openSearch(t, root = base) {
  const page = await open(t, `${root}search/`);
  await page.waitForSelector("#casebook-status:has-text('Type a word')");
  return page;
}

test("the shared texts split as listed", async (t) => {
  const page = await openSearch(t);
  for (const [text, expected] of Object.entries(CASES.tokens)) {
    const tokens = await page.evaluate(`casebookWords.tokenizeWithCompounds(${JSON.stringify(text)})`);
    assert.equal(tokens.map((token) => token.term).join(" "), expected);
  }
});

test("the shared words have the listed stems", async (t) => {
  const page = await openSearch(t);
  const lines = fs.readFileSync(new URL("../stems.txt", import.meta.url), "utf8").trim().split("\n");
  const expected = Object.fromEntries(lines.map((line) => line.split(/:? /)).flatMap(([stem, ...words]) => words.map((word) => [word, stem])));
  const stems = await page.evaluate(`Object.fromEntries(${JSON.stringify(Object.keys(expected))}.map((word) => [word, casebookWords.stem(word)]))`);
  assert.deepEqual(stems, expected);
});

test("the shared queries give the listed results", async (t) => {
  const root = await shared().publish();
  const page = await openSearch(t, root);
  for (const { claim, query, results, partial = false, respelt } of CASES.queries) {
    await ask(page, query);
    assert.deepEqual(await listed(page, root), results, claim);
    const status = await page.textContent("#casebook-status");
    assert.deepEqual([status.includes("partial"), /these are for “(.*)”/.exec(status)?.[1]], [partial, respelt], claim);
  }
});

test("the shared texts give the listed snippets", async (t) => {
  const root = await new Site().transcript("chat", CASES.snippets.map(({ text }) => ({ role: "user", text }))).publish();
  const page = await openSearch(t, root);
  for (const { claim, query, snippet } of CASES.snippets) {
    await ask(page, query);
    assert.equal(await page.textContent(".results li p:not([aria-busy])"), snippet, claim);
  }
});

test("random queries on a random site rank as they do in the terminal", async (t) => {
  let seed = 7;
  const below = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
  const stems = ["lock", "locks", "locked", "locking", "the", "page", "fault", "retry", "retries", "café", "缺页", "错误", "Pool", "io", "0xdeadbeef", "4711", "C++"];
  const stem = () => (below(3) ? stems[below(1 + below(stems.length))] : `w${below(30000).toString(36)}`);
  const word = () => (below(4) ? stem() : stem() + ["_", ".", "-", "/", "::", ""][below(6)] + stem());
  const words = (most) => Array.from({ length: 1 + below(most) }, () => (below(12) ? word() : `${word()}_${word()}`)).join(" ");
  const site = new Site().transcript("chat", Array.from({ length: 1300 }, () => ({ role: "user", text: words(60) })));
  for (let number = 0; number < 12; number++) {
    const front = `title: "${words(3)}"\nhypotheses: [{ claim: "${words(3)}" }]`;
    site.write(`content/cases/${number}.md`, `---\n${front}\n---\n${words(5)} [msg chat:${1 + number * 110}-${40 + number * 110}]\n\n## Cause\n\n${words(9)}`);
  }
  const root = await site.publish();
  assert.ok(fs.readdirSync(site.path("public/search")).filter((name) => name.startsWith("terms.")).length > 1, "the terms span several shards");
  const page = await openSearch(t, root);
  for (let turn = 0; turn < 40; turn++) {
    const query = [words(4), `${words(6)} absent`, words(2).slice(0, -1) || "lo", `${words(2)} retyr`, `${stem()}_${stem()}`][turn % 5];
    const expected = JSON.parse(site.run("search", "--json", "--limit", "15", "--", query).stdout);
    await ask(page, query);
    assert.deepEqual(await listed(page, root), expected.map((found) => found.url), query);
  }
});

test("a phrase is looked for on the same pages as in the terminal, where there are too many to read", async (t) => {
  const words = (number, together) => `${"filler ".repeat(number % 17)}${number % together === 0 ? "cold start" : "start cold"}`;
  const texts = Array.from({ length: 3000 }, (_, at) => `${words(at, 50)} ${at % 97 === 0 ? "warm boot" : "boot warm"}`);
  const site = new Site().transcript("chat", texts.map((text) => ({ role: "user", text })));
  for (let number = 0; number < 120; number++) site.write(`content/cases/${number}.md`, `${words(number, 4)} [msg chat:${1 + number * 25}]`);
  const root = await site.publish();
  for (const [query, type, readsMessages] of [["cold start", "", false], ["cold start", "message", true], ["warm boot", "", true]]) {
    const page = await open(t, `${root}search/?${new URLSearchParams({ q: query, type })}`);
    const expected = JSON.parse(site.run("search", "--json", "--limit", "15", ...(type ? ["--type", type] : []), query).stdout);
    await page.waitForSelector(".results:not([aria-busy]) a");
    assert.deepEqual(await listed(page, root), expected.map((found) => found.url), query);
    assert.equal(page.requested.some((url) => url.includes("/transcripts/")), readsMessages, query);
  }
});

test("write-ups and messages are groups of their own, and loose results are called the closest", async (t) => {
  const page = await openSearch(t);
  for (const [query, outline] of [
    ["watchdog", ["Write-ups", "Messages"]],
    ["gasket balancer", ["Write-ups", "closest"]],
    ["shell feels sluggish when it exits", ["Closest write-ups", "closest", "Messages"]],
    ["turbine gasket ruptured", ["Messages with these words together", "Closest write-ups", "closest"]],
    ["mutex absent", ["Closest messages", "closest"]],
  ]) {
    await ask(page, query);
    assert.deepEqual(await texts(page, ".results :is(h2, small)"), outline, query);
  }
  assert.deepEqual(await violations(page), []);
});

test("a result lands on its word in another form or spelling", async (t) => {
  for (const [query, word] of [["deadlocking", "deadlocked"], ["timezone", "time-zones"], ["helthcheck", "healthcheck"]]) {
    const page = await open(t, `${base}search/?q=${query}`);
    await eventually(() => texts(page, ".results mark"), [word]);
    await page.click(".results a");
    await eventually(() => texts(page, ".prose mark"), [word]);
  }
});

test("a reload keeps the query and the filters of search over another page, until that is closed", async (t) => {
  const page = await open(t, `${base}cases/clock/`);
  // The first reload comes before any script of search has loaded.
  await page.route(`${base}search/`, () => {}, { times: 1 });
  await page.keyboard.press("/");
  await page.keyboard.type("watchdog");
  await page.reload();
  await eventually(() => listed(page), ["cases/timer/", "cases/reboot/", "transcripts/gpu/0/#m12"]);
  await page.selectOption("[name=type]", "message");
  await page.reload();
  await eventually(() => listed(page), ["transcripts/gpu/0/#m12"]);
  assert.deepEqual([await page.inputValue("#casebook-query"), page.url()], ["watchdog", `${base}cases/clock/`]);
  await page.keyboard.press("Escape");
  await page.waitForFunction(() => !history.state.search);
  await page.reload();
  assert.equal(await page.isVisible("#casebook-query"), false);
});

test("an ordinary page loads no index, and / or Ctrl-K opens search over it", async (t) => {
  for (const [address, key] of [["cases/clock/", "/"], ["transcripts/gpu/0/", "Control+k"]]) {
    const page = await open(t, base + address);
    assert.deepEqual(page.requested.filter((url) => url.includes("/search")), []);
    await page.keyboard.press(key);
    await page.keyboard.type("worker/pool");
    await eventually(() => listed(page), ["transcripts/gpu/0/#m4", "cases/crash/#what-the-log-said"]);
    assert.equal(page.url(), base + address);
    assert.deepEqual(await violations(page), []);
    await page.keyboard.press("Escape");
    assert.equal(await page.isVisible("#casebook-query"), false);
  }
});

test("the arrows move through the results, and Enter opens one", async (t) => {
  const page = await openSearch(t);
  await ask(page, "watchdog");
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("ArrowUp");
  assert.ok(await page.isVisible("#casebook-query:focus"));
  for (const key of ["ArrowDown", "ArrowDown", "Enter"]) await page.keyboard.press(key);
  await page.waitForURL(`${base}cases/reboot/?q=watchdog`);
});

test("Enter straight after typing opens the first result of what was typed, and Back returns to the list", async (t) => {
  const page = await openSearch(t);
  await ask(page, "quartz");
  await page.fill("#casebook-query", "watchdog");
  await page.keyboard.press("Enter");
  await page.waitForURL(`${base}cases/timer/`);
  await page.goBack();
  await eventually(() => listed(page), ["cases/timer/", "cases/reboot/", "transcripts/gpu/0/#m12"]);
});

test("the query and the filters live in the address", async (t) => {
  const page = await open(t, `${base}search/?q=watchdog&type=case`);
  await eventually(() => listed(page), ["cases/timer/", "cases/reboot/"]);
  await page.selectOption("[name=tag]", "hardware");
  await eventually(() => listed(page), ["cases/timer/"]);
  assert.equal(page.url(), `${base}search/?q=watchdog&type=case&tag=hardware`);
  await page.reload();
  await eventually(() => listed(page), ["cases/timer/"]);
});

test("a message has the tags of the cases that cite it, and a transcript narrows to its messages", async (t) => {
  const page = await open(t, `${base}search/?q=quartz&tag=hardware`);
  await eventually(() => listed(page), ["cases/clock/", "transcripts/gpu/0/#m13"]);
  await page.selectOption("[name=tag]", "memory");
  await eventually(() => texts(page, "#casebook-status"), ["Nothing matches with these filters."]);
  await page.goto(`${base}search/?q=watchdog&transcript=gpu`);
  await eventually(() => listed(page), ["transcripts/gpu/0/#m12"]);
});

test("a result marks its match, and opens its message unfolded", async (t) => {
  const page = await openSearch(t);
  await ask(page, "treasure");
  await eventually(() => texts(page, ".results mark"), ["treasure"]);
  await page.click(".results a");
  await page.waitForSelector("#m1 details[open] pre:has-text('buried treasure')");
});

test("a message is listed before its page is fetched, and only if it is seen", async (t) => {
  const texts = Array.from({ length: 1500 }, (_, at) => (at % 100 === 50 ? "quartz" : "hay"));
  const root = await new Site().transcript("chat", texts.map((text) => ({ role: "user", text }))).publish();
  const page = await open(t, `${root}search/`, { viewport: { width: 800, height: 600 } });
  let release;
  const held = new Promise((resolve) => (release = resolve));
  await page.route("**/transcripts/**", (route) => held.then(() => route.continue()));
  await ask(page, "quartz");
  assert.equal((await listed(page, root)).length, 15);
  release();
  await page.waitForSelector(".results mark");
  assert.equal(page.requested.includes(`${root}transcripts/chat/1400/`), false);
  await page.locator(".results li").last().scrollIntoViewIfNeeded();
  await page.waitForSelector(".results li:last-child mark");
});

test("many results come a batch at a time", async (t) => {
  const page = await openSearch(t);
  await ask(page, "text");
  assert.deepEqual([await page.textContent("#casebook-status"), (await listed(page)).length], ["40 results", 15]);
  await page.click("#casebook-more");
  await page.click("#casebook-more");
  await eventually(async () => new Set(await listed(page)).size, 40);
  assert.equal(await page.isVisible("#casebook-more"), false);
});

test("an offline build is searched from file://", async (t) => {
  const root = shared().offline();
  const page = await open(t, `${root}index.html`);
  await page.keyboard.press("/");
  await page.fill("#casebook-query", "quartz");
  await eventually(() => listed(page, root), ["cases/clock/index.html", "transcripts/gpu/0/index.html#m13"]);
  for (const key of ["ArrowDown", "ArrowDown", "Enter"]) await page.keyboard.press(key);
  await page.waitForSelector("#m13:target");
});

test("a site's own copy of the engine is the one that runs", async (t) => {
  const engine = fs.readFileSync(new URL("../../static/search-engine.js", import.meta.url), "utf8");
  const root = await shared().write("static/search-engine.js", engine.replace(", message ${number}", ", step ${number}")).publish();
  const page = await open(t, `${root}search/?q=quartz`);
  await eventually(() => texts(page, ".results a"), ["Lost seconds", "GPU, step 13"]);
});

test("citations and texts are found on both sides of a boundary between files of links", async (t) => {
  const site = new Site().chat("long", 8300).write("content/cases/a.md", "---\ntitle: Wide\ntags: [wide]\n---\n[msg long:8100-8250]");
  const page = await open(t, `${await site.publish()}search/?tag=wide`);
  for (const number of [8100, 8191, 8192, 8250]) {
    await ask(page, `text ${number}`);
    await eventually(() => texts(page, ".results a"), ["Wide", `long, message ${number}`]);
  }
  await ask(page, "text 8251");
  assert.match(await page.textContent("#casebook-status"), /with these filters has all.*partial/);
  assert.equal((await texts(page, ".results a")).includes("long, message 8251"), false);
});

test("a page left open while the site changes says so, and Enter finds the new index", async (t) => {
  const site = shared();
  const root = await site.publish();
  const page = await openSearch(t, root);
  site.chat("new", 1).build();
  await ask(page, "watchdog");
  assert.match(await page.textContent("#casebook-status"), /press Enter/);
  await page.keyboard.press("Enter");
  await eventually(() => listed(page, root), ["cases/timer/", "cases/reboot/", "transcripts/gpu/0/#m12"]);
  page.problems = page.problems.filter((problem) => !problem.includes("404"));
});

test("a filter keeps partial matches, though something outside it has every word, as in the terminal", async (t) => {
  const page = await open(t, `${base}search/?q=watchdog+fires&type=message`);
  await eventually(() => listed(page), ["transcripts/gpu/0/#m12"]);
  const found = JSON.parse(shared().run("search", "--json", "--type", "message", "watchdog fires").stdout);
  assert.deepEqual(found.map(({ url, partial }) => [url, partial]), [["transcripts/gpu/0/#m12", true]]);
});

test("a slow index is said to be loading, and Enter waits for it, on the page and over another", async (t) => {
  for (const address of ["search/", "cases/clock/"]) {
    const page = await open(t, base);
    let release;
    const held = new Promise((resolve) => (release = resolve));
    await page.route("**/manifest.*", (route) => held.then(() => route.continue()));
    await page.goto(base + address, { waitUntil: "domcontentloaded" });
    await page.keyboard.press("Control+k");
    await page.keyboard.type("mutex");
    await page.keyboard.press("Enter");
    await eventually(() => texts(page, "#casebook-status"), ["Loading the index…"]);
    release();
    await page.waitForURL(`${base}transcripts/gpu/0/?q=mutex#m11`);
  }
});

test("Back returns to the same place in a long list, on the page and over another", async (t) => {
  for (const address of ["search/", "cases/clock/"]) {
    const page = await open(t, base + address);
    await page.keyboard.press("Control+k");
    await page.keyboard.type("text");
    await page.waitForSelector(".results:not([aria-busy]) li");
    await page.click("#casebook-more");
    const result = page.locator(".results a").nth(24);
    await result.scrollIntoViewIfNeeded();
    await page.waitForFunction(() => [...document.querySelectorAll(".results [aria-busy]")].map((text) => text.getBoundingClientRect()).every(({ top, bottom }) => bottom < 100 || top > 500));
    const before = await result.boundingBox();
    await result.click();
    await page.waitForURL("**/transcripts/long/**");
    await page.goBack();
    // A page scrolls by whole pixels.
    await eventually(async () => Math.abs((await result.boundingBox()).y - before.y) < 1, true);
    assert.equal(await result.evaluate((link) => link === document.activeElement), true);
  }
});
