// The browser reads a result's text from its page, and must get what the index was made from.

import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";

import { Site, eventually, open, texts } from "./harness.mjs";

const PROSE = `## The **cause**

It is in \`pool.rs\`/\`lease\`, says [the manual](https://example.org/pool) and *not*-quite ~~this~~.
A second line, at https://example.org/a/b with <b>tags</b>.

3. First step
   - Inner step
4. Second step

| Name | Value |
| size | 4 |

| Name | Value |
|---|---|
| size | 4 |

\`\`\`
fn main() {
    lease.renew();
}
\`\`\``;
const lines = (count) => Array.from({ length: count }, (_, at) => `line ${at} of <the> output & more`).join("\n");
const call = (name, input, output = "") => ({ role: "assistant", parts: [{ type: "tool", name, input, output }] });
const MESSAGES = [
  { role: "user", text: "Why *this*?\n  And `that`" },
  { role: "assistant", parts: [{ type: "reasoning", text: "Think `first`" }, { type: "text", text: PROSE }], error: "Rate limit reached" },
  { role: "assistant", text: "Escaped\\_name and a &lt;tag&gt; here" },
  ...[
    "```12:14:app/Todo.tsx\nlet a;\n```",
    "~~~python title\nx = 1\n~~~",
    '[The manual](https://example.org "on pools")',
    "1. First\n404. Not found",
    "![A chart](chart.png)",
    "- [x] Done",
  ].map((text) => ({ role: "assistant", text })),
  { role: "system", text: "Be brief" },
  { role: "tool", text: "A bare result" },
  call("bash", { command: "make test", description: "Run the tests", timeout: 90 }, "\n\x1b[31mred\x1b[0m text\r\nold\rnew line"),
  call("bash", { command: ["sh", "-c", "ls -l"] }, lines(100)),
  call("bash", { command: "cat é.log" }, `é ${lines(2000)}`),
  call("bash", { command: "cat huge.log" }, lines(20000)),
  call("bash", { command: "find -print0" }, "one\0two"),
  call("write", { path: "a.py", content: "def main():\n    return 1" }, "File written"),
  call("edit", { path: "a.py", old_string: "return 1", new_string: "return 2" }),
  call("task", { description: "Look around", prompt: "Find the leak" }, "It is **here**"),
  call("grep", { pattern: "a\nb", path: "src" }, "No matches"),
];
const CASE = `---
summary: In short
tags: [disk]
---
An opening with \`code\`, a [link](https://example.org) and "Why this" [msg chat:1], or [msg chat:4].[^1]
Wrapped here.

## First *part*

- [x] Done
- Item
  - Inner

> [!NOTE]
> Mind this.

| Name | Value |
|---|---|
| size | 4 |

<conversation_data>
Pasted line
</conversation_data>

## Second part

\`\`\`rust
fn main() {}
\`\`\``;
const site = () =>
  new Site({
    "content/cases/plain.md": CASE.replace("[^1]", ""),
    "content/cases/footnote.md": `${CASE}\n\n[^1]: A note.\n\n## Last\n\nWords`,
    "content/cases/html.md": "<details><summary>More</summary>Hidden words</details>",
    "content/incidents/outage.md": "# Outage\n\nIt went down.\n\n## Cause\n\nThe disk.",
  }).transcript("chat", MESSAGES);

/** Each item's lines that are not blank, after the anchor of their section. */
async function everyText(t, address) {
  const page = await open(t, address);
  return page.evaluate(`(async () => {
    const load = (name) => casebook.load("search/" + name + ".js", name);
    const index = new casebookSearch.Index(await load("manifest." + document.forms["casebook-search"].dataset.manifest), load);
    const items = [];
    for (let id = 0; id < index.manifest.count; id++) {
      const sections = await index.sections(await index.item(id));
      items.push(sections.flatMap(({ anchor, text }) => text.split("\\n").filter((line) => /\\w/.test(line)).map((line) => anchor + ": " + line.trim())));
    }
    return items;
  })()`);
}

const copiedText = (site) => fs.readdirSync(site.path("public/search")).filter((name) => name.startsWith("texts.")).map((name) => fs.readFileSync(site.path(`public/search/${name}`), "utf8")).join("");

test("pages give the lines that an offline build keeps a copy of", async (t) => {
  const hosted = site();
  const fromPages = await everyText(t, `${await hosted.publish()}search/`);
  assert.deepEqual(fromPages, await everyText(t, `${site().offline()}search/index.html`));
  assert.equal(fromPages.length, 4 + MESSAGES.length);
  for (const text of ["Second step", "make test", "def main", "Find the leak", "It went down"]) assert.equal(copiedText(hosted).includes(text), false, text);
});

test("a site whose own templates show the text in another way is searched as well", async (t) => {
  const bare = (body) => `{% extends "base.html" %}{% block content %}${body}{% endblock content %}`;
  for (const [template, body] of [["case.html", "{{ case.content }}"], ["messages.html", "{{ range }}"]]) {
    const page = await open(t, `${await site().write(`templates/${template}`, bare(body)).publish()}search/?q=second+part`);
    await eventually(() => texts(page, ".results li:first-child mark"), ["Second", "part"]);
    await page.fill("#casebook-query", "rate limit");
    await eventually(() => texts(page, ".results mark"), ["Rate", "limit"]);
  }
});

test("an article whose page a static file replaces is still searched", async (t) => {
  const page = await open(t, `${await site().write("static/incidents/outage/index.html", "<p>Moved").publish()}search/?q=went`);
  await eventually(() => texts(page, ".results mark"), ["went"]);
});
