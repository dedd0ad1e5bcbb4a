/** A plain static host on this machine only, for `./build.sh serve`, the tests and the benchmarks. */

import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { extname, join, normalize } from "node:path";

const TYPES: Record<string, string> = {
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript",
  ".mjs": "text/javascript",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
  ".webmanifest": "application/manifest+json",
};

/** Port 0 stands for any free one. */
export async function serve(root: string, port = 0) {
  const server = createServer(async (request, response) => {
    try {
      const path = normalize(decodeURIComponent(new URL(request.url ?? "", "http://host").pathname));
      const file = join(root, path, path.endsWith("/") ? "index.html" : "");
      const content = await readFile(file);
      response.writeHead(200, { "content-type": TYPES[extname(file)] ?? "application/octet-stream" }).end(content);
    } catch {
      response.writeHead(404).end("Not found");
    }
  });
  await new Promise<void>((resolve, reject) => server.on("error", reject).listen(port, "127.0.0.1", resolve));
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
  return { server, url, close: () => server.close().closeAllConnections() };
}

if (import.meta.main) {
  const wanted = process.env.PORT;
  const { url } = await serve("dist", Number(wanted ?? 8080)).catch((error) => {
    if (wanted || error.code !== "EADDRINUSE") throw error;
    return serve("dist");
  });
  console.log(`radlabel is at ${url} (Ctrl+C stops it)`);
}
