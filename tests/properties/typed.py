"""Compares vlot with a naive parser on random grammars with types.

usage: typed.py FOLDER SEEDS

Here a type is the set of its declared subtypes, so no bounds are added. Each derivation is unified
in full, and nothing is packed or left out. Sentences of one batch share a memo in vlot.
"""
import copy
import itertools
import random
import subprocess
import sys

WORDS = "uvw"
SENTENCES = [words for n in (1, 2, 3, 4) for words in itertools.product(WORDS, repeat=n)]
FEATURES = {"sign": dict(a="value", b="value", c="node", d="node", level="step"),
            "node": dict(x="value", y="value"), "n1": dict(z="node")}
OWNERS = {feature: owner for owner in FEATURES for feature in FEATURES[owner]}
PATHS = {"value": ["a", "b", "c.x", "c.y", "d.x", "c.z.x"], "node": ["c", "d", "c.z"]}


class Clash(Exception):
    pass


class Node:
    def __init__(self, types):
        self.types, self.parts, self.obeyed, self.link = types, {}, set(), None

    def find(self):
        return self.link.find() if self.link else self


class Grammar:
    def __init__(self, rng):
        self.rng, self.constraints = rng, {}
        self.parents = dict(value=[], node=[], sign=[], step=[], s0=["step"], s1=["step"], s2=["step"])
        self.families = {}
        for root, letter, count in (("value", "v", 6), ("node", "n", 4), ("sign", "k", 5)):
            names = self.families[root] = [root]
            for i in range(1, count + 1):
                self.parents[f"{letter}{i}"] = rng.sample(names, min(len(names), rng.choice((1, 1, 2))))
                names.append(f"{letter}{i}")
        self.below = {}
        for name in reversed(self.parents):
            self.below[name] = frozenset({name}).union(
                *(self.below[other] for other in self.below if name in self.parents[other]))
        for name in self.families["node"][2:] + self.families["sign"][1:]:
            paths = ["x", "y"] if name[0] == "n" else PATHS["value"][:5]
            self.constraints[name] = rng.choice(
                ([], [(rng.choice(paths), self.some("value"))], [(p, "?t") for p in rng.sample(paths, 2)]))
        self.entries = [(word, self.category([], "s0")) for word in WORDS for _ in range(2)]
        self.rules = [self.rule(level) for level in (None, None, None, 1, 2)]

    def some(self, family):
        return self.rng.choice(self.families[family])

    def category(self, tags, level=None):
        facts = [("", self.some("sign") if self.rng.random() < 0.6 else "sign")]
        for family in self.rng.choices(list(PATHS), k=self.rng.randint(0, 3)):
            value = f"?{family}{self.rng.choice(tags)}" if tags and self.rng.random() < 0.7 else self.some(family)
            facts.append((self.rng.choice(PATHS[family]), value))
        return facts + ([("level", level)] if level else [])

    def rule(self, level):
        """One with a single daughter raises the level, so no derivation goes round in circles."""
        if level:
            return [self.category("12", f"s{level}"), self.category("12", f"s{level - 1}")]
        return [self.category("12", "s0")] + [self.category("12") for _ in range(self.rng.choice((2, 2, 3)))]

    def new(self, name):
        node = Node(self.below[name])
        self.obey(node)
        return node

    def obey(self, node):
        for name in self.parents:
            node = node.find()
            if node.types <= self.below[name] and name not in node.obeyed:
                node.obeyed.add(name)
                for feature, value in FEATURES.get(name, {}).items():
                    if feature not in node.parts:
                        node.parts[feature] = self.new(value)
                self.describe(node, self.constraints.get(name, []), {})

    def unify(self, left, right):
        left, right = left.find(), right.find()
        if left is not right:
            left.types &= right.types
            if not left.types:
                raise Clash
            right.link = left
            left.obeyed |= right.obeyed
            shared = [(left.parts.setdefault(name, part), part) for name, part in right.parts.items()]
            for pair in shared:
                self.unify(*pair)
            self.obey(left)

    def describe(self, root, facts, tags):
        for path, value in facts:
            node = root
            for feature in filter(None, path.split(".")):
                if feature not in node.find().parts:
                    self.unify(node, self.new(OWNERS[feature]))
                node = node.find().parts[feature]
            self.unify(node, tags.setdefault(value, node) if value[0] == "?" else self.new(value))
        return root

    def build(self, categories):
        tags = {}
        return acyclic([self.describe(self.new("sign"), facts, tags) for facts in categories])

    def apply(self, rule, daughters):
        parts = copy.deepcopy(rule)
        try:
            for wanted, daughter in zip(parts[1:], daughters):
                self.unify(wanted, copy.deepcopy(daughter))
            return acyclic(parts)[:1]
        except Clash:
            return []

    def count(self):
        """Gives the number of derivations of each sentence, or None where there are too many."""
        rules = [self.build(rule) for rule in self.rules]
        chart = {}
        for words in SENTENCES:
            found = [self.build([facts])[0] for word, facts in self.entries if (word,) == words]
            for rule in rules:
                for cuts in itertools.combinations(range(1, len(words)), len(rule) - 2) if len(rule) > 2 else ():
                    pieces = [chart.get(words[i:j]) for i, j in zip((0, *cuts), (*cuts, len(words)))]
                    if None in pieces or len(list(itertools.product(*pieces))) > 12:
                        found = None
                    for daughters in itertools.product(*pieces) if found is not None else ():
                        found += self.apply(rule, daughters)
            for rule in rules[3:] if found is not None else ():
                found += [mother for own in found for mother in self.apply(rule, [own])]
            chart[words] = found
        return [None if chart[words] is None else len(chart[words]) for words in SENTENCES]

    def text(self):
        def written(facts):
            return " & ".join(f"[{path}={value}]" if path else value for path, value in facts)

        lines = []
        for name, parents in self.parents.items():
            own = ", ".join(f"{feature}: {value}" for feature, value in FEATURES.get(name, {}).items())
            rest = " & ".join(parents + [written([fact]) for fact in self.constraints.get(name, [])])
            lines.append(f"type {name}{f'[{own}]' if own else ''}{': ' + rest if rest else ''}")
        lines += [f'"{word}" as e{i}: {written(facts)}' for i, (word, facts) in enumerate(self.entries)]
        lines += [f"rule r{i}: {written(rule[0])} -> {' '.join(f'({written(own)})' for own in rule[1:])}"
                  for i, rule in enumerate(self.rules)]
        hidden = self.rng.sample(sorted(set(OWNERS) - {"level"}), self.rng.randint(0, 3))
        lines += [f"set restrict({', '.join(hidden)})"] if hidden else []
        return "grammar g {\n  start sign\n  " + "\n  ".join(lines) + "\n}\n"


