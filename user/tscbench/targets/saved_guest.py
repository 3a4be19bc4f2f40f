"""A guest that has paused itself, kept in the cache, of which any number of copies can go on.

Its script pauses it with PAUSE, which in each copy prints the input that was given to that copy.
Nothing else reaches a copy from the host, so under icount the same input has the same effect.
"""

import hashlib
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO

from tscbench.errors import TscbenchError
from tscbench.targets import cpio, guest_cache, qemu, tools
from tscbench.targets.guest_cache import Notes
from tscbench.targets.kernels import Kernel
from tscbench.targets.monitor import Monitor, monitored
from tscbench.targets.qemu import Hardware

PAUSE = "/tscbench-collect --pause-guest"
# A pipe can be full, and the guest would see that as a slow port.
_INTO_A_FILE = ("-chardev", "file,id=link,path=output")
# The guest pauses through the device for reporting panics.
_PAUSING = ("-device", "pvpanic", "-action", "panic=pause")
_NEEDED_OPTIONS = {"X86_IOPL_IOPERM", "PROC_PAGE_MONITOR"}

# Starts the QEMU that is to be saved.
_Origin = Callable[[], AbstractContextManager[Monitor]]


def obstacle(kernel: Kernel, hardware: Hardware) -> str | None:
    if missing := _NEEDED_OPTIONS - kernel.options().keys():
        return "its kernel lacks " + " and ".join(f"CONFIG_{name}" for name in sorted(missing))
    if "lockdown" in hardware.parameters:
        return "its kernel is locked down"
    return "it has a disk" if hardware.disk else None


def _identity(path: Path) -> tuple[object, ...]:
    """It changes with the file's content, and is quicker than a digest."""
    status = path.stat()
    return path, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _digest(recipe: object, content: bytes) -> str:
    return hashlib.sha256(repr(recipe).encode() + content).hexdigest()[:32]


class SavedGuest:
    def __init__(self, name: str, options: list[str], origin: _Origin) -> None:
        self._name, self._options, self._origin = name, options, origin
        self._opened: tuple[BinaryIO, Notes] | None = None

    def _entry(self) -> tuple[BinaryIO, Notes]:
        self._opened = self._opened or guest_cache.open_or_make(self._name, self._save)
        return self._opened

    @property
    def notes(self) -> Notes:
        return self._entry()[1]

    def close(self) -> None:
        if self._opened:
            self._opened[0].close()
        self._opened = None

    def _save(self, file: BinaryIO) -> None:
        with self._origin() as monitor:
            monitor.await_pause()
            notes = Notes(monitor.version(), (monitor.guest.folder / "output").read_bytes())
            guest_cache.write(file, monitor.state(), notes)

    def _load(self, given: bytes, link: Sequence[str], stack: ExitStack) -> Monitor:
        options = [
            *self._options, *link,
            "-fw_cfg", "name=opt/tscbench/input,file=input", "-incoming", "exec:cat state",
        ]  # fmt: skip
        state = Path(f"/proc/{os.getpid()}/fd/{self._entry()[0].fileno()}")
        monitor = stack.enter_context(monitored(options, {"input": given, "state": state}))
        monitor.await_pause()
        return monitor

    @contextmanager
    def resume(self, given: bytes, link: Sequence[str] = _INTO_A_FILE) -> Iterator[Monitor]:
        """A copy that goes on from PAUSE. By default it writes to `output` in its folder."""
        self._entry()
        with ExitStack() as stack:
            try:
                monitor = self._load(given, link, stack)
            except TscbenchError:
                # As after an update of QEMU's firmware, which is not in the name.
                self.close()
                guest_cache.discard(self._name)
                monitor = self._load(given, link, stack)
            monitor.resume()
            yield monitor

    def continued(self, files: cpio.Files, script: str) -> "SavedGuest":
        """Of a guest from `booted`: the same after this script, which must pause it again."""
        given = parcel(files, script)
        # Apart, so that a day of edits does not evict the guests that take long to boot.
        name = f"continued/{_digest(self._name, given)}"
        return SavedGuest(name, self._options, lambda: self.resume(given))


def parcel(files: cpio.Files, script: str) -> bytes:
    """The input for a guest from `booted`, which unpacks the files and runs the script."""
    return cpio.archive({**files, "sequel": script.encode()})


def booted(kernel: Kernel, hardware: Hardware, files: cpio.Files, script: str = "") -> SavedGuest:
    """Paused after the script, to wait for a parcel. The files must include the collector."""
    script += f"{PAUSE} | cpio -idu 2>/dev/null\n. /sequel"
    initramfs = qemu.initramfs(kernel, files, script)
    machine = [*qemu.machine_options(hardware), *_PAUSING]
    booting = [*machine, *qemu.boot_options(kernel, hardware)]

    def origin() -> AbstractContextManager[Monitor]:
        tools.announce(f"booting {kernel.release}, to save it for later runs")
        return monitored([*booting, *_INTO_A_FILE], {"initramfs": initramfs})

    recipe = booting, _identity(kernel.image), _identity(Path(tools.find(qemu.PROGRAM)))
    return SavedGuest(f"booted/{_digest(recipe, initramfs)}", machine, origin)
