//! Infers the kinds of a body's variables, and finds tests that can never pass, such as a date compared with a
//! number.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::engine::rules::functions;
use crate::engine::schema::definition::Mapping;
use crate::engine::storage::database::Database;
use crate::model::{
    Aggregate, Aggregator, Atom, Comparator, Datum, Expr, Function, Kind, Kinds, Literal, Ontology, Predicate, Term,
    Value, Var,
};

/// Inference follows clauses to this depth. A predicate that lies deeper is assumed to hold any kind.
const DEEPEST: usize = 32;

/// A condition that has the same result for all values, because its parts are of different kinds.
pub struct KindClash {
    pub condition: Literal,
    pub parts: Vec<(ClashPart, Kinds)>,
    /// A constant that is probably miswritten, such as a date in quotes, and its correction.
    pub slip: Option<(Value, Value)>,
}

#[derive(Clone)]
pub enum ClashPart {
    /// An argument position of the predicate with this name.
    Place(Value),
    /// The result of the aggregate, if the condition is one.
    Aggregate,
    Expr(Expr),
}

/// A type checker for bodies. It caches the kinds of each predicate's arguments, so reuse it for many conditions.
pub struct KindChecker<'a> {
    database: &'a Database,
    places: FxHashMap<(Predicate, usize), KnownKinds>,
    depth: usize,
}

/// The kinds that something may have.
#[derive(Clone, Copy)]
struct KnownKinds {
    kinds: Kinds,
    /// Whether a range or a table fixes these kinds. If not, later facts may add others.
    is_settled: bool,
}

/// A body's variables, and the first clash among its conditions.
struct VariableKinds<'a> {
    ontology: &'a Ontology,
    vars: BTreeMap<Var, KnownKinds>,
    clash: Option<KindClash>,
}

impl<'a> KindChecker<'a> {
    pub fn new(database: &'a Database) -> Self {
        KindChecker { database, places: FxHashMap::default(), depth: 0 }
    }

    pub fn clash_in(&mut self, body: &[Literal]) -> Option<KindClash> {
        self.scope(body, BTreeMap::new()).clash
    }

    fn scope(&mut self, body: &[Literal], vars: BTreeMap<Var, KnownKinds>) -> VariableKinds<'a> {
        let mut scope = VariableKinds { ontology: self.database.ontology(), vars, clash: None };
        for literal in body {
            if let Literal::Atom(atom) = literal {
                self.read_atom(literal, atom, &mut scope);
            }
        }
        scope.assign(body);
        for literal in body {
            if let Literal::Aggregate(aggregate) = literal {
                let result = self.aggregate(aggregate, &mut scope);
                scope.unify(literal, ClashPart::Aggregate, result, aggregate.result);
                scope.assign(body);
            }
            if let Literal::Or(alternatives) = literal {
                self.alternatives(alternatives, &mut scope);
                scope.assign(body);
            }
        }
        for literal in body {
            match literal {
                Literal::Compare(left, _, right) => {
                    let sides = [left, right].map(|side| (ClashPart::Expr(side.clone()), scope.expr(literal, side)));
                    scope.require_alike(literal, sides);
                }
                Literal::Not(inner) => scope.clash = scope.clash.or(self.scope(inner, scope.vars.clone()).clash),
                Literal::Atom(_) | Literal::Aggregate(_) | Literal::Or(_) => {}
            }
        }
        scope
    }

    fn read_atom(&mut self, literal: &Literal, atom: &Atom, scope: &mut VariableKinds) {
        for (position, &term) in atom.terms.iter().enumerate() {
            let held = self.place(atom.predicate(), position);
            scope.unify(literal, ClashPart::Place(atom.name), held, term);
        }
    }

    fn aggregate(&mut self, aggregate: &Aggregate, outer: &mut VariableKinds) -> KnownKinds {
        let inner = self.scope(&aggregate.body, outer.vars.clone());
        let first = aggregate.terms.first().map_or(KnownKinds::ANY, |&term| inner.term(term));
        outer.clash = outer.clash.take().or(inner.clash);
        match aggregate.aggregator {
            Aggregator::Min | Aggregator::Max => first,
            _ => KnownKinds::of(Kind::Number),
        }
    }

    /// A variable that the alternatives bind has any kind that one of them gives it.
    fn alternatives(&mut self, alternatives: &[Vec<Literal>], outer: &mut VariableKinds) {
        let inner = Vec::from_iter(alternatives.iter().map(|body| self.scope(body, outer.vars.clone())));
        for var in Literal::common_vars(alternatives) {
            let held = inner.iter().map(|scope| scope.term(Term::Var(var))).reduce(KnownKinds::or);
            // It may only be tested here, and get its kind from a later literal.
            if let Some(held) = held.filter(|held| held.kinds != Kinds::ANY) {
                outer.vars.entry(var).or_insert(held);
            }
        }
        outer.clash = outer.clash.take().or(inner.into_iter().find_map(|scope| scope.clash));
    }

    /// The kinds of one argument of a predicate, from its facts, its clauses and the predicates that it includes.
    fn place(&mut self, predicate: Predicate, position: usize) -> KnownKinds {
        if let Some(&held) = self.places.get(&(predicate, position)) {
            return held;
        }
        if predicate.is_internal() || self.depth == DEEPEST {
            return KnownKinds::ANY;
        }
        // A provisional entry ends recursion: a clause that leads back to this argument assumes any kind.
        self.places.insert((predicate, position), KnownKinds::ANY);
        self.depth += 1;
        let node = self.database.schema().node(predicate);
        let mut held = self.stated(predicate, position);
        for (clause, _) in &node.clauses {
            held = held.or(self.scope(&clause.body, BTreeMap::new()).term(clause.head.terms[position]));
        }
        for included in &node.includes {
            held = held.or(match included.mapping {
                Mapping::Column(_) => KnownKinds::of(Kind::Name),
                mapping => self.place(included.predicate, mapping.source_column(position)),
            });
        }
        self.depth -= 1;
        let held = if held.kinds == Kinds::NONE { KnownKinds::ANY } else { held };
        self.places.insert((predicate, position), held);
        held
    }

    fn stated(&self, predicate: Predicate, position: usize) -> KnownKinds {
        let schema = (predicate.arity == 2 && position == 1).then(|| self.database.feature_schema(predicate.name));
        let kinds = self.database.stated_kinds(predicate, position);
        match schema.map(|schema| (schema.kind, schema.open)) {
            Some((Some(kind), _)) => KnownKinds::of(kind),
            Some((None, true)) if kinds == Kinds::NONE => KnownKinds::ANY,
            _ => KnownKinds { kinds, is_settled: kinds == Kinds::NONE },
        }
    }
}

