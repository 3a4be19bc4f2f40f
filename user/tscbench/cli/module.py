import click

from tscbench.errors import TscbenchError
from tscbench.targets import build, kernels, modules, native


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


@module.command(epilog="Example: make -C KDIR M=$PWD $(tscbench module flags)")
@click.option("--kernel", metavar="KERNEL", help="As for --target vm. Default: the running one.")
def flags(kernel: str | None) -> None:
    """Print what kbuild needs for a module that has snippets."""
    built = build.module(kernels.find(kernel) if kernel else kernels.running())
    click.echo(f"KCPPFLAGS=-I{native.INCLUDE} KBUILD_EXTRA_SYMBOLS={built.parent}/Module.symvers")
