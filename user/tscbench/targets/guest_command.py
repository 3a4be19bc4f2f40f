"""Finds what the guest needs in order to run one of the host's programs."""

import re
import shutil
import subprocess
from pathlib import Path

from tscbench.errors import TscbenchError
from tscbench.targets import tools


def prepare(words: tuple[str, ...]) -> tuple[list[str], list[Path]]:
    """Returns the guest's command line, and the files to copy in under their host paths."""
    if not words or words[0] in tools.run("busybox", "--list", failure="busybox fails").split():
        return list(words), []
    found = shutil.which(words[0])
    if found is None:
        raise TscbenchError(f"cannot run '{words[0]}': there is no such program; check the command")
    program = Path(found).resolve()
    # ldd's status is ignored: it fails for a static program or a script, which need no library.
    listing = subprocess.run([tools.find("ldd"), program], capture_output=True, text=True).stdout
    libraries = re.findall(r"(/\S+) \(0x", listing)
    return [str(program), *words[1:]], [program, *map(Path, libraries)]
