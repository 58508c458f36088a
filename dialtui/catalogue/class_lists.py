"""The benchmarks' standard class splits. A line of splits/NAME.txt is: split, class, [words]."""

from functools import cache
from importlib.resources import files


@cache
def standard_split(benchmark: str) -> dict[str, str]:
    """Class -> its split."""
    return {name: split for split, name, *_ in _lines(benchmark)}


@cache
def classes_by_words(benchmark: str) -> dict[str, str]:
    """'goldfish' -> 'n01443537'."""
    return {words: name for _, name, words in _lines(benchmark)}


def _lines(benchmark: str) -> list[list[str]]:
    text = (files("dialtui.catalogue") / "splits" / f"{benchmark}.txt").read_text("utf-8")
    return [line.split("\t") for line in text.splitlines()]
