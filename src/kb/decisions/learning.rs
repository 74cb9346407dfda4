//! `learn`: the leading list as rows, and how far to trust it.

use std::collections::BTreeSet;

use super::wording::authority_name;
use crate::kb::reply::{counted, listed};
use crate::kb::transaction::Transaction;
use crate::kb::{Layout, Reply};
use crate::learn::induction::{Cap, Flaw};
use crate::learn::{Learned, exceptions, learn_outcome};
use crate::model::{Cell, Ensemble, Error, Predicate, Result, RuleList, Table, Value};

const COLUMNS: [&str; 9] =
    ["rule", "when", "value", "examples", "wrong", "exceptions", "reads", "accuracy", "list_accuracy"];

impl Transaction {
    pub(in crate::kb) fn learn(&mut self, outcome: Value, ignoring: Option<&[Value]>) -> Result<Reply> {
        self.check_outcome(outcome)?;
        let known = self.ontology().predicates();
        if let Some(&name) = ignoring.into_iter().flatten().find(|&&name| known.iter().all(|other| other.name != name))
        {
            let error = Error::new(format!("`{name}` is no known feature or concept"));
            return Err(error.suggesting(name, known.iter().map(|known| known.name)));
        }
        let scenario = self.scenario();
        let learned = learn_outcome(&mut self.draft, scenario, outcome, ignoring, &self.stamp)?;
        self.count_names();
        let Some(ensemble) = self.knowledge().teachings.ensemble(outcome) else { return Ok(Reply::default()) };

        let (voice, mut table) = (self.voice(), Table::new(&COLUMNS));
        let share = |share: f32| Cell::Float((f64::from(share) * 1000.0).round() / 1000.0);
        let mut exception_count = 0;
        for (at, (voter, &(taken, right))) in ensemble.vote.lists[0].rules.iter().zip(&learned.coverage).enumerate() {
            let rule = self.rule(ensemble.rules[at].name)?;
            let own = RuleList { weight: 0, rules: vec![voter.clone()] };
            let found = exceptions(self.knowledge(), &rule).len();
            exception_count += found;
            let tests = self.tests_text(ensemble, voter);
            let tests = tests.unwrap_or_else(|| if at == 0 { "always" } else { "otherwise" }.to_owned());
            table.push([
                Cell::text(rule.name),
                (tests + &self.refinements_text(ensemble.rules[at], &rule)).into(),
                voice.cell(ensemble.vote.values[voter.value as usize]),
                taken.into(),
                (taken - right).into(),
                found.into(),
                voice.cells(read_by(ensemble, [&own])),
                learned.accuracy.map(|accuracy| share(accuracy.vote)).into(),
                learned.accuracy.map(|accuracy| share(accuracy.leading_list)).into(),
            ]);
        }
        let mut reply = Reply::of(table, Layout::Columns(&["rule", "when", "value", "examples", "wrong"]));
        reply.notes = [self.summary(ensemble, &learned), self.cautions(ensemble, &learned)].concat();
        let concept = ensemble.scope.first().map_or("CONCEPT".to_owned(), |&concept| voice.printer().value(concept));
        let decide = format!("`decide {} for {concept}.` applies them", voice.printer().value(outcome));
        Ok(reply.hinting(match exception_count {
            0 => format!("{decide}."),
            _ => {
                format!("{decide}; `discover.` looks for what explains the {}.", counted(exception_count, "exception"))
            }
        }))
    }

    pub(in crate::kb) fn check_outcome(&self, outcome: Value) -> Result<()> {
        let ontology = self.ontology();
        if ontology.knows(Predicate::feature(outcome)) || !self.reasoner().rulings(self.scenario(), outcome).is_empty()
        {
            return Ok(());
        }
        if ontology.knows(Predicate::concept(outcome)) {
            let message = format!(
                "`{outcome}` is a concept, but an outcome is a feature, with examples like `verdict(ann, yes).` and `verdict(bob, no).`"
            );
            return Err(Error::new(message).blaming(outcome));
        }
        let features = ontology.predicates().into_iter().filter(|known| known.arity == 2).map(|known| known.name);
        Err(Error::new(format!("`{outcome}` is no known feature")).suggesting(outcome, features))
    }

