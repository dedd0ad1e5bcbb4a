// Measures the page as its user meets it: `node bench/page.js [REPORTS] [DISTINCT]`, after `./build.sh`.
//
// The archive has REPORTS reports (100,000), of which DISTINCT differ (all). Memory is measured on Linux only.

import { existsSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { launchChromium } from "../tests/browser/browsers.js";
import { serve } from "../web/serve.ts";
import { respond } from "./respond.js";
import { firstResult, labelArchive, typeReport } from "./views.js";

const ROOT = join(import.meta.dirname, "..");
const count = Number(process.argv[2] ?? 100_000);
const distinct = Number(process.argv[3] ?? count);
const samples = readFileSync(join(ROOT, "static/samples/chest.txt"), "utf8")
  .split(/^### .*\n/m)
  .slice(1);

const show = (name, value) => console.log(`${name.padEnd(46)}  ${value}`);
const spread = (times) => {
  const sorted = times.toSorted((a, b) => a - b);
  return `median ${sorted[sorted.length >> 1].toFixed(0)} ms, worst ${sorted.at(-1).toFixed(0)} ms`;
};

/** Each visit is a first one, in a new browser with nothing cached. That browser is given `rest` to finish starting. */
async function measureOpening(name, url, rest) {
  const times = [];
  for (let visit = 0; visit < 7; visit++) {
    await using browser = await launchChromium();
    const page = await browser.newPage();
    await sleep(rest);
    times.push(await firstResult(page, url, samples[0]));
  }
  show(name, spread(times));
}

async function measureTyping(page, url) {
  const downloaded = new Set();
  page
    .context()
    .on("request", (request) => request.url().startsWith(url) && downloaded.add(new URL(request.url()).pathname));
  await firstResult(page, url, samples[0]);
  await page.evaluate(async () => void (await navigator.serviceWorker.ready));
  const sizes = [...downloaded]
    .filter((path) => path !== "/")
    .map((path) => gzipSync(readFileSync(join(ROOT, "dist", path))).length);
  show("download, with gzip", `${(sizes.reduce((sum, size) => sum + size) / 1e6).toFixed(1)} MB`);
  const times = [];
  for (let length = samples[0].length - 40; length < samples[0].length; length++) {
    times.push(await typeReport(page, samples[0].slice(0, length)));
  }
  show("from a key press to new highlights", spread(times));
}

/** The most that the process of the tab, which holds its workers too, has had resident, in MB. */
async function peakMemory(browser) {
  const { processInfo } = await (await browser.newBrowserCDPSession()).send("SystemInfo.getProcessInfo");
  const files = processInfo.filter(({ type }) => type === "renderer").map(({ id }) => `/proc/${id}/status`);
  const peak = (file) => Number(readFileSync(file, "utf8").match(/VmHWM:\s*(\d+)/)[1]) / 1000;
  return Math.max(0, ...files.filter(existsSync).map(peak));
}

async function measureArchive(page, path) {
  const button = (name) => page.getByRole("button", { name });
  const stalls = async (task) => {
    const start = performance.now();
    await page.evaluate(() => Object.assign(window, { longest: 0 }) && undefined);
    await task();
    const longest = await page.evaluate(() => window.longest);
    const stall = longest ? `${longest.toFixed(0)} ms` : "under 50 ms";
    return `${((performance.now() - start) / 1000).toFixed(1)} s, longest stall ${stall}`;
  };
  await page.evaluate(() => {
    const note = (list) =>
      (window.longest = Math.max(window.longest, ...list.getEntries().map((task) => task.duration)));
    new PerformanceObserver(note).observe({ type: "longtask" });
  });
  const labelling = await labelArchive(page, path, count, stalls);
  show(`read and label ${count} reports, ${distinct} distinct`, labelling);

  const changes = [
    ...["effusion", "no such words", '"left upper zone" nodule', "e", "R99", ""].map((text) => [
      ".filters input",
      text,
    ]),
    ...["3", "0"].map((option) => [".filters > .field:nth-child(3) select", option]),
    ...["1", "0"].map((option) => [".filters > .field:nth-child(4) select", option]),
  ];
  const times = [];
  for (const change of changes) times.push(await page.evaluate(respond, [...change, "#hit-count"]));
  show("from a search or filter to its hits", spread(times));
  const frames = await page.getByRole("listbox").evaluate(async (list) => {
    const frames = [];
    for (let step = 0, last = await new Promise(requestAnimationFrame); step < 100; step++) {
      list.scrollTop += list.scrollHeight / 100;
      frames.push((await new Promise(requestAnimationFrame)) - last);
      last += frames.at(-1);
    }
    return frames;
  });
  show("a frame while the whole list is scrolled", spread(frames));

  await button("Export…").click();
  let saved;
  const exporting = await stalls(async () => {
    [saved] = await Promise.all([page.waitForEvent("download"), button(/^Export \d/).click()]);
  });
  show(`export ${(statSync(await saved.path()).size / 1e6).toFixed(0)} MB of JSONL`, exporting);
}

const folder = mkdtempSync(join(tmpdir(), "radlabel-"));
const [host, browser] = await Promise.all([serve(join(ROOT, "dist")), launchChromium()]);
try {
  const row = (_, i) => `R${i},ward ${i % 9},"Study ${i % distinct}.\n${samples[(i % distinct) % samples.length]}"`;
  writeFileSync(join(folder, "archive.csv"), ["id,ward,report", ...Array.from({ length: count }, row)].join("\n"));
  const page = await browser.newPage({ viewport: { width: 1360, height: 820 } });
  page.setDefaultTimeout(0);
  await measureOpening("from opening to the first result", host.url, 2000);
  await measureOpening("from opening, as the browser itself starts", host.url, 0);
  await measureTyping(page, host.url);
  await measureArchive(page, join(folder, "archive.csv"));
  show("peak memory of the tab, workers included", `${(await peakMemory(browser)).toFixed(0)} MB`);
} finally {
  await browser.close();
  host.close();
  rmSync(folder, { recursive: true });
}
