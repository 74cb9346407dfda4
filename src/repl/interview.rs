//! The dialogue for `ask`: one question at a time, learning again after each label.

use std::collections::BTreeSet;

use super::adopt::given_value;
use super::dialogue::{Asked, Dialogue, Stop};
use super::typed::printer;
use crate::model::{Row, Value};
use crate::render::{DIM, PLAIN, STRONG, print};

impl Dialogue<'_> {
    /// Each answer is stated as it is given, so leaving loses none. Ends in a last `learn`.
    pub(super) fn interview(&mut self, outcome: Value, among: Value) -> Asked<String> {
        let [outcome, among] = [outcome, among].map(|name| printer().value(name));
        let learn = format!("learn {outcome}.");
        let (mut passed, mut answers) = (BTreeSet::new(), 0);
        self.say(DIM, "Type a value; Enter skips a question, and Ctrl-C ends the interview.")?;
        loop {
            let table = self.consult(&format!("ask {outcome} for {among} top {}.", passed.len() + 1))?.table;
            let mut rows = table.rows.iter().map(|cells| table.row(cells));
            let Some(row) = rows.find(|row| !passed.contains(&(row.text("subject"), row.text("predicate")))) else {
                self.say(PLAIN, "There is nothing more to ask.")?;
                break;
            };
            let fact = match self.question(row, row.text("predicate") == outcome) {
                Err(Stop::Left) => break,
                answer => answer?,
            };
            let Some(fact) = fact else {
                passed.insert((row.text("subject"), row.text("predicate")));
                continue;
            };
            let relearning = if row.text("predicate") == outcome { &learn[..] } else { "" };
            match self.consult(&format!("{fact} {relearning}")) {
                Ok(_) => answers += 1,
                Err(error) => print(&self.screen.error(&error))?,
            }
        }
        if answers > 0 { Ok(learn) } else { Err(Stop::Left) }
    }

    /// The fact that the expert answers with, or `None` for a skip.
    fn question(&mut self, row: Row, shows_facts: bool) -> Asked<Option<String>> {
        let (subject, feature, choices) = (row.text("subject"), row.text("predicate"), row.texts("choices"));
        self.say(STRONG, &format!("\n{feature} of {subject}?"))?;
        if shows_facts {
            let shown = self.consult(&format!("show {subject}."))?.table;
            for line in shown.rows.iter().map(|cells| shown.row(cells).text("text")).skip(1) {
                self.say(PLAIN, &format!("  {line}"))?;
            }
        }
        let likely = if choices.is_empty() { String::new() } else { format!("; so far: {}", choices.join(", ")) };
        self.say(DIM, &format!("  ({}{likely})", row.text("reason")))?;
        let read = |answer: &str| (!answer.is_empty()).then(|| given_value(answer, &choices)).transpose();
        let value = self.ask(&format!("{feature}> "), &choices, read)?;
        Ok(value.map(|value| format!("{feature}({subject}, {}).", printer().value(value))))
    }
}
