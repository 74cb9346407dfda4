//! Conditions: the bodies of queries, clauses and rules.

mod alternatives;
mod pattern;

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use super::{Fact, Predicate, Value};
pub use alternatives::Conditional;
pub use pattern::{compile_pattern, parse_pattern};

/// A variable, by its name without the `?`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Var(Value);

impl Var {
    pub fn named(name: &str) -> Var {
        Var(Value::name(name))
    }

    /// The variable for the `nth` wildcard `_` of a statement. Its name cannot be typed, so it clashes with no other.
    pub fn anonymous(nth: usize) -> Var {
        Var::named(&format!("#{nth}"))
    }

    pub fn name(self) -> &'static str {
        self.0.as_str().unwrap_or_default()
    }

    pub fn is_anonymous(self) -> bool {
        self.name().starts_with('#')
    }
}

impl fmt::Display for Var {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_anonymous() { out.write_str("_") } else { write!(out, "?{}", self.name()) }
    }
}

pub type Binding = BTreeMap<Var, Value>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Term {
    Var(Var),
    Value(Value),
}

impl Term {
    pub fn var(self) -> Option<Var> {
        match self {
            Term::Var(var) => Some(var),
            Term::Value(_) => None,
        }
    }

    /// Its value, if it is a constant or `binding` has one for it.
    pub fn value(self, binding: &Binding) -> Option<Value> {
        match self {
            Term::Var(var) => binding.get(&var).copied(),
            Term::Value(value) => Some(value),
        }
    }

