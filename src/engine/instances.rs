//! The ground instances of a clause that might conclude a fact, for the search for a proof.

use rustc_hash::FxHashMap;

use super::goal::Goal;
use super::{Evaluator, Reading, Rows, check_safety};
use crate::model::{Atom, Binding, Clause, Fact, Literal, Result, Var};

/// A question that takes no more work than this is as good as a lookup.
const CHEAP: u64 = 64;

pub struct Instances {
    head: Atom,
    body: Vec<Literal>,
    /// The part of the body that is asked about for each fact.
    asked: Vec<Literal>,
    vars: Vec<Var>,
    /// The work that questions have cost beyond the cheap. When it reaches `patience`, finding all
    /// instances at once is tried with as much fuel.
    spent: u64,
    patience: u64,
    all: Option<FxHashMap<Fact, Rows>>,
}

impl Instances {
    pub fn new(evaluator: &Evaluator, clause: &Clause) -> Instances {
        let vars = Literal::outer_vars(&clause.body);
        let asked = without_recursion(evaluator, clause, &vars);
        Instances {
            head: clause.head.clone(),
            body: clause.body.clone(),
            asked,
            vars,
            spent: 0,
            patience: 10_000,
            all: None,
        }
    }

    /// Sorted. Their tests hold, but their recursive atoms may not.
    pub fn concluding(&mut self, evaluator: &Evaluator, fact: &Fact) -> Result<Vec<Binding>> {
        let mut given = Binding::new();
        if !self.head.unify(fact, &mut given) {
            return Ok(Vec::new());
        }
        let meter = &evaluator.meter;
        if self.all.is_none() && self.spent >= self.patience {
            self.patience = 2 * self.spent;
            let all = meter
                .attempt(self.spent, || evaluator.ask(&self.body, &Binding::new(), &self.vars, Reading::Closed))?;
            self.all = all.map(|rows| self.by_conclusion(&rows));
        }
        let before = meter.work();
        let mut rows = match &self.all {
            Some(all) => all.get(fact).cloned().unwrap_or_default(),
            None => evaluator.ask(&self.asked, &given, &self.vars, Reading::Closed)?,
        };
        self.spent += (meter.work() - before).saturating_sub(CHEAP);
        rows.sort();
        Ok(rows.iter().map(|row| self.vars.iter().copied().zip(row.iter().copied()).collect()).collect())
    }

    fn by_conclusion(&self, rows: &Rows) -> FxHashMap<Fact, Rows> {
        let mut all = FxHashMap::default();
        for row in rows.iter() {
            if let Some(fact) = self.head.ground(&self.vars.iter().copied().zip(row.iter().copied()).collect()) {
                all.entry(fact).or_insert_with(|| Rows::new(row.len())).push(row.iter().copied());
            }
        }
        all
    }
}

/// Leaves out the recursive atoms that the rest makes ground. The search tests them anyway, and to
/// ask about each would walk a long chain again from every link.
fn without_recursion(evaluator: &Evaluator, clause: &Clause, vars: &[Var]) -> Vec<Literal> {
    let component = |atom: &Atom| evaluator.database.schema().node(atom.predicate()).component;
    let given: Vec<Var> = clause.head.vars().collect();
    let mut body = clause.body.clone();
    for at in (0..body.len()).rev() {
        if matches!(&body[at], Literal::Atom(atom) if component(atom) == component(&clause.head)) {
            let rest = [&body[..at], &body[at + 1..]].concat();
            if !Goal::all(&rest).iter().any(Goal::calculates) && check_safety(vars, &rest, &given).is_ok() {
                body = rest;
            }
        }
    }
    body
}
