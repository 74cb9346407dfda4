//! `bounds`: a rule part by part, with each variable's two bounds placed on the concept hierarchy.
//!
//! Besides `depth` and `text`, a row has its `part`, the `condition` that it is of (0 for the main
//! one, then the except-whens) and its `variable`:
//!
//! | `part` | Is |
//! |---|---|
//! | `task`, `question`, `answer`, `then` | the expert's words |
//! | `condition` | the start of a condition |
//! | `relation` | one of its relations |
//! | `either` | a clause of its upper bound that spans several variables |
//! | `variable` | the start of a variable, with the objects of `accepted` and `rejected` cases |
//! | `lower`, `upper` | one of the variable's tests |
//! | `concept` | a concept near the bounds, with its `zone` and the `bounds` that name it |
//! | `more` | how many concepts are left out here |

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use crate::kb::explain::conditions::{clause_in_words, literal_in_words, tests_in_words};
use crate::kb::results::{BoundsRow, Output, Response};
use crate::kb::snapshot::Snapshot;
use crate::kb::snapshot::lookup::rule_named;
use crate::model::{Bounds, Check, Field, Result, Rule, Term, Test, Value, Var, Verdict, message};
use crate::reduce::own_vars;

/// How many objects of cases, and how many concepts beside those of the bounds, are given.
const SHOWN: usize = 5;

#[derive(Clone, Copy, Default)]
struct RowPosition {
    condition: Option<usize>,
    var: Option<Var>,
}

/// The tests that the bounds put on one variable alone.
struct VariableTests {
    lower: Vec<Test>,
    upper: Vec<Vec<Test>>,
}

pub fn describe_bounds(snapshot: &Snapshot, name: Value) -> Result<Response> {
    let (rule, names, mut rows) = (rule_named(snapshot, name)?, snapshot.names(), Vec::new());
    let whole = RowPosition::default();
    rows.push(whole.row("task", 0, names.sentence(&rule.step.task)));
    for (part, template) in [("question", &rule.question), ("answer", &rule.answer)] {
        rows.extend(template.iter().map(|words| whole.row(part, 1, words.clone())));
    }
    rows.extend(rule.step.then.iter().map(|result| whole.row("then", 1, names.sentence(result))));
    for (index, condition) in rule.conditions().enumerate() {
        let place = RowPosition { condition: Some(index), var: None };
        let heading = match (index, &condition.bounds) {
            (0, None) => message!(heading_unsupported),
            (0, _) => message!(heading_when),
            (_, None) => continue,
            _ => message!(heading_except_when),
        };
        rows.push(place.row("condition", 0, heading));
        let relations = condition.relations.iter().map(|literal| literal_in_words(snapshot, literal));
        rows.extend(relations.map(|words| place.row("relation", 1, words)));
        let Some(bounds) = &condition.bounds else { continue };
        let spanning = bounds.upper.iter().filter(|clause| clause.iter().any(|test| test.var != clause[0].var));
        rows.extend(spanning.map(|clause| place.row("either", 1, clause_in_words(clause))));
        for var in own_vars(&rule, index.checked_sub(1)) {
            push_variable(
                snapshot,
                &mut rows,
                &rule,
                RowPosition { var: Some(var), ..place },
                &VariableTests::of(bounds, var),
            );
        }
    }
    Ok(Response::of(Output::Bounds(rows)))
}

