// What a transcript's pages show, and its views.

import assert from "node:assert/strict";
import { test } from "node:test";

import { PUBLISH_ALL, Site, eventually, open, overflow, texts, violations } from "./harness.mjs";
import { PHONE, conversation, isInView, noise, shell, step } from "./logs.mjs";

const PASTED = "# comment\ncurl host \\\n    --fail\n- want\n+ got\n\n7. seventh\n9. *ninth*";
const failing = (number) => step(shell("make test", `${noise(40)}\nerror: test ${number} timed out`, 2));
const question = { type: "tool", name: "question", input: { questions: [{ question: "Which disk?", options: [{ label: "sda" }] }] }, answers: [["sda"]] };
const FAILURES = [33, 37, 452, 989];
const special = {
  1: { role: "user", text: `${PASTED}\n\`\`\`rust\nfn main() {}\n\`\`\`` },
  14: step(question),
  16: step({ type: "interjection", text: "Stop that." }),
  ...Object.fromEntries(FAILURES.map((number) => [number, failing(number)])),
};
const site = new Site({ "content/cases/long/a.md": "# Why\n\nSee [msg 33]." }).transcript("long", conversation(1000, special));
const LONG = `${await site.publish("/team/")}transcripts/long/`;
const numbers = (page) => texts(page, ".message .number");
const top = async (page, selector) => Math.round((await page.locator(selector).boundingBox()).y);

test("what a person pasted is shown as typed, and fenced code is highlighted", async (t) => {
  const page = await open(t, `${LONG}0/`);
  assert.equal(await page.innerText("#m1 .typed"), PASTED);
  assert.deepEqual(await texts(page, "#m1 pre .hl-keyword"), ["fn"]);
});

test("a long message says at its head where it is cited, and copies a link to itself", async (t) => {
  const page = await open(t, `${LONG}0/?only=cited#m33`, { permissions: ["clipboard-read", "clipboard-write"] });
  await eventually(() => isInView(page, "#m33 .cited-in a"), true);
  await page.locator("#m33").getByRole("button", { name: "Copy link" }).click();
  await eventually(() => page.evaluate(() => navigator.clipboard.readText()), `${LONG}0/#m33`);
});

test("failed only steps through every failure across pages, and back", async (t) => {
  const page = await open(t, `${LONG}0/`);
  await page.check("[value=failed]");
  assert.deepEqual(await numbers(page), ["33", "37"]);
  await page.evaluate(() => scrollTo(0, 0));
  for (const number of FAILURES) {
    await page.getByRole("button", { name: "Next failure" }).click();
    await eventually(() => isInView(page, `#m${number}.linked .tool.failed`), true);
  }
  assert.deepEqual(await numbers(page), ["989"]);
  await page.keyboard.press("n");
  assert.equal(await page.textContent("#casebook-failures output"), "None later");
  await page.keyboard.press("p");
  await eventually(() => isInView(page, "#m452.linked .tool.failed"), true);
});

test("each red bar leads to its failure, even if the click is a little off", async (t) => {
  const page = await open(t, LONG);
  for (const [number, bar, miss] of [[33, 6, -3], [37, 7, 2], [452, 90, -6], [989, 197, 5]]) {
    await page.goto(LONG);
    const box = await page.locator("svg:has(.errors)").boundingBox();
    await page.mouse.click(box.x + ((bar + 0.4) * box.width) / 200 + miss, box.y + 3);
    await eventually(() => isInView(page, `#m${number}.linked .tool.failed`), true);
  }
});

test("calls fold to a line each, under the prose, and open one at a time", async (t) => {
  const page = await open(t, `${LONG}0/?calls=folded`);
  assert.deepEqual(await texts(page, "#m33 .command"), ["make one", "make two", "make three", "make test"]);
  assert.deepEqual(await texts(page, "#m33 pre"), []);
  assert.deepEqual(await texts(page, "#m33 > .text"), ["Looking at the build.\n"]);
  await page.click("#m33 .failed .unfold");
  assert.match((await texts(page, "#m33 pre")).join("\n"), /^make test\n.*test 33 timed out$/s);
});

test("prompts only keeps answers and interjections, and survives a reload and Go", async (t) => {
  const page = await open(t, `${LONG}0/#m15`);
  await page.check("[value=prompt]");
  await page.reload();
  assert.deepEqual((await numbers(page)).slice(0, 5), ["1", "11", "14", "16", "21"]);
  assert.deepEqual(await texts(page, ".answer"), ["The user answered: sda", "The user typed:Stop that.\n"]);
  assert.deepEqual(await texts(page, "#m14 .shell"), []);

  await page.fill("[name=number]", "115");
  await page.keyboard.press("Enter");
  await page.waitForURL(`${LONG}100/?only=prompt#m115`);
  await page.reload();
  assert.deepEqual((await numbers(page)).slice(0, 4), ["101", "111", "115", "121"]);
});

test("turning a filter off keeps the reader's place", async (t) => {
  const page = await open(t, `${LONG}100/`);
  await page.locator("#m155").evaluate((message) => message.scrollIntoView());
  const before = await top(page, "#m155");
  await page.check("[value=prompt]");
  await page.uncheck("[value=prompt]");
  assert.equal(await top(page, "#m155"), before);

  await page.goto(`${LONG}100/?only=prompt`);
  await page.locator("#m141").evaluate((message) => message.scrollIntoView());
  const first = `#m${await page.$$eval(".prompt", (prompts) => prompts.find((prompt) => prompt.getBoundingClientRect().top > 100).id.slice(1))}`;
  await page.uncheck("[value=prompt]");
  assert.equal(await isInView(page, first), true);
});

