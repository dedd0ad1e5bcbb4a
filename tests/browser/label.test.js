import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { CHEST, SPANISH } from "./reports.js";
import {
  breakWorkers,
  browser,
  button,
  chooseFiles,
  DIST,
  eventually,
  field,
  file,
  labelByCli,
  marks,
  modelLoaded,
  openPage,
  PAGE,
  reportBox,
} from "./site.js";

const segmentTexts = (report) => report.segments.map((segment) => segment.text);

test("the page marks the same segments as the command line, and makes no request while the user types", async (t) => {
  const { page, requests } = await openPage(t);
  assert.match(await page.locator("#engine").textContent(), /^chest-\w+ on CPU$/);
  requests.length = 0;
  for (const report of labelByCli(CHEST)) {
    assert.ok(report.segments.length > 1);
    await reportBox(page).fill(report.text.slice(0, -12));
    await reportBox(page).pressSequentially(report.text.slice(-12));
    await eventually(() => marks(page), segmentTexts(report));
  }
  await button(page, "Clear").click();
  await eventually(() => marks(page), []);
  assert.deepEqual(
    requests.map((request) => request.url()),
    [],
  );
});

test("status is said in words, and pointing at a finding shows its evidence", async (t) => {
  const { page } = await openPage(t);
  await reportBox(page).fill(CHEST[0]);
  await page.locator(".chip", { hasText: "Pneumothorax absent" }).waitFor();
  await button(page, /^Pleural effusion.*left, small/).hover();
  await eventually(() => page.locator("mark.lit").allTextContents(), ["There is a small left pleural effusion."]);
});

test("every sample is labelled", async (t) => {
  const { page } = await openPage(t);
  for (const sample of await page.getByRole("group", { name: "Samples" }).getByRole("button").all()) {
    await sample.click();
    const [report] = labelByCli([await reportBox(page).inputValue()]);
    assert.ok(report.findings.length > 0);
    await eventually(() => marks(page), segmentTexts(report));
  }
});

test("HTML stays text, the text box sends nothing away, and the policy names no other origin", async (t) => {
  const { page } = await openPage(t);
  const text = 'No pneumothorax. <img src="x"> <b>Small left effusion.</b>';
  await reportBox(page).fill(text);
  await eventually(async () => (await page.locator("[data-at]").allTextContents()).join(""), text);
  assert.equal(await page.locator("main :is(img, b)").count(), 0);
  assert.deepEqual(await reportBox(page).evaluate((box) => [box.spellcheck, box.autocomplete]), [false, "off"]);
  const policy = await page.locator('meta[http-equiv="Content-Security-Policy"]').getAttribute("content");
  assert.match(policy, /^default-src 'none'/);
  const sources = policy.split("; ").flatMap((directive) => directive.split(" ").slice(1));
  assert.deepEqual(
    sources.filter((source) => !/^('.+'|blob:|data:)$/.test(source)),
    [],
  );
});

test("the Spanish model is offered for Spanish text, and is loaded only then", async (t) => {
  const { page, requests } = await openPage(t);
  const spanishRequests = () => requests.filter((request) => request.url().includes("es-entities")).length;
  await reportBox(page).fill(SPANISH);
  await button(page, "Use the Spanish model").waitFor();
  assert.deepEqual([spanishRequests(), await marks(page)], [0, []]);
  await button(page, "Use the Spanish model").click();
  const [{ entities }] = labelByCli([SPANISH], "--model", "es-entities");
  await eventually(
    () => marks(page),
    entities.map((entity) => entity.text),
  );
  assert.ok((await page.locator('mark mark[data-type="Abbreviation"]').allTextContents()).includes("mm"));
});

test("a wrong model file is refused, and a right one brings its own ontology", async (t) => {
  const { page } = await openPage(t);
  const weights = readFileSync(`${DIST}/pkg/es-entities.gguf`);
  await chooseFiles(page, "Open model…", file("cut.gguf", weights.subarray(0, 100_000)));
  await page.getByRole("alert").filter({ hasText: "“cut.gguf” was not opened" }).waitFor();
  await reportBox(page).fill(CHEST[0]);
  await page.locator("mark").first().waitFor();
  await chooseFiles(page, "Open model…", file("mine.gguf", weights));
  await modelLoaded(page, /^es-entities/);
  assert.equal(await field(page, "Model").locator(":checked").textContent(), "mine.gguf");
  await button(page, "Help").click();
  await page.getByRole("dialog").getByText("Type of measure").waitFor();
});

test("a crashed worker is reported, and the next key starts a new one", async (t) => {
  const { page, errors } = await openPage(t);
  await breakWorkers(page);
  await reportBox(page).fill("No pneumothorax");
  await page.getByRole("alert").filter({ hasText: "A worker stopped unexpectedly" }).waitFor();
  await reportBox(page).press(".");
  await eventually(() => marks(page), ["No pneumothorax."]);
  errors.splice(0, Infinity, ...errors.filter((error) => !error.includes("sabotage")));
});

test("the chest model opens when it is chosen again, during its download or after that failed", async (t) => {
  for (const ending of ["continue", "abort"]) {
    const context = await browser.newContext({ serviceWorkers: "block" });
    t.after(() => context.close());
    const [page, held] = [await context.newPage(), Promise.withResolvers()];
    for (const file of [/chest\.gguf/, /engine\.wasm/]) {
      await page.route(file, (route) => held.promise.then(() => route[ending]()), { times: 1 });
    }
    await page.goto(PAGE);
    await field(page, "Model").waitFor();
    if (ending === "abort") {
      held.resolve();
      await page.getByRole("alert").filter({ hasText: "was not opened" }).waitFor();
    }
    await field(page, "Model").selectOption({ label: "Entities, Spanish" });
    await field(page, "Model").selectOption({ label: "Chest X-ray, English" });
    held.resolve();
    await modelLoaded(page, /^chest/);
    // One worker for each model is left, once the chest model's double has closed.
    await eventually(() => page.workers().length, 2);
    await reportBox(page).fill("No pneumothorax.");
    await eventually(() => marks(page), ["No pneumothorax."]);
  }
});
