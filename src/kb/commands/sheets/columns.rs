//! The rows and columns of a concept, as its files have them.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::kb::commands::files::remembered::options_of;
use crate::kb::explain::labels::labelled;
use crate::kb::explain::rule_lists::read_by;
use crate::kb::results::word;
use crate::kb::snapshot::Snapshot;
use crate::kb::snapshot::origins::layouts_of;
use crate::model::{Field, Origin, Predicate, Renaming, Result, Value};

pub struct Column {
    pub header: Field,
    /// A feature; or, for a column of concepts, each of those.
    pub predicates: Vec<Predicate>,
}

pub struct Columns<'s> {
    snapshot: &'s Snapshot,
    pub key_header: Field,
    pub outcome_header: Field,
    /// Without the key and the outcome.
    pub others: Vec<Column>,
    key_prefix: String,
}

/// Where each member of the concept is stated.
pub fn origins_of_rows(snapshot: &Snapshot, concept: Value) -> FxHashMap<Value, Origin> {
    let mut origins = FxHashMap::default();
    for layer in snapshot.scenario().layers() {
        let mut own = FxHashMap::default();
        for (row, origin) in snapshot.knowledge().database.stated_rows(layer, Predicate::concept(concept)) {
            own.entry(row[0]).and_modify(|other| *other = origin.max(*other)).or_insert(origin);
        }
        origins.extend(own);
    }
    origins
}

impl<'s> Columns<'s> {
    /// The columns of the files at `origins`, and then the other features that the outcome's rules read.
    pub fn of(snapshot: &'s Snapshot, outcome: Value, concept: Value, origins: impl Iterator<Item = Origin>) -> Self {
        let mut sources = Vec::from_iter(FxHashSet::from_iter(origins.map(|origin| origin.source)));
        sources.sort_by_key(|&source| (snapshot.ontology().file_rank(source), source));
        let mut layouts = Vec::from_iter(sources.iter().flat_map(|&source| layouts_of(snapshot, source)));
        layouts.retain(|layout| layout.concept == concept);
        let mut others: Vec<Column> = Vec::new();
        for (header, predicate, _) in layouts.iter().flat_map(|layout| &layout.columns) {
            let header = Field::text(header);
            match others.iter_mut().find(|it| it.predicates.contains(predicate) || it.header == header) {
                Some(column) if column.predicates.contains(predicate) => {}
                Some(column) => column.predicates.push(*predicate),
                None if predicate.name == outcome => {}
                None => others.push(Column { header, predicates: vec![*predicate] }),
            }
        }
        let database = &snapshot.knowledge().database;
        let stated = BTreeSet::from_iter(database.relations().into_iter().map(|(_, predicate, _)| predicate));
        for feature in read_by(&snapshot.reasoner().plan(outcome, concept).rows).into_iter().map(Predicate::feature) {
            if stated.contains(&feature) && others.iter().all(|column| !column.predicates.contains(&feature)) {
                others.push(Column { header: word(feature.name), predicates: vec![feature] });
            }
        }
        let mut all = snapshot.ontology().layouts_of(concept).flat_map(|layout| &layout.columns);
        let mut tables = sources.iter().flat_map(|&source| options_of(snapshot, source));
        Columns {
            snapshot,
            key_header: layouts.iter().find_map(|layout| layout.key.as_ref()).map_or(word(concept), Field::text),
            outcome_header: all.find(|it| it.1.name == outcome).map_or(word(outcome), |it| Field::text(&it.0)),
            others,
            key_prefix: tables
                .find_map(|it| it.key_prefix.filter(|_| it.concept == Some(concept) && it.key.is_some()))
                .unwrap_or_default(),
        }
    }

    /// The cell that named the row.
    pub fn key(&self, object: Value) -> Field {
        let rest =
            object.as_str().filter(|_| !self.key_prefix.is_empty()).and_then(|it| it.strip_prefix(&self.key_prefix));
        self.number_of(object).or(rest.map(Field::text)).unwrap_or(object.into())
    }

    /// `00601` for `applicant_00601`, if a table has applicants.
    fn number_of(&self, value: Value) -> Option<Field> {
        let (concept, key) = Renaming::split_numbered(value)?;
        self.snapshot.ontology().layouts_of(Value::name(concept)).next()?;
        // A spreadsheet keeps 15 digits of a number.
        let number = key.parse::<u64>().ok().filter(|number| key.len() <= 15 && number.to_string() == key);
        Some(number.map_or_else(|| Field::text(key), Field::Count))
    }

    pub fn cells(&self, object: Value) -> Result<Vec<Field>> {
        let cell = |column: &Column| {
            let mut values = Vec::new();
            for &predicate in &column.predicates {
                values.extend(self.values(predicate, object)?);
            }
            let mut fields = Vec::from_iter(values.into_iter().map(|it| self.number_of(it).unwrap_or(it.into())));
            Ok(if fields.len() > 1 { Field::List(fields) } else { fields.pop().unwrap_or(Field::Null) })
        };
        self.others.iter().map(cell).collect()
    }

    /// In order. For a concept that the object is in, that is the value.
    pub fn values(&self, predicate: Predicate, object: Value) -> Result<BTreeSet<Value>> {
        let evaluator = self.snapshot.reasoner().evaluator(self.snapshot.scenario());
        let rows = evaluator.lookup(predicate, &[Some(object), None][..predicate.arity.into()])?;
        Ok(rows.iter().map(|row| row.get(1).copied().unwrap_or(predicate.name)).collect())
    }

    /// Keeps the objects that have each word of `search` in their key, their label, or a cell that is no number or date.
    pub fn keep_found(&self, objects: &mut Vec<Value>, search: &str) -> Result<()> {
        let plain = |text: &str| text.to_lowercase().replace('_', " ");
        let evaluator = self.snapshot.reasoner().evaluator(self.snapshot.scenario());
        for part in plain(search).split_whitespace() {
            let (mut found, mut fitting) =
                (labelled(self.snapshot, |label| plain(label).contains(part))?, FxHashMap::default());
            let fits =
                |value: Value| value.local_name().or(value.as_str()).is_some_and(|text| plain(text).contains(part));
            for &feature in self.others.iter().flat_map(|column| &column.predicates).filter(|it| it.arity == 2) {
                self.snapshot.budget().check()?;
                let rows = evaluator.lookup(feature, &[None, None])?;
                found.extend(
                    rows.iter().filter(|row| *fitting.entry(row[1]).or_insert_with(|| fits(row[1]))).map(|row| row[0]),
                );
            }
            objects.retain(|&object| found.contains(&object) || fits(object));
        }
        Ok(())
    }
}
