//! An outcome's rules in the order in which they decide, with their tallies: for `learn`, `rules` and `show`.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::decision_tests::{split_into_tests, sure_text, tests_text};
use crate::kb::results::{LearnedRow, Line, line};
use crate::kb::snapshot::Snapshot;
use crate::learn::{Elicitation, Next, Tally, exceptions, tallies};
use crate::model::{Confidence, ErrorKind, Field, Message, Outcome, Result, RuleList, Value, message};
use crate::reduce::{Plan, PlanRow, RowSource};

/// A learned list, with the clauses and rules that take precedence over it.
pub struct Listing<'l> {
    pub list: &'l RuleList,
    pub plan: Rc<Plan>,
    /// One for each row of the plan. Empty if the rules cannot be evaluated on the past decisions.
    pub tallies: Vec<Tally>,
}

impl Listing<'_> {
    pub fn row_of(&self, rule: Value) -> Option<usize> {
        self.plan.rows.iter().position(|row| row.source == RowSource::Listed(rule))
    }
}

pub fn rule_listing<'l>(snapshot: &Snapshot, outcome: Value, list: &'l RuleList) -> Result<Listing<'l>> {
    let plan = snapshot.reasoner().plan(outcome, list.concept);
    let tallies = match tallies(snapshot.reasoner(), snapshot.scenario(), &plan) {
        Err(error) if error.kind() == ErrorKind::Invalid => Vec::new(),
        tallies => tallies?,
    };
    Ok(Listing { list, plan, tallies })
}

pub fn learned_row(snapshot: &Snapshot, listing: &Listing, at: usize) -> LearnedRow {
    let (row, tally) = (&listing.plan.rows[at], listing.tallies.get(at));
    let rule = row.source.rule().and_then(|name| snapshot.knowledge().rule(name));
    LearnedRow {
        rule: row.source,
        when: when_text(snapshot, &listing.plan, at),
        value: row.then,
        sure: sure_text(snapshot, row),
        tests: test_count(snapshot, row),
        examples: tally.map(|tally| tally.examples),
        wrong: tally.map(|tally| tally.wrong),
        unknown: tally.map(|tally| tally.unknown),
        reads: Vec::from_iter(read_by([row])),
        accuracy: accuracy(listing.list),
        concept: listing.list.concept,
        exceptions: rule.map_or(0, |rule| exceptions(snapshot.knowledge(), rule).len()),
        list_accuracy: accuracy(listing.list),
    }
}

fn accuracy(list: &RuleList) -> Option<f64> {
    list.accuracy.map(as_share)
}

pub fn as_share(thousandths: u16) -> f64 {
    f64::from(thousandths) / 1000.0
}

/// The tests of a row; `always` or `otherwise` if it has none.
fn when_text(snapshot: &Snapshot, plan: &Plan, at: usize) -> Message {
    tests_text(snapshot, &plan.rows[at].when)
        .unwrap_or_else(|| if at == 0 { message!(always) } else { message!(otherwise) })
}

/// How many tests the row has, counting those that make it sure.
pub fn test_count(snapshot: &Snapshot, row: &PlanRow) -> usize {
    std::iter::once(&row.when).chain(&row.sure_if).map(|tests| split_into_tests(snapshot, tests).len()).sum()
}

/// The concept that rules are for, unless they are for every object.
pub fn for_whom(concept: Value) -> Option<Value> {
    (concept != Value::OBJECT).then_some(concept)
}

/// Everything that the outcome's decisions depend on, in order of precedence.
pub fn show_outcome(snapshot: &Snapshot, feature: Value) -> Result<Vec<Line>> {
    let (reasoner, mut lines) = (snapshot.reasoner(), Vec::new());
    let lists = snapshot.knowledge().teachings.lists(feature);
    let mut concepts = Vec::from_iter(reasoner.concepts_with_rules(feature));
    concepts.extend(
        (concepts.is_empty() || lists.iter().any(|list| list.concept == Value::OBJECT)).then_some(Value::OBJECT),
    );
    let verdicts = reasoner.verdicts(snapshot.scenario(), snapshot.knowledge().outcome(feature), None).len();
    for concept in concepts {
        let plan = reasoner.plan(feature, concept);
        let list = lists.iter().find(|list| Some(list.concept) == plan.list);
        let listing = list.map(|list| rule_listing(snapshot, feature, list)).transpose()?;
        lines.push(line(0, message!(outcome_heading, outcome = feature, concept = for_whom(concept))));
        lines.extend((verdicts > 0).then(|| line(1, message!(outcome_verdicts, count = verdicts))));
        for (at, row) in plan.rows.iter().enumerate() {
            let when = tests_text(snapshot, &row.when)
                .map_or_else(|| when_text(snapshot, &plan, at), |tests| message!(when_tests, tests));
            let confidence: Field = match row.sure_alternatives() {
                None => Confidence::Sure.into(),
                Some([]) => row.otherwise.into(),
                Some(_) => message!(sure_only, sure = sure_text(snapshot, row)).into(),
            };
            lines.push(line(1, message!(outcome_rule, rule = row.source, value = row.then, when, confidence)));
        }
        if let Some(listing) = &listing {
            lines.push(line(1, record_text(listing)));
            lines.extend(category_lines(listing.list, &read_by(&plan.rows)));
        }
    }
    Ok(lines)
}

