//! Estimates what results will take once they are put into words, so that one that is too large is refused before its
//! transaction commits.
//!
//! A result holds four-byte handles. In words, each of them is its whole text, as often as it occurs.

use super::{Output, ProofLine, Response};
use crate::model::{Allowance, Atom, Cell, Declaration, Error, Field, Literal, Piece, Result, Term, Value};

/// What is written around the rows of any result.
const RESPONSE_BYTES: usize = 256;
/// A number or a date, or the punctuation around any other item.
const ITEM_BYTES: usize = 8;
/// The words are held as cells, and again as they are written out.
const COPIES: usize = 2;

pub fn check_weight<'r>(responses: impl IntoIterator<Item = &'r Response>) -> Result<()> {
    let mut bytes = 0;
    for response in responses {
        let said = response.notes.iter().chain(&response.hint).flat_map(|message| message.fields());
        bytes += RESPONSE_BYTES + COPIES * said.map(|(_, field)| length(field)).sum::<usize>();
        bytes += rows_bytes(&response.output);
        Allowance::check_room_for(bytes)?;
    }
    Ok(())
}

fn rows_bytes(output: &Output) -> usize {
    let table = output.tabular();
    let columns = table.columns();
    let row_bytes = size_of::<Vec<Cell>>() + columns.iter().map(|key| size_of::<Cell>() + length(key)).sum::<usize>();
    let words = |row: usize| match output {
        // Every decision of a server has reasons, so their lines are measured in place, and not copied.
        Output::Proof(lines) => {
            let ProofLine { text, about, file, .. } = &lines[row];
            length(text) + about.as_ref().map_or(0, length) + file.map_or(0, str::len) + ITEM_BYTES * columns.len()
        }
        _ => (0..columns.len()).map(|column| length(&table.field(row, column))).sum(),
    };
    (0..table.row_count()).map(|row| row_bytes + COPIES * words(row)).sum()
}

/// The error, unless what it quotes is too large to write.
pub fn within_weight(error: Error) -> Error {
    // An error is written as its message, its fields and its parts.
    const FORMS: usize = 8;
    const NEGLIGIBLE: usize = 1 << 16;
    match length(&error.as_message().into()) {
        ..NEGLIGIBLE => error,
        bytes => Allowance::check_room_for(FORMS * bytes).err().unwrap_or(error),
    }
}

/// About how many bytes the field has in words.
fn length(field: &Field) -> usize {
    match field {
        Field::Text(text) | Field::Code(text) => text.len(),
        Field::Value(value) | Field::Label(value) => value_length(*value),
        Field::Term(term) => term_length(*term),
        Field::Fact(atom) | Field::Task(atom) => atom_length(atom),
        Field::Step(step) => step.parts().map(atom_length).sum(),
        Field::Conditions(body) => body_length(body),
        Field::Expr(expr) => {
            let mut bytes = 0;
            expr.visit_terms(&mut |term| bytes += term_length(term));
            bytes
        }
        Field::Sentence(sentence) => {
            let piece_length = |piece: &Piece| match piece {
                Piece::Words(words) => words.len(),
                Piece::Term(term) => term_length(*term),
            };
            sentence.0.iter().map(piece_length).sum()
        }
        Field::Clause(clause) => atom_length(&clause.head) + body_length(&clause.body),
        Field::Declaration(declaration) => match &**declaration {
            Declaration::Clause(clause) => length(&Field::Clause(clause.clone())),
            other => ITEM_BYTES + other.conditions().into_iter().map(body_length).sum::<usize>(),
        },
        Field::Message(message) => message.fields().map(|(_, field)| ITEM_BYTES + length(field)).sum(),
        Field::List(items) => items.iter().map(length).sum(),
        Field::Record(entries) => entries.iter().map(|(name, field)| value_length(*name) + length(field)).sum(),
        _ => ITEM_BYTES,
    }
}

fn body_length(body: &[Literal]) -> usize {
    let mut bytes = 0;
    for literal in body {
        literal.visit_atoms(&mut |atom| bytes += value_length(atom.name));
        literal.visit_terms(&mut |term| bytes += term_length(term));
    }
    bytes
}

fn atom_length(atom: &Atom) -> usize {
    value_length(atom.name) + atom.terms.iter().map(|&term| term_length(term)).sum::<usize>()
}

fn term_length(term: Term) -> usize {
    match term {
        Term::Var(var) => ITEM_BYTES + var.name().len(),
        Term::Value(value) => value_length(value),
    }
}

fn value_length(value: Value) -> usize {
    ITEM_BYTES + value.slot().map_or(0, |_| value.datum().string_bytes())
}
