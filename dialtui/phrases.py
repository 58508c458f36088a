"""Pieces of the sentences that users read."""

import difflib
import re
import time
from collections.abc import Iterable, Mapping, Sequence
from typing import Any


def nearest(word: str, known: Iterable[str]) -> str:
    return max(known, key=lambda other: difflib.SequenceMatcher(None, word.lower(), other).ratio())


def counted(number: int, noun: str) -> str:
    """'1 class', '2,000 images'."""
    plural = noun + ("es" if noun.endswith("s") else "s")
    return f"{number:,} {noun if number == 1 else plural}"


def some_of(names: Sequence[str], most: int = 3) -> str:
    """'a, b, c and 12 more'."""
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def tallied(counts: Mapping[Any, int]) -> str:
    """'4 done, 1 stopped'."""
    return ", ".join(f"{count:,} {kind}" for kind, count in counts.items())


def duration(seconds: float) -> str:
    minutes, seconds = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{seconds:02}" if hours else f"{minutes}:{seconds:02}"


def moment(clock: float) -> str:
    """'02 Jan 17:04'"""
    return time.strftime("%d %b %H:%M", time.localtime(clock))


def roughly(seconds: float) -> str:
    """'about 3 minutes', 'about 12 days'."""
    for unit, size in (("day", 86_400), ("hour", 3600), ("minute", 60)):
        if seconds >= 2 * size:
            return f"about {counted(round(seconds / size), unit)}"
    return f"about {counted(max(1, round(seconds)), 'second')}"


def printable(text: str) -> str:
    """Users' text without the characters that would command a terminal or fail to encode."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", "?", text)


def first_line(error: BaseException) -> str:
    """Of a library's message, to go inside a sentence."""
    return str(error).strip().partition("\n")[0].rstrip(".:") or type(error).__name__


def last_line(log: str) -> str:
    """Where a process that has failed gives the cause."""
    return log.strip().rpartition("\n")[2]
