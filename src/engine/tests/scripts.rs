//! Particular programs, with their answers.

use std::sync::Arc;
use std::time::Duration;

use super::*;
use crate::engine::{self, Obstacle, check_safety};
use crate::model::{Atom, ErrorKind, Limits, Predicate, Source, Var};

pub fn chain(links: i64, rules: &str) -> Database {
    let mut database = database(&format!("feature e. {rules}"));
    let mut batch = FactBatch::new(Scenario::SHARED, Source::TYPED, Predicate::feature(Value::name("e")));
    (0..links).for_each(|from| batch.push(&[Value::integer(from), Value::integer(from + 1)], 0));
    database.apply_facts(Direction::Add, &batch);
    database
}

pub const CLOSURES: [&str; 4] = [
    "p(?x, ?y) :- e(?x, ?y). p(?x, ?z) :- e(?x, ?y), p(?y, ?z).",
    "p(?x, ?y) :- e(?x, ?y). p(?x, ?z) :- p(?x, ?y), e(?y, ?z).",
    "p(?x, ?y) :- e(?x, ?y). p(?x, ?z) :- p(?x, ?y), p(?y, ?z).",
    "feature p transitive. feature e < p.",
];

#[test]
fn a_bound_query_costs_only_its_own_answers() {
    for rules in CLOSURES {
        for (query, count) in [("p(0, ?y)", 2000), ("p(?x, 2000)", 2000), ("p(0, 2000)", 1), ("p(1990, ?y)", 10)] {
            let evaluator = evaluator(&chain(2000, rules));
            assert_eq!(rows(&evaluator, query, Reading::Closed).unwrap().len(), count);
            assert!(evaluator.meter.work() < if count == 10 { 200 } else { 20_000 }, "{rules} {query}");
        }
    }
}

#[test]
fn one_edge_costs_only_the_rows_that_it_changes() {
    for rules in CLOSURES {
        let mut database = chain(600, &format!("{rules} far(?x, ?y) :- p(?x, ?y), not e(?x, ?y)."));
        for (change, rows) in [("", 179_700), ("e(-1, 0).", 180_300), ("retract e(599, 600).", 179_700)] {
            run(&mut database, change);
            let evaluator = evaluator(&database);
            let count = answer(&evaluator, "?n = count { ?x, ?y : far(?x, ?y) }", Reading::Closed);
            assert_eq!(count, rows.to_string());
            assert!(change.is_empty() || evaluator.meter.work() < 15_000, "{rules} {}", evaluator.meter.work());
        }
    }
}

#[test]
fn an_edge_with_a_way_around_it_is_removed_without_suspecting_all_that_lies_behind() {
    for rules in CLOSURES {
        let mut database = chain(300, &format!("{rules} e(300, 0). e(100, 102). e(99, 101)."));
        for (change, rows) in [("", 301 * 301), ("retract e(100, 101).", 301 * 301), ("retract e(99, 101).", 300 * 301)]
        {
            run(&mut database, change);
            let evaluator = evaluator(&database);
            assert_eq!(answer(&evaluator, "?n = count { ?x, ?y : p(?x, ?y) }", Reading::Closed), rows.to_string());
            assert!(change.is_empty() || evaluator.meter.work() < 8_000, "{rules} {}", evaluator.meter.work());
        }
    }
}

#[test]
fn a_number_in_a_range_does_not_hide_that_a_fact_about_it_has_gone() {
    let mut database = database("feature e. d(0). d(a). p(?x) :- d(?x).");
    let range = Declaration::ImpliedRange { feature: Value::name("e"), concept: Value::name("d") };
    database.apply_declaration(Direction::Add, &range, Origin::TYPED);
    assert_eq!(ask(&database, "p(?x)"), "0; a");
    run(&mut database, "retract d(0). e(a, 0).");
    assert_eq!(ask(&database, "p(?x)"), "a");
}

#[test]
fn each_round_of_a_recursion_through_min_costs_only_what_it_changes() {
    let rules = "far(0, 0). far(?y, ?least) :- e(_, ?y), ?least = min { ?n : far(?x, ?m), e(?x, ?y), ?n = ?m + 1 }.";
    let evaluator = evaluator(&chain(500, rules));
    assert_eq!(answer(&evaluator, "far(500, ?n)", Reading::Closed), "500");
    assert!(evaluator.meter.work() < 50_000, "{}", evaluator.meter.work());
}

