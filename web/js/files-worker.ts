/** The worker that reads and writes files. It runs the page's own wasm module: see `web/src/transfer/jobs.rs`. */

import { Export, Import, initSync, preview } from "#page";
import { serve } from "../../crates/wasm/js/thread.js";

let reading: Import;
let writing: Export;

const api = {
  open: (module: WebAssembly.Module) => void initSync({ module }),
  preview: (input: string, file: File) => preview(input, file),
  startImport(plan: string, files: File[]) {
    reading = new Import(plan, files);
  },
  readPage: () => reading.read_page(),
  startExport(plan: string) {
    writing = new Export(plan);
  },
  writePage: (entries: string) => writing.write_page(entries),
  finishExport: () => writing.finish(),
};

export type FilesApi = typeof api;

serve(api);
