//! The names that objects had before they were renamed, which earlier commits still have.

use rustc_hash::FxHashMap;

use crate::kb::commands::history::undo::original_of;
use crate::kb::snapshot::TransactionView;
use crate::model::{Change, Commit, Direction, Record, Renaming, Result, Source, Value};
use crate::syntax::{Parser, Statement};

/// One name of an object that is being erased.
#[derive(Clone, Copy)]
pub struct Alias {
    /// The position of the object among those that are erased.
    pub object: usize,
    /// After this commit, the name may be someone else's.
    pub last_commit: u64,
}

pub fn aliases_of(view: &TransactionView, objects: &[Value]) -> Result<FxHashMap<Value, Alias>> {
    let mut aliases = FxHashMap::default();
    for (object, &name) in objects.iter().enumerate() {
        // `join names` may have replaced the plain name with the IRI.
        let plain = name.local_name().map(Value::name).filter(|&plain| !view.names().is_in_use(plain));
        aliases.extend(plain.into_iter().chain([name]).map(|name| (name, Alias { object, last_commit: u64::MAX })));
    }
    for number in (1..=view.before.number).rev() {
        view.budget().check()?;
        let renames = match original_of(view, number)? {
            (original, true) => renames_in(view, &original),
            (original, false) => renames_in(view, &original).into_iter().map(|(from, to)| (to, from)).collect(),
        };
        for (from, to) in renames.into_iter().rev() {
            let back = [Renaming { source: Source::TYPED, from: to, to: from }];
            let earlier = aliases.iter().map(|(&name, alias)| (Renaming::follow(&back, name), alias.object));
            for (name, object) in Vec::from_iter(earlier) {
                aliases.entry(name).or_insert(Alias { object, last_commit: number });
            }
        }
    }
    Ok(aliases)
}

/// Each old name with its new one. A commit does not list its renames, so they are read from what files remember of
/// them, and from the text of its statements.
fn renames_in(view: &TransactionView, commit: &Commit) -> Vec<(Value, Value)> {
    let (mut texts, mut renames, mut passed_on) = (vec![&commit.summary[..]], Vec::new(), Vec::new());
    for change in &commit.changes {
        match change {
            Change::Record(Direction::Add, Record::Renaming(one)) => renames.push((one.from, one.to)),
            Change::Record(Direction::Remove, Record::Renaming(one)) => passed_on.push(one.from),
            Change::Record(Direction::Add, Record::Lesson { text, .. }) => {
                texts.extend(text.split_once(": ").map(|(_, statement)| statement));
            }
            _ => {}
        }
    }
    renames.retain(|(from, _)| !passed_on.contains(from));
    for text in texts.into_iter().filter(|text| text.contains("rename")) {
        let mut parser = Parser::new(text, None);
        while let Some(parsed) = parser.next(&view.names()) {
            if let Ok(Statement::Rename { from, to }) = parsed.map(|parsed| parsed.statement) {
                renames.push((from, to));
            }
        }
    }
    renames
}
