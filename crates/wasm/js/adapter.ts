/** Decides, outside the workers, whether the WebGPU module is worth downloading. */

import type { BackendName } from "./types.js";

/** Gives the compiled module, or nothing if the work is to stay on the CPU. It never rejects. */
export async function gpuModule(
  wanted: BackendName | "auto",
  read: () => Promise<Uint8Array<ArrayBuffer>>,
): Promise<WebAssembly.Module | undefined> {
  if (wanted === "cpu") return undefined;
  try {
    const adapter = await globalThis.navigator?.gpu?.requestAdapter({ powerPreference: "high-performance" });
    // A software adapter runs on the CPU, and far slower than the CPU's own back end.
    if (!adapter || (wanted === "auto" && adapter.info.isFallbackAdapter)) return undefined;
    return await WebAssembly.compile(await read());
  } catch {
    return undefined;
  }
}
