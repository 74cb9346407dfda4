//! Opinions at work in `solve`, `discover`, named agendas and `prentice order`.

use std::process::{Command, Output};

use prentice::kb::KnowledgeBase;
use serde_json::{Value as Json, json};

use crate::support::Base;

const INVESTMENTS: &str = include_str!("../../kb/investments/advice.kb");

const ROUTES: &str = r#"
    task go(?x) "Go to {?x}". solution walk(?x) "Walk". solution ride(?x, ?v) "Ride".
    place(town). place(hill). vehicle(bus). vehicle(car). steep(hill).
    rule on_foot: go(?x) => walk(?x) when place(?x).
    rule on_wheels: go(?x) => ride(?x, ?v) tagged quick when place(?x), vehicle(?v).
"#;

fn order(file: &str, content: &str, options: &[&str]) -> (Output, Json) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(file), content).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_prentice"));
    let output = command.current_dir(&folder).args(["order", file, "--format", "json"]).args(options).output().unwrap();
    assert_eq!(std::fs::read_dir(&folder).unwrap().count(), 1, "no store is opened");
    let reply = serde_json::from_slice(&output.stdout).unwrap();
    (output, reply)
}

#[test]
fn a_change_of_fact_changes_which_reduction_is_tried_first() {
    let mut base = Base::with(INVESTMENTS);
    assert_eq!(base.column("solve first advise(ann).", "then"), ["buy(ann, world_equities)"]);
    base.run("scenario crisis. fluctuating(economy).");
    assert_eq!(base.column("solve first advise(ann).", "then"), ["limit_risk(ann)", "buy(ann, treasury_bond)"]);
    assert_eq!(base.column("why agenda for advise(ann).", "verdict")[..2], ["overruled", "followed"]);
    base.run("scenario shared.");
    assert_eq!(base.column("solve first advise(ann).", "rule"), ["growth"]);
}

#[test]
fn control_rules_can_speak_of_each_part_of_a_step() {
    let (walk, bus, car) = ("walk(town)", "ride(town, bus)", "ride(town, car)");
    for (statements, expected) in [
        ("prefer a before b weight 0.5.", [walk, bus, car]),
        ("prefer on_wheels before on_foot weight 0.5.", [bus, car, walk]),
        ("faster(on_wheels, on_foot). prefer ?a before ?b weight 0.5 when faster(?a, ?b).", [bus, car, walk]),
        ("prefer ?a before on_foot weight 0.5 when step_rule(?a, on_wheels).", [bus, car, walk]),
        ("prefer ?a before ?b weight 0.5 when step_tag(?a, quick), step(?b).", [bus, car, walk]),
        ("prefer ?a before ?b weight 0.5 when step_object(?a, car), step(?b).", [car, walk, bus]),
        ("prefer ?a before ?b weight 0.5 when step_result(?a, ride), step_task(?b, go).", [bus, car, walk]),
        ("own(?s) :- step_object(?s, car). prefer ?a before on_foot weight 0.5 when own(?a).", [car, walk, bus]),
        (
            "accept go(town) => ride(town, car).
             prefer ?a before ?b weight 0.5 when step_confidence(?a, sure), step_confidence(?b, judged).",
            [walk, bus, car],
        ),
    ] {
        let mut base = Base::with(ROUTES);
        base.run(statements);
        assert_eq!(base.column("solve go(town).", "then"), expected, "{statements}");
    }
}

#[test]
fn each_task_gets_the_order_that_its_own_objects_call_for() {
    let mut base = Base::with(ROUTES);
    base.run("prefer ?a before on_foot weight 0.5 when step_object(?a, ?x), steep(?x).");
    assert_eq!(base.column("solve first go(?x) where place(?x).", "then"), ["ride(hill, bus)", "walk(town)"]);
}

#[test]
fn an_opinion_counts_once_for_each_statement_and_pair() {
    let mut base =
        Base::with("reason(a, b, 1). reason(a, b, 2). prefer ?x before ?y weight 0.5 when reason(?x, ?y, _).");
    assert_eq!(base.column("plausibility b, a.", "pl"), ["0.5"]);
    base.run("prefer a before b weight 0.5. prefer a before b weight 0.5.");
    assert_eq!(base.column("plausibility b, a.", "pl"), ["0.25"]);
    assert_eq!(base.column("plausibility a, b.", "bel"), ["0.75"]);
}

#[test]
fn a_preferred_feature_rises_among_discoverys_candidates() {
    let mut base = Base::with(
        r#"task test(?s) "Test {?s}". solution passes(?s) "{?s} passes".
        site(leeds). site(york). firm(acme). firm(bolt). runs(acme, leeds). runs(bolt, york).
        audited(acme, yes). bonded(acme, yes). certified(acme, yes).
        teach test(leeds) => passes(leeds) because runs(acme, leeds).
        reject test(york) => passes(york)."#,
    );
    let mut features = base.column("discover top 20.", "feature");
    let last = features.iter().rposition(|feature| !feature.is_empty()).unwrap();
    assert!(last >= 2 && !features[0].is_empty(), "{features:?}");
    base.run(&format!("prefer {} before {} weight 0.5.", features[last], features[0]));
    features[..=last].rotate_right(1);
    assert_eq!(base.column("discover top 20.", "feature"), features);
}

#[test]
fn a_named_agenda_is_kept_in_the_store() {
    let folder = tempfile::tempdir().unwrap();
    let open = || Base(KnowledgeBase::open(folder.path()).unwrap().session("expert"));
    assert_eq!(open().column("prefer c before a weight 0.5. agenda a, b, c as work. next work.", "item"), ["c"]);
    assert_eq!(open().column("prefer b before a weight 0.5. next work.", "item"), ["b"]);
    assert_eq!(open().column("agenda named work.", "position"), ["3"]);
}

#[test]
fn a_large_change_to_a_named_agenda_calls_for_a_full_search() {
    let mut base = Base::with("prefer ?a before ?b weight 0.9 when leads(?a, ?b).");
    base.run(&(1..30).map(|n| format!("leads({n}, {}). job({n}).", n + 1)).collect::<Vec<_>>().join(" "));
    base.run("agenda ?x where job(?x) as ring. prefer 29 before 1 weight 0.5.");
    let summary = base.run("agenda named ring.").summary;
    let figure = |name: &str| summary.iter().find(|(key, _)| key == name).unwrap().1.to_string();
    assert_eq!([figure("searched"), figure("optimal")], ["true", "true"]);
    assert!(figure("ln_pl_change").starts_with("-0.6931"));
}

#[test]
fn order_gives_the_rows_the_penalty_and_whether_it_is_proved() {
    let (_, reply) = order("matrix", "3\n0 0 4\n5 0 0\n0 3 0\n", &["--time", "1000"]);
    assert_eq!(reply["rows"][0], json!({"position": 1, "item": "2", "id": 2}));
    assert_eq!((reply["penalty"].as_f64(), &reply["optimal"]), (Some(3.0), &json!(true)));

    let (_, reply) = order("table.csv", "before,after,weight\na,b,0.2\nb,a,0.3\n", &["--why"]);
    assert_eq!(
        reply["rows"][0],
        json!({"verdict": "overruled", "before": "a", "after": "b", "weight": 0.2, "line": 2})
    );

    let (output, reply) = order("table.csv", "before,after,weight\na,b,2\n", &[]);
    assert_eq!((output.status.code(), &reply["error"]["line"]), (Some(1), &json!(2)));
}
