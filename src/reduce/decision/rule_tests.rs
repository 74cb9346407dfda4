//! The tests that a condition on one subject is made of, such as `income <= 21000`.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use crate::model::{Atom, Categories, Comparator, Expr, Literal, Ontology, Outcome, Quality, Term, Value, Var};

/// One condition on [`Outcome::subject`]. It shares no other variable with the rest of its rule.
#[derive(Clone, Debug)]
pub struct RuleTest {
    pub body: Vec<Literal>,
    /// Finds a categorical value of the object that occurred in no past decision. If there is one, the test is unknown.
    pub unseen: Option<CategoryRead>,
    parts: OnceLock<Vec<TestPart>>,
}

/// A single test, as a reader would count them.
#[derive(Clone, Debug)]
pub struct TestPart {
    pub body: Vec<Literal>,
    pub form: Form,
}

/// The path of features by which a test reaches the categorical value that it compares.
#[derive(Clone, Debug, PartialEq)]
pub struct CategoryRead {
    /// A body that binds the variables of `atom`.
    pub body: Vec<Literal>,
    /// The last link of the path: `feature(subject, ?value)`.
    pub atom: Atom,
    /// The values that past decisions had.
    pub known: Vec<Value>,
}

/// The shape of a simple test on the subject's own concepts or columns. `Compares` tests a feature against a constant,
/// as in `age >= 18`, and `Versus` against another feature. Any other test is `General`.
#[derive(Clone, Debug, PartialEq)]
pub enum Form {
    Is { concept: Value, is_negated: bool },
    Among { feature: Value, values: Vec<Value>, is_negated: bool },
    Compares(Value, Comparator, Value),
    Versus(Value, Comparator, Value),
    General,
}

/// Splits `body` into independent tests, in the order written. Their conjunction is equivalent to `body`.
pub fn split_tests(ontology: &Ontology, body: &[Literal]) -> Vec<Vec<Literal>> {
    let mut shared = BTreeSet::from_iter(Literal::outer_vars(body));
    shared.remove(&Outcome::subject());
    let mut groups: Vec<Vec<usize>> = Vec::new();
    for (at, literal) in body.iter().enumerate() {
        let own = Vec::from_iter(shared.iter().filter(|&&var| literal.mentions(var)));
        let is_linked =
            |group: &mut Vec<usize>| group.iter().any(|&other| own.iter().any(|&&var| body[other].mentions(var)));
        let mut joined = Vec::from_iter(groups.extract_if(.., is_linked).flatten().chain([at]));
        joined.sort_unstable();
        groups.push(joined);
    }
    groups.sort();
    let literals = |group: Vec<usize>| Vec::from_iter(group.into_iter().map(|at| body[at].clone()));
    groups.into_iter().map(literals).flat_map(|group| split_on_columns(ontology, group)).collect()
}

/// Splits comparisons on single-valued columns into separate tests, such as `age > 17` and `age < 67`. That is sound
/// because each test reads the same value.
fn split_on_columns(ontology: &Ontology, group: Vec<Literal>) -> Vec<Vec<Literal>> {
    let (reads, checks): (Vec<&Literal>, Vec<&Literal>) = group.iter().partition(|one| matches!(one, Literal::Atom(_)));
    let column =
        |read: &&Literal| column_read(read).filter(|&(feature, _)| ontology.has_quality(feature, Quality::Single));
    let Some(columns) = reads.iter().map(column).collect::<Option<Vec<_>>>() else { return vec![group] };
    let vars = BTreeSet::from_iter(columns.iter().map(|&(_, var)| var));
    let assigns = Literal::outer_vars(&group).iter().any(|var| *var != Outcome::subject() && !vars.contains(var));
    if assigns || vars.len() < columns.len() || checks.len() < 2 || excluded_values(checks.iter().copied()).is_some() {
        return vec![group];
    }
    let with_reads = |check: &&Literal| {
        let needed = reads.iter().zip(&columns).filter(|(_, (_, var))| check.mentions(*var));
        needed.map(|(read, _)| *read).chain([*check]).cloned().collect()
    };
    checks.iter().map(with_reads).collect()
}

