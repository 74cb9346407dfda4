//! `learn`, `decide` and `ask`, on small generated tables and graphs.

use std::fmt::Write;

use fastrand::Rng;

use crate::support::{Base, Folder};

const FEATURES: &str =
    "feature income: applicant -> number single open. feature savings: applicant -> number single open.
    feature tenure: applicant -> name single open.";

/// 60 past decisions: yes for an income of up to 20,000, whatever the savings and tenure.
fn past() -> Base {
    let mut text = format!("concept applicant. {FEATURES}");
    let mut rng = Rng::with_seed(1);
    for row in 0..60 {
        let income = 5_250 + 500 * row;
        text += &applicant(&format!("p{row}"), income, rng.u32(..90) * 100, ["owner", "tenant"][rng.usize(..2)]);
        write!(text, "outcome(p{row}, {}).", if income <= 20_000 { "yes" } else { "no" }).unwrap();
    }
    Base::with(&text)
}

fn applicant(name: &str, income: u32, savings: u32, tenure: &str) -> String {
    format!("applicant({name}). income({name}, {income}). savings({name}, {savings}). tenure({name}, {tenure}).")
}

/// `value confidence rule needs`
#[track_caller]
fn decision(base: &mut Base, object: &str) -> String {
    let table = base.run(&format!("decide outcome for {object}.")).table;
    Vec::from_iter(table.rows[0][1..5].iter().map(ToString::to_string)).join(" ").trim_end().to_owned()
}

/// `value confidence`
#[track_caller]
fn verdict(base: &mut Base, object: &str) -> String {
    Vec::from_iter(decision(base, object).split(' ').take(2)).join(" ")
}

#[test]
fn a_round_threshold_is_learned_and_a_mislabel_stays_an_exception() {
    let mut base = past();
    base.run("retract outcome(p50, no). outcome(p50, yes).");
    let when = base.column("learn outcome.", "when");
    assert!(when == ["income <= 20000", "otherwise"] || when == ["income > 20000", "otherwise"], "{when:?}");
    assert_eq!(base.column("exceptions.", "step"), ["outcome(p50) => outcome_is(p50, no)"]);
    base.run(&applicant("ann", 9_100, 500, "owner"));
    assert_eq!(verdict(&mut base, "ann"), "yes sure");
    assert_eq!(base.column("solve outcome(ann).", "then"), ["outcome_is(ann, yes)"]);
}

#[test]
fn learning_again_from_the_same_facts_changes_nothing() {
    let mut base = past();
    base.run("learn outcome.");
    let history = base.run("history.").table;
    base.run("learn outcome.");
    assert_eq!(base.run("history.").table, history);
}

#[test]
fn a_blank_is_not_false() {
    let mut base = past();
    base.run("learn outcome. applicant(ann). savings(ann, 100). tenure(ann, owner).");
    assert!(decision(&mut base, "ann").contains(" unknown ") && decision(&mut base, "ann").ends_with(" income(ann)"));
    assert_eq!(
        base.column("ask outcome for applicant top 2.", "feature").iter().filter(|asked| *asked == "income").count(),
        1
    );
    assert_eq!(
        base.column("why outcome(ann, yes).", "text")[0],
        "The outcome of ann is unknown: it depends on income(ann)."
    );
}

#[test]
fn a_value_that_no_example_had_is_not_decided_on() {
    let mut text = String::from("feature plan: object -> name single open.");
    for row in 0..60 {
        let (plan, outcome) = [("gold", "yes"), ("basic", "no"), ("trial", "no")][row % 3];
        write!(text, "plan(p{row}, {plan}). outcome(p{row}, {outcome}).").unwrap();
    }
    let mut base = Base::with(&(text + "plan(ann, basic). plan(bob, 'Gold'). learn outcome."));
    assert_eq!([verdict(&mut base, "ann"), verdict(&mut base, "bob")], ["no sure", " unknown"]);
    assert_eq!(base.column("ask outcome for bob top 1.", "reason"), ["no past decision had plan Gold"]);
}

#[test]
fn one_outcome_alone_gives_only_guesses() {
    let mut base = Base::with("size(a, 1). size(b, 2). size(c, 3). outcome(a, no). outcome(b, no). learn outcome.");
    assert_eq!(decision(&mut base, "c"), "no guess R1");
}

