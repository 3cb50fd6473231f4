// Highlighting. vlot's own patterns are those of the VS Code extension.
import { HighlightStyle, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { tags } from "@lezer/highlight";
import vscode from "../../editors/vscode/vlot.tmLanguage.json";

type Patterns = [RegExp, string | null][];

const scopes: Record<string, string> = {
  comment: "comment",
  string: "string",
  keyword: "keyword",
  storage: "keyword",
  constant: "number",
  variable: "variableName",
};

const vlot: Patterns = [[/"(\\.|[^"\\])*"?/, "string"]];
for (const { match, name, captures } of vscode.patterns) {
  const scope = (name ?? captures?.[1].name ?? "").split(".")[0] as string;
  if (match) vlot.push([new RegExp(match), scopes[scope] ?? null]);
}

const nltk: Patterns = [
  [/#.*/, "comment"],
  [/%\s*start|->|\|/, "keyword"],
  [/"[^"]*"?|'[^']*'?/, "string"],
  [/[?@]\w+/, "variableName"],
  [/\[[\d.]+\]/, "number"],
];

const prolog: Patterns = [
  [/%.*/, "comment"],
  [/-->|:-|\\\+|[!;]/, "keyword"],
  [/"[^"]*"?|'[^']*'?|\[[\p{Ll}\d ,]*\]/u, "string"],
  [/[\p{Lu}_][\p{L}\d_]*/u, "variableName"],
  [/\d+/, "number"],
];

const suite: Patterns = [
  [/^\s*[#%;].*/, "comment"],
  [/^\s*[*?]/, "keyword"],
  [/(?<=\s)(\[\w*\]\s*$|\{.*\})/, "variableName"],
];

function language(patterns: Patterns, line: string, hasBlockComments = false) {
  const sticky = [...patterns, [/[\p{L}\d_]+/u, null] as const].map(
    ([pattern, style]) => [new RegExp(pattern, `${pattern.flags}y`), style] as const,
  );
  return StreamLanguage.define({
    languageData: { commentTokens: { line } },
    startState: () => ({ isInComment: false }),
    token(stream, state) {
      if (state.isInComment || (hasBlockComments && stream.match("/*"))) {
        state.isInComment = !stream.match(/^.*?\*\//);
        if (state.isInComment) stream.skipToEnd();
        return "comment";
      }
      for (const [pattern, style] of sticky) {
        pattern.lastIndex = stream.pos;
        if (pattern.test(stream.string) && pattern.lastIndex > stream.pos) {
          stream.pos = pattern.lastIndex;
          return style;
        }
      }
      stream.next();
      return null;
    },
  });
}

export const suiteLanguage = language(suite, "#");

export function languageOf(name: string) {
  if (/\.vlot$/i.test(name)) return language(vlot, "#");
  return /\.(pl|pro|dcg)$/i.test(name) ? language(prolog, "%", true) : language(nltk, "#");
}

export const colours = syntaxHighlighting(
  HighlightStyle.define([
    { tag: tags.comment, color: "var(--faint)" },
    { tag: tags.keyword, color: "var(--keyword)" },
    { tag: tags.string, color: "var(--word)" },
    { tag: tags.number, color: "var(--number)" },
    { tag: tags.variableName, color: "var(--variable)" },
  ]),
);
