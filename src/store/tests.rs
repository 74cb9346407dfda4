use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use super::log::{Key, Log, Records};
use super::*;
use crate::model::{Declaration, FactBatch, Origin, Predicate, Scenario, Source, Value};

fn facts(direction: Direction, rows: std::ops::Range<i64>) -> Change {
    let mut batch = FactBatch::new(Scenario::SHARED, Source::file("a.kb"), Predicate::feature(Value::name("size")));
    for row in rows {
        batch.push(&[Value::name(&format!("firm_{row}")), Value::integer(row % 7)], (row * 7919 % 1000) as u32);
    }
    Change::Facts(direction, Arc::new(batch))
}

fn commit(number: u64, changes: Vec<Change>) -> Commit {
    let stamp = Stamp { seconds: 1_700_000_000 + number as i64, author: "ann".into() };
    Commit { number, stamp, summary: format!("statement {number}"), undoes: None, changes }
}

/// A small commit, one of many chunks, and one with a summary longer than a chunk.
fn sample() -> Vec<Commit> {
    let concept = Change::Declaration(Direction::Add, Declaration::Concept(Value::name("firm")), Origin::TYPED);
    let undo = commit(3, vec![facts(Direction::Remove, 0..1)]);
    vec![
        commit(1, vec![concept, facts(Direction::Add, 0..1)]),
        commit(2, vec![facts(Direction::Add, 1..2000)]),
        Commit { summary: "long ".repeat(2000), undoes: Some(1), ..undo },
    ]
}

fn changes_of(commits: &[Commit]) -> Vec<Change> {
    commits.iter().flat_map(|commit| commit.changes.clone()).collect()
}

fn filled(store: Store) -> Store {
    sample().into_iter().for_each(|commit| store.append(commit).unwrap());
    store
}

fn closed_sample() -> tempfile::TempDir {
    let dir = tempfile::tempdir().unwrap();
    filled(Store::open(dir.path()).unwrap().0);
    dir
}

fn files(path: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_file());
    paths.map(|path| (path.file_name().unwrap().into(), fs::read(path).unwrap())).collect()
}

fn directory_of(files: &BTreeMap<PathBuf, Vec<u8>>) -> tempfile::TempDir {
    let dir = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, bytes)| fs::write(dir.path().join(name), bytes).unwrap());
    dir
}

#[track_caller]
fn assert_refused_untouched(path: &Path, cause: &str) {
    let before = files(path);
    let error = Store::open(path).err().expect("a refusal");
    assert!(error.message().contains(cause), "{error}");
    assert!(files(path) == before, "the store was changed");
}

#[test]
fn memory_disk_and_their_backups_keep_the_same_history() {
    let dir = tempfile::tempdir().unwrap();
    let on_disk = Store::open(&dir.path().join("new/db")).unwrap().0;
    for (name, store) in [("a", filled(Store::in_memory())), ("b", filled(on_disk))] {
        store.backup(&dir.path().join(name)).unwrap();
        assert!(store.backup(&dir.path().join(name)).unwrap_err().message().contains("exists already"));
        let (copy, changes) = Store::open(&dir.path().join(name)).unwrap();
        assert_eq!(changes, changes_of(&sample()));
        for store in [store, copy] {
            store.verify().unwrap();
            sample().iter().for_each(|commit| assert_eq!(*store.commit(commit.number).unwrap(), *commit));
            let listed = store.entries().map(|entry| entry.map(|e| (e.number, e.undoes, e.added, e.removed)).unwrap());
            assert_eq!(listed.collect::<Vec<_>>(), [(3, Some(1), 0, 1), (2, None, 1999, 0), (1, None, 2, 0)]);
            assert!(store.commit(0).is_err() && store.commit(4).is_err());
            assert!(store.append(commit(5, Vec::new())).is_err());
        }
    }
}

