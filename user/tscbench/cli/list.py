import json
from typing import Any

import click

from tscbench.cli import selection
from tscbench.cli.options import Options, target_options
from tscbench.cli.session import connect
from tscbench.render.text import printable, table
from tscbench.result import Recording
from tscbench.targets import survey


@click.command("list", epilog="Example: tscbench list 'chain_*'")
@click.argument("words", nargs=-1, metavar="[NAME | GLOB | FILE.c]...")
@click.option("--counters", "of_counters", is_flag=True, help="List the counters' names instead.")
@target_options
def list_snippets(words: tuple[str, ...], of_counters: bool, **given: Any) -> None:
    """List the snippets that a target has."""
    options = Options(**given)
    if of_counters:
        names = survey.counter_names()
        click.echo(json.dumps({"counters": names}) if options.as_json else "\n".join(names))
        return
    files = selection.files_among(words)
    with connect(options, files, Recording()) as collector:
        snippets = selection.select(words or ["*"], files, collector.snippets)
    if options.as_json:
        entries = [
            {
                "name": snippet.name,
                "module": snippet.module,
                "description": snippet.description,
                "contexts": snippet.contexts.split(",") if snippet.contexts else [],
                "param_default": snippet.param_default,
                "param_min": snippet.param_min,
                "param_max": snippet.param_max or None,
            }
            for snippet in snippets
        ]
        click.echo(json.dumps({"target": options.target.name, "snippets": entries}, indent=2))
        return
    rows = [["snippet", "module", "context", "param", "description"]] + [
        [
            s.name,
            s.module,
            s.contexts.split(",")[0],
            str(s.param_default),
            " ".join((s.description or "").split()),
        ]
        for s in snippets
    ]
    click.echo(printable("\n".join([f"target: {options.target.name}", *table(rows, (0, 1, 2, 4))])))
