//! `ask`: the labels that would teach the most, and the missing values that decisions hang on.

use fastrand::Rng;
use rustc_hash::FxHashSet;

use crate::model::{Value, Vote};
use crate::reduce::{Ballot, Certainty, Decider, Decisions, Ground};

/// So many of the closest votes, besides the number asked for, are weighed for what they would teach.
const CONTENDERS: usize = 30;
const MOST_CONTENDERS: usize = 300;
/// So many objects stand for all those whose decisions a label might change.
const REFERENCES: usize = 256;

pub struct Question {
    /// A position in the decisions.
    pub decision: usize,
    pub topic: Topic,
}

pub enum Topic {
    Outcome,
    /// The value of a feature, for the decision's object or one that it is linked to.
    Missing {
        feature: Value,
        subject: Value,
    },
}

/// Labels and missing values take turns, as neither can stand in for the other.
pub fn questions(decider: &Decider, decisions: &Decisions, most: usize) -> Vec<Question> {
    let (each, vote) = (&decisions.each, &decider.ensemble.vote);
    let margins: Vec<u32> = (0..each.len()).map(|at| Vote::winner(&decisions.ballots.of(at).weights()).1).collect();
    // Among equals, the order of names would pick from one corner of the table.
    let mut order: Vec<usize> = (0..each.len()).collect();
    Rng::with_seed(0).shuffle(&mut order);
    let references: Vec<Ballot> = order.iter().take(REFERENCES).map(|&at| decisions.ballots.of(at)).collect();
    order.sort_by_key(|&at| margins[at]);

    let mut wanting = order.clone();
    wanting.sort_by_key(|&at| each[at].needs.len());
    let mut asked = FxHashSet::default();
    let needs = wanting.into_iter().flat_map(|at| each[at].needs.iter().map(move |&need| (at, need)));
    let mut missing = needs.filter(|&(_, need)| asked.insert(need)).map(|(decision, need)| Question {
        decision,
        topic: Topic::Missing { feature: need.feature, subject: need.subject },
    });

    order.retain(|&at| matches!(each[at].ground, Ground::Voter { .. } | Ground::None));
    // One that hangs on a missing value would teach little, as would a second that the lists see alike.
    let mut seen = FxHashSet::default();
    order.sort_by_cached_key(|&at| {
        (each[at].certainty == Certainty::Unknown, !seen.insert(decisions.ballots.of(at).choices()))
    });
    let contenders = most.saturating_add(CONTENDERS).min(MOST_CONTENDERS).min(seen.len()).min(order.len());
    order[..contenders].sort_by_cached_key(|&at| {
        let shift = expected_shift(vote, decisions.ballots.of(at), &references);
        (each[at].certainty == Certainty::Unknown, -(shift * 1e6) as i64)
    });
    let starts_sure = order.first().is_none_or(|&at| each[at].certainty == Certainty::Sure);
    let mut labels = order.into_iter().map(|decision| Question { decision, topic: Topic::Outcome });

    let turns = (usize::from(starts_sure)..).map_while(|turn| match turn % 2 {
        0 => labels.next().or_else(|| missing.next()),
        _ => missing.next().or_else(|| labels.next()),
    });
    turns.take(most).collect()
}

/// How far the chances of all the references would move, in squares and on average, if the lists were
/// weighed again by the label of `ballot`'s object.
fn expected_shift(vote: &Vote, ballot: Ballot, references: &[Ballot]) -> f32 {
    let (values, all) = (vote.values.len(), vote.lists.iter().map(|list| list.weight as f32).sum::<f32>());
    // A rule gives its value what it weighs, and spreads the rest of its list's weight over all values.
    let share = |list: u32, rule: u32, is_own: bool| {
        (list - rule) as f32 / values as f32 + if is_own { rule as f32 } else { 0.0 }
    };
    let mut expected = 0.0;
    let mut moved = vec![0.0; values];
    for label in 0..values as u32 {
        let joint: Vec<f32> =
            ballot.voters().map(|(list, voter)| share(list.weight, voter.weight, voter.value == label)).collect();
        let chance = joint.iter().sum::<f32>() / all;
        if chance < 0.05 {
            continue;
        }
        let growth: Vec<f32> =
            joint.iter().zip(&vote.lists).map(|(joint, list)| joint / chance / list.weight as f32 - 1.0).collect();
        for reference in references {
            moved.fill(0.0);
            let mut spread = 0.0;
            for ((list, voter), growth) in reference.voters().zip(&growth) {
                moved[voter.value as usize] += growth * voter.weight as f32;
                spread += growth * share(list.weight, voter.weight, false);
            }
            expected += chance * moved.iter().map(|moved| ((moved + spread) / all).powi(2)).sum::<f32>();
        }
    }
    expected
}
