//! How the import of a table scales: `cargo run --release --example bench_import`.

use std::error::Error;
use std::fs::File;
use std::path::Path;

use prentice::exchange::{TableFormat, write_table};
use prentice::kb::KnowledgeBase;
use prentice::model::{Cell, Table};
use rust_decimal::Decimal;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const COLUMNS: [&str; 10] = ["id", "town", "tier", "zip", "age", "income", "debt", "rate", "born", "outcome"];
const RUNS: usize = 3;

fn main() -> Result<()> {
    let dir = tempfile::tempdir()?;
    for extension in ["csv", "jsonl", "xlsx"] {
        let (mut tenth, mut whole, mut again, mut peer) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let path = dir.path().join(format!("cases.{extension}"));
        for run in 0..RUNS {
            write(&path, 10_000, &format!("{extension}{run}a"))?;
            tenth.push(import(&path)?.0);
            write(&path, 100_000, &format!("{extension}{run}b"))?;
            let (first, second) = import(&path)?;
            whole.push(first);
            again.push(second);
            if extension == "csv" {
                peer.push(seconds(|| load_into_sqlite(&path))?);
            }
        }
        let (tenth, whole) = (median(tenth), median(whole));
        print!(
            "{extension}: a million cells {whole:.2} s, {:.1}x a tenth of it; sent again {:.2} s",
            whole / tenth,
            median(again)
        );
        println!("{}", if peer.is_empty() { String::new() } else { format!("; {:.1}x SQLite", whole / median(peer)) });
    }
    Ok(())
}

/// Keys start with `tag`, so that no run finds its names interned by an earlier one.
fn write(path: &Path, rows: usize, tag: &str) -> Result<()> {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut table = Table::new(&COLUMNS);
    for row in 0..rows {
        table.push([
            Cell::Text(format!("{tag}_{row}")),
            Cell::Text(format!("town {}", rng.u32(..2000))),
            Cell::text(["gold", "silver", "bronze"][rng.usize(..3)]),
            Cell::Text(format!("{:05}", rng.u32(..20_000))),
            rng.usize(18..90).into(),
            Cell::Number(Decimal::new(rng.i64(0..20_000_000), 2)),
            rng.usize(..50_000).into(),
            Cell::Number(Decimal::new(rng.i64(0..10_000), 4)),
            Cell::Date(jiff::civil::date(rng.i16(1940..2005), rng.i8(1..=12), rng.i8(1..=28))),
            Cell::text(["grant", "refuse"][rng.usize(..2)]),
        ]);
    }
    let format = TableFormat::of_path(&path.to_string_lossy()).ok_or("no format")?;
    Ok(write_table(&table, format, File::create(path)?)?)
}

/// The times of the first import and of a second one.
fn import(path: &Path) -> Result<(f64, f64)> {
    let mut session = KnowledgeBase::in_memory().session("bench");
    let statement = format!("import {:?} as applicant key id.", path.to_string_lossy());
    let mut run = || seconds(|| Ok(session.run(&statement).map(drop)?));
    Ok((run()?, run()?))
}

fn load_into_sqlite(path: &Path) -> Result<()> {
    let mut db = rusqlite::Connection::open_in_memory()?;
    db.execute(&format!("CREATE TABLE cases (id TEXT PRIMARY KEY, {} NUMERIC)", COLUMNS[1..].join(" NUMERIC, ")), [])?;
    let transaction = db.transaction()?;
    let mut insert = transaction.prepare(&format!("INSERT INTO cases VALUES ({})", ["?"; COLUMNS.len()].join(", ")))?;
    for record in csv::Reader::from_path(path)?.records() {
        insert.execute(rusqlite::params_from_iter(&record?))?;
    }
    drop(insert);
    Ok(transaction.commit()?)
}

/// This thread's CPU time, as Linux counts it. An import uses one thread.
fn seconds(work: impl FnOnce() -> Result<()>) -> Result<f64> {
    let now = || -> Result<f64> {
        let counts = std::fs::read_to_string("/proc/thread-self/schedstat")?;
        Ok(counts.split(' ').next().unwrap_or_default().parse::<f64>()? / 1e9)
    };
    let start = now()?;
    work()?;
    Ok(now()? - start)
}

fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}
