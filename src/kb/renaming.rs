//! `rename`: gives a name's facts, declarations, rules, cases and audit to another name.
//!
//! The files that use the old name are not edited. Each keeps a [`Record::Renaming`], by which it
//! is read from then on, so that reading it again changes nothing.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::Reply;
use super::numbering::Numbering;
use super::renamer::Renamer;
use super::reply::{counted, listed};
use super::transaction::Transaction;
use crate::exchange::Imported;
use crate::model::{
    Change, Check, Datum, Direction, Error, FactBatch, Origin, Outcome, Predicate, Record, Renaming, Result, Rule,
    Scenario, Source, Term, Tree, Value,
};
use crate::store::TreeForm;

/// The fields and variants of stored types that hold objects, beside the arguments of atoms.
const ARGUMENT_FIELDS: [&str; 9] =
    ["value", "values", "subject", "order", "items", "OneOf", "Compare", "Term", "Opinion"];

impl Transaction {
    pub(super) fn rename(&mut self, from: Value, to: Value) -> Result<Reply> {
        let [old, new] = [from, to].map(|name| self.voice().printer().value(name));
        let own = [Value::OBJECT, Scenario::SHARED.0, Predicate::ABSENT.name, Predicate::SPELLING.name];
        if let Some(&name) = [from, to].iter().find(|name| own.contains(name)) {
            return Err(Error::new(format!("`{name}` has a meaning of its own in Prentice")).blaming(name));
        }
        if self.is_join(from, to) {
            return self.join(&[(from, to)].into());
        }
        let pairs = self.renamed_with(from, to)?;
        let mut numbering = self.numbering(from, to);
        let (mut replaced, mut sources, mut is_taken) = (Vec::new(), BTreeSet::new(), false);
        for change in self.knowledge().as_changes() {
            self.budget().check()?;
            let source = match &change {
                Change::Record(_, Record::Renaming(_)) => continue,
                Change::Record(_, Record::Lesson { source, text }) => {
                    let has_objects = numbering.as_mut().is_some_and(|numbering| numbering.visit_text(text, *source));
                    if has_objects || has_word(text, &from.to_string()) {
                        sources.insert(*source);
                        continue;
                    }
                    *source
                }
                Change::Record(..) => Source::TYPED,
                Change::Facts(_, batch) => batch.source,
                Change::Declaration(.., origin) => origin.source,
            };
            let mut map = |value, is_argument| {
                is_taken |= pairs.iter().any(|&(_, to)| value == to);
                let object = numbering.as_mut().and_then(|numbering| numbering.visit(value, is_argument, source));
                object.or_else(|| pairs.iter().find(|&&(from, _)| value == from).map(|&(_, to)| to)).unwrap_or(value)
            };
            replaced.extend(renamed(&change, &mut map)?);
        }
        if replaced.is_empty() {
            let rules = self.knowledge().rules().into_iter().map(|rule| rule.name);
            let predicates = self.ontology().predicates().into_iter().map(|predicate| predicate.name);
            let known = rules.chain(predicates).chain(self.voice().vocabulary.names().take(200_000));
            return Err(Error::new(format!("nothing is named `{old}`")).suggesting(from, known));
        }
        if let Some(taken) = is_taken.then_some(to).or_else(|| numbering.as_ref()?.taken()) {
            let new = self.voice().printer().value(taken);
            return Err(Error::new(format!("`{new}` is in use already, and `rename` merges nothing")).blaming(to));
        }
        if matches!(to.datum(), Datum::Iri(_) | Datum::Blank(_)) && self.knowledge().rule(from).is_some() {
            return Err(Error::new("a rule needs a plain name").blaming(to));
        }
        numbering.as_ref().map_or(Ok(()), Numbering::check_files)?;
        let (mut facts, mut declarations, mut records) = (0, 0, 0);
        for (change, _) in &replaced {
            match change {
                Change::Facts(_, batch) => (facts, _) = (facts + batch.len(), sources.insert(batch.source)),
                Change::Declaration(.., origin) => {
                    (declarations, _) = (declarations + 1, sources.insert(origin.source))
                }
                Change::Record(..) => records += 1,
            }
            self.draft.apply(change.inverse());
        }
        replaced.into_iter().for_each(|(_, change)| self.draft.apply(change));
        sources.remove(&Source::TYPED);
        pairs.iter().for_each(|&(from, to)| self.remember_renaming(&sources, from, to));
        if let Some(numbering) = &numbering {
            self.remember_numbering(&sources, numbering);
        }
        self.count_names();
        (self.client.solved, self.client.discovered) = Default::default();
        if self.scenario().0 == from {
            self.client.scenario = Scenario(to);
        }
        let places = [(facts, "fact"), (declarations, "declaration"), (records, "taught record")];
        let places = listed(places.iter().filter(|place| place.0 > 0).map(|&(count, noun)| counted(count, noun)), 3);
        let mut reply = Reply::saying(format!("Renamed {old} to {new}, in {places}."));
        if let Some(first) = numbering.as_ref().and_then(Numbering::example) {
            reply.notes.push(format!(
                "Its numbered objects are named after it, as in {}.",
                self.voice().printer().value(first)
            ));
        }
        if !sources.is_empty() {
            let files = listed(sources.iter().filter_map(|source| source.path()), 3);
            reply.notes.push(format!("In {files}, {old} is read as {new} from now on."));
        }
        Ok(reply)
    }

