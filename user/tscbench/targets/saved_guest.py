"""A paused guest that is kept in the cache, from which any number of copies can be resumed.

The guest's script pauses it by running PAUSE. In a resumed copy, PAUSE prints that copy's input.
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
# Output goes to a file, because a full pipe would slow the guest's port and change its counts.
_INTO_A_FILE = ("-chardev", "file,id=link,path=output")
# The guest pauses through the device for reporting panics.
_PAUSING = ("-device", "pvpanic", "-action", "panic=pause")
_NEEDED_OPTIONS = {"X86_IOPL_IOPERM", "PROC_PAGE_MONITOR"}

# A function that starts the guest to be saved, with its memory in the given file.
_Origin = Callable[[BinaryIO], AbstractContextManager[Monitor]]


def obstacle(kernel: Kernel, hardware: Hardware) -> str | None:
    if missing := _NEEDED_OPTIONS - kernel.options().keys():
        return "its kernel lacks " + " and ".join(f"CONFIG_{name}" for name in sorted(missing))
    if "lockdown" in hardware.parameters:
        return "its kernel is locked down"
    return "it has a disk" if hardware.disk else None


def _identity(path: Path) -> tuple[object, ...]:
    """Returns a key that changes when the file does, and is quicker to get than a digest."""
    status = path.stat()
    return path, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _digest(recipe: object, content: bytes) -> str:
    return hashlib.sha256(repr(recipe).encode() + content).hexdigest()[:32]


def _machine_options(hardware: Hardware, shared: bool) -> list[str]:
    """Backs the guest's memory with the file `memory`, which QEMU writes to only if `shared`."""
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
        # QEMU gets a memfd and not the cache file, as a full disk would kill it with no message.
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
        """Resumes a copy from PAUSE. By default it writes to `output` in its folder.

        Pass a file as `memory` if the copy is itself going to be saved.
        """
        self._entry()
        with ExitStack() as stack:
            try:
                monitor = self._load(given, link, memory, stack)
            except TscbenchError:
                # The saved state may be stale, since the cache key does not cover QEMU's firmware.
                # Save the guest anew and try once more.
                self.close()
                guest_cache.discard(self._name)
                monitor = self._load(given, link, memory, stack)
            monitor.resume()
            yield monitor

    def continued(self, files: cpio.Files, script: str) -> "SavedGuest":
        """Returns a second saved guest: this one after it has run the script.

        This guest must come from booted(), and the script must pause it again.
        """
        given = parcel(files, script)
        # These have their own cache folder, so that many edits of a snippet do not evict the booted
        # guests, which are slow to make.
        name = f"continued/{_digest(self._name, given)}"
        return SavedGuest(name, self._hardware, lambda memory: self.resume(given, memory=memory))


def parcel(files: cpio.Files, script: str) -> bytes:
    """Packs the input for a guest from booted(), which unpacks the files and runs the script."""
    return cpio.archive({**files, "sequel": script.encode()})


def booted(kernel: Kernel, hardware: Hardware, files: cpio.Files, script: str = "") -> SavedGuest:
    """Returns a guest that has booted, run the script, and paused to wait for a parcel().

    The files must include the collector.
    """
    script += f"{PAUSE} | cpio -idu 2>/dev/null\n. /sequel"
    initramfs = qemu.initramfs(kernel, files, script)
    booting = [*_machine_options(hardware, shared=True), *qemu.boot_options(kernel, hardware)]

    def origin(memory: BinaryIO) -> AbstractContextManager[Monitor]:
        tools.announce(f"booting {kernel.release}, to save it for later runs")
        own: cpio.Files = {"initramfs": initramfs, "memory": guest_cache.path_of(memory)}
        return monitored([*booting, *_INTO_A_FILE], own)

    recipe = booting, _identity(kernel.image), _identity(Path(tools.find(qemu.PROGRAM)))
    return SavedGuest(f"booted/{_digest(recipe, initramfs)}", hardware, origin)
