//! How much of a missing column do 60 answers win back?
//!
//! ```sh
//! cargo run --release --example hidden_column -- OUTCOME_COLUMN TABLE.csv [MORE.csv …]
//! ```
//!
//! Each table has a header, and a past decision in each row. Without arguments, the heating grant's table is used.
//!
//! The table is shuffled, 300 rows become past decisions, and up to 500 others are kept as the test. The column that the
//! rules need most is taken out of the past decisions. A simulated expert who knows it then answers what `discover`
//! asks. For comparison, the column is also filled in for 60 random rows. The test rows always have the column.

use std::collections::HashMap;
use std::error::Error;

use prentice::{ImportSettings, KnowledgeBase, LearnSettings, Session, Value};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const PAST: usize = 300;
const MOST_TESTS: usize = 500;
const ANSWERS: usize = 60;
const SHUFFLES: u64 = 3;
/// A shuffle counts only if its rules lose this much accuracy, by their own estimate, without some column.
const DECISIVE: f64 = 0.04;

fn main() -> Result<()> {
    let mut arguments = Vec::from_iter(std::env::args().skip(1));
    if arguments.is_empty() {
        arguments = vec!["outcome".into(), "kb/eligibility/last-year.csv".into()];
    }
    let (outcome, paths) = arguments.split_first().filter(|(_, paths)| !paths.is_empty()).ok_or("name a table too")?;
    println!("{:32} {:>8} {:>8} {:>8} {:>8}", "hidden column", "without", "random", "asked", "with");
    let (mut sums, mut count) = ([0.0; 4], 0.0);
    for path in paths {
        for seed in 0..SHUFFLES {
            let table = Table::shuffled(path, outcome, seed).map_err(|error| format!("{path}: {error}"))?;
            let Some(hidden) = table.decisive_column()? else { continue };
            let accuracies @ [without, random, asked, with] = table.accuracies(hidden)?;
            println!("{:32.32} {without:8.3} {random:8.3} {asked:8.3} {with:8.3}", table.header[hidden]);
            sums.iter_mut().zip(accuracies).for_each(|(sum, accuracy)| *sum += accuracy);
            count += 1.0;
        }
    }
    let [without, random, asked, with] = sums.map(|sum| sum / f64::max(count, 1.0));
    println!("{:32} {without:8.3} {random:8.3} {asked:8.3} {with:8.3}", "mean");
    if with - without < DECISIVE / 2.0 {
        return Err("on the test rows, the rules are about as accurate without any one column".into());
    }
    let share = |accuracy: f64| 100.0 * (accuracy - without) / (with - without);
    println!("{ANSWERS} answers to `discover` win back {:.0}% of the lost accuracy.", share(asked));
    println!("{ANSWERS} random rows filled in win back {:.0}%.", share(random));
    Ok(())
}

struct Table {
    header: Vec<String>,
    /// The past decisions, and then the test.
    rows: Vec<Vec<String>>,
    past: usize,
    outcome: usize,
}

impl Table {
    fn shuffled(path: &str, outcome: &str, seed: u64) -> Result<Table> {
        let mut reader = csv::Reader::from_path(path)?;
        let header = Vec::from_iter(reader.headers()?.iter().map(str::to_owned));
        let outcome = header.iter().position(|name| name == outcome).ok_or(format!("no column is named {outcome}"))?;
        let mut rows: Vec<Vec<String>> = reader.deserialize().collect::<csv::Result<_>>()?;
        rows.retain(|row| !row[outcome].is_empty());
        fastrand::Rng::with_seed(seed).shuffle(&mut rows);
        rows.truncate(PAST + MOST_TESTS);
        Ok(Table { past: PAST.min(rows.len() * 3 / 4), header, rows, outcome })
    }

    /// The column without which the rules expect to lose most. The test rows have no say in this.
    fn decisive_column(&self) -> Result<Option<usize>> {
        let expected = |hidden| -> Result<f64> {
            let learned = self.past_decisions(hidden, 0)?.learn("verdict", LearnSettings::default())?;
            Ok(learned.accuracy.unwrap_or(0.0))
        };
        let (mut lowest, mut decisive) = (expected(None)? - DECISIVE, None);
        for column in (0..self.header.len()).filter(|&column| column != self.outcome) {
            let accuracy = expected(Some(column))?;
            if accuracy < lowest {
                (lowest, decisive) = (accuracy, Some(column));
            }
        }
        Ok(decisive)
    }

