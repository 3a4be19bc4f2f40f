"""The records of a result file, and the recording that they add up to."""

from array import array
from dataclasses import dataclass, field
from typing import Annotated, Literal, get_args

import msgspec

from tscbench.errors import TscbenchError

FORMAT = 2
# Of each run and CPU, to look for patterns in time.
SAMPLES_TO_ANALYSE = 2**19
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


class Progress(Tagged):
    rounds: int


class Ready(Tagged):
    pass


class End(Tagged):
    pass


Record = (
    Header | Machine | Facts | Compiler | Snippet | RunStart | Ensemble | Samples | Report
    | Counts | SampleCounts | Uncounted | Command | RunEnd | Stop | CalibrationMark | Variants
    | GuestFacts | Refusal | Progress | Ready | End
)  # fmt: skip

_KNOWN_TYPES = {kind.__struct_config__.tag for kind in get_args(Record)}
_decoder = msgspec.json.Decoder(Record)
_bins_decoder = msgspec.json.Decoder(list[tuple[Ticks, Count]])
_ticks_decoder = msgspec.json.Decoder(list[Ticks])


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


@dataclass
class Run:
    start: RunStart
    ensembles: list[Ensemble] = field(default_factory=list)
    # By CPU.
    samples: dict[int, "array[int]"] = field(default_factory=dict)
    reports: list[Report] = field(default_factory=list)
    counts: list[Counts] = field(default_factory=list)
    # By CPU and counter.
    sample_counts: dict[tuple[int, str], "array[int]"] = field(default_factory=dict)
    uncounted: list[Uncounted] = field(default_factory=list)
    command_status: int | None = None
    end: RunEnd | None = None
    stop: StopReason | None = None

    @property
    def job(self) -> tuple[object, ...]:
        start = self.start
        return start.module, start.snippet, start.param, start.method, start.context

    @property
    def failure(self) -> str | None:
        return self.end.message if self.end and self.end.state == "failed" else None

    @property
    def complete(self) -> bool:
        return self.end is not None and self.end.state == "done"

    def cpu_of(self, record: Ensemble | Samples) -> int:
        return self.start.cpu if record.cpu is None else record.cpu

    def of_role(self, role: str) -> list[Ensemble]:
        return [ensemble for ensemble in self.ensembles if ensemble.role == role]


@dataclass
class Recording:
    """All that one collector wrote."""

    target: str = ""
    format: int = FORMAT
    known_machine: Machine | None = None
    facts: Facts = field(default_factory=Facts)
    compiler: str | None = None
    guest: GuestFacts | None = None
    descriptions: dict[tuple[str, str], str] = field(default_factory=dict)
    runs: dict[int, Run] = field(default_factory=dict)
    refusals: list[str] = field(default_factory=list)
    is_calibration: bool = False
    variants: list[list[Job | None]] = field(default_factory=list)
    closed: bool = False
    # Where a file that was cut short ends.
    last_line: int | None = field(default=None, compare=False)
    all_samples: bool = False

    @property
    def machine(self) -> Machine:
        if self.known_machine is None:
            raise TscbenchError("the result has no line of type 'machine'; measure again")
        return self.known_machine

    @property
    def partial(self) -> bool:
        return not (self.closed and all(run.complete for run in self.runs.values()))

    @property
    def has_samples(self) -> bool:
        return any(run.of_role("snippet") for run in self.trusted_runs())

    def trusted_runs(self) -> list[Run]:
        """A run that fails casts doubt on the earlier runs of the same job."""
        failed = {run.job for run in self.runs.values() if run.failure}
        return [run for run in self.runs.values() if run.job not in failed]

    @property
    def failures(self) -> list[str]:
        return [run.failure for run in self.runs.values() if run.failure] + self.refusals

    def add(self, record: Record) -> None:
        """Raises ValueError if the record does not fit those before it."""
        match record:
            case Counts():
                self._run(record.run).counts.append(record)
            case SampleCounts():
                arrays = self._run(record.run).sample_counts
                self._keep(
                    arrays.setdefault((record.cpu, record.counter), array("q")), record.counts
                )
            case Uncounted():
                self._run(record.run).uncounted.append(record)
            case Ensemble():
                self._run(record.run).ensembles.append(record)
            case Samples():
                run = self._run(record.run)
                self._keep(run.samples.setdefault(run.cpu_of(record), array("q")), record.ticks)
            case Report():
                self._run(record.run).reports.append(record)
            case Command():
                self._run(max(self.runs, default=0)).command_status = record.status
            case Header() if self.target:
                raise ValueError("a second result begins here; keep each in its own file")
            case Header():
                self.target, self.format = record.target, record.format
            case Machine():
                self.known_machine = record
            case Facts():
                self.facts = record
            case Compiler():
                self.compiler = record.version
            case GuestFacts():
                self.guest = record
            case Snippet():
                self.descriptions[record.module, record.name] = record.description or ""
            case Variants():
                self.variants.append(record.jobs)
            case RunStart() if record.run in self.runs:
                raise ValueError(f"run {record.run} begins twice")
            case RunStart():
                self.runs[record.run] = Run(record)
            case RunEnd():
                self._run(record.run).end = record
            case Stop():
                self._run(record.run).stop = record.reason
            case CalibrationMark():
                self.is_calibration = True
            case Refusal():
                self.refusals.append(record.message)
            case End():
                self.closed = True

    def _keep(self, kept: "array[int]", more: msgspec.Raw) -> None:
        if self.all_samples or len(kept) < SAMPLES_TO_ANALYSE:
            kept.fromlist(_ticks_decoder.decode(more))

    def _run(self, number: int) -> Run:
        if number not in self.runs:
            raise ValueError(f"no earlier line begins run {number}")
        return self.runs[number]
