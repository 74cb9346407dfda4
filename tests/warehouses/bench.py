"""Rows per second of `decide` and of the compiled query in Spark, on the same generated rows.

Usage: bench.py PRENTICE [MILLIONS ...], with a release build. Both read CSV files of a million rows each and
write their decisions as CSV; Spark also does so with Parquet. A checksum then compares all the decisions.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from pyspark.sql import DataFrame, SparkSession

from engines import spark

EXAMPLE = Path(__file__).resolve().parents[2] / "kb" / "eligibility"
PART = 1_000_000
SCHEMA = (
    "id STRING, age INT, income INT, savings INT, children INT, disability STRING, tenure STRING, district STRING, "
    "gender STRING, outcome STRING"
)


def applicants(session: SparkSession, parts: int) -> DataFrame:
    """Like those of the example, with one cell in fifty blank."""

    def number(column: str, values: int) -> str:
        return f"PMOD(HASH(id, '{column}'), {values})"

    def name(column: str, *names: str) -> str:
        return f"ELT({number(column, len(names))} + 1, {', '.join(map(repr, names))})"

    cells = {
        "age": f"18 + {number('age', 65)}",
        "income": f"4000 + 50 * {number('income', 900)}",
        "savings": f"100 * {number('savings', 180)}",
        "children": number("children", 4),
        "disability": name("disability", "yes", "no", "no", "no", "no"),
        "tenure": name("tenure", "owner", "private_tenant", "social_tenant"),
        "district": name("district", "north", "east", "south", "west"),
        "gender": name("gender", "female", "male"),
    }
    columns = [f"IF({number(f'blank {column}', 50)} = 0, NULL, {cell}) AS {column}" for column, cell in cells.items()]
    rows = session.range(0, parts * PART, numPartitions=parts)
    return rows.selectExpr("'n' || id AS id", *columns, "CAST(NULL AS STRING) AS outcome")


def prentice(program: str, statements: str) -> tuple[float, float]:
    """Seconds, and the most memory in GB."""
    start = time.perf_counter()
    child = subprocess.Popen([program, "--memory", "run", "-e", statements], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"Prentice failed on: {statements}")
    return time.perf_counter() - start, usage.ru_maxrss / 2**20


def report(what: str, parts: int, seconds: float, remark: str = "") -> None:
    print(f"{parts:3}M rows  {what:28} {seconds:7.1f} s {parts * PART / seconds:12,.0f} rows/s  {remark}", flush=True)


def measure(program: str, session: SparkSession, folder: Path, parts: int) -> None:
    work = folder / str(parts)
    applicants(session, parts).write.csv(f"{work}/csv", header=True)
    applicants(session, parts).write.parquet(f"{work}/parquet")

    (work / "decided").mkdir()
    runs = [
        prentice(
            program,
            f'load "{folder}/taught.kb". export "{work}/decided/{part.name}" from decide outcome for "{part}".',
        )
        for part in sorted(work.glob("csv/*.csv"))
    ]
    report("Prentice, CSV", parts, sum(run[0] for run in runs), f"peak {max(run[1] for run in runs):.2f} GB")

    decided = session.read.csv(f"{work}/decided", header=True).select("object", "value", "confidence")
    for form in ["csv", "parquet"]:
        start = time.perf_counter()
        session.read.load(f"{work}/{form}", form, SCHEMA, header=True).createOrReplaceTempView("applicant")
        session.sql((folder / "rules.sql").read_text()).write.save(f"{work}/queried-{form}", form, header=True)
        seconds = time.perf_counter() - start
        queried = session.read.load(f"{work}/queried-{form}", form, header=True)
        count, checksum = digest(queried)
        if (count, checksum) != digest(decided) or count != parts * PART:
            sys.exit("Spark and Prentice decided differently")
        report(f"Spark, {form}", parts, seconds, "the same decisions")


def digest(decisions: DataFrame) -> tuple[int, int]:
    """How many rows, and a checksum of them in any order."""
    [(count, checksum)] = decisions.selectExpr("COUNT(*)", "BIT_XOR(XXHASH64(object, value, confidence))").collect()
    return count, checksum


def main() -> None:
    program, sizes = sys.argv[1], [int(millions) for millions in sys.argv[2:]] or [1, 10]
    with tempfile.TemporaryDirectory() as folder, spark() as session:
        session.conf.set("spark.sql.codegen.hugeMethodLimit", 8000)  # as in docs/warehouse.md
        prentice(
            program,
            f'import "{EXAMPLE}/last-year.csv" as applicant key id. load "{EXAMPLE}/statute.kb". learn outcome.'
            f'dump "{folder}/taught.kb". compile outcome to "{folder}/rules.sql" dialect spark.',
        )
        for parts in sizes:
            measure(program, session, Path(folder), parts)


if __name__ == "__main__":
    main()
