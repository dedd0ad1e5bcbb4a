/** Relaxed SIMD makes the engine faster, and changes no result. Browsers that lack it get `engine-strict.wasm`. */

/** A module whose one function uses `i8x16.relaxed_swizzle`. */
const PROBE = "AGFzbQEAAAABBQFgAAF7AwIBAAoPAQ0AQQH9D0EC/Q/9gAIL";

export function hasRelaxedSimd(): boolean {
  return WebAssembly.validate(Uint8Array.from(atob(PROBE), (byte) => byte.charCodeAt(0)));
}
