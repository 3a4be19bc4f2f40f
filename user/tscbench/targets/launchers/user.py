"""Links the user's snippets into a collector of their own."""

from contextlib import ExitStack
from pathlib import Path

from tscbench.model.records import Compiler, Record
from tscbench.targets import snippet_files, symbols
from tscbench.targets.launchers import Launch, Launched, start_here


def launch(launch: Launch, folder: Path, stack: ExitStack) -> Launched:
    collector = snippet_files.user_collector(launch.files, folder, launch.windows)
    notes: list[Record] = [Compiler(snippet_files.compiler_version())] if launch.files else []
    return Launched(
        start_here(collector, launch, stack), notes, lambda: symbols.of_program(collector)
    )
