// The reports that are timed.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "./timing.js";

/** The reports of a file of the corpus, without their markup. */
function corpusTexts(path) {
  const markup = path.includes("entities") ? /\[|\|\w+\]/g : /\{|\|[^{}]*\}/g;
  const reports = readFileSync(path, "utf8").split(/^### .*\n/m);
  return reports.map((report) => report.replace(markup, "").trim()).filter(Boolean);
}

/** The distinct texts of a JSONL file, or else of a shipped model's held-out reports. */
export function readTexts(jsonl, model = "chest") {
  if (!jsonl) return [...new Set(corpusTexts(join(ROOT, `crates/train/corpus/test/${model}.txt`)))];
  const lines = readFileSync(jsonl, "utf8").split("\n");
  return [...new Set(lines.filter((line) => line.trim()).map((line) => JSON.parse(line).text))];
}

/** This many texts, spread over those given. Where they are too few, a number keeps each repeat distinct. */
export function distinct(texts, count) {
  if (count <= texts.length)
    return Array.from({ length: count }, (_, i) => texts[Math.floor((i * texts.length) / count)]);
  return Array.from({ length: count }, (_, i) => (i < texts.length ? texts[i] : `${i}\n${texts[i % texts.length]}`));
}

/** The report of median length. */
export const usual = (texts) => texts.toSorted((a, b) => a.length - b.length)[texts.length >> 1];
