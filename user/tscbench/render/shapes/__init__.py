"""The shape of each answer. Its fields are the JSON's keys, and the attributes in Python.

Fields are only ever added.
"""

import json
from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True, eq=False)
class Answer:
    unit: str
    emulated: bool
    partial: bool


def to_json(*answers: object) -> str:
    """Merges the answers into one JSON object. If two have the same key, the later one wins."""
    keys = {key: value for answer in answers for key, value in vars(answer).items()}
    return json.dumps(keys, indent=2, default=vars)
