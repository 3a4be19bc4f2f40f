"""The records of a result file."""

from typing import Annotated, Literal, get_args

import msgspec

FORMAT = 2
QEMU_EMULATION = "TCGTCGTCGTCG"

Count = Annotated[int, msgspec.Meta(ge=1, le=2**62)]
Index = Annotated[int, msgspec.Meta(ge=0, lt=2**31)]
Ticks = Annotated[int, msgspec.Meta(ge=0, lt=2**42)]
Digits = Annotated[str, msgspec.Meta(pattern=r"^[0-9]{1,60}$")]
Role = Literal[
    "snippet", "twin", "reference_short", "reference_long", "reference_add", "canary", "half_batch"
]  # fmt: skip
StopReason = Literal["precision", "time", "count", "interrupted"]


class Tagged(msgspec.Struct, tag=str.lower, gc=False):
    pass


class Header(Tagged):
    format: int
    version: str = ""
    target: str = ""


class Machine(Tagged):
    tsc_hz: Count
    tsc_step: Annotated[float, msgspec.Meta(ge=1)]
    methods: list[str]
    hypervisor: str | None
    kernel: str | None
    cpuinfo: dict[str, str]
    kernel_build: str | None = None
    collector_compiler: str | None = None

    @property
    def emulated(self) -> bool:
        return self.hypervisor == QEMU_EMULATION

    @property
    def model(self) -> str:
        return self.cpuinfo.get("model name", "an unknown CPU")


class Facts(Tagged):
    """The machine's settings, as the kernel spells them."""

    # By path. What is in neither does not exist.
    files: dict[str, str] = {}
    unreadable: dict[str, str] = {}
    # Selected options, less CONFIG_; None if the configuration was not found.
    config: dict[str, str] | None = None


class Compiler(Tagged):
    """What built the user's snippet files for user mode."""

    version: str


class GuestFacts(Tagged, tag="guest"):
    """What the vm target emulated."""

    cpu_model: str
    qemu: str
    # Why it was booted afresh and took its run lines over a serial port, if it was.
    unsaved: str | None = None


class Snippet(Tagged):
    name: str
    module: str
    description: str | None
    param_default: int
    param_min: int
    param_max: int
    contexts: str = ""
    # It rises from the top of a source file down.
    position: int = 0

    @property
    def full_name(self) -> str:
        return f"{self.module}:{self.name}"


class Event(msgspec.Struct):
    """What a counter counts."""

    name: str
    pmu: bool


class RunStart(Tagged, tag="run"):
    run: int
    snippet: str
    module: str
    method: str
    context: str
    cpu: int
    param: int
    param_last: int
    ensembles: int
    samples: int
    plain: int
    batch: Count = 1
    cold: int = 0
    seed: int | None = None
    probe: int = 0
    every_cpu: int = 0
    counters: list[Event] = []


class Ensemble(Tagged):
    run: int
    role: Role
    set: Index
    round: Index
    alignment: Index
    param: int
    count: Count
    min: Ticks
    max: Ticks
    median: Ticks
    inliers: Count
    overflow: Index
    sum: Digits
    squares: Digits
    inlier_sum: Digits
    inlier_squares: Digits
    # As objects the bins would take ten times the room of their text.
    histogram: msgspec.Raw
    # None is the run's CPU.
    cpu: int | None = None
    placement: Index = 0
    # The samples that an interrupt hit, and their ticks. None where nobody counted.
    interrupted: Annotated[int, msgspec.Meta(ge=0, le=2**62)] | None = None
    interrupted_sum: Annotated[int, msgspec.Meta(ge=0)] = 0

    @property
    def inlier_mean(self) -> float:
        return int(self.inlier_sum) / self.inliers

    def bins(self) -> list[tuple[int, int]]:
        """Ticks and count. Raises ValueError."""
        return _bins_decoder.decode(self.histogram)


class Samples(Tagged):
    run: int
    round: int
    # Decoded only if they are to be kept.
    ticks: msgspec.Raw
    cpu: int | None = None


class Counts(Ensemble):
    """A counter's events in each sample of the ensemble of the same place."""

    counter: str = ""


class SampleCounts(Tagged, tag="sample_counts"):
    run: int
    counter: str
    cpu: int
    counts: msgspec.Raw


class Uncounted(Tagged):
    """Any counts of this counter in this run and on this CPU are void."""

    run: int
    cpu: int
    counter: str
    error: str
    cause: str


class Report(Tagged):
    """About one CPU's part of a run. None is unknown."""

    run: int
    cpu: int
    first_ticks: int | None = None
    empty_body: int = 0
    nmis: int | None = None
    smis: int | None = None
    interrupts: int | None = None
    context_switches: int | None = None
    migrations: int | None = None
    missed_calls: int | None = None
    migrated_calls: int | None = None


class Command(Tagged):
    """How the command of the latest run ended, if it did by itself."""

    status: int


class RunEnd(Tagged, tag="run_end"):
    run: int
    state: str
    message: str


class Stop(Tagged):
    """Why no further run of this one's identity followed."""

    run: int
    reason: StopReason


class CalibrationMark(Tagged, tag="calibration"):
    """The runs in this file are those of `tscbench calibrate`."""


class Job(msgspec.Struct, frozen=True):
    module: str
    snippet: str
    param: int

    @property
    def full_name(self) -> str:
        return f"{self.module}:{self.snippet}"


class Variants(Tagged):
    """These were interleaved, to be compared with the first."""

    # None stands for a file that lacks this snippet.
    jobs: list[Job | None]


class Refusal(Tagged):
    message: str
    unsuited: bool = False


class LeftOut(Tagged, tag="left_out"):
    """A snippet that a glob named does not suit the context or the machine."""

    message: str


class Progress(Tagged):
    rounds: int


class Ready(Tagged):
    pass


class End(Tagged):
    pass


Record = (
    Header | Machine | Facts | Compiler | Snippet | RunStart | Ensemble | Samples | Report
    | Counts | SampleCounts | Uncounted | Command | RunEnd | Stop | CalibrationMark | Variants
    | GuestFacts | Refusal | LeftOut | Progress | Ready | End
)  # fmt: skip

_KNOWN_TYPES = {kind.__struct_config__.tag for kind in get_args(Record)}
_decoder = msgspec.json.Decoder(Record)
_bins_decoder = msgspec.json.Decoder(list[tuple[Ticks, Count]])


class _AnyRecord(msgspec.Struct):
    type: str


def decode(line: bytes) -> Record | None:
    """Returns None for a type that a later version added. Raises ValueError."""
    try:
        record: Record = _decoder.decode(line)
    except msgspec.ValidationError:
        if msgspec.json.decode(line, type=_AnyRecord).type in _KNOWN_TYPES:
            raise
        return None
    return record


def encode(record: Record) -> bytes:
    return msgspec.json.encode(record) + b"\n"