#[test]
fn written_clauses_decide_first_and_are_not_labels() {
    let mut base = past();
    base.run(&(applicant("ann", 9_100, 50_000, "owner") + &applicant("bob", 9_100, 0, "owner")));
    base.run("applicant(cy). income(cy, 9100). tenure(cy, owner). retract savings(p3, ?s). savings(p3, 20000).");
    let reply = base.run("outcome(?a, barred) :- savings(?a, ?s), ?s > 16000. learn outcome.");
    assert!(
        reply.notes.contains(&"The written clause contradicts 1 past decision: p3.".to_owned()),
        "{:?}",
        reply.notes
    );
    assert_eq!(base.column("decide outcome for applicant.", "object"), ["ann", "bob", "cy"]);
    assert_eq!(decision(&mut base, "ann"), "barred sure clause");
    assert_eq!(verdict(&mut base, "bob"), "yes sure");
    assert!(decision(&mut base, "cy").starts_with(" unknown") && decision(&mut base, "cy").ends_with("savings(cy)"));
    assert_eq!(base.column("solve outcome(ann).", "then"), ["outcome_is(ann, barred)"]);
}

#[test]
fn a_decision_against_a_clause_can_be_stated_but_a_second_one_cannot() {
    let mut base = Base::with("feature outcome single. outcome(?a, no) :- rich(?a). rich(ann).");
    base.run("outcome(ann, yes).");
    assert!(base.refusal("outcome(ann, maybe).").contains("second value"));
}

#[test]
fn the_learned_list_is_part_of_the_history() {
    let mut base = past();
    base.run(&applicant("ann", 9_100, 0, "owner"));
    base.run("learn outcome.");
    assert_eq!(
        base.column("try retract income(ann, 9100).", "before")[..].iter().filter(|was| *was == "yes (sure)").count(),
        1
    );
    base.run("rename income to earnings.");
    assert_eq!(verdict(&mut base, "ann"), "yes sure");
    base.run("undo.");
    base.run("undo.");
    assert!(base.refusal("decide outcome for ann.").contains("has not been learned"));
}

#[test]
fn ignoring_is_remembered_and_covers_what_is_derived() {
    let mut base = past();
    base.run("poor(?a) :- income(?a, ?i), ?i <= 20000. band(?a, low) :- poor(?a).");
    assert_eq!(base.column("learn outcome ignoring income.", "when"), ["always"]);
    assert_eq!(base.column("learn outcome.", "when"), ["always"]);
    assert!(
        base.column("discover.", "feature").iter().all(|feature| !["income", "poor", "band"].contains(&&feature[..]))
    );
    assert_ne!(base.column("learn outcome ignoring nothing.", "when"), ["always"]);
    assert!(base.refusal("learn outcome ignoring incom.").contains("did you mean `income`"));
}

#[test]
fn what_gives_the_outcome_away_or_names_a_row_is_left_out() {
    let mut base = past();
    for row in 0..60 {
        let letter = if row < 30 { "approval" } else { "refusal" };
        base.run(&format!("letter(p{row}, {letter}). serial(p{row}, {row})."));
    }
    (0..6).for_each(|row| {
        drop(base.run(&(applicant(&format!("n{row}"), 9_000, 0, "owner") + &format!("serial(n{row}, 6{row})."))))
    });
    let reply = base.run("lucky(?a) :- outcome(?a, yes). learn outcome.");
    assert!(reply.notes.contains(&"Left out as an identifier: serial.".to_owned()), "{:?}", reply.notes);
    assert!(reply.notes.contains(&"Left out as filled in only after the decision: letter.".to_owned()));
    assert_eq!(reply.table.column("reads").next().unwrap().to_string(), "income");
}

#[test]
fn stored_decisions_are_replaced_and_never_evidence() {
    let mut base = past();
    base.run(&(applicant("ann", 9_100, 0, "owner") + "learn outcome. decide outcome for applicant into proposed."));
    base.run("retract income(ann, 9100). income(ann, 30000). decide outcome for applicant into proposed.");
    assert_eq!(base.column("?- proposed(ann, ?x).", "x"), ["no"]);
    base.run("proposed(?a, yes) :- income(?a, ?i), ?i <= 20000.");
    assert_eq!(base.column("learn outcome ignoring income.", "when"), ["always"]);
    assert!(base.refusal("decide outcome for applicant into outcome.").contains("would pass for past decisions"));
    assert!(base.refusal("decide outcome for applicant into tenure.").contains("would mix"));
}

