import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { test } from "node:test";
import { TABLE } from "./reports.js";
import {
  addFiles,
  allLabelled,
  asksBeforeLeaving,
  button,
  eventually,
  exported,
  file,
  hitIds,
  openPage,
  openState,
  PAGE,
  parseJsonl,
  showView,
} from "./site.js";

const databases = (page) => page.evaluate(async () => (await indexedDB.databases()).map(({ name }) => name));
const kept = (page) => eventually(() => asksBeforeLeaving(page), false);

/** The page with four reports, of which the first is accepted and kept. */
async function pageWithKeptWork(t) {
  const opened = await openPage(t);
  await addFiles(opened.page, file("export.csv", TABLE), 4);
  await button(opened.page, "Accept").click();
  assert.deepEqual([await databases(opened.page), await asksBeforeLeaving(opened.page)], [[], true]);
  await opened.page.getByRole("switch", { name: "Keep on this device" }).click();
  await kept(opened.page);
  return opened;
}

test("kept work comes back, until one button erases it", async (t) => {
  const { page } = await pageWithKeptWork(t);
  await page.reload();
  await showView(page, "Workbench");
  await allLabelled(page, 4);
  assert.deepEqual(await openState(page), ["A1", "Accepted"]);
  await button(page, "Erase kept work").click();
  await page.getByText("All kept work is erased").waitFor();
  assert.deepEqual([await databases(page), await asksBeforeLeaving(page)], [[], true]);
});

test("a second tab overwrites nothing, and adds its work when the first closes", async (t) => {
  const { page, context } = await pageWithKeptWork(t);
  const second = await context.newPage();
  await second.goto(PAGE);
  await second.getByText("Another tab holds the kept work").waitFor();
  await addFiles(second, file("mine.txt", "No pneumothorax."), 1);
  await button(second, "Accept").click();
  assert.ok(await asksBeforeLeaving(second));
  await page.close();
  await allLabelled(second, 5);
  await kept(second);
  await second.reload();
  await showView(second, "Workbench");
  await eventually(() => hitIds(second), ["A1", "A2", "A3", "A4", "mine"]);
  assert.equal(await second.locator(".hit .accepted").count(), 2);
});

test("a full store is reported, and loses no review", async (t) => {
  const { page, context } = await openPage(t);
  const [devtools, { origin }] = [await context.newCDPSession(page), new URL(PAGE)];
  const { usage } = await devtools.send("Storage.getUsageAndQuota", { origin });
  await devtools.send("Storage.overrideQuotaForOrigin", { origin, quotaSize: usage + 500_000 });
  const report = { text: "No pneumothorax.", scan: randomBytes(2_000_000).toString("base64") };
  await addFiles(page, file("large.jsonl", JSON.stringify(report)), 1);
  await button(page, "Accept").click();
  await page.getByRole("switch", { name: "Keep on this device" }).click();
  await page.getByRole("alert").filter({ hasText: "storage is full" }).waitFor();
  assert.ok(await asksBeforeLeaving(page));
  assert.equal(parseJsonl((await exported(page, "JSONL")).toString())[0].radlabel_review, "accepted");
});

test("removing all reports removes them from the store too", async (t) => {
  const { page } = await pageWithKeptWork(t);
  page.once("dialog", (question) => question.accept());
  await button(page, "Remove all").click();
  await addFiles(page, file("new.txt", "No pneumothorax."), 1);
  await button(page, "Accept").click();
  await kept(page);
  await page.reload();
  await showView(page, "Workbench");
  await eventually(() => hitIds(page), ["new"]);
});
