//! Random programs, against the naive evaluator.

use std::collections::BTreeSet;

use fastrand::Rng;

use super::naive::Model;
use super::*;
use crate::engine::rules::subgoal::column_terms;
use crate::engine::{self, check_safety};
use crate::model::{Atom, Predicate, Term, Var};

pub const VALUES: [&str; 4] = ["0", "1", "a", "b"];
const STORED: [(&str, usize); 6] = [("c", 1), ("d", 1), ("e", 2), ("f", 2), ("g", 2), ("t", 3)];

type Signature = (String, usize);

pub struct World {
    pub rng: Rng,
    pub script: String,
    pub predicates: Vec<Signature>,
    pub database: Database,
    /// Whether conditions also have `no f(x)`, and aggregates over `f` that are only compared.
    is_about_gaps: bool,
}

/// More rounds can be asked for with `PRENTICE_ROUNDS`.
pub fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("PRENTICE_ROUNDS").map_or(usual, |rounds| rounds.parse().unwrap())
}

impl World {
    /// Three strata of two predicates each, over the stored ones.
    pub fn new(seed: u64, is_about_gaps: bool) -> World {
        let predicates = STORED.map(|(name, arity)| (name.to_owned(), arity)).into();
        let mut world = World {
            rng: Rng::with_seed(seed),
            script: String::new(),
            predicates,
            database: Database::default(),
            is_about_gaps,
        };
        for (name, arity) in STORED {
            world.declare(Declaration::Relation(Predicate { name: Value::name(name), arity: arity as u8 }));
        }
        for stratum in 0..3 {
            let lower = world.predicates.clone();
            let own = ["p", "q"].map(|name| (format!("{name}{stratum}"), [1, 2, 2, 2, 3, 5][world.rng.usize(..6)]));
            world.predicates.extend(own.clone());
            let recursive = [&lower[..], &own, &own, &own, &own].concat();
            for head in &own {
                for positive in [&lower, &recursive] {
                    let clause = world.clause(head, positive, &lower);
                    world.run(&clause);
                }
                if let (p, 2) = head {
                    let q = &world.pick(&own.iter().filter(|own| own.1 == 2).collect::<Vec<_>>()).0;
                    let bodies = [
                        format!("e(?x, ?y), {q}(?y, ?z)"),
                        format!("{q}(?x, ?y), f(?y, ?z)"),
                        format!("{p}(?y, ?z), {q}(?x, ?y)"),
                        format!("e(?x, ?v), {q}(?v, ?w), g(?z, ?w)"),
                        "f(?x, ?z)".to_owned(),
                    ];
                    let body = world.pick(&bodies);
                    world.run(&format!("{p}(?x, ?z) :- {body}."));
                }
            }
        }
        world
    }

