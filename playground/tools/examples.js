// The menu's examples. Their texts come from the manual and the examples.
import { readFileSync } from "node:fs";

const read = (path) => readFileSync(new URL(`../../${path}`, import.meta.url), "utf8");

/** The files with this name that the tutorial shows, in order. */
function shown(name) {
  const blocks = [...read("doc/tutorial.md").matchAll(/^```\w+ (\S+)\n(.*?)^```$/gms)];
  const found = blocks.filter((block) => block[1] === name).map((block) => block[2]);
  if (found.length === 0) throw new Error(`doc/tutorial.md no longer shows ${name}`);
  return found;
}

const [rules, meanings] = shown("owls.vlot");
const mended = meanings.replace(/(rule after: +vp\(\?e, \?x\)) {8}/, "$1[num=?n]");
const training = `
# The page ranks by the variable \`model\`.
# This one learns from two choices.
import "ranking"
let model = ranking.train(owls, [
  {input: "owl(x), one(x), hunt(e, x), well(e)",
   gold: ["the owl hunts well"]},
  {input: "cat(x), many(x), hunt(e, x), perhaps(e)",
   gold: ["perhaps the cats hunt"]},
])
`;

const step = (number, title, advice, grammar, rest) => ({
  id: `tutorial-${number}`,
  title: `Tutorial ${number}: ${title}`,
  name: "owls.vlot",
  grammar: `${advice.map((line) => `# ${line}\n`).join("")}${grammar}`,
  parse: "the owl hunts",
  ...rest,
});
const checked = { suite: shown("owls.txt")[0], generate: "cat(x), one(x), sleep(e, x), well(e)" };

/** A script that adds a word to a grammar of the library, with that grammar's suite. */
function language(name, title, addition, sentence) {
  const grammar = `# The ${title} grammar that comes with vlot.
# Try: type a sentence of your own, and paraphrase it.
import "${name}"

# A word that it lacks is guessed, unless you add it.
${addition}
`;
  const inputs = { parse: sentence, generate: sentence, translate: sentence };
  const suite = read(`examples/suites/${name}.txt`);
  return { id: name, title, name: `${name}.vlot`, grammar, suite, ...inputs };
}

export const examples = [
  step(
    1,
    "Rules and words",
    [
      "A rule says what its left side can consist of.",
      "An entry gives a word's category.",
      'Try: add the word "sleeps", and parse "the owl sleeps".',
      "Then open All and only. Is each sentence English?",
    ],
    rules,
  ),
  step(
    2,
    "Features",
    [
      "A feature in brackets constrains a category. The variable",
      "?n has one value in its rule, so noun and verb agree.",
      'Try: tick Features, and parse "the owls hunts".',
    ],
    shown("agreeing.vlot")[0],
  ),
  step(
    3,
    "Meanings",
    [
      "Each entry lists the predicates that it says.",
      "Try: parse a sentence, and generate from its meaning.",
    ],
    meanings,
    { parse: "the cats sleep well", generate: "owl(x), one(x), hunt(e, x), well(e)" },
  ),
  step(
    4,
    "Checking",
    [
      "This grammar accepts a sentence that the suite marks bad.",
      "Try: go to the line that is blamed, and mend it.",
    ],
    meanings,
    { ...checked, view: "check" },
  ),
  step(
    5,
    "How generation works",
    [
      "The generator starts from the words that say a part of the",
      "meaning, and combines them until one item says it all.",
      "Try: step through the chart.",
    ],
    mended,
    { ...checked, view: "generate", showsChart: true },
  ),
  step(
    6,
    "Ranking",
    [
      "All these sentences are grammatical, but one is best.",
      "Try: change a choice at the end of this file.",
    ],
    mended + training,
    {
      ...checked,
      view: "generate",
      generate: "owl(x), many(x), sleep(e, x), well(e), perhaps(e)",
    },
  ),
  {
    id: "translation",
    title: "Translation",
    name: "duck.vlot",
    grammar: read("examples/duck.vlot"),
    translate: "ich säge die Ente",
    view: "translate",
  },
  language(
    "dutch",
    "Dutch",
    `import "dutch/tables"
tables.add_nouns(dutch, "de", "s", "countable", "fatbike")`,
    "Gisteren heeft de burgemeester de brug geopend.",
  ),
  language(
    "english",
    "English",
    `extend english {
  "wombat": thing_noun(?x) { wombat(?x) }
}`,
    "The farmer gave my sister a horse.",
  ),
  {
    id: "types",
    title: "Types and spelling",
    name: "garden.vlot",
    grammar: read("examples/garden.vlot"),
    parse: "The hedgehogs chased a butterfly.",
    generate: "Does the mouse hop?",
  },
  {
    id: "nltk",
    title: "NLTK's format",
    name: "book.fcfg",
    grammar: `% start S
S -> NP[NUM=?n] VP[NUM=?n]
NP[NUM=?n] -> 'the' N[NUM=?n]
VP[NUM=?n] -> V[NUM=?n] | V[NUM=?n] NP
N[NUM=sg] -> 'owl' | 'cat'
N[NUM=pl] -> 'owls' | 'cats'
V[NUM=sg] -> 'hunts'
V[NUM=pl] -> 'hunt'
`,
    parse: "the owl hunts the cats",
  },
  {
    id: "dcg",
    title: "A Prolog DCG",
    name: "owls.pl",
    grammar: `s --> np(N), vp(N).
np(N) --> [the], [Word], {noun(Word, N)}.
vp(N) --> v(N) ; v(N), np(_).
v(sg) --> [hunts].
v(pl) --> [hunt].

noun(owl, sg).  noun(owls, pl).
noun(cat, sg).  noun(cats, pl).
`,
    parse: "the owl hunts the cats",
  },
];
