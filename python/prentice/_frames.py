"""Frames of pandas and Polars, to the native module's columns and back."""

import datetime
import decimal
import sys
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, TypeAlias, TypeGuard

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from prentice import _native
from prentice._values import plain

if TYPE_CHECKING:
    import polars as pl

DataFrame: TypeAlias = "pd.DataFrame | pl.DataFrame"
Columns: TypeAlias = Mapping[str, list[Any]]

_MOST_EXACT = 10**15
"""A float is read to 15 digits, so whole numbers from here on take another way."""


def is_polars(frame: object) -> "TypeGuard[pl.DataFrame]":
    return "polars" in sys.modules and isinstance(frame, sys.modules["polars"].DataFrame)


def columns_of(frame: object, key: str | None = None) -> list[tuple[str, Any]]:
    """Each header with its series. The index of a pandas frame is among them if it is the key."""
    if is_polars(frame):
        return [(series.name, series) for series in frame.get_columns()]
    if not isinstance(frame, pd.DataFrame):
        raise TypeError(f"expected a DataFrame of pandas or Polars, not {type(frame).__name__}")
    columns = [(str(header), series) for header, series in frame.items()]
    if key is not None and key == frame.index.name and key not in frame.columns:
        columns.insert(0, (key, frame.index.to_series()))
    return columns


def native_frame(rows: int, columns: Iterable[tuple[str, Any]]) -> _native.Frame:
    frame = _native.Frame(rows)
    for header, column in columns:
        if isinstance(column, np.ndarray | pd.Series):
            _add_pandas(frame, header, pd.Series(column, copy=False))
        else:
            _add_polars(frame, header, column)
    return frame


def _add_pandas(frame: _native.Frame, header: str, series: "pd.Series[Any]") -> None:
    if pd.api.types.is_complex_dtype(series):
        raise ValueError(f"Complex data not supported, in the column {header!r}")
    if series.dtype.kind in "iuf":
        is_short = series.dtype.kind == "f" and getattr(series.dtype, "itemsize", 8) <= 4
        numbers = series.to_numpy(dtype=np.float32 if is_short else np.float64, na_value=np.nan)
        if _add_numbers(frame, header, numbers, is_whole=series.dtype.kind != "f"):
            return
    try:
        codes, values = series.factorize()
    except TypeError:  # a list or a dict has no hash
        codes, values = series.map(_cell).factorize()
    _add_coded(frame, header, values.tolist(), codes, are_categories=isinstance(series.dtype, pd.CategoricalDtype))


def _add_polars(frame: _native.Frame, header: str, series: "pl.Series") -> None:
    import polars as pl

    if series.dtype.is_float() or series.dtype.is_integer():
        numbers = series if series.dtype == pl.Float32 else series.cast(pl.Float64)
        if _add_numbers(frame, header, numbers.to_numpy(), is_whole=series.dtype.is_integer()):
            return
    if series.dtype.is_nested() or series.dtype in (pl.Object, pl.Null):
        _add_pandas(frame, header, pd.Series(series.to_list(), dtype=object))
        return
    values = series.drop_nulls().unique(maintain_order=True)
    numbered = values.to_frame("value").with_row_index("code")
    codes = series.to_frame("value").join(numbered, on="value", how="left", maintain_order="left")["code"]
    _add_coded(frame, header, values.to_list(), codes.cast(pl.Int32).fill_null(-1).to_numpy(), are_categories=False)


def _add_numbers(frame: _native.Frame, header: str, numbers: NDArray[Any], *, is_whole: bool) -> bool:
    """False if floats would not hold them exactly."""
    if is_whole and (np.abs(numbers) >= _MOST_EXACT).any():
        return False
    add = frame.add_short_floats if numbers.dtype == np.float32 else frame.add_floats
    add(header, np.require(numbers, requirements=["C", "A"]))
    return True


def _add_coded(frame: _native.Frame, header: str, values: list[Any], codes: NDArray[Any], are_categories: bool) -> None:
    cells = [_cell(value) for value in values]
    if are_categories:  # a category is a name, even if it looks like a number
        cells = [str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell) for cell in cells]
    frame.add_coded(header, cells, codes.astype(np.int32))


def _cell(value: object) -> object:
    """What Prentice has no kind of value for is a name."""
    cell = plain(value)
    return cell if isinstance(cell, str | int | float | decimal.Decimal | datetime.date | None) else str(cell)


def to_pandas(columns: Columns) -> pd.DataFrame:
    types = {int: "Int64", float: "float64", bool: "boolean", str: "string", datetime.date: "datetime64[s]"}
    series = {}
    for header, cells in columns.items():
        kind, cells = _of_one_type(cells)
        dtype: Any = "datetime64[us, UTC]" if kind is datetime.datetime else types.get(kind, object)
        series[header] = pd.Series(cells, dtype=dtype)
    return pd.DataFrame(series)


def to_polars(columns: Columns) -> "pl.DataFrame":
    import polars as pl

    series = []
    for header, cells in columns.items():
        kind, cells = _of_one_type(cells)
        if kind is list:
            series.append(pl.Series(header, [cell and [str(item) for item in cell] for cell in cells], pl.List(str)))
        else:
            series.append(pl.Series(header, cells, pl.Object if kind is object else kind))
    return pl.DataFrame(series)


def _of_one_type(cells: list[Any]) -> tuple[Any, list[Any]]:
    """The type that all the cells fit, which may be `object`, and the cells as that."""
    given = [cell for cell in cells if cell is not None]
    kinds = {type(cell) for cell in given}

    def each(convert: Any) -> list[Any]:
        return [None if cell is None else convert(cell) for cell in cells]

    if given and kinds <= {str} and all(cell in ("true", "false") for cell in given):
        return bool, each(lambda cell: cell == "true")
    if kinds == {int}:
        return (int if all(abs(cell) < 2**63 for cell in given) else object), cells
    if kinds and kinds <= {int, float, decimal.Decimal}:
        return float, each(float)
    if kinds == {datetime.datetime}:
        return datetime.datetime, each(lambda cell: cell.astimezone(datetime.UTC))
    if len(kinds) > 1 or dict in kinds:
        return object, cells
    return (kinds.pop() if kinds else str), cells
