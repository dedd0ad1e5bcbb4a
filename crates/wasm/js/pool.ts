/** Lends workers to one task at a time, starts them as they are needed, and replaces those that crash. */

import type { Port } from "./platform.js";
import type { Setup } from "./setup.js";
import { Thread } from "./thread.js";
import type { Description, WorkerApi } from "./worker.js";

/** A place for one worker. It is empty until it is first used. */
type Slot = { thread?: Thread<WorkerApi> };

export class Pool {
  /** What the workers last said of their model. */
  description!: Description;
  readonly #spawn: () => Port;
  readonly #setup: Promise<Setup>;
  readonly #slots: Slot[];
  /** The last one in is the first out, so that a light load keeps to one warm worker. */
  readonly #free: Slot[];
  readonly #waiting: ((slot: Slot) => void)[] = [];
  #gpu: WebAssembly.Module | undefined;
  #closed: Error | undefined;

  /** The setup may still be on its way, so that the first worker starts while the model downloads. */
  constructor(spawn: () => Port, setup: Promise<Setup>, size: number) {
    this.#spawn = spawn;
    this.#setup = setup;
    this.#slots = Array.from({ length: size }, () => ({}));
    this.#free = [...this.#slots];
  }

  get size(): number {
    return this.#slots.length;
  }

  /** Starts this many workers now. If the model is refused, it closes the pool and rejects. */
  async start(count: number): Promise<void> {
    try {
      await Promise.all(Array.from({ length: count }, () => this.run(async () => {})));
    } catch (error) {
      this.close();
      throw error;
    }
  }

  async run<Result>(task: (thread: Thread<WorkerApi>) => Promise<Result>): Promise<Result> {
    const slot = this.#free.pop() ?? (await new Promise<Slot>((lend) => this.#waiting.push(lend)));
    try {
      if (this.#closed) throw this.#closed;
      return await task(slot.thread?.alive ? slot.thread : await this.#fill(slot));
    } finally {
      const lend = this.#waiting.shift();
      if (lend) lend(slot);
      else this.#free.push(slot);
    }
  }

  /** Hands the WebGPU module to all workers, for "auto" to try. Those that start later find it in their setup. */
  offerGpu(module: WebAssembly.Module | undefined): void {
    this.#gpu = module;
    if (module) for (const { thread } of this.#slots) thread?.call("offerGpu", module).catch(() => {});
  }

  close(): void {
    this.#closed ??= new Error("The labeller is closed.");
    for (const slot of this.#slots) slot.thread?.close(this.#closed);
  }

  async #fill(slot: Slot): Promise<Thread<WorkerApi>> {
    const thread = new Thread<WorkerApi>(this.#spawn());
    slot.thread = thread;
    try {
      const setup = await this.#setup;
      this.description = await thread.call("open", { ...setup, gpu: setup.gpu ?? this.#gpu });
    } catch (error) {
      thread.close(error as Error);
      throw error;
    }
    return thread;
  }
}
