"""A knowledge base. Most of its methods only spell out one statement."""

import os
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self, TypeAlias, overload

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from prentice import _frames, _native
from prentice._frames import DataFrame
from prentice._results import Decision, Reply
from prentice._values import Text, Value, plain

if TYPE_CHECKING:
    import polars as pl

Version: TypeAlias = int | Literal["latest", "draft"]


class KnowledgeBase:
    """Facts, rules and their history: in the store at `path`, or else in memory.

    Each call is one transaction. `author` is recorded with each change. `time_limit` is in seconds and `memory_limit`
    in megabytes, for one call.
    """

    def __init__(
        self,
        path: str | os.PathLike[str] | None = None,
        *,
        author: str = "python",
        time_limit: float | None = None,
        memory_limit: int | None = None,
    ) -> None:
        self._path, self._settings = path, (author, time_limit, memory_limit)
        self._session = _native.Session(path, *self._settings)

    def close(self) -> None:
        """Lets another program open the store."""
        self._session.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def run(self, statements: str, /, **parameters: Value) -> Reply:
        """Runs statements, with a value for each `$name` in them, and gives the reply to the last one."""
        replies = self.run_all(statements, **parameters)
        if not replies:
            raise ValueError("there is no statement to run")
        return replies[-1]

    def run_all(self, statements: str, /, **parameters: Value) -> list[Reply]:
        """The same, with a reply for each statement."""
        given = {name: plain(value) for name, value in parameters.items()}
        return [Reply(native) for native in self._session.run(statements, given)]

    def query(self, conditions: str, /, **parameters: Value) -> pd.DataFrame:
        """The answers to conditions such as `income(?who, ?amount), ?amount > $least`."""
        conditions = conditions.strip().removeprefix("?-").removesuffix(".")
        return self.run(f"?- {conditions}\n.", **parameters).to_pandas()

    def import_frame(
        self,
        frame: DataFrame,
        concept: str,
        *,
        key: str | None = None,
        name: str | None = None,
        types: Mapping[str, str] | None = None,
    ) -> Reply:
        """States each row as an object of `concept`, which the column `key` names.

        A frame takes the place of the last one with its `name`. `types` overrides a column's own type, with words such
        as `text` or `link to firm`.
        """
        return self._import(_frames.native_frame(len(frame), _frames.columns_of(frame, key)), concept, key, name, types)

    def learn(
        self,
        outcome: str,
        *,
        concept: str | None = None,
        using: Iterable[str] = (),
        ignoring: Iterable[str] = (),
    ) -> Reply:
        """Learns the rules behind the stated values of `outcome`, and gives them."""
        return self._statement(("learn", outcome), ("for", concept), ("using", using), ("ignoring", ignoring))

    def decide(self, outcome: str, concept: str) -> pd.DataFrame:
        """Decides the stored objects of `concept` that have no stated outcome, or one object, by the working rules."""
        return self._statement(("decide", outcome), ("for", concept)).to_pandas()

    @overload
    def decide_frame(
        self,
        outcome: str,
        frame: pd.DataFrame,
        *,
        concept: str | None = ...,
        key: str | None = ...,
        version: Version = ...,
    ) -> pd.DataFrame: ...

    @overload
    def decide_frame(
        self,
        outcome: str,
        frame: "pl.DataFrame",
        *,
        concept: str | None = ...,
        key: str | None = ...,
        version: Version = ...,
    ) -> "pl.DataFrame": ...

    def decide_frame(
        self,
        outcome: str,
        frame: DataFrame,
        *,
        concept: str | None = None,
        key: str | None = None,
        version: Version = "latest",
    ) -> DataFrame:
        """Decides each row without storing it, and gives a frame of the same library, order and index.

        Each row is a new case, unless `key` names it. The latest published version decides, if there is one.
        """
        native = _frames.native_frame(len(frame), _frames.columns_of(frame, key))
        return spread(*self._decide_rows(outcome, native, concept, key, version), like=frame)

    def decide_case(self, outcome: str, values: Mapping[str, Value | None], *, version: Version = "latest") -> Decision:
        """Decides one case from its values by feature, without storing it, and gives the reasons."""
        given = {feature: plain(value) for feature, value in values.items()}
        return Decision(**self._session.decide_case(outcome, given, version))

    def explain(self, outcome: str, subject: str) -> Reply:
        """Says why a stored object has its outcome, and what would have changed it."""
        return self.run("why $outcome($subject, ?value).", outcome=outcome, subject=subject)

    def judge(self, outcome: str, subject: str, value: Value, *, accept: bool = True) -> Reply:
        """Records that `value` is the right outcome for a stored object, or with `accept=False` that it is wrong."""
        verb = "accept" if accept else "reject"
        return self.run(f"{verb} $outcome($subject, $value).", outcome=outcome, subject=subject, value=value)

    def discover(self, *, rule: str | None = None, top: int | None = None, hint: str | None = None) -> Reply:
        """Lists the features and concepts that could explain the rules' exceptions, the best first."""
        return self._statement(("top", top), ("for", rule), ("hint", hint and Text(hint)), verb="discover")

    def adopt(
        self,
        candidate: int | None = None,
        *,
        feature: str | None = None,
        answers: Mapping[str, Value | None] | None = None,
    ) -> Reply:
        """Takes up a candidate of the last `discover`, and repairs the rules with it.

        `answers` has objects with their values of `feature`; `None` says that one has no value.
        """
        if (feature is None) != (not answers):
            raise ValueError("`feature` and `answers` go together")
        parameters: dict[str, Any] = {} if candidate is None else {"candidate": candidate}
        text, facts = "adopt" if candidate is None else "adopt $candidate", []
        for nth, (subject, value) in enumerate((answers or {}).items()):
            parameters |= {"feature": feature, f"subject{nth}": subject}
            if plain(value) is None:
                facts.append(f"no $feature($subject{nth})")
            else:
                facts.append(f"$feature($subject{nth}, $value{nth})")
                parameters[f"value{nth}"] = value
        return self.run(f"{text} with {', '.join(facts)}." if facts else f"{text}.", **parameters)

    def audit(self, feature: str | None = None) -> Reply:
        """Lists the exceptions that adopted features have cleared."""
        return self._statement(("", feature), verb="audit")

    def __getstate__(self) -> dict[str, Any]:
        """A pickle holds a dump: all that is known now, without the history."""
        if self._path is not None:
            raise TypeError("a knowledge base with a store cannot be pickled; open the store again instead")
        with tempfile.TemporaryDirectory() as folder:
            dump = Path(folder, "pickled.kb")
            self.run("dump $path.", path=dump)
            return {"settings": self._settings, "dump": dump.read_bytes()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._path, self._settings = None, state["settings"]
        self._session = _native.Session(None, *self._settings)
        with tempfile.TemporaryDirectory() as folder:
            dump = Path(folder, "pickled.kb")
            dump.write_bytes(state["dump"])
            self.run("load $path.", path=dump)

    def _import(
        self, frame: _native.Frame, concept: str, key: str | None, name: str | None, types: Mapping[str, str] | None
    ) -> Reply:
        return Reply(self._session.import_frame(frame, concept, key, name, list((types or {}).items())))

    def _decide_rows(
        self,
        outcome: str,
        frame: _native.Frame,
        concept: str | None,
        key: str | None,
        version: Version,
        with_precedents: bool = False,
    ) -> tuple[Reply, NDArray[np.uint32]]:
        """The different decisions, and for each row the position of its own."""
        decisions, positions = self._session.decide_frame(outcome, frame, concept, key, version, with_precedents)
        return Reply(decisions), np.frombuffer(positions, np.uint32)

    def _statement(self, *parts: tuple[str, Any], verb: str = "") -> Reply:
        """Runs a statement that has each keyword whose value or values are given."""
        text, parameters = verb, dict[str, Any]()
        for keyword, given in parts:
            values = [] if given is None else list(given) if pd.api.types.is_list_like(given) else [given]
            named = {f"p{len(parameters) + nth}": value for nth, value in enumerate(values)}
            text += f" {keyword} {', '.join(f'${name}' for name in named)}" if named else ""
            parameters |= named
        return self.run(f"{text.strip()}.", **parameters)


def spread(decisions: Reply, positions: NDArray[np.uint32], like: object) -> DataFrame:
    """A row of `decisions` for each position, in a frame like the one that was decided."""
    if _frames.is_polars(like):
        return decisions.to_polars()[positions]
    rows = decisions.to_pandas().take(positions)
    return rows.set_axis(like.index) if isinstance(like, pd.DataFrame) else rows.reset_index(drop=True)
