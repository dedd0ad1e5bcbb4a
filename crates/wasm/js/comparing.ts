/** Labels the reports of `compare` and `score` on all workers, and has one worker compare them. */

import { labelBatch } from "./batch.js";
import type { Pool } from "./pool.js";
import type { CompareOptions, Comparison, Labeller, ReportScore, ScoreOptions, Scores } from "./types.js";

/** The first text of each list, then the second of each, and so on. */
function interleaved(lists: unknown[]): string[] {
  const isTexts = (list: unknown) => Array.isArray(list) && [...list].every((text) => typeof text === "string");
  if (!lists.every(isTexts)) throw new TypeError("The reports must be given as arrays of strings.");
  const [first = [], ...others] = lists as string[][];
  const misfit = others.find((list) => list.length !== first.length);
  if (misfit)
    throw new RangeError(`The arrays are paired in order, but have ${first.length} and ${misfit.length} texts.`);
  return first.flatMap((text, i) => [text, ...others.map((list) => list[i] as string)]);
}

async function run(
  pool: Pool,
  method: "compare" | "score",
  lists: unknown[],
  options: ScoreOptions,
  systems?: string[],
) {
  const { urgency, uncertain, resamples } = options;
  const { version: model, ontology } = pool.description;
  const settings = JSON.stringify({ model, ontology, urgency, uncertain, resamples, systems });
  const call = (reports: string[]) => pool.run((thread) => thread.call(method, reports, settings));
  const texts = interleaved(lists);
  // A faulty option is refused now, and not once all is labelled.
  await call([]);
  return JSON.parse(await call(await labelBatch(pool, texts, false, options)));
}

export function comparing(pool: Pool): Pick<Labeller, "compare" | "score"> {
  return {
    async compare(drafts, finals, options: CompareOptions = {}) {
      const comparisons: Omit<Comparison, "id">[] = await run(pool, "compare", [drafts, finals], options);
      return comparisons.map((comparison, i) => ({ id: String(i + 1), ...comparison }));
    },

    async score(references, generated, options = {}) {
      const systems = Array.isArray(generated) ? { generated } : { ...generated };
      const [names, lists] = [Object.keys(systems), [references, ...Object.values(systems)]];
      if (names.length === 0) throw new TypeError("`score` takes the reports of at least one system.");
      const [scores, each]: [Scores, (ReportScore[] | null)[]] = await run(pool, "score", lists, options, names);
      for (const [i, system] of scores.systems.entries()) system.reports = each.map((set) => set?.[i] ?? null);
      return scores;
    },
  };
}
