//! A write checks only the cases that it can reach. `cases stale` checks them all, and so is the oracle.

use std::collections::BTreeSet;

use fastrand::Rng;

use crate::support::Base;

const TASKS: &str = r#"task pair(?a, ?b) "Pair {?a} and {?b}". solution fits(?a, ?b) "{?a} fits {?b}".
    task send(?a) "Send {?a}". solution by(?a, ?b) "{?a} goes by {?b}"."#;
const START: &str =
    "concept thing. concept tool < thing. concept toy < thing. feature open_to open. feature near symmetric.
    linked(?a, ?b) :- likes(?a, ?c), near(?c, ?b).
    rule send(?a) => by(?a, ?b) when linked(?a, ?b), not open_to(?b, ?a).";
const FEATURES: [&str; 3] = ["likes", "near", "open_to"];

#[test]
fn a_write_counts_just_the_cases_that_it_makes_stale() {
    let mut turned = 0;
    for seed in 0..std::env::var("PRENTICE_ROUNDS").map_or(8, |rounds| rounds.parse().unwrap()) {
        let mut rng = Rng::with_seed(seed);
        let facts = Vec::from_iter((0..24).map(|_| fact(&mut rng)));
        let mut log = format!("{TASKS} {START} likes(o0, o1). {}.", facts.join(". "));
        let mut base = Base::with(&log);
        for _ in 0..60 {
            let (statement, before) = (statement(&mut rng, &facts), stale_cases(&mut base));
            let Ok(replies) = base.0.run(&statement) else { continue };
            log += &format!("\n{statement}");
            let newly = stale_cases(&mut base).difference(&before).count();
            let notes = replies.iter().flat_map(|reply| &reply.notes);
            let told =
                notes.filter_map(|note| note.strip_prefix("This changes the facts of ")?.split(' ').next()).next();
            if !["teach", "accept", "reject", "scenario"].iter().any(|word| statement.starts_with(word)) {
                assert_eq!(told.unwrap_or("0"), newly.to_string(), "{log}");
                turned += newly;
            }
        }
    }
    assert!(turned > 20, "{turned}");
}

#[test]
fn a_case_is_reached_where_no_row_about_its_task_changes() {
    const SENT: &str = "carrier(z, bus). licensed(bus). licensed(van). parcel(a). feature carrier open.";
    const TAUGHT: &str = "g(o0, o1). f(o0, o2). teach pair(o2, o0) => fits(o2, o0) because f(o0, ?x).";
    let by_van =
        |when: &str| format!("rule send(?a) => by(?a, ?b) when parcel(?a), {when}. accept send(a) => by(a, van).");
    for (start, change) in [
        (format!("{SENT} {}", by_van("carrier(?a, ?b), licensed(?b)")), "retract licensed(van)."),
        (
            format!("{SENT} may(?a, ?b) :- carrier(?a, ?b), licensed(?b). {}", by_van("may(?a, ?b)")),
            "retract licensed(van).",
        ),
        (format!("{SENT} may(?a, van) :- parcel(?a). {}", by_van("may(?a, ?b)")), "may(z, bus) :- undefined(z)."),
        (format!("thing(o1). {TAUGHT} reject pair(o2, o0) => fits(o2, o0) because g(o0, ?y)."), "retract thing(o1)."),
    ] {
        let mut base = Base::with(&format!("{TASKS} {start}"));
        assert!(stale_cases(&mut base).is_empty(), "{start}");
        let notes = base.run(change).notes;
        assert!(notes.iter().any(|note| note.starts_with("This changes the facts of 1 ")), "{start} {notes:?}");
    }
}

#[test]
fn changes_follows_a_missing_link_to_the_value_that_a_clause_asks_for() {
    let mut base = Base::with(
        "concept parcel. feature carrier: parcel -> object, open. parcel(a). licensed(bus). licensed(van).
        may(?a, ?b) :- carrier(?a, ?b), licensed(?b).
        outcome(?a, sent) :- may(?a, van). outcome(?a, kept) :- parcel(?a).",
    );
    assert_eq!(base.column("decide outcome for a.", "confidence"), ["unknown"]);
    base.run("retract licensed(van).");
    assert_eq!(base.column("changes.", "after"), ["kept (sure)"]);
}

fn stale_cases(base: &mut Base) -> BTreeSet<(String, String)> {
    base.column("cases stale.", "step").into_iter().zip(base.column("cases stale.", "scenario")).collect()
}

fn fact(rng: &mut Rng) -> String {
    let [a, b] = [(); 2].map(|()| rng.u8(..4));
    match rng.u8(..4) {
        0 => format!("{}(o{a})", rng.choice(["tool", "toy"]).unwrap()),
        _ => format!("{}(o{a}, o{b})", rng.choice(FEATURES).unwrap()),
    }
}

fn statement(rng: &mut Rng, facts: &[String]) -> String {
    let [a, b] = [(); 2].map(|()| format!("o{}", rng.u8(..4)));
    let (feature, verdict) = (rng.choice(FEATURES).unwrap(), rng.choice(["accept", "reject"]).unwrap());
    match rng.u8(..16) {
        0 => format!("teach pair({a}, {b}) => fits({a}, {b}) because {feature}({a}, {b})."),
        1 => format!("teach pair({a}, {b}) => fits({a}, {b}) because {feature}({b}, ?other)."),
        2 => format!("teach pair({a}, {b}) => fits({a}, {b}) because {feature}(?one, {a}), likes(?one, ?other)."),
        3..5 => format!("{verdict} pair({a}, {b}) => fits({a}, {b})."),
        5..7 => format!("{verdict} send({a}) => by({a}, {b})."),
        7 => format!("scenario {}.", rng.choice(["other", "shared"]).unwrap()),
        8 => format!("linked(?a, {b}) :- {feature}(?a, {a})."),
        9 if rng.bool() => format!("no open_to({a})."),
        9 => format!("{}concept tool < toy.", rng.choice(["", "retract "]).unwrap()),
        10..13 => format!("retract {}.", rng.choice(facts).unwrap()),
        _ => format!("{}.", fact(rng)),
    }
}
