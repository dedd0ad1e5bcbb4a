// Sets up ONNX Runtime and ONNX Runtime Web in target/peers, and times their bare encoders at their best settings.

import { execFileSync, spawn } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { alternate, ROOT } from "../timing.js";

const FOLDER = join(ROOT, "target/peers");
const PYTHON = join(FOLDER, "python/bin/python");
const WEB = "onnxruntime-web@1.31.1";
const FORMS = ["plain", "fused"];
const BATCH_SIZES = [1, 4, 16];

const here = (name) => join(import.meta.dirname, name);

/** Does nothing unless the peers' recipe has changed since they were last set up. */
export function setUp() {
  const stamp = join(FOLDER, "recipe");
  const recipe = WEB + ["requirements.txt", "models.py"].map((name) => readFileSync(here(name), "utf8")).join();
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === recipe) return;
  const run = (program, ...args) => execFileSync(program, args, { stdio: ["ignore", 2, 2] });
  if (!existsSync(PYTHON)) run("python3", "-m", "venv", join(FOLDER, "python"));
  run(PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "-r", here("requirements.txt"));
  run("npm", "install", "--prefix", join(FOLDER, "web"), "--ignore-scripts", "--no-audit", WEB);
  run(PYTHON, here("models.py"), join(FOLDER, "models"));
  writeFileSync(stamp, recipe);
}

export function nativeRuntime() {
  const child = spawn(PYTHON, [here("native.py"), join(FOLDER, "models")], { stdio: ["pipe", "pipe", "inherit"] });
  const answers = createInterface(child.stdout)[Symbol.asyncIterator]();
  async function ask(request) {
    child.stdin.write(`${JSON.stringify(request)}\n`);
    const { done, value } = await answers.next();
    if (done) throw new Error("ONNX Runtime has stopped.");
    return JSON.parse(value);
  }
  return { tokenise: (texts) => ask({ texts }), encode: ask, [Symbol.dispose]: () => child.stdin.end() };
}

/** Runs in a page that is served from the repository's root. */
export async function encodeInPage({ model, batches }) {
  const ort = await import("/target/peers/web/node_modules/onnxruntime-web/dist/ort.wasm.bundle.min.mjs");
  ort.env.wasm.numThreads = 1;
  globalThis.sessions ??= {};
  const options = { executionProviders: ["wasm"], graphOptimizationLevel: "all" };
  sessions[model] ??= await ort.InferenceSession.create(`/target/peers/models/${model}.onnx`, options);
  const tensor = (type, rows) => new ort.Tensor(type, rows.flat(), [rows.length, rows[0].length]);
  const feed = (batch) => sessions[model].inputMetadata.map(({ name, type }) => [name, tensor(type, batch[name])]);
  const feeds = batches.map((batch) => Object.fromEntries(feed(batch)));
  await sessions[model].run(feeds.at(-1));
  const start = performance.now();
  for (const feed of feeds) await sessions[model].run(feed);
  return performance.now() - start;
}

/** `sorted` is in order of length, so that there is little padding. */
function batchesOf(sorted, size) {
  return Array.from({ length: Math.ceil(sorted.length / size) }, (_, index) => {
    const texts = sorted.slice(index * size, (index + 1) * size);
    const padded = (cell) => texts.map((ids) => texts.at(-1).map((_, i) => (i < ids.length ? cell(ids[i]) : 0)));
    return { input_ids: padded((id) => id), token_type_ids: padded(() => 0), attention_mask: padded(() => 1) };
  });
}

/** Tries each form of a peer at each batch size on reports of middling length, and keeps the fastest. */
export async function atItsBest(encode, peer, tokenised, rounds) {
  const sorted = tokenised.toSorted((a, b) => a.length - b.length);
  const pilot = sorted.slice(Math.max(0, (sorted.length >> 1) - 8)).slice(0, 16);
  const settings = FORMS.flatMap((form) => BATCH_SIZES.map((size) => ({ form, size })));
  const runOn = (texts, { form, size }) => encode({ model: `${peer}-${form}`, batches: batchesOf(texts, size) });
  const trials = settings.map((setting) => () => runOn(pilot, setting));
  const times = (await alternate(rounds, ...trials)).map((times) => Math.min(...times));
  const best = settings[times.indexOf(Math.min(...times))];
  return { setting: `${best.form}, batch ${best.size}`, run: () => runOn(sorted, best) };
}
