//! `compile`, against `decide`.

mod cells;
mod conditions;
mod warehouse;

use std::collections::BTreeSet;

use fastrand::Rng;

use self::warehouse::{Decision, Warehouse};
use crate::support::{Base, Folder};

const LONG: &str = "How many doors did the household's first car have, as far as anyone remembers?";
const COLUMNS: [(&str, &str); 8] = [
    ("Case \"No\"", "name"),
    ("Income ($) -- `net`", "number"),
    ("select", "name"),
    (LONG, "name"),
    ("Größe\\", "date"),
    ("owner", "name"),
    ("sublets", "name"),
    ("outcome", "name"),
];
const PLACES: [&str; 5] = ["O'Neil", "back\\", "${env:HOME}", "x'); DROP TABLE cells; --", "two\nlines */"];
const EXAMPLES: usize = 60;

/// Past decisions by a noisy rule, and rows to decide, some with values that no example has.
fn households(seed: u64, outcomes: &[&str]) -> Warehouse {
    let mut rng = Rng::with_seed(seed);
    let rows = (0..EXAMPLES + 150).map(|row| {
        let is_past = row < EXAMPLES;
        let (income, place, doors) = (rng.u32(..40), rng.usize(..if is_past { 4 } else { 5 }), rng.usize(..3));
        let (month, owner) = (rng.u8(1..10), rng.usize(..2));
        let outcome = match (income, place, doors) {
            _ if rng.u8(..12) == 0 => rng.usize(..outcomes.len()),
            (..14, ..) => 0,
            (_, 1 | 2, _) => 1,
            (_, _, 2) => 2,
            _ => usize::from(month > 4) + owner,
        };
        let key = [format!("{row}"), format!("0{row}"), format!("-{row}.5"), format!("{row}e1"), format!("1.{row}.2")];
        let mut cells = vec![
            if row % 2 == 0 { format!("h{row}") } else { key[rng.usize(..key.len())].clone() },
            format!("{}.{}", income / 10, income % 10),
            if place == 0 && row % 7 == 0 { " o'neil." } else { PLACES[place] }.to_owned(),
            ["2", "3", "5more"][doors].to_owned(),
            format!("2024-0{month}-15"),
            ["FALSE", "TRUE"][owner].to_owned(),
            if is_past { String::new() } else { ["yes", "no"][rng.usize(..2)].to_owned() },
            if is_past { outcomes[outcome % outcomes.len()].to_owned() } else { String::new() },
        ];
        cells[1..7].iter_mut().filter(|_| rng.u8(..12) == 0).for_each(String::clear);
        cells
    });
    let mut warehouse = Warehouse::new("cells", &COLUMNS, rows.collect());
    warehouse.import(&format!("column {LONG:?} as name"));
    warehouse.base.run("learn outcome.");
    warehouse
}

fn confidences(decisions: &BTreeSet<Decision>) -> BTreeSet<&str> {
    decisions.iter().map(|decision| decision[2].as_str()).collect()
}

/// The decisions on the rows whose keys can be typed as they are.
fn typable(warehouse: &mut Warehouse) -> Vec<Decision> {
    warehouse.decided().into_iter().filter(|decision| decision[0].starts_with('h')).collect()
}

#[test]
fn the_list_decides_alike_with_blanks_and_awkward_names() {
    let outcomes: [&[&str]; 3] = [&["yes", "no"], &["it's ${x}", "a\\", "\"c\""], &["0", "1", "20"]];
    for (seed, outcomes) in (0..).zip(outcomes) {
        let decided = households(seed, outcomes).agreed(&format!("list-{seed}"));
        assert!(confidences(&decided).is_superset(&["plausible", "unknown"].into()), "{:?}", confidences(&decided));
    }
}

