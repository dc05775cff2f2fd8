import assert from "node:assert/strict";
import { once } from "node:events";
import readline from "node:readline";
import { test } from "node:test";

import { Site, eventually, open } from "./harness.mjs";

const CASE = "content/cases/a.md";
const filler = Array.from({ length: 80 }, (_, index) => `Paragraph ${index}.`).join("\n\n");
const fold = (name, attribute = "") => `<details${attribute}><summary>${name}</summary>\n\nInside.\n\n</details>`;
const text = (ending, opening = "") => `# A\n\n${opening}\n\n${fold("Logs")}\n\n${fold("Notes", " open")}\n\n${filler}\n\n${ending}\n`;

/** Runs `casebook serve`, and gives its address. */
async function served(site) {
  const [line] = await once(readline.createInterface(site.start("serve", "--port", "0").stdout), "line");
  return line.match(/http:\S+/)[0];
}

/** Reads from a page that may be reloading. */
const read = (page, reader) => () => page.evaluate(reader).catch(() => undefined);
const openFolds = (page) => page.locator("main details[open] > summary").allTextContents();

test("a save changes the page, and keeps the scroll position and the folds", async (t) => {
  const site = new Site({ [CASE]: text("First ending.") });
  const page = await open(t, `${await served(site)}cases/a/`);
  await page.click("summary:text('Logs')");
  await page.click("summary:text('Notes')");
  await page.evaluate(() => scrollTo({ top: 900, behavior: "instant" }));
  for (const ending of ["Second ending.", "Third ending."]) {
    site.write(CASE, text(ending));
    await page.getByText(ending).waitFor();
    await page.waitForLoadState();
    await eventually(read(page, () => scrollY), 900);
    assert.deepEqual(await openFolds(page), ["Logs"]);
  }

  site.write(CASE, text("Fourth ending.", fold("New")));
  await page.getByText("Fourth ending.").waitFor();
  await eventually(() => openFolds(page), ["Logs"]);
});

test("a reader who has scrolled away from a cited message stays where they are", async (t) => {
  const site = new Site().chat("t", 60);
  const page = await open(t, `${await served(site)}transcripts/t/0/#m50`);
  await page.evaluate(() => scrollTo({ top: 300, behavior: "instant" }));
  site.chat("t", 61);
  await page.locator("#m61").waitFor();
  await page.waitForLoadState();
  await eventually(read(page, () => scrollY), 300);
});

test("an error appears over the last good page, and the next good save clears it", async (t) => {
  const site = new Site({ [CASE]: text("First ending.") });
  const page = await open(t, `${await served(site)}cases/a/`);
  await page.evaluate(() => scrollTo({ top: 900, behavior: "instant" }));
  site.write(CASE, text("Broken [msg gone:1]."));
  const problems = page.locator("#casebook-problems");
  await problems.getByText("unknown-transcript").waitFor();
  await page.waitForLoadState();
  assert.equal(await problems.evaluate((element) => getComputedStyle(element).position), "fixed");
  assert.equal(await page.locator("main").getByText("First ending.").count(), 1);

  site.write(CASE, text("Mended ending."));
  await page.getByText("Mended ending.").waitFor();
  assert.equal(await problems.count(), 0);
  await eventually(read(page, () => scrollY), 900);
});

test("a site that was broken at the start appears once it is fixed", async (t) => {
  const site = new Site({ [CASE]: "[msg gone:1]" });
  const page = await open(t, `${await served(site)}cases/a/`);
  await page.getByText("unknown-transcript").waitFor();
  site.write(CASE, "# A\n\nMended.");
  await page.locator("main").getByText("Mended.").waitFor();
  // The status of the page that had nothing to show is logged as an error.
  page.problems = page.problems.filter((problem) => !problem.includes("status of 500"));
});
