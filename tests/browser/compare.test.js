// The Compare view, and `compare` and `score` in the npm package.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { load } from "../../dist/pkg/radlabel.js";
import { assertAccessible } from "./axe.js";
import { button, chooseFiles, eventually, field, file, openPage, showView } from "./site.js";

const LEFT = "Small left pleural effusion. No pneumothorax.";
const RIGHT = "Small right pleural effusion. No pneumothorax.";
const NORMAL = "The lungs are clear. No pleural effusion or pneumothorax.";
const RECIPE = "Whisk the eggs with the sugar, fold in the flour, and bake for twenty minutes.";
const WRONG_SIDE = "The draft has the pleural effusion on the right, but the final report on the left.";

const texts = (page, selector) => page.locator(`#view-Compare ${selector}`).allTextContents();

async function openCompare(t) {
  const { page } = await openPage(t);
  await showView(page, "Compare");
  return page;
}

test("a typed pair lists its major discrepancies first, linked to their evidence", async (t) => {
  const page = await openCompare(t);
  await field(page, "Draft").fill(`The heart is enlarged. ${RIGHT}`);
  await field(page, "Final").fill(LEFT);
  const sentences = [WRONG_SIDE, "The draft describes cardiomegaly, which the final report does not."];
  await eventually(() => texts(page, ".point .said"), sentences);
  assert.deepEqual(await texts(page, ".grade"), ["Major", "Minor"]);
  await page.getByText(WRONG_SIDE).hover();
  await eventually(() => texts(page, "mark.lit"), ["Small right pleural effusion.", "Small left pleural effusion."]);
  await page.locator("mark", { hasText: "The heart is enlarged." }).hover();
  await eventually(() => texts(page, ".point.lit .said"), [sentences[1]]);
  await assertAccessible(page);

  await button(page, "Urgencies…").click();
  await field(page, "Cardiomegaly").selectOption("critical");
  await button(page, "Close").click();
  await eventually(() => texts(page, ".point .said"), sentences.toReversed());

  await page.emulateMedia({ media: "print" });
  assert.deepEqual(
    [await field(page, "Draft").isVisible(), await page.getByText(WRONG_SIDE).isVisible()],
    [false, true],
  );
});

test("a text that is no report is said to be so, and not compared", async (t) => {
  const page = await openCompare(t);
  await field(page, "Draft").fill(RECIPE);
  await field(page, "Final").fill(LEFT);
  await page.getByRole("alert").getByText("The draft is out of scope").waitFor();
  assert.deepEqual(await texts(page, ".point"), []);
});

test("one table is summed up by a column, and exported", async (t) => {
  const page = await openCompare(t);
  await button(page, "Many pairs").click();
  const rows = [`1,Ada,${RIGHT},${LEFT}`, `2,Ada,${LEFT},${LEFT}`, `3,Bo,${NORMAL},${NORMAL}`, `4,Bo,${LEFT},`];
  await chooseFiles(page, "Choose drafts…", file("year.csv", ["id,Resident,Prelim,Final report", ...rows].join("\n")));
  await button(page, "Compare all").click();
  await page.getByText("3 pairs: 1 with a discrepancy, 1 with a major one").waitFor();
  assert.deepEqual(await texts(page, ".pair .row .muted"), [
    "1 major discrepancy",
    "Not compared, as the final report is empty",
  ]);
  await field(page, "Sum up by").selectOption({ label: "Resident" });
  await eventually(() => texts(page, ".sums tr:not(:first-child)"), ["Ada211001000", "Bo100000000", "All311001000"]);
  await button(page, "Show reports").first().click();
  await page.locator("mark.lit", { hasText: "Small right" }).waitFor();
  await assertAccessible(page);
  const [download] = await Promise.all([page.waitForEvent("download"), button(page, "Export discrepancies").click()]);
  assert.match(readFileSync(await download.path(), "utf8"), /^1,wrong_side,pleural_effusion,,true,/m);
});

test("two files are paired by id, and ids without a partner are named", async (t) => {
  const page = await openCompare(t);
  await button(page, "Many pairs").click();
  await chooseFiles(page, "Choose drafts…", file("drafts.csv", `id,text\na,${RIGHT}\nb,${NORMAL}\n`));
  await chooseFiles(page, "Choose final reports…", file("finals.jsonl", JSON.stringify({ id: "a", text: LEFT })));
  await button(page, "Compare all").click();
  await page.getByText(WRONG_SIDE).waitFor();
  assert.deepEqual(await texts(page, ".left-out li"), ["drafts.csv, line 3: the id “b” has no partner"]);
});

test("the package compares, with offsets in UTF-16 units", async (t) => {
  const labeller = await load({ workers: 1 });
  t.after(labeller.close);
  const draft = `🫁\n${RIGHT}`;
  const [wrong, same, other] = await labeller.compare([draft, LEFT, RECIPE], [LEFT, LEFT, LEFT]);
  const [{ kind, major, draft: said }] = wrong.discrepancies;
  assert.deepEqual([kind, major, same], ["wrong_side", true, { id: "2", discrepancies: [] }]);
  assert.equal(draft.slice(said.segments[0].start, said.segments[0].end), said.segments[0].text);
  assert.equal(other.not_compared, "the draft is out of scope (other_text)");
  const [minor] = await labeller.compare([RIGHT], [LEFT], { urgency: { pleural_effusion: "routine" } });
  assert.equal(minor.discrepancies[0].major, false);
  await assert.rejects(labeller.compare([LEFT], []), RangeError);
  await assert.rejects(labeller.compare([], [], { urgency: { effusion: "routine" } }), /unknown finding `effusion`/);
});

test("the package scores two systems and tests their difference", async (t) => {
  const labeller = await load({ workers: 1 });
  t.after(labeller.close);
  const references = Array.from({ length: 30 }, (_, i) => (i % 2 ? NORMAL : LEFT));
  const scores = await labeller.score(references, { weak: references.map(() => NORMAL), strong: references });
  const [weak, strong] = scores.systems;
  assert.deepEqual([scores.model, scores.uncertain, scores.reports], [labeller.version, "positive", 30]);
  assert.deepEqual([weak.scores.micro_f1_5.value, strong.scores.micro_f1_5.value], [0, 1]);
  assert.deepEqual([weak.discrepancies.missed_finding, weak.reports[0].score, weak.reports[1].score], [15, 0, 1]);
  assert.ok(strong.difference.report_score.p < 0.01);
  assert.equal((await labeller.score([LEFT], [RIGHT], { resamples: 0 })).systems[0].scores.wrong_side.value, 1);
});
