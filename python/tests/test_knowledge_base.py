import datetime
import os
import pickle
import signal
import threading
import time
from decimal import Decimal
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
import pytest

from prentice import InputError, KnowledgeBase, LimitError, StorageError, Text

LAW = """
    outcome(?a, refused) :- savings(?a, ?s), ?s > 16000.
    outcome(?a, granted) :- income(?a, ?i), ?i <= 21000.
    outcome(?a, refused) :- applicant(?a).
"""
ENDLESS = "n(0). n(?y) :- n(?x), ?y = ?x + 1. ?- n(?x)."


@pytest.fixture
def base() -> KnowledgeBase:
    base = KnowledgeBase()
    people = pd.DataFrame({"id": ["ann", "bo", "cy"], "income": [9000, 30000, None], "savings": [0, 0, 100]})
    base.import_frame(people, "applicant", key="id")
    base.run(LAW)
    return base


def test_parameters_keep_their_kinds_and_cannot_change_the_statement() -> None:
    base = KnowledgeBase()
    noon = datetime.datetime(2024, 3, 1, 12, tzinfo=datetime.timezone(datetime.timedelta(hours=1)))
    values: list[Any] = ["a). erase b. p(c", Text('say "no"'), 10**20, Decimal("0.10"), noon.date(), noon]
    for value in values:
        assert base.run("?- ?same = $value.", value=value)["same"] == [value]
    assert base.run("?- $sum = 0.3, $short = 0.1, $count = 3.", sum=0.1 + 0.2, short=np.float32(0.1), count=np.int8(3))
    assert not base.run("?- $name = $text.", name="a", text="b")
    assert base.run('?- $text = "a".', text=Text("a"))
    with pytest.raises(ValueError, match="past what Prentice can hold"):
        base.run("p($x).", x=float("inf"))
    with pytest.raises(TypeError, match="no value of the type list"):
        base.run("p($x).", x=[1])  # type: ignore[arg-type]


def test_an_error_has_its_place_and_code_and_changes_nothing() -> None:
    base = KnowledgeBase()
    with pytest.raises(InputError, match="2:4: .*did you mean `income`") as raised:
        base.run("income(ann, 12000).\n?- incom(ann, ?amount).")
    error = pickle.loads(pickle.dumps(raised.value))
    assert (error.code, error.file, error.line, error.column) == ("predicate_undefined", None, 2, 4)
    assert not base.run("features.")
    with pytest.raises(LimitError):
        KnowledgeBase(time_limit=0.1).run(ENDLESS)
    with pytest.raises(LimitError, match="1 MB"):
        KnowledgeBase(memory_limit=1).run(ENDLESS)


def test_a_store_outlasts_its_program(tmp_path: Path) -> None:
    with KnowledgeBase(tmp_path / "db", author="kim") as base:
        base.import_frame(pd.DataFrame({"id": ["ann"], "income": [5]}), "applicant", name="people")
        with pytest.raises(StorageError):
            KnowledgeBase(tmp_path / "db")
    with pytest.raises(ValueError, match="closed"):
        base.run("history.")
    with KnowledgeBase(tmp_path / "db") as base:
        assert base.run("history.")["who"] == ["kim"]
        base.import_frame(pd.DataFrame({"id": ["ann"], "income": [6]}), "applicant", name="people")
        assert list(base.run("?- income(?who, ?amount).")) == [{"who": "ann", "amount": 6}]
        base.run('forget "/frames/people.frame".')
        assert not base.run("files.")


def test_a_pandas_frame_comes_back_with_its_types() -> None:
    frame = pd.DataFrame(
        {
            "count": pd.array([1, 2, 10**17 + 1], dtype="Int64"),
            "share": [0.5, 1e-20, -3.25],
            "code": pd.array(["007", "NA", "Total"], dtype="string"),
            "flag": pd.array([True, False, True], dtype="boolean"),
            "born": pd.to_datetime(["1990-01-31", "2001-02-03", "1969-12-31"]).astype("datetime64[s]"),
            "sent": pd.to_datetime(["2024-03-01 12:00+01:00"] * 3).astype("datetime64[us, UTC]"),
        },
        index=pd.Index(["a", "b", "c"], dtype="string", name="row"),
    )
    base = KnowledgeBase()
    base.import_frame(frame, "thing", key="row")
    found = base.query(", ".join(f"{column}(?row, ?{column})" for column in frame.columns))
    pd.testing.assert_frame_equal(found.set_index("row"), frame, check_exact=True)


def test_a_polars_frame_comes_back_with_its_types() -> None:
    frame = pl.DataFrame(
        {
            "row": ["a", "b"],
            "count": [1, 2**60],
            "share": [0.5, 2.0],
            "flag": [True, False],
            "born": [datetime.date(1990, 1, 31), datetime.date(2001, 2, 3)],
        }
    )
    base = KnowledgeBase()
    base.import_frame(frame, "thing", key="row")
    conditions = ", ".join(f"{column}(?row, ?{column})" for column in frame.columns[1:])
    assert base.run(f"?- {conditions}.").to_polars().equals(frame)


def test_every_row_of_a_frame_is_data_and_blanks_stay_blank() -> None:
    base = KnowledgeBase()
    sums = {"id": ["a", "b", "Total", "# note"], "x": [1, 2, 3, None], "y": [10, 20, 30, None]}
    base.import_frame(pd.DataFrame(sums | {"grade": pd.Categorical([1, 2, 1, None])}), "row")
    assert len(base.run("?- row(?r).")) == 4
    assert base.run("?- x(?r, ?x).")["x"] == [3, 1, 2]
    assert base.run("?- grade(b, ?g).")["g"] == ["2"]


