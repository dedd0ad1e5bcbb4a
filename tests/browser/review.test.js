import assert from "node:assert/strict";
import { test } from "node:test";
import { addFiles, allLabelled, button, eventually, field, file, hitIds, marks, openPage, openState } from "./site.js";

/** A report as an earlier model labelled it: each sentence one segment, of an effusion with this score. */
function labelled(id, score, sentences) {
  const text = sentences.join(" ");
  const segments = sentences.map((sentence) => {
    const start = [...text.slice(0, text.indexOf(sentence))].length;
    const findings = [{ name: "pleural_effusion", status: "present", score }];
    return { start, end: start + [...sentence].length, findings };
  });
  return JSON.stringify({ id, text, segments, model: "chest-old" });
}

const ARCHIVE = file(
  "old.jsonl",
  [
    labelled("a", 0.9, ["🫁 Fluid left and right.", "Heart big."]),
    labelled("b", 0.4, ["No pneumothorax."]),
    labelled("c", 0.6, ["Small left effusion."]),
  ].join("\n"),
);

const chips = (page) => page.locator(".correctable .chip").allTextContents();

test("all of a review works from the keyboard", async (t) => {
  const { page } = await openPage(t);
  await addFiles(page, ARCHIVE, 3);
  const after = async (keys, read, expected) => {
    for (const key of keys.split(" ")) await page.keyboard.press(key);
    await eventually(() => read(page), expected);
  };
  await page.getByRole("listbox").press("Enter");
  await after("ArrowDown ArrowRight ArrowRight ArrowRight ArrowRight s", marks, [
    "🫁 Fluid left",
    "and right.",
    "Heart big.",
  ]);
  await after("m", marks, ["🫁 Fluid left", "and right. Heart big."]);
  await after("z", marks, ["🫁 Fluid left", "and right.", "Heart big."]);
  await after("y [ } d", marks, ["🫁 Fluid left"]);
  await after("ArrowDown ArrowRight ArrowRight Shift+ArrowRight r", marks, ["Fluid left"]);
  await after("3", chips, ["Pleural effusion absent"]);
  await after("ArrowRight ArrowLeft n", chips, ["No label", "Pleural effusion absent"]);
  await page.keyboard.press("f");
  await page.keyboard.type("cardiomeg\n");
  await after("2", chips, ["Cardiomegaly uncertain", "Pleural effusion absent"]);
  await after("a", openState, ["b", "Unreviewed"]);
  await after("a", openState, ["c", "Unreviewed"]);
  await after("k", openState, ["b", "Accepted"]);
  await after("j Control+z", openState, ["b", "Unreviewed"]);
  await after("k", openState, ["a", "Corrected"]);
});

test("words that are selected with the pointer become a segment", async (t) => {
  const { page } = await openPage(t);
  await addFiles(page, ARCHIVE, 3);
  const { width, height } = await page.locator("mark").nth(1).boundingBox();
  await page
    .locator("mark")
    .nth(1)
    .dblclick({ position: { x: width / 4, y: height / 2 } });
  await button(page, "New").click();
  await eventually(() => marks(page), ["🫁 Fluid left and right.", "Heart", "big."]);
});

test("the least sure come first, and labelling again keeps a correction", async (t) => {
  const { page } = await openPage(t);
  await addFiles(page, ARCHIVE, 3);
  await field(page, "Order").selectOption("Least sure first");
  await field(page, "Review").selectOption("Unreviewed");
  await eventually(() => hitIds(page), ["b", "c", "a"]);
  await page.locator("mark").click();
  await button(page, "Uncertain").click();
  await eventually(() => hitIds(page), ["c", "a"]);
  assert.deepEqual(await openState(page), ["b", "Corrected"]);

  await button(page, "Label again").click();
  await button(page, /^The model's answer \(chest-(?!old)/).click();
  await eventually(() => page.locator(".unfolded .chip").allTextContents(), ["Pneumothorax absent"]);
  assert.deepEqual(await chips(page), ["Pleural effusion uncertain"]);
  await button(page, "Clear the filters").click();
  await allLabelled(page, 3);
});
