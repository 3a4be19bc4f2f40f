"""Where the C parts are: inside an installed package, or in the checkout."""

from pathlib import Path

from tscbench.errors import TscbenchError

_PACKAGE = Path(__file__).resolve().parents[1]
ROOT = _PACKAGE / "native" if (_PACKAGE / "native").is_dir() else _PACKAGE.parents[1]
INCLUDE = ROOT / "kmod/include"


def collector() -> Path:
    return _built("tscbench-collect")


def engine() -> Path:
    return _built("engine.o")


def module_sources() -> list[Path]:
    return [ROOT / "Kbuild", *sorted(ROOT.glob("kmod/**/*.[ch]"))]


def _built(name: str) -> Path:
    path = ROOT / "build/collect" / name
    if not path.exists():
        raise TscbenchError(f"{name} is not built; run 'make collector' in {ROOT}")
    return path
