//! Cases that are decided from their values alone, against the same cases stated for the engine.

use fastrand::Rng;
use prentice::kb::{CaseDecision, CaseInput};
use prentice::syntax::{Parameter, Phrase};
use prentice::{Reply, Value, Version};

use crate::support::{Base, Folder};

const ONTOLOGY: &str = "concept applicant < person. concept firm. concept area. area(north). area(south). marker(m).
    feature region: person -> area, single, open. feature pets: _ -> number. feature since: applicant -> date, single.";

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

fn test(rng: &mut Rng) -> String {
    let (how, limit) = (pick(rng, &["<", "<=", ">", ">=", "=", "!="]), rng.u8(..6) * 20);
    match rng.u8(..16) {
        0..3 => format!("income(?x, ?i), ?i {how} {limit}"),
        3 => format!("not (income(?x, ?j), ?j {how} {limit})"),
        4 => format!("income(?x, ?i), ?i > {limit}, ?i < 70"),
        5 => format!("income(?x, ?i), rent(?x, ?r), ?i {how} ?r"),
        6 => format!("tenure(?x, {})", pick(rng, &["owner", "lodger", "squatter"])),
        7 => "not tenure(?x, owner)".to_owned(),
        8 => format!("tenure(?x, ?t), ?t {} (owner, tenant)", pick(rng, &["in", "not in"])),
        9 => "tenure(?x, ?t), ?t != lodger".to_owned(),
        10 => format!("region(?x, {})", pick(rng, &["north", "atlantis"])),
        11 => format!("pets(?x, ?p), ?p {how} 1"),
        12 => format!("since(?x, ?d), ?d {how} 2024-03-01"),
        13 => pick(rng, &["applicant(?x)", "applicant(?x)", "person(?x)", "not firm(?x)"]).to_owned(),
        _ => format!("rent(?x, ?r), ?r {how} {limit}"),
    }
}

fn statement(rng: &mut Rng) -> String {
    let (value, mut tests) = (pick(rng, &["granted", "refused", "deferred"]), vec![test(rng)]);
    tests.extend(rng.bool().then(|| test(rng)));
    let tests = format!(
        "{}{}",
        if tests.iter().all(|it| it.starts_with("not")) { "applicant(?x), " } else { "" },
        tests.join(", ")
    );
    match rng.u8(..10) {
        0..3 => format!("outcome(?x, {value}) :- {tests}."),
        3 => format!("rule outcome(?x) => outcome_is(?x, {value}) when {tests}."),
        4 => format!("edit R{} when {tests}.", rng.u8(1..4)),
        5 => "publish outcome.".to_owned(),
        6 => format!("scenario {}.", pick(rng, &["appeal", "shared"])),
        7 => {
            pick(rng, &["area(atlantis).", "retract area(atlantis).", "applicant(known). income(known, 7)."]).to_owned()
        }
        _ => "undo.".to_owned(),
    }
}

fn case(rng: &mut Rng) -> CaseInput {
    let choices: [(&str, &[&str]); 6] = [
        ("income", &["0", "20", "39.5", "40", "61", "100"]),
        ("rent", &["10", "20", "40", "61"]),
        ("tenure", &["owner", "Tenant", "lodger", "squatter"]),
        ("region", &["north", "north", "north", "south", "south", "atlantis"]),
        ("pets", &["0", "1", "2"]),
        ("since", &["2024-02-29", "2024-03-01", "2024-03-02", "2024-03-01", "2024-03-01T12:00:00Z"]),
    ];
    let values = choices.map(|(feature, cells)| {
        let cells = (0..pick(rng, &[0, 1, 1, 1, 1, 1, 1, 1])).map(|_| Parameter::typed(pick(rng, cells)));
        (feature.to_owned(), Parameter::list(Vec::from_iter(cells)))
    });
    CaseInput {
        object: pick(rng, &[None, None, None, Some("stranger"), Some("known")]).map(Parameter::name),
        concept: pick(rng, &[None, None, None, Some("applicant"), Some("person")]).map(str::to_owned),
        values: values.into(),
    }
}

