//! Instants, against a naive reading of what they mean.

use std::cmp::Ordering;

use crate::support::{Base, Folder};

/// Each with its day of March, and for an instant its hour from the start of February's last day in UTC.
const TIMES: [(&str, u8, Option<u8>); 7] = [
    ("2024-03-01", 1, None),
    ("2024-03-02", 2, None),
    ("2024-03-01T09:00:00Z", 1, Some(33)),
    ("2024-03-01T10:00:00+01:00", 1, Some(33)),
    ("2024-03-01T18:00:00Z", 1, Some(42)),
    ("2024-03-01T23:00:00-05:00", 1, Some(52)),
    ("2024-03-02T01:00:00Z", 2, Some(49)),
];

fn order(left: usize, right: usize) -> Ordering {
    let (left, right) = (TIMES[left], TIMES[right]);
    left.2.zip(right.2).map_or(left.1.cmp(&right.1), |(left, right)| left.cmp(&right))
}

fn base() -> Base {
    Base::with(&String::from_iter(TIMES.iter().enumerate().map(|(row, (time, ..))| format!("sent({row}, {time}). "))))
}

#[test]
fn every_way_of_comparing_agrees() {
    type Test = fn(Ordering) -> bool;
    let signs: [(&str, Test); 4] =
        [("=", Ordering::is_eq), ("!=", Ordering::is_ne), ("<", Ordering::is_lt), (">=", Ordering::is_ge)];
    for (sign, holds) in signs {
        let mut base = base();
        base.run(&format!(
            "pair(?a, ?b) :- sent(?a, ?t), sent(?b, ?u), ?t {sign} ?u. copy(?a, ?u) :- sent(?a, ?t), ?u = ?t."
        ));
        for (right, (time, ..)) in TIMES.iter().enumerate() {
            let wanted =
                Vec::from_iter((0..TIMES.len()).filter(|&left| holds(order(left, right))).map(|it| it.to_string()));
            for query in [
                format!("?- sent(?a, ?t), ?t {sign} {time}."),
                format!("?- copy(?a, ?t), ?t {sign} {time}."),
                format!("?- pair(?a, {right})."),
                format!("?- sent(?a, _), not (sent(?a, ?t), not ?t {sign} {time})."),
            ] {
                assert_eq!(base.column(&query, "a"), wanted, "{query}");
            }
            for row in &wanted {
                base.run(&format!("why pair({row}, {right})."));
            }
        }
    }
}

#[test]
fn functions_of_dates_read_the_day_as_it_was_written() {
    let row =
        base().run("?- sent(5, ?t), ?d = day(?t), ?n = ?t + 1, ?h = hours_between(2024-03-01T12:30, ?t).").table.rows;
    assert_eq!(Vec::from_iter(row[0].iter().map(ToString::to_string)), [TIMES[5].0, "1", "2024-03-02", "15.5"]);
    assert_eq!(base().column("?- ?m = max { ?t : sent(_, ?t) }.", "m"), [TIMES[5].0]);
    assert!(base().refusal("sent(9, 2024-03-01T25:00).").contains("is no instant"));
}

#[test]
fn instants_come_back_from_every_file() {
    let (folder, mut base) = (Folder::new(), Base::with(""));
    for (row, (time, ..)) in TIMES.iter().enumerate() {
        base.run(&format!("sent(r{row}, {time})."));
    }
    let wanted = base.run("?- sent(?id, ?sent).").table;
    for name in ["t.csv", "t.xlsx", "t.json", "t.ttl", "t.kb"] {
        let path = folder.path(name);
        let (write, read) = match name {
            "t.kb" => (format!("dump {path}."), "load"),
            "t.ttl" => (format!("export {path}."), "import"),
            _ => (format!("export {path} from ?- sent(?id, ?sent)."), "import"),
        };
        base.run(&write);
        assert_eq!(Base::with(&format!("{read} {path}.")).run("?- sent(?id, ?sent).").table, wanted, "{name}");
    }
}

#[test]
fn a_deadline_at_noon_is_learned() {
    let rows = (0..92).map(|row| {
        let (hour, minute) = (row / 4, row % 4 * 15);
        format!("r{row},2024-03-01 {hour}:{minute:02},{}\n", if hour < 12 { "early" } else { "late" })
    });
    let folder = Folder::new();
    let table = format!("id,sent,outcome\n{}a,2024-03-01 11:00,\nb,2024-03-01 13:00,\n", String::from_iter(rows));
    let mut base = Base::with(&format!("import {} as form. learn outcome.", folder.write("t.csv", &table)));
    assert_eq!(base.column("decide outcome for form.", "value"), ["early", "late"]);
}
