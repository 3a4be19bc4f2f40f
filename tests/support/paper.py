"""Computes Paoloni's log from his definitions in exact fractions, sharing no code with tscbench."""

import math
import re
from fractions import Fraction
from itertools import pairwise


def variance(values):
    mean = Fraction(sum(values), len(values))
    return math.floor(sum((value - mean) ** 2 for value in values) / len(values))


def totals(ensembles):
    minimums = [min(samples) for samples in ensembles]
    variances = [variance(samples) for samples in ensembles]
    return {
        "spurious_minimums": sum(after < before for before, after in pairwise(minimums)),
        "total_variance": sum(variances) // len(variances),
        "absolute_max_deviation": max(max(samples) - min(samples) for samples in ensembles),
        "variance_of_variances": variance(variances),
        "variance_of_minimums": variance(minimums),
    }


def log(ensembles):
    rows = [
        f"loop_size:{index} >>>> variance(cycles): {variance(samples)}; "
        f"max_deviation: {max(samples) - min(samples)} ;min time: {min(samples)}\n"
        for index, samples in enumerate(ensembles)
    ]
    return "".join(rows) + (
        "total number of spurious min values = {spurious_minimums}\n"
        "total variance = {total_variance}\n"
        "absolute max deviation = {absolute_max_deviation}\n"
        "variance of variances = {variance_of_variances}\n"
        "variance of minimum values = {variance_of_minimums}\n"
    ).format(**totals(ensembles))


def minimums(text):
    return {int(j): int(low) for j, low in re.findall(r"loop_size:(\d+) .*min time: (\d+)", text)}


def split(samples, size):
    return [samples[start : start + size] for start in range(0, len(samples), size)]
