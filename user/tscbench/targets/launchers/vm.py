"""Starts a collector in a guest, from a saved one where that is possible."""

import shlex
from contextlib import ExitStack, closing
from pathlib import Path

from tscbench.model.records import GuestFacts
from tscbench.model.request import DEFAULT_CPU_MODEL
from tscbench.targets import (
    build,
    guest_command,
    kernel_source,
    kernels,
    native,
    qemu,
    saved_guest,
    snippet_files,
    tools,
)
from tscbench.targets.fresh_copies import FreshCopies
from tscbench.targets.launchers import Launch, Launched


def launch(launch: Launch, folder: Path, stack: ExitStack) -> Launched:
    tools.find(qemu.PROGRAM)
    kernel = kernels.find(launch.request.kernel)
    kernel_source.check_options(kernel, launch.probing)
    command, programs = guest_command.prepare(launch.command)
    ours = build.module(kernel)
    theirs = snippet_files.kernel_modules(kernel, launch.files, folder, launch.windows)
    contents = {path.name: path for path in theirs} | {str(path): path for path in programs}
    loading = "".join(f"insmod /{path.name}\n" for path in theirs)
    serving = shlex.join(["/tscbench-collect", *launch.arguments(command)])
    hardware = qemu.Hardware(model=launch.request.cpu_model or DEFAULT_CPU_MODEL)
    base = {"tscbench-collect": native.collector(), "tscbench.ko": ours}
    preparation = "set -e\ninsmod /tscbench.ko calibrate=0\n"

    if obstacle := saved_guest.obstacle(kernel, hardware):
        script = f"{preparation}{loading}echo {qemu.STARTED} >&2\n{serving}"
        guest = stack.enter_context(qemu.boot(kernel, base | contents, script, hardware))
        return guest, [GuestFacts(hardware.model, qemu.version(), obstacle)]
    booted = stack.enter_context(closing(saved_guest.booted(kernel, hardware, base, preparation)))
    # If the collector fails to start, end the guest, so that a broken one is not saved.
    script = f"{loading}{saved_guest.PAUSE} | {{ {serving} || reboot -f; }}"
    saved = booted.continued(contents, script)
    copies = stack.enter_context(closing(FreshCopies(saved)))
    return copies, [GuestFacts(hardware.model, saved.notes.qemu)]
