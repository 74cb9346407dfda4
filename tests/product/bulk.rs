//! Deciding a file gives what importing it and then deciding gives, also as a stream.

use std::collections::BTreeMap;

use fastrand::Rng;

use crate::support::{Base, Folder};

const HEADER: [&str; 10] = ["id", "income", "rate", "children", "area", "applied", "sent", "firm", "outcome", "notes"];
/// With their long notes, these fill several blocks.
const ROWS: usize = 800;

const SHARED: &str = r#"
    firm(firm_1). firm(firm_2). barred(firm_1, yes). feature barred, open. vip(a700). vip('A-701'). rank(west, 3). rank(east, 1).
    parameter limit = 20000 from 2020-01-01, 30000 from 2024-06-01."#;
const CLAUSES: [&str; 28] = [
    "income(?x, ?v), ?v <= 21000",
    "income(?x, 30000)",
    "income(?x, ?v), ?v > 9000.555, children(?x, ?c), ?c in (1, 3)",
    "rate(?x, ?v), (?v < -0.25 or ?v >= 0.5)",
    "rate(?x, ?v), ?v = 0.1234567890123456",
    "not (children(?x, ?c), ?c > 0), area(?x, west)",
    "area(?x, ?a), ?a != 'Süd', ?a > east",
    "area(?x, ?a), rank(?a, ?r), ?r > 2",
    "applied(?x, ?d), ?d >= 2024-06-01",
    "applied(?x, ?d), income(?x, ?v), ?v > limit(?d)",
    "sent(?x, ?t), ?t = 2024-03-02",
    "sent(?x, ?t), ?t < 2024-03-02T12:00:00Z",
    "income(?x, ?v), children(?x, ?c), ?v / (?c + 1) < 9000",
    "rate(?x, ?v), children(?x, ?v)",
    "firm(?x, ?f), barred(?f, yes)",
    "vip(?x)",
    "income(?x, ?v), rate(?x, ?r), ?due = if(?v > 20000, (?v - 20000) * ?r, 0), ?left = ?v - ?due, ?left > 19000",
    "children(?x, ?c), ?c != 0, income(?x, ?v), ?v / ?c >= 15000",
    "(income(?x, ?v) or children(?x, ?c), ?v = ?c * 9000), ?v > 17000, ?v < 27500",
    "children(?x, ?c), rate(?x, ?r), ?c = ?r, ?c > 1",
    "applied(?x, ?d), sent(?x, ?t), ?t + 91 = ?d",
    r#"area(?x, ?a), matches(?a, "^[wn]")"#,
    "poor(?x), not large(?x)",
    "per_head(?x, ?v), ?v > 12000",
    "amount(?x, ?v), ?v > 35000",
    "no income(?x)",
    "applicant(?x), ?x = a600",
    "applicant(?x), length(?x) < 3",
];
const HELPERS: &str = "
    poor(?a) :- income(?a, ?i), ?i < 15000. poor(a650) :- firm(firm_1). concept large. concept crowded < large.
    crowded(?a) :- children(?a, ?c), ?c > 2. per_head(?a, ?p) :- income(?a, ?i), children(?a, ?c), ?p = ?i / (?c + 1).
    feature income < amount.";

fn rows(rng: &mut Rng, prefix: &str, count: usize) -> Vec<Vec<String>> {
    let row = |nth: usize| {
        let keys =
            [format!("{prefix}{nth}"), format!("{}-{nth}", prefix.to_uppercase()), format!("{prefix} \"{nth}\", jr")];
        let key =
            if prefix == "a" && nth % 50 == 49 { nth.to_string() } else { keys[[0, 1, 0, 0, 2][nth % 5]].clone() };
        let income = (rng.u32(4..45) * 1000).to_string();
        let mut cell = |usual: &[&str], rare: &[&str]| {
            let cells = if rng.u8(..8) == 0 { rare } else { usual };
            rng.choice(cells).unwrap().to_string()
        };
        vec![
            key,
            cell(&[&income], &["", "NA", " 21000 ", "21,000.01", "9000.555", "9000.56", "$30000", "2.1e4"]),
            cell(&["0.5", "-0.25", "-0.3", "0.49", "1", "2"], &["", "0.1234567890123456", "0.49999999999999994"]),
            cell(&["0", "1", "2", "3"], &["", "-9", "3.0"]),
            cell(&["west", "east", "Süd"], &["", "West.", "N/A", "SÜD", if prefix == "a" { "north" } else { "" }]),
            cell(&["2024-05-31", "2024-06-01", "25/06/2024"], &["", "01/06/2024", "1 May 2024"]),
            cell(&["2024-03-01 23:00", "2024-03-02 18:00", "2024-03-02 00:00"], &["", "2024-03-02"]),
            cell(&["1", "2", "2.0"], &["", "9"]),
            if prefix == "a" {
                cell(&[""], &["yes", "NA"])
            } else {
                ["no", "yes"][usize::from(income.len() < 5 || income.starts_with('1'))].into()
            },
            cell(&[""], &["two\nlines, \"quoted\" "]) + &"x".repeat(if prefix == "a" { 1000 } else { 1 }),
        ]
    };
    (0..count).map(row).collect()
}

