//! Bodies: literals, comparisons, aggregates and arithmetic.

use super::function_names;
use crate::model::{Aggregate, Aggregator, Comparator, Expr, Function, Literal, Result, Term, Value, message};
use crate::syntax::lexer::{Tok, Token, tokens};
use crate::syntax::place::clip;
use crate::syntax::reader::{TokenReader, near_words};

/// The most literals in one statement.
const MAX_LITERALS: usize = 1000;
/// The most operands in one comparison, which also bounds the depth of `1 + 1 + …`.
const MAX_OPERANDS: usize = 256;

/// Each function's name, with its least and most arguments.
pub(in crate::syntax) const FUNCTIONS: &[(&str, Function, usize, usize)] = &[
    ("abs", Function::Abs, 1, 1),
    ("round", Function::Round, 1, 2),
    ("floor", Function::Floor, 1, 1),
    ("ceil", Function::Ceil, 1, 1),
    ("mod", Function::Mod, 2, 2),
    ("year", Function::Year, 1, 1),
    ("month", Function::Month, 1, 1),
    ("day", Function::Day, 1, 1),
    ("date", Function::Date, 3, 3),
    ("add_months", Function::AddMonths, 2, 2),
    ("add_years", Function::AddYears, 2, 2),
    ("months_between", Function::MonthsBetween, 2, 2),
    ("years_between", Function::YearsBetween, 2, 2),
    ("hours_between", Function::HoursBetween, 2, 2),
    ("concat", Function::Concat, 2, MAX_OPERANDS),
    ("length", Function::Length, 1, 1),
    ("lower", Function::Lower, 1, 1),
    ("upper", Function::Upper, 1, 1),
    ("substring", Function::Substring, 3, 3),
    ("position", Function::Position, 2, 2),
    ("text", Function::Text, 1, 1),
    ("name", Function::Name, 1, 1),
    ("number", Function::Number, 1, 1),
];

pub(in crate::syntax) const AGGREGATORS: &[(&str, Aggregator)] = &[
    ("count", Aggregator::Count),
    ("sum", Aggregator::Sum),
    ("min", Aggregator::Min),
    ("max", Aggregator::Max),
    ("mean", Aggregator::Mean),
    ("sum_distinct", Aggregator::SumDistinct),
    ("mean_distinct", Aggregator::MeanDistinct),
];

pub(in crate::syntax) const COMPARATORS: &[(&str, Comparator)] = &[
    ("=", Comparator::Equal),
    ("!=", Comparator::NotEqual),
    ("<", Comparator::Less),
    ("<=", Comparator::AtMost),
    (">", Comparator::Greater),
    (">=", Comparator::AtLeast),
];

/// The state of parsing one comparison.
#[derive(Default)]
struct Operands {
    count: usize,
    /// The aggregates in the comparison. In the expression, an anonymous variable stands for the result of each.
    aggregates: Vec<Aggregate>,
}

