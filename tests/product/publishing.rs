//! Published versions: they stay as they were, and move to other stores.

use prentice::{Value, Version};

use crate::support::{Base, Folder};

const LAW: &str = "
    concept applicant. concept area. area(north). area(south).
    feature income: applicant -> number single open. feature region: applicant -> area single open.
    feature outcome: applicant -> name. parameter allowance = 1000 from 2020-01-01.
    rate(north, 2). rate(south, 3).
    ceiling(?a, ?most) :- region(?a, ?r), rate(?r, ?k), ?most = ?k * allowance(2024-01-01).
    outcome(?a, granted) :- income(?a, ?i), ceiling(?a, ?most), ?i <= ?most.
    outcome(?a, granted) :- child(?a, ?c), age(?c, ?n), ?n < 3.
    outcome(?a, refused) :- applicant(?a).
    other(?a, unrelated) :- applicant(?a).
";
const PEOPLE: &str = "applicant(ann_secret). income(ann_secret, 2500). region(ann_secret, north).
    child(ann_secret, tim_secret). age(tim_secret, 5).";

fn decided(base: &mut Base, version: Version, income: i64) -> String {
    base.0.set_version(version);
    let values = [("income", Value::integer(income)), ("region", Value::name("North"))];
    let (decision, _) = base.0.decide_case("outcome", &values).unwrap();
    format!("{} {}", decision.value.map(|value| value.to_string()).unwrap_or_default(), decision.confidence)
}

fn with_law(files: &Folder, law: &str) -> Base {
    Base::with(&format!("load {}. {PEOPLE}", files.write("law.kb", law)))
}

#[test]
fn a_version_keeps_its_clauses_parameters_and_rates() {
    for (old, new) in [("rate(north, 2)", "rate(north, 3)"), ("= 1000", "= 1500"), ("?i <= ?most", "?i <= ?most * 2")] {
        let files = Folder::new();
        let mut base = with_law(&files, LAW);
        base.run("publish outcome.");
        base.run(&format!("load {}.", files.write("law.kb", &LAW.replace(old, new))));
        assert_eq!(decided(&mut base, Version::Latest, 2500), "refused sure");
        assert_eq!(decided(&mut base, Version::Draft, 2500), "granted sure");
        let said = base.run("publish outcome.").notes.join("\n");
        assert!(said.contains(new) && said.contains("ann_secret gets granted in place of refused"), "{said}");
        assert_eq!(decided(&mut base, Version::Latest, 2500), "granted sure");
        assert_eq!(decided(&mut base, Version::Number(1), 2500), "refused sure");
        assert_eq!(base.column("publish outcome.", "version"), ["2"]);
        assert!(base.refusal("undo.").contains("may have pinned"));
        assert_eq!(base.column("publish outcome version 1.", "version"), ["3"]);
        assert_eq!(decided(&mut base, Version::Latest, 2500), "refused sure");
    }
}

#[test]
fn nothing_is_published_while_a_test_fails() {
    let mut base = with_law(&Folder::new(), LAW);
    base.run("expect outcome(t, granted) given applicant(t), income(t, 9000), region(t, north).");
    assert!(base.refusal("publish outcome.").contains("while a test fails"));
    assert!(base.column("versions.", "version").is_empty());
}

#[test]
fn a_published_file_has_the_rules_and_no_one_in_it() {
    let files = Folder::new();
    let (mut base, mut production) = (with_law(&files, LAW), Base::with("elsewhere(fact)."));
    let [first, second] = ["first.kb", "second.kb"].map(|name| files.path(name));
    base.run(&format!("publish outcome to {first}."));
    let text = files.read("first.kb");
    assert!(
        ["secret", "unrelated", files.0.path().to_str().unwrap()].iter().all(|word| !text.contains(word)),
        "{text}"
    );
    base.run(&format!("parameter allowance = 2000 from 2021-01-01. publish outcome to {second}."));
    for (file, expected) in [(&first, "refused sure"), (&second, "granted sure"), (&second, "granted sure")] {
        production.run(&format!("load {file}."));
        assert_eq!(
            [Version::Latest, Version::Draft].map(|version| decided(&mut production, version, 2500)),
            [expected; 2]
        );
    }
    assert_eq!(production.column("history.", "commit").len(), 3);
    assert_eq!(decided(&mut production, Version::Number(1), 2500), "refused sure");
    production.run(&format!("dump {}.", files.path("all.kb")));
    let mut restored = Base::with(&format!("load {}.", files.path("all.kb")));
    assert_eq!(decided(&mut restored, Version::Number(1), 2000), "granted sure");

    assert!(base.run(&format!("load {first}.")).notes.concat().contains("rules of its own"));
    let edited = files.write("edited.kb", &text.replace("rate(north, 2)", "rate(north, 9)"));
    assert!(production.refusal(&format!("load {edited}.")).contains("another version 1"));
    base.run("outcome(?a, barred) :- income(?a, _), ?a = ann_secret.");
    assert!(base.refusal(&format!("publish outcome to {second}.")).contains("the rules name ann_secret"));
}

