//! Conditions as formulas over the columns and concepts of one object, with derived predicates copied in.

use std::collections::{BTreeMap, BTreeSet};

use super::calculations::{Calculations, Operand};
use crate::engine::{Evaluator, Reading, can_run};
use crate::model::{
    Atom, Binding, Clause, Comparator, Declaration, ErrorKind, Expr, Function, Kind, Literal, Outcome, Predicate,
    Quality, Result, Schedule, Term, Value, Var,
};

/// A body that has more ways to hold than this, or that takes more steps to copy in, is not judged.
const MOST_WAYS: usize = 1000;
const MOST_STEPS: usize = 100_000;
/// The greatest depth to which derived predicates are copied in.
const DEEPEST: usize = 16;

#[derive(Clone, Debug, PartialEq)]
pub enum Formula {
    /// The object is in the concept, or has a value of the feature.
    Has(Predicate),
    Compares(Value, Comparator, Value),
    /// Compares two features.
    Versus(Value, Comparator, Value),
    /// A condition that may hold or not, for all that the columns tell.
    Unjudged,
    Not(Box<Formula>),
    All(Vec<Formula>),
    Any(Vec<Formula>),
}

type Scope = BTreeMap<Var, Operand>;
/// One way for a body to hold, and what its variables then are.
type Way = (Formula, Scope);

pub struct FormulaMaker<'m> {
    evaluator: &'m Evaluator,
    /// The concepts that the object is known to have.
    known: BTreeSet<Value>,
    /// The features of which a condition asks whether they have no value.
    pub tested_for_absence: BTreeSet<Value>,
    /// For each column that picks a parameter's value, the first day on which all such parameters have one.
    pub first_days: BTreeMap<Value, Value>,
    /// Only for a decision table, which can test what it calculates.
    pub calculations: Option<Calculations>,
    calls: Vec<Predicate>,
    steps: usize,
}

impl Formula {
    pub const TRUE: Formula = Formula::All(Vec::new());
    pub const FALSE: Formula = Formula::Any(Vec::new());

    pub fn all(parts: impl IntoIterator<Item = Formula>) -> Formula {
        let mut all = Vec::new();
        for part in parts {
            match part {
                Formula::All(inner) => all.extend(inner),
                _ if part == Formula::FALSE => return part,
                _ => all.push(part),
            }
        }
        Formula::All(all)
    }

    pub fn visit_tests(&self, visit: &mut impl FnMut(&Formula)) {
        match self {
            Formula::Not(inner) => inner.visit_tests(visit),
            Formula::All(parts) | Formula::Any(parts) => parts.iter().for_each(|part| part.visit_tests(visit)),
            _ => visit(self),
        }
    }

    pub fn is_judged(&self) -> bool {
        let mut is_judged = true;
        self.visit_tests(&mut |test| is_judged &= *test != Formula::Unjudged);
        is_judged
    }

    fn constant(holds: bool) -> Formula {
        if holds { Formula::TRUE } else { Formula::FALSE }
    }
}

