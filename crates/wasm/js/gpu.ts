/** Labels with the encoder's layers on the GPU, inside a worker. */

import type { Engine } from "#engine";
import { GpuEncoder, initSync } from "#webgpu";

/** A driver may hang, and a browser whose WebGPU throws where wgpu expects no error leaves a promise unsettled. */
const PATIENCE_MS = 120_000;

async function inTime<Result>(work: Promise<Result>): Promise<Result> {
  const late = Promise.withResolvers<never>();
  const timer = setTimeout(() => late.reject(new Error("The GPU does not answer.")), PATIENCE_MS);
  return Promise.race([work, late.promise]).finally(() => clearTimeout(timer));
}

export class Gpu {
  #encoder: GpuEncoder | undefined;

  /** Whether it can be used: it has passed its probe, and has not failed or been closed since. */
  get ready(): boolean {
    return this.#encoder !== undefined;
  }

  /** If the device is missing or wrong, it just does not become ready. */
  async open(module: WebAssembly.Module, weights: Uint8Array): Promise<void> {
    try {
      initSync({ module });
      this.#encoder = await inTime(GpuEncoder.open(weights));
    } catch {}
  }

  /** Gives nothing if the GPU fails, and the caller then labels the same texts on the CPU. */
  async label(engine: Engine, texts: string[], utf16: boolean): Promise<string[] | undefined> {
    const layers = async (rows: Float32Array, lengths: Uint32Array) => {
      try {
        return await inTime((this.#encoder as GpuEncoder).encode(rows, lengths));
      } catch (error) {
        this.close();
        throw error;
      }
    };
    try {
      return await engine.labelThrough(texts, utf16, layers);
    } catch (error) {
      // A text that is too long is no fault of the GPU's.
      if (this.ready) throw error;
      return undefined;
    }
  }

  close(): void {
    const encoder = this.#encoder;
    this.#encoder = undefined;
    try {
      encoder?.free();
    } catch {
      // A call that hangs still holds it.
    }
  }
}
