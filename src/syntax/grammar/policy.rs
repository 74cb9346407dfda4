//! Parameters and tests.

use std::sync::Arc;

use super::is_built_in;
use crate::model::{Claim, DatedValue, Declaration, Expectation, Result, Scenario, Value, message};
use crate::syntax::lexer::Tok;
use crate::syntax::reader::TokenReader;

impl TokenReader<'_> {
    /// `parameter limit = 16000 from 2024-01-01, 18000 from 2026-01-01 [in scenario NAME]`
    pub(super) fn dated_values(&mut self) -> Result<Vec<Declaration>> {
        if self.at(Tok::Word) && is_built_in(self.written()) {
            return Err(self.error(message!(parameter_named_like_function, name = self.written())));
        }
        let name = self.label()?;
        self.expect(Tok::Equal, &message!(want_parameter_values))?;
        let mut values: Vec<(Option<Value>, Value)> = Vec::new();
        loop {
            let (first, value) = (self.token, self.value()?);
            let from = self.after("from", TokenReader::day)?;
            if let Some(&(after, _)) = values.last().filter(|(earlier, _)| *earlier >= from) {
                return Err(self.error_at(first, message!(parameter_dates_unordered, after)));
            }
            values.push((from, value));
            if !self.eat(Tok::Comma) {
                break;
            }
        }
        let scenario = self.in_scenario()?;
        Ok(values
            .into_iter()
            .map(|(from, value)| Declaration::Parameter(DatedValue { name, scenario, from, value }))
            .collect())
    }

    /// `expect CONDITIONS [given FACTS] [in scenario NAME]`, or the same with `STEP` or `not STEP`
    pub(super) fn expectation(&mut self) -> Result<Declaration> {
        let claim = if self.after_brackets() == Tok::Then {
            let is_proposed = !self.eat_before_name("not");
            Claim::Step { step: self.step()?, is_proposed }
        } else {
            Claim::Conditions(self.body()?)
        };
        let given = self.after("given", |reader| reader.list(TokenReader::fact))?.unwrap_or_default();
        Ok(Declaration::Expectation(Arc::new(Expectation { claim, given, scenario: self.in_scenario()? })))
    }

    fn day(&mut self) -> Result<Value> {
        match self.token.kind {
            Tok::Parameter => self.bound(TokenReader::day),
            Tok::Date => self.date().map(Value::date),
            _ => Err(self.expected(&message!(want_first_day))),
        }
    }

    fn in_scenario(&mut self) -> Result<Scenario> {
        let name = self.after("in", |reader| reader.expect_word("scenario").and_then(|()| reader.label()))?;
        Ok(name.map_or(Scenario::SHARED, Scenario))
    }
}