impl TokenReader<'_> {
    /// Reads literals separated by commas, or the word `nothing` for an empty body.
    pub(in crate::syntax) fn body(&mut self) -> Result<Vec<Literal>> {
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
        self.at_word("nothing") && self.peek() != Tok::Open && !self.peek().is_operator() && self.eat(Tok::Word)
    }

    fn literal(&mut self, body: &mut Vec<Literal>) -> Result<()> {
        self.literals += 1;
        if self.literals > MAX_LITERALS {
            return Err(self.past_limit(message!(too_many_conditions, most = MAX_LITERALS)));
        }
        if self.at_negation() {
            self.advance();
            let mut negated = Vec::new();
            if !self.eat_nothing() {
                self.nested(|reader| reader.literal(&mut negated))?;
            }
            body.push(Literal::Not(negated));
        } else if self.at(Tok::Open) && !self.after_brackets().is_operator() {
            self.advance();
            body.extend(self.nested(TokenReader::body)?);
            self.expect(Tok::Close, &message!(want_comma_or_bracket))?;
        } else if self.at_whole_parameter() {
            body.extend(self.bound_items(TokenReader::body)?.into_iter().flatten());
        } else if self.at_absence() || self.at_atom() {
            body.push(Literal::Atom(self.atom_or_absence()?));
        } else if matches!(self.token.kind, Tok::Stop | Tok::End | Tok::Stray | Tok::Comma | Tok::CloseBrace) {
            return Err(self.expected(&message!(want_condition)));
        } else {
            self.comparison(body)?;
        }
        Ok(())
    }

    /// Whether an atom starts here. A name without brackets counts too, so that the error can ask for its arguments.
    fn at_atom(&self) -> bool {
        self.token.kind.is_name()
            && match self.peek() {
                Tok::Open => !self.after_brackets().is_operator(),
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
                Tok::Close => return self.after_brackets().is_operator(),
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
        let Some(&(_, comparator)) = COMPARATORS.iter().find(|(sign, _)| *sign == self.written()) else {
            return Err(self.expected(&message!(want_comparison)));
        };
        self.advance();
        let right = self.sum(&mut operands)?;
        if self.token.kind.is_operator() {
            return Err(self.error(message!(comparisons_chained)));
        }
        if let (Expr::Term(left), Comparator::Equal, Expr::Term(right), [aggregate]) =
            (&left, comparator, &right, &mut operands.aggregates[..])
        {
            // In `?n = count {…}` the aggregate can set `?n` directly, so drop the anonymous variable.
            aggregate.result = if aggregate.result == *left { *right } else { *left };
            self.anonymous -=
                usize::from(!right.var().is_some_and(|var| var.is_anonymous()) || aggregate.result != *right);
            body.extend(operands.aggregates.pop().map(Literal::Aggregate));
            return Ok(());
        }
        body.extend(operands.aggregates.into_iter().map(Literal::Aggregate));
        body.push(Literal::Compare(left, comparator, right));
        Ok(())
    }

    fn sum(&mut self, operands: &mut Operands) -> Result<Expr> {
        self.chain([(Tok::Plus, Function::Add), (Tok::Minus, Function::Subtract)], operands, TokenReader::product)
    }

    fn product(&mut self, operands: &mut Operands) -> Result<Expr> {
        self.chain([(Tok::Star, Function::Multiply), (Tok::Slash, Function::Divide)], operands, TokenReader::operand)
    }

    fn chain(
        &mut self,
        operators: [(Tok, Function); 2],
        operands: &mut Operands,
        read: fn(&mut Self, &mut Operands) -> Result<Expr>,
    ) -> Result<Expr> {
        let mut left = read(self, operands)?;
        while let Some(&(_, function)) = operators.iter().find(|&&(sign, _)| self.eat(sign)) {
            left = Expr::Apply(function, vec![left, read(self, operands)?]);
        }
        Ok(left)
    }

    fn operand(&mut self, operands: &mut Operands) -> Result<Expr> {
        operands.count += 1;
        if operands.count > MAX_OPERANDS {
            return Err(self.past_limit(message!(too_many_operands, most = MAX_OPERANDS)));
        }
        match (self.token.kind, self.peek()) {
            (Tok::Minus, next) if next != Tok::Number => {
                self.advance();
                Ok(Expr::Apply(Function::Negate, vec![self.nested(|reader| reader.operand(operands))?]))
            }
            (Tok::Open, _) => {
                self.advance();
                let inner = self.nested(|reader| reader.sum(operands))?;
                self.expect(Tok::Close, &message!(want_closing_bracket))?;
                Ok(inner)
            }
            (Tok::Word, Tok::Open) => self.nested(|reader| reader.call(operands)),
            (Tok::Word, Tok::OpenBrace) => {
                let aggregate = self.nested(TokenReader::aggregate)?;
                let result = aggregate.result;
                operands.aggregates.push(aggregate);
                Ok(Expr::Term(result))
            }
            (Tok::Word, Tok::Minus) if self.source.text[self.token.end..].starts_with('-') => {
                Err(self.error(message!(name_has_hyphen)))
            }
            _ => self.term().map(Expr::Term),
        }
    }

    fn call(&mut self, operands: &mut Operands) -> Result<Expr> {
        let (token, name) = (self.token, self.written());
        let Some(&(_, function, least, most)) = FUNCTIONS.iter().find(|entry| entry.0 == name) else {
            let name = clip(name, 40);
            let (hint, near) = if AGGREGATORS.iter().any(|(word, _)| *word == name) {
                (Some(message!(hint_aggregate, name = &name)), Vec::new())
            } else {
                let near = near_words(&name, function_names());
                (near.is_empty().then(|| message!(hint_feature_value, name = &name)), near)
            };
            return Err(self.error(message!(unknown_function, name, hint)).suggesting_words(near));
        };
        self.advance();
        self.advance();
        let mut arguments = self.list(|reader| reader.sum(operands))?;
        self.expect(Tok::Close, &message!(want_comma_or_bracket))?;
        if !(least..=most).contains(&arguments.len()) {
            let least = (least < most).then_some(least);
            return Err(self.error_at(token, message!(function_arguments, name, least, most)));
        }
        if function == Function::Round && arguments.len() == 1 {
            arguments.push(Expr::value(Value::integer(0)));
        }
        Ok(Expr::Apply(function, arguments))
    }

    fn aggregate(&mut self) -> Result<Aggregate> {
        let aggregator = self.choice(AGGREGATORS)?;
        self.advance();
        let terms = self.list(TokenReader::term)?;
        self.expect(Tok::Colon, &message!(want_aggregate_conditions))?;
        let body = self.body()?;
        self.expect(Tok::CloseBrace, &message!(want_comma_or_brace))?;
        Ok(Aggregate { result: Term::Var(self.fresh_variable()), aggregator, terms, body })
    }
}
