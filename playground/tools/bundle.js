// Writes the page's static files: `bundle.js BUILD` to BUILD/playground, and
// `bundle.js BUILD ASSIGNMENT` to BUILD/playground-NAME, with that assignment in it.
import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { basename, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { readAssignment } from "./assignment.js";
import { examples } from "./examples.js";

const root = fileURLToPath(new URL("..", import.meta.url));
const read = (...parts) => readFileSync(join(...parts), "utf8");

/** The notices of all that the page has from others. */
function licences(folder, bundled) {
  const packages = new Set(
    bundled.map((path) => path.match(/node_modules\/((@[^/]+\/)?[^/]+)/)?.[1]),
  );
  const libraries = join(folder, "wasm/libraries/licences");
  const notices = [
    ["vlot", join(root, "../LICENSE")],
    ["Emscripten", "/usr/share/doc/emscripten/copyright"],
    ...readdirSync(libraries).map((name) => [name, join(libraries, name)]),
    ...[...packages]
      .filter(Boolean)
      .map((name) => [name, join(root, "node_modules", name, "LICENSE")]),
  ];
  return notices
    .filter(([, path]) => existsSync(path))
    .map(([name, path]) => `==== ${name}\n\n${read(path)}`)
    .join("\n");
}

async function write(folder, assignmentFolder) {
  const assignment = assignmentFolder && readAssignment(assignmentFolder);
  const out = join(
    folder,
    assignment ? `playground-${basename(resolve(assignmentFolder))}` : "playground",
  );
  if (existsSync(out) && readdirSync(out).length > 0 && !existsSync(join(out, "engine.wasm"))) {
    throw new Error(`${out} is in the way; build in a folder of its own, as ./quickstart does`);
  }
  rmSync(out, { recursive: true, force: true });
  mkdirSync(out);
  cpSync(join(folder, "wasm/engine.wasm"), join(out, "engine.wasm"));
  const { metafile } = await build({
    entryPoints: ["main.ts", "worker.ts", "style.css"].map((name) => join(root, "page", name)),
    alias: { engine: join(folder, "wasm/engine.js") },
    outdir: out,
    bundle: true,
    minify: true,
    metafile: true,
    target: "es2022",
  });
  const parts = {
    title: assignment?.title ?? "vlot playground",
    handout: assignment?.handout ?? "",
    examples: JSON.stringify(assignment ? [assignment.example, ...examples] : examples).replaceAll(
      "<",
      "\\u003c",
    ),
  };
  writeFileSync(
    join(out, "index.html"),
    read(root, "page/index.html").replace(/<!--(\w+)-->/g, (_, name) => parts[name]),
  );
  writeFileSync(join(out, "licences.txt"), licences(folder, Object.keys(metafile.inputs)));
  if (assignment) console.log(`From the assignment it has only ${assignment.used.join(", ")}.`);
}

await write(resolve(process.argv[2]), process.argv[3]).catch((error) => {
  console.error(`vlot: ${error.message}`);
  process.exit(2);
});
