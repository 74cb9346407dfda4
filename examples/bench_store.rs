//! The store's speed and size: `cargo run --release --example bench_store [COMMITS]`.

use std::error::Error;
use std::io::Write;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use prentice::model::{Change, Commit, Direction, FactBatch, Predicate, Scenario, Source, Stamp, Value};
use prentice::store::Store;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    let commits: u64 = std::env::args().nth(1).map_or(Ok(100_000), |count| count.parse())?;
    // Not the system's temporary directory, which may be in memory.
    let dir = tempfile::tempdir_in(".")?;
    let [million, large, small, plain] = ["million", "large", "small", "plain"].map(|name| dir.path().join(name));

    let (store, load) = (Store::open(&million)?.0, commit(1, 0..1_000_000));
    let writing = seconds(|| Ok(store.append(load)?))?;
    drop(store);
    println!("a million facts: write {writing:.2} s, open {:.2} s, {:.1} MB", opening(&million)?, megabytes(&million)?);

    Store::open(&large)?.0.append(commit(1, 0..commits))?;
    let (store, mut plain) = (Store::open(&small)?.0, std::fs::File::create(plain)?);
    let (mut committing, mut syncing, mut samples) = (0.0, 0.0, 0.0);
    for number in 1..=commits {
        committing += seconds(|| {
            store.append(commit(number, number - 1..number))?;
            if store.wants_checkpoint() {
                store.checkpoint(vec![facts(0..number)])?;
            }
            Ok(())
        })?;
        if number % 20 == 1 {
            syncing += seconds(|| Ok(plain.write_all(&[1; 128]).and_then(|()| plain.sync_data())?))?;
            samples += 1.0;
        }
    }
    drop(store);
    let (each, floor) = (committing / commits as f64, syncing / samples);
    println!("a small commit: {:.2} ms, {:.1}x an append and sync to a plain file", each * 1e3, each / floor);
    let (many, one) = (opening(&small)?, opening(&large)?);
    println!("{commits} commits: open {:.0} ms, {:.1} MB", many * 1e3, megabytes(&small)?);
    println!("one commit of the same facts: open {:.0} ms, {:.1} MB", one * 1e3, megabytes(&large)?);
    println!("opening the long history: {:.1}x", many / one);
    Ok(())
}

fn facts(rows: Range<u64>) -> Change {
    let mut batch = FactBatch::new(Scenario::SHARED, Source::TYPED, Predicate::feature(Value::name("runs")));
    for row in rows {
        batch.push(&[Value::name(&format!("firm_{}", row / 4)), Value::name(&format!("site_{}", row / 3))], 0);
    }
    Change::Facts(Direction::Add, Arc::new(batch))
}

fn commit(number: u64, rows: Range<u64>) -> Commit {
    let summary = format!("runs(firm_{}, site_{}).", rows.start / 4, rows.start / 3);
    let stamp = Stamp { seconds: 1_700_000_000 + number as i64, author: "ann".into() };
    Commit { number, stamp, summary, undoes: None, changes: vec![facts(rows)] }
}

/// The median of five.
fn opening(path: &Path) -> Result<f64> {
    let mut times = Vec::new();
    for _ in 0..5 {
        let start = Instant::now();
        let _opened = Store::open(path)?;
        times.push(start.elapsed().as_secs_f64());
    }
    times.sort_by(f64::total_cmp);
    Ok(times[2])
}

fn seconds(work: impl FnOnce() -> Result<()>) -> Result<f64> {
    let start = Instant::now();
    work()?;
    Ok(start.elapsed().as_secs_f64())
}

fn megabytes(path: &Path) -> Result<f64> {
    let bytes: Result<u64> = path.read_dir()?.map(|entry| Ok(entry?.metadata()?.len())).sum();
    Ok(bytes? as f64 / 1e6)
}
