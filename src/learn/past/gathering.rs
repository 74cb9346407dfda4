//! Collects the labels and the facts that may be evidence for an outcome.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::engine::{Evaluator, Reading};
use crate::learn::induction::{Concept, Evidence, Feature};
use crate::model::{
    Atom, Binding, Ensemble, Error, Fact, Literal, Predicate, Result, Rule, Scenario, Term, Value, Var, Verdict,
};
use crate::reduce::{Knowledge, Reasoner};

/// Each decided object with its outcome, sorted: the stated ones, as the expert's verdicts correct them.
pub fn labels(reasoner: &Reasoner, scenario: Scenario, outcome: Value) -> Result<Vec<(Value, Value)>> {
    let mut stated: Vec<(Value, Value)> = reasoner.past_decisions(scenario, outcome).collect();
    stated.sort_unstable();
    stated.dedup();
    if let Some([(object, one), (_, other)]) = stated.windows(2).find(|pair| pair[0].0 == pair[1].0) {
        let message = format!(
            "`{object}` has both `{one}` and `{other}` for `{outcome}`; retract one, as a decision has one value"
        );
        return Err(Error::new(message).blaming(outcome));
    }
    let mut values: FxHashSet<Value> = stated.iter().map(|&(_, value)| value).collect();
    let mut labels = BTreeMap::from_iter(stated);
    let mut verdicts = reasoner.verdicts(scenario, outcome, None);
    values.extend(verdicts.iter().map(|case| case.step.then[0].values[1]));
    verdicts.sort_by_key(|case| (case.verdict == Verdict::Accepted, case.stamp.seconds));
    for case in verdicts {
        if reasoner.is_stale(&case, scenario)? {
            continue;
        }
        let [object, value] = case.step.then[0].values[..] else { continue };
        let only_other = values.iter().copied().find(|&other| other != value).filter(|_| values.len() == 2);
        match (case.verdict, only_other) {
            (Verdict::Accepted, _) => labels.insert(object, value),
            (Verdict::Rejected, Some(other)) => labels.insert(object, other),
            (Verdict::Rejected, None) if labels.get(&object) == Some(&value) => labels.remove(&object),
            (Verdict::Rejected, None) => None,
        };
    }
    Ok(labels.into_iter().collect())
}

/// Whether `name` may explain the exceptions of a rule: for a learned outcome, only evidence may.
pub fn may_read(knowledge: &Knowledge, rule: &Rule, name: Value) -> bool {
    let decides = |ensemble: &&Arc<Ensemble>| {
        Ensemble::pattern(ensemble.outcome, Term::Value(name)).task.predicate() == rule.step.task.predicate()
    };
    knowledge.teachings.ensembles().filter(decides).all(|ensemble| {
        let admits = |predicate| is_evidence(knowledge, ensemble.outcome, &ensemble.ignoring, predicate);
        !ensemble.left_out.contains(&name) && admits(Predicate::feature(name)) && admits(Predicate::concept(name))
    })
}

/// Whether all that `test` reads is still known, and evidence.
pub fn may_test(knowledge: &Knowledge, outcome: Value, ignored: &[Value], test: &[Literal]) -> bool {
    let mut read = Vec::new();
    test.iter().for_each(|literal| literal.visit_atoms(&mut |atom| read.push(atom.predicate())));
    read.into_iter().all(|used| knowledge.ontology().knows(used) && is_evidence(knowledge, outcome, ignored, used))
}

/// Whether `predicate` owes nothing to the outcome, to stored decisions, or to what is `ignored`.
fn is_evidence(knowledge: &Knowledge, outcome: Value, ignored: &[Value], predicate: Predicate) -> bool {
    let ontology = knowledge.ontology();
    let is_barred = |name: Value| {
        let mut above = ontology.with_ancestors([name]);
        let mut waiting = vec![name];
        while let Some(feature) = waiting.pop() {
            waiting.extend(ontology.parent_features(feature).filter(|&parent| above.insert(parent)));
        }
        above.contains(&outcome)
            || ignored.iter().any(|ignored| above.contains(ignored))
            || knowledge.teachings.ensembles().any(|ensemble| ensemble.stored_in.contains(&name))
    };
    !knowledge.database.dependencies(predicate).any(|used| is_barred(used.name))
}

