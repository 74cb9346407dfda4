//! The part of a statement that says which agenda is meant.

use crate::model::{AgendaItems, Result, message};
use crate::syntax::lexer::Tok;
use crate::syntax::reader::TokenReader;
use crate::syntax::{AgendaOf, Role, Statement};

impl TokenReader<'_> {
    pub(super) fn agenda(&mut self) -> Result<Statement> {
        Ok(match self.agenda_of()? {
            AgendaOf::Items(items) if self.eat_word("as") => Statement::NameAgenda { items, name: self.label()? },
            of => Statement::Agenda(of),
        })
    }

    pub(super) fn agenda_of(&mut self) -> Result<AgendaOf> {
        if self.eat_before_name("named") {
            return self.label().map(AgendaOf::Named);
        }
        if self.eat_before_name("for") {
            let start = self.token.start;
            let task = self.atom(Role::Label)?;
            return self.ground(&task, start, &message!(agenda_has_variable)).map(AgendaOf::Steps);
        }
        if !self.at(Tok::Variable) {
            return self.list(TokenReader::value).map(|values| AgendaOf::Items(AgendaItems::Listed(values)));
        }
        let item = self.variable()?;
        self.expect_word("where")?;
        Ok(AgendaOf::Items(AgendaItems::Matching(item, self.body()?)))
    }

    /// No word is reserved, so `word` is a keyword only if a name follows it.
    pub(super) fn eat_before_name(&mut self, word: &str) -> bool {
        self.at_word(word) && self.peek().is_name() && self.eat(Tok::Word)
    }
}