#[test]
fn verdicts_bind_and_outlive_learning_until_their_facts_change() {
    let mut base = past();
    base.run(&(applicant("ann", 9_100, 0, "owner") + &applicant("bob", 9_200, 0, "owner") + "learn outcome."));
    base.run("reject outcome(ann) => outcome_is(ann, yes). accept outcome(bob) => outcome_is(bob, yes).");
    for _ in 0..2 {
        assert_eq!([verdict(&mut base, "ann"), verdict(&mut base, "bob")], ["no judged", "yes judged"]);
        assert_eq!(base.column("solve outcome(bob).", "confidence"), ["judged"]);
        base.run("retract outcome(p30, ?v). outcome(p30, yes). learn outcome.");
    }
    base.run("retract income(bob, 9200). income(bob, 33000).");
    for _ in 0..2 {
        assert_eq!(verdict(&mut base, "bob"), "no plausible");
        base.run("retract outcome(p31, ?v). outcome(p31, yes). learn outcome.");
    }
}

#[test]
fn an_adopted_feature_binds_and_outlives_learning() {
    let mut base = past();
    base.run("retract outcome(p5, yes). outcome(p5, no). retract outcome(p17, yes). outcome(p17, no). learn outcome.");
    base.run("adopt with sublets(p5, yes), sublets(p17, yes), sublets(p4, no), sublets(p12, no), sublets(p20, no).");
    assert_eq!(base.column("audit sublets.", "step").len(), 2);
    base.run(&["ann", "bob", "cy"].map(|name| applicant(name, 9_100, 0, "owner")).concat());
    base.run("sublets(ann, yes). sublets(bob, no).");
    for relabelled in 30..33 {
        assert!(verdict(&mut base, "ann").starts_with("no "));
        assert!(base.column("solve outcome(ann).", "then").iter().all(|then| then != "outcome_is(ann, yes)"));
        assert!(verdict(&mut base, "bob").starts_with("yes"));
        assert!(decision(&mut base, "cy").ends_with("sublets(cy)"));
        base.run(&format!("retract outcome(p{relabelled}, no). outcome(p{relabelled}, yes). learn outcome."));
        let exceptions = base.column("exceptions.", "step");
        assert!(
            exceptions.iter().all(|step| !step.contains("(p5)") && !step.contains("(p17)")),
            "{exceptions:?} {:?}",
            base.column("rules.", "when")
        );
    }
}

#[test]
fn refining_a_rule_leaves_the_objects_of_earlier_rules_alone() {
    let mut base = Base::with(concat!(
        "import \"",
        env!("CARGO_MANIFEST_DIR"),
        "/kb/eligibility/last-year.csv\" as applicant key id.",
        "load \"",
        env!("CARGO_MANIFEST_DIR"),
        "/kb/eligibility/statute.kb\". learn outcome ignoring age, district, gender, tenure."
    ));
    base.run(
        "adopt with home(a313, no), home(a468, no), home(a545, no), home(a582, no), home(a102, yes), home(a104, yes).",
    );
    for (name, income) in [("ann", 9_000), ("bob", 27_000)] {
        base.run(
            &(applicant(name, income, 0, "owner")
                + &format!("children({name}, 2). disability({name}, no). home({name}, no).")),
        );
    }
    assert_eq!([verdict(&mut base, "ann"), verdict(&mut base, "bob")], ["granted sure", "refused sure"]);
}

#[test]
fn rejecting_every_value_is_named_as_the_reason_for_no_decision() {
    let mut base = past();
    base.run(
        &(applicant("ann", 9_100, 0, "owner") + "learn outcome. reject outcome(ann, yes). reject outcome(ann, no)."),
    );
    let notes = base.run("decide outcome for applicant.").notes;
    assert_eq!(notes[1..], ["Each value that the rules give for ann has been rejected. `accept` the right one."]);
}

#[test]
fn what_a_verdict_implies_is_not_credited_to_past_decisions() {
    let mut base = past();
    base.run(&(applicant("ann", 9_100, 0, "owner") + "learn outcome. accept outcome(ann, no)."));
    assert_eq!(base.column("verdicts outcome(ann, no).", "step"), ["outcome(ann) => outcome_is(ann, no)"]);
}

