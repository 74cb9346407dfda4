import pickle
from collections.abc import Callable

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

from prentice import RuleClassifier


@parametrize_with_checks([RuleClassifier()])  # type: ignore[untyped-decorator]
def test_it_is_an_estimator(estimator: RuleClassifier, check: Callable[[RuleClassifier], None]) -> None:
    check(estimator)


@pytest.fixture(scope="module")
def fitted() -> RuleClassifier:
    rng = np.random.default_rng(1)
    frame = pd.DataFrame(
        {"Annual income": rng.integers(5, 45, 80) * 1000, "tenure": rng.choice(["owner", "tenant"], 80)}
    )
    labels = (frame["Annual income"] <= 20000) & (frame["tenure"] == "tenant")
    frame.loc[:2, "tenure"] = None
    return RuleClassifier().fit(frame, labels)


@pytest.fixture
def model(fitted: RuleClassifier) -> RuleClassifier:
    copy: RuleClassifier = pickle.loads(pickle.dumps(fitted))
    return copy


CASES = {"Annual income": [9000, 9000, 40000, None, 9000], "tenure": ["tenant", "owner", "tenant", "tenant", "lodger"]}


def test_it_takes_categories_and_blanks_as_they_are(model: RuleClassifier) -> None:
    cases = pd.DataFrame(CASES)
    predicted, decided = model.predict(cases), model.decide(cases)
    assert isinstance(decided, pd.DataFrame)
    assert predicted.dtype == bool and predicted[:3].tolist() == [True, False, False]
    assert decided["needs"].tolist() == [[], [], [], ["annual_income"], ["tenure"]]
    assert decided["confidence"][3:].tolist() == ["unknown", "unknown"]
    assert predicted.tolist() == decided["value"].fillna(decided["leaning"]).tolist()
    assert model.predict(pl.DataFrame(CASES)).tolist() == predicted.tolist()
    assert model.predict(cases.astype({"tenure": "category"})).tolist() == predicted.tolist()


def test_its_probabilities_follow_the_examples(model: RuleClassifier) -> None:
    chances = model.predict_proba(pd.DataFrame(CASES))[:, 1]
    assert chances[0] > 0.9 and chances[1] < 0.1 and chances[2] < 0.1
    assert 0.1 < chances[3] < 0.9


def test_what_its_knowledge_base_is_taught_changes_its_predictions(model: RuleClassifier) -> None:
    model.knowledge_base_.run("outcome(?c, true) :- annual_income(?c, ?i), ?i > 39000.")
    cases = pd.DataFrame(CASES)
    assert model.predict(cases)[2] and model.predict_proba(cases)[2, 1] > 0.5
    assert "39000" in str(model.rules_)
    model.knowledge_base_.run("outcome(?c, deferred) :- tenure(?c, owner).")
    with pytest.raises(ValueError, match="'deferred', which is not in classes_"):
        model.predict(cases)


@pytest.mark.parametrize("labels", [["-", "+"], ["NA", "007"], [-1, 1], [2.0, 3.0]])
def test_labels_come_back_as_they_were_given(labels: list[object]) -> None:
    rows = [[size, colour] for size in range(10) for colour in ["red", "blue"]]
    model = RuleClassifier().fit(rows, [labels[size < 5] for size in range(10) for _ in range(2)])
    assert model.predict([[8.5, "red"], [0.5, "blue"]]).tolist() == labels