fn push_variable(
    snapshot: &Snapshot,
    rows: &mut Vec<BoundsRow>,
    rule: &Rule,
    place: RowPosition,
    tests: &VariableTests,
) {
    let Some(var) = tests.lower.first().map(|test| test.var) else { return };
    let [accepted, rejected] =
        [Verdict::Accepted, Verdict::Rejected].map(|verdict| Some(objects_judged(snapshot, rule, var, verdict)));
    rows.push(BoundsRow { accepted, rejected, ..place.row("variable", 1, var) });
    let lower = tests_in_words(&tests.lower).into_iter().map(|words| ("lower", words));
    let upper = tests.upper.iter().map(|clause| ("upper", clause_in_words(clause)));
    rows.extend(lower.chain(upper).map(|(part, words)| place.row(part, 2, words)));

    let spine = snapshot.ontology().with_ancestors(concepts(&tests.lower));
    let is_root = |concept: &Value| snapshot.ontology().parent_concepts(*concept).next().is_none();
    let mut roots: BTreeSet<Value> = spine.iter().copied().filter(is_root).collect();
    if roots.is_empty() {
        // Equivalent concepts are each other's parents, so a cycle of them has no root of its own.
        roots.extend(snapshot.ontology().most_general(spine.iter().copied()));
    }
    let (mut waiting, mut drawn) =
        (Vec::from_iter(roots.into_iter().rev().map(|root| (Ok(root), 2))), FxHashSet::default());
    while let Some((next, depth)) = waiting.pop() {
        let concept = match next {
            Ok(concept) if drawn.insert(concept) => concept,
            Ok(_) => continue,
            Err::<_, usize>(left_out) => {
                rows.push(place.row("more", depth, message!(and_more, count = left_out)));
                continue;
            }
        };

        let marks = [("lower", concepts(&tests.lower)), ("upper", concepts(&tests.upper.concat()))];
        let bounds = Some(marks.iter().filter(|(_, named)| named.contains(&concept)).map(|(mark, _)| *mark).collect());
        rows.push(BoundsRow {
            zone: Some(zone(snapshot, concept, tests)),
            bounds,
            ..place.row("concept", depth, Term::Value(concept))
        });
        if spine.contains(&concept) {
            let (own, others): (Vec<_>, Vec<_>) =
                snapshot.ontology().child_concepts(concept).partition(|child| spine.contains(child));
            waiting.extend((others.len() > SHOWN).then(|| (Err(others.len() - SHOWN), depth + 1)));
            let children = own.into_iter().chain(others.into_iter().take(SHOWN));
            waiting.extend(children.rev().map(|child| (Ok(child), depth + 1)));
        }
    }
}

/// The zone of the bounds that an instance of `concept` falls in, assuming that it passes the tests on unrelated
/// concepts.
fn zone(snapshot: &Snapshot, concept: Value, tests: &VariableTests) -> &'static str {
    let ontology = snapshot.ontology();
    let mut has = ontology.with_ancestors([concept]);
    let lines = concepts(&tests.lower).into_iter().map(|other| ontology.with_ancestors([other]));
    let unrelated: Vec<_> = lines.filter(|line| line.is_disjoint(&has)).collect();
    has.extend(unrelated.into_iter().flatten());
    let passes = |test: &Test| !matches!(test.check, Check::Is(concept) if !has.contains(&concept));
    if tests.lower.iter().all(passes) {
        "sure"
    } else if tests.upper.iter().all(|clause| clause.iter().any(passes)) {
        "plausible"
    } else {
        "outside"
    }
}

fn objects_judged(snapshot: &Snapshot, rule: &Rule, var: Var, verdict: Verdict) -> Vec<Value> {
    let cases = snapshot.knowledge().teachings.cases.of_rule(rule.name).filter(|case| case.verdict == verdict);
    let bindings = cases.filter_map(|case| case.under(rule.name)).flat_map(|observation| &observation.bindings);
    let seen = bindings.flat_map(|one| [&one.objects].into_iter().chain(one.excepts.iter().map(|one| &one.objects)));
    let mut distinct = FxHashSet::default();
    let values = seen.filter_map(|objects| Some(objects.get(&var)?.value));
    values.filter(|&value| distinct.insert(value)).take(SHOWN).collect()
}

impl RowPosition {
    fn row(self, part: &'static str, depth: usize, text: impl Into<Field>) -> BoundsRow {
        BoundsRow {
            part,
            condition: self.condition,
            variable: self.var,
            depth,
            text: text.into(),
            zone: None,
            bounds: None,
            accepted: None,
            rejected: None,
        }
    }
}

impl VariableTests {
    fn of(bounds: &Bounds, var: Var) -> VariableTests {
        VariableTests {
            lower: bounds.lower.iter().filter(|test| test.var == var).cloned().collect(),
            upper: bounds.upper.iter().filter(|clause| clause.iter().all(|test| test.var == var)).cloned().collect(),
        }
    }
}

fn concepts(tests: &[Test]) -> Vec<Value> {
    tests.iter().filter_map(|test| if let Check::Is(concept) = test.check { Some(concept) } else { None }).collect()
}
