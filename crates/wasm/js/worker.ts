/** The worker that holds one copy of the model. */

import { compare, Engine, initSync, score, useRelaxedSimd } from "#engine";
import { Backend } from "./backend.js";
import type { Setup } from "./setup.js";
import { serve } from "./thread.js";
import type { BackendName, Ontology } from "./types.js";

export interface Description {
  version: string;
  ontology: Ontology;
  backend: BackendName;
}

let backend: Backend;

const api = {
  async open(setup: Setup): Promise<Description> {
    initSync({ module: setup.module });
    if (setup.relaxed) useRelaxedSimd();
    const engine = new Engine(setup.weights);
    backend = new Backend(engine, setup.weights, setup.backend);
    if (setup.gpu) await backend.offerGpu(setup.gpu);
    return { ...engine.describe(), backend: backend.name };
  },

  offerGpu: (module: WebAssembly.Module) => backend.offerGpu(module),

  async label(texts: string[], utf16: boolean) {
    return { reports: await backend.label(texts, utf16), backend: backend.name };
  },

  compare,
  score,
};

export type WorkerApi = typeof api;

serve(api);
