//! Sheets as an officer edits them.

use calamine::{Reader, Xlsx};
use prentice::Value;
use rust_xlsxwriter::{Format, Workbook};

use super::decided;
use crate::support::{Base, Folder};

const PEOPLE: &str = "id,income,tenure,applied
ann,9000,social tenant,2024-02-01
bo,25000,self-employed,2024-05-01
cy,50000,owner,2024-05-01
di,,owner,2024-05-01
";

fn base_with_people(folder: &Folder) -> Base {
    Base::with(&format!("import {} as applicant key id.", folder.write("people.csv", PEOPLE)))
}

/// Each sheet is lines of cells with `|` between them. Gives the statement that loads the workbook.
fn save(folder: &Folder, sheets: &[&str]) -> String {
    let (mut workbook, amount) = (Workbook::new(), Format::new().set_num_format("#,##0.00"));
    for text in sheets {
        let sheet = workbook.add_worksheet();
        for (row, line) in (0..).zip(text.lines()) {
            for (column, cell) in (0..).zip(line.split('|').map(str::trim)) {
                match cell.parse::<f64>() {
                    Ok(number) => sheet.write_number_with_format(row, column, number, &amount).unwrap(),
                    Err(_) => sheet.write_string(row, column, cell).unwrap(),
                };
            }
        }
    }
    workbook.save(folder.0.path().join("rules.xlsx")).unwrap();
    format!("load {} for applicant.", folder.path("rules.xlsx"))
}

fn values(base: &mut Base, outcome: &str) -> Vec<String> {
    decided(base, outcome).into_values().collect()
}

#[test]
fn a_compiled_sheet_is_edited_and_takes_the_place_of_its_rules() {
    let folder = Folder::new();
    let (mut base, sheet) = (base_with_people(&folder), folder.path("rules.xlsx"));
    let law = "outcome(?a, granted) :- income(?a, ?i), ?i <= 21000, not tenure(?a, owner).
               outcome(?a, refused) :- applicant(?a).";
    let law = folder.write("law.kb", law);
    base.run(&format!("load {law}. compile outcome to {sheet}."));

    let mut workbook: Xlsx<_> = calamine::open_workbook(folder.0.path().join("rules.xlsx")).unwrap();
    let range = workbook.worksheet_range("rules").unwrap();
    let lines = Vec::from_iter(range.rows().map(|row| Vec::from_iter(row.iter().map(ToString::to_string)).join("|")));
    assert_eq!(
        lines[3..],
        [
            "if income|if tenure|then outcome|note",
            "<= 21000|not(owner)|granted|clause law.kb:1",
            "-|-|refused|clause law.kb:2"
        ]
    );

    let load = save(&folder, &[&lines.join("\n").replace("21000|", "26000|")]);
    assert!(base.run(&load).notes.concat().contains("these decide before the table does: clause law.kb:1 and"));
    base.run(&load.replace("applicant.", &format!("applicant replacing {law}.")));
    assert_eq!(values(&mut base, "outcome"), ["granted", "granted", "refused", "refused"]);
    assert_eq!(base.column("decide outcome for bo.", "rule"), ["clause rules.xlsx:5"]);
    assert!(base.run(&load).notes[0].contains("the same as before"));
}

#[test]
fn sheets_feed_one_another() {
    let folder = Folder::new();
    let mut base = base_with_people(&folder);
    let bands = "Hit policy: | Priority
        rule     | IF Income   | If tenure                       | then band  | Notes
                 |             | social tenant, “self-employed” | low        | as agreed
                 | ≥ 20000     | -                               | high

        priority |             |                                 | high, low
        default  | -           | -                               | none of these";
    let amounts = "if band | if applied    | then amount      | then paid
                   low     | < 2024-03-01  | income * 0.1 + 5 | TRUE
                   high    | -             | 1200.5           | false";
    base.run(&save(&folder, &["Read me | These are the rules.", amounts, bands]));
    assert_eq!(values(&mut base, "band"), ["low", "high", "high", "unknown"]);
    assert_eq!(values(&mut base, "amount"), ["905", "1200.5", "1200.5", "unknown"]);
    assert_eq!(values(&mut base, "paid"), ["true", "false", "false", "unknown"]);
}

#[test]
fn a_slip_in_a_sheet_is_refused_with_its_row() {
    let folder = Folder::new();
    let mut base = base_with_people(&folder);
    for (rows, cause) in [
        ("<= 21,000 | granted", "could be part of a number"),
        ("10-20 | granted", "write a range as `[10..20]`"),
        ("< 01/03/2024 | granted", "would be a calculation"),
        ("< 2024-02-30 | granted", "is no date"),
        ("[10..20 | granted", "ends too early"),
        ("< 5% | granted", "FEEL's `%` is not read"),
        ("5, lots | granted", "different kinds"),
        ("< 5 |", "the row gives no \"outcome\""),
        ("< 5 | granted | yes", "column without a header"),
    ] {
        let refusal = base.refusal(&save(&folder, &[&format!("if income | then outcome\n{rows}")]));
        assert!(refusal.contains("rules.xlsx:2") && refusal.contains(cause), "{rows}: {refusal}");
    }
    assert!(base.refusal(&save(&folder, &["savings | then outcome"])).contains("must start with `if` or `then`"));
    assert!(base.refusal(&save(&folder, &["id | income\nann | 5"])).contains("use `import`"));
    assert!(base.column("clauses.", "clause").is_empty());
}

#[test]
fn a_concept_and_an_absent_value_keep_their_meaning() {
    let folder = Folder::new();
    let (mut base, sheet) = (base_with_people(&folder), folder.path("rules.xlsx"));
    let law = "outcome(?a, held) :- flagged(?a), tenure(?a, ?t), ?t != owner.
               outcome(?a, granted) :- applicant(?a), not flagged(?a), not (income(?a, ?i), ?i > 30000).";
    let law = folder.write("law.kb", law);
    base.run(&format!("concept flagged. flagged(bo). no income(di). load {law}. compile outcome to {sheet}."));
    assert_eq!(values(&mut base, "outcome"), ["granted", "held", "", "granted"]);
    base.run(&format!("load {sheet} for applicant replacing {law}."));
    assert_eq!(values(&mut base, "outcome"), ["granted", "held", "", "granted"]);
}

#[test]
fn a_table_decides_cases_before_any_rows_are_imported() {
    let folder = Folder::new();
    let mut base = Base::with(&save(&folder, &["if income | then outcome\n<= 21000 | granted\n- | refused"]));
    let people = folder.write("people.csv", PEOPLE);
    for statement in ["", "publish outcome."] {
        base.run(statement);
        let (decision, _) = base.0.decide_case("outcome", &[("income", Value::integer(9000))]).unwrap();
        assert_eq!(decision.value, Some(Value::name("granted")));
        assert_eq!(
            base.column(&format!("decide outcome for {people}."), "value"),
            ["granted", "refused", "refused", ""]
        );
    }
}
