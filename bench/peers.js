// radlabel against ONNX Runtime, and against its own targets, after `./build.sh`. The first run sets up the peers.
//
//   node bench/peers.js [--reports FILE.jsonl] [--short] [--only ratios|targets|agreement]

import { parseArgs } from "node:util";
import { printAgreement } from "./agreement.js";
import { chromium, commandLine, pageFigures } from "./ours.js";
import { atItsBest, encodeInPage, nativeRuntime, setUp } from "./peers/onnx.js";
import { distinct, readTexts, usual } from "./reports.js";
import { alternate, duration, median, printMachine, table } from "./timing.js";

const options = { reports: { type: "string" }, short: { type: "boolean" }, only: { type: "string" } };
const { values: flags } = parseArgs({ options });
const all = readTexts(flags.reports);
const rounds = flags.short ? 1 : 3;
const some = (count) => distinct(all, flags.short ? count / 10 : count);

async function printRatios() {
  setUp();
  using cli = commandLine();
  using runtime = nativeRuntime();
  await using browser = await chromium();
  await using one = await browser.load({ backend: "cpu", workers: 1 });
  await using two = await browser.load({ backend: "cpu", workers: 2 });
  const page = await browser.open();
  // Chromium compiles wasm well only once it has run.
  for (const ours of [one, two]) await ours.run(some(200));

  const row = table("against", "where", "reports", "their reports/s", "our reports/s", "ratio (range)", "target");
  async function race(against, where, texts, theirs, ours, target) {
    const times = await alternate(rounds, theirs, ours);
    const rates = times.map((times) => Math.round((1000 * texts.length) / median(times)));
    const ratios = times[0].map((time, round) => time / times[1][round]);
    const [middle, least, most] = [median(ratios), Math.min(...ratios), Math.max(...ratios)].map((r) => r.toFixed(2));
    row(against, where, texts.length, ...rates, `${middle}× (${least}–${most})`, `${target}×`);
  }
  const onThreads = (texts, threads) => () => cli.run("label", texts, "--threads", threads);
  const web = ["Chromium, one thread", (job) => page.evaluate(encodeInPage, job), (texts) => () => one.run(texts)];
  const native = ["native, one thread", runtime.encode, (texts) => onThreads(texts, 1)];
  for (const [against, model, [where, encode, ours], texts, target] of [
    ["int8 all-MiniLM-L6-v2 in ONNX Runtime Web", "minilm", web, some(200), 4],
    ["int8 all-MiniLM-L6-v2 in ONNX Runtime", "minilm", native, some(1500), 3],
    ["an int8 encoder of our size in ONNX Runtime Web", "our-size", web, some(200), 1.3],
    ["int8 BERT-base in ONNX Runtime", "bert-base", native, some(400), 20],
  ]) {
    const peer = await atItsBest(encode, model, await runtime.tokenise(texts), rounds);
    await race(`${against} (${peer.setting})`, where, texts, peer.run, ours(texts), target);
  }
  const [many, several] = [some(6000), some(1000)];
  await race("ourselves on one thread", "native, two threads", many, onThreads(many, 1), onThreads(many, 2), 1.8);
  const onWorkers = [one, two].map((ours) => () => ours.run(several));
  await race("ourselves on one worker", "Chromium, two workers", several, ...onWorkers, 1.8);
}

async function printTargets() {
  using cli = commandLine();
  const row = table("measure", "figure", "target");
  const targets = { "from a key press": "50 ms", "from opening": "1 s", download: "10 MB" };
  for (const [name, figure] of pageFigures(200)) {
    const target = Object.entries(targets).find(([start]) => name.startsWith(start));
    if (target) row(name, figure, target[1]);
  }
  const [times] = await alternate(11, () => cli.run("label", [usual(all)]));
  row("the command line on one report", `median ${duration(median(times))}`, "100 ms");
}

const parts = {
  ratios: printRatios,
  targets: printTargets,
  agreement: () => printAgreement(flags.short ? some(500) : all, flags.short ? 5 : 30),
};
if (flags.only && !(flags.only in parts)) throw new Error(`--only takes one of: ${Object.keys(parts).join(", ")}`);
printMachine();
for (const [name, print] of Object.entries(parts)) if (name === (flags.only ?? name)) await print();