#[test]
fn taught_and_learned_rules_decide_alike_in_another_store() {
    let past = (0..40).map(|n| format!("p{n},{},north,{}\n", n * 100, if n < 20 { "granted" } else { "refused" }));
    let files = Folder::new();
    let table = files.write("past.csv", &("id,income,region,outcome\n".to_owned() + &past.collect::<String>()));
    let mut base = Base::with(&format!("import {table} as applicant key id. learn outcome."));
    base.run("applicant(a). income(a, 7000). applicant(b). income(b, 8000).");
    base.run("teach outcome(a) => outcome_is(a, referred) because income(a, 7000), 7000 > 6000 keeping referred.");
    base.run(&format!("accept outcome(b, referred). publish outcome to {}.", files.path("rules.kb")));
    let mut other =
        Base::with(r#"task t(?x) "T {?x}". solution s(?x) "S {?x}". p(a). teach t(a) => s(a) because p(a)."#);
    other.run(&format!("load {}.", files.path("rules.kb")));
    other.run("concept applicant < person.");
    for income in [500, 3000, 6500, 7500, 9000] {
        let expected = decided(&mut base, Version::Draft, income);
        assert_eq!(decided(&mut base, Version::Latest, income), expected);
        assert_eq!(
            [Version::Latest, Version::Draft].map(|version| decided(&mut other, version, income)),
            [&expected[..]; 2]
        );
    }
    assert_eq!(decided(&mut other, Version::Draft, 7500), "referred sure");
    let in_words = other.0.decide_case("outcome", &[("income", Value::name("7,500 a year"))]);
    assert!(in_words.unwrap_err().message().contains("holds numbers"));
    assert_eq!(other.column("solve t(a).", "confidence"), ["judged"]);
}

#[test]
fn a_version_reads_values_as_the_tables_were_read_and_names_no_table() {
    let files = Folder::new();
    let table = |name, row| {
        let path = files.write(name, &format!("id;income;applied;tenure\n{row};1.200,50;25.03.2024;Owner Occ\n"));
        format!(r#"import {path} as applicant key id missing "k.A."."#)
    };
    let mut base = Base::with(&table("ann_secret.csv", "ann"));
    base.run("rename 'Owner Occ' to owner.");
    base.run("outcome(?a, granted) :- income(?a, ?i), ?i > 1000, applied(?a, ?d), month(?d) = 3, tenure(?a, owner).");
    base.run(&format!("outcome(?a, refused) :- applicant(?a). publish outcome to {}.", files.path("rules.kb")));
    assert!(!files.read("rules.kb").contains("secret"));
    let mut other = Base::with(&format!("load {0}. load {0}.", files.path("rules.kb")));
    other.run(&format!("load {}.", files.path("rules.kb")));
    let decide = |base: &mut Base, version, income| {
        base.0.set_version(version);
        let values = [("income", income), ("applied", "01.03.2024"), ("tenure", "Owner Occ")];
        let values = values.map(|(feature, cell)| (feature, Value::name(cell)));
        base.0.decide_case("outcome", &values).unwrap().0.value.map(|value| value.to_string())
    };
    for version in [Version::Latest, Version::Draft] {
        for store in [&mut base, &mut other] {
            let decided = ["1.500", "1,500", "k.A."].map(|income| decide(store, version, income));
            assert_eq!(decided, [Some("granted".to_owned()), Some("refused".to_owned()), None]);
        }
    }
    base.run(&table("next-month.csv", "bo"));
    assert_eq!(base.column("publish outcome.", "version"), ["1"]);
    base.run("rename applicant to claimant.");
    assert_eq!(decide(&mut base, Version::Latest, "1,500").unwrap(), "refused");
}

#[test]
fn a_published_file_has_no_text_that_a_rule_took_from_one_object() {
    let files = Folder::new();
    let publish = |note: &str| {
        let mut base = Base::with(r#"task outcome(?a) "Decide {?a}". solution outcome_is(?a, ?v) "{?a}: {?v}"."#);
        base.run(&format!("applicant(ann). note(ann, {note}). outcome(bo, refused)."));
        base.run(&format!("teach outcome(ann) => outcome_is(ann, refused) because note(ann, {note}) keeping refused."));
        base.0.run(&format!("publish outcome to {}.", files.path("rules.kb"))).map(|replies| replies[0].notes.concat())
    };
    assert!(publish(r#""at Quince Row""#).unwrap_err().to_string().contains("Quince Row"));
    assert!(publish("quince_row").unwrap().contains("taken quince_row from a single object"));
}

#[test]
fn an_outcome_is_about_the_table_of_its_subject_and_not_of_linked_objects() {
    let mut base = Base::with(concat!(r#"load ""#, env!("CARGO_MANIFEST_DIR"), r#"/kb/benefit/benefit.kb"."#));
    base.run("publish outcome. parameter savings_limit = 19000 from 2027-01-01.");
    assert!(base.run("publish outcome.").notes.concat().contains("0 of the 8 stored objects"));
}
