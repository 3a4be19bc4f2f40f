"""How many cycles does this piece of Linux code take, and how sure are we?"""

from os import PathLike
from typing import TYPE_CHECKING

from tscbench.errors import TscbenchError

if TYPE_CHECKING:
    from tscbench.api import Measurements

__all__ = ["TscbenchError", "load"]


def load(path: str | PathLike[str], column: str | None = None) -> "Measurements":
    """Reads a result file, or any log that `tscbench show` reads, into NumPy arrays.

    `column` chooses among a table's columns. Raises TscbenchError and OSError.
    """
    # The command imports this package too, and not every command needs NumPy.
    from tscbench import api

    return api.load(path, column)
