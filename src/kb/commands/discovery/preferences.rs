//! Reorders the candidates of `discover` by the expert's opinions.

use crate::agenda::{Effort, Item, Weight};
use crate::kb::snapshot::Snapshot;
use crate::learn::Candidate;
use crate::model::{Message, Result, message};
use crate::reduce::Slate;

/// How many of discovery's best candidates opinions can reorder.
const CANDIDATES_WEIGHED: usize = 20;
/// Discovery's own weight on each pair of those: an opinion of weight 0.5 outweighs 19 of them.
const DISCOVERY_PENALTY: f64 = 0.03;

/// `candidates` come in order of plausibility, which is itself an opinion. Gives a note if the
/// expert's opinions change it.
pub fn weigh_preferences(snapshot: &Snapshot, candidates: &mut [Candidate]) -> Result<Option<Message>> {
    let count = candidates.len().min(CANDIDATES_WEIGHED);
    let best = &mut candidates[..count];
    let name = |item: Item| best[item as usize].feature.map(|name| name.to_string()).unwrap_or_default();
    let slate = Slate::of(best.iter().map(|candidate| candidate.feature));
    let mut opinions = snapshot.reasoner().weigh(snapshot.scenario(), &slate, name)?.opinions;
    let stated = opinions.clone();
    for before in 0..count as Item {
        // A shade heavier at the top, so that the preferred candidate rises and its rival does not sink.
        let weight = Weight::additive(DISCOVERY_PENALTY * (1.0 - f64::from(before) / 1000.0))?;
        (before + 1..count as Item).try_for_each(|after| opinions.add(before, after, weight))?;
    }
    let order = opinions.plan(Effort::default(), snapshot.budget())?.order;
    let reordered: Vec<Candidate> = order.iter().map(|&item| best[item as usize].clone()).collect();
    best.clone_from_slice(&reordered);
    let (followed, all) = (stated.followed(&order).filter(|&followed| followed).count(), stated.primitives().len());
    Ok((all > 0).then(|| message!(candidates_follow_opinions, followed, all)))
}
