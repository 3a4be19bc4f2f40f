"""What each part of the Python package may import, and what each --help must have."""

import ast
import shlex
import subprocess
import sys

import click
import pytest

from support.project import ROOT
from tscbench.cli.main import tscbench
from tscbench.targets import native

PACKAGE = ROOT / "user/tscbench"
RECORDS = {"amount", "errors", "logs", "result", "words"}
MAY_IMPORT = {name: {"errors"} for name in RECORDS} | {
    "targets": RECORDS,
    "formats": RECORDS,
    "machine": RECORDS,
    "analysis": RECORDS | {"machine"},
    "render": RECORDS | {"machine", "analysis"},
    "reading": RECORDS | {"formats", "analysis"},
    "api": {"reading", "analysis"},
    "cli": RECORDS | {"targets", "formats", "machine", "analysis", "render", "reading"},
    "__init__": {"api", "errors"},
    "__main__": {"cli"},
}
INPUT_AND_OUTPUT = {"click", "io", "os", "pathlib", "shutil", "subprocess", "sys", "tempfile"}
SOURCES = sorted(path.relative_to(PACKAGE) for path in PACKAGE.rglob("*.py"))


def nodes(source):
    return ast.walk(ast.parse((PACKAGE / source).read_text()))


def imports(source):
    """Those inside functions too, as tuples of names."""
    for node in nodes(source):
        if isinstance(node, ast.Import):
            yield from (tuple(alias.name.split(".")) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{source} has a relative import"
            yield from ((*node.module.split("."), alias.name) for alias in node.names)


@pytest.mark.parametrize("part", sorted({path.parts[0].removesuffix(".py") for path in SOURCES}))
def test_imports_go_one_way(part):
    for source in (path for path in SOURCES if path.parts[0].removesuffix(".py") == part):
        ours = {name[1] for name in imports(source) if name[0] == "tscbench"}
        assert ours - {part} <= MAY_IMPORT[part], source


def test_the_analysis_does_no_input_or_output():
    for source in (path for path in SOURCES if path.parts[0] == "analysis"):
        assert not {name[0] for name in imports(source)} & INPUT_AND_OUTPUT, source
        assert not {getattr(node, "id", "") for node in nodes(source)} & {"open", "print"}, source


def test_the_command_starts_without_the_heavy_libraries():
    program = "import sys, tscbench.cli.main; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"matplotlib", "numpy", "rich", "scipy"} & set(loaded)


def contexts(context):
    yield context
    for name, command in getattr(context.command, "commands", {}).items():
        yield from contexts(click.Context(command, context, name))


@pytest.mark.parametrize(
    "context",
    list(contexts(click.Context(tscbench, info_name="tscbench"))),
    ids=lambda context: context.command_path,
)
def test_every_help_has_an_example_that_parses(context):
    example = " ".join(context.get_help().partition("Example: ")[2].split())
    assert context.command_path in example
    _, *words = shlex.split(example[example.index("tscbench") :].rstrip(")"))
    command = tscbench
    while isinstance(command, click.Group):
        command = command.commands[words.pop(0)]
    command.make_context("example", words)


def test_the_collectors_help_has_an_example():
    assert b"example: tscbench-collect run" in subprocess.check_output([native.collector(), "-h"])
