//! How the types in rows and messages become fields.

use std::sync::Arc;

use super::Conclusion;
use crate::learn::{Side, Sign};
use crate::model::{CandidateKind, Case, CaseKind, Declaration, Field, Opinion, Piece, Template, Term, Value, message};
use crate::reduce::{RowSource, Status};

/// Facts or patterns as tasks, whose names never stand for IRIs.
pub fn task(field: impl Into<Field>) -> Field {
    map_items(field.into(), |item| if let Field::Fact(atom) = item { Field::Task(atom) } else { item })
}

/// A value as it reads in a sentence.
pub fn word(value: Value) -> Field {
    Field::Sentence(Template(vec![Piece::Term(Term::Value(value))]))
}

/// Who gave the verdict; `None` for a past decision.
pub fn judge_of(case: &Case) -> Option<String> {
    (case.kind == CaseKind::Judged).then(|| case.stamp.author.clone())
}

/// Values that a table shows as they would be typed, with their quotes.
pub(super) fn typed(field: impl Into<Field>) -> Field {
    map_items(field.into(), |item| if let Field::Value(value) = item { Term::Value(value).into() } else { item })
}

/// A term that a table shows without quotes.
pub(super) fn bare(field: impl Into<Field>) -> Field {
    map_items(field.into(), |item| if let Field::Term(Term::Value(value)) = item { value.into() } else { item })
}

/// A list that a table has as one text.
pub(super) fn joined(items: impl Into<Field>) -> Field {
    message!(joined_items, items = items.into()).into()
}

pub(super) fn remarks(remarks: impl Into<Field>) -> Field {
    message!(joined_remarks, remarks = remarks.into()).into()
}

pub(super) fn judge(name: Option<String>) -> Field {
    name.map_or_else(|| message!(past_decisions).into(), Field::Text)
}

/// Cut short, as a long ranking would otherwise be repeated in full for each of its many pairs.
pub(super) fn brief(opinion: Arc<Opinion>) -> Field {
    message!(opinion_in_brief, opinion = Declaration::Opinion(opinion)).into()
}

fn map_items(field: Field, map: fn(Field) -> Field) -> Field {
    match field {
        Field::List(items) => Field::list(items.into_iter().map(map)),
        only => map(only),
    }
}

impl From<RowSource> for Field {
    fn from(source: RowSource) -> Field {
        match source {
            RowSource::Clause(origin) => {
                let file = origin.source.file_name();
                message!(deciding_clause, file, line = file.map(|_| origin.line)).into()
            }
            RowSource::Written(rule) | RowSource::Taught(rule) | RowSource::Listed(rule) => rule.into(),
        }
    }
}

impl From<Conclusion> for Field {
    fn from(conclusion: Conclusion) -> Field {
        Field::from(match conclusion {
            Conclusion::Absent => message!(conclusion_absent),
            Conclusion::Holds => message!(conclusion_holds),
            Conclusion::Amount(value) => message!(conclusion_amount, value),
            Conclusion::Reached(value, confidence) => message!(conclusion_reached, value, confidence),
            Conclusion::Stated(value) => message!(conclusion_stated, value),
        })
    }
}

impl From<CandidateKind> for Field {
    fn from(kind: CandidateKind) -> Field {
        CandidateKind::KEYWORDS.iter().find(|(_, other)| *other == kind).map(|(word, _)| Field::Keyword(word)).into()
    }
}

macro_rules! keywords {
    ($($type:ident { $($variant:ident = $word:literal),* })*) => {$(
        impl From<$type> for Field {
            fn from(value: $type) -> Field {
                Field::Keyword(match value { $($type::$variant => $word,)* })
            }
        }
    )*};
}

keywords! {

    Side { Example = "example", Exception = "exception" }
    Sign { Negative = "negative", Positive = "positive" }
    Status {
        Solution = "solution", Reduced = "reduced", Repeated = "repeated", Loop = "loop", Unsolved = "unsolved",
        Waiting = "waiting"
    }
}
