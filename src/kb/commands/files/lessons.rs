//! Lessons: the teaching statements of a file. Each runs once, however often the file is read.

use crate::kb::results::Response;
use crate::kb::snapshot::TransactionView;
use crate::kb::sources::Lessons;
use crate::kb::transaction::{Runner, Transaction};
use crate::model::{Change, Direction, Record, Result, Source, message};
use crate::syntax::{Parsed, Statement};

pub fn lessons_of(view: &TransactionView, source: Source) -> Lessons {
    Lessons { former: view.knowledge().teachings.lessons_of(source).map(str::to_owned).collect(), ..Lessons::default() }
}

/// Runs a statement of a file, but skips a teaching statement that the file has run before: the expert may have judged
/// otherwise since, and the candidates' numbers have changed.
pub fn execute_in_file(transaction: &mut Transaction, parsed: &Parsed, run: Runner) -> Result<Response> {
    use Statement::{Accept, Adopt, Dismiss, Edit, Next, Reject, Rename, Teach};
    let statement = &parsed.statement;
    if !matches!(
        statement,
        Teach(_) | Accept { .. } | Reject { .. } | Adopt(_) | Dismiss { .. } | Edit { .. } | Next(_) | Rename { .. }
    ) {
        return run(transaction, statement);
    }
    let words =
        format!("{}: {}", transaction.scenario().0, parsed.text.split_whitespace().collect::<Vec<_>>().join(" "));
    let Some(open) = transaction.loader_mut().current_mut() else { return run(transaction, &parsed.statement) };
    let repeats = open.lessons.repeats.entry(words.clone()).or_default();
    *repeats += 1;
    let (source, text) = (open.source, format!("{repeats} in {words}"));
    if open.lessons.former.remove(&text) {
        return Ok(Response::saying(message!(lesson_known, line = parsed.line)));
    }
    transaction.apply(Change::Record(Direction::Add, Record::Lesson { source, text }));
    let response = run(transaction, statement)?;
    if let Some(open) = transaction.loader_mut().current_mut() {
        open.lessons.taught.push(message!(lesson_new, line = parsed.line, notes = response.notes.clone()));
    }
    Ok(response)
}

/// Whether the file being read has run this lesson before. If so, marks it as still present.
pub fn keep_lesson(transaction: &mut Transaction, text: &str) -> bool {
    transaction.loader_mut().current_mut().is_some_and(|open| open.lessons.former.remove(text))
}

/// Forgets the lessons that the file no longer has.
pub fn forget_lessons(transaction: &mut Transaction, source: Source, lessons: Lessons) {
    for text in lessons.former {
        transaction.apply(Change::Record(Direction::Remove, Record::Lesson { source, text }));
    }
}

/// Gives a file's lessons to the `heir` that replaces it, so that they do not run again there.
pub fn pass_on_lessons(transaction: &mut Transaction, source: Source, heir: Source) {
    let (lessons, own) = (lessons_of(transaction, source), lessons_of(transaction, heir));
    for text in lessons.former.iter().filter(|&text| !own.former.contains(text)) {
        transaction.apply(Change::Record(Direction::Add, Record::Lesson { source: heir, text: text.clone() }));
    }
    forget_lessons(transaction, source, lessons);
}