#[test]
fn an_adopted_feature_is_no_leak_though_only_past_decisions_have_it() {
    let (mut base, sublets) = (past(), |row: usize| row % 4 == 1);
    for row in (0..30).filter(|&row| sublets(row)) {
        base.run(&format!("retract outcome(p{row}, yes). outcome(p{row}, no)."));
    }
    base.run(&String::from_iter((0..20).map(|row| applicant(&format!("new{row}"), 9_100, 0, "owner"))));
    let answers = (0..60).map(|row| format!("sublets(p{row}, {})", if sublets(row) { "yes" } else { "no" }));
    base.run(&format!("learn outcome. adopt with {}.", Vec::from_iter(answers).join(", ")));
    let rules = base.run("learn outcome. rules.").table;
    assert!(rules.column("kind").all(|kind| kind.to_string() == "learned"), "{rules:?}");
    assert!(rules.column("wrong").all(|wrong| wrong.to_string() == "0"), "{rules:?}");
}

#[test]
fn scattered_errors_are_called_slips_and_blamed_on_no_column() {
    let mut rng = fastrand::Rng::with_seed(7);
    let (mut base, slips) = (Base::with("concept claim. feature region: claim -> name open."), [17, 140, 222]);
    let row = |row: usize| {
        let (amount, office, clerk) = (rng.u32(10..90), rng.u32(0..4), rng.u32(0..15));
        let paid = if (amount < 50) != slips.contains(&row) { "yes" } else { "no" };
        format!(
            "claim(c{row}). amount(c{row}, {amount}). office(c{row}, o{office}). clerk(c{row}, k{clerk}). paid(c{row}, {paid})."
        )
    };
    base.run(&String::from_iter((0..300).map(row)));
    let found = base.run("learn paid. discover top 1.");
    assert_eq!(found.table.column("kind").map(ToString::to_string).collect::<Vec<_>>(), ["feature"]);
    let is_named = |row| found.notes[0].contains(&format!("c{row}"));
    assert!(found.notes[0].contains("slips") && slips.into_iter().all(is_named), "{:?}", found.notes);
}

#[test]
fn the_later_rules_decide_what_a_forgotten_rule_did() {
    let mut base = past();
    base.run(&(applicant("ann", 9_100, 0, "owner") + &applicant("bob", 33_000, 0, "owner")));
    let last = base.column("learn outcome.", "value").remove(1);
    assert_eq!(base.column("forget R1. decide outcome for applicant.", "value"), [last.clone(), last]);
    assert_eq!(base.column("learn outcome. decide outcome for applicant.", "value"), ["yes", "no"]);
}

#[test]
fn learning_again_keeps_an_edit_even_against_the_past_decisions() {
    let mut base = past();
    base.run(&(applicant("ann", 9_100, 0, "owner") + &applicant("bob", 15_000, 0, "owner")));
    let grants = base.column("learn outcome.", "value")[0] == "yes";
    base.run(&format!("edit R1 when income(?x, ?i), ?i {} 12000.", if grants { "<=" } else { ">" }));
    for _ in 0..2 {
        assert_eq!(base.column("decide outcome for applicant.", "value"), ["yes", "no"]);
        assert_eq!(base.column("rules.", "rule"), ["R1", "R2"]);
        assert_eq!(base.column("rules.", "kind"), ["edited", "learned"]);
        assert_eq!(base.column("exceptions.", "step").len(), 16);
        base.run("learn outcome.");
    }
    assert!(base.refusal("learn outcome ignoring income.").contains("first `edit R1` or `forget R1.`"));
    assert!(base.refusal("edit R1 when income(?a, 5).").contains("must speak of ?x"));
    assert!(base.refusal("edit R1 when incom(?x, 5).").contains("did you mean `income`"));
    assert!(base.refusal("edit R1 gives yess.").contains("did you mean `yes`"));
}

#[test]
fn using_names_all_that_may_be_read_and_is_remembered() {
    let mut base = past();
    assert_eq!(base.column("learn outcome using savings, tenure.", "when"), ["always"]);
    assert_eq!(base.column("learn outcome.", "when"), ["always"]);
    assert_eq!(base.column("learn outcome using everything.", "reads"), ["income", ""]);
}

