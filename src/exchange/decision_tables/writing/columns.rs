//! The columns of a table that is being written, and formulas as alternative rows of cells in them.

use std::collections::{BTreeMap, BTreeSet};

use super::TableCompilation;
use crate::engine::Evaluator;
use crate::exchange::decision_tables::DecisionTableFormat;
use crate::exchange::decision_tables::value_set::ValueSet;
use crate::exchange::decision_tables::words::truth;
use crate::model::{
    Atom, Comparator, Function, Kind, Kinds, Literal, Outcome, Predicate, Result, Term, Value, Var, error,
};
use crate::reduce::{Calculations, Formula, Operand};

/// The most rows that one rule may take.
const MOST_ROWS: usize = 1000;

/// What each tested column admits, by the column's position.
pub type Cells = BTreeMap<usize, ValueSet>;

/// A constant, or a column by its position.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Argument {
    Constant(Value),
    Column(usize),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Content {
    Feature,
    /// `true` for an instance.
    Concept,
    Calculation(Function, Vec<Argument>),
    /// `true` if the two columns compare so.
    Comparison(usize, Comparator, usize),
}

pub struct Column {
    pub name: Value,
    pub content: Content,
    /// The columns of features and concepts that its value comes from.
    pub inputs: BTreeSet<usize>,
    /// All that it can hold. Null is among that if it means "none", and not if it means "not known".
    pub domain: ValueSet,
    pub kinds: Kinds,
}

pub struct ColumnMaker<'m> {
    pub job: &'m TableCompilation<'m>,
    pub evaluator: &'m Evaluator,
    pub calculations: &'m Calculations,
    pub tested_for_absence: &'m BTreeSet<Value>,
    /// The constants that each feature is compared with.
    pub constants: BTreeMap<Value, BTreeSet<Value>>,
    pub columns: Vec<Column>,
}

impl Column {
    pub fn is_input(&self) -> bool {
        matches!(self.content, Content::Feature | Content::Concept)
    }

    pub fn holds_truths(&self) -> bool {
        self.domain.points().is_some()
    }
}

