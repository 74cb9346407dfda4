//! What stays of a store of format 1 that has a learned outcome. `tests/stores/sources-learned` has what made it.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use prentice::kb::KnowledgeBase;
use prentice::model::{Change, Direction};
use prentice::store::Store;

use crate::scripts::ScriptFiles;
use crate::stores::{assert_matches_its_dump, copy_of, folder, open};
use crate::support::Base;

const COMMITS: usize = 16;

fn sample() -> PathBuf {
    folder().join("format-1-learned")
}

/// The store's folder, and a session of the author of its commits.
fn upgraded() -> (tempfile::TempDir, Base) {
    let copy = copy_of(&sample());
    let base = Base(KnowledgeBase::open(copy.path()).unwrap().session("admin"));
    (copy, base)
}

fn tells_of_the_vote(base: &mut Base, statement: &str) -> bool {
    base.run(statement).notes.iter().any(|note| note.contains("a vote of several rule lists"))
}

#[test]
fn a_store_and_its_dump_upgrade_to_the_same_state() {
    let (copy, files) = (copy_of(&sample()), ScriptFiles::default());
    assert_matches_its_dump(&mut open(copy.path(), &files), &files, &sample());
}

#[test]
fn the_rules_that_were_shown_decide_as_they_did() {
    let (_store, mut base) = upgraded();
    assert_eq!(base.column("rules.", "rule"), ["R2", "R2_exception", "R3", "R3_exception"]);
    base.run("undo.");
    let [objects, values, confidences, rules] =
        ["object", "value", "confidence", "rule"].map(|name| base.column("decide outcome for applicant.", name));
    for (object, expected) in [
        ("p37", ["refer", "plausible", "R2"]),
        ("p38", ["refuse", "plausible", "R3_exception"]),
        ("p40", ["refuse", "plausible", "R1"]),
        ("p41", ["approve", "judged", "R3"]),
        ("p43", ["approve", "plausible", "R2_exception"]),
        // This file was loaded after the statute, but its path came first.
        ("rich", ["refer", "sure", "clause amendment.kb:1"]),
        ("young", ["refuse", "sure", "clause statute.kb:1"]),
    ] {
        let row = objects.iter().position(|other| other == object).unwrap();
        assert_eq!([&values[row], &confidences[row], &rules[row]], expected, "{object}");
    }
    let pilot = objects.iter().position(|object| object == "pilot").unwrap();
    assert_eq!(confidences[pilot], "unknown", "no past decision had that job");
}

#[test]
fn verdicts_and_the_audit_stay_and_outlast_learning_again() {
    let (_store, mut base) = upgraded();
    base.run("undo.");
    for _ in 0..2 {
        assert_eq!(base.column("cases.", "who").iter().filter(|who| *who == "admin").count(), 5);
        assert!(base.column("cases.", "scenario").contains(&"next_year".to_owned()));
        assert_eq!(base.column("cases stale.", "step"), ["outcome(p39) => outcome_is(p39, refuse)"]);
        assert_eq!(base.column("audit.", "feature"), ["credit", "credit"]);
        assert_eq!(base.0.check(&[]).unwrap().failures, 1);
        base.run("learn outcome.");
        assert!(base.column("rules.", "rule").contains(&"R2_exception".to_owned()));
    }
    base.run("retract income(p44, _).");
    assert_eq!(base.column("cases stale.", "step").len(), 2);
}

#[test]
fn each_commit_adds_only_what_was_absent_and_can_be_undone() {
    let (store, mut base) = upgraded();
    assert_eq!(base.column("history.", "commit").len(), COMMITS);
    for _ in 0..COMMITS - 2 {
        base.run("undo.");
    }
    assert!(base.refusal("undo.").contains("no commit left"));
    drop(base);

    let (store, mut present) = (Store::open(store.path()).unwrap().0, BTreeSet::new());
    for number in 1..=store.last_number() {
        for change in store.commit(number).unwrap().changes.iter().filter(|one| !matches!(one, Change::Facts(..))) {
            let fits = match change.direction() {
                Direction::Add => present.insert(format!("{change:?}")),
                Direction::Remove => present.remove(&format!("{:?}", change.inverse())),
            };
            assert!(fits, "commit {number}: {change:?}");
        }
    }
    assert_eq!(present, BTreeSet::new());
}

#[test]
fn the_past_says_where_a_vote_decided_also_in_a_backup() {
    let ((_store, mut base), backup) = (upgraded(), tempfile::tempdir().unwrap());
    base.run("flagged(p1).");
    base.run(&format!("backup {:?}.", backup.path()));
    for mut base in [base, open(backup.path(), &ScriptFiles::default())] {
        for (statement, tells) in [
            ("at 4 rules.", false),
            ("at 5 decide outcome for applicant.", true),
            ("at 16 rules.", true),
            ("at 17 rules.", false),
            ("changes from 4 to 5.", true),
            ("changes from 17.", false),
        ] {
            assert_eq!(tells_of_the_vote(&mut base, statement), tells, "{statement}");
        }
    }
}

#[test]
fn outcomes_with_one_local_name_get_steps_of_their_own() {
    let mut base = Base::with(&format!("load {:?}.", folder().join("format-1-namesakes.kb")));
    assert_eq!(base.column("decide <http://a.example/risk> for firm.", "value"), ["high"]);
    assert_eq!(base.column("decide <http://b.example/risk> for firm.", "value"), ["low"]);
    base.run("accept <http://b.example/risk>(new, low).");
    assert_eq!(base.column("decide <http://a.example/risk> for firm.", "confidence"), ["plausible"]);
}

#[test]
fn an_edited_dump_of_format_1_is_refused_or_works() {
    let text = fs::read_to_string(sample().with_extension("kb")).unwrap();
    let (start, mut rng) = (text.find("restore record").unwrap(), fastrand::Rng::with_seed(1));
    let ensemble = text.find("{Ensemble:").unwrap();
    for round in 0..120 {
        let at = rng.usize(if round % 2 == 0 { start } else { ensemble }..text.len());
        let Some((before, rest)) = text[at..].split_once('(') else { continue };
        let Some((_, after)) = rest.split_once(')') else { continue };
        let (files, mut base) = (ScriptFiles::default(), Base::with(""));
        files.put("edited.kb", &format!("{}{before}({}){after}", &text[..at], ["", "999", "?x"][rng.usize(..3)]));
        base.0.set_files(Arc::new(files));
        if base.0.run(r#"load "edited.kb"."#).is_ok() {
            base.0.run("rules. decide outcome for applicant.").ok();
        }
    }
}
