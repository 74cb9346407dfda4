"""Repeats in PostgreSQL, DuckDB and Spark the comparisons with `decide` that `cargo test` makes in SQLite.

Usage: check.py FOLDER, where the tests in tests/product/sql have left their cases.
"""

import json
import sys
import tempfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import duckdb
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession

from engines import Postgres, QueryError, postgres, spark


@dataclass
class Case:
    name: str
    table: str
    columns: list[list[str]]
    """Each header, with `number`, `date`, `name` or `truth`."""
    rows: list[list[str]]
    queries: dict[str, str]
    decided: list[list[str]]

    def as_text(self) -> "Case":
        return replace(self, name=f"{self.name}, all text", columns=[[header, "name"] for header, _ in self.columns])

    def with_column(self, header: str, kind: str, spell: Callable[[str], str], renamed: str = "") -> "Case":
        at = [name for name, _ in self.columns].index(header)
        return replace(
            self,
            name=f"{self.name}, {renamed or header} as {kind}",
            columns=[*self.columns[:at], [renamed or header, kind], *self.columns[at + 1 :]],
            rows=[[*row[:at], spell(row[at]), *row[at + 1 :]] for row in self.rows],
        )


def quoted(text: str, quote: str) -> str:
    return quote + text.replace(quote, quote * 2) + quote


def loading(case: Case, text: str) -> str:
    """The statements that make the case's table. `text` is the type for names."""
    types = {"number": "DOUBLE PRECISION", "date": "DATE", "name": text, "truth": "BOOLEAN"}
    table = quoted(case.table, '"')
    columns = ", ".join(quoted(header, '"') + " " + types[kind] for header, kind in case.columns)
    rows = ", ".join("(" + ", ".join(quoted(cell, "'") if cell else "NULL" for cell in row) + ")" for row in case.rows)
    return f"CREATE TEMPORARY TABLE {table} ({columns}); INSERT INTO {table} VALUES {rows};\n"


def shown(rows: Iterable[Iterable[object]]) -> list[list[str]]:
    return [["" if cell is None else str(cell) for cell in row] for row in rows]


def in_postgres(server: Postgres, case: Case) -> list[list[str]]:
    return server.run(loading(case, "TEXT") + case.queries["postgres"])


def in_duckdb(case: Case) -> list[list[str]]:
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as database:
        database.execute("SET TimeZone = 'Asia/Kolkata';" + loading(case, "TEXT COLLATE NOCASE"))
        return shown(database.execute(case.queries["duckdb"]).fetchall())


def in_spark(session: SparkSession, case: Case) -> list[list[str]]:
    types = {"number": "DOUBLE", "date": "DATE", "name": "STRING", "truth": "BOOLEAN"}
    schema = ", ".join(f"c{nth} {types[kind]}" for nth, (_, kind) in enumerate(case.columns))
    # From a file: rows that are given directly would be worked out by the optimiser, and not by generated code.
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "rows.txt")
        path.write_text("\x1e".join("\x1f".join(row) for row in case.rows), encoding="utf-8")
        rows = session.read.csv(str(path), schema, sep="\x1f", lineSep="\x1e", quote="", mode="FAILFAST")
        rows.toDF(*(header for header, _ in case.columns)).createOrReplaceTempView(quoted(case.table, "`"))
        return shown(session.sql(case.queries["spark"]).collect())


def agrees(engine: str, query: Callable[[Case], list[list[str]]], case: Case) -> bool:
    queried = query(case)
    is_same = sorted(queried) == sorted(case.decided)
    print(f"{engine}, {case.name}: {len(queried)} decisions {'agree' if is_same else 'DIFFER'}", flush=True)
    for side, rows, others in [("decide", case.decided, queried), (engine, queried, case.decided)]:
        for row in [] if is_same else [row for row in rows if row not in others][:10]:
            print(f"  only {side}: {row}")
    return is_same


def stops(engine: str, query: Callable[[Case], list[list[str]]], case: Case, cause: str) -> bool:
    try:
        query(case)
        message = "it did NOT stop"
    except (QueryError, PySparkException, duckdb.Error) as error:
        message = str(error)
    print(f"{engine}, {case.name}: {f'stops, as {cause}' if cause in message else message}", flush=True)
    return cause in message


def passes(engine: str, query: Callable[[Case], list[list[str]]], cases: dict[str, Case]) -> bool:
    def truth(cell: str) -> str:
        return str(cell.lower().startswith("t")).lower()

    dates, cells = cases["dates"], cases["cells"]
    floats = {"20.000": "20000", "1.200,5": "1200.5", "20,5": "20.5", "n/a": "", "KEINE": "NaN", " 19\t": "19"}
    variants = [
        cases["logic"].as_text(),
        dates.as_text(),
        cells.with_column("owner", "truth", truth).with_column("flag", "truth", truth),
        cells.with_column("pay", "number", lambda cell: floats.get(cell, cell)),
        cells.with_column("outcome", "number", lambda _: ""),
        cells.with_column("outcome", "name", str, renamed="other"),
    ]
    unreadable = [
        (dates.with_column("n", "number", lambda _: "0.5"), "a date cannot move by a fraction"),
        (dates.with_column("born", "name", lambda _: "01/02/2024"), "born is not a date"),
        (cells.with_column("pay", "name", lambda _: "20.5"), "pay is not a number"),
        (cells.with_column("area", "truth", truth), "area is not one of"),
    ]
    results = [agrees(engine, query, case) for case in [*cases.values(), *variants]]
    return all([*results, *(stops(engine, query, case, cause) for case, cause in unreadable)])


def main() -> None:
    paths = sorted(Path(sys.argv[1]).glob("*.json"))
    if not paths:
        sys.exit(f"{sys.argv[1]} has no cases; run `cargo test` first")
    cases = {path.stem: Case(path.stem, **json.loads(path.read_bytes())) for path in paths}
    results = [passes("DuckDB", in_duckdb, cases)]
    with postgres() as server:
        results.append(passes("PostgreSQL", partial(in_postgres, server), cases))
    with spark() as session:
        results.append(passes("Spark", partial(in_spark, session), cases))
    sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    main()
