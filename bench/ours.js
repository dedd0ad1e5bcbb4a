// radlabel as the benchmarks drive it: the command line, and the JS package in Chromium.

import { execFileSync } from "node:child_process";
import { closeSync, mkdtempDisposableSync, openSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { launchChromium } from "../tests/browser/browsers.js";
import { serve } from "../web/serve.ts";
import { ROOT } from "./timing.js";

const BINARY = process.env.RADLABEL ?? join(ROOT, "target/release/radlabel");

/** `run` takes a subcommand and its arguments, with an array of texts for each file. Its time includes starting. */
export function commandLine() {
  const folder = mkdtempDisposableSync(join(tmpdir(), "radlabel-"));
  const output = join(folder.path, "out.jsonl");
  function file(texts, name) {
    const path = join(folder.path, `${name}.jsonl`);
    writeFileSync(path, texts.map((text, i) => `${JSON.stringify({ id: String(i + 1), text })}\n`).join(""));
    return path;
  }
  return {
    file,
    run(...given) {
      const args = given.map((arg, index) => (Array.isArray(arg) ? file(arg, index) : String(arg)));
      using results = new DisposableStack();
      const descriptor = results.adopt(openSync(output, "w"), closeSync);
      const start = performance.now();
      const format = args[0] === "score" ? ["--json"] : ["--format", "jsonl"];
      execFileSync(BINARY, [...args, ...format], { stdio: ["ignore", descriptor, "pipe"] });
      return performance.now() - start;
    },
    results: () => readFileSync(output, "utf8").split("\n").filter(Boolean).map(JSON.parse),
    [Symbol.dispose]: folder.remove,
  };
}

/** Chromium, and a host that serves the repository. */
export async function chromium(flags = []) {
  const [host, browser] = await Promise.all([serve(ROOT), launchChromium(flags)]);
  async function open(path = "tests/browser/plain.html") {
    const page = await browser.newPage();
    page.setDefaultTimeout(0);
    await page.goto(host.url + path);
    return page;
  }
  return {
    open,
    /** The JS package, loaded in a page of its own. */
    async load(options) {
      const page = await open();
      await page.evaluate(async (options) => {
        globalThis.labeller = await (await import("/dist/pkg/radlabel.js")).load(options);
      }, options);
      async function time(json) {
        const [method, ...args] = JSON.parse(json);
        const start = performance.now();
        globalThis.reports = await labeller[method](...args);
        return performance.now() - start;
      }
      // As one string, because Playwright is slow to pass many values.
      const call = (...given) => page.evaluate(time, JSON.stringify(given));
      return {
        call,
        run: (texts) => call("label", texts),
        results: async () => JSON.parse(await page.evaluate(() => JSON.stringify(reports))),
        backend: () => page.evaluate(() => labeller.backend),
        [Symbol.asyncDispose]: () => page.close(),
      };
    },
    async [Symbol.asyncDispose]() {
      await browser.close();
      host.close();
    },
  };
}

/** The lines that bench/page.js prints for an archive of this many reports, as names and values. */
export function pageFigures(reports) {
  const printed = execFileSync(process.execPath, [join(ROOT, "bench/page.js"), reports], { encoding: "utf8" });
  return printed
    .matchAll(/^(.+?) {2,}(.+)$/gm)
    .map(([, name, value]) => [name, value])
    .toArray();
}
