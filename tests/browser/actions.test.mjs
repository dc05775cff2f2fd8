import assert from "node:assert/strict";
import { test } from "node:test";

import { Site, eventually, open, texts } from "./harness.mjs";

const base = await new Site({
  "site.toml": 'title = "Test"\ntimezone = "Asia/Tokyo"\n',
  "content/cases/a.md": `---\ntitle: A\nincident: disk\n---
- [x] Free space @ops due 2026-01-01
- [ ] Add an alert @Ops due 2026-04-01
- [ ] Buy disks @finance @legal due 2026-04-02
- [ ] Rotate logs`,
}).publish();
const shown = async (page) => (await texts(page, ".actions tbody tr:not([hidden]) th > a")).map((text) => text.split(" ")[0]);

test("an action is overdue once its day has ended in the site's time zone", async (t) => {
  const page = await open(t, `${base}actions/`);
  for (const [time, first] of [["2026-04-01T14:59:00Z", "Open"], ["2026-04-01T15:01:00Z", "Overdue"]]) {
    await page.clock.setFixedTime(new Date(time));
    await page.reload();
    await eventually(() => texts(page, ".actions .state"), [first, "Open", "Open", "Done"]);
  }
  await page.selectOption("[name=state]", "overdue");
  assert.deepEqual(await shown(page), ["Add"]);
  await page.selectOption("[name=state]", "open");
  assert.deepEqual(await shown(page), ["Add", "Buy", "Rotate"]);
});

test("filters combine and stay in the address, on an incident's page too", async (t) => {
  const page = await open(t, `${base}incidents/disk/?owner=OPS`);
  await eventually(() => shown(page), ["Add", "Free"]);
  await page.selectOption("[name=owner]", "legal");
  assert.deepEqual(await shown(page), ["Buy"]);
  await page.selectOption("[name=owner]", "ops");
  await page.fill("[name=action]", "SPACE");
  assert.deepEqual(await shown(page), ["Free"]);
  await page.selectOption("[name=owner]", { label: "Nobody" });
  assert.ok(await page.isVisible("#casebook-no-actions"));
  await page.fill("[name=action]", "");
  assert.equal(page.url(), `${base}incidents/disk/?owner=-`);
  await page.click(".actions >> text=Rotate logs");
  await page.waitForURL(`${base}cases/a/#casebook-action-4`);
  assert.equal((await page.textContent("li:has(> :target)")).trim(), "Rotate logs");
});
