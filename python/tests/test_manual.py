"""Runs the examples of docs/python.md, from the top of the repository."""

import doctest
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def test_the_examples_print_what_the_page_shows(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(ROOT)
    page = Path("docs/python.md").read_text(encoding="utf-8")
    examples = doctest.DocTestParser().get_doctest(re.sub(r"(?m)^```.*$", "", page), {}, "python.md", "python.md", 0)
    failed, tried = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE | doctest.ELLIPSIS).run(examples)
    assert tried > 15 and not failed
