// Serves a folder on localhost, and starts headless Chromium. CHROMIUM names another program.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { chromium } from "playwright-core";

// Some hosts know no type for WebAssembly, so this one does not either.
const types = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css" };

export async function start(folder) {
  const server = createServer(async (request, response) => {
    const path = join(
      folder,
      new URL(request.url, "http://localhost").pathname.replace(/\/$/, "/index.html"),
    );
    const body = await readFile(path).catch(() => null);
    response.writeHead(body ? 200 : 404, {
      "content-type": types[extname(path)] ?? "application/octet-stream",
    });
    response.end(body);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  server.unref();
  const browser = await chromium.launch({
    executablePath:
      process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"]).toString().trim(),
    args: ["--disable-gpu", "--disable-quic"],
  });
  return { browser, origin: `http://127.0.0.1:${server.address().port}` };
}
