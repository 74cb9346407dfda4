//! Tells the facts that are part of the rules, such as a scale of rates, from the facts about cases.
//!
//! A version holds the first kind, and reads the second from the store at each decision. When in doubt, facts count as
//! the second kind, as a published file must have nothing about any person.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::exchange::{RdfFormat, is_table};
use crate::kb::snapshot::Snapshot;
use crate::model::{
    Atom, Declaration, FactBatch, Literal, Outcome, Predicate, Range, Result, Scenario, Source, Term, Value, Var,
};

pub struct Reads {
    /// The facts that are part of the rules.
    pub fixed: Vec<Arc<FactBatch>>,
    /// The predicates whose facts come from the store or the request.
    pub inputs: BTreeSet<Predicate>,
}

type Position = (Predicate, usize);

pub fn split_reads(snapshot: &Snapshot, outcome: Value) -> Result<Reads> {
    let (database, reasoner) = (&snapshot.knowledge().database, snapshot.reasoner());
    let subject = Atom::new(outcome, [Term::Var(Outcome::subject()), Term::Value(Value::UNKNOWN)]);
    let mut bodies = Vec::new();
    for concept in reasoner.concepts_with_rules(outcome).into_iter().chain([Value::OBJECT]) {
        bodies.extend(reasoner.plan(outcome, concept).tests().map(|test| atoms_of(&subject, &test.body)));
    }
    let read = bodies.iter().flat_map(|atoms| &atoms[1..]).flat_map(|atom| database.dependencies(atom.predicate()));
    let read = BTreeSet::from_iter(read.filter(|predicate| !predicate.is_internal()));
    for declaration in read.iter().flat_map(|predicate| snapshot.ontology().about(predicate.name)) {
        if let Declaration::Clause(clause) = declaration {
            bodies.push(atoms_of(&clause.head, &clause.body));
        }
    }
    snapshot.budget().check()?;
    let start = BTreeSet::from([(subject.predicate(), 0)]);
    let (own, linked) = (spread(&bodies, start.clone(), false), spread(&bodies, start, true));
    let subjects = snapshot.ontology().with_ancestors(reasoner.subject_concepts(outcome));
    let has = |positions: &BTreeSet<Position>, predicate: Predicate, wanted: fn(usize) -> bool| {
        positions.iter().any(|&(whole, column)| wanted(column) && includes(snapshot, whole, predicate))
    };
    let is_personal = |predicate: Predicate| subjects.contains(&predicate.name) || has(&own, predicate, |_| true);

    let mut batches = database.batches(None);
    let with_cases = BTreeSet::from_iter(batches.iter().filter(|one| is_personal(one.predicate)).map(|one| one.source));
    batches.retain(|batch| batch.scenario == Scenario::SHARED);
    let stated = |predicate: Predicate| batches.iter().filter(move |batch| batch.predicate == predicate);
    // The names in such facts might be those of a household's members, unless they stand in a file of rules.
    let can_be_fixed = |predicate: Predicate, is_linked: bool| {
        let may_name_a_party = |batch: &FactBatch| is_linked && batch.rows().any(|(row, _)| !row[0].is_ordered());
        let is_among_rules = |source| has_rules(snapshot, source) && !with_cases.contains(&source);
        let fits = |one: &FactBatch| !is_imported(one.source) && (is_among_rules(one.source) || !may_name_a_party(one));
        !is_personal(predicate) && stated(predicate).all(fits)
    };
    let (mut fixed, mut inputs) = (BTreeSet::new(), BTreeSet::new());
    for predicate in read {
        let is_linked = has(&linked, predicate, |column| column == 0);
        let [domain, range] = required_concepts(snapshot, predicate);
        let needed = domain.iter().chain(&range).chain([&predicate]);
        let has_facts = stated(predicate).next().is_some();
        if has_facts && needed.clone().all(|&one| can_be_fixed(one, is_linked)) {
            fixed.extend(needed.copied());
            continue;
        }
        // Another store could not take a value of the feature without the choices for it.
        fixed.extend(range.iter().copied().filter(|&concept| can_be_fixed(concept, true)));
        if has_facts || database.dependencies(predicate).all(|other| other == predicate) {
            inputs.insert(predicate);
        }
    }
    inputs.retain(|&input| !fixed.contains(&input) || stated(input).next().is_none());
    Ok(Reads { fixed: fixed.into_iter().flat_map(stated).map(sorted).collect(), inputs })
}

