"""Single values, in the plain types that the native module takes."""

import datetime
import decimal
import os
from typing import TypeAlias

import numpy as np
import pandas as pd


class Text(str):
    """Free text. Any other string is a name."""


Value: TypeAlias = str | int | float | bool | decimal.Decimal | datetime.date | np.generic | os.PathLike[str]


def plain(value: object) -> object:
    """`None` for any kind of blank. A duration is a number of hours, as in a spreadsheet."""
    if isinstance(value, str):
        return value
    if pd.api.types.is_scalar(value) and pd.isna(np.array([value], dtype=object))[0]:
        return None
    if isinstance(value, np.datetime64):
        return pd.Timestamp(value) if np.datetime_data(value.dtype)[0] != "D" else value.item()
    if isinstance(value, np.timedelta64 | datetime.timedelta):
        return pd.Timedelta(value) / pd.Timedelta(hours=1)
    if isinstance(value, np.floating):
        return float(str(value))  # a float32 of 0.1 is 0.1, and not 0.10000000149
    if isinstance(value, np.generic):
        return value.item()
    return Text(os.fspath(value)) if isinstance(value, os.PathLike) else value
