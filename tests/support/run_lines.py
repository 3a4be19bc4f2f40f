"""Random run lines. Most are well formed, so that they get past the parser."""

NAMES = ["empty", "stores", "tscbench:empty", "mem_copy", "emty", "x:", ":", "a" * 200]
WORDS = {
    "method": ["lfence", "mfence", "cpuid", "serialize", "%s%n", "m" * 70],
    "context": ["task", "softirq", "irq-off", "nmi"],
    "cpu": ["0", "1", "0,1", "0-1", "1-0", "0-65535", "1,1", ",", "-"],
    "counters": [
        "cs",
        "cs,cs",
        "faults:u",
        "cycles",
        "slab-allocs",
        "r",
        "rffffffffffffffff",
        ",,:",
    ],
    "param": ["0", "3", "7..7", "9..1", "..", "0..18446744073709551615", "4294967296"],
    "batch": ["0", "1", "2", "1000001"],
}
FLAGS = ["raw", "plain", "cold", "sets", "seed", "set_ms", "every_cpu", "pmu", "param_last", "x"]
NUMBERS = ["0", "1", "1", "2", "-1", "1e3", "18446744073709551615", "18446744073709551616"]


def quick(generator):
    """Returns a random run line whose run ends within moments, if it is accepted at all."""
    pairs = [f"{key}={generator.choice(values)}" for key, values in WORDS.items()]
    pairs += [f"{key}={generator.choice(NUMBERS)}" for key in FLAGS]
    rest = bytearray(" ".join(generator.sample(pairs, generator.randrange(4))).encode())
    if rest and generator.random() < 0.2:
        # Corrupt one byte, but not into a newline, which splits a write, or a digit, which could
        # lengthen the run.
        rest[generator.randrange(len(rest))] = generator.choice(b"\0\t\r=,.-%\\\x1b\x7f\xff")
    name = generator.choice(NAMES[: generator.choice([4, len(NAMES)])])
    return f"{name} ensembles=1 samples=2 ".encode() + rest
