//! `sheet`: a table's rows with their decisions, searched, filtered, sorted and paged.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::columns::{Columns, origins_of_rows};
use super::reasons::reasons_for;
use crate::engine::{Reading, check_safety};
use crate::kb::commands::history::causes::Causes;
use crate::kb::commands::history::replay::{commit_at, state_at};
use crate::kb::results::{Conclusion, Output, OwnTable, Response, SheetRow, word};
use crate::kb::snapshot::Snapshot;
use crate::kb::snapshot::usage::{check_decided, check_known};
use crate::model::{
    Atom, Binding, Case, Change, Confidence, Declaration, Direction, Field, Literal, Outcome, Predicate, Record,
    Renaming, Result, Term, Value, Verdict, message,
};
use crate::reduce::{Decision, Reasoner};
use crate::syntax::{SheetOrder, SheetRows, SheetSearch, Since};

/// How many rows are shown unless `top` says otherwise. An export has them all.
const PAGE: usize = 50;

/// The kinds of row that the summary counts.
const COUNTED: [(&str, SheetRows); 11] = [
    ("open", SheetRows::Open),
    ("past", SheetRows::Past),
    ("unknown", SheetRows::Of(Confidence::Unknown)),
    ("guess", SheetRows::Of(Confidence::Guess)),
    ("plausible", SheetRows::Of(Confidence::Plausible)),
    ("sure", SheetRows::Of(Confidence::Sure)),
    ("judged", SheetRows::Of(Confidence::Judged)),
    ("changed", SheetRows::Changed),
    ("gone", SheetRows::Gone),
    ("contradicted", SheetRows::Contradicted),
    ("stale", SheetRows::Stale),
];

/// How one row stands.
struct Standing {
    decision: Decision,
    stated: Option<Value>,
    /// The expert's own decision.
    accepted: Option<Arc<Case>>,
    is_stale: bool,
    is_gone: bool,
    /// The earlier decision, if that was another.
    before: Option<Conclusion>,
}

struct Sheet<'s> {
    columns: Columns<'s>,
    rows: Vec<SheetRow>,
    summary: Vec<(&'static str, Field)>,
    total: usize,
}

pub fn list_rows(snapshot: &Snapshot, search: &SheetSearch) -> Result<Response> {
    let Sheet { columns, rows, mut summary, total } = make_sheet(snapshot, search, PAGE)?;
    let features = columns.others.iter().map(|it| Some(it.predicates[0]).filter(|it| it.arity == 2));
    summary.extend([
        ("total", total.into()),
        ("key", columns.key_header.clone()),
        ("columns", Field::list(columns.others.iter().map(|column| column.header.clone()))),
        ("features", Field::list(features.map(|feature| feature.map(|it| Term::Value(it.name))))),
    ]);
    let end = search.page.skip.saturating_add(rows.len());
    let hint = (end < total).then(|| message!(hint_next_page, total, skip = end));
    Ok(Response { summary, ..Response::of(Output::Sheet(rows)) }.if_empty(message!(no_rows_fit)).hinting(hint))
}

/// The columns of the user's files, and then the decision with its confidence and reason.
pub fn as_own_table(snapshot: &Snapshot, search: &SheetSearch) -> Result<Response> {
    let Sheet { columns, rows, .. } = make_sheet(snapshot, search, usize::MAX)?;
    let has_changes = rows.iter().any(|row| row.before.is_some());
    let added = &["confidence", "reason", "before", "cause"][..if has_changes { 4 } else { 2 }];
    let mut headers = vec![columns.key_header];
    headers.extend(columns.others.into_iter().map(|column| column.header).chain([columns.outcome_header]));
    for &header in added {
        let is_taken = headers.iter().any(|own| matches!(own, Field::Text(own) if own.eq_ignore_ascii_case(header)));
        let of_outcome =
            || message!(header_of_outcome, header = Field::Keyword(header), outcome = word(search.outcome));
        headers.push(if is_taken { of_outcome().into() } else { Field::Keyword(header) });
    }
    let fields = |row: SheetRow| {
        let last = [row.value.into(), row.confidence.into(), row.reason.into(), row.before.into(), row.cause.into()];
        [row.key].into_iter().chain(row.cells).chain(last).take(headers.len()).collect()
    };
    Ok(Response::of(Output::OwnTable(OwnTable { rows: rows.into_iter().map(fields).collect(), headers })))
}

