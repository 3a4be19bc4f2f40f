from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import click

from tscbench.cli.options import Options, measuring_options
from tscbench.cli.sampling import interleave
from tscbench.cli.session import measure_and_print
from tscbench.render.progress import ProgressBar
from tscbench.result import CalibrationMark, Job, Run
from tscbench.targets.collector import Collector


@dataclass(frozen=True)
class Size:
    """An ensemble ends at its time limit, so a slow method gets fewer samples."""

    ensembles: int
    samples: int
    ensemble_us: int
    store_samples: int
    seconds_a_chain: float


_SHORT = Size(100, 10_000, 1000, 400, 0.2)
_FULL = Size(1000, 100_000, 25_000, 100_000, 2.0)
_EMULATED = Size(16, 100, 1000, 4, 0.2)
_PAPER_STORES = range(1000)
# The store loop's body takes up to this many times as long as a fast method's fences.
_STORE_ALLOWANCE = 6


class _Procedure:
    def __init__(self, options: Options, size: Size, collector: Collector, bar: ProgressBar):
        self._options, self._size, self._collector, self._bar = options, size, collector, bar
        self._machine = collector.recording.machine

    def _plain(self, snippet: str, label: str, total: int, **settings: object) -> Run:
        return self._collector.run(
            f"tscbench:{snippet}",
            self._options.settings(self._collector.recording) | {"plain": 1} | settings,
            lambda rounds: self._bar.show(label, rounds / total),
        )

    def time_empty(self, method: str) -> Run:
        ensembles = self._options.ensembles or self._size.ensembles
        return self._plain(
            "empty", method, ensembles, method=method, ensembles=ensembles,
            samples=self._options.samples or self._size.samples,
            ensemble_us=None if self._options.samples else self._size.ensemble_us,
        )  # fmt: skip

    def time_stores(self, method: str, slow: bool) -> None:
        stores = self._options.params or _PAPER_STORES
        limit = self._size.ensemble_us * self._size.store_samples // self._size.samples
        self._plain(
            "stores", "stores", len(stores), method=method, param=f"{stores[0]}..{stores[-1]}",
            samples=self._size.store_samples,
            ensemble_us=limit if slow and self._size is _FULL else limit * _STORE_ALLOWANCE,
        )  # fmt: skip

    def time_chains(self, method: str) -> None:
        """In turns, so that a quiet moment serves them all."""
        from tscbench.analysis.calibration import CHAINS

        flags = self._machine.cpuinfo.get("flags", "").split()
        jobs = [
            Job("tscbench", name, 0)
            for name, (_, _, flag) in CHAINS.items()
            if flag is None or flag in flags
        ]
        options = replace(self._options, method=method, ensembles=None, samples=None)
        interleave(
            self._collector, jobs, options.settings(self._collector.recording), options,
            partial(self._bar.show, "chains"), self._size.seconds_a_chain,
        )  # fmt: skip

    def carry_out(self) -> None:
        from tscbench.analysis.calibration import methods_of, recommend

        self._collector.note(CalibrationMark())
        names = [self._options.method] if self._options.method else self._machine.methods
        runs = {name: self.time_empty(name) for name in names}
        method = recommend(methods_of(self._collector.recording), self._machine)
        assert method
        best = runs[method]
        self.time_stores(method, slow=max(e.count for e in best.ensembles) < best.start.samples)
        self.time_chains(method)


@click.command(epilog="Example: tscbench calibrate --method lfence")
@click.option("--full", is_flag=True, help="At the paper's size: 1,000 ensembles of 100,000.")
@measuring_options
def calibrate(full: bool, **given: Any) -> None:
    """Test this machine's timer by Paoloni's procedure, and name the method to use.

    --ensembles and --samples size the runs of the empty body, --param A..B is the
    range of the store loop, and --method leaves the other methods out.
    """
    options = Options(**given)
    if len(options.cpus) > 1:
        raise click.UsageError("calibrate takes one CPU at a time; give --cpu one")
    params = options.params
    if params and params != tuple(range(params[0], params[0] + len(params))):
        raise click.UsageError("calibrate takes one range of stores; write --param A..B")
    size = _FULL if full else _EMULATED if options.target.name == "vm" else _SHORT
    measure_and_print(options, [], lambda *means: _Procedure(options, size, *means).carry_out())