    pub fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.rng.usize(..items.len())].clone()
    }

    pub fn run(&mut self, script: &str) {
        self.script += &format!("{script}\n");
        run(&mut self.database, script);
    }

    pub fn declare(&mut self, declaration: Declaration) {
        self.script += &format!("% {declaration:?}\n");
        self.database.apply_declaration(Direction::Add, &declaration, Origin::TYPED);
    }

    pub fn atom(&mut self, (name, arity): &Signature, terms: &[&str]) -> String {
        let terms = (0..*arity).map(|_| if self.rng.u8(..8) == 0 { self.pick(&VALUES) } else { self.pick(terms) });
        format!("{name}({})", terms.collect::<Vec<_>>().join(", "))
    }

    /// A random body, and the terms that it binds.
    fn body(&mut self, positive: &[Signature], lower: &[Signature]) -> (String, Vec<&'static str>) {
        let mut body = Vec::new();
        for _ in 0..self.pick(&[1, 1, 2, 2, 2, 3]) {
            let predicate = self.pick(positive);
            body.push(self.atom(&predicate, &["?a", "?b", "?c", "?d", "_"]));
        }
        let mut bound: Vec<&str> =
            ["?a", "?b", "?c", "?d"].into_iter().filter(|var| body.concat().contains(var)).collect();
        bound.extend(bound.is_empty().then_some("0"));
        let (x, y, other) = (self.pick(&bound), self.pick(&bound), self.pick(lower));
        match self.rng.u8(..if self.is_about_gaps { 14 } else { 10 }) {
            0 | 1 => body.push(format!("not {}", self.atom(&other, &[x, y, "_"]))),
            2 => body.push(format!("not (e({x}, ?k), not {})", self.atom(&other, &[y, "?k"]))),
            3 => body.push(format!("{x} {} {y}", self.pick(&["<", "<=", "!=", ">"]))),
            4 => {
                let aggregator = self.pick(&["count", "sum", "min", "max"]);
                body.push(format!("?n = {aggregator} {{ ?k : f({x}, ?k), {} }}", self.atom(&other, &[y, "?k", "_"])));
                bound.push("?n");
            }
            5 => {
                body.extend([format!("?m = {x} + 1"), "?m < 3".to_owned()]);
                bound.push("?m");
            }
            10 => body.push(format!("{}no f({x})", self.pick(&["", "not "]))),
            11 => body.push(format!("no f({})", self.pick(&["?a", "?b", "_"]))),
            12 | 13 => body.push(self.compared_aggregate(x, y)),
            _ => {}
        }
        let [one, another] = [(); 2].map(|()| self.pick(positive));
        match self.rng.u8(..12) {
            0 => body.push(format!("({} or f({x}, ?j), ?j != {y})", self.atom(&one, &[x, "?l"]))),
            1 => {
                let (first, second) = (self.atom(&one, &[x, "?o", "_"]), self.atom(&another, &[y, "?o"]));
                body.push(format!("({first}, e(_, ?o) or {second}, g(?o, _) or ?o = {x})"));
                bound.push("?o");
            }
            2 => {
                body.push(format!("?o = if({}, {y}, if({x} in (0, a), 1, b))", self.atom(&other, &[x, "_"])));
                bound.push("?o");
            }
            _ => {}
        }
        self.rng.shuffle(&mut body);
        (body.join(", "), bound)
    }

    fn compared_aggregate(&mut self, x: &str, y: &str) -> String {
        let aggregator = self.pick(&["count", "count", "min", "max"]);
        let own = format!("?k : f({x}, ?k)");
        let tuples = self.pick(&["?k : f(?k, _)", "?k : f(_, ?k)", "?k, ?j : f(?j, ?k)", "?k : no f(?k)", &own]);
        let (comparator, limit) =
            (self.pick(&["<", "<=", "=", "!=", ">=", ">"]), self.pick(&["0", "1", "2", "3", "a", y]));
        match self.rng.u8(..3) {
            0 => format!("{aggregator} {{ {tuples} }} {comparator} {limit}"),
            1 => format!("not {limit} {comparator} {aggregator} {{ {tuples} }}"),
            _ => format!("?r = {aggregator} {{ {tuples} }}, not ?r {comparator} {limit}"),
        }
    }

    fn clause(&mut self, head: &Signature, positive: &[Signature], lower: &[Signature]) -> String {
        let (body, bound) = self.body(positive, lower);
        format!("{} :- {body}.", self.atom(head, &bound))
    }

    pub fn query(&mut self) -> Vec<Literal> {
        let all = self.predicates.clone();
        body(&self.body(&all, &all).0)
    }

    pub fn fact(&mut self) -> Fact {
        let predicate = if self.rng.u8(..8) == 0 {
            self.pick(&self.predicates.clone())
        } else {
            self.pick(&STORED.map(|(name, arity)| (name.to_owned(), arity)))
        };
        fact(&self.atom(&predicate, &VALUES))
    }

    /// A random declaration that keeps the program stratified.
    fn axiom(&mut self) -> Option<Declaration> {
        let mut named = |arity: usize| {
            let fitting: Vec<Signature> = self.predicates.iter().filter(|one| one.1 == arity).cloned().collect();
            Value::name(&self.pick(&fitting).0)
        };
        let (concept, parent, feature, other) = (named(1), named(1), named(2), named(2));
        let axiom = self.pick(&[
            Declaration::Subconcept { concept, parent },
            Declaration::Subfeature { feature, parent: other },
            Declaration::Inverse { feature, of: other },
            Declaration::Quality { feature, quality: crate::model::Quality::Symmetric },
            Declaration::Quality { feature, quality: crate::model::Quality::Transitive },
            Declaration::ImpliedDomain { feature, concept },
            Declaration::ImpliedRange { feature, concept },
        ]);
        let mut trial = self.database.clone();
        trial.apply_declaration(Direction::Add, &axiom, Origin::TYPED);
        // The naive evaluator knows no recursion through `min`.
        let seeks_best = self.signatures().into_iter().any(|predicate| trial.schema().node(predicate).seeks_best);
        (trial.check_stratified().is_ok() && !seeks_best).then_some(axiom)
    }

    pub fn with_facts_and_axioms(seed: u64) -> (World, Vec<Fact>) {
        let mut world = World::new(seed, false);
        for _ in 0..seed % 5 {
            world.axiom().into_iter().for_each(|axiom| world.declare(axiom));
        }
        let facts: Vec<Fact> = (0..24).map(|_| world.fact()).collect();
        facts.iter().for_each(|fact| state(&mut world.database, Scenario::SHARED, fact));
        world.script += &format!("{facts:?}");
        (world, facts)
    }

    pub fn signatures(&self) -> Vec<Predicate> {
        self.predicates.iter().map(|(name, arity)| Predicate { name: Value::name(name), arity: *arity as u8 }).collect()
    }
}

