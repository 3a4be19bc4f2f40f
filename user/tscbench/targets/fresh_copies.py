"""Sends each run line to a fresh copy of a saved guest."""

import json
import time
from collections import deque
from contextlib import ExitStack

from tscbench.model import records
from tscbench.targets.monitor import POLL_SECONDS
from tscbench.targets.qemu import Guest
from tscbench.targets.saved_guest import SavedGuest
from tscbench.targets.tracer import Tracer

_READY = records.encode(records.Ready())
_FIRST_RUN = b'"run":1,'


class FreshCopies:
    """A Channel that looks like one collector, though every run has a guest of its own.

    A count therefore does not depend on what the same command measured before it.
    """

    def __init__(self, saved: SavedGuest, tracer: Tracer | None) -> None:
        """`saved` must have paused with its collector waiting for a run line."""
        self._saved, self._copy = saved, ExitStack()
        self._tracer = tracer
        # The tracer, while the current copy has a trace that is yet to be taken.
        self._pending: Tracer | None = None
        self._guest: Guest | None = None
        self._runs = 0
        self._lines = deque(saved.notes.output.splitlines(keepends=True))
        # The guest's date is fixed, so put the host's time in the header.
        header = json.loads(self._lines.popleft()) | {"time": int(time.time())}
        self._lines.appendleft(json.dumps(header, separators=(",", ":")).encode() + b"\n")
        self._unfinished = b""

    def send(self, line: str) -> None:
        self._copy.close()
        if not line:
            self._lines.append(records.encode(records.End()))
            return
        # Counters take instructions of their own, so their runs give no cost.
        tracer = self._pending = None if " counters=" in line else self._tracer
        given = f"{line}{' marks=1' if tracer else ''}\n".encode()
        self._monitor = self._copy.enter_context(self._saved.resume(given, tracer=tracer))
        self._guest = self._monitor.guest
        self._output = self._copy.enter_context((self._guest.folder / "output").open("rb"))
        self._lines.clear()
        self._unfinished = b""
        self._runs += 1

    def receive(self, seconds: float) -> bytes | None:
        deadline = time.monotonic() + seconds
        while not self._lines:
            running = self._guest and self._guest.running
            *lines, self._unfinished = (self._unfinished + self._output.read()).split(b"\n")
            self._lines.extend(line + b"\n" for line in lines)
            if lines:
                break
            if not running:
                raise EOFError
            if time.monotonic() > deadline:
                return None
            time.sleep(POLL_SECONDS)
        line = self._lines.popleft()
        if line == _READY:
            self._lines.clear()
            if trace := self._take_trace():
                self._lines.append(_READY)
                return records.encode(trace)
        # Every copy numbers its run 1, so renumber the runs in sequence.
        return line.replace(_FIRST_RUN, b'"run":%d,' % self._runs, 1)

    def _take_trace(self) -> records.InstructionTrace | None:
        tracer, self._pending = self._pending, None
        trace = tracer.finish(self._monitor, self._runs) if tracer else None
        return trace if trace and trace.snippet.executions else None

    def interrupt(self) -> bool:
        return False

    def console(self) -> str:
        return self._guest.console() if self._guest else ""

    def explain_end(self) -> str:
        return self._guest.explain_end() if self._guest else ""

    def explain_silence(self) -> str:
        return self._guest.explain_silence() if self._guest else ""

    def close(self) -> None:
        self._copy.close()
