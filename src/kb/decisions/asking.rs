//! `ask`: what to find out next, as rows or as a worksheet.

use std::collections::BTreeSet;

use fastrand::Rng;
use rustc_hash::FxHashSet;

use crate::kb::transaction::Transaction;
use crate::kb::{Layout, Reply};
use crate::learn::{Topic, questions};
use crate::model::{Cell, Result, Table, Value};
use crate::reduce::{Certainty, Decider};

const USUAL_TOP: usize = 10;
/// A feature with more values than this has no likely ones to offer.
const MOST_CHOICES: usize = 12;
const COLUMNS: [&str; 9] =
    ["object", "feature", "reason", "decision", "confidence", "subject", "predicate", "choices", "kind"];

/// One row of the answer.
struct Asked {
    object: Value,
    feature: Value,
    reason: String,
    decision: Option<(Value, Certainty)>,
}

impl Transaction {
    /// `subject`, `predicate` and `choices` are as they would be typed, for an interview; `kind` is that of
    /// the feature's values.
    pub(in crate::kb) fn ask(&self, outcome: Value, among: Value, top: Option<usize>) -> Result<Reply> {
        let (voice, mut table) = (self.voice(), Table::new(&COLUMNS));
        let typed = |value| voice.printer().value(value);
        let asked = self.asked(outcome, among, top)?;
        let features = BTreeSet::from_iter(asked.iter().map(|asked| asked.feature));
        let choices = Vec::from_iter(features.iter().map(|&feature| (feature, self.choices(feature))));
        for asked in &asked {
            let choices =
                choices.iter().filter(|(feature, _)| *feature == asked.feature).flat_map(|(_, values)| values);
            table.push([
                voice.cell(asked.object),
                voice.cell(asked.feature),
                Cell::text(&asked.reason),
                asked.decision.map(|(value, _)| voice.cell(value)).into(),
                asked.decision.map(|(_, certainty)| Cell::text(certainty)).into(),
                typed(asked.object).into(),
                typed(asked.feature).into(),
                Cell::list(choices.map(|&value| typed(value))),
                self.reasoner()
                    .past_decisions(self.scenario(), asked.feature)
                    .next()
                    .map(|(_, value)| Cell::text(value.kind()))
                    .into(),
            ]);
        }
        let Some(first) = asked.first() else {
            return Ok(Reply::of(table, Layout::Notes).noting("There is nothing to ask."));
        };
        let hint = format!(
            "Answer by stating `{}({}, …).`, then `learn {}.` again.",
            typed(first.feature),
            typed(first.object),
            typed(outcome)
        );
        Ok(Reply::of(table, Layout::Columns(&["object", "feature", "reason"])).hinting(hint))
    }

    /// A row for each object and a column for each feature that is asked about, with what is known
    /// filled in, so that the completed sheet can be imported.
    pub(in crate::kb) fn worksheet(&self, outcome: Value, among: Value, top: Option<usize>) -> Result<Reply> {
        let (voice, asked) = (self.voice(), self.asked(outcome, among, top)?);
        let features = Vec::from_iter(BTreeSet::from_iter(asked.iter().map(|asked| asked.feature)));
        let mut table = Table::new(&["object"]);
        table.columns.extend(features.iter().map(|&feature| voice.printer().bare(feature)));
        let mut listed = BTreeSet::new();
        for object in asked.iter().map(|asked| asked.object).filter(|&object| listed.insert(object)) {
            let known = features.iter().map(|&feature| self.reasoner().past_decision(self.scenario(), feature, object));
            table.push(Vec::from_iter(
                [Some(object)].into_iter().chain(known).map(|value| value.map(|value| voice.cell(value)).into()),
            ));
        }
        Ok(Reply::of(table, Layout::Table).noting("Fill in the blanks that you can, then import the sheet."))
    }

    fn asked(&self, outcome: Value, among: Value, top: Option<usize>) -> Result<Vec<Asked>> {
        self.check_outcome(outcome)?;
        let (objects, concept) = self.undecided(outcome, among)?;
        let (top, voice) = (top.unwrap_or(USUAL_TOP), self.voice());
        if self.knowledge().teachings.ensemble(outcome).is_none() {
            return self.asked_before_learning(outcome, objects, concept, top);
        }
        let decider = Decider::new(self.reasoner(), self.scenario(), outcome)?;
        let decisions = decider.decide(&objects, concept)?;
        let asked = questions(&decider, &decisions, top).into_iter().map(|question| {
            let decided = &decisions.each[question.decision];
            let (object, feature, reason) = match question.topic {
                Topic::Missing { feature, subject } => {
                    (subject, feature, format!("the decision on {} hangs on it", voice.printer().value(decided.object)))
                }
                Topic::Outcome => {
                    let reason = match decided.certainty {
                        Certainty::Sure => format!("to confirm {}", voice.printer().value(decided.value)),
                        Certainty::Guess => "no rule applies".to_owned(),
                        _ => format!(
                            "the vote is {}",
                            self.vote_text(&decider.ensemble, decisions.ballots.of(question.decision))
                        ),
                    };
                    (decided.object, outcome, reason)
                }
            };
            Asked { object, feature, reason, decision: Some((decided.value, decided.certainty)) }
        });
        Ok(asked.collect())
    }

    /// The values that written rules wait for, and then the labels of any objects that those leave open.
    fn asked_before_learning(
        &self,
        outcome: Value,
        mut objects: Vec<Value>,
        concept: Option<Value>,
        top: usize,
    ) -> Result<Vec<Asked>> {
        let mut asked = Vec::new();
        if !self.reasoner().rulings(self.scenario(), outcome).is_empty() {
            let decisions = Decider::new(self.reasoner(), self.scenario(), outcome)?.decide(&objects, concept)?.each;
            let mut seen = BTreeSet::new();
            for decision in &decisions {
                let reason =
                    || format!("the decision on {} hangs on it", self.voice().printer().value(decision.object));
                let needs = decision.needs.iter().filter(|&&need| seen.insert(need)).take(top - asked.len());
                asked.extend(needs.map(|need| Asked {
                    object: need.subject,
                    feature: need.feature,
                    reason: reason(),
                    decision: None,
                }));
            }
            objects = decisions.iter().filter(|one| one.certainty == Certainty::Guess).map(|one| one.object).collect();
        }
        Rng::with_seed(0).shuffle(&mut objects);
        let label =
            |object| Asked { object, feature: outcome, reason: "nothing is learned yet".to_owned(), decision: None };
        asked.extend(objects.into_iter().take(top - asked.len()).map(label));
        Ok(asked)
    }

    fn choices(&self, feature: Value) -> BTreeSet<Value> {
        let mut values = FxHashSet::default();
        for (_, value) in self.reasoner().past_decisions(self.scenario(), feature) {
            if values.insert(value) && values.len() > MOST_CHOICES {
                return BTreeSet::new();
            }
        }
        values.into_iter().collect()
    }
}
