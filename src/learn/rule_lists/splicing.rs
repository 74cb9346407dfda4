//! Puts the rules that the expert edited into a newly learned list.

use crate::reduce::Truth;

/// A rule of the new list, or an edited one.
pub(super) struct SplicedRule {
    /// For each example, whether the rule's tests hold.
    pub holds: Truth,
    /// For each example, what it costs if this rule is the first that holds.
    pub costs: Vec<usize>,
    /// Where an edited rule stood in the earlier list.
    pub edited_at: Option<usize>,
    pub is_unconditional: bool,
}

/// The entries that stay, in order. The learned ones come first in `entries`, and the last of those has no tests.
///
/// The edited rules keep their order, and each goes where it costs least. A learned rule that then no longer
/// pays is dropped: it is most often the one that the expert edited.
pub(super) fn splice(entries: &[SplicedRule]) -> Vec<usize> {
    let cost = |order: &[usize]| -> usize {
        let first = |example| order.iter().map(|&nth| &entries[nth]).find(|entry| entry.holds.is_certain(example));
        (0..entries[0].costs.len()).filter_map(|example| Some(first(example)?.costs[example])).sum()
    };
    let mut order = Vec::from_iter((0..entries.len()).filter(|&nth| entries[nth].edited_at.is_none()));
    let mut earliest = 0;
    for (nth, old_place) in entries.iter().enumerate().filter_map(|(nth, entry)| Some((nth, entry.edited_at?))) {
        let inserted = |at: usize| [&order[..at], &[nth], &order[at..]].concat();
        let best = (earliest..order.len()).min_by_key(|&at| (cost(&inserted(at)), at.abs_diff(old_place)));
        earliest = best.unwrap_or(earliest) + 1;
        order = inserted(earliest - 1);
    }

    let end = order.iter().position(|&nth| entries[nth].is_unconditional).unwrap_or(order.len());
    for at in (0..order.len()).rev().filter(|&at| at != end) {
        let without = [&order[..at], &order[at + 1..]].concat();
        if entries[order[at]].edited_at.is_none() && cost(&without) <= cost(&order) {
            order = without;
        }
    }
    order
}
