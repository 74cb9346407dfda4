//! Parses the part of FEEL that decision tables mostly use: tests of one value, and arithmetic.

use jiff::civil::Date;

use super::names::TableNames;
use super::table::Entry;
use crate::exchange::decimal;
use crate::exchange::decision_tables::words::{
    COMPARATORS, FUNCTIONS, KEYWORDS, OPERATORS, is_bare, is_name_part, truth,
};
use crate::exchange::import::ImportJob;
use crate::model::{Comparator, Error, Expr, Function, Message, Result, Term, Value, message};

/// The most operators, brackets and calls in one expression.
const MAX_PARTS: usize = 50;
const DATE_AND_TIME: &str = "date and time";
const DATE_PARTS: [&str; 8] = ["year", "month", "day", "weekday", "hour", "minute", "second", "timezone"];

/// A cell that tests its column's value. It holds if one of the alternatives does, or with `is_negated` if none does.
#[derive(Clone, Debug, Default)]
pub struct CellTest {
    pub is_negated: bool,
    /// Each is one comparison, or the two of a range.
    pub alternatives: Vec<Vec<(Comparator, Expr)>>,
    /// Whether `null` is an alternative too.
    pub has_null: bool,
}

/// What a column tests.
#[derive(Clone, Debug)]
pub enum Input {
    Value(Expr),
    /// Its value is `true` or `false`.
    Comparison(Expr, Comparator, Expr),
}

pub struct FeelParser<'p, 'n> {
    entry: &'p Entry,
    rest: &'p str,
    names: &'p mut TableNames<'n>,
    job: &'p ImportJob<'p>,
    /// The position of the cell's table.
    table: usize,
    /// The feature that the cell's strings are values of.
    feature: Option<Value>,
    parts: usize,
}

impl<'p, 'n> FeelParser<'p, 'n> {
    pub fn new(
        entry: &'p Entry,
        table: usize,
        feature: Option<Value>,
        names: &'p mut TableNames<'n>,
        job: &'p ImportJob,
    ) -> Self {
        FeelParser { entry, rest: &entry.text, names, job, table, feature, parts: 0 }
    }

    /// `None` for a cell that tests nothing.
    pub fn test(mut self) -> Result<Option<CellTest>> {
        if ["", "-", "–", "—"].contains(&self.rest) {
            return Ok(None);
        }
        let negated = self.rest.strip_prefix("not").and_then(|rest| rest.trim_start().strip_prefix('('));
        let mut test = CellTest { is_negated: negated.is_some(), ..CellTest::default() };
        self.rest = negated.unwrap_or(self.rest);
        loop {
            self.parts = 0;
            match self.alternative()? {
                Some(alternative) => test.alternatives.push(alternative),
                None => test.has_null = true,
            }
            if !self.eat(",") {
                break;
            }
        }
        if test.is_negated {
            self.expect(")")?;
        }
        self.ended(Some(test))
    }

    pub fn input(mut self) -> Result<Input> {
        if self.is_sheet() && is_bare(self.rest) {
            return Ok(Input::Value(Expr::var(self.names.var(self.rest, self.table, self.entry.line)?)));
        }
        let left = self.expression(0)?;
        let input = match self.comparator() {
            Some(comparator) => Input::Comparison(left, comparator, self.expression(0)?),
            None => Input::Value(left),
        };
        self.ended(input)
    }

    /// `None` for null.
    pub fn result(mut self) -> Result<Option<Expr>> {
        let result = if self.rest.is_empty() { None } else { self.value()? };
        self.ended(result)
    }

    fn alternative(&mut self) -> Result<Option<Vec<(Comparator, Expr)>>> {
        if let Some(comparator) = self.comparator() {
            let is_equality = matches!(comparator, Comparator::Equal | Comparator::NotEqual);
            return match if is_equality { self.value()? } else { Some(self.expression(0)?) } {
                None if comparator == Comparator::NotEqual => Err(self.not_read("!= null")),
                limit => Ok(limit.map(|limit| vec![(comparator, limit)])),
            };
        }
        let start = self.rest;
        if let Some(opening) = ["[", "(", "]"].into_iter().find(|bracket| self.eat(bracket)) {
            let low = self.expression(0)?;
            if self.eat("..") {
                let high = self.expression(0)?;
                let closing = ["]", ")", "["].into_iter().find(|bracket| self.eat(bracket));
                let from = if opening == "[" { Comparator::AtLeast } else { Comparator::Greater };
                let to = match closing.ok_or_else(|| self.unexpected())? {
                    "]" => Comparator::AtMost,
                    _ => Comparator::Less,
                };
                return Ok(Some(vec![(from, low), (to, high)]));
            }
            self.rest = start;
        }
        Ok(self.value()?.map(|value| vec![(Comparator::Equal, value)]))
    }

