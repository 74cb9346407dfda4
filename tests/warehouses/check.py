"""Repeats in PostgreSQL and Spark the comparisons with `decide` that `cargo test` makes in SQLite.

Usage: check.py FOLDER, where the tests in tests/product/sql have left their cases.
"""

import json
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from pyspark.errors import PySparkException
from pyspark.sql import SparkSession

from engines import Postgres, QueryError, postgres, spark


@dataclass
class Case:
    name: str
    table: str
    columns: list[list[str]]
    """Each header, with `number`, `date` or `name`."""
    rows: list[list[str]]
    queries: dict[str, str]
    decided: list[list[str]]

    def as_text(self) -> "Case":
        return replace(self, name=f"{self.name}, all text", columns=[[header, "name"] for header, _ in self.columns])


def quoted(text: str, quote: str) -> str:
    return quote + text.replace(quote, quote * 2) + quote


def in_postgres(server: Postgres, case: Case) -> list[list[str]]:
    types = {"number": "DOUBLE PRECISION", "date": "DATE", "name": "TEXT"}
    table = quoted(case.table, '"')
    columns = ", ".join(quoted(header, '"') + " " + types[kind] for header, kind in case.columns)
    rows = ", ".join("(" + ", ".join(quoted(cell, "'") if cell else "NULL" for cell in row) + ")" for row in case.rows)
    return server.run(
        f"CREATE TEMPORARY TABLE {table} ({columns}); INSERT INTO {table} VALUES {rows};\n{case.queries['postgres']}"
    )


def in_spark(session: SparkSession, case: Case) -> list[list[str]]:
    types = {"number": "DOUBLE", "date": "DATE", "name": "STRING"}
    schema = ", ".join(f"c{nth} {types[kind]}" for nth, (_, kind) in enumerate(case.columns))
    # From a file: rows that are given directly would be worked out by the optimiser, and not by generated code.
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "rows.tsv")
        path.write_text("\x1e".join("\t".join(row) for row in case.rows), encoding="utf-8")
        rows = session.read.csv(str(path), schema, sep="\t", lineSep="\x1e", quote="", mode="FAILFAST")
        rows.toDF(*(header for header, _ in case.columns)).createOrReplaceTempView(quoted(case.table, "`"))
        return [
            ["" if cell is None else str(cell) for cell in row] for row in session.sql(case.queries["spark"]).collect()
        ]


def agrees(engine: str, query: Callable[[Case], list[list[str]]], case: Case) -> bool:
    queried = query(case)
    is_same = sorted(queried) == sorted(case.decided)
    print(f"{engine}, {case.name}: {len(queried)} decisions {'agree' if is_same else 'DIFFER'}", flush=True)
    for side, rows, others in [("decide", case.decided, queried), (engine, queried, case.decided)]:
        for row in [] if is_same else [row for row in rows if row not in others][:10]:
            print(f"  only {side}: {row}")
    return is_same


def stops(engine: str, query: Callable[[Case], list[list[str]]], case: Case) -> bool:
    """The case has a cell that moves a date by half a day."""
    try:
        query(case)
        message = "it did NOT stop"
    except (QueryError, PySparkException) as error:
        message = str(error)
    is_stopped = "cannot move by a fraction" in message
    print(f"{engine}, {case.name}: {'stops at a fraction of a day' if is_stopped else message}", flush=True)
    return is_stopped


def passes(engine: str, query: Callable[[Case], list[list[str]]], cases: dict[str, Case]) -> bool:
    dates = cases["dates"]
    days = dates.columns.index(["n", "number"])
    halves = replace(dates, rows=[[*row[:days], "0.5", *row[days + 1 :]] for row in dates.rows])
    results = [agrees(engine, query, case) for case in [*cases.values(), cases["logic"].as_text(), dates.as_text()]]
    return all([*results, stops(engine, query, halves)])


def main() -> None:
    paths = sorted(Path(sys.argv[1]).glob("*.json"))
    if not paths:
        sys.exit(f"{sys.argv[1]} has no cases; run `cargo test` first")
    cases = {path.stem: Case(path.stem, **json.loads(path.read_bytes())) for path in paths}
    with postgres() as server:
        results = [passes("PostgreSQL", partial(in_postgres, server), cases)]
    with spark() as session:
        results.append(passes("Spark", partial(in_spark, session), cases))
    sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    main()
