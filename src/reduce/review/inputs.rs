//! The inputs that some formulas read, each with enough values to show every way in which its tests can come out.

use std::collections::{BTreeMap, BTreeSet};

use fixedbitset::FixedBitSet;
use rust_decimal::Decimal;

use super::formula::Formula;
use super::search::{Goal, Region};
use crate::engine::Evaluator;
use crate::model::{Kind, Kinds, Predicate, Value};

/// The value of each input that matters. `None` if the object has none, or is not in the concept.
pub type Example = Vec<(Predicate, Option<Value>)>;

pub struct Inputs {
    /// Sorted. The first value of each is `None`, and the others are sorted.
    inputs: Vec<(Predicate, Vec<Option<Value>>)>,
}

impl Inputs {
    pub fn of<'f>(evaluator: &Evaluator, formulas: impl IntoIterator<Item = &'f Formula>) -> Inputs {
        let (mut constants, mut links) = (BTreeMap::<Predicate, BTreeSet<Value>>::new(), Vec::new());
        for formula in formulas {
            formula.visit_tests(&mut |test| match *test {
                Formula::Has(input) => _ = constants.entry(input).or_default(),
                Formula::Compares(feature, _, limit) => {
                    _ = constants.entry(Predicate::feature(feature)).or_default().insert(limit)
                }
                Formula::Versus(one, _, other) => links.push([one, other].map(Predicate::feature)),
                _ => {}
            });
        }
        // Columns that are compared with each other share their values, and need one each within every range.
        let mut groups = Vec::from_iter(constants.keys().map(|&input| vec![input]));
        for link in links {
            let joined =
                groups.extract_if(.., |group| link.iter().any(|input| group.contains(input))).flatten().collect();
            groups.push(joined);
        }
        let mut inputs = Vec::new();
        for group in groups {
            let values = match group[..] {
                [concept @ Predicate { arity: 1, .. }] => BTreeSet::from([concept.name]),
                _ => values_for(evaluator, &group, group.iter().flat_map(|input| &constants[input]).copied().collect()),
            };
            inputs.extend(
                group
                    .into_iter()
                    .map(|input| (input, [None].into_iter().chain(values.iter().copied().map(Some)).collect())),
            );
        }
        inputs.sort();
        Inputs { inputs }
    }

    pub fn predicates(&self) -> impl Iterator<Item = Predicate> {
        self.inputs.iter().map(|input| input.0)
    }

    /// Every combination of values. A feature is absent in some only if it `may_be_absent`.
    pub fn region(&self, may_be_absent: impl Fn(Value) -> bool) -> Region {
        let allowed = |at: usize, input: Predicate| {
            self.set(at, |value| value.is_some() || input.arity == 1 || may_be_absent(input.name))
        };
        self.predicates().enumerate().map(|(at, input)| allowed(at, input)).collect()
    }

    /// Where the formula is `wanted`. A condition that is not judged counts as being so only with `benefit_of_doubt`.
    pub fn goal(&self, formula: &Formula, wanted: bool, benefit_of_doubt: bool) -> Goal {
        let among = |input: Predicate, passes: &dyn Fn(Value) -> bool| {
            let at = self.position(input);
            Goal::Among(at, self.set(at, |value| value.is_some_and(passes) == wanted))
        };
        match *formula {
            Formula::Has(input) => among(input, &|_| true),
            Formula::Compares(feature, how, limit) => {
                among(Predicate::feature(feature), &|value| how.holds(value, limit))
            }
            Formula::Versus(one, how, other) => {
                let at = self.position(Predicate::feature(one));
                let with = |&own: &Option<Value>| {
                    let partner =
                        among(Predicate::feature(other), &|value| own.is_some_and(|own| how.holds(own, value)));
                    Goal::All(vec![Goal::Among(at, self.set(at, |value| value == own)), partner])
                };
                Goal::Any(self.inputs[at].1.iter().map(with).collect())
            }
            Formula::Unjudged => Goal::constant(benefit_of_doubt),
            Formula::Not(ref inner) => self.goal(inner, !wanted, benefit_of_doubt),
            Formula::All(ref parts) | Formula::Any(ref parts) => {
                let goals = parts.iter().map(|part| self.goal(part, wanted, benefit_of_doubt)).collect();
                if matches!(formula, Formula::All(_)) == wanted { Goal::All(goals) } else { Goal::Any(goals) }
            }
        }
    }

    /// Takes one point of `found`, and widens it within `all` as far as the goal holds. Returns that point without the
    /// inputs that do not matter, and the wider region. In a column of numbers or dates, the region has no holes.
    pub fn example(&self, goal: &Goal, found: &Region, all: &Region) -> (Example, Region) {
        let goal = goal.within(all);
        let point = Vec::from_iter(found.iter().map(|values| values.ones().find(|&at| at > 0).unwrap_or(0)));
        let mut region = Region::from_iter(
            point.iter().enumerate().map(|(input, &at)| self.set(input, |value| value == self.inputs[input].1[at])),
        );
        let mut example = Example::new();
        for (input, &at) in point.iter().enumerate() {
            let own = std::mem::replace(&mut region[input], all[input].clone());
            if !goal.holds_in(&region) {
                region[input] = own;
                example.push((self.inputs[input].0, self.inputs[input].1[at]));
            }
        }
        for (input, &at) in point.iter().enumerate() {
            let values = &self.inputs[input].1;
            for side in [Vec::from_iter((0..at).rev()), Vec::from_iter(at + 1..values.len())] {
                for next in side.into_iter().filter(|&next| all[input].contains(next)) {
                    if !region[input].put(next) && !goal.holds_in(&region) {
                        region[input].remove(next);
                        if values[next].is_some_and(Value::is_ordered) {
                            break;
                        }
                    }
                }
            }
        }
        (example, region)
    }

    fn position(&self, input: Predicate) -> usize {
        self.inputs.partition_point(|other| other.0 < input)
    }

    fn set(&self, input: usize, passes: impl Fn(Option<Value>) -> bool) -> FixedBitSet {
        let values = &self.inputs[input].1;
        let mut set = FixedBitSet::with_capacity(values.len());
        set.extend((0..values.len()).filter(|&at| passes(values[at])));
        set
    }
}

