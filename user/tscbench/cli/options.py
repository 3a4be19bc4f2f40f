"""The options that several commands share."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import click

from tscbench.amount import Amount
from tscbench.cli.values import parse_amount, parse_cpus, parse_params
from tscbench.machine import choice
from tscbench.machine.view import View
from tscbench.result import Recording
from tscbench.targets import launch, qemu, survey
from tscbench.targets.windows import Windows

MOST_ENSEMBLES = 1_000_000
MOST_SAMPLES = 100_000_000
MOST_RAW_SAMPLES = 2**27
# Instruction counts do not vary by chance, so one round a set is enough.
_ENSEMBLES_ON_VM = 8

Command = TypeVar("Command", bound=Callable[..., Any])


@dataclass(frozen=True)
class Options:
    target_name: str | None
    kernel: str | None
    timeout: float
    as_json: bool
    cpu_model: str | None = None
    method: str | None = None
    cpus: tuple[int, ...] = ()
    ensembles: int | None = None
    samples: int | None = None
    params: tuple[int, ...] = ()
    raw: bool = False
    output: Path | None = None
    seed: int = 1
    counters: tuple[str, ...] = ()
    probing: bool = False
    command: tuple[str, ...] = ()
    # Of the command `run`; the others time no snippet of a file.
    batch: int | None = None
    timing_files: bool = False

    def __post_init__(self) -> None:
        """Refuses here what would otherwise be refused only after a build and a boot."""
        for flag, value in (("--kernel", self.kernel), ("--cpu-model", self.cpu_model)):
            if value is not None and self.target.name != "vm":
                raise click.UsageError(f"{flag} is for --target vm, not {self.target.name}")
        if any(self.cpus) and self.target.name == "vm":
            raise click.UsageError(
                f"there is no CPU {max(self.cpus)} on --target vm, as counting instructions "
                "needs a single CPU; leave --cpu out"
            )
        count = (self.ensembles or 1) * (self.samples or 1) * max(len(self.cpus), 1)
        if self.raw and count > MOST_RAW_SAMPLES:
            raise click.UsageError(
                f"--raw would keep {count} samples; keep at most {MOST_RAW_SAMPLES}, "
                "or leave --raw out"
            )

    @property
    def target(self) -> launch.Target:
        for_a_guest = self.kernel is not None or self.cpu_model is not None
        name = self.target_name or ("vm" if for_a_guest else launch.default_name())
        windows = Windows(
            self.method or "lfence", self.timing_files and name != "vm", (self.batch or 1) > 1
        )
        return launch.Target(
            name, self.kernel, self.timeout, self.probing, self.command, self.cpu_model, windows
        )

    @property
    def fixed_ensembles(self) -> int | None:
        return self.ensembles or (_ENSEMBLES_ON_VM if self.target.name == "vm" else None)

    def settings(self, recording: Recording) -> dict[str, object]:
        """Those that go into every run line."""
        cpus = self.cpus or (() if self.probing else self._best_cpu(View(recording.facts)))
        return {
            "method": self.method,
            "cpu": ",".join(map(str, cpus)) or None,
            "raw": 1 if self.raw else None,
        }

    def _best_cpu(self, view: View) -> tuple[int, ...]:
        allowed = choice.usable(view) if self.target.name == "user" else view.online
        if not view.online:
            return ()
        return (choice.quietest(choice.candidates(view, allowed), survey.recall_noise()),)


def _list_callback(parse: Callable[[str], tuple[int, ...]]) -> Callable[..., tuple[int, ...]]:
    def read(
        context: click.Context, option: click.Parameter, given: str | tuple[str, ...] | None
    ) -> tuple[int, ...]:
        texts = [given] if isinstance(given, str) else given
        try:
            return parse(",".join(texts)) if texts else ()
        except ValueError as error:
            raise click.BadParameter(str(error)) from error

    return read


def _method(context: click.Context, option: click.Parameter, name: str | None) -> str | None:
    if name is not None and not re.fullmatch(r"[!-~]{1,63}", name):
        raise click.BadParameter(f"unknown method {name!r}; give one word, such as lfence")
    return name


def seconds_callback(
    context: click.Context, option: click.Parameter, seconds: float | None
) -> float | None:
    if seconds is not None and not 0 < seconds <= 1e6:
        raise click.BadParameter(f"{seconds} is out of range; give seconds above 0, up to 1000000")
    return seconds


def _together(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def apply(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return apply


json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
one_cpu_option = click.option(
    "--cpu", type=click.IntRange(0), metavar="N", help="Default: the best, as 'doctor' names it."
)
root_option = click.option(
    "--root", type=click.Path(exists=True, file_okay=False, path_type=Path), default="/",
    metavar="DIR", help="Take /proc, /sys and /run from under this folder.",
)  # fmt: skip
column_option = click.option(
    "--column", metavar="NAME", help="In a table, the column that holds the samples."
)


def _cpu_model(context: click.Context, option: click.Parameter, text: str | None) -> str | None:
    if text is not None and not re.fullmatch(r"\w[\w.-]*(,[+-][\w.-]+)*", text, re.ASCII):
        raise click.BadParameter(
            f"{text!r} is no CPU model; give a name from '{qemu.PROGRAM} -cpu help', "
            "and any changes as in Skylake-Server-v1,-erms"
        )
    return text


def _amount(context: click.Context, option: click.Parameter, text: str | None) -> Amount | None:
    try:
        return None if text is None else parse_amount(text)
    except ValueError as error:
        raise click.BadParameter(str(error)) from error


threshold_option = click.option(
    "--threshold", callback=_amount, metavar="AMOUNT",
    help="The least change that counts, as in 5% or 0.3. Default: 0.5 cycle, or 1% within a "
    "run and 3% between two; 0 on vm.",
)  # fmt: skip
gate_option = click.option(
    "--fail-above", "limit", callback=_amount, metavar="AMOUNT",
    help="Exit with 3 if a cost rose by more, as in 2% or 10, and with 4 if that is undecided.",
)  # fmt: skip

_TARGET_OPTIONS = (
    click.option(
        "--target", "target_name", type=click.Choice(list(launch.LAUNCHERS)),
        help="Where to run. Default: kernel when the module is loaded, else user.",
    ),
    click.option(
        "--kernel", metavar="KERNEL",
        help="For vm: 6.1 or 6.12 (Debian's), an installed release, or a built tree.",
    ),
    click.option(
        "--cpu-model", callback=_cpu_model, metavar="NAME",
        help=f"For vm: the CPU that QEMU emulates. Default: {qemu.PINNED_MODEL}.",
    ),
    click.option(
        "--timeout", default=10.0, callback=seconds_callback, metavar="SECONDS",
        help="Give up when no sample finishes for this long. Default: 10.",
    ),
    json_option,
)  # fmt: skip

_MEASURING_OPTIONS = (
    click.option(
        "--method", callback=_method, metavar="NAME",
        help="The fences: lfence, serialize, mfence, rdtscp, cr0 or cpuid.",
    ),
    click.option(
        "--cpu", "cpus", callback=_list_callback(parse_cpus), metavar="LIST",
        help="One CPU, or several at once, as in 1,2 or 4-7. Default: the best.",
    ),
    click.option(
        "--ensembles", type=click.IntRange(1, MOST_ENSEMBLES), metavar="N",
        help="Take exactly this many.",
    ),
    click.option(
        "--samples", type=click.IntRange(1, MOST_SAMPLES), metavar="N",
        help="In each ensemble.",
    ),
    click.option(
        "--param", "params", callback=_list_callback(parse_params), metavar="VALUES",
        multiple=True,
        help="A value, a list with commas, A..B, or doubling: 64..4Kx2. May be repeated.",
    ),
    click.option("--raw", is_flag=True, help="Keep every sample in the result file."),
    click.option(
        "-o", "--output", type=click.Path(dir_okay=False, path_type=Path),
        help="Write the result file here.",
    ),
)  # fmt: skip


def target_options(command: Command) -> Command:
    return _together(*_TARGET_OPTIONS)(command)


def measuring_options(command: Command) -> Command:
    return _together(*_TARGET_OPTIONS, *_MEASURING_OPTIONS)(command)
