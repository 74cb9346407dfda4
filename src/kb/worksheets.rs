//! Worksheets: the undecided objects that lack a value, sent out to be filled in and read back.

use super::transaction::Transaction;
use super::{Layout, Reply};
use crate::exchange::{self, Imported, Naming};
use crate::learn;
use crate::model::{
    Cell, Declaration, Error, FactBatch, ImportOptions, Origin, Predicate, Result, Scenario, Source, Table, Value,
};
use crate::syntax::parse_value;

/// The header of a worksheet's first column.
const KEY: &str = "object";

impl Transaction {
    pub(super) fn list_missing(&self, feature: Value) -> Result<Reply> {
        if !self.ontology().knows(Predicate::feature(feature)) {
            let known =
                self.ontology().predicates().into_iter().filter(|known| known.arity == 2).map(|known| known.name);
            return Err(Error::new(format!("`{feature}` is no known feature")).suggesting(feature, known));
        }
        let voice = self.voice();
        let mut table = Table::new(&[KEY, &voice.printer().bare(feature)]);
        for object in learn::lacking(self.reasoner(), self.scenario(), feature)? {
            table.push([voice.cell(object), Cell::Null]);
        }
        if table.rows.is_empty() {
            return Ok(Reply::of(table, Layout::Notes).noting("No undecided object lacks it."));
        }
        Ok(Reply::of(table, Layout::Table).hinting(format!(
            "`export \"sheet.xlsx\" from missing {}.` writes a worksheet; fill it in, with `none` for no value, and `import` it.",
            voice.printer().value(feature)
        )))
    }

    /// The facts of a table that is keyed by `object` and has only features that are there already.
    /// It adds values to known objects, so unlike other tables it declares nothing: as a concept of
    /// its own, its rows would be the only objects for which a blank means unknown.
    pub(super) fn read_worksheet(
        &self,
        bytes: &[u8],
        (source, scenario): (Source, Scenario),
        options: &ImportOptions,
        resolve: &dyn Fn(&str, Naming) -> Result<Value>,
    ) -> Result<Option<Imported>> {
        if options.concept.is_some() || options.key.as_deref().is_some_and(|key| !key.eq_ignore_ascii_case(KEY)) {
            return Ok(None);
        }
        let as_shown = |text: &str, naming| {
            let iri = text.contains(':').then(|| parse_value(text, &self.voice()).ok()).flatten();
            iri.filter(|iri| iri.local_name().is_some()).map_or_else(|| resolve(text, naming), Ok)
        };
        let keyed = ImportOptions { concept: Some(Value::OBJECT), key: Some(KEY.to_owned()), ..options.clone() };
        // Whatever is wrong with it, reading it as an ordinary table will say.
        let Ok(mut sheet) = exchange::import(bytes, source, scenario, &keyed, &as_shown, self.budget()) else {
            return Ok(None);
        };
        let is_new = |(declaration, _): &(Declaration, u32)| matches!(*declaration, Declaration::Feature(name) if !self.ontology().knows(Predicate::feature(name)));
        if sheet.declarations.iter().any(is_new) {
            return Ok(None);
        }
        let (rows, answers): (Vec<_>, Vec<_>) =
            sheet.batches.into_iter().partition(|batch| batch.predicate == Predicate::concept(Value::OBJECT));
        for (row, line) in rows.iter().flat_map(FactBatch::rows) {
            if let Some(slip) = self.voice().unheard_of(row[0]) {
                return Err(slip.at_origin(Origin { source, line }));
            }
        }
        let mut absences = FactBatch::new(scenario, source, Predicate::ABSENT);
        sheet.batches = answers.iter().map(|batch| self.without_nones(batch, &mut absences)).collect();
        sheet.batches.push(absences);
        sheet.declarations.clear();
        sheet.notes[0] = "read as a worksheet, of values for objects that are known already".to_owned();
        Ok(Some(sheet))
    }

    /// Moves each answer `none` to `absences`, unless that is one of the feature's own values.
    fn without_nones(&self, batch: &FactBatch, absences: &mut FactBatch) -> FactBatch {
        let is_none = |value: Value| {
            let is_own =
                |layer| !self.knowledge().database.stated(layer, batch.predicate, &[None, Some(value)]).is_empty();
            value.as_str().is_some_and(|text| text.eq_ignore_ascii_case("none")) && !batch.scenario.layers().any(is_own)
        };
        let mut values = FactBatch::new(batch.scenario, batch.source, batch.predicate);
        for (row, line) in batch.rows() {
            match *row {
                [object, value] if is_none(value) => absences.push(&[batch.predicate.name, object], line),
                _ => values.push(row, line),
            }
        }
        values
    }
}