    pub fn substitute(self, binding: &Binding) -> Term {
        self.value(binding).map_or(self, Term::Value)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Atom {
    pub name: Value,
    pub terms: Vec<Term>,
}

impl Atom {
    pub fn new(name: Value, terms: impl IntoIterator<Item = Term>) -> Atom {
        Atom { name, terms: terms.into_iter().collect() }
    }

    pub fn predicate(&self) -> Predicate {
        Predicate { name: self.name, arity: self.terms.len() as u8 }
    }

    pub fn vars(&self) -> impl Iterator<Item = Var> {
        self.terms.iter().filter_map(|term| term.var())
    }

    /// The feature and the subject, if it is `no feature(subject)`.
    pub fn as_absence(&self) -> Option<(Value, Term)> {
        match self.terms[..] {
            [Term::Value(feature), subject] if self.predicate() == Predicate::ABSENT => Some((feature, subject)),
            _ => None,
        }
    }

    /// The feature and the subject that the atom is about: `(f, x)` for both `f(x, v)` and `no f(x)`.
    pub fn topic(&self) -> Option<(Value, Term)> {
        self.as_absence().or_else(|| (self.terms.len() == 2).then(|| (self.name, self.terms[0])))
    }

    /// Substitutes `binding` into the atom. `None` if a variable is left unbound.
    pub fn ground(&self, binding: &Binding) -> Option<Fact> {
        let values = self.terms.iter().map(|term| term.value(binding)).collect::<Option<_>>()?;
        Some(Fact { name: self.name, values })
    }

    /// Extends `binding` so that the atom becomes `fact`. On failure it may be left half extended.
    pub fn unify(&self, fact: &Fact, binding: &mut Binding) -> bool {
        self.predicate() == fact.predicate()
            && self.terms.iter().zip(&fact.values).all(|(&term, &value)| match term {
                Term::Var(var) => *binding.entry(var).or_insert(value) == value,
                Term::Value(constant) => constant == value,
            })
    }

    /// What the atom is about.
    pub fn subject(&self) -> Option<Term> {
        self.terms.get(self.predicate().subject_column()).copied()
    }

    pub fn map_terms(&self, map: &mut impl FnMut(Term) -> Term) -> Atom {
        Atom::new(self.name, self.terms.iter().map(|&term| map(term)))
    }
}

impl From<&Fact> for Atom {
    fn from(fact: &Fact) -> Atom {
        Atom::new(fact.name, fact.values.iter().copied().map(Term::Value))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Literal {
    Atom(Atom),
    /// Holds if the conjunction has no solution. Variables that are not bound outside it are local to it.
    Not(Vec<Literal>),
    /// A test; or, for `=` with an unbound variable alone on one side, an assignment.
    Compare(Expr, Comparator, Expr),
    Aggregate(Aggregate),
    /// Holds if one of the conjunctions does. It binds the variables that all of them bind. Any other variable that is
    /// not bound outside it is local to its alternative.
    Or(Vec<Vec<Literal>>),
}

/// `result = aggregator { terms : body }`. Variables that are not bound outside it are local to it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Aggregate {
    pub result: Term,
    pub aggregator: Aggregator,
    pub terms: Vec<Term>,
    pub body: Vec<Literal>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Aggregator {
    Count,
    Sum,
    Min,
    Max,
    Mean,
    /// These two calculate as `Sum` and `Mean` do. They say that equal values are meant to count once.
    SumDistinct,
    MeanDistinct,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Comparator {
    Equal,
    NotEqual,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

impl Comparator {
    /// The comparator for the same test with its sides swapped.
    pub fn mirrored(self) -> Comparator {
        match self {
            Comparator::Equal | Comparator::NotEqual => self,
            Comparator::Less => Comparator::Greater,
            Comparator::AtMost => Comparator::AtLeast,
            Comparator::Greater => Comparator::Less,
            Comparator::AtLeast => Comparator::AtMost,
        }
    }

    #[inline]
    pub fn holds(self, left: Value, right: Value) -> bool {
        left.compare(right).map_or(self == Comparator::NotEqual, |order| self.admits(order))
    }

    /// Whether two values in this order pass the comparison.
    #[inline]
    pub fn admits(self, order: Ordering) -> bool {
        match self {
            Comparator::Equal => order.is_eq(),
            Comparator::NotEqual => order.is_ne(),
            Comparator::Less => order.is_lt(),
            Comparator::AtMost => order.is_le(),
            Comparator::Greater => order.is_gt(),
            Comparator::AtLeast => order.is_ge(),
        }
    }

    pub fn opposite(self) -> Comparator {
        match self {
            Comparator::Equal => Comparator::NotEqual,
            Comparator::NotEqual => Comparator::Equal,
            Comparator::Less => Comparator::AtLeast,
            Comparator::AtMost => Comparator::Greater,
            Comparator::Greater => Comparator::AtMost,
            Comparator::AtLeast => Comparator::Less,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Expr {
    Term(Term),
    Apply(Function, Vec<Expr>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Function {
    /// Two numbers, or a date and a number of days.
    Add,
    /// Two numbers, a date and a number of days, or two dates, which gives days.
    Subtract,
    Multiply,
    Divide,
    Negate,
    Abs,
    /// To a number of decimal places, with halves away from zero.
    Round,
    Floor,
    Ceil,
    Mod,
    Year,
    Month,
    Day,
    /// A date from a year, a month and a day.
    Date,
    AddMonths,
    AddYears,
    /// Whole months from the first date to the second.
    MonthsBetween,
    /// Whole years from the first date to the second: an age.
    YearsBetween,
    /// Hours, with their fraction, from the first instant to the second. A date is the start of its day in UTC.
    HoursBetween,
    Concat,
    Length,
    Lower,
    Upper,
    /// Text, the position of the first character (from 1), and a length.
    Substring,
    /// Where the second text starts in the first, from 1; 0 if it is not there.
    Position,
    Text,
    Name,
    Number,
    /// The least of values of one kind.
    Min,
    Max,
    Pow,
    /// Text and a regular expression: 1 if that matches, and otherwise 0. See [`Literal::matches`].
    Matches,
    /// The value that the parameter of this name has on a date.
    Parameter(Value),
}

impl Expr {
    pub fn var(var: Var) -> Expr {
        Expr::Term(Term::Var(var))
    }

    pub fn value(value: Value) -> Expr {
        Expr::Term(Term::Value(value))
    }

    pub fn visit_terms(&self, visit: &mut impl FnMut(Term)) {
        match self {
            Expr::Term(term) => visit(*term),
            Expr::Apply(_, arguments) => arguments.iter().for_each(|argument| argument.visit_terms(visit)),
        }
    }

    /// Visits each call of a parameter, with the parameter's name and the expression for the date.
    pub fn visit_parameters<'e>(&'e self, visit: &mut impl FnMut(Value, &'e Expr)) {
        let Expr::Apply(function, arguments) = self else { return };
        arguments.iter().for_each(|argument| argument.visit_parameters(visit));
        if let (Function::Parameter(name), [date]) = (*function, &arguments[..]) {
            visit(name, date);
        }
    }

    pub fn map_terms(&self, map: &mut impl FnMut(Term) -> Term) -> Expr {
        match self {
            Expr::Term(term) => Expr::Term(map(*term)),
            Expr::Apply(function, arguments) => {
                Expr::Apply(*function, arguments.iter().map(|argument| argument.map_terms(map)).collect())
            }
        }
    }
}

impl Literal {
    /// A disjunction, written as `not (not a, not b)`. All its variables must therefore be bound outside it.
    pub fn any(alternatives: impl IntoIterator<Item = Literal>) -> Literal {
        Literal::Not(alternatives.into_iter().map(|literal| Literal::Not(vec![literal])).collect())
    }

    /// `matches(text, pattern)`
    pub fn matches(text: Expr, pattern: Value) -> Literal {
        let call = Expr::Apply(Function::Matches, vec![text, Expr::value(pattern)]);
        Literal::Compare(call, Comparator::Equal, Expr::value(Value::integer(1)))
    }

    /// The bodies directly inside a negation, an aggregate or alternatives.
    pub fn inner_bodies(&self) -> &[Vec<Literal>] {
        match self {
            Literal::Not(body) | Literal::Aggregate(Aggregate { body, .. }) => std::slice::from_ref(body),
            Literal::Or(alternatives) => alternatives,
            Literal::Atom(_) | Literal::Compare(..) => &[],
        }
    }

    /// Visits each call of a parameter, also in the bodies inside the literal.
    pub fn visit_parameters<'l>(&'l self, visit: &mut impl FnMut(Value, &'l Expr)) {
        if let Literal::Compare(left, _, right) = self {
            [left, right].into_iter().for_each(|side| side.visit_parameters(visit));
        }
        self.inner_bodies().iter().flatten().for_each(|literal| literal.visit_parameters(visit));
    }

    /// Visits every term, also under `not` and inside aggregates, in the order written.
    pub fn visit_terms(&self, visit: &mut impl FnMut(Term)) {
        match self {
            Literal::Atom(atom) => atom.terms.iter().copied().for_each(visit),
            Literal::Not(_) | Literal::Or(_) => {
                self.inner_bodies().iter().flatten().for_each(|literal| literal.visit_terms(visit))
            }
            Literal::Compare(left, _, right) => {
                left.visit_terms(visit);
                right.visit_terms(visit);
            }
            Literal::Aggregate(aggregate) => {
                visit(aggregate.result);
                aggregate.terms.iter().for_each(|&term| visit(term));
                aggregate.body.iter().for_each(|literal| literal.visit_terms(visit));
            }
        }
    }

    /// Visits every atom, also under `not` and inside aggregates.
    pub fn visit_atoms(&self, visit: &mut impl FnMut(&Atom)) {
        match self {
            Literal::Atom(atom) => visit(atom),
            _ => self.inner_bodies().iter().flatten().for_each(|literal| literal.visit_atoms(visit)),
        }
    }

    pub fn map_terms(&self, map: &mut impl FnMut(Term) -> Term) -> Literal {
        match self {
            Literal::Atom(atom) => Literal::Atom(atom.map_terms(map)),
            Literal::Not(body) => Literal::Not(body.iter().map(|literal| literal.map_terms(map)).collect()),
            Literal::Or(alternatives) => Literal::Or(
                alternatives.iter().map(|body| body.iter().map(|literal| literal.map_terms(map)).collect()).collect(),
            ),
            Literal::Compare(left, comparator, right) => {
                Literal::Compare(left.map_terms(map), *comparator, right.map_terms(map))
            }
            Literal::Aggregate(aggregate) => Literal::Aggregate(Aggregate {
                result: map(aggregate.result),
                aggregator: aggregate.aggregator,
                terms: aggregate.terms.iter().map(|&term| map(term)).collect(),
                body: aggregate.body.iter().map(|literal| literal.map_terms(map)).collect(),
            }),
        }
    }

    pub fn as_atom(&self) -> Option<&Atom> {
        if let Literal::Atom(atom) = self { Some(atom) } else { None }
    }

    /// If the literal is an aggregate, the variable that receives its result.
    pub fn result(&self) -> Option<Var> {
        if let Literal::Aggregate(aggregate) = self { aggregate.result.var() } else { None }
    }

    pub fn mentions(&self, var: Var) -> bool {
        let mut found = false;
        self.visit_terms(&mut |term| found |= term == Term::Var(var));
        found
    }

    pub fn substitute(&self, binding: &Binding) -> Literal {
        self.map_terms(&mut |term| term.substitute(binding))
    }

    /// The variables that a solution of `body` binds, in order of first occurrence. Variables that are local to a
    /// negation, an aggregate or an alternative are left out.
    pub fn outer_vars(body: &[Literal]) -> Vec<Var> {
        let mut outer = BTreeSet::new();
        for literal in body {
            match literal {
                Literal::Not(_) => {}
                Literal::Aggregate(aggregate) => outer.extend(aggregate.result.var()),
                Literal::Or(alternatives) => outer.extend(Literal::common_vars(alternatives)),
                _ => literal.visit_terms(&mut |term| outer.extend(term.var())),
            }
        }
        let mut ordered = Vec::new();
        for literal in body {
            literal.visit_terms(&mut |term| ordered.extend(term.var().filter(|var| outer.remove(var))));
        }
        ordered
    }
}

/// A Datalog rule: `head :- body`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Clause {
    pub head: Atom,
    pub body: Vec<Literal>,
}

impl Clause {
    /// Whether the two differ only in the names of their variables.
    pub fn is_variant_of(&self, other: &Clause) -> bool {
        let numbered = |clause: &Clause| {
            let mut numbers = BTreeMap::new();
            let mut number = |term: Term| {
                let next = Var::anonymous(numbers.len());
                term.var().map_or(term, |var| Term::Var(*numbers.entry(var).or_insert(next)))
            };
            let head = clause.head.map_terms(&mut number);
            Clause { head, body: clause.body.iter().map(|literal| literal.map_terms(&mut number)).collect() }
        };
        self.head.name == other.head.name && numbered(self) == numbered(other)
    }
}
