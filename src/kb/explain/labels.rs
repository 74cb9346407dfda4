//! `rdfs:label`: the words for an object whose name is a code, such as `Q42`.

use rustc_hash::FxHashSet;

use crate::kb::results::Response;
use crate::kb::snapshot::TransactionView;
use crate::model::{Datum, Field, Kind, Predicate, Result, Value, message};

/// A result's labels are looked for in so many rows, which is what a terminal shows.
const ROWS: usize = 100;

/// The label to show: one without a language, or else an English one, or else the first.
pub fn label_of(view: &TransactionView, object: Value) -> Result<Option<Value>> {
    let labels = view.reasoner().evaluator(view.scenario()).lookup(Predicate::label(), &[Some(object), None])?;
    let rank = |label: &Value| match label.datum() {
        Datum::Tagged(_, "en") => 1,
        Datum::Tagged(_, language) => 2 + u8::from(!language.starts_with("en-")),
        _ => 0,
    };
    let best = labels.iter().map(|row| row[1]).filter(|it| it.kind() == Kind::Text).min_by_key(|it| (rank(it), *it));
    Ok(best.and_then(Value::as_str).map(Value::text))
}

/// The objects that have a label, in any language, that `fits`.
pub fn labelled(view: &TransactionView, fits: impl Fn(&str) -> bool) -> Result<FxHashSet<Value>> {
    let labels = view.reasoner().evaluator(view.scenario()).lookup(Predicate::label(), &[None, None])?;
    Ok(labels.iter().filter(|row| row[1].as_str().is_some_and(&fits)).map(|row| row[0]).collect())
}

/// Adds a note with the labels of the names in a result, unless a name or the result says the same already.
pub fn add_labels(view: &TransactionView, response: &mut Response) -> Result<()> {
    if !view.ontology().knows(Predicate::label()) {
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
