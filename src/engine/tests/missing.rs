//! Particular programs over missing values: what is certain, what is possible, and what it needs.

use super::scripts::{CLOSURES, chain};
use super::*;
use crate::engine;

fn needs(evaluator: &Evaluator, query: &str) -> String {
    let found = engine::needs(evaluator, &body(query), &Binding::new()).unwrap();
    Vec::from_iter(found.iter().map(|need| format!("{} {}", need.feature, need.subject))).join("; ")
}

/// `yes`, `no`, or else what the query needs.
fn verdict(evaluator: &Evaluator, query: &str) -> String {
    match [Reading::Certain, Reading::Possible].map(|it| evaluator.holds(&body(query), &Binding::new(), it).unwrap()) {
        [true, true] => "yes".to_owned(),
        [false, false] => "no".to_owned(),
        _ => needs(evaluator, query),
    }
}

#[test]
fn a_missing_value_is_unknown_through_clauses_negation_and_aggregates() {
    let database = database(
        "concept person. feature income: person -> number open. feature boss: person -> person open.
         firm(acme). person(ann). person(bo). person(cy). person(di). income(ann, 200). income(di, 800). no income(cy).
         boss(ann, bo). boss(di, ann). no boss(bo). team(t, ann). team(t, bo). team(u, ann). team(u, cy).
         rich(?p) :- income(?p, ?i), ?i > 500.
         total(?t, ?s) :- team(?t, _), ?s = sum { ?i, ?p : team(?t, ?p), income(?p, ?i) }.
         above(?p, ?b) :- boss(?p, ?b). above(?p, ?c) :- boss(?p, ?b), above(?b, ?c).",
    );
    let evaluator = evaluator(&database);
    for (query, certain, possible, needed) in [
        ("person(?p), not rich(?p)", "ann; cy", "ann; bo; cy", ""),
        ("not rich(bo)", "", "yes", "income bo"),
        ("not rich(di)", "", "", ""),
        ("income(bo, ?i)", "", "_", "income bo"),
        ("total(?t, ?s)", "u 200", "t _; u 200", ""),
        ("total(t, ?s), ?s < 1000", "", "_", "income bo"),
        ("boss(cy, ?b), income(?b, 5)", "", "_", "boss cy"),
        ("above(ann, ?b), rich(?b)", "", "bo", "income bo"),
        ("above(cy, di)", "", "yes", "boss cy"),
        ("income(nobody, ?i)", "", "_", "income nobody"),
        ("income(acme, ?i)", "", "", ""),
        ("income(7, ?i)", "", "", ""),
    ] {
        assert_eq!(answer(&evaluator, query, Reading::Certain), certain, "{query}");
        assert_eq!(answer(&evaluator, query, Reading::Possible), possible, "{query}");
        assert_eq!(needs(&evaluator, query), needed, "{query}");
    }
}

#[test]
fn whatever_is_undecided_names_a_need() {
    let database = database("concept s. feature f: s -> s open. s(a). p(?v, ?w, 0) :- f(_, ?v), ?w = ?v + 1.");
    let evaluator = evaluator(&database);
    assert_eq!(answer(&evaluator, "p(?x, ?x, ?x)", Reading::Possible), "0");
    assert_eq!(engine::needs(&evaluator, &body("p(?x, ?x, ?x)"), &Binding::new()).unwrap().len(), 1);
}

#[test]
fn a_missing_value_may_turn_out_to_be_absent() {
    let evaluator = evaluator(&database(
        "concept s. feature army: s -> name, open. feature flag. s(a). s(b). s(c). town(t). no army(a). army(c, big).
         peaceful(?x) :- no army(?x).",
    ));
    for (query, expected) in [
        ("no army(a)", "yes"),
        ("no army(b)", "army b"),
        ("no army(c)", "no"),
        ("no army(stranger)", "army stranger"),
        ("no army(t)", "no"),
        ("no flag(b)", "no"),
        ("not no army(b)", "army b"),
        ("not no army(c)", "yes"),
        ("not peaceful(b)", "army b"),
        ("no army(?x), ?x != a", "army b"),
        ("count { ?x : peaceful(?x) } = 1", "army b"),
    ] {
        assert_eq!(verdict(&evaluator, query), expected, "{query}");
    }
}

