// The answer at the top of the search page, and that it agrees with `casebook recall`.

import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";

import { Site, eventually, open, overflow, texts, violations } from "./harness.mjs";

const CASES = JSON.parse(fs.readFileSync(new URL("../recall-cases.json", import.meta.url), "utf8"));
const asText = (lines) => lines.map((line) => `${typeof line === "string" ? line : JSON.stringify(line)}\n`).join("");
const shared = () => new Site(Object.fromEntries(Object.entries(CASES.site).map(([path, lines]) => [path, asText(lines)])));
const site = shared();
const base = await site.publish("/team/kb/");
const LOCKED = "sqlite3.OperationalError: database is locked";

async function openSearch(t, root = base, options = {}) {
  const page = await open(t, `${root}search/`, { permissions: ["clipboard-read", "clipboard-write"], ...options });
  await page.waitForSelector("#casebook-status:has-text('Type a word')");
  return page;
}

const answered = (page) => page.waitForSelector(".recall:not([aria-busy])", { state: "attached" });

async function paste(page, text) {
  await page.evaluate((text) => navigator.clipboard.writeText(text), text);
  await page.locator("#casebook-query").selectText();
  await page.keyboard.press("ControlOrMeta+v");
  await answered(page);
}

/** The addresses of some links in the answer, from the site's root. */
const linked = (page, selector, root = base) =>
  page.$$eval(`.recall:not([hidden]) ${selector}`, (links, root) => links.map((link) => link.href.replace(root, "").replace(/\?[^#]*/, "")), root);

/** Checks that the page names the cases and the lines that the terminal does. */
async function assertAgrees(page, site, root, text) {
  const expected = JSON.parse(site.run("recall", "--json", "--", text).stdout);
  assert.deepEqual(await linked(page, "h3 a", root), expected.map((found) => found.url), text);
  assert.deepEqual(await texts(page, ".recall dd samp"), expected.map((found) => found.matched), text);
  return expected.length;
}

test("the shared lines reduce as listed", async (t) => {
  const page = await openSearch(t);
  await page.evaluate(`(async () => {
    const name = "manifest." + document.forms["casebook-search"].dataset.manifest;
    window.parser = new casebookRecall.Recall({ manifest: await casebook.load("search/" + name + ".js", name) }).parser;
  })()`);
  for (const [text, expected] of Object.entries(CASES.lines)) {
    const { kinds, words, start } = await page.evaluate((text) => window.parser.line(text), text);
    assert.equal([...kinds, ...words.slice(start).map((word) => word.key)].join(" "), expected);
  }
  for (const [text, expected] of Object.entries(CASES.kinds)) {
    assert.equal(await page.evaluate((text) => window.parser.kind(text), text), expected, text);
  }
});

test("the shared questions give the listed answers when pasted", async (t) => {
  const page = await openSearch(t);
  for (const { claim, text, cases, uncited = [] } of CASES.questions) {
    await paste(page, text);
    assert.deepEqual([await linked(page, "h3 a"), await linked(page, "li > a")], [cases, uncited], claim);
    await assertAgrees(page, site, base, text);
  }
});

test("random errors on a random site are answered as they are in the terminal", async (t) => {
  let seed = 11;
  const below = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
  const pick = (choices) => choices[below(choices.length)];
  const word = () => pick(["lease", "leases", "shard", "'price'", "file", "not", "/a/b", "17", "café", "缺页", "max_size", "expired:", "is"]);
  const label = () => pick(["KeyError: ", "error: ", "ERROR [x] ", "Caused by: ", "sync failed: ", "", "status 404 "]);
  const lines = Array.from({ length: 60 }, () => label() + Array.from({ length: 2 + below(6) }, word).join(" "));
  const output = () => Array.from({ length: 1 + below(3) }, () => pick(lines)).join("\n");
  const site = new Site().transcript("log", Array.from({ length: 300 }, () => ({ role: "user", text: output() })));
  for (let number = 0; number < 80; number++) {
    const front = `incident: i${below(20)}\nsymptoms: [${JSON.stringify(pick(lines))}]`;
    site.write(`content/cases/${number}.md`, `---\n${front}\n---\n[msg log:${1 + below(300)}]\n\n\`\`\`\n${output()}\n\`\`\``);
  }
  const root = await site.publish();
  const page = await openSearch(t, root);
  let found = 0;
  for (let turn = 0; turn < 40; turn++) {
    const text = label() + output() + pick(["", ` ${word()}`]);
    await paste(page, text);
    found += await assertAgrees(page, site, root, text);
  }
  assert.ok(found > 30, "most questions have an answer");
});

test("an answer stands above the results with its conclusions, and Enter opens it", async (t) => {
  const page = await openSearch(t, base, { viewport: { width: 360, height: 800 } });
  await paste(page, `  in reserve\n${LOCKED}`);
  assert.deepEqual(await texts(page, ".recall article:first-child :is(h3, dt, dd)"), [
    "Reservations fail",
    ...["Date", "2026-01-01"],
    ...["Matched", `${LOCKED} Log, message 1`],
    ...["Root cause", "A read cannot wait to become a write"],
    ...["Fix", "Use BEGIN IMMEDIATE [msg 1]."],
    ...["Ruled out", "The timeout is too short"],
  ]);
  assert.deepEqual([await violations(page), await overflow(page)], [[], 0]);
  await page.waitForSelector(".recall ~ .results a");
  await page.keyboard.press("Enter");
  await page.waitForURL(`${base}cases/reserve/`);
});

test("only an error is told that no case has it, and a word costs nothing more", async (t) => {
  const page = await openSearch(t);
  await page.fill("#casebook-query", "database");
  await answered(page);
  assert.equal(await page.isVisible(".recall"), false);
  assert.deepEqual(page.requested.filter((url) => url.includes("conclusions.")), []);
  await page.fill("#casebook-query", "OperationalError: no such table");
  await eventually(() => texts(page, ".recall p"), ["No case has this error.", "Any results below are only the closest, and may be other problems."]);
  await page.fill("#casebook-query", "");
  await answered(page);
  assert.equal(await page.isVisible(".recall"), false);
});

/** The message for a step of a shared sequel, such as `fail make test`. Only the first has the error. */
function stepMessage(step, position) {
  const error = position === 0 ? LOCKED : "error: something else";
  const [, verb, rest] = /(\w+) ?(.*)/.exec(step);
  const call = {
    fail: { name: "bash", input: { command: rest }, output: error, exit: 1 },
    pass: { name: "bash", input: { command: rest }, output: "3 passed in 0.1s", exit: 0 },
    edit: { name: "write", input: { path: rest, content: "x" } },
  }[verb];
  return call ? { role: "assistant", parts: [{ type: "tool", ...call }] } : { role: "user", text: rest || error };
}

test("an uncited message comes with what followed", async (t) => {
  for (const { claim, steps, edited, passed } of CASES.sequels) {
    const root = await new Site().transcript("log", steps.map(stepMessage)).publish();
    const page = await open(t, `${root}search/?q=${encodeURIComponent(LOCKED)}`);
    await page.waitForSelector(".recall li");
    assert.deepEqual(await texts(page, ".recall li dd"), [edited, passed && `${passed[1]} log, message ${passed[0]}`].filter(Boolean), claim);
  }
});

test("a case that states no cause gives its summary", async (t) => {
  const root = await new Site({ "content/cases/a.md": `---\nstatus: open\nsummary: Two writers met.\n---\n    ${LOCKED}` }).publish();
  const page = await open(t, `${root}search/?q=${encodeURIComponent(LOCKED)}`);
  await eventually(() => texts(page, ".recall dd"), ["open", LOCKED, "Two writers met."]);
});

test("a long trace keeps its answer after a reload, after Back and in a link, and the host is not sent it", async (t) => {
  const trace = `Traceback (most recent call last):\n${'  File "/opt/stock.py", line 7, in reserve\n'.repeat(900)}${LOCKED}\nmake: leaving`;
  const expected = ["cases/reserve/", "cases/nightly/"];
  for (const address of ["search/", "cases/heap/"]) {
    const page = await open(t, base + address, { permissions: ["clipboard-read", "clipboard-write"] });
    await page.keyboard.press("Control+k");
    await page.waitForSelector("#casebook-status:has-text('Type a word')");
    await paste(page, trace);
    await page.reload();
    await eventually(() => linked(page, "h3 a"), expected);
    await page.click(".recall h3 a");
    await page.waitForURL(`${base}cases/reserve/`);
    await page.goBack();
    await eventually(() => linked(page, "h3 a"), expected);
    assert.equal(new URL(page.url()).search, "");
    if (address !== "search/") continue;
    const other = await open(t, page.url());
    await eventually(() => linked(other, "h3 a"), expected);
  }
});

test("Enter waits for the answer, and opens no loose result for an error that no case has", async (t) => {
  const page = await openSearch(t);
  let release;
  const held = new Promise((resolve) => (release = resolve));
  await page.route("**/conclusions.*", (route) => held.then(() => route.continue()));
  await page.fill("#casebook-query", "KeyError: 'database' is missing");
  await page.keyboard.press("Enter");
  await page.waitForSelector(".recall:not([hidden]) ~ .results:not([aria-busy]) a");
  await page.fill("#casebook-query", "ValueError: bad checksum in segment 9000");
  await page.waitForSelector(".results:not([aria-busy]) a");
  await page.keyboard.press("Enter");
  assert.match(page.url(), /search/);
  release();
  await page.waitForURL(`${base}incidents/checkout/`);
});

test("a linked trace is answered, from file:// too", async (t) => {
  const root = shared().offline();
  const page = await open(t, `${root}search/index.html?q=${encodeURIComponent(`in reserve\n${LOCKED}`)}`);
  await eventually(() => linked(page, "h3 a", root), ["cases/reserve/index.html", "cases/nightly/index.html"]);
});

test("a trace that is pasted over another page keeps its lines, though the index has yet to load", async (t) => {
  const page = await open(t, base, { permissions: ["clipboard-read", "clipboard-write"] });
  let release;
  const held = new Promise((resolve) => (release = resolve));
  await page.route(`${base}search/`, (route) => held.then(() => route.continue()));
  await page.evaluate((text) => navigator.clipboard.writeText(text), `in reserve\n${LOCKED}`);
  await page.keyboard.press("/");
  await page.keyboard.press("ControlOrMeta+v");
  release();
  await eventually(() => linked(page, "h3 a"), ["cases/reserve/", "cases/nightly/"]);
});
