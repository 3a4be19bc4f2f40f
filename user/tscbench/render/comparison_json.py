"""The JSON of `compare`, which `run --compare` adds to its own."""

from dataclasses import asdict

from tscbench.analysis.comparison import Comparison, Pair


def _pair(pair: Pair) -> dict[str, object]:
    return pair.identity._asdict() | {
        "baseline": pair.baseline._asdict(),
        "variant": pair.variant,
        "before": asdict(pair.before),
        "after": asdict(pair.after),
        "change": asdict(pair.change),
        "percent": asdict(pair.percent),
        "threshold": pair.threshold,
        "verdict": pair.verdict,
        "warnings": pair.warnings,
    }


def as_json(comparison: Comparison) -> dict[str, object]:
    geomeans = {variant: comparison.geomean(variant) for variant in comparison.variants}
    return {
        "unit": comparison.unit,
        "emulated": comparison.emulated,
        "partial": comparison.incomplete,
        "sides": [side.name for side in comparison.sides],
        "comparisons": [_pair(pair) for pair in comparison.pairs],
        "geomean": geomeans.get(1),
        "geomeans": [{"variant": variant, "geomean": mean} for variant, mean in geomeans.items()],
        "anova": [identity._asdict() | asdict(test) for identity, test in comparison.anovas],
        "unpaired": [one._asdict() | {"variant": place} for place, one in comparison.unpaired],
        "differences": comparison.differences,
        "gate": comparison.gate.outcome if comparison.gate else None,
    }