impl VariableKinds<'_> {
    fn term(&self, term: Term) -> KnownKinds {
        match term {
            Term::Value(value) => KnownKinds::of(value.kind()),
            Term::Var(var) => self.vars.get(&var).copied().unwrap_or(KnownKinds::ANY),
        }
    }

    /// Narrows the kinds of `term` to those of `source`, and reports a clash if they share none.
    fn unify(&mut self, condition: &Literal, source: ClashPart, held: KnownKinds, term: Term) {
        let own = self.term(term);
        self.require_alike(condition, [(source, held), (ClashPart::Expr(Expr::Term(term)), own)]);
        if let Term::Var(var) = term {
            self.vars.insert(var, own.and(held));
        }
    }

    /// Infers the kind of each variable that an `=` assigns.
    fn assign(&mut self, body: &[Literal]) {
        while let Some((literal, var, source)) = body.iter().find_map(|literal| self.assignment(literal)) {
            let held = self.expr(literal, source);
            self.vars.insert(var, held);
        }
    }

    fn assignment<'l>(&self, literal: &'l Literal) -> Option<(&'l Literal, Var, &'l Expr)> {
        let Literal::Compare(left, Comparator::Equal, right) = literal else { return None };
        [(left, right), (right, left)].into_iter().find_map(|(target, source)| {
            let Expr::Term(Term::Var(var)) = *target else { return None };
            let mut is_ready = !self.vars.contains_key(&var);
            source.visit_terms(&mut |term| is_ready &= term.var().is_none_or(|var| self.vars.contains_key(&var)));
            is_ready.then_some((literal, var, source))
        })
    }

    fn expr(&mut self, condition: &Literal, expr: &Expr) -> KnownKinds {
        let (function, arguments) = match expr {
            Expr::Term(term) => return self.term(*term),
            Expr::Apply(function, arguments) => (*function, arguments),
        };
        let parts =
            Vec::from_iter(arguments.iter().map(|one| (ClashPart::Expr(one.clone()), self.expr(condition, one))));
        let ontology = self.ontology;
        let result_kinds = |function, kinds: &[Kinds]| result_kinds(ontology, function, kinds);
        let kinds = result_kinds(function, &Vec::from_iter(parts.iter().map(|part| part.1.kinds)));
        if kinds == Kinds::NONE {
            self.report(condition, &parts, |kinds| result_kinds(function, kinds) != Kinds::NONE);
            return KnownKinds::ANY;
        }
        let whatever_comes = parts.iter().map(|part| if part.1.is_settled { part.1.kinds } else { Kinds::ANY });
        KnownKinds { kinds, is_settled: kinds == result_kinds(function, &Vec::from_iter(whatever_comes)) }
    }

    fn require_alike(&mut self, condition: &Literal, sides: [(ClashPart, KnownKinds); 2]) {
        let overlap = |kinds: &[Kinds]| kinds[0].intersection(kinds[1]) != Kinds::NONE;
        if !overlap(&[sides[0].1.kinds, sides[1].1.kinds]) {
            self.report(condition, &sides, overlap);
        }
    }

    /// Records the first clash. If later facts could add kinds, it counts only where a constant is plainly
    /// miswritten, such as a date in quotes.
    fn report(&mut self, condition: &Literal, parts: &[(ClashPart, KnownKinds)], fit: impl Fn(&[Kinds]) -> bool) {
        let is_settled = parts.iter().all(|part| part.1.is_settled);
        let kinds = Vec::from_iter(parts.iter().map(|part| part.1.kinds));
        // Suggest quoting a number only in a match or a test of equality. In `<` or arithmetic it was meant as a
        // number.
        let may_be_code = is_settled
            && matches!(condition, Literal::Atom(_) | Literal::Compare(_, Comparator::Equal | Comparator::NotEqual, _));
        let slip = parts.iter().enumerate().find_map(|(at, (part, _))| {
            let ClashPart::Expr(Expr::Term(Term::Value(constant))) = *part else { return None };
            let mut others = spellings(constant).filter(|_| may_be_code || !constant.is_ordered());
            let fits = |other: &Value| fit(&[&kinds[..at], &[Kinds::of(other.kind())], &kinds[at + 1..]].concat());
            Some((constant, others.find(fits)?))
        });
        if self.clash.is_none() && (is_settled || slip.is_some()) {
            let parts = parts.iter().map(|(part, held)| (part.clone(), held.kinds)).collect();
            self.clash = Some(KindClash { condition: condition.clone(), parts, slip });
        }
    }
}

