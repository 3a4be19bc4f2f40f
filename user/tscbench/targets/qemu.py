"""Boots a kernel in QEMU and runs a script in it: always emulated, never networked."""

import shutil
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from tscbench.errors import TscbenchError
from tscbench.targets import tools
from tscbench.targets.kernels import Kernel
from tscbench.targets.link import Link

STARTED = "tscbench: guest started"
_CONSOLE_LINES = 80
_COMMAND_LINE = "console=ttyS0 loglevel=5 printk.time=0 panic_on_warn=1 oops=panic panic=-1 nokaslr"
# Calibrating a timer is a busy wait, which icount makes very slow.
_WITHOUT_CALIBRATIONS = "nolapic_timer no_timer_check tsc_early_khz=1000000"

# The second serial port carries the script's input and output; stty also drains it.
_INIT = f"""#!/bin/busybox sh
/bin/busybox --install -s /bin
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs devtmpfs /dev
mount -t debugfs debugfs /sys/kernel/debug
echo "{STARTED}"
exec 0<>/dev/ttyS1 1>&0
stty raw -echo
sh /script
stty raw
reboot -f
"""


@dataclass(frozen=True)
class Hardware:
    # Makes the TSC count instructions. QEMU 7.2 can livelock with it on several CPUs.
    icount: bool = True
    cpus: int = 1
    model: str = "max"
    memory_mib: int = 1024
    disk: Path | None = None
    # For the kernel's command line.
    parameters: str = ""


class Guest(Link):
    def __init__(self, process: "subprocess.Popen[bytes]", folder: Path) -> None:
        super().__init__(process)
        self._folder = folder

    def console(self) -> str:
        """What the kernel and the script's standard error said since STARTED was last printed."""
        path = self._folder / "console"
        text = path.read_text(errors="replace") if path.exists() else ""
        return text.rpartition(STARTED)[2].strip()

    def interrupt(self) -> bool:
        return False

    def explain_end(self) -> str:
        self._process.wait()
        log = (self._folder / "qemu.log").read_text(errors="replace")
        return f"the guest stopped:{self.explain_silence()}\n{log}".rstrip()

    def explain_silence(self) -> str:
        return "".join(f"\n{line}" for line in self.console().splitlines()[:_CONSOLE_LINES])


def _write_initramfs(
    kernel: Kernel, folder: Path, files: Iterable[Path], mirrored: Iterable[Path], script: str
) -> None:
    busybox = tools.find("busybox")
    if b"/ld-linux" in Path(busybox).read_bytes()[:4096]:
        raise TscbenchError(f"{busybox} is linked dynamically; install busybox-static")
    root = folder / "root"
    for name in ("bin", "boot", "dev", "proc", "sys", "tmp"):
        (root / name).mkdir(parents=True)
    shutil.copy(kernel.busybox or busybox, root / "bin/busybox")
    shutil.copy(kernel.config, root / f"boot/config-{kernel.release}")
    for file in files:
        shutil.copy(file, root)
    for file in mirrored:
        copy = root / file.relative_to("/")
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(file, copy)
    (root / "script").write_text(script)
    (root / "init").write_text(_INIT)
    (root / "init").chmod(0o755)
    names = "".join(f"{path.relative_to(root)}\n" for path in sorted(root.rglob("*")))
    with (folder / "initramfs").open("wb") as archive:
        subprocess.run(
            [busybox, "cpio", "-o", "-H", "newc", "-R", "0:0"],
            cwd=root, input=names.encode(), stdout=archive, check=True,
        )  # fmt: skip


def command(kernel: Kernel, hardware: Hardware) -> list[str]:
    # With a thread for each CPU, QEMU 7.2 can run a stale int3 while the kernel patches its text.
    accelerator = "tcg" if hardware.cpus == 1 else "tcg,thread=single"
    trimming = _WITHOUT_CALIBRATIONS if hardware.icount else ""
    words = [
        tools.find("qemu-system-x86_64"),
        "-accel", accelerator, "-nic", "none", "-nodefaults", "-display", "none", "-no-reboot",
        "-cpu", hardware.model, "-smp", str(hardware.cpus), "-m", str(hardware.memory_mib),
        "-kernel", str(kernel.image), "-initrd", "initramfs",
        "-append", f"{_COMMAND_LINE} {trimming} {hardware.parameters}",
        "-serial", "file:console",
        "-chardev", "stdio,id=link,signal=off", "-serial", "chardev:link",
    ]  # fmt: skip
    if hardware.icount:
        words += ["-icount", "shift=0,sleep=off"]
    if hardware.disk:
        # Debian's cloud kernels have NVMe built in, and virtio only as modules.
        disk = str(hardware.disk).replace(",", ",,")
        words += ["-drive", f"file={disk},format=raw,if=none,id=disk,snapshot=on"]
        words += ["-device", "nvme,drive=disk,serial=0"]
    return words


@contextmanager
def boot(
    kernel: Kernel,
    files: Iterable[Path],
    script: str,
    hardware: Hardware,
    mirrored: Iterable[Path] = (),
) -> Iterator[Guest]:
    """`files` appear in the root, `mirrored` at their own paths. It ends with the script."""
    try:
        kernel.image.open("rb").close()
    except OSError as error:
        raise TscbenchError(
            f"cannot read the kernel's image {kernel.image}: {error.strerror}; "
            "build it or make it readable, or give another --kernel"
        ) from error
    with tempfile.TemporaryDirectory(prefix="tscbench-") as scratch:
        folder = Path(scratch)
        _write_initramfs(kernel, folder, files, mirrored, script)
        with (folder / "qemu.log").open("wb") as log:
            process = tools.spawn(command(kernel, hardware), folder, log.fileno())
        with closing(Guest(process, folder)) as guest:
            yield guest
