//! Written conditions hold, fail and hang on a blank in SQL just where they do in the engine.

use std::fmt::Write;

use fastrand::Rng;

use super::warehouse::Warehouse;

/// Each column with its cells, which are few, so that sums and quotients often land on a limit.
const COLUMNS: [(&str, &str, &[&str]); 11] = [
    ("a", "number", &["0.1", "0.2", "0.3", "1", "3", "-2.5", "1000000.1", "2.675", "7"]),
    ("b", "number", &["0.1", "0.2", "0.3", "0", "3", "-3", "1000000", "2"]),
    ("n", "number", &["0", "1", "-1", "12", "13", "365"]),
    ("born", "date", &["2000-02-29", "2006-03-01", "2006-01-31", "2023-12-31", "2024-02-29"]),
    ("seen", "date", &["2024-02-28", "2024-02-29", "2024-03-01", "2006-02-28", "2025-02-28"]),
    ("sent", "name", &["2024-02-29 09:00:00", "2024-02-29T10:00:00+01:00", "2024-02-29T23:30:00-05:00", "2024-03-01"]),
    ("due", "name", &["2024-02-29T09:00:00Z", "2024-03-01 01:00:00", "2024-02-28 12:00:00.5"]),
    ("s", "name", &["a", "B", "b", "é", "Zoë", "2", "10", "5more", "😀x"]),
    ("t", "name", &["a", "b", "z", "Zoë", "ｚ", "2"]),
    ("role", "name", &["clerk", "boss", "guest"]),
    ("firm", "name", &["17", "007", "acme"]),
];
const OPTIONS: &str = "column s as name column t as name column role as concept column firm as link to company";

/// Each condition decides its own rows. The others' fall to a learned rule that is always sure.
fn table(conditions: &[&str], rows_each: usize) -> Warehouse {
    let mut rng = Rng::with_seed(conditions.len() as u64);
    let mut columns = vec![("id", "name"), ("probe", "number"), ("side", "name"), ("outcome", "name")];
    columns.extend(COLUMNS.map(|(header, kind, _)| (header, kind)));
    let rows = (0..40 + conditions.len() * rows_each).map(|row| {
        let side = ["left", "right"][row % 2];
        let (probe, outcome) = if row < 40 { (-1, side) } else { (((row - 40) / rows_each) as i32, "") };
        let cells = COLUMNS.map(|(.., cells)| if rng.u8(..7) == 0 { "" } else { cells[rng.usize(..cells.len())] });
        Vec::from_iter(
            [&format!("r{row}"), &probe.to_string(), side, outcome].into_iter().chain(cells).map(String::from),
        )
    });
    let mut warehouse = Warehouse::new("item", &columns, rows.collect());
    warehouse.import(OPTIONS);
    warehouse.base.run("learn outcome ignoring probe, a, b, n, born, seen, sent, due, s, t, firm, clerk, boss, guest.");
    warehouse
}

/// `?a` stands for the cell of `a`, and so on, unless the condition reads that column itself.
fn clause(probe: usize, condition: &str) -> String {
    let mut clause =
        format!("outcome(?x, {}) :- probe(?x, {probe})", if condition.contains("?value") { "?value" } else { "held" });
    let words = Vec::from_iter(condition.split(|it: char| !it.is_alphanumeric() && it != '?'));
    for (column, ..) in COLUMNS {
        if words.contains(&format!("?{column}").as_str()) && !words.contains(&column) {
            write!(clause, ", {column}(?x, ?{column})").unwrap();
        }
    }
    format!("{clause}, {condition}.\n")
}

#[track_caller]
fn agree(name: &str, definitions: &str, conditions: &[&str]) {
    const ROWS: usize = 48;
    let mut warehouse = table(conditions, ROWS);
    warehouse.base.run(definitions);
    warehouse.base.run(&String::from_iter(conditions.iter().enumerate().map(|(probe, it)| clause(probe, it))));
    let decided = warehouse.agreed(name);
    for (probe, condition) in conditions.iter().enumerate() {
        let own = decided.iter().filter(|it| (it[0][1..].parse::<usize>().unwrap() - 40) / ROWS == probe);
        let mut answers = own.map(|it| (it[1] == "left" || it[1] == "right", &it[2]));
        let first = answers.next().unwrap();
        assert!(answers.any(|answer| answer != first), "{condition} tells no rows apart");
    }
}

#[test]
fn arithmetic_is_exact() {
    let conditions = [
        "?a + ?b = 0.3",
        "?a - ?b <= 0.1",
        "?a * 3 <= ?b",
        "?b * ?n >= 1.2",
        "?n / 2 > 6",
        "?n / 12 >= 1 + 0",
        "?b != 0, ?a / ?b >= 1",
        "?b != 0, ?a / ?b * 100 - 50 < ?n",
        "?n != 0, 3 / ?n <= 0.25",
        "?a / -0.3 < -1",
        "-?a > abs(?b)",
        "round(?a, 2) = 2.68",
        "round(?a) < -2",
        "round(?n, -1) = 370",
        "round(?n / 3, 1) > 4",
        "floor(?a) = -3",
        "ceil(?a / 3) = 1",
        "?b != 0, mod(?a, ?b) <= 0",
        "?sum = ?a + ?b, ?sum > 0.3, ?sum != 0.4",
        "?a = ?b",
        "?a > 0.2, ?a <= 2.675",
    ];
    agree("numbers", "", &conditions);
}

