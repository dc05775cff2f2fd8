// An exported incident, opened from disk.

import assert from "node:assert/strict";
import { test } from "node:test";
import { pathToFileURL } from "node:url";

import { Site, open, overflow, violations } from "./harness.mjs";

const CASE = `---
incident: drain
title: Drain
timeline:
  - { msg: 1, kind: symptom, note: It stops }
  - { msg: 2, kind: fix, note: Renew it }
---
The lease ran out [msg 1]. ![far](https://example.org/p.png)

<details><summary>More</summary>Folded words</details>
`;
const site = new Site({ "content/cases/chat/a.md": CASE });
site.transcript("chat", [
  { role: "user", text: `lease expired ${"long".repeat(40)}` },
  { role: "assistant", text: "renew it" },
]);
const file = site.path("drain.html");
site.run("export", "drain", "--out", file, "--yes");

test("it fits a phone in both themes, and shows every word of the case and its evidence", async (t) => {
  for (const colorScheme of ["light", "dark"]) {
    const page = await open(t, pathToFileURL(file).href, { colorScheme, viewport: { width: 360, height: 640 } });
    assert.equal(await overflow(page), 0);
    assert.deepEqual(await violations(page), []);
    for (const media of ["screen", "print"]) {
      await page.emulateMedia({ media });
      const shown = await page.locator("body").innerText();
      for (const words of ["Folded words", "lease expired", "renew it", "https://example.org/p.png"]) {
        assert.ok(shown.includes(words), `${words} in ${media}`);
      }
    }
    assert.equal(await page.locator("script, template, link, img, [title]").count(), 0);
  }
});
