"""Prints the man page, which is made of the commands' own help."""

import inspect
from collections.abc import Iterator
from importlib.metadata import version

import click

from tscbench.cli.main import tscbench

_EXIT_CODES = {
    0: "Done.",
    1: "An error.",
    2: "Wrong usage.",
    3: "A gate failed.",
    4: "A gate could not decide.",
    130: "Interrupted.",
}


def _roff(text: str) -> str:
    return "\\&" + " ".join(text.split()).replace("\\", "\\e").replace("-", "\\-")


def _command(context: click.Context) -> Iterator[str]:
    command = context.command
    yield f".SS {_roff(' '.join([context.command_path, *command.collect_usage_pieces(context)]))}"
    yield "\n.PP\n".join(map(_roff, inspect.cleandoc(command.help or "").split("\n\n")))
    for option in command.params:
        if record := option.get_help_record(context):
            yield f".TP\n.B {_roff(record[0])}\n{_roff(record[1])}"
    yield f".PP\n{_roff(command.epilog or '')}"
    if isinstance(command, click.Group):
        for name in command.list_commands(context):
            if part := command.get_command(context, name):
                yield from _command(click.Context(part, context, name))


def page() -> Iterator[str]:
    yield f'.TH TSCBENCH 1 "" "tscbench {version("tscbench")}"\n.ad l\n.nh'
    yield ".SH NAME\ntscbench \\- measure Linux code in cycles, with honest error bars"
    yield ".SH COMMANDS"
    yield from _command(click.Context(tscbench, info_name="tscbench"))
    yield ".SH EXIT STATUS"
    yield from (f".TP\n{code}\n{meaning}" for code, meaning in _EXIT_CODES.items())
    yield ".SH FILES\n.TP\n~/.cache/tscbench\nKernels and built modules. It is safe to delete."
    yield ".TP\n/run/tscbench/tune.json\nThe settings from before tune."


if __name__ == "__main__":
    print(*page(), sep="\n")
