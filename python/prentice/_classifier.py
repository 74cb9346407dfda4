"""Learned rules as a scikit-learn estimator."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_array, check_consistent_length, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from prentice import _frames
from prentice._frames import DataFrame
from prentice._knowledge_base import KnowledgeBase, spread
from prentice._results import Reply

_KEY = "prentice_row"


class RuleClassifier(ClassifierMixin, BaseEstimator):
    """Learns one short list of readable rules. Categories and blanks need no encoding.

    Parameters
    ----------
    ignoring : sequence of str
        The columns that the rules must not read.
    outcome : str
        The feature that holds the labels in the knowledge base.
    concept : str
        What each row is. The rows of `fit` are the objects `case_0`, `case_1` and so on.

    Attributes
    ----------
    knowledge_base_ : KnowledgeBase
        Holds the examples and the rules. What you teach it changes the predictions at once.
    classes_ : ndarray
    n_features_in_ : int
    feature_names_in_ : ndarray
    """

    def __init__(self, *, ignoring: Sequence[str] = (), outcome: str = "outcome", concept: str = "case") -> None:
        self.ignoring = ignoring
        self.outcome = outcome
        self.concept = concept

    def fit(self, X: Any, y: Any) -> Self:
        if y is None:
            raise ValueError("RuleClassifier requires y to be passed, but the target y is None")
        rows, columns = self._columns(X, reset=True)
        y = column_or_1d(y, warn=True)
        check_consistent_length(np.empty(rows), y)
        if pd.isna(y).any():
            raise ValueError("Input y contains NaN; every row needs a label")
        check_classification_targets(y)
        classes, examples = np.unique(y, return_index=True)
        if len(classes) < 2:
            raise ValueError("RuleClassifier needs at least 2 classes, but y has only one class")
        if any(header.lower() == self.outcome.lower() for header, _ in columns):
            raise ValueError(f"X has a column {self.outcome!r}; drop it, or give the labels another name with outcome=")

        base = KnowledgeBase()
        frame = _frames.native_frame(rows, [(_KEY, np.arange(rows)), *columns, (self.outcome, y)])
        imported = base._import(frame, self.concept, _KEY, self.concept, None)
        self._outcome = imported["feature"][-1]
        self._labels = [self._stored_label(base, row) for row in examples]
        if None in self._labels or len(set(self._labels)) < len(classes):
            raise ValueError("some labels are empty, or differ only in spaces")
        base.learn(self._outcome, concept=self.concept, ignoring=self.ignoring)
        self._shares = np.unique(y, return_counts=True)[1] / rows
        self.classes_, self.knowledge_base_ = classes, base
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """Each row's class. Where a blank leaves the decision unknown, it is the class that the other rules give."""
        decisions, positions = self._decide(X, with_precedents=False)
        classes: NDArray[Any] = self.classes_[self._class_numbers(decisions)][positions]
        return classes

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """The shares of the classes among the examples that got the same decision from the same rule.

        One example of the predicted class and one of the usual mix are added. The predicted class always comes first.
        """
        decisions, positions = self._decide(X, with_precedents=True)
        counts = np.array([[past.get(str(label), 0) for label in self._labels] for past in decisions["precedents"]])
        counts = counts + self._shares
        own = np.arange(len(counts)), self._class_numbers(decisions)
        counts[own] = counts.max(axis=1) + 1
        shares: NDArray[np.float64] = (counts / counts.sum(axis=1, keepdims=True))[positions]
        return shares

    def decide(self, X: Any) -> DataFrame:
        """Each row's `value`, `confidence`, `rule`, `needs` and `leaning`. An unknown decision has no value."""
        return spread(*self._decide(X, with_precedents=False), like=X)

    @property
    def rules_(self) -> Reply:
        """The rules as they are now, in the order in which they are tried."""
        check_is_fitted(self)
        return self.knowledge_base_.run("show $outcome.", outcome=self._outcome)._first_section()

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "knowledge_base_")

    def _columns(self, X: Any, reset: bool) -> tuple[int, list[tuple[str, Any]]]:
        """The number of rows, and each column under the header that it had in `fit`."""
        if isinstance(X, pd.DataFrame) or _frames.is_polars(X):
            if 0 in X.shape:
                raise ValueError(f"X has the shape {X.shape}, but needs at least one row and one column")
            columns = [column for _, column in _frames.columns_of(X)]
        else:
            # As one array of strings, a list of mixed rows would lose its numbers.
            is_mixed = isinstance(X, list | tuple) and np.asarray(X).dtype.kind == "U"
            X = check_array(X, dtype=object if is_mixed else None, ensure_all_finite=False, estimator=self)
            columns = list(X.T)
        validate_data(self, X, reset=reset, skip_check_array=True)
        headers = getattr(self, "feature_names_in_", [f"x{nth}" for nth in range(len(columns))])
        return len(X), list(zip(headers, columns, strict=True))

    def _decide(self, X: Any, with_precedents: bool) -> tuple[Reply, NDArray[np.uint32]]:
        check_is_fitted(self)
        frame = _frames.native_frame(*self._columns(X, reset=False))
        return self.knowledge_base_._decide_rows(self._outcome, frame, self.concept, None, "draft", with_precedents)

    def _stored_label(self, base: KnowledgeBase, row: int) -> object:
        found = base.run("?- $outcome($row, ?label).", outcome=self._outcome, row=f"{self.concept}_{row}")
        return found["label"][0] if found else None

    def _class_numbers(self, decisions: Reply) -> NDArray[np.intp]:
        """Where no rule applies, the class is the commonest."""
        numbers = {label: nth for nth, label in enumerate(self._labels)} | {None: int(self._shares.argmax())}
        values = [
            leaning if value is None else value
            for value, leaning in zip(decisions["value"], decisions["leaning"], strict=True)
        ]
        if strange := set(values) - set(numbers):
            raise ValueError(f"the rules now give {strange.pop()!r}, which is not in classes_; use decide()")
        return np.array([numbers[value] for value in values], dtype=np.intp)
