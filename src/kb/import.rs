//! `import`: a table or RDF takes the place of what its file stated before.

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::import_context::ImportContext;
use super::queries::sentence;
use super::reply::counted;
use super::transaction::Transaction;
use super::{Layout, Reply};
use crate::exchange::{self, Imported, blank_tag_of, column_name, is_rdf, new_blank_tag};
use crate::model::{
    ColumnRole, Datum, Declaration, Error, Fact, FactBatch, ImportOptions, Origin, Predicate, Renaming, Result,
    Scenario, Source, TableLayout, Value,
};

impl Transaction {
    pub(super) fn import(&mut self, path: &str, options: &ImportOptions, replacing: Option<&str>) -> Result<Reply> {
        let source = self.locate(path)?;
        let bytes = self.read_bytes(source)?;
        let replaced = replacing.map(|path| self.locate(path)).transpose()?;
        if replaced.is_some_and(|other| other != source && self.holds_answers(other)) {
            let path = replacing.unwrap_or_default();
            let message = format!(
                "{path} is a worksheet, whose answers stay; leave out `replacing`, or take them back with `forget {path:?}.`"
            );
            return Err(Error::new(message).blaming(path));
        }
        let earlier = [source].into_iter().chain(replaced).find_map(|source| self.layout_of(source));
        let earlier = earlier.filter(|_| exchange::is_table(path));
        let mut options = self.as_renamed(options, [source].into_iter().chain(replaced));
        if let Some(layout) = &earlier {
            options = carried_over(&options, layout);
        }
        if self.holds_answers(source) {
            if replaced.is_none_or(|other| other == source) {
                let sheet = self.read_file(&bytes, (source, self.scenario()), &options, &[])?;
                if sheet.is_worksheet {
                    return self.take_answers(source, sheet);
                }
            }
            self.keep_answers_as_typed(source);
        }

        let withdrawn = self.withdraw(source, replacing)?;
        let mut imported = self.read_file(&bytes, (source, withdrawn.scenario), &options, &withdrawn.batches)?;
        drop(bytes);
        if imported.is_worksheet {
            return match replacing {
                Some(_) => Err(Error::new("a worksheet only adds answers; leave out `replacing`")),
                None => self.take_answers(source, imported),
            };
        }
        if earlier.is_some() {
            self.keep_lost_columns_open(&withdrawn.declarations, &mut imported);
        }
        let differences = earlier.map(|layout| table_differences(&layout, &withdrawn.batches, &imported));

        let Imported { batches, declarations, report, notes, .. } = imported;
        let notes = Vec::from_iter(notes.iter().map(crate::model::Message::text));
        for (declaration, line) in declarations {
            if !self.would_rebind(&declaration) {
                let place = Origin { file_rank: withdrawn.file_rank, ..Origin::at(source, line) };
                let origin = self.ontology().next_origin(&declaration, place);
                self.draft.declare(declaration, origin);
            }
        }
        for batch in batches {
            self.budget().check()?;
            self.draft.state_all(batch);
        }
        let mut reply = Reply { table: report, layout: Layout::Table, ..self.report_difference(&withdrawn) };
        reply.notes.extend(notes.iter().chain(differences.iter().flatten()).map(|note| sentence(note)));
        if !exchange::is_table(path) {
            reply.notes.extend(self.report_strays(&withdrawn.batches));
        }
        reply.notes.extend(self.report_lookalikes(source));
        Ok(reply)
    }

    fn read_file(
        &self,
        bytes: &[u8],
        (source, scenario): (Source, Scenario),
        options: &ImportOptions,
        withdrawn: &[Arc<FactBatch>],
    ) -> Result<Imported> {
        let (mut context, mut attempts) = (ImportContext::new(self, source, scenario, withdrawn), 1..);
        let mut imported = exchange::import(bytes, source, scenario, options, &context, self.budget())?;
        // The file that once replaced this one has its tag.
        let is_table = source.path().is_some_and(exchange::is_table);
        while !is_table && self.shares_blank_nodes(&imported) {
            context.blank_tag = attempts.next().map(|nth| new_blank_tag(source.path().unwrap_or_default(), nth));
            imported = exchange::import(bytes, source, scenario, options, &context, self.budget())?;
        }
        match is_table {
            true => self.respell(&mut imported, withdrawn, options),
            false => self.follow_renamings(source, &mut imported)?,
        }
        Ok(imported)
    }

    fn shares_blank_nodes(&self, imported: &Imported) -> bool {
        imported.batches.iter().any(|batch| {
            let rows = batch.rows().filter(|(row, _)| row.iter().any(|&value| blank_tag_of(value).is_some()));
            let facts = rows.map(|(row, _)| Fact::new(batch.predicate.name, row.iter().copied()));
            let mut origins = facts.flat_map(|fact| {
                batch.scenario.layers().flat_map(move |layer| self.knowledge().database.origins(layer, &fact))
            });
            origins.any(|origin| is_rdf(origin.source))
        })
    }

