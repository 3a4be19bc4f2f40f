"""Starts a collector on each target, with users' snippet files in place."""

import shlex
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from tscbench.targets import (
    build,
    guest_command,
    kernel_source,
    kernels,
    modules,
    native,
    qemu,
    snippet_files,
    tools,
)
from tscbench.targets.link import Link
from tscbench.targets.snippet_files import SnippetFile


@dataclass(frozen=True)
class Target:
    name: str
    kernel: str | None
    timeout: float
    probing: bool = False
    command: tuple[str, ...] = ()


def default_name() -> str:
    return "kernel" if modules.is_loaded() else "user"


def _arguments(target: Target, command: Sequence[str]) -> list[str]:
    ours = ["--target", target.name, "--timeout", str(target.timeout), "serve"]
    return [*ours, "--", *command] if command else ours


def _local(collector: Path, target: Target, stack: ExitStack) -> Link:
    return stack.enter_context(
        closing(Link(tools.spawn([str(collector), *_arguments(target, target.command)])))
    )


def _user(target: Target, files: list[SnippetFile], folder: Path, stack: ExitStack) -> Link:
    return _local(snippet_files.user_collector(files, folder), target, stack)


def _kernel(target: Target, files: list[SnippetFile], folder: Path, stack: ExitStack) -> Link:
    if files or (target.probing and not modules.is_loaded()):
        ours = modules.ours()
        theirs = snippet_files.kernel_modules(kernels.running(), files, folder)
        if not modules.is_loaded():
            stack.enter_context(modules.loaded(ours, "calibrate=0"))
        for path in theirs:
            stack.enter_context(modules.loaded(path))
    return _local(native.collector(), target, stack)


def _vm(target: Target, files: list[SnippetFile], folder: Path, stack: ExitStack) -> Link:
    tools.find("qemu-system-x86_64")
    kernel = kernels.find(target.kernel)
    kernel_source.check_options(kernel, target.probing)
    command, programs = guest_command.prepare(target.command)
    theirs = snippet_files.kernel_modules(kernel, files, folder)
    script = [
        "set -e",
        "insmod /tscbench.ko calibrate=0",
        *(f"insmod /{path.name}" for path in theirs),
        f"echo {qemu.STARTED} >&2",
        shlex.join(["/tscbench-collect", *_arguments(target, command)]),
    ]
    contents = [build.module(kernel), native.collector(), *theirs]
    return stack.enter_context(
        qemu.boot(kernel, contents, "\n".join(script), qemu.Hardware(), programs)
    )


LAUNCHERS = {"kernel": _kernel, "user": _user, "vm": _vm}


@contextmanager
def launch(target: Target, files: list[SnippetFile]) -> Iterator[Link]:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="tscbench-")))
        yield LAUNCHERS[target.name](target, files, folder, stack)
