/** Collects what a worker is opened with. */

import { hasRelaxedSimd } from "./relaxed.js";
import type { BackendName } from "./types.js";

/** All that a worker needs. It fetches nothing itself, so that it also runs from a blob. */
export interface Setup {
  module: WebAssembly.Module;
  /** Whether the module is the one with relaxed SIMD. */
  relaxed: boolean;
  weights: Uint8Array;
  backend: BackendName | "auto";
  /** The WebGPU module, if there is an adapter for it and it has arrived. */
  gpu?: WebAssembly.Module;
}

/** Only a labeller that is forced onto the GPU waits for it. Asking for an adapter would slow the others' start. */
export async function gather(
  engine: Promise<WebAssembly.Module>,
  reading: Promise<Uint8Array>,
  backend: Setup["backend"],
  readGpu: () => Promise<WebAssembly.Module | undefined>,
): Promise<Setup> {
  const [module, weights, gpu] = await Promise.all([engine, reading, backend === "webgpu" ? readGpu() : undefined]);
  return { module, relaxed: hasRelaxedSimd(), weights, backend, gpu };
}
