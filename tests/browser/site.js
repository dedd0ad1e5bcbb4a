// The built page in Chromium, and the steps that a user takes in it.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { serve } from "../../web/serve.ts";
import { launchChromium } from "./browsers.js";

export const ROOT = join(import.meta.dirname, "../..");
export const DIST = join(ROOT, "dist");
/** How long to wait for what should come. It is no measure of speed. */
const PATIENCE = 60_000;

export const browser = await launchChromium();
/** It serves the repository, so the page is in a subfolder. */
export const host = await serve(ROOT);
export const PAGE = `${host.url}dist/`;

after(async () => {
  await browser.close();
  host.close();
});

export function scratchFolder(t) {
  const folder = mkdtempSync(join(tmpdir(), "radlabel-"));
  t.after(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export const parseJsonl = (text) => text.split("\n").filter(Boolean).map(JSON.parse);
export const file = (name, content) => ({ name, mimeType: "application/octet-stream", buffer: Buffer.from(content) });

export const runCli = (args, input) =>
  execFileSync(join(ROOT, "target/release/radlabel"), args, { input, encoding: "utf8" });

/** What the command line makes of these texts. */
export function labelByCli(texts, ...flags) {
  const input = texts.map((text, i) => JSON.stringify({ id: String(i + 1), text })).join("\n");
  const args = ["label", "--format", "jsonl", ...flags];
  return parseJsonl(runCli(args, input));
}

/** Waits until `read` gives what is expected, and fails with the difference if it never does. */
export async function eventually(read, expected) {
  for (const deadline = Date.now() + PATIENCE; ; await sleep(50)) {
    try {
      return assert.deepEqual(await read(), expected);
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

export const modelLoaded = (page, version = /-[0-9a-f]+ on /) =>
  page.locator("#engine", { hasText: version }).waitFor();

/** Opens the page in a new profile. The test fails on any uncaught error or breach of the page's policy. */
export async function openPage(t, { url = PAGE, ...options } = {}) {
  const context = await browser.newContext({ viewport: { width: 1360, height: 820 }, ...options });
  context.setDefaultTimeout(PATIENCE);
  const [requests, errors] = [[], []];
  context.on("request", (request) => /^(blob|data):/.test(request.url()) || requests.push(request));
  context.on("weberror", (error) => errors.push(error.error().message));
  context.on("console", (line) => /Content.Security.Policy|panicked/.test(line.text()) && errors.push(line.text()));
  t.after(async () => {
    await context.close();
    assert.deepEqual(errors, []);
  });
  const page = await context.newPage();
  await page.goto(url);
  await modelLoaded(page);
  if (url.startsWith("http") && options.serviceWorkers !== "block") {
    await page.evaluate(async () => void (await navigator.serviceWorker.ready));
  }
  return { page, context, requests, errors };
}

export const button = (page, name) => page.getByRole("button", { name, exact: typeof name === "string" });
export const field = (page, label) => page.getByLabel(label, { exact: true });
export const reportBox = (page) => page.getByRole("textbox", { name: "Report", exact: true });
export const marks = (page) => page.locator("mark").allTextContents();
export const showView = (page, name) => page.getByRole("tab", { name }).click();
export const hitIds = (page) => page.locator(".hit strong").allTextContents();
export const openState = (page) => page.locator(".review .card-head :is(h2, .state)").allTextContents();

export async function chooseFiles(page, name, files) {
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), button(page, name).click()]);
  await chooser.setFiles(files);
}

/** Waits until the workbench has read and labelled this many reports. */
export async function allLabelled(page, count) {
  await page.locator("#hit-count", { hasText: new RegExp(`^${count.toLocaleString("en")} reports?$`) }).waitFor();
  await page.locator("#progress").waitFor({ state: "detached" });
}

export async function addFiles(page, files, count) {
  await showView(page, "Workbench");
  await chooseFiles(page, "Add files…", files);
  await button(page, "Add and label").click();
  await allLabelled(page, count);
}

export async function exported(page, format) {
  await button(page, "Export…").click();
  await field(page, "Format").selectOption({ label: format });
  const [download] = await Promise.all([page.waitForEvent("download"), button(page, /^Export \d/).click()]);
  await button(page, "Dismiss").last().click();
  return readFileSync(await download.path());
}

/** Whether the page would ask before it is left. */
export function asksBeforeLeaving(page) {
  return page.evaluate(() => !dispatchEvent(new Event("beforeunload", { cancelable: true })));
}

/** Makes the page's workers fail, as they would when memory runs out, on the next message that they get. */
export async function breakWorkers(page) {
  const sabotage = () => {
    self.postMessage = () =>
      setTimeout(() => {
        throw new Error("sabotage");
      });
  };
  await Promise.all(page.workers().map((worker) => worker.evaluate(sabotage)));
}
