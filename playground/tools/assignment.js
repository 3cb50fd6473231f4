// Reads what students may see of an assignment: handout.md with its pictures, starter.* and suite.txt.
// No other file of the folder gets into the page.
import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { basename, extname, join, resolve, sep } from "node:path";
import markdown from "markdown-it";

const pictures = {
  ".png": "png",
  ".jpg": "jpeg",
  ".jpeg": "jpeg",
  ".gif": "gif",
  ".svg": "svg+xml",
};
const grammarName = /\.(vlot|[fp]?cfg|gr|pl|pro|dcg)$/i;

function readText(path) {
  try {
    return new TextDecoder("utf-8", { fatal: true })
      .decode(readFileSync(path))
      .replace(/\r\n?/g, "\n");
  } catch (error) {
    throw error.code === "ERR_ENCODING_INVALID_ENCODED_DATA"
      ? new Error(`${path} is not UTF-8 text`)
      : error;
  }
}

/** A text without its comment lines and its spacing. */
const essence = (text) => text.replace(/^\s*[#%;].*$/gm, "").replace(/\s+/g, "");

export function readAssignment(folder) {
  if (!existsSync(folder) || !statSync(folder).isDirectory())
    throw new Error(`${folder} is no folder`);
  const names = readdirSync(folder).filter((name) =>
    statSync(join(folder, name), { throwIfNoEntry: false })?.isFile(),
  );
  const secrets = names.filter((name) => /^(reference|allowed|hidden)\./i.test(name));
  const used = [];
  function readPublic(name) {
    const text = readText(join(folder, name));
    for (const secret of secrets) {
      const hidden = essence(readFileSync(join(folder, secret), "utf8"));
      if (hidden && essence(text).includes(hidden))
        throw new Error(`${join(folder, name)} has all of ${secret} in it, so no page was made`);
    }
    used.push(name);
    return text;
  }

  const reader = markdown();
  const { image } = reader.renderer.rules;
  reader.renderer.rules.image = (tokens, i, ...rest) => {
    const name = decodeURI(tokens[i].attrGet("src"));
    const path = resolve(folder, name);
    const kind = pictures[extname(name).toLowerCase()];
    if (!kind || !existsSync(path) || !realpathSync(path).startsWith(realpathSync(folder) + sep)) {
      throw new Error(`the handout shows ${name}, which is no picture in ${folder}`);
    }
    used.push(name);
    tokens[i].attrSet("src", `data:image/${kind};base64,${readFileSync(path, "base64")}`);
    return image(tokens, i, ...rest);
  };

  if (!names.includes("handout.md")) throw new Error(`${folder} has no handout.md`);
  const starters = names.filter((name) => name.startsWith("starter.") && grammarName.test(name));
  if (starters.length > 1)
    throw new Error(`${folder} has several starter grammars: ${starters.join(", ")}`);
  const handout = readPublic("handout.md");
  const suite = names.includes("suite.txt") ? readPublic("suite.txt") : "";
  const title = handout.match(/^# +(.*)/m)?.[1] ?? basename(resolve(folder));
  const example = {
    id: "assignment",
    title,
    name: `mine${extname(starters[0] ?? "starter.vlot")}`,
    grammar: starters[0] ? readPublic(starters[0]) : "grammar mine {\n\n}\n",
    suite,
    parse: suite.match(/^\p{L}[^[{#@\n]*/mu)?.[0].trim() ?? "",
    view: "check",
  };
  return {
    title: reader.utils.escapeHtml(title),
    handout: `<details id="handout" open><summary>Handout</summary>${reader.render(handout)}</details>`,
    example,
    used,
  };
}
