//! SQL conditions, simplified as they are built, by laws that also hold for NULL.

use std::collections::BTreeSet;
use std::fmt;

use crate::model::Comparator;

/// Longer chains of operators are split into parenthesised groups, as SQLite limits an expression's depth to 1,000.
const LONGEST_CHAIN: usize = 50;

/// The cells that an expression needs: it is NULL if any of them is blank.
pub type Needs = BTreeSet<String>;

#[derive(Clone, Debug, PartialEq)]
pub enum SqlCondition {
    Compare(String, Comparator, String, Needs),
    Among { operand: String, constants: Vec<String>, is_negated: bool, needs: Needs },
    All(Vec<SqlCondition>),
    Any(Vec<SqlCondition>),
}

impl SqlCondition {
    pub const TRUE: SqlCondition = SqlCondition::All(Vec::new());
    pub const FALSE: SqlCondition = SqlCondition::Any(Vec::new());

    pub fn constant(holds: bool) -> SqlCondition {
        if holds { SqlCondition::TRUE } else { SqlCondition::FALSE }
    }

    /// A condition that is TRUE if the cells are all filled, and NULL otherwise.
    pub fn known(needs: &Needs) -> SqlCondition {
        let known =
            |cell: &String| SqlCondition::Compare(cell.clone(), Comparator::Equal, cell.clone(), [cell.clone()].into());
        SqlCondition::all(needs.iter().map(known))
    }

    /// This condition if the cells are all filled, and NULL otherwise.
    pub fn once_known(self, needs: &Needs) -> SqlCondition {
        let known = SqlCondition::known(needs);
        SqlCondition::any([known.clone().negated(), SqlCondition::all([known, self])])
    }

    pub fn all(parts: impl IntoIterator<Item = SqlCondition>) -> SqlCondition {
        let mut all = Vec::new();
        for part in parts {
            match part {
                SqlCondition::All(inner) => inner.into_iter().for_each(|part| join(&mut all, part)),
                _ if part == SqlCondition::FALSE => return part,
                _ => join(&mut all, part),
            }
        }
        // A test that a cell is filled is redundant where another part needs that cell.
        let is_implied = |part: &SqlCondition| {
            part.known_cell().is_some_and(|cell| all.iter().any(|other| other != part && other.needs(cell)))
        };
        let mut kept = Vec::from_iter(all.iter().filter(|part| !is_implied(part)).cloned());
        if kept.len() == 1 { kept.remove(0) } else { SqlCondition::All(kept) }
    }

    pub fn any(parts: impl IntoIterator<Item = SqlCondition>) -> SqlCondition {
        SqlCondition::all(parts.into_iter().map(SqlCondition::negated)).negated()
    }

    pub fn negated(self) -> SqlCondition {
        let each = |parts: Vec<SqlCondition>| parts.into_iter().map(SqlCondition::negated).collect();
        match self {
            SqlCondition::Compare(left, comparator, right, needs) => {
                SqlCondition::Compare(left, comparator.opposite(), right, needs)
            }
            SqlCondition::Among { operand, constants, is_negated, needs } => {
                SqlCondition::Among { operand, constants, is_negated: !is_negated, needs }
            }
            SqlCondition::All(parts) => SqlCondition::Any(each(parts)),
            SqlCondition::Any(parts) => SqlCondition::All(each(parts)),
        }
    }

    /// About how many bytes it takes to write.
    pub fn size(&self) -> usize {
        match self {
            SqlCondition::Compare(left, _, right, _) => left.len() + right.len(),
            SqlCondition::Among { operand, constants, .. } => operand.len() + constants.len(),
            SqlCondition::All(parts) | SqlCondition::Any(parts) => parts.iter().map(SqlCondition::size).sum(),
        }
    }

    fn known_cell(&self) -> Option<&String> {
        match self {
            SqlCondition::Compare(left, Comparator::Equal, right, needs) if left == right => needs.get(left),
            _ => None,
        }
    }

    /// Whether the condition can be TRUE only if `cell` is filled.
    fn needs(&self, cell: &String) -> bool {
        match self {
            SqlCondition::Compare(.., needs) | SqlCondition::Among { needs, .. } => needs.contains(cell),
            SqlCondition::All(parts) => parts.iter().any(|part| part.needs(cell)),
            SqlCondition::Any(parts) => parts.iter().all(|part| part.needs(cell)),
        }
    }
}

/// Adds a part to a conjunction. Values that the same operand must differ from are merged into one list.
fn join(all: &mut Vec<SqlCondition>, part: SqlCondition) {
    if let SqlCondition::Among { operand, constants, is_negated: true, .. } = &part {
        for other in all.iter_mut() {
            if let SqlCondition::Among { operand: same, constants: listed, is_negated: true, .. } = other
                && same == operand
            {
                return listed.extend_from_slice(constants);
            }
        }
    }
    if !all.contains(&part) {
        all.push(part);
    }
}

/// The parts, with an associative operator between them.
pub fn chain(parts: &[String], operator: &str) -> String {
    if parts.len() <= LONGEST_CHAIN {
        return parts.join(operator);
    }
    chain(&Vec::from_iter(parts.chunks(LONGEST_CHAIN).map(|group| format!("({})", group.join(operator)))), operator)
}

impl fmt::Display for SqlCondition {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let grouped = |part: &SqlCondition| match part {
            SqlCondition::All(_) | SqlCondition::Any(_) => format!("({part})"),
            _ => part.to_string(),
        };
        let chained = |parts: &[SqlCondition], operator| chain(&Vec::from_iter(parts.iter().map(grouped)), operator);
        match self {
            SqlCondition::Compare(left, comparator, right, _) => {
                let sign = match comparator {
                    Comparator::Equal => "=",
                    Comparator::NotEqual => "<>",
                    Comparator::Less => "<",
                    Comparator::AtMost => "<=",
                    Comparator::Greater => ">",
                    Comparator::AtLeast => ">=",
                };
                write!(out, "{left} {sign} {right}")
            }
            SqlCondition::Among { operand, constants, is_negated, .. } => match (&constants[..], is_negated) {
                ([only], false) => write!(out, "{operand} = {only}"),
                ([only], true) => write!(out, "{operand} <> {only}"),
                (_, false) => write!(out, "{operand} IN ({})", constants.join(", ")),
                (_, true) => write!(out, "{operand} NOT IN ({})", constants.join(", ")),
            },
            SqlCondition::All(parts) if parts.is_empty() => out.write_str("TRUE"),
            SqlCondition::Any(parts) if parts.is_empty() => out.write_str("FALSE"),
            SqlCondition::All(parts) => out.write_str(&chained(parts, " AND ")),
            SqlCondition::Any(parts) => out.write_str(&chained(parts, " OR ")),
        }
    }
}
