"""Prints how many parses NLTK finds for each line: nltk_count.py GRAMMAR SENTENCES."""

import math
import sys
from functools import cache

import nltk
from nltk.parse.chart import Chart, EdgeI, LeafEdge


def count_parses(chart: Chart, start: nltk.Nonterminal) -> int:
    """Counts on the chart, since listing the trees would be unfair to NLTK."""

    @cache
    def count(edge: EdgeI) -> int:
        if isinstance(edge, LeafEdge):
            return 1
        return sum(math.prod(map(count, children)) for children in chart.child_pointer_lists(edge))

    def is_start(edge: EdgeI) -> bool:
        if isinstance(edge.lhs(), nltk.FeatStruct):
            return nltk.unify(edge.lhs(), start, rename_vars=True) is not None
        return edge.lhs() == start

    wholes = chart.select(start=0, end=chart.num_leaves(), is_complete=True)
    return sum(count(edge) for edge in wholes if is_start(edge))


def main(grammar_path: str, sentences_path: str) -> None:
    with open(grammar_path, encoding="latin-1") as file:
        text = file.read()
    if grammar_path.endswith(".fcfg"):
        grammar = nltk.grammar.FeatureGrammar.fromstring(text)
        parser = nltk.FeatureChartParser(grammar)
    else:
        grammar = nltk.CFG.fromstring(text)
        parser = nltk.LeftCornerChartParser(grammar)
    with open(sentences_path, encoding="utf-8") as sentences:
        for line in sentences:
            try:
                print(count_parses(parser.chart_parse(line.split()), grammar.start()))
            except ValueError:  # an unknown word
                print(0)


if __name__ == "__main__":
    main(*sys.argv[1:])