#[test]
fn opening_starts_from_the_last_checkpoint_and_keeps_the_history() {
    let dir = closed_sample();
    for number in [4, 5] {
        let (store, _) = Store::open(dir.path()).unwrap();
        let state = facts(Direction::Add, 0..number as i64 * 5000);
        let later = commit(number, vec![facts(Direction::Remove, 3..4)]);
        store.checkpoint(vec![state.clone()]).unwrap();
        store.append(later.clone()).unwrap();
        drop(store);
        let (store, changes) = Store::open(dir.path()).unwrap();
        assert!(changes == [state, later.changes[0].clone()]);
        assert_eq!((store.last_number(), &*store.commit(2).unwrap()), (number, &sample()[1]));
    }
    assert_eq!(fs::read_dir(dir.path().join("blobs")).unwrap().count(), 0, "sled would not sync a blob");
    assert_eq!(Log::open(dir.path()).unwrap().read_record(Key::Checkpoint(3)).unwrap(), None);
}

#[test]
fn a_crash_at_any_stage_of_compacting_loses_nothing() {
    let dir = closed_sample();
    Log::open(dir.path()).unwrap().compact().unwrap();
    let copied = files(dir.path());
    let without = |prefix: &str| {
        let mut files = copied.clone();
        files.retain(|name, _| !name.to_string_lossy().starts_with(prefix));
        assert!(files.len() < copied.len());
        files
    };
    for stage in [without("db.next"), copied.clone(), without("snap.")] {
        let crashed = directory_of(&stage);
        assert!(Store::open(crashed.path()).unwrap().1 == changes_of(&sample()));
        assert!(!crashed.path().join("db.next").exists());
    }
}

#[test]
fn a_crash_at_any_stage_of_rewriting_leaves_the_old_history_or_the_new() {
    let dir = closed_sample();
    let (old, store) = (files(dir.path()), Store::open(dir.path()).unwrap().0);
    let new =
        [sample().remove(0), commit(2, vec![facts(Direction::Add, 1..2)]), sample().remove(2), commit(4, Vec::new())];
    store.rewrite(vec![new[1].clone()], new[3].clone(), &[]).unwrap();
    let log = fs::read(dir.path().join("db")).unwrap();
    for (name, commits) in [("compacting/db", &sample()[..]), ("db.next", &new)] {
        let crashed = directory_of(&old);
        fs::create_dir(crashed.path().join("compacting")).unwrap();
        fs::write(crashed.path().join(name), &log).unwrap();
        let (store, changes) = Store::open(crashed.path()).unwrap();
        assert!(changes == changes_of(commits) && store.last_number() == commits.len() as u64, "{name}");
        let has_old = |bytes: &Vec<u8>| bytes.windows(9).any(|word| word == b"firm_1500");
        assert_eq!(files(crashed.path()).values().any(has_old), commits.len() == 3, "{name}");
    }
}

#[test]
fn checkpoints_are_due_in_proportion_to_the_state() {
    let commits_until_due = |loaded| {
        let mut replay = replay::Replay::default();
        replay.add_commit(&[facts(Direction::Add, 0..loaded)]);
        let small = [facts(Direction::Add, 0..1)];
        std::iter::repeat_with(|| {
            replay.add_commit(&small);
            replay.wants_checkpoint()
        })
        .position(|due| due)
        .unwrap()
    };
    assert!((100..500).contains(&commits_until_due(0)));
    assert!((1000..2000).contains(&commits_until_due(100_000)));
}

#[test]
fn a_damaged_store_is_refused_untouched_or_opens_whole() {
    let dir = tempfile::tempdir().unwrap();
    let store = filled(Store::open(dir.path()).unwrap().0);
    let crashed = files(dir.path());
    drop(store);
    let closed = files(dir.path());
    drop(Store::open(dir.path()).unwrap());
    let indexed = files(dir.path());
    let (mut rng, mut refused) = (fastrand::Rng::with_seed(1), 0);
    for round in 0..36 {
        let mut damaged = [&crashed, &closed, &indexed][round % 3].clone();
        damaged.remove(Path::new("reserve"));
        let any = rng.choice(damaged.keys().cloned().collect::<Vec<_>>()).unwrap();
        let name = if rng.bool() { any } else { "db".into() };
        let bytes = damaged.get_mut(&name).unwrap();
        let at = rng.usize(..bytes.len().min(crashed[Path::new("db")].len()));
        match rng.u8(..6) {
            0 => drop(damaged.remove(&name)),
            1 => bytes.truncate(at),
            _ => bytes[at] ^= 1 << rng.u8(..8),
        }
        let dir = directory_of(&damaged);
        match Store::open(dir.path()) {
            Ok((_, changes)) => assert!(changes == changes_of(&sample()), "{name:?} at {at}"),
            Err(error) => {
                assert!(error.message().contains("damaged") || error.message().contains("format"), "{error}");
                assert!(files(dir.path()) == damaged, "{name:?} at {at}: {error}");
                refused += 1;
            }
        }
    }
    assert!(refused > 18, "only {refused} were refused");
}

