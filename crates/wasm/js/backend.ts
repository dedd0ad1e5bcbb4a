/** Chooses, inside a worker, where the encoder runs. */

import type { Engine } from "#engine";
import type { BackendName } from "./types.js";

export interface Backend {
  /** Read after every batch, so a back end that falls back to another can say so. */
  readonly name: BackendName;
  /** Gives each report as JSON. */
  label(texts: string[], utf16: boolean): string[] | Promise<string[]>;
}

export async function openBackend(engine: Engine, wanted: BackendName | "auto"): Promise<Backend> {
  if (wanted === "webgpu") throw new Error('This build has no WebGPU back end. Use "auto" or "cpu".');
  return { name: "cpu", label: (texts, utf16) => engine.label(texts, utf16) };
}
