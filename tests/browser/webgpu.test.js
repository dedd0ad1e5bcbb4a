// WebGPU, on Chromium's software adapter where there is no GPU: its results, its choice, and its failures.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { outline, SOFTWARE_ADAPTER } from "./agreement.js";
import { launchChromium } from "./browsers.js";
import { CHEST, SPANISH } from "./reports.js";
import { browser as browserWithoutGpu, DIST, eventually, host, marks, modelLoaded, PAGE, reportBox } from "./site.js";

const browser = await launchChromium(SOFTWARE_ADAPTER);
after(() => browser.close());

const TEXTS = [...CHEST.slice(0, 3), "", "No pneumothorax."];
const numbered = (count) => Array.from({ length: count }, (_, i) => `Study ${i}. ${CHEST[i % 3]}`);

// What follows runs in the page and its workers before their own code, and stands in for a kind of device.

function adapterIsSoftware(software) {
  Object.defineProperty(GPUAdapterInfo.prototype, "isFallbackAdapter", { value: software });
}

function deviceIsLost(atSubmission) {
  const [{ requestDevice }, { submit }] = [GPUAdapter.prototype, GPUQueue.prototype];
  let [device, submissions] = [undefined, 0];
  GPUAdapter.prototype.requestDevice = async function (options) {
    device = await requestDevice.call(this, options);
    return device;
  };
  GPUQueue.prototype.submit = function (commands) {
    submit.call(this, commands);
    if (++submissions === atSubmission) device.destroy();
  };
}

function shadersChange(from, to) {
  const { createShaderModule } = GPUDevice.prototype;
  GPUDevice.prototype.createShaderModule = function ({ code }) {
    return createShaderModule.call(this, { code: code.replace(from, to) });
  };
}

/** The worker's clock ticks only when it is read, and by `ticks` for each submission. So no test depends on speed. */
function gpuTakes(ticks) {
  const { submit } = GPUQueue.prototype;
  let now = 0;
  Object.assign(globalThis, { submissions: 0 });
  performance.now = () => ++now;
  GPUQueue.prototype.submit = function (commands) {
    submit.call(this, commands);
    now += ticks;
    submissions++;
  };
}

/** Loads the package with one worker. `device` is a list of the functions above, each with its arguments. */
async function load(t, options, device = [], from = browser) {
  const page = await from.newPage();
  t.after(() => page.close());
  const [script, files] = [device.map(([run, ...args]) => `(${run})(...${JSON.stringify(args)});`).join("\n"), []];
  await page.addInitScript(script);
  await page.route("**/worker.js", async (route) => {
    const response = await route.fetch();
    await route.fulfill({ response, body: `${script}\n${await response.text()}` });
  });
  page.on("request", (request) => files.push(request.url().split("/").at(-1)));
  await page.goto(`${host.url}tests/browser/plain.html`);
  await page.evaluate(async (options) => {
    window.labeller = await (await import("/dist/pkg/radlabel.js")).load({ workers: 1, ...options });
  }, options);
  return {
    files,
    label: (texts) => page.evaluate((texts) => labeller.label(texts), texts),
    backend: () => page.evaluate(() => labeller.backend),
    submissions: () => page.workers()[0].evaluate(() => submissions),
  };
}

const onCpu = async (t, texts, model) => (await load(t, { backend: "cpu", model })).label(texts);

test("it gives the CPU's results, whatever the batch", async (t) => {
  // The last text needs two windows.
  const texts = [...TEXTS, CHEST[3].slice(0, 1000)];
  const gpu = await load(t, { backend: "webgpu" });
  const reports = await gpu.label(texts);
  assert.deepEqual(reports.map(outline), (await onCpu(t, texts)).map(outline));
  assert.deepEqual((await gpu.label([texts[2]]))[0].segments, reports[2].segments);
  await assert.rejects(gpu.label(["long ".repeat(300_000)]), /limit/);
  assert.equal(await gpu.backend(), "webgpu");
});

