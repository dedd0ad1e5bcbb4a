/** Uses the installed npm package from the app in the given folder: in Node, with tsc, in a plain page and under Vite. */

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join, resolve } from "node:path";
import { chromium } from "playwright-core";
import { build, createServer } from "vite";
import { serve } from "../../web/serve.ts";

const LABEL = "pleural_effusion";
const app = process.argv[2];
const run = (program, ...args) => execFileSync(program, args, { cwd: app, encoding: "utf8" }).trim();

assert.equal(run(process.execPath, "label.ts"), LABEL);
console.log("ok: the npm package in Node");

const strictly = ["--noEmit", "--strict", "--target", "esnext", "--module", "nodenext"];
run(resolve("node_modules/.bin/tsc"), ...strictly, "label.ts");
console.log("ok: its TypeScript types");

const found = run("sh", "-c", "command -v chromium || command -v chromium-browser || command -v google-chrome || true");
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? found });

async function check(way, url) {
  const page = await browser.newPage();
  const requests = [];
  page.on("request", (request) => requests.push(request.url()));
  const failed = new Promise((_, reject) => page.on("pageerror", reject));
  const logged = page.waitForEvent("console", { predicate: (message) => message.type() === "log", timeout: 120_000 });
  await page.goto(url);
  assert.equal((await Promise.race([logged, failed])).text(), LABEL);
  assert.deepEqual(
    requests.filter((request) => new URL(request).origin !== new URL(url).origin),
    [],
  );
  await page.close();
  console.log(`ok: the npm package ${way}`);
}

await build({ root: app, logLevel: "error" });
const [plain, built] = [await serve(app), await serve(join(app, "dist"))];
const development = await createServer({ root: app, logLevel: "error", server: { host: "127.0.0.1", port: 0 } });
try {
  await development.listen();
  await check("in a plain page", `${plain.url}plain.html`);
  await check("built by Vite", built.url);
  await check("in Vite's development server", development.resolvedUrls.local[0]);
} finally {
  await Promise.all([browser.close(), development.close(), plain.close(), built.close()]);
}
