//! The decisions that differ between two states: solved steps, decided outcomes and derived facts.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::amounts::{are_amounts, difference, sum_up};
use super::causes::Causes;
use crate::engine::Reach;
use crate::kb::history::{State, abbreviations_between};
use crate::kb::results::{ChangeRow, Conclusion, Output, Response};
use crate::kb::snapshot::Snapshot;
use crate::model::{
    Atom, Cell, Confidence, Declaration, ErrorKind, Fact, Field, Message, Predicate, Result, Scenario, Step, Term,
    Value, Var, message,
};
use crate::reduce::{Reasoner, TwoStates};

/// For each decision that differs, how it stands before and after.
type Differences = BTreeMap<Compared, [RuledConclusion; 2]>;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Compared {
    Step(Step),
    /// An outcome, and an object.
    Outcome(Value, Value),
    /// A derived fact without its last argument, which is a number.
    Amount(Fact),
    Derived(Fact),
}

/// How a decision stands in one state, and by which rule.
#[derive(Clone, Default)]
struct RuledConclusion {
    conclusion: Conclusion,
    rule: Option<Field>,
}

struct Comparison<'a> {
    sides: &'a [Reasoner; 2],
    /// What could not be evaluated.
    skipped: Vec<Message>,
}

/// One row for each decision. A scenario gets rows only where it differs from the shared facts.
pub fn compare_decisions(snapshot: &Snapshot, before: Arc<State>, after: Arc<State>) -> Result<Response> {
    let sides = [&before, &after].map(|state| Reasoner::new(&state.knowledge, snapshot.budget()));
    let mut comparison = Comparison { sides: &sides, skipped: Vec::new() };

    let shared = comparison.differences(Scenario::SHARED)?;
    let mut rows = Vec::new();
    push_rows(&mut rows, &sides, Scenario::SHARED, &shared)?;
    let mut totals = sum_up_amounts(Scenario::SHARED, &shared);
    for scenario in comparison.declared(|declaration| match declaration {
        Declaration::Scenario(scenario) => Some(*scenario),
        _ => None,
    }) {
        let mut own = comparison.differences(scenario)?;
        let sums = sum_up_amounts(scenario, &own);
        own.retain(|decision, pair| shared.get(decision).is_none_or(|other| answers(other) != answers(pair)));
        totals.extend(if own.is_empty() { Vec::new() } else { sums });
        push_rows(&mut rows, &sides, scenario, &own)?;
    }
    let abbreviations = abbreviations_between(before, after);
    Ok(Response { notes: [comparison.skipped, totals].concat(), abbreviations, ..Response::of(Output::Changes(rows)) })
}

