// What the page, the worker and stdlib/repl/playground.vlot say to each other.

export interface Diagnostic {
  severity: "error" | "warning";
  message: string;
  file: string | null;
  line: number | null;
  column: number | null;
  end_column: number | null;
}

export interface Picture {
  svg: string;
  brackets: string;
  categories: (string | null)[];
}

export interface Failure {
  failure: { text: string[]; advice: string | null; lines: number[] };
}

export interface Sentence {
  text: string;
  picture: Picture | null;
  score: string | null;
  reasons: { name: string; gain: string; has_more: boolean }[];
}

export interface Chart {
  rows: { time: number; cells: string[] }[];
  steps: { time: number; lines: string[] }[];
}

export interface SuiteItem {
  line: number;
  text: string;
  expected: "good" | "bad" | "unscored";
  passed: boolean | null;
  reason: string | null;
}

export interface Report {
  all: { passed: number; total: number };
  only: { passed: number; total: number };
  items: SuiteItem[];
  causes: { kind: string; message: string; advice: string; lines: number[]; sentences: string[] }[];
  round_trips: { text: string; starred: { text: string }[]; others: string[] }[];
}

export type Kind = "parse" | "generate" | "translate";

/** Each job, with what it takes and what it gives. */
export interface Jobs {
  load: [object, { summary: string; parses: boolean; translates: boolean; ranks: boolean }];
  lint: [object, { diagnostics: Diagnostic[] }];
  parse: [
    { input: string; most: number; features: boolean },
    (
      | Failure
      | {
          count: string;
          has_more: boolean;
          generates: boolean;
          parses: { picture: Picture; meanings: string[] }[];
        }
    ),
  ];
  sentences: [
    { kind: Kind; input: string; most: number },
    (
      | Failure
      | {
          meaning: string | null;
          has_more: boolean;
          has_chart: boolean;
          is_pruned: boolean;
          sentences: Sentence[];
        }
    ),
  ];
  chart: [{ kind: Kind; input: string }, Chart];
  check: [{ suite: string }, Report];
  shortest: [{ most: number }, { sentences: string[]; has_more: boolean }];
  type: [{ text: string }, { is_unfinished?: boolean; has_ended?: boolean }];
  complete: [{ text: string }, { addition: string; choices: string[] }];
}

export interface Problem {
  message: string;
  report: string;
  diagnostics: Diagnostic[];
}

export type Files = Record<string, string | Uint8Array>;

export type ToWorker = { program: WebAssembly.Module } | { request: string; files: Files };

export type FromWorker =
  | { printed: string; isMessage: boolean }
  | { answer: string | null; written: Record<string, Uint8Array>; isSpent: boolean };

/** A grammar with all that was typed about it. */
export interface Work {
  name: string;
  grammar: string;
  suite: string;
  parse: string;
  generate: string;
  translate: string;
  view: string;
}

export interface Example extends Partial<Work> {
  id: string;
  title: string;
  showsChart?: boolean;
}
