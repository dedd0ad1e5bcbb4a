/** Chooses, inside a worker, where the encoder runs. */

import type { Engine } from "#engine";
import { Gpu } from "./gpu.js";
import type { BackendName } from "./types.js";

/** For fewer characters than this, the trip to the GPU and back costs more than it saves. */
const LARGE_CHUNK = 4_000;
/** "auto" turns to the GPU after this many characters in large chunks, as a shorter job would not repay its start. */
const LARGE_JOB = 100_000;
/** The share of the CPU's time that the GPU must stay under. */
const CLEAR_LEAD = 0.8;

/** How long one back end has taken over how much text. */
class Pace {
  characters = 0;
  #milliseconds = 0;

  get perCharacter(): number {
    return this.#milliseconds / this.characters;
  }

  async time<Result>(characters: number, work: () => Result | Promise<Result>): Promise<Result> {
    const start = performance.now();
    const result = await work();
    this.#milliseconds += performance.now() - start;
    this.characters += characters;
    return result;
  }
}

export class Backend {
  readonly #engine: Engine;
  readonly #weights: Uint8Array;
  readonly #forced: boolean;
  readonly #gpu = new Gpu();
  readonly #pace = { cpu: new Pace(), gpu: new Pace() };
  /** The WebGPU module, from when it is offered until it is tried. */
  #untried: WebAssembly.Module | undefined;

  constructor(engine: Engine, weights: Uint8Array, wanted: BackendName | "auto") {
    this.#engine = engine;
    this.#weights = weights;
    this.#forced = wanted === "webgpu";
  }

  /** Read after every chunk, so that a change of back end shows. */
  get name(): BackendName {
    return this.#gpu.ready && (this.#forced || this.#pace.gpu.characters > 0) ? "webgpu" : "cpu";
  }

  async offerGpu(module: WebAssembly.Module): Promise<void> {
    if (this.#forced) await this.#gpu.open(module, this.#weights);
    else this.#untried = module;
  }

  /** Gives each report as JSON. */
  async label(texts: string[], utf16: boolean): Promise<string[]> {
    const onCpu = () => this.#engine.label(texts, utf16);
    const onGpu = async () => (await this.#gpu.label(this.#engine, texts, utf16)) ?? onCpu();
    if (this.#forced) return this.#gpu.ready ? onGpu() : onCpu();

    const characters = texts.reduce((sum, text) => sum + text.length, 0);
    if (characters < LARGE_CHUNK) return onCpu();
    const { cpu, gpu } = this.#pace;
    if (this.#gpu.ready) {
      const reports = await gpu.time(characters, onGpu);
      // Workers that crowd one GPU slow each other, so some return to their cores, until it pays for those that stay.
      if (gpu.perCharacter > CLEAR_LEAD * cpu.perCharacter) this.#gpu.close();
      return reports;
    }
    if (this.#untried && cpu.characters >= LARGE_JOB) {
      // The CPU goes on while the device starts and its shaders compile.
      void this.#gpu.open(this.#untried, this.#weights);
      this.#untried = undefined;
    }
    return cpu.time(characters, onCpu);
  }
}