fn make_sheet<'s>(snapshot: &'s Snapshot, search: &SheetSearch, usual_top: usize) -> Result<Sheet<'s>> {
    let &SheetSearch { outcome, concept, .. } = search;
    check_decided(snapshot, outcome)?;
    check_known(snapshot, Predicate::concept(concept))?;
    let earlier = search.since.map(|since| state_at(snapshot, commit_since(snapshot, concept, since)?)).transpose()?;
    let earlier = earlier.map(|state| Reasoner::new(&state.knowledge, snapshot.budget()));
    let mut standings = standings(snapshot, outcome, concept)?;
    earlier.iter().try_for_each(|earlier| mark_changes(snapshot, earlier, search, &mut standings))?;
    let count = |&(name, kind)| (name, standings.iter().filter(|one| one.is(kind)).count().into());
    let summary = COUNTED.iter().map(count).collect();

    standings.retain(|one| one.is(search.only));
    let origins = origins_of_rows(snapshot, concept);
    let own_origins = standings.iter().filter_map(|one| origins.get(&one.decision.object).copied());
    let columns = match own_origins.clone().next() {
        Some(_) => Columns::of(snapshot, outcome, concept, own_origins),
        None => Columns::of(snapshot, outcome, concept, origins.values().copied()),
    };
    keep_wanted(snapshot, search, &columns, &mut standings)?;
    let ranks = FxHashMap::from_iter(
        FxHashSet::from_iter(origins.values().map(|it| it.source))
            .into_iter()
            .map(|it| (it, snapshot.ontology().file_rank(it))),
    );
    standings.sort_by_cached_key(|one| {
        let place = origins.get(&one.decision.object).map(|it| (ranks[&it.source].unwrap_or(u32::MAX), it.line));
        (place.is_none(), place)
    });
    sort(search, &columns, &mut standings)?;

    let page = Vec::from_iter(standings.iter().skip(search.page.skip).take(search.page.top.unwrap_or(usual_top)));
    let reasons = reasons_for(snapshot, outcome, concept, &Vec::from_iter(page.iter().map(|one| &one.decision)))?;
    let causes = earlier.as_ref().map(|then| Causes::new([then, snapshot.reasoner()], snapshot.scenario(), outcome));
    let mut rows = Vec::new();
    for (one, reason) in page.into_iter().zip(reasons) {
        snapshot.budget().check()?;
        let (decision, object) = (&one.decision, one.decision.object);
        let cause = causes.as_ref().filter(|_| one.before.is_some()).map(|causes| causes.of(object)).transpose()?;
        let who = one.accepted.as_ref().map(|case| case.stamp.author.clone());
        rows.push(SheetRow {
            key: columns.key(object),
            value: decision.value,
            confidence: decision.confidence,
            reason: if one.is_gone { message!(reason_gone, who = who.clone()) } else { reason },
            before: one.before,
            cause: cause.unwrap_or_default(),
            object,
            cells: columns.cells(object)?,
            rule: decision.source(),
            needs: decision.needs.clone(),
            leaning: decision.leaning,
            stated: one.stated,
            accepted: one.accepted_value(),
            who,
            stale: one.is_stale,
            gone: one.is_gone,
        });
    }
    Ok(Sheet { columns, rows, summary, total: standings.len() })
}

/// Each member of the concept, and each object with a verdict that is in no concept any more.
fn standings(snapshot: &Snapshot, outcome: Value, concept: Value) -> Result<Vec<Standing>> {
    let (reasoner, scenario) = (snapshot.reasoner(), snapshot.scenario());
    let (evaluator, mut accepted) = (reasoner.evaluator(scenario), FxHashMap::default());
    let mut verdicts = reasoner.verdicts(scenario, snapshot.knowledge().outcome(outcome), None);
    verdicts.retain(|case| case.verdict == Verdict::Accepted);
    accepted.extend(verdicts.iter().map(|case| (case.step.task.values[0], case)));
    let mut members = evaluator.same_objects().once_each(evaluator.lookup(Predicate::concept(concept), &[None])?);
    members.sort();
    let members = Vec::from_iter(members.iter().map(|row| row[0]));
    let stated = FxHashMap::from_iter(reasoner.stated_values(scenario, outcome));

    let mut standings = Vec::new();
    for decision in reasoner.decide(scenario, outcome, &members, Some(concept))? {
        let (accepted, stated) = (accepted.remove(&decision.object).cloned(), stated.get(&decision.object).copied());
        let is_stale = accepted.as_ref().map_or(Ok(false), |case| reasoner.is_stale(case, scenario))?;
        standings.push(Standing { decision, stated, accepted, is_stale, is_gone: false, before: None });
    }
    for case in &verdicts {
        let (object, value) = (case.step.task.values[0], Some(case.step.then[0].values[1]));
        if accepted.remove(&object).is_some() && evaluator.concepts_of(object)?.is_empty() {
            let decision = Decision { value, confidence: Confidence::Judged, ..Decision::without_value(object) };
            let accepted = Some(case.clone());
            standings.push(Standing { decision, stated: None, accepted, is_stale: false, is_gone: true, before: None });
        }
    }
    Ok(standings)
}

impl Standing {
    fn accepted_value(&self) -> Option<Value> {
        self.accepted.as_ref().map(|case| case.step.then[0].values[1])
    }

