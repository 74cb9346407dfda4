//! Labels: the words for an object whose name is a code, such as `Q42`.

use rustc_hash::FxHashSet;

use crate::kb::history::{best_label, label_features};
use crate::kb::results::Response;
use crate::kb::snapshot::TransactionView;
use crate::model::{Field, Kind, Predicate, Result, Value, message};

/// A result's labels are looked for in so many rows, which is what a terminal shows.
const ROWS: usize = 100;

pub fn label_of(view: &TransactionView, object: Value) -> Result<Option<Value>> {
    for feature in label_features(&view.name_index, view.ontology()) {
        let labels = view.reasoner().evaluator(view.scenario()).lookup(feature, &[Some(object), None])?;
        if let Some(label) = best_label(labels.iter().map(|row| row[1])) {
            return Ok(Some(Value::text(label)));
        }
    }
    Ok(None)
}

/// The objects that have a label that `fits`, in any language. A table's column `name` counts too.
pub fn labelled(view: &TransactionView, fits: impl Fn(&str) -> bool) -> Result<FxHashSet<Value>> {
    let column = Some(Predicate::feature(Value::name("name"))).filter(|&column| view.ontology().knows(column));
    let mut found = FxHashSet::default();
    for feature in label_features(&view.name_index, view.ontology()).chain(column) {
        let labels = view.reasoner().evaluator(view.scenario()).lookup(feature, &[None, None])?;
        found.extend(labels.iter().filter(|row| row[1].as_str().is_some_and(&fits)).map(|row| row[0]));
    }
    Ok(found)
}

/// Adds a note with the labels of the names in a result, unless a name or the result says the same already.
pub fn add_labels(view: &TransactionView, response: &mut Response) -> Result<()> {
    if label_features(&view.name_index, view.ontology()).next().is_none() {
        return Ok(());
    }
    let (table, mut seen, mut values) = (response.output.tabular(), FxHashSet::default(), Vec::new());
    let cells = (0..table.row_count().min(ROWS)).flat_map(|row| (0..table.columns().len()).map(move |at| (row, at)));
    for (row, column) in cells {
        table.field(row, column).visit_values(&mut |value| values.extend(seen.insert(value).then_some(value)));
    }
    let letters = |value: &Value| value.to_string().to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    let said = FxHashSet::from_iter(values.iter().filter(|it| it.kind() == Kind::Text).map(|it| it.as_str()));
    let mut labels = Vec::new();
    for name in values.into_iter().filter(|value| value.kind() == Kind::Name) {
        let label =
            label_of(view, name)?.filter(|label| letters(label) != letters(&name) && !said.contains(&label.as_str()));
        labels.extend(label.map(|label| message!(name_with_label, name, label)));
    }
    response.notes.extend((!labels.is_empty()).then(|| message!(labels_of_names, labels = Field::first(ROWS, labels))));
    Ok(())
}
