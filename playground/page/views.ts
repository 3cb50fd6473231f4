// Shows the engine's answers.
import { button, type Child, fill, h } from "./dom";
import type { Chart, Failure, Jobs, Picture, Report, Sentence, SuiteItem } from "./protocol";

/** What a user can do from a result. */
export interface Actions {
  showLine(line: number): void;
  parse(sentence: string): void;
  generate(meaning: string): void;
  judge(sentence: string, isGood: boolean): void;
  more(): void;
  again(): void;
}

type Success<J extends keyof Jobs> = Exclude<Jobs[J][1], Failure>;

// The first line is the likeliest.
function lineLinks(lines: number[], actions: Actions) {
  const [first, ...rest] = lines
    .slice(0, 4)
    .map((line) => button(`line ${line}`, () => actions.showLine(line), "chip"));
  return first && h("p.places", first, rest.length > 0 && h("span.faint", "or else"), rest);
}

const moreButton = (hasMore: boolean, actions: Actions) =>
  hasMore && button("Show more", actions.more, "more");

// A line breaks between predicates, if it can.
const predicates = (text: string) =>
  h(
    "code",
    text.split(/(?<=\), )/).map((part) => h("span", part)),
  );

// The engine's `draw` module has escaped each label.
function tree({ svg, brackets, categories }: Picture) {
  const picture = new DOMParser().parseFromString(svg, "image/svg+xml").documentElement;
  picture.setAttribute("role", "img");
  picture.setAttribute("aria-label", brackets);
  picture.style.minWidth = `${0.7 * Number(picture.getAttribute("width"))}px`;
  const caption = h("pre.category");
  picture.querySelectorAll("text").forEach((label, i) => {
    const category = categories[i];
    if (!category) return;
    label.classList.add("node");
    label.onclick = () => {
      picture.querySelector(".chosen")?.classList.remove("chosen");
      label.classList.add("chosen");
      fill(caption, category);
    };
  });
  return [h("div.tree", picture), caption];
}

export function failure({ failure }: Failure, actions: Actions) {
  const [first, ...rest] = failure.text;
  return h(
    "div.card.bad",
    h("p", first),
    rest.length > 0 && h("pre", rest.join("\n")),
    failure.advice && h("p.faint", `Try: ${failure.advice}.`),
    lineLinks(failure.lines, actions),
  );
}

export function parses(found: Success<"parse">, actions: Actions) {
  const meaning = (text: string) =>
    h(
      "p.meaning",
      predicates(text),
      found.generates && button("Generate from this", () => actions.generate(text)),
    );
  return [
    h("h2", found.count),
    ...found.parses.map((one) => h("div.card", tree(one.picture), one.meanings.map(meaning))),
    moreButton(found.has_more, actions),
  ];
}

function sentence({ text, score, reasons, picture }: Sentence, position: number) {
  const reason = ({ gain, name, has_more }: Sentence["reasons"][0]) =>
    h(
      "li",
      h(`span.${gain.startsWith("-") ? "against" : "for"}`, gain),
      h("span", has_more ? "for having" : "for lacking"),
      h("code", name),
    );
  const details = h("details", h("summary", h("span.said", text), score && h("span.score", score)));
  details.ontoggle = () => {
    if (picture && details.childElementCount === 1) details.append(...tree(picture));
  };
  const other = position === 0 ? "Compared with the second:" : "Compared with the first:";
  return h(
    "li",
    details,
    reasons.length > 0 && h("ul.reasons", h("li", other), reasons.map(reason)),
  );
}

export function sentences(found: Success<"sentences">, actions: Actions) {
  return [
    found.meaning && h("p.meaning", h("span.faint", "From the meaning"), predicates(found.meaning)),
    found.is_pruned && h("p.note", "The search was pruned, so better results may exist."),
    h("ol.sentences", found.sentences.map(sentence)),
    moreButton(found.has_more, actions),
  ];
}

