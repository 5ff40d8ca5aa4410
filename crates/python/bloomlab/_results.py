"""What a call found."""

from __future__ import annotations

import base64
import html
import json
from functools import cached_property
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas

    from ._native import Answer


class Results:
    """Rows and their conclusion. Printed, it is the command's table; a notebook adds the chart."""

    __module__ = "bloomlab"

    rows: list[dict[str, Any]]
    """One dict for each row, with the columns of `--format json`."""

    columns: list[str]
    """The names of the columns, which there are even without rows."""

    notes: list[str]
    """How the input was taken, what was skipped, and what a gate caught."""

    passed: bool
    """False where the command exits with status 1: `fail_on` or `compare` found something."""

    def __init__(self, answer: Answer, notes: list[str]) -> None:
        self._answer = answer
        self.rows = json.loads(answer.json())
        self.columns = answer.columns()
        self.notes = notes + answer.notes()
        self.passed = False

    @cached_property
    def conclusion(self) -> str:
        """What the rows come to, in a few sentences."""
        return self._answer.conclusion()

    @cached_property
    def text(self) -> str:
        """All that the command prints as `--format table`."""
        return self._answer.text()

    @cached_property
    def charts(self) -> list[str]:
        """The charts of the report, as SVG. `theory`, `compare` and a dry run have none."""
        return self._answer.charts()

    def to_pandas(self) -> pandas.DataFrame:
        """The rows as a DataFrame. It needs pandas."""
        import pandas

        return pandas.DataFrame(self.rows, columns=self.columns)

    def __repr__(self) -> str:
        return "\n".join([self.text, *self.notes]).rstrip()

    def _repr_html_(self) -> str:
        # The text usually opens with the conclusion, wrapped.
        opening, _, rest = repr(self).partition("\n\n")
        details = rest if opening.split() == self.conclusion.split() else repr(self)
        parts = [
            f"<p><strong>{html.escape(it)}</strong></p>" for it in self.conclusion.splitlines()
        ]
        # Unlike inline SVG, an image survives in a notebook that its reader has not trusted.
        for chart in self.charts[:1]:
            source = "data:image/svg+xml;base64," + base64.b64encode(chart.encode()).decode()
            parts.append(
                f'<img src="{source}" alt="The chart of these results" style="max-width: 100%">'
            )
        parts.append(f"<pre>{html.escape(details)}</pre>")
        # A notebook would take users' text between dollar signs for mathematics.
        return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'

    def __getstate__(self) -> dict[str, Any]:
        """Results can be pickled, so that a pool of processes can return them."""
        names = ("rows", "columns", "notes", "passed", "conclusion", "text", "charts")
        return {name: getattr(self, name) for name in names}
