"""What each target can do. The rest of tscbench asks this, and never goes by a target's name."""

from dataclasses import dataclass

from tscbench.model.unit import Unit


@dataclass(frozen=True)
class Target:
    name: str
    # For headings.
    place: str
    # It runs in the module: it can probe, turn IRQs off, and use any CPU that is online.
    in_kernel: bool
    # It boots a kernel of its own on one emulated CPU, which the host's load cannot disturb.
    in_guest: bool = False
    unit: Unit = Unit.CYCLES


KERNEL = Target("kernel", "in the module", in_kernel=True)
USER = Target("user", "in a pinned process", in_kernel=False)
VM = Target("vm", "in the module under QEMU", in_kernel=True, in_guest=True, unit=Unit.INSTRUCTIONS)
TARGETS = {target.name: target for target in (KERNEL, USER, VM)}


def named(name: str) -> Target:
    """A result file may come from a target that a later version added."""
    return TARGETS.get(name) or Target(name, "unknown to this version", in_kernel=True)
