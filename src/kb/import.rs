//! `import`: a table or RDF takes the place of what its file stated before.

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::queries::sentence;
use super::reply::counted;
use super::transaction::Transaction;
use super::{Layout, Reply};
use crate::exchange::{self, Imported, Naming, RdfFormat, column_name};
use crate::model::{
    Declaration, Error, FactBatch, ImportOptions, Origin, Predicate, Result, Source, TableLayout, Value,
};
use crate::syntax::{Names, Role, Written};

impl Transaction {
    pub(super) fn import(&mut self, path: &str, options: &ImportOptions, replacing: Option<&str>) -> Result<Reply> {
        let source = self.locate(path)?;
        let bytes = self.read_bytes(source)?;
        let replaced = replacing.map(|path| self.locate(path)).transpose()?;
        let is_table = source.path().and_then(RdfFormat::of_path).is_none();
        let earlier =
            [source].into_iter().chain(replaced).find_map(|source| self.layout_of(source)).filter(|_| is_table);
        let options = earlier.as_ref().map_or_else(|| options.clone(), |layout| carried_over(options, layout));

        let withdrawn = self.withdraw(source, replacing)?;
        let features = self.features_by_column_name();
        let resolve = |text: &str, naming: Naming| match features.get(text).filter(|_| naming == Naming::Column) {
            Some(&feature) => Ok(feature),
            None => self.name_in_table(text),
        };
        let worksheet = is_table.then(|| self.read_worksheet(&bytes, (source, withdrawn.scenario), &options, &resolve));
        let mut imported = match worksheet.transpose()?.flatten() {
            Some(worksheet) => worksheet,
            None => exchange::import(&bytes, source, withdrawn.scenario, &options, &resolve, self.budget())?,
        };
        drop(bytes);
        self.follow_renamings(source, &mut imported)?;
        if is_table {
            self.respell(&mut imported, &withdrawn.batches, &options);
        }
        let differences = earlier.map(|layout| table_differences(&layout, &withdrawn.batches, &imported));

        let Imported { batches, declarations, report, notes } = imported;
        for (declaration, line) in declarations {
            if !self.would_rebind(&declaration) {
                self.draft.declare(declaration, Origin { source, line });
            }
        }
        for batch in batches {
            self.budget().check()?;
            self.draft.state_all(batch);
        }
        let mut reply = Reply { table: report, layout: Layout::Table, ..self.report_difference(&withdrawn) };
        reply.notes.extend(notes.iter().chain(differences.iter().flatten()).map(|note| sentence(note)));
        Ok(reply)
    }

    pub(super) fn layout_of(&self, source: Source) -> Option<Arc<TableLayout>> {
        self.ontology().stated_by(source).find_map(|(declaration, _)| match declaration {
            Declaration::Table(layout) => Some(layout.clone()),
            _ => None,
        })
    }

    /// The features in use, so that a column `HAS CHILD` or `haschild` finds a `has_child` or `hasChild` that is there.
    /// One that is spelled just like the column, or shares its name with another, is left to ordinary resolution.
    fn features_by_column_name(&self) -> FxHashMap<String, Value> {
        let mut found: FxHashMap<String, Vec<Value>> = FxHashMap::default();
        for predicate in self.ontology().predicates() {
            if predicate.arity == 2 && !predicate.name.is_rdf_machinery() {
                found.entry(column_name(&predicate.name.to_string())).or_default().push(predicate.name);
            }
        }
        found
            .into_iter()
            .filter(|(_, features)| features.len() == 1)
            .map(|(name, features)| (name, features[0]))
            .collect()
    }

    /// As if it were typed, except that a table's `label` or `Class` is never the one of RDF itself.
    fn name_in_table(&self, text: &str) -> Result<Value> {
        let voice = self.voice();
        if voice.vocabulary.iris_named(text, voice.ontology).all(Value::is_rdf_machinery) {
            return Ok(Value::name(text));
        }
        voice.resolve(Written::Plain(text), Role::Thing).map_err(Error::new)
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
    let columns = new.declarations.iter().find_map(|(declaration, _)| match declaration {
        Declaration::Table(layout) => Some(&layout.columns),
        _ => None,
    });
    let had_values = |predicate: Predicate| old.iter().any(|batch| batch.predicate == predicate);
    for (header, predicate, was) in earlier.columns.iter().filter(|column| column.1.arity == 2 && had_values(column.1))
    {
        let has_values = new.batches.iter().any(|batch| batch.predicate == *predicate);
        notes.extend(match columns.into_iter().flatten().find(|column| column.1 == *predicate) {
            None => Some(format!("the column {header:?} is gone, and its values with it")),
            Some((.., now)) if now != was && has_values => {
                Some(format!("the column {header:?} held {was}s, but now holds {now}s"))
            }
            Some(_) => None,
        });
    }
    notes
}
