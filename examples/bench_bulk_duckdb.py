"""Times deciding a file, from CSV to CSV, beside DuckDB on the same rows.

    pip install duckdb
    cargo build --release
    python examples/bench_bulk_duckdb.py target/release/prentice [ROWS]

DuckDB runs the rules as one CASE that is written by hand, where there is one, and otherwise as Prentice
compiles them. Each time is the best of three, from the clock and from the processor. It needs GNU time.
"""

import csv
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import duckdb

RUNS = 3
EXAMPLE = Path(__file__).resolve().parents[1] / "kb" / "eligibility"
PAST = f'import "{EXAMPLE}/last-year.csv" as applicant key id.'
OTHERWISE = "outcome(?a, refused) :- applicant(?a)."

WORKLOADS = {
    "thresholds": (
        f"""outcome(?a, refused) :- savings(?a, ?s), ?s > 16000.
        outcome(?a, granted) :- income(?a, ?i), ?i <= 21000.
        outcome(?a, granted) :- children(?a, ?c), ?c > 1, income(?a, ?i), ?i <= 32000. {OTHERWISE}""",
        """WHEN savings > 16000 THEN 'refused' WHEN income <= 21000 THEN 'granted'
        WHEN children > 1 AND income <= 32000 THEN 'granted' ELSE 'refused'""",
    ),
    "a calculation": (
        f"outcome(?a, granted) :- income(?a, ?i), savings(?a, ?s), ?i + ?s / 4 < 24000. {OTHERWISE}",
        "WHEN income + savings / 4 < 24000 THEN 'granted' ELSE 'refused'",
    ),
    "learned, with blanks": (f'load "{EXAMPLE}/statute.kb". learn outcome.', None),
}


def write_applicants(path: Path, rows: int, blanks: float) -> None:
    rng = random.Random(1)
    columns: dict[str, list[object]] = {
        "age": [*range(18, 83)],
        "income": [*range(4000, 49000, 50)],
        "savings": [*range(0, 18000, 100)],
        "children": [*range(4)],
        "disability": ["yes", "no", "no", "no", "no"],
        "tenure": ["owner", "private_tenant", "social_tenant"],
        "district": ["north", "east", "south", "west"],
        "gender": ["female", "male"],
    }
    with path.open("w", newline="") as file:
        out = csv.writer(file, lineterminator="\n")
        out.writerow(["id", *columns])
        for start in range(0, rows, 10_000):
            count = min(10_000, rows - start)
            cells = [rng.choices(values, k=count) for values in columns.values()]
            for column in cells:
                for row in rng.sample(range(count), int(count * blanks)):
                    column[row] = ""
            out.writerows(zip((f"n{start + row}" for row in range(count)), *cells, strict=True))


def prentice(program: str, statements: str) -> tuple[float, float, float]:
    """Seconds on the clock and of the processor, and the most memory in MB."""
    start = time.perf_counter()
    # A child's peak starts at its parent's, so the small `time` stands between.
    command, before = ["time", "--format", "%M", program, "--memory", "run", "-e", statements], os.times()
    done = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, check=False)
    if done.returncode:
        sys.exit(done.stderr)
    return time.perf_counter() - start, sum(os.times()[2:4]) - sum(before[2:4]), int(done.stderr) / 1024


def peer(statement: str) -> tuple[float, float]:
    with duckdb.connect() as database:
        start, used = time.perf_counter(), time.process_time()
        database.execute(statement)
        return time.perf_counter() - start, time.process_time() - used


def main() -> None:
    program, rows = sys.argv[1], int(sys.argv[2]) if len(sys.argv) > 2 else 2_000_000
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        ours, theirs, sql = folder / "ours.csv", folder / "theirs.csv", folder / "rules.sql"
        for workload, (rules, case) in WORKLOADS.items():
            table, taught = folder / f"{'full' if case else 'blanks'}.csv", folder / f"{workload}.kb"
            if not table.exists():
                write_applicants(table, rows, 0 if case else 0.02)
            prentice(program, f'{PAST} {rules} dump "{taught}". compile outcome to "{sql}" dialect duckdb.')
            query = f"SELECT id AS object, CASE {case} END AS value FROM applicant" if case else sql.read_text()
            copy = f"CREATE VIEW applicant AS FROM '{table}'; COPY ({query}) TO '{theirs}' (HEADER)"
            export = f'load "{taught}". export "{ours}" from decide outcome for "{table}".'
            runs = [(*prentice(program, export), *peer(copy)) for _ in range(RUNS)]
            clock, processor, memory, their_clock, their_processor = map(min, zip(*runs, strict=True))

            differing = f"SELECT object, value FROM '{ours}' EXCEPT ALL SELECT object, value FROM '{theirs}'"
            counts = f"SELECT count(*), (SELECT count(*) FROM ({differing})) FROM '{ours}'"
            if duckdb.connect().execute(counts).fetchall() != [(rows, 0)]:
                sys.exit(f"{workload}: the decisions differ")
            print(
                f"{workload}: {clock:.2f} s, {their_clock / clock:.2f}x DuckDB; "
                f"{processor:.2f} s of the processor, {their_processor / processor:.2f}x DuckDB; {memory:.0f} MB",
                flush=True,
            )


if __name__ == "__main__":
    main()