#[test]
fn many_calls_give_way_to_the_whole_table() {
    let database = chain(400, "depth(0, 0). depth(?y, ?n) :- e(?x, ?y), depth(?x, ?m), ?n = ?m + 1.");
    let evaluator = evaluator(&database);
    for node in 0..400 {
        assert_eq!(answer(&evaluator, &format!("depth({node}, ?n)"), Reading::Closed), node.to_string());
    }
    assert!(evaluator.meter.work() < 40_000, "{}", evaluator.meter.work());
}

#[test]
fn a_table_is_reused_until_something_under_it_changes() {
    let mut database = chain(100, CLOSURES[0]);
    let count = |database: &Database| {
        let evaluator = evaluator(database);
        (answer(&evaluator, "?n = count { ?x, ?y : p(?x, ?y) }", Reading::Closed), evaluator.meter.work() > 100)
    };
    assert_eq!(count(&database), ("5050".into(), true));
    run(&mut database, "other(a). more(?x) :- other(?x).");
    assert_eq!(count(&database), ("5050".into(), false));
    let snapshot = database.clone();
    run(&mut database, "retract e(0, 1).");
    assert_eq!(count(&database), ("4950".into(), true));
    assert_eq!(count(&snapshot).0, "5050");
}

#[test]
fn a_long_proof_needs_no_stack() {
    for rules in CLOSURES {
        let proof = engine::prove(&evaluator(&chain(2000, rules)), &fact("p(0, 2000)")).unwrap().unwrap();
        assert!(proof.inferences.len() >= 4000);
    }
}

#[test]
fn a_proof_through_a_calculation_does_not_search_again_at_each_step() {
    let evaluator = evaluator(&database("n(0). n(?y) :- n(?x), ?y = ?x + 1, ?y <= 2000."));
    assert_eq!(engine::prove(&evaluator, &fact("n(2000)")).unwrap().unwrap().inferences.len(), 2001);
    assert!(evaluator.meter.work() < 200_000, "{}", evaluator.meter.work());
}

#[test]
fn a_proof_through_a_calculation_derives_only_what_shares_its_start_or_end() {
    for step in ["d(?x, ?y, ?m), e(?y, ?z)", "e(?x, ?y), d(?y, ?z, ?m)"] {
        let rules = format!("d(?x, ?y, 1) :- e(?x, ?y). d(?x, ?z, ?n) :- {step}, ?n = ?m + 1.");
        let evaluator = evaluator(&chain(2000, &rules));
        assert_eq!(engine::prove(&evaluator, &fact("d(0, 2000, 2000)")).unwrap().unwrap().inferences.len(), 4000);
        assert!(evaluator.meter.work() < 600_000, "{step} {}", evaluator.meter.work());
    }
}

#[test]
fn a_proof_takes_the_short_way() {
    let database = chain(50, &format!("e(1, 49). {}", CLOSURES[0]));
    assert_eq!(engine::prove(&evaluator(&database), &fact("p(0, 50)")).unwrap().unwrap().inferences.len(), 6);
}

#[test]
fn nesting_has_a_stated_limit() {
    let clauses: String = (0..600).map(|n| format!("p{}(?x) :- p{n}(?x), not gone(?x). ", n + 1)).collect();
    let database = database(&format!("p0(a). concept gone. {clauses}"));
    assert_eq!(ask(&database, "p100(a)"), "yes");
    assert!(ask(&database, "p600(?x)").starts_with("clauses and conditions are nested more than"));
    assert!(ask(&database, "p600(a)").starts_with("clauses and conditions are nested more than"));
    let concepts: String = (0..3000).map(|n| format!("concept c{n} < c{}. ", n + 1)).collect();
    assert_eq!(ask(&super::database(&format!("c0(a). {concepts}")), "c3000(?x)"), "a");
}

