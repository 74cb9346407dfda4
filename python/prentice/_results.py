"""What calls give back, and how it shows at a prompt and in a notebook."""

from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from typing import TYPE_CHECKING, Any

import pandas as pd

from prentice import _frames, _native

if TYPE_CHECKING:
    import polars as pl

_ROWS_SHOWN = 100


class Reply:
    """The result of one statement: rows, and notes on what happened. A query that holds is true."""

    def __init__(self, native: _native.Reply) -> None:
        self._native = native

    @property
    def columns(self) -> list[str]:
        return self._native.columns

    @property
    def notes(self) -> list[str]:
        """What happened, in whole sentences."""
        return self._native.notes

    @property
    def summary(self) -> dict[str, Any]:
        """Figures about the result as a whole."""
        return self._native.summary

    def __len__(self) -> int:
        return len(self._native)

    def __getitem__(self, column: str) -> list[Any]:
        """A column's cells. Numbers are exact: `int` or `Decimal`."""
        if column not in self.columns:
            raise KeyError(column)
        return self._native.cells(column)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        """Each row, by its columns."""
        columns = self._by_column()
        return ({header: cells[row] for header, cells in columns.items()} for row in range(len(self)))

    def to_pandas(self) -> pd.DataFrame:
        return _frames.to_pandas(self._by_column())

    def to_polars(self) -> "pl.DataFrame":
        return _frames.to_polars(self._by_column())

    def __str__(self) -> str:
        """All of it, as the prompt prints it."""
        return str(self._native).rstrip("\n")

    def __repr__(self) -> str:
        return "\n".join([str(self._native.head(_ROWS_SHOWN)).rstrip("\n"), *self._cut_short()])

    def _repr_html_(self) -> str:
        head, notes = self._native.head(_ROWS_SHOWN), [*self._cut_short(), *self.notes]
        if head.is_outline:
            body = "".join(map(_outline_line, head.cells("depth"), head.texts("text")))
        elif head.shown_columns and len(head):
            body = _table({column: head.texts(column) for column in head.shown_columns})
        else:
            return _preformatted(repr(self))
        return f"<div>{body}{''.join(f'<p>{escape(note)}</p>' for note in notes)}</div>"

    def _first_section(self) -> "Reply":
        """An outline, up to its second heading."""
        return Reply(self._native.head([*self["depth"], 0].index(0, 1)))

    def _by_column(self) -> dict[str, list[Any]]:
        return {column: self._native.cells(column) for column in self.columns}

    def _cut_short(self) -> list[str]:
        return [f"{_ROWS_SHOWN} of {len(self):,} rows shown."] if len(self) > _ROWS_SHOWN else []


@dataclass(frozen=True)
class Decision:
    """The outcome of one case."""

    value: Any
    """`None` if it is unknown, or no rule applies."""
    confidence: str
    rule: str | None
    needs: list[str]
    """The features whose values an unknown decision depends on."""
    leaning: Any
    """For an unknown decision, what the other rules give."""
    reasons: list[str]
    """The lines of its explanation, each indented by its depth."""

    def __str__(self) -> str:
        return "\n".join(self.reasons)

    def _repr_html_(self) -> str:
        return _preformatted(str(self))


def _table(columns: dict[str, list[str]]) -> str:
    def row(tag: str, cells: Any) -> str:
        return "<tr>" + "".join(f'<{tag} style="text-align: left">{escape(cell)}</{tag}>' for cell in cells) + "</tr>"

    body = "".join(row("td", cells) for cells in zip(*columns.values(), strict=True))
    return f"<table><thead>{row('th', columns)}</thead><tbody>{body}</tbody></table>"


def _outline_line(depth: int, text: str) -> str:
    return f'<div style="margin-left: {1.5 * depth}em">{escape(text)}</div>'


def _preformatted(text: str) -> str:
    return f"<pre>{escape(text)}</pre>"
