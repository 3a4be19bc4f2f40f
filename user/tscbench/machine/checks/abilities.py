"""Whether the module can be built and loaded, and whether counters are available."""

import re

from tscbench.machine.checks.finding import Check, Seen, unread
from tscbench.machine.view import SYSCTLS, View

LOCKDOWN = "/sys/kernel/security/lockdown"
SIG_ENFORCE = "/sys/module/module/parameters/sig_enforce"
_OTHER_TARGETS = "or use --target user or vm"


def _modules(view: View, cpu: int) -> Seen:
    if version := view.text("/sys/module/tscbench/version"):
        return Seen("ok", f"tscbench {version} is loaded")
    if view.text(f"{SYSCTLS}/osrelease") is None:
        return unread(SYSCTLS)
    if (disabled := view.number(f"{SYSCTLS}/modules_disabled")) is None:
        return Seen("warning", "this kernel has none", f"boot one that has, {_OTHER_TARGETS}")
    if disabled:
        remedy = f"boot without kernel.modules_disabled or nomodule, {_OTHER_TARGETS}"
        return Seen("warning", "loading is disabled", remedy)
    return Seen("ok", "this kernel loads them")


def _headers(view: View, cpu: int) -> Seen:
    if (release := view.text(f"{SYSCTLS}/osrelease")) is None:
        return unread(SYSCTLS)
    folder = f"/lib/modules/{release}/build"
    if view.text(f"{folder}/include/config/kernel.release") is not None:
        return Seen("ok", folder)
    remedy = f"install them (Debian's package is linux-headers-{release})"
    return Seen("warning", f"missing from {folder}", remedy)


def _lockdown_level(view: View) -> str | None:
    match = re.search(r"\[(\w+)\]", view.text(LOCKDOWN) or "")
    return match[1] if match else None


def _lockdown(view: View, cpu: int) -> Seen:
    if (level := _lockdown_level(view)) is None:
        return unread(f"{LOCKDOWN}; this kernel may have none")
    if level == "none":
        return Seen("ok", "none")
    remedy = "measure with 'tscbench run', which needs no debugfs, or turn Secure Boot off"
    return Seen("warning", level, remedy)


def _signing(view: View, cpu: int) -> Seen:
    enforced = view.text(SIG_ENFORCE)
    if (
        enforced == "Y"
        or view.option("MODULE_SIG_FORCE")
        or _lockdown_level(view) not in (None, "none")
    ):
        remedy = (
            "run 'sudo tscbench module install', then "
            "'sudo mokutil --import /var/lib/dkms/mok.pub', and reboot"
        )
        return Seen("warning", "only signed modules load", remedy)
    if enforced is None and view.facts.config is None:
        return unread(SIG_ENFORCE)
    return Seen("ok", "not enforced")


def _pmu(view: View, cpu: int) -> Seen:
    if (paranoid := view.number(path := f"{SYSCTLS}/perf_event_paranoid")) is None:
        return unread(path)
    if not view.matching(r"/sys/bus/event_source/devices/(cpu\w*)/type"):
        return Seen("note", "there is none", "use bare metal, or a guest with a virtual PMU")
    if paranoid > 1:
        remedy = "use sudo, or run 'sudo sysctl kernel.perf_event_paranoid=1'"
        return Seen("note", f"perf_event_paranoid is {paranoid}, so only root counts all", remedy)
    return Seen("ok", "open to every user")


CHECKS = [
    Check("modules", "The target kernel is a module.", _modules),
    Check("headers", "The module and snippet files are built against them.", _headers),
    Check(
        "lockdown", "It closes debugfs to writing, and its upper level forbids probes.", _lockdown
    ),
    Check("signing", "The kernel refuses a module whose key it does not know.", _signing),
    Check("pmu", "Counters such as cycles and cache-misses need it.", _pmu),
]
