//! Reorders the candidates of `discover` by the expert's opinions.

use crate::agenda::{Effort, Item, Weight};
use crate::kb::snapshot::Snapshot;
use crate::learn::Candidate;
use crate::model::{Message, Result, message};
use crate::reduce::ItemsToOrder;

/// How many of discovery's best candidates opinions can reorder.
const CANDIDATES_WEIGHED: usize = 20;
/// The penalty for swapping two candidates against discovery's order. An opinion of weight 0.5 outweighs 19 swaps.
const DISCOVERY_PENALTY: f64 = 0.03;

/// Reorders `candidates` by the expert's opinions, treating their present order as a weak opinion too. Returns a note
/// if the order changes.
pub fn weigh_preferences(snapshot: &Snapshot, candidates: &mut [Candidate]) -> Result<Option<Message>> {
    let count = candidates.len().min(CANDIDATES_WEIGHED);
    let best = &mut candidates[..count];
    let name = |item: Item| best[item as usize].feature.map(|name| name.to_string()).unwrap_or_default();
    let slate = ItemsToOrder::of(best.iter().map(|candidate| candidate.feature));
    let mut opinions = snapshot.reasoner().weigh(snapshot.scenario(), &slate, name)?.opinions;
    let stated = opinions.clone();
    for before in 0..count as Item {
        // Weigh the top of the order slightly more, so that a preferred candidate moves up rather than its rival moving
        // down.
        let weight = Weight::additive(DISCOVERY_PENALTY * (1.0 - f64::from(before) / 1000.0))?;
        (before + 1..count as Item).try_for_each(|after| opinions.add(before, after, weight))?;
    }
    let order = opinions.plan(Effort::default(), snapshot.budget())?.order;
    let reordered: Vec<Candidate> = order.iter().map(|&item| best[item as usize].clone()).collect();
    best.clone_from_slice(&reordered);
    let (followed, all) = (stated.followed(&order).filter(|&followed| followed).count(), stated.primitives().len());
    Ok((all > 0).then(|| message!(candidates_follow_opinions, followed, all)))
}