export function chart({ rows: [heading, ...rows], steps }: Chart) {
  if (steps.length === 0) return [h("p", "Nothing could be built.")];
  const cells = (name: string, texts: string[] = []) =>
    h(
      "tr",
      texts.map((text) => h(name, text)),
    );
  const shown = rows.map((row) => ({ time: row.time, element: cells("td", row.cells) }));
  const slider = Object.assign(document.createElement("input"), { type: "range", min: "1" });
  slider.max = String(steps.length);
  slider.setAttribute("aria-label", "Step");
  const count = h("span.faint");
  const told = h("div.step");
  told.setAttribute("aria-live", "polite");
  const table = h(
    "div.wide",
    h(
      "table",
      cells("th", heading?.cells),
      shown.map((row) => row.element),
    ),
  );
  function go(wanted: number) {
    const number = Math.max(1, Math.min(wanted, steps.length));
    const { time, lines } = steps[number - 1] as Chart["steps"][0];
    const before = steps[number - 2]?.time ?? -1;
    slider.value = String(number);
    fill(count, `Step ${number} of ${steps.length}`);
    fill(
      told,
      lines.map((line) => h(line.startsWith("  refused") ? "pre.refused" : "pre", line)),
    );
    for (const row of shown) {
      row.element.hidden = row.time > time;
      row.element.classList.toggle("new", row.time > before);
    }
    const newest = table.querySelector<HTMLElement>(".new:not([hidden])");
    if (newest) table.scrollTop = newest.offsetTop - table.clientHeight / 2;
  }
  slider.oninput = () => go(slider.valueAsNumber);
  go(1);
  const move = (label: string, by: number) =>
    button(label, () => go(slider.valueAsNumber + by), "plain");
  return [h("div.row", move("Back", -1), move("Next", 1), slider, count), told, table];
}

/** A sentence with the buttons that add it to the suite, unless it is there. */
function toJudge(text: string, items: SuiteItem[], actions: Actions) {
  const item = items.find((one) => one.text === text);
  const judge = (label: string, isGood: boolean) => {
    const element = button(label, () => actions.judge(text, isGood), "chip");
    element.setAttribute("aria-label", `${label}: ${text}`);
    return element;
  };
  const verdict: Child[] = item
    ? [h(item.expected === "bad" ? "span.against" : "span.faint", `marked ${item.expected}`)]
    : [text !== "" && judge("Good", true), text !== "" && judge("Bad", false)];
  return h(
    "li",
    button(text || "(the empty sentence)", () => actions.parse(text), "said"),
    verdict,
  );
}

const titles: Record<string, string> = {
  extra: "Accepts too much",
  missing: "Accepts too little",
  meaning: "Wrong meaning",
};

export function report(found: Report, actions: Actions) {
  const total = (name: string, { passed, total }: Report["all"], what: string) =>
    h(
      `p.total.${passed === total ? "for" : "against"}`,
      h("b", `${name}: ${passed} of ${total}`),
      what,
    );
  const example = (text: string) =>
    button(text, () => actions.parse(text.replace(/^\*/, "")), "said");
  const failed = found.items.filter((item) => item.passed === false);
  const explained = found.causes.flatMap((cause) =>
    cause.sentences.map((text) => text.replace(/^\*/, "")),
  );
  const others = failed.filter((item) => !explained.includes(item.text));
  const again = [...new Set(found.round_trips.flatMap((trip) => trip.others))].slice(0, 10);
  return [
    found.items.length > 0 &&
      h(
        "div.totals",
        total("All", found.all, "good sentences are accepted"),
        total("Only", found.only, "bad sentences are rejected"),
      ),
    ...found.causes.map((cause) =>
      h(
        "div.card.bad",
        h("h3", titles[cause.kind] ?? cause.kind),
        h("p.examples", cause.sentences.map(example)),
        h("p", cause.message),
        cause.advice && h("p.faint", `Try: ${cause.advice}.`),
        lineLinks(cause.lines, actions),
      ),
    ),
    others.length > 0 &&
      h(
        "ul.judged",
        others.map((item) => h("li", example(item.text), h("span.against", item.reason))),
      ),
    again.length > 0 && h("h2", "The good sentences’ meanings also give"),
    h(
      "ul.judged",
      again.map((text) => toJudge(text, found.items, actions)),
    ),
  ];
}

export function shortest(found: Success<"shortest">, items: SuiteItem[], actions: Actions) {
  return [
    h("h2", "The grammar’s shortest sentences"),
    found.sentences.length === 0 && h("p", "There are none. The warnings may say why."),
    h(
      "ul.judged",
      found.sentences.map((text) => toJudge(text, items, actions)),
    ),
    moreButton(found.has_more, actions),
  ];
}
