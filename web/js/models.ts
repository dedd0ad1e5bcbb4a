/** Opens models for the page, on the package's own pool of workers. */

import { gpuModule } from "../../crates/wasm/js/adapter.js";
import { defaultWorkers, labelBatch } from "../../crates/wasm/js/batch.js";
import { browserPort } from "../../crates/wasm/js/platform.js";
import { Pool } from "../../crates/wasm/js/pool.js";
import { hasRelaxedSimd } from "../../crates/wasm/js/relaxed.js";
import { gather } from "../../crates/wasm/js/setup.js";
import { readAsset } from "./assets.js";
import { lull } from "./lull.js";

declare const MODEL_WORKER: string;

/** A worker from a blob needs no request, runs on `file://`, and is bound by the page's Content-Security-Policy. */
export function spawner(source: string) {
  const url = URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
  return () => browserPort(new Worker(url));
}

const spawn = spawner(MODEL_WORKER);
let engine: Promise<WebAssembly.Module> | undefined;

const asked = new URLSearchParams(location.search).get("backend");
const backend = asked === "cpu" || asked === "webgpu" ? asked : "auto";
let gpuRead: Promise<WebAssembly.Module | undefined> | undefined;
const gpu = () => (gpuRead ??= gpuModule(backend, () => readAsset("webgpu")));

export async function openModel(source: "chest" | "es-entities" | File) {
  const reading =
    source instanceof File ? source.arrayBuffer().then((bytes) => new Uint8Array(bytes)) : readAsset(source);
  engine ??= readAsset(hasRelaxedSimd() ? "engine" : "engine-strict").then((bytes) => WebAssembly.compile(bytes));
  // After a failed download, the next model tries again.
  engine.catch(() => (engine = undefined));
  const setup = gather(engine, reading, backend, gpu);
  // Typing has a worker of its own, so that it never waits behind a batch.
  const typing = new Pool(spawn, setup, 1);
  const batches = new Pool(spawn, setup, defaultWorkers());
  await typing.start(1);
  // Fetched with the page, and not with the first batch, so that no request tells the host what the user does.
  if (backend === "auto")
    void lull()
      .then(gpu)
      .then((module) => batches.offerGpu(module));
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
