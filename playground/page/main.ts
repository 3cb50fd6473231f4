// The page: which work is open, and what its controls do.
import { byId, download, fill, h } from "./dom";
import { Editor } from "./editor";
import { fromLink, linkMark, toLink } from "./link";
import type { Example, Work } from "./protocol";
import { Repl } from "./repl";
import { Results } from "./results";
import * as store from "./store";
import { languageOf, suiteLanguage } from "./syntax";

const pauseMilliseconds = 200;
const largestFile = 20 << 20;
const grammarName = /\.(vlot|[fp]?cfg|gr|pl|pro|dcg|scfg)$/i;
const examples: Example[] = JSON.parse(byId("examples").textContent ?? "");
const tabs = [...byId("tabs").querySelectorAll("button")];
const menu = byId<HTMLSelectElement>("menu");
const inputs = ["name", "parse", "generate", "translate"] as const;

let id = "";
/** What the stored fields are changes to. */
let base = store.blank;
let work = store.blank;
let timer = 0;
let running = 0;

const editors = {
  grammar: new Editor(byId("grammar"), "Grammar", (text) => change("grammar", text)),
  suite: new Editor(byId("suite"), "Suite", (text) => change("suite", text)),
};
const repl = new Repl(() => ({ work, ranks: results.loaded?.ranks ?? false }), busy);
const results: Results = new Results(editors, {
  showLine: (line) => editors.grammar.show({ line }),
  parse: (text) => tryIn("parse", text),
  generate: (text) => tryIn("generate", text),
  judge(text, isGood) {
    const before = work.suite.replace(/([^\n])$/, "$1\n");
    editors.suite.replace(`${before}${isGood ? "" : "*"}${text}\n`);
  },
  more() {
    results.pages *= 2;
    refresh();
  },
  again: () => refresh(),
});

function tell(text: string, ...more: Node[]) {
  fill(byId("notice-text"), text, ...more);
  byId("notice").hidden = text === "";
}

async function busy(job: Promise<void>) {
  const count = (step: number) => {
    running += step;
    document.body.classList.toggle("busy", running > 0);
    byId("results").setAttribute("aria-busy", String(running > 0));
  };
  count(1);
  await job.finally(() => count(-1));
}

function stop() {
  if (results.client.isBusy) results.client.stop();
  if (repl.client.isBusy) repl.client.stop();
}

function refresh(delay = 0) {
  results.cancel();
  clearTimeout(timer);
  timer = window.setTimeout(() => busy(results.refresh(work)), delay);
}

// The engine sees a plain name, with an ending that says what the format is.
function fileName(name: string) {
  const own = name.replace(/[^\p{L}\p{N}_.-]+/gu, "_").slice(-80);
  return grammarName.test(own) ? own : `${own || "mine"}.vlot`;
}

const isTyped = (field: keyof Work) => field === "grammar" || field === "suite";

function change(field: keyof Work, value: string) {
  // A tab that was asleep can have missed another's change, which is then kept as a copy.
  const stored = store.readField(id, field);
  if (isTyped(field) && stored !== null && stored !== work[field] && stored !== value) {
    const other = store.read(id, base);
    store.add({ ...other, name: `other-tab-${other.name}` });
    tell("Another tab had changed this too. Its version is now in the menu.");
  }
  work = { ...work, [field]: value };
  store.writeField(id, field, value);
  if (!store.isAllKept()) tell("This browser cannot keep your work. Save it before you leave.");
  if (!isTyped(field)) results.pages = 1;
  showMenu();
  refresh(field === "view" ? 0 : pauseMilliseconds);
}

function tryIn(view: "parse" | "generate", text: string) {
  byId<HTMLInputElement>(view).value = text;
  change(view, text);
  choose(view);
  byId(`${view}-tab`).focus();
}

function choose(view: string) {
  change("view", view);
  showView();
}

