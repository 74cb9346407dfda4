//! The `restore` statements, which only dumps contain.

use crate::model::{Atom, Message, Result, Source, Term, Tree, Value, Var, message};
use crate::syntax::Restoring;
use crate::syntax::lexer::Tok;
use crate::syntax::reader::TokenReader;

/// The limit on a tree's depth. One level of a condition takes two levels of a tree, so this is more than twice the
/// limit for conditions.
const MAX_DEPTH: usize = 160;

impl TokenReader<'_> {
    /// What follows `restore`.
    pub(super) fn restoring(&mut self) -> Result<Restoring> {
        if self.eat_word("format") {
            Ok(Restoring::Format(self.count()?))
        } else if self.eat_word("typed") {
            Ok(Restoring::Owner(Source::TYPED))
        } else if self.eat_word("file") {
            Ok(Restoring::Owner(Source::file(&self.text()?)))
        } else if self.eat_word("line") {
            Ok(Restoring::Line(self.count()?.try_into().unwrap_or(u32::MAX)))
        } else if self.eat_word("version") {
            let number = self.version_number()?;
            self.expect_word("of")?;
            Ok(Restoring::Version(number, self.thing()?))
        } else if self.eat_word("record") {
            self.tree(0).map(Restoring::Record)
        } else {
            self.expect_word("end").map(|()| Restoring::End)
        }
    }

    /// `(item, …)`, `{key: item, …}`, an atom or a term.
    fn tree(&mut self, depth: usize) -> Result<Tree> {
        if depth > MAX_DEPTH {
            return Err(self.past_limit(message!(nested_too_deep, most = MAX_DEPTH)));
        }
        if self.eat(Tok::Open) {
            return self
                .items(Tok::Close, &message!(want_comma_or_bracket), |reader| reader.tree(depth + 1))
                .map(Tree::List);
        }
        if self.eat(Tok::OpenBrace) {
            let entry = |reader: &mut Self| {
                let key = reader.tree(depth + 1)?;
                reader.expect(Tok::Colon, &message!(want_colon))?;
                Ok((key, reader.tree(depth + 1)?))
            };
            return self.items(Tok::CloseBrace, &message!(want_comma_or_brace), entry).map(Tree::Map);
        }
        match self.exact_term()? {
            Term::Value(name) if self.eat(Tok::Open) => Ok(Tree::Atom(Atom {
                name,
                terms: self.items(Tok::Close, &message!(want_comma_or_bracket), TokenReader::exact_term)?,
            })),
            term => Ok(Tree::Term(term)),
        }
    }

    fn items<T>(&mut self, close: Tok, expected: &Message, read: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let items = if self.at(close) { Vec::new() } else { self.list(read)? };
        self.expect(close, expected).map(|()| items)
    }

    /// Reads a term of a dump. There `_` is the unknown value, and a variable may have any name, in quotes: `?'#1'`.
    fn exact_term(&mut self) -> Result<Term> {
        if self.eat(Tok::Wildcard) {
            return Ok(Term::Value(Value::UNKNOWN));
        }
        if self.written() == "?" {
            self.advance();
            return Ok(Term::Var(Var::named(&self.string(&[Tok::Quoted], &message!(want_variable_name))?)));
        }
        self.term()
    }
}
