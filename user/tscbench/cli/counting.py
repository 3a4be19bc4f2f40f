"""The passes that count events, apart from those that time."""

import re

import click

from tscbench.cli.options import Options
from tscbench.errors import TscbenchError
from tscbench.result import Run
from tscbench.targets import survey
from tscbench.targets.collector import Collector

MOST_COUNTERS = 64
_MOST_IN_A_PASS, _MOST_SAMPLES = 8, 4096
_ENSEMBLES = 32
_NO_ROOM, _NOT_ALLOWED = ("ENOSPC", "EBUSY"), ("EACCES", "EPERM")


def _refusal(names: list[str]) -> str | None:
    try:
        survey.check_counters(names)
    except TscbenchError as error:
        return str(error).splitlines()[-1]
    return None


def _names(
    context: click.Context, option: click.Parameter, texts: tuple[str, ...]
) -> tuple[str, ...]:
    names = list(dict.fromkeys(name.strip() for text in texts for name in text.split(",")))
    if len(names) > MOST_COUNTERS:
        raise click.BadParameter(f"{len(names)} are too many; give at most {MOST_COUNTERS}")
    for name in names:
        if not re.fullmatch(r"\w[\w:-]*", name, re.ASCII):
            raise click.BadParameter(
                f"{name!r} is no counter's name; write names such as cycles or r01c2, with commas"
            )
    if names and (refusal := _refusal(names)):
        raise click.BadParameter(refusal)
    return tuple(names)


counters_option = click.option(
    "--counters", multiple=True, callback=_names, metavar="NAMES",
    help="Also count these events, as in cycles,instructions,slab-allocs.",
)  # fmt: skip


def further_passes(run: Run) -> list[str]:
    """What did not fit, unless it had first choice; and user mode alone, if only that may be."""
    errors = {one.counter: one.error for one in run.uncounted}
    first = run.start.counters[0].name
    crowded = [name for name, error in errors.items() if error in _NO_ROOM and name != first]
    forbidden = [f"{name}:u" for name, error in errors.items() if error in _NOT_ALLOWED]
    return crowded + [name for name in forbidden if not _refusal([name])]


def count(
    collector: Collector, snippet: str, settings: dict[str, object], options: Options
) -> None:
    settings = settings | {
        "ensembles": options.fixed_ensembles or _ENSEMBLES,
        "samples": options.samples and min(options.samples, _MOST_SAMPLES),
        "seed": options.seed,
    }
    waiting = list(options.counters)
    while waiting:
        names, waiting = waiting[:_MOST_IN_A_PASS], waiting[_MOST_IN_A_PASS:]
        run = collector.run(snippet, settings | {"counters": ",".join(names)}, lambda _: None)
        waiting = list(dict.fromkeys(further_passes(run) + waiting))
