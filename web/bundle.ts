/** Assembles dist/ from the wasm modules that build.sh has made: the npm package, the web app and the single file. */

import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { cpSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { type BuildOptions, build } from "esbuild";
import type { Asset, AssetName } from "./js/manifest.js";

const BINDINGS = "target/wasm/bindgen";
/** dist/ is replaced only once its successor is whole. */
const OUT = "target/wasm/dist";

/** The page's files, by their place in dist/. */
const PATHS: Record<AssetName, string> = {
  page: "page.wasm",
  engine: "pkg/engine.wasm",
  "engine-strict": "pkg/engine-strict.wasm",
  webgpu: "pkg/webgpu.wasm",
  chest: "pkg/chest.gguf",
  "es-entities": "pkg/es-entities.gguf",
};
const LAZY = [PATHS["engine-strict"], PATHS.webgpu, PATHS["es-entities"]];

const read = (path: string) => readFileSync(`${OUT}/${path}`);
const write = (path: string, content: string) => writeFileSync(`${OUT}/${path}`, content);
const sha256 = (content: Buffer | string) => createHash("sha256").update(content).digest();
const integrity = (content: Buffer | string) => `sha256-${sha256(content).toString("base64")}`;

function asset(path: string): Asset {
  const content = read(path);
  const url = `${path}?v=${sha256(content).toString("hex", 0, 6)}`;
  return { url, integrity: integrity(content), lazy: LAZY.includes(path) };
}

/** `constants` are the names that the entry declares without defining them. */
async function bundle(entry: string, constants: object = {}, options: BuildOptions = {}): Promise<string> {
  const define = Object.fromEntries(Object.entries(constants).map(([name, value]) => [name, JSON.stringify(value)]));
  const defaults = {
    bundle: true,
    minify: true,
    format: "iife",
    loader: { ".svg": "dataurl", ".woff2": "dataurl" },
  } as const;
  const { outputFiles } = await build({ ...defaults, ...options, entryPoints: [entry], define, write: false });
  return outputFiles.map((file) => file.text).join("");
}

async function writePackage(): Promise<void> {
  for (const name of ["radlabel", "worker"]) {
    write(`pkg/${name}.js`, await bundle(`crates/wasm/js/${name}.ts`, {}, { format: "esm", minify: false }));
  }
  for (const name of ["engine", "engine-strict", "webgpu"] as const)
    cpSync(`${BINDINGS}/${name}_bg.wasm`, `${OUT}/${PATHS[name]}`);
  for (const model of ["chest", "es-entities"] as const)
    cpSync(`crates/${model}/${model}.gguf`, `${OUT}/${PATHS[model]}`);
  cpSync("LICENSE", `${OUT}/pkg/LICENSE`);
  cpSync("docs/javascript.md", `${OUT}/pkg/README.md`);
  execFileSync("node_modules/.bin/tsc", ["-p", "crates/wasm", "--outDir", `${OUT}/pkg/types`], { stdio: "inherit" });
  const internal = readdirSync(`${OUT}/pkg/types`).filter((name) => !["radlabel.d.ts", "types.d.ts"].includes(name));
  for (const name of internal) rmSync(`${OUT}/pkg/types/${name}`);
  const version = readFileSync("Cargo.toml", "utf8").match(/^version = "(.+)"/m)?.[1];
  const manifest = JSON.parse(readFileSync("crates/wasm/npm.json", "utf8"));
  write("pkg/package.json", `${JSON.stringify({ name: manifest.name, version, ...manifest }, null, 2)}\n`);
}

/** The script and the style are inside the page, so it always has the two that were built with it. */
function page(script: string, style: string, singleFile: boolean): string {
  const own = singleFile ? "" : " 'self'";
  const policy = [
    "default-src 'none'",
    `script-src '${integrity(script)}' 'wasm-unsafe-eval'`,
    `style-src '${integrity(style)}'`,
    "style-src-attr 'unsafe-inline'",
    "font-src data:",
    `img-src data: blob:${own}`,
    `worker-src blob:${own}`,
    ...(singleFile ? [] : ["connect-src 'self'", "manifest-src 'self'"]),
    "base-uri 'none'",
    "form-action 'none'",
  ];
  const embed = (lazy: boolean) =>
    Object.entries(singleFile ? PATHS : {})
      .filter(([, path]) => LAZY.includes(path) === lazy)
      .map(([name, path]) => `<script type="text/plain" id="asset-${name}">${read(path).toString("base64")}</script>`);
  const parts: Record<string, string[]> = {
    policy: [`<meta http-equiv="Content-Security-Policy" content="${policy.join("; ")}">`],
    head: [
      `<link rel="icon" href="data:image/svg+xml;base64,${read("icon.svg").toString("base64")}">`,
      singleFile ? "" : '<link rel="manifest" href="manifest.webmanifest">',
      `<style>${style}</style>`,
      `<!--\nThe typeface is Inter.\n${readFileSync("node_modules/@fontsource-variable/inter/LICENSE", "utf8")}-->`,
    ],
    body: [...embed(false), `<script>${script}</script>`, ...embed(true)],
  };
  return readFileSync("static/index.html", "utf8")
    .replace("<html", singleFile ? "<html data-single-file" : "<html")
    .replace(/<!-- (\w+) -->/g, (_, name) => parts[name]?.join("\n") ?? "");
}

async function writeApp(): Promise<void> {
  const loose = ["icon.svg", "manifest.webmanifest"];
  for (const path of loose) cpSync(`static/${path}`, `${OUT}/${path}`);
  cpSync(`${BINDINGS}/page_bg.wasm`, `${OUT}/${PATHS.page}`);
  const script = await bundle("web/js/main.ts", {
    ASSETS: Object.fromEntries(Object.entries(PATHS).map(([name, path]) => [name, asset(path)])),
    MODEL_WORKER: await bundle("crates/wasm/js/worker.ts"),
    FILES_WORKER: await bundle("web/js/files-worker.ts"),
  });
  const style = await bundle("static/css/index.css");
  write("index.html", page(script, style, false));
  write("radlabel.html", page(script, style, true));
  const files = ["index.html", ...loose, ...Object.values(PATHS)].map((path) => [path, asset(path)]);
  write("service-worker.js", await bundle("web/js/service-worker.ts", { FILES: Object.fromEntries(files) }));
}

rmSync(OUT, { recursive: true, force: true });
mkdirSync(`${OUT}/pkg`, { recursive: true });
await writePackage();
await writeApp();
rmSync("dist", { recursive: true, force: true });
renameSync(OUT, "dist");
