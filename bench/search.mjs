// Looks up every needle of a corpus in Chromium and in the terminal, and prints what search costs.
//
//     node bench/search.mjs target/bench/scale-1-seed-1 [MOST_NEEDLES [MOST_IN_TERMINAL]]
//
// Run bench/run.py first, to make and build the corpus, and `npm ci`. Transfer is everything that a browser with an
// empty cache and a window of 1280 by 720 receives, gzipped: until the first hit is on the page, and until the page is idle.

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { gzipSync } from "node:zlib";

import { launch, staticServer } from "../tests/browser/browser.mjs";

const [corpus, most = Infinity, mostInTerminal = Infinity] = process.argv.slice(2);
const site = path.resolve(corpus, "casebook");
const output = path.join(site, "public");
const binary = path.resolve(process.env.CASEBOOK_BIN ?? "target/release/casebook");
// The benchmark's own home keeps casebook's cache out of the user's.
const home = path.resolve("target/bench/home");
const env = { ...process.env, HOME: home, XDG_CACHE_HOME: path.join(home, ".cache") };
/** @type {{word: string, transcript: string, number: number}[]} */
const needles = JSON.parse(fs.readFileSync(path.join(corpus, "facts.json"), "utf8")).needles.slice(0, Number(most));

/** @type {Buffer[]} */
let sent = [];
const server = await staticServer(output, "/", (body) => sent.push(body));
const browser = await launch();

/**
 * @param {string} query
 * @param {string} [links] A selector for the results that count.
 * @returns {Promise<{href: string, kilobytes: number, idle: number, requests: number, milliseconds: number, longestTask: number}>}
 */
async function firstHit(query, links = "a") {
  const page = await browser.newPage();
  await page.addInitScript(() => {
    const state = Object.assign(globalThis, { longestTask: 0 });
    new PerformanceObserver((tasks) => (state.longestTask = Math.max(state.longestTask, ...tasks.getEntries().map((task) => task.duration)))).observe({ type: "longtask" });
  });
  sent = [];
  await page.goto(`${server.address}search/?q=${encodeURIComponent(query)}`, { waitUntil: "commit" });
  const href = await page.locator(`#casebook-results ${links}`).first().getAttribute("href").then((link) => link?.replace(/\?[^#]*/, "") ?? "");
  const [requests, milliseconds] = [sent.length, await page.evaluate(() => performance.now())];
  // A snippet that is off the screen stays busy.
  await page.waitForSelector(".recall:not([aria-busy]) ~ .results:not([aria-busy])");
  await page.waitForFunction(() => [...globalThis.document.querySelectorAll(".results [aria-busy]")].every((text) => text.getBoundingClientRect().top > globalThis.innerHeight));
  await page.waitForLoadState("networkidle");
  const longestTask = await page.evaluate(() => globalThis.longestTask);
  await page.close();
  const weigh = (/** @type {Buffer[]} */ bodies) => bodies.reduce((sum, body) => sum + gzipSync(body).length, 0) / 1000;
  return { href, kilobytes: weigh(sent.slice(0, requests)), idle: weigh(sent), requests, milliseconds, longestTask };
}

/**
 * @param {{transcript: string, number: number}} needle
 * @returns {string}
 */
const addressOf = ({ transcript, number }) => `transcripts/${transcript}/${number - (number % 100)}/#m${number}`;

const [transfers, untilIdle] = [[], []];
let [inBrowser, inTerminal, mostRequests] = [0, 0, 0];
for (const needle of needles) {
  const { href, kilobytes, idle, requests } = await firstHit(needle.word, "a[href*='transcripts/']");
  mostRequests = Math.max(mostRequests, requests);
  transfers.push(kilobytes);
  untilIdle.push(idle);
  inBrowser += Number(href.endsWith(addressOf(needle)));
}
const asked = needles.slice(0, Number(mostInTerminal));
for (const needle of asked) {
  const results = JSON.parse(execFileSync(binary, ["search", "--root", site, "--json", needle.word], { encoding: "utf8", env }));
  // A case that cites the needle's message comes before it.
  const first = results.find((/** @type {{ type: string }} */ result) => result.type === "message");
  inTerminal += Number(first?.url === addressOf(needle));
}
const common = await firstHit("the error");
await browser.close();
server.close();

const files = fs.readdirSync(output, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
const index = fs.readdirSync(path.join(output, "search")).map((name) => fs.statSync(path.join(output, "search", name)).size);
const spread = (/** @type {number[]} */ sizes) => `median ${sizes.sort((a, b) => a - b)[sizes.length >> 1].toFixed(0)} kB, most ${sizes.at(-1).toFixed(0)} kB`;
console.log(`site: ${files.length} files; index: ${index.length} files, ${(index.reduce((a, b) => a + b) / 1e6).toFixed(1)} MB`);
console.log(`needles first: ${inBrowser} of ${needles.length} in the browser, ${inTerminal} of ${asked.length} in the terminal`);
console.log(`transfer for a needle: ${spread(transfers)}, in at most ${mostRequests} requests; until idle: ${spread(untilIdle)}`);
console.log(`"the error": first hit after ${common.kilobytes.toFixed(0)} kB and ${common.milliseconds.toFixed(0)} ms, idle after ${common.idle.toFixed(0)} kB, longest task ${common.longestTask} ms (0 is under 50)`);
process.exitCode = inBrowser + inTerminal === needles.length + asked.length ? 0 : 1;
