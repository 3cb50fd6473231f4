// Drives the page in BUILD/playground. It prints `ok NAME` or `not ok NAME`.
// Usage: page.js BUILD [PART OF A NAME]
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { deflateSync, gzipSync } from "node:zlib";
import { start } from "./browser.js";

const [build, only = ""] = process.argv.slice(2);
const inTree = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
const { browser, origin } = await start(build);
const address = `${origin}/playground/`;

const sees = (page, selector, text) => page.locator(selector, { hasText: text }).first().waitFor();
const linkTo = (work) =>
  `${address}#work=${deflateSync(JSON.stringify(work)).toString("base64url")}`;
const tiny = (word) => `grammar g { rule s -> "${word}" }`;

async function write(page, text, editor = "#grammar") {
  await page.locator(`${editor} .cm-content`).focus();
  await page.keyboard.press("Control+a");
  await page.keyboard.insertText(text);
}

async function type(page, line) {
  await page.fill("#command", line);
  await page.keyboard.press("Enter");
}

async function test(name, body) {
  if (!name.includes(only)) return;
  const context = await browser.newContext();
  context.setDefaultTimeout(30_000);
  const faults = [];
  context.on("weberror", (error) => faults.push(error.error().message));
  context.on("request", (request) => request.url().includes(origin) || faults.push(request.url()));
  try {
    const page = await context.newPage();
    await page.goto(address);
    await sees(page, "#parse-out", "1 parse");
    await body(page, context);
    assert.deepEqual(faults, []);
    console.log(`ok page: ${name}`);
  } catch (error) {
    console.log(`not ok page: ${name}\n${error.stack.replace(/^/gm, "    ")}`);
  }
  await context.close();
}

await test("at most 3 MB gzipped", () => {
  const folder = join(build, "playground");
  const sizes = readdirSync(folder).map(
    (name) => gzipSync(readFileSync(join(folder, name))).length,
  );
  assert(sizes.reduce((all, size) => all + size) <= 3_000_000);
});

await test("trees, features, meanings, and why there is no parse", async (page) => {
  await page.selectOption("#menu", "tutorial-3");
  await sees(page, "#parse-out", "cat(x1), many(x1), sleep(x2, x1), well(x2)");
  await page.click("#parse-out text:text-is('np(x1)')");
  await sees(page, ".category", "np(x1)[num=pl]");
  await page.check("#features");
  await sees(page, "#parse-out svg", "n(x1)[num=pl]");
  await page.click("text=Generate from this");
  await sees(page, "#generate-out", "well the cats sleep");
  await page.click("#parse-tab");
  await page.fill("#parse", "the cats sleeps");
  await sees(page, "#parse-out", "needs num=pl, but 'sleeps' has num=sg");
});

await test("errors and warnings are marked in each format", async (page) => {
  await write(page, 'grammar g {\n  rule s -> "🦉" $missing\n}');
  assert.equal(await page.textContent("#grammar .cm-lintRange-error"), "missing");
  await write(page, 'grammar g {\n  rule s -> n[num=?n]\n  "a": n\n}');
  await sees(page, "#problems", "?n is used only once");
  await page.selectOption("#menu", "nltk");
  await write(page, "S -> 'a'\nNP[NUM=?n -> 'b'");
  await sees(page, "#problems .error", "line 2");
  await page.selectOption("#menu", "dcg");
  await write(page, "s --> [a].\n\ns --> [b]) .");
  await sees(page, "#problems .error", "line 3");
});

await test("ranking, the chart and translation", async (page) => {
  await page.selectOption("#menu", "tutorial-6");
  await sees(page, ".sentences > li:first-child", /perhaps the owls sleep well0\.67.*\+0\.337/);
  await page.selectOption("#menu", "tutorial-5");
  await sees(page, ".step", "take the word 'cat'");
  assert.equal(await page.locator(".chart tr:visible").count(), 2);
  await page.locator(".chart input").press("End");
  assert.equal(await page.locator(".chart tr:visible").count(), 13);
  await page.selectOption("#menu", "translation");
  await sees(page, "#translate-out", "I saw the duck");
});

await test("the library's grammars parse, paraphrase and translate", async (page) => {
  for (const name of ["dutch", "english"]) {
    await page.selectOption("#menu", name);
    await sees(page, "#grammar", new RegExp(name, "i"));
    await sees(page, "#parse-out h2", "parse");
    for (const view of ["generate", "translate"]) {
      await page.click(`#${view}-tab`);
      await page.waitForSelector(`#${view}-out .sentences li`);
    }
    await page.click("#generate-tab");
    await sees(page, "#generate-out", new RegExp(`\\(${name}/\\w+:\\d+\\)`));
    assert.doesNotMatch(await page.innerText("#problems"), /Warning/);
  }
});

await test("a counterexample leads to its line, by keyboard", async (page) => {
  await page.selectOption("#menu", "tutorial-4");
  await sees(page, ".totals", "Only: 2 of 3");
  assert.equal(await page.locator("#suite .cm-lint-marker-error").count(), 1);
  await page.locator("#check-out .card .chip").first().press("Enter");
  await sees(page, "#grammar .cm-activeLine", "rule after:");
  for (const _ of "rule after:   vp(?e, ?x)") await page.keyboard.press("ArrowRight");
  await page.keyboard.type("[num=?n]");
  await sees(page, ".totals", "Only: 3 of 3");
  await page.getByLabel("Bad: well the cats sleep").first().press("Enter");
  await sees(page, ".totals", "Only: 3 of 4");
});

await test("without a suite there are still sentences to judge", async (page) => {
  await page.click("#check-tab");
  await page.getByLabel("Bad: the owl hunt", { exact: true }).click();
  await sees(page, ".totals", "Only: 0 of 1");
});

