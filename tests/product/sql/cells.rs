//! A cell means the same to an import, a request and a compiled query.

use prentice::Value;

use super::warehouse::Warehouse;

/// Each column with its cells.
const COLUMNS: [(&str, &[&str]); 9] = [
    ("pay", &["20.000", "1.200,5", "20,5", "21", "-999", "NaN", "n/a", "KEINE", " 19\t"]),
    ("rent", &["1,200.5", "20.000", "1200", "-1,300", "inf", "?"]),
    ("due", &["25/03/2024", "01/04/2024", "04.01.2024", "2024-04-02", "NULL", "keine"]),
    ("area", &["Süd", "Süd", "SÜD", "Su\u{308}d", "west", "West. ", "N/A", "keine", "mWh", "MWH"]),
    ("code", &["Ab", "abc", "ABC", "NA"]),
    ("firm", &["17", "17.0", "18", "x1", "NA"]),
    ("owner", &["TRUE", "false", "True"]),
    ("flag", &["t", "f"]),
    ("member", &["Yes", "No", "No"]),
];
const CONDITIONS: [&str; 10] = [
    "pay(?x, ?v), ?v > 20.6",
    "rent(?x, ?v), ?v > 1000",
    "due(?x, ?v), ?v >= 2024-04-01",
    "area(?x, 'Süd')",
    "area(?x, ?v), ?v != west, ?v != 'MWH'",
    "code(?x, abc)",
    "firm(?x, company_17)",
    "owner(?x, true)",
    "flag(?x, t)",
    "member(?x, 'Yes')",
];
const ROWS_EACH: usize = 10;

/// Each condition decides its own rows, which have every cell of its column.
fn table() -> Warehouse {
    let mut columns = vec![("id", "name"), ("probe", "number"), ("outcome", "name")];
    columns.extend(COLUMNS.map(|(header, _)| (header, "name")));
    let rows = (0..CONDITIONS.len() * ROWS_EACH).map(|row| {
        let own = [format!("r{row}"), (row / ROWS_EACH).to_string(), ["", "NA"][row % 2].to_owned()];
        own.into_iter().chain(COLUMNS.map(|(_, cells)| cells[row % cells.len()].to_owned())).collect()
    });
    let mut warehouse = Warehouse::new("item", &columns, rows.collect());
    warehouse
        .import(r#"keys prefixed "i_" missing "keine", "-999" column code as name column firm as link to company"#);
    for (probe, condition) in CONDITIONS.iter().enumerate() {
        warehouse.base.run(&format!("outcome(?x, yes) :- probe(?x, {probe}), {condition}."));
    }
    warehouse.base.run("outcome(?x, no) :- item(?x).");
    warehouse
}

#[test]
fn the_query_reads_cells_as_the_import_did() {
    let decided = table().agreed("cells");
    let value = |row: usize| &*decided.iter().find(|it| it[0] == format!("i_r{row}")).unwrap()[1];
    assert_eq!(Vec::from_iter((0..9).map(value)), ["yes", "yes", "no", "yes", "", "", "", "", "no"]);
}

#[test]
fn a_request_reads_values_as_the_import_did() {
    let mut warehouse = table();
    let decided = warehouse.decided();
    for row in &warehouse.rows {
        let values = warehouse.columns.iter().zip(row).filter(|(column, _)| !["id", "outcome"].contains(&column.0));
        let values = Vec::from_iter(values.map(|(column, cell)| (column.0, Value::name(cell))));
        let (decision, _) = warehouse.base.0.decide_case("outcome", &values).unwrap();
        let imported = decided.iter().find(|it| it[0] == format!("i_{}", row[0])).unwrap();
        assert_eq!(decision.value.map(|value| value.to_string()).unwrap_or_default(), imported[1], "{row:?}");
    }
}

#[test]
fn the_query_needs_no_column_for_the_outcome() {
    let mut warehouse = table();
    let (decided, sql) = (warehouse.decided(), warehouse.compile("sqlite"));
    warehouse.columns[2].0 = "other";
    warehouse.assert_same(&decided, &warehouse.query(&sql, true).unwrap());
}

#[test]
fn a_truth_value_of_the_database_is_read_as_the_file_spelled_it() {
    let mut warehouse = table();
    let (decided, sql) = (warehouse.decided(), warehouse.compile("sqlite"));
    for column in [9, 10, 11] {
        warehouse.columns[column].1 = "number";
        for row in &mut warehouse.rows {
            row[column] = u8::from(row[column].starts_with(['t', 'T', 'Y'])).to_string();
        }
    }
    warehouse.assert_same(&decided, &warehouse.query(&sql, true).unwrap());
    assert!(warehouse.query(&sql, false).unwrap_err().to_string().contains("is not one of the column"));
}

#[test]
fn the_query_stops_at_a_cell_that_it_cannot_read() {
    let mut warehouse = table();
    let sql = warehouse.compile("sqlite");
    for (column, cell) in [(3, "20.5"), (3, "1.20,5"), (4, "12%"), (4, "12,00"), (5, "1 Mar 2024"), (5, "13/13/2024")] {
        let read = std::mem::replace(&mut warehouse.rows[0][column], cell.to_owned());
        let error = warehouse.query(&sql, true).unwrap_err().to_string();
        assert!(
            error.contains(&format!("{} is not a", warehouse.columns[column].0)) && error.contains(cell),
            "{error}"
        );
        warehouse.rows[0][column] = read;
    }
}