fn csv(rows: &[Vec<String>], separator: u8) -> String {
    let mut out = csv::WriterBuilder::new().delimiter(separator).flexible(true).from_writer(Vec::new());
    out.write_record(HEADER).unwrap();
    rows.iter().for_each(|row| out.write_record(row).unwrap());
    String::from_utf8(out.into_inner().unwrap()).unwrap()
}

const OPTIONS: &str = r#"missing "-9" column firm as link to firm"#;

fn base(folder: &Folder, rules: &str) -> Base {
    let sample = folder.write("sample.csv", &csv(&rows(&mut Rng::with_seed(0), "s", 120), b','));
    Base::with(&format!("{SHARED} import {sample} as applicant key id {OPTIONS}. {HELPERS} {rules}"))
}

/// The lines of an export, and its notes.
#[track_caller]
fn exported(base: &mut Base, folder: &Folder, name: &str, statement: &str) -> (Vec<String>, String) {
    let notes = base.run(&format!("export {} from {statement}.", folder.path(name))).notes.join("\n");
    (folder.read(name).lines().map(str::to_owned).collect(), notes)
}

/// Gives the notes of the export.
#[track_caller]
fn assert_like_import(rules: &str, text: &str, options: &str) -> String {
    let folder = Folder::new();
    let (mut base, file) = (base(&folder, rules), folder.write("new.csv", text));
    let (direct, notes) = exported(&mut base, &folder, "direct.csv", &format!("decide outcome for {file} {options}"));
    base.run(&format!("import {file} as applicant {OPTIONS} {options}."));
    let (mut wanted, _) = exported(&mut base, &folder, "imported.csv", "decide outcome for applicant");
    let mut got = direct.clone();
    [&mut got, &mut wanted].into_iter().for_each(|lines| lines.sort());
    assert_eq!(got.iter().zip(&wanted).find(|(got, wanted)| got != wanted), None, "{rules}");
    assert_eq!(got.len(), wanted.len(), "{rules}");
    notes
}

#[test]
fn a_stream_decides_as_an_import_does() {
    let mut rng = Rng::with_seed(1);
    let mut clauses = Vec::from(CLAUSES);
    for round in 0..14 {
        if round % 7 == 0 {
            rng.shuffle(&mut clauses);
        }
        let chosen = clauses.chunks(4).nth(round % 7).unwrap().iter();
        let mut rules = String::from_iter(chosen.map(|body| format!("outcome(?x, v{}) :- {body}.\n", rng.u8(..3))));
        rules += [
            "",
            "outcome(?x, no) :- applicant(?x).",
            "outcome(?x, ?a) :- area(?x, ?a).",
            "learn outcome ignoring notes.",
        ][round % 4];
        let text = csv(&rows(&mut rng, "a", ROWS), *rng.choice(b",\t").unwrap());
        let notes = assert_like_import(&rules, &text, "decimal point");
        assert!(!notes.contains("read whole"), "{rules}\n{notes}");
    }
}

