use fastrand::Rng;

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

fn column(name: &str, cells: impl IntoIterator<Item = Value>) -> Feature {
    Feature::new(Value::name(name), cells.into_iter().enumerate().map(|(row, cell)| (object(row), cell)))
}

/// Evidence of one feature, with the outcome `yes` for the rows that `passes`.
fn one_column(feature: Feature, passes: impl Fn(usize) -> bool) -> Evidence {
    let label = |row| (object(row), Value::name(if passes(row) { "yes" } else { "no" }));
    Evidence { labels: (0..feature.values.len()).map(label).collect(), features: vec![feature], ..Evidence::default() }
}

fn learn(evidence: &Evidence) -> Found {
    induce(evidence, &Budget::default()).unwrap()
}

/// The feature that each probe starts from, in `when` and in `sure_if`.
fn reads(found: &Found) -> Vec<String> {
    let probes = found.rules.iter().flat_map(|rule| rule.when.iter().chain(rule.sure_if.iter().flatten()));
    probes.map(|probe| probe.path[0].name().to_string()).collect()
}

fn accuracy(found: &Found, evidence: &Evidence) -> f32 {
    let right = evidence.labels.iter().filter(|&&(object, label)| found.held_out.contains(&(object, Some(label))));
    right.count() as f32 / found.held_out.len() as f32
}

fn is_left_out(feature: Feature) -> bool {
    let evidence = one_column(feature, |row| row % 2 == 0);
    evidence::screening::of_feature(&evidence.features[0], &evidence, &evidence.objects()) == Some(Flaw::Identifier)
}

#[test]
fn the_result_depends_on_neither_the_order_of_the_evidence_nor_the_threads() {
    let mut evidence = table(40, 3, 1, |cells| if cells[0] + cells[1] > 1000 { "yes" } else { "no" });
    let found = learn(&evidence);
    assert!(found.rules.len() > 1);
    evidence.labels.reverse();
    evidence.features.reverse();
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    assert_eq!(one_thread.install(|| learn(&evidence)), found);
}

#[test]
fn a_plain_threshold_is_one_round_test() {
    let found = learn(&one_column(column("income", (0..20).map(|row| Value::integer(row * 10))), |row| row < 10));
    assert_eq!(reads(&found), ["income"]);
    assert!(matches!(found.rules[0].when[0].end, End::Compares(_, cut) if cut == Value::integer(100)));
}

#[test]
fn a_column_that_settles_every_example_is_always_sure() {
    let cells = (0..40).map(|row| Value::name(["yes", "no"][row % 2]));
    let evidence = one_column(column("member", cells), |row| row % 2 == 0);
    let found = learn(&evidence);
    assert_eq!(reads(&found), ["member"]);
    assert!(found.rules.iter().all(|rule| rule.sure_if == [[]]));
    assert_eq!(accuracy(&found, &evidence), 1.0);
}

#[test]
fn a_rare_outcome_gets_its_rule() {
    let outcome = |cells: &[i64]| match cells {
        [_, 985..1000, ..] => "rare",
        [500..1000, ..] => "yes",
        _ => "no",
    };
    let found = learn(&table(250, 3, 2, outcome));
    let rule = found.rules.iter().find(|rule| rule.value == Value::name("rare")).unwrap();
    assert_eq!(*rule.when[0].path, [Hop::Forward(Value::name("b"))]);
    assert!(matches!(rule.when[0].end, End::Compares(Comparator::Greater | Comparator::AtLeast, _)));
}

#[test]
fn a_rare_outcome_in_a_corner_survives_distillation() {
    let outcome = |cells: &[i64]| match cells {
        [_, _, 900..1000, 900..1000] => "rare",
        _ if cells[0] + cells[1] > 1000 => "yes",
        _ => "no",
    };
    let found = learn(&table(600, 4, 9, outcome));
    let rule = found.rules.iter().find(|rule| rule.value == Value::name("rare")).unwrap();
    assert_eq!(Vec::from_iter(rule.when.iter().map(|probe| probe.path[0].name().to_string())), ["c", "d"]);
}

#[test]
fn a_slanted_boundary_earns_more_tests_with_more_labels() {
    let outcome = |cells: &[i64]| if cells[0] + cells[1] > 1000 { "yes" } else { "no" };
    let (few, many) = (table(40, 2, 10, outcome), table(300, 2, 10, outcome));
    let found = learn(&many);
    assert!(reads(&found).len() > reads(&learn(&few)).len());
    assert!(found.held_out.len() == 300 && accuracy(&found, &many) > 0.9);
}

#[test]
fn a_kinship_is_learned_from_a_few_examples() {
    // The objects form chains of three generations: 0 is the parent of 1, and 1 of 2.
    let links = (0..60).filter(|row| row % 3 < 2).map(|row| (object(row), object(row + 1)));
    let label = |row| (object(row), Value::name(if row % 3 == 0 { "grandparent" } else { "no" }));
    let found = learn(&Evidence {
        labels: (0..15).map(label).collect(),
        undecided: (15..60).map(object).collect(),
        concepts: vec![Concept::new(Value::name("person"), (0..60).map(object))],
        features: vec![Feature::new(Value::name("child"), links)],
        elicited: Vec::new(),
    });
    assert_eq!(reads(&found), ["child"]);
    assert!(
        found.held_out.iter().all(|&(object, value)| (0..15).map(label).any(|own| own == (object, value.unwrap())))
    );
}

