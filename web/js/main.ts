/** Starts the page, and lends it what only JavaScript can do. `web/src/host.rs` is the other side. */

import init, { start } from "#page";
import { Thread } from "../../crates/wasm/js/thread.js";
import { readAsset, workOffline } from "./assets.js";
import { dropped, picked, save } from "./disk.js";
import type { FilesApi } from "./files-worker.js";
import { lull } from "./lull.js";
import { openModel, spawner } from "./models.js";
import { Store } from "./store.js";

declare const FILES_WORKER: string;

async function main(): Promise<void> {
  // The model loads while the page does.
  const chest = openModel("chest");
  const compiling = readAsset("page").then((bytes) => WebAssembly.compile(bytes));
  workOffline(Promise.allSettled([chest, compiling]).then(lull));
  // Whoever is given a model closes it, so this one is given only once.
  const unclaimed = [chest];
  const module = await compiling;
  await init({ module_or_path: module });
  const spawnFiles = spawner(FILES_WORKER);
  document.getElementById("loading")?.remove();
  start({
    openModel: (source: Parameters<typeof openModel>[0]) =>
      (source === "chest" && unclaimed.pop()) || openModel(source),
    /** One worker for each import or export, so that closing it cancels the job and frees its memory. */
    openFiles() {
      const thread = new Thread<FilesApi>(spawnFiles());
      thread.call("open", module).catch(() => {});
      return {
        call: (method: keyof FilesApi, args: Parameters<FilesApi[keyof FilesApi]>) => thread.call(method, ...args),
        close: () => thread.close(new Error("Cancelled.")),
      };
    },
    store: new Store(),
    dropped,
    picked,
    save,
    pause: (milliseconds: number) => new Promise((resolve) => setTimeout(resolve, milliseconds)),
  });
}

// A file that is dropped beside its target would replace the page, and all the work in it.
for (const type of ["dragover", "drop"] as const) {
  document.addEventListener(type, (event) => event.dataTransfer?.types.includes("Files") && event.preventDefault());
}

main().catch((error: Error) => {
  const old = error instanceof WebAssembly.CompileError || error instanceof TypeError;
  const local = location.protocol === "file:" && !old;
  let message = old ? "This browser is too old for radlabel, or forbids WebAssembly." : error.message;
  if (local) message = "This page needs a web server. To work from a folder or a USB stick, open radlabel.html.";
  document.getElementById("loading")?.replaceChildren(message);
});
