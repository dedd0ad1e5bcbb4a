/** Spreads a batch of texts over a pool. */

import type { Pool } from "./pool.js";
import type { LabelOptions } from "./types.js";

/** The most characters that a worker is given at once: enough to hide the cost of a message, and soon done. */
const CHUNK_CHARACTERS = 16_000;

/** One worker for each core, but few enough that their copies of the model stay small beside an office laptop's memory. */
export function defaultWorkers(): number {
  return Math.min(globalThis.navigator?.hardwareConcurrency || 1, 4);
}

/** Runs of texts, which shrink towards the end so that all workers finish together. */
function* chunks(texts: string[], workers: number): Generator<string[]> {
  let left = texts.reduce((sum, text) => sum + text.length + 1, 0);
  let chunk: string[] = [];
  let size = 0;
  for (const text of texts) {
    chunk.push(text);
    size += text.length + 1;
    if (size >= Math.min(CHUNK_CHARACTERS, left / (2 * workers - 1))) {
      yield chunk;
      [left, chunk, size] = [left - size, [], 0];
    }
  }
}

/** Gives each text's report as JSON, in order. Identical texts are labelled once. */
export async function labelBatch(
  pool: Pool,
  texts: readonly string[],
  utf16: boolean,
  { signal, onProgress }: LabelOptions = {},
): Promise<string[]> {
  const distinct = [...new Set(texts)];
  const reports = new Map<string, string>();
  // The lanes share one generator, so a lane that fails closes it for all.
  const work = chunks(distinct, pool.size);
  const lane = async () => {
    for (const chunk of work) {
      signal?.throwIfAborted();
      const answer = await pool.run((thread) => thread.call("label", chunk, utf16));
      pool.description.backend = answer.backend;
      for (const [i, text] of chunk.entries()) reports.set(text, answer.reports[i] as string);
      onProgress?.(reports.size, distinct.length);
    }
  };
  await Promise.all(Array.from({ length: pool.size }, lane));
  signal?.throwIfAborted();
  return texts.map((text) => reports.get(text) as string);
}
