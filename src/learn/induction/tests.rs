use fastrand::Rng;

use super::cuts::roundest;
use super::*;
use crate::model::{Budget, Comparator, ErrorKind, Limits, Value};

fn object(row: usize) -> Value {
    Value::name(&format!("r{row}"))
}

/// Columns `a`, `b`, … of numbers below 1000, with the outcome that `outcome` gives each row.
fn table(rows: usize, columns: u8, seed: u64, outcome: impl Fn(&[i64]) -> &'static str) -> Evidence {
    let mut rng = Rng::with_seed(seed);
    let cells: Vec<Vec<i64>> = (0..rows).map(|_| (0..columns).map(|_| rng.i64(0..1000)).collect()).collect();
    let feature = |column: u8| {
        let pairs =
            cells.iter().enumerate().map(|(row, cells)| (object(row), Value::integer(cells[usize::from(column)])));
        Feature::new(Value::name(&char::from(b'a' + column).to_string()), pairs)
    };
    let labels = cells.iter().enumerate().map(|(row, cells)| (object(row), Value::name(outcome(cells)))).collect();
    Evidence { labels, features: (0..columns).map(feature).collect(), ..Evidence::default() }
}

#[test]
fn the_result_does_not_depend_on_the_order_of_the_evidence() {
    let mut evidence = table(40, 3, 1, |cells| if cells[0] + cells[1] > 1000 { "yes" } else { "no" });
    let found = induce(&evidence, &Budget::default()).unwrap();
    assert!(found.lists.len() > 1);
    evidence.labels.reverse();
    evidence.features.reverse();
    assert_eq!(induce(&evidence, &Budget::default()).unwrap(), found);
}

#[test]
fn a_rare_outcome_gets_a_rule_that_the_vote_backs() {
    let outcome = |cells: &[i64]| match cells {
        [_, 985..1000, ..] => "rare",
        [500..1000, ..] => "yes",
        _ => "no",
    };
    let found = induce(&table(250, 3, 2, outcome), &Budget::default()).unwrap();
    let rare = found.values.iter().position(|&value| value == Value::name("rare")).unwrap() as u32;
    let rule = found.lists[0].rules.iter().find(|rule| rule.value == rare).unwrap();
    let probe = &found.probes[rule.tests[0] as usize];
    assert_eq!(*probe.path, [Hop::Forward(Value::name("b"))]);
    assert!(matches!(probe.end, End::Compares(Comparator::Greater | Comparator::AtLeast, _)));
    let backing = found.lists.iter().filter(|list| list.rules.iter().any(|rule| rule.value == rare));
    assert!(backing.map(|list| list.weight).sum::<u32>() > 9_000);
}

#[test]
fn noise_gets_no_rule_and_a_high_bar() {
    let evidence = table(80, 3, 3, |cells| if cells[0] % 2 == 0 { "yes" } else { "no" });
    let found = induce(&evidence, &Budget::default()).unwrap();
    assert_eq!(found.lists[0].rules.len(), 1);
    assert!(found.accuracy.unwrap().vote < 0.65 && found.sure > 9_000);
}

#[test]
fn a_path_that_fans_out_is_left_and_reported() {
    let mut evidence = table(20, 1, 4, |cells| if cells[0] < 500 { "yes" } else { "no" });
    let lives_in = Value::name("lives_in");
    evidence.features.push(Feature::new(lives_in, (0..12_000).map(|row| (object(row), Value::name("town")))));
    evidence.concepts.push(Concept::new(Value::name("place"), [Value::name("town")]));
    let found = induce(&evidence, &Budget::default()).unwrap();
    assert_eq!(Vec::from_iter(found.caps), [Cap::FanOut(lives_in)]);
    assert_eq!(found.lists[0].rules.len(), 2);
}

#[test]
fn the_search_stops_at_the_limits() {
    let evidence = table(40, 3, 5, |cells| if cells[0] < 500 { "yes" } else { "no" });
    let usual = Limits::default();
    for limits in [Limits { time: Default::default(), ..usual }, Limits { memory: 100, ..usual }] {
        let budget = Budget::new(limits, Default::default(), Default::default());
        assert_eq!(induce(&evidence, &budget).unwrap_err().kind(), ErrorKind::Limit);
    }
}

#[test]
fn thresholds_are_round_and_lie_between_their_neighbours() {
    let number = |text: &str| Value::number(text.parse().unwrap());
    for (low, high, cut) in
        [("23950", "24100", "24000"), ("-0.31", "0.2", "0"), ("1.234", "1.26", "1.25"), ("17", "18", "17")]
    {
        assert_eq!(roundest(number(low), number(high)).0, number(cut));
    }
    let third = rust_decimal::Decimal::ONE / rust_decimal::Decimal::from(3);
    assert_eq!(roundest(Value::number(third), number("0.41")).0, number("0.4"));
    assert_eq!(roundest(Value::number(third), number("1000000000000000")).0, number("1000000000000000"));
    let date = |text: &str| Value::date(text.parse().unwrap());
    assert_eq!(roundest(date("2024-03-20"), date("2024-04-09")).0, date("2024-04-01"));
    let mut rng = Rng::with_seed(6);
    for _ in 0..2_000 {
        let mut ends =
            [(); 2].map(|()| Value::number(rust_decimal::Decimal::new(rng.i64(..) >> rng.u8(..63), rng.u32(..28))));
        ends.sort();
        assert!((ends[0]..=ends[1]).contains(&roundest(ends[0], ends[1]).0), "{ends:?}");
    }
}
