"""Writes a file so that an earlier one of its name is never lost to a failure."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from tscbench.errors import TscbenchError
from tscbench.formats import compressed


@contextmanager
def writing(
    path: Path | None, worth_keeping: Callable[[], bool]
) -> Iterator[Callable[[bytes], None]]:
    """Gives a function that appends a line. An earlier file is replaced only at the end."""
    if path is None:
        yield lambda line: None
        return
    in_place = path.exists() and not path.is_file()
    final = path if in_place else path.resolve()
    growing = final if in_place else final.with_name(f"{final.name}.{os.getpid()}.part")
    try:
        file = growing.open("wb", buffering=0)
    except OSError as error:
        raise _cannot_write(path, error) from error
    intact = True

    def append_plainly(line: bytes) -> None:
        nonlocal intact
        try:
            while line:
                line = line[file.write(line) :]
        except OSError as error:
            intact = False
            raise _cannot_write(path, error) from error

    try:
        with file, compressed.packing(path, append_plainly) as append:
            yield append
    finally:
        if not in_place:
            if intact and worth_keeping():
                growing.replace(final)
            else:
                growing.unlink()


def _cannot_write(path: Path, error: OSError) -> TscbenchError:
    return TscbenchError(f"cannot write {path}: {error.strerror}; give -o another place")


def write(path: Path, content: bytes) -> None:
    with writing(path, lambda: True) as append:
        append(content)


def refuse_to_overwrite(output: Path | None, inputs: Iterable[Path]) -> None:
    if output and output.is_file() and any(map(output.samefile, inputs)):
        raise TscbenchError(f"-o {output} would overwrite a file that is read; give another name")
