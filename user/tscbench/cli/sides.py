"""From the arguments of `compare` and `report` to the files of each side."""

from glob import glob
from pathlib import Path
from typing import TYPE_CHECKING

from tscbench.errors import TscbenchError

if TYPE_CHECKING:
    from tscbench.analysis.pairing import Side


def paths_of(word: str) -> list[Path]:
    """A file, a folder, a glob, or several of these with commas between."""
    paths: list[Path] = []
    for part in [word] if Path(word).exists() else word.split(","):
        if not part:
            raise TscbenchError(f"'{word}' has an empty name; put one comma between two files")
        if Path(part).is_dir():
            found = [path for path in Path(part).glob("[!.]*") if path.is_file()]
            if not found:
                raise TscbenchError(f"the folder {part} holds no file; give one that has results")
        else:
            matches = [] if Path(part).exists() else glob(part)
            found = [Path(name) for name in matches or [part]]
        paths += sorted(found)
    # One run given twice would pass for two that agree.
    return list({path.resolve(): path for path in paths}.values())


def read_side(word: str, column: str | None) -> "Side":
    from tscbench import reading
    from tscbench.analysis.pairing import Side

    paths = paths_of(word)
    return Side(
        word if len(paths) == 1 else f"{word} ({len(paths)} files)",
        [reading.results_in(path, column) for path in paths],
        [str(path) for path in paths],
    )
