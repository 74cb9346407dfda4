//! The rivals' vote, in a form that can be asked about values that an object does not have.

use crate::learn::induction::bins::problem::Problem;
use crate::learn::induction::probes::paths::Graph;
use crate::learn::induction::{Evidence, Probe};
use crate::model::{Budget, Result, Value};

pub struct Vote {
    outcomes: Vec<Value>,
    voters: Vec<Voter>,
}

struct Voter {
    weight: f32,
    /// Each rule's tests. The last rule has none.
    rules: Vec<Vec<Probe>>,
    /// For each rule, the chance of each outcome.
    chances: Vec<Vec<f32>>,
}

impl Vote {
    pub fn learn(evidence: &Evidence, searches: usize, budget: &Budget) -> Result<Vote> {
        let problem = Problem::new(evidence, &[], 0..=0, |rows| vec![rows.select(|_| true)], budget)?;
        let probe = |&test: &u32| problem.pool.tests[test as usize].probe.clone();
        let voters = problem.rivals(0, searches)?.into_iter().map(|rival| Voter {
            weight: rival.weight,
            rules: rival.list.iter().map(|rule| rule.tests.iter().map(probe).collect()).chain([Vec::new()]).collect(),
            chances: rival.probabilities,
        });
        Ok(Vote { outcomes: problem.rows.outcomes.clone(), voters: voters.collect() })
    }

    /// The chance of each of `outcomes` for the object, going by its facts in `graph`. No chance is zero.
    pub fn chances(&self, graph: &Graph, object: Value, outcomes: &[Value]) -> Vec<f32> {
        const SMOOTHING: f32 = 0.02;
        let mut sums = vec![0.0; self.outcomes.len()];
        for voter in &self.voters {
            let own = graph.first_rule(voter.rules.iter(), object).into_iter().flat_map(|rule| &voter.chances[rule]);
            sums.iter_mut().zip(own).for_each(|(sum, chance)| *sum += voter.weight * chance);
        }
        let sum = |outcome| self.outcomes.iter().position(|other| other == outcome).map_or(0.0, |at| sums[at]);
        outcomes.iter().map(|outcome| sum(outcome) + SMOOTHING).collect()
    }
}
