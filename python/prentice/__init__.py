"""A knowledge base that you teach: it learns readable rules from examples and corrections."""

from typing import TYPE_CHECKING

from prentice._errors import InputError, LimitError, PrenticeError, StorageError
from prentice._knowledge_base import KnowledgeBase
from prentice._results import Decision, Reply
from prentice._values import Text

__all__ = [
    "Decision",
    "InputError",
    "KnowledgeBase",
    "LimitError",
    "PrenticeError",
    "Reply",
    "RuleClassifier",
    "StorageError",
    "Text",
]

if TYPE_CHECKING:
    from prentice._classifier import RuleClassifier
else:

    def __getattr__(name: str) -> type:
        # scikit-learn takes a second to import, so it waits until it is needed.
        if name == "RuleClassifier":
            from prentice._classifier import RuleClassifier

            return RuleClassifier
        raise AttributeError(f"module 'prentice' has no attribute {name!r}")