#[test]
fn clauses_rules_and_verdicts_come_before_the_list() {
    for (seed, outcomes) in (10..).zip([&["yes", "no"][..], &["yes", "no", "maybe"]]) {
        let (mut warehouse, mut rng) = (households(seed, outcomes), Rng::with_seed(seed));
        warehouse.base.run(
            "outcome(?h, barred) :- income_net(?h, ?i), ?i * 12 > 44.4.
             rule outcome(?h) => outcome_is(?h, yes) when owner(?h, true), select(?h, 'O\\'Neil').",
        );
        let mut judged = Vec::new();
        for [object, value, _] in typable(&mut warehouse).into_iter().take(30) {
            let other = outcomes[rng.usize(..outcomes.len())];
            let verdicts = match rng.u8(..4) {
                0 => vec![("accept", &*value)],
                1 => vec![("reject", &*value)],
                2 => vec![("reject", other)],
                _ => outcomes.iter().map(|&value| ("reject", value)).collect(),
            };
            for (verdict, value) in verdicts {
                let statement = format!("{verdict} outcome({object}) => outcome_is({object}, {value}).");
                judged.extend(warehouse.base.0.run(&statement).is_ok().then(|| object.clone()));
            }
        }
        assert!(judged.len() > 15, "{judged:?}");
        for row in warehouse.rows.iter_mut().filter(|row| judged.contains(&row[0])).step_by(4) {
            row[1] = "0.05".to_owned();
        }
        warehouse.import(&format!("column {LONG:?} as name"));
        let decided = warehouse.agreed(&format!("verdicts-{seed}"));
        assert!(confidences(&decided).is_superset(&["judged", "sure", "plausible", "unknown"].into()));
    }
}

/// Yes up to an income of 20, but for two examples; `sublets` is blank in all of them.
fn tenants() -> Warehouse {
    let columns = [("id", "name"), ("income", "number"), ("sublets", "name"), ("outcome", "name")];
    let rows = (0..100).map(|row| {
        let outcome = if row % 60 <= 20 && row != 5 && row != 17 { "yes" } else { "no" };
        let (sublets, outcome) = if row < 60 { ("", outcome) } else { (["yes", "no", "", "often"][row % 4], "") };
        vec![format!("p{row}"), (row % 60).to_string(), sublets.to_owned(), outcome.to_owned()]
    });
    let mut warehouse = Warehouse::new("tenant", &columns, rows.collect());
    warehouse.import("");
    warehouse.base.run("learn outcome.");
    warehouse
}

#[test]
fn an_adopted_column_refines_the_query() {
    let mut warehouse = tenants();
    let before = warehouse.decided();
    warehouse.base.run("adopt with sublets(p5, yes), sublets(p17, yes), sublets(p4, no), sublets(p12, no).");
    let decided = warehouse.agreed("refinement");
    let refuses_subletter = |decisions: &BTreeSet<Decision>| decisions.iter().any(|one| one[..2] == ["p64", "no"]);
    assert!(refuses_subletter(&decided) && !refuses_subletter(&before));
    let notes =
        warehouse.base.run(&format!("compile outcome to {} dialect spark.", warehouse.folder.path("q.sql"))).notes;
    assert!(notes[1].starts_with("More is stated about sublets than was imported"), "{notes:?}");
}

#[test]
fn an_adopted_feature_that_is_no_column_is_refused() {
    let mut warehouse = tenants();
    warehouse.base.run("adopt with pet(p5, yes), pet(p17, yes), pet(p4, no), pet(p12, no).");
    let refusal = warehouse.refusal("postgres");
    assert!(
        refusal.contains("pet(?x, no)`) cannot be compiled") && refusal.contains("`pet`, which is no column"),
        "{refusal}"
    );
}

#[test]
fn a_verdict_lapses_when_its_row_changes_in_the_warehouse() {
    let mut warehouse = tenants();
    warehouse.base.run("reject outcome(p61) => outcome_is(p61, yes). reject outcome(p62) => outcome_is(p62, yes).");
    let sql = warehouse.compile("sqlite");
    warehouse.rows[61][1] = "3".to_owned();
    let queried = warehouse.query(&sql, true).unwrap();
    warehouse.import("");
    let decided = warehouse.decided();
    warehouse.assert_same(&decided, &queried);
    assert!(queried.contains(&["p62", "no", "judged"].map(String::from)));
    assert!(queried.contains(&["p61", "yes", "plausible"].map(String::from)));
}

#[test]
fn one_outcome_alone_is_a_guess() {
    let rows = (0..9).map(|row| vec![format!("p{row}"), if row < 5 { "no" } else { "" }.to_owned()]);
    let mut warehouse = Warehouse::new("a \"b\" `c`", &[("id", "name"), ("outcome", "name")], rows.collect());
    warehouse.import("");
    warehouse.base.run("learn outcome.");
    assert_eq!(confidences(&warehouse.agreed("guess")), ["guess"].into());
}

#[test]
fn a_statute_needs_no_past_decisions() {
    let (incomes, ages) = (["", "10", "90"], ["", "30", "70"]);
    let rows = (0..9).map(|row| [&format!("p{row}"), incomes[row / 3], ages[row % 3]].map(String::from).to_vec());
    let columns = [("id", "name"), ("income", "number"), ("age", "number")];
    let mut warehouse = Warehouse::new("claimant", &columns, rows.collect());
    warehouse.import("");
    warehouse.base.run(
        "outcome(?c, no) :- income(?c, ?n), ?n > 50.
         outcome(?c, yes) :- age(?c, ?n), ?n >= 65.",
    );
    let decided =
        Vec::from_iter(warehouse.agreed("statute").into_iter().map(|[_, value, how]| format!("{value} {how}")));
    let expected =
        [" unknown", " unknown", " unknown", " unknown", " guess", "yes sure", "no sure", "no sure", "no sure"];
    assert_eq!(decided, expected);
}

#[test]
fn a_missing_column_is_an_error_and_not_text() {
    let mut warehouse = tenants();
    let sql = warehouse.compile("sqlite");
    assert!(sql.contains("for SQLite, from commit 2."), "{sql}");
    warehouse.columns[1].0 = "wages";
    assert!(warehouse.query(&sql, true).unwrap_err().to_string().contains("no such column"));
}

#[test]
fn a_name_that_a_dialect_cannot_hold_is_refused() {
    let mut warehouse = tenants();
    assert!(warehouse.refusal("oracle").contains("the dialects are sqlite, postgres, duckdb and spark"));
    warehouse.columns[1].0 = "${income}";
    warehouse.import("");
    assert!(warehouse.refusal("spark").contains("Spark SQL cannot name a table or column"));
    (warehouse.columns[1].0, warehouse.columns[2].0) = (LONG, &LONG[..70]);
    warehouse.import("");
    warehouse.base.run("learn outcome.");
    assert!(warehouse.refusal("postgres").contains("PostgreSQL cannot tell the columns"));
}

#[test]
fn rules_need_a_table_with_a_key() {
    let folder = Folder::new();
    let compile = format!("compile outcome to {} dialect sqlite.", folder.path("rules.sql"));
    let mut base = Base::with("size(a, 1). size(b, 2). outcome(a, no). outcome(b, yes).");
    assert!(base.refusal(&compile).contains("has not been learned"));
    base.run("learn outcome.");
    assert!(base.refusal(&compile).contains("not about the rows of an imported table"));
    let mut base =
        Base::with(&format!("import {}. learn outcome.", folder.write("t.csv", "size,outcome\n1,no\n2,yes\n")));
    assert!(base.refusal(&compile).contains("import it with a `key`"));
}
