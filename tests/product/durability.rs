//! The program itself: killed, out of room, and given stores that it must refuse.

use std::collections::BTreeMap;
use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::time::Duration;

use prentice::kb::KnowledgeBase;

use crate::stores::{copy_of, folder};
use crate::support::Base;

const PROGRAM: &str = env!("CARGO_BIN_EXE_prentice");

fn prentice(store: &Path, arguments: &[&str]) -> Output {
    Command::new(PROGRAM).arg("--db").arg(store).args(arguments).stdin(Stdio::null()).output().unwrap()
}

#[track_caller]
fn assert_says(output: Output, succeeds: bool, words: &str) {
    let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(output.status.code() == Some(i32::from(!succeeds)) && said.contains(words), "{}: {said}", output.status);
}

fn open(store: &Path) -> Base {
    Base(KnowledgeBase::open(store).unwrap().session("expert"))
}

fn files(store: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = fs::read_dir(store).unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_file());
    paths.map(|path| (path.clone(), fs::read(path).unwrap())).collect()
}

#[test]
fn a_kill_loses_no_answered_commit_and_leaves_none_in_part() {
    const ROWS: usize = 400;
    let (dir, mut rng) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(1));
    let store = dir.path().join("store");
    let (mut sent, mut answered) = (0, Vec::new());
    for _ in 0..6 {
        let mut command = Command::new(PROGRAM);
        command.args(["--format", "json", "--db"]).arg(&store).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let (mut input, mut answers) =
            (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
        let first = sent + 1;
        for _ in 0..6 {
            sent += 1;
            let file = dir.path().join(format!("{sent}.kb"));
            fs::write(&file, String::from_iter((0..ROWS).map(|row| format!("member({sent}, name_{row}).\n")))).unwrap();
            writeln!(input, "load {file:?}.").unwrap();
        }
        let answer = answers.next();
        std::thread::sleep(Duration::from_micros(rng.u64(..40_000)));
        child.kill().unwrap();
        child.wait().unwrap();
        let whole = answer.into_iter().chain(answers).map(Result::unwrap).filter(|line| line.ends_with("}"));
        answered.extend(whole.inspect(|line| assert!(line.contains("true"), "{line}")).zip(first..).map(|(_, n)| n));
    }
    let mut base = open(&store);
    let sizes = "?- member(?file, _), ?rows = count { ?row : member(?file, ?row) }.";
    assert!(base.column(sizes, "rows").iter().all(|rows| *rows == ROWS.to_string()));
    let kept = base.column(sizes, "file");
    assert!(
        answered.len() >= 6 && answered.iter().all(|file| kept.contains(&file.to_string())),
        "{answered:?} {kept:?}"
    );
}

#[test]
fn a_damaged_or_newer_store_is_refused_and_left_untouched() {
    type Harm = fn(&mut Vec<u8>);
    let harms: [(&str, Harm, &str); 4] = [
        ("db", |log| log.truncate(log.len() - 40), "is damaged: commit 2 is missing"),
        ("db", |log| *log.iter_mut().rev().nth(40).unwrap() ^= 1, "is damaged: commit 2 is missing"),
        ("head", |head| head[12] ^= 1, "is damaged"),
        ("head", |head| head[8] += 1, "from a newer Prentice"),
    ];
    for (name, harm, message) in harms {
        let dir = tempfile::tempdir().unwrap();
        assert_says(prentice(dir.path(), &["run", "-e", "firm(u).", "-e", "firm(v)."]), true, "");
        let mut bytes = fs::read(dir.path().join(name)).unwrap();
        harm(&mut bytes);
        fs::write(dir.path().join(name), bytes).unwrap();
        let before = files(dir.path());
        assert_says(prentice(dir.path(), &["run", "-e", "firm(w)."]), false, message);
        assert_says(prentice(dir.path(), &["check"]), false, message);
        assert!(files(dir.path()) == before, "{message}");
    }
}

