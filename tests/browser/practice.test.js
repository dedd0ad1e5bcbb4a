// The Practice view: a teacher makes a case, and a resident answers it.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { assertAccessible } from "./axe.js";
import { asksBeforeLeaving, button, chooseFiles, eventually, field, file, openPage, showView } from "./site.js";

const SAMPLE = readFileSync(new URL("../../web/src/practice/cases-v1.json", import.meta.url), "utf8");
const PNG = Buffer.from(JSON.parse(SAMPLE).content.cases[0].images[0].split(",")[1], "base64");

const texts = (page, selector) => page.locator(`#view-Practice ${selector}:visible`).allTextContents();
const databases = (page) => page.evaluate(async () => (await indexedDB.databases()).length);

async function openPractice(t) {
  const opened = await openPage(t);
  await showView(opened.page, "Practice");
  return opened;
}

async function answer(page, text) {
  await field(page, "Your answer").fill(text);
  await button(page, "Check my report").click();
  await button(page, "Next case").waitFor();
}

async function saved(page, name) {
  const [download] = await Promise.all([page.waitForEvent("download"), button(page, name).click()]);
  return readFileSync(await download.path(), "utf8");
}

test("a teacher makes a case, and a resident answers it and reads the feedback", async (t) => {
  const { page: teacher } = await openPractice(t);
  await button(teacher, "Make cases").click();
  await button(teacher, "Add a case").click();
  await field(teacher, "Title").fill("Short of breath");
  await field(teacher, "History").fill("A fall on the stairs.");
  await chooseFiles(teacher, "Add images…", file("film.png", Buffer.concat([PNG, Buffer.from("Patient: Jane Roe")])));
  await teacher.getByAltText("Image 1").waitFor();
  await field(teacher, "Teaching point").fill("Look at the apices.");
  await button(teacher, "Try these cases").click();
  await teacher.getByText("Case 1 needs a labelled reference report.").waitFor();
  await button(teacher, "Dismiss").click();
  await field(teacher, "Reference report").fill(
    "Small left pleural effusion. The heart is enlarged. Right pneumothorax.",
  );
  await button(teacher, "Label the report").click();
  await teacher.locator("mark", { hasText: "The heart is enlarged." }).click();
  await teacher.keyboard.press("2");
  await assertAccessible(teacher);
  assert.equal(await asksBeforeLeaving(teacher), true);
  const cases = await saved(teacher, "Save case file");
  await eventually(() => asksBeforeLeaving(teacher), false);
  assert.ok(!atob(JSON.parse(cases).content.cases[0].images[0].split(",")[1]).includes("Jane"), "only pixels are kept");

  const { page, requests } = await openPractice(t);
  const before = requests.length;
  await chooseFiles(page, "Open a case file…", file("cases.json", cases));
  await page.getByText("A fall on the stairs.").waitFor();
  const image = page.getByAltText("Image 1 of the case");
  const whole = await image.boundingBox();
  await button(page, "Zoom in").click();
  await eventually(async () => Math.round((100 * (await image.boundingBox()).width) / whole.width), 150);
  const { x } = await image.boundingBox();
  await page.mouse.move(whole.x + 100, whole.y + 100);
  await page.mouse.down();
  await page.mouse.move(whole.x + 140, whole.y + 100);
  await page.mouse.up();
  await eventually(async () => Math.round((await image.boundingBox()).x - x), 40);

  await answer(page, "Small right pleural effusion. The heart is enlarged. There is a hiatus hernia.");
  assert.deepEqual(await texts(page, ".point .said"), [
    "Your answer leaves out the right pneumothorax that the reference describes.",
    "Your answer has the pleural effusion on the right, but the reference on the left.",
    "Your answer is sure of the cardiomegaly, but the reference is not.",
    "Your answer describes hernia, which the reference does not.",
  ]);
  assert.deepEqual(await texts(page, ".teaching-point p"), ["Look at the apices."]);
  await assertAccessible(page);
  assert.deepEqual([requests.length, await databases(page)], [before, 0]);
});

