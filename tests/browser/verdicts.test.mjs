// The marks after sentences that a reader has judged.

import assert from "node:assert/strict";
import { test } from "node:test";

import { Site, eventually, open, overflow, texts, violations } from "./harness.mjs";

const site = new Site({ "content/cases/chat/a.md": "# Why\n\nThe lease ran out [msg 1]. The disk was empty [msg 1].\n" });
site.transcript("chat", [{ role: "user", text: "lease expired\n\ndisk is full" }]);
const [first, second] = site.run("verify", "--print").stdout.match(/(?<=^id )\w+/gm);
const answers = [
  { id: first, verdict: "supported", why: "", quote: "lease expired" },
  { id: second, verdict: "contradicted", why: "It was full.", quote: "disk is full" },
];
site.write("answers", answers.map((answer) => JSON.stringify(answer)).join("\n")).run("verify", "--record", "answers", "--by", "Script");
const ADDRESS = `${await site.publish()}cases/chat/a/`;
const preview = (page) => texts(page, "#casebook-preview :is(.reader, mark)");

test("a tick names its reader and shows the deciding line, by mouse, keyboard and touch", async (t) => {
  for (const action of ["hover", "focus", "tap"]) {
    const page = await open(t, ADDRESS, { hasTouch: action === "tap", viewport: { width: 360, height: 640 } });
    await page[action]("a.tick");
    await eventually(() => preview(page), ["Supported, says Script", "lease expired"]);
    assert.equal(await page.locator("#casebook-evidence[open]").count(), 0);
    assert.equal(await overflow(page), 0);
  }
});

test("the line under the title leads to a disputed sentence and its reason", async (t) => {
  const page = await open(t, ADDRESS);
  assert.deepEqual(await violations(page), []);
  await page.click(".claim-counts a");
  await eventually(() => preview(page), ["Contradicted, says Script", "disk is full"]);
  assert.match(await page.textContent("#casebook-preview"), /It was full/);
});

test("a citation opens at the deciding line of its own sentence", async (t) => {
  const page = await open(t, ADDRESS);
  await page.locator(".prose a.citation").last().click();
  await eventually(() => texts(page, "#casebook-evidence mark"), ["disk is full"]);
});