    /// A whole value. An empty string is null, as an empty cell of a table has no value.
    fn value(&mut self) -> Result<Option<Expr>> {
        self.rest = self.rest.trim_start();
        let (item, rest) = self.rest.split_at(self.rest.find([',', ')']).unwrap_or(self.rest.len()));
        let item = item.trim_end();
        let value = match &*item.to_lowercase() {
            "null" | "\"\"" => None,
            word @ ("true" | "false") => Some(truth(word == "true")),
            _ if self.is_sheet() && is_bare(item) => Some(self.names.string(item, self.feature)?),
            _ => return self.expression(0).map(Some),
        };
        self.rest = rest;
        Ok(value.map(Expr::value))
    }

    fn expression(&mut self, level: usize) -> Result<Expr> {
        let Some(operators) = OPERATORS.get(level) else { return self.operand() };
        let mut left = self.expression(level + 1)?;
        while let Some(&(sign, function)) = operators.iter().find(|(sign, _)| self.eat(sign)) {
            self.count_part()?;
            let operands = vec![left, self.expression(level + 1)?];
            let constant = |operand: &Expr| if let Expr::Term(Term::Value(it)) = *operand { Some(it) } else { None };
            let constants = Vec::from_iter(operands.iter().filter_map(constant));
            if constants.iter().any(|value| value.as_number().is_none()) {
                return Err(self.error(message!(feel_sign_without_numbers, sign, text = &self.entry.text)));
            }
            if self.is_sheet() && constants.len() == 2 && matches!(sign, "-" | "/") {
                return Err(self.error(message!(sheet_cell_ambiguous, text = &self.entry.text)));
            }
            left = Expr::Apply(function, operands);
        }
        Ok(left)
    }

    fn operand(&mut self) -> Result<Expr> {
        if self.eat("-") {
            self.count_part()?;
            return Ok(match self.operand()? {
                Expr::Term(Term::Value(it)) if let Some(number) = it.as_number() => Expr::value(Value::number(-number)),
                other => Expr::Apply(Function::Negate, vec![other]),
            });
        }
        if self.eat("(") {
            self.count_part()?;
            let inner = self.expression(0)?;
            return self.expect(")").map(|()| inner);
        }
        if let Some(text) = self.string()? {
            return self.names.string(&text, self.feature).map(Expr::value);
        }
        if self.eat("@") {
            return self.moment("@").map(Expr::value);
        }
        if self.rest.strip_prefix('.').unwrap_or(self.rest).starts_with(|first: char| first.is_ascii_digit()) {
            return self.number().map(Expr::value);
        }
        if let Some(holds) = [true, false].into_iter().find(|holds| self.word() == holds.to_string()) {
            self.rest = &self.rest[self.word().len()..];
            return Ok(Expr::value(truth(holds)));
        }
        let mut name = self.name()?.to_owned();
        while !self.rest.trim_start().starts_with("..") && self.eat(".") {
            let part = self.name()?;
            if DATE_PARTS.contains(&part) && !self.names.model.names.iter().any(|known| known == part) {
                return Err(self.not_read(&format!(".{part}")));
            }
            name = format!("{name}.{part}");
        }
        if self.eat("(") { self.call(&name) } else { self.names.var(&name, self.table, self.entry.line).map(Expr::var) }
    }

    fn call(&mut self, name: &str) -> Result<Expr> {
        self.count_part()?;
        let called = format!("{name}(…)");
        if ["date", DATE_AND_TIME].contains(&name) && self.rest.trim_start().starts_with(['"', '“']) {
            let moment = self.moment(&called)?;
            return self.expect(")").map(|()| Expr::value(moment));
        }
        let found = FUNCTIONS.into_iter().find(|function| function.0 == name);
        let (_, function, [least, most]) = found.ok_or_else(|| self.not_read(&called))?;
        let mut arguments = vec![self.expression(0)?];
        while self.eat(",") {
            arguments.push(self.expression(0)?);
        }
        self.expect(")")?;
        if !(least..=most).contains(&arguments.len()) {
            return Err(self.error(message!(feel_arguments_not_read, function = name, count = arguments.len())));
        }
        Ok(Expr::Apply(function, arguments))
    }

    /// A date or an instant, in quotes.
    fn moment(&mut self, construct: &str) -> Result<Value> {
        let text = self.string()?.ok_or_else(|| self.not_read(construct))?;
        let moment = text.parse().map(Value::instant).or_else(|_| text.parse().map(Value::date));
        moment.map_err(|_| self.error(message!(feel_not_a_date, text = &text)))
    }

