//! Numbers that differ between two states: by how much, and who gains and loses.

use rust_decimal::Decimal;
use rustc_hash::FxHashSet;

use crate::kb::results::Conclusion;
use crate::model::{Fact, Kind, Message, Scenario, Value, message};

/// Whether each row ends in a number, and the values before it have no other.
pub fn are_amounts(rows: &FxHashSet<&[Value]>) -> bool {
    let mut subjects = FxHashSet::default();
    rows.iter().all(|row| matches!(row.split_last(), Some((last, subject @ [_, ..])) if last.kind() == Kind::Number && subjects.insert(subject)))
}

/// How much the number rises. One that is absent counts as 0, but an unknown one gives no difference.
pub fn difference(pair: [Conclusion; 2]) -> Option<Decimal> {
    let [before, after] =
        pair.map(|conclusion| if conclusion == Conclusion::Absent { Some(Decimal::ZERO) } else { number(conclusion) });
    after?.checked_sub(before?)
}

/// Who gains and who loses among the `changes` of one predicate; `None` if none of them is of a number.
pub fn sum_up(name: Value, scenario: Scenario, changes: &[(Fact, [Conclusion; 2])]) -> Option<Message> {
    let numeric = Vec::from_iter(changes.iter().filter(|(_, pair)| pair.iter().any(|&one| number(one).is_some())));
    let known = Vec::from_iter(numeric.iter().filter_map(|(subject, pair)| Some((difference(*pair)?, subject))));
    let total = |moves: &[(Decimal, &Fact)]| moves.iter().try_fold(Decimal::ZERO, |sum, one| sum.checked_add(one.0));
    let side = |sign: Decimal| {
        let moves = known.iter().map(|&(by, subject)| (by * sign, subject)).filter(|one| one.0 > Decimal::ZERO);
        let moves = Vec::from_iter(moves);
        let &(most, subject) = moves.iter().min_by_key(|one| -one.0)?;
        Some(message!(
            amounts_moved,
            count = moves.len(),
            total = total(&moves),
            most,
            subject,
            is_several = moves.len() > 1
        ))
    };
    let (up, down, unknown) = (side(Decimal::ONE), side(Decimal::NEGATIVE_ONE), numeric.len() - known.len());
    let scenario = (scenario != Scenario::SHARED).then_some(scenario);
    (up.is_some() || down.is_some())
        .then(|| message!(amounts_changed, name, scenario, up, down, net = total(&known), unknown))
}

fn number(conclusion: Conclusion) -> Option<Decimal> {
    match conclusion {
        Conclusion::Reached(Some(value), _) | Conclusion::Stated(value) | Conclusion::Amount(value) => {
            value.as_number()
        }
        _ => None,
    }
}