#[test]
fn the_counts_cover_every_past_decision_and_stay_in_view() {
    let mut base = past();
    base.run("retract income(p7, _). retract income(p44, _). outcome(?a, no) :- savings(?a, ?s), ?s > 8000.");
    let learned = base.run("learn outcome.").table;
    let sum = |name| learned.column(name).map(|count| count.to_string().parse::<usize>().unwrap()).sum::<usize>();
    assert_eq!(sum("examples"), 60);
    assert!(sum("unknown") > 0);
    let listed = base.run("rules.").table;
    for name in ["examples", "wrong", "unknown", "accuracy"] {
        assert!(learned.column(name).skip(1).eq(listed.column(name)), "{name}");
    }
}

#[test]
fn unrelated_concepts_and_namespaces_have_rules_of_their_own() {
    let (mut base, mut text) =
        (past(), String::from("prefix a: <http://a.org/>. prefix b: <http://b.org/>. loan(next). score(next, 18)."));
    for row in 0..20 {
        let [outcome, other] = if row > 9 { ["lent", "low"] } else { ["declined", "high"] };
        write!(text, "loan(l{row}). score(l{row}, {}). outcome(l{row}, {outcome}).", row * row % 7 + row * 9).unwrap();
        write!(text, "a:risk(l{row}, {outcome}). b:risk(l{row}, {other}).").unwrap();
    }
    base.run(&(text.replace("score(next, 18)", "score(next, 170)") + &applicant("ann", 9_100, 0, "owner")));
    assert!(base.refusal("learn outcome.").contains("`learn outcome for applicant.` or `learn outcome for loan.`"));
    base.run("learn outcome for applicant.");
    assert_eq!([verdict(&mut base, "ann"), verdict(&mut base, "next")], ["yes sure", " guess"]);
    base.run("learn outcome for loan using score. learn a:risk using score. learn b:risk using score.");
    assert_eq!(
        [base.column("decide outcome for ann.", "value"), base.column("decide outcome for next.", "value")],
        [["yes"], ["lent"]]
    );
    base.run("accept a:risk(next, declined).");
    assert_eq!(base.column("solve a:risk(next).", "then"), ["a:risk_is(next, declined)"]);
    assert_eq!(base.column("solve b:risk(next).", "then"), ["b:risk_is(next, low)"]);
}

#[test]
fn a_write_tells_of_a_stale_verdict_among_many_and_along_links() {
    let mut text =
        String::from("outcome(?a, no) :- employer(?a, ?f), sector(?f, arms). outcome(?a, yes) :- person(?a).");
    (0..100).for_each(|row| write!(text, "person(p{row}). employer(p{row}, f{row}). sector(f{row}, food).").unwrap());
    (0..100).for_each(|row| write!(text, "accept outcome(p{row}, yes).").unwrap());
    let mut base = Base::with(&text);
    let notes = base.run("retract sector(f77, food).").notes;
    assert!(notes.concat().contains("1 judged step: outcome(p77) => outcome_is(p77, yes)"), "{notes:?}");
}

#[test]
fn ask_wants_the_label_where_the_lists_differ() {
    let mut base = past();
    (22..38).for_each(|row| drop(base.run(&format!("retract outcome(p{row}, ?v)."))));
    (0..6).for_each(|row| drop(base.run(&applicant(&format!("n{row}"), 6_000 + 28_000 * (row % 2), 0, "owner"))));
    assert_eq!(base.column("ask outcome for applicant top 1.", "reason"), ["nothing is learned yet"]);
    base.run("learn outcome.");
    assert!(base.column("ask outcome for applicant top 1.", "object")[0].starts_with('p'));
}

/// Learns `target` from its answers for most of 70 people, and must then give them for all the rest.
#[track_caller]
fn learns_relation(target: &str) {
    let (mut rng, mut text) = (Rng::with_seed(7), String::new());
    for person in 0..70 {
        let (born, boss) = (format!("19{}-06-1{}", rng.u8(50..99), rng.u8(..10)), rng.u8(..70));
        let [home, office] = [(); 2].map(|()| ["york", "leeds", "hull"][rng.usize(..3)]);
        write!(text, "person(p{person}). born(p{person}, {born}). boss(p{person}, p{boss}).").unwrap();
        write!(text, "home(p{person}, {home}). office(p{person}, {office}).").unwrap();
        text += &if rng.bool() { format!("manager(p{person}).") } else { String::new() };
    }
    let mut base = Base::with(&text);
    let members = base.column(&format!("?- person(?x), not not ({target})."), "x");
    let label = |person: &String| if members.contains(person) { "yes" } else { "no" };
    let labels =
        (0..55).map(|person| format!("p{person}")).map(|person| format!("outcome({person}, {}).", label(&person)));
    let rules = base.column(&(labels.collect::<String>() + "learn outcome."), "when");
    let people = base.column("decide outcome for person.", "object");
    assert_eq!(
        base.column("decide outcome for person.", "value"),
        Vec::from_iter(people.iter().map(label)),
        "{rules:?}"
    );
    assert!(base.column("exceptions.", "step").is_empty() && rules.len() <= 3, "{rules:?}");
}

