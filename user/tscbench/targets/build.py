"""Builds the module, and users' snippet files for either ring."""

import codecs
import hashlib
import os
import re
import shutil
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from tscbench.errors import TscbenchError
from tscbench.targets import cache, dkms, native, tools
from tscbench.targets.kernels import Kernel

LARGEST_FILE = 16 << 20
_LONGEST_STEM = 40

# With no header, this compiles at once. A licence in the user's file comes first.
_LICENCE = """static const char modinfo[] __attribute__((used, section(".modinfo"), aligned(1))) =
	"license=GPL\\0description=Snippets for tscbench";
"""


@dataclass(frozen=True)
class SnippetFile:
    path: Path
    module: str


def name_modules(paths: list[Path]) -> list[SnippetFile]:
    """Gives each file a module name of its own."""
    files: dict[str, SnippetFile] = {}
    for path in paths:
        if not path.is_file():
            raise TscbenchError(f"there is no file {path}; check the path")
        if path.stat().st_size > LARGEST_FILE:
            raise TscbenchError(f"{path} is over {LARGEST_FILE >> 20} MiB; split it")
        module = "tscbench_" + re.sub(r"[^A-Za-z0-9]", "_", path.stem)[:_LONGEST_STEM]
        while module in files:
            module += "_"
        files[module] = SnippetFile(path, module)
    return list(files.values())


def kbuild(kernel: Kernel, folder: Path, *arguments: str, failure: str) -> str:
    return tools.run(
        "make", "-s", f"-j{os.cpu_count()}", "-C", kernel.headers, f"M={folder}",
        # Debug information and BTF would double the time, and BTF needs pahole.
        "KCFLAGS=-g0", "CONFIG_DEBUG_INFO_BTF_MODULES=", *arguments, "modules",
        failure=failure,
    )  # fmt: skip


def fingerprint(kernel: Kernel) -> str:
    """Changes with anything that the module is built from."""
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


def c_string(text: str | Path) -> str:
    """Any text as a literal of C."""
    return '"' + "".join(f"\\{byte:03o}" for byte in os.fsencode(text)) + '"'


def _stage(file: SnippetFile, folder: Path) -> None:
    """Copies the file in, so that its path appears in no makefile or command."""
    text = file.path.read_bytes().removeprefix(codecs.BOM_UTF8)
    (folder / f"{file.module}-body.c").write_bytes(
        f"#line 1 {c_string(file.path.absolute())}\n".encode() + text
    )
    (folder / f"{file.module}-folder").symlink_to(file.path.absolute().parent)


def snippet_modules(kernel: Kernel, files: list[SnippetFile], folder: Path) -> list[Path]:
    if not files:
        return []
    shutil.copyfile(symbols(kernel), folder / "tscbench.symvers")
    (folder / "include").symlink_to(native.INCLUDE)
    rules = ["ccflags-y := -I$(src)/include"]
    for file in files:
        _stage(file, folder)
        (folder / f"{file.module}-licence.c").write_text(_LICENCE)
        rules += [
            f"obj-m += {file.module}.o",
            f"{file.module}-y := {file.module}-body.o {file.module}-licence.o",
            f"CFLAGS_{file.module}-body.o := -iquote $(src)/{file.module}-folder",
        ]
    (folder / "Kbuild").write_text("\n".join(rules) + "\n")
    names = ", ".join(file.path.name for file in files)
    sys.stderr.write(
        kbuild(
            kernel, folder, f"KBUILD_EXTRA_SYMBOLS={folder}/tscbench.symvers",
            failure=f"{names} does not build for kernel {kernel.release}",
        )
    )  # fmt: skip
    return [folder / f"{file.module}.ko" for file in files]


def user_collector(files: list[SnippetFile], folder: Path) -> Path:
    """A collector that has these files' snippets beside the built-in ones."""
    if not files:
        return native.collector()
    for file in files:
        _stage(file, folder)
        sys.stderr.write(
            tools.run(
                "cc", "-O2", "-Wall", "-Werror=implicit-function-declaration",
                "-falign-loops=1", "-falign-jumps=1", "-fno-pie",
                f'-DKBUILD_MODNAME="{file.module}"', f"-I{native.INCLUDE}",
                "-iquote", f"{file.module}-folder", "-c", f"{file.module}-body.c",
                cwd=folder,
                failure=f"{file.path.name} does not build for user mode "
                "(if it uses the kernel, give --target vm or kernel)",
            )
        )  # fmt: skip
    objects = [f"{file.module}-body.o" for file in files]
    tools.run(
        "cc", "-no-pie", "-Wl,-z,now", "-o", "tscbench-collect", native.engine(), *objects, "-lm",
        cwd=folder, failure="the snippets do not link",
    )  # fmt: skip
    return folder / "tscbench-collect"


def compiler_version() -> str:
    """As the compiler's own __VERSION__ has it."""
    return tools.run(
        "cc", "-dumpfullversion", "-dumpversion", failure="cc does not tell its version"
    ).strip()
