//! Worksheets: the undecided objects that lack a value, sent out to be filled in and read back.
//!
//! Answers are elicited, so they stay when a later round comes under the same name. Only another answer replaces one.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::queries::sentence;
use super::reply::{counted, listed};
use super::transaction::Transaction;
use super::{Layout, Reply};
use crate::exchange::{self, Imported};
use crate::learn;
use crate::model::{
    Cell, Change, Direction, Error, Fact, FactBatch, Origin, Predicate, Result, Scenario, Source, Table, Value,
};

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

    /// Whether the file was last read as a worksheet.
    pub(super) fn holds_answers(&self, source: Source) -> bool {
        self.is_worksheet(source) && self.knowledge().database.has_source(source)
    }

    /// Of a source that states something. Any other table declares its layout.
    pub(super) fn is_worksheet(&self, source: Source) -> bool {
        source.path().is_some_and(exchange::is_table) && self.ontology().stated_by(source).next().is_none()
    }

    /// Frees the name of a worksheet for another file.
    pub(super) fn keep_answers_as_typed(&mut self, source: Source) {
        for batch in self.knowledge().database.batches(Some(source)) {
            let typed = FactBatch { source: Source::TYPED, lines: vec![0; batch.len()], ..batch.clone() };
            self.draft.apply(Change::Facts(Direction::Remove, Arc::new(batch)));
            self.draft.state_all(typed);
        }
        self.pass_on_renamings(source, None);
    }

    pub(super) fn take_answers(&mut self, source: Source, sheet: Imported) -> Result<Reply> {
        let scenario = self.scenario();
        let (objects, answers): (Vec<_>, Vec<_>) =
            sheet.batches.into_iter().partition(|batch| batch.predicate == Predicate::concept(Value::OBJECT));
        for (row, line) in objects.iter().flat_map(FactBatch::rows) {
            if let Some(slip) = self.voice().unheard_of(row[0]) {
                return Err(slip.at_origin(Origin::at(source, line)));
            }
        }
        let sources = self.worksheets_about(&answers);
        let (mut kept, mut replaced, mut new, mut known) = (Vec::new(), Vec::new(), 0, 0);
        for batch in &answers {
            self.budget().check()?;
            let mut own = FactBatch::new(scenario, source, batch.predicate);
            for (row, line) in batch.rows() {
                let answer = Fact::new(batch.predicate.name, row.iter().copied());
                let earlier = self.said_of(&answer);
                let same = || earlier.iter().filter(|(_, fact, _)| *fact == answer);
                if same().next().is_some() {
                    known += 1;
                    // What another file says is not stated again, or it would outlive that file.
                    if same().all(|&(layer, _, origin)| (layer, origin.source) != (scenario, source)) {
                        continue;
                    }
                } else {
                    new += 1;
                    let is_answer = |(layer, _, origin): &(Scenario, Fact, Origin)| {
                        *layer == scenario && sources.contains(&origin.source)
                    };
                    replaced.extend(earlier.into_iter().filter(is_answer));
                }
                own.push(row, line);
            }
            kept.push(own);
        }
        for (layer, fact, origin) in &replaced {
            self.draft.apply(Change::Facts(Direction::Remove, Arc::new(FactBatch::of(*layer, fact, *origin))));
        }
        // The answers of earlier rounds are in no row of this one.
        for batch in
            self.knowledge().database.batches(Some(source)).into_iter().filter(|batch| batch.scenario == scenario)
        {
            kept.push(FactBatch { lines: vec![0; batch.len()], ..batch.clone() });
            self.draft.apply(Change::Facts(Direction::Remove, Arc::new(batch)));
        }
        kept.into_iter().for_each(|batch| self.draft.state_all(batch));
        self.flush();

        let name = source.file_name().unwrap_or_default();
        let known = if known > 0 { format!(", and {known} known already") } else { String::new() };
        let mut reply = Reply::of(sheet.report, Layout::Table)
            .noting(format!("Read {name} as a worksheet: {}{known}.", counted(new, "new answer")));
        if !replaced.is_empty() {
            let facts = replaced.iter().map(|(_, fact, _)| format!("`{}`", self.voice().printer().fact(fact)));
            reply.notes.push(format!("That replaces {}.", listed(facts, 5)));
        }
        reply.notes.extend(sheet.notes.iter().map(|note| sentence(&note.text())));
        Ok(reply)
    }

    /// All that is stated of the answer's feature and object, be it a value or that there is none.
    fn said_of(&self, answer: &Fact) -> Vec<(Scenario, Fact, Origin)> {
        let (feature, object) = answer.topic();
        let database = &self.knowledge().database;
        let in_layer = |layer| {
            let values = database.stated(layer, Predicate::feature(feature), &[Some(object), None]);
            let absences = database.stated(layer, Predicate::ABSENT, &[Some(feature), Some(object)]);
            values.into_iter().chain(absences).map(move |(fact, origin)| (layer, fact, origin))
        };
        self.scenario().layers().flat_map(in_layer).collect()
    }

    /// The worksheets that have answered any of the same questions.
    fn worksheets_about(&self, answers: &[FactBatch]) -> FxHashSet<Source> {
        let facts = answers
            .iter()
            .flat_map(|batch| batch.rows().map(|(row, _)| Fact::new(batch.predicate.name, row.iter().copied())));
        let mut sources =
            FxHashSet::from_iter(facts.flat_map(|fact| self.said_of(&fact)).map(|(.., origin)| origin.source));
        sources.retain(|&source| self.is_worksheet(source));
        sources
    }
}
