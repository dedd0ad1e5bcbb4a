/** Gives the bytes of the page's own files: from the single file's inside, or else from the cache or the host. */

import { type Content, contentOf, download, inTurn, keep, openCache } from "./cache.js";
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

/** Settles when the page is ready for its user. Writing to the cache before that would hold it up. */
const ready = Promise.withResolvers<unknown>();
const keeping: Promise<void>[] = [];

/** There is no cache over plain HTTP, in some private windows, or on a full disk, and the page works without one. */
async function fromCache({ url }: Asset): Promise<Content> {
  const found = await (await openCache()).match(url);
  if (!found) throw new Error("It is not in the cache.");
  return contentOf(found);
}

async function fromHost(asset: Asset): Promise<Content> {
  const content = await download(asset);
  keeping.push(ready.promise.then(() => keep(asset, content)).catch(() => {}));
  return content;
}

export async function readAsset(name: AssetName): Promise<Uint8Array<ArrayBuffer>> {
  if (singleFile) return embedded(name);
  // A first visit has no service worker, and would only lose time by opening an empty cache.
  const [first, second] = navigator.serviceWorker?.controller ? [fromCache, fromHost] : [fromHost, fromCache];
  try {
    return (await first(ASSETS[name]).catch(() => second(ASSETS[name]))).bytes;
  } catch (cause) {
    const advice = "Check the connection, or reload the page if a newer version has been published.";
    throw new Error(`The file ${ASSETS[name].url.split("?")[0]} could not be downloaded. ${advice}`, { cause });
  }
}

/** The page's downloads go into the cache once `settled` has. */
export function workOffline(settled: Promise<unknown>): void {
  ready.resolve(settled);
  // Where service workers are missing or forbidden, the page still works online.
  if (singleFile || !navigator.serviceWorker) return;
  inTurn(() => settled.then(() => Promise.all(keeping))).catch(() => {});
  navigator.serviceWorker.register("service-worker.js").catch(() => {});
  // Whoever installs the app wants all of it offline.
  addEventListener("appinstalled", () => readAsset("es-entities").catch(() => {}));
}