/// The feature and the variable of `feature(?x, ?var)`.
fn column_read(literal: &Literal) -> Option<(Value, Var)> {
    let Literal::Atom(atom) = literal else { return None };
    let [Term::Var(subject), Term::Var(var)] = atom.terms[..] else { return None };
    (subject == Outcome::subject() && var != subject).then_some((atom.name, var))
}

/// The variable and the values of `?v != a, ?v != b`.
fn excluded_values<'l>(literals: impl IntoIterator<Item = &'l Literal>) -> Option<(Var, Vec<Value>)> {
    let excluded = |literal: &Literal| match comparison(literal)? {
        (Term::Var(var), Comparator::NotEqual, Term::Value(value)) => Some((var, value)),
        _ => None,
    };
    let pairs: Vec<(Var, Value)> = literals.into_iter().map(excluded).collect::<Option<_>>()?;
    let var = pairs.first()?.0;
    pairs.iter().all(|pair| pair.0 == var).then(|| (var, pairs.iter().map(|pair| pair.1).collect()))
}

/// The variable and the values of `?v in (a, b)`, or of the same written as `not (?v != a, ?v != b)`. The last part is
/// true for the negation of that: `?v not in (a, b)`, or `?v != a, ?v != b`.
fn listed_values(checks: &[Literal]) -> Option<(Var, Vec<Value>, bool)> {
    match checks {
        _ if let Some((var, values)) = excluded_values(checks) => Some((var, values, true)),
        [Literal::Not(inner)] => listed_values(inner).map(|(var, values, is_negated)| (var, values, !is_negated)),
        [only] => {
            let (&Expr::Term(Term::Var(var)), choices) = only.as_membership()? else { return None };
            let constant =
                |choice: &Expr| if let Expr::Term(Term::Value(value)) = *choice { Some(value) } else { None };
            Some((var, choices.into_iter().map(constant).collect::<Option<_>>()?, false))
        }
        _ => None,
    }
}

/// A comparison of two terms, or its negation.
fn comparison(literal: &Literal) -> Option<(Term, Comparator, Term)> {
    match literal {
        Literal::Compare(Expr::Term(left), comparator, Expr::Term(right)) => Some((*left, *comparator, *right)),
        Literal::Not(inner) if let [only] = &inner[..] => {
            comparison(only).map(|(left, comparator, right)| (left, comparator.opposite(), right))
        }
        _ => None,
    }
}

impl Form {
    pub fn of(body: &[Literal]) -> Form {
        Form::recognise(body).unwrap_or(Form::General)
    }

    fn recognise(body: &[Literal]) -> Option<Form> {
        let subject = Term::Var(Outcome::subject());
        let among = |feature, values, is_negated| Form::Among { feature, values, is_negated };
        match body {
            [Literal::Not(inner)] => Some(Form::recognise(inner)?.negated()),
            [Literal::Atom(atom)] => match atom.terms[..] {
                [only] if only == subject => Some(Form::Is { concept: atom.name, is_negated: false }),
                [first, Term::Value(value)] if first == subject => Some(among(atom.name, vec![value], false)),
                _ => None,
            },
            [first, second, rest @ ..] if let Some((other, its_var)) = column_read(second) => {
                let (feature, var) = column_read(first)?;
                match rest {
                    [] if var == its_var => Some(Form::Versus(feature, Comparator::Equal, other)),
                    [check] => match comparison(check)? {
                        (left, how, right) if [left, right] == [var, its_var].map(Term::Var) => {
                            Some(Form::Versus(feature, how, other))
                        }
                        (left, how, right) if [right, left] == [var, its_var].map(Term::Var) => {
                            Some(Form::Versus(other, how, feature))
                        }
                        _ => None,
                    },
                    _ => None,
                }
            }
            [first, checks @ ..] => {
                let (feature, var) = column_read(first)?;

                match checks {
                    _ if let Some((listed, values, is_negated)) = listed_values(checks) => {
                        (listed == var).then(|| among(feature, values, is_negated))
                    }
                    [check] => match comparison(check)? {
                        (left, ..) if left != Term::Var(var) => None,
                        (_, Comparator::Equal, Term::Value(value)) => Some(among(feature, vec![value], false)),
                        (_, how, Term::Value(value)) => Some(Form::Compares(feature, how, value)),
                        _ => None,
                    },
                    _ => None,
                }
            }
            [] => None,
        }
    }

