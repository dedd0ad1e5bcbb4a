/** Starts the page without a network. A version takes over only when all its files are in the cache. */

import { download, inTurn, keep, openCache } from "./cache.js";
import type { Asset } from "./manifest.js";

declare const self: ServiceWorkerGlobalScope;
/** By path. */
declare const FILES: Record<string, Asset>;

const folder = new URL(".", location.href);

/** A lazy file is fetched too if the user has wanted an earlier version of it. */
async function fill(assets: Asset[]): Promise<void> {
  const cache = await openCache();
  for (const asset of assets) {
    const wanted = !asset.lazy || (await cache.match(asset.url, { ignoreSearch: true }));
    if (wanted && !(await cache.match(asset.url))) await keep(asset, await download(asset));
  }
}

async function install(): Promise<void> {
  const assets = Object.values(FILES);
  // The files that the page does not read come at once, so that the network is quiet when the user starts.
  await fill(assets.filter(({ url }) => !/\.(wasm|gguf)\?/.test(url)));
  await inTurn(() => fill(assets));
  // An open page has its code in memory, and its checksums keep it from loading a file of another version.
  await self.skipWaiting();
}

async function prune(): Promise<void> {
  const cache = await openCache();
  const current = new Set(Object.values(FILES).map((asset) => new URL(asset.url, folder).href));
  const stale = (await cache.keys()).filter((request) => !current.has(request.url));
  await Promise.all(stale.map((request) => cache.delete(request)));
}

self.addEventListener("install", (event) => event.waitUntil(install()));
self.addEventListener("activate", (event) => event.waitUntil(prune()));
self.addEventListener("fetch", (event) => {
  const { href, search } = new URL(event.request.url);
  // A URL with a checksum is the page's, which has already looked in the cache.
  if (!href.startsWith(folder.href) || (search && event.request.mode !== "navigate")) return;
  const asset = FILES[href.slice(folder.href.length).replace(/[?#].*/, "") || "index.html"];
  if (!asset || asset.lazy) return;
  event.respondWith(openCache().then(async (cache) => (await cache.match(asset.url)) ?? fetch(event.request)));
});