fn told(decided: Result<CaseDecision, prentice::Error>) -> String {
    match decided {
        Ok(CaseDecision { value, leaning, confidence, rule, needs, reasons, .. }) => {
            let reasons = Reply::from(reasons.unwrap()).table;
            let lines = reasons.rows.iter().map(|row| format!("\n{row:?}"));
            format!("{value:?} {leaning:?} {confidence} {rule:?} {needs:?}{}", String::from_iter(lines))
        }
        Err(error) => error.to_string(),
    }
}

/// `GIVEN_ROWS_SEEDS=300` plays so many sessions.
#[test]
fn a_row_gets_the_decision_and_the_reasons_that_the_engine_gives() {
    let (mut cases, mut without_engine) = (0, 0);
    for seed in 0..std::env::var("GIVEN_ROWS_SEEDS").map_or(12, |count| count.parse().unwrap()) {
        let (mut rng, files, mut log) = (Rng::with_seed(seed), Folder::new(), format!("seed {seed}"));
        let past = (0..60).map(|n| {
            let (income, rent, tenure) = (rng.u8(..100), rng.u8(..100), pick(&mut rng, &["owner", "tenant", "lodger"]));
            let is_granted = (income < 35 || tenure == "lodger" && rent > 40) != (rng.u8(..12) == 0);
            format!("p{n},{income},{rent},{tenure},{}\n", if is_granted { "granted" } else { "refused" })
        });
        let table = files.write("past.csv", &format!("id,income,rent,tenure,outcome\n{}", String::from_iter(past)));
        let mut base = Base::with(&format!("{ONTOLOGY} import {table} as applicant key id."));
        base.run(if seed % 2 == 0 { "learn outcome." } else { "outcome(?x, refused) :- rent(?x, ?r), ?r > 50." });
        for _ in 0..6 {
            base.0.set_version(pick(&mut rng, &[Version::Latest, Version::Draft]));
            let mut decider = base.0.decider("outcome").unwrap();
            for case in (0..10).map(|_| case(&mut rng)) {
                // Any further fact makes it state the case.
                let stated = told(decider.decide(&[Phrase::Typed("marker(m)".to_owned())], &case, true));
                let direct = told(decider.decide(&[], &case, true));
                assert!(direct == stated, "{log}\n{case:?}\n{direct}\n{stated}");
            }
            (cases, without_engine) = (cases + 10, without_engine + decider.rows_without_engine());
            drop(decider);
            let statement = statement(&mut rng);
            log += &format!("\n{statement} {}", base.0.run(&statement).is_ok());
        }
    }
    assert!(without_engine * 4 > cases, "{without_engine} of {cases}");
}

#[test]
fn what_is_kept_between_requests_follows_every_commit() {
    let mut base =
        Base::with("applicant(ann). tenure(ann, owner). outcome(?a, granted) :- tenure(?a, ?t), rate(?t, ?n), ?n > 1.");
    base.run("rate(owner, 1). outcome(?a, refused) :- tenure(?a, ?t), ?t != owner. publish outcome.");
    let decided = |base: &mut Base| {
        [Version::Latest, Version::Draft].map(|version| {
            base.0.set_version(version);
            let (decision, reasons) = base.0.decide_case("outcome", &[("tenure", Value::name("LODGER"))]).unwrap();
            format!("{} {}", decision.value.unwrap(), reasons.iter().any(|line| line.text.contains("lodger")))
        })
    };
    assert_eq!(decided(&mut base), ["refused false"; 2]);
    base.run("tenure(bo, lodger).");
    assert_eq!(decided(&mut base), ["refused true"; 2]);
    base.run("rate(lodger, 2).");
    assert_eq!(decided(&mut base), ["granted true"; 2]);
    base.run("retract outcome(?a, granted) :- tenure(?a, ?t), rate(?t, ?n), ?n > 1.");
    assert_eq!(decided(&mut base), ["granted true", "refused true"]);
}
