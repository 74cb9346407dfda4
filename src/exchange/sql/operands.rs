//! What a variable or an expression stands for in SQL, and how two of them compare.

use rust_decimal::prelude::ToPrimitive;

use super::condition::{Needs, SqlCondition};
use super::numbers::Number;
use super::patterns::matching;
use super::select::CaseExpression;
use super::translation::{LONGEST_SQL, Scope, Translator, too_large};
use crate::engine::Reading;
use crate::model::{
    Binding, Comparator, Datum, Expr, Field, Function, Kind, Literal, Predicate, Result, Schedule, Term, Value, Var,
    error,
};

/// The most digits of a count of days or characters.
const COUNT_DIGITS: u32 = 10;

#[derive(Clone, Debug)]
pub struct SqlOperand {
    pub form: OperandForm,
    pub needs: Needs,
}

#[derive(Clone, Debug)]
pub enum OperandForm {
    Constant(Value),
    /// The row's object.
    Subject,
    /// A cell of the row, by its column's name in the query.
    Cell(String, Kind, Predicate),
    Number(Number),
    /// A calculated date, name or text.
    Other(String, Kind),
}

impl SqlOperand {
    pub const SUBJECT: SqlOperand = SqlOperand { form: OperandForm::Subject, needs: Needs::new() };

    pub fn constant(value: Value) -> SqlOperand {
        SqlOperand { form: OperandForm::Constant(value), needs: Needs::new() }
    }

    pub fn as_constant(&self) -> Option<Value> {
        if let OperandForm::Constant(value) = self.form { Some(value) } else { None }
    }

    pub fn kind(&self) -> Kind {
        match self.form {
            OperandForm::Constant(value) => value.kind(),
            OperandForm::Subject => Kind::Name,
            OperandForm::Number(_) => Kind::Number,
            OperandForm::Cell(_, kind, _) | OperandForm::Other(_, kind) => kind,
        }
    }

    fn as_integer(&self) -> Option<i32> {
        self.as_constant()?.as_number().filter(|number| number.is_integer())?.to_i32()
    }
}

