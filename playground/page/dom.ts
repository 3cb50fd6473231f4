// Builds elements. A string always becomes a text node, so nothing that a grammar says is markup.
export type Child = Node | string | null | undefined | false;

export function fill(parent: Element, ...children: (Child | Child[])[]) {
  parent.replaceChildren(...(children.flat().filter((child) => child) as (Node | string)[]));
}

/** The name may be followed by classes, as in `p.note`. */
export function h(name: string, ...children: (Child | Child[])[]) {
  const [tag = "", ...classes] = name.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  fill(element, ...children);
  return element;
}

export function button(label: string, action: () => void, kind = "link") {
  const element = h(`button.${kind}`, label) as HTMLButtonElement;
  element.type = "button";
  element.onclick = action;
  return element;
}

export const byId = <T extends HTMLElement = HTMLElement>(id: string) =>
  document.getElementById(id) as T;

export function download(name: string, data: string | Uint8Array) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(
    new Blob([data as BlobPart], { type: "application/octet-stream" }),
  );
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
