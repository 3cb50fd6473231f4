// Keeps the marks and the view that is shown in step with the work.
import { Client, plain, Refused, Stopped } from "./client";
import { button, byId, type Child, fill, h } from "./dom";
import type { Editor } from "./editor";
import type { Diagnostic, Jobs, Kind, Problem, Work } from "./protocol";
import * as views from "./views";

// A request that is out of date gets this long to finish, since a new worker must load the grammar again.
const graceMilliseconds = 250;
const pageSizes = { parse: 3, generate: 10, translate: 10, check: 15 };

export class Results {
  readonly client = new Client();
  pages = 1;
  loaded?: Jobs["load"][1];
  onLoaded = () => {};
  private turn = 0;
  private printed = "";

  constructor(
    private readonly editors: { grammar: Editor; suite: Editor },
    private readonly actions: views.Actions,
  ) {
    this.client.onPrinted = (text) => {
      this.printed += text;
    };
  }

  /** Drops whatever is still being worked out. */
  cancel() {
    this.turn++;
  }

  async refresh(work: Work) {
    const turn = ++this.turn;
    const isIdle = await this.client.finishes(graceMilliseconds);
    if (turn !== this.turn) return;
    if (!isIdle || this.client.isSpent) this.client.stop();
    const files = { "suite.txt": work.suite, [work.name]: work.grammar };
    const ask: Ask = async (job, details) => {
      this.printed = "";
      const answer = await this.client.ask(job, { file: work.name, ...details }, files);
      if (turn !== this.turn) throw new Stopped();
      if (answer === null || "has_ended" in answer)
        throw new Error(this.printed || "the script has ended");
      return answer;
    };
    const out = byId(`${work.view}-out`);
    try {
      await this.update(work, ask, out);
    } catch (error) {
      if (turn !== this.turn) return;
      const again = button("Run again", () => this.actions.again(), "plain");
      const why =
        error instanceof Stopped
          ? "Stopped."
          : plain((error as Error).message).replace(/^vlot: /, "");
      this.list(work, [], "");
      this.show(out, [h("div.card.bad", h("p", why), again)]);
    }
  }

  private async update(work: Work, ask: Ask, out: HTMLElement) {
    const loaded = await ask("load", {}).catch(problemOf);
    if ("report" in loaded) {
      const whole = { severity: "error" as const, message: loaded.message, line: null };
      this.list(work, loaded.diagnostics.length > 0 ? loaded.diagnostics : [whole]);
      out.classList.add("stale");
      return;
    }
    this.loaded = loaded;
    this.onLoaded();
    if (byId("problems").querySelector(".error")) this.list(work, []);
    await this.view(work, ask, out).catch((error) => {
      const { message, report, diagnostics } = problemOf(error);
      const [first] = diagnostics;
      const isInSuite = first?.file === "suite.txt" && first.line;
      if (isInSuite) this.editors.suite.mark([{ ...first, line: isInSuite }]);
      const rest = report.split("\n").slice(1).join("\n").trimEnd();
      const place = isInSuite ? `Line ${isInSuite} of the suite: ` : "";
      this.show(out, [h("div.card.bad", h("p", place + plain(message)), rest && h("pre", rest))]);
    });
    const linted = await ask("lint", {}).catch(problemOf);
    this.list(work, linted.diagnostics);
  }

  // The focus moves to the button in the same position, so that the keyboard keeps its place.
  private show(out: HTMLElement, children: Child[]) {
    const position = [...out.querySelectorAll("button")].indexOf(
      document.activeElement as HTMLButtonElement,
    );
    out.classList.remove("stale");
    fill(out, children);
    const buttons = out.querySelectorAll("button");
    if (position >= 0)
      buttons[Math.min(position, buttons.length - 1)]?.focus({ preventScroll: true });
  }

  private list(work: Work, found: Listed[], summary = this.loaded?.summary) {
    const own = (one: Listed): one is Listed & { line: number } =>
      one.file === work.name && (one.line ?? 0) > 0;
    const all = found.map((one) => ({ ...one, message: plain(one.message) }));
    this.editors.grammar.mark(all.filter(own));
    const entry = (one: Listed) =>
      h(
        `li.${one.severity}`,
        own(one) && button(`line ${one.line}`, () => this.editors.grammar.show(one), "chip"),
        h("span", h("b", one.severity === "error" ? "Error: " : "Warning: "), one.message),
      );
    fill(byId("problems"), all.length > 0 ? all.map(entry) : h("li.faint", summary));
  }

  private async view(work: Work, ask: Ask, out: HTMLElement) {
    if (work.view === "repl") return;
    const { actions } = this;
    const kind = work.view as Kind | "check";
    const most = this.pages * pageSizes[kind];
    if (kind === "check") {
      const report = await ask("check", { suite: "suite.txt" });
      this.editors.suite.mark(
        report.items
          .filter((item) => item.passed !== null)
          .map(({ line, passed, reason }) => ({
            line,
            severity: passed ? "info" : "error",
            message: reason ?? "passed",
          })),
      );
      const shown = views.report(report, actions);
      const list = await ask("shortest", { most }).then(
        (found) => views.shortest(found, report.items, actions),
        (error) => [h("p.note", `No sentences can be listed: ${plain(problemOf(error).message)}`)],
      );
      return this.show(out, [...shown, ...list]);
    }
    const input = work[kind].trim();
    if (!input) return this.show(out, []);
    const features = byId<HTMLInputElement>("features").checked;
    const found = await (kind === "parse"
      ? ask("parse", { input, most, features })
      : ask("sentences", { kind, input, most }));
    const note = this.printed && h("p.note", this.printed);
    const shown =
      "failure" in found
        ? [views.failure(found, actions)]
        : "parses" in found
          ? views.parses(found, actions)
          : views.sentences(found, actions);
    this.show(out, [note, ...shown]);
    if (byId<HTMLInputElement>(`${kind}-chart`)?.checked) {
      const chart = await ask("chart", { kind, input }).then(views.chart, (error) => [
        h("p.note", plain(problemOf(error).message)),
      ]);
      out.append(h("section.chart", h("h2", "The chart"), chart));
    }
  }
}

type Ask = <J extends keyof Jobs>(job: J, details: Jobs[J][0]) => Promise<Jobs[J][1]>;
type Listed = Pick<Diagnostic, "severity" | "message" | "line"> & Partial<Diagnostic>;

/** Any other error goes on its way. */
function problemOf(error: unknown): Problem {
  if (error instanceof Refused) return error.problem;
  throw error;
}
