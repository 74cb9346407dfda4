//! An outcome's rules as they decide, with their records: for `learn`, `rules` and `show`.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::conditions::with_article;
use super::decision_tests::{split_into_tests, sure_text, tests_text};
use crate::kb::results::{Lines, counted, listed};
use crate::kb::snapshot::Snapshot;
use crate::learn::{Tally, tallies};
use crate::model::{Categories, Cell, ErrorKind, Result, RuleList, Value};
use crate::reduce::{Plan, Row, RowSource};

/// The columns of [`row_cells`].
pub const ROW_COLUMNS: [&str; 9] =
    ["value", "sure", "tests", "examples", "wrong", "unknown", "reads", "accuracy", "concept"];

/// A learned list, with all that decides before it.
pub struct Listing<'l> {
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

pub fn rule_listing<'l>(snapshot: &Snapshot, outcome: Value, list: &'l RuleList) -> Result<Listing<'l>> {
    let plan = snapshot.reasoner().plan(outcome, list.concept);
    let tallies = match tallies(snapshot.reasoner(), snapshot.scenario(), &plan) {
        Err(error) if error.kind() == ErrorKind::Invalid => Vec::new(),
        tallies => tallies?,
    };
    Ok(Listing { list, plan, tallies })
}

pub fn row_cells(snapshot: &Snapshot, listing: &Listing, at: usize) -> [Cell; ROW_COLUMNS.len()] {
    let (names, row, tally) = (snapshot.names(), &listing.plan.rows[at], listing.tallies.get(at));
    [
        row.constant().map_or_else(|| names.printer().term(row.then).into(), |value| names.cell(value)),
        sure_text(snapshot, row).into(),
        test_count(snapshot, row).into(),
        tally.map(|tally| tally.examples).into(),
        tally.map(|tally| tally.wrong).into(),
        tally.map(|tally| tally.unknown).into(),
        names.cells(read_by([row])),
        listing.list.accuracy.map(|thousandths| Cell::Float(f64::from(thousandths) / 1000.0)).into(),
        names.cell(listing.list.concept),
    ]
}

/// The tests of a row; `always` or `otherwise` if it has none.
pub fn when_text(snapshot: &Snapshot, plan: &Plan, at: usize) -> String {
    tests_text(snapshot, &plan.rows[at].when).unwrap_or_else(|| if at == 0 { "always" } else { "otherwise" }.to_owned())
}

/// How many tests the row has, counting those that make it sure.
pub fn test_count(snapshot: &Snapshot, row: &Row) -> usize {
    std::iter::once(&row.when).chain(&row.sure_if).map(|tests| split_into_tests(snapshot, tests).len()).sum()
}

/// ` for applicant`, unless the list is for every object.
pub fn for_whom(snapshot: &Snapshot, list: &RuleList) -> String {
    if list.concept == Value::OBJECT { String::new() } else { format!(" for {}", snapshot.spell(list.concept)) }
}

/// All that the outcome's decisions depend on, in the order in which it counts.
pub fn show_outcome(snapshot: &Snapshot, feature: Value) -> Result<Lines> {
    let (reasoner, names, mut lines) = (snapshot.reasoner(), snapshot.names(), Lines::new());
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
        let whom =
            if concept == Value::OBJECT { String::new() } else { format!(" for {}", names.printer().value(concept)) };
        lines.push((
            0,
            format!("Outcome {}{whom}: the first of these that applies decides", names.printer().value(feature)),
        ));
        lines.extend((verdicts > 0).then(|| (1, format!("{}, which `cases.` lists", counted(verdicts, "verdict")))));
        for (at, row) in plan.rows.iter().enumerate() {
            let (value, when) = (names.printer().term(row.then), tests_text(snapshot, &row.when));
            let when = when.map_or_else(|| when_text(snapshot, &plan, at), |tests| format!("when {tests}"));
            let confidence = match row.sure_alternatives() {
                None => "sure".to_owned(),
                Some([]) => row.otherwise.to_string(),
                Some(_) => format!("sure {}", sure_text(snapshot, row)),
            };
            lines.push((1, format!("{}: {value} {when} ({confidence})", row.source)));
        }
        if let Some(listing) = &listing {
            lines.push((1, record_text(listing)));
            lines.extend(category_lines(snapshot, listing.list, &read_by(&plan.rows)));
        }
    }
    Ok(lines)
}

/// The part of `show` for a rule of a learned list that says how it decides.
pub fn show_listed_rule(snapshot: &Snapshot, name: Value) -> Result<Option<Lines>> {
    let Some((definition, list)) = snapshot.knowledge().teachings.list_with(name) else { return Ok(None) };
    let listing = rule_listing(snapshot, definition.outcome.feature, list)?;
    let Some(at) = listing.row_of(name) else { return Ok(None) };
    let (row, earlier) = (&listing.plan.rows[at], &listing.plan.rows[..at]);
    let mut lines = vec![(1, "When".to_owned())];
    lines.extend(
        (list.concept != Value::OBJECT).then(|| (2, format!("?x is {}", with_article(snapshot, list.concept)))),
    );
    lines.extend(
        (at > 0)
            .then(|| (2, format!("nothing before it applies: {}", listed(earlier.iter().map(|row| row.source), 20)))),
    );
    lines.extend(row.when.iter().filter_map(|test| Some((2, tests_text(snapshot, std::slice::from_ref(test))?))));
    lines.push((1, format!("Sure: {}", sure_text(snapshot, row))));
    lines.extend(category_lines(snapshot, list, &read_by([row])));
    lines.extend(listing.tallies.get(at).map(|Tally { examples, wrong, unknown }| {
        (1, format!("Past decisions: {examples}, of which {wrong} wrong and {unknown} unknown"))
    }));
    let relations =
        snapshot.knowledge().teachings.rule(name).map(|rule| &rule.main.relations).filter(|all| !all.is_empty());
    lines.extend(relations.map(|body| {
        (
            1,
            format!(
                "To change it: edit {} when {}.",
                snapshot.names().printer().label(name),
                snapshot.names().printer().body(body)
            ),
        )
    }));
    Ok(Some(lines))
}

fn category_lines(snapshot: &Snapshot, list: &RuleList, read: &BTreeSet<Value>) -> Lines {
    let names = snapshot.names();
    let line = |known: &Categories| {
        let values = listed(known.values.iter().map(|&value| names.printer().value(value)), usize::MAX);
        (
            1,
            format!(
                "Known values of {}: {values}. Any other counts as not known.",
                names.printer().value(known.feature)
            ),
        )
    };
    list.categories.iter().filter(|known| read.contains(&known.feature)).map(line).collect()
}

/// The features and concepts that the rows test.
pub fn read_by<'r>(rows: impl IntoIterator<Item = &'r Row>) -> BTreeSet<Value> {
    let mut names = BTreeSet::new();
    for literal in rows.into_iter().flat_map(Row::tests).flat_map(|test| &test.body) {
        literal.visit_atoms(&mut |atom| names.extend([atom.as_absence().map_or(atom.name, |(feature, _)| feature)]));
    }
    names
}

/// How well the list does, in a sentence or two.
pub fn record_text(listing: &Listing) -> String {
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