impl ColumnMaker<'_> {
    /// Rows of which one matches just where the formula is `wanted`.
    pub fn rows(&mut self, formula: &Formula, wanted: bool) -> Result<Vec<Cells>> {
        self.job.reasoner.budget.check()?;
        let (column, passing) = match *formula {
            Formula::Has(concept @ Predicate { arity: 1, .. }) => {
                (self.column(concept.name, Content::Concept), ValueSet::of([truth(true)]))
            }
            Formula::Has(feature) => (self.named(feature.name), ValueSet::NOT_NULL),
            Formula::Compares(name, how, limit) => (self.named(name), ValueSet::comparing(how, limit)),
            Formula::Versus(one, how, other) => {
                let content = Content::Comparison(self.named(one), how, self.named(other));
                (self.column(Value::UNKNOWN, content), ValueSet::of([truth(true)]))
            }
            Formula::Unjudged => return Ok(Vec::new()),
            Formula::Not(ref inner) => return self.rows(inner, !wanted),
            Formula::All(ref parts) | Formula::Any(ref parts) => {
                let needs_all = matches!(formula, Formula::All(_)) == wanted;
                let mut rows = Vec::from_iter(needs_all.then(Cells::new));
                for part in parts {
                    let own = self.rows(part, wanted)?;
                    let more = if needs_all { std::mem::take(&mut rows) } else { vec![Cells::new()] };
                    for row in more.iter().flat_map(|row| own.iter().filter_map(|other| both(row, other))) {
                        self.add(&mut rows, row)?;
                    }
                }
                return Ok(rows);
            }
        };
        let Column { domain, inputs, .. } = &self.columns[column];
        let cell = if wanted { domain.and(&passing) } else { domain.without(&passing) };
        let needed = inputs.iter().map(|&input| (input, self.columns[input].domain.clone()));
        let row = needed.filter(|(_, domain)| !domain.has_null).chain([(column, cell.clone())]);
        Ok(Vec::from_iter((!cell.is_empty()).then(|| row.collect())))
    }

    pub fn argument(&mut self, operand: Operand) -> Option<Argument> {
        match operand {
            Operand::Constant(value) => Some(Argument::Constant(value)),
            Operand::Column(name) => Some(Argument::Column(self.named(name))),
            Operand::Subject | Operand::Other => None,
        }
    }

    /// Adds a row to alternatives, and joins it with any that differs from it in one cell at most.
    fn add(&self, rows: &mut Vec<Cells>, mut row: Cells) -> Result<()> {
        self.job.reasoner.budget.check()?;
        let is_alike = |own: &Cells, its: &Cells| {
            own.keys().eq(its.keys()) && own.values().zip(its.values()).filter(|(own, its)| own != its).count() <= 1
        };
        while let Some(position) = rows.iter().position(|other| is_alike(&row, other)) {
            row.values_mut().zip(rows.remove(position).into_values()).for_each(|(own, its)| *own = own.or(&its));
            row.retain(|&column, cell| !(cell.has_null && *cell == self.columns[column].domain));
        }
        if !rows.iter().any(|other| covers(other, &row)) {
            rows.retain(|other| !covers(&row, other));
            rows.push(row);
        }
        if rows.len() > MOST_ROWS { Err(error!(Limit: rule_takes_too_many_rows, most = MOST_ROWS)) } else { Ok(()) }
    }

    /// The column of a feature, or of a calculation.
    fn named(&mut self, name: Value) -> usize {
        let content = match self.calculations.get(name) {
            None => Content::Feature,
            Some((function, operands)) => {
                Content::Calculation(function, operands.iter().filter_map(|&it| self.argument(it)).collect())
            }
        };
        self.column(name, content)
    }

    fn column(&mut self, name: Value, content: Content) -> usize {
        if let Some(known) = self.columns.iter().position(|column| column.name == name && column.content == content) {
            return known;
        }
        let parts = match &content {
            Content::Feature | Content::Concept => Vec::new(),
            Content::Comparison(one, _, other) => vec![*one, *other],
            Content::Calculation(_, arguments) => arguments
                .iter()
                .filter_map(|it| if let Argument::Column(part) = *it { Some(part) } else { None })
                .collect(),
        };
        let mut inputs = BTreeSet::from_iter(parts.iter().flat_map(|&part| self.columns[part].inputs.clone()));
        let (kinds, holds_truths) = match content {
            Content::Concept | Content::Comparison(..) => (Kinds::of(Kind::Name), true),
            Content::Feature | Content::Calculation(..) => self.kinds(name),
        };
        let mut domain = if holds_truths { ValueSet::of([true, false].map(truth)) } else { ValueSet::NOT_NULL };
        domain.has_null = match content {
            Content::Feature => self.null_means_none(Predicate::feature(name)),
            Content::Concept => self.null_means_none(Predicate::concept(name)),
            _ => inputs.iter().any(|&input| self.columns[input].domain.has_null),
        };
        inputs.extend(parts.is_empty().then_some(self.columns.len()));
        self.columns.push(Column { name, content, inputs, domain, kinds });
        self.columns.len() - 1
    }

    /// Also whether all its values are `true` or `false`.
    fn kinds(&self, name: Value) -> (Kinds, bool) {
        let (database, constants) = (self.evaluator.database(), self.constants.get(&name).into_iter().flatten());
        let kinds = self.calculations.kinds(name, database).union(constants.clone().map(|it| it.kind()).collect());
        let stated = self.job.reasoner.stated_values(self.job.scenario, name).map(|(_, value)| value);
        let (mut values, truths) = (constants.copied().chain(stated).peekable(), [true, false].map(truth));
        (kinds, values.peek().is_some() && values.all(|value| truths.contains(&value)))
    }

    /// Prentice tells a missing value from an absent one, where FEEL has only null. DMN needs null for the missing ones,
    /// unless a rule asks for absence. A sheet is read by Prentice again, so there null is free for the absent ones.
    fn null_means_none(&self, predicate: Predicate) -> bool {
        let terms = [Outcome::subject(), Var::anonymous(0)].map(Term::Var).into_iter().take(predicate.arity.into());
        let mut absences = self.evaluator.database().rows(self.job.scenario, Predicate::ABSENT);
        !self.evaluator.may_be_unknown(&[Literal::Atom(Atom::new(predicate.name, terms))])
            || predicate.arity == 2
                && (self.tested_for_absence.contains(&predicate.name)
                    || self.job.format == DecisionTableFormat::Sheet && absences.any(|row| row[0] == predicate.name))
    }
}

/// Whether the first row matches all that the second does.
pub fn covers(wider: &Cells, row: &Cells) -> bool {
    wider.iter().all(|(column, cell)| row.get(column).is_some_and(|own| cell.covers(own)))
}

/// `None` if nothing matches both.
pub fn both(one: &Cells, other: &Cells) -> Option<Cells> {
    let mut row = one.clone();
    for (&column, cell) in other {
        row.entry(column).and_modify(|own| *own = own.and(cell)).or_insert_with(|| cell.clone());
    }
    (!row.values().any(ValueSet::is_empty)).then_some(row)
}
