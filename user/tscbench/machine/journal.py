"""Records each change of settings before making it, so that it can be undone after a crash."""

import errno
import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from tscbench.errors import TscbenchError
from tscbench.machine.knobs import Change

# The journal is under /run, so a reboot clears it along with the settings.
PLACE = "run/tscbench/tune.json"

# A change, and why it failed if it did.
Outcome = tuple[Change, str | None]


class Journal:
    def __init__(self, root: Path) -> None:
        self._root, self._path = root, root / PLACE

    @contextmanager
    def locked(self) -> Iterator[None]:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with self._path.with_suffix(".lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield

    def pending(self) -> list[Change]:
        if not self._path.exists():
            return []
        try:
            return msgspec.json.decode(self._path.read_bytes(), type=list[Change])
        except msgspec.DecodeError as error:
            raise TscbenchError(
                f"the saved settings in {self._path} are damaged: {error}; "
                "a reboot restores all, or set them by hand and delete that file"
            ) from error

    def _save(self, changes: list[Change]) -> None:
        if not changes:
            self._path.unlink(missing_ok=True)
            return
        draft = self._path.with_suffix(".new")
        draft.write_bytes(msgspec.json.format(msgspec.json.encode(changes)))
        draft.replace(self._path)

    def _at(self, change: Change) -> Path:
        return self._root / change.path.lstrip("/")

    def _write(self, change: Change, text: str) -> None:
        """Writes the text in one system call, which the kernel accepts or refuses as a whole."""
        file = os.open(self._at(change), os.O_WRONLY | os.O_TRUNC)
        try:
            os.write(file, f"{text}\n".encode())
        finally:
            os.close(file)

    def _make(self, change: Change) -> str | None:
        try:
            if change.kind == "folder":
                self._at(change).mkdir()
                return None
            self._write(change, change.new)
            # Writing an impossible cpuset partition succeeds, but it reads back as "invalid".
            now = self._at(change).read_text().strip()
            return now if "invalid" in now else None
        except OSError as error:
            managed = error.errno in (errno.EIO, errno.EPERM) and "/irq/" in change.path
            return "the kernel manages this IRQ itself" if managed else error.strerror

    def _take_back(self, change: Change) -> str | None:
        try:
            if change.kind == "folder":
                self._at(change).rmdir()
            elif change.old is not None and self._at(change).read_text().strip() != change.old:
                self._write(change, change.old)
        except FileNotFoundError:
            # It was never made, or its device has gone.
            return None
        except OSError as error:
            return error.strerror
        return None

    def apply(self, changes: list[Change]) -> list[Outcome]:
        """Makes the changes. Earlier ones must be undone first, as this overwrites the journal."""
        self._save(changes)
        outcomes: list[Outcome] = []
        for change in changes:
            # A folder that is not ours must be neither filled nor removed.
            foreign = [one.path for one, why in outcomes if why and one.kind == "folder"]
            inside = change.path.startswith(tuple(foreign))
            outcomes.append((change, "its folder was not made" if inside else self._make(change)))
        self._save([change for change, why in outcomes if not why or "invalid" in why])
        return outcomes

    def undo(self) -> list[Outcome]:
        """Undoes the changes in reverse order. Any that cannot be undone stay in the journal."""
        outcomes = [(change, self._take_back(change)) for change in reversed(self.pending())]
        self._save([change for change, why in reversed(outcomes) if why])
        return outcomes