    /// Gives the RDF that was read from `source` the names that are now in use.
    pub(super) fn follow_renamings(&self, source: Source, imported: &mut Imported) -> Result<()> {
        let renamer = Renamer::new(self.knowledge().teachings.renamings(source));
        if !renamer.renamings.is_empty() {
            let mut map = |value: Value| renamer.follow(value);
            imported.batches.iter_mut().for_each(|batch| *batch = mapped(batch, &mut |value, _| map(value)));
            for (declaration, _) in &mut imported.declarations {
                *declaration = declaration.map_values(&mut map)?;
            }
        }
        renamer.check().map_err(|error| error.at_origin(Origin::at(source, 0)))
    }

    /// A file that replaces another is read as that was; one that is forgotten has no `heir`.
    pub(super) fn pass_on_renamings(&mut self, source: Source, heir: Option<Source>) {
        for renaming in Vec::from_iter(self.knowledge().teachings.renamings(source)) {
            self.draft.apply(Change::Record(Direction::Remove, Record::Renaming(renaming)));
            if let Some(source) = heir {
                self.add_renaming(Renaming { source, ..renaming });
            }
        }
    }

    /// The names to replace: a learned outcome takes along the task and solution that are named after it.
    fn renamed_with(&self, from: Value, to: Value) -> Result<Vec<(Value, Value)>> {
        let mut pairs = vec![(from, to)];
        // Opinions know a rule, tag or solution by an IRI of its name, so the two keep one name.
        if let Some(label) = from.local_name().map(Value::name) {
            let new = to.local_name().map_or(to, Value::name);
            let is_only_label = self.labels().contains(&label) && !self.voice().is_in_use(label);
            pairs.extend((is_only_label && label != new).then_some((label, new)));
        }
        for outcome in self.knowledge().teachings.outcomes().map(|definition| definition.outcome) {
            let labels = |outcome: Outcome| [outcome.task, outcome.solution];
            if outcome.feature == from {
                // A task that goes by the outcome's own name is renamed with it anyway.
                let renamed =
                    if outcome.task == from { Outcome::labelled(to, to) } else { self.knowledge().outcome(to) };
                pairs.extend(
                    labels(outcome).into_iter().zip(labels(renamed)).filter(|&(old, new)| old != from && old != new),
                );
            } else if labels(outcome).contains(&from) {
                return Err(
                    Error::new(format!("`{from}` is named after `{}`; rename that", outcome.feature)).blaming(from)
                );
            }
        }
        Ok(pairs)
    }

    /// The records of single objects are brought up to date.
    fn remember_numbering(&mut self, sources: &BTreeSet<Source>, numbering: &Numbering) {
        for renaming in Vec::from_iter(self.knowledge().teachings.all_renamings()) {
            if renaming.from == renaming.to && numbering.renamed(renaming.to).is_none()
                || numbering.is_predicate(renaming.to)
            {
                continue;
            }
            let to = numbering.renamed(renaming.to).unwrap_or(renaming.to);
            if to != renaming.to {
                self.draft.apply(Change::Record(Direction::Remove, Record::Renaming(renaming)));
                self.add_renaming(Renaming { to, ..renaming });
            }
            if let Some(from) = numbering.respelled(renaming.from) {
                self.add_renaming(Renaming { from, to, ..renaming });
            }
        }
        let (from, to) = numbering.patterns();
        self.remember_renaming(&BTreeSet::new(), from, to);
        sources.iter().flat_map(|&source| numbering.renamings(source)).for_each(|renaming| self.add_renaming(renaming));
    }

