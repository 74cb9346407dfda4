"""Times queries beside clingo, on the same facts and rules.

    pip install clingo
    cargo build --release
    python examples/bench_queries_clingo.py target/release/prentice

Each system first loads the facts, untimed. Prentice is then timed from receiving the rules to
answering how many rows `out` has; clingo only while it grounds the rules. Times are CPU
times, which needs Linux.
"""

import json
import random
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import clingo

RUNS = 3
CLOSURE = "out(?a, ?b) :- e(?a, ?b). out(?a, ?c) :- out(?a, ?b), e(?b, ?c)."


def workloads() -> dict[str, tuple[str, str]]:
    rng = random.Random(1)

    def graph(name: str, nodes: int, edges: int) -> str:
        return "".join(f"{name}(n{rng.randrange(nodes)}, n{rng.randrange(nodes)}).\n" for _ in range(edges))

    return {
        "closure": (graph("e", 1200, 3000), CLOSURE),
        "long_chain": ("".join(f"e(n{node}, n{node + 1}).\n" for node in range(1500)), CLOSURE),
        "same_generation": (
            "".join(f"e(n{node}, n{rng.randint(node // 3, node // 2)}).\n" for node in range(1, 2000)),
            "out(?a, ?b) :- e(?a, ?p), e(?b, ?p). out(?a, ?b) :- e(?a, ?p), out(?p, ?q), e(?b, ?q).",
        ),
        "non_linear": (
            graph("e", 300, 600) + graph("f", 300, 300),
            "out(?a, ?b) :- e(?a, ?b). out(?a, ?d) :- out(?a, ?b), f(?b, ?c), out(?c, ?d).",
        ),
        "join": (
            "".join(graph(name, 100_000, 200_000) for name in "efg"),
            "out(?a, ?d) :- e(?a, ?b), f(?b, ?c), g(?c, ?d).",
        ),
    }


def cpu_seconds(process: int) -> float:
    time.sleep(0.05)  # The kernel brings the figures up to date once the process waits for input.
    return sum(int(path.read_text().split()[0]) for path in Path(f"/proc/{process}/task").glob("*/schedstat")) / 1e9


def time_prentice(binary: str, facts: str, rules: str) -> tuple[float, int]:
    command = [str(Path(binary).resolve()), "--memory", "--format", "json"]
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(command, cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process,
    ):

        def run(statement: str) -> list[dict[str, int]]:
            assert process.stdin and process.stdout
            print(statement, file=process.stdin, flush=True)
            reply = json.loads(process.stdout.readline())
            assert reply["ok"], reply
            return list(reply["rows"])

        Path(folder, "facts.kb").write_text(facts)
        Path(folder, "rules.kb").write_text(rules)
        run('load "facts.kb".')
        started = cpu_seconds(process.pid)
        run('load "rules.kb".')
        rows = run("?- ?n = count { ?a, ?b : out(?a, ?b) }.")[0]["n"]
        return cpu_seconds(process.pid) - started, rows


def time_clingo(facts: str, rules: str) -> tuple[float, int]:
    control = clingo.Control(["--warn=none"])
    control.add("facts", [], facts)
    control.add("rules", [], re.sub(r"\?(\w)", lambda variable: variable[1].upper(), rules))
    control.ground([("facts", [])])
    before = len(control.symbolic_atoms)
    started = time.process_time()
    control.ground([("rules", [])])
    return time.process_time() - started, len(control.symbolic_atoms) - before


def main(binary: str) -> None:
    print(f"{'':16} {'rows':>9} {'ms':>8} {'clingo':>8} {'faster':>7}")
    for name, (facts, rules) in workloads().items():
        runs = [(time_prentice(binary, facts, rules), time_clingo(facts, rules)) for _ in range(RUNS)]
        (ours, rows), (theirs, their_rows) = min(run[0] for run in runs), min(run[1] for run in runs)
        assert rows == their_rows, f"{name}: {rows} rows, but {their_rows} in clingo"
        print(f"{name:16} {rows:9} {ours * 1e3:8.0f} {theirs * 1e3:8.0f} {theirs / ours:6.1f}x")


if __name__ == "__main__":
    main(sys.argv[1])