#[test]
fn known_facts_bound_an_aggregate() {
    let evaluator = evaluator(&database(
        "concept p. feature inc: p -> number, single, open. feature tag: p -> object, open. p(a). p(b). p(c).
         inc(a, 70). inc(b, 50). tag(a, 1). no tag(b). size(a, 1). size(b, 5). size(c, 3).",
    ));
    for (query, expected) in [
        ("max { ?i : inc(_, ?i) } < 60", "no"),
        ("max { ?i : inc(_, ?i) } >= 70", "yes"),
        ("max { ?i : inc(_, ?i) } > 70", "inc c"),
        ("max { ?i : inc(_, ?i) } = 60", "no"),
        ("max { ?i : inc(c, ?i) } != none", "inc c"),
        ("60 > min { ?i : inc(_, ?i) }", "yes"),
        ("min { ?i : inc(_, ?i) } >= 50", "inc c"),
        ("max { ?s : size(?y, ?s), inc(?y, _) } = 5", "yes"),
        ("count { ?y : inc(?y, _) } >= 2", "yes"),
        ("count { ?y : inc(?y, _) } > 2", "inc c"),
        ("count { ?y : inc(?y, _) } > 3", "no"),
        ("count { ?y : inc(?y, _) } = 0", "no"),
        ("not count { ?y : inc(?y, _) } < 2", "yes"),
        ("?n = count { ?y : inc(?y, _) }, ?n > 1, not ?n > 3", "yes"),
        ("count { ?y : inc(?y, _) } >= count { ?y : tag(?y, _) }", "yes"),
        ("count { ?y : inc(?y, _) } >= 2, tag(c, x)", "tag c"),
        ("count { ?i, ?y : inc(?y, ?i) } <= 3", "yes"),
        // It may have any number of tags, of any kind.
        ("count { ?t, ?y : tag(?y, ?t) } <= 3", "tag c"),
        ("max { ?t : tag(_, ?t) } >= 1", "tag c"),
        ("sum { ?i : inc(_, ?i) } > 0", "inc c"),
    ] {
        assert_eq!(verdict(&evaluator, query), expected, "{query}");
    }
    assert_eq!(answer(&evaluator, "?n = count { ?y : inc(?y, _) }, ?n >= 2", Reading::Certain), "");
}

#[test]
fn what_is_possible_only_in_a_recursion_still_names_its_needs() {
    let evaluator = evaluator(&database(
        "concept s. feature f: s -> object, open. s(a). s(1). f(0, a). g(a, 0). t(0, b, 1).
         p(0, 0, 0, 0, 0) :- f(_, b).
         p(?b, ?b, ?d, ?d, ?a) :- q(?b, ?d), not t(_, ?b, ?b), p(a, ?a, a, ?d, ?b), q(?d, ?b).
         q(?c, ?c) :- g(a, ?c), ?c < ?d, f(?b, ?d).
         q(?x, ?z) :- f(?x, ?z).",
    ));
    assert_eq!(verdict(&evaluator, "p(?b, ?b, ?a, 1, ?b)"), "f 1; f a");
}

#[test]
fn needs_follow_a_chain_once() {
    let nodes = String::from_iter((0..=1000).map(|node| format!("n({node}). ")));
    for rules in CLOSURES {
        let database = chain(1000, &format!("{nodes} feature e: n -> n, open. {rules}"));
        for query in ["p(10, 0)", "p(600, 500)", "p(10, ?y), ?y < 5"] {
            let evaluator = evaluator(&database);
            assert_eq!(needs(&evaluator, query), "e 1000", "{rules} {query}");
            assert!(evaluator.meter.work() < 200_000, "{rules} {query} {}", evaluator.meter.work());
        }
    }
}

#[test]
fn a_recursion_that_counts_ends_though_a_missing_link_might_close_a_cycle() {
    let evaluator = evaluator(&database(
        "concept person. feature boss: person -> person, open. person(ann). person(bo). person(cy). person(di).
         no boss(ann). boss(bo, ann). boss(di, cy).
         level(ann, 0). level(?x, ?n) :- boss(?x, ?y), level(?y, ?m), ?n = ?m + 1.
         far(?x, ?y, 1) :- boss(?x, ?y). far(?x, ?z, ?n) :- far(?x, ?y, ?m), boss(?y, ?z), ?n = ?m + 1.",
    ));
    for (query, expected) in [
        ("level(bo, ?n), ?n = 1", "yes"),
        ("level(bo, ?n), ?n > 1", "no"),
        ("level(di, ?n), ?n > 1", "boss cy"),
        ("not level(di, 2)", "boss cy"),
        ("far(bo, cy, _)", "no"),
        ("far(di, ann, ?n), ?n > 2", "boss cy"),
    ] {
        assert_eq!(verdict(&evaluator, query), expected, "{query}");
    }
}