/// The part of `show` for a rule of a learned list that says how it decides.
pub fn show_listed_rule(snapshot: &Snapshot, name: Value) -> Result<Option<Vec<Line>>> {
    let Some((definition, list)) = snapshot.knowledge().teachings.list_with(name) else { return Ok(None) };
    let listing = rule_listing(snapshot, definition.outcome.feature, list)?;
    let Some(at) = listing.row_of(name) else { return Ok(None) };
    let (row, earlier) = (&listing.plan.rows[at], &listing.plan.rows[..at]);
    let mut lines = vec![line(1, message!(heading_when))];
    lines.extend(for_whom(list.concept).map(|concept| {
        line(2, message!(value_test, subject = Outcome::subject(), requirement = message!(a_concept, concept)))
    }));
    lines.extend(
        (at > 0).then(|| {
            line(2, message!(no_earlier_rule, rules = Field::first(20, earlier.iter().map(|row| row.source))))
        }),
    );
    lines.extend(row.when.iter().filter_map(|test| Some(line(2, tests_text(snapshot, std::slice::from_ref(test))?))));
    lines.push(line(1, message!(rule_sure, sure = sure_text(snapshot, row))));
    lines.extend(category_lines(list, &read_by([row])));
    lines.extend(
        listing
            .tallies
            .get(at)
            .map(|&Tally { examples, wrong, unknown }| line(1, message!(rule_record, examples, wrong, unknown))),
    );
    let relations =
        snapshot.knowledge().teachings.rule(name).map(|rule| &rule.main.relations[..]).filter(|all| !all.is_empty());
    lines.extend(relations.map(|conditions| line(1, message!(how_to_edit, rule = name, conditions))));
    Ok(Some(lines))
}

fn category_lines(list: &RuleList, read: &BTreeSet<Value>) -> Vec<Line> {
    let read = list.categories.iter().filter(|known| read.contains(&known.feature));
    read.map(|known| line(1, message!(known_categories, feature = known.feature, values = Field::list(&known.values))))
        .collect()
}

/// The features and concepts that the rows test.
pub fn read_by<'r>(rows: impl IntoIterator<Item = &'r PlanRow>) -> BTreeSet<Value> {
    let mut names = BTreeSet::new();
    for literal in rows.into_iter().flat_map(PlanRow::tests).flat_map(|test| &test.body) {
        literal.visit_atoms(&mut |atom| names.extend([atom.as_absence().map_or(atom.name, |(feature, _)| feature)]));
    }
    names
}

/// How well the list does, in a sentence or two.
pub fn record_text(listing: &Listing) -> Message {
    let sum = |count: fn(&Tally) -> usize| listing.tallies.iter().map(count).sum::<usize>();
    let (all, wrong, unknown) = (sum(|one| one.examples), sum(|one| one.wrong), sum(|one| one.unknown));
    let (right, list) = (all - wrong - unknown, listing.list);
    match list.outlook {
        Some(outlook) => {
            let features = Field::list(
                read_by(&listing.plan.rows).into_iter().filter(|name| list.evidence.adopted.contains(name)),
            );
            message!(list_record_waiting, right, all, wrong, unknown, features, accuracy = as_share(outlook.accuracy))
        }
        None => message!(list_record, right, all, unknown, accuracy = accuracy(list)),
    }
}

/// Why more answers about an adopted feature would not help, if they would not.
pub fn why_finished(elicitation: &Elicitation) -> Option<Message> {
    let &Elicitation { outcome, feature, answered, .. } = elicitation;
    match elicitation.next {
        Next::Ask(_) => None,
        Next::Confirmed => Some(message!(answers_confirm_rules, outcome, feature, answered)),
        Next::Useless => Some(message!(answers_do_not_help, outcome, feature, answered)),
    }
}