    fn is(&self, kind: SheetRows) -> bool {
        match kind {
            SheetRows::Open => self.stated.is_none() || self.accepted.is_some(),
            SheetRows::All => true,
            SheetRows::Past => !self.is(SheetRows::Open),
            SheetRows::Changed => self.before.is_some(),
            SheetRows::Gone => self.is_gone,
            SheetRows::Contradicted => self.stated.zip(self.accepted_value()).is_some_and(|(one, other)| one != other),
            SheetRows::Stale => self.is_stale,
            SheetRows::Of(confidence) => self.is(SheetRows::Open) && self.decision.confidence == confidence,
        }
    }
}

fn commit_since(snapshot: &Snapshot, concept: Value, since: Since) -> Result<u64> {
    if let Since::Moment(moment) = since {
        return commit_at(snapshot, moment);
    }
    let tables = snapshot.ontology().about(concept).filter(|one| matches!(one, Declaration::Table(_)));
    let sources = FxHashSet::from_iter(tables.flat_map(|one| snapshot.ontology().origins(one)).map(|it| it.source));
    // Correcting a value by hand only removes from a file.
    let is_import = |change: &Change| match change {
        Change::Facts(direction, batch) => *direction == Direction::Add && sources.contains(&batch.source),
        Change::Record(_, Record::Tables { source, .. }) => sources.contains(source),
        _ => false,
    };
    for number in (1..=snapshot.before.number).rev() {
        snapshot.budget().check()?;
        if snapshot.history.entry(number)?.undoes.is_none()
            && snapshot.history.commit(number)?.changes.iter().any(is_import)
        {
            return Ok(number - 1);
        }
    }
    Ok(snapshot.before.number)
}

fn mark_changes(
    snapshot: &Snapshot,
    earlier: &Reasoner,
    search: &SheetSearch,
    standings: &mut [Standing],
) -> Result<()> {
    let (scenario, concept) = (snapshot.scenario(), Predicate::concept(search.concept));
    if !earlier.knowledge.is_decided(search.outcome) || !earlier.knowledge.ontology().knows(concept) {
        return Ok(());
    }
    let members = Vec::from_iter(earlier.evaluator(scenario).lookup(concept, &[None])?.iter().map(|row| row[0]));
    let decisions = earlier.decide(scenario, search.outcome, &members, Some(search.concept))?;
    let then = FxHashMap::from_iter(decisions.iter().map(|decision| (decision.object, decision)));
    for one in standings.iter_mut().filter(|one| !one.is_gone) {
        let other = then.get(&one.decision.object).filter(|then| then.value != one.decision.value);
        one.before = other.map(|then| Conclusion::Reached(then.value, then.confidence));
    }
    Ok(())
}

fn keep_wanted(
    snapshot: &Snapshot,
    search: &SheetSearch,
    columns: &Columns,
    standings: &mut Vec<Standing>,
) -> Result<()> {
    standings.retain(|one| search.giving.is_none_or(|value| one.decision.value == Some(value)));
    let mut objects = Vec::from_iter(standings.iter().map(|one| one.decision.object));
    if !search.filter.is_empty() {
        let member = Literal::Atom(Atom::new(search.concept, [Term::Var(Outcome::subject())]));
        let body = [&[member], &search.filter[..]].concat();
        check_safety(&[], &body, &[])?;
        let evaluator = snapshot.reasoner().evaluator(snapshot.scenario());
        let rows = evaluator.ask(&body, &Binding::new(), &[Outcome::subject()], Reading::Closed)?;
        objects = rows.iter().map(|row| row[0]).collect();
    }
    search.like.iter().try_for_each(|like| columns.keep_found(&mut objects, like))?;
    let objects = FxHashSet::from_iter(objects);
    standings.retain(|one| objects.contains(&one.decision.object));
    Ok(())
}

/// Rows that are alike keep their order, and blanks come last.
fn sort(search: &SheetSearch, columns: &Columns, standings: &mut Vec<Standing>) -> Result<()> {
    let place = |one: &Standing| -> Result<Option<(usize, Value)>> {
        let Decision { object, value, confidence, .. } = one.decision;
        Ok(match search.order {
            SheetOrder::File => None,
            // A shorter number is a smaller one.
            SheetOrder::Key => Some((Renaming::split_numbered(object).map_or(usize::MAX, |it| it.1.len()), object)),
            SheetOrder::Doubt if one.before.is_some() || one.is(SheetRows::Contradicted) || one.is_stale => {
                Some((0, Value::OBJECT))
            }
            SheetOrder::Doubt => Some((1 + confidence as usize, Value::OBJECT)),
            SheetOrder::Column(feature) if feature == search.outcome => value.map(|value| (0, value)),
            SheetOrder::Column(feature) => {
                columns.values(Predicate::feature(feature), object)?.first().map(|&it| (0, it))
            }
        })
    };
    let mut placed = standings.drain(..).map(|one| Ok((place(&one)?, one))).collect::<Result<Vec<_>>>()?;
    placed.sort_by(|(one, _), (other, _)| {
        one.is_none().cmp(&other.is_none()).then(if search.is_descending { other.cmp(one) } else { one.cmp(other) })
    });
    standings.extend(placed.into_iter().map(|(_, one)| one));
    Ok(())
}