await test("the REPL", async (page) => {
  await page.click("#repl-tab");
  await sees(page, "#log", "owls.vlot: 5 words");
  await type(page, '"hoots": v');
  await page.fill("#command", ":parse the owl hoo");
  await page.keyboard.press("Tab");
  await page.waitForFunction(() => document.getElementById("command").value.endsWith("hoots "));
  await page.keyboard.press("Enter");
  await sees(page, "#log", "(vp (v hoots))");
  await type(page, ":draw tree.svg 1");
  await sees(page, "#log button", "Download tree.svg");
  await type(page, 'run_program(["ls"])');
  await sees(page, "#log", "built without processes");
  await type(page, 'while true { print("again") }');
  await sees(page, "#log", "The rest is not shown");
  await page.click("#stop");
  await type(page, "6 * 7");
  await sees(page, "#log", /42\s*$/);
});

await test("an endless loop is stopped, also after a reload", async (page) => {
  await write(page, "while true { }");
  await page.click("#stop");
  await sees(page, "#parse-out", "Stopped");
  await page.reload();
  await page.waitForSelector("#stop");
  await write(page, tiny("the owl hunts"));
  await sees(page, "#parse-out", "1 parse");
});

await test("a grammar that runs out of memory or stack", async (page) => {
  await write(page, 'let all = ["x"]\nwhile true { push(all, all[-1] + all[-1]) }');
  await sees(page, "#problems", "the memory limit of 512 MB was reached");
  await write(
    page,
    'grammar g {\n rule s -> a(zero)\n rule a(next(?x)) -> a(?x)\n "the" | "owl" | "hunts": a(zero)\n}',
  );
  await sees(page, "#parse-out", "a term grew deeper than 1000 levels");
  await write(page, tiny("the owl hunts"));
  await sees(page, "#parse-out", "1 parse");
});

await test("work survives a reload and two tabs", async (page, context) => {
  const other = await context.newPage();
  await other.goto(address);
  await sees(other, "#parse-out", "1 parse");
  await write(page, tiny("first"));
  await sees(other, "#grammar", "first");
  await other.click("#new");
  await write(other, tiny("second"));
  await page.fill("#parse", "first");
  await Promise.all([page.reload(), other.reload()]);
  await sees(page, "#parse-out svg", "first");
  await sees(other, "#grammar", "second");
});

await test("files are opened and saved", async (page) => {
  const path = inTree("examples/assignment/submissions/b.fcfg");
  await page.setInputFiles("#picker", [inTree("examples/assignment/suite.txt"), path]);
  await sees(page, ".totals", "Only: 5 of 5");
  const [saved] = await Promise.all([page.waitForEvent("download"), page.click("#save")]);
  assert.equal(saved.suggestedFilename(), "b.fcfg");
  assert.equal(readFileSync(await saved.path(), "utf8"), readFileSync(path, "utf8"));
});

await test("a link carries work, and replaces none", async (page) => {
  await write(page, tiny("shared"));
  await page.fill("#parse", "shared");
  await page.click("#share");
  const link = await page.getByLabel("Link").inputValue();
  await write(page, tiny("unsaved"));
  await page.goto(link);
  await sees(page, "#parse-out svg", "shared");
  await page.goto(link.slice(0, -20));
  await sees(page, "#notice", "damaged");
  await page.selectOption("#menu", "tutorial-1");
  await sees(page, "#grammar", "unsaved");
});

await test("a link's grammar is confined, and its text stays text", async (page) => {
  const word = "</text><img/src=x/onerror=alert(1)>";
  await page.goto(linkTo({ name: word, grammar: tiny(word), parse: word, suite: word }));
  await sees(page, "#parse-out svg", word);
  await page.click("#check-tab");
  await sees(page, "#check-out", word);
  assert.equal(await page.locator("main img:not(.cm-widgetBuffer), header img").count(), 0);
  await page.goto(linkTo({ grammar: 'write_file("x", "y")' }));
  await sees(page, "#problems .error", "write_file");
  await page.goto(linkTo({ grammar: 'read_file("owls.vlot")' }));
  await sees(page, "#problems .error", "cannot read owls.vlot");
});

await test("an assignment's page has nothing hidden", async (page) => {
  const folder = mkdtempSync(join(tmpdir(), "assignment-"));
  const made = `playground-${basename(folder)}`;
  const make = () =>
    spawnSync(process.execPath, [inTree("playground/tools/bundle.js"), build, folder]);
  try {
    cpSync(inTree("examples/assignment"), folder, { recursive: true });
    assert.equal(make().status, 0);
    const all = readdirSync(join(build, made))
      .map((name) => readFileSync(join(build, made, name)))
      .join();
    const lines = (name) => readFileSync(join(folder, name), "utf8").split("\n");
    const open = ["suite.txt", "starter.fcfg"].flatMap(lines).join("\n");
    const hidden = ["hidden.txt", "reference.fcfg"]
      .flatMap(lines)
      .filter((line) => !open.includes(line));
    assert(hidden.length > 10);
    assert.deepEqual(
      hidden.filter((line) => all.includes(JSON.stringify(line).slice(1, -1))),
      [],
    );
    await page.goto(`${origin}/${made}/`);
    await sees(page, "#handout", "A singular noun needs a determiner");
    await sees(page, ".totals", "All: 1 of 6");
    cpSync(join(folder, "reference.fcfg"), join(folder, "starter.fcfg"));
    assert.match(make().stderr.toString(), /has all of reference.fcfg/);
  } finally {
    for (const path of [folder, join(build, made)]) rmSync(path, { recursive: true, force: true });
  }
});

await browser.close();
