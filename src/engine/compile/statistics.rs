//! Estimates of the sizes of relations, for ordering joins.

use crate::engine::plan::derived::DerivedPredicate;
use crate::engine::rules::reading::Reading;
use crate::engine::storage::derived_table::DerivedTable;
use crate::engine::storage::view::StoredView;

/// What is known of a relation's size.
#[derive(Clone)]
pub enum Statistics {
    Counted {
        rows: f64,
        /// The number of distinct values in each column.
        distinct: Vec<f64>,
    },
    /// The relation is not derived yet.
    Guessed { rows: f64 },
    /// The relation may have missing values, which can be found only once the subject is known.
    Open,
    /// The relation must be joined before any other.
    Leading,
}

impl Statistics {
    /// Counting distinct values scans the table, so it is done only if the caller says that it is `worthwhile`.
    pub fn of_derived(derived: &DerivedPredicate, worthwhile: bool) -> Statistics {
        match derived.whole.get() {
            _ if derived.reading == Reading::Possible => Statistics::Open,
            Some(table) if worthwhile => Statistics::of_table(table, derived.predicate.arity.into()),
            _ => Statistics::Guessed { rows: (10 * derived.facts + 10) as f64 },
        }
    }

    pub fn of_table(table: &DerivedTable, arity: usize) -> Statistics {
        let distinct = |column| table.segments.iter().map(|segment| segment.table.distinct(column) as f64).sum();
        Statistics::Counted { rows: table.len() as f64, distinct: (0..arity).map(distinct).collect() }
    }

    pub fn of_view(view: &StoredView, arity: usize) -> Statistics {
        let distinct = |column: usize| -> f64 {
            view.parts.iter().map(|(segment, mapping)| segment.table.distinct(mapping.source_column(column))).sum()
        };
        let rows = view.size() as f64;
        Statistics::Counted { rows, distinct: if arity == 1 { vec![rows] } else { (0..arity).map(distinct).collect() } }
    }
}
