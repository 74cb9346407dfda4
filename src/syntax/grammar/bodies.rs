//! Bodies: literals, alternatives and comparisons.

use super::expressions::Operands;
use crate::model::{Comparator, Expr, Literal, Result, Value, compile_pattern, message};
use crate::syntax::lexer::{Tok, Token, token_at, tokens};

use crate::syntax::reader::TokenReader;

/// The most literals in one statement.
const MAX_LITERALS: usize = 1000;
pub(in crate::syntax) const COMPARATORS: &[(&str, Comparator)] = &[
    ("=", Comparator::Equal),
    ("!=", Comparator::NotEqual),
    ("<", Comparator::Less),
    ("<=", Comparator::AtMost),
    (">", Comparator::Greater),
    (">=", Comparator::AtLeast),
];

impl TokenReader<'_> {
    /// Reads literals separated by commas and by `or`, or the word `nothing` for an empty body.
    pub(in crate::syntax) fn body(&mut self) -> Result<Vec<Literal>> {
        self.alternatives(TokenReader::conjunction)
    }

    /// Reads one or more conjunctions with `read`, separated by `or`.
    pub(super) fn alternatives(&mut self, read: fn(&mut Self) -> Result<Vec<Literal>>) -> Result<Vec<Literal>> {
        let mut alternatives = vec![read(self)?];
        while self.at_word("or") && self.eat(Tok::Word) {
            alternatives.push(read(self)?);
        }
        Ok(if alternatives.len() == 1 { alternatives.remove(0) } else { vec![Literal::Or(alternatives)] })
    }

    fn conjunction(&mut self) -> Result<Vec<Literal>> {
        let mut body = Vec::new();
        if self.eat_nothing() {
            return Ok(body);
        }
        self.literal(&mut body)?;
        while self.eat(Tok::Comma) {
            self.literal(&mut body)?;
        }
        Ok(body)
    }

    pub(super) fn body_after(&mut self, word: &'static str) -> Result<Vec<Literal>> {
        Ok(self.after(word, TokenReader::body)?.unwrap_or_default())
    }

    pub(super) fn eat_nothing(&mut self) -> bool {
        self.at_word("nothing")
            && self.peek() != Tok::Open
            && !self.continues_comparison(token_at(self.source.text, self.token.end))
            && self.eat(Tok::Word)
    }

    pub(super) fn count_literals(&mut self, count: usize) -> Result<()> {
        self.literals += count;
        if self.literals > MAX_LITERALS {
            return Err(self.past_limit(message!(too_many_conditions, most = MAX_LITERALS)));
        }
        Ok(())
    }

    pub(super) fn literal(&mut self, body: &mut Vec<Literal>) -> Result<()> {
        self.count_literals(1)?;
        if self.at_negation() {
            self.advance();
            let mut negated = Vec::new();
            if !self.eat_nothing() {
                self.nested(|reader| reader.literal(&mut negated))?;
            }
            body.push(Literal::Not(negated));
        } else if self.at(Tok::Open) && !self.continues_comparison(self.token_after_brackets()) {
            self.advance();
            body.extend(self.nested(TokenReader::body)?);
            self.expect(Tok::Close, &message!(want_comma_or_bracket))?;
        } else if self.at_match() {
            self.text_match(body)?;
        } else if self.at_whole_parameter() && !self.is_item_of_membership() {
            body.extend(self.bound_items(TokenReader::body)?.into_iter().flatten());
        } else if (self.at_absence() || self.at_atom()) && !self.is_item_of_membership() {
            body.push(Literal::Atom(self.atom_or_absence()?));
        } else if matches!(self.token.kind, Tok::Stop | Tok::End | Tok::Stray | Tok::Comma | Tok::CloseBrace) {
            return Err(self.expected(&message!(want_condition)));
        } else {
            self.comparison(body)?;
        }
        Ok(())
    }

    /// Whether `in (` follows the current token. `no in(a)` stays the absence of a feature called `in`.
    fn is_item_of_membership(&self) -> bool {
        let next = token_at(self.source.text, self.token.end);
        let is_absence = self.at_absence() && self.source.text[next.start..].starts_with("in(");
        next.kind == Tok::Word && self.continues_comparison(next) && !is_absence
    }

    /// Whether an atom starts here. A name without brackets counts too, so that the error can ask for its arguments.
    fn at_atom(&self) -> bool {
        self.token.kind.is_name()
            && match self.peek() {
                Tok::Open => !self.continues_comparison(self.token_after_brackets()),
                Tok::OpenBrace | Tok::Stray => false,
                next => !next.is_operator() && !self.source.text[self.token.end..].starts_with(" is "),
            }
    }

    /// Whether a negation starts here. No word is reserved, so `not(a)` is an atom and `not = ?x` a comparison.
    fn at_negation(&self) -> bool {
        if !self.at_word("not") {
            return false;
        }
        let next = self.peek();
        if next != Tok::Open {
            return next == Tok::Minus || !next.is_operator();
        }
        let mut previous = Tok::Comma;
        for Token { kind, .. } in tokens(self.source.text, self.token.end).skip(1) {
            let fits_arguments = match kind {
                Tok::Close => return self.continues_comparison(self.token_after_brackets()),
                Tok::Open | Tok::Stop | Tok::OpenBrace => false,
                Tok::Minus | Tok::Word => previous == Tok::Comma,
                _ => !kind.is_operator(),
            };
            if !fits_arguments {
                break;
            }
            previous = kind;
        }
        true
    }

    fn comparison(&mut self, body: &mut Vec<Literal>) -> Result<()> {
        let mut operands = Operands::default();
        let left = self.sum(&mut operands)?;
        if self.at(Tok::Word) && self.continues_comparison(self.token) {
            let membership = self.membership(&left, &mut operands)?;
            body.extend(operands.before(membership));
            return Ok(());
        }
        let Some(&(_, comparator)) = COMPARATORS.iter().find(|(sign, _)| *sign == self.written()) else {
            return Err(self.expected(&message!(want_comparison)));
        };
        self.advance();
        let right = self.sum(&mut operands)?;
        if self.token.kind.is_operator() {
            return Err(self.error(message!(comparisons_chained)));
        }
        body.extend(self.compared(left, comparator, right, operands));
        Ok(())
    }

    /// `in (a, b)` or `not in (a, b)`, after the item.
    fn membership(&mut self, item: &Expr, operands: &mut Operands) -> Result<Literal> {
        let is_negated = self.eat_word("not");
        self.advance();
        self.advance();
        let choices = self.list(|reader| {
            reader.count_literals(1)?;
            operands.count = 0;
            reader.sum(operands)
        })?;
        self.expect(Tok::Close, &message!(want_comma_or_bracket))?;
        let membership = Literal::membership(item, choices);
        Ok(if is_negated { Literal::Not(vec![membership]) } else { membership })
    }

    /// Whether `matches(…, "pattern")` starts here. No word is reserved, so any other `matches` is an atom.
    fn at_match(&self) -> bool {
        if !self.at_word("matches") || self.peek() != Tok::Open || self.names.is_feature("matches") {
            return false;
        }
        let end = self.token_after_brackets().start;
        let call = Vec::from_iter(tokens(self.source.text, self.token.start).take_while(|token| token.start < end));
        let is_text = |token: &Token| {
            let given = token.of(self.source.text).strip_prefix('$').and_then(|name| self.names.parameter(name));
            token.kind == Tok::Text || given.is_some_and(|given| given.to_string().starts_with('"'))
        };
        let mut depth = 0;
        let commas = call.iter().filter(|token| {
            depth += i32::from(token.kind == Tok::Open) - i32::from(token.kind == Tok::Close);
            depth == 1 && token.kind == Tok::Comma
        });
        commas.count() == 1
            && matches!(&call[..], [.., comma, pattern, _] if comma.kind == Tok::Comma && is_text(pattern))
    }

    fn text_match(&mut self, body: &mut Vec<Literal>) -> Result<()> {
        self.advance();
        self.advance();
        let mut operands = Operands::default();
        let text = self.nested(|reader| reader.sum(&mut operands))?;
        self.expect(Tok::Comma, &message!(want_comma_or_bracket))?;
        let (token, pattern) = (self.token, self.text()?);
        compile_pattern(&pattern).map_err(|error| error.at(self.source.place(token.start..token.end)))?;
        self.expect(Tok::Close, &message!(want_closing_bracket))?;
        body.extend(operands.before(Literal::matches(text, Value::text(&pattern))));
        Ok(())
    }
}