    /// The feature that the test is about.
    pub fn column(&self) -> Option<Value> {
        match *self {
            Form::Among { feature, .. } | Form::Compares(feature, ..) | Form::Versus(feature, ..) => Some(feature),
            Form::Is { .. } | Form::General => None,
        }
    }

    /// The opposite test.
    pub fn negated(self) -> Form {
        match self {
            Form::Is { concept, is_negated } => Form::Is { concept, is_negated: !is_negated },
            Form::Among { feature, values, is_negated } => Form::Among { feature, values, is_negated: !is_negated },
            Form::Compares(feature, comparator, value) => Form::Compares(feature, comparator.opposite(), value),
            Form::Versus(feature, comparator, other) => Form::Versus(feature, comparator.opposite(), other),
            Form::General => Form::General,
        }
    }
}

/// Whether the parts have been worked out yet makes no difference.
impl PartialEq for RuleTest {
    fn eq(&self, other: &RuleTest) -> bool {
        (&self.body, &self.unseen) == (&other.body, &other.unseen)
    }
}

impl RuleTest {
    pub fn plain(body: Vec<Literal>) -> RuleTest {
        RuleTest { body, unseen: None, parts: OnceLock::new() }
    }

    /// A test of a learned rule. It is unknown for a categorical value that is not in `categories`.
    pub fn learned(body: Vec<Literal>, categories: &[Categories]) -> RuleTest {
        let unseen = CategoryRead::of(&body).and_then(|(mut read, _)| {
            let known = categories.iter().find(|known| known.feature == read.atom.name)?;
            let name = Expr::Term(read.atom.terms[1]);
            let differs = |&value| Literal::Compare(name.clone(), Comparator::NotEqual, Expr::value(value));
            read.body.extend(known.values.iter().map(differs));
            Some(CategoryRead { known: known.values.clone(), ..read })
        });
        RuleTest { unseen, ..RuleTest::plain(body) }
    }

    /// `ontology` must be the one that the test's plan was made under.
    pub fn parts(&self, ontology: &Ontology) -> &[TestPart] {
        let part = |body: Vec<Literal>| TestPart { form: Form::of(&body), body };
        self.parts.get_or_init(|| split_tests(ontology, &self.body).into_iter().map(part).collect())
    }
}

impl CategoryRead {
    /// Recognises a test that follows features to a categorical value and compares it with constants. Returns the path
    /// and the constants.
    pub fn of(test: &[Literal]) -> Option<(CategoryRead, Vec<Value>)> {
        if let [Literal::Not(inner)] = test {
            return CategoryRead::of(inner);
        }
        let (path, checks) = test.split_at(test.iter().take_while(|one| matches!(one, Literal::Atom(_))).count());
        let (Literal::Atom(last), before) = path.split_last()? else { return None };
        let [subject @ Term::Var(_), end] = last.terms[..] else { return None };
        let constants = match (end, checks) {
            (Term::Value(value), []) => vec![value],
            (Term::Value(_), _) => return None,
            (Term::Var(var), _) => listed_values(checks).filter(|found| found.0 == var)?.1,
        };
        // A typed name cannot contain a space, so this variable clashes with none.
        let atom = Atom::new(last.name, [subject, Term::Var(Var::named("its category"))]);
        let body = before.iter().cloned().chain([Literal::Atom(atom.clone())]).collect();
        constants
            .iter()
            .all(|value| !value.is_ordered())
            .then_some((CategoryRead { body, atom, known: Vec::new() }, constants))
    }
}
