//! The typed methods give what the statements give. This file uses only the documented interface.

use prentice::{Cell, Confidence, Date, ImportSettings, KnowledgeBase, LearnSettings, Need, Session, Value, Verdict};

const APPLICANTS: ImportSettings = ImportSettings { concept: Some("applicant"), key: Some("id"), sheet: None };

fn session() -> Session {
    KnowledgeBase::in_memory().session("expert")
}

fn learned() -> Session {
    let mut session = session();
    for file in ["last-year", "this-month"] {
        session.import(&format!("kb/eligibility/{file}.csv"), APPLICANTS).unwrap();
    }
    session.learn("outcome", LearnSettings { ignoring: &["gender"], ..Default::default() }).unwrap();
    session
}

fn column(session: &mut Session, statement: &str, header: &str) -> Vec<String> {
    session.run(statement).unwrap()[0].table.column(header).map(Cell::to_string).collect()
}

#[test]
fn values_keep_their_kind_and_stay_values() {
    let mut session = session();
    let day = Date::new(2021, 4, 6).unwrap();
    let values = [
        Value::name("2021-04-06"),
        Value::text("2021-04-06"),
        Value::date(day),
        Value::integer(-7),
        Value::name("x'). retract all('"),
        Value::text("\"). $value\n"),
        Value::iri("http://example.org/a"),
    ];
    for (nth, value) in values.into_iter().enumerate() {
        let feature = ("feature", Value::name(&format!("f{nth}")));
        session.run_with("$feature(ann, $value).", &[feature, ("value", value)]).unwrap();
        let found = session.query("$feature(?who, ?value)", &[feature]).unwrap();
        assert_eq!(found.variables, ["who", "value"]);
        assert_eq!(found.rows, [[Value::name("ann"), value]]);
    }
}

#[test]
fn learning_and_deciding_agree_with_the_statements() {
    let mut session = learned();
    let learned = session.learn("outcome", LearnSettings::default()).unwrap();
    let when = Vec::from_iter(learned.rules.iter().map(|rule| rule.when.clone()));
    assert_eq!(when, column(&mut session, "learn outcome.", "when"));
    assert_eq!(learned.rules.iter().map(|rule| rule.examples).sum::<usize>(), 500);
    assert!(learned.notes.iter().any(|note| note.text.contains("gender")), "what is ignored stays ignored");

    let decisions = session.decide("outcome", "applicant").unwrap();
    let values =
        Vec::from_iter(decisions.iter().map(|one| one.value.map(|value| value.to_string()).unwrap_or_default()));
    assert_eq!(values, column(&mut session, "decide outcome for applicant.", "value"));
    let waiting = decisions.iter().find(|one| one.confidence == Confidence::Unknown).unwrap();
    assert_eq!(waiting.needs, [Need { feature: Value::name("income"), subject: Value::name("a604") }]);

    let reasons = session.explain("outcome", Value::name("a601")).unwrap();
    let texts = Vec::from_iter(reasons.into_iter().map(|reason| reason.text));
    assert_eq!(texts, column(&mut session, "why outcome(a601, refused).", "text"));
}

#[test]
fn a_case_that_lacks_a_value_is_not_decided() {
    let (decision, _) = learned().decide_case("outcome", &[("children", Value::integer(0))]).unwrap();
    assert_eq!((decision.value, decision.confidence), (None, Confidence::Unknown));
    assert!(decision.needs.iter().all(|need| need.subject == decision.object) && !decision.needs.is_empty());
}

#[test]
fn a_case_says_whether_it_is_in_an_open_concept() {
    let mut session = session();
    let rules = "concept applicant. concept barred < applicant, open. feature outcome: applicant -> name.
        outcome(?x, refused) :- barred(?x). outcome(?x, granted) :- applicant(?x), not barred(?x).";
    session.run(rules).unwrap();
    assert_eq!(session.decide_case("outcome", &[]).unwrap().0.confidence, Confidence::Unknown);
    let mut decide = |answer| session.decide_case("outcome", &[("barred", Value::name(answer))]);
    assert_eq!(decide("true").unwrap().0.value, Some(Value::name("refused")));
    assert_eq!(decide("false").unwrap().0.value, Some(Value::name("granted")));
    assert_eq!(decide("maybe").unwrap_err().code(), "given_membership_unclear");
}

#[test]
fn the_last_verdict_stands_and_is_listed() {
    let (mut session, applicant, granted) = (learned(), Value::name("a601"), Value::name("granted"));
    session.reject("outcome", applicant, granted).unwrap();
    session.accept("outcome", applicant, granted).unwrap();
    let verdicts = session.verdicts().unwrap();
    let listed = Vec::from_iter(verdicts.iter().map(|one| (&*one.step, &one.objects[..], one.verdict, &*one.author)));
    assert_eq!(listed, [("outcome(a601) => outcome_is(a601, granted)", &[applicant][..], Verdict::Accepted, "expert")]);
    let decision = session.decide("outcome", "applicant").unwrap().remove(0);
    assert_eq!((decision.object, decision.value, decision.confidence), (applicant, Some(granted), Confidence::Judged));
}

#[test]
fn an_error_has_a_code_and_fields_and_no_place_in_text_that_the_caller_did_not_write() {
    let error = session().import("no-such-file.csv", APPLICANTS).unwrap_err();
    assert_eq!((error.code(), error.place()), ("file_not_found", None));
    assert!(
        error.fields().iter().any(|(name, path)| *name == "path" && path.to_string().ends_with("no-such-file.csv"))
    );
}
