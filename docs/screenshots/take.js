// Takes the manual's screenshots of dist/: `node docs/screenshots/take.js`.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { launchChromium } from "../../tests/browser/browsers.js";
import { serve } from "../../web/serve.ts";

const ROOT = join(import.meta.dirname, "../..");

/** A table of model-written reports from the corpus, without their markup. */
function archive() {
  const reports = readFileSync(join(ROOT, "crates/train/corpus/chest/us-community.txt"), "utf8").split(/^### .*\n/m);
  const plain = (marked) =>
    marked
      .replace(/\{|\|[^}]*\}/g, "")
      .replaceAll('"', '""')
      .trim();
  const row = (marked, i) => `CX${240_118 + i * 7},${["ED", "AMU", "ICU"][i % 3]},"${plain(marked)}"`;
  const buffer = Buffer.from(["Accession,Ward,Report", ...reports.slice(1).map(row)].join("\n"));
  return { name: "chest-export.csv", mimeType: "text/csv", buffer };
}

const [host, browser] = await Promise.all([serve(join(ROOT, "dist")), launchChromium()]);
const page = await browser.newPage({ viewport: { width: 1360, height: 800 } });
const click = (name) => page.getByRole("button", { name }).first().click();
const take = async (name, awaited) => {
  await page.locator(awaited).first().waitFor();
  await page.mouse.move(0, 0);
  await page.screenshot({ path: join(import.meta.dirname, `${name}.png`) });
};

await page.goto(host.url);
await click("Heart failure");
await take("label", "mark");

await page.getByRole("tab", { name: "Workbench" }).click();
await page.locator(".workbench input[multiple]").setInputFiles(archive());
await take("import", ".preview");
await click("Add and label");
await page.locator(".hit").first().waitFor();
await page.locator("#progress").waitFor({ state: "detached" });
await click(/^Pleural effusion/);
await click("Accept");
await click("Accept");
await page
  .locator("mark", { hasText: /effusion/i })
  .last()
  .click();
await take("workbench", ".segment-editor");

await page.getByRole("tab", { name: "Label" }).click();
await page.emulateMedia({ colorScheme: "dark" });
await page.getByLabel("Model", { exact: true }).selectOption({ label: "Entities, Spanish" });
await click("Riñones");
await take("spanish", "mark.entity:has-text('RD')");

await browser.close();
host.close();