    /// A note on each column, and on the keys, that spell an IRI and yet stay apart from it.
    fn report_lookalikes(&self, source: Source) -> Vec<String> {
        let (Some(layout), voice) = (self.layout_of(source), self.voice()) else { return Vec::new() };
        let iri = |text| voice.vocabulary.iris_named(text, voice.ontology).next().map(|iri| voice.printer().value(iri));
        let mut notes = Vec::from_iter(layout.columns.iter().filter_map(|(_, feature, _)| {
            let Datum::Name(name) = feature.name.datum() else { return None };
            Some(format!("`{name}` now means this table's column; the imported one is `{}`.", iri(name)?))
        }));
        let rows = self.knowledge().database.column(self.scenario(), Predicate::concept(layout.concept), 0);
        let twins = rows.filter_map(|row| Some((row, iri(Renaming::split_numbered(row)?.1)?)));
        notes.extend(twins.min().map(|(row, iri)| {
            format!("A numeric key makes an object of its own, so {row} is not the imported {iri}; for that, give its whole IRI as the key.")
        }));
        notes
    }

    /// The options, with the concepts that they name as those are called now.
    fn as_renamed(&self, options: &ImportOptions, sources: impl Iterator<Item = Source>) -> ImportOptions {
        let renamings = Vec::from_iter(sources.flat_map(|source| self.knowledge().teachings.renamings(source)));
        let mut options = options.clone();
        let targets = options.columns.iter_mut().filter_map(|(_, role)| match role {
            ColumnRole::Link(target) => Some(target),
            _ => None,
        });
        targets.chain(&mut options.concept).for_each(|concept| *concept = Renaming::follow(&renamings, *concept));
        options
    }

    pub(super) fn layout_of(&self, source: Source) -> Option<Arc<TableLayout>> {
        self.ontology().stated_by(source).find_map(|(declaration, _)| match declaration {
            Declaration::Table(layout) => Some(layout.clone()),
            _ => None,
        })
    }

    fn would_rebind(&self, declaration: &Declaration) -> bool {
        let Declaration::Prefix { prefix, iri } = declaration else { return false };
        self.ontology().prefixes().any(|(known, meaning)| known == prefix && meaning != iri)
    }
}

/// A table that is sent again still has the same objects, unless the statement says otherwise.
fn carried_over(options: &ImportOptions, earlier: &TableLayout) -> ImportOptions {
    let has_no_role = |key: &String| options.columns.iter().all(|(header, _)| column_name(header) != column_name(key));
    ImportOptions {
        concept: options.concept.or(Some(earlier.concept)),
        key: options.key.clone().or_else(|| earlier.key.clone().filter(has_no_role)),
        ..options.clone()
    }
}

/// How this table differs from the earlier one, in rows and columns.
fn table_differences(earlier: &TableLayout, old: &[Arc<FactBatch>], new: &Imported) -> Vec<String> {
    let hasher = RandomState::new();
    let fingerprints = |batches: &mut dyn Iterator<Item = &FactBatch>| {
        let mut rows: FxHashMap<Value, u64> = FxHashMap::default();
        for batch in batches {
            batch
                .rows()
                .for_each(|(row, _)| *rows.entry(row[0]).or_default() ^= hasher.hash_one((batch.predicate, row)));
        }
        rows
    };
    let (before, after) = (fingerprints(&mut old.iter().map(Arc::as_ref)), fingerprints(&mut new.batches.iter()));
    let added = after.keys().filter(|object| !before.contains_key(object)).count();
    let changed = after.iter().filter(|(object, now)| before.get(object).is_some_and(|then| then != *now)).count();
    let gone = before.len() + added - after.len();

    let mut notes = Vec::new();
    if added + changed + gone > 0 {
        notes.push(format!("since the last import: {}, {changed} changed and {gone} gone", counted(added, "new row")));
    }
    let layout = new.declarations.iter().find_map(|(declaration, _)| match declaration {
        Declaration::Table(layout) => Some(layout),
        _ => None,
    });
    let (columns, key) = (layout.map(|layout| &layout.columns), layout.and_then(|layout| layout.key.as_ref()));
    let had_values = |predicate: Predicate| old.iter().any(|batch| batch.predicate == predicate);
    for (header, predicate, was) in earlier.columns.iter().filter(|column| column.1.arity == 2 && had_values(column.1))
    {
        let has_values = new.batches.iter().any(|batch| batch.predicate == *predicate);
        notes.extend(match columns.into_iter().flatten().find(|column| column.1 == *predicate) {
            None if key == Some(header) => Some(format!("the column {header:?} is now the key")),
            None => Some(format!("the column {header:?} is gone, and its values with it")),
            Some((.., now)) if now != was && has_values => {
                Some(format!("the column {header:?} held {was}s, but now holds {now}s"))
            }
            Some(_) => None,
        });
    }
    notes
}
