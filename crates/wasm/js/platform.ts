/** What differs between Node and a browser. Node's modules are asked for at run time, so that no bundler sees them. */

import type { Worker as NodeWorker } from "node:worker_threads";

export const nodeThreads = globalThis.process?.getBuiltinModule?.("node:worker_threads");

/** A worker, as its owner sees it. */
export interface Port {
  post(message: unknown): void;
  listen(onMessage: (message: unknown) => void, onCrash: () => void): void;
  /** Whether the worker keeps a Node process alive. */
  hold(busy: boolean): void;
  terminate(): void;
}

export function browserPort(worker: Worker): Port {
  return {
    post: (message) => worker.postMessage(message),
    listen(onMessage, onCrash) {
      worker.onmessage = (event) => onMessage(event.data);
      worker.onerror = worker.onmessageerror = (event: Event) => {
        event.preventDefault();
        onCrash();
      };
    },
    hold() {},
    terminate: () => worker.terminate(),
  };
}

export function nodePort(worker: NodeWorker): Port {
  return {
    post: (message) => worker.postMessage(message),
    listen: (onMessage, onCrash) => worker.on("message", onMessage).on("error", onCrash).on("exit", onCrash),
    hold: (busy) => (busy ? worker.ref() : worker.unref()),
    terminate: () => void worker.terminate(),
  };
}

/** Reads a URL or, in Node, a path. */
export async function readBytes(source: string | URL): Promise<Uint8Array<ArrayBuffer>> {
  try {
    if (nodeThreads && !/^(https?|data|blob):/i.test(String(source))) {
      const path = /^file:/i.test(String(source)) ? new URL(source) : source;
      return await process.getBuiltinModule("node:fs/promises").readFile(path);
    }
    const response = await fetch(source);
    if (!response.ok) throw new Error(`the server answered ${response.status}`);
    return new Uint8Array(await response.arrayBuffer());
  } catch (cause) {
    throw new Error(`Cannot read ${source}: ${(cause as Error).message}`, { cause });
  }
}
