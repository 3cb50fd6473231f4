"""Calls libvlot through ctypes: paraphrase.py GRAMMAR SENTENCE [LANGUAGE_MODEL]."""

import ctypes
import os
import sys
from ctypes import POINTER, c_bool, c_char_p, c_double, c_size_t, c_void_p
from typing import Any, NamedTuple


class _Result(ctypes.Structure):
    _fields_ = [("text", c_char_p), ("tree", c_char_p), ("meaning", c_char_p), ("score", c_double)]


class _Results(ctypes.Structure):
    _fields_ = [
        ("items", POINTER(_Result)),
        ("count", c_size_t),
        ("derivations", c_char_p),
        ("is_shortened", c_bool),
        ("is_pruned", c_bool),
    ]


library = ctypes.CDLL("libvlot.so.0")
for function, result_type, argument_types in [
    (library.vlot_open, c_void_p, []),
    (library.vlot_close, None, [c_void_p]),
    (library.vlot_error, c_char_p, [c_void_p]),
    (library.vlot_load, c_bool, [c_void_p, c_char_p]),
    (library.vlot_rank, c_bool, [c_void_p, c_char_p, c_char_p]),
    (library.vlot_parse, POINTER(_Results), [c_void_p, c_char_p, c_size_t]),
    (library.vlot_generate, POINTER(_Results), [c_void_p, c_char_p, c_size_t]),
]:
    function.restype, function.argtypes = result_type, argument_types


class Result(NamedTuple):
    text: str
    tree: str
    meaning: str
    score: float


class VlotError(Exception):
    pass


class Grammar:
    def __init__(self, path: str, language_model: str | None = None) -> None:
        self._handle: int | None = library.vlot_open()
        if not self._handle:
            raise MemoryError
        self._check(library.vlot_load(self._handle, os.fsencode(path)))
        if language_model:
            self._check(library.vlot_rank(self._handle, os.fsencode(language_model), None))

    def __del__(self) -> None:
        library.vlot_close(self._handle)

    def parse(self, sentence: str, most: int = 10) -> list[Result]:
        return self._copy(library.vlot_parse(self._handle, sentence.encode(), most))

    def generate(self, meaning: str, most: int = 10) -> list[Result]:
        return self._copy(library.vlot_generate(self._handle, meaning.encode(), most))

    def _check(self, outcome: object) -> None:
        if not outcome:
            raise VlotError(library.vlot_error(self._handle).decode(errors="replace").rstrip())

    def _copy(self, results: Any) -> list[Result]:
        self._check(results)
        return [
            Result(item.text.decode(), item.tree.decode(), item.meaning.decode(), item.score)
            for item in results.contents.items[: results.contents.count]
        ]


def main(path: str, sentence: str, language_model: str | None = None) -> None:
    grammar = Grammar(path, language_model)
    parses = grammar.parse(sentence, 1)
    if not parses:
        print("no parse")
        return
    for result in grammar.generate(parses[0].meaning, 5):
        print(f"{result.score:.2f}\t{result.text}")


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4):
        sys.exit(__doc__)
    try:
        main(*sys.argv[1:])
    except VlotError as error:
        sys.exit(str(error))