#[test]
fn a_rule_that_never_ends_meets_a_limit() {
    let database = database(r#"n(0). n(?y) :- n(?x), ?y = ?x + 1. s("a"). s(?y) :- s(?x), ?y = concat(?x, ?x)."#);
    let stopped = |limits: Limits, cancelled: bool| {
        let budget = Budget::new(limits, Arc::new(cancelled.into()), Arc::default());
        rows(&Evaluator::new(&database, Scenario::SHARED, &budget), "n(?x)", Reading::Closed).unwrap_err()
    };
    assert!(stopped(Limits { memory: 1 << 20, ..Limits::default() }, false).message().contains("memory limit"));
    let brief = Limits { time: Duration::from_millis(20), ..Limits::default() };
    assert!(stopped(brief, false).message().contains("time limit"));
    assert_eq!(stopped(Limits::default(), true).kind(), ErrorKind::Cancelled);
    assert!(ask(&database, "s(?x)").starts_with("overflow: the text is longer than 1 MB"));
}

#[test]
fn a_guard_wins_wherever_it_is_written() {
    let database = database(
        "v(a, 0). v(b, 4). v(c, none). fine(b, x). fine(b, y). fine(d, x). fine(e, x). fine(f, x).
         ratio(?x, ?r) :- v(?x, ?d), ?r = 1 / ?d.",
    );
    for guard in ["?d != 0", "?d * 2 > 0", "fine(?x, _)", "not ?x = a", "fine(?x, ?k), fine(d, ?k)"] {
        for query in [format!("?r = 1 / ?d, v(?x, ?d), {guard}"), format!("{guard}, v(?x, ?d), ?r = 1 / ?d")] {
            let rows = evaluator(&database).ask(&body(&query), &Binding::new(), &[Var::named("r")], Reading::Closed);
            assert_eq!(rows.unwrap().iter().map(|row| row[0].to_string()).collect::<Vec<_>>(), ["0.25"], "{query}");
        }
    }
    assert_eq!(ask(&database, "ratio(?x, ?r), fine(?x, _)"), "b 0.25");
    assert!(ask(&database, "ratio(?x, ?r)").starts_with("division by zero, for 1 and 0, in `ratio("));
    assert!(ask(&database, "v(?x, ?d), 1 / ?d > 0").starts_with("division by zero, for 1 and 0"));
}

#[test]
fn functions_and_aggregates() {
    let database = database("v(a, 1). v(b, 1). v(c, 2.5). v(d, none).");
    for (expression, expected) in [
        ("0.1 + 0.2", "0.3"),
        ("1000000000 * 1000000000 - 1", "999999999999999999"),
        ("7 / 2", "3.5"),
        ("mod(-7, 3)", "2"),
        ("round(2.345, 2)", "2.35"),
        ("round(1250, -2)", "1300"),
        ("floor(-0.5) + ceil(0.5) + abs(-3)", "3"),
        ("2024-02-28 + 2", "2024-03-01"),
        ("2024-03-01 - 2023-03-01", "366"),
        ("add_months(2024-01-31, 1)", "2024-02-29"),
        ("years_between(2004-02-29, 2022-02-28)", "17"),
        ("years_between(2004-02-29, 2022-03-01)", "18"),
        ("months_between(2024-03-15, 2024-01-16)", "-1"),
        ("date(year(2024-05-06), 2, 30)", ""),
        (r#"concat(upper("größe"), "-", 3)"#, "GRÖSSE-3"),
        (r#"substring("größer", position("größer", "ß"), length(ab))"#, "ße"),
        (r#"number("12.50") + 1"#, "13.5"),
        ("none + 1", ""),
        ("count { ?v : v(_, ?v) }", "3"),
        ("sum { ?v : v(_, ?v) }", "3.5"),
        ("sum { ?v, ?k : v(?k, ?v) }", "4.5"),
        ("mean { ?v, ?k : v(?k, ?v) }", "1.5"),
        ("sum { ?v : v(z, ?v) }", "0"),
        ("max { ?v : v(z, ?v) }", ""),
    ] {
        assert_eq!(ask(&database, &format!("?x = {expression}")), expected, "{expression}");
    }
    assert_eq!(ask(&database, "v(?k, ?v), ?v > 1"), "c 2.5");
    assert!(ask(&database, "?x = 9999999999999999999999999999 * 10").starts_with("overflow"));
    assert!(ask(&database, "?x = 2024-01-01 + 99999999").starts_with("overflow"));
}

#[test]
fn mistakes_are_named() {
    let database = database("member(ann). welcome(?x) :- membr(?x).");
    assert_eq!(ask(&database, "membre(?x)"), "nothing declares, states or derives `membre`; did you mean `member`?");
    assert_eq!(ask(&database, "member(?x, ?y)"), "`member` takes 1 argument, not 2");
    assert!(ask(&database, "welcome(?x)").contains("`membr`, which `welcome` needs; did you mean `member`?"));
    let cycle = super::database("n(a). p(?x) :- n(?x), not q(?x). concept p < q.").check_stratified().unwrap_err();
    assert_eq!(cycle.message(), "`p` depends on itself through `not`, so it has no meaning: p needs q needs p");

    let blamed =
        |text: &str| check_safety(&[], &body(text), &[Var::named("given")]).err()?.culprit().map(str::to_owned);
    assert_eq!(blamed("?x = ?y + 1, ?y = ?given, not (e(?x, ?k), ?k > 1)"), None);
    assert_eq!(blamed("?x = ?y + 1").as_deref(), Some("?y"));
    assert_eq!(blamed("e(?x, _), not e(?x, ?z)").as_deref(), Some("?z"));
    assert_eq!(blamed("?n = count { ?k : e(?x, _) }").as_deref(), Some("?k"));
}

#[test]
fn why_not_ranks_the_clauses_and_shows_what_was_found() {
    let database = database(
        "concept veteran. person(ann). age(ann, 60). lives(ann, rome). banned(ann, 2020).
         pension(?p) :- veteran(?p), person(?p).
         pension(?p) :- ?a + 1 >= 65, person(?p), age(?p, ?a).
         pension(?p) :- person(?p), lives(?p, oslo).
         pension(?p) :- person(?p), not banned(?p, _), age(?p, _).",
    );
    let attempts = engine::why_not(&evaluator(&database), &Atom::from(&fact("pension(ann)"))).unwrap();
    let found: Vec<Obstacle> = attempts.into_iter().map(|attempt| attempt.failure.found).collect();
    let expected = [
        Obstacle::Values(Some(Value::integer(61)), Some(Value::integer(65))),
        Obstacle::Instead(vec![fact("lives(ann, rome)")]),
        Obstacle::Forbidden,
        Obstacle::Instead(Vec::new()),
    ];
    assert_eq!(found, expected);
}

#[test]
fn why_not_follows_a_chain_once() {
    for rules in &CLOSURES[..3] {
        let evaluator = evaluator(&chain(2000, rules));
        assert_eq!(engine::why_not(&evaluator, &Atom::from(&fact("p(10, 0)"))).unwrap().len(), 2);
        assert!(evaluator.meter.work() < 100_000, "{rules} {}", evaluator.meter.work());
    }
}

#[test]
fn stated_rows_follow_their_sources_through_merges_and_snapshots() {
    let mut rng = fastrand::Rng::with_seed(1);
    let (predicate, layer) = (Predicate::feature(Value::name("e")), Scenario::SHARED);
    let (mut database, mut expected) = (Database::default(), std::collections::BTreeSet::new());
    let mut snapshots = Vec::new();
    for round in 0..300 {
        let source = [Source::TYPED, Source::file("a.kb")][rng.usize(..2)];
        let mut batch = FactBatch::new(layer, source, predicate);
        for _ in 0..if round % 40 < 2 { 400 } else { rng.usize(..4) } {
            batch.push(&[Value::integer(rng.i64(0..20)), Value::integer(rng.i64(0..20))], 7);
        }
        let rows: Vec<_> = batch
            .rows()
            .map(|(row, line)| (Fact::new(predicate.name, row.to_vec()), Origin::at(source, line)))
            .collect();
        if rng.bool() {
            database.retain_new(&mut batch);
            assert_eq!(batch.len(), rows.into_iter().filter(|row| expected.insert(row.clone())).count());
            database.apply_facts(Direction::Add, &batch);
        } else {
            database.apply_facts(Direction::Remove, &batch);
            rows.iter().for_each(|row| _ = expected.remove(row));
        }
        snapshots.extend((round % 10 == 0).then(|| (database.clone(), expected.clone())));
    }
    for (database, expected) in snapshots {
        assert_eq!(database.stated(layer, predicate, &[None, None]), Vec::from_iter(expected.clone()));
        let three = Value::integer(3);
        let matching = expected.iter().filter(|(fact, _)| fact.values[1] == three).cloned();
        assert_eq!(database.stated(layer, predicate, &[None, Some(three)]), Vec::from_iter(matching));
        let typed = expected.iter().filter(|(_, origin)| origin.source == Source::TYPED).count();
        assert_eq!(database.batches(Some(Source::TYPED)).iter().map(FactBatch::len).sum::<usize>(), typed);
        assert_eq!(database.relations().iter().map(|relation| relation.2).sum::<usize>(), expected.len());
    }
}
