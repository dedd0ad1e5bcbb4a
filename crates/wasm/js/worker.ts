/** The worker that holds one copy of the model. */

import { Engine, initSync } from "#engine";
import { type Backend, openBackend } from "./backend.js";
import { serve } from "./thread.js";
import type { BackendName, Ontology } from "./types.js";

/** All that a worker needs. It fetches nothing itself, so that it also runs from a blob. */
export interface Setup {
  module: WebAssembly.Module;
  weights: Uint8Array;
  backend: BackendName | "auto";
}

export interface Description {
  version: string;
  ontology: Ontology;
  backend: BackendName;
}

let backend: Backend;

const api = {
  async open(setup: Setup): Promise<Description> {
    initSync({ module: setup.module });
    const engine = new Engine(setup.weights);
    backend = await openBackend(engine, setup.backend);
    return { ...engine.describe(), backend: backend.name };
  },

  async label(texts: string[], utf16: boolean) {
    return { reports: await backend.label(texts, utf16), backend: backend.name };
  },
};

export type WorkerApi = typeof api;

serve(api);