impl KnownKinds {
    const ANY: KnownKinds = KnownKinds { kinds: Kinds::ANY, is_settled: true };

    fn of(kind: Kind) -> KnownKinds {
        KnownKinds { kinds: Kinds::of(kind), is_settled: true }
    }

    fn or(self, other: KnownKinds) -> KnownKinds {
        KnownKinds { kinds: self.kinds.union(other.kinds), is_settled: self.is_settled && other.is_settled }
    }

    /// The kinds in common. If there are none, any kind is allowed, so that one clash causes no others.
    fn and(self, other: KnownKinds) -> KnownKinds {
        let kinds = self.kinds.intersection(other.kinds);
        let settles = |held: KnownKinds| held.is_settled && held.kinds == kinds;
        if kinds == Kinds::NONE {
            KnownKinds::ANY
        } else {
            KnownKinds { kinds, is_settled: settles(self) || settles(other) }
        }
    }
}

/// The kinds that a function can return. They are found by applying it to a sample of each kind, so they always
/// match what it does.
fn result_kinds(ontology: &Ontology, function: Function, arguments: &[Kinds]) -> Kinds {
    match function {
        Function::Concat => return Kinds::of(Kind::Text),
        Function::Min | Function::Max => return arguments.iter().copied().fold(Kinds::ANY, Kinds::intersection),
        Function::Parameter(name) => {
            let kinds = Kinds::from_iter(ontology.parameter_values(name).map(|dated| dated.value.kind()));
            let is_dated = arguments.iter().all(|date| date.contains(Kind::Date));
            return if kinds == Kinds::NONE {
                Kinds::ANY
            } else if is_dated {
                kinds
            } else {
                Kinds::NONE
            };
        }
        _ => {}
    }
    let sample = |kind| match kind {
        Kind::Name => Value::name("1"),
        Kind::Number => Value::integer(1),
        Kind::Date => Value::date(jiff::civil::date(2000, 1, 1)),
        Kind::Text => Value::text("1"),
    };
    let calls = arguments.iter().fold(vec![Vec::new()], |calls: Vec<Vec<Value>>, kinds| {
        calls.iter().flat_map(|call| kinds.iter().map(move |kind| [call, &[sample(kind)][..]].concat())).collect()
    });
    calls.iter().filter_map(|call| functions::apply(function, call).ok()?).map(Value::kind).collect()
}

/// The values of each kind that have the same text as `value`, such as `17` and `"17"`.
fn spellings(value: Value) -> impl Iterator<Item = Value> {
    let text = (!matches!(value.datum(), Datum::Tagged(..) | Datum::Typed(..))).then(|| value.to_string());
    text.into_iter().flat_map(|text| {
        let (number, date) = (text.parse().ok().map(Value::number), Value::of_iso(&text));
        [number, date, Some(Value::name(&text)), Some(Value::text(&text))].into_iter().flatten()
    })
}