    fn remember_renaming(&mut self, sources: &BTreeSet<Source>, from: Value, to: Value) {
        let earlier = Vec::from_iter(self.knowledge().teachings.all_renamings().filter(|renaming| renaming.to == from));
        for renaming in earlier {
            self.draft.apply(Change::Record(Direction::Remove, Record::Renaming(renaming)));
            self.add_renaming(Renaming { to, ..renaming });
        }
        sources.iter().for_each(|&source| self.add_renaming(Renaming { source, from, to }));
    }

    fn add_renaming(&mut self, renaming: Renaming) {
        let Renaming { source, from, to } = renaming;
        // A numbered name that is read as itself is exempt from its concept's renaming.
        let has_effect = from != to || Renaming::split_numbered(from).is_some();
        if has_effect && self.knowledge().teachings.renamings(source).all(|other| other.from != from) {
            self.draft.apply(Change::Record(Direction::Add, Record::Renaming(renaming)));
        }
    }
}

/// The part of an addition that `map` changes, before and after. `map` is told whether a value is an argument.
pub(super) fn renamed(change: &Change, map: &mut impl FnMut(Value, bool) -> Value) -> Result<Option<(Change, Change)>> {
    if let Change::Facts(_, batch) = change {
        let all = mapped(batch, map);
        let whole = (all.scenario, all.predicate) != (batch.scenario, batch.predicate);
        let mut parts = [&**batch, &all].map(|batch| FactBatch::new(batch.scenario, batch.source, batch.predicate));
        for (old, new) in batch.rows().zip(all.rows()).filter(|(old, new)| whole || old != new) {
            parts[0].push(old.0, old.1);
            parts[1].push(new.0, new.1);
        }
        let is_changed = !parts[0].is_empty();
        return Ok(is_changed.then(|| parts.map(|part| Change::Facts(Direction::Add, Arc::new(part))).into()));
    }
    let mut tree = change.to_tree()?;
    map_tree(&mut tree, false, map);
    let mut new = Change::from_tree(tree)?;
    if new == *change {
        return Ok(None);
    }
    if let Change::Record(_, Record::Rule(rule)) = &mut new {
        sort_choices(Arc::make_mut(rule));
    }
    Ok(Some((change.clone(), new)))
}

fn mapped(batch: &FactBatch, map: &mut impl FnMut(Value, bool) -> Value) -> FactBatch {
    let is_argument = |position: usize| batch.predicate != Predicate::ABSENT || position % 2 == 1;
    FactBatch {
        scenario: Scenario(map(batch.scenario.0, false)),
        source: batch.source,
        predicate: Predicate { name: map(batch.predicate.name, false), ..batch.predicate },
        values: batch.values.iter().enumerate().map(|(position, &value)| map(value, is_argument(position))).collect(),
        lines: batch.lines.clone(),
    }
}

fn map_tree(tree: &mut Tree, is_argument: bool, map: &mut impl FnMut(Value, bool) -> Value) {
    match tree {
        Tree::Term(Term::Value(value)) => *value = map(*value, is_argument),
        Tree::Term(Term::Var(_)) | Tree::Word(_) => {}
        Tree::Atom(atom) => {
            let is_absence = atom.as_absence().is_some();
            atom.name = map(atom.name, false);
            for (position, term) in atom.terms.iter_mut().enumerate() {
                if let Term::Value(value) = term {
                    *value = map(*value, !is_absence || position > 0);
                }
            }
        }
        Tree::List(items) => items.iter_mut().for_each(|item| map_tree(item, is_argument, map)),
        Tree::Map(entries) => {
            for (key, item) in entries {
                let holds_arguments = matches!(key, Tree::Word(field) if ARGUMENT_FIELDS.contains(field));
                map_tree(key, is_argument, map);
                map_tree(item, is_argument || holds_arguments, map);
            }
        }
    }
}

fn has_word(text: &str, word: &str) -> bool {
    let joins = |c: char| c.is_alphanumeric() || c == '_';
    text.match_indices(word).any(|(at, _)| !text[..at].ends_with(joins) && !text[at + word.len()..].starts_with(joins))
}

/// They are looked up by binary search.
fn sort_choices(rule: &mut Rule) {
    let conditions = std::iter::once(&mut rule.main).chain(&mut rule.except_when);
    for bounds in conditions.filter_map(|condition| condition.bounds.as_mut()) {
        for test in bounds.lower.iter_mut().chain(bounds.upper.iter_mut().flatten()) {
            if let Check::OneOf(values) = &mut test.check {
                values.sort();
            }
        }
    }
}
