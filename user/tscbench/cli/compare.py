import click

from tscbench.amount import Amount
from tscbench.cli.options import column_option, gate_option, json_option, threshold_option
from tscbench.cli.printing import emit, exit_code
from tscbench.cli.sides import read_side


@click.command(epilog="Example: tscbench compare before.jsonl after.jsonl --fail-above 2%")
@click.argument("words", nargs=-1, required=True, metavar="BEFORE AFTER [OTHER]...")
@gate_option
@threshold_option
@column_option
@json_option
def compare(
    words: tuple[str, ...],
    limit: Amount | None,
    threshold: Amount | None,
    column: str | None,
    as_json: bool,
) -> int:
    """Judge each result of AFTER against BEFORE: faster, slower, same or inconclusive.

    Each argument is one side: a file, or several runs of the same thing as a folder,
    a quoted glob or a list with commas. A lone file must be from 'run --compare'.
    """
    from tscbench.analysis.comparison import across_files, within_run
    from tscbench.analysis.gate import with_gate
    from tscbench.render import comparison, comparison_json

    sides = [read_side(word, column) for word in words]
    if len(sides) > 1:
        found = across_files(sides, threshold)
    elif (
        len(sides[0].files) > 1 or not (found := within_run(sides[0].summaries[0], threshold)).pairs
    ):
        raise click.UsageError(
            f"there is nothing to compare {words[0]} with; give BEFORE and AFTER"
        )
    found = with_gate(found, limit)
    warnings = [
        f"{file}: {warning}"
        for side in sides
        for file, summary in zip(side.files, side.summaries, strict=True)
        for warning in summary.warnings
    ]
    emit(
        comparison_json.as_json(found) if as_json else comparison.as_text(found),
        warnings + comparison.warnings(found),
    )
    return exit_code(found)
