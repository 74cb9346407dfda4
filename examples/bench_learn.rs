//! How long `learn`, `decide` and `ask` take: `cargo run --release --example bench_learn`.
//!
//! The tables are generated. `policy` follows a short list of rules, with 2% wrong labels and a few
//! blanks; `scores` is a noisy weighted sum of 20 numbers, which no short list describes.

use std::error::Error;
use std::fmt::Write;
use std::time::Instant;

use fastrand::Rng;
use prentice::kb::{KnowledgeBase, Session};

type Result<T> = std::result::Result<T, Box<dyn Error>>;
/// The cells of one row, and its outcome.
type Generator = fn(&mut Rng) -> (Vec<String>, bool);

const RUNS: usize = 3;

fn main() -> Result<()> {
    for (name, generator) in [("policy", policy as Generator), ("scores", scores)] {
        for (labels, undecided) in [(200, 800), (10_000, 20_000)] {
            let mut times = [const { Vec::new() }; 5];
            for run in 0..RUNS {
                let (mut session, import) = base(generator, labels, undecided, run as u64)?;
                times[0].push(import);
                let one = format!("decide outcome for r{labels}.");
                let statements = ["learn outcome.", "decide outcome for row.", "ask outcome for row.", &one];
                for (times, statement) in times[1..].iter_mut().zip(statements) {
                    times.push(milliseconds(&mut session, statement)?);
                }
            }
            let [import, learn, decide, ask, one] = times.map(median);
            println!(
                "{name}, {labels} labels and {undecided} undecided: import {import:.0} ms; learn {learn:.0} ms ({:.1}x), \
                 decide {decide:.0} ms ({:.1}x), ask {ask:.0} ms; deciding one object {one:.1} ms",
                learn / import,
                decide / import
            );
        }
    }
    Ok(())
}

/// A session with the table imported, and how long that took.
fn base(generator: Generator, labels: usize, undecided: usize, seed: u64) -> Result<(Session, f64)> {
    let mut rng = Rng::with_seed(seed);
    let headers: Vec<String> = (0..generator(&mut rng).0.len()).map(|column| format!("c{column}")).collect();
    let mut text = format!("id,{},outcome\n", headers.join(","));
    for row in 0..labels + undecided {
        let (cells, is_granted) = generator(&mut rng);
        let outcome = if is_granted { "granted" } else { "refused" };
        writeln!(text, "r{row},{},{}", cells.join(","), if row < labels { outcome } else { "" })?;
    }
    let file = tempfile::Builder::new().suffix(".csv").tempfile()?;
    std::fs::write(&file, text)?;
    let mut session = KnowledgeBase::in_memory().session("bench");
    let import = milliseconds(&mut session, &format!("import {:?} as row key id.", file.path()))?;
    Ok((session, import))
}

fn policy(rng: &mut Rng) -> (Vec<String>, bool) {
    let (income, savings, children) = (rng.u32(4_000..60_000), rng.u32(..30_000), rng.u32(..4));
    let is_disabled = rng.u8(..5) == 0;
    let is_granted = savings <= 24_000 && (is_disabled || income <= 22_000 || children >= 2 && income <= 38_000);
    let numbers = [income, savings, children, rng.u32(18..90), rng.u32(200..1_500)].map(|number| number.to_string());
    let names = [
        if is_disabled { "yes" } else { "no" },
        ["north", "east", "south", "west"][rng.usize(..4)],
        ["owner", "tenant", "lodger"][rng.usize(..3)],
    ];
    let cells = numbers.into_iter().chain(names.map(str::to_owned));
    let cells = cells.map(|cell| if rng.u8(..200) == 0 { String::new() } else { cell }).collect();
    (cells, is_granted ^ (rng.u8(..50) == 0))
}

fn scores(rng: &mut Rng) -> (Vec<String>, bool) {
    let numbers: Vec<i32> = (0..20).map(|_| rng.i32(-500..=500)).collect();
    let sum: f64 = numbers.iter().zip(1..).map(|(&number, rank)| f64::from(number) / f64::from(rank)).sum();
    (numbers.iter().map(i32::to_string).collect(), sum > f64::from(rng.i32(-300..=300)))
}

fn milliseconds(session: &mut Session, statement: &str) -> Result<f64> {
    let start = Instant::now();
    session.run(statement)?;
    Ok(start.elapsed().as_secs_f64() * 1e3)
}

fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}
