//! Finds the ground instances of a clause that might conclude a fact. The proof search tries these.

use rustc_hash::FxHashMap;

use crate::engine::execute::evaluator::Evaluator;
use crate::engine::rules::reading::Reading;
use crate::engine::rules::safety::check_safety;
use crate::engine::rules::subgoal::Subgoal;
use crate::engine::storage::rows::Rows;
use crate::model::{Atom, Binding, Clause, Fact, Literal, Result, Var};

/// A query that takes no more work than this costs about as much as a lookup, and is not counted.
const CHEAP: u64 = 64;

pub struct Instances {
    head: Atom,
    body: Vec<Literal>,
    /// The literals that are queried for each fact: the body, less the recursive atoms that can be left out.
    asked: Vec<Literal>,
    vars: Vec<Var>,
    /// The total work of the queries so far, less [`CHEAP`] for each. When it reaches `retry_at`, one query for all
    /// instances is tried, with `spent` as its limit of work.
    spent: u64,
    retry_at: u64,
    /// The head variables that the recursion passes on unchanged. A proof keeps their values, so the first query for
    /// all instances is restricted to those values.
    fixed: Vec<Var>,
    /// The result of the query for all instances, by conclusion, with the binding that it was restricted to.
    all: Option<(Binding, FxHashMap<Fact, Rows>)>,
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
            retry_at: 10_000,
            fixed: passed_on(evaluator, clause),
            all: None,
        }
    }

    /// The instances that might conclude `fact`, sorted. Their tests hold, but their recursive atoms may not.
    pub fn concluding(&mut self, evaluator: &Evaluator, fact: &Fact) -> Result<Vec<Binding>> {
        let mut given = Binding::new();
        if !self.head.unify(fact, &mut given) {
            return Ok(Vec::new());
        }
        let meter = &evaluator.meter;
        if self.covering(&given).is_none() && self.spent >= self.retry_at {
            self.retry_at = 2 * self.spent;
            let mut shared = given.clone();
            // A second attempt means that the proof needed other values of the fixed variables, so it is not
            // restricted.
            shared.retain(|var, _| self.all.is_none() && self.fixed.contains(var));
            if let Some(rows) =
                meter.attempt(self.spent, || evaluator.ask(&self.body, &shared, &self.vars, Reading::Closed))?
            {
                self.all = Some((shared, self.by_conclusion(&rows)));
            }
        }
        let before = meter.work();
        let mut rows = match self.covering(&given) {
            Some(all) => all.get(fact).cloned().unwrap_or_default(),
            None => evaluator.ask(&self.asked, &given, &self.vars, Reading::Closed)?,
        };
        self.spent += (meter.work() - before).saturating_sub(CHEAP);
        rows.sort();
        Ok(rows.iter().map(|row| self.vars.iter().copied().zip(row.iter().copied()).collect()).collect())
    }

    fn covering(&self, given: &Binding) -> Option<&FxHashMap<Fact, Rows>> {
        let (shared, all) = self.all.as_ref()?;
        shared.iter().all(|(var, value)| given.get(var) == Some(value)).then_some(all)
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

/// The variables that each recursive atom has in the same place as the head.
fn passed_on(evaluator: &Evaluator, clause: &Clause) -> Vec<Var> {
    let recursive = Vec::from_iter(clause.body.iter().filter_map(|literal| match literal {
        Literal::Atom(atom) if evaluator.database().schema().recurs(clause.head.predicate(), literal) => Some(atom),
        _ => None,
    }));
    let is_kept = |&(at, term): &(usize, _)| {
        !recursive.is_empty() && recursive.iter().all(|atom| atom.terms.get(at) == Some(term))
    };
    clause.head.terms.iter().enumerate().filter(is_kept).filter_map(|(_, term)| term.var()).collect()
}

/// The body without the recursive atoms whose variables the other literals bind. The proof search checks those atoms
/// anyway, and querying each would walk a long chain again from every link.
fn without_recursion(evaluator: &Evaluator, clause: &Clause, vars: &[Var]) -> Vec<Literal> {
    let given: Vec<Var> = clause.head.vars().collect();
    let mut body = clause.body.clone();
    for at in (0..body.len()).rev() {
        if evaluator.database().schema().recurs(clause.head.predicate(), &body[at]) {
            let rest = [&body[..at], &body[at + 1..]].concat();
            if !Subgoal::all(&rest).iter().any(Subgoal::calculates) && check_safety(vars, &rest, &given).is_ok() {
                body = rest;
            }
        }
    }
    body
}
