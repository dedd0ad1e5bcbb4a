/** The copy of the app's own files that lets it start offline. It never holds anything of the user's. */

import type { Asset } from "./manifest.js";

/** Each folder of a host has a cache of its own. */
export function openCache(): Promise<Cache> {
  return caches.open(`radlabel ${new URL(".", location.href).pathname}`);
}

/** Rejects unless the file is whole and of this version. */
export async function download({ url, integrity }: Asset): Promise<Response> {
  const response = await fetch(url, { integrity });
  // A new response, as one that was redirected may not answer a navigation.
  return new Response(await response.blob(), {
    headers: { "content-type": response.headers.get("content-type") ?? "" },
  });
}

/** The page and the service worker both want each file on a first visit. The lock lets only one of them download it. */
export function cached(asset: Asset): Promise<Response> {
  return navigator.locks.request(`radlabel ${new URL(asset.url, location.href)}`, async () => {
    const cache = await openCache();
    const found = await cache.match(asset.url);
    if (found) return found;
    const response = await download(asset);
    await cache.put(asset.url, response.clone());
    return response;
  });
}
