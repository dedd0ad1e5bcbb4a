// How often wasm and WebGPU give the command line's segments and findings, after `./build.sh`.
//
//   node bench/agreement.js [--reports FILE.jsonl] [--gpu-reports N]
//
// Without a GPU it uses Chromium's software adapter, which is slow, so WebGPU gets only N of the reports (50).

import { parseArgs } from "node:util";
import { outline, SOFTWARE_ADAPTER } from "../tests/browser/agreement.js";
import { chromium, commandLine } from "./ours.js";
import { distinct, readTexts } from "./reports.js";
import { table } from "./timing.js";

export async function printAgreement(all, gpuReports) {
  using cli = commandLine();
  await using browser = await chromium(SOFTWARE_ADAPTER);
  const row = table("back end", "reports", "same segments and findings as native", "target");
  for (const [backend, name, texts, target] of [
    ["cpu", "wasm", all, "99.5%"],
    ["webgpu", "WebGPU", distinct(all, Math.min(gpuReports, all.length)), "99%"],
  ]) {
    cli.run("label", texts);
    const native = cli.results().map(outline);
    await using ours = await browser.load({ backend });
    await ours.run(texts);
    const same = (await ours.results()).filter((report, i) => outline(report) === native[i]).length;
    const share = `${same}, or ${((100 * same) / texts.length).toFixed(2)}%`;
    row(name, texts.length, (await ours.backend()) === backend ? share : "it did not run", target);
  }
}

if (import.meta.main) {
  const options = { reports: { type: "string" }, "gpu-reports": { type: "string", default: "50" } };
  const { values } = parseArgs({ options });
  await printAgreement(readTexts(values.reports), Number(values["gpu-reports"]));
}