def acyclic(roots, above=()):
    for node in map(Node.find, roots):
        if node in above:
            raise Clash
        acyclic(node.parts.values(), (*above, node))
    return roots


def main(folder, seeds):
    compared = 0
    for seed in range(int(seeds)):
        rng = random.Random(seed)
        while True:
            try:
                grammar = Grammar(rng)
                for name in grammar.parents:
                    grammar.new(name)
                expected = grammar.count()
                break
            except Clash:
                pass
        path = f"{folder}/typed.vlot"
        with open(path, "w") as file:
            file.write(grammar.text())
        known = {" ".join(words): count for words, count in zip(SENTENCES, expected) if count is not None}
        for filters in ([], ["--no-filter", "all"], ["--no-filter", rng.choice(("quick-check", "subsumption", "memo"))]):
            done = subprocess.run(["vlot", "parse", "--count", path, *filters], text=True,
                                  input="\n".join(known) + "\n", capture_output=True)
            if done.stdout.split() != list(map(str, known.values())):
                wrong = [pair for pair in zip(known.items(), done.stdout.split()) if str(pair[0][1]) != pair[1]]
                sys.exit(f"seed {seed} {filters}: {wrong[:3]}\n{open(path).read()}{done.stderr[:500]}")
        compared += sum(count > 0 for count in known.values())
    assert compared > int(seeds)


if __name__ == "__main__":
    main(*sys.argv[1:])
