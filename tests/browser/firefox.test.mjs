// A short pass in Firefox: search, previews and the evidence panel, from a server and from disk.
// Playwright drives only its own patched build, so this file uses Puppeteer.

import assert from "node:assert/strict";
import { test } from "node:test";

import puppeteer from "puppeteer-core";

import { program } from "./browser.mjs";
import { Site, eventually, serve } from "./harness.mjs";
import { conversation, isInView, noise, shell, step } from "./logs.mjs";

const make = () =>
  new Site({ "content/cases/chat/a.md": '# Why\n\nIt said "undefined symbol frob_widget" [msg 12].' }).transcript(
    "chat",
    conversation(14, { 12: step(shell("make link", `${noise(1000)}\nld: undefined symbol frob_widget\n${noise(1000)}`, 1)) }),
  );

/** Firefox's own requests to other hosts go to `proxy`, a server on loopback that has nothing for them. */
function launch(home, proxy) {
  const { hostname, port } = new URL(proxy);
  const extraPrefsFirefox = { "network.proxy.type": 1, "network.proxy.failover_direct": false, "network.proxy.allow_bypass": false, "network.trr.mode": 5 };
  for (const scheme of ["http", "ssl"]) Object.assign(extraPrefsFirefox, { [`network.proxy.${scheme}`]: hostname, [`network.proxy.${scheme}_port`]: Number(port) });
  const executablePath = program("FIREFOX", ["firefox-esr", "firefox"]);
  const defaultViewport = { width: 1280, height: 800 };
  return puppeteer.launch({ browser: "firefox", executablePath, extraPrefsFirefox, defaultViewport, env: { PATH: process.env.PATH, HOME: home }, timeout: 120_000 });
}

test("Firefox previews a citation, opens it beside the text, and lands on a search result", async (t) => {
  const site = make();
  const roots = [await site.publish("/team/"), make().offline()];
  const browser = await launch(site.scratch, await serve(site.path("absent")));
  t.after(() => browser.close());
  for (const root of roots) {
    const page = await browser.newPage();
    const problems = [];
    page.on("pageerror", (error) => problems.push(String(error)));
    await page.goto(`${root}cases/chat/a/index.html`);
    await page.hover(".prose .citation");
    await eventually(() => isInView(page, "#casebook-preview .tool"), true);
    await page.click(".prose .citation");
    await eventually(() => isInView(page, "#casebook-evidence mark"), true);
    await page.keyboard.press("Escape");

    await page.keyboard.press("/");
    await page.keyboard.type("ld: undefined symbol");
    await page.locator(".results:not([aria-busy]) [data-type=message] a").click();
    await eventually(() => isInView(page, "#m12 mark"), true);
    assert.equal(await page.$eval("mark", (mark) => mark.textContent), "ld: undefined symbol");
    assert.deepEqual(problems, []);
  }
});
