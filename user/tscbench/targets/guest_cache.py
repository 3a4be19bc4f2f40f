"""The files of saved guests: QEMU's state, then our notes on it, then their size."""

import fcntl
import os
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

import msgspec

from tscbench.targets import cache

# For each folder. A name is FOLDER/FILE.
MOST_BYTES = 2 << 30
_SIZE_BYTES = 8
_PART_BYTES = 1 << 20


class Notes(msgspec.Struct):
    qemu: str
    # What the guest wrote to its link before it paused.
    output: bytes
    checksum: int = 0


def write(file: BinaryIO, state: Iterable[bytes], notes: Notes) -> None:
    for part in state:
        file.write(part)
        notes.checksum = zlib.crc32(part, notes.checksum)
    encoded = msgspec.msgpack.encode(notes)
    file.write(encoded + len(encoded).to_bytes(_SIZE_BYTES))


def read_notes(file: BinaryIO) -> tuple[int, Notes]:
    """And where they begin."""
    end = file.seek(-_SIZE_BYTES, os.SEEK_END)
    start = file.seek(end - int.from_bytes(file.read()))
    return start, msgspec.msgpack.decode(file.read(end - start), type=Notes)


def _open_if_whole(path: Path) -> tuple[BinaryIO, Notes] | None:
    """QEMU would run a damaged state, and its counts would be wrong."""
    with suppress(OSError, ValueError, OverflowError, msgspec.DecodeError), path.open("rb") as file:
        size, notes = read_notes(file)
        checksum = file.seek(0)
        for start in range(0, size, _PART_BYTES):
            checksum = zlib.crc32(file.read(min(_PART_BYTES, size - start)), checksum)
        if checksum == notes.checksum:
            os.utime(file.fileno())
            return os.fdopen(os.dup(file.fileno()), "rb"), notes
    return None


def discard(name: str) -> None:
    (cache.root() / "guests" / name).unlink(missing_ok=True)


def open_or_make(name: str, make: Callable[[BinaryIO], None]) -> tuple[BinaryIO, Notes]:
    """The file stays usable while it is open, even if another command evicts it."""
    path = cache.root() / "guests" / name
    if found := _open_if_whole(path):
        return found
    path.parent.mkdir(parents=True, exist_ok=True)
    # Whoever holds the lock fills the file. One that died leaves a file that is not whole.
    with path.open("a+b") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        own = Path(f"/proc/self/fd/{file.fileno()}")
        if not (found := _open_if_whole(own)):
            file.truncate(0)
            try:
                make(file)
            except BaseException:
                discard(name)
                raise
            file.flush()
            found = own.open("rb"), read_notes(file)[1]
    cache.trim(path.parent, MOST_BYTES)
    return found