pub fn set(rows: Rows) -> BTreeSet<Vec<Value>> {
    let set: BTreeSet<Vec<Value>> = rows.iter().map(<[Value]>::to_vec).collect();
    assert_eq!(set.len(), rows.len(), "repeated rows");
    set
}

pub fn solutions(model: &Model, body: &[Literal], given: &Binding, wanted: &[Var]) -> BTreeSet<Vec<Value>> {
    model.solve(body, given).iter().map(|solution| wanted.iter().map(|var| solution[var]).collect()).collect()
}

fn compare(world: &mut World, scenario: Scenario, facts: &[(Scenario, Fact)]) {
    let visible = facts.iter().filter(|(layer, _)| scenario.layers().any(|seen| seen == *layer));
    let model = Model::new(world.database.ontology(), visible.map(|(_, fact)| fact));
    let evaluator = Evaluator::new(&world.database, scenario, &Budget::default());
    // Make the bound calls first. Once the whole table is derived, it would answer them without magic sets.
    for bound in [0.6, 0.4, 0.0] {
        for predicate in world.signatures() {
            let mut value =
                || (world.rng.f64() < bound).then(|| fact(&format!("v({})", world.pick(&VALUES))).values[0]);
            let pattern: Vec<Option<Value>> = (0..predicate.arity).map(|_| value()).collect();
            let fits = |fact: &&Fact| pattern.iter().zip(&fact.values).all(|(a, b)| a.is_none_or(|a| a == *b));
            let expected: BTreeSet<_> = model.facts(predicate).filter(fits).map(|fact| fact.values.to_vec()).collect();
            let fresh = Evaluator::new(&world.database, scenario, &Budget::default());
            let found = set(fresh.lookup(predicate, &pattern).unwrap());
            assert_eq!(found, expected, "{predicate:?} {pattern:?} in\n{}{facts:?}", world.script);
        }
        let query = world.query();
        check_safety(&[], &query, &[]).unwrap();
        let wanted: Vec<Var> = Literal::outer_vars(&query).into_iter().filter(|_| world.rng.bool()).collect();
        let given = Binding::from_iter(world.rng.bool().then(|| (Var::named("a"), Value::name("a"))));
        let expected = solutions(&model, &query, &given, &wanted);
        assert_eq!(evaluator.holds(&query, &given, Reading::Closed).unwrap(), !expected.is_empty());
        let found = set(evaluator.ask(&query, &given, &wanted, Reading::Closed).unwrap());
        assert_eq!(found, expected, "{query:?} in\n{}{facts:?}", world.script);
    }
    let object = Value::name("a");
    let concepts = world.signatures().into_iter().filter(|one| world.database.ontology().is_concept(one.name));
    let has = |concept: &Predicate| model.facts(*concept).any(|fact| fact.values[..] == [object]);
    let expected: BTreeSet<Value> = concepts.filter(has).map(|concept| concept.name).collect();
    assert_eq!(evaluator.concepts_of(object).unwrap(), Vec::from_iter(expected));
}

