"""Helpers that keep lists in messages short."""

import re
from collections.abc import Iterable


def list_briefly(items: Iterable[object], most: int = 5) -> str:
    words = [str(item) for item in items]
    return ", ".join(words[:most]) + (f" and {len(words) - most} more" if len(words) > most else "")


def each_once(labelled: Iterable[tuple[str, Iterable[str]]]) -> list[str]:
    """Returns one line for each distinct text, prefixed with the labels that have that text."""
    labels: dict[str, list[str]] = {}
    for label, texts in labelled:
        for text in texts:
            labels.setdefault(text, []).append(label)
    return [f"{list_briefly(its, 3)}: {text}" for text, its in labels.items()]


def each_kind_once(notes: Iterable[tuple[str, str]]) -> list[str]:
    """Merges (label, text) notes that differ only in their numbers, and shows the first's text."""
    kinds: dict[str, list[tuple[str, str]]] = {}
    for label, text in notes:
        kinds.setdefault(re.sub(r"\b\d+(\.\d+)?\b", "", text), []).append((label, text))
    lines = []
    for alike in kinds.values():
        text = alike[0][1]
        same = list_briefly((label for label, its in alike if its == text), 3)
        others = list_briefly((label for label, its in alike if its != text), 3)
        lines.append(f"{same}: {text}" + f" (likewise {others})" * bool(others))
    return lines
