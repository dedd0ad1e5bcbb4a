/** The package's entry. Every file is named by a literal `new URL(…, import.meta.url)`, which bundlers follow. */

import { gpuModule } from "./adapter.js";
import { defaultWorkers, labelBatch } from "./batch.js";
import { comparing } from "./comparing.js";
import { browserPort, nodePort, nodeThreads, type Port, readBytes } from "./platform.js";
import { Pool } from "./pool.js";
import { hasRelaxedSimd } from "./relaxed.js";
import { gather } from "./setup.js";
import type { Labeller, LoadOptions, Report } from "./types.js";

export type * from "./types.js";

function spawn(): Port {
  // Flags such as `--input-type` would be inherited, and keep a worker from starting.
  if (nodeThreads) return nodePort(new nodeThreads.Worker(new URL("./worker.js", import.meta.url), { execArgv: [] }));
  return browserPort(new Worker(new URL("./worker.js", import.meta.url), { type: "module" }));
}

function readEngine(): Promise<Uint8Array<ArrayBuffer>> {
  if (hasRelaxedSimd()) return readBytes(new URL("./engine.wasm", import.meta.url));
  return readBytes(new URL("./engine-strict.wasm", import.meta.url));
}

async function readWeights(model: NonNullable<LoadOptions["model"]>): Promise<Uint8Array> {
  if (model === "chest") return readBytes(new URL("./chest.gguf", import.meta.url));
  if (model === "es-entities") return readBytes(new URL("./es-entities.gguf", import.meta.url));
  if (typeof model === "string" || model instanceof URL) return readBytes(model);
  if (model instanceof Blob) return new Uint8Array(await model.arrayBuffer());
  // A copy, because workers that start later read these bytes, and the caller may have reused its own by then.
  if (model instanceof ArrayBuffer) return new Uint8Array(model.slice(0));
  if (model instanceof Uint8Array) return new Uint8Array(model);
  throw new TypeError('`model` must be "chest", "es-entities", or the URL, path or bytes of a .gguf file.');
}

/** Loads a model into workers. */
export async function load({ backend = "auto", workers, model = "chest" }: LoadOptions = {}): Promise<Labeller> {
  if (!["auto", "cpu", "webgpu"].includes(backend)) {
    throw new TypeError('`backend` must be "auto", "cpu" or "webgpu".');
  }
  if (workers !== undefined && !(Number.isInteger(workers) && workers >= 1 && workers <= 64)) {
    throw new RangeError("`workers` must be a whole number from 1 to 64.");
  }
  const gpu = () => gpuModule(backend, () => readBytes(new URL("./webgpu.wasm", import.meta.url)));
  const engine = readEngine().then((bytes) => WebAssembly.compile(bytes));
  const pool = new Pool(spawn, gather(engine, readWeights(model), backend, gpu), workers ?? defaultWorkers());
  await pool.start(workers ?? 1);
  if (backend === "auto") void gpu().then((module) => pool.offerGpu(module));
  return {
    version: pool.description.version,
    ontology: pool.description.ontology,
    get backend() {
      return pool.description.backend;
    },
    async label(given, options) {
      if (!Array.isArray(given)) throw new TypeError("`label` takes an array of strings.");
      const texts = [...given];
      const faulty = texts.findIndex((text) => typeof text !== "string");
      if (faulty >= 0) throw new TypeError(`\`label\` takes an array of strings, but item ${faulty} is none.`);
      const reports = await labelBatch(pool, texts, true, options);
      return reports.map((json, i): Report => ({ ...JSON.parse(json), id: String(i + 1), text: texts[i] }));
    },
    ...comparing(pool),
    close: () => pool.close(),
  };
}