#[test]
fn salvage_says_what_was_lost() {
    let dir = tempfile::tempdir().unwrap();
    let [store, rescued] = ["store", "rescued"].map(|name| dir.path().join(name));
    assert_says(prentice(&store, &["run", "-e", "firm(u).", "-e", "firm(victim).", "-e", "firm(w)."]), true, "");
    let mut log = fs::read(store.join("db")).unwrap();
    let at = log.windows(6).position(|bytes| bytes == b"victim").unwrap();
    log[at] ^= 1;
    fs::write(store.join("db"), log).unwrap();
    assert_says(prentice(&store, &["check"]), false, "`prentice salvage`");
    let salvage = |target: &Path| prentice(&store, &["salvage", target.to_str().unwrap()]);
    assert_says(salvage(&store.join("inside")), false, "store");
    let said = salvage(&rescued);
    assert_says(said.clone(), true, "Commit 2 is damaged, and is lost with the 1 commit after it.");
    assert_says(said, true, "firm(w).");
    assert_says(salvage(&rescued), false, "exists already");
    assert_eq!(open(&rescued).column("?- firm(?f).", "f"), ["u"]);
}

#[cfg(unix)]
#[test]
fn a_read_only_store_is_queried_and_checked_but_not_changed() {
    let (new, temporary) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    assert_says(prentice(new.path(), &["run", "-e", "firm(u).", "-e", "firm(v)."]), true, "");
    for (store, question, answer) in [(new, "at 1 ?- not firm(v).", "yes"), (old_store(), "history.", "forget R1.")] {
        let chmod = |mode| Command::new("chmod").args(["-R", mode]).arg(store.path()).status().unwrap();
        chmod("a-w");
        let before = files(store.path());
        assert_says(prentice(store.path(), &["run", "-e", question]), true, answer);
        assert_says(prentice(store.path(), &["run", "-e", "shop(w)."]), false, "the store is read-only");
        let mut check = Command::new(PROGRAM);
        let checked = check.arg("--db").arg(store.path()).arg("check").env("TMPDIR", temporary.path().join("none"));
        assert!(String::from_utf8(checked.output().unwrap().stdout).unwrap().contains("The store is whole"));
        assert!(files(store.path()) == before);
        chmod("u+w");
    }
}

#[test]
fn a_second_process_is_told_that_the_store_is_in_use() {
    let dir = tempfile::tempdir().unwrap();
    let _first = open(dir.path());
    assert_says(prentice(dir.path(), &["run", "-e", "firm(u)."]), false, "in use by another process");
}

