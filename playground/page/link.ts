// A link has its work in the fragment, which a browser sends to no server.
import type { Work } from "./protocol";
import { blank, fields } from "./store";

const largest = 2 << 20;
export const linkMark = "#work=";

export async function toLink(work: Work) {
  const packed = new Blob([JSON.stringify(work)])
    .stream()
    .pipeThrough(new CompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(packed).arrayBuffer());
  const text = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  const page = location.href.split("#")[0];
  return page + linkMark + text.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

/** Throws if the link is damaged or too large. */
export async function fromLink(fragment: string) {
  const text = atob(fragment.slice(linkMark.length).replaceAll("-", "+").replaceAll("_", "/"));
  let size = 0;
  const limit = new TransformStream<Uint8Array, Uint8Array>({
    transform(part, output) {
      size += part.length;
      if (size > largest) output.error(new Error("too large"));
      else output.enqueue(part);
    },
  });
  const packed = new Blob([Uint8Array.from(text, (sign) => sign.charCodeAt(0))]).stream();
  const given = await new Response(
    packed.pipeThrough(new DecompressionStream("deflate")).pipeThrough(limit),
  ).json();
  const work = { ...blank };
  for (const field of fields) if (typeof given[field] === "string") work[field] = given[field];
  return work;
}
