"""Links the user's snippets into a collector of their own."""

from contextlib import ExitStack
from pathlib import Path

from tscbench.model.records import Compiler
from tscbench.targets import snippet_files
from tscbench.targets.launchers import Launch, Launched, start_here


def launch(launch: Launch, folder: Path, stack: ExitStack) -> Launched:
    link = start_here(
        snippet_files.user_collector(launch.files, folder, launch.windows), launch, stack
    )
    return link, [Compiler(snippet_files.compiler_version())] if launch.files else []
