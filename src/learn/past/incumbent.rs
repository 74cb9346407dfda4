//! A leading list that the expert has refined stays, as long as a new one would do no better.
//! Many lists say the same, and the expert has worked with this one.

use super::gathering::may_test;
use crate::model::{Ensemble, Result, Scenario, Value, Vote};
use crate::reduce::Reasoner;

/// Puts the leading list of `earlier` in the place of `vote`'s, if it is to stay. `excluded` are the
/// names that it must not read.
pub fn reinstate(
    reasoner: &Reasoner,
    scenario: Scenario,
    earlier: &Ensemble,
    excluded: &[Value],
    examples: &[(Value, Value)],
    vote: &mut Vote,
) -> Result<()> {
    let knowledge = &reasoner.knowledge;
    let rules = earlier.leading().iter().map(|induced| Some(induced.is_refined(induced.among(&knowledge.teachings)?)));
    let is_refined = rules.collect::<Option<Vec<bool>>>().is_some_and(|refined| refined.contains(&true));
    let mut old = earlier.vote.leading_only();
    if !is_refined || !old.tests.iter().all(|test| may_test(knowledge, earlier.outcome, excluded, test)) {
        return Ok(());
    }
    let objects: Vec<Value> = examples.iter().map(|&(object, _)| object).collect();
    // For each rule: how many examples it gets right, and how many wrong.
    let record = |vote: &Vote| -> Result<Vec<[u32; 2]>> {
        let (ballots, rules) = (reasoner.ballots(scenario, vote, &objects, None)?, &vote.lists[0].rules);
        let mut counts = vec![[0, 0]; rules.len()];
        for (position, &(_, label)) in examples.iter().enumerate() {
            if let (at, false) = ballots.of(position).choices()[0] {
                let at = usize::from(at);
                counts[at][usize::from(vote.values[rules[at].value as usize] != label)] += 1;
            }
        }
        Ok(counts)
    };
    let (counts, new) = (record(&old)?, record(&vote.leading_only())?);
    let errors = |counts: &[[u32; 2]]| counts.iter().map(|[_, wrong]| wrong).sum::<u32>();
    if errors(&counts) > errors(&new) {
        return Ok(());
    }
    let (mut list, weight) = (old.lists.remove(0), vote.lists[0].weight);
    list.weight = weight;
    for (rule, [right, wrong]) in list.rules.iter_mut().zip(counts) {
        let value = old.values[rule.value as usize];
        vote.values.extend((!vote.values.contains(&value)).then_some(value));
        rule.value = vote.values.iter().take_while(|&&other| other != value).count() as u32;
        rule.weight = (u64::from(weight) * u64::from(2 * right.saturating_sub(wrong))
            / u64::from(2 * (right + wrong) + 1)) as u32;
        rule.tests.iter_mut().for_each(|test| *test += vote.tests.len() as u32);
    }
    vote.tests.append(&mut old.tests);
    vote.lists[0] = list;
    Ok(())
}
