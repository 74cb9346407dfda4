//! An outcome's rules as they decide, with their records: for `learn`, `rules` and `show`.

use std::collections::BTreeSet;
use std::rc::Rc;

use crate::kb::reply::{counted, listed};
use crate::kb::transaction::Transaction;
use crate::learn::{Tally, tallies};
use crate::model::{Categories, Cell, ErrorKind, Result, RuleList, Value};
use crate::reduce::{Plan, Row, RowSource};

type Lines = Vec<(usize, String)>;

/// The columns of [`Transaction::row_cells`].
pub(in crate::kb) const ROW_COLUMNS: [&str; 9] =
    ["value", "sure", "tests", "examples", "wrong", "unknown", "reads", "accuracy", "concept"];

/// A learned list, with all that decides before it.
pub(in crate::kb) struct Listing<'l> {
    pub list: &'l RuleList,
    pub plan: Rc<Plan>,
    /// For each row. Empty if the rules cannot be worked out on the past decisions.
    pub tallies: Vec<Tally>,
}

impl Listing<'_> {
    pub fn row_of(&self, rule: Value) -> Option<usize> {
        self.plan.rows.iter().position(|row| row.source == RowSource::Listed(rule))
    }
}

impl Transaction {
    pub(in crate::kb) fn listing<'l>(&self, outcome: Value, list: &'l RuleList) -> Result<Listing<'l>> {
        let plan = self.reasoner().plan(outcome, list.concept);
        let tallies = match tallies(self.reasoner(), self.scenario(), &plan) {
            Err(error) if error.kind() == ErrorKind::Invalid => Vec::new(),
            tallies => tallies?,
        };
        Ok(Listing { list, plan, tallies })
    }

    pub(in crate::kb) fn row_cells(&self, listing: &Listing, at: usize) -> [Cell; ROW_COLUMNS.len()] {
        let (voice, row, tally) = (self.voice(), &listing.plan.rows[at], listing.tallies.get(at));
        [
            row.constant().map_or_else(|| voice.printer().term(row.then).into(), |value| voice.cell(value)),
            self.sure_text(row).into(),
            self.test_count(row).into(),
            tally.map(|tally| tally.examples).into(),
            tally.map(|tally| tally.wrong).into(),
            tally.map(|tally| tally.unknown).into(),
            voice.cells(read_by([row])),
            listing.list.accuracy.map(|thousandths| Cell::Float(f64::from(thousandths) / 1000.0)).into(),
            voice.cell(listing.list.concept),
        ]
    }

    /// Its own tests, or what stands for none.
    pub(in crate::kb) fn when_text(&self, plan: &Plan, at: usize) -> String {
        self.tests_text(&plan.rows[at].when).unwrap_or_else(|| if at == 0 { "always" } else { "otherwise" }.to_owned())
    }

    /// Those for `sure` included.
    pub(super) fn test_count(&self, row: &Row) -> usize {
        std::iter::once(&row.when).chain(&row.sure_if).map(|tests| self.split(tests).len()).sum()
    }

    /// How well the list does, in a sentence or two.
    pub(in crate::kb) fn record_text(&self, listing: &Listing) -> String {
        let sum = |count: fn(&Tally) -> usize| listing.tallies.iter().map(count).sum::<usize>();
        let (all, wrong, unknown) = (sum(|one| one.examples), sum(|one| one.wrong), sum(|one| one.unknown));
        let undecided = if unknown > 0 { format!(", and leave {unknown} unknown") } else { String::new() };
        let past = format!("They get {} of {} right{undecided}.", all - wrong - unknown, counted(all, "past decision"));
        match listing.list.accuracy.map(|thousandths| f64::from(thousandths) / 10.0) {
            Some(percent) => {
                format!("{past} Of new cases like them, expect {percent:.1}% to be decided rightly (cross-validated).")
            }
            None => past,
        }
    }

    /// ` for applicant`, unless the list is for every object.
    pub(in crate::kb) fn for_whom(&self, list: &RuleList) -> String {
        if list.concept == Value::OBJECT {
            String::new()
        } else {
            format!(" for {}", self.voice().printer().value(list.concept))
        }
    }

    /// All that the outcome's decisions depend on, in the order in which it counts.
    pub(in crate::kb) fn show_outcome(&self, feature: Value) -> Result<Lines> {
        let (reasoner, voice, mut lines) = (self.reasoner(), self.voice(), Lines::new());
        let lists = self.knowledge().teachings.lists(feature);
        let mut concepts = Vec::from_iter(reasoner.concepts_with_rules(feature));
        concepts.extend(
            (concepts.is_empty() || lists.iter().any(|list| list.concept == Value::OBJECT)).then_some(Value::OBJECT),
        );
        let verdicts = reasoner.verdicts(self.scenario(), self.knowledge().outcome(feature), None).len();
        for concept in concepts {
            let plan = reasoner.plan(feature, concept);
            let list = lists.iter().find(|list| Some(list.concept) == plan.list);
            let listing = list.map(|list| self.listing(feature, list)).transpose()?;
            let whom = if concept == Value::OBJECT {
                String::new()
            } else {
                format!(" for {}", voice.printer().value(concept))
            };
            lines.push((
                0,
                format!("Outcome {}{whom}: the first of these that applies decides", voice.printer().value(feature)),
            ));
            lines
                .extend((verdicts > 0).then(|| (1, format!("{}, which `cases.` lists", counted(verdicts, "verdict")))));
            for (at, row) in plan.rows.iter().enumerate() {
                let (value, when) = (voice.printer().term(row.then), self.tests_text(&row.when));
                let when = when.map_or_else(|| self.when_text(&plan, at), |tests| format!("when {tests}"));
                let confidence = match row.sure_alternatives() {
                    None => "sure".to_owned(),
                    Some([]) => row.otherwise.to_string(),
                    Some(_) => format!("sure {}", self.sure_text(row)),
                };
                lines.push((1, format!("{}: {value} {when} ({confidence})", row.source)));
            }
            if let Some(listing) = &listing {
                lines.push((1, self.record_text(listing)));
                lines.extend(self.category_lines(listing.list, &read_by(&plan.rows)));
            }
        }
        Ok(lines)
    }

    /// The part of `show` for a rule of a learned list that says how it decides.
    pub(in crate::kb) fn show_listed_rule(&self, name: Value) -> Result<Option<Lines>> {
        let Some((definition, list)) = self.knowledge().teachings.list_with(name) else { return Ok(None) };
        let listing = self.listing(definition.outcome.feature, list)?;
        let Some(at) = listing.row_of(name) else { return Ok(None) };
        let (row, earlier) = (&listing.plan.rows[at], &listing.plan.rows[..at]);
        let mut lines = vec![(1, "When".to_owned())];
        lines.extend((list.concept != Value::OBJECT).then(|| (2, format!("?x is {}", self.a(list.concept)))));
        lines.extend(
            (at > 0).then(|| {
                (2, format!("nothing before it applies: {}", listed(earlier.iter().map(|row| row.source), 20)))
            }),
        );
        lines.extend(row.when.iter().filter_map(|test| Some((2, self.tests_text(std::slice::from_ref(test))?))));
        lines.push((1, format!("Sure: {}", self.sure_text(row))));
        lines.extend(self.category_lines(list, &read_by([row])));
        lines.extend(listing.tallies.get(at).map(|Tally { examples, wrong, unknown }| {
            (1, format!("Past decisions: {examples}, of which {wrong} wrong and {unknown} unknown"))
        }));
        let relations =
            self.knowledge().teachings.rule(name).map(|rule| &rule.main.relations).filter(|all| !all.is_empty());
        lines.extend(relations.map(|body| {
            (
                1,
                format!(
                    "To change it: edit {} when {}.",
                    self.voice().printer().label(name),
                    self.voice().printer().body(body)
                ),
            )
        }));
        Ok(Some(lines))
    }

    fn category_lines(&self, list: &RuleList, read: &BTreeSet<Value>) -> Lines {
        let voice = self.voice();
        let line = |known: &Categories| {
            let values = listed(known.values.iter().map(|&value| voice.printer().value(value)), usize::MAX);
            (
                1,
                format!(
                    "Known values of {}: {values}. Any other counts as not known.",
                    voice.printer().value(known.feature)
                ),
            )
        };
        list.categories.iter().filter(|known| read.contains(&known.feature)).map(line).collect()
    }
}

/// The features and concepts that the rows test.
pub(super) fn read_by<'r>(rows: impl IntoIterator<Item = &'r Row>) -> BTreeSet<Value> {
    let mut names = BTreeSet::new();
    for literal in rows.into_iter().flat_map(Row::tests).flat_map(|test| &test.body) {
        literal.visit_atoms(&mut |atom| names.extend([atom.as_absence().map_or(atom.name, |(feature, _)| feature)]));
    }
    names
}