/// A limit on the size of files stands in for a full disk: a write fails halfway in the same way.
#[cfg(unix)]
#[test]
fn a_commit_that_finds_no_room_changes_nothing() {
    let dir = tempfile::tempdir().unwrap();
    let [store, large, input] = ["store", "large.kb", "input"].map(|name| dir.path().join(name));
    let words = "word ".repeat(10_000);
    fs::write(&large, String::from_iter((0..100).map(|row| format!("note({row}, \"{row}{words}\").\n")))).unwrap();
    fs::write(&input, format!("firm(u).\nload {large:?}.\n?- firm(?f).\n?- note(?n, _).\n")).unwrap();
    let mut limited = Command::new("sh");
    // 2 MB, or 4 where the shell counts in KiB.
    limited.args(["-c", r#"trap "" XFSZ; ulimit -f 4096; exec "$0" --format json --db "$1""#, PROGRAM]).arg(&store);
    let output = String::from_utf8(limited.stdin(fs::File::open(input).unwrap()).output().unwrap().stdout).unwrap();
    let answers: Vec<serde_json::Value> = output.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(answers[1]["error"]["message"].as_str().unwrap().contains("no room on the disk"), "{output}");
    assert_eq!((&answers[2]["rows"][0]["f"], &answers[3]["ok"]), (&"u".into(), &false.into()));

    let mut base = open(&store);
    assert_eq!(base.column("history.", "what"), ["firm(u)."]);
    base.run(&format!("load {large:?}."));
    assert_eq!(base.column("?- note(?n, _).", "n").len(), 100);
}

fn old_store() -> tempfile::TempDir {
    copy_of(&folder().join("format-1-learned"))
}

fn format_of(store: &Path) -> u8 {
    fs::read(store.join("head")).unwrap()[8]
}

#[test]
fn a_kill_during_an_upgrade_leaves_a_whole_store_and_no_copy() {
    const KILLS: u32 = 30;
    let read = ["run", "-e", "history.", "-e", "rules.", "-e", "cases."];
    let (whole, temporary) = (old_store(), tempfile::tempdir().unwrap());
    let start = std::time::Instant::now();
    assert_says(prentice(whole.path(), &["run", "-e", "history top 1."]), true, "Upgraded the store to format 2");
    let (duration, expected) = (start.elapsed(), prentice(whole.path(), &read));
    assert!(expected.stderr.is_empty(), "the upgrade is reported once");
    for kill in 0..KILLS {
        let store = old_store();
        // The second kill meets the checks that follow a crash.
        for share in [kill, KILLS - kill] {
            let mut command = Command::new(PROGRAM);
            command.arg("--db").arg(store.path()).env("TMPDIR", temporary.path());
            let mut child = command.stdin(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
            std::thread::sleep(duration * share / KILLS);
            child.kill().unwrap();
            child.wait().unwrap();
        }
        assert!(prentice(store.path(), &read).stdout == expected.stdout, "kill {kill}");
        assert!(["compacting", "db.next"].iter().all(|name| !store.path().join(name).exists()));
        assert_eq!(fs::read_dir(temporary.path()).unwrap().count(), 0);
    }
}

#[cfg(unix)]
#[test]
fn an_upgrade_that_finds_no_room_leaves_the_old_store() {
    let store = old_store();
    for blocks in [1, 20, 60] {
        let mut limited = Command::new("sh");
        let script = format!(r#"trap "" XFSZ; ulimit -f {blocks}; exec "$0" --db "$1" run -e history"#);
        limited.args(["-c", &script, PROGRAM]).arg(store.path());
        assert_says(limited.output().unwrap(), false, "no room on the disk");
        assert!(format_of(store.path()) == 1 && !store.path().join("compacting").exists());
    }
    assert_says(prentice(store.path(), &["run", "-e", "history."]), true, "forget R1.");
    assert_eq!(format_of(store.path()), 2);
}

#[test]
fn a_damaged_store_of_format_1_is_refused_and_not_upgraded() {
    let store = old_store();
    let mut log = fs::read(store.path().join("db")).unwrap();
    log.truncate(log.len() / 2);
    fs::write(store.path().join("db"), log).unwrap();
    let before = files(store.path());
    assert_says(prentice(store.path(), &["check"]), false, "is damaged");
    assert!(files(store.path()) == before && !store.path().join("compacting").exists());
}

#[test]
fn check_fails_for_a_case_that_needs_review() {
    let dir = tempfile::tempdir().unwrap();
    let [store, edit] = ["store", "edit.kb"].map(|name| dir.path().join(name));
    assert_says(prentice(&store, &["check"]), false, "there is no store");
    assert!(!store.exists());
    open(&store).run(
        r#"task test(?x) "Test {?x}". solution passes(?x) "{?x} passes". runs(u, a). runs(v, b).
        firm(u). firm(v). site(a). site(b).
        teach test(a) => passes(a) because runs(u, a). reject test(b) => passes(b)."#,
    );
    assert_says(prentice(&store, &["check"]), true, "2 as judged, with 1 exception");
    assert_says(prentice(&store, &["check", "--strict"]), false, "the verdict overrides R1");
    fs::write(&edit, "retract runs(u, a).").unwrap();
    assert_says(prentice(&store, &["check", edit.to_str().unwrap()]), false, "contradicted");
    assert_says(prentice(&store, &["check"]), true, "with 1 commit");
    open(&store).run("retract runs(v, b).");
    assert_says(prentice(&store, &["check"]), false, "stale");
}

#[test]
fn check_fails_while_a_test_does() {
    let folder = tempfile::tempdir().unwrap();
    let (store, law) = (folder.path().join("store"), folder.path().join("law.kb"));
    let text =
        "parameter limit = 16000. rich(?p) :- savings(?p, ?s), ?s > limit(2025-01-01). poor(?p) :- savings(?p, 0).
        expect not rich(t) given savings(t, 16000).";
    std::fs::write(&law, text).unwrap();
    assert_says(prentice(&store, &["run", law.to_str().unwrap()]), true, "");
    assert_says(prentice(&store, &["check"]), true, "No test or case reaches `poor(?p)");
    std::fs::write(&law, text.replacen("16000", "1600", 1)).unwrap();
    assert_says(prentice(&store, &["check", law.to_str().unwrap()]), false, "limit is 1600 on 2025-01-01");
    assert_says(prentice(&store, &["check"]), true, "1 passed, 0 failed");
}
