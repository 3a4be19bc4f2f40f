"""Builds users' snippet files, as kernel modules or for user mode."""

import codecs
import os
import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from tscbench.errors import TscbenchError
from tscbench.targets import build, build_cache, native, tools
from tscbench.targets.kernels import Kernel
from tscbench.targets.windows import Windows

LARGEST_FILE = 16 << 20
_LONGEST_STEM = 40

# A default licence, which one in the user's file overrides. It uses no header, so it compiles fast.
_LICENCE = """static const char modinfo[] __attribute__((used, section(".modinfo"), aligned(1))) =
	"license=GPL\\0description=Snippets for tscbench";
"""


@dataclass(frozen=True)
class SnippetFile:
    path: Path
    module: str
    # The name to use in the compiler's messages if `path` is temporary. A path that differs each
    # time would defeat the build cache.
    alias: str | None = None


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


def c_string(text: str | Path) -> str:
    """Quotes any text as a C string literal."""
    return '"' + "".join(f"\\{byte:03o}" for byte in os.fsencode(text)) + '"'


def _stage(file: SnippetFile, folder: Path, windows: Windows | None) -> tuple[Path, Path]:
    """Copies the file in, so that its path appears in no makefile or command.

    Returns the copy, and a link to the file's own folder.
    """
    text = file.path.read_bytes().removeprefix(codecs.BOM_UTF8)
    copy = folder / f"{file.module}-body.c"
    prelude = windows.prelude() if windows else ""
    name = c_string(file.alias or file.path.absolute())
    copy.write_bytes(f"{prelude}#line 1 {name}\n".encode() + text)
    home = folder / f"{file.module}-folder"
    home.symlink_to(file.path.absolute().parent)
    return copy, home


def _read_by_kbuild(kernel: Kernel, record: Path) -> list[Path]:
    """Returns the compiler and the headers that a kbuild .cmd file lists.

    Before Linux 6.13, its relative paths start from the kernel's folder and not the module's.
    """
    text = os.fsdecode(record.read_bytes())
    compiler = Path(tools.find(text.partition(":=")[2].split()[0]))
    names = re.findall(r"^  ([^\s$].*) \\$", text, re.MULTILINE)
    headers = [
        record.parent / name if (record.parent / name).exists() else kernel.headers / name
        for name in names
    ]
    # Finding no header means that we could not parse the file. Returning nothing prevents caching.
    return [compiler, *headers] if headers else []


def kernel_modules(
    kernel: Kernel, files: Sequence[SnippetFile], folder: Path, windows: Windows | None = None
) -> list[Path]:
    """Builds a module from each file. It has every window, unless `windows` selects some."""
    if not files:
        return []
    shutil.copyfile(build.symbols(kernel), folder / "tscbench.symvers")
    (folder / "include").symlink_to(native.INCLUDE)
    rules = ["ccflags-y := -I$(src)/include"]
    staged = [folder / "Kbuild", folder / "tscbench.symvers"]
    for file in files:
        (folder / f"{file.module}-licence.c").write_text(_LICENCE)
        staged += [*_stage(file, folder, windows), folder / f"{file.module}-licence.c"]
        rules += [
            f"obj-m += {file.module}.o",
            f"{file.module}-y := {file.module}-body.o {file.module}-licence.o",
            # The line tables are for 'show --annotate'. In DWARF 5, addr2line 2.40 misses #line.
            f"CFLAGS_{file.module}-body.o := -gdwarf-4 -g1 -iquote $(src)/{file.module}-folder",
        ]
    (folder / "Kbuild").write_text("\n".join(rules) + "\n")

    def make() -> tuple[str, list[Path]]:
        names = ", ".join(file.path.name for file in files)
        warnings = build.kbuild(
            kernel, folder, f"KBUILD_EXTRA_SYMBOLS={folder}/tscbench.symvers",
            failure=f"{names} does not build for kernel {kernel.release}",
        )  # fmt: skip
        records = (folder / f".{file.module}-body.o.cmd" for file in files)
        read = [_read_by_kbuild(kernel, record) for record in records]
        return warnings, [path for paths in read for path in paths] if all(read) else []

    modules = [folder / f"{file.module}.ko" for file in files]
    recipe: list[object] = [kernel.headers, build.fingerprint(kernel)]
    build_cache.reuse_or_make(folder, recipe, staged, modules, make)
    return modules


def _compile(file: SnippetFile, folder: Path, windows: Windows | None) -> Path:
    source, home = _stage(file, folder, windows)
    arguments = [
        "-O2", "-Wall", "-Werror=implicit-function-declaration",
        "-falign-loops=1", "-falign-jumps=1", "-fno-pie", "-MD",
        # The search for identical functions takes quadratic time in the number of windows.
        "-fno-ipa-icf",
        f'-DKBUILD_MODNAME="{file.module}"', f"-I{native.INCLUDE}",
        "-iquote", home.name, "-c", source.name,
    ]  # fmt: skip

    def make() -> tuple[str, list[Path]]:
        warnings = tools.run(
            "cc", *arguments, cwd=folder,
            failure=f"{file.path.name} does not build for user mode "
            "(if it uses the kernel, give --target vm or kernel)",
        )  # fmt: skip
        _, *names = re.findall(
            r"(?:\\ |[^\s\\])+", os.fsdecode(source.with_suffix(".d").read_bytes())
        )
        return warnings, [folder / name.replace("\\ ", " ") for name in names]

    product = source.with_suffix(".o")
    build_cache.reuse_or_make(
        folder, [compiler_version(), arguments], [source, home], [product], make
    )
    return product


def user_collector(
    files: Sequence[SnippetFile], folder: Path, windows: Windows | None = None
) -> Path:
    """A collector that has these files' snippets beside the built-in ones."""
    if not files:
        return native.collector()
    objects = [_compile(file, folder, windows) for file in files]
    tools.run(
        "cc", "-no-pie", "-Wl,-z,now", "-o", "tscbench-collect", native.engine(), *objects, "-lm",
        cwd=folder, failure="the snippets do not link",
    )  # fmt: skip
    return folder / "tscbench-collect"


@cache
def compiler_version() -> str:
    """Returns the version number of cc, in the form that its __VERSION__ macro uses."""
    return tools.run(
        "cc", "-dumpfullversion", "-dumpversion", failure="cc does not tell its version"
    ).strip()
