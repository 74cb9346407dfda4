//! A value in a result or a message. It keeps its kind, and `render` decides how it is written.

use std::fmt;
use std::sync::Arc;

use super::{
    Aggregate, Atom, Binding, Clause, Comparator, Confidence, Declaration, Error, Expr, Fact, Kind, Literal, Message,
    Need, Origin, Range, Scenario, Stamp, Step, StepPattern, Template, Term, Value, Var, Verdict, message,
};

#[derive(Clone, Debug, PartialEq)]
pub enum Field {
    Null,
    Bool(bool),
    Count(u64),
    /// A computed measure, such as a plausibility.
    Measure(f64),
    /// One of a fixed set of words that programs may rely on, such as `sure`.
    Keyword(&'static str),
    /// Words that are not Prentice's own: a path, a header, the expert's sentence, another library's error.
    Text(String),
    /// A piece of the language, to be typed as it is.
    Code(String),
    /// Seconds since the Unix epoch.
    Time(i64),
    /// A table shows it without quotes, and a message as it would be typed.
    Value(Value),
    /// A value or a variable that is always shown as it would be typed.
    Term(Term),
    /// The name of a rule, a task, a scenario or an agenda, which never stands for an IRI.
    Label(Value),
    /// A fact, or a pattern for facts.
    Fact(Atom),
    /// A task or a solution, or a pattern for them.
    Task(Atom),
    Step(Box<StepPattern>),
    Conditions(Vec<Literal>),
    /// An aggregate without its result.
    Aggregate(Box<Aggregate>),
    Expr(Expr),
    Range(Range),
    /// The expert's words, with objects or variables in their places.
    Sentence(Template),
    Clause(Arc<Clause>),
    /// With its full stop.
    Declaration(Box<Declaration>),
    Message(Box<Message>),
    List(Vec<Field>),
    /// Names with their values.
    Record(Vec<(Value, Field)>),
}

/// Knows which IRIs can go by a prefix or by their local names.
pub trait Abbreviate: Send + Sync {
    /// The prefix, if it needs one, and the rest. `None` if it must be written in full.
    fn abbreviate(&self, iri: Value) -> Option<(Option<&str>, &str)>;

    /// What people call it.
    fn label(&self, iri: Value) -> Option<&str>;
}

/// How the IRIs of one result or error are written. By default, all are written in full.
#[derive(Clone, Default)]
pub struct Abbreviations(pub Option<Arc<dyn Abbreviate>>);

impl fmt::Debug for Abbreviations {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("Abbreviations")
    }
}

/// They change how a result is shown, and not what it is.
impl PartialEq for Abbreviations {
    fn eq(&self, _: &Abbreviations) -> bool {
        true
    }
}

impl Field {
    pub fn list<T: Into<Field>>(items: impl IntoIterator<Item = T>) -> Field {
        Field::List(items.into_iter().map(Into::into).collect())
    }

    /// At most `most` of the items, and then how many more there are.
    pub fn first<T: Into<Field>>(most: usize, items: impl IntoIterator<Item = T>) -> Field {
        let mut items = items.into_iter().fuse();
        let mut shown = Vec::from_iter(items.by_ref().take(most).map(Into::into));
        let count = items.count();
        shown.extend((count > 0).then(|| message!(more_items, count).into()));
        Field::List(shown)
    }

    pub fn text(text: impl ToString) -> Field {
        Field::Text(text.to_string())
    }

    /// Visits the values in it, and the names of the predicates in its facts and conditions.
    pub fn visit_values(&self, visit: &mut impl FnMut(Value)) {
        fn in_literal(literal: &Literal, visit: &mut impl FnMut(Value)) {
            literal.visit_atoms(&mut |atom| visit(atom.name));
            literal.visit_terms(&mut |term| term.value(&Binding::new()).into_iter().for_each(&mut *visit));
        }
        match self {
            Field::Value(value) | Field::Term(Term::Value(value)) | Field::Range(Range::Concept(value)) => {
                visit(*value)
            }
            Field::Fact(atom) | Field::Task(atom) => in_literal(&Literal::Atom(atom.clone()), visit),
            Field::Step(step) => step.parts().for_each(|part| in_literal(&Literal::Atom(part.clone()), visit)),
            Field::Conditions(body) => body.iter().for_each(|literal| in_literal(literal, visit)),
            Field::Sentence(sentence) => drop(sentence.map_terms(&mut |term| {
                Field::Term(term).visit_values(visit);
                term
            })),
            Field::Clause(clause) => Field::from(Declaration::Clause(clause.clone())).visit_values(visit),
            Field::Declaration(declaration) => {
                declaration.predicates().into_iter().for_each(|predicate| visit(predicate.name));
                declaration.conditions().into_iter().flatten().for_each(|literal| in_literal(literal, visit));
            }
            Field::Message(message) => message.fields().for_each(|(_, field)| field.visit_values(visit)),
            Field::List(items) => items.iter().for_each(|item| item.visit_values(visit)),
            _ => {}
        }
    }

