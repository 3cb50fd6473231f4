// The REPL. It has a worker of its own, so that stopping another view does not end its session.
import { Client, plain, Stopped } from "./client";
import { button, byId, download, h } from "./dom";
import type { Files, Work } from "./protocol";

const linesKept = 3000;

export class Repl {
  readonly client = new Client();
  /** Files that were opened for the session to read. */
  readonly files: Files = {};
  private readonly log = byId("log");
  private readonly line = byId<HTMLTextAreaElement>("command");
  private readonly history: string[] = [];
  private recalled = 0;
  private isLoaded = false;
  private known = { name: "", grammar: "", suite: "" };
  private queue = Promise.resolve();

  constructor(
    private readonly current: () => { work: Work; ranks: boolean },
    private readonly busy: (job: Promise<void>) => Promise<void>,
  ) {
    this.client.onPrinted = (text, isMessage) =>
      this.add(h(isMessage ? "span.against" : "span", plain(text)));
    this.client.onWritten = (name, data) =>
      this.add(
        h(
          "div",
          button(`Download ${name}`, () => download(name, data)),
        ),
      );
    this.line.onkeydown = (event) => this.press(event);
    this.line.oninput = () => this.set(this.line.value);
  }

  /** Ends the session, and with it all that it has written. */
  reset() {
    this.client.stop();
    this.log.replaceChildren();
  }

  /** Brings the session up to date with the editors. */
  follow() {
    this.run(async () => {});
  }

  private add(element: HTMLElement) {
    this.log.append(element);
    while (this.log.childElementCount > linesKept) this.log.firstChild?.remove();
    requestAnimationFrame(() => this.log.scrollTo(0, this.log.scrollHeight));
  }

  private set(text: string) {
    if (this.line.value !== text) this.line.value = text;
    this.line.rows = Math.min(10, text.split("\n").length);
  }

  private run(action: () => Promise<void>) {
    const job = async () => {
      try {
        await this.update();
        await action();
      } catch (error) {
        const why = error instanceof Stopped ? "Stopped" : `vlot: ${(error as Error).message}`;
        if (this.log.hasChildNodes())
          this.add(h("div.against", `${why}. The next input begins a new session.`));
      }
    };
    this.queue = this.queue.then(() => this.busy(job()));
  }

  private async update() {
    const { work, ranks } = this.current();
    const old = this.client.isStarted ? this.known : undefined;
    if (old?.name === work.name && old.grammar === work.grammar && old.suite === work.suite) return;
    this.known = { ...work };
    const files = { ...this.files, "suite.txt": work.suite, [work.name]: work.grammar };
    const isSame = old?.name === work.name && old.grammar === work.grammar;
    if (isSame) await this.client.ask("type", { text: "nil" }, files);
    else if (old?.name === work.name && this.isLoaded) await this.say(":reload", files);
    else this.isLoaded = await this.say(`:load ${work.name}`, files);
    if (!isSame && this.isLoaded && ranks) await this.say(":rank model");
  }

  /** Gives whether the input ran without an error. */
  private async say(text: string, files: Files = this.files) {
    const echo = h("div.typed", `vlot> ${text.replaceAll("\n", "\n  ... ")}`);
    this.add(echo);
    const answer = await this.client.ask("type", { text }, files);
    if (answer?.has_ended) this.reset();
    if (answer?.is_unfinished) {
      echo.remove();
      this.history.pop();
      this.set(`${text}\n${this.line.value}`);
    }
    return answer !== null;
  }

  private async complete(text: string) {
    const found = await this.client.ask("complete", { text });
    if (this.line.value !== text || !found) return;
    if (found.addition) this.set(text + found.addition);
    else if (found.choices.length > 1)
      this.add(h("div.faint", found.choices.slice(0, 60).join("  ")));
  }

  // Tab completes only after some text, so that it can still lead out of the field.
  private press(event: KeyboardEvent) {
    const text = this.line.value;
    const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (event.shiftKey || event.isComposing) return;
    if (event.key === "Enter") {
      this.set("");
      if (text.trim()) {
        this.recalled = this.history.push(text);
        this.run(async () => void (await this.say(text.trim())));
      }
    } else if (event.key === "Tab" && text) {
      this.run(() => this.complete(text));
    } else if (step && (!text.includes("\n") || text === this.history[this.recalled])) {
      this.recalled = Math.max(0, Math.min(this.recalled + step, this.history.length));
      this.set(this.history[this.recalled] ?? "");
    } else {
      return;
    }
    event.preventDefault();
  }
}