#[test]
fn a_commit_cut_short_by_a_crash_is_not_there_at_all() {
    let dir = tempfile::tempdir().unwrap();
    let (store, _) = Store::open(dir.path()).unwrap();
    store.append(sample().remove(0)).unwrap();
    let before = files(dir.path());
    store.append(sample().remove(1)).unwrap();
    let log = &files(dir.path())[Path::new("db")];
    for cut in (before[Path::new("db")].len()..log.len()).step_by(2500).chain([log.len() - 1]) {
        let crashed = directory_of(&before);
        fs::write(crashed.path().join("db"), &log[..cut]).unwrap();
        fs::write(crashed.path().join("snap.00000000000000FF.generating"), "").unwrap();
        let (store, changes) = Store::open(crashed.path()).unwrap();
        assert_eq!(changes, sample()[0].changes);
        store.append(commit(2, Vec::new())).unwrap();
        store.verify().unwrap();
    }
}

#[test]
fn a_newer_format_and_a_foreign_directory_are_refused_untouched() {
    let dir = closed_sample();
    fs::write(dir.path().join("head"), b"Prentice\x09\x00 and whatever follows").unwrap();
    assert_refused_untouched(dir.path(), "format 9, from a newer Prentice");
    for name in ["notes.txt", "head", ".gitignore"] {
        assert_refused_untouched(
            directory_of(&[(name.into(), b"mine".to_vec())].into()).path(),
            "not a Prentice store",
        );
    }
}

