"""What a command found."""

from __future__ import annotations

import html
from dataclasses import dataclass
from typing import Any

SHOWN_COLUMNS = {
    "case": "case",
    "direction": "direction",
    "dtype": "type",
    "backend": "backend",
    "status": "status",
    "median_us": "median µs",
    "gflops": "GFLOP/s",
    "speedup": "speedup",
    "verdict": "verdict",
    "tuning": "tuning",
    "detail": "detail",
}
MOST_ROWS_SHOWN = 100


@dataclass(frozen=True, repr=False)
class Results:
    rows: list[dict[str, Any]]
    """By the CSV's column names. A number that does not apply is None."""
    exit_code: int
    text: str
    """What the command prints."""

    @property
    def ok(self) -> bool:
        """Whether the command exited with 0. A run in which nothing ran is not ok."""
        return self.exit_code == 0

    @property
    def summary(self) -> str:
        """What follows the table: the failures explained, and the totals."""
        return self.text.partition("\n\n")[2] or self.text

    @property
    def winners(self) -> list[dict[str, Any]]:
        """After `backend="mine:kt={4,8}"`, the fastest row of each case where one is clear."""
        return [row for row in self.rows if row["tuning"] == "winner"]

    def assert_ok(self) -> None:
        __tracebackhide__ = True  # for pytest
        if not self.ok:
            raise AssertionError(self.summary.strip())

    def to_pandas(self) -> Any:
        import pandas

        frame = pandas.DataFrame(self.rows)
        # Only a column of numbers can be None throughout.
        return frame.astype({name: float for name in frame if frame[name].isna().all()})

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        return self.text.rstrip()

    def _repr_html_(self) -> str:
        rows = self.rows
        if len(rows) > MOST_ROWS_SHOWN:
            rows = sorted(rows, key=rank)[:MOST_ROWS_SHOWN]
        columns = [name for name in SHOWN_COLUMNS if any(row[name] for row in rows)]
        head = "".join(f"<th>{SHOWN_COLUMNS[name]}</th>" for name in columns)
        body = "".join(f"<tr>{''.join(cell(row[name]) for name in columns)}</tr>" for row in rows)
        left_out = len(self.rows) - len(rows)
        more = f"<p>And {left_out} more rows.</p>" if left_out else ""
        return f"<table><tr>{head}</tr>{body}</table>{more}<pre>{html.escape(self.summary)}</pre>"


def rank(row: dict[str, Any]) -> int:
    """Failures come first, and declined cases last."""
    if row["status"] in ("unsupported", "unavailable"):
        return 2
    return int(row["status"] == "pass" and row["verdict"] not in ("slower", "lost"))


def cell(value: object) -> str:
    if isinstance(value, (int, float)):
        return f"<td>{value:,.{0 if value >= 1000 else 2}f}</td>"
    return f'<td style="text-align: left">{html.escape(str(value or ""))}</td>'
