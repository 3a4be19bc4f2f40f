"""The options that several commands share."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import click

from tscbench.targets import launch

MOST_ENSEMBLES = 1_000_000
MOST_SAMPLES = 100_000_000
MOST_RAW_SAMPLES = 2**27
MOST_PARAMS = 10_000
_PARAM_LIMIT = 2**64

Command = TypeVar("Command", bound=Callable[..., Any])


@dataclass(frozen=True)
class Options:
    target_name: str | None
    kernel: str | None
    timeout: float
    as_json: bool
    method: str | None = None
    cpu: int | None = None
    ensembles: int | None = None
    samples: int | None = None
    params: tuple[int, ...] = ()
    raw: bool = False
    output: Path | None = None

    def __post_init__(self) -> None:
        """Refuses here what would otherwise be refused only after a build and a boot."""
        if self.kernel is not None and self.target.name != "vm":
            raise click.UsageError(f"--kernel is for --target vm, not {self.target.name}")
        if self.cpu and self.target.name == "vm":
            raise click.UsageError(
                f"there is no CPU {self.cpu} on --target vm, as counting instructions "
                "needs a single CPU; leave --cpu out"
            )
        count = (self.ensembles or 1) * (self.samples or 1)
        if self.raw and count > MOST_RAW_SAMPLES:
            raise click.UsageError(
                f"--raw would keep {count} samples; keep at most {MOST_RAW_SAMPLES}, "
                "or leave --raw out"
            )

    @property
    def target(self) -> launch.Target:
        usual = "vm" if self.kernel is not None else launch.default_name()
        return launch.Target(self.target_name or usual, self.kernel, self.timeout)

    def settings(self) -> dict[str, object]:
        """Those that go into every run line."""
        return {"method": self.method, "cpu": self.cpu, "raw": 1 if self.raw else None}


def parse_params(text: str) -> tuple[int, ...]:
    values: list[int] = []
    for part in text.split(","):
        match = re.fullmatch(r"\s*([0-9]{1,30})(?:\.\.([0-9]{1,30}))?\s*", part)
        if not match:
            raise ValueError(f"'{part}' is not a whole number or A..B; write 64, 1,2,4 or 0..9")
        first, last = int(match[1]), int(match[2] or match[1])
        if last < first:
            raise ValueError(f"{part} runs backwards; put the smaller value first")
        if last >= _PARAM_LIMIT:
            raise ValueError(f"{last} does not fit 64 bits; give at most {_PARAM_LIMIT - 1}")
        if len(values) + last - first >= MOST_PARAMS:
            raise ValueError(f"{text} has too many values; give at most {MOST_PARAMS}")
        values += range(first, last + 1)
    return tuple(dict.fromkeys(values))


def _params(context: click.Context, option: click.Parameter, text: str | None) -> tuple[int, ...]:
    try:
        return () if text is None else parse_params(text)
    except ValueError as error:
        raise click.BadParameter(str(error)) from error


def _method(context: click.Context, option: click.Parameter, name: str | None) -> str | None:
    if name is not None and not re.fullmatch(r"[!-~]{1,63}", name):
        raise click.BadParameter(f"unknown method {name!r}; give one word, such as lfence")
    return name


def _timeout(context: click.Context, option: click.Parameter, seconds: float) -> float:
    if not 0 < seconds <= 1e6:
        raise click.BadParameter(f"{seconds} is out of range; give seconds above 0, up to 1000000")
    return seconds


def _together(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def apply(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return apply


json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")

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
        "--timeout", default=10.0, callback=_timeout, metavar="SECONDS",
        help="Give up when no sample finishes for this long. Default: 10.",
    ),
    json_option,
)  # fmt: skip

_MEASURING_OPTIONS = (
    click.option(
        "--method", callback=_method, metavar="NAME",
        help="The fences: lfence, serialize, mfence, rdtscp, cr0 or cpuid.",
    ),
    click.option("--cpu", type=click.IntRange(0), metavar="N", help="Default: the highest."),
    click.option(
        "--ensembles", type=click.IntRange(1, MOST_ENSEMBLES), metavar="N",
        help="Take exactly this many.",
    ),
    click.option(
        "--samples", type=click.IntRange(1, MOST_SAMPLES), metavar="N",
        help="In each ensemble.",
    ),
    click.option(
        "--param", "params", callback=_params, metavar="VALUES",
        help="A value, a list with commas, or A..B.",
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
