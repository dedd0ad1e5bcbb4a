/**
 * Time and peak memory of `radlabel label` on a large archive. Linux only, as memory is read from /proc.
 *
 *   node bench/archive.js [ROWS]           a CSV of ROWS distinct reports (a million), and the share of reading and writing
 *   node bench/archive.js growth [ROWS]    each format at ROWS (10,000) and at ten times as many
 */

import { spawn } from "node:child_process";
import { once } from "node:events";
import { createWriteStream, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { createGzip } from "node:zlib";

const BINARY = process.env.RADLABEL ?? "target/release/radlabel";
const CORPUS = "crates/train/corpus/chest";
const scratch = mkdtempSync(join(tmpdir(), "radlabel-"));

/** Whole reports of the corpus, without their markup. */
const TEXTS = readdirSync(CORPUS)
  .filter((name) => /^u[ks]-/.test(name))
  .flatMap((name) => readFileSync(join(CORPUS, name), "utf8").split(/^### .*\n/m))
  .map((report) => report.replace(/\{([^|]*)\|[^}]*\}/g, "$1").trim())
  .filter(Boolean);

/** @param {number} row */
const distinct = (row) => `Study ${row}. ${TEXTS[row % TEXTS.length]}`;
/**
 * A hundred reports over and over. Each is labelled once, so what is left of the time is all but labelling.
 * @param {number} row
 */
const repeated = (row) => distinct((row % 100) * Math.floor(TEXTS.length / 100));

/** @type {Record<string, [string, (id: number, text: string) => string, string]>} start, row and end */
const FORMATS = {
  csv: ["id,ward,text\n", (id, text) => `${id},ICU,"${text.replaceAll('"', '""')}"\n`, ""],
  jsonl: ["", (id, text) => `${JSON.stringify({ id, text })}\n`, ""],
  json: ["[", (id, text) => `${id ? "," : ""}${JSON.stringify({ id, text })}`, "]"],
  ndjson: [
    "",
    (id, conclusion) => `${JSON.stringify({ resourceType: "DiagnosticReport", id: `${id}`, conclusion })}\n`,
    "",
  ],
  hl7: ["", (id, text) => `MSH|^~\\&|||||||ORU^R01|${id}\rOBX|1|TX|||${text.replaceAll("\n", "~")}\r`, ""],
};

/** @param {string} extension @param {number} rows @param {(row: number) => string} text */
async function archive(extension, rows, text) {
  const [start, line, end] = FORMATS[extension.replace(".gz", "")] ?? [];
  function* pieces() {
    yield start ?? "";
    for (let row = 0; row < rows; row++) yield line?.(row, text(row)) ?? "";
    yield end ?? "";
  }
  const path = join(scratch, `in.${extension}`);
  if (extension.endsWith(".gz")) await pipeline(pieces, createGzip(), createWriteStream(path));
  else await pipeline(pieces, createWriteStream(path));
  return path;
}

/** @param {string} input @param {string} extension of the output @param {string[]} flags */
async function measure(input, extension, ...flags) {
  const started = performance.now();
  const child = spawn(BINARY, ["label", input, "-o", join(scratch, `out.${extension}`), ...flags], { stdio: "ignore" });
  let peak = 0;
  const watch = setInterval(() => {
    peak = Math.max(peak, Number(readFileSync(`/proc/${child.pid}/status`, "utf8").match(/VmHWM:\s*(\d+)/)?.[1] ?? 0));
  }, 5);
  const [status] = await once(child, "exit");
  clearInterval(watch);
  if (status !== 0) throw new Error(`radlabel label ${input} ended with status ${status}`);
  return { seconds: Math.round(performance.now() - started) / 1000, "peak MB": Math.round(peak / 1000) };
}

/** @param {number} rows */
async function large(rows) {
  const results = [];
  for (const count of [Math.min(10_000, Math.ceil(rows / 10)), rows]) {
    const run = await measure(await archive("csv", count, distinct), "csv");
    const idle = await measure(await archive("csv", Math.min(count, 100), repeated), "csv");
    const rest = await measure(await archive("csv", count, repeated), "csv");
    const share = `${((100 * (rest.seconds - idle.seconds)) / run.seconds).toFixed(1)}%`;
    results.push({ rows: count, ...run, "reports/s": Math.round(count / run.seconds), "reading and writing": share });
  }
  console.table(results);
}

/** @param {number} rows */
async function growth(rows) {
  const results = [];
  for (const count of [rows, 10 * rows]) {
    for (const from of [...Object.keys(FORMATS), "csv.gz"]) {
      results.push({
        from,
        to: "jsonl",
        rows: count,
        ...(await measure(await archive(from, count, repeated), "jsonl")),
      });
    }
    results.push({ from: "csv", to: "xlsx", rows: count, ...(await measure(join(scratch, "in.csv"), "xlsx")) });
    results.push({ from: "xlsx", to: "csv", rows: count, ...(await measure(join(scratch, "out.xlsx"), "csv")) });
  }
  console.table(results.sort((a, b) => `${a.from} ${a.to}`.localeCompare(`${b.from} ${b.to}`)));
}

try {
  const [first, second] = process.argv.slice(2);
  await (first === "growth" ? growth(Number(second ?? 10_000)) : large(Number(first ?? 1_000_000)));
} finally {
  rmSync(scratch, { recursive: true });
}
