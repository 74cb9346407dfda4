//! What a client's requests share.

use serde_json::{Value as Json, json};

use super::{ADMIN, LOANS, Served, assert_has, rows};

#[test]
fn a_session_keeps_its_scenario_and_numbering_for_its_token_alone() {
    let served = Served::with(LOANS);
    let bob = served.token("bob", "teach");
    let first = served.post(ADMIN, "run", json!({"text": "scenario dry. solve assess(ann).", "session": "s"}));
    assert_eq!((&first["scenario"], &first["commit"]), (&json!("dry"), &json!(2)));
    for (token, session) in [(&*bob, json!("s")), (ADMIN, json!("other")), (ADMIN, Json::Null)] {
        assert_has(
            &served.refusal(token, "run", json!({"text": "accept 1.", "session": session})),
            "there is no step 1",
        );
    }
    assert_eq!(served.post(ADMIN, "run", json!({"text": "accept 1.", "session": "s"}))["scenario"], "dry");
    assert_has(
        &served.refusal(ADMIN, "run", json!({"text": "p(a).", "scenario": "wet"})),
        "there is no scenario `wet`",
    );
}

#[test]
fn undo_takes_back_only_ones_own_work_even_with_a_shared_token() {
    let served = Served::with("p(base).");
    let bob = served.token("bob", "teach");
    let in_session = |session: &str, text: &str| json!({"text": text, "session": session});
    served.post(ADMIN, "run", in_session("one", "p(one)."));
    served.post(ADMIN, "run", in_session("two", "p(two)."));
    served.run(&bob, "p(bob).");
    assert_has(&served.refusal(ADMIN, "run", in_session("three", "undo.")), "another open session");
    served.post(ADMIN, "run", in_session("one", "undo."));
    assert_eq!(served.run(&bob, "?- p(?x)."), json!([{"x": "base"}, {"x": "bob"}, {"x": "two"}]));
    served.call(ADMIN, "DELETE", "/v1/sessions/two", "");
    assert_eq!(served.run(ADMIN, "undo. ?- p(?x)."), json!([{"x": "base"}, {"x": "bob"}]));
}

#[test]
fn a_session_whose_client_has_left_holds_off_no_undo_and_can_be_taken_up_again() {
    let served = Served::with("");
    let run = |session: &str, text: &str| served.post(ADMIN, "run", json!({"text": text, "session": session}));
    let attend = |session: &str, seconds: u32| {
        assert_eq!(served.call(ADMIN, "PUT", &format!("/v1/sessions/{session}?seconds={seconds}"), "").0, 200);
    };
    run("stays", "p(base).");
    run("stays", "p(own).");
    run("leaves", "p(first).");
    run("leaves", "p(second).");
    attend("leaves", 0);
    let left = |answer| Vec::from_iter(rows(&answer).as_array().unwrap().iter().map(|row| row["x"].clone()));
    assert_eq!(left(run("stays", "undo. ?- p(?x).")), ["base", "first", "second"]);
    assert_eq!(left(run("new", "undo. ?- p(?x).")), ["base", "first"]);
    attend("leaves", 600);
    assert_has(&served.refusal(ADMIN, "run", json!({"text": "undo.", "session": "new"})), "another open session");
    assert_eq!(left(run("leaves", "undo. ?- p(?x).")), ["base"]);
}

#[test]
fn files_of_one_name_say_whose_they_are() {
    let served = Served::with("");
    let (ann, bob) = (served.token("ann", "teach"), served.token("bob", "teach"));
    let upload = |token: &str, body| served.call(token, "PUT", "/v1/files/facts.kb", body).1["notes"].to_string();
    assert!(!upload(&ann, "p(a).").contains("also sent"));
    assert_has(&upload(&bob, "p(b)."), "facts.kb was also sent by ann");
    assert_eq!(served.run(&bob, "why p(a).")[0]["text"], "p(a), stated in ann's facts.kb:1");
    assert_eq!(served.run(&bob, "why p(b).")[0]["text"], "p(b), stated in facts.kb:1");
    served.call(&ann, "DELETE", "/v1/files/facts.kb", "");
    assert!(!upload(&bob, "p(c).").contains("also sent"));
}

#[test]
fn a_session_tells_its_last_commit_and_ends_when_it_is_left_alone() {
    let served = Served::start(tempfile::TempDir::new().unwrap(), &["--session-limit", "1"]);
    let in_session = |text: &str| json!({"text": text, "session": "s"});
    served.post(ADMIN, "run", in_session(&format!("{LOANS} scenario dry. solve assess(ann).")));
    assert_eq!(served.call(ADMIN, "GET", "/v1/sessions/s", "").1["commit"], 1);
    std::thread::sleep(std::time::Duration::from_millis(1100));
    assert_has(&served.refusal(ADMIN, "run", in_session("accept 1.")), "there is no step 1");
    assert_eq!(served.post(ADMIN, "run", in_session("scenarios."))["scenario"], Json::Null);
}
