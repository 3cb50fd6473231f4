// Prints the page's size and its time to a first result, and renews the README's picture.
// Usage: measure.js BUILD
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { start } from "./browser.js";

const folder = join(process.argv[2], "playground");
const sizes = readdirSync(folder).map((name) => gzipSync(readFileSync(join(folder, name))).length);
console.log(`${sizes.reduce((all, size) => all + size)} bytes gzipped`);

const { browser, origin } = await start(folder);
const times = [];
for (let i = 0; i < 9; i++) {
  // Each context begins with an empty cache.
  const page = await browser.newPage({ viewport: { width: 1280, height: 680 } });
  await page.addInitScript(() => {
    new MutationObserver(() => {
      if (document.querySelector("#parse-out svg")) window.shownAt ??= performance.now();
    }).observe(document, { childList: true, subtree: true });
  });
  await page.goto(origin);
  await page.waitForSelector("#parse-out svg");
  times.push(Math.round(await page.evaluate(() => window.shownAt)));
  if (i === 8) {
    await page.selectOption("#menu", "tutorial-4");
    await page.waitForSelector("#problems .warning");
    await page.screenshot({
      path: fileURLToPath(new URL("../../doc/pictures/playground.png", import.meta.url)),
    });
  }
  await page.close();
}
console.log(`first result after ${times.sort((a, b) => a - b).join(", ")} ms`);
await browser.close();
