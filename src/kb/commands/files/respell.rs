//! Gives a table's categories the letter case that is in use already.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::exchange::{Imported, column_name};
use crate::kb::checks::spellings::{Spellings, categories, names_in_rules, stated_categories};
use crate::kb::snapshot::TransactionView;
use crate::model::{FactBatch, ImportOptions, Kind, message};

/// Respells the table's categories. `withdrawn` is what the file stated before; its spellings count only if a rule
/// reads the feature.
pub fn respell(view: &TransactionView, table: &mut Imported, withdrawn: &[Arc<FactBatch>], options: &ImportOptions) {
    for batch in table.batches.iter_mut().filter(|batch| batch.predicate.arity == 2) {
        let feature = batch.predicate;
        let is_it = |header: &str| column_name(header) == column_name(&feature.name.to_string());
        if feature.is_internal() || options.roles().any(|(header, _)| is_it(header)) {
            continue;
        }
        let cells = || batch.values.iter().copied().skip(1).step_by(2);
        if cells().next().is_none_or(|value| value.kind() != Kind::Name) {
            continue;
        }
        let has_rules = view.knowledge().teachings.outcome(feature.name).is_some()
            || !view.knowledge().rules_where(|rule| rule.reads(feature.name)).is_empty();
        let earlier = withdrawn.iter().filter(|earlier| has_rules && earlier.predicate == feature);
        let earlier = categories(earlier.flat_map(|earlier| earlier.rows().map(|(row, _)| row[1])));
        let declared = names_in_rules(view, feature);
        let in_use = [stated_categories(view, feature), earlier, declared];
        if in_use.iter().all(BTreeSet::is_empty) {
            continue;
        }
        let in_use = in_use.map(Spellings::among);
        let usual = |value| in_use.iter().find_map(|known| known.usual(value)).filter(|&usual| usual != value);
        let slips =
            BTreeMap::from_iter(FxHashSet::from_iter(cells()).into_iter().filter_map(|it| Some((it, usual(it)?))));
        for value in batch.values.iter_mut().skip(1).step_by(2) {
            *value = slips.get(value).copied().unwrap_or(*value);
        }
        table.notes.extend(
            slips
                .iter()
                .map(|(slip, usual)| message!(category_respelled, written = slip, usual, feature = feature.name)),
        );
    }
}
