//! Turns a table's first refusal into one that has every cause, and a statement that works.

use crate::exchange::Imported;
use crate::model::{Error, ErrorKind, Field, ImportOptions, Result, message};
use crate::syntax::{PlainNames, Printer, parse_import_options, quote};

const MOST_CAUSES: usize = 30;

/// The statement that was refused.
pub struct Typed<'a> {
    pub path: &'a str,
    pub options: &'a ImportOptions,
    pub replacing: Option<&'a str>,
}

/// Follows each refusal's first advice and reads again, so the statement that is offered has been tried.
pub fn completed(first: Error, typed: &Typed, read: impl Fn(&ImportOptions) -> Result<Imported>) -> Error {
    let (mut whole, mut latest, mut fixes) = (first.clone(), first, ImportOptions::default());
    for _ in 0..MOST_CAUSES {
        let Some(Field::Code(fix)) = latest.cause().field("option") else { break };
        let Ok(fix) = parse_import_options(fix) else { break };
        fixes = fixes.with(&fix);
        match read(&fixes) {
            Ok(_) => {
                let options = Printer::new(&PlainNames).import_options(&typed.options.with(&fixes));
                let replacing = typed.replacing.map(|path| format!(" replacing {}", quote(path, '"')));
                let fix = format!("import {} {options}{}.", quote(typed.path, '"'), replacing.unwrap_or_default());
                return whole.remarking(message!(import_advised, fix = Field::Code(fix)));
            }
            Err(next) if next.kind() == ErrorKind::Invalid && next != latest => {
                whole = whole.remarking(message!(import_also_refused, cause = next.cause().clone()));
                latest = next;
            }
            Err(_) => break,
        }
    }
    whole
}