    /// A number, or a date without quotes.
    fn number(&mut self) -> Result<Value> {
        let is_dated = |start: &&str| start.bytes().enumerate().all(|(at, it)| (it == b'-') == (at == 4 || at == 7));
        if let Some(start) = self.rest.get(.."2024-03-01".len()).filter(is_dated) {
            self.rest = &self.rest[start.len()..];
            return start
                .parse::<Date>()
                .map(Value::date)
                .map_err(|_| self.error(message!(feel_not_a_date, text = start)));
        }
        let end = self.rest.find(|it: char| !it.is_ascii_digit() && it != '.').unwrap_or(self.rest.len());
        let (digits, rest) = self.rest.split_at(self.rest[..end].find("..").unwrap_or(end));
        // `21,000` would be the list of 21 and 0.
        let next = rest.strip_prefix(',').unwrap_or_default().as_bytes();
        if matches!(next, [b'0', b'0'..=b'9', ..]) || self.is_sheet() && next.first().is_some_and(u8::is_ascii_digit) {
            return Err(self.error(message!(feel_comma_in_number, text = &self.entry.text)));
        }
        self.rest = rest;
        decimal::exact(digits).map(Value::number).ok_or_else(|| self.error(message!(feel_not_a_number, text = digits)))
    }

    fn string(&mut self) -> Result<Option<String>> {
        let closing: &[char] = match () {
            () if self.eat("\"") => &['"'],
            () if self.eat("“") || self.eat("„") => &['”', '“', '"'],
            () => return Ok(None),
        };
        let (mut text, mut characters) = (String::new(), self.rest.chars());
        while let Some(character) = characters.next() {
            match character {
                _ if closing.contains(&character) => {
                    self.rest = characters.as_str();
                    return Ok(Some(text));
                }
                '\\' => match characters.next() {
                    Some('n') => text.push('\n'),
                    Some('r') => text.push('\r'),
                    Some('t') => text.push('\t'),
                    Some(letter @ ('u' | 'U')) => {
                        let digits = String::from_iter(characters.by_ref().take(if letter == 'u' { 4 } else { 6 }));
                        let escaped = u32::from_str_radix(&digits, 16).ok().and_then(char::from_u32);
                        text.push(escaped.ok_or_else(|| self.not_read(&format!("\\{letter}{digits}")))?);
                    }
                    Some(own @ ('"' | '\'' | '\\')) => text.push(own),
                    other => text.extend(['\\'].into_iter().chain(other)),
                },
                _ => text.push(character),
            }
        }
        self.rest = "";
        Err(self.unexpected())
    }

    /// A name in backticks, one that the file declares, or else the words up to the next sign or keyword.
    fn name(&mut self) -> Result<&'p str> {
        if self.eat("`") {
            let (name, rest) =
                self.rest.split_once('`').filter(|it| !it.0.is_empty()).ok_or_else(|| self.unexpected())?;
            self.rest = rest;
            return Ok(name);
        }
        let start = self.rest;
        let is_next = |name: &&str| start.strip_prefix(name).is_some_and(|rest| !rest.starts_with(is_name_part));
        let declared = self.names.model.names.iter().map(String::as_str).chain([DATE_AND_TIME]).filter(is_next);
        let mut length = 0;
        while !self.word().is_empty() && !KEYWORDS.contains(&self.word()) {
            length = start.len() - self.rest.len() + self.word().len();
            self.rest = start[length..].trim_start_matches(' ');
        }
        let name;
        (name, self.rest) = start.split_at(declared.map(str::len).fold(length, usize::max));
        if name.is_empty() { Err(self.unexpected()) } else { Ok(name) }
    }

    fn word(&self) -> &'p str {
        self.rest.split(|character| !is_name_part(character)).next().unwrap_or_default()
    }

    fn comparator(&mut self) -> Option<Comparator> {
        COMPARATORS.into_iter().find(|(sign, _)| self.eat(sign)).map(|found| found.1)
    }

    fn eat(&mut self, sign: &str) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(sign).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, sign: &str) -> Result<()> {
        if self.eat(sign) { Ok(()) } else { Err(self.unexpected()) }
    }

    fn ended<T>(&mut self, parsed: T) -> Result<T> {
        self.rest = self.rest.trim_start();
        if self.rest.is_empty() { Ok(parsed) } else { Err(self.unexpected()) }
    }

    fn count_part(&mut self) -> Result<()> {
        self.parts += 1;
        match self.parts {
            ..=MAX_PARTS => Ok(()),
            _ => Err(self.job.over_limit(self.entry.line, message!(feel_too_long, most = MAX_PARTS))),
        }
    }

    fn is_sheet(&self) -> bool {
        self.names.model.tables[self.table].sheet.is_some()
    }

    fn unexpected(&self) -> Error {
        match (self.word(), self.rest.chars().next()) {
            (_, None) => self.error(message!(feel_cut_short, text = &self.entry.text)),
            (_, Some('[')) => self.not_read("[…]"),
            (_, Some('{')) => self.not_read("{…}"),
            ("", Some(sign)) => self.not_read(&sign.to_string()),
            (word, _) => self.not_read(word),
        }
    }

    fn not_read(&self, construct: &str) -> Error {
        self.error(message!(feel_not_read, construct, text = &self.entry.text, is_sheet = self.is_sheet()))
    }

    fn error(&self, message: Message) -> Error {
        self.job.error(self.entry.line, message)
    }
}
