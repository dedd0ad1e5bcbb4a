/** Calls the functions of a worker. `serve` is the worker's end, and `Thread` its owner's. */

import { nodeThreads, type Port } from "./platform.js";

type Api = Record<string, (...args: never[]) => unknown>;
type Call = { method: string; args: never[] };
type Reply = { value: unknown } | { error: string } | { crashed: true };

const CRASHED = "A worker stopped unexpectedly, perhaps for lack of memory. Try again: a new one will take its place.";

/** Answers calls one at a time, in the order that they came. */
export function serve(api: Api): void {
  const port = nodeThreads?.parentPort ?? self;
  let previous = Promise.resolve();
  const answer = async ({ method, args }: Call): Promise<Reply> => {
    try {
      return { value: await api[method]?.(...args) };
    } catch (error) {
      // A trap or a failed allocation can leave the wasm instance in any state, so it must not be used again.
      if (error instanceof WebAssembly.RuntimeError || error instanceof RangeError) return { crashed: true };
      return { error: error instanceof Error ? error.message : String(error) };
    }
  };
  (port as EventTarget).addEventListener("message", (event) => {
    previous = previous.then(async () => port.postMessage(await answer((event as MessageEvent<Call>).data)));
  });
}

export class Thread<Served extends Api> {
  readonly #port: Port;
  readonly #waiting: PromiseWithResolvers<unknown>[] = [];
  #ended: Error | undefined;

  constructor(port: Port) {
    this.#port = port;
    port.listen(
      (reply) => this.#receive(reply as Reply),
      () => this.close(new Error(CRASHED)),
    );
  }

  get alive(): boolean {
    return !this.#ended;
  }

  call<Method extends keyof Served>(method: Method, ...args: Parameters<Served[Method]>) {
    const reply = Promise.withResolvers<unknown>();
    if (this.#ended) {
      reply.reject(this.#ended);
    } else {
      this.#port.post({ method, args });
      this.#port.hold(true);
      this.#waiting.push(reply);
    }
    return reply.promise as Promise<Awaited<ReturnType<Served[Method]>>>;
  }

  /** Ends the worker, and rejects the calls that wait for it. */
  close(reason: Error): void {
    this.#ended ??= reason;
    this.#port.terminate();
    for (const reply of this.#waiting.splice(0)) reply.reject(this.#ended);
  }

  #receive(reply: Reply): void {
    if ("crashed" in reply) this.close(new Error(CRASHED));
    else if ("error" in reply) this.#waiting.shift()?.reject(new Error(reply.error));
    else this.#waiting.shift()?.resolve(reply.value);
    this.#port.hold(this.#waiting.length > 0);
  }
}
