// Import, label, filter, correct, export and open again: offline, and from the single file.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { copyFileSync, cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { serve } from "../../web/serve.ts";
import { SPANISH, TABLE } from "./reports.js";
import {
  addFiles,
  asksBeforeLeaving,
  button,
  DIST,
  eventually,
  exported,
  field,
  file,
  hitIds,
  modelLoaded,
  openPage,
  openState,
  parseJsonl,
  ROOT,
  reportBox,
  runCli,
  scratchFolder,
  showView,
} from "./site.js";

async function walk(t, page) {
  await addFiles(page, file("export.csv", TABLE), 4);
  await page.locator(".chart").getByRole("button", { name: "Pleural effusion 2" }).click();
  await eventually(() => hitIds(page), ["A1", "A3"]);
  await field(page, "Finding side").selectOption("Right");
  await eventually(() => hitIds(page), ["A3"]);
  assert.equal(await page.locator(".hit .evidence").textContent(), "There is a large right pleural effusion.");

  await page.locator("mark", { hasText: "effusion" }).click();
  await button(page, "Uncertain").click();
  await field(page, "Size").selectOption("Small");
  await eventually(() => openState(page), ["A3", "Corrected"]);
  await button(page, "Clear the filters").click();
  await button(page, "Accept").click();
  assert.match(await page.locator("#agreement").textContent(), /agrees on all findings in 1 of 2/);
  assert.ok(await asksBeforeLeaving(page));

  const jsonl = await exported(page, "JSONL");
  const reports = parseJsonl(jsonl.toString());
  const states = ["A1 ICU accepted", "A2 ED unreviewed", "A3 ED corrected", "A4 Clinic unreviewed"];
  assert.deepEqual(
    reports.map((report) => `${report.id} ${report.Ward} ${report.radlabel_review}`),
    states,
  );
  const effusion = ({ segments: [first] }) => [first.findings[0].status, first.size];
  assert.deepEqual([reports[2], reports[2].radlabel_answer.report].map(effusion), [
    ["uncertain", "small"],
    ["present", "large"],
  ]);
  await eventually(() => asksBeforeLeaving(page), false);
  const saved = join(scratchFolder(t), "corrected.jsonl");
  writeFileSync(saved, jsonl);
  assert.doesNotThrow(() => runCli(["corpus", saved]), "it is sound training data");

  await page.reload();
  await addFiles(page, file("corrected.jsonl", jsonl), 4);
  assert.deepEqual(parseJsonl((await exported(page, "JSONL")).toString()), reports);
}

async function labelSpanish(page) {
  await showView(page, "Label");
  await reportBox(page).fill(SPANISH);
  await button(page, "Use the Spanish model").click();
  await page.locator("mark.entity").first().waitFor();
}

test("offline, after one visit, with nothing stored and no report text in a request", async (t) => {
  const own = await serve(ROOT);
  const { page, context, requests } = await openPage(t, { url: `${own.url}dist/` });
  await labelSpanish(page);
  own.close();
  await context.setOffline(true);
  await page.reload();
  await walk(t, page);
  await labelSpanish(page);

  const ownFile = /\/dist\/([\w./-]*\.(html|js|wasm|gguf|svg|webmanifest)(\?v=[0-9a-f]{12})?)?$/;
  const cached = await page.evaluate(async () => {
    const keys = await Promise.all((await caches.keys()).map(async (name) => (await caches.open(name)).keys()));
    return keys.flat().map((request) => request.url);
  });
  assert.deepEqual(
    [...requests.map((request) => request.url()), ...cached].filter((url) => !ownFile.test(url)),
    [],
  );
  assert.ok(requests.every((request) => request.method() === "GET"));
  const stored = async () => [await indexedDB.databases(), localStorage.length, sessionStorage.length, document.cookie];
  assert.deepEqual(await page.evaluate(stored), [[], 0, 0, ""]);
});

test("from the single file, alone in a folder", async (t) => {
  const path = join(scratchFolder(t), "radlabel.html");
  copyFileSync(join(DIST, "radlabel.html"), path);
  const url = pathToFileURL(path).href;
  const { page, requests } = await openPage(t, { url, offline: true });
  await walk(t, page);
  await page.getByRole("switch", { name: "Keep on this device" }).click();
  await page.getByText("Your work is stored").waitFor();
  await labelSpanish(page);
  assert.deepEqual([...new Set(requests.map((request) => request.url()))], [url]);
});

test("an update takes over only when all its files have arrived", async (t) => {
  const folder = scratchFolder(t);
  cpSync(DIST, folder, { recursive: true, filter: (path) => !path.endsWith("radlabel.html") });
  const own = await serve(folder);
  t.after(own.close);
  const { page } = await openPage(t, { url: own.url });
  const update = () =>
    page.evaluate(async () => {
      const { installing } = await (await navigator.serviceWorker.ready).update();
      while (!["activated", "redundant"].includes(installing.state)) await new Promise((go) => setTimeout(go, 20));
      return installing.state;
    });
  const titleAfterReload = async () => {
    await page.reload();
    await modelLoaded(page);
    return page.title();
  };

  const old = readFileSync(join(folder, "index.html"), "utf8");
  const newer = old.replace("<title>radlabel", "<title>newer");
  const hash = (html, encoding) => createHash("sha256").update(html).digest(encoding);
  const worker = readFileSync(join(folder, "service-worker.js"), "utf8")
    .replace(hash(old, "base64"), hash(newer, "base64"))
    .replace(hash(old, "hex").slice(0, 12), hash(newer, "hex").slice(0, 12));
  writeFileSync(join(folder, "service-worker.js"), worker);
  writeFileSync(join(folder, "index.html"), newer.slice(0, 5000));
  assert.deepEqual([await update(), await titleAfterReload()], ["redundant", "radlabel"]);
  writeFileSync(join(folder, "index.html"), newer);
  assert.deepEqual([await update(), await titleAfterReload()], ["activated", "newer"]);
});
