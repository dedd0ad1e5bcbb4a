// A report's result is the same natively and in both forms of wasm, in any batch and place, on any number of workers.

import assert from "node:assert/strict";
import { test } from "node:test";
import { readTexts } from "../../bench/reports.js";
import { load } from "../../dist/pkg/radlabel.js";
import { outline } from "./agreement.js";
import { labelByCli } from "./site.js";

const withoutId = (report) => ({ ...report, id: "" });

for (const model of ["chest", "es-entities"]) {
  const texts = readTexts(undefined, model);
  async function labeller(t, workers) {
    const loaded = await load({ model, workers, backend: "cpu" });
    t.after(loaded.close);
    return async (texts) => (await loaded.label(texts)).map(withoutId);
  }

  test(`${model}: wasm gives the command line's result for every held-out report`, async (t) => {
    const native = labelByCli(texts, "--model", model, "--threads", "1");
    assert.deepEqual((await (await labeller(t, 1))(texts)).map(outline), native.map(outline));
    const reversed = labelByCli(texts.toReversed(), "--model", model, "--threads", "3");
    assert.deepEqual(reversed.toReversed().map(withoutId), native.map(withoutId));
  });

  test(`${model}: neither batch, place, workers nor relaxed SIMD changes a score`, async (t) => {
    const some = texts.slice(0, 40);
    const [one, three] = [await labeller(t, 1), await labeller(t, 3)];
    const expected = await one(some);
    assert.deepEqual((await three(some.toReversed())).toReversed(), expected);
    assert.deepEqual((await Promise.all(some.map((text) => one([text])))).flat(), expected);
    t.mock.method(WebAssembly, "validate", () => false);
    assert.deepEqual(await (await labeller(t, 1))(some), expected);
  });
}
