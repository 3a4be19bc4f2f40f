from contextlib import closing
from pathlib import Path

import click

from tscbench.analysis import noise
from tscbench.cli.options import Options, json_option, one_cpu_option, root_option
from tscbench.cli.printing import emit
from tscbench.cli.session import connect
from tscbench.machine import checks, choice
from tscbench.machine.view import View
from tscbench.render import doctor as rendering
from tscbench.render.progress import ProgressBar
from tscbench.result import Recording
from tscbench.targets import survey

_SECONDS_IN_ALL, _MOST_SECONDS_A_CPU = 4.0, 0.25
_ENSEMBLES = 10
# Long enough to fill the time, and short enough for an interrupt to double it.
_STORES = 500


def _measure_noise(cpus: set[int]) -> list[noise.Noise]:
    seconds = min(_SECONDS_IN_ALL / len(cpus), _MOST_SECONDS_A_CPU)
    settings: dict[str, object] = {"param": _STORES, "plain": 1, "ensembles": _ENSEMBLES}
    settings |= {"samples": 10**7, "ensemble_us": round(seconds / _ENSEMBLES * 1e6)}
    recording, found = Recording(), []
    options = Options("user", None, timeout=10, as_json=False)
    with connect(options, [], recording) as collector, closing(ProgressBar()) as bar:
        for cpu in sorted(cpus):
            run = collector.run("tscbench:stores", settings | {"cpu": cpu}, lambda _: None)
            found.append(noise.of_run(run, recording.machine.tsc_hz))
            bar.show("noise", len(found) / len(cpus))
    return found


@click.command(epilog="Example: tscbench doctor --cpu 3")
@one_cpu_option
@root_option
@json_option
def doctor(cpu: int | None, root: Path, as_json: bool) -> None:
    """Check this machine for sources of error, and name the best CPU to measure on.

    It changes nothing, and needs no root.
    """
    view = View(survey.facts(root))
    choice.require_online(view, cpu)
    live = root.samefile("/")
    allowed = choice.usable(view) if live else view.online or {0}
    measured = _measure_noise(allowed) if live else []
    lost = {one.cpu: one.lost for one in measured}
    if live:
        survey.remember_noise(lost)
    best = choice.quietest(choice.candidates(view, allowed), lost)
    cpu = best if cpu is None else cpu
    model = view.cpuinfo.get("model name", "an unknown CPU")
    machine = f"{model}, Linux {view.text('/proc/sys/kernel/osrelease') or 'unknown'}"
    diagnosis = rendering.Diagnosis(
        machine, cpu, best, checks.examine(view, cpu), measured, view.facts.unreadable
    )
    emit(rendering.as_json(diagnosis) if as_json else rendering.as_text(diagnosis))
