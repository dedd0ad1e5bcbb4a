/** The copy of the app's own files that lets it start offline. It never holds anything of the user's. */

import type { Asset } from "./manifest.js";

/** Each folder of a host has a cache of its own. */
const name = () => `radlabel ${new URL(".", location.href).pathname}`;

export function openCache(): Promise<Cache> {
  return caches.open(name());
}

/** The page and the service worker both want the large files on a first visit. Taking turns, only one downloads them. */
export function inTurn(fill: () => Promise<unknown>): Promise<unknown> {
  return navigator.locks.request(name(), fill);
}

/** A file's bytes and media type. */
export interface Content {
  bytes: Uint8Array<ArrayBuffer>;
  type: string;
}

export async function contentOf(response: Response): Promise<Content> {
  return { bytes: new Uint8Array(await response.arrayBuffer()), type: response.headers.get("content-type") ?? "" };
}

/** Rejects unless the file is whole and of this version. */
export async function download({ url, integrity }: Asset): Promise<Content> {
  return contentOf(await fetch(url, { integrity }));
}

export async function keep({ url }: Asset, { bytes, type }: Content): Promise<void> {
  // A new response, as one that was redirected may not answer a navigation.
  await (await openCache()).put(url, new Response(bytes, { headers: { "content-type": type } }));
}
