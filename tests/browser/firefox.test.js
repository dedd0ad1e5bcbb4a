// A smoke test of the whole way in Firefox. Playwright drives only its own builds of it, so this uses Puppeteer.

import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import puppeteer from "puppeteer-core";
import { serve } from "../../web/serve.ts";
import { findBrowser } from "./browsers.js";
import { TABLE } from "./reports.js";

const DIST = join(import.meta.dirname, "../../dist");
const folder = mkdtempSync(join(tmpdir(), "radlabel-"));
const host = await serve(DIST);
const browser = await puppeteer.launch({
  browser: "firefox",
  executablePath: findBrowser("FIREFOX", ["firefox-esr", "firefox"]),
  defaultViewport: { width: 1360, height: 820 },
  extraPrefsFirefox: { "browser.download.folderList": 2, "browser.download.dir": folder },
  timeout: 120_000,
});

after(async () => {
  await browser.close();
  host.close();
  rmSync(folder, { recursive: true, force: true });
});

const ADDRESSES = { "the web app": host.url, "the single file": pathToFileURL(join(DIST, "radlabel.html")).href };

for (const [name, url] of Object.entries(ADDRESSES)) {
  test(`${name} works in Firefox`, { timeout: 600_000 }, async () => {
    const page = await browser.newPage();
    page.setDefaultTimeout(120_000);
    // The page's policy forbids the `eval` behind Puppeteer's own ways to wait.
    const find = async (selector, text = "") => {
      const look = (selector, text) =>
        [...document.querySelectorAll(selector)].find((element) => element.textContent.includes(text));
      for (
        const deadline = Date.now() + 120_000;
        Date.now() < deadline;
        await new Promise((go) => setTimeout(go, 100))
      ) {
        const element = (await page.evaluateHandle(look, selector, text)).asElement();
        if (element) return element;
      }
      assert.fail(`no ${selector} with "${text}"`);
    };
    const click = async (selector, text) => (await find(selector, text)).click();
    const add = async (name, content) => {
      writeFileSync(join(folder, name), content);
      await click("[role=tab]", "Workbench");
      await (await find(".workbench input[multiple]")).uploadFile(join(folder, name));
      await find(".preview");
      await click("button", "Add and label");
    };

    await page.goto(url);
    await (await find("#report")).type("No pneumothorax.");
    await find("mark", "No pneumothorax.");
    await add("export.csv", TABLE);
    await click(".chart button", "Pneumothorax 1");
    await find("#hit-count", "1 of 4 reports");
    await click("mark", "pneumothorax");
    await page.keyboard.press("2");
    await click("button", "Export…");
    await click("button", "Export 1 report");
    await find(".notice", "Exported 1 report");

    const saved = join(folder, "radlabel-labelled.jsonl");
    while (!statSync(saved, { throwIfNoEntry: false })?.size) await new Promise((go) => setTimeout(go, 100));
    const jsonl = readFileSync(saved);
    rmSync(saved);
    await page.goto(url);
    await add("corrected.jsonl", jsonl);
    await find(".correctable .chip", "Pneumothorax uncertain");
    await page.close();
  });
}
