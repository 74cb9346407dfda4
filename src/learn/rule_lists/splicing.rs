//! Puts the rules that the expert edited into a newly learned list.

use crate::reduce::Truth;

/// A rule of the new list, or an edited one.
pub(super) struct SplicedRule {
    /// For each example, whether the rule's tests hold.
    pub holds: Truth,
    /// For each example, what it costs if this rule is the first that holds.
    pub costs: Vec<usize>,
    /// Where it stood in the earlier list. None for a rule that the search has just found.
    pub old_place: Option<usize>,
    pub is_edited: bool,
    pub is_unconditional: bool,
}

/// Merges the entries into one list, and returns the positions of those that stay, in order. The newly found rules come
/// first in `entries`, and the last of them has no tests.
///
/// The rules of the earlier list keep their relative order, and each is inserted where it costs least. An unedited rule
/// that then no longer helps is dropped: it is usually the old version of one that the expert edited.
pub(super) fn splice(entries: &[SplicedRule]) -> Vec<usize> {
    let cost = |order: &[usize]| -> usize {
        let of_example = |example: usize| {
            // A wrong rule that only might apply costs as much as one that does, since it leaves the example undecided.
            let possible = order.iter().map(|&nth| &entries[nth]).filter(|entry| entry.holds.is_possible(example));
            let mut settling = possible.filter(|entry| entry.holds.is_certain(example) || entry.costs[example] > 0);
            settling.next().map_or(0, |entry| entry.costs[example])
        };
        (0..entries[0].costs.len()).map(of_example).sum()
    };
    let mut order = Vec::from_iter((0..entries.len()).filter(|&nth| entries[nth].old_place.is_none()));
    let mut earliest = 0;
    for (nth, old_place) in entries.iter().enumerate().filter_map(|(nth, entry)| Some((nth, entry.old_place?))) {
        let inserted = |at: usize| [&order[..at], &[nth], &order[at..]].concat();
        let best = (earliest..order.len()).min_by_key(|&at| (cost(&inserted(at)), at.abs_diff(old_place)));
        earliest = best.unwrap_or(earliest) + 1;
        order = inserted(earliest - 1);
    }

    let end = order.iter().position(|&nth| entries[nth].is_unconditional).unwrap_or(order.len());
    for at in (0..order.len()).rev().filter(|&at| at != end) {
        let without = [&order[..at], &order[at + 1..]].concat();
        if !entries[order[at]].is_edited && cost(&without) <= cost(&order) {
            order = without;
        }
    }
    order
}
