//! Arithmetic on an object's columns. A decision table can test its result as if that were a column too.

use crate::engine::Database;
use crate::model::{Function, Kind, Kinds, Predicate, Value};

/// What a variable stands for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operand {
    Subject,
    Constant(Value),
    /// A feature; or a number, which stands for one of the [`Calculations`].
    Column(Value),
    Other,
}

#[derive(Default)]
pub struct Calculations(Vec<(Function, Vec<Operand>)>);

impl Calculations {
    /// `None` if the column is a feature.
    pub fn get(&self, column: Value) -> Option<(Function, &[Operand])> {
        let (function, operands) = self.0.get(usize::try_from(column.as_small_integer()?).ok()?)?;
        Some((*function, operands))
    }

    /// The column for the result, or [`Operand::Other`] if it is no arithmetic on numbers.
    pub(super) fn column(&mut self, function: Function, operands: &[Operand], database: &Database) -> Operand {
        use Function::{Abs, Add, Ceil, Date, Divide, Floor, Max, Min, Mod, Multiply, Negate, Pow, Subtract};
        let is_number = |operand: &Operand| match *operand {
            Operand::Constant(value) => value.kind() == Kind::Number,
            Operand::Column(column) => self.kinds(column, database).iter().all(|kind| kind == Kind::Number),
            Operand::Subject | Operand::Other => false,
        };
        let is_arithmetic = [Abs, Add, Ceil, Date, Divide, Floor, Max, Min, Mod, Multiply, Negate, Pow, Subtract];
        if !is_arithmetic.contains(&function) || !operands.iter().all(is_number) {
            return Operand::Other;
        }
        let calculation = (function, operands.to_vec());
        let position = self.0.iter().position(|known| *known == calculation).unwrap_or(self.0.len());
        self.0.extend((position == self.0.len()).then_some(calculation));
        Operand::Column(Value::integer(position as i64))
    }

    /// The kinds that the column is known to hold.
    pub fn kinds(&self, column: Value, database: &Database) -> Kinds {
        match self.get(column) {
            Some((Function::Date, _)) => Kinds::of(Kind::Date),
            Some(_) => Kinds::of(Kind::Number),
            None => (database.feature_schema(column).kind)
                .map_or_else(|| database.stated_kinds(Predicate::feature(column), 1), Kinds::of),
        }
    }
}
