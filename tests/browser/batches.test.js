import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { CHEST, manyReports, SPANISH, TABLE } from "./reports.js";
import {
  addFiles,
  allLabelled,
  breakWorkers,
  button,
  chooseFiles,
  eventually,
  exported,
  field,
  file,
  hitIds,
  labelByCli,
  marks,
  openPage,
  openState,
  parseJsonl,
  reportBox,
  scratchFolder,
  showView,
} from "./site.js";

test("a table's columns and encoding are chosen on a preview", async (t) => {
  const { page } = await openPage(t);
  const table = "Nr,Code,Alpha,Beta\n1,x7,Café chest pain and fever today,No pneumothorax is seen here.\n";
  await showView(page, "Workbench");
  await chooseFiles(page, "Add files…", file("odd.csv", Buffer.from(table, "latin1")));
  await page.getByRole("dialog").getByRole("alert").waitFor();
  await field(page, "Encoding").selectOption({ label: "Western (windows-1252, Latin-1)" });
  await page.getByRole("cell", { name: "Café chest pain" }).waitFor();
  await button(page, "Beta").click();
  await page.locator("th.used", { hasText: "Beta" }).waitFor();
  await field(page, "Id").selectOption("Code");
  await button(page, "Add and label").click();
  await allLabelled(page, 1);
  assert.deepEqual([await hitIds(page), await marks(page)], [["x7"], ["No pneumothorax is seen here."]]);
});

test("in a folder, a file that cannot be read is named and the others go on", async (t) => {
  const { page } = await openPage(t);
  const folder = join(scratchFolder(t), "reports");
  mkdirSync(join(folder, "more"), { recursive: true });
  const files = {
    "a.txt": CHEST[0],
    "broken.xlsx": "PK\x03\x04 no workbook",
    "more/b.jsonl": `{"id": "b1", "text": "No effusion."}\n{"id": \n{"id": "b3", "text": "No effusion."}`,
    "more/c.txt": "Big heart.",
    "more/c.ann": "T1\tcardiomegaly 0 10\tBig heart.\n",
    ".DS_Store": "\0",
  };
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  await showView(page, "Workbench");
  await chooseFiles(page, "Add a folder…", folder);
  await button(page, "Add and label").click();
  await allLabelled(page, 4);
  assert.deepEqual(await hitIds(page), ["a", "b1", "b3", "c"]);
  const places = (await page.locator("#problems li").allTextContents()).map((problem) => problem.split(":")[0]);
  assert.deepEqual(places, ["reports/broken.xlsx", "reports/more/b.jsonl, line 2"]);
  assert.deepEqual(await page.locator(".hit .state").allTextContents(), ["Corrected"]);
});

test("a dropped file is labelled, and exported in every format", async (t) => {
  const { page } = await openPage(t);
  await showView(page, "Workbench");
  const dataTransfer = await page.evaluateHandle((table) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([table], "export.csv"));
    return transfer;
  }, TABLE);
  await page.locator(".welcome").dispatchEvent("drop", { dataTransfer });
  await button(page, "Add and label").click();
  await allLabelled(page, 4);
  await field(page, "Search").fill('"A LARGE"');
  await eventually(() => hitIds(page), ["A3", "A4"]);
  const starts = {
    CSV: /^\ufeff?id,text,Accession,Ward,radlabel_review,labels,.*\r?\nA3,.*\r?\nA4,.*\r?\n$/,
    "CheXpert labeler": /^\ufeff?Reports,No Finding,/,
    CheXbert: /^\ufeff?Report Impression,/,
    Text: /large left pneumothorax/,
    brat: /^PK.*A3\.ann/s,
  };
  for (const [format, start] of Object.entries(starts)) assert.match((await exported(page, format)).toString(), start);
  const workbook = await exported(page, "Excel");
  await button(page, "Clear the filters").click();
  await addFiles(page, file("again.xlsx", workbook), 6);
  assert.deepEqual(await hitIds(page), ["A1", "A2", "A3", "A4", "A3", "A4"]);
});

test("labelling can be paused and cancelled, outlasts a crash, and keeps what is done", async (t) => {
  const { page, errors } = await openPage(t);
  const done = async () => Number(await page.locator("#progress progress").getAttribute("value"));
  await showView(page, "Workbench");
  await chooseFiles(page, "Add files…", file("many.jsonl", manyReports(20_000)));
  await button(page, "Add and label").click();
  await page.getByText(/About .* left/).waitFor();
  await breakWorkers(page);
  await page.getByRole("alert").filter({ hasText: "Labelling is paused, and nothing is lost" }).waitFor();
  await button(page, "Dismiss").click();
  await button(page, "Resume").waitFor();
  const before = await done();
  // A broken worker that was idle fails only when it is next used, which pauses the job once more.
  const resumed = async () => {
    if (await button(page, "Resume").isVisible()) await button(page, "Resume").click();
    return (await done()) > before;
  };
  await eventually(resumed, true);
  await button(page, "Pause").click();
  await page.getByText("Paused.").waitFor();
  await button(page, "Cancel").click();
  await button(page, "Label the rest").waitFor();

  const reports = parseJsonl((await exported(page, "JSONL")).toString());
  assert.ok(reports.length > before && reports.length < 20_000);
  assert.ok(reports.every((report, i) => report.id === `R${i}` && report.segments.length > 0));
  await page.getByRole("listbox").press("End");
  await eventually(() => openState(page), ["R19999", "Unlabelled"]);
  const drawn = await hitIds(page);
  assert.ok(drawn.length < 40, "only the rows in sight are drawn");
  errors.splice(0, Infinity, ...errors.filter((error) => !error.includes("sabotage")));
});

test("Spanish reports go on to the Spanish model, where entities are corrected and exported", async (t) => {
  const { page } = await openPage(t);
  await addFiles(page, [file("chest.txt", CHEST[0]), file("eco.txt", SPANISH)], 2);
  await button(page, "Use the Spanish model").click();
  await allLabelled(page, 1);
  const [{ entities }] = labelByCli([SPANISH], "--model", "es-entities");
  await page.locator(".correctable").press("ArrowDown");
  await field(page, "Type").selectOption("Degree");
  const [corrected] = parseJsonl((await exported(page, "JSONL")).toString());
  assert.deepEqual(corrected.entities, entities.with(0, { ...entities[0], type: "Degree" }));
  await field(page, "Model").selectOption({ label: "Chest X-ray, English" });
  await eventually(() => hitIds(page), ["chest", "eco"]);
});

test("a typed report goes to the workbench", async (t) => {
  const { page } = await openPage(t);
  await reportBox(page).fill("No pneumothorax.");
  await eventually(() => marks(page), ["No pneumothorax."]);
  await button(page, "Correct or export").click();
  await eventually(() => openState(page), ["typed-1", "Unreviewed"]);
  assert.deepEqual(await marks(page), ["No pneumothorax."]);
});
