// Alternating runs, and the Markdown tables that show them.

import { cpus } from "node:os";
import { join } from "node:path";

export const ROOT = join(import.meta.dirname, "..");

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** Runs the tasks in turn, again and again, so that a change in the machine's pace falls on all. Gives each one's times. */
export async function alternate(rounds, ...tasks) {
  const times = tasks.map(() => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, task] of tasks.entries()) times[index].push(await task());
  }
  return times;
}

export const duration = (ms) => (ms < 1000 ? `${ms.toFixed(ms < 10 ? 1 : 0)} ms` : `${(ms / 1000).toFixed(1)} s`);

export function printMachine() {
  console.log(`${cpus()[0].model.trim()}, ${cpus().length} cores, Node ${process.versions.node}`);
}

/** Prints the head of a table, and gives the function that prints a row. */
export function table(...heads) {
  const row = (...cells) => console.log(`| ${cells.join(" | ")} |`);
  console.log();
  row(...heads);
  row(...heads.map(() => "---"));
  return row;
}
