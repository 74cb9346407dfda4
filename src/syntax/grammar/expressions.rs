//! Expressions: arithmetic, functions, parameters, `if` and aggregates.

use crate::model::{Aggregate, Aggregator, Comparator, Expr, Function, Literal, Result, Term, Value, Var, message};
use crate::syntax::lexer::Tok;
use crate::syntax::place::clip;
use crate::syntax::reader::{TokenReader, near_words};

/// The most operands in one comparison, which also bounds the depth of `1 + 1 + …`.
const MAX_OPERANDS: usize = 256;

/// Each function's name, with its least and most arguments.
pub(in crate::syntax) const FUNCTIONS: &[(&str, Function, usize, usize)] = &[
    ("abs", Function::Abs, 1, 1),
    ("round", Function::Round, 1, 2),
    ("floor", Function::Floor, 1, 1),
    ("ceil", Function::Ceil, 1, 1),
    ("mod", Function::Mod, 2, 2),
    ("pow", Function::Pow, 2, 2),
    ("min", Function::Min, 2, MAX_OPERANDS),
    ("max", Function::Max, 2, MAX_OPERANDS),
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

/// Whether a call of `name` is part of the language, and so cannot be a parameter's.
pub(in crate::syntax) fn is_built_in(name: &str) -> bool {
    super::function_names().chain(AGGREGATORS.iter().map(|entry| entry.0)).chain(["not"]).any(|known| known == name)
}

/// The state of parsing one comparison.
#[derive(Default)]
pub(super) struct Operands {
    pub count: usize,
    /// The aggregates and conditionals in the comparison. In the expression, an anonymous variable stands for the
    /// result of each.
    parts: Vec<Literal>,
}

impl Operands {
    /// The parts, followed by the literal that uses their results.
    pub fn before(mut self, literal: Literal) -> Vec<Literal> {
        self.parts.push(literal);
        self.parts
    }
}

impl TokenReader<'_> {
    /// The literals for a comparison.
    pub(super) fn compared(
        &mut self,
        left: Expr,
        comparator: Comparator,
        right: Expr,
        operands: Operands,
    ) -> Vec<Literal> {
        let (&Expr::Term(first), Comparator::Equal, &Expr::Term(second), [part]) =
            (&left, comparator, &right, &operands.parts[..])
        else {
            return operands.before(Literal::Compare(left, comparator, right));
        };
        // In `?n = count {…}` the aggregate can set `?n` directly, so drop the anonymous variable.
        let (own, other) = if part.calculated() == Some(first) { (first, second) } else { (second, first) };
        self.anonymous -= usize::from(own == Term::Var(Var::anonymous(self.anonymous - 1)));
        vec![part.map_terms(&mut |term| if term == own { other } else { term })]
    }

    pub(super) fn sum(&mut self, operands: &mut Operands) -> Result<Expr> {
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
            (Tok::Word, Tok::Open) if self.at_word("if") => self.nested(|reader| reader.conditional(operands)),
            (Tok::Word | Tok::Quoted, Tok::Open) if !is_built_in(self.written()) => {
                self.nested(|reader| reader.parameter_call(operands))
            }
            (Tok::Word, Tok::Open) => self.nested(|reader| reader.call(operands)),
            (Tok::Word, Tok::OpenBrace) => {
                let aggregate = self.nested(TokenReader::aggregate)?;
                let result = aggregate.result;
                operands.parts.push(Literal::Aggregate(aggregate));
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
            let hint = AGGREGATORS.iter().any(|(word, _)| *word == name).then(|| message!(hint_aggregate, name));
            return Err(self.error(message!(unknown_function, name, hint)));
        };
        self.advance();
        self.advance();
        let mut arguments = self.list(|reader| reader.sum(operands))?;
        self.expect(Tok::Close, &message!(want_comma_or_bracket))?;
        if arguments.len() == 1 && AGGREGATORS.iter().any(|(word, _)| *word == name) {
            return Err(self.error_at(token, message!(extreme_of_one_value, name)));
        }
        if !(least..=most).contains(&arguments.len()) {
            let least = (least < most).then_some(least);
            return Err(self.error_at(token, message!(function_arguments, name, least, most)));
        }
        if function == Function::Round && arguments.len() == 1 {
            arguments.push(Expr::value(Value::integer(0)));
        }
        Ok(Expr::Apply(function, arguments))
    }

    /// `limit(DATE)`. Whether there is such a parameter is checked later, as a file may declare it further down.
    fn parameter_call(&mut self, operands: &mut Operands) -> Result<Expr> {
        let (token, name) = (self.token, self.label()?);
        self.advance();
        let arguments = if self.at(Tok::Close) { Vec::new() } else { self.list(|reader| reader.sum(operands))? };
        self.expect(Tok::Close, &message!(want_comma_or_bracket))?;
        if arguments.len() != 1 {
            let name = clip(&name.to_string(), 40);
            let near = near_words(&name, super::function_names());
            let hint = near.is_empty().then(|| message!(hint_parameter_takes_date));
            return Err(self.error_at(token, message!(unknown_function, name, hint)).suggesting_words(near));
        }
        Ok(Expr::Apply(Function::Parameter(name), arguments))
    }

    /// `if(CONDITION, A, B)`. The commas separate the arguments, so several conditions need brackets.
    fn conditional(&mut self, operands: &mut Operands) -> Result<Expr> {
        self.advance();
        self.advance();
        let before = self.literals;
        let when = self.alternatives(|reader| {
            let mut body = Vec::new();
            reader.literal(&mut body).map(|()| body)
        })?;
        // The condition is stored twice.
        self.count_literals(self.literals - before)?;
        let result = Term::Var(self.fresh_variable());
        let mut branch = || -> Result<_> {
            self.expect(Tok::Comma, &message!(want_if_values))?;
            let mut own = Operands::default();
            let value = self.sum(&mut own)?;
            Ok(self.compared(Expr::Term(result), Comparator::Equal, value, own))
        };
        let branches = [branch()?, branch()?];
        self.expect(Tok::Close, &message!(want_if_end))?;
        operands.parts.push(Literal::conditional(when, branches));
        Ok(Expr::Term(result))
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