impl Comparison<'_> {
    fn differences(&mut self, scenario: Scenario) -> Result<Differences> {
        let (mut differences, states) = (Differences::new(), TwoStates::between(self.sides.each_ref(), scenario));
        self.steps(scenario, &states, &mut differences)?;
        self.outcomes(scenario, &states, &mut differences)?;
        self.derived_facts(scenario, &states, &mut differences)?;

        differences.retain(|_, pair| answers(pair)[0] != answers(pair)[1]);
        Ok(differences)
    }

    fn steps(&mut self, scenario: Scenario, states: &TwoStates, differences: &mut Differences) -> Result<()> {
        let kinds = self.sides.iter().flat_map(|side| {
            let kinds = BTreeSet::from_iter(side.knowledge.rules().into_iter().map(|rule| rule.step.task.predicate()));
            kinds.into_iter().filter(|&kind| !side.rules_beside_outcome(kind).is_empty())
        });
        let reaches = BTreeSet::from_iter(kinds).into_iter().map(|kind| Ok((kind, states.reach_into_steps(kind)?)));
        let reaches: BTreeMap<Predicate, Reach> = reaches.collect::<Result<_>>()?;
        let is_any_reached = reaches.values().any(|reach| *reach != Reach::NOTHING);
        for (&kind, reach) in &reaches {
            // Some subtasks cannot be listed, and are found only by solving all the tasks above them.
            let rules = self.sides.iter().flat_map(|side| side.rules_beside_outcome(kind));
            let has_subtasks = rules.flat_map(|rule| &rule.step.then).any(|it| reaches.contains_key(&it.predicate()));
            let firsts = match reach.objects().filter(|_| !has_subtasks || !is_any_reached) {
                Some(objects) => Vec::from_iter(objects.iter().map(|&object| Some(Term::Value(object)))),
                None => vec![None],
            };
            let pattern = |first: Option<Term>| {
                let term = |nth| first.filter(|_| nth == 0).unwrap_or(Term::Var(Var::anonymous(nth)));
                Atom::new(kind.name, (0..kind.arity.into()).map(term))
            };
            // Solve the tasks of both states in each: a task that only one state lists may still have steps in the
            // other.
            let listed = self.on_both_sides(kind, |side| {
                firsts.iter().map(|&first| side.tasks_matching(scenario, &pattern(first))).collect::<Result<Vec<_>>>()
            })?;
            let tasks = Vec::from_iter(BTreeSet::from_iter(listed.into_iter().flatten().flatten()));
            let solved = self.on_both_sides(kind, |side| Ok(side.solve(scenario, &tasks, false)?.nodes))?;
            for (side, nodes) in solved.into_iter().enumerate() {
                let proposals = nodes.into_iter().map(|node| node.proposal);
                for proposal in
                    proposals.filter(|proposal| self.sides[side].knowledge.decision_in(&proposal.step).is_none())
                {
                    let standing = RuledConclusion {
                        conclusion: Conclusion::Reached(None, proposal.confidence),
                        rule: Some(proposal.rule.name.into()),
                    };
                    differences.entry(Compared::Step(proposal.step)).or_default()[side] = standing;
                }
            }
        }
        Ok(())
    }

    /// What `decide` gives for each object that has no stated outcome.
    fn outcomes(&mut self, scenario: Scenario, states: &TwoStates, differences: &mut Differences) -> Result<()> {
        for outcome in BTreeSet::from_iter(self.sides.iter().flat_map(|side| side.knowledge.outcomes())) {
            let reach = states.reach_into_outcome(outcome)?;
            let decided = self.on_both_sides(Predicate::feature(outcome), |side| {
                let objects = side.subjects_among(scenario, outcome, reach.objects())?.into_iter();
                if reach != Reach::Everything {
                    let undecided = objects.filter(|&object| side.stated_value(scenario, outcome, object).is_none());
                    return undecided.map(|object| side.decide_one(scenario, outcome, object)).collect();
                }
                let stated: FxHashSet<Value> = side.stated_values(scenario, outcome).map(|past| past.0).collect();
                side.decide(scenario, outcome, &Vec::from_iter(objects.filter(|it| !stated.contains(it))), None)
            })?;
            for (side, decisions) in decided.into_iter().enumerate() {
                for decision in decisions.into_iter().filter(|decision| decision.is_made()) {
                    let pair = differences.entry(Compared::Outcome(outcome, decision.object)).or_default();
                    pair[side] = RuledConclusion {
                        conclusion: Conclusion::Reached(decision.value, decision.confidence),
                        rule: decision.source().map(Field::from),
                    };
                    if let Some(value) = self.sides[1 - side].stated_value(scenario, outcome, decision.object) {
                        pair[1 - side] = RuledConclusion { conclusion: Conclusion::Stated(value), rule: None };
                    }
                }
            }
        }
        Ok(())
    }

    fn derived_facts(&mut self, scenario: Scenario, states: &TwoStates, differences: &mut Differences) -> Result<()> {
        let (mut decided, mut on_one_side) = (FxHashSet::default(), FxHashSet::default());
        for (decision, pair) in differences.iter() {
            if let Compared::Outcome(outcome, object) = *decision {
                let is_learned = self.sides.iter().all(|side| !side.knowledge.teachings.lists(outcome).is_empty());
                let [before, after] = answers(pair);
                decided.extend((is_learned || before != after).then_some((outcome, object)));
                on_one_side.extend((is_learned && [before, after].contains(&Conclusion::Absent)).then_some(object));
            }
        }
        for predicate in self.declared(|declaration| match declaration {
            Declaration::Clause(clause) => Some(clause.head.predicate()),
            _ => None,
        }) {
            // Skip a derived fact that other rows already report: it is an object's decided outcome, or its object was
            // added or removed as a whole.
            let is_told = |row: &[Value]| {
                let is_decided = |object| row.len() == 2 && decided.contains(&(predicate.name, object));
                row.first().is_some_and(|&first| on_one_side.contains(&first) || is_decided(first))
            };
            let reach = states.difference.of_predicate(predicate)?;
            let rows = self.on_both_sides(predicate, |side| {
                side.evaluator(scenario).rows_about(predicate, reach.objects()).map(Some)
            })?;
            let mut rows: [FxHashSet<&[Value]>; 2] =
                rows.each_ref().map(|rows| rows.iter().flat_map(|r| r.iter()).collect());
            let changed = FxHashSet::from_iter(rows[0].symmetric_difference(&rows[1]).map(|row| row.first()));
            rows.iter_mut().for_each(|rows| rows.retain(|row| changed.contains(&row.first())));
            // A decision shows only one value, so objects with several derived values are still reported.
            let mut has_several = FxHashSet::default();
            for rows in rows.iter().filter(|_| predicate.arity == 2 && !decided.is_empty()) {
                let mut seen = FxHashSet::default();
                has_several.extend(rows.iter().map(|row| row[0]).filter(|&object| !seen.insert(object)));
            }
            let is_amount = rows.iter().all(are_amounts);
            for side in 0..2 {
                for row in rows[side].difference(&rows[1 - side]) {
                    if is_told(row) && !has_several.contains(&row[0]) {
                        continue;
                    }
                    let fact = |values: &[Value]| Fact::new(predicate.name, values.iter().copied());
                    let (decision, conclusion) = match row.split_last().filter(|_| is_amount) {
                        Some((&amount, subject)) => (Compared::Amount(fact(subject)), Conclusion::Amount(amount)),
                        None => (Compared::Derived(fact(row)), Conclusion::Holds),
                    };
                    differences.entry(decision).or_default()[side].conclusion = conclusion;
                }
                // A row of the result, with its text, takes about this much.
                self.sides[side].budget.check_memory(differences.len() * 16 * size_of::<Cell>())?;
            }
        }
        Ok(())
    }

    /// Runs `ask` on both states. If a rule is invalid in one, that side gives nothing and a note, so that the rest can
    /// still be compared.
    fn on_both_sides<T: Default>(&mut self, about: Predicate, ask: impl Fn(&Reasoner) -> Result<T>) -> Result<[T; 2]> {
        let mut answer = |side: usize| match ask(&self.sides[side]) {
            Err(error) if error.kind() == ErrorKind::Invalid => {
                let note = message!(comparison_incomplete, is_after = side == 1, name = about.name, error);
                if !self.skipped.contains(&note) {
                    self.skipped.push(note);
                }
                Ok(T::default())
            }
            answer => answer,
        };
        Ok([answer(0)?, answer(1)?])
    }

    fn declared<T: Ord>(&self, pick: impl Fn(&Declaration) -> Option<T>) -> BTreeSet<T> {
        let declarations = self.sides.iter().flat_map(|side| side.knowledge.ontology().declarations());
        declarations.filter_map(|(declaration, _)| pick(declaration)).collect()
    }
}

