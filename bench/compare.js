/**
 * The time of `radlabel compare` against that of labelling the same reports, each the best of three runs.
 *
 *   node bench/compare.js [PAIRS] [FLAG...]    10,000 pairs of distinct reports; flags such as -j1 go to both commands
 */

import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const BINARY = process.env.RADLABEL ?? "target/release/radlabel";
const [pairs = "10000", ...flags] = process.argv.slice(2);
const scratch = mkdtempSync(join(tmpdir(), "radlabel-"));

/** The held-out reports without their markup, each made distinct so that none is labelled from the cache. */
function archive(/** @type {string} */ name) {
  const marked = readFileSync(`crates/train/corpus/test/pairs-${name}.txt`, "utf8").split(/^### .*\n/m);
  const texts = marked.slice(1).map((report) => report.replace(/\|[^}]*\}|\{/g, ""));
  const line = (/** @type {number} */ id) =>
    JSON.stringify({ id, text: `Study ${id}, ${name}\n${texts[id % texts.length]}` });
  const path = join(scratch, `${name}.jsonl`);
  writeFileSync(path, Array.from({ length: Number(pairs) }, (_, id) => line(id)).join("\n"));
  return path;
}

try {
  const files = [archive("drafts"), archive("finals")];
  const seconds = { label: Infinity, compare: Infinity };
  for (let run = 0; run < 3; run++) {
    for (const command of /** @type {const} */ (["label", "compare"])) {
      const started = performance.now();
      execFileSync(BINARY, [command, ...files, "-o", join(scratch, "out.jsonl"), ...flags], { stdio: "ignore" });
      seconds[command] = Math.min(seconds[command], Math.round(performance.now() - started) / 1000);
    }
  }
  console.table([{ pairs: Number(pairs), ...seconds, ratio: Number((seconds.compare / seconds.label).toFixed(3)) }]);
} finally {
  rmSync(scratch, { recursive: true });
}
