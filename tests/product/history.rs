//! Undo among several authors, past states, dumps and backups. `tests/scripts/history.txt` has the rest.

use std::fs;
use std::sync::Arc;

use prentice::kb::{Files, KnowledgeBase, Publish};
use prentice::model::{Error, Result};

use crate::scripts::{Player, ScriptFiles};
use crate::support::{Base, Folder};

const FIRMS: &str = r#"task test(?x) "Test {?x}". solution passes(?x) "{?x} passes".
    firm(u). firm(v). firm(w). site(a). site(b). site(c). runs(u, a). runs(v, b). size(u, 3). size(v, 9)."#;

const TAUGHT: &str = r#"teach test(a) => passes(a) question "Who runs {a}?" because runs(u, a), size(u, 3).
    runs(w, c). size(w, 3). reject test(c) => passes(c). adopt with certified_by(u, registry), no certified_by(w).
    banned(v). accept test(b) => passes(b). site(d). runs(v, d). closed(d).
    reject test(d) => passes(d) because closed(d)."#;

fn with_files(base: &KnowledgeBase, author: &str, files: &ScriptFiles) -> Base {
    let mut session = base.session(author);
    session.set_files(Arc::new(files.clone()));
    Base(session)
}

fn fresh(files: &ScriptFiles) -> Base {
    with_files(&KnowledgeBase::in_memory(), "expert", files)
}

