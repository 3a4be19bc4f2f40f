"""The examples in the docs.

In a `console` block, `$ ` runs anywhere and `# ` needs root and a kernel that loads modules.
A `c` block whose first line is `/* NAME.c */` is a file for that page's commands.
"""

import re
from dataclasses import dataclass

from support.project import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@dataclass
class Example:
    command: str
    shown: list[str]

    def check(self, output):
        """Figures vary, so only the word that begins each line shown must come out."""
        for line in self.shown:
            if word := re.match(r"[A-Za-z_]{3,}", line):
                assert word[0] in output, f"{self.command}: no '{word[0]}' in\n{output}"


def _blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.S | re.M)


def files(page):
    named = (re.match(r"/\* (\S+\.c) \*/", block) for block in _blocks(page, "c"))
    return {match[1]: match.string for match in named}


def examples(page, prompt):
    found = []
    for block in _blocks(page, "console"):
        for start, command, shown in re.findall(r"^([$#]) (.*)\n((?:(?![$#] ).*\n)*)", block, re.M):
            if start == prompt:
                found.append(Example(command, shown.splitlines()))
    return found


def pages_with(prompt):
    return [page for page in PAGES if examples(page, prompt)]


def programs(page):
    """These run after the page's commands, in their folder."""
    return _blocks(page, "python")
