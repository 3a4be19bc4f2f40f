"""Loads the user's snippets into the running kernel, and the module too if need be."""

from contextlib import ExitStack
from pathlib import Path

from tscbench.targets import kernels, modules, native, snippet_files, symbols
from tscbench.targets.launchers import Launch, Launched, start_here


def launch(launch: Launch, folder: Path, stack: ExitStack) -> Launched:
    if launch.files or (launch.probing and not modules.is_loaded()):
        ours = modules.ours()
        theirs = snippet_files.kernel_modules(
            kernels.running(), launch.files, folder, launch.windows
        )
        if not modules.is_loaded():
            stack.enter_context(modules.loaded(ours, "calibrate=0"))
        for path in theirs:
            stack.enter_context(modules.loaded(path))
    link = start_here(native.collector(), launch, stack)
    return Launched(link, [], lambda: symbols.listed_in(Path("/proc/kallsyms").read_text()))
