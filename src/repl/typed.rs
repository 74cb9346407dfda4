//! What can be told of typed text without asking the session.

use crate::model::{Declaration, ErrorKind, Result, Value};
use crate::syntax::{
    Chunk, Names, Parser, Printer, Role, Statement, StatementSplitter, StepRef, Written, statement_end,
};

/// A resolver that keeps names as they were typed, so that they print the same again for the session to resolve.
pub(super) struct AsTyped;

pub(super) fn printer() -> Printer<'static> {
    Printer::new(&AsTyped)
}

/// The first statement of `text`.
pub(super) fn parse(text: &str) -> Option<Result<Statement>> {
    Some(Parser::new(text, None).next(&AsTyped)?.map(|parsed| parsed.statement))
}

/// The statements of `text`. The last gets its full stop, if that is all it lacks.
pub(super) fn statements(text: &str) -> Vec<Chunk> {
    let (mut statements, unfinished) = split(text);
    statements.extend(unfinished.map(|chunk| {
        let stopped = with_full_stop(&chunk.text);
        if matches!(parse(&stopped), Some(Ok(_))) { Chunk { text: stopped, ..chunk } } else { chunk }
    }));
    statements
}

/// Whether Enter should run `input`, or else start another line of it.
pub(super) fn is_finished(input: &str) -> bool {
    let Some(unfinished) = split(input).1 else { return true };
    if let Some((_, last_line)) = input.rsplit_once('\n') {
        return last_line.trim().is_empty();
    }
    match parse(&with_full_stop(&unfinished.text)) {
        Some(Ok(statement)) => !may_go_on(&statement),
        _ => !matches!(parse(&unfinished.text), Some(Err(error)) if error.kind() == ErrorKind::Incomplete),
    }
}

/// Whether the statement changes the knowledge base and could mean something else with another line. If so, Enter must
/// not run it before its full stop.
fn may_go_on(statement: &Statement) -> bool {
    match statement {
        Statement::Teach(_) | Statement::Explain(_) | Statement::Import { .. } => true,
        Statement::Accept { step, because } | Statement::Reject { step, because } => {
            !because.is_empty() || !matches!(step, StepRef::Numbered(_))
        }
        Statement::Declare(declarations) | Statement::Undeclare(declarations) => {
            !matches!(declarations[..], [Declaration::Prefix { .. } | Declaration::Scenario(_)])
        }
        // This may be the head of a clause whose body is yet to come. Alone, it would retract every matching fact.
        Statement::Retract(atom) => atom.vars().next().is_some(),
        Statement::Adopt(adoption) => !adoption.facts.is_empty(),
        Statement::Try(inner) => may_go_on(inner),
        _ => false,
    }
}

/// The whole statements, and the one that the text ends inside.
fn split(text: &str) -> (Vec<Chunk>, Option<Chunk>) {
    let mut splitter = StatementSplitter::default();
    splitter.push(text);
    (std::iter::from_fn(|| splitter.pop()).collect(), splitter.finish())
}

fn with_full_stop(text: &str) -> String {
    let same_line = format!("{}.", text.trim_end());
    let ends_in_comment = statement_end(&same_line).is_none();
    if ends_in_comment { format!("{}\n.", text.trim_end()) } else { same_line }
}

/// Marks a prefixed name that is held as an IRI. No real IRI starts with this character.
const PREFIXED: char = '\0';

impl Names for AsTyped {
    fn resolve(&self, written: Written<'_>, _: Role) -> Result<Value> {
        Ok(match written {
            Written::Plain(name) => Value::name(name),
            Written::Prefixed(prefix, local) => Value::iri(&format!("{PREFIXED}{prefix}:{local}")),
        })
    }

    fn abbreviate(&self, iri: Value) -> Option<Written<'_>> {
        let (prefix, local) = iri.as_str()?.strip_prefix(PREFIXED)?.split_once(':')?;
        Some(Written::Prefixed(prefix, local))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn enter_runs_what_is_whole_or_already_wrong() {
        for input in
            ["", "rules", "?- ex:p(?x) % all", "p(a).\nq(b).", "solv x", "p('a", "teach t(a) => s(a)\n", "reject 1"]
        {
            assert!(is_finished(input), "{input}");
        }
        for input in ["p(a,", "p(?x) :-", "?- p(?x),\nq(?x)", "teach t(a) => s(a)", "rule t(?x) => s(?x)", "p(a). q("] {
            assert!(!is_finished(input), "{input}");
        }
    }

    #[test]
    fn what_stores_something_and_could_go_on_waits_for_its_full_stop_or_an_empty_line() {
        for input in [
            "prefer a before b weight 0.5",
            "big(?x) :- firm(?x)",
            "rule t(?x) => s(?x) when firm(?x)",
            "reject 2 because big(a)",
            "accept t(a) => s(a) because big(a)",
            "adopt 1 with big(a)",
            "feature staff: firm -> number",
            "task t(?x)",
            "retract big(?x)",
            "retract big(?x) :- firm(?x)",
            "import \"firms.csv\" as firm",
            "try big(?x) :- firm(?x)",
        ] {
            assert!(!is_finished(input), "{input}");
            assert!(is_finished(&format!("{input}.")) && is_finished(&format!("{input}\n")), "{input}");
        }
        for input in ["accept 2", "adopt 1", "firm(a)", "retract firm(a)", "load \"a.kb\"", "learn outcome", "undo"] {
            assert!(is_finished(input), "{input}");
        }
    }

    #[test]
    fn only_a_whole_statement_gets_its_full_stop() {
        let texts = |input| statements(input).into_iter().map(|chunk| chunk.text).collect::<Vec<_>>();
        assert_eq!(texts("p(a). history top 3 "), ["p(a).", "history top 3."]);
        assert_eq!(texts("rules % all"), ["rules % all\n."]);
        assert_eq!(texts("p(a,"), ["p(a,"]);
    }
}
