//! Finds the missing values that keep a condition from being decided.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use crate::engine::compile::planner::Planner;
use crate::engine::execute::evaluator::Evaluator;
use crate::engine::rules::reading::Reading;
use crate::engine::rules::subgoal::{Subgoal, column_var};
use crate::engine::schema::gaps::has_domain;
use crate::model::{Atom, Binding, Fact, Literal, Need, Predicate, Result, Term, Value, Var};

/// A body whose possible solutions are to be traced to missing values.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct UndecidedBody {
    /// The predicate whose rule this body is; `None` for a query, a negation or an aggregate.
    head: Option<Predicate>,
    /// The first step of a transitive feature, where that is a stated fact.
    stated: Option<Atom>,
    body: Vec<Literal>,
    given: Binding,
    /// Only solutions in which these terms are unknown are traced.
    unknown: Vec<Term>,
    /// A possible solution is skipped if a certain one has the same values for these.
    results: Vec<Var>,
}

/// How widely the search looks. If one focus finds no missing value, the next is tried.
///
/// The wider ones are needed because each test on a missing value is evaluated independently. So an atom may be
/// possible with its variables free, yet impossible with the values that were found for them.
#[derive(Clone, Copy, PartialEq)]
enum Focus {
    /// Atoms are followed with the values of each possible solution.
    Solutions,
    /// Atoms are also followed with their output variables left free.
    Calls,
    /// Every atom is followed with only the given values. This reaches every missing value that the body read.
    Atoms,
}

struct NeedSearch<'a> {
    evaluator: &'a Evaluator,
    focus: Focus,
    waiting: Vec<UndecidedBody>,
    seen: FxHashSet<UndecidedBody>,
    /// Whether any solution was possible, but not certain.
    is_undecided: bool,
    needs: BTreeSet<Need>,
}

/// The missing values on which `body` depends, sorted. There are none if it is certain or impossible.
pub fn needs(evaluator: &Evaluator, body: &[Literal], given: &Binding) -> Result<Vec<Need>> {
    needs_for(evaluator, body, given, &[])
}

/// Like [`needs`], for an optional hint. `None` if the search fails, or takes far more work than the statement so
/// far.
pub fn needs_if_cheap(evaluator: &Evaluator, body: &[Literal]) -> Result<Option<Vec<Need>>> {
    const LEAST_FUEL: u64 = 3_000_000;
    evaluator.meter.attempt(LEAST_FUEL + 20 * evaluator.meter.work(), || needs(evaluator, body, &Binding::new()))
}

/// Like [`needs`], for the values of `wanted` that are possible but not certain.
pub fn needs_for(evaluator: &Evaluator, body: &[Literal], given: &Binding, wanted: &[Var]) -> Result<Vec<Need>> {
    for focus in [Focus::Solutions, Focus::Calls, Focus::Atoms] {
        let (waiting, seen, needs) = Default::default();
        let mut search = NeedSearch { evaluator, focus, waiting, seen, is_undecided: false, needs };
        search.add(UndecidedBody { results: wanted.to_vec(), ..UndecidedBody::new(body, given) });
        while let Some(undecided) = search.waiting.pop() {
            search.trace(&undecided)?;
        }
        if !search.needs.is_empty() || !search.is_undecided {
            return Ok(search.needs.into_iter().collect());
        }
    }
    Ok(Vec::new())
}

impl UndecidedBody {
    fn new(body: &[Literal], given: &Binding) -> UndecidedBody {
        UndecidedBody { body: body.to_vec(), given: given.clone(), ..UndecidedBody::default() }
    }

    /// The variables that `body` and the `stated` atom bind.
    fn vars(&self, body: &[Literal]) -> Vec<Var> {
        let mut vars = Literal::outer_vars(body);
        for var in self.stated.iter().flat_map(Atom::vars) {
            vars.extend((!vars.contains(&var)).then_some(var));
        }
        vars
    }
}

