// What it means for two back ends to give the same answer.

/** With these flags Chromium has a WebGPU adapter even where there is no GPU. */
export const SOFTWARE_ADAPTER = ["--enable-unsafe-webgpu"];

/** All of a result but its scores, which floats round differently, and its offsets, which count different units. */
export function outline({ out_of_scope, findings, segments, entities }) {
  const kept = (key, value) => (["score", "start", "end"].includes(key) ? undefined : value);
  return JSON.stringify({ out_of_scope, findings, segments, entities }, kept);
}
