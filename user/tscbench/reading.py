"""From a path to all that can be said of the file."""

from dataclasses import replace
from pathlib import Path

from tscbench.analysis import imported
from tscbench.analysis.summary import Summary, summarize
from tscbench.errors import TscbenchError
from tscbench.formats import any_file
from tscbench.logs import Log
from tscbench.result import Recording


def read(path: Path, column: str | None = None, all_samples: bool = False) -> Recording | Log:
    content = any_file.read(path, column, all_samples)
    if isinstance(content, Recording) and not content.has_samples:
        cut = content.last_line and f"it is cut short at line {content.last_line}"
        cause = "; ".join(content.failures) or cut or "no ensemble was finished"
        raise TscbenchError(f"{path} holds no measurement: {cause}; measure again")
    return content


def warnings_about(recording: Recording) -> list[str]:
    warnings = [f"a run failed: {failure}" for failure in recording.failures]
    if recording.last_line:
        warnings.append(f"the file is cut short at line {recording.last_line}")
    return warnings


def summary_of(content: Recording | Log) -> Summary:
    if isinstance(content, Log):
        return imported.summarize(content)
    return replace(summarize(content), warnings=warnings_about(content))


def results_in(path: Path, column: str | None = None, all_samples: bool = False) -> Summary:
    """Refuses a table that has no evident column of samples."""
    summary = summary_of(read(path, column, all_samples))
    if not summary.results:
        raise TscbenchError(f"{path}: {summary.warnings[-1]}")
    return summary
