//! `review` on random rules, against what `decide` and queries give for a table with a row in every range.

use std::collections::BTreeSet;

use fastrand::Rng;
use prentice::model::Cell;

use crate::support::{Base, Folder};

/// The rules mention only 10 and 20, so two values in each range are enough for two columns.
const NUMBERS: [&str; 8] = ["8", "9", "10", "11", "12", "20", "21", "22"];
const NAMES: [&str; 3] = ["p", "q", "other"];

fn condition(rng: &mut Rng, depth: u8) -> String {
    let (comparator, limit) = (["<", "<=", "=", "!=", ">", ">="][rng.usize(..6)], [10, 20][rng.usize(..2)]);
    match rng.u8(..if depth == 0 { 7 } else { 10 }) {
        0 | 1 => format!("?a {comparator} {limit}"),
        2 | 3 => format!("{limit} {comparator} ?b"),
        4 => format!("?a {comparator} ?b"),
        5 => format!("c(?x, {})", NAMES[rng.usize(..2)]),
        6 => "low(?x)".to_owned(),
        7 => format!("not ({}, {})", condition(rng, 0), condition(rng, 0)),
        _ => format!("({} or {})", condition(rng, 0), condition(rng, 0)),
    }
}

#[test]
fn the_findings_are_those_that_trying_every_input_gives() {
    let points = NUMBERS.iter().flat_map(|a| NUMBERS.iter().flat_map(move |b| NAMES.map(|c| [*a, *b, c])));
    let points = Vec::from_iter(points);
    let rows = points.iter().enumerate().map(|(row, cells)| format!("r{row},{}\n", cells.join(",")));
    let folder = Folder::new();
    let table = folder.write("all.csv", &format!("id,a,b,c\n{}", String::from_iter(rows)));
    let mut base = Base::with(&format!("import {table} as item key id. low(?x) :- a(?x, ?v), ?v < 10 or c(?x, q)."));
    let mut kinds = BTreeSet::new();
    for seed in 0..30 {
        let mut rng = Rng::with_seed(seed);
        let bodies =
            [(); 5].map(|()| format!("a(?x, ?a), b(?x, ?b), {}, {}", condition(&mut rng, 1), condition(&mut rng, 1)));
        let law = String::from_iter(
            bodies.iter().enumerate().map(|(at, body)| format!("outcome(?x, v{}) :- {body}.\n", at % 3)),
        );
        base.run(&format!("load {}.", folder.write("law.kb", &law)));
        let covered = bodies.map(|body| {
            BTreeSet::from_iter(
                base.column(&format!("?- {body}."), "x").iter().map(|row| row[1..].parse::<usize>().unwrap()),
            )
        });
        let first = |point: usize| covered.iter().position(|rows| rows.contains(&point));

        let mut expected = BTreeSet::from_iter(
            (0..points.len()).any(|point| first(point).is_none()).then_some(("gap".to_owned(), vec![])),
        );
        for rule in 0..5 {
            expected.extend(
                (0..points.len()).all(|point| first(point) != Some(rule)).then(|| ("dead".to_owned(), vec![rule])),
            );
            let clashes = |other: &usize| {
                other % 3 != rule % 3
                    && !covered[rule].is_disjoint(&covered[*other])
                    && [rule, *other].iter().all(|&one| covered[one].len() < points.len())
            };
            expected.extend((rule + 1..5).filter(clashes).map(|other| ("overlap".to_owned(), vec![rule, other])));
        }
        let (table, mut found) = (base.run("review outcome.").table, BTreeSet::new());
        for row in table.rows.iter().map(|cells| table.row(cells)) {
            let rules = Vec::from_iter(
                row.texts("rules").iter().map(|rule| rule.rsplit(':').next().unwrap().parse::<usize>().unwrap() - 1),
            );
            let Cell::Record(example) = row.cell("example") else { panic!("{law}") };
            let place = |name: &str| ["a", "b", "c"].iter().position(|&column| column == name).unwrap();
            // The example's numbers may be others of the same ranges, so only those that the table has are tried.
            let fits =
                |point: &usize| example.iter().all(|(name, cell)| points[*point][place(name)] == cell.to_string());
            let shows = |point: usize| match &rules[..] {
                [] => first(point).is_none(),
                [dead] => covered[*dead].is_empty() || covered[*dead].contains(&point),
                both => both.iter().all(|&rule| covered[rule].contains(&point)),
            };
            assert!((0..points.len()).filter(fits).all(shows), "{law}{example:?}");
            found.insert((row.text("kind"), rules));
        }
        assert_eq!(found, expected, "{law}");
        kinds.extend(found.into_iter().map(|(kind, _)| kind));
    }
    assert_eq!(kinds.len(), 3);
}
