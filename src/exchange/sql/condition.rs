//! SQL conditions, simplified as they are built, by laws that also hold for NULL.

use std::collections::BTreeSet;
use std::fmt;

use crate::model::Comparator;

/// A longer chain of operators is grouped, as SQLite counts each link against a depth of 1,000.
const LONGEST_CHAIN: usize = 50;

/// The cells without which something is NULL.
pub type Needs = BTreeSet<String>;

#[derive(Clone, Debug, PartialEq)]
pub enum Condition {
    Compare(String, Comparator, String, Needs),
    Among { operand: String, constants: Vec<String>, is_negated: bool, needs: Needs },
    All(Vec<Condition>),
    Any(Vec<Condition>),
}

impl Condition {
    pub const TRUE: Condition = Condition::All(Vec::new());
    pub const FALSE: Condition = Condition::Any(Vec::new());

    pub fn constant(holds: bool) -> Condition {
        if holds { Condition::TRUE } else { Condition::FALSE }
    }

    /// TRUE if the cells are filled, and else NULL.
    pub fn known(needs: &Needs) -> Condition {
        let known =
            |cell: &String| Condition::Compare(cell.clone(), Comparator::Equal, cell.clone(), [cell.clone()].into());
        Condition::all(needs.iter().map(known))
    }

    /// NULL unless the cells are filled.
    pub fn once_known(self, needs: &Needs) -> Condition {
        let known = Condition::known(needs);
        Condition::any([known.clone().negated(), Condition::all([known, self])])
    }

    pub fn all(parts: impl IntoIterator<Item = Condition>) -> Condition {
        let mut all = Vec::new();
        for part in parts {
            match part {
                Condition::All(inner) => inner.into_iter().for_each(|part| join(&mut all, part)),
                _ if part == Condition::FALSE => return part,
                _ => join(&mut all, part),
            }
        }
        // That a cell is filled goes without saying where another part needs it.
        let is_implied = |part: &Condition| {
            part.known_cell().is_some_and(|cell| all.iter().any(|other| other != part && other.needs(cell)))
        };
        let mut kept = Vec::from_iter(all.iter().filter(|part| !is_implied(part)).cloned());
        if kept.len() == 1 { kept.remove(0) } else { Condition::All(kept) }
    }

    pub fn any(parts: impl IntoIterator<Item = Condition>) -> Condition {
        Condition::all(parts.into_iter().map(Condition::negated)).negated()
    }

    pub fn negated(self) -> Condition {
        let each = |parts: Vec<Condition>| parts.into_iter().map(Condition::negated).collect();
        match self {
            Condition::Compare(left, comparator, right, needs) => {
                Condition::Compare(left, comparator.opposite(), right, needs)
            }
            Condition::Among { operand, constants, is_negated, needs } => {
                Condition::Among { operand, constants, is_negated: !is_negated, needs }
            }
            Condition::All(parts) => Condition::Any(each(parts)),
            Condition::Any(parts) => Condition::All(each(parts)),
        }
    }

    /// About how many bytes it takes to write.
    pub fn size(&self) -> usize {
        match self {
            Condition::Compare(left, _, right, _) => left.len() + right.len(),
            Condition::Among { operand, constants, .. } => operand.len() + constants.len(),
            Condition::All(parts) | Condition::Any(parts) => parts.iter().map(Condition::size).sum(),
        }
    }

    fn known_cell(&self) -> Option<&String> {
        match self {
            Condition::Compare(left, Comparator::Equal, right, needs) if left == right => needs.get(left),
            _ => None,
        }
    }

    /// Whether it is never TRUE without the cell.
    fn needs(&self, cell: &String) -> bool {
        match self {
            Condition::Compare(.., needs) | Condition::Among { needs, .. } => needs.contains(cell),
            Condition::All(parts) => parts.iter().any(|part| part.needs(cell)),
            Condition::Any(parts) => parts.iter().all(|part| part.needs(cell)),
        }
    }
}

/// Adds a part to a conjunction, with all that one operand must not be in one list.
fn join(all: &mut Vec<Condition>, part: Condition) {
    if let Condition::Among { operand, constants, is_negated: true, .. } = &part {
        for other in all.iter_mut() {
            if let Condition::Among { operand: same, constants: listed, is_negated: true, .. } = other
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

impl fmt::Display for Condition {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let grouped = |part: &Condition| match part {
            Condition::All(_) | Condition::Any(_) => format!("({part})"),
            _ => part.to_string(),
        };
        let chained = |parts: &[Condition], operator| chain(&Vec::from_iter(parts.iter().map(grouped)), operator);
        match self {
            Condition::Compare(left, comparator, right, _) => {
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
            Condition::Among { operand, constants, is_negated, .. } => match (&constants[..], is_negated) {
                ([only], false) => write!(out, "{operand} = {only}"),
                ([only], true) => write!(out, "{operand} <> {only}"),
                (_, false) => write!(out, "{operand} IN ({})", constants.join(", ")),
                (_, true) => write!(out, "{operand} NOT IN ({})", constants.join(", ")),
            },
            Condition::All(parts) if parts.is_empty() => out.write_str("TRUE"),
            Condition::Any(parts) if parts.is_empty() => out.write_str("FALSE"),
            Condition::All(parts) => out.write_str(&chained(parts, " AND ")),
            Condition::Any(parts) => out.write_str(&chained(parts, " OR ")),
        }
    }
}
