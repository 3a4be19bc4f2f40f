"""Builds the module."""

import hashlib
import os
import shutil
import tempfile
from pathlib import Path

from tscbench.errors import TscbenchError
from tscbench.targets import cache, dkms, native, tools
from tscbench.targets.kernels import Kernel


def kbuild(kernel: Kernel, folder: Path, *arguments: str, failure: str) -> str:
    return tools.run(
        "make", "-s", f"-j{os.cpu_count()}", "-C", kernel.headers, f"M={folder}",
        # Debug information and BTF would double the time, and BTF needs pahole.
        "KCFLAGS=-g0", "CONFIG_DEBUG_INFO_BTF_MODULES=", *arguments, "modules",
        failure=failure,
    )  # fmt: skip


def fingerprint(kernel: Kernel) -> str:
    """Returns a cache key that changes with anything that the module is built from."""
    symbols = kernel.headers / "Module.symvers"
    if not symbols.exists():
        raise TscbenchError(f"{symbols} is missing; run 'make modules' in that tree")
    digest = hashlib.sha256()
    for path in [
        *native.module_sources(),
        symbols,
        kernel.headers / "include/generated/autoconf.h",
    ]:
        digest.update(path.read_bytes())
    return f"{kernel.release}-{digest.hexdigest()[:16]}"


def module(kernel: Kernel) -> Path:
    """The path of tscbench.ko, with its Module.symvers beside it."""

    def fill(folder: Path) -> None:
        tools.announce(f"building the module for {kernel.release}")
        with tempfile.TemporaryDirectory(prefix="tscbench-") as scratch:
            native.copy_module_sources(Path(scratch))
            kbuild(kernel, Path(scratch), failure=f"the module does not build for {kernel.release}")
            for name in ("tscbench.ko", "Module.symvers"):
                shutil.copyfile(Path(scratch, name), folder / name)

    return cache.entry(f"module-{fingerprint(kernel)}", fill) / "tscbench.ko"


def symbols(kernel: Kernel) -> Path:
    return dkms.symbols(kernel.release) or module(kernel).with_name("Module.symvers")
