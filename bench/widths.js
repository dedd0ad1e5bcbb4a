// Each feature from one sentence to an archive, through the command line, the JS package and the page, after `./build.sh`.
//
//   node bench/widths.js [--archive N] [--reports FILE.jsonl] [--short]
//
// The archive has N distinct reports (10,000). `--reports` takes the place of the held-out chest reports.

import { parseArgs } from "node:util";
import { chromium, commandLine, pageFigures } from "./ours.js";
import { distinct, readTexts, usual } from "./reports.js";
import { respond } from "./respond.js";
import { alternate, duration, median, printMachine, table } from "./timing.js";

const MODELS = {
  chest: { sentence: "Small left pleural effusion.", title: "Chest X-ray, English" },
  "es-entities": { sentence: "Hígado de tamaño normal.", title: "Entities, Spanish" },
};

const options = { archive: { type: "string" }, reports: { type: "string" }, short: { type: "boolean" } };
const { values: flags } = parseArgs({ options });
const count = Number(flags.archive ?? (flags.short ? 200 : 10_000));

printMachine();
const heads = ["a sentence", "a usual report", "100 times as long", `${count.toLocaleString("en")} reports`];
const row = table("feature", "through", ...heads);

/** `run` times an array of texts. Each run has other texts, so that nothing can be remembered from the one before. */
async function print(feature, through, singles, run, archive) {
  let runs = 0;
  const times = await alternate(flags.short ? 1 : 5, ...singles.map((text) => () => run([`${runs++}\n${text}`])));
  row(feature, through, ...times.map(median).map(duration), await archive());
}

using cli = commandLine();
await using browser = await chromium();
for (const [model, { sentence, title }] of Object.entries(MODELS)) {
  const texts = readTexts(model === "chest" ? flags.reports : undefined, model);
  const singles = [sentence, usual(texts), Array(100).fill(usual(texts)).join("\n")];
  const measure = (feature, through, run) =>
    print(feature, through, singles, run, async () => duration(await run(distinct(texts, count))));

  await measure(`label, ${model}`, "command line", (texts) => cli.run("label", texts, "--model", model));
  if (model === "chest") {
    const final = (draft) => `${draft}\nNo pneumothorax.`;
    await measure("compare, as many pairs", "command line", (drafts) => cli.run("compare", drafts, drafts.map(final)));
  }

  await using labeller = await browser.load({ model });
  await measure(`label, ${model}`, "JS package", labeller.run);

  const page = await browser.open("dist/");
  await page.getByLabel("Model", { exact: true }).selectOption({ label: title });
  await page.locator("#engine", { hasText: `${model}-` }).waitFor();
  const type = ([text]) => page.evaluate(respond, ["#report", text, ".report-text"]);
  const workbench = () => pageFigures(count).find(([name]) => name.startsWith("read and label"))[1];
  await print(`label, ${model}`, "page", singles, type, model === "chest" ? workbench : () => "");
  await page.close();
}
