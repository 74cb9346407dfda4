//! Decision tables: written ones are loaded again, and kept for `tests/dmn` to run in another engine.

mod hit_policies;
mod sheets;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use fastrand::Rng;
use prentice::kb::CaseInput;
use prentice::render::Wording;
use prentice::syntax::Parameter;
use serde_json::{Value as Json, json};

use crate::support::{Base, Folder};

/// Each object's value, or `unknown`, or nothing.
fn decided(base: &mut Base, outcome: &str) -> BTreeMap<String, String> {
    let table = base.run(&format!("decide {outcome} for applicant.")).table;
    let answer = |cells: &Vec<_>| match table.row(cells) {
        row if row.text("confidence") == "unknown" => (row.text("object"), "unknown".to_owned()),
        row => (row.text("object"), row.text("value")),
    };
    table.rows.iter().map(answer).collect()
}

/// Compiles `outcome` to both formats, and loads each into an empty base. That must decide the objects as `base` does,
/// but for those with a category that `is_new` to the learned rules.
pub fn assert_tables_decide_alike(
    base: &mut Base,
    name: &str,
    columns: &[&str],
    objects: &[String],
    is_new: impl Fn(&[String]) -> bool,
    log: &str,
) {
    let (folder, mut expected) = (Folder::new(), decided(base, "outcome"));
    let mut rows = BTreeMap::from_iter(objects.iter().map(|object| (object.clone(), Vec::new())));
    for column in columns {
        let query = format!("?- '{column}'(?x, ?v).");
        let values = BTreeMap::from_iter(base.column(&query, "x").into_iter().zip(base.column(&query, "v")));
        rows.iter_mut().for_each(|(object, row)| row.push(values.get(object).cloned().unwrap_or_default()));
    }
    let lines = rows.iter().map(|(object, row)| json!([vec![object.clone()], row.clone()].concat()));
    let lines = lines.map(|row| row.to_string().trim_matches(['[', ']']).replace("\\\"", "\"\"") + "\n");
    let table = folder.write("rows.csv", &format!("id,{}\n{}", columns.join(","), String::from_iter(lines)));
    for file in ["outcome.dmn", "outcome.xlsx"].map(|file| folder.path(file)) {
        base.0.run(&format!("compile outcome to {file}.")).unwrap_or_else(|error| panic!("{log}\n{error}"));
        let mut other = Base::with(&format!("load {file} for applicant. import {table} as applicant key id."));
        for (object, value) in decided(&mut other, "outcome").into_iter().filter(|(it, _)| !is_new(&rows[it])) {
            // `decide` judges each test on a blank alone, while a table sees that no value could pass them all.
            if expected[&object] == "unknown" && value != "unknown" {
                for donor in rows.values().filter(|row| !is_new(row) && row.iter().all(|cell| !cell.is_empty())) {
                    assert_eq!(decided_with(base, columns, &rows[&object], donor), value, "{log}\n{object} {donor:?}");
                }
                expected.insert(object.clone(), value.clone());
            }
            assert_eq!(value, expected[&object], "{log}\n{file}: {:?}\n{}", rows[&object], folder.read("outcome.dmn"));
        }
    }
    let case = |(object, row): (&String, &Vec<String>)| {
        let is_known = !is_new(row) && row.iter().all(|cell| !cell.is_empty());
        engine_case(columns, row, &expected[object], is_known)
    };
    keep_for_engine(name, &folder.read("outcome.dmn"), "outcome", rows.iter().map(case).collect());
}

/// The outcome of a row whose blanks are filled from another.
fn decided_with(base: &mut Base, columns: &[&str], row: &[String], donor: &[String]) -> String {
    let cells = row.iter().zip(donor).map(|(own, other)| Parameter::text(if own.is_empty() { other } else { own }));
    let values = columns.iter().map(|column| column.to_string()).zip(cells).collect();
    let case = CaseInput { values, concept: Some("applicant".to_owned()), object: None };
    let value = base.0.decide_with_facts(&[], &case, "outcome", false).unwrap().value;
    Wording::new(&Default::default()).cell(&value).to_string()
}

/// Where not every input `is_known`, the engine may give null for a value that Prentice can tell.
fn engine_case(columns: &[&str], row: &[String], expected: &str, is_known: bool) -> Json {
    let typed = |text: &str| match text {
        "" | "unknown" => Json::Null,
        _ if text.parse::<jiff::civil::Date>().is_ok() && text.contains('-') => json!({"date": text}),
        _ => text.parse().ok().filter(|it: &Json| it.is_number() || it.is_boolean()).unwrap_or(text.into()),
    };
    let inputs = columns.iter().zip(row).map(|(column, cell)| (column.replace('-', "_"), typed(cell)));
    json!({"inputs": Json::Object(inputs.collect()), "expected": typed(expected), "mayBeNull": !is_known})
}