function showView() {
  for (const tab of tabs) {
    const isShown = tab.value === work.view;
    tab.setAttribute("aria-selected", String(isShown));
    tab.tabIndex = isShown ? 0 : -1;
    byId(`${tab.value}-view`).hidden = !isShown;
  }
}

results.onLoaded = () => {
  const { parses, translates } = results.loaded ?? {};
  for (const tab of tabs) {
    tab.hidden = tab.value === "translate" ? !translates : tab.value !== "repl" && !parses;
  }
  if (byId(`${work.view}-tab`).hidden) choose(parses ? "parse" : "translate");
  if (work.view === "repl") repl.follow();
};

function showMenu() {
  const isChanged = (one: string) =>
    ["grammar", "suite"].some((field) => store.readField(one, field as keyof Work) !== null);
  const group = (label: string, options: Node[]) =>
    options.length > 0 && Object.assign(h("optgroup", options), { label });
  const names = store.ownIds().map((own) => [own, store.readField(own, "name") ?? ""] as const);
  const own = names.map(([one, name], i) => {
    const earlier = names.slice(0, i).filter((other) => other[1] === name).length;
    return new Option(earlier > 0 ? `${name} (${earlier + 1})` : name, one);
  });
  const given = examples.map(
    (one) => new Option(one.title + (isChanged(one.id) ? " (changed)" : ""), one.id),
  );
  fill(menu, group("Your grammars", own), group("Examples", given));
  menu.value = id;
  const isOwn = id.startsWith("own-");
  fill(byId("discard"), isOwn ? "Delete" : "Reset");
  byId<HTMLButtonElement>("discard").disabled = !isOwn && !isChanged(id);
}

function open(wanted: string | null) {
  const isOwn = wanted !== null && store.ownIds().includes(wanted);
  const example = isOwn ? undefined : (examples.find((one) => one.id === wanted) ?? examples[0]);
  // New workers have nothing of the work before, so a grammar can read only its own files.
  results.cancel();
  results.client.stop();
  repl.reset();
  id = example?.id ?? (wanted as string);
  base = { ...store.blank };
  for (const field of store.fields) base[field] = example?.[field] ?? base[field];
  work = store.read(id, base);
  store.noteOpened(id);
  results.loaded = undefined;
  results.pages = 1;
  editors.grammar.open(work.grammar, languageOf(work.name));
  editors.suite.open(work.suite, suiteLanguage);
  for (const field of inputs) byId<HTMLInputElement>(field).value = work[field];
  for (const out of document.querySelectorAll(".out, #problems")) out.replaceChildren();
  byId<HTMLInputElement>("generate-chart").checked = example?.showsChart ?? false;
  showMenu();
  showView();
  refresh();
}

/** Opens work from outside as a grammar of its own, so that it replaces nothing. */
function adopt(given: Work) {
  const isView = tabs.some((tab) => tab.value === given.view);
  const lines = (text: string) => text.replace(/\r\n?/g, "\n");
  const made = {
    ...given,
    name: fileName(given.name),
    grammar: lines(given.grammar),
    suite: lines(given.suite),
    view: isView ? given.view : "parse",
  };
  const isSame = (other: Work) => store.fields.every((field) => other[field] === made[field]);
  open(store.ownIds().find((own) => isSame(store.read(own))) ?? store.add(made));
}

async function openLink() {
  const fragment = location.hash;
  history.replaceState(null, "", location.href.split("#")[0]);
  const given = await fromLink(fragment).catch(() => null);
  tell(given ? "" : "This link is damaged, cut off or too large, so it was not opened.");
  if (given) adopt(given);
  else if (!id) open(store.lastOpened());
}

