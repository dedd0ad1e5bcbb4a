/** The files that the page loads, as `web/bundle.ts` finds them. */

export interface Asset {
  /** Relative to the page. It ends in a checksum, so that no cache mixes two versions. */
  url: string;
  integrity: string;
  /** Fetched only when it is wanted. */
  lazy: boolean;
}

export type AssetName = "page" | "engine" | "engine-strict" | "webgpu" | "chest" | "es-entities";
