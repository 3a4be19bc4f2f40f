"""For messages."""

from collections.abc import Iterable


def list_briefly(things: Iterable[object], most: int = 5) -> str:
    words = [str(thing) for thing in things]
    return ", ".join(words[:most]) + (f" and {len(words) - most} more" if len(words) > most else "")


def each_once(labelled: Iterable[tuple[str, Iterable[str]]]) -> list[str]:
    """Each text, after the labels that have it."""
    labels: dict[str, list[str]] = {}
    for label, texts in labelled:
        for text in texts:
            labels.setdefault(text, []).append(label)
    return [f"{list_briefly(its, 3)}: {text}" for text, its in labels.items()]
