"""Tables for a pull request or a wiki."""

import re

from tscbench.analysis.compare import comparison
from tscbench.analysis.summary import Summary
from tscbench.render import comparison as compared
from tscbench.render import counters, overview, profile
from tscbench.render.text import one_line


def _escaped(text: str) -> str:
    """Escapes Markdown, except for an underscore inside a word, which is harmless and common."""
    return re.sub(r"[\\`*\[\]<>|&~$!#]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", one_line(text))


def _table(rows: list[list[str]]) -> str:
    lines = [" | ".join(map(_escaped, row)) for row in rows]
    lines.insert(1, " | ".join(["---", *["---:"] * (len(rows[0]) - 1)]))
    return "\n".join(f"| {line} |" for line in lines)


def render(summary: Summary) -> str:
    blocks = [_escaped(overview.caption(summary)), _table(overview.rows(summary))]
    if len(counted := counters.rows(summary)) > 1:
        blocks += [counters.CAPTION, _table(counted)]
    if places := profile.briefly(summary):
        blocks.append("\n".join(f"- {_escaped(line)}" for line in places))
    if (found := comparison.within_run(summary)).pairs:
        blocks.append(_escaped(compared.caption(found)))
        for _, rows, mean in compared.tables(found):
            blocks += [
                _table([compared.HEADINGS, *map(compared.with_bounds, rows)]),
                _escaped(mean),
            ]
        for title, rows in compared.changes(found):
            blocks += [_escaped(title), _table(rows)]
    if notes := overview.warnings(summary) + compared.warnings(found):
        blocks.append("\n".join(f"- warning: {_escaped(note)}" for note in notes))
    return "\n\n".join(blocks) + "\n"
