//! Takes the erased objects out of one change.
//!
//! What is about such an object goes. A rule that merely names it must go on deciding for everyone else, so it gets a
//! meaningless name in the object's place. So does a rule that has learned a value that only such an object had.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::kb::commands::renaming::rename::has_word;
use crate::kb::commands::renaming::rewrite::renamed;
use crate::model::{
    AgendaItems, Atom, Case, Change, Declaration, Direction, Fact, FactBatch, Objects, Record, Result, Rule, Step,
    Term, Value,
};
use crate::store::TreeForm;
use crate::syntax::{PlainNames, Printer};

pub struct Redaction {
    /// Each name to erase, with the one that rules get in its place.
    stand_ins: FxHashMap<Value, Value>,
    /// The same for the values that only the erased objects had.
    own_values: FxHashMap<Value, Value>,
    /// How the names may be written in a statement.
    spellings: FxHashSet<String>,
}

impl Redaction {
    pub fn new(stand_ins: FxHashMap<Value, Value>, own_values: FxHashMap<Value, Value>) -> Redaction {
        let typed = |value: &Value| Printer::new(&PlainNames).value(*value);
        // A plain word among the values may well mean something else in a statement.
        let quoted = own_values.keys().map(typed).filter(|typed| typed.starts_with(['"', '\'']));
        let spellings = stand_ins.keys().flat_map(|name| [name.to_string(), typed(name)]).chain(quoted);
        Redaction { spellings: spellings.collect(), stand_ins, own_values }
    }

    pub fn is_in_text(&self, text: &str) -> bool {
        self.spellings.iter().any(|spelling| has_word(text, spelling))
    }

    /// The rows that stay and the rows that go; `None` if all stay.
    pub fn split(&self, batch: &FactBatch) -> Option<[FactBatch; 2]> {
        self.is_among(&batch.values).then(|| {
            let mut parts = [(); 2].map(|()| FactBatch::new(batch.scenario, batch.source, batch.predicate));
            batch.rows().for_each(|(row, line)| parts[usize::from(self.is_among(row))].push(row, line));
            parts
        })
    }

    /// What is left of the change. The bounds of its rules are not derived again.
    pub fn change(&self, change: &Change) -> Result<Option<Change>> {
        let left = match change {
            Change::Facts(direction, batch) => {
                let kept = self.split(batch).map_or_else(|| batch.clone(), |[kept, _]| Arc::new(kept));
                return Ok((!kept.is_empty()).then_some(Change::Facts(*direction, kept)));
            }
            Change::Record(direction, Record::Case(case)) => {
                let left = self.case(case).map(|case| Change::Record(*direction, Record::Case(Arc::new(case))));
                return left.map(|left| self.with_stand_ins_for_values(left, case)).transpose();
            }
            Change::Declaration(_, declaration, _) => (!self.is_subject_of(declaration)?).then(|| change.clone()),
            Change::Record(direction, record) => self.record(record)?.map(|record| Change::Record(*direction, record)),
        };
        left.map(|left| self.with_stand_ins(left)).transpose()
    }

    pub fn rule(&self, rule: &Rule) -> Result<Rule> {
        match self.with_stand_ins(Change::Record(Direction::Add, Record::Rule(Arc::new(rule.clone()))))? {
            Change::Record(_, Record::Rule(rule)) => Ok(Arc::unwrap_or_clone(rule)),
            _ => unreachable!("renaming keeps the kind of a change"),
        }
    }

    fn with_stand_ins(&self, change: Change) -> Result<Change> {
        let mut replace = |value, is_argument: bool| {
            let own = || self.own_values.get(&value).filter(|_| is_argument);
            self.stand_ins.get(&value).or_else(own).copied().unwrap_or(value)
        };
        Ok(renamed(&change, &mut replace)?.map_or(change, |(_, new)| new))
    }

    /// Someone else's case may have recorded such a value through a clause. Few do, so the rest are not rewritten.
    fn with_stand_ins_for_values(&self, change: Change, case: &Case) -> Result<Change> {
        let bindings = case.observations.iter().flat_map(|observation| &observation.bindings);
        let objects = bindings.flat_map(|one| one.excepts.iter().map(|except| &except.objects).chain([&one.objects]));
        let grounds = case.grounds.iter().flat_map(|ground| &ground.facts).flat_map(|fact| &fact.values);
        let mut values = objects.flat_map(Objects::values).map(|seen| &seen.value).chain(grounds);
        if values.any(|value| self.own_values.contains_key(value)) { self.with_stand_ins(change) } else { Ok(change) }
    }

