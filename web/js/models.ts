/** Opens models for the page, on the package's own pool of workers. */

import { defaultWorkers, labelBatch } from "../../crates/wasm/js/batch.js";
import { browserPort } from "../../crates/wasm/js/platform.js";
import { Pool } from "../../crates/wasm/js/pool.js";
import { readAsset } from "./assets.js";

declare const MODEL_WORKER: string;

/** A worker from a blob needs no request, runs on `file://`, and is bound by the page's Content-Security-Policy. */
export function spawner(source: string) {
  const url = URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
  return () => browserPort(new Worker(url));
}

const spawn = spawner(MODEL_WORKER);
let engine: Promise<WebAssembly.Module> | undefined;

export async function openModel(source: "chest" | "es-entities" | File) {
  engine ??= readAsset("engine").then((bytes) => WebAssembly.compile(bytes));
  const reading =
    source instanceof File ? source.arrayBuffer().then((bytes) => new Uint8Array(bytes)) : readAsset(source);
  const [module, weights] = await Promise.all([engine, reading]);
  const setup = { module, weights, backend: "auto" as const };
  // Typing has a worker of its own, so that it never waits behind a batch.
  const typing = new Pool(spawn, setup, 1);
  const batches = new Pool(spawn, setup, defaultWorkers());
  await typing.start(1);
  return {
    version: typing.description.version,
    ontology: typing.description.ontology,
    workers: batches.size,
    get backend() {
      return (batches.description ?? typing.description).backend;
    },
    label: (texts: string[], batch: boolean) => labelBatch(batch ? batches : typing, texts, false),
    close() {
      typing.close();
      batches.close();
    },
  };
}