fn keep_for_engine(name: &str, dmn: &str, decision: &str, cases: Vec<Json>) {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("dmn");
    fs::create_dir_all(&folder).unwrap();
    let kept = json!({"dmn": dmn, "decision": decision, "cases": cases});
    fs::write(folder.join(format!("{name}.json")), kept.to_string()).unwrap();
}

const COLUMNS: [&str; 7] = ["income", "rent", "home-town", "office", "applied", "insured", "date"];
const TOWNS: [&str; 5] = ["leeds", "St Ives", "<a> & \"b\"", "=1+1", "null and void"];

/// Conditions of every shape that a table can hold.
fn condition(rng: &mut Rng) -> String {
    let (limit, town) = (rng.i8(-1..6) * 10, format!("'{}'", TOWNS[rng.usize(..TOWNS.len())]));
    let (how, var) = (["<", "<=", ">", ">=", "=", "!="][rng.usize(..6)], format!("?v{}", rng.u32(..)));
    match rng.u8(..14) {
        0 | 1 => format!("income(?x, {var}), {var} {how} {limit}"),
        2 => format!("not (rent(?x, {var}), {var} > {limit}, {var} <= {})", limit + 20),
        3 => format!("'home-town'(?x, {town})"),
        4 => format!("not office(?x, {town})"),
        5 => format!("office(?x, {var}), {var} not in (leeds, {town})"),
        6 => format!("income(?x, ?i), rent(?x, ?r), ?r {how} ?i"),
        7 => format!("'home-town'(?x, ?h), office(?x, ?o), ?h {} ?o", ["=", "!="][rng.usize(..2)]),
        8 => format!("income(?x, ?i), rent(?x, ?r), max(?i - (?r - 10), -?r) * 2 {how} {limit}"),
        9 => format!("applied(?x, {var}), {var} {how} 2025-06-01"),
        10 => "applied(?x, ?d), rent(?x, ?r), ?r > cap(?d)".to_owned(),
        11 => format!("{}insured(?x, true)", ["", "not "][rng.usize(..2)]),
        12 => format!("(date(?x, {var}), {var} {how} 1.5 or struggling(?x))"),
        _ => "not struggling(?x)".to_owned(),
    }
}

#[test]
fn written_rules_decide_alike_as_tables() {
    for seed in 0..24 {
        let (mut rng, folder) = (Rng::with_seed(seed), Folder::new());
        let mut table = format!("id,{}\n", COLUMNS.join(","));
        let objects = Vec::from_iter((0..40).map(|row| format!("n{row}")));
        for (row, object) in objects.iter().enumerate() {
            let mut town = || format!("\"{}\"", TOWNS[rng.usize(..TOWNS.len())].replace('"', "\"\""));
            let [home, office] = [town(), town()];
            let [income, rent] = [(); 2].map(|()| (rng.i8(-1..6) * 10).to_string());
            let (applied, date) = (format!("{}-06-01", rng.u16(2024..2027)), (rng.u8(..5) as f32 / 2.0).to_string());
            let cells = [income, rent, home, office, applied, rng.bool().to_string(), date];
            let cells = cells.map(|cell| if row >= 25 && rng.u8(..4) == 0 { String::new() } else { cell });
            table += &format!("{object},{}\n", cells.join(","));
        }
        let mut rules = "parameter cap = 10, 30 from 2025-06-01.
            struggling(?x) :- income(?x, ?i), rent(?x, ?r), ?r / 2 > ?i - 20.\n"
            .to_owned();
        for _ in 0..4 {
            let value = ["granted", "refused", "'on hold, see \"notes\"'"][rng.usize(..3)];
            rules +=
                &format!("outcome(?x, {value}) :- applicant(?x), {}, {}.\n", condition(&mut rng), condition(&mut rng));
        }
        rules += if rng.bool() { "outcome(?x, refused) :- applicant(?x)." } else { "" };
        let mut base = Base::with(&format!("import {} as applicant key id.", folder.write("rows.csv", &table)));
        base.run(&rules);
        assert_tables_decide_alike(&mut base, &format!("written-{seed}"), &COLUMNS, &objects, |_| false, &rules);
    }
}

#[test]
fn a_calculated_amount_decides_alike_as_a_table() {
    let folder = Folder::new();
    let table = folder.write("rows.csv", "id,income,rent\na,100,20\nb,900,20\nc,2000,700\nd,,5\ne,900,\n");
    let mut base = Base::with(&format!(
        "import {table} as applicant key id.
         outcome(?x, ?r) :- income(?x, ?i), ?i < 500, rent(?x, ?r).
         outcome(?x, ?paid) :- income(?x, ?i), rent(?x, ?r), ?paid = if(?r > 100, pow(2, 3) - (?r - ?i) / 4, -?r)."
    ));
    let objects = ["a", "b", "c", "d", "e"].map(String::from);
    assert_eq!(Vec::from_iter(decided(&mut base, "outcome").into_values()), ["20", "-20", "333", "unknown", "unknown"]);
    assert_tables_decide_alike(&mut base, "amount", &["income", "rent"], &objects, |_| false, "");
}
