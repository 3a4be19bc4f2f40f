"""The manual hangs together."""

import re
from contextlib import nullcontext

import pytest

from support import docs
from support.project import ROOT


def links(page):
    return re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text())


def anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", docs.PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for path, anchor in links(page):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_the_readme_lists_every_page():
    assert {ROOT / path for path, _ in links(ROOT / "README.md")} >= set(docs.PAGES[1:])


PRINTED = "snippet  cycles\ncube(3)   6.1 [5, 7]\nwarning: a busy sibling\nsweep: 4 fixed\n"


@pytest.mark.parametrize(
    ("shown", "exact", "passes"),
    [
        ("snippet cycles\ncube(3) 12.0\nsweep: ... fixed\n", False, True),
        ("...\nsweep: 4 fixed\nwarning: a busy ...\n", True, True),
        ("...\nsweep: 5 fixed\n", True, False),
        ("snippet ticks\n...\n", False, False),
        ("snippet cycles\nsweep: 4 fixed\n", False, False),
        ("snippet cycles\n...\nwarning: an idle sibling\n", False, False),
        ("...\n", False, False),
        ("", False, False),
    ],
)
def test_an_example_must_show_what_it_prints(shown, exact, passes):
    with nullcontext() if passes else pytest.raises(AssertionError):
        docs.Example("command", shown, exact).check(PRINTED)
