"""Times queries beside DuckDB, on the same facts.

    pip install duckdb
    cargo build --release
    python examples/bench_queries_duckdb.py target/release/prentice

Each system first loads the facts, untimed. Prentice is then timed from receiving the clauses to giving the answer, with
the indexes that it has to build. Times are by the clock, since DuckDB uses every core. Objects are names in Prentice,
and whole numbers in DuckDB. The last two columns give the time to answer again after one row has changed, as a share of
Prentice's first time.
"""

import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import duckdb

RUNS = 3
CHANGES = 41
COUNT = "?- ?n = count { ?a, ?b : out(?a, ?b) }."
REACH = "out(?a, ?b) :- e(?a, ?b). out(?a, ?c) :- out(?a, ?b), e(?b, ?c)."
REACH_SQL = "WITH RECURSIVE r AS (FROM e UNION SELECT r.x, e.y FROM r, e WHERE r.y = e.x) SELECT count(*) FROM r"

Table = list[tuple[int, ...]]
Run = Callable[[str], list[dict[str, int]]]


@dataclass
class Workload:
    """The first two columns of each table are objects. A third is a number."""

    tables: dict[str, Table]
    clauses: str
    sql: str
    query: str = COUNT


def workloads() -> dict[str, Workload]:
    rng = random.Random(1)

    def graph(nodes: int, edges: int) -> Table:
        return sorted({(rng.randrange(nodes), rng.randrange(nodes)) for _ in range(edges)})

    def skewed() -> int:
        return int(40_000 * rng.random() ** 4)

    def amounts(rows: int, groups: int, most: int) -> Table:
        return [(row, rng.randrange(groups), rng.randrange(most)) for row in range(rows)]

    return {
        "closure of a dense graph": Workload({"e": graph(1400, 3500)}, REACH, REACH_SQL),
        "closure of a sparse graph": Workload({"e": graph(200_000, 160_000)}, REACH, REACH_SQL),
        "closure of a chain": Workload({"e": [(node, node + 1) for node in range(1400)]}, REACH, REACH_SQL),
        "same generation": Workload(
            {"e": [(node, rng.randint(node // 3, node // 2)) for node in range(1, 2000)]},
            "out(?a, ?b) :- e(?a, ?p), e(?b, ?p). out(?a, ?b) :- e(?a, ?p), out(?p, ?q), e(?b, ?q).",
            """WITH RECURSIVE s(x, y) AS (SELECT a.x, b.x FROM e a, e b WHERE a.y = b.y
            UNION SELECT a.x, b.x FROM s, e a, e b WHERE a.y = s.x AND b.y = s.y) SELECT count(*) FROM s""",
        ),
        "join of three": Workload(
            {name: graph(120_000, 220_000) for name in "efg"},
            "out(?a, ?d) :- e(?a, ?b), f(?b, ?c), g(?c, ?d).",
            "SELECT count(DISTINCT (e.x, g.y)) FROM e, f, g WHERE e.y = f.x AND f.y = g.x",
        ),
        "triangles": Workload(
            {"e": sorted({(skewed(), skewed()) for _ in range(200_000)})},
            "out(?a, ?b, ?c) :- e(?a, ?b), e(?b, ?c), e(?c, ?a).",
            "SELECT count(*) FROM e a, e b, e c WHERE a.y = b.x AND b.y = c.x AND c.y = a.x",
            "?- ?n = count { ?a, ?b, ?c : out(?a, ?b, ?c) }.",
        ),
        "join on a range": Workload(
            {name: amounts(50_000, 10, 5_000_000) for name in "ef"},
            "out(?a, ?b) :- e(?a, _, ?sent), f(?b, _, ?paid), ?paid >= ?sent, ?paid < ?sent + 500.",
            "SELECT count(*) FROM e, f WHERE f.z >= e.z AND f.z < e.z + 500",
        ),
        "sum for each group": Workload(
            {"e": amounts(800_000, 5_000, 900)},
            "out(?group, ?total) :- e(_, ?group, _), ?total = sum { ?z, ?row : e(?row, ?group, ?z) }.",
            "SELECT max(total) FROM (SELECT sum(z) AS total FROM e GROUP BY y)",
            "?- ?n = max { ?total : out(_, ?total) }.",
        ),
    }


@contextmanager
def loaded(binary: str, workload: Workload, folder: Path) -> Iterator[Run]:
    """A process that has the workload's facts. Its clauses wait in `clauses.kb`."""
    command = [str(Path(binary).resolve()), "--memory", "--format", "json"]
    with subprocess.Popen(command, cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:

        def run(statement: str) -> list[dict[str, int]]:
            assert process.stdin and process.stdout
            print(statement, file=process.stdin, flush=True)
            reply = json.loads(process.stdout.readline())
            assert reply["ok"], reply
            return list(reply["rows"])

        with (folder / "facts.kb").open("w") as facts:
            for name, rows in workload.tables.items():
                facts.writelines(f"{fact(name, row)}\n" for row in rows)
        (folder / "clauses.kb").write_text(workload.clauses)
        run('load "facts.kb".')
        yield run


def fact(name: str, row: tuple[int, ...]) -> str:
    x, y, *rest = row
    return f"{name}(o{x}, o{y}{''.join(f', {z}' for z in rest)})."


def time_answer(run: Run, change: str, workload: Workload) -> tuple[float, int]:
    started = time.perf_counter()
    run(change)
    answer = run(workload.query)[0]["n"]
    return time.perf_counter() - started, answer


def time_prentice(binary: str, workload: Workload, folder: Path) -> tuple[float, int]:
    with loaded(binary, workload, folder) as run:
        return time_answer(run, 'load "clauses.kb".', workload)


def time_changes(binary: str, workload: Workload, folder: Path) -> tuple[float, float]:
    """The median times to answer again after a random row of `e` is removed, and after it is added back."""
    with loaded(binary, workload, folder) as run:
        _, answer = time_answer(run, 'load "clauses.kb".', workload)
        removing, adding = [], []
        for row in random.Random(1).sample(workload.tables["e"], CHANGES):
            removing.append(time_answer(run, f"retract {fact('e', row)}", workload)[0])
            seconds, again = time_answer(run, fact("e", row), workload)
            assert again == answer, f"{again} after {row} came back, but {answer} at first"
            adding.append(seconds)
        return statistics.median(removing), statistics.median(adding)


def time_duckdb(workload: Workload, folder: Path) -> tuple[float, int]:
    database = duckdb.connect()
    for name, rows in workload.tables.items():
        path = folder / f"{name}.csv"
        path.write_text("\n".join(",".join(map(str, row)) for row in ["xyz"[: len(rows[0])], *rows]))
        database.execute(f"CREATE TABLE {name} AS FROM read_csv(?, auto_type_candidates = ['INTEGER'])", [str(path)])
    started = time.perf_counter()
    answer = database.execute(workload.sql).fetchall()[0][0]
    return time.perf_counter() - started, answer


def main(binary: str) -> None:
    print(f"{'':26} {'answer':>9} {'ms':>7} {'DuckDB':>7} {'speed':>7} {'removing':>9} {'adding':>7}")
    ratios = []
    for name, workload in workloads().items():
        with tempfile.TemporaryDirectory() as folder:
            ours, answer = min(time_prentice(binary, workload, Path(folder)) for _ in range(RUNS))
            theirs, their_answer = min(time_duckdb(workload, Path(folder)) for _ in range(RUNS))
            removing, adding = time_changes(binary, workload, Path(folder))
        assert answer == their_answer, f"{name}: {answer}, but {their_answer} in DuckDB"
        ratios.append(theirs / ours)
        print(f"{name:26} {answer:9} {ours * 1e3:7.0f} {theirs * 1e3:7.0f} {ratios[-1]:6.2f}x", end=" ")
        print(f"{removing / ours:9.1%} {adding / ours:7.1%}")
    print(f"geometric mean {statistics.geometric_mean(ratios):.2f}x")


if __name__ == "__main__":
    main(sys.argv[1])