test("the front page has the outline that the terminal prints, and each line leads to its place", async (t) => {
  const short = new Site().transcript("short", conversation(40, { 33: failing(33) }));
  const page = await open(t, `${await short.publish()}transcripts/short/`);
  const printed = [...short.run("show", "short", "--outline").stdout.matchAll(/^\[msg \S+\] (\w+): (.*)$/gm)].map(([, type, text]) => [type, text]);
  const shown = await page.$$eval(".outline li", (entries) => entries.map((entry) => [entry.dataset.type, entry.querySelector("p").firstChild.data.trim()]));
  assert.deepEqual(shown, printed);
  await page.click(".outline [data-type=failure] > a");
  await eventually(() => isInView(page, "#m33 mark"), true);
  assert.deepEqual(await texts(page, "mark"), ["error: test 33 timed out"]);
});

test("a message that is unpublished or past the end is said to be missing, and is in no outline", async (t) => {
  const cited = new Site({ "site.toml": 'title = "T"\n[transcripts]\npublish = "cited"\ncontext = 0\n', "content/cases/chat/a.md": "See [msg 11, 42, 250]." });
  const chat = `${await cited.transcript("chat", conversation(300, { 33: failing(33) })).publish()}transcripts/chat/`;
  const page = await open(t, chat);
  assert.deepEqual(await texts(page, ".outline p"), ["Request 11.", "Reply 42.", "Reply 250."]);
  for (const [number, notice] of [["33", "Message 33 is not included in this archive."], ["150", "Message 150 is not included in this archive."], ["999", "There is no message 999 here. The last is 250."]]) {
    await page.fill("[name=number]", number);
    await page.keyboard.press("Enter");
    await eventually(() => texts(page, ".missing").catch(() => []), [notice]);
    assert.equal(await isInView(page, ".missing"), true);
    assert.deepEqual(await texts(page, ".linked"), []);
  }
});

const line = (value) => `${JSON.stringify(value)}\n`;
const family = (settings = PUBLISH_ALL) =>
  new Site({
    "site.toml": `title = "T"\n${settings}`,
    "content/transcripts/main.jsonl": [{ casebook: 1, id: "m" }, { role: "user", text: "Find the leak." }, step({ type: "tool", name: "task", input: { prompt: "Go." }, subagent: "a9df" })].map(line).join(""),
    "content/transcripts/agent.jsonl": [{ casebook: 1, id: "a9df", parent: "m" }, { role: "user", kind: "synthetic", text: `List the **goroutines**.\n\n${noise(50)}` }, step()].map(line).join(""),
  });

test("a subagent is titled by its task, listed under its parent, and opened at its first message", async (t) => {
  const page = await open(t, `${await family().publish()}transcripts/`);
  assert.deepEqual(await texts(page, ".card h2"), ["main"]);
  await page.getByRole("link", { name: /^List the goroutines/ }).click();
  await page.waitForURL("**/main--a9df/0/#m1");
  assert.deepEqual(await texts(page, "#m1 .sender"), ["Task from the parent agent"]);
  assert.deepEqual(await texts(page, "#m1 .notice"), []);
});

test("a task that is not published is not a title", async (t) => {
  const base = await family('[transcripts]\npublish = "cited"\ncontext = 0\n').write("content/cases/a.md", "[msg main:2], [msg main--a9df:2]").publish();
  const page = await open(t, `${base}transcripts/`);
  assert.deepEqual(await texts(page, ".subagents a"), ["main--a9df"]);
});

test("tokens and cost are shown for a transcript, and for an incident's span", async (t) => {
  const paid = { ...step(), usage: { input: 2000, cached: 30000, output: 500, microdollars: 250000 } };
  const costly = new Site({ "content/cases/chat/a.md": "---\nincident: hang\n---\nFrom [msg 2] to [msg 3]." }).transcript("chat", conversation(4, { 2: paid, 3: paid, 4: paid }));
  const base = await costly.publish();
  const page = await open(t, `${base}transcripts/chat/`);
  assert.deepEqual(await texts(page, ".spending"), ["98k tokens (6,000 in, 90k cached, 1,500 out), $0.75"]);
  await page.goto(`${base}incidents/hang/`);
  assert.deepEqual((await texts(page, ".figures dd")).slice(-2), ["65k 4,000 in, 60k cached, 1,000 out", "$0.50"]);
});

test("a picture that is left out does not send the reader to the site's settings", async (t) => {
  const withPicture = new Site().transcript("chat", [{ role: "user", parts: [{ type: "file", name: "shot.png", file: "shot.png" }] }]);
  const page = await open(t, `${await withPicture.publish()}transcripts/chat/0/`);
  assert.deepEqual(await texts(page, ".attachment"), ["Attached: shot.png. Pictures cannot be redacted, so this one is left out."]);
});

test("the outline and the folded view fit a phone, and are accessible", async (t) => {
  const chat = `${await new Site().transcript("chat", conversation(6, { 1: special[1], 3: failing(3) })).publish()}transcripts/chat/`;
  const page = await open(t, chat, PHONE);
  for (const address of [chat, `${chat}0/?calls=folded&q=timed+out#m3`]) {
    await page.goto(address);
    assert.equal(await overflow(page), 0);
    assert.deepEqual(await violations(page), []);
  }
});
