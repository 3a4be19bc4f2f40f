"""Loads modules into the running kernel, and takes them out."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tscbench.errors import TscbenchError
from tscbench.targets import build, kernels, tools

NAME = "tscbench"
_SECONDS_TO_LET_GO = 3


def is_loaded() -> bool:
    return Path("/sys/module", NAME).exists()


def require_permission() -> None:
    if not Path("/proc/modules").exists():
        raise TscbenchError("this kernel loads no modules; use --target user or vm")
    if os.geteuid():
        raise TscbenchError("loading a module needs root; use sudo, or --target user or vm")


def build_for_running_kernel() -> Path:
    require_permission()
    return build.module(kernels.running())


def load(path: Path, *parameters: str) -> None:
    tools.run(
        "insmod", path, *parameters,
        failure=f"cannot load {path.name} (dmesg has the kernel's reason)",
    )  # fmt: skip


def unload(name: str) -> None:
    # A cancelled run holds its snippet's module for a moment longer.
    deadline = time.monotonic() + _SECONDS_TO_LET_GO
    count = Path("/sys/module", name, "refcnt")
    while count.exists() and int(count.read_text()) and time.monotonic() < deadline:
        time.sleep(0.02)
    tools.run("rmmod", name, failure=f"cannot unload {name}")


@contextmanager
def loaded(path: Path, *parameters: str) -> Iterator[None]:
    load(path, *parameters)
    try:
        yield
    finally:
        # This must not hide the measurement, or the error that ended it.
        try:
            unload(path.stem)
        except TscbenchError as error:
            tools.announce(str(error))