#[test]
fn dates_follow_the_calendar() {
    let conditions = [
        "?born < 2006-03-01",
        "?born >= ?seen",
        "?seen - ?born > 60",
        "?seen + ?n >= 2024-03-01",
        "?seen - 1 = 2024-02-29",
        "add_months(?born, 1) = 2006-02-28",
        "add_months(?born, ?n) > 2024-02-29",
        "add_years(?born, 24) <= ?seen",
        "add_years(?seen, -1) = 2023-02-28",
        "years_between(?born, ?seen) >= 18",
        "years_between(?born, ?seen) = -17",
        "months_between(?born, ?seen) = 0",
        "months_between(?born, 2024-02-29) > 216",
        "year(?born) = 2006, month(?born) < 3, day(?born) > 30",
        "date(year(?seen), 2, 28) = ?seen",
    ];
    agree("dates", "", &conditions);
}

#[test]
fn instants_compare_by_their_time_and_with_dates_by_their_day() {
    let conditions = [
        "?sent <= 2024-02-29T09:30:00Z",
        "?sent = 2024-02-29T09:00:00Z",
        "?sent = 2024-02-29",
        "?sent > ?due",
        "?sent != ?due",
        "?sent = ?seen",
        "?seen < 2024-02-29T12:00:00Z",
        "?sent - ?due >= 1",
    ];
    agree("instants", "", &conditions);
}

#[test]
fn names_compare_by_their_characters() {
    let conditions = [
        "s(?x, b)",
        "?s < ?t",
        "?s >= '5more'",
        "?t > '😀'  , ?t != a",
        "s(?x, ?same), t(?x, ?same)",
        "s(?x, '2')",
        "?s != '2'",
        "?s = a",
        "text(?s) = \"a\"",
        "length(?s) = 2",
        "substring(?s, 2, 1) = \"x\"",
        "position(?s, \"ë\") = 3",
        "name(concat(?t, \"-\", ?t)) = 'a-a'",
        "firm(?x, company_007)",
        "?firm != acme, ?x != r700",
        "t(?x, ?value), ?value != a",
    ];
    agree("names", "", &conditions);
}

#[test]
fn a_blank_passes_through_negation_and_derived_predicates() {
    let definitions = "
        concept staff. concept clerk < staff. concept boss < staff. concept thing. concept item < thing.
        large(?x) :- a(?x, ?a), ?a > 1.
        large(?x) :- n(?x, ?n), ?n > 12.
        small(?x) :- item(?x), not large(?x), b(?x, _).
        band(?x, low) :- a(?x, ?a), ?a < 1.
        band(?x, high) :- b(?x, ?b), ?b >= 0.3.
        net(?x, ?net) :- a(?x, ?a), b(?x, ?b), ?net = ?a - ?b.
        net(?x, 0) :- guest(?x).
        over(?x, ?a) :- a(?x, ?a), ?a > 1.";
    let conditions = [
        "a(?x, _)",
        "not a(?x, _)",
        "not (a(?x, ?v), ?v > 1, not s(?x, a))",
        "not (not s(?x, a), not s(?x, b), not t(?x, a))",
        "?a > 0, not b(?x, ?a)",
        "large(?x)",
        "not large(?x)",
        "not small(?x)",
        "band(?x, high)",
        "band(?x, ?which), ?which != low",
        "band(?x, ?value)",
        "not band(?x, _)",
        "net(?x, ?net), ?net <= 0",
        "net(?x, 0)",
        "not net(?x, ?n)",
        "not over(?x, ?b)",
        "not over(?x, 0.1), boss(?x)",
        "a(?x, ?v), ?v = 3, ?b < ?v",
        "thing(?x), staff(?x)",
        "not boss(?x), large(?x)",
    ];
    agree("logic", definitions, &conditions);
}

