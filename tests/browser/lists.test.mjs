import assert from "node:assert/strict";
import { test } from "node:test";

import { Site, eventually, open, texts } from "./harness.mjs";

// Newest first, Case 1 and Case 2 fall on the last of three pages.
const site = new Site({ "content/incidents/hang.md": "---\ntitle: Hang\nstatus: Open\ntags: [C++]\n---\n" });
for (let number = 1; number <= 45; number++) {
  const date = new Date(Date.UTC(2026, 0, number)).toISOString().slice(0, 10);
  const own = { 1: "tags: [all, C++]\nauthors: [Storage]\nincident: hang", 2: "tags: [all, C++]" }[number] ?? "tags: [all]";
  site.write(`content/cases/${number}.md`, `---\ntitle: Case ${number}\ndate: ${date}\n${own}\n---\nText.`);
}
const base = await site.publish("/team/archive/");
const titles = (page) => texts(page, ".card :is(h2, h3)");

test("a filter finds cases on other pages, and its results lead to them", async (t) => {
  const page = await open(t, `${base}cases/`);
  assert.ok(!(await titles(page)).includes("Case 1"));
  await page.selectOption("[name=tag]", { label: "C++" });
  await eventually(() => titles(page), ["Case 2", "Case 1"]);
  assert.equal(page.url(), `${base}cases/?tag=c%2B%2B`);
  await page.click("#casebook-filtered >> text=Case 1");
  await page.waitForURL(`${base}cases/1/`);
  await page.goBack();
  await eventually(() => titles(page), ["Case 2", "Case 1"]);
});

test("filters in the address combine on any page of a list, until they are cleared", async (t) => {
  const page = await open(t, `${base}cases/page/2/?tag=all&author=Storage`);
  await eventually(() => titles(page), ["Case 1"]);
  await page.click("[type=reset]");
  await eventually(async () => (await titles(page))[0], "Case 25");
  assert.equal(page.url(), `${base}cases/page/2/`);
});

test("the home page filters incidents and cases, and a case has its incident's status", async (t) => {
  const page = await open(t, `${base}?status=open`);
  await eventually(() => titles(page), ["Hang", "Case 1"]);
});

test("a tag's page filters within the tag", async (t) => {
  const page = await open(t, `${base}tags/c-plus-plus/?tag=all`);
  await eventually(() => titles(page), ["Hang", "Case 2", "Case 1"]);
});

test("many results come in batches", async (t) => {
  const page = await open(t, `${base}cases/?tag=all`);
  await page.click("text=Show more");
  assert.equal(new Set(await titles(page)).size, 45);
  assert.equal(await page.isVisible("text=Show more"), false);
});

test("a value that nothing has says so", async (t) => {
  const page = await open(t, `${base}cases/?tag=gone`);
  await page.waitForSelector("#casebook-filtered .empty");
  assert.deepEqual(await titles(page), []);
});

test("filters work with no server", async (t) => {
  const folder = new Site({ "content/cases/a.md": "---\ntitle: A\ntags: [x]\n---\n", "content/cases/b.md": "# B" }).offline();
  const page = await open(t, `${folder}cases/index.html?tag=x`);
  await eventually(() => titles(page), ["A"]);
  await page.click("#casebook-filtered h2 a");
  await page.waitForURL(`${folder}cases/a/index.html`);
});

test("an incident has its cases' tags and authors", async (t) => {
  const page = await open(t, `${base}incidents/?tag=all&author=storage`);
  await eventually(() => texts(page, "#casebook-filtered .card h2"), ["Hang"]);
});

test("a range of dates includes both its ends", async (t) => {
  const page = await open(t, `${base}cases/?from=2026-01-02`);
  await page.fill("[name=to]", "2026-01-04");
  await eventually(() => titles(page), ["Case 4", "Case 3", "Case 2"]);
});

test("what is not resolved is found whatever its status is called", async (t) => {
  const fronts = { a: "status: Watching", b: "status: Resolved", c: "status: fixed, one question open", d: "fix: A restart", e: "" };
  const files = Object.entries(fronts).map(([name, front]) => [`content/incidents/${name}.md`, `---\ntitle: ${name}\n${front}\n---\n`]);
  const page = await open(t, `${await new Site(Object.fromEntries(files)).publish()}incidents/`);
  await page.selectOption("[name=status]", { label: "Not resolved" });
  await eventually(() => titles(page), ["a", "c", "e"]);
});

test("Back returns to the same place after Show more", async (t) => {
  const page = await open(t, `${base}cases/?tag=all`);
  await page.click("text=Show more");
  const card = page.locator("#casebook-filtered").getByText("Case 2", { exact: true });
  await card.scrollIntoViewIfNeeded();
  const before = await page.evaluate(() => scrollY);
  await card.click();
  await page.waitForURL(`${base}cases/2/`);
  await page.goBack();
  await eventually(async () => (await titles(page)).length, 45);
  await eventually(() => page.evaluate(() => scrollY), before);
});

test("filters cover the whole of a list or a table that is cut into several files", async (t) => {
  const large = new Site({});
  for (let number = 0; number < 300; number++) {
    const claims = [1, 2, 3, 4].map((claim) => `  - { claim: Guess g${number}x${claim}, verdict: open }`).join("\n");
    const actions = [1, 2, 3, 4].map((action) => `- [ ] Do d${number}x${action} @ana`).join("\n");
    large.write(`content/cases/c${number}.md`, `---\ntitle: Case ${number}\ntags: [all]\nhypotheses:\n${claims}\n---\n${actions}\n`);
  }
  const root = await large.publish();
  const page = await open(t, `${root}cases/?tag=all`);
  await eventually(() => texts(page, "#casebook-filters output"), ["300 found"]);
  assert.ok(page.requested.some((address) => address.includes("cards-")));
  for (const [address, output] of [["hypotheses/?verdict=confirmed", "0 of 1200"], ["actions/?action=d99x4", "1 of 1200"]]) {
    page.requested.length = 0;
    await page.goto(root + address);
    await eventually(() => texts(page, "form output"), [output]);
    assert.ok(page.requested.some((address) => address.includes("index-")), address);
    assert.equal(await page.locator("#casebook-more-rows").count(), 0);
  }
});