/// The `constants`, and as many values as the `group` has columns from each range between and around them.
fn values_for(evaluator: &Evaluator, group: &[Predicate], constants: BTreeSet<Value>) -> BTreeSet<Value> {
    let (database, count) = (evaluator.database(), group.len());
    let mentioned =
        Kinds::from_iter(constants.iter().map(|value| value.kind())).union(database.stated_kinds(group[0], 1));
    let kinds = database.feature_schema(group[0].name).kind.map_or(mentioned, Kinds::of);
    let mut values = BTreeSet::new();
    for kind in if kinds == Kinds::NONE { Kinds::of(Kind::Name) } else { kinds }.iter() {
        let own = Vec::from_iter(constants.iter().copied().filter(|value| value.kind() == kind));
        let stated = evaluator.scenario().layers().flat_map(|layer| database.column(layer, group[0], 1));
        let stated = stated.filter(|value| value.kind() == kind);
        values.extend(&own);
        if !matches!(kind, Kind::Number | Kind::Date) {
            values.extend(other_words(kind, &own, stated.collect(), count));
            continue;
        }
        let usual = if kind == Kind::Date { Value::date(jiff::civil::date(2000, 1, 1)) } else { Value::integer(0) };
        let least = own.first().copied().unwrap_or(usual);
        values.extend(std::iter::successors(Some(least), |&value| before(value)).take(count + 1));
        for (at, &low) in own.iter().enumerate() {
            values.extend(
                std::iter::successors(Some(low), |&value| after(value, own.get(at + 1).copied())).take(count + 1),
            );
        }
    }
    values
}

/// Values that no rule names: stated ones if there are enough, and else made up. A truth value has only its opposite.
fn other_words(kind: Kind, named: &[Value], stated: BTreeSet<Value>, count: usize) -> Vec<Value> {
    let word = |text: &str| if kind == Kind::Text { Value::text(text) } else { Value::name(text) };
    let is_all = |pair: &[Value; 2]| !named.is_empty() && named.iter().chain(&stated).all(|value| pair.contains(value));
    let pairs = [["yes", "no"], ["Yes", "No"], ["true", "false"]].map(|pair| pair.map(word));
    if let Some(pair) = pairs.into_iter().find(is_all) {
        return pair.into();
    }
    let made_up = (1..).map(|number| word(&if number == 1 { "other".to_owned() } else { format!("other_{number}") }));
    let others = stated.iter().copied().chain(made_up.filter(|value| !stated.contains(value)));
    others.filter(|value| !named.contains(value)).take(count).collect()
}

fn before(value: Value) -> Option<Value> {
    match value.as_date() {
        Some(date) => date.yesterday().ok().map(Value::date),
        None => value.as_number()?.ceil().checked_sub(Decimal::ONE).map(Value::number),
    }
}

/// A round value above `value` and below `limit`, if there is one.
fn after(value: Value, limit: Option<Value>) -> Option<Value> {
    let is_between = |next: &Value| *next > value && limit.is_none_or(|limit| *next < limit);
    if let Some(date) = value.as_date() {
        return date.tomorrow().ok().map(Value::date).filter(is_between);
    }
    let number = value.as_number()?;
    let halfway = || number.checked_add(limit?.as_number()?.checked_sub(number)? / Decimal::TWO);
    [number.floor().checked_add(Decimal::ONE), halfway()].into_iter().flatten().map(Value::number).find(is_between)
}
