//! Chooses the order of a body's goals: tests as early as they can run, and joins by estimated size.

use super::statistics::Statistics;
use crate::engine::rules::safety::stuck;
use crate::engine::rules::subgoal::Flow;
use crate::engine::rules::vars::Vars;
use crate::model::{Result, Term};

/// A greedy order that is estimated to read fewer rows than this is not worth improving.
const CHEAP: f64 = 200.0;

/// For a body with at most this many atoms, the greedy search is repeated with each atom as the first.
const FEW_ATOMS: usize = 12;

/// What the choice of an order needs to know about one subgoal.
pub struct SubgoalProfile<'a> {
    pub flow: Flow,
    /// The relative cost of the subgoal. Of the tests that are ready to run, the cheapest goes first.
    pub expense: u8,
    pub atom: Option<(&'a [Term], Statistics)>,
    /// How many alternatives it has, if it is an `or`.
    pub alternatives: Option<usize>,
}

/// A goal's position in the body, and its fanout: the expected number of output rows for each input row.
pub type Choice = (usize, f64);

/// The order in which to run the subgoals. `shared` has the variables that are outputs or occur in several subgoals.
pub fn order(shapes: &[SubgoalProfile], given: &Vars, shared: &Vars) -> Result<Vec<Choice>> {
    let (mut best, mut least) = greedy(shapes, given, shared, None)?;
    let atoms: Vec<usize> = (0..shapes.len()).filter(|&goal| shapes[goal].atom.is_some()).collect();
    if least > CHEAP && (2..=FEW_ATOMS).contains(&atoms.len()) && shapes.iter().all(|shape| shape.open().is_none()) {
        for first in atoms {
            let (order, cost) = greedy(shapes, given, shared, Some(first))?;
            if cost < least {
                (best, least) = (order, cost);
            }
        }
    }
    Ok(best)
}

fn greedy(
    shapes: &[SubgoalProfile],
    given: &Vars,
    shared: &Vars,
    mut first: Option<usize>,
) -> Result<(Vec<Choice>, f64)> {
    let mut bound = given.clone();
    let mut waiting: Vec<usize> = (0..shapes.len()).collect();
    waiting.sort_by_key(|&goal| shapes[goal].expense);
    let (mut order, mut rows, mut cost) = (Vec::new(), 1.0, 0.0);
    while !waiting.is_empty() {
        // A closed atom that is joined to a bound variable yields only a few values. So it claims its other variables,
        // and open atoms that use them wait for it.
        let anchored = waiting.iter().map(|&goal| &shapes[goal]).filter(|shape| shape.is_anchored(&bound));
        let claimed: Vars =
            anchored.flat_map(|shape| &shape.flow.vars).filter(|var| !bound.contains(var)).copied().collect();
        let test = waiting.iter().position(|&goal| shapes[goal].is_test(&bound, shared, &claimed));
        let join = || {
            let values = waiting.iter().filter_map(|&goal| shapes[goal].open()?.get(1..)).flatten();
            let reserved: Vars = values
                .filter_map(|term| term.var())
                .filter(|var| !bound.contains(var) && !claimed.contains(var))
                .collect();
            let rank = |(at, &goal): (usize, &usize)| Some((at, shapes[goal].rank(&bound, &reserved)?));
            let ranks = waiting.iter().enumerate().filter_map(rank);
            ranks.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(at, _)| at)
        };
        let forced = || first.take().and_then(|first| waiting.iter().position(|&goal| goal == first));
        let Some(at) = test.or_else(forced).or_else(join) else {
            let error = stuck(waiting.iter().map(|&goal| &shapes[goal].flow), &bound);
            return Err(error.expect("a goal that cannot run lacks a value"));
        };
        let goal = waiting.remove(at);
        let shape = &shapes[goal];
        let fanout = if test.is_some() { 0.5 } else { shape.fanout(&bound) };
        cost += rows * (1.0 + f64::from(shape.expense) + fanout);
        rows *= fanout;
        bound.extend(&shape.flow.vars);
        order.push((goal, fanout));
    }
    Ok((order, cost))
}

impl SubgoalProfile<'_> {
    /// Whether the subgoal should run before the next join: it only filters rows, or it is required to lead.
    fn is_test(&self, bound: &Vars, shared: &Vars, claimed: &Vars) -> bool {
        match self.atom {
            None if self.alternatives.is_some() => {
                self.flow.is_ready(bound) && self.flow.vars.iter().all(|var| bound.contains(var))
            }
            None => self.flow.is_ready(bound),
            Some((_, Statistics::Leading)) => true,
            Some(([subject, ..], Statistics::Open)) => {
                subject.var().is_none_or(|var| bound.contains(&var))
                    && self.flow.vars.iter().all(|var| !claimed.contains(var))
            }
            Some(_) => self.flow.vars.iter().all(|var| bound.contains(var) || !shared.contains(var)),
        }
    }

    /// The atom of the lowest rank is joined next. The rank is its fanout, with two penalties. One is for a cross
    /// product. The other is for binding a `reserved` variable, which an open atom should bind: a missing value then
    /// gives one unknown row, instead of a row for every value.
    fn rank(&self, bound: &Vars, reserved: &Vars) -> Option<f64> {
        if let Some(alternatives) = self.alternatives {
            // With nothing to start from, each alternative would list all its rows, so that comes last.
            let is_connected = self.flow.vars.iter().any(|var| bound.contains(var));
            let intrudes = self.flow.vars.iter().any(|var| reserved.contains(var));
            return self.flow.is_ready(bound).then_some(if is_connected && !intrudes {
                alternatives as f64
            } else {
                1e24
            });
        }
        self.atom.as_ref()?;
        let fanout = self.fanout(bound);
        let connected = fanout <= 1.0 || self.flow.vars.iter().any(|var| bound.contains(var));
        let intrudes = self.flow.vars.iter().any(|var| reserved.contains(var));
        Some(if connected { fanout } else { fanout * 1e3 } + if intrudes { 1e12 } else { 0.0 })
    }

    fn is_anchored(&self, bound: &Vars) -> bool {
        self.atom.is_some() && self.open().is_none() && self.flow.vars.iter().any(|var| bound.contains(var))
    }

    fn open(&self) -> Option<&[Term]> {
        self.atom.as_ref().filter(|(_, statistics)| matches!(statistics, Statistics::Open)).map(|atom| atom.0)
    }

    fn fanout(&self, bound: &Vars) -> f64 {
        let Some((terms, statistics)) = &self.atom else { return self.alternatives.unwrap_or(1) as f64 };
        let is_bound = |column: &usize| terms[*column].var().is_none_or(|var| bound.contains(&var));
        let mut keys = (0..terms.len()).filter(is_bound);
        match statistics {
            Statistics::Counted { rows, distinct } => {
                rows / keys.map(|column| distinct[column]).product::<f64>().min(*rows).max(1.0)
            }
            Statistics::Guessed { rows } => keys.next().map_or(*rows, |_| rows.min(4.0)),
            Statistics::Open => keys.next().map_or(1e18, |_| 1e15),
            Statistics::Leading => 1.0,
        }
    }
}
