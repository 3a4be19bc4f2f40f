"""Resolves what the user typed (names, globs, files) to snippets."""

import difflib
from collections import defaultdict
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from tscbench.errors import TscbenchError
from tscbench.model.records import Job, Snippet
from tscbench.targets.snippet_files import SnippetFile, name_modules

_BUILT_IN = "tscbench"


def _is_file(word: str) -> bool:
    return word.endswith(".c") or "/" in word


def is_glob(word: str) -> bool:
    return not _is_file(word) and any(character in word for character in "*?[")


def files_among(words: Sequence[str]) -> list[SnippetFile]:
    return name_modules(list(dict.fromkeys(Path(word) for word in words if _is_file(word))))


def select(
    words: Sequence[str], files: list[SnippetFile], known: list[Snippet], as_written: bool = False
) -> list[Snippet]:
    """Returns the snippets that the words name.

    Each word's matches are sorted by name, or with `as_written` in the order of the user's source.
    """
    modules = {file.path: file.module for file in files}
    known = sorted(known, key=lambda snippet: snippet.name)
    if as_written:
        known.sort(key=lambda snippet: 0 if snippet.module == _BUILT_IN else snippet.position)
    chosen: dict[str, Snippet] = {}
    for word in words:
        found = (
            _in_file(word, modules[Path(word)], known) if _is_file(word) else _named(word, known)
        )
        chosen |= {snippet.full_name: snippet for snippet in found}
    return list(chosen.values())


def _in_file(word: str, module: str, known: list[Snippet]) -> list[Snippet]:
    found = [snippet for snippet in known if snippet.module == module]
    if not found:
        raise TscbenchError(f"{word} defines no snippet; write one as TSCBENCH(name) {{ ... }}")
    return found


def _named(word: str, known: list[Snippet]) -> list[Snippet]:
    names = [snippet.full_name if ":" in word else snippet.name for snippet in known]
    found = [snippet for snippet, name in zip(known, names, strict=True) if fnmatchcase(name, word)]
    if not found:
        (nearest,) = difflib.get_close_matches(word, names, n=1, cutoff=0)
        raise TscbenchError(
            f"unknown snippet '{word}'; the nearest is '{nearest}', and 'tscbench list' shows all"
        )
    if names.count(word) > 1:
        choices = " or ".join(snippet.full_name for snippet in found)
        raise TscbenchError(f"two modules have a snippet '{word}'; say {choices}")
    return found


def _paired_by_name(jobs: list[Job], params_given: bool) -> list[list[Job | None]]:
    modules = list(dict.fromkeys(job.module for job in jobs))
    groups: dict[tuple[str, int], list[Job | None]] = defaultdict(lambda: [None] * len(modules))
    for job in jobs:
        groups[job.snippet, job.param * params_given][modules.index(job.module)] = job
    return list(groups.values())


def variants(
    jobs: list[Job], files: list[SnippetFile], params_given: bool
) -> list[list[Job | None]]:
    """The groups that --compare interleaves, each with its baseline first."""
    if len(jobs) == 1:
        raise TscbenchError(
            f"--compare has only '{jobs[0].snippet}' to measure; "
            "name two snippets or more, or give --param two values"
        )
    snippets = list(dict.fromkeys((job.module, job.snippet) for job in jobs))
    shared_names = len({name for _, name in snippets}) < len(snippets)
    # Several files are paired by snippet name, unless the first has just one snippet. That one is
    # then the baseline for all the others.
    whole_files = len(files) > 1 and sum(module == files[0].module for module, _ in snippets) > 1
    if shared_names or whole_files:
        return _paired_by_name(jobs, params_given)
    groups: dict[int, list[Job | None]] = defaultdict(list)
    for job in jobs:
        groups[job.param * (params_given and len(snippets) > 1)].append(job)
    return list(groups.values())
