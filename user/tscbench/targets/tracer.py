"""Gives a copy of a guest the plugin, and turns what that writes into a record."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import msgspec

from tscbench.model.records import InstructionTrace
from tscbench.model.trace import Executed, Node, Tally
from tscbench.targets import cpio, plugin
from tscbench.targets.monitor import Monitor
from tscbench.targets.source_lines import DebugFiles
from tscbench.targets.symbols import GuestSymbols


class _Written(msgspec.Struct):
    """What user/trace/output.c writes. Its symbols are numbered as in the whole guest."""

    whole: bool
    flattened: bool
    lines_known: bool
    nodes: list[Node]
    snippet: Tally
    twin: Tally


@dataclass(frozen=True)
class Tracer:
    plugin_file: Path
    symbols: GuestSymbols
    bits: Literal[32, 64]
    # None leaves the source lines out, which only a result file has a use for.
    debug_files: DebugFiles | None

    def files(self) -> cpio.Files:
        return {plugin.NAME: self.plugin_file, "symbols": self.symbols.table}

    def finish(self, monitor: Monitor, run: int) -> InstructionTrace | None:
        """Ends the guest. Returns None if the run's code was too much for the plugin."""
        monitor.quit()
        written = msgspec.json.decode((monitor.guest.folder / "trace").read_bytes(), type=_Written)
        if not written.whole:
            return None
        numbers: dict[int, int] = {}
        rows: list[Node | Executed] = [*written.nodes, *written.snippet.code, *written.twin.code]
        for row in rows:
            row.symbol = numbers.setdefault(row.symbol, len(numbers))
        symbols = [self.symbols[index] for index in numbers]
        places = ((symbols[one.symbol].module, one.address) for one in written.snippet.code)
        return InstructionTrace(
            run=run,
            bits=self.bits,
            symbols=symbols,
            nodes=written.nodes,
            snippet=written.snippet,
            twin=written.twin,
            flattened=written.flattened,
            lines_known=written.lines_known,
            sources=self.debug_files.lines(places, self.symbols.sections)
            if self.debug_files
            else {},
        )