test("it runs a model of entities", async (t) => {
  const gpu = await load(t, { backend: "webgpu", model: "es-entities" });
  assert.deepEqual(await gpu.label([SPANISH]), await onCpu(t, [SPANISH], "es-entities"));
  assert.equal(await gpu.backend(), "webgpu");
});

test("when the device is lost midway, the CPU finishes the work", async (t) => {
  // The first submission is the probe.
  const gpu = await load(t, { backend: "webgpu" }, [[deviceIsLost, 3]]);
  await gpu.label([CHEST[0]]);
  assert.equal(await gpu.backend(), "webgpu");
  assert.deepEqual([await gpu.label(TEXTS), await gpu.backend()], [await onCpu(t, TEXTS), "cpu"]);
  assert.equal((await gpu.label(numbered(3))).length, 3);
});

for (const [fault, device] of Object.entries({
  "is lost during the probe": [deviceIsLost, 1],
  "computes wrongly": [shadersChange, "value = gelu(value)", "value = max(value, 0)"],
  "cannot compile a shader": [shadersChange, "packed_4x8_integer_dot_product", "something_newer"],
})) {
  test(`a device that ${fault} is not used`, async (t) => {
    const gpu = await load(t, { backend: "webgpu" }, [device]);
    assert.deepEqual([await gpu.backend(), await gpu.label(TEXTS)], ["cpu", await onCpu(t, TEXTS)]);
  });
}

test("without a GPU, or with the CPU chosen, the module is not downloaded", async (t) => {
  const adapterIsMissing = () => Object.assign(GPU.prototype, { requestAdapter: async () => null });
  for (const ours of [
    await load(t, { backend: "webgpu" }, [[adapterIsMissing]], browserWithoutGpu),
    await load(t, { backend: "auto" }, [[adapterIsSoftware, true]]),
    await load(t, { backend: "cpu" }, [[adapterIsSoftware, false]]),
  ]) {
    assert.equal((await ours.label(TEXTS)).length, TEXTS.length);
    assert.deepEqual([await ours.backend(), ours.files.includes("webgpu.wasm")], ["cpu", false]);
  }
});

for (const [pace, ticks, chosen] of [
  ["faster", -0.9, "webgpu"],
  ["slower", 10, "cpu"],
]) {
  test(`"auto" tries the GPU only on a large job, and then runs on ${chosen} if it is ${pace}`, async (t) => {
    const auto = await load(t, {}, [
      [adapterIsSoftware, false],
      [gpuTakes, ticks],
    ]);
    await auto.label(TEXTS);
    assert.deepEqual([await auto.backend(), await auto.submissions()], ["cpu", 0]);
    // Spaces make a chunk large without making the software adapter slow.
    const large = TEXTS.map((text) => text.padEnd(2000));
    const expected = (await onCpu(t, large)).map(outline);
    await eventually(async () => {
      assert.deepEqual((await auto.label(large)).map(outline), expected);
      return (await auto.submissions()) > 1;
    }, true);
    assert.equal(await auto.backend(), chosen);
  });
}

for (const url of [PAGE, `file://${DIST}/radlabel.html`]) {
  test(`the page shows that WebGPU runs, with no request once loaded (${url.split(":")[0]})`, async (t) => {
    const page = await browser.newPage({ serviceWorkers: "block" });
    t.after(() => page.close());
    page.setDefaultTimeout(120_000);
    await page.goto(`${url}?backend=webgpu`);
    await modelLoaded(page, / on WebGPU/);
    const requests = [];
    page.on("request", (request) => requests.push(request.url()));
    await reportBox(page).fill("No pneumothorax.");
    await eventually(() => marks(page), ["No pneumothorax."]);
    assert.match(await page.locator("#engine").textContent(), / on WebGPU/);
    assert.deepEqual(requests, []);
  });
}
