import click

from tscbench.errors import TscbenchError
from tscbench.targets import modules


@click.group(epilog="Example: sudo tscbench module load")
def module() -> None:
    """Put the module into the running kernel, or take it out."""


@module.command(epilog="Example: sudo tscbench module load")
def load() -> None:
    """Build the module for the running kernel, if need be, and load it."""
    if modules.is_loaded():
        click.echo("the module is loaded already", err=True)
    else:
        modules.load(modules.build_for_running_kernel())


@module.command(epilog="Example: sudo tscbench module unload")
def unload() -> None:
    """Unload the module, unless a snippet's module or an open debugfs file holds it."""
    if not modules.is_loaded():
        raise TscbenchError("the module is not loaded")
    modules.require_permission()
    modules.unload(modules.NAME)
