//! Collects the facts that may be evidence for an outcome.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::engine::{Evaluator, Reading};
use crate::learn::induction::{Concept, Evidence, Feature};
use crate::model::{
    Atom, Binding, EvidenceLimits, Kind, Literal, Outcome, Predicate, Result, Rule, Scenario, Term, Value, Var,
};
use crate::reduce::{Knowledge, Reasoner};

/// Whether `name` may explain the exceptions of a rule. For a learned outcome, it must be allowed as evidence.
pub fn may_read(knowledge: &Knowledge, rule: &Rule, name: Value) -> bool {
    let teachings = &knowledge.teachings;
    let Some(definition) = teachings.outcomes().find(|definition| definition.outcome.head_of(&rule.step).is_some())
    else {
        return true;
    };
    let own = definition.list_with(rule.name).map_or(&definition.lists[..], std::slice::from_ref);
    own.iter().all(|list| {
        // `using` restricts only the columns of tables. It does not bar a feature that was added since.
        let is_column = knowledge.ontology().tables_with(name).next().is_some();
        let limits = EvidenceLimits {
            using: if is_column { list.evidence.using.clone() } else { Vec::new() },
            ..list.evidence.clone()
        };
        let admits = |predicate| may_test(knowledge, definition.outcome.feature, &limits, predicate);
        !limits.left_out.contains(&name) && admits(Predicate::feature(name)) && admits(Predicate::concept(name))
    })
}

/// Whether a rule may test `predicate`: `limits` allow it, and it is not derived from the outcome, from stored
/// decisions or from anything ignored.
pub(super) fn may_test(knowledge: &Knowledge, outcome: Value, limits: &EvidenceLimits, predicate: Predicate) -> bool {
    let ontology = knowledge.ontology();
    let is_under = |name: Value, names: &[Value]| {
        let mut above = ontology.with_ancestors([name]).into_iter().chain(ontology.with_parent_features(name));
        above.any(|one| names.contains(&one))
    };
    let is_barred = |name: Value| {
        is_under(name, &[outcome])
            || is_under(name, &limits.ignoring)
            || knowledge.teachings.outcomes().any(|definition| definition.stored_in.contains(&name))
    };
    (limits.using.is_empty() || is_under(predicate.name, &limits.using))
        && !knowledge.database.dependencies(predicate).any(|used| is_barred(used.name))
}

/// Collects the evidence for learning `outcome` from `labels`. `decided` is every object with a label, even if it is
/// not in `labels`.
pub(super) fn gather(
    reasoner: &Reasoner,
    scenario: Scenario,
    outcome: Value,
    limits: &EvidenceLimits,
    labels: Vec<(Value, Value)>,
    decided: &[Value],
) -> Result<Evidence> {
    let decided = &FxHashSet::from_iter(decided.iter().copied());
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
        let admitted = may_test(knowledge, outcome, limits, predicate);
        if predicate.arity == 1 && knowledge.ontology().is_concept(name) && !limits.ignoring.contains(&name) {
            let members: FxHashSet<Value> = evaluator.lookup(predicate, &[None])?.iter().map(|row| row[0]).collect();
            if decided.is_subset(&members) {
                shared.insert(name, members);
            }
        }
        if admitted {
            /// The memory that one fact takes in the search's tables.
            const FACT_BYTES: usize = 64;
            bytes += FACT_BYTES * read(&evaluator, predicate, &mut evidence)?;
            reasoner.budget.check_memory(bytes)?;
        }
    }
    name_the_missing(reasoner, scenario, &mut evidence)?;
    let features = evidence.features.iter().map(|feature| feature.name);
    let introduced = features.filter(|&name| knowledge.teachings.feature(name).is_some());
    evidence.elicited = Vec::from_iter(BTreeSet::from_iter(introduced.chain(limits.adopted.iter().copied())));
    let scope = knowledge.ontology().most_specific(shared.keys().copied());
    let in_scope =
        |object: &&Value| !decided.contains(object) && scope.iter().all(|concept| shared[concept].contains(object));
    evidence.undecided =
        scope.first().into_iter().flat_map(|concept| &shared[concept]).filter(in_scope).copied().collect();
    if evidence.undecided.is_empty() {
        evidence.undecided = alike(&evidence, decided);
    }
    Ok(evidence)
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

/// Without a domain, the engine cannot list the objects that lack a value. So it is asked about each one in the evidence.
fn name_the_missing(reasoner: &Reasoner, scenario: Scenario, evidence: &mut Evidence) -> Result<()> {
    let concepts = evidence.concepts.iter().map(|one| &one.missing);
    if !concepts.chain(evidence.features.iter().map(|one| &one.missing)).any(|one| one.contains(&Value::UNKNOWN)) {
        return Ok(());
    }
    let mut objects = evidence.objects();
    let values = evidence.features.iter().flat_map(|feature| feature.pairs()).map(|(_, value)| value);
    objects.extend(values.filter(|value| value.kind() == Kind::Name));
    let objects = Vec::from_iter(objects);
    let concepts = evidence.concepts.iter_mut().map(|one| (one.name, 1, &mut one.missing));
    for (name, arity, missing) in
        concepts.chain(evidence.features.iter_mut().map(|one| (one.name, 2, &mut one.missing)))
    {
        if missing.remove(&Value::UNKNOWN) {
            let terms = [Outcome::subject(), Var::named("value")].into_iter().take(arity).map(Term::Var);
            let truth =
                reasoner.truths(scenario, &[&[Literal::Atom(Atom::new(name, terms))]], &objects, None)?.remove(0);
            let lacking = (0..objects.len()).filter(|&at| truth.is_possible(at) && !truth.is_certain(at));
            missing.extend(lacking.map(|at| objects[at]));
        }
    }
    Ok(())
}

/// Guesses the undecided objects where no concept defines them: those that have most of the examples' usual features.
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
