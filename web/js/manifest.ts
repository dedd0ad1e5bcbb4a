/** The files that the page loads, as `web/bundle.ts` finds them. */

export interface Asset {
  /** Relative to the page. It ends in a checksum, so that no cache mixes two versions. */
  url: string;
  integrity: string;
  /** Fetched only when it is wanted. */
  lazy: boolean;
}

export type AssetName = "page" | "engine" | "chest" | "es-entities";
