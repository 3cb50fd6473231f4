"""Compares vlot with the answers that ACE gave on DELPH-IN grammars.

usage: ace_answers.py ARCHIVE_OR_FOLDER [EVERY [OPTION...]]

The data is matrix.tar.xz, written.tar.xz or erg.tar.xz, or a folder with one of them unpacked.
EVERY takes each Nth grammar or suite, or else those whose names match. The options go to vlot. Each difference is
printed, and one that ace_differences.txt does not explain makes the status 1. Meanings are compared here, apart from vlot's own code.
With the option --converted, the answers come from the file that `vlot convert` writes.
"""
import collections
import concurrent.futures
import hashlib
import json
import os
import pathlib
import re
import shutil
import subprocess
import sys
import tempfile
import unicodedata

TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|<-?\d+:-?\d+>|[][<>]|[^][<>\s]+')


def folded(text):
    return unicodedata.normalize("NFC", text).lower()


def read_mrs(text):
    """Returns the relations and constraints as (name, {role: value}), and the variables."""
    tokens = collections.deque(t for t in TOKEN.findall(folded(text)) if not re.match(r"<-?\d", t))
    variables = {}

    def value():
        name = tokens.popleft()
        if re.fullmatch(r"[a-z_-]+\d+", name):
            variables.setdefault(name, (name.rstrip("0123456789"),))
            if tokens[0] == "[":
                inside = list(iter(tokens.popleft, "]"))[2:]
                variables[name] += tuple(sorted(set(zip(inside[::2], inside[1::2]))))
        return name

    def roles():
        found = {}
        while tokens[0] not in ("]", "rels:"):
            role = tokens.popleft()
            found[role] = value()
        return found

    tokens.popleft()
    members = [("top", roles())]
    while tokens.popleft() != "]":
        tokens.popleft()
        while tokens[0] != ">":
            if tokens[0] == "[":
                tokens.popleft()
                members.append((tokens.popleft().strip('"').removesuffix("_rel"), roles()))
                tokens.popleft()
            else:
                left, name, right = value(), tokens.popleft(), value()
                members.append((name, {"left": left, "right": right}))
        tokens.popleft()
    return members, variables


def fingerprint(text):
    """Is equal for meanings that differ only in order and in names, by colour refinement."""
    members, colours = read_mrs(text)
    for _ in range(6):
        shapes = [hash((name, tuple(sorted((role, str(colours.get(value, value)))
                                           for role, value in roles.items()))))
                  for name, roles in members]
        uses = collections.defaultdict(list)
        for shape, (_, roles) in zip(shapes, members):
            for role, value in roles.items():
                uses[value].append((shape, role))
        colours = {name: hash((own, tuple(sorted(uses[name])))) for name, own in colours.items()}
    return tuple(sorted(shapes))


def rule_names(tree, is_aces):
    """The names in a tree, in order, with its brackets and without its words."""
    if is_aces:
        tree = re.sub(r' \("(?:[^"\\]|\\.)*"[^()]*\)', "", tree)
    return re.findall(r"\([^ ()]+|\)", re.sub(r'"(?:[^"\\]|\\.)*"', "", folded(tree)))


def rows(path):
    return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


def run(command, config, lines, options):
    if not lines:
        return []
    done = subprocess.run(["vlot", command, str(config), "--json", *options], text=True,
                          input="".join(line + "\n" for line in lines), capture_output=True)
    answers = [json.loads(line) for line in done.stdout.split("\n") if line]
    return answers + [{"error": done.stderr[-300:].replace("\n", " ")}] * (len(lines) - len(answers))


def parse_difference(item, answer, meanings):
    if "error" in answer or int(answer["derivations"]) != item["readings"]:
        return f"{answer.get('derivations', answer.get('error'))} readings, not {item['readings']}"
    results = item.get("results", [])
    if len(results) != item["readings"] or len(results) > len(answer["trees"]):
        return None
    if all("tree" in result for result in results) and (
            sorted(rule_names(result["tree"], True) for result in results)
            != sorted(rule_names(tree, False) for tree in answer["trees"])):
        return "other trees"
    if ({fingerprint(meanings[result["mrs_id"]]) for result in results}
            != {fingerprint(meaning) for meaning in answer["meanings"]}):
        return "other meanings"
    return None


def generation_difference(item, answer):
    if "error" in answer:
        return answer["error"]
    texts = sorted(result["text"] for result in answer["results"])
    if "strings" not in item:
        digest = hashlib.sha256("".join(text + "\n" for text in texts).encode()).hexdigest()
        return None if digest == item["sha256"] else f"{len(texts)} sentences, of {item['distinct']}"
    own, aces = set(map(folded, texts)), set(map(folded, item["strings"]))
    return None if own == aces else (f"{len(own - aces)} more {sorted(own - aces)[:2]}, "
                                     f"{len(aces - own)} fewer {sorted(aces - own)[:2]}")