#[test]
fn noise_gets_one_rule_that_is_never_sure() {
    let evidence = table(80, 3, 3, |cells| if cells[0] % 2 == 0 { "yes" } else { "no" });
    let found = learn(&evidence);
    assert!(found.rules.len() == 1 && found.rules[0].sure_if.is_empty());
    assert!(accuracy(&found, &evidence) < 0.65);
}

#[test]
fn a_held_out_example_is_unknown_if_it_hangs_on_a_blank_or_a_new_category() {
    let cells = (0..41).map(|row| Value::name(if row == 40 { "N" } else { ["yes", "no"][row % 2] }));
    let mut evidence = one_column(column("member", cells), |row| row % 2 == 0 && row < 40);
    evidence.features[0].values.remove(&object(1));
    evidence.features[0].missing.insert(object(1));
    let unknown = learn(&evidence).held_out.into_iter().filter(|(_, value)| value.is_none());
    assert_eq!(Vec::from_iter(unknown), [(object(1), None), (object(40), None)]);
}

#[test]
fn names_are_no_evidence_but_a_long_tail_is() {
    let mut rng = Rng::with_seed(7);
    let mut words = |name: &str, draw: fn(&mut Rng) -> u32| {
        column(name, (0..600).map(|_| Value::name(&format!("w{}", draw(&mut rng)))))
    };
    for name in ["surname", "last", "firstName", "applicant_name"] {
        assert!(is_left_out(words(name, |rng| rng.u32(..30))), "{name}");
    }
    assert!(is_left_out(words("column_3", |rng| rng.u32(..400))));
    assert!(!is_left_out(words("country_name", |rng| rng.u32(..90))));
    assert!(!is_left_out(words("charge", |rng| 2000f32.powf(rng.f32()) as u32)));
    assert!(!is_left_out(words("first", |rng| rng.u32(..2))));
}

#[test]
fn a_row_counter_is_no_evidence_but_ages_are() {
    let numbers = |name, first: i64, step: i64| column(name, (0..43).map(|row| Value::integer(first + row * step)));
    assert!(is_left_out(numbers("row", 1, 1)) && is_left_out(numbers("ticket", 52_340, 1)));
    assert!(is_left_out(numbers("case_number", 13_011_352, 977)));
    assert!(!is_left_out(numbers("age", 0, 1)) && !is_left_out(numbers("built", 1970, 1)));
    assert_eq!(reads(&learn(&one_column(numbers("alter", 18, 1), |row| row < 22))), ["alter"]);
}

#[test]
fn the_most_telling_objects_lie_near_the_boundary_and_are_no_twins() {
    let mut evidence = table(240, 2, 8, |cells| if cells[0] < 500 { "yes" } else { "no" });
    let candidates = Vec::from_iter(evidence.labels.drain(30..).map(|(object, _)| object));
    let ask = |evidence: &Evidence, among: &[Value]| most_telling(evidence, among, 3, &Budget::default()).unwrap();
    let best = ask(&evidence, &candidates).remove(0);
    assert!((400..600).contains(&evidence.features[0].of(best.object)[0].as_small_integer().unwrap()));
    assert!(best.probabilities[0].1 >= best.probabilities[1].1);

    let twins = [best.object, Value::name("twin")];
    for feature in &mut evidence.features {
        feature.values.insert(twins[1], feature.of(twins[0]).into());
    }
    let doubts = ask(&evidence, &[&candidates[..], &twins].concat());
    assert_eq!(doubts.iter().filter(|doubt| twins.contains(&doubt.object)).count(), 1);
    evidence.labels.truncate(1);
    assert_eq!(ask(&evidence, &candidates).len(), 3);
    assert!(learn(&evidence).held_out.is_empty());
}

#[test]
fn a_path_that_fans_out_is_left_and_reported() {
    let mut evidence = table(20, 1, 4, |cells| if cells[0] < 500 { "yes" } else { "no" });
    let lives_in = Value::name("lives_in");
    evidence.features.push(Feature::new(lives_in, (0..12_000).map(|row| (object(row), Value::name("town")))));
    evidence.concepts.push(Concept::new(Value::name("place"), [Value::name("town")]));
    let found = induce(&evidence, &Budget::default()).unwrap();
    assert_eq!(Vec::from_iter(found.caps), [Cap::FanOut(lives_in)]);
    assert_eq!(found.rules.len(), 2);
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

#[test]
fn blanks_give_the_outcome_away_only_if_they_tell_much_of_it() {
    let flaw = |outcomes: usize| {
        let mut feature = column("seen", (0..200).map(|row| Value::integer(row % 3)));
        feature.missing = (0..200).step_by(outcomes).map(object).collect();
        feature.values.retain(|object, _| !feature.missing.contains(object));
        let labels = (0..200).map(|row| (object(row), Value::integer((row % outcomes) as i64))).collect();
        let evidence = Evidence { labels, ..Evidence::default() };
        evidence::screening::of_feature(&feature, &evidence, &evidence.objects())
    };
    assert_eq!([2, 4, 16].map(flaw), [Some(Flaw::GivesAway), Some(Flaw::GivesAway), None]);
}