/// `prefix` is empty, or `at N`.
fn dump(base: &mut Base, files: &ScriptFiles, prefix: &str) -> String {
    base.run(&format!(r#"{prefix} dump "dump.kb"."#));
    files.text("dump.kb")
}

/// Ann makes a commit, Bob the next, and Ann undoes hers. Gives Ann, and her refusal if she got one.
fn undo_under(hers: &str, his: &str) -> (Base, Option<String>) {
    let base = KnowledgeBase::in_memory();
    let [mut setup, mut ann, mut bob] = ["setup", "ann", "bob"].map(|author| Base(base.session(author)));
    setup.run(FIRMS);
    ann.run(hers);
    bob.run(his);
    let refusal = ann.0.run("undo.").err().map(|error| error.to_string());
    if refusal.is_some() {
        bob.run("undo.");
        ann.run("undo.");
    }
    assert!(ann.refusal("undo.").contains("ann has no commit left"));
    (ann, refusal)
}

#[test]
fn undo_is_refused_until_a_later_commit_in_its_way_is_undone() {
    let teach = "teach test(a) => passes(a) because runs(u, a).";
    for (hers, his, cause) in [
        ("runs(w, c).", "retract runs(w, c).", "has changed `runs(w, c)`"),
        ("retract runs(u, a).", "runs(u, a).", "has changed `runs(u, a)`"),
        (r#"task test(?x) "Try {?x}"."#, r#"task test(?x) "Vet {?x}"."#, "the wording of `test`"),
        (teach, "accept test(b) => passes(b).", "R1"),
        (teach, "reject test(a) => passes(a).", "has changed"),
        ("concept shop.", "shop(s).", "commit 3 (by bob: `shop(s).`) uses `shop`"),
        ("concept firm < party.", "firm(z).", "uses `firm`"),
        ("feature owner, single, open.", "owner(u, ann).", "uses `owner`"),
        ("feature size open.", "no size(w).", "uses `size`"),
        ("firm(?x) :- size(?x, _).", "big(?x) :- firm(?x).", "uses `firm`"),
        ("owns(u, v).", "boss(?x) :- owns(?x, _).", "uses `owns`"),
        ("runs(w, c).", "teach test(c) => passes(c) because runs(w, c).", "judged test(c) => passes(c) on its facts"),
        ("firm(x).", "feature runs: firm -> site. runs(x, c).", "only a firm can have runs"),
        ("p(?x) :- firm(?x), not q(?x). q(u).", "retract q(u). q(?x) :- site(?x).", "has changed `q(u)`"),
    ] {
        let refusal = undo_under(hers, his).1.unwrap_or_else(|| panic!("{hers} was undone under {his}"));
        assert!(refusal.contains("cannot undo commit 2 (by ann") && refusal.contains(cause), "{refusal}");
    }
}

#[test]
fn undo_cannot_bring_back_negation_in_a_loop() {
    let base = KnowledgeBase::in_memory();
    let [mut ann, mut bob] = ["ann", "bob"].map(|author| Base(base.session(author)));
    bob.run("firm(u). q(v). p(?x) :- firm(?x), not q(?x).");
    ann.run("retract p(?x) :- firm(?x), not q(?x).");
    bob.run("q(?x) :- p(?x).");
    assert!(ann.refusal("undo.").contains("cannot undo commit 2"));
    assert_eq!(ann.column("?- q(?x).", "x"), ["v"]);
}

#[test]
fn undo_leaves_what_others_have_added_beside_it() {
    let (mut ann, refusal) = undo_under("scenario boom. owns(u, v).", "scenario boom. owns(v, w).");
    assert_eq!(refusal, None);
    assert_eq!(ann.column("?- owns(?x, _).", "x"), ["v"]);
}

#[test]
fn every_past_state_is_reached_by_at_by_undo_and_by_restoring_its_dump() {
    for seed in 0..std::env::var("FUZZ_ROUNDS").map_or(2, |rounds| rounds.parse::<u64>().unwrap() / 100) {
        let (mut rng, files) = (fastrand::Rng::with_seed(seed), ScriptFiles::default());
        let mut base = fresh(&files);
        let mut states = vec![dump(&mut base, &files, "")];
        for turn in 0..30 {
            let [firm, site] = [["u", "v", "w", "x"], ["a", "b", "c", "d"]].map(|names| names[rng.usize(..4)]);
            let step = format!("test({site}) => passes({site})");
            files.put("sizes.csv", &format!("id,size\n{firm},{}\ny,1\n", rng.u8(..)));
            let statement = match rng.u8(..12) {
                _ if turn < 2 => [FIRMS, TAUGHT][turn].to_owned(),
                0 => format!("runs({firm}, {site})."),
                1 => format!("retract runs({firm}, _)."),
                2 => format!("accept {step}."),
                3 => format!("reject {step}."),
                4 => format!("forget {step}."),
                5 => format!("rename {firm} to x."),
                6 => format!("rename {site} to 'site {turn}'."),
                7 => format!("concept holding < firm. holding({firm})."),
                8 => format!("scenario s{}. size({firm}, 1.5). scenario shared.", rng.u8(..2)),
                9 => format!("rule test(?s) => passes(?s) when runs({firm}, ?s), not size(_, {turn})."),
                10 => r#"import "sizes.csv" as plant key id column size as number."#.to_owned(),
                _ => format!("teach {step} because nothing."),
            };
            let outcome = base.0.run(&statement);
            assert!(turn > 1 || outcome.is_ok(), "{outcome:?}");
            if base.column("history top 1.", "commit") == [states.len().to_string()] {
                states.push(dump(&mut base, &files, ""));
            }
        }
        assert!(states.len() > 12);
        for (number, state) in states.iter().enumerate() {
            assert_eq!(dump(&mut base, &files, &format!("at {number}")), *state, "seed {seed}, commit {number}");
            let mut restored = fresh(&files);
            restored.run(r#"load "dump.kb"."#);
            assert_eq!(dump(&mut restored, &files, ""), *state, "seed {seed}, commit {number}");
        }
        for state in states.iter().rev().skip(1) {
            base.run("undo.");
            assert_eq!(dump(&mut base, &files, ""), *state, "seed {seed}");
        }
    }
}

#[test]
fn what_each_script_leaves_is_restored_whole() {
    for entry in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/scripts")).unwrap() {
        let (path, mut player) = (entry.unwrap().path(), Player::default());
        player.replay(&format!("{}\n> dump \"end.kb\".", fs::read_to_string(&path).unwrap()));
        let files = player.files;
        let mut restored = fresh(&files);
        restored.run(r#"load "end.kb"."#);
        assert_eq!(dump(&mut restored, &files, ""), files.text("end.kb"), "{path:?}");
    }
}

#[test]
fn after_a_restore_files_still_own_what_they_stated() {
    let files = ScriptFiles::default();
    let (mut first, mut second) = (fresh(&files), fresh(&files));
    files.put("cases.csv", "id,income\nann,100\nbo,900\n");
    files.put("names.ttl", r#"<urn:x:ann> <urn:x:says> "a \"b\"\n"@en, 1.50, [ <urn:x:at> "7"^^<urn:x:odd> ] ."#);
    first.run(r#"import "cases.csv" as applicant key id. import "names.ttl". income(cy, 5). dump "all.kb"."#);
    second.run(r#"load "all.kb"."#);
    assert_eq!(dump(&mut second, &files, ""), files.text("all.kb"));
    files.put("cases.csv", "id,income\nann,200\n");
    second.run(r#"import "cases.csv" as applicant key id."#);
    second.run(r#"load "all.kb"."#);
    assert_eq!(second.column("?- income(_, ?n).", "n"), ["5", "200"]);
    assert_eq!(second.column("history.", "commit"), ["2", "1"]);
}

#[test]
fn one_more_row_is_a_small_difference_between_dumps() {
    let files = ScriptFiles::default();
    let mut base = fresh(&files);
    let [before, after] = ["id,n\nbo,2\ncy,3\n", "id,n\nann,1\ncy,3\nbo,2\n"].map(|table| {
        files.put("t.csv", table);
        base.run(r#"import "t.csv" as person key id."#);
        dump(&mut base, &files, "")
    });
    assert_eq!(after.replace("\nn(ann, 1).", "").replace("person(ann).\n", ""), before);
}

#[test]
fn an_edited_dump_is_refused_whole_or_works() {
    let files = ScriptFiles::default();
    let mut base = fresh(&files);
    base.run(FIRMS);
    base.run(TAUGHT);
    let uses = "rules. cases. exceptions. audit. show R1. solve test(?x). discover. adopt 1. candidate 1. changes. \
            why not test(d). accept test(c) => passes(c). reject test(a) => passes(a). concept firm < body. forget R1.";
    try_edits(&dump(&mut base, &files, ""), uses);
}

#[test]
fn an_edited_ensemble_is_refused_whole_or_works() {
    let files = ScriptFiles::default();
    let text = dump(&mut learned(&files), &files, "");
    let is_kept = |paragraph: &&str| !paragraph.contains("{Case:") || paragraph.contains("{Ensemble:");
    let text = text.split("\n\n").filter(is_kept).collect::<Vec<_>>().join("\n\n");
    try_edits(
        &text,
        "decide outcome for applicant. ask outcome for applicant. why outcome(new, approve). rules. changes.",
    );
}

/// Restores `text` with one word changed at a time, and `uses` whatever comes of it.
fn try_edits(text: &str, uses: &str) {
    let files = ScriptFiles::default();
    let pieces: Vec<&str> = text.split_inclusive(|c: char| !c.is_alphanumeric() && c != '_' && c != '?').collect();
    let words: Vec<usize> = (0..pieces.len()).filter(|&at| pieces[at].len() > 1).collect();
    let (mut rng, mut restored) = (fastrand::Rng::with_seed(1), 0);
    let rounds = std::env::var("FUZZ_ROUNDS").map_or(80, |rounds| rounds.parse().unwrap());
    for _ in 0..rounds {
        let (at, other) = (words[rng.usize(..words.len())], pieces[words[rng.usize(..words.len())]]);
        let (word, end) = pieces[at].split_at(pieces[at].len() - 1);
        let (before, rest) = (pieces[..at].concat(), pieces[at + 1..].concat());
        let edited = match rng.u8(..6) {
            0 => format!("{before}{}", rest.split_once('\n').unwrap_or_default().1),
            1 => format!("{before}{word}, {word}{end}{rest}"),
            2 => format!("{before}{}{end}{rest}", ["", "_", "7", "?other", "?'#0'", "\"text\""][rng.usize(..6)]),
            _ => format!("{before}{}{end}{rest}", &other[..other.len() - 1]),
        };
        files.put("edited.kb", &edited);
        let mut base = fresh(&files);
        if base.0.run(r#"load "edited.kb"."#).is_err() {
            assert!(base.column("history.", "commit").is_empty());
            continue;
        }
        restored += 1;
        uses.split_inclusive('.').for_each(|statement| drop(base.0.run(statement)));
    }
    assert!((rounds / 20..rounds * 9 / 10).contains(&restored), "{restored}");
    files.put("edited.kb", text.trim_end().strip_suffix("restore end.").unwrap());
    assert!(fresh(&files).refusal(r#"load "edited.kb"."#).contains("cut short"));
}

fn learned(files: &ScriptFiles) -> Base {
    let rows = (1..=12).map(|row| format!("p{row},{},{}\n", row * 100, if row > 6 { "approve" } else { "refuse" }));
    files.put("past.csv", &format!("id,income,outcome\n{}new,1100,\n", String::from_iter(rows)));
    let mut base = fresh(files);
    base.run(r#"import "past.csv" as applicant key id. learn outcome."#);
    base
}

#[test]
fn learned_decisions_are_compared_renamed_and_checked() {
    let files = ScriptFiles::default();
    let mut base = learned(&files);
    base.run("retract income(new, _). income(new, 100).");
    assert_eq!(base.column("changes.", "decision"), ["outcome(new)"]);
    assert!(base.column("changes.", "before")[0].starts_with("approve"));
    assert!(base.column("changes.", "after")[0].starts_with("refuse"));
    assert_eq!(base.column("try outcome(new, approve).", "after"), ["approve (stated)"]);

    base.run("accept outcome(new) => outcome_is(new, approve).");
    base.run("rename outcome to result. rename approve to grant.");
    assert_eq!(base.column("decide result for applicant.", "value"), ["grant"]);
    assert_eq!(base.column("decide result for applicant.", "confidence"), ["judged"]);
    assert!(base.refusal("rename result_is to says.").contains("named after `result`"));
    assert_eq!(base.0.check(&[]).unwrap().failures, 0);
}

#[test]
fn a_restored_dump_keeps_the_order_of_clauses() {
    let files = ScriptFiles::default();
    files.put("policy.kb", "outcome(?a, refuse) :- income(?a, 1100).\noutcome(?a, approve) :- income(?a, 1100).");
    learned(&files).run(r#"load "policy.kb". dump "all.kb"."#);
    let mut restored = fresh(&files);
    restored.run(r#"load "all.kb"."#);
    assert_eq!(restored.column("decide outcome for applicant.", "rule"), ["clause policy.kb:1"]);
    assert_eq!(restored.column("decide outcome for applicant.", "value"), ["refuse"]);
    assert_eq!(dump(&mut restored, &files, ""), files.text("all.kb"));
}

#[test]
fn a_backup_has_the_history_and_appears_only_on_commit() {
    let dir = tempfile::tempdir().unwrap();
    let [store, copy] = ["store", "copy"].map(|name| dir.path().join(name));
    let mut base = Base(KnowledgeBase::open(&store).unwrap().session("expert"));
    base.run(FIRMS);
    base.refusal(&format!("backup {copy:?}. ?- nonsense(?x)."));
    base.run(&format!("try backup {copy:?}."));
    assert!(!copy.exists());
    base.run(&format!("firm(x). backup {copy:?}."));
    assert!(base.refusal(&format!("backup {copy:?}.")).contains("exists already"));
    assert!(base.refusal(&format!("dump {:?}.", store.join("db"))).contains("inside the store"));
    let mut copy = Base(KnowledgeBase::open(&copy).unwrap().session("expert"));
    assert_eq!(copy.column("?- firm(?f).", "f"), ["u", "v", "w", "x"]);
    assert_eq!(copy.column("at 1 ?- firm(?f).", "f"), ["u", "v", "w"]);
}

#[test]
fn an_output_that_cannot_be_written_fails_before_the_commit() {
    let (folder, mut base) = (Folder::new(), Base::with("firm(u)."));
    let (copy, table) = (folder.path("copy"), folder.path("firms.csv"));
    for outputs in [format!("backup {copy}."), format!("dump {copy}."), format!("at 1 dump {copy}.")] {
        let refusal = base.refusal(&format!("firm(v). export {table} from ?- firm(?f). backup {copy}. {outputs}"));
        assert!(refusal.contains("a folder of its own"), "{refusal}");
    }
    assert_eq!(base.column("?- firm(?f).", "f"), ["u"]);
    assert_eq!(fs::read_dir(folder.0.path()).unwrap().count(), 0);
}

#[test]
fn a_transaction_that_has_committed_is_not_reported_as_failed() {
    struct Vanishing;
    impl Files for Vanishing {
        fn locate(&self, path: &str, _: Option<&str>) -> Result<String> {
            Ok(path.to_owned())
        }

        fn read(&self, _: &str) -> Result<Vec<u8>> {
            Ok(Vec::new())
        }

        fn stage(&self, _: &str, _: &[u8]) -> Result<Publish> {
            Ok(Box::new(|| Err(Error::new("cannot write all.kb: its folder is gone"))))
        }
    }
    let mut base = Base::with("firm(u).");
    base.0.set_files(Arc::new(Vanishing));
    assert!(base.refusal(r#"dump "all.kb"."#).contains("its folder is gone"));
    assert!(base.run(r#"firm(v). dump "all.kb"."#).notes.concat().contains("its folder is gone"));
    assert_eq!(base.column("?- firm(?f).", "f"), ["u", "v"]);
}

#[test]
fn the_audit_keeps_its_order_through_rename_and_undo() {
    let mut base = Base::with(&format!(
        "{FIRMS} teach test(a) => passes(a) because runs(u, a).
         runs(w, c). reject test(c) => passes(c). adopt with zone(u, north), no zone(w).
         zone(v, north). reject test(b) => passes(b). adopt with audited_by(u, registry), no audited_by(v)."
    ));
    assert_eq!(base.column("audit.", "feature"), ["zone", "audited_by"]);
    for statement in ["rename w to x.", "undo.", "rename R1 to first.", "undo."] {
        base.run(statement);
        assert_eq!(base.column("audit.", "feature"), ["zone", "audited_by"], "{statement}");
    }
}

#[test]
fn a_dump_restores_a_clause_whose_kinds_clash_and_it_blocks_no_other_change() {
    let files = ScriptFiles::default();
    let mut base = fresh(&files);
    base.run("feature age: object -> number. adult(?p) :- age(?p, ?n), ?n >= 18.");
    files.put("old.kb", &dump(&mut base, &files, "").replace(">= 18", r#">= "18""#));
    let mut restored = fresh(&files);
    restored.run(r#"load "old.kb"."#);
    restored.run("age(ann, 40). concept person.");
    assert!(restored.refusal(r#"minor(?p) :- age(?p, ?n), ?n < "18"."#).contains("write `?n < 18`"));
}

#[test]
fn undo_and_redo_walk_the_states_as_two_stacks_would() {
    for seed in 0..20 {
        let (mut rng, mut base) = (fastrand::Rng::with_seed(seed), Base::with("p(0)."));
        let (mut done, mut undone) = (vec![vec![0]], Vec::new());
        for _ in 0..30 {
            match rng.u8(..3) {
                0 if done.len() > 1 => {
                    base.run("undo.");
                    undone.extend(done.pop());
                }
                1 if undone.is_empty() => assert!(base.refusal("redo.").contains("nothing to redo"), "seed {seed}"),
                1 => {
                    base.run("redo.");
                    done.extend(undone.pop());
                }
                _ => {
                    let (item, last) = (rng.u8(1..4), &done[done.len() - 1]);
                    base.run(&format!("{} p({item}).", if last.contains(&item) { "retract" } else { "" }));
                    done.push(Vec::from_iter((0..4).filter(|other| last.contains(other) != (*other == item))));
                    undone.clear();
                }
            }
            let expected = Vec::from_iter(done[done.len() - 1].iter().map(u8::to_string));
            assert_eq!(base.column("?- p(?x).", "x"), expected, "seed {seed}");
        }
    }
}
