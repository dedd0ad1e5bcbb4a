/** Gives the bytes of the page's own files: from the single file's inside, or else from the cache or the host. */

import { cached, download } from "./cache.js";
import type { Asset, AssetName } from "./manifest.js";

declare const ASSETS: Record<AssetName, Asset>;

export const singleFile = document.documentElement.hasAttribute("data-single-file");

const parsed = new Promise((resolve) => document.addEventListener("DOMContentLoaded", resolve));

async function embedded(name: AssetName): Promise<Uint8Array<ArrayBuffer>> {
  // The page's script comes before the lazy files, which the browser may still be reading.
  if (ASSETS[name].lazy) await parsed;
  const binary = atob(document.getElementById(`asset-${name}`)?.textContent ?? "");
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < binary.length; i++) bytes[i] = binary.charCodeAt(i);
  return bytes;
}

export async function readAsset(name: AssetName): Promise<Uint8Array<ArrayBuffer>> {
  if (singleFile) return embedded(name);
  try {
    // There is no cache over plain HTTP, in some private windows, or on a full disk.
    const response = await Promise.resolve(ASSETS[name])
      .then(cached)
      .catch(() => download(ASSETS[name]));
    return new Uint8Array(await response.arrayBuffer());
  } catch (cause) {
    const advice = "Check the connection, or reload the page if a newer version has been published.";
    throw new Error(`The file ${ASSETS[name].url.split("?")[0]} could not be downloaded. ${advice}`, { cause });
  }
}

export function workOffline(): void {
  if (singleFile) return;
  // Where service workers are forbidden, the page still works online.
  navigator.serviceWorker?.register("service-worker.js").catch(() => {});
  // Whoever installs the app wants all of it offline.
  addEventListener("appinstalled", () => readAsset("es-entities").catch(() => {}));
}
