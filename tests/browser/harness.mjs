// A scratch site, the real binary run on it, a server on loopback, and Chromium.
// Whatever these start is stopped when the test file ends.

import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { after } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath, pathToFileURL } from "node:url";
import { isDeepStrictEqual } from "node:util";

import axe from "axe-core";

import { launch, staticServer } from "./browser.mjs";

const REPOSITORY = fileURLToPath(new URL("../../", import.meta.url));
const BINARY = path.resolve(process.env.CASEBOOK_BIN ?? path.join(REPOSITORY, "target/debug/casebook"));
const PATIENCE = 15_000;

const cleanups = [];
after(async () => {
  for (const cleanup of cleanups.reverse()) await cleanup();
});

/** Settings with which a test need not cite the messages that it looks at. */
export const PUBLISH_ALL = '[transcripts]\npublish = "all"\n';

export class Site {
  /** A site with a title, every message published, and these files by path. */
  constructor(files = {}) {
    this.scratch = fs.mkdtempSync(path.join(os.tmpdir(), "casebook-"));
    cleanups.push(() => fs.rmSync(this.scratch, { recursive: true, force: true }));
    for (const [name, text] of Object.entries({ "site.toml": `title = "Test"\n${PUBLISH_ALL}`, ...files })) this.write(name, text);
  }

  /** A copy of the repository's example archive. */
  static example() {
    const site = new Site();
    for (const name of ["site.toml", "content"]) fs.cpSync(path.join(REPOSITORY, name), site.path(name), { recursive: true });
    return site;
  }

  path(name = "") {
    return path.join(this.scratch, "site", name);
  }

  write(name, text) {
    fs.mkdirSync(path.dirname(this.path(name)), { recursive: true });
    fs.writeFileSync(this.path(name), text);
    return this;
  }

  /** Writes a transcript in casebook's own format. */
  transcript(name, messages) {
    return this.write(`content/transcripts/${name}.jsonl`, [{ casebook: 1 }, ...messages].map((line) => `${JSON.stringify(line)}\n`).join(""));
  }

  /** Writes a transcript whose message N says `text N`, a minute after the one before. Odd numbers are the user's. */
  chat(name, count) {
    const message = (number) => ({
      role: number % 2 === 1 ? "user" : "assistant",
      time: new Date(Date.UTC(2026, 2, 9, 11, number)).toISOString(),
      text: `text ${number}`,
    });
    return this.transcript(name, Array.from({ length: count }, (_, index) => message(index + 1)));
  }

  /** Cuts the binary off from the machine's own logs and settings. */
  get #options() {
    const home = path.join(this.scratch, "home");
    const env = { PATH: process.env.PATH, HOME: home, XDG_DATA_HOME: path.join(home, "data"), XDG_CONFIG_HOME: path.join(home, "config") };
    return { cwd: this.path(), env };
  }

  /** How to start casebook, for a library that starts it itself. */
  command(...words) {
    return { command: BINARY, args: words, ...this.#options };
  }

  /** Runs casebook to its end, and gives `status`, `stdout` and `stderr`. */
  run(...words) {
    const run = spawnSync(BINARY, words, { ...this.#options, encoding: "utf8" });
    if (run.error) throw new Error(`cannot run ${BINARY}: run \`cargo build\`, or set CASEBOOK_BIN`, { cause: run.error });
    return run;
  }

  /** Starts casebook, and gives the child process. */
  start(...words) {
    const child = spawn(BINARY, words, this.#options);
    cleanups.push(() => child.kill());
    return child;
  }

  /** Builds, and expects success. */
  build(...flags) {
    const run = this.run("build", ...flags);
    assert.equal(run.status, 0, run.stderr);
    return this;
  }

  /** Builds and serves, and gives the site's address. */
  publish(subPath = "/") {
    return serve(this.build().path("public"), subPath);
  }

  /** Builds with `--offline`, and gives the `file:` address of the output folder. */
  offline() {
    return `${pathToFileURL(this.build("--offline").path("public"))}/`;
  }
}

/** Serves a folder as a plain static host would, under a path such as `/team/archive/`. Gives its address. */
export async function serve(folder, subPath = "/") {
  const server = await staticServer(folder, subPath);
  cleanups.push(server.close);
  return server.address;
}

let browser;

async function launchOnce() {
  const launched = await launch();
  cleanups.push(() => launched.close());
  return launched;
}

/**
 * Opens a page in a fresh profile. `options` are those of Playwright's `newContext`.
 * The test `t` fails on a console error, an uncaught exception or a request to another host.
 * A test that expects one can take it out of `page.problems`. `page.requested` lists every address asked for.
 */
export async function open(t, address, options = {}) {
  const context = await (await (browser ??= launchOnce())).newContext({ viewport: { width: 1280, height: 800 }, ...options });
  context.setDefaultTimeout(PATIENCE);
  const page = Object.assign(await context.newPage(), { problems: [], requested: [] });
  page.on("console", (message) => message.type() === "error" && page.problems.push(`${message.text()} (${message.location().url})`));
  page.on("pageerror", (error) => page.problems.push(String(error)));
  page.on("request", (request) => page.requested.push(request.url()));
  await context.route(
    (url) => url.protocol.startsWith("http") && url.host !== new URL(address).host,
    (route) => {
      page.problems.push(`request to ${route.request().url()}`);
      return route.abort();
    },
  );
  t.after(async () => {
    await context.close();
    assert.deepEqual(page.problems, []);
  });
  await page.goto(address);
  return page;
}

/** Waits until `read()` gives `expected`, and fails with the difference if it never does. */
export async function eventually(read, expected) {
  const deadline = Date.now() + PATIENCE;
  while (Date.now() < deadline && !isDeepStrictEqual(await read(), expected)) await sleep(25);
  assert.deepEqual(await read(), expected);
}

/** The text of every visible element that a selector matches. */
export function texts(page, selector) {
  return page.locator(selector).filter({ visible: true }).allTextContents();
}

/** How many pixels the page scrolls sideways. */
export function overflow(page) {
  return page.evaluate(() => document.documentElement.scrollWidth - document.documentElement.clientWidth);
}

/** The serious and critical violations that axe-core finds, a line for each element. */
export async function violations(page) {
  await page.evaluate(axe.source);
  const results = await page.evaluate(() => window.axe.run({ resultTypes: ["violations"], preload: false }));
  const grave = results.violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  return grave.flatMap(({ id, nodes }) => nodes.map((node) => `${id} at ${node.target}: ${node.failureSummary}`));
}