    /// Whether there is nothing to say: null, false, zero or an empty list.
    pub fn is_empty(&self) -> bool {
        match self {
            Field::Null | Field::Bool(false) | Field::Count(0) => true,
            Field::List(items) => items.is_empty(),
            Field::Conditions(body) => body.is_empty(),
            _ => false,
        }
    }
}

macro_rules! fields_from {
    ($($type:ty => |$it:pat_param| $field:expr,)*) => {$(
        impl From<$type> for Field {
            fn from($it: $type) -> Field {
                $field
            }
        }
    )*};
}

fields_from! {
    bool => |truth| Field::Bool(truth),
    &Value => |value| Field::from(*value),
    usize => |count| Field::Count(count as u64),
    u8 => |count| Field::Count(count.into()),
    u16 => |count| Field::Count(count.into()),
    u32 => |count| Field::Count(count.into()),
    u64 => |count| Field::Count(count),
    f64 => |measure| Field::Measure(measure),
    String => |text| Field::Text(text),
    &str => |text| Field::text(text),
    &String => |text| Field::text(text),
    rust_decimal::Decimal => |number| Field::Value(Value::number(number)),
    jiff::civil::Date => |date| Field::Value(Value::date(date)),
    char => |character| Field::text(character),
    Value => |value| if value == Value::UNKNOWN { Field::Null } else { Field::Value(value) },
    Term => |term| Field::Term(term),
    Var => |var| Field::Term(Term::Var(var)),
    Scenario => |scenario| Field::Label(scenario.0),
    Atom => |atom| Field::Fact(atom),
    Fact => |fact| Field::Fact(Atom::from(&fact)),
    Need => |need| Fact::new(need.feature, [need.subject]).into(),
    Step => |step| Field::Step(Box::new(StepPattern::from(&step))),
    StepPattern => |step| Field::Step(Box::new(step)),
    Literal => |literal| Field::Conditions(vec![literal]),
    &[Literal] => |body| Field::Conditions(body.to_vec()),
    &Fact => |fact| Field::Fact(Atom::from(fact)),
    &Need => |need| Field::from(*need),
    &Step => |step| StepPattern::from(step).into(),
    &Expr => |expr| Field::Expr(expr.clone()),
    Range => |range| Field::Range(range),
    Template => |sentence| Field::Sentence(sentence),
    &Stamp => |stamp| Field::Time(stamp.seconds),
    Error => |error| error.as_message().into(),
    Origin => |origin| {
        let file = origin.source.path();
        message!(origin, file, line = file.map(|_| origin.line)).into()
    },
    Comparator => |comparator| Field::Keyword(match comparator {
        Comparator::Equal => "=",
        Comparator::NotEqual => "!=",
        Comparator::Less => "<",
        Comparator::AtMost => "<=",
        Comparator::Greater => ">",
        Comparator::AtLeast => ">=",
    }),
    Arc<Clause> => |clause| Field::Clause(clause),
    Declaration => |declaration| Field::Declaration(Box::new(declaration)),
    Message => |message| Field::Message(Box::new(message)),
    Kind => |kind| Field::Keyword(kind.keyword()),
    Confidence => |confidence| Field::Keyword(confidence.keyword()),
    Verdict => |verdict| Field::Keyword(if verdict == Verdict::Accepted { "accepted" } else { "rejected" }),
}

impl<T: Into<Field>> From<Option<T>> for Field {
    fn from(field: Option<T>) -> Field {
        field.map_or(Field::Null, Into::into)
    }
}

impl<T: Into<Field>> From<Vec<T>> for Field {
    fn from(items: Vec<T>) -> Field {
        Field::list(items)
    }
}
