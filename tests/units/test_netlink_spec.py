"""The YAML spec of the netlink family says what the header does."""

import re

import pytest
import yaml

from support.project import ROOT

HEADER = (ROOT / "kmod/include/tscbench/netlink.h").read_text()
SPEC = yaml.safe_load((ROOT / "kmod/netlink/tscbench.yaml").read_text())
SETS = {one["name"]: one for one in SPEC["attribute-sets"]}


def in_c(*words):
    return "".join(words).upper().replace("-", "_")


def test_every_name_has_the_headers_number():
    operations = SPEC["operations"]
    enums = [
        (operations["name-prefix"], [one["name"] for one in operations["list"]], 1),
        *((one["name-prefix"], one["entries"], 0) for one in SPEC["definitions"]),
        *(
            (one["name-prefix"], [attribute["name"] for attribute in one["attributes"]], 1)
            for one in SETS.values()
            if "subset-of" not in one
        ),
    ]
    numbers = {
        in_c(prefix, name): str(number)
        for prefix, names, first in enums
        for number, name in enumerate(names, first)
    }
    assert numbers == dict(re.findall(r"(TSCBENCH_\w+) =\s+(\d+)", HEADER))
    assert f'GENL_NAME "{SPEC["name"]}"' in HEADER
    assert f"GENL_VERSION {SPEC['version']}\n" in HEADER


def test_every_attribute_has_the_headers_type():
    types = {
        in_c(one["name-prefix"], attribute["name"]): attribute["type"]
        for one in SETS.values()
        if "subset-of" not in one
        for attribute in one["attributes"]
    }
    assert types == dict(re.findall(r"@(TSCBENCH_\w+): \((\w+)\)", HEADER))


def test_every_nest_names_its_contents():
    nests = [one for one in SETS["attribute"]["attributes"] if one["type"] == "nest"]
    assert {one["nested-attributes"] for one in nests} == SETS.keys() - {"attribute"}


@pytest.mark.parametrize("operation", SPEC["operations"]["list"], ids=lambda one: one["name"])
def test_every_request_has_the_headers_attributes(operation):
    def paragraph(name):
        return re.search(rf" \* {name}\b(.*)\n((?: \*\t.*\n)+)", HEADER).groups()

    first_line, rest = paragraph(in_c(operation["name"]))
    if "like STATUS" in rest:
        rest = paragraph("STATUS")[1]
    messages = operation["dump" if "(dump)" in first_line else "do"]
    known = {in_c(one["name"]) for one in SETS["attribute"]["attributes"]}
    for part, text in (("request", first_line), ("reply", rest)):
        ours = set(map(in_c, messages.get(part, {"attributes": []})["attributes"]))
        assert ours == known.intersection(re.findall(r"\w+", text)), part
