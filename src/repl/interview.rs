//! The dialogue for `ask`: one question at a time, learning again after each label.

use std::collections::BTreeSet;

use super::adopt::given_value;
use super::dialogue::{Asked, Dialogue, Stop};
use super::range::advice;
use super::typed::printer;
use crate::model::{Cell, Result, Row, Table, Value, error};
use crate::render::{DIM, PLAIN, STRONG, print};

/// After this many values of an adopted feature, the rules are learned again.
const VALUES_A_ROUND: usize = 5;

enum InterviewAnswer {
    Value(Value),
    Absent,
    Skip,
    Done,
}

impl Dialogue<'_> {
    /// Each answer is stated as it is given, so leaving loses none. Ends in a last `learn`.
    pub(super) fn interview(&mut self, outcome: Value, among: Value) -> Asked<String> {
        let [outcome, among] = [outcome, among].map(|name| printer().value(name));
        let mut learn = format!("learn {outcome}.");
        let (mut passed, mut answers, mut values) = (BTreeSet::new(), 0, 0);
        self.say(DIM, "Type a value; Enter skips a question, and Ctrl-C ends the interview.")?;
        loop {
            let table = self.consult(&format!("ask {outcome} for {among} top {}.", passed.len() + 1))?.table;
            let mut rows = table.rows.iter().map(|cells| table.row(cells));
            let Some(row) = rows.find(|row| !passed.contains(&(row.text("subject"), row.text("predicate")))) else {
                self.say(PLAIN, "There is nothing more to ask.")?;
                break;
            };
            if let Some(concept) = row.texts("learn_for").first() {
                learn = format!("learn {outcome} for {concept}.");
            }
            let fact = match self.question(row, row.text("predicate") == outcome) {
                Err(Stop::Left) => break,
                answer => answer?,
            };
            let Some(fact) = fact else {
                passed.insert((row.text("subject"), row.text("predicate")));
                continue;
            };
            let is_value = row.text("predicate") != outcome && *row.cell("teaches") == Cell::Bool(true);
            let is_due = row.text("predicate") == outcome || is_value && (values + 1) % VALUES_A_ROUND == 0;
            match self.consult(&format!("{fact} {}", if is_due { &learn[..] } else { "" })) {
                Ok(reply) => {
                    (answers, values) = (answers + 1, values + usize::from(is_value));
                    if is_value && is_due {
                        self.show_progress(&reply.table)?;
                    }
                }
                Err(error) => print(&self.screen.error(&error))?,
            }
        }
        if answers > 0 { Ok(learn) } else { Err(Stop::Left) }
    }

    /// `rules` is the result of `learn`.
    fn show_progress(&self, rules: &Table) -> Asked<()> {
        let sum =
            |column| rules.column(column).filter_map(|cell| cell.to_string().parse::<usize>().ok()).sum::<usize>();
        let (exceptions, unknown) = (sum("exceptions"), sum("unknown"));
        self.say(
            PLAIN,
            &format!("Learned again. Exceptions left: {exceptions}. Past decisions that wait for a value: {unknown}."),
        )
    }

    fn membership_question(&mut self, concept: &str, subject: &str) -> Asked<Option<String>> {
        self.say(STRONG, &format!("\nIs {subject} in the concept {concept}?"))?;
        let read = |answer: &str| match answer.to_lowercase().as_str() {
            "y" | "yes" => Ok(Some(Some(format!("{concept}({subject}).")))),
            "n" | "no" => Ok(Some(Some(format!("no {concept}({subject}).")))),
            "" | "skip" => Ok(Some(None)),
            "done" | "quit" => Ok(None),
            _ => Err(error!(answer_yes_or_no)),
        };
        self.ask(&format!("{concept}> "), &["yes".to_owned(), "no".to_owned()], read)?.ok_or(Stop::Left)
    }

    /// The fact that the expert answers with, or `None` for a skip.
    fn question(&mut self, row: Row, is_outcome: bool) -> Asked<Option<String>> {
        let (subject, feature, choices) = (row.text("subject"), row.text("predicate"), row.texts("choices"));
        if row.text("kind") == "concept" {
            return self.membership_question(&feature, &subject);
        }
        self.say(STRONG, &format!("\n{feature} of {subject}?"))?;
        if is_outcome {
            let shown = self.consult(&format!("show {subject}."))?.table;
            for line in shown.rows.iter().map(|cells| shown.row(cells).text("text")).skip(1) {
                self.say(PLAIN, &format!("  {line}"))?;
            }
        }
        let likely = if choices.is_empty() { String::new() } else { format!("; so far: {}", choices.join(", ")) };
        self.say(DIM, &format!("  ({}{likely})", row.text("reason")))?;
        let read = |answer: &str| match answer.to_lowercase().as_str() {
            word if choices.iter().any(|choice| choice.to_lowercase() == word) => {
                fitting_value(answer, row, is_outcome).map(InterviewAnswer::Value)
            }
            "" | "skip" => Ok(InterviewAnswer::Skip),
            "done" | "quit" => Ok(InterviewAnswer::Done),
            "none" if !is_outcome => Ok(InterviewAnswer::Absent),
            _ => fitting_value(answer, row, is_outcome).map(InterviewAnswer::Value),
        };
        Ok(match self.ask(&format!("{feature}> "), &choices, read)? {
            InterviewAnswer::Value(value) => Some(format!("{feature}({subject}, {}).", printer().value(value))),
            InterviewAnswer::Absent => Some(format!("no {feature}({subject}).")),
            InterviewAnswer::Skip => None,
            InterviewAnswer::Done => return Err(Stop::Left),
        })
    }
}

/// Reads an answer, and checks that it fits. Answers are stored at once, so a typo must not pass for a number, a date
/// or a new outcome.
fn fitting_value(answer: &str, row: Row, is_outcome: bool) -> Result<Value> {
    let (choices, kind) = (row.texts("choices"), row.text("kind"));
    let value = given_value(answer, &choices);
    let fits = value.as_ref().is_ok_and(|value| value.kind().to_string() == kind);
    if let Some(advice) = advice(&kind).filter(|_| !fits && matches!(kind.as_str(), "number" | "date")) {
        return Err(advice);
    }
    let value = value?;
    let typed = printer().value(value);
    if is_outcome && kind == "name" && choices.len() > 1 && !choices.contains(&typed) && !answer.starts_with('\'') {
        return Err(error!(answer_not_an_outcome, choices));
    }
    Ok(value)
}