#[test]
fn answers_follow_additions_and_retractions_in_every_scenario() {
    let layers = [Scenario::SHARED, Scenario::SHARED, Scenario(Value::name("other"))];
    for seed in seeds(12) {
        let mut world = World::new(seed, false);
        let (mut facts, mut axioms) = (Vec::new(), Vec::new());
        for changes in [24, 2, 1, 1, 3] {
            for _ in 0..changes {
                let added = (world.pick(&layers), world.fact());
                state(&mut world.database, added.0, &added.1);
                facts.push(added);
                if changes < 24 && world.rng.bool() {
                    let (layer, fact) = world.pick(&facts);
                    world.database.apply_facts(Direction::Remove, &FactBatch::of(layer, &fact, Origin::TYPED));
                    facts.retain(|other| *other != (layer, fact.clone()));
                }
            }
            if world.rng.u8(..4) == 0
                && let Some(axiom) = axioms.pop()
            {
                world.database.apply_declaration(Direction::Remove, &axiom, Origin::TYPED);
            } else if let Some(axiom) = world.axiom() {
                world.declare(axiom.clone());
                axioms.push(axiom);
            }
            let scenario = world.pick(&layers);
            compare(&mut world, scenario, &facts);
        }
    }
}

#[test]
fn a_change_reaches_every_object_whose_rows_differ_under_any_reading() {
    let mut spared = 0;
    for seed in seeds(40) {
        let mut world = World::new(seed, true);
        world.run(["feature f open.", "feature f open. concept c. feature g: c -> object, open."][seed as usize % 2]);
        let facts = Vec::from_iter((0..12).map(|_| world.fact()));
        facts.iter().for_each(|fact| state(&mut world.database, Scenario::SHARED, fact));
        let (mut after, added) = (world.database.clone(), world.fact());
        state(&mut after, Scenario::SHARED, &added);
        let sides = [&world.database, &after].map(|database| std::rc::Rc::new(evaluator(database)));
        let difference = engine::Difference::between(sides.clone());
        for predicate in world.signatures() {
            let (reach, terms) = (difference.of_predicate(predicate).unwrap(), column_terms(predicate.arity));
            let vars = Vec::from_iter(terms.iter().filter_map(|term| term.var()));
            let query = [Literal::Atom(Atom::new(predicate.name, terms))];
            for value in VALUES.map(|value| fact(&format!("v({value})")).values[0]) {
                for reading in [Reading::Closed, Reading::Certain, Reading::Possible] {
                    let other = (vars[vars.len() - 1], fact(&format!("v({})", world.pick(&VALUES))).values[0]);
                    let given = world.rng.bool().then_some(other).into_iter().chain([(vars[0], value)]).collect();
                    let [was, is] = sides.each_ref().map(|side| set(side.ask(&query, &given, &vars, reading).unwrap()));
                    assert!(was == is || reach.includes(value), "{predicate:?} {added:?} {facts:?}\n{}", world.script);
                }
                spared += usize::from(!reach.includes(value));
            }
        }
    }
    assert!(spared > 500, "{spared}");
}

