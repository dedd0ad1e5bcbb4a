// The npm package: in Node, in a plain page, and in a project that Vite serves and builds.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { build, createServer } from "vite";
import { load } from "../../dist/pkg/radlabel.js";
import { serve } from "../../web/serve.ts";
import { CHEST, SPANISH } from "./reports.js";
import { breakWorkers, browser, DIST, host, labelByCli, ROOT, scratchFolder } from "./site.js";

const outline = (report) => report.segments.map(({ text, labels, side }) => [text, labels, side]);

async function loaded(t, options) {
  const labeller = await load(options);
  t.after(labeller.close);
  return labeller;
}

async function newPage(t, url) {
  const page = await browser.newPage();
  t.after(() => page.close());
  await page.goto(url);
  return page;
}

test("it labels as the command line does, with offsets in UTF-16 units", async (t) => {
  const texts = [...CHEST, CHEST[0].replaceAll("\n", "\r\n"), ""];
  const reports = await (await loaded(t)).label(texts);
  assert.deepEqual(reports.map(outline), labelByCli(texts).map(outline));
  for (const { text, segments } of reports) {
    assert.deepEqual(
      segments.map(({ start, end }) => text.slice(start, end)),
      segments.map((segment) => segment.text),
    );
  }
});

test("several workers keep the order, and label identical reports once", async (t) => {
  const texts = Array.from({ length: 90 }, (_, i) => `There is a ${i % 30} mm nodule. ${CHEST[i % 3]}`);
  const [one, three] = await Promise.all([loaded(t, { workers: 1 }), loaded(t, { workers: 3 })]);
  let progress;
  const reports = await three.label(texts, { onProgress: (...counts) => (progress = counts) });
  assert.deepEqual(reports, await one.label(texts));
  assert.deepEqual([reports.map((report) => report.text), progress], [texts, [30, 30]]);
  assert.notEqual(reports[0].segments, reports[30].segments, "twins share no objects");
});

test("another model is named, or given as a path or as bytes", async (t) => {
  const path = join(DIST, "pkg/es-entities.gguf");
  const [expected] = labelByCli([SPANISH], "--model", "es-entities");
  for (const model of ["es-entities", path, readFileSync(path)]) {
    const labeller = await loaded(t, { model });
    assert.equal(labeller.ontology.entities.length, 10);
    assert.deepEqual((await labeller.label([SPANISH]))[0].entities, expected.entities);
  }
});

test("bad input is refused, and the labeller goes on", async (t) => {
  await assert.rejects(load({ workers: 0 }), /workers/);
  await assert.rejects(load({ backend: "cuda" }), /backend/);
  await assert.rejects(load({ model: "missing.gguf" }), /Cannot read missing.gguf/);
  await assert.rejects(load({ model: new Uint8Array(64) }), /model/);
  const labeller = await loaded(t);
  await assert.rejects(labeller.label("No effusion."), /array/);
  await assert.rejects(labeller.label(["No effusion.", null]), /item 1/);
  await assert.rejects(labeller.label(["secret ".repeat(200_000)]), (error) => !error.message.includes("secret"));
  await assert.rejects(labeller.label(CHEST, { signal: AbortSignal.abort() }), { name: "AbortError" });
  assert.deepEqual([await labeller.label([]), (await labeller.label([CHEST[0]])).length], [[], 1]);
  labeller.close();
  await assert.rejects(labeller.label(CHEST), /closed/);
});

test("in a plain page, a crashed worker fails its call and is replaced", async (t) => {
  const page = await newPage(t, `${host.url}tests/browser/plain.html`);
  await page.evaluate(async () => {
    window.labeller = await (await import("/dist/pkg/radlabel.js")).load({ backend: "cpu", workers: 1 });
  });
  const label = () => page.evaluate((texts) => labeller.label(texts), CHEST.slice(0, 2));
  const before = await label();
  assert.deepEqual(before.map(outline), labelByCli(CHEST.slice(0, 2)).map(outline));
  await breakWorkers(page);
  await assert.rejects(label(), /A worker stopped unexpectedly/);
  assert.deepEqual(await label(), before);
});

test("installed from its tarball, it has types, lets Node exit, and works under Vite", async (t) => {
  const root = scratchFolder(t);
  const run = (program, ...args) => execFileSync(program, args, { cwd: root, encoding: "utf8" }).trim();
  writeFileSync(join(root, "package.json"), '{"type": "module"}');
  run("npm", "install", "--offline", "--no-audit", run("npm", "pack", "--silent", join(DIST, "pkg")));
  const program = `import { load } from "radlabel";
    const [report] = await (await load()).label(["No pneumothorax."]);
    const status = report.findings[0].status;`;
  writeFileSync(join(root, "main.ts"), `${program}\ndocument.body.textContent = status;`);
  writeFileSync(join(root, "index.html"), '<script type="module" src="/main.ts"></script>');
  run(join(ROOT, "node_modules/.bin/tsc"), "--noEmit", "--strict", "--module", "nodenext", "main.ts");
  assert.equal(run(process.execPath, "--input-type=module", "-e", `${program} console.log(status)`), "absent");

  const vite = await createServer({ root, logLevel: "error", server: { host: "127.0.0.1", port: 0 } });
  t.after(() => vite.close());
  await vite.listen();
  await build({ root, logLevel: "error" });
  const built = await serve(join(root, "dist"));
  t.after(built.close);
  for (const url of [vite.resolvedUrls.local[0], built.url]) {
    await (await newPage(t, url)).getByText("absent").waitFor();
  }
});
