// A published site in a browser: markup stays text, the policy holds, and lost readers are helped.

import assert from "node:assert/strict";
import { test } from "node:test";

import { PUBLISH_ALL, Site, open } from "./harness.mjs";

const MARKUP = `planted "'></title></script></template><img class=planted src=x onerror=alert(1)>`;
const VALUE = JSON.stringify(MARKUP);
const FRONT = `title: ${VALUE}\nsummary: ${VALUE}\ntags: [${VALUE}]\nauthors: [${VALUE}]\nstatus: ${VALUE}\ntranscript: chat
timeline: [{ msg: 1, kind: fix, note: ${VALUE} }]\nhypotheses: [{ claim: ${VALUE}, raised: 1, settled: 2, verdict: confirmed }]`;
const site = new Site({
  "site.toml": 'title = "Test"\nbase_url = "https://example.org/team/kb/"\n' + PUBLISH_ALL,
  "content/cases/a.md": `---\n${FRONT}\nincident: b\naliases: [/old/name/]\n---\nSee [msg 1].\n\n![msg 2]`,
  "content/incidents/b.md": `---\n${FRONT}\n---\n`,
}).transcript("chat", [
  { role: "user", text: `${MARKUP} [a](javascript:alert(1)) ![b](http://127.0.0.1/b.png)` },
  { role: "assistant", model: MARKUP, parts: [{ type: "tool", name: MARKUP, input: { command: MARKUP }, output: MARKUP }, { type: "file", name: MARKUP }] },
]);
const base = await site.publish("/team/kb/");

test("markup is text on pages, in previews, in the drawing, and in the results of filters and searches", async (t) => {
  const page = await open(t, base);
  const check = async () => {
    assert.ok((await page.textContent("main")).includes(MARKUP), page.url());
    assert.equal(await page.locator("img, a[href^=javascript]").count(), 0, page.url());
  };
  for (const address of ["", "incidents/b/", "hypotheses/", "tags/", "transcripts/chat/0/", "cases/a/"]) {
    await page.goto(base + address);
    await check();
  }
  await page.hover(".prose .citation");
  await page.waitForSelector(".preview:has-text('planted')");
  await check();
  await page.goto(`${base}cases/?author=${encodeURIComponent(MARKUP)}`);
  await page.waitForSelector("#casebook-unfiltered", { state: "hidden" });
  await check();
  await page.goto(`${base}search/?q=${encodeURIComponent(MARKUP)}`);
  await page.waitForSelector(".results:not([aria-busy]) li");
  await check();
});

test("the feed and the sitemap are well-formed, and the feed's titles are text", async (t) => {
  const page = await open(t, base);
  const read = (name) =>
    page.evaluate(async (name) => {
      const xml = new DOMParser().parseFromString(await (await fetch(name)).text(), "application/xml");
      return [...xml.querySelectorAll("parsererror, entry > title")].map((element) => element.textContent);
    }, name);
  assert.deepEqual([await read("feed.xml"), await read("sitemap.xml")], [[MARKUP, MARKUP], []]);
});

test("the policy stops an inline script that a template lets in", async (t) => {
  const home = '{% extends "base.html" %}{% block content %}<script>document.title = "ran"</script>{% endblock content %}';
  const page = await open(t, await new Site({ "templates/home.html": home }).publish());
  assert.notEqual(await page.title(), "ran");
  assert.match(page.problems.pop(), /Content.Security.Policy/);
});

test("an alias leads to its case under a sub-path, and keeps the fragment", async (t) => {
  await (await open(t, `${base}old/name/#cause`)).waitForURL(`${base}cases/a/#cause`);
  await (await open(t, `${base}old/name/`, { javaScriptEnabled: false })).waitForURL(`${base}cases/a/`);
});

test("the 404 page has its styles and leads to search at any depth", async (t) => {
  const page = await open(t, base);
  const lost = `${base}no/such/page/`;
  await page.route(lost, (route) => route.fulfill({ path: site.path("public/404.html") }));
  await page.goto(lost);
  await page.keyboard.press("/");
  await page.waitForSelector("#casebook-status:has-text('Type a word')");
});

test("with no base_url, the 404 page is styled at any depth, and finds the site's root", async (t) => {
  const unplaced = new Site();
  const root = await unplaced.publish("/team/kb/");
  const lost = `${root}no/such/page/`;
  for (const javaScriptEnabled of [false, true]) {
    const page = await open(t, root, { javaScriptEnabled });
    await page.route(lost, (route) => route.fulfill({ path: unplaced.path("public/404.html") }));
    await page.goto(lost);
    assert.equal(await page.$eval(".masthead", (masthead) => getComputedStyle(masthead).display), "flex");
    if (javaScriptEnabled) {
      await page.waitForSelector("a.find");
      await page.getByText("the home page").click();
      await page.waitForURL(root);
    }
    page.problems = page.problems.filter((problem) => !problem.includes("status of 404"));
  }
});
