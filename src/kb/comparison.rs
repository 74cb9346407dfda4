//! The decisions that differ between two states: solved steps, decided outcomes and derived facts.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;

use super::state::State;
use super::transaction::Transaction;
use super::voice::Voice;
use super::{Layout, Reply};
use crate::model::{
    Atom, Cell, Declaration, ErrorKind, Fact, Predicate, Provenance, Result, Scenario, Step, Table, Term, Value, Var,
};
use crate::reduce::{Decider, Reasoner};

const COLUMNS: [&str; 6] = ["kind", "decision", "before", "after", "rule", "scenario"];

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Decision {
    Step(Step),
    /// A learned feature, and an object.
    Outcome(Value, Value),
    Derived(Fact),
}

/// How a decision stands in one state, and by which rule.
#[derive(Clone)]
struct Standing {
    answer: String,
    rule: Option<String>,
}

/// Before and after; `None` where the decision is not made.
type Differences = BTreeMap<Decision, [Option<Standing>; 2]>;

struct Comparison<'t> {
    transaction: &'t Transaction,
    sides: [Reasoner; 2],
    /// What could not be evaluated.
    skipped: BTreeSet<String>,
}

impl Transaction {
    /// One row for each decision. A scenario gets rows only where it differs from the shared facts.
    pub(super) fn compare_decisions(&self, before: &State, after: &State) -> Result<Reply> {
        let sides = [before, after].map(|state| Reasoner::new(&state.knowledge, self.budget()));
        let mut comparison = Comparison { transaction: self, sides, skipped: BTreeSet::new() };
        let voices = [Voice::of(before), Voice::of(after)];
        let shared = comparison.differences(Scenario::SHARED)?;
        let mut table = Table::new(&COLUMNS);
        push_rows(&mut table, &voices, Scenario::SHARED, &shared);
        let shared_rows = table.rows.len();
        for scenario in comparison.declared(|declaration| match declaration {
            Declaration::Scenario(scenario) => Some(*scenario),
            _ => None,
        }) {
            let mut own = comparison.differences(scenario)?;
            own.retain(|decision, pair| shared.get(decision).is_none_or(|other| answers(other) != answers(pair)));
            push_rows(&mut table, &voices, scenario, &own);
        }
        let layout = match table.rows.len() {
            0 => Layout::Notes,
            rows if rows == shared_rows => Layout::Columns(&COLUMNS[1..5]),
            _ => Layout::Columns(&COLUMNS[1..]),
        };
        Ok(Reply { notes: comparison.skipped.into_iter().collect(), ..Reply::of(table, layout) })
    }
}

