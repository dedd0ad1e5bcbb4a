// Each feature from one sentence to an archive, through the command line, the JS package and the page, after `./build.sh`.
//
//   node bench/widths.js [--archive N] [--reports FILE.jsonl] [--only PATTERN] [--short]
//
// The archive has N distinct reports (10,000), or half as many pairs. `--reports` takes the place of the held-out chest
// reports. `--only` keeps the rows whose "feature, interface" it matches.

import { parseArgs } from "node:util";
import { chromium, commandLine } from "./ours.js";
import { distinct, readTexts, usual } from "./reports.js";
import { alternate, duration, median, printMachine, table } from "./timing.js";
import { answerCase, compareArchives, labelArchive, typePair, typeReport } from "./views.js";

const MODELS = {
  chest: { sentence: "Small left pleural effusion.", title: "Chest X-ray, English" },
  "es-entities": { sentence: "Hígado de tamaño normal.", title: "Entities, Spanish" },
};

const text = { type: "string" };
const { values: flags } = parseArgs({
  options: { archive: text, reports: text, only: text, short: { type: "boolean" } },
});
const count = Number(flags.archive ?? (flags.short ? 200 : 10_000));
const revised = (draft) => `${draft}\nNo pneumothorax.`;

using cli = commandLine();
await using browser = await chromium();

async function inPackage(model, time) {
  const labeller = await browser.load({ model });
  return { time: (texts) => time(labeller, texts), close: labeller[Symbol.asyncDispose] };
}

async function inPage(model, time, archive) {
  const page = await browser.open("dist/");
  await page.getByLabel("Model", { exact: true }).selectOption({ label: MODELS[model].title });
  await page.locator("#engine", { hasText: `${model}-` }).waitFor();
  return {
    time: (texts) => (texts.length === 1 ? time(page, texts[0]) : archive?.(page, texts)),
    close: () => page.close(),
  };
}

/** For each interface, what opens it. Its `time` takes an array of texts. */
const labelling = (model) => ({
  "command line": () => ({ time: (texts) => cli.run("label", texts, "--model", model) }),
  "JS package": () => inPackage(model, (labeller, texts) => labeller.run(texts)),
  page: () => inPage(model, typeReport, (page, texts) => labelArchive(page, cli.file(texts, "all"), texts.length)),
});

const pairing = (method) => ({
  "command line": () => ({ time: (texts) => cli.run(method, texts, texts.map(revised)) }),
  "JS package": () => inPackage("chest", (labeller, texts) => labeller.call(method, texts, texts.map(revised))),
});

const comparingInPage = () =>
  inPage(
    "chest",
    (page, draft) => typePair(page, draft, revised(draft)),
    (page, texts) => compareArchives(page, cli.file(texts, "drafts"), cli.file(texts.map(revised), "finals")),
  );

/** Each feature's name, model, reports an item, and interfaces. */
const FEATURES = [
  ["label", "chest", 1, labelling("chest")],
  ["tag Spanish", "es-entities", 1, labelling("es-entities")],
  ["compare", "chest", 2, { ...pairing("compare"), page: comparingInPage }],
  ["score", "chest", 2, pairing("score")],
  ["mark an answer", "chest", 1, { page: () => inPage("chest", answerCase) }],
];

printMachine();
const heads = ["a sentence", "a usual report", "100 times as long", `${count.toLocaleString("en")} reports`];
const row = table("feature", "through", ...heads);
for (const [feature, model, reportsEach, interfaces] of FEATURES) {
  const texts = readTexts(model === "chest" ? flags.reports : undefined, model);
  const singles = [MODELS[model].sentence, usual(texts), Array(100).fill(usual(texts)).join("\n")];
  for (const [through, open] of Object.entries(interfaces)) {
    if (!new RegExp(flags.only ?? "").test(`${feature}, ${through}`)) continue;
    const { time, close } = await open();
    // Each run has another text, so that nothing can be remembered from the one before.
    let runs = 0;
    const times = [];
    for (const single of singles)
      times.push(...(await alternate(flags.short ? 1 : 5, () => time([`${runs++}\n${single}`]))));
    const archive = await time(distinct(texts, Math.ceil(count / reportsEach)));
    row(feature, through, ...times.map(median).map(duration), archive ? duration(archive) : "");
    await close?.();
  }
}
