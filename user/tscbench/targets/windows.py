"""Which copies of a body to compile. All 176 would take 0.4 s for each snippet."""

from dataclasses import dataclass

# For each method, with its stand-in for a CPU that has no RDTSCP.
_FENCES = {
    "lfence": ["lfence"],
    "mfence": ["mfence", "mfence_rdtsc"],
    **{method: [method] for method in ("serialize", "rdtscp", "cr0", "cpuid")},
}


@dataclass(frozen=True)
class Windows:
    method: str = "lfence"
    # An instruction count is the same at every address.
    alignments: bool = False
    loops: bool = False

    def prelude(self) -> str:
        """The definitions that <tscbench/fence.h> looks for."""
        # The engine reads the code of lfence's stand-in, to see what the body calls.
        fences = [*_FENCES.get(self.method, []), "lfence_rdtsc"]
        applied = " ".join(f"apply({fence}, __VA_ARGS__)" for fence in fences)
        return (
            f"#define TSCBENCH_ONLY_FENCES(apply, ...) {applied}\n"
            + "#define TSCBENCH_ONE_ALIGNMENT\n" * (not self.alignments)
            + "#define TSCBENCH_NO_LOOPS\n" * (not self.loops)
        )
