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

# Starts the QEMU that is to be saved, with its memory in this file.
_Origin = Callable[[BinaryIO], AbstractContextManager[Monitor]]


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


def _machine_options(hardware: Hardware, shared: bool) -> list[str]:
    """The memory is the file `memory` in QEMU's folder, which changes only if it is shared."""
    backend = f"id=pc.ram,size={hardware.memory_mib}M,mem-path=memory"
    backend += f",share={'on' if shared else 'off'}"
    memory = ["-object", f"memory-backend-file,{backend}", "-machine", "memory-backend=pc.ram"]
    return [*qemu.machine_options(hardware), *_PAUSING, *memory]


class SavedGuest:
    def __init__(self, name: str, hardware: Hardware, origin: _Origin) -> None:
        self._name, self._hardware, self._origin = name, hardware, origin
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
        # Not the file itself, as a full disk would kill QEMU with no message.
        with os.fdopen(os.memfd_create("guest"), "r+b") as memory:
            with self._origin(memory) as monitor:
                monitor.await_pause()
                output = (monitor.guest.folder / "output").read_bytes()
                notes = Notes(monitor.version(), output, monitor.devices())
            guest_cache.write(file, memory, notes)

    def _load(
        self, given: bytes, link: Sequence[str], memory: BinaryIO | None, stack: ExitStack
    ) -> Monitor:
        file, notes = self._entry()
        if memory:
            # An earlier attempt may have left its pages.
            memory.truncate(0)
            memory.truncate(self._hardware.memory_mib << 20)
            guest_cache.copy_parts(notes.parts, file, memory)
        options = [
            *_machine_options(self._hardware, shared=bool(memory)), *link,
            "-fw_cfg", "name=opt/tscbench/input,file=input", "-incoming", "defer",
        ]  # fmt: skip
        files: cpio.Files = {"input": given, "memory": guest_cache.path_of(memory or file)}
        monitor = stack.enter_context(monitored(options, files))
        monitor.load_devices(notes.devices)
        return monitor

    @contextmanager
    def resume(
        self, given: bytes, link: Sequence[str] = _INTO_A_FILE, memory: BinaryIO | None = None
    ) -> Iterator[Monitor]:
        """A copy that goes on from PAUSE. By default it writes to `output` in its folder.

        One that is to be saved in turn keeps its memory in the file given.
        """
        self._entry()
        with ExitStack() as stack:
            try:
                monitor = self._load(given, link, memory, stack)
            except TscbenchError:
                # As after an update of QEMU's firmware, which is not in the name.
                self.close()
                guest_cache.discard(self._name)
                monitor = self._load(given, link, memory, stack)
            monitor.resume()
            yield monitor

    def continued(self, files: cpio.Files, script: str) -> "SavedGuest":
        """Of a guest from `booted`: the same after this script, which must pause it again."""
        given = parcel(files, script)
        # Apart, so that a day of edits does not evict the guests that take long to boot.
        name = f"continued/{_digest(self._name, given)}"
        return SavedGuest(name, self._hardware, lambda memory: self.resume(given, memory=memory))


def parcel(files: cpio.Files, script: str) -> bytes:
    """The input for a guest from `booted`, which unpacks the files and runs the script."""
    return cpio.archive({**files, "sequel": script.encode()})


def booted(kernel: Kernel, hardware: Hardware, files: cpio.Files, script: str = "") -> SavedGuest:
    """Paused after the script, to wait for a parcel. The files must include the collector."""
    script += f"{PAUSE} | cpio -idu 2>/dev/null\n. /sequel"
    initramfs = qemu.initramfs(kernel, files, script)
    booting = [*_machine_options(hardware, shared=True), *qemu.boot_options(kernel, hardware)]

    def origin(memory: BinaryIO) -> AbstractContextManager[Monitor]:
        tools.announce(f"booting {kernel.release}, to save it for later runs")
        own: cpio.Files = {"initramfs": initramfs, "memory": guest_cache.path_of(memory)}
        return monitored([*booting, *_INTO_A_FILE], own)

    recipe = booting, _identity(kernel.image), _identity(Path(tools.find(qemu.PROGRAM)))
    return SavedGuest(f"booted/{_digest(recipe, initramfs)}", hardware, origin)
