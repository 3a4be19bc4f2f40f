"""The result file: JSON Lines, as the collector writes them."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from tscbench.errors import TscbenchError
from tscbench.result import FORMAT, Header, Recording, decode


def read(path: Path) -> Recording:
    with path.open(encoding="utf-8-sig", errors="replace") as lines:
        return _parse(lines, str(path))


def _parse(lines: Iterable[str], name: str) -> Recording:
    recording = Recording()
    for number, line in enumerate(lines, 1):
        # Mail quoting and a console's prefixes end where the object begins.
        _, brace, rest = line.partition("{")
        try:
            if not recording.target:
                _begin(recording, brace + rest, name)
            elif recording.closed and '"header"' not in line:
                continue
            elif line.strip("> \t\n") and (record := decode((brace + rest or line).encode())):
                recording.add(record)
        except ValueError as error:
            # A writer that was killed leaves half a last line.
            if line.endswith("\n"):
                raise TscbenchError(
                    f"{name}, line {number}: {error}. Each record must be whole and on one line; "
                    "if mail or an editor wrapped the file, send it as an attachment"
                ) from error
    if not recording.target:
        raise TscbenchError(
            f"{name} is not a tscbench result: no whole line of it is a header. "
            "Give a file that -o or tscbench-collect wrote, in UTF-8"
        )
    return recording


def _begin(recording: Recording, line: str, name: str) -> None:
    """Whatever stands above the header is skipped."""
    with suppress(ValueError):
        header = decode(line.encode())
        if not isinstance(header, Header):
            return
        if header.format != FORMAT:
            raise TscbenchError(
                f"{name} has format {header.format}, and this tscbench reads format {FORMAT}; "
                "upgrade tscbench"
            )
        recording.add(header)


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

    def append(line: bytes) -> None:
        nonlocal intact
        try:
            while line:
                line = line[file.write(line) :]
        except OSError as error:
            intact = False
            raise _cannot_write(path, error) from error

    try:
        with file:
            yield append
    finally:
        if not in_place:
            if intact and worth_keeping():
                growing.replace(final)
            else:
                growing.unlink()


def _cannot_write(path: Path, error: OSError) -> TscbenchError:
    return TscbenchError(f"cannot write {path}: {error.strerror}; give -o another place")