impl NeedSearch<'_> {
    fn add(&mut self, mut undecided: UndecidedBody) {
        if !self.evaluator.may_be_unknown(&undecided.body) {
            return;
        }
        let mut used: FxHashSet<Var> = undecided.results.iter().copied().chain(undecided.vars(&[])).collect();
        undecided.body.iter().for_each(|literal| literal.visit_terms(&mut |term| used.extend(term.var())));
        undecided.unknown.iter_mut().for_each(|term| *term = term.substitute(&undecided.given));
        undecided.given.retain(|var, _| used.contains(var));
        if self.seen.insert(undecided.clone()) {
            self.waiting.push(undecided);
        }
    }

    fn trace(&mut self, undecided: &UndecidedBody) -> Result<()> {
        let UndecidedBody { head, stated, body, given, results, .. } = undecided;
        let evaluator = self.evaluator;
        if self.focus == Focus::Atoms {
            let mut facts = Vec::new();
            body.iter().for_each(|literal| literal.visit_atoms(&mut |atom| facts.push(with_gaps(atom, given))));
            return facts.iter().try_for_each(|fact| self.blame_fact(fact));
        }
        let certain = head.is_none().then(|| evaluator.ask(body, given, results, Reading::Certain)).transpose()?;
        let certain: FxHashSet<&[Value]> = certain.iter().flat_map(|rows| rows.iter()).collect();
        if results.is_empty() && !certain.is_empty() {
            return Ok(());
        }
        // The join order shows which atom made a variable unknown, and which atoms only received that unknown.
        let vars = undecided.vars(body);
        let mut goals = Vec::from_iter(Subgoal::all(body).into_iter().chain(stated.clone().map(Subgoal::Stated)));
        let wanted: Vec<Term> = vars.iter().copied().map(Term::Var).collect();
        let bound = given.keys().copied().collect();
        let (order, _) = Planner::new(&evaluator.catalog, 0).order(&mut goals, &bound, &wanted, Reading::Possible)?;
        let order = Vec::from_iter(order.iter().map(|&(goal, _)| &goals[goal]));
        if self.follow_tail(undecided, &order)? {
            return Ok(());
        }
        for solution in self.solutions(undecided, body, given, &vars)? {
            let result: Vec<Value> = results.iter().filter_map(|var| solution.get(var)).copied().collect();
            if !certain.contains(&result[..]) {
                self.blame_all(undecided, &order, &solution)?;
            }
        }
        Ok(())
    }

    /// A shortcut for tail recursion; returns false for any other rule. If everything before the recursive atom is
    /// certain, only that atom can be undecided. So it is followed without first asking whether it is possible, which
    /// would walk a long chain again from every link.
    fn follow_tail(&mut self, undecided: &UndecidedBody, order: &[&Subgoal]) -> Result<bool> {
        let evaluator = self.evaluator;
        let component = |predicate| evaluator.database().schema().node(predicate).component;
        let Some((Subgoal::Literal(Literal::Atom(tail)), before)) = order.split_last() else { return Ok(false) };
        let rest = Vec::from_iter(before.iter().filter_map(|goal| goal.literal()).cloned());
        let vars = undecided.vars(&rest);
        let is_own = |var: &Var| !vars.contains(var) && !undecided.given.contains_key(var);
        let own = Vec::from_iter(tail.vars().filter(is_own));
        if self.focus != Focus::Solutions
            || undecided.head.map(component) != Some(component(tail.predicate()))
            || own.iter().any(|&var| !undecided.unknown.contains(&Term::Var(var)))
        {
            return Ok(false);
        }
        for start in self.solutions(undecided, &rest, &undecided.given, &vars)? {
            let is_known = start.values().all(|&value| value != Value::UNKNOWN);
            if is_known && (!evaluator.may_be_unknown(&rest) || evaluator.holds(&rest, &start, Reading::Certain)?) {
                if undecided.unknown.iter().all(|term| term.value(&start).is_none()) {
                    self.blame_fact(&with_gaps(tail, &start))?;
                }
                continue;
            }
            for row in evaluator.ask(&[Literal::Atom(tail.clone())], &start, &own, Reading::Possible)?.iter() {
                self.blame_all(undecided, order, &extended(&start, &own, row))?;
            }
        }
        Ok(true)
    }

    fn solutions(
        &self,
        undecided: &UndecidedBody,
        body: &[Literal],
        given: &Binding,
        vars: &[Var],
    ) -> Result<impl Iterator<Item = Binding> + use<>> {
        let rows = self.evaluator.ask_with(undecided.stated.as_ref(), body, given, vars, Reading::Possible)?;
        let (given, vars) = (given.clone(), vars.to_vec());
        Ok((0..rows.len()).map(move |row| extended(&given, &vars, rows.row(row))))
    }

    fn blame_all(&mut self, undecided: &UndecidedBody, order: &[&Subgoal], solution: &Binding) -> Result<()> {
        let is_known = |term: &Term| term.value(solution) != Some(Value::UNKNOWN);
        if self.focus == Focus::Solutions && undecided.unknown.iter().any(is_known) {
            return Ok(());
        }
        self.is_undecided = true;
        let mut before = undecided.given.clone();
        for goal in order {
            let bound = match goal.literal() {
                Some(literal) => {
                    if !self.is_settled(undecided, literal, &before, solution)? {
                        self.blame(literal, &before, solution)?;
                    }
                    Literal::outer_vars(std::slice::from_ref(literal))
                }
                None => undecided.vars(&[]),
            };
            before.extend(bound.into_iter().map(|var| (var, solution[&var])));
        }
        Ok(())
    }

    /// Whether `literal` is an aggregate whose bounds already decide every test of its result.
    fn is_settled(
        &self,
        undecided: &UndecidedBody,
        literal: &Literal,
        before: &Binding,
        solution: &Binding,
    ) -> Result<bool> {
        if !matches!(literal, Literal::Aggregate(_)) || !self.evaluator.may_be_unknown(std::slice::from_ref(literal)) {
            return Ok(false);
        }
        let (mut readers, mut given) = (vec![literal.clone()], solution.clone());
        if let Some(result) =
            literal.result().filter(|var| !before.contains_key(var) && solution[var] == Value::UNKNOWN)
        {
            if undecided.results.contains(&result) || undecided.unknown.contains(&Term::Var(result)) {
                return Ok(false);
            }
            readers.extend(undecided.body.iter().filter(|other| *other != literal && other.mentions(result)).cloned());
            given.remove(&result);
        }
        self.evaluator.holds(&readers, &given, Reading::Certain)
    }

    /// Traces one literal of an uncertain solution to missing values. `before` is the part of `solution` that was bound
    /// when the literal ran.
    fn blame(&mut self, literal: &Literal, before: &Binding, solution: &Binding) -> Result<()> {
        match literal {
            Literal::Compare(..) => {}
            Literal::Not(body) => self.add(UndecidedBody::new(body, before)),
            Literal::Or(alternatives) => {
                let (mut known, mut results) = (before.clone(), Vec::new());
                for var in Literal::common_vars(alternatives).into_iter().filter(|var| !before.contains_key(var)) {
                    match solution[&var] {
                        value if value != Value::UNKNOWN && self.focus == Focus::Solutions => {
                            known.insert(var, value);
                        }
                        _ => results.push(var),
                    }
                }
                if !results.is_empty()
                    || !self.evaluator.holds(std::slice::from_ref(literal), &known, Reading::Certain)?
                {
                    for body in alternatives {
                        self.add(UndecidedBody { results: results.clone(), ..UndecidedBody::new(body, &known) });
                    }
                }
            }
            Literal::Aggregate(aggregate) => {
                let results = aggregate.terms.iter().filter_map(|term| term.var()).collect();
                self.add(UndecidedBody { results, ..UndecidedBody::new(&aggregate.body, before) });
            }
            Literal::Atom(atom) => {
                let body = std::slice::from_ref(literal);
                if self.evaluator.may_be_unknown(body)
                    && !atom.vars().any(|var| before.get(&var) == Some(&Value::UNKNOWN))
                    && !self.evaluator.holds(body, solution, Reading::Certain)?
                {
                    for known in std::iter::once(solution).chain((self.focus == Focus::Calls).then_some(before)) {
                        self.blame_fact(&with_gaps(atom, known))?;
                    }
                }
            }
        }
        Ok(())
    }

    /// Finds the needs of a fact that is possible but not certain. Some of its values may be unknown.
    fn blame_fact(&mut self, fact: &Fact) -> Result<()> {
        let evaluator = self.evaluator;
        let (schema, ontology) = (evaluator.database().schema(), evaluator.database().ontology());
        if let (Predicate::ABSENT, &[feature, subject]) = (fact.predicate(), &fact.values[..]) {
            return self.blame_gaps(
                schema.gap_conditions(ontology, feature, subject != Value::UNKNOWN),
                feature,
                subject,
            );
        }
        let definition = schema.definition(fact.predicate());
        for (name, mapping, gaps) in definition.gaps(schema, ontology) {
            let subject = fact.values[mapping.source_column(0)];
            self.blame_gaps(gaps.conditions(subject != Value::UNKNOWN), *name, subject)?;
        }
        for rule in evaluator.catalog.rules(fact.predicate(), Reading::Certain, 0) {
            let mut undecided = UndecidedBody { head: Some(fact.predicate()), ..UndecidedBody::default() };
            // Widening may leave these variables unknown in the head, even where the body gives them values.
            let growing = schema.growing(fact.predicate(), &rule);
            let fits = rule.head.iter().zip(&fact.values).all(|(&term, &value)| match term {
                _ if value == Value::UNKNOWN => {
                    undecided.unknown.extend(term.var().is_none_or(|var| !growing.contains(&var)).then_some(term));
                    true
                }
                Term::Var(var) => *undecided.given.entry(var).or_insert(value) == value,
                Term::Value(constant) => constant == value,
            });
            for goal in rule.body {
                match goal {
                    Subgoal::Stated(step) => undecided.stated = Some(step),
                    _ => undecided.body.extend(goal.literal().cloned()),
                }
            }
            if fits {
                self.add(undecided);
            }
        }
        Ok(())
    }

    fn blame_gaps<'g>(
        &mut self,
        gaps: impl Iterator<Item = &'g Vec<Literal>>,
        feature: Value,
        subject: Value,
    ) -> Result<()> {
        let var = column_var(0);
        let given = Binding::from_iter((subject != Value::UNKNOWN).then_some((var, subject)));
        for gap in gaps.filter(|gap| !given.is_empty() || self.focus == Focus::Atoms && has_domain(gap)) {
            let subjects = self.evaluator.ask(gap, &given, &[var], Reading::Closed)?;
            self.needs.extend(subjects.iter().map(|row| Need { feature, subject: row[0] }));
        }
        Ok(())
    }
}

/// The atom under `binding`, with [`Value::UNKNOWN`] for its other variables.
fn with_gaps(atom: &Atom, binding: &Binding) -> Fact {
    Fact::new(atom.name, atom.terms.iter().map(|term| term.value(binding).unwrap_or(Value::UNKNOWN)))
}

fn extended(binding: &Binding, vars: &[Var], row: &[Value]) -> Binding {
    let mut binding = binding.clone();
    binding.extend(vars.iter().copied().zip(row.iter().copied()));
    binding
}
