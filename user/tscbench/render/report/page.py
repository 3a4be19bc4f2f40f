"""The HTML report, as one self-contained page with no script, font or other file."""

from base64 import b64encode
from collections.abc import Iterator, Sequence
from html import escape
from importlib.resources import files

from tscbench.analysis.compare.comparison import Comparison
from tscbench.analysis.summary import Result, Summary
from tscbench.render import comparison as compared
from tscbench.render import counters, overview, profile
from tscbench.render.labels import labels, named
from tscbench.render.report import flames, plots
from tscbench.render.report.plots import Plot
from tscbench.render.results import line_text
from tscbench.render.text import TOTALS_HEADINGS, number, printable, totals_cells

# The number is limited because each figure takes a tenth of a second to draw.
MOST_DRAWN_RESULTS = 16
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"

Files = Sequence[tuple[str, Summary]]


def _tag(name: str, text: str, kind: str = "") -> str:
    """Makes an element with escaped text. Use it for all text, so that none can inject HTML."""
    attribute = f' class="{kind}"' if kind else ""
    return f"<{name}{attribute}>{escape(printable(text))}</{name}>"


def _list(texts: Sequence[str], kind: str = "notes") -> str:
    items = "".join(_tag("li", text) for text in texts)
    return f'<ul class="{kind}">{items}</ul>' if texts else ""


def _table(rows: Sequence[Sequence[str]], kind: str = "figures") -> str:
    def cell(text: str) -> str:
        return _tag("td", text, text if text in ("slower", "faster") else "")

    head = "".join(_tag("th", text) for text in rows[0])
    body = "".join(f"<tr>{''.join(map(cell, row))}</tr>" for row in rows[1:])
    table = f'<table class="{kind}"><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>'
    return f'<div class="scroll">{table}</div>'


