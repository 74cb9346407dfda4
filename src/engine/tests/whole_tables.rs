//! Whole tables, derived anew or brought up to date, against naive oracles.

use std::collections::BTreeSet;

use fastrand::Rng;

use super::naive::Model;
use super::random::{World, seeds, set};
use super::*;
use crate::model::{Predicate, Source};

#[test]
fn whole_tables_follow_each_change_forwards_and_back() {
    for seed in seeds(25) {
        let (mut world, mut facts) = World::with_facts_and_axioms(seed);
        let mut earlier = Vec::new();
        for _ in 0..6 {
            let (model, evaluator) = (Model::new(world.database.ontology(), &facts), evaluator(&world.database));
            // A table that is left out now has more than one change to follow later.
            for predicate in world.signatures().into_iter().filter(|_| world.rng.u8(..5) > 0) {
                let found = set(evaluator.lookup(predicate, &vec![None; predicate.arity.into()]).unwrap());
                let expected = model.facts(predicate).map(|fact| fact.values.to_vec()).collect();
                assert_eq!(found, expected, "{predicate:?} with {facts:?} in\n{}", world.script);
            }
            earlier.push((world.database.clone(), facts.clone()));
            match world.rng.u8(..5) {
                0 => (world.database, facts) = world.pick(&earlier),
                1 | 2 => {
                    facts.push(world.fact());
                    state(&mut world.database, Scenario::SHARED, &facts[facts.len() - 1]);
                }
                _ => {
                    let fact = world.pick(&facts);
                    world
                        .database
                        .apply_facts(Direction::Remove, &FactBatch::of(Scenario::SHARED, &fact, Origin::TYPED));
                    facts.retain(|other| *other != fact);
                }
            }
        }
    }
}

/// The nodes lie in several words. Some changes thin a whole slice of the closure, and some have a way around them.
#[test]
fn closures_and_groups_of_many_words_follow_each_edge() {
    const RULES: &str = "left(?x, ?y) :- e(?x, ?y). left(?x, ?z) :- left(?x, ?y), e(?y, ?z).
        right(?x, ?y) :- e(?x, ?y). right(?x, ?z) :- e(?x, ?y), right(?y, ?z).
        both(?x, ?y) :- e(?x, ?y). both(?x, ?z) :- both(?x, ?y), both(?y, ?z).
        reach(?x, ?n) :- node(?x), ?n = count { ?y : left(?x, ?y) }.
        near(?x, ?n) :- node(?x), ?n = count { ?z : next(?x, ?y), right(?y, ?z), not e(?z, _) }.";
    for seed in seeds(4) {
        let (mut rng, mut database, mut edges) = (Rng::with_seed(seed), database(RULES), BTreeSet::new());
        let nodes = Vec::from_iter((0..48).map(|node| node * 3));
        nodes.iter().for_each(|node| run(&mut database, &format!("node({node}). next({node}, {}).", node + 3)));
        database.apply_declaration(Direction::Add, &Declaration::Relation(fact("e(0, 0)").predicate()), Origin::TYPED);
        for step in 0..130 {
            let any = (*rng.choice(&nodes).unwrap(), *rng.choice(&nodes).unwrap());
            let edge = rng.choice(&edges).copied().filter(|_| step > 110 && rng.bool()).unwrap_or(any);
            let direction = if edges.remove(&edge) { Direction::Remove } else { Direction::Add };
            edges.extend((direction == Direction::Add).then_some(edge));
            let changed = fact(&format!("e({}, {})", edge.0, edge.1));
            database.apply_facts(direction, &FactBatch::of(Scenario::SHARED, &changed, Origin::TYPED));
            if step < 110 && (seed % 2 == 0 || step % 10 != 0) {
                continue;
            }
            let (paths, evaluator) = (closure(&edges), evaluator(&database));
            let from = |node: i64| paths.range((node, 0)..(node + 1, 0)).map(|path| path.1);
            let is_end = |node: &i64| from(*node).next().is_none();
            let all = |query: &str| set(rows(&evaluator, query, Reading::Closed).unwrap());
            for name in ["left", "right", "both"] {
                assert_eq!(all(&format!("{name}(?a, ?b)")), as_rows(paths.iter().copied()), "{name} of {edges:?}");
                let by_each_column = format!("node(?a), node(?c), {name}(?a, ?b), {name}(?b, ?c), ?c = ?a");
                let on_circles = paths.iter().filter(|&&(a, b)| paths.contains(&(b, a))).count();
                assert_eq!(all(&by_each_column).len(), on_circles, "{name} of {edges:?}");
            }
            assert_eq!(all("reach(?a, ?b)"), as_rows(nodes.iter().map(|&node| (node, from(node).count() as i64))));
            let near = nodes.iter().map(|&node| (node, from(node + 3).filter(is_end).count() as i64));
            assert_eq!(all("near(?a, ?b)"), as_rows(near), "{edges:?}");
        }
    }
}

