"""For messages."""

from collections.abc import Iterable


def list_briefly(things: Iterable[object], most: int = 5) -> str:
    words = [str(thing) for thing in things]
    return ", ".join(words[:most]) + (f" and {len(words) - most} more" if len(words) > most else "")