#[test]
fn rules_follow_links_both_ways() {
    learns_relation("boss(?y, ?x), manager(?y)");
    learns_relation("boss(?x, ?b), home(?b, york)");
}

#[test]
fn rules_use_negation_and_inequality() {
    learns_relation("manager(?x), not boss(_, ?x)");
    learns_relation("boss(?x, ?b), boss(?y, ?b), ?y != ?x");
}

#[test]
fn rules_use_dates_and_pairs_of_columns() {
    learns_relation("home(?x, ?t), office(?x, ?t)");
    learns_relation("born(?x, ?d), ?d < 1975-01-01");
}

#[test]
fn deciding_all_at_once_agrees_with_deciding_each() {
    let (mut rng, mut base) = (Rng::with_seed(3), past());
    let mut text = String::from("outcome(?a, barred) :- savings(?a, ?s), ?s > 8000.");
    for row in 0..70 {
        let cells = [
            ("income", rng.u32(5_000..35_000).to_string()),
            ("savings", rng.u32(..9_000).to_string()),
            ("tenure", "owner".to_owned()),
        ];
        write!(text, "applicant(n{row}).").unwrap();
        for (feature, value) in cells {
            text += &match rng.u8(..10) {
                0 | 1 => String::new(),
                2 => format!("no {feature}(n{row})."),
                _ => format!("{feature}(n{row}, {value})."),
            };
        }
    }
    (0..60).step_by(7).for_each(|row| write!(text, "retract outcome(p{row}, ?v). outcome(p{row}, maybe).").unwrap());
    base.run(&(text + "learn outcome."));
    let all = base.run("decide outcome for applicant.").table.rows;
    assert_eq!(all.len(), 70);
    for row in all {
        assert_eq!(base.run(&format!("decide outcome for {}.", row[0])).table.rows, [row]);
    }
}

#[test]
fn bad_requests_are_refused_with_their_cause() {
    let mut base = past();
    assert!(base.refusal("decide outcome for applicant.").contains("say `learn outcome.` first"));
    assert!(base.refusal("learn outcom.").contains("did you mean `outcome`"));
    assert!(base.refusal("learn applicant.").contains("is a concept"));
    assert!(base.refusal("learn income.").contains("60 different values"));
    assert!(base.refusal("feature grade. learn grade.").contains("no object has a stated `grade`"));
    assert!(base.refusal("outcome(p1, no). learn outcome.").contains("`p1` has both"));
    assert!(base.refusal("learn outcome. decide outcome for aplicant.").contains("did you mean `applicant`"));
}

#[test]
fn a_dump_restores_rules_that_negate_any_value() {
    let mut base = past();
    base.run("barred(p3, fraud). outcome(?a, no) :- barred(?a, ?why). learn outcome.");
    base.run(&applicant("ann", 9_100, 500, "owner"));
    let folder = Folder::new();
    let path = folder.path("all.kb");
    base.run(&format!("dump {path}."));
    let mut restored = Base::with(&format!("load {path}."));
    assert_eq!(verdict(&mut restored, "ann"), "yes sure");
}

#[test]
fn a_feature_that_explains_few_of_the_answers_is_not_used() {
    let mut base = past();
    for row in [5, 11, 17] {
        base.run(&format!("retract outcome(p{row}, yes). outcome(p{row}, no)."));
    }
    base.run("learn outcome.");
    let answers = Vec::from_iter((6..20).map(|row| format!("resident(p{row}, yes)"))).join(", ");
    let notes = base.run(&format!("adopt with resident(p5, no), {answers}.")).notes;
    assert!(notes.iter().any(|note| note.contains("no rule reads it")), "{notes:?}");
    assert!(base.column("rules.", "reads").iter().all(|reads| !reads.contains("resident")));
    assert_eq!(base.column("?- resident(p5, ?v).", "v"), ["no"]);
}