class Report:
    """Lays the page out, but draws only when asked for the text or the images."""

    def __init__(
        self, summaries: Files, comparisons: Sequence[Comparison], notes: list[str]
    ) -> None:
        self._files, self._comparisons, self._notes = summaries, comparisons, notes
        self._parts = [
            *self._verdict(), *self._profiles(), *self._results(), *self._sweeps(),
            *self._changes(), *self._machine(),
        ]  # fmt: skip

    @property
    def plots(self) -> list[Plot]:
        return [part for part in self._parts if isinstance(part, Plot)]

    def _of(self, name: str, label: str) -> str:
        return f"{label} in {name}" if len(self._files) > 1 else label

    def _verdict(self) -> Iterator[str]:
        yield '<section id="verdict">' + _tag("h2", "Verdict") + _list(self._notes, "warnings")
        for comparison in self._comparisons:
            yield _tag("p", compared.headline(comparison), "headline")
            yield _tag("p", compared.caption(comparison))
            for title, rows, mean in compared.tables(comparison):
                yield _tag("h3", title) * bool(title)
                yield _table([compared.HEADINGS, *map(compared.with_bounds, rows)]) + _tag(
                    "p", mean
                )
            for title, rows in compared.changes(comparison):
                yield _tag("p", title) + _table(rows)
            yield _list(compared.remarks(comparison))
            yield _list(compared.warnings(comparison), "warnings")
        for name, summary in self._files:
            yield _tag("h3", name) + _tag("p", overview.caption(summary))
            yield _table(overview.rows(summary))
            if len(counted := counters.rows(summary)) > 1:
                yield _tag("p", counters.CAPTION) + _table(counted)
                yield _list(counters.correlations(summary))
            yield _list(overview.warnings(summary), "warnings")
        yield "</section>"

    def _profiles(self) -> Iterator[str | Plot]:
        found = [
            (self._of(name, label), its)
            for name, summary in self._files
            for label, its in profile.profiles(summary)
        ]
        yield '<section id="profiles">' + _tag("h2", "Where the instructions go") * bool(found)
        for label, its in found[:MOST_DRAWN_RESULTS]:
            yield _tag("h3", label)
            yield flames.graph(label, its) or ""
            yield _table(profile.function_rows(its)) + _tag("p", profile.kinds_text(its))
        if len(found) > MOST_DRAWN_RESULTS:
            yield _tag("p", f"{MOST_DRAWN_RESULTS} of the {len(found)} profiles are drawn.")
        yield "</section>"

    def _results(self) -> Iterator[str | Plot]:
        shown = [
            (name, one) for name, one in self._files if any(r.rows or r.traces for r in one.results)
        ]
        yield '<section id="results">' + _tag("h2", "Distributions") * bool(shown)
        for name, summary in shown:
            most = max(MOST_DRAWN_RESULTS // len(shown), 1)
            results = named(summary.results)
            # Draw the results with surprising findings first. Pick the rest at even steps, so that
            # a sweep is covered from end to end.
            stride = -(-len(results) // most)
            drawn = [label for label, result in results if _is_surprising(result)][:most]
            drawn += [label for label, _ in results[::stride] if label not in drawn]
            for label, result in results:
                if label in drawn[:most]:
                    yield from self._result(self._of(name, label), result, summary)
            if len(results) > most:
                yield _tag("p", f"{most} of the {len(results)} results in {name} are drawn.")
            if boxes := plots.boxes(summary):
                yield _tag("h3", self._of(name, "All results"))
                yield boxes
        yield "</section>"

    def _result(self, label: str, result: Result, summary: Summary) -> Iterator[str | Plot]:
        unit = summary.gross_unit
        yield _tag("h3", label) + _tag("p", result.description) * bool(result.description)
        yield _list([finding.text for finding in result.findings])
        yield '<div class="plots">'
        yield from filter(
            None,
            [
                plots.ensembles(label, result, unit),
                plots.histogram(label, result, summary),
                plots.trace(label, result, unit),
            ],
        )
        yield "</div>"
        if result.totals:
            figures = [str(len(result.rows)), number(result.offset), *totals_cells(result.totals)]
            yield _table([["ensembles", "offset", *TOTALS_HEADINGS], figures])

    def _sweeps(self) -> Iterator[str | Plot]:
        sweeps = [
            (self._of(name, label), sweep, summary)
            for name, summary in self._files
            for label, sweep in zip(
                labels([one.identity for one in summary.sweeps]), summary.sweeps, strict=True
            )
        ]
        yield '<section id="sweeps">' + _tag("h2", "Sweeps") * bool(sweeps)
        for label, sweep, summary in sweeps:
            yield _tag("h3", f"{label}, in {summary.unit}")
            yield _list([line_text(line) for line in sweep.lines or [sweep.line]])
            yield plots.sweep(label, sweep, summary)
        yield "</section>"

    def _changes(self) -> Iterator[str | Plot]:
        drawn = list(filter(None, map(plots.changes, self._comparisons)))
        differentials = [
            plot
            for comparison in self._comparisons
            for label, pair in zip(compared.pair_labels(comparison), comparison.pairs, strict=True)
            if pair.profiles and (plot := flames.differential(label, *pair.profiles))
        ]
        yield '<section id="comparison">' + _tag("h2", "Comparison") * bool(drawn + differentials)
        yield from drawn
        for plot in differentials[:MOST_DRAWN_RESULTS]:
            yield _tag("h3", plot.subject)
            yield plot
        yield "</section>"

    def _machine(self) -> Iterator[str]:
        keys = dict.fromkeys(key for _, summary in self._files for key in summary.conditions)
        rows = [["", *(name for name, _ in self._files)]] + [
            [key, *(summary.conditions.get(key) or "unknown" for _, summary in self._files)]
            for key in keys
        ]
        yield '<section id="machine">' + _tag("h2", "Machine")
        yield _table(rows, "facts") if keys else _tag("p", "The log does not say.")
        yield "</section>"

    def html(self) -> str:
        title = "tscbench: " + ", ".join(name for name, _ in self._files)
        style = files(__package__).joinpath("page.css").read_text()
        body = "\n".join(part if isinstance(part, str) else _figure(part) for part in self._parts)
        return (
            '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">\n'
            '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
            f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">\n'
            f"{_tag('title', title)}<style>\n{style}</style></head>\n"
            f"<body>{_tag('h1', 'tscbench report')}\n{body}\n</body></html>\n"
        )


def _is_surprising(result: Result) -> bool:
    return any(finding.surprising for finding in result.findings)


def _figure(plot: Plot) -> str:
    data = b64encode(plot.image("svg")).decode()
    words = escape(printable(f"{plot.caption} {plot.subject}".strip()))
    image = f'<img alt="{words}" src="data:image/svg+xml;base64,{data}">'
    return f'<figure class="{plot.kind}">{image}{_tag("figcaption", plot.caption)}</figure>'