impl Translator<'_> {
    /// Translates an expression. All its variables must be in `scope`.
    pub fn operand(&mut self, expr: &Expr, scope: &Scope) -> Result<SqlOperand> {
        let (function, arguments) = match expr {
            Expr::Term(Term::Value(value)) => return Ok(SqlOperand::constant(*value)),
            Expr::Term(Term::Var(var)) => {
                return scope.get(var).cloned().ok_or_else(|| error!(sql_variable_unbound, variable = *var));
            }
            Expr::Apply(function, arguments) => (*function, arguments),
        };
        let arguments = arguments.iter().map(|argument| self.operand(argument, scope)).collect::<Result<Vec<_>>>()?;
        let constants = arguments.iter().map(|argument| argument.as_constant().map(Expr::value));
        let form = match constants.collect() {
            Some(constants) => self.folded(Expr::Apply(function, constants))?.map(OperandForm::Constant),
            None => self.applied(function, &arguments)?,
        };
        let form =
            form.ok_or_else(|| error!(sql_calculation_differs, calculation = Field::Code(self.printer.expr(expr))))?;
        match &form {
            OperandForm::Number(number) if number.size() > LONGEST_SQL => Err(too_large()),
            OperandForm::Other(sql, _) if sql.len() > LONGEST_SQL => Err(too_large()),
            _ => Ok(SqlOperand { form, needs: arguments.into_iter().flat_map(|argument| argument.needs).collect() }),
        }
    }

    pub fn compare(&mut self, left: &SqlOperand, comparator: Comparator, right: &SqlOperand) -> Result<SqlCondition> {
        let needs = &left.needs | &right.needs;
        let is_equality = matches!(comparator, Comparator::Equal | Comparator::NotEqual);
        let datum = |operand: &SqlOperand| operand.as_constant().map(Value::datum);
        let is_rdf = |operand| matches!(datum(operand), Some(Datum::Blank(_) | Datum::Tagged(..) | Datum::Typed(..)));
        let is_iri = |operand| matches!(datum(operand), Some(Datum::Iri(_)));
        match (&left.form, &right.form) {
            (&OperandForm::Constant(left), &OperandForm::Constant(right)) => {
                let test = Literal::Compare(Expr::value(left), comparator, Expr::value(right));
                Ok(SqlCondition::constant(self.evaluator.holds(&[test], &Binding::new(), Reading::Closed)?))
            }
            _ if left.kind() != right.kind() || is_equality && (is_rdf(left) || is_rdf(right)) => {
                let known = SqlCondition::known(&needs);
                Ok(if comparator == Comparator::NotEqual { known } else { known.negated() })
            }
            _ if !is_equality && [left, right].into_iter().any(|side| is_rdf(side) || is_iri(side)) => {
                Err(error!(sql_orders_rdf_term))
            }
            _ if let (Some(one), Some(other)) = (self.time(left), self.time(right)) => {
                let days = self.dialect.days_between(&self.plain(right)?, &self.plain(left)?);
                Ok(SqlCondition::Compare(format!("COALESCE({one} - {other}, {days})"), comparator, "0".into(), needs))
            }
            (OperandForm::Number(_), _) | (_, OperandForm::Number(_)) => {
                let (left, right) = self.number(left)?.sides(&self.number(right)?, self.dialect)?;
                Ok(SqlCondition::Compare(left, comparator, right, needs))
            }
            (OperandForm::Constant(_), _) if is_equality => self.compare(right, comparator, left),
            (_, OperandForm::Constant(_)) if is_equality => {
                let (operand, constants) = (self.plain(left)?, vec![self.plain(right)?]);
                Ok(SqlCondition::Among { operand, constants, is_negated: comparator == Comparator::NotEqual, needs })
            }
            _ => Ok(SqlCondition::Compare(self.plain(left)?, comparator, self.plain(right)?, needs)),
        }
    }

    /// The time of an operand that may be an instant.
    pub fn time(&self, operand: &SqlOperand) -> Option<String> {
        match &operand.form {
            OperandForm::Constant(value) => value.as_instant().map(|instant| self.dialect.time(instant)),
            OperandForm::Cell(name, ..) => self.table.time(name),
            _ => None,
        }
    }

    /// The SQL for any operand other than a calculated number. Of an instant, it is the day.
    pub fn plain(&self, operand: &SqlOperand) -> Result<String> {
        match &operand.form {
            OperandForm::Constant(value) => self.dialect.constant(*value),
            OperandForm::Subject => Ok("object".to_owned()),
            OperandForm::Cell(sql, ..) | OperandForm::Other(sql, _) => Ok(sql.clone()),
            OperandForm::Number(_) => Err(error!(sql_calculated_value)),
        }
    }

    fn number(&mut self, operand: &SqlOperand) -> Result<Number> {
        match (&operand.form, operand.as_constant().and_then(Value::as_number)) {
            (_, Some(constant)) => Ok(Number::constant(constant)),
            (OperandForm::Number(number), _) => Ok(number.clone()),
            (&OperandForm::Cell(_, Kind::Number, predicate), _) => self.table.number(predicate),
            _ => Err(error!(sql_calculates_with_kind, kind = operand.kind())),
        }
    }

    fn folded(&self, expr: Expr) -> Result<Option<Value>> {
        let result = Var::named("result");
        let body = [Literal::Compare(Expr::var(result), Comparator::Equal, expr)];
        Ok(self.evaluator.ask(&body, &Binding::new(), &[result], Reading::Closed)?.iter().next().map(|row| row[0]))
    }

    /// Translates a function call. `None` if SQL has no equivalent.
    fn applied(&mut self, function: Function, arguments: &[SqlOperand]) -> Result<Option<OperandForm>> {
        let kinds = Vec::from_iter(arguments.iter().map(SqlOperand::kind));
        if let Function::Parameter(name) = function {
            (kinds == [Kind::Date]).then(|| self.parameter(name, &arguments[0])).transpose()
        } else if matches!(function, Function::Min | Function::Max) {
            let are_alike = arguments.iter().all(|one| one.kind() == kinds[0] && self.time(one).is_none());
            are_alike.then(|| self.extreme(function == Function::Min, arguments)).transpose()
        } else if kinds.contains(&Kind::Date) || function == Function::Date {
            self.on_dates(function, arguments, &kinds)
        } else if kinds.iter().all(|&kind| kind == Kind::Number) {
            Ok(self.on_numbers(function, arguments)?.map(OperandForm::Number))
        } else {
            self.on_text(function, arguments)
        }
    }

    /// The parameter's values become the branches of a `CASE`, which is NULL before the first of them.
    fn parameter(&mut self, name: Value, date: &SqlOperand) -> Result<OperandForm> {
        let (dialect, date) = (self.dialect, self.plain(date)?);
        let schedule = Schedule::of(self.ontology, name, self.evaluator.scenario());
        let values = Vec::from_iter(schedule.values.iter().map(|(dated, _)| dated.value));
        let kind = values.first().ok_or_else(|| error!(sql_parameter_without_value, name))?.kind();
        let starts = schedule.values.iter().map(|(dated, _)| match dated.from {
            Some(from) => Ok(format!("{date} >= {}", dialect.constant(from)?)),
            None => Ok(format!("{date} IS NOT NULL")),
        });
        let starts = starts.collect::<Result<Vec<_>>>()?;
        let choose = |values: Vec<String>| {
            let mut case = CaseExpression::default();
            starts.iter().zip(values).rev().for_each(|(start, value)| case.when(start, value));
            case.otherwise("NULL")
        };
        if kind != Kind::Number {
            return Ok(OperandForm::Other(
                choose(values.into_iter().map(|value| dialect.constant(value)).collect::<Result<_>>()?),
                kind,
            ));
        }
        let numbers = Vec::from_iter(values.into_iter().filter_map(Value::as_number).map(Number::constant));
        Number::one_of(&numbers, dialect, |values| dialect.exact(&choose(values))).map(OperandForm::Number)
    }

    /// `min` or `max` of values of one kind.
    fn extreme(&mut self, is_least: bool, arguments: &[SqlOperand]) -> Result<OperandForm> {
        let (dialect, kind) = (self.dialect, arguments[0].kind());
        let known = SqlCondition::known(&arguments.iter().flat_map(|argument| argument.needs.clone()).collect());
        let choose = |values: Vec<String>| dialect.extreme(is_least, &values, &known.to_string());
        if kind != Kind::Number {
            return Ok(OperandForm::Other(
                choose(arguments.iter().map(|one| self.plain(one)).collect::<Result<_>>()?),
                kind,
            ));
        }
        let numbers = arguments.iter().map(|argument| self.number(argument)).collect::<Result<Vec<_>>>()?;
        Number::one_of(&numbers, dialect, choose).map(OperandForm::Number)
    }

    fn on_numbers(&mut self, function: Function, arguments: &[SqlOperand]) -> Result<Option<Number>> {
        let numbers = arguments.iter().map(|argument| self.number(argument)).collect::<Result<Vec<_>>>()?;
        let dialect = self.dialect;
        Ok(Some(match (function, &numbers[..]) {
            (Function::Add, [a, b]) => a.sum('+', b)?,
            (Function::Subtract, [a, b]) => a.sum('-', b)?,
            (Function::Multiply, [a, b]) => a.times(b)?,
            (Function::Divide, [a, b]) => a.over(b, dialect)?,
            (Function::Mod, [a, b]) => a.modulo(b, dialect)?,
            (Function::Pow, [a, _]) => match arguments[1].as_integer() {
                Some(times @ 1..=16) => (1..times).try_fold(a.clone(), |power, _| power.times(a))?,
                _ => return Ok(None),
            },
            (Function::Negate, [a]) => a.negated(),
            (Function::Abs, [a]) => a.abs(),
            (Function::Number, [a]) => a.clone(),
            (Function::Floor, [a]) => a.floor(dialect),
            (Function::Ceil, [a]) => a.negated().floor(dialect).negated(),
            (Function::Round, [a]) => a.round(0, dialect),
            (Function::Round, [a, _]) => match arguments[1].as_integer() {
                Some(places @ -12..=12) => a.round(places, dialect),
                _ => return Ok(None),
            },
            _ => return Ok(None),
        }))
    }

    fn on_dates(
        &mut self,
        function: Function,
        arguments: &[SqlOperand],
        kinds: &[Kind],
    ) -> Result<Option<OperandForm>> {
        use Kind::{Date as Day, Number as Count};
        let dialect = self.dialect;
        let (mut dates, mut numbers) = (Vec::new(), Vec::new());
        for argument in arguments {
            match argument.kind() {
                Day => dates.push(self.plain(argument)?),
                Count => numbers.push(self.number(argument)?),
                _ => return Ok(None),
            }
        }
        let part = |part, code, nth: usize| dialect.date_part(part, code, &dates[nth]);
        // Number each date as if every month had 32 days. The difference divided by 32 is then the number of whole
        // months.
        let rank = |nth| {
            format!("({} * 384 + {} * 32 + {})", part("YEAR", 'Y', nth), part("MONTH", 'm', nth), part("DAY", 'd', nth))
        };
        let between = |unit| dialect.quotient(&format!("({} - {})", rank(1), rank(0)), unit);
        let months = |years: &Number| years.whole(dialect).map(|years| format!("({years} * 12)"));
        let date = |sql| OperandForm::Other(sql, Day);
        Ok(Some(match (function, kinds) {
            (Function::Add, [Day, Count] | [Count, Day]) => {
                date(dialect.add_days(&dates[0], &numbers[0].whole(dialect)?))
            }
            (Function::Subtract, [Day, Count]) => {
                date(dialect.add_days(&dates[0], &numbers[0].negated().whole(dialect)?))
            }
            (Function::Subtract, [Day, Day]) => count(dialect.days_between(&dates[1], &dates[0])),
            (Function::AddMonths, [Day, Count]) => date(dialect.add_months(&dates[0], &numbers[0].whole(dialect)?)),
            (Function::AddYears, [Day, Count]) => date(dialect.add_months(&dates[0], &months(&numbers[0])?)),
            (Function::MonthsBetween, [Day, Day]) => count(between("32")),
            (Function::YearsBetween, [Day, Day]) => count(between("384")),
            (Function::Year, [Day]) => count(part("YEAR", 'Y', 0)),
            (Function::Month, [Day]) => count(part("MONTH", 'm', 0)),
            (Function::Day, [Day]) => count(part("DAY", 'd', 0)),
            (Function::Date, [Count, Count, Count]) => {
                // 2001 is not a leap year, so a day that it has exists in every year.
                let (Some(month), Some(day)) = (arguments[1].as_constant(), arguments[2].as_constant()) else {
                    return Ok(None);
                };
                let in_2001 = Expr::Apply(function, [Value::integer(2001), month, day].map(Expr::value).into());
                let Some(start) = self.folded(in_2001)? else { return Ok(None) };
                let years = numbers[0].sum('-', &Number::constant(2001.into()))?;
                date(dialect.add_months(&dialect.constant(start)?, &months(&years)?))
            }
            _ => return Ok(None),
        }))
    }

    /// Translates a function on text. `lower`, `upper` and numbers as text are left out, as they differ between
    /// dialects.
    fn on_text(&mut self, function: Function, arguments: &[SqlOperand]) -> Result<Option<OperandForm>> {
        let texts = arguments.iter().take_while(|argument| argument.kind() != Kind::Number);
        let texts = texts.map(|argument| self.plain(argument)).collect::<Result<Vec<_>>>()?;
        let sizes = Vec::from_iter(arguments[texts.len()..].iter().map(SqlOperand::as_integer));
        Ok(Some(match (function, &texts[..], &sizes[..]) {
            (Function::Text, [text], []) => OperandForm::Other(text.clone(), Kind::Text),
            (Function::Name, [text], []) => OperandForm::Other(text.clone(), Kind::Name),
            (Function::Concat, _, []) => OperandForm::Other(format!("({})", texts.join(" || ")), Kind::Text),
            (Function::Matches, [text, _], [])
                if let Some(pattern) = arguments[1].as_constant().and_then(Value::as_str) =>
            {
                count(format!("CAST({} AS INTEGER)", matching(self.dialect, text, pattern)?))
            }
            (Function::Length, [text], []) => count(self.dialect.exact(&format!("LENGTH({text})"))),
            (Function::Position, [text, part], []) => count(self.dialect.position(text, part)),
            (Function::Substring, [text], [Some(start @ 1..), Some(length @ 0..)]) => {
                OperandForm::Other(format!("SUBSTR({text}, {start}, {length})"), Kind::Text)
            }
            _ => return Ok(None),
        }))
    }
}

fn count(sql: String) -> OperandForm {
    OperandForm::Number(Number::scaled(sql, 0, COUNT_DIGITS))
}