def test_frames_add_up_and_may_link_to_one_another() -> None:
    base = KnowledgeBase()
    base.import_frame(pd.DataFrame({"id": [17], "size": [3]}), "firm")
    for who in ["ann", "bo", "bo"]:
        base.import_frame(pd.DataFrame({"id": [who], "firm_id": [17]}), "person", types={"firm_id": "link to firm"})
    assert base.run("?- firm_id(?who, ?f), size(?f, 3).")["who"] == ["ann", "bo"]


@pytest.mark.parametrize(
    ("frame", "code"),
    [
        (pd.DataFrame({"a": [1.0, np.inf]}), "frame_cell_unfit"),
        (pd.DataFrame({"Rate": [1], "rate": [2]}), "frame_header_unfit"),
        (pd.DataFrame({"id": ["a", "a"], "x": [1, 2]}), "table_key_twice"),
    ],
)
def test_a_frame_that_does_not_fit_is_refused(frame: pd.DataFrame, code: str) -> None:
    with pytest.raises(InputError) as raised:
        KnowledgeBase().import_frame(frame, "row")
    assert raised.value.code == code


def test_every_way_of_deciding_agrees(base: KnowledgeBase) -> None:
    stored = base.decide("outcome", "applicant")
    assert stored["value"].tolist() == ["granted", "refused", pd.NA]
    rows = pd.DataFrame({"Income": [9000, 30000, None], "savings": [0, 0, 100]}, index=[7, 8, 9])
    decided = base.decide_frame("outcome", rows)
    columns = ["value", "confidence", "rule", "leaning"]
    pd.testing.assert_frame_equal(decided[columns], stored[columns].set_axis(rows.index))
    assert decided["needs"].tolist() == [[], [], ["income"]]
    assert base.decide_frame("outcome", pl.DataFrame({"income": [9000, None]})).rows() == [
        (None, "unknown", "clause", ["savings"], "granted"),
        (None, "unknown", "clause", ["income"], "refused"),
    ]
    assert base.decide_frame("outcome", rows.head(0)).empty
    assert base.decide_frame("outcome", rows.assign(unread="01/02/2024", outcome="x")).equals(decided)

    case = base.decide_case("outcome", {"income": np.nan, "savings": 100})
    assert (case.value, case.confidence, case.needs, case.leaning) == (None, "unknown", ["income"], "refused")
    assert base.explain("outcome", "ann")["text"][0] == "The outcome of ann is granted (sure)."


def test_a_verdict_holds_for_a_row_that_has_its_key(base: KnowledgeBase) -> None:
    base.judge("outcome", "bo", "granted")
    rows = pd.DataFrame({"id": ["bo", "di"], "income": [30000, 30000], "savings": [0, 0]})
    assert base.decide_frame("outcome", rows, key="id")["value"].tolist() == ["granted", "refused"]
    assert base.decide_frame("outcome", rows)["value"].tolist() == ["refused", "refused"]
    base.judge("outcome", "ann", "granted", accept=False)
    assert base.decide("outcome", "ann")["value"].tolist() == ["refused"]


def test_applications_get_the_published_version(base: KnowledgeBase) -> None:
    base.run("publish outcome. retract outcome(?a, granted) :- income(?a, ?i), ?i <= 21000.")
    case = {"income": 9000, "savings": 0}
    rows = pd.DataFrame([case])
    for version, value in [("latest", "granted"), (1, "granted"), ("draft", "refused")]:
        assert base.decide_case("outcome", case, version=version).value == value  # type: ignore[arg-type]
        assert base.decide_frame("outcome", rows, version=version)["value"][0] == value  # type: ignore[call-overload]


def test_results_show_in_a_notebook_with_their_text_escaped(base: KnowledgeBase) -> None:
    base.run(
        "note(ann, $note). task check(?a) $words. solution done(?a) $words. "
        "rule check(?a) => done(?a) when note(?a, _).",
        note="<b>",
        words=Text("<b>"),
    )
    table, proof, steps = (base.run(text) for text in ["?- note(?who, ?n).", "why note(ann, _).", "solve check(ann)."])
    for reply, tag in [(table, "<table>"), (proof, "margin-left"), (steps, "<pre>")]:
        html = reply._repr_html_()
        assert tag in html and "&lt;b&gt;" in html and "<b>" not in html
    long = base.run("m(0). m(?y) :- m(?x), ?x < 499, ?y = ?x + 1. ?- m(?x).")
    assert "100 of 500 rows shown" in repr(long) and str(long).endswith("499")


def test_a_long_call_lets_other_threads_run_and_stops_at_ctrl_c() -> None:
    base = KnowledgeBase(memory_limit=100_000, time_limit=60)

    def interrupt() -> None:
        time.sleep(0.3)
        os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=interrupt).start()
    with pytest.raises(KeyboardInterrupt) as raised:
        base.run(ENDLESS)
    assert raised.value.__context__ is None
    assert not base.run("clauses.")


def test_threads_take_turns(base: KnowledgeBase) -> None:
    threads = [threading.Thread(target=lambda nth=nth: base.run("seen($nth).", nth=nth)) for nth in range(8)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert base.run("?- seen(?nth).")["nth"] == list(range(8))