    /// On the test rows: without the column, with random rows filled in, with the expert's answers, and with all of it.
    fn accuracies(&self, hidden: usize) -> Result<[f64; 4]> {
        let mut whole = self.past_decisions(Some(hidden), self.past)?;
        let truth = whole.query("secret(?row, ?value)", &[])?.rows;
        let truth = HashMap::from_iter(truth.iter().map(|row| (row[0].to_string(), row[1])));
        let mut asked = self.past_decisions(Some(hidden), 0)?;
        answer_discover(&mut asked, &truth)?;
        let (without, random) = (self.past_decisions(Some(hidden), 0)?, self.past_decisions(Some(hidden), ANSWERS)?);
        let [without, random, asked, with] = [without, random, asked, whole].map(|session| self.test(session, hidden));
        Ok([without?, random?, asked?, with?])
    }

    /// A new knowledge base with the past decisions, of which only the first `known` have the hidden column.
    fn past_decisions(&self, hidden: Option<usize>, known: usize) -> Result<Session> {
        let mut session = KnowledgeBase::in_memory().session("expert");
        self.import(&mut session, 0..self.past, hidden, known)?;
        Ok(session)
    }

    /// An unknown decision counts by the value that it leans to.
    fn test(&self, mut session: Session, hidden: usize) -> Result<f64> {
        session.learn("verdict", LearnSettings::default())?;
        self.import(&mut session, self.past..self.rows.len(), Some(hidden), self.rows.len())?;
        let mut right = 0;
        for decision in session.decide("verdict", "row")? {
            let row: usize = decision.object.to_string().trim_start_matches("row_").parse()?;
            right += usize::from(decision.value.or(decision.leaning) == Some(Value::name(&self.verdict(row))));
        }
        Ok(right as f64 / (self.rows.len() - self.past) as f64)
    }

    /// A plain name for the row's outcome, however the table spells it.
    fn verdict(&self, row: usize) -> String {
        let first = self.rows.iter().position(|other| other[self.outcome] == self.rows[row][self.outcome]);
        format!("verdict_{}", first.unwrap_or(row))
    }

    fn import(
        &self,
        session: &mut Session,
        rows: std::ops::Range<usize>,
        hidden: Option<usize>,
        known: usize,
    ) -> Result<()> {
        let file = tempfile::Builder::new().suffix(".csv").tempfile()?;
        let mut writer = csv::Writer::from_path(&file)?;
        let shown = Vec::from_iter((0..self.header.len()).filter(|&at| at != self.outcome && Some(at) != hidden));
        let hidden = hidden.filter(|_| known > 0);
        let names = shown.iter().map(|&at| &self.header[at][..]).chain(hidden.map(|_| "secret"));
        writer.write_record(["row_key", "verdict"].into_iter().chain(names))?;
        for row in rows {
            let (key, verdict) =
                (format!("row_{row}"), if row < self.past { self.verdict(row) } else { String::new() });
            let secret = hidden.map(|at| if row < known { &self.rows[row][at][..] } else { "" });
            let cells = shown.iter().map(|&at| &self.rows[row][at][..]).chain(secret);
            writer.write_record([&key[..], &verdict].into_iter().chain(cells))?;
        }
        writer.flush()?;
        let settings = ImportSettings { concept: Some("row"), key: Some("row_key"), ..Default::default() };
        session.import(&file.path().to_string_lossy(), settings)?;
        Ok(())
    }
}

/// The expert adopts the new feature on offer, names it `secret`, and answers until Prentice asks no more.
fn answer_discover(session: &mut Session, truth: &HashMap<String, Value>) -> Result<()> {
    session.learn("verdict", LearnSettings::default())?;
    let mut answers = 0;
    while answers < ANSWERS {
        let discover = if answers == 0 { "discover kind feature." } else { "discover kind values about secret." };
        let offers = session.run(discover)?.remove(0).table;
        let Some(offer) = offers.rows.first().map(|cells| offers.row(cells)) else { break };
        let (mut facts, mut values) = (Vec::new(), Vec::new());
        for row in offer.texts("ask").into_iter().take(ANSWERS - answers) {
            facts.push(match truth.get(&row) {
                Some(_) => format!("secret({row}, ${row})"),
                None => format!("no secret({row})"),
            });
            values.extend(truth.get_key_value(&row).map(|(row, &value)| (&row[..], value)));
        }
        answers += facts.len();
        session.run_with(&format!("adopt 1 with {}.", facts.join(", ")), &values)?;
    }
    Ok(())
}