#[test]
fn a_table_that_cannot_be_streamed_is_read_whole() {
    let rows = rows(&mut Rng::with_seed(2), "a", ROWS);
    let (plain, rule) = (csv(&rows, b','), "outcome(?x, yes) :- income(?x, ?v), ?v < 20000.");
    let changed = |row: usize, column: usize, cell: &str| {
        let mut rows = rows.clone();
        rows[row][column] = cell.to_owned();
        csv(&rows, b',')
    };
    let mean = "outcome(?x, yes) :- income(?x, ?v), ?v < 100 * count { ?y : children(?y, 1) }.";
    let dated = "outcome(?x, yes) :- applied(?x, ?d), ?d > 2024-06-01.";
    for (rules, text, cause) in [
        (mean, plain.clone(), "may depend on other rows"),
        (rule, plain.clone() + "Source: the council\n", "may be a note"),
        (rule, plain.clone() + "\nSource: the council,,,,,,,,,\n", "may be a note"),
        (dated, changed(700, 5, "2024-06-01 09:00"), "is unlike the cells"),
    ] {
        let notes = assert_like_import(rules, &text, "");
        assert!(notes.contains("read whole") && notes.contains(cause), "{notes}");
    }
    let folder = Folder::new();
    for (cell, cause) in [("pending", "holds numbers, but has \"pending\""), ("12%", "has another unit")] {
        let (file, out) = (folder.write("bad.csv", &changed(700, 1, cell)), folder.path("out.csv"));
        let refusal = base(&folder, rule).refusal(&format!("export {out} from decide outcome for {file}."));
        assert!(refusal.contains(cause) && !folder.0.path().join("out.csv").exists(), "{refusal}");
    }
}

#[test]
fn a_stream_writes_what_the_whole_table_gives_in_its_order() {
    let (folder, mut rng) = (Folder::new(), Rng::with_seed(3));
    let mut base = base(&folder, "learn outcome ignoring notes. accept outcome(s0, no).");
    let mut rows = rows(&mut rng, "a", ROWS);
    (rows[500][0], rows[501][0], rows[790][0]) = ("s0".into(), "s2".into(), "zoë".into());
    [500, 501, 790].into_iter().for_each(|row| rows[row][8].clear());
    let text = csv(&rows, b',');
    let plain = |cell: &String| cell.replace(|c: char| !c.is_ascii() || "\"\n".contains(c), "");
    let unquoted = Vec::from_iter(rows.iter().map(|row| row.iter().map(plain).collect()));
    let others = |text: &str| text.replacen("id,", "serial,", 1).replacen(",outcome,", ",other,", 1);
    let odd = format!("New cases\n\n{text}{}\nb1,x\n", HEADER.join(",")).replace('\n', "\r\n");
    let last = format!("skip {}", odd.lines().count());
    for (text, options, name) in [
        (text.clone(), "", "out.csv"),
        (text.clone(), "", "out.json"),
        (text.replacen(",outcome,", ",other,", 1), "", "out.jsonl"),
        (others(&text), r#"keys prefixed "new_""#, "out.tsv"),
        (odd, &last, "out.csv"),
        (csv(&unquoted, b';'), "", "out.csv"),
    ] {
        let statement = format!("decide outcome for {} {options}", folder.write("new.csv", &text));
        let (streamed, notes) = exported(&mut base, &folder, name, &statement);
        // Under `at`, the table is decided whole.
        let (whole, _) = exported(&mut base, &folder, name, &format!("at {} {statement}", LAST_COMMIT));
        assert!(!notes.contains("read whole") && streamed.len() > ROWS / 2, "{notes}");
        assert_eq!(streamed.iter().zip(&whole).find(|(one, other)| one != other), None);
        assert_eq!(streamed.len(), whole.len());
    }
}

/// [`base`] runs all its statements as one transaction.
const LAST_COMMIT: u64 = 1;

#[test]
fn each_row_of_a_stream_is_decided_by_itself_even_if_its_key_is_repeated() {
    let folder = Folder::new();
    let mut base = base(&folder, "outcome(?x, ?a) :- area(?x, ?a).");
    let text = format!(
        "id,area,notes\n{}",
        String::from_iter((0..400).map(|nth| format!("k{},{},{:x<1000}\n", nth / 2, ["west", "east"][nth % 2], "")))
    );
    let file = folder.write("new.csv", &text);
    let repeated_late = text
        .lines()
        .enumerate()
        .map(|(nth, line)| if (1..300).contains(&nth) { format!("u{nth}{line}\n") } else { format!("{line}\n") });
    assert!(base.refusal(&format!("decide outcome for {file}.")).contains("stands in rows 2 and 3"));
    folder.write("new.csv", &String::from_iter(repeated_late));
    let (lines, _) = exported(&mut base, &folder, "out.csv", &format!("decide outcome for {file}"));
    let values = lines.iter().skip(1).fold(BTreeMap::new(), |mut counts, line| {
        *counts.entry(line.split(',').nth(1).unwrap()).or_insert(0) += 1;
        counts
    });
    assert_eq!(values, BTreeMap::from([("east", 200), ("west", 200)]));
    assert!(base.refusal(&format!("export {file} from decide outcome for {file}.")).contains("being decided"));
}
