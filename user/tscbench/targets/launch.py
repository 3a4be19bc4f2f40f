"""Starts a collector on each target, with users' snippet files in place."""

import shlex
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from tscbench.result import Compiler, GuestFacts, Record
from tscbench.targets import (
    build,
    guest_command,
    kernel_source,
    kernels,
    modules,
    native,
    qemu,
    saved_guest,
    snippet_files,
    tools,
)
from tscbench.targets.fresh_copies import FreshCopies
from tscbench.targets.link import Channel, Link
from tscbench.targets.snippet_files import SnippetFile
from tscbench.targets.windows import Windows


@dataclass(frozen=True)
class Target:
    name: str
    kernel: str | None
    timeout: float
    probing: bool = False
    command: tuple[str, ...] = ()
    cpu_model: str | None = None
    windows: Windows = field(default_factory=Windows)


# The way to the collector, and the records that only its launcher knows.
Launched = tuple[Channel, list[Record]]


def default_name() -> str:
    return "kernel" if modules.is_loaded() else "user"


def _arguments(target: Target, command: Sequence[str]) -> list[str]:
    ours = ["--target", target.name, "--timeout", str(target.timeout), "serve"]
    return [*ours, "--", *command] if command else ours


def _local(collector: Path, target: Target, stack: ExitStack) -> Link:
    return stack.enter_context(
        closing(Link(tools.spawn([str(collector), *_arguments(target, target.command)])))
    )


def _user(target: Target, files: list[SnippetFile], folder: Path, stack: ExitStack) -> Launched:
    link = _local(snippet_files.user_collector(files, folder, target.windows), target, stack)
    return link, [Compiler(snippet_files.compiler_version())] if files else []


def _kernel(target: Target, files: list[SnippetFile], folder: Path, stack: ExitStack) -> Launched:
    if files or (target.probing and not modules.is_loaded()):
        ours = modules.ours()
        theirs = snippet_files.kernel_modules(kernels.running(), files, folder, target.windows)
        if not modules.is_loaded():
            stack.enter_context(modules.loaded(ours, "calibrate=0"))
        for path in theirs:
            stack.enter_context(modules.loaded(path))
    return _local(native.collector(), target, stack), []


def _vm(target: Target, files: list[SnippetFile], folder: Path, stack: ExitStack) -> Launched:
    tools.find(qemu.PROGRAM)
    kernel = kernels.find(target.kernel)
    kernel_source.check_options(kernel, target.probing)
    command, programs = guest_command.prepare(target.command)
    ours = build.module(kernel)
    theirs = snippet_files.kernel_modules(kernel, files, folder, target.windows)
    contents = {path.name: path for path in theirs} | {str(path): path for path in programs}
    loading = "".join(f"insmod /{path.name}\n" for path in theirs)
    serving = shlex.join(["/tscbench-collect", *_arguments(target, command)])
    hardware = qemu.Hardware(model=target.cpu_model or qemu.PINNED_MODEL)
    base = {"tscbench-collect": native.collector(), "tscbench.ko": ours}
    preparation = "set -e\ninsmod /tscbench.ko calibrate=0\n"

    if obstacle := saved_guest.obstacle(kernel, hardware):
        script = f"{preparation}{loading}echo {qemu.STARTED} >&2\n{serving}"
        guest = stack.enter_context(qemu.boot(kernel, base | contents, script, hardware))
        return guest, [GuestFacts(hardware.model, qemu.version(), obstacle)]
    booted = stack.enter_context(closing(saved_guest.booted(kernel, hardware, base, preparation)))
    # A collector that cannot start must not leave a guest to be saved.
    script = f"{loading}{saved_guest.PAUSE} | {{ {serving} || reboot -f; }}"
    saved = booted.continued(contents, script)
    copies = stack.enter_context(closing(FreshCopies(saved)))
    return copies, [GuestFacts(hardware.model, saved.notes.qemu)]


LAUNCHERS = {"kernel": _kernel, "user": _user, "vm": _vm}


@contextmanager
def launch(target: Target, files: list[SnippetFile]) -> Iterator[Launched]:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="tscbench-")))
        yield LAUNCHERS[target.name](target, files, folder, stack)