async function openFile(file: File) {
  if (file.size > largestFile) return tell(`${file.name} is larger than 20 MB.`);
  const bytes = new Uint8Array(await file.arrayBuffer());
  const isGrammar = grammarName.test(file.name);
  if (!isGrammar && !/\.txt$/i.test(file.name)) {
    repl.files[file.name] = bytes;
    return tell(`${file.name} is no grammar or suite by its ending. The REPL can now read it.`);
  }
  const encoding = bytes[0] === 0xff ? "utf-16le" : bytes[0] === 0xfe ? "utf-16be" : "utf-8";
  let text: string;
  try {
    text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    return tell(`${file.name} is not UTF-8 text. Save it as that, and open it again.`);
  }
  if (isGrammar) return adopt({ ...work, name: file.name, grammar: text });
  if (work.suite.trim() && !confirm(`Replace the suite with ${file.name}?`)) return;
  editors.suite.replace(text.replace(/\r\n?/g, "\n"));
  choose("check");
}

async function openFiles(files: FileList | null | undefined) {
  const isLate = (file: File) => Number(!grammarName.test(file.name));
  tell("");
  for (const file of [...(files ?? [])].sort((a, b) => isLate(a) - isLate(b))) await openFile(file);
}

async function share() {
  const link = await toLink(work);
  const field = Object.assign(document.createElement("input"), { value: link, readOnly: true });
  field.setAttribute("aria-label", "Link");
  const isCopied = await navigator.clipboard?.writeText(link).then(
    () => true,
    () => false,
  );
  tell(
    isCopied
      ? "This link is copied. It holds the grammar, its suite and its input."
      : "Copy this link.",
    field,
  );
  field.select();
}

/** Takes over what another tab has changed. */
function follow() {
  if (id.startsWith("own-") && !store.ownIds().includes(id)) {
    id = store.add(work); // Another tab has deleted it, but this one may still want it.
    store.noteOpened(id);
  }
  const stored = store.read(id, base);
  for (const field of ["grammar", "suite"] as const) {
    if (stored[field] === work[field]) continue;
    work = { ...work, [field]: stored[field] };
    editors[field].replace(stored[field], false);
    refresh(pauseMilliseconds);
  }
  if (stored.name !== work.name) open(id);
  showMenu();
}

const picker = byId<HTMLInputElement>("picker");
menu.onchange = () => open(menu.value);
picker.onchange = () => openFiles(picker.files).then(() => (picker.value = ""));
byId("new").onclick = () =>
  adopt({ ...store.blank, grammar: 'grammar mine {\n  rule s -> "hello"\n}\n', parse: "hello" });
byId("open").onclick = () => picker.click();
byId("save").onclick = () => download(work.name, work.grammar);
byId("save-suite").onclick = () => download("suite.txt", work.suite);
byId("share").onclick = share;
byId("stop").onclick = stop;
byId("dismiss").onclick = () => tell("");
byId("discard").onclick = () => {
  const isOwn = id.startsWith("own-");
  if (!confirm(isOwn ? `Delete ${work.name}?` : "Drop your changes to this example?")) return;
  store.forget(id);
  open(id);
};
byId("name").onchange = () => {
  change("name", fileName(byId<HTMLInputElement>("name").value));
  open(id);
};
for (const view of ["parse", "generate", "translate"] as const) {
  byId(view).oninput = () => change(view, byId<HTMLInputElement>(view).value);
}
for (const box of ["features", "parse-chart", "generate-chart"])
  byId(box).onchange = () => refresh();
for (const tab of tabs) {
  tab.onclick = () => choose(tab.value);
  tab.onkeydown = ({ key }) => {
    const shown = tabs.filter((one) => !one.hidden);
    const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
    const next = step && shown.at((shown.indexOf(tab) + step) % shown.length);
    if (!next) return;
    next.focus();
    choose(next.value);
  };
}
addEventListener("keydown", (event) => {
  if (event.key === "Escape") stop();
  if (event.key === "s" && (event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    download(work.name, work.grammar);
  }
});
addEventListener("storage", () => id && follow());
addEventListener("hashchange", () => location.hash.startsWith(linkMark) && openLink());
addEventListener("beforeunload", (event) => store.isAllKept() || event.preventDefault());

if (location.protocol === "file:") tell("A browser runs this page only from a web server.");
else if (location.hash.startsWith(linkMark)) openLink();
else open(store.lastOpened());