    fn summary(&self, ensemble: &Ensemble, learned: &Learned) -> Vec<String> {
        let (lists, voice) = (&ensemble.vote.lists, self.voice());
        let names = |names: &mut dyn Iterator<Item = Value>| listed(names.map(|name| voice.printer().value(name)), 12);
        let tests = lists[0].rules.iter().map(|rule| rule.tests.len()).sum();
        let mut notes = vec![format!(
            "Learned {} with {} from {}; the first rule that fits applies, and {} vote with them.",
            counted(lists[0].rules.len(), "rule"),
            counted(tests, "test"),
            counted(learned.examples, "past decision"),
            counted(lists.len() - 1, "rival list"),
        )];
        notes.push(match learned.accuracy {
            Some(accuracy) => format!(
                "Cross-validated accuracy: {:.1}% for the vote, {:.1}% for the leading list alone.",
                100.0 * accuracy.vote,
                100.0 * accuracy.leading_list
            ),
            None => "There are too few examples to estimate the accuracy.".to_owned(),
        });
        let (leading, all) = (read_by(ensemble, &lists[..1]), read_by(ensemble, lists));
        notes.push(match (names(&mut leading.iter().copied()), names(&mut all.difference(&leading).copied())) {
            (own, rivals) if own.is_empty() && rivals.is_empty() => {
                "Nothing that is known tells the outcomes apart.".to_owned()
            }
            (own, rivals) if own.is_empty() => format!("No rule stands out yet; the rivals read {rivals}."),
            (own, rivals) if rivals.is_empty() => format!("The rules read {own}."),
            (own, rivals) => format!("The rules read {own}; the rivals also read {rivals}."),
        });
        if !ensemble.ignoring.is_empty() {
            notes.push(format!(
                "Ignored, with all that is derived from it: {}.",
                names(&mut ensemble.ignoring.iter().copied())
            ));
        }
        for (flaw, why) in [(Flaw::Identifier, "an identifier"), (Flaw::GivesAway, "filled in only after the decision")]
        {
            let flawed = names(&mut learned.left_out.iter().filter(|(_, found)| *found == flaw).map(|&(name, _)| name));
            notes.extend((!flawed.is_empty()).then(|| format!("Left out as {why}: {flawed}.")));
        }
        notes
    }

    fn cautions(&self, ensemble: &Ensemble, learned: &Learned) -> Vec<String> {
        let voice = self.voice();
        let mut notes = Vec::new();
        if learned.settled > 0 {
            notes.push(format!("What the expert laid down decides first, and settles {} more.", learned.settled));
        }
        for ruling in self.reasoner().rulings(self.scenario(), ensemble.outcome) {
            let against = learned.contradictions.iter().filter(|(_, by)| *by == ruling.authority);
            let objects = Vec::from_iter(against.map(|&(object, _)| voice.printer().value(object)));
            notes.extend((!objects.is_empty()).then(|| {
                let (name, printer) = (authority_name(ruling.authority), voice.printer());
                let (value, body) = (printer.term(ruling.value), printer.body(&ruling.body));
                let (count, objects) = (counted(objects.len(), "past decision"), listed(&objects, 20));
                format!("The written {name} ({value} when {body}) contradicts {count}: {objects}.")
            }));
        }
        let kept = listed(ensemble.rules[ensemble.leading().len()..].iter().map(|induced| induced.name), 12);
        notes.extend((!kept.is_empty()).then(|| format!("Kept for what the expert taught: {kept}.")));
        let read = read_by(ensemble, &ensemble.vote.lists[..1]);
        let is_flawless = learned.examples >= 20 && learned.coverage.iter().all(|(taken, right)| taken == right);
        if let (true, Some(only)) = (is_flawless && read.len() == 1, read.first()) {
            let only = voice.printer().value(*only);
            notes.push(format!(
                "{only} alone gives every decision; if it was filled in afterwards, learn again `ignoring {only}`."
            ));
        }
        notes.extend(learned.caps.iter().map(|cap| match *cap {
            Cap::Labels(sample) => format!("The search used a sample of {sample} of the decisions."),
            Cap::Paths { complete } => {
                format!("The search tried every path of up to {}, but not all longer ones.", counted(complete, "step"))
            }
            Cap::FanOut(feature) => format!(
                "The search left out paths along {} that reach too many objects.",
                voice.printer().value(feature)
            ),
            Cap::Tests => "There were too many possible tests for each search to try them all.".to_owned(),
            Cap::Rules(most) => format!("The list reached the limit of {most} rules."),
        }));
        notes
    }
}

/// The features and concepts that the lists test.
fn read_by<'e>(ensemble: &Ensemble, lists: impl IntoIterator<Item = &'e RuleList>) -> BTreeSet<Value> {
    let tests = lists.into_iter().flat_map(|list| &list.rules).flat_map(|rule| &rule.tests);
    let mut names = BTreeSet::new();
    for literal in tests.flat_map(|&test| &ensemble.vote.tests[test as usize]) {
        literal.visit_atoms(&mut |atom| names.extend([atom.name]));
    }
    names
}