    fn is_subject_of(&self, declaration: &Declaration) -> Result<bool> {
        Ok(match declaration {
            Declaration::Clause(clause) => self.is_in_atom(&clause.head),
            Declaration::Rule(rule) => self.is_in_atom(&rule.step.task),
            Declaration::Expectation(_) => {
                let mut is_named = false;
                declaration.to_tree()?.visit_values(&mut |value| is_named |= self.is_erased(*value));
                is_named
            }
            _ => false,
        })
    }

    fn record(&self, record: &Record) -> Result<Option<Record>> {
        let mut record = record.clone();
        let is_gone = match &mut record {
            Record::Lesson { text, .. } => self.is_in_text(text),
            Record::Renaming(renaming) => self.is_among(&[renaming.from, renaming.to]),
            Record::Dismissal(dismissal) => {
                let gone = dismissal.exceptions.extract_if(.., |(_, step)| self.is_in_step(step)).count();
                gone > 0 && dismissal.exceptions.is_empty()
            }
            other => self.thin_out(other).map(|()| false)?,
        };
        Ok((!is_gone).then_some(record))
    }

    fn thin_out(&self, record: &mut Record) -> Result<()> {
        match record {
            Record::Audit(audit) => {
                let audit = Arc::make_mut(audit);
                audit.facts.retain(|fact| !self.is_in_fact(fact));
                audit.eliminated.retain(|(_, step)| !self.is_in_step(step));
                audit.left.retain(|(_, step)| !self.is_in_step(step));
            }
            Record::Outcome(definition) => {
                let categories = Arc::make_mut(definition).lists.iter_mut().flat_map(|list| &mut list.categories);
                let stays = |value: &Value| !self.is_erased(*value) && !self.own_values.contains_key(value);
                categories.for_each(|seen| seen.values.retain(stays));
            }
            // Its order gets a stand-in, so that the count of the items taken stays right.
            Record::Agenda(agenda) => {
                if let AgendaItems::Listed(items) = &mut Arc::make_mut(agenda).items {
                    items.retain(|&item| !self.is_erased(item));
                }
            }
            Record::Version(version) => {
                let left = version.contents.iter().filter_map(|change| self.change(change).transpose());
                let left = left.collect::<Result<_>>()?;
                Arc::make_mut(version).contents = left;
            }
            _ => {}
        }
        Ok(())
    }

    /// Someone else's case keeps its verdict, and loses what it had recorded of the erased objects.
    fn case(&self, case: &Case) -> Option<Case> {
        let has_erased = |objects: &Objects| objects.values().any(|seen| self.is_erased(seen.value));
        let mut case = Some(case).filter(|case| !self.is_in_step(&case.step))?.clone();
        case.grounds.retain(|ground| !self.is_in_atom(&ground.pattern));
        case.grounds.iter_mut().for_each(|ground| ground.facts.retain(|fact| !self.is_in_fact(fact)));
        for observation in &mut case.observations {
            // The whole binding goes, as its other values may be the object's own, such as its income.
            observation.bindings.retain(|recorded| !has_erased(&recorded.objects));
            for recorded in &mut observation.bindings {
                recorded.excepts.retain(|except| !has_erased(&except.objects));
                recorded.waiting.retain(|need| !self.is_erased(need.subject));
            }
        }
        Some(case)
    }

    pub fn is_in_step(&self, step: &Step) -> bool {
        step.parts().any(|fact| self.is_in_fact(fact))
    }

    fn is_in_fact(&self, fact: &Fact) -> bool {
        self.is_among(&fact.values)
    }

    fn is_in_atom(&self, atom: &Atom) -> bool {
        atom.terms.iter().any(|term| matches!(*term, Term::Value(value) if self.is_erased(value)))
    }

    pub fn is_among(&self, values: &[Value]) -> bool {
        values.iter().any(|&value| self.is_erased(value))
    }

    fn is_erased(&self, value: Value) -> bool {
        self.stand_ins.contains_key(&value)
    }
}
