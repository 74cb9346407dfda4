//! A table that is both imported and loaded into SQLite.
//!
//! Each comparison also leaves its table, queries and decisions in `target/tmp/warehouses`, where
//! `tests/warehouses/check.py` repeats it in PostgreSQL, DuckDB and Spark.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use rusqlite::{Connection, params_from_iter, types::Value};
use serde_json::json;

use crate::support::{Base, Folder};

/// `object`, `value`, `confidence`
pub type Decision = [String; 3];

pub struct Warehouse {
    pub base: Base,
    pub folder: Folder,
    pub concept: &'static str,
    /// Each header with `number`, `date` or `name`. The first is the key, and `outcome` is among them.
    pub columns: Vec<(&'static str, &'static str)>,
    pub rows: Vec<Vec<String>>,
}

impl Warehouse {
    pub fn new(concept: &'static str, columns: &[(&'static str, &'static str)], rows: Vec<Vec<String>>) -> Warehouse {
        Warehouse { base: Base::with(""), folder: Folder::new(), concept, columns: columns.to_vec(), rows }
    }

    pub fn import(&mut self, options: &str) {
        let mut file = csv::Writer::from_path(self.folder.0.path().join("rows.csv")).unwrap();
        file.write_record(self.columns.iter().map(|column| column.0)).unwrap();
        self.rows.iter().for_each(|row| file.write_record(row).unwrap());
        file.flush().unwrap();
        let (path, concept, key) = (self.folder.path("rows.csv"), self.concept, self.columns[0].0);
        self.base.run(&format!("import {path} as '{concept}' key {key:?} {options}."));
    }

    #[track_caller]
    pub fn compile(&mut self, dialect: &str) -> String {
        self.base.run(&format!("compile outcome to {} dialect {dialect}.", self.folder.path("rules.sql")));
        self.folder.read("rules.sql")
    }

    #[track_caller]
    pub fn refusal(&mut self, dialect: &str) -> String {
        let refusal =
            self.base.refusal(&format!("compile outcome to {} dialect {dialect}.", self.folder.path("no.sql")));
        assert!(!self.folder.0.path().join("no.sql").exists());
        refusal
    }

    pub fn decided(&mut self) -> BTreeSet<Decision> {
        let table = self.base.run(&format!("decide outcome for '{}'.", self.concept)).table;
        table.rows.iter().map(|row| [0, 1, 2].map(|at| row[at].to_string())).collect()
    }

    /// A table that is not `typed` is as the shell's `.import` leaves it: all text, with no NULL.
    pub fn query(&self, sql: &str, typed: bool) -> rusqlite::Result<BTreeSet<Decision>> {
        let (database, quoted) =
            (Connection::open_in_memory()?, |name: &str| format!("\"{}\"", name.replace('"', "\"\"")));
        let declared = self.columns.iter().map(|&(header, kind)| match (typed, kind) {
            (true, "number") => format!("{} NUMERIC", quoted(header)),
            _ => format!("{} TEXT COLLATE NOCASE", quoted(header)),
        });
        let (table, places) = (quoted(self.concept), vec!["?"; self.columns.len()].join(", "));
        database.execute(&format!("CREATE TABLE {table} ({})", Vec::from_iter(declared).join(", ")), [])?;
        let mut insert = database.prepare(&format!("INSERT INTO {table} VALUES ({places})"))?;
        for row in &self.rows {
            insert.execute(params_from_iter(
                row.iter().map(|cell| Some(cell).filter(|cell| !typed || !cell.is_empty())),
            ))?;
        }
        let shown = |value| match value {
            Value::Text(text) => text,
            Value::Integer(number) => number.to_string(),
            Value::Null => String::new(),
            other => format!("{other:?}"),
        };
        let mut select = database.prepare(sql)?;
        let rows =
            select.query_map([], |row| Ok([row.get("object")?, shown(row.get("value")?), row.get("confidence")?]))?;
        rows.collect()
    }

    /// Gives the decisions, once SQLite is found to make the same.
    #[track_caller]
    pub fn agreed(&mut self, name: &str) -> BTreeSet<Decision> {
        let (decided, sql) = (self.decided(), self.compile("sqlite"));
        for typed in [true, false] {
            self.assert_same(&decided, &self.query(&sql, typed).unwrap_or_else(|error| panic!("{sql}\n{error}")));
        }
        let queries = BTreeMap::from(["postgres", "duckdb", "spark"].map(|dialect| (dialect, self.compile(dialect))));
        let case = json!({
            "table": self.concept, "columns": self.columns, "rows": self.rows, "queries": queries, "decided": decided,
        });
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("warehouses");
        fs::create_dir_all(&folder).unwrap();
        fs::write(folder.join(format!("{name}.json")), case.to_string()).unwrap();
        decided
    }

    #[track_caller]
    pub fn assert_same(&self, decided: &BTreeSet<Decision>, queried: &BTreeSet<Decision>) {
        let differences = decided.symmetric_difference(queried).take(10).map(|decision| {
            let row = self.rows.iter().find(|row| row[0] == decision[0]);
            format!("{} {decision:?} for {row:?}", if decided.contains(decision) { "decide" } else { "SQL" })
        });
        assert!(decided == queried, "{}", Vec::from_iter(differences).join("\n"));
    }
}
