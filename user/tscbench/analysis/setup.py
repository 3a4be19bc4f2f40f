"""What about a machine can change a cost, and where two machines differ."""

import re
from collections.abc import Sequence

from tscbench.result import Facts, Recording

CPUS = "/sys/devices/system/cpu"
DEBUG_OPTIONS = (
    "KASAN", "KCSAN", "KMSAN", "UBSAN", "KCOV", "GCOV_PROFILE_ALL", "LOCKDEP", "PROVE_LOCKING",
    "LOCK_STAT", "DEBUG_SPINLOCK", "DEBUG_MUTEXES", "DEBUG_ATOMIC_SLEEP", "DEBUG_PREEMPT",
    "DEBUG_KMEMLEAK", "DEBUG_OBJECTS", "DEBUG_PAGEALLOC", "DEBUG_VM", "DEBUG_LIST", "DEBUG_SG",
    "DEBUG_NET", "DMA_API_DEBUG", "SLUB_DEBUG_ON", "TRACE_IRQFLAGS", "TRACE_PREEMPT_TOGGLE",
    "FAULT_INJECTION",
)  # fmt: skip
_HYPERVISORS = {
    "KVMKVMKVM": "KVM",
    "TCGTCGTCGTCG": "QEMU (emulated)",
    "Microsoft Hv": "Hyper-V",
    "VMwareVMware": "VMware",
    "XenVMMXenVMM": "Xen",
    "": "none",
}
MITIGATION = "mitigation "

Setup = dict[str, str | None]


def debug_options(facts: Facts) -> list[str] | None:
    if facts.config is None:
        return None
    return [name for name in DEBUG_OPTIONS if facts.config.get(name) == "y"]


def mitigations(facts: Facts) -> dict[str, str]:
    folder = f"{CPUS}/vulnerabilities/"
    return {
        path.removeprefix(folder): text
        for path, text in facts.files.items()
        if path.startswith(folder)
    }


def hypervisor_name(signature: str | None) -> str | None:
    return _HYPERVISORS.get(signature, signature) if signature is not None else None


def _compiler(recording: Recording) -> str | None:
    if recording.target == "user":
        return recording.compiler or recording.machine.collector_compiler
    # A module has to be built with its kernel's compiler.
    version = recording.facts.files.get("/proc/version", "")
    match = re.search(r"\) \((.*?)(, (GNU ld|LLD).*)?\) #", version)
    return match[1] if match else None


def _preemption(facts: Facts) -> str | None:
    models = [name for name in facts.config or () if name.startswith("PREEMPT")]
    return ", ".join(sorted(models)) or None


def describe(recording: Recording) -> Setup:
    """None is unknown."""
    machine, facts = recording.machine, recording.facts
    cpu = {key: machine.cpuinfo.get(key, "?") for key in ("cpu family", "model", "stepping")}
    governors = {
        facts.files.get(f"{CPUS}/cpu{run.start.cpu}/cpufreq/scaling_governor", "none")
        for run in recording.runs.values()
    }
    debug = debug_options(facts)
    return {
        "target": recording.target,
        "CPU": f"{machine.model} ({'/'.join(cpu.values())})",
        "microcode": machine.cpuinfo.get("microcode"),
        "kernel": machine.kernel,
        "kernel build": machine.kernel_build,
        "preemption": _preemption(facts),
        "debug options": None if debug is None else ", ".join(debug) or "none",
        "governor": ", ".join(sorted(governors)) if facts.files else None,
        "hypervisor": hypervisor_name(machine.hypervisor),
        "compiler": _compiler(recording),
    } | {MITIGATION + name: state for name, state in mitigations(facts).items()}


def differences(sides: Sequence[Sequence[Setup]]) -> dict[str, list[str | None]]:
    """Each side's value, for all that is not the same in every file."""
    found = {}
    for key in dict.fromkeys(key for side in sides for setup in side for key in setup):
        values = {setup.get(key) for side in sides for setup in side}
        # A kernel does not list a flaw that was found after its time.
        if len(values) > 1 and not (
            key.startswith(MITIGATION) and values == {None, "Not affected"}
        ):
            found[key] = [
                " or ".join(dict.fromkeys(setup.get(key) or "unknown" for setup in side))
                if any(setup.get(key) for setup in side)
                else None
                for side in sides
            ]
    return found
