//! Finds the missing values that keep a condition from being decided.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::goal::{Goal, column_var};
use super::planner::Planner;
use super::{Evaluator, Reading};
use crate::model::{Binding, Fact, Literal, Need, Result, Term, Value, Var};

/// A body whose possible solutions are to be traced to missing values.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Doubt {
    body: Vec<Literal>,
    given: Binding,
    /// Only the solutions that leave these unknown are of interest.
    unknown: Vec<Term>,
    /// Solutions are of no interest where these have the same values in a certain one.
    results: Vec<Var>,
}

struct Search<'a> {
    evaluator: &'a Evaluator,
    /// An atom can seem possible while its variables are free, and not once they have the values
    /// found. If that leaves no need at all, a coarse search follows them as free.
    coarse: bool,
    waiting: Vec<Doubt>,
    seen: FxHashSet<Doubt>,
    needs: BTreeSet<Need>,
}

impl Evaluator {
    /// The missing values on which `body` hangs, sorted; none if it is certain or impossible. A
    /// variable that is given as [`Value::UNKNOWN`] selects the solutions that leave it so.
    pub fn needs(&self, body: &[Literal], given: &Binding) -> Result<Vec<Need>> {
        let open = Literal::outer_vars(body).into_iter().filter(|var| given.get(var) == Some(&Value::UNKNOWN));
        let unknown: Vec<Term> = open.map(Term::Var).collect();
        let mut given = given.clone();
        given.retain(|&var, _| !unknown.contains(&Term::Var(var)));
        let mut needs = BTreeSet::new();
        for coarse in [false, true] {
            let mut search = Search { evaluator: self, coarse, waiting: Vec::new(), seen: FxHashSet::default(), needs };
            search.add(body, given.clone(), unknown.clone(), Vec::new());
            while let Some(doubt) = search.waiting.pop() {
                search.trace(&doubt)?;
            }
            needs = search.needs;
            if !needs.is_empty() || search.seen.len() <= 1 {
                break;
            }
        }
        Ok(needs.into_iter().collect())
    }
}

impl Search<'_> {
    fn add(&mut self, body: &[Literal], mut given: Binding, unknown: Vec<Term>, results: Vec<Var>) {
        if !self.evaluator.may_be_unknown(body) {
            return;
        }
        let mut used: FxHashSet<Var> = results.iter().copied().collect();
        body.iter().for_each(|literal| literal.visit_terms(&mut |term| used.extend(term.var())));
        let unknown = unknown.iter().map(|term| term.substitute(&given)).collect();
        given.retain(|var, _| used.contains(var));
        let doubt = Doubt { body: body.to_vec(), given, unknown, results };
        if self.seen.insert(doubt.clone()) {
            self.waiting.push(doubt);
        }
    }

    fn trace(&mut self, doubt: &Doubt) -> Result<()> {
        let Doubt { body, given, unknown, results } = doubt;
        let evaluator = self.evaluator;
        let certain = evaluator.ask(body, given, results, Reading::Certain)?;
        let certain: FxHashSet<&[Value]> = certain.iter().filter(|_| unknown.is_empty()).collect();
        if results.is_empty() && !certain.is_empty() {
            return Ok(());
        }
        // The order of evaluation tells the atom that made a value unknown from those that only took it.
        let vars = Literal::outer_vars(body);
        let mut goals = Goal::all(body);
        let wanted: Vec<Term> = vars.iter().copied().map(Term::Var).collect();
        let bound = given.keys().copied().collect();
        let (order, _) = Planner::new(evaluator, 0).order(&mut goals, &bound, &wanted, Reading::Possible)?;
        for row in evaluator.ask(body, given, &vars, Reading::Possible)?.iter() {
            let mut solution = given.clone();
            solution.extend(vars.iter().copied().zip(row.iter().copied()));
            let result: Vec<Value> = results.iter().filter_map(|var| solution.get(var)).copied().collect();
            if certain.contains(&result[..])
                || (!self.coarse && unknown.iter().any(|term| term.value(&solution) != Some(Value::UNKNOWN)))
            {
                continue;
            }
            let mut before = given.clone();
            for literal in order.iter().filter_map(|&(goal, _)| goals[goal].literal()) {
                self.blame(literal, &before, &solution)?;
                let outer = Literal::outer_vars(std::slice::from_ref(literal));
                before.extend(outer.into_iter().map(|var| (var, solution[&var])));
            }
        }
        Ok(())
    }

    /// `before` is the part of `solution` that the literal was evaluated with.
    fn blame(&mut self, literal: &Literal, before: &Binding, solution: &Binding) -> Result<()> {
        match literal {
            Literal::Compare(..) => {}
            Literal::Not(body) => self.add(body, before.clone(), Vec::new(), Vec::new()),
            Literal::Aggregate(aggregate) => {
                let results = aggregate.terms.iter().filter_map(|term| term.var()).collect();
                self.add(&aggregate.body, before.clone(), Vec::new(), results);
            }
            Literal::Atom(atom) => {
                let body = std::slice::from_ref(literal);
                if self.evaluator.may_be_unknown(body)
                    && !atom.vars().any(|var| before.get(&var) == Some(&Value::UNKNOWN))
                    && !self.evaluator.holds(body, solution, Reading::Certain)?
                {
                    for known in std::iter::once(solution).chain(self.coarse.then_some(before)) {
                        let values = atom.terms.iter().map(|term| term.value(known).unwrap_or(Value::UNKNOWN));
                        self.blame_fact(&Fact::new(atom.name, values))?;
                    }
                }
            }
        }
        Ok(())
    }

    /// The fact may have unknown values.
    fn blame_fact(&mut self, fact: &Fact) -> Result<()> {
        let evaluator = self.evaluator;
        let definition = evaluator.database.schema().definition(fact.predicate());
        for &(feature, mapping) in &definition.open {
            let subject = fact.values[mapping.source_column(0)];
            for gap in definition.gaps(evaluator.database.ontology(), feature, mapping) {
                let given = Binding::from([(column_var(0), subject)]);
                if subject != Value::UNKNOWN && evaluator.holds(&gap, &given, Reading::Closed)? {
                    self.needs.insert(Need { feature, subject });
                }
            }
        }
        for rule in evaluator.rules(fact.predicate(), Reading::Certain, 0) {
            let (mut given, mut unknown) = (Binding::new(), Vec::new());
            let fits = rule.head.iter().zip(&fact.values).all(|(&term, &value)| match term {
                _ if value == Value::UNKNOWN => {
                    unknown.push(term);
                    true
                }
                Term::Var(var) => *given.entry(var).or_insert(value) == value,
                Term::Value(constant) => constant == value,
            });
            let body = rule.body.iter().filter_map(|goal| match goal {
                // It is the first step of a transitive feature, and is traced like any atom of that.
                Goal::Stated(step) if rule.body.len() > 1 => Some(Literal::Atom(step.clone())),
                _ => goal.literal().cloned(),
            });
            if fits {
                self.add(&body.collect::<Vec<_>>(), given, unknown, Vec::new());
            }
        }
        Ok(())
    }
}
