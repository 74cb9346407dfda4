//! Random programs with missing values, checked against the naive evaluator on completions of those values.

use super::naive::Model;
use super::random::{VALUES, World, seeds, set, solutions};
use super::*;
use crate::engine;
use crate::model::Need;

/// The subjects that lack a value of the open feature `f`.
const LACKING: [&str; 2] = ["a", "1"];

/// A random completion: each lacking subject gets up to `most` values, or `no f`, or is left as it is.
fn completion(world: &mut World, facts: &[Fact], values: &[&str], most: usize) -> Model {
    let mut facts = facts.to_vec();
    for subject in LACKING {
        let count = world.rng.usize(..=most);
        facts.extend((0..count).map(|_| fact(&format!("f({subject}, {})", world.pick(values)))));
        facts.extend((count == 0 && world.rng.bool()).then(|| absence(subject)));
    }
    Model::new(world.database.ontology(), &facts)
}

fn absence(subject: &str) -> Fact {
    Fact::absence(Value::name("f"), fact(&format!("v({subject})")).values[0])
}

/// Returns how many of the queries were undecided.
fn check(seed: u64, is_about_gaps: bool) -> usize {
    let (feature, lacking) = (Value::name("f"), LACKING.map(|subject| absence(subject).values[1]));
    let mut world = World::new(seed, is_about_gaps);
    let mut facts: Vec<Fact> = (0..24).map(|_| world.fact()).collect();
    facts.retain(|fact| fact.name != feature || !lacking.contains(&fact.values[0]));
    facts.extend(["f(0, a)", "subject(a)", "subject(1)", "subject(0)"].map(fact));
    let (mut values, mut most) = (&VALUES[..], 3);
    if is_about_gaps && seed.is_multiple_of(3) {
        facts.retain(|fact| fact.name != feature);
        facts.push(fact("f(0, 1)"));
        world.run("feature f: object -> number, single.");
        (values, most) = (&["0", "1", "2"], 1);
    }
    facts.iter().for_each(|fact| state(&mut world.database, Scenario::SHARED, fact));
    world.run("feature f open. no f(b).");
    facts.push(absence("b"));
    let has_domain = seed.is_multiple_of(2);
    if has_domain {
        world.declare(Declaration::Domain { feature, concept: Value::name("subject") });
    }
    let mut completions: Vec<Model> = (0..5).map(|_| completion(&mut world, &facts, values, most)).collect();
    completions.push(Model::new(world.database.ontology(), &facts));
    let missing = lacking.map(|subject| Need { feature, subject });
    compare(&mut world, &completions, has_domain.then_some(&missing), &format!("seed {seed} with {facts:?}"))
}

/// `c` and `d` are the concepts of one column, which is blank for `a`.
fn check_blank_concept(seed: u64) -> usize {
    let mut world = World::new(seed, false);
    let (choices, mut facts) = (["c(a)", "d(a)"].map(fact), Vec::from_iter((0..24).map(|_| world.fact())));
    facts.retain(|fact| !choices.contains(fact));
    facts.extend(["row(a)", "row(b)", "d(b)"].map(fact));
    facts.iter().for_each(|fact| state(&mut world.database, Scenario::SHARED, fact));
    world.run(r#"table row columns "k" as c/1 name, "k" as d/1 name."#);
    let mut completions = vec![Model::new(world.database.ontology(), &facts)];
    if choices.iter().all(|choice| completions[0].facts(choice.predicate()).all(|fact| fact != choice)) {
        completions.extend(choices.iter().map(|one| Model::new(world.database.ontology(), facts.iter().chain([one]))));
    }
    let missing = choices.map(|choice| Need { feature: choice.name, subject: choice.values[0] });
    compare(&mut world, &completions, Some(&missing), &format!("seed {seed} with {facts:?}"))
}

/// `missing` lists every need that may be reported, if such a list is possible.
fn compare(world: &mut World, completions: &[Model], missing: Option<&[Need; 2]>, case: &str) -> usize {
    let evaluator = evaluator(&world.database);
    let mut undecided = 0;
    for round in 0..30 {
        let signature = world.pick(&world.predicates.clone());
        let query = if round % 2 == 0 { world.query() } else { body(&world.atom(&signature, &["?a", "?b", "a", "1"])) };
        let (none, mut wanted) = (Binding::new(), Literal::outer_vars(&query));
        wanted.retain(|&var| round % 8 == 0 || query.iter().all(|literal| literal.result() != Some(var)));
        let [certain, possible] = [Reading::Certain, Reading::Possible]
            .map(|reading| set(evaluator.ask(&query, &none, &wanted, reading).unwrap()));
        let context = || format!("{query:?} for {case} in\n{}", world.script);
        assert!(certain.is_subset(&possible), "{}", context());
        for completion in completions {
            let rows = solutions(completion, &query, &none, &wanted);
            assert!(certain.is_subset(&rows), "{}", context());
            for row in rows {
                let covers = |wild: &Vec<Value>| wild.iter().zip(&row).all(|(a, b)| a == b || *a == Value::UNKNOWN);
                assert!(possible.iter().any(covers), "{row:?} {}", context());
            }
        }
        let is_undecided = !possible.is_empty() && !evaluator.holds(&query, &none, Reading::Certain).unwrap();
        undecided += usize::from(is_undecided);
        if let Some(missing) = missing {
            let needs = engine::needs(&evaluator, &query, &none).unwrap();
            assert_eq!(!needs.is_empty(), is_undecided, "{}", context());
            assert!(needs.iter().all(|need| missing.contains(need)));
            let needs = engine::needs_for(&evaluator, &query, &none, &wanted).unwrap();
            assert!(!needs.is_empty() || certain == possible, "{}", context());
        }
    }
    undecided
}

#[test]
fn what_is_certain_holds_in_every_completion_and_all_that_holds_in_one_is_possible() {
    let undecided: usize = seeds(10).map(|seed| check(seed, false) + check(seed, true)).sum();
    assert!(undecided > 20, "{undecided}");
}

#[test]
fn the_same_holds_for_a_blank_in_a_column_of_concepts() {
    let undecided: usize = seeds(20).map(check_blank_concept).sum();
    assert!(undecided > 10, "{undecided}");
}