fn is_imported(source: Source) -> bool {
    source.path().is_some_and(|path| is_table(path) || RdfFormat::of_path(path).is_some())
}

fn has_rules(snapshot: &Snapshot, source: Source) -> bool {
    let is_rule =
        |one: &Declaration| matches!(one, Declaration::Clause(_) | Declaration::Rule(_) | Declaration::Parameter(_));
    source != Source::TYPED && snapshot.ontology().stated_by(source).any(|(declaration, _)| is_rule(declaration))
}

/// The predicates that say who is in a feature's domain, and in its range.
fn required_concepts(snapshot: &Snapshot, feature: Predicate) -> [Vec<Predicate>; 2] {
    let ontology = snapshot.ontology();
    let range = ontology.range(feature.name).into_iter().filter_map(|range| match range {
        Range::Concept(concept) => Some(concept),
        Range::Kind(_) => None,
    });
    let below = |concept| snapshot.knowledge().database.dependencies(Predicate::concept(concept));
    [ontology.domain(feature.name), range.collect()].map(|concepts| concepts.into_iter().flat_map(below).collect())
}

/// The head, and then the atoms of the body. `no f(?x)` counts as `f(?x, _)`.
fn atoms_of(head: &Atom, body: &[Literal]) -> Vec<Atom> {
    let mut atoms = vec![head.clone()];
    for literal in body {
        literal.visit_atoms(&mut |atom| {
            let denied = |(feature, subject)| Atom::new(feature, [subject, Term::Value(Value::UNKNOWN)]);
            atoms.push(atom.as_absence().map_or_else(|| atom.clone(), denied));
        });
    }
    atoms
}

/// Adds the positions that share a variable with one in `found`. With `along_links`, the other positions of an atom
/// that has one are added too.
fn spread(bodies: &[Vec<Atom>], mut found: BTreeSet<Position>, along_links: bool) -> BTreeSet<Position> {
    loop {
        let before = found.len();
        for atoms in bodies {
            let places = || {
                atoms.iter().flat_map(|atom| atom.terms.iter().zip(0..).map(move |(term, at)| (atom, term.var(), at)))
            };
            let is_found = |atom: &Atom, at| found.contains(&(atom.predicate(), at));
            let is_reached = |atom: &Atom, at| {
                is_found(atom, at) || along_links && (0..atom.terms.len()).any(|other| is_found(atom, other))
            };
            let vars: BTreeSet<Var> =
                places().filter(|&(atom, _, at)| is_reached(atom, at)).filter_map(|place| place.1).collect();
            let shared = places().filter(|(_, var, _)| var.is_some_and(|var| vars.contains(&var)));
            found.extend(shared.map(|(atom, _, at)| (atom.predicate(), at)));
        }
        if found.len() == before {
            return found;
        }
    }
}

/// Whether the facts of `part` are also those of `whole`, by a hierarchy or an inverse and not by a clause.
fn includes(snapshot: &Snapshot, whole: Predicate, part: Predicate) -> bool {
    let ontology = snapshot.ontology();
    let is_inverse =
        |one: &Declaration| matches!(*one, Declaration::Inverse { feature, of } if [feature, of].contains(&whole.name));
    whole == part
        || ontology.with_ancestors([part.name]).contains(&whole.name)
        || ontology.with_parent_features(part.name).contains(&whole.name)
        || ontology.about(part.name).any(is_inverse)
}

fn sorted(batch: &FactBatch) -> Arc<FactBatch> {
    let mut sorted = FactBatch::new(batch.scenario, batch.source, batch.predicate);
    BTreeSet::from_iter(batch.rows()).into_iter().for_each(|(row, line)| sorted.push(row, line));
    Arc::new(sorted)
}