fn answers(pair: &[RuledConclusion; 2]) -> [Conclusion; 2] {
    pair.each_ref().map(|standing| standing.conclusion)
}

/// A note for each predicate whose amounts change.
fn sum_up_amounts(scenario: Scenario, differences: &Differences) -> Vec<Message> {
    let mut changes: BTreeMap<Value, Vec<_>> = BTreeMap::new();
    for (decision, pair) in differences {
        let subject = match decision {
            Compared::Outcome(outcome, object) => Fact::new(*outcome, [*object]),
            Compared::Amount(subject) => subject.clone(),
            Compared::Step(_) | Compared::Derived(_) => continue,
        };
        changes.entry(subject.name).or_default().push((subject, answers(pair)));
    }
    changes.into_iter().filter_map(|(name, changes)| sum_up(name, scenario, &changes)).collect()
}

fn push_rows(
    rows: &mut Vec<ChangeRow>,
    sides: &[Reasoner; 2],
    scenario: Scenario,
    differences: &Differences,
) -> Result<()> {
    let value = |conclusion| match conclusion {
        Conclusion::Reached(value, _) => value,
        Conclusion::Stated(value) | Conclusion::Amount(value) => Some(value),
        Conclusion::Absent | Conclusion::Holds => None,
    };
    let mut differences = Vec::from_iter(differences);
    // Steps first, then outcomes by how much changed (the value, only the confidence, or the object came or went), then
    // amounts and other facts.
    differences.sort_by_cached_key(|(decision, pair)| match (decision, answers(pair)) {
        (Compared::Step(_), _) => 0,
        (Compared::Outcome(..), [Conclusion::Absent, _] | [_, Conclusion::Absent]) => 3,
        (Compared::Outcome(..), [before, after]) => 1 + usize::from(value(before) == value(after)),
        (Compared::Amount(_), _) => 4,
        (Compared::Derived(_), _) => 5,
    });
    let mut causes = BTreeMap::new();
    for (decision, pair) in differences {
        let [before, after] = answers(pair);
        let has_both = ![before, after].contains(&Conclusion::Absent);
        let (flipped, cause) = match *decision {
            Compared::Outcome(outcome, object) if has_both && value(before) != value(after) => {
                let causes = causes.entry(outcome).or_insert_with(|| Causes::new(sides.each_ref(), scenario, outcome));
                (true, causes.of(object)?)
            }
            Compared::Outcome(..) => (false, Vec::new()),
            Compared::Step(_) => (is_given(before) != is_given(after), Vec::new()),
            Compared::Amount(_) | Compared::Derived(_) => (true, Vec::new()),
        };
        let (kind, decision) = match decision {
            Compared::Step(step) => ("step", step.into()),
            Compared::Outcome(outcome, object) => ("outcome", Fact::new(*outcome, [*object]).into()),
            Compared::Amount(subject) => ("amount", subject.into()),
            Compared::Derived(fact) => ("fact", fact.into()),
        };
        let rule = pair[usize::from(after != Conclusion::Absent)].rule.clone();
        rows.push(ChangeRow {
            kind,
            decision,
            before,
            after,
            rule,
            scenario,
            difference: difference([before, after]).map(Value::number),
            flipped,
            cause,
        });
    }
    Ok(())
}

fn is_given(step: Conclusion) -> bool {
    matches!(step, Conclusion::Reached(_, confidence) if confidence != Confidence::Unknown)
}