def compare(name, folder, config, options):
    """Returns the differences, and how many items and meanings were compared."""
    if "--converted" in options:
        with tempfile.NamedTemporaryFile(suffix=".vlot") as file:
            subprocess.run(["vlot", "convert", str(config)], stdout=file, stderr=subprocess.DEVNULL)
            return compare(name, folder, file.name, [own for own in options if own != "--converted"])
    items = [item for item in rows(folder / "parse.jsonl")
             if item["status"] == "ok" and item.get("gold_agrees", True) and item["input"].strip()]
    meanings = {row["mrs_id"]: row["mrs"] for row in rows(folder / "generate.jsonl")}
    inputs = [row for row in rows(folder / "generate.jsonl") if row["status"] == "ok"]
    parses = run("parse", config, [item["input"] for item in items], ["-k", "1000", *options])
    texts = run("generate", config, [row["mrs"] for row in inputs], ["--all", *options])
    found = [(f"{name}: item {item['id']}, {item['input']}", parse_difference(item, answer, meanings))
             for item, answer in zip(items, parses)]
    found += [(f"{name}: meaning {row['mrs_id']}", generation_difference(row, answer))
              for row, answer in zip(inputs, texts)]
    return [f"{place}: {what}" for place, what in found if what], len(items), len(inputs)


def erg_parse_difference(item, answer):
    if "error" in answer or int(answer["derivations"]) != item["readings"]:
        return f"{answer.get('derivations', answer.get('error'))} readings, not {item['readings']}"
    if "trees" not in item or item["readings"] > len(answer["trees"]):
        return None
    own = [[name[1:] for name in rule_names(tree, False) if name != ")"] for tree in answer["trees"]]
    if set(map(tuple, own)) != {tuple(re.sub(r"@\S+", "", folded(tree)).split()) for tree in item["trees"]}:
        return "other trees"
    first = item["first_mrs"]
    if first and not re.search(r"g\(|semi-predicate", first) and fingerprint(first) not in map(fingerprint, answer["meanings"]):
        return "other meanings"
    return None


def compare_erg(name, suite, config, options):
    """The same for one of the ERG's suites. ACE cannot read the name of a bound, such as g(181)."""
    items = [item for item in rows(suite) if item.get("parse_all", item["parse_first"])["status"] == "ok"]
    inputs = [{**item["generate"], "id": item["id"], "mrs": item[item["generate"]["from"]]}
              for item in rows(suite) if item.get("generate", {}).get("status") == "ok"]
    inputs = [row for row in inputs if "g(" not in row["mrs"]]
    parses = run("parse", config, [item["input"] for item in items], ["-k", "200", *options])
    texts = run("generate", config, [row["mrs"] for row in inputs], ["--all", *options])
    found = [(f"{name}: item {item['id']}, {item['input']}", erg_parse_difference(item, answer))
             for item, answer in zip(items, parses)]
    found += [(f"{name}: meaning {row['id']}", generation_difference(row, answer))
              for row, answer in zip(inputs, texts)]
    return [f"{place}: {what}" for place, what in found if what], len(items), len(inputs)


def list_grammars(root, scratch, every):
    def chosen(names):
        return names[::int(every)] if every.isdigit() else [n for n in names if re.search(every, n)]

    if (root / "csli.jsonl").exists():
        return [(n, root / f"{n}.jsonl", root / "grammar/ace/config-nomem.tdl")
                for n in chosen(["mrs", "csli", "cb100"])]
    if (root / "summary.jsonl").exists():
        configs = {row["name"]: row["config"] for row in rows(root / "summary.jsonl")}
        return [(n, root / n, root / n / "grammar" / configs[n]) for n in chosen(sorted(configs))]
    names = chosen(sorted(os.listdir(root / "grammars")))
    for name in names:
        shutil.copytree(root / "core", scratch / name)
        shutil.copytree(root / "grammars" / name, scratch / name, dirs_exist_ok=True)
    return [(name, scratch / name, scratch / name / "ace/config.tdl") for name in names]


def main(data, every="1", *options):
    with tempfile.TemporaryDirectory() as scratch, concurrent.futures.ProcessPoolExecutor() as pool:
        root = pathlib.Path(data)
        if root.is_file():
            subprocess.run(["tar", "-xf", data, "-C", scratch], check=True)
            root = pathlib.Path(scratch) / root.name.split(".")[0]
        jobs = [pool.submit(compare if grammar[1].is_dir() else compare_erg, *grammar, options)
                for grammar in list_grammars(root, pathlib.Path(scratch), every)]
        results = [job.result() for job in jobs]
    differences = [line for lines, _, _ in results for line in lines]
    print(*differences, f"# {len(results)} grammars, {sum(r[1] for r in results)} items, "
          f"{sum(r[2] for r in results)} meanings, {len(differences)} differences", sep="\n")
    known = [line for line in pathlib.Path(__file__).with_name("ace_differences.txt").read_text().splitlines()
             if line and not line.startswith("#")]
    is_right = all(any(re.search(pattern, line) for pattern in known) for line in differences)
    return 0 if is_right and results else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
