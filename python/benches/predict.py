"""Times `predict` on a million rows, beside a random forest in the same run. It needs a release build."""

import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier

from prentice import RuleClassifier

EXAMPLES = 2000


def applicants(rows: int, seed: int) -> tuple[pd.DataFrame, "pd.Series[str]"]:
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "income": rng.lognormal(10, 0.5, rows),
            "savings": rng.exponential(6000, rows),
            "rent": rng.normal(700, 200, rows),
            "age": rng.integers(18, 90, rows),
            "children": rng.poisson(1.2, rows),
            "tenure": rng.choice(["owner", "tenant", "lodger"], rows),
            "district": rng.choice([f"district_{nth}" for nth in range(12)], rows),
        }
    )
    need = (
        frame["children"] * 4000 + frame["rent"] * 12 + (frame["tenure"] != "owner") * 5000 + (frame["age"] > 66) * 6000
    )
    is_granted = (frame["income"] + rng.normal(0, 2000, rows) < need + 4000) & (frame["savings"] < 16000)
    frame.loc[rng.random(rows) < 0.02, "income"] = np.nan
    return frame, is_granted.map({True: "granted", False: "refused"})


def timed(call: Callable[..., Any], *arguments: object) -> tuple[Any, float, float]:
    """The result, the seconds that passed, and the seconds of CPU."""
    start, cpu = time.perf_counter(), time.process_time()
    return call(*arguments), time.perf_counter() - start, time.process_time() - cpu


def main(rows: int) -> None:
    (past, labels), (new, right) = applicants(EXAMPLES, 1), applicants(rows, 2)
    # The forest gets its numbers ready-made, and all the cores.
    numbers = [pd.get_dummies(frame).to_numpy(np.float32) for frame in (past, new)]
    contenders = {
        "RuleClassifier": (RuleClassifier(), past, new),
        "random forest": (RandomForestClassifier(n_jobs=-1, random_state=0), *numbers),
    }
    print(f"{'':16}{'fit':>8}{'predict':>10}{'its CPU':>10}{'accuracy':>10}")
    for name, (model, examples, cases) in contenders.items():
        _, fitting, _ = timed(model.fit, examples, labels)
        predicted, seconds, cpu = timed(model.predict, cases)
        print(f"{name:16}{fitting:7.2f}s{seconds:9.2f}s{cpu:9.2f}s{np.mean(predicted == right):10.3f}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000)
