// Runs the engine, which has a folder in memory and no way to the network or the page's storage.
import start, { type Program } from "engine";
import type { Files, FromWorker, ToWorker } from "./protocol";

// An endless loop that prints must not flood the page.
const mostWrites = 3000;
const mostCharacters = 300_000;
// WebAssembly never gives memory back, so a worker that has grown is worth replacing.
const spentBytes = 256 << 20;

const post = (message: FromWorker) => postMessage(message);
let engine: Promise<Program>;
let writes = 0;
let characters = 0;

function relay(isMessage: boolean, text: string) {
  if (characters > mostCharacters) return;
  const room = ++writes > mostWrites ? 0 : mostCharacters - characters;
  characters += room === 0 ? Infinity : text.length;
  post({ printed: text.slice(0, room), isMessage });
  if (characters > mostCharacters)
    post({ printed: "\n(The rest is not shown.)\n", isMessage: true });
}

async function open(program: WebAssembly.Module) {
  const made = await start({
    relay,
    stdin: () => null,
    instantiateWasm(imports, use) {
      WebAssembly.instantiate(program, imports).then(use, reportError);
      return {};
    },
  });
  made.FS.mkdir("/work");
  made.FS.chdir("/work");
  return made;
}

// Files that the page has seen get the time 1.
function newFiles({ FS }: Program) {
  const found: Record<string, Uint8Array> = Object.create(null);
  for (const name of FS.readdir(".")) {
    const { mode, mtime } = FS.stat(name);
    if (FS.isFile(mode) && mtime.getTime() > 1) found[name] = FS.readFile(name);
    if (FS.isFile(mode)) FS.utime(name, 1, 1);
  }
  return found;
}

function serve(program: Program, request: string, files: Files) {
  writes = characters = 0;
  for (const [name, data] of Object.entries(files)) {
    program.FS.writeFile(name, data);
    program.FS.utime(name, 1, 1);
  }
  const text = program.allocateUTF8(request);
  const address = program._engine_answer(text);
  program._free(text);
  const answer = address === 0 ? null : program.UTF8ToString(address);
  post({ answer, written: newFiles(program), isSpent: program.HEAPU8.length > spentBytes });
}

self.onmessage = ({ data }: MessageEvent<ToWorker>) => {
  if ("program" in data) engine = open(data.program);
  else engine.then((program) => serve(program, data.request, data.files)).catch(reportError);
};