#[test]
fn alternatives_choices_and_parameters_agree() {
    let definitions = "
        parameter limit = 0.2, 1 from 2024-02-29, 2.675 from 2025-01-01.
        parameter letter = a from 2000-01-01, b from 2024-03-01.
        large(?x) :- a(?x, ?v), ?v > 1 or n(?x, ?m), ?m > 12.";
    let conditions = [
        "?s in (a, b, '2')",
        "?n not in (0, 1, 12)",
        "(?a > 1 or ?b > 1, ?n > 0)",
        "(s(?x, a) or t(?x, ?v), ?v > b)",
        "not (boss(?x) or large(?x))",
        "(a(?x, ?v) or b(?x, ?v)), ?v > 2",
        "(?n > 1, ?value = many or s(?x, a), ?value = first)",
        "if(?a > 1, ?a * 2, ?b) > 2",
        "if(?b != 0, ?a / ?b, 0) >= 1",
        "?v = if(large(?x), 1, if(s(?x, b), 2, 3)), ?v < 3",
        "?value = if(?n > 1, many, few)",
        "min(?a, ?b, 2) >= 0.3",
        "max(?a / 3, ?n) < 1",
        "max(?born, ?seen) = 2024-02-29",
        "min(?s, ?t) = a",
        "pow(?n, 2) + pow(2, 3) > 150",
        "?a >= limit(?seen)",
        "limit(?seen + 1) * 2 > ?b, ?b > 0.3",
        "?s < letter(?seen)",
    ];
    agree("alternatives", definitions, &conditions);
}

#[test]
fn patterns_match_the_same_texts() {
    let patterns =
        [r"^[a-z]$", "(?i)^b|Ë$", r"^\\d{1,2}[^0-9]", r"^.{2}$", r"^Z.*ë", r"^(1|2)0?$", r"[]^*-]|x$", r"^\\D"];
    let patterns = patterns.map(|pattern| format!("matches(?s, \"{pattern}\")"));
    agree("patterns", "", &patterns.each_ref().map(String::as_str));
}

#[test]
fn what_would_be_decided_otherwise_is_refused_with_its_rule() {
    let mut warehouse = table(&["one"], 4);
    warehouse.base.run(
        "rate(a, 3). vip(r41). vip(?x) :- boss(?x). feature pet: item -> name open. feature rival symmetric.
         rival(?x, ?x) :- boss(?x). down(?x, ?n) :- n(?x, ?n). down(?x, ?m) :- down(?x, ?n), ?n > 0, ?m = ?n - 1.",
    );
    for (condition, cause) in [
        ("rate(?s, 3)", "reads `rate`, which is no column of the table `item`"),
        ("vip(?x)", "reads `vip`, which is no column"),
        ("not pet(?x, cat)", "reads `pet`, which is no column"),
        ("no a(?x)", "reads `no a`, but a table cannot tell"),
        ("not no a(?x)", "reads `no a`, but a table cannot tell"),
        ("a(?other, ?n)", "reads `a` of another row"),
        ("rival(?x, _)", "gains facts from beyond the row"),
        ("down(?x, 0)", "`down`, which is recursive"),
        ("?a = max { ?v : a(_, ?v) }, a(?x, ?a)", "has an aggregate"),
        ("?a / 3 * 3 >= ?b", "calculating with a quotient"),
        ("lower(?s) = \"a\"", "cannot work out `lower(?s)`"),
        ("matches(?s, \"^a+b\")", "SQLite cannot match"),
        ("pow(2, ?n) > 1", "cannot work out `pow(2, ?n)`"),
        ("?a > 0.12345678901234567891", "more digits"),
        ("a(?x, ?v), b(?x, ?v), ?v > 1", "`?v` gets its value in two places"),
        ("?value = ?a + 1", "neither a constant nor the name in one cell"),
    ] {
        let path = warehouse.folder.write("law.kb", &format!("\n{}", clause(0, condition)));
        warehouse.base.run(&format!("load {path}."));
        let refusal = warehouse.refusal("sqlite");
        assert!(refusal.contains("the clause law.kb:2") && refusal.contains(cause), "{refusal}");
    }
}

#[test]
fn a_cell_that_cannot_be_calculated_with_exactly_stops_the_query() {
    let mut warehouse = table(&["one"], 4);
    warehouse.base.run(&clause(0, "?a * ?b * ?b > 1, ?born + ?n > 2000-01-01"));
    let sql = warehouse.compile("sqlite");
    for (cells, cause) in [
        (["0.12345", "1", "1", "2024-03-01"], "a has more than 3 decimal places or 15 digits: 0.12345"),
        (["1000000000", "1000000000", "1", "2024-03-01"], "more than 18 digits for r40"),
        (["9", "1", "0.5", "2024-03-01"], "cannot move by a fraction"),
        (["9", "1", "1", "1/3/2024"], "not a date like 2024-03-01: 1/3/2024"),
    ] {
        warehouse.rows[40].splice(4..8, cells.map(String::from));
        let error = warehouse.query(&sql, true).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn definitions_that_double_at_each_level_are_refused() {
    let mut warehouse = table(&["one"], 4);
    warehouse.base.run("p0(?x, ?v) :- a(?x, ?v).");
    for level in 1..15 {
        warehouse.base.run(&format!("p{level}(?x, ?v) :- p{}(?x, ?u), ?v = ?u + ?u.", level - 1));
    }
    warehouse.base.run(&clause(0, "p14(?x, ?v), ?v > 1"));
    assert!(warehouse.refusal("postgres").contains("too large"));
}