#[test]
fn recursion_through_min_gives_the_distances_of_floyd_and_warshall() {
    const NODES: usize = 7;
    const RULES: [&str; 2] = [
        "way(?a, ?b, ?km) :- road(?a, ?b, ?km).
        way(?a, ?c, ?km) :- best(?a, ?b, ?far), road(?b, ?c, ?more), ?km = ?far + ?more.
        best(?a, ?b, ?least) :- town(?a), town(?b), ?least = min { ?km : way(?a, ?b, ?km) }.",
        "far(?a, ?a, 0) :- town(?a).
        far(?a, ?c, ?least) :- town(?a), town(?c), ?a != ?c,
            ?least = min { ?km : far(?a, ?b, ?far), road(?b, ?c, ?more), ?km = ?far + ?more }.
        best(?a, ?c, ?least) :- town(?a), town(?c),
            ?least = min { ?km : far(?a, ?b, ?far), road(?b, ?c, ?more), ?km = ?far + ?more }.",
    ];
    for seed in seeds(12) {
        let (mut rng, mut costs, mut script) = (Rng::with_seed(seed), [[None::<u32>; NODES]; NODES], String::new());
        for _ in 0..14 {
            let (from, to, cost) = (rng.usize(..NODES), rng.usize(..NODES), rng.u32(..20));
            script += &format!("road({from}, {to}, {cost}). town({from}). town({to}). ");
            costs[from][to] = costs[from][to].into_iter().chain([cost]).min();
        }
        for (via, from, to) in (0..NODES.pow(3)).map(|at| (at / NODES / NODES, at / NODES % NODES, at % NODES)) {
            let through = costs[from][via].zip(costs[via][to]).map(|(first, second)| first + second);
            costs[from][to] = costs[from][to].into_iter().chain(through).min();
        }
        let database = database(&format!("{script} {}", RULES[seed as usize % 2]));
        let pairs = (0..NODES * NODES).map(|at| (at / NODES, at % NODES));
        let expected = Vec::from_iter(pairs.filter_map(|(a, b)| Some(format!("{a} {b} {}", costs[a][b]?))));
        assert_eq!(ask(&database, "best(?a, ?b, ?km)"), expected.join("; "), "{script}");
    }
}

/// With enough facts to look ahead, in an order that the processor cannot foresee.
#[test]
fn a_long_join_has_all_its_rows() {
    const NODES: i64 = 60_000;
    let next = |node: i64| (node * 7_919 + 1) % NODES;
    let mut database = database("feature e. third(?a, ?d) :- e(?a, ?b), e(?b, ?c), e(?c, ?d).");
    let mut batch = FactBatch::new(Scenario::SHARED, Source::TYPED, Predicate::feature(Value::name("e")));
    (0..NODES).for_each(|node| batch.push(&[node, next(node)].map(Value::integer), 0));
    database.apply_facts(Direction::Add, &batch);
    let found = set(rows(&evaluator(&database), "third(?a, ?d)", Reading::Closed).unwrap());
    assert_eq!(found, as_rows((0..NODES).map(|node| (node, next(next(next(node)))))));
}

/// With enough facts for each core to take a share.
#[test]
fn tables_derived_in_shares_have_all_their_rows() {
    const RULES: &str = "left(?x, ?y) :- e(?x, ?y). left(?x, ?z) :- left(?x, ?y), e(?y, ?z).
        right(?x, ?y) :- e(?x, ?y). right(?x, ?z) :- e(?x, ?y), right(?y, ?z).
        sum(?s, ?x) :- e(?x, ?y), not e(?y, _), ?s = ?x + ?y. sum(0, ?x) :- e(?x, _).";
    let (mut rng, mut database) = (Rng::with_seed(0), database(RULES));
    let edges = BTreeSet::from_iter((0..1_500).map(|_| (rng.i64(0..2_500), rng.i64(0..2_500))));
    edges.iter().for_each(|(from, to)| state(&mut database, Scenario::SHARED, &fact(&format!("e({from}, {to})"))));
    let paths = as_rows(closure(&edges));
    let all = |query| set(rows(&evaluator(&database), query, Reading::Closed).unwrap());
    assert_eq!(all("left(?a, ?b)"), paths);
    assert_eq!(all("right(?a, ?b)"), paths);
    let is_end = |node: i64| edges.range((node, 0)..(node + 1, 0)).next().is_none();
    let sums = edges.iter().filter(|edge| is_end(edge.1)).map(|&(from, to)| [from + to, from].map(Value::integer));
    let sums = sums.map(Vec::from).chain(edges.iter().map(|&(from, _)| [0, from].map(Value::integer).into()));
    assert_eq!(all("sum(?a, ?b)"), sums.collect());
}

fn closure(edges: &BTreeSet<(i64, i64)>) -> BTreeSet<(i64, i64)> {
    let onward = |&(from, via): &(i64, i64)| edges.range((via, 0)..(via + 1, 0)).map(move |&(_, to)| (from, to));
    let (mut paths, mut count) = (edges.clone(), 0);
    while count < paths.len() {
        count = paths.len();
        paths.extend(Vec::from_iter(paths.iter().flat_map(onward)));
    }
    paths
}

fn as_rows(pairs: impl IntoIterator<Item = (i64, i64)>) -> BTreeSet<Vec<Value>> {
    pairs.into_iter().map(|(first, second)| [first, second].map(Value::integer).to_vec()).collect()
}
