//! What a client's requests share.

use serde_json::{Value as Json, json};

use super::{ADMIN, LOANS, Served, assert_has};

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
    assert_has(&served.refusal(ADMIN, "run", json!({"text": "", "scenario": "wet"})), "there is no scenario `wet`");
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