#[test]
fn a_crash_at_any_stage_of_upgrading_leaves_one_whole_store() {
    let old = files(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stores/format-1-learned"));
    let upgraded = directory_of(&old);
    let whole = Store::open(upgraded.path()).unwrap().0;
    let history = |store: &Store| Vec::from_iter((1..=store.last_number()).map(|number| store.commit(number).unwrap()));
    let expected = history(&whole);
    let backup = tempfile::tempdir().unwrap();
    whole.backup(backup.path()).unwrap();
    let read = |folder: &Path, name| fs::read(folder.join(name)).unwrap();
    let (old_head, head, log) =
        (old[Path::new("head")].clone(), read(upgraded.path(), "head"), read(backup.path(), "db"));
    let stages = [
        (&old_head, "compacting/db", &log[..log.len() / 2]),
        (&old_head, "compacting/db.upgraded", &log),
        (&head, "compacting/db.upgraded", &log),
        (&head, "db.next", &log),
        (&head, "db", &log),
    ];
    for (head, name, log) in stages {
        let crashed = directory_of(&old);
        fs::create_dir(crashed.path().join("compacting")).unwrap();
        fs::write(crashed.path().join("head"), head).unwrap();
        fs::write(crashed.path().join(name), log).unwrap();
        let store = Store::open(crashed.path()).unwrap().0;
        assert!(history(&store) == expected, "{name}");
        assert_eq!(store.last_upgraded_number().unwrap(), store.last_number());
        assert!(["compacting", "db.next"].iter().all(|name| !crashed.path().join(name).exists()));
    }
}

/// A history that makes sled split, merge and rewrite pages, and reuse segments.
fn long_history(rng: &mut fastrand::Rng) -> (tempfile::TempDir, Vec<Commit>) {
    let (dir, mut commits) = (tempfile::tempdir().unwrap(), Vec::new());
    for _ in 0..3 {
        let store = Store::open(dir.path()).unwrap().0;
        for _ in 0..40 {
            let rows = if rng.u8(..10) == 0 { rng.i64(0..6000) } else { 1 };
            commits.push(commit(store.last_number() + 1, vec![facts(Direction::Add, 0..rows)]));
            store.append(commits[commits.len() - 1].clone()).unwrap();
            if rng.u8(..15) == 0 {
                store.checkpoint(vec![facts(Direction::Add, 0..9000)]).unwrap();
            }
        }
    }
    (dir, commits)
}

fn salvaged(damaged: &Path) -> (Salvage, Vec<Commit>) {
    let (before, target) = (files(damaged), tempfile::tempdir().unwrap());
    let salvage = Store::salvage(damaged, target.path()).unwrap();
    assert!(files(damaged) == before, "the store was changed");
    let store = Store::open(target.path()).unwrap().0;
    (salvage, (1..=store.last_number()).map(|number| Commit::clone(&store.commit(number).unwrap())).collect())
}

#[test]
fn salvage_rescues_a_start_of_the_history_and_accounts_for_the_rest() {
    let mut rng = fastrand::Rng::with_seed(1);
    let (dir, commits) = long_history(&mut rng);
    let whole = files(dir.path());
    assert!(salvaged(dir.path()).1 == commits);
    for round in 0..8 {
        let mut damaged = whole.clone();
        let log = damaged.get_mut(Path::new("db")).unwrap();
        let at = rng.usize(..log.len());
        match round {
            0 => log.truncate(at),
            1 => log[0] ^= 1,
            _ => log[at..].iter_mut().take(1 << (2 * round)).for_each(|byte| *byte ^= 1),
        }
        let (salvage, rescued) = salvaged(directory_of(&damaged).path());
        assert!(commits.starts_with(&rescued) && rescued.len() + salvage.lost.len() == commits.len(), "{round}");
        assert!(round != 1 || salvage.lost.is_empty(), "a segment's header holds no data");
    }
}

#[test]
fn salvage_stops_just_before_the_damaged_commit() {
    let (dir, commits) = long_history(&mut fastrand::Rng::with_seed(2));
    for number in [1, 57, 120] {
        let mut damaged = files(dir.path());
        let summary = format!("statement {number}");
        let wanted = [&[summary.len() as u8], summary.as_bytes()].concat();
        let log = damaged.get_mut(Path::new("db")).unwrap();
        let copies = Vec::from_iter(
            log.windows(wanted.len()).zip(0..).filter(|(bytes, _)| *bytes == wanted).map(|found| found.1),
        );
        copies.into_iter().for_each(|at: usize| log[at + 1] ^= 1);
        let (salvage, rescued) = salvaged(directory_of(&damaged).path());
        assert!(rescued == commits[..number - 1], "{number}: {}", rescued.len());
        assert_eq!(salvage.lost[0], (number as u64, None));
        assert_eq!(salvage.lost.last().unwrap().1, (number < 120).then(|| Entry::of(&commits[119])));
    }
}

#[test]
fn salvage_needs_only_the_log_of_either_format() {
    let old = files(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stores/format-1-learned"));
    for mut files in [files(closed_sample().path()), old] {
        let whole = directory_of(&files);
        let store = Store::open(whole.path()).unwrap().0;
        let history =
            Vec::from_iter((1..=store.last_number()).map(|number| Commit::clone(&store.commit(number).unwrap())));
        files.get_mut(Path::new("head")).unwrap()[8] ^= 4;
        assert!(salvaged(directory_of(&files).path()).1 == history);
        files.retain(|name, _| name == Path::new("db"));
        let (salvage, rescued) = salvaged(directory_of(&files).path());
        assert!(rescued == history && salvage.lost.is_empty() && !salvage.is_count_known);
    }
}

#[test]
fn a_store_in_use_is_refused() {
    let dir = tempfile::tempdir().unwrap();
    let _first = Store::open(dir.path()).unwrap();
    assert_refused_untouched(dir.path(), "in use by another process");
}

#[cfg(unix)]
#[test]
fn a_store_is_private() {
    use std::os::unix::fs::MetadataExt;
    let dir = closed_sample();
    for path in fs::read_dir(dir.path()).unwrap().map(|entry| entry.unwrap().path()).chain([dir.path().into()]) {
        assert_eq!(path.metadata().unwrap().mode() & 0o077, 0, "{path:?}");
    }
}