impl Comparison<'_> {
    fn differences(&mut self, scenario: Scenario) -> Result<Differences> {
        let mut differences = Differences::new();
        self.steps(scenario, &mut differences)?;
        self.outcomes(scenario, &mut differences)?;
        self.derived_facts(scenario, &mut differences)?;
        self.contests(scenario, &mut differences)?;
        differences.retain(|_, pair| answers(pair)[0] != answers(pair)[1]);
        Ok(differences)
    }

    fn steps(&mut self, scenario: Scenario, differences: &mut Differences) -> Result<()> {
        let rules = self.sides.iter().flat_map(|side| side.knowledge.rules());
        let kinds = rules.filter(|rule| rule.provenance != Provenance::Induced).map(|rule| rule.step.task.predicate());
        for kind in BTreeSet::from_iter(kinds) {
            let any = Atom::new(kind.name, (0..kind.arity.into()).map(|nth| Term::Var(Var::anonymous(nth))));
            // A task that only one side can list may still have steps on the other.
            let listed = self.on_both_sides(kind, |side| side.tasks_matching(scenario, &any))?;
            let tasks = Vec::from_iter(BTreeSet::from_iter(listed.into_iter().flatten()));
            let solved = self.on_both_sides(kind, |side| Ok(side.solve(scenario, &tasks, false)?.nodes))?;
            for (side, nodes) in solved.into_iter().enumerate() {
                for proposal in nodes.into_iter().map(|node| node.proposal) {
                    let standing = Standing {
                        answer: proposal.confidence.to_string(),
                        rule: Some(proposal.rule.name.to_string()),
                    };
                    differences.entry(Decision::Step(proposal.step)).or_default()[side] = Some(standing);
                }
            }
        }
        Ok(())
    }

    /// What `decide` gives for each object of the kind that an outcome was learned from.
    fn outcomes(&mut self, scenario: Scenario, differences: &mut Differences) -> Result<()> {
        let ensembles = self.sides.iter().flat_map(|side| side.knowledge.teachings.ensembles());
        let transaction = self.transaction;
        for outcome in BTreeSet::from_iter(ensembles.map(|ensemble| ensemble.outcome)) {
            let decided = self.on_both_sides(Predicate::feature(outcome), |side| {
                let Some(ensemble) = side.knowledge.teachings.ensemble(outcome) else { return Ok(Vec::new()) };
                let stated: FxHashSet<Value> = side.past_decisions(scenario, outcome).map(|past| past.0).collect();
                let mut objects = BTreeSet::new();
                let tables = side.knowledge.ontology().tables_with(outcome);
                let concepts = BTreeSet::from_iter(ensemble.scope.iter().copied().chain(tables));
                for &concept in &concepts {
                    let members = side.evaluator(scenario).lookup(Predicate::concept(concept), &[None])?;
                    objects.extend(members.iter().map(|row| row[0]).filter(|object| !stated.contains(object)));
                }
                let decider = Decider::new(side, scenario, outcome)?;
                let shared = concepts.first().copied().filter(|_| concepts.len() == 1);
                standings(transaction, &decider, &Vec::from_iter(objects), shared)
            })?;
            for (side, decisions) in decided.into_iter().enumerate() {
                for (object, standing) in decisions {
                    let pair = differences.entry(Decision::Outcome(outcome, object)).or_default();
                    pair[side] = Some(standing);
                    if let Some(value) = self.sides[1 - side].past_decision(scenario, outcome, object) {
                        pair[1 - side] = Some(Standing { answer: format!("{value} (stated)"), rule: None });
                    }
                }
            }
        }
        Ok(())
    }

    /// What `decide` gives where nothing is learned and clauses disagree. All else shows in the derived facts.
    fn contests(&mut self, scenario: Scenario, differences: &mut Differences) -> Result<()> {
        let transaction = self.transaction;
        for outcome in self.declared(|declaration| match declaration {
            Declaration::Clause(clause) => Some(clause.head.name),
            _ => None,
        }) {
            let (predicate, bases) = (Predicate::feature(outcome), self.sides.each_ref().map(|side| &side.knowledge));
            if bases.iter().any(|base| base.teachings.ensemble(outcome).is_some())
                || !bases.iter().any(|base| base.ontology().has_rival_clauses(outcome))
            {
                continue;
            }
            let contested = self.on_both_sides(predicate, |side| {
                let (rows, mut seen) =
                    (side.evaluator(scenario).lookup(predicate, &[None, None])?, FxHashSet::default());
                Ok(Vec::from_iter(rows.iter().map(|row| row[0]).filter(|&object| !seen.insert(object))))
            })?;
            let objects = Vec::from_iter(BTreeSet::from_iter(contested.concat()));
            let decided = self.on_both_sides(predicate, |side| {
                let Ok(decider) = Decider::new(side, scenario, outcome) else { return Ok(Vec::new()) };
                standings(transaction, &decider, &objects, None)
            })?;
            for (side, decisions) in decided.into_iter().enumerate() {
                for (object, standing) in decisions {
                    differences.entry(Decision::Outcome(outcome, object)).or_default()[side] = Some(standing);
                }
            }
        }
        Ok(())
    }

    fn derived_facts(&mut self, scenario: Scenario, differences: &mut Differences) -> Result<()> {
        let (mut decided, mut on_one_side) = (FxHashSet::default(), FxHashSet::default());
        for (decision, pair) in differences.iter() {
            if let Decision::Outcome(outcome, object) = *decision {
                let is_learned = self.sides.iter().all(|side| side.knowledge.teachings.ensemble(outcome).is_some());
                decided.extend(is_learned.then_some((outcome, object)));
                on_one_side.extend((is_learned && pair.iter().any(Option::is_none)).then_some(object));
            }
        }
        for predicate in self.declared(|declaration| match declaration {
            Declaration::Clause(clause) => Some(clause.head.predicate()),
            _ => None,
        }) {
            // An object's own row says what a clause decides for it, and that it came or went with all its facts.
            let is_told = |row: &[Value]| {
                row.first()
                    .is_some_and(|&first| on_one_side.contains(&first) || decided.contains(&(predicate.name, first)))
            };
            let any = vec![None; predicate.arity.into()];
            let rows =
                self.on_both_sides(predicate, |side| side.evaluator(scenario).lookup(predicate, &any).map(Some))?;
            let rows: [FxHashSet<&[Value]>; 2] =
                rows.each_ref().map(|rows| rows.iter().flat_map(|r| r.iter()).collect());
            for side in 0..2 {
                for row in rows[side].difference(&rows[1 - side]) {
                    if is_told(row) {
                        continue;
                    }
                    let decision = Decision::Derived(Fact::new(predicate.name, row.iter().copied()));
                    differences.entry(decision).or_default()[side] =
                        Some(Standing { answer: "yes".into(), rule: None });
                }
                // A row of the result, with its text, takes about this much.
                self.sides[side].budget.check_memory(differences.len() * 16 * size_of::<Cell>())?;
            }
        }
        Ok(())
    }

    /// A rule that is unfinished on one side decides nothing there, and must not hide the others.
    fn on_both_sides<T: Default>(&mut self, about: Predicate, ask: impl Fn(&Reasoner) -> Result<T>) -> Result<[T; 2]> {
        let mut answer = |side: usize| match ask(&self.sides[side]) {
            Err(error) if error.kind() == ErrorKind::Invalid => {
                let when = ["Before", "After"][side];
                self.skipped.insert(format!("{when}, `{}` cannot be evaluated: {}.", about.name, error.message()));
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

/// Those of the objects that get a value.
fn standings(
    transaction: &Transaction,
    decider: &Decider,
    objects: &[Value],
    concept: Option<Value>,
) -> Result<Vec<(Value, Standing)>> {
    let decisions = decider.decide(objects, concept)?.each.into_iter();
    let standings = decisions.filter(|decision| decision.value != Value::UNKNOWN).map(|decision| {
        let answer = format!("{} ({})", decision.value, decision.certainty);
        (decision.object, Standing { answer, rule: transaction.ground_name(decider, &decision.ground) })
    });
    Ok(standings.collect())
}

fn answers(pair: &[Option<Standing>; 2]) -> [&str; 2] {
    pair.each_ref().map(|standing| standing.as_ref().map_or("no", |standing| &standing.answer))
}

fn push_rows(table: &mut Table, voices: &[Voice; 2], scenario: Scenario, differences: &Differences) {
    let mut rows = Vec::from_iter(differences);
    // Outcomes go by how much changed: the value, only the confidence, or only that the object came or went.
    let value = |standing: &Standing| standing.answer.rsplit_once(" (").map(|(value, _)| value.to_owned());
    rows.sort_by_cached_key(|(decision, pair)| match (decision, pair) {
        (Decision::Step(_), _) => 0,
        (Decision::Outcome(..), [Some(before), Some(after)]) => 1 + usize::from(value(before) == value(after)),
        (Decision::Outcome(..), _) => 3,
        (Decision::Derived(_), _) => 4,
    });
    for (decision, pair) in rows {
        let side = usize::from(pair[1].is_some());
        let printer = voices[side].printer();
        let (kind, text) = match decision {
            Decision::Step(step) => ("step", printer.step(step)),
            Decision::Outcome(outcome, object) => ("outcome", printer.fact(&Fact::new(*outcome, [*object]))),
            Decision::Derived(fact) => ("fact", printer.fact(fact)),
        };
        let ([before, after], rule) = (answers(pair), pair[side].as_ref().and_then(|standing| standing.rule.clone()));
        table.push([kind.into(), text.into(), before.into(), after.into(), rule.into(), Cell::text(scenario.0)]);
    }
}