/// With enough rows for indexes, intersections and ranges, and for more than one word.
#[test]
fn shortcuts_and_words_give_the_same_rows() {
    const RULES: &str = "feature up inverse e.
        p(?y, ?x) :- f(?y, ?x), ?x < 20. p(?y, ?w) :- g(?y, ?x), p(?x, ?z), p(?z, ?w).
        q(?x, ?y) :- f(?x, ?y). q(?x, ?z) :- q(?x, ?y), g(?y, ?z).";
    const QUERIES: [&str; 9] = [
        "p(?a, ?b)",
        "q(?a, ?b)",
        "e(?a, ?b), e(?b, ?c), e(?a, ?c)",
        "e(?a, ?b), up(?b, ?c), f(?a, ?c)",
        "g(?a, _), e(?b, ?c), ?c > ?a, ?a + 2.5 >= ?c",
        "e(?a, _), ?n = sum { ?b : e(?a, ?b) }",
        "g(?a, _), ?n = max { ?b : up(?a, ?b) }",
        "f(?a, _), ?n = count { ?b : q(?a, ?b) }, q(?c, 0)",
        "?n = sum { ?b, ?a : e(?a, ?b) }",
    ];
    for seed in seeds(2) {
        let (mut rng, mut database, mut facts) = (Rng::with_seed(seed), database(RULES), Vec::new());
        for (name, count) in [("e", 70), ("f", 25), ("g", 12)] {
            // Low numbers are far more common, so that lists differ in length.
            let mut number = || (rng.f64().powi(4) * 90.0) as i64;
            facts.extend((0..count).map(|_| fact(&format!("{name}({}, {})", number(), number()))));
        }
        facts.iter().for_each(|fact| state(&mut database, Scenario::SHARED, fact));
        let model = Model::new(database.ontology(), &facts);
        for query in QUERIES {
            let wanted =
                Vec::from_iter(Literal::outer_vars(&body(query)).into_iter().filter(|var| !var.is_anonymous()));
            let found = set(rows(&evaluator(&database), query, Reading::Closed).unwrap());
            assert_eq!(found, solutions(&model, &body(query), &Binding::new(), &wanted), "{query} with {facts:?}");
        }
    }
}

#[test]
fn every_fact_has_a_proof_that_checks_and_every_other_a_failure() {
    for seed in seeds(15) {
        let (mut world, facts) = World::with_facts_and_axioms(seed);
        let model = Model::new(world.database.ontology(), &facts);
        let evaluator = evaluator(&world.database);
        for (predicate, signature) in world.signatures().into_iter().zip(world.predicates.clone()) {
            for fact in model.facts(predicate).step_by(3).take(4) {
                let proof =
                    engine::prove(&evaluator, fact).unwrap().unwrap_or_else(|| panic!("{fact:?} in\n{}", world.script));
                assert_eq!(proof.inferences[0].fact, *fact);
                model.verify(&proof, &world.database);
            }
            let other = fact(&world.atom(&signature, &VALUES));
            if model.facts(predicate).any(|fact| *fact == other) {
                continue;
            }
            assert_eq!(engine::prove(&evaluator, &other).unwrap(), None);
            for attempt in engine::why_not(&evaluator, &Atom::from(&other)).unwrap() {
                let (body, failure) = (&attempt.clause.body, &attempt.failure);
                let mut tried: Vec<Literal> = failure.passed.iter().map(|&at| body[at].clone()).collect();
                assert!(!model.solve(&tried, &failure.binding).is_empty());
                tried.push(body[failure.failed].clone());
                assert!(model.solve(&tried, &failure.binding).is_empty());
            }
        }
    }
}

#[test]
fn long_joins_with_many_columns_agree() {
    for seed in seeds(20) {
        let (mut world, facts) = World::with_facts_and_axioms(5 * seed);
        let model = Model::new(world.database.ontology(), &facts);
        let var = |number: usize| Var::named(&format!("v{number}"));
        let link = |number: usize| {
            let from = Term::Var(var(world.rng.usize(..=number)));
            Literal::Atom(Atom::new(Value::name(world.pick(&["e", "f", "g"])), [from, Term::Var(var(number + 1))]))
        };
        let query: Vec<Literal> = (0..9).map(link).collect();
        let wanted: Vec<Var> = (0..10).filter(|_| world.rng.u64(..4) <= seed % 4).map(var).collect();
        let found = evaluator(&world.database).ask(&query, &Binding::new(), &wanted, Reading::Closed).unwrap();
        assert_eq!(set(found), solutions(&model, &query, &Binding::new(), &wanted));
    }
}