/// The evidence, and the most specific concepts that all the examples have. `decided` are the
/// objects with a label, be it among `labels` or not.
pub fn gather(
    reasoner: &Reasoner,
    scenario: Scenario,
    outcome: Value,
    ignoring: &[Value],
    labels: Vec<(Value, Value)>,
    decided: &FxHashSet<Value>,
) -> Result<(Evidence, Vec<Value>)> {
    let (knowledge, evaluator) = (&reasoner.knowledge, reasoner.evaluator(scenario));
    let mut evidence = Evidence { labels, ..Evidence::default() };
    let mut shared: FxHashMap<Value, FxHashSet<Value>> = FxHashMap::default();
    let mut bytes = 0;
    for predicate in knowledge.ontology().predicates() {
        let name = predicate.name;
        if !(1..=2).contains(&predicate.arity)
            || predicate.is_internal()
            || name.is_rdf_machinery()
            || name == Value::OBJECT
        {
            continue;
        }
        let admitted = is_evidence(knowledge, outcome, ignoring, predicate);
        if predicate.arity == 1 && knowledge.ontology().is_concept(name) && !ignoring.contains(&name) {
            let members: FxHashSet<Value> = evaluator.lookup(predicate, &[None])?.iter().map(|row| row[0]).collect();
            if decided.is_subset(&members) {
                shared.insert(name, members);
            }
        }
        if admitted {
            /// What a fact takes in the search's tables.
            const FACT_BYTES: usize = 64;
            bytes += FACT_BYTES * read(&evaluator, predicate, &mut evidence)?;
            reasoner.budget.check_memory(bytes)?;
        }
    }
    // An elicited feature is asked only where one rule needs it, so merely having a value would predict the outcome,
    // and every other object would seem to wait for one.
    let examples = &evidence.labels;
    evidence.features.retain(|feature| {
        let is_answered = |object: Value| {
            let absence = Fact::absence(feature.name, object);
            feature.values.contains_key(&object)
                || scenario.layers().any(|layer| !knowledge.database.origins(layer, &absence).is_empty())
        };
        knowledge.teachings.feature(feature.name).is_none()
            || 2 * examples.iter().filter(|&&(object, _)| is_answered(object)).count() >= examples.len()
    });
    let scope = knowledge.ontology().most_specific(shared.keys().copied());
    let in_scope =
        |object: &&Value| !decided.contains(object) && scope.iter().all(|concept| shared[concept].contains(object));
    evidence.undecided =
        scope.first().into_iter().flat_map(|concept| &shared[concept]).filter(in_scope).copied().collect();
    if evidence.undecided.is_empty() {
        evidence.undecided = alike(&evidence, decided);
    }
    Ok((evidence, scope))
}

/// Adds the predicate to the evidence, and gives the number of its facts.
fn read(evaluator: &Evaluator, predicate: Predicate, evidence: &mut Evidence) -> Result<usize> {
    let vars = &[Var::named("subject"), Var::named("value")][..predicate.arity.into()];
    let body = [Literal::Atom(Atom::new(predicate.name, vars.iter().copied().map(Term::Var)))];
    let certain = evaluator.ask(&body, &Binding::new(), vars, Reading::Certain)?;
    if certain.is_empty() {
        return Ok(0);
    }
    let mut possible = Vec::new();
    if evaluator.may_be_unknown(&body) {
        possible.extend(evaluator.ask(&body, &Binding::new(), &vars[..1], Reading::Possible)?.iter().map(|row| row[0]));
    }
    if predicate.arity == 1 {
        let mut concept = Concept::new(predicate.name, certain.iter().map(|row| row[0]));
        concept.missing = possible.into_iter().filter(|object| !concept.members.contains(object)).collect();
        evidence.concepts.push(concept);
    } else {
        let mut feature = Feature::new(predicate.name, certain.iter().map(|row| (row[0], row[1])));
        feature.missing = possible.into_iter().filter(|object| !feature.values.contains_key(object)).collect();
        evidence.features.push(feature);
    }
    Ok(certain.len())
}

/// Where no concept says who is yet to be decided: those that have most of the features which the examples have.
fn alike(evidence: &Evidence, decided: &FxHashSet<Value>) -> Vec<Value> {
    let is_usual = |feature: &&Feature| {
        2 * decided.iter().filter(|object| feature.values.contains_key(object)).count() >= decided.len()
    };
    let usual: Vec<&Feature> = evidence.features.iter().filter(is_usual).collect();
    let mut counts: FxHashMap<Value, usize> = FxHashMap::default();
    for &object in usual.iter().flat_map(|feature| feature.values.keys()).filter(|object| !decided.contains(object)) {
        *counts.entry(object).or_default() += 1;
    }
    counts.into_iter().filter(|&(_, count)| 2 * count >= usual.len()).map(|(object, _)| object).collect()
}