test("a damaged case file, or image, gets a clear error and changes nothing", async (t) => {
  const { page } = await openPractice(t);
  const files = [
    [SAMPLE.slice(0, 300), "The case file is damaged: invalid JSON: it ends too soon."],
    [SAMPLE.replace('"version": 1', '"version": 2'), "needs a newer radlabel"],
    [SAMPLE.replace('"end": 14', '"end": 99'), "in case 1, the offsets"],
    [PNG, "This is no case file"],
  ];
  for (const [content, cause] of files) {
    await chooseFiles(page, "Open a case file…", file("cases.json", content));
    await page.getByRole("alert").getByText(cause).waitFor();
  }
  assert.deepEqual(await texts(page, ".case h2"), ["Sudden pain in a tall student"]);
  await button(page, "Make cases").click();
  await button(page, "Add a case").click();
  await chooseFiles(page, "Add images…", file("film.png", PNG.subarray(0, 20)));
  await page.getByRole("alert").getByText("The image is damaged.").waitFor();
});

test("a resident overrules the model, and the attempt counts once", async (t) => {
  const { page } = await openPractice(t);
  await page.getByText("model-written and not clinically reviewed").first().waitFor();
  await answer(page, "Possible small right pneumothorax.");
  assert.deepEqual(await texts(page, ".point .kind"), ["Wrong certainty"]);
  await button(page, "See or correct how it was read").click();
  await page.locator(".corrector mark").click();
  await page.keyboard.press("1");
  await eventually(() => texts(page, ".point"), ["FoundRight pneumothorax"]);
  await button(page, "Progress").click();
  const rows = (await saved(page, "Export as CSV")).trim().split("\n").slice(1);
  assert.deepEqual(
    rows.map((row) => row.split(",").slice(1).join()),
    ["case-01,report,pneumothorax,true,true"],
  );
});

test("a weak finding comes back sooner, and progress is kept only by choice", async (t) => {
  const { page } = await openPractice(t);
  await answer(page, "The lungs are clear. No pneumothorax.");
  await button(page, "Next case").click();
  await eventually(() => texts(page, ".case h2"), ["Deteriorating in the resuscitation room"]);
  await button(page, "Progress").click();
  await page.getByRole("img", { name: "All findings: from 0% right to 0%, over 1 attempt" }).waitFor();
  await page.getByRole("row", { name: /Pneumothorax 0 of 1 .* Comes back sooner/ }).waitFor();
  await assertAccessible(page);
  assert.equal(await databases(page), 0);
  await button(page, "Keep my work on this device").click();
  const isStored = () =>
    page.evaluate(async () => {
      const settled = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
      const database = await settled(indexedDB.open("radlabel"));
      const stored = await settled(database.transaction("work").objectStore("work").get("practice/progress"));
      database.close();
      return stored?.includes("case-01");
    });
  await page.getByText("Your work is stored in this browser").waitFor();
  await eventually(isStored, true);
  await page.reload();
  await showView(page, "Practice");
  await eventually(() => texts(page, ".outcome.wrong"), ["Revisit"]);
});

test("a resident labels a report, and each segment is marked", async (t) => {
  const { page } = await openPractice(t);
  await chooseFiles(page, "Open a case file…", file("cases.json", SAMPLE));
  await button(page, "Label a report").click();
  await page.locator("mark", { hasText: "Hiatus hernia." }).waitFor();
  await button(page, "Check my labels").click();
  await page.getByText("0 of 1 right").waitFor();
  await button(page, "Try again").click();
  await page.locator("mark").click();
  await page.keyboard.press("f");
  await page.keyboard.type("Hernia");
  await page.keyboard.press("Enter");
  await button(page, "Check my labels").click();
  await page.getByText("1 of 1 right").waitFor();
  await assertAccessible(page);
});
