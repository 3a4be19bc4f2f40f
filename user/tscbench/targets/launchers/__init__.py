"""Each target has a file here, named after it, with a function `launch` that fits Launcher."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from tscbench.model.records import Record
from tscbench.model.request import TargetRequest
from tscbench.model.trace import Symbol
from tscbench.targets import tools
from tscbench.targets.link import Channel, Link
from tscbench.targets.snippet_files import SnippetFile
from tscbench.targets.target import Target
from tscbench.targets.windows import Windows


@dataclass(frozen=True)
class Launched:
    link: Channel
    # The records that the launcher adds to the result file.
    notes: list[Record]
    # Lists the functions that a window there can call.
    symbols: Callable[[], list[Symbol]]


@dataclass(frozen=True)
class Launch:
    """All that must be known before a collector starts."""

    target: Target
    request: TargetRequest
    files: Sequence[SnippetFile] = ()
    windows: Windows = field(default_factory=Windows)
    probing: bool = False
    # Whether to trace, on a target that can, and whether to add the source lines.
    tracing: bool = False
    with_sources: bool = False
    # The command to run while a probe is armed.
    command: tuple[str, ...] = ()
    # Where the output of snippets and of the command goes. None means our standard error.
    stderr: int | None = None

    def arguments(self, command: Sequence[str]) -> list[str]:
        ours = ["--target", self.target.name, "--timeout", str(self.request.timeout), "serve"]
        return [*ours, "--", *command] if command else ours


class Launcher(Protocol):
    def launch(self, launch: Launch, folder: Path, stack: ExitStack) -> Launched:
        """Builds in `folder`, and starts the collector. Closing `stack` undoes everything."""


def start_here(collector: Path, launch: Launch, stack: ExitStack) -> Link:
    process = tools.spawn([str(collector), *launch.arguments(launch.command)], stderr=launch.stderr)
    return stack.enter_context(closing(Link(process)))
