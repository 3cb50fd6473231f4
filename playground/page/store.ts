// Keeps work in the browser. Each field has its own key, so two tabs can change different fields,
// and an example's other fields go on following the page.
import type { Work } from "./protocol";

export const blank: Work = {
  name: "mine.vlot",
  grammar: "",
  suite: "",
  parse: "",
  generate: "",
  translate: "",
  view: "parse",
};
export const fields = Object.keys(blank) as (keyof Work)[];

// One host may serve several assignments.
const prefix = `vlot ${location.pathname.replace(/index\.html$/, "")} `;
const keyOf = (id: string, field: string) => `${prefix}${id} ${field}`;

// This has what the browser refused to keep.
const unkept = new Map<string, string>();
export const isAllKept = () => unkept.size === 0;

function attempt<T>(action: () => T) {
  try {
    return action();
  } catch {
    return null;
  }
}

export const readField = (id: string, field: keyof Work) =>
  unkept.get(keyOf(id, field)) ?? attempt(() => localStorage.getItem(keyOf(id, field)));

export function writeField(id: string, field: keyof Work, value: string) {
  const key = keyOf(id, field);
  if (attempt(() => localStorage.setItem(key, value)) === null) unkept.set(key, value);
  else unkept.delete(key);
}

export function read(id: string, base: Work = blank) {
  const work = { ...base };
  for (const field of fields) work[field] = readField(id, field) ?? base[field];
  return work;
}

export function forget(id: string) {
  for (const field of fields) {
    unkept.delete(keyOf(id, field));
    attempt(() => localStorage.removeItem(keyOf(id, field)));
  }
}

/** The user's own grammars, oldest first. */
export function ownIds() {
  const keys = [...(attempt(() => Object.keys(localStorage)) ?? []), ...unkept.keys()];
  const own = keys.filter((key) => key.startsWith(`${prefix}own-`));
  return [...new Set(own.map((key) => key.slice(prefix.length).split(" ")[0] as string))].sort();
}

/** Stores work beside all that is there, and gives its id. */
export function add(work: Work) {
  const id = `own-${Date.now().toString(36)}-${Math.random().toString(36).slice(2)}`;
  for (const field of fields) writeField(id, field, work[field]);
  return id;
}

/** A tab goes back to its own work, and a new tab to the latest. */
export const lastOpened = () =>
  attempt(() => sessionStorage.getItem(prefix) ?? localStorage.getItem(prefix));

export function noteOpened(id: string) {
  attempt(() => sessionStorage.setItem(prefix, id));
  attempt(() => localStorage.setItem(prefix, id));
}
