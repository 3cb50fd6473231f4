// The page's side of a worker. Stopping ends the worker, and the next request starts another.
import type { Files, FromWorker, Jobs, Problem, ToWorker } from "./protocol";

// This works whatever type the host gives the file.
const program = fetch("engine.wasm")
  .then((response) => response.arrayBuffer())
  .then((bytes) => WebAssembly.compile(bytes));

export class Stopped extends Error {}

export class Refused extends Error {
  constructor(readonly problem: Problem) {
    super(problem.message);
  }
}

/** The page has no command line, so it leaves out the advice on options. */
export const plain = (text: string) => text.replace(/ \(--max-\w+ raises [^)]*\)/g, "");

type Answer = Extract<FromWorker, { answer: unknown }>;

export class Client {
  onPrinted = (_text: string, _isMessage: boolean) => {};
  onWritten = (_name: string, _data: Uint8Array) => {};
  /** Whether the worker holds much memory that it no longer uses. */
  isSpent = false;
  private worker?: Worker;
  private waiting: { resolve(answer: Answer): void; reject(error: Error): void }[] = [];
  private last: Promise<unknown> = Promise.resolve();

  get isBusy() {
    return this.waiting.length > 0;
  }

  get isStarted() {
    return this.worker !== undefined;
  }

  /** Gives null if the engine has printed why there is no answer. */
  async ask<J extends keyof Jobs>(job: J, details: Jobs[J][0], files: Files = {}) {
    const worker = this.worker ?? this.start();
    const request = JSON.stringify({ job, ...details }).normalize();
    program.then(
      () => worker.postMessage({ request, files } satisfies ToWorker),
      () => this.stop(new Error("the engine could not be loaded; try reloading the page")),
    );
    const reply = new Promise<Answer>((resolve, reject) => this.waiting.push({ resolve, reject }));
    this.last = reply.catch(() => {});
    const { answer, written, isSpent } = await reply;
    this.isSpent = isSpent;
    for (const [name, data] of Object.entries(written)) this.onWritten(name, data);
    const value = answer === null ? null : JSON.parse(answer);
    if (value?.error) throw new Refused(value.error);
    return value as Jobs[J][1] | null;
  }

  /** Whether all that was asked is answered within this time. */
  finishes(milliseconds: number) {
    const late = new Promise<boolean>((resolve) => setTimeout(resolve, milliseconds, false));
    return Promise.race([this.last.then(() => true), late]);
  }

  stop(reason: Error = new Stopped()) {
    this.worker?.terminate();
    this.worker = undefined;
    this.isSpent = false;
    for (const one of this.waiting.splice(0)) one.reject(reason);
  }

  private start() {
    const worker = new Worker("worker.js");
    worker.onmessage = ({ data }: MessageEvent<FromWorker>) => {
      if (worker !== this.worker) return;
      if ("printed" in data) this.onPrinted(data.printed, data.isMessage);
      else this.waiting.shift()?.resolve(data);
    };
    worker.onerror = (event) => {
      event.preventDefault();
      const isDeep = /stack|recursion/i.test(event.message ?? "");
      const why = isDeep
        ? "this is nested too deeply for the browser"
        : `the engine has failed (${event.message ?? "it could not be loaded"})`;
      if (worker === this.worker) this.stop(new Error(why));
    };
    program.then((compiled) => worker.postMessage({ program: compiled } satisfies ToWorker));
    this.worker = worker;
    return worker;
  }
}
