//! Changes that are based on what someone else has changed since.

use serde_json::{Value as Json, json};

use super::{ADMIN, LOANS, Served, assert_has};

const FIRMS: &str = "concept firm. firm(acme). applicant(bo). income(bo, 100). works_for(ann, acme).
    outcome(?a, granted) :- works_for(?a, ?f), size(?f, ?n), ?n > 10.
    outcome(?a, refused) :- applicant(?a).
    size(acme, 20).";

/// The answer to `mine`, which was asked on the state before `theirs`.
fn after(theirs: &str, mine: &str) -> (u16, Json) {
    let served = Served::with(LOANS);
    let seen = served.post(ADMIN, "run", json!({"text": FIRMS}))["commit"].clone();
    served.run(&served.token("bob", "teach"), theirs);
    served.call(ADMIN, "POST", "/v1/run", &json!({"text": mine, "based_on": seen}).to_string())
}

#[test]
fn a_change_is_refused_if_what_it_rests_on_has_changed() {
    for (theirs, mine, cause) in [
        ("retract income(ann, _). income(ann, 1).", "retract income(ann, _). income(ann, 2).", "the income of ann"),
        ("no born(ann).", "retract no born(ann). born(ann, 1990-01-01).", "the born of ann"),
        ("note(ann, \"moved\").", "accept outcome(ann, refused).", "the note of ann"),
        ("retract size(acme, 20). size(acme, 5).", "accept outcome(ann, granted).", "the facts of"),
        ("reject assess(ann) => approve(ann).", "accept assess(ann) => approve(ann).", "the verdict on ann"),
        ("accept outcome(ann, refused).", "accept outcome(ann, granted).", "the verdict on ann"),
        ("feature staff: firm -> number.", "feature staff: firm -> text.", "what is declared of staff"),
        ("rename firm to company.", "firm(bolt).", "firm has been renamed or removed"),
        ("rename acme to apex.", "works_for(bo, acme).", "acme has been renamed or removed"),
        ("edit R1 when band(?a, low).", "forget R1.", "the rule R1"),
        ("edit R1 when band(?a, low). accept outcome(bo, granted).", "forget R1.", "the rule R1"),
        ("expect firm(acme).", "forget expectation 1.", "the tests"),
    ] {
        let (status, answer) = after(theirs, mine);
        assert_eq!((status, &answer["error"]["kind"]), (409, &json!("conflict")), "{mine} {answer}");
        assert_has(answer["error"]["message"].as_str().unwrap(), cause);
    }
}

#[test]
fn colleagues_can_work_side_by_side() {
    for (theirs, mine, changed) in [
        ("accept outcome(bo, granted).", "accept outcome(ann, refused).", true),
        ("note(bo, \"moved\").", "accept outcome(ann, refused).", true),
        ("firm(bolt).", "firm(cask).", true),
        ("note(ann, \"moved\").", "born(ann, 1990-01-01).", true),
        ("firm(bolt).", "firm(bolt).", false),
    ] {
        let (status, answer) = after(theirs, mine);
        assert_eq!((status, &answer["changed"]), (200, &json!(changed)), "{mine} {answer}");
    }
}

#[test]
fn a_colleague_may_replace_a_table_with_the_next_but_may_not_take_other_files_back() {
    let served = Served::with("");
    let (ann, bob) = (served.token("ann", "teach"), served.token("bob", "teach"));
    let files =
        json!({"a.csv": {"text": "id,size\nx,1"}, "b.csv": {"text": "id,size\nx,2"}, "a.kb": {"text": "p(a)."}});
    let request = |text: &str| json!({"text": text, "files": files});
    served.post(&ann, "run", request(r#"import "a.csv" as box. load "a.kb"."#));
    for text in [
        r#"forget "upload://ann/a.csv"."#,
        r#"load "a.kb" replacing "upload://ann/a.csv"."#,
        r#"import "b.csv" replacing "upload://ann/a.kb"."#,
        r#"import "upload://ann/a.csv"."#,
    ] {
        assert_has(&served.refusal(&bob, "run", request(text)), "403");
    }
    served.post(&bob, "run", request(r#"import "b.csv" replacing "upload://ann/a.csv"."#));
    assert_eq!(served.run(&ann, "?- size(x, ?n)."), json!([{"n": 2}]));
    assert_has(&served.refusal(&ann, "run", json!({"text": "undo 2."})), "was made by bob");
}

#[test]
fn history_is_searched_and_says_what_each_commit_flipped() {
    let served = Served::with(LOANS);
    served.run(ADMIN, FIRMS);
    served.run(&served.token("bob", "teach"), "retract size(acme, 20). size(acme, 5).");
    served.run(ADMIN, "scenario dry. note(bo, \"moved\").");
    let commits = |options: &str| {
        let rows = served.run(ADMIN, &format!("history {options}."));
        Vec::from_iter(rows.as_array().unwrap().iter().map(|row| row["commit"].as_u64().unwrap()))
    };
    assert_eq!(commits(r#"by "bob""#), [3]);
    assert_eq!(commits(r#"like "WORKS FOR""#), [2]);
    assert_eq!(commits("in dry"), [4]);
    assert_eq!(commits("about bo"), [4, 2]);
    assert_eq!(commits("to 3 top 2"), [3, 2]);
    assert_eq!(commits("about ann flipping top 1"), [3]);
    let last = &served.run(ADMIN, "history effects top 1.")[0];
    assert_eq!((&last["scenarios"], &last["flipped"]), (&json!(["dry"]), &json!(0)));
}