impl<'m> FormulaMaker<'m> {
    pub fn new(evaluator: &'m Evaluator, concept: Value) -> FormulaMaker<'m> {
        let known = evaluator.database().ontology().with_ancestors([concept]).into_iter().collect();
        FormulaMaker {
            evaluator,
            known,
            tested_for_absence: BTreeSet::new(),
            first_days: BTreeMap::new(),
            calculations: None,
            calls: Vec::new(),
            steps: 0,
        }
    }

    /// Arithmetic is then a column of its own, and so is a derived feature or concept that cannot be copied in.
    pub fn for_table(evaluator: &'m Evaluator, concept: Value) -> FormulaMaker<'m> {
        FormulaMaker { calculations: Some(Calculations::default()), ..FormulaMaker::new(evaluator, concept) }
    }

    /// Where a condition on [`Outcome::subject`] holds, for each thing that `term` then stands for.
    pub fn results(&mut self, body: &[Literal], term: Term) -> Result<Vec<(Formula, Operand)>> {
        self.steps = 0;
        let mut results: Vec<(Vec<Formula>, Operand)> = Vec::new();
        for (formula, scope) in self.ways(body, Scope::from([(Outcome::subject(), Operand::Subject)]))? {
            let result = operand_of(term, &scope);
            match results.iter_mut().find(|known| known.1 == result) {
                Some((ways, _)) => ways.push(formula),
                None => results.push((vec![formula], result)),
            }
        }
        Ok(results.into_iter().map(|(ways, result)| (Formula::Any(ways), result)).collect())
    }

    /// The same for each value. `None` stands for a value that is no constant.
    pub fn cases(&mut self, body: &[Literal], term: Term) -> Result<BTreeMap<Option<Value>, Formula>> {
        let mut cases: BTreeMap<_, Vec<Formula>> = BTreeMap::new();
        for (formula, result) in self.results(body, term)? {
            let value = if let Operand::Constant(value) = result { Some(value) } else { None };
            cases.entry(value).or_default().push(formula);
        }
        Ok(cases.into_iter().map(|(value, ways)| (value, Formula::Any(ways))).collect())
    }

    fn ways(&mut self, body: &[Literal], scope: Scope) -> Result<Vec<Way>> {
        let order = in_running_order(body, &scope);
        let mut ways = vec![(Formula::TRUE, scope.clone())];
        for literal in order {
            let mut next = Vec::new();
            for (before, scope) in ways {
                self.steps += 1;
                let found = if self.steps > MOST_STEPS {
                    vec![(Formula::Unjudged, scope)]
                } else {
                    self.literal(literal, scope)?
                };
                next.extend(found.into_iter().map(|(formula, scope)| (Formula::all([before.clone(), formula]), scope)));
            }
            next.retain(|(formula, _)| *formula != Formula::FALSE);
            if next.len() > MOST_WAYS {
                return Ok(vec![unjudged(body, scope)]);
            }
            ways = next;
        }
        Ok(ways)
    }

    fn literal(&mut self, literal: &Literal, scope: Scope) -> Result<Vec<Way>> {
        Ok(match literal {
            Literal::Atom(atom) if self.calculations.is_some() => return self.atom_in_table(atom, scope),
            Literal::Atom(atom) => return self.atom(atom, scope),
            Literal::Not(body) => {
                if let [Literal::Atom(Atom { name, terms })] = &body[..]
                    && let [_, Term::Var(value)] = terms[..]
                    && !scope.contains_key(&value)
                {
                    self.tested_for_absence.insert(*name);
                }
                vec![(Formula::Not(Box::new(either(self.ways(body, scope.clone())?))), scope)]
            }
            Literal::Or(alternatives) => {
                let (common, mut ways) = (Literal::common_vars(alternatives), Vec::new());
                for body in alternatives {
                    ways.extend(self.ways(body, scope.clone())?);
                }
                ways.iter_mut().for_each(|way| way.1.retain(|var, _| scope.contains_key(var) || common.contains(var)));
                merged(ways, scope)
            }
            Literal::Compare(left, comparator, right) => {
                let mut ways = Vec::new();
                let is_free = |side: &Expr| matches!(side, Expr::Term(Term::Var(var)) if !scope.contains_key(var));
                let (left, comparator, right) =
                    if is_free(right) { (right, comparator.mirrored(), left) } else { (left, *comparator, right) };
                for (second, value) in self.operands(right, &scope)? {
                    if let (&Expr::Term(term), Comparator::Equal) = (left, comparator) {
                        // A calculation that is not followed may also have no result.
                        let exists = if value == Operand::Other { Formula::Unjudged } else { Formula::TRUE };
                        ways.push(self.unify((Formula::all([second, exists]), scope.clone()), term, value));
                        continue;
                    }
                    for (first, own) in self.operands(left, &scope)? {
                        ways.push((
                            Formula::all([first, second.clone(), self.compare(own, comparator, value)]),
                            scope.clone(),
                        ));
                    }
                }
                merged(ways, scope)
            }
            Literal::Aggregate(_) => vec![unjudged(std::slice::from_ref(literal), scope)],
        })
    }

    fn atom_in_table(&mut self, atom: &Atom, scope: Scope) -> Result<Vec<Way>> {
        let (ways, has) = (self.atom(atom, scope.clone())?, Formula::Has(atom.predicate()));
        let is_followed = |(formula, scope): &Way| {
            formula.is_judged() && atom.terms.iter().all(|&term| operand_of(term, scope) != Operand::Other)
        };
        Ok(match atom.terms[..] {
            _ if ways.iter().all(is_followed) || operand_of(atom.terms[0], &scope) != Operand::Subject => ways,
            [_] => vec![(has, scope)],
            [_, value] => vec![self.unify((has, scope), value, Operand::Column(atom.name))],
            _ => ways,
        })
    }

    fn atom(&mut self, atom: &Atom, scope: Scope) -> Result<Vec<Way>> {
        let (database, predicate) = (self.evaluator.database(), atom.predicate());
        let ontology = database.ontology();
        if let Some((name, subject)) = atom.as_absence()
            && operand_of(subject, &scope) == Operand::Subject
        {
            self.tested_for_absence.insert(name);
            return Ok(vec![(Formula::Not(Box::new(Formula::Has(ontology.denied_by_no(name)))), scope)]);
        }
        let is_own = predicate.arity <= 2 && operand_of(atom.terms[0], &scope) == Operand::Subject;
        if is_own && predicate.arity == 1 && self.known.contains(&atom.name) {
            return Ok(vec![(Formula::TRUE, scope)]);
        }
        let clauses =
            self.clauses(predicate).filter(|_| !self.calls.contains(&predicate) && self.calls.len() < DEEPEST);
        let has_facts =
            self.evaluator.scenario().layers().any(|layer| database.column(layer, predicate, 0).next().is_some());
        let is_input = has_facts || database.feature_schema(atom.name).open || ontology.is_concept(atom.name);
        let (clauses, mut ways) = match clauses {
            Some(clauses) if is_own && predicate.arity == 1 && (is_input || clauses.is_empty()) => {
                (clauses, vec![(Formula::Has(predicate), scope.clone())])
            }
            Some(clauses) if is_own && clauses.is_empty() => {
                return Ok(vec![self.unify(
                    (Formula::Has(predicate), scope),
                    atom.terms[1],
                    Operand::Column(atom.name),
                )]);
            }
            Some(clauses) if !is_input && !clauses.is_empty() => (clauses, Vec::new()),
            _ => return Ok(vec![unjudged(&[Literal::Atom(atom.clone())], scope)]),
        };
        self.calls.push(predicate);
        for clause in &clauses {
            ways.extend(self.call(clause, atom, &scope)?);
        }
        self.calls.pop();
        Ok(merged(ways, scope))
    }

    fn call(&mut self, clause: &Clause, atom: &Atom, scope: &Scope) -> Result<Vec<Way>> {
        let pairs = clause.head.terms.iter().copied().zip(atom.terms.iter().copied());
        let (free, given): (Vec<_>, Vec<_>) =
            pairs.partition(|(_, outer)| outer.var().is_some_and(|var| !scope.contains_key(&var)));
        let (entry, inner) = given.into_iter().fold((Formula::TRUE, Scope::new()), |way, (inner, outer)| {
            self.unify(way, inner, operand_of(outer, scope))
        });
        let ways = self.ways(&clause.body, inner)?.into_iter().map(|(formula, found)| {
            let way = (Formula::all([entry.clone(), formula]), scope.clone());
            free.iter().fold(way, |way, &(inner, outer)| self.unify(way, outer, operand_of(inner, &found)))
        });
        Ok(ways.collect())
    }

    /// The clauses that derive the predicate, with one for each subconcept. `None` if other objects' facts add to it.
    fn clauses(&self, predicate: Predicate) -> Option<Vec<Clause>> {
        let (name, mut clauses) = (predicate.name, Vec::new());
        for declaration in self.evaluator.database().ontology().about(name) {
            match *declaration {
                Declaration::Clause(ref clause) if clause.head.predicate() == predicate => {
                    clauses.push(Clause::clone(clause))
                }
                Declaration::Subconcept { concept, parent } if parent == name && predicate.arity == 1 => {
                    let member = |concept| Atom::new(concept, [Term::Var(Outcome::subject())]);
                    clauses.push(Clause { head: member(parent), body: vec![Literal::Atom(member(concept))] });
                }
                Declaration::Subfeature { parent: whole, .. }
                | Declaration::ImpliedDomain { concept: whole, .. }
                | Declaration::ImpliedRange { concept: whole, .. }
                    if whole == name =>
                {
                    return None;
                }
                Declaration::Inverse { .. }
                | Declaration::Quality { quality: Quality::Symmetric | Quality::Transitive, .. } => return None,
                _ => {}
            }
        }
        Some(clauses)
    }

    /// What the expression may be, each with where it is that. A parameter has a value for each of its periods.
    fn operands(&mut self, expr: &Expr, scope: &Scope) -> Result<Vec<(Formula, Operand)>> {
        let (function, arguments) = match expr {
            Expr::Term(term) => return Ok(vec![(Formula::TRUE, operand_of(*term, scope))]),
            Expr::Apply(function, arguments) => (*function, arguments),
        };
        let mut calls = vec![(Formula::TRUE, Vec::new())];
        for argument in arguments {
            let choices = self.operands(argument, scope)?;
            if calls.len() * choices.len() > MOST_WAYS {
                return Ok(vec![(Formula::TRUE, Operand::Other)]);
            }
            let longer = |(before, values): &(Formula, Vec<Operand>)| {
                Vec::from_iter(choices.iter().map(|(own, value)| {
                    (Formula::all([before.clone(), own.clone()]), [&values[..], &[*value]].concat())
                }))
            };
            calls = calls.iter().flat_map(longer).collect();
        }
        let mut results = Vec::new();
        for (formula, values) in calls {
            match (function, &values[..]) {
                (Function::Parameter(name), &[Operand::Column(date)]) => results.extend(
                    self.periods(name, date)
                        .into_iter()
                        .map(|(period, value)| (Formula::all([formula.clone(), period]), value)),
                ),
                _ => results.push((formula, self.folded(function, &values)?)),
            }
        }
        Ok(results)
    }

    fn periods(&mut self, name: Value, date: Value) -> Vec<(Formula, Operand)> {
        let schedule = Schedule::of(self.evaluator.database().ontology(), name, self.evaluator.scenario());
        let values =
            Vec::from_iter(schedule.values.iter().map(|(dated, _)| (dated.from, Operand::Constant(dated.value))));
        if let Some(&(Some(first), _)) = values.first() {
            self.first_days.entry(date).and_modify(|day| *day = first.max(*day)).or_insert(first);
        }
        let period = |(at, &(from, value)): (usize, &(Option<Value>, Operand))| {
            let ends = [(Comparator::AtLeast, from), (Comparator::Less, values.get(at + 1).and_then(|next| next.0))];
            (Formula::all(ends.into_iter().filter_map(|(how, day)| Some(Formula::Compares(date, how, day?)))), value)
        };
        values.iter().enumerate().map(period).collect()
    }

    fn folded(&mut self, function: Function, arguments: &[Operand]) -> Result<Operand> {
        let constant =
            |operand: &Operand| if let Operand::Constant(value) = *operand { Some(Expr::value(value)) } else { None };
        let Some(arguments) = arguments.iter().map(constant).collect() else {
            let (calculations, database) = (self.calculations.as_mut(), self.evaluator.database());
            return Ok(calculations.map_or(Operand::Other, |known| known.column(function, arguments, database)));
        };
        let result = Var::named("result");
        let body = [Literal::Compare(Expr::var(result), Comparator::Equal, Expr::Apply(function, arguments))];
        match self.evaluator.ask(&body, &Binding::new(), &[result], Reading::Closed) {
            Err(error) if error.kind() == ErrorKind::Invalid => Ok(Operand::Other),
            rows => Ok(rows?.iter().next().map_or(Operand::Other, |row| Operand::Constant(row[0]))),
        }
    }

    fn unify(&self, (formula, mut scope): Way, term: Term, value: Operand) -> Way {
        match term {
            Term::Var(var) if !scope.contains_key(&var) => {
                scope.insert(var, value);
                (formula, scope)
            }
            _ => (Formula::all([formula, self.compare(operand_of(term, &scope), Comparator::Equal, value)]), scope),
        }
    }

    /// Only numbers and days are judged by their order, and times of day not at all.
    fn compare(&self, left: Operand, comparator: Comparator, right: Operand) -> Formula {
        let is_equality = matches!(comparator, Comparator::Equal | Comparator::NotEqual);
        let fits = |kind: Option<Kind>| {
            matches!(kind, Some(Kind::Number | Kind::Date))
                || is_equality && matches!(kind, None | Some(Kind::Name | Kind::Text))
        };
        let kind = |feature| self.evaluator.database().feature_schema(feature).kind;
        let has_times = |feature| self.evaluator.database().states_instants(Predicate::feature(feature), 1);
        match (left, right) {
            (Operand::Constant(left), Operand::Constant(right)) => Formula::constant(comparator.holds(left, right)),
            (Operand::Column(feature), Operand::Constant(limit))
                if fits(Some(limit.kind())) && limit.as_instant().is_none() =>
            {
                Formula::Compares(feature, comparator, limit)
            }
            (Operand::Constant(_), Operand::Column(_)) => self.compare(right, comparator.mirrored(), left),
            (Operand::Column(one), Operand::Column(other))
                if (fits(kind(one)) && kind(one) == kind(other) || self.calculations.is_some()) && !has_times(one) =>
            {
                Formula::Versus(one, comparator, other)
            }
            _ => Formula::Unjudged,
        }
    }
}

/// The literals in an order in which each has the values that it needs.
fn in_running_order<'b>(body: &'b [Literal], scope: &Scope) -> Vec<&'b Literal> {
    let mut bound = Vec::from_iter(scope.keys().copied());
    let (mut waiting, mut order) = (Vec::from_iter(body), Vec::new());
    while !waiting.is_empty() {
        let is_ready = |literal: &&Literal| match literal {
            Literal::Atom(atom) => atom.vars().next().is_none() || atom.vars().any(|var| bound.contains(&var)),
            _ => can_run(literal, body, bound.iter().copied()),
        };
        let any_atom = || waiting.iter().position(|literal| matches!(literal, Literal::Atom(_)));
        let next = waiting.remove(waiting.iter().position(is_ready).or_else(any_atom).unwrap_or(0));
        bound.extend(Literal::outer_vars(std::slice::from_ref(next)));
        order.push(next);
    }
    order
}

fn operand_of(term: Term, scope: &Scope) -> Operand {
    match term {
        Term::Value(value) => Operand::Constant(value),
        Term::Var(var) => scope.get(&var).copied().unwrap_or(Operand::Other),
    }
}

fn unjudged(body: &[Literal], mut scope: Scope) -> Way {
    Literal::outer_vars(body).into_iter().for_each(|var| _ = scope.entry(var).or_insert(Operand::Other));
    (Formula::Unjudged, scope)
}

fn either(ways: Vec<Way>) -> Formula {
    Formula::Any(ways.into_iter().map(|way| way.0).collect())
}

/// Ways that bind nothing new are one way.
fn merged(ways: Vec<Way>, scope: Scope) -> Vec<Way> {
    if ways.len() > 1 && ways.iter().all(|way| way.1 == scope) { vec![(either(ways), scope)] } else { ways }
}
