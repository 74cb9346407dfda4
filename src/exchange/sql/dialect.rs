//! All that differs between the dialects.

use jiff::civil::Date;

use crate::model::{Field, Instant, Kind, Result, Value, error};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Sqlite,
    Postgres,
    Spark,
    DuckDb,
}

/// PostgreSQL truncates identifiers to this many bytes.
const POSTGRES_NAME_BYTES: usize = 63;

impl Dialect {
    pub fn named(name: &str) -> Result<Dialect> {
        match name.to_lowercase().as_str() {
            "sqlite" => Ok(Dialect::Sqlite),
            "postgres" | "postgresql" => Ok(Dialect::Postgres),
            "duckdb" => Ok(Dialect::DuckDb),
            "spark" => Ok(Dialect::Spark),
            _ => Err(error!(sql_dialect_unknown, dialect = name).blaming(name)),
        }
    }

    pub fn title(self) -> &'static str {
        if self == Dialect::DuckDb { "DuckDB" } else { self.pick("SQLite", "PostgreSQL", "Spark SQL") }
    }

    /// Advice for whoever runs the query. Spark may compile it into a Java method of over 8,000 bytes, which the JVM
    /// only interprets, slowly.
    pub(super) fn advice(self) -> Option<&'static str> {
        (self == Dialect::Spark).then_some("It runs faster after SET spark.sql.codegen.hugeMethodLimit = 8000")
    }

    /// DuckDB is written like PostgreSQL, unless the caller has seen to it.
    fn pick<T>(self, sqlite: T, postgres: T, spark: T) -> T {
        match self {
            Dialect::Sqlite => sqlite,
            Dialect::Postgres | Dialect::DuckDb => postgres,
            Dialect::Spark => spark,
        }
    }

    pub(super) fn identifier(self, name: &str) -> Result<String> {
        // Spark substitutes `${…}` before it parses, and there is no way to escape that in an identifier.
        if name.contains('\0') || self == Dialect::Spark && name.contains("${") {
            return Err(error!(sql_name_invalid, dialect = self.title(), name));
        }
        let quote = self.pick("\"", "\"", "`");
        Ok(format!("{quote}{}{quote}", name.replace(quote, &quote.repeat(2))))
    }

    /// A name in the form by which the database compares it with others.
    pub(super) fn folded(self, name: &str) -> String {
        match self {
            Dialect::Sqlite | Dialect::DuckDb => name.to_ascii_lowercase(),
            Dialect::Postgres => name[..name.floor_char_boundary(POSTGRES_NAME_BYTES)].to_owned(),
            Dialect::Spark => name.to_lowercase(),
        }
    }

    pub(super) fn string(self, text: &str) -> Result<String> {
        if text.contains('\0') {
            return Err(error!(sql_text_has_nul, text));
        }
        Ok(match self {
            Dialect::Spark => format!("'{}'", text.replace('\\', r"\\").replace('\'', r"\'").replace("${", r"$\u007B")),
            // This form reads the same whatever `standard_conforming_strings` is.
            Dialect::Postgres if text.contains('\\') => format!("E'{}'", text.replace('\\', r"\\").replace('\'', "''")),
            _ => format!("'{}'", text.replace('\'', "''")),
        })
    }

    /// A constant, to compare with a cell of its kind.
    pub(super) fn constant(self, value: Value) -> Result<String> {
        let text = value.to_string();
        match (value.as_date(), value.kind()) {
            (Some(date), _) => self.date(date),
            (_, Kind::Number) if self.has_decimals() || text.parse::<f64>().is_ok_and(|it| it.to_string() == text) => {
                // DuckDB would round a long decimal twice on its way to a float.
                Ok(if self == Dialect::DuckDb && text.len() > 16 && text.contains('.') { text + "e0" } else { text })
            }
            (_, Kind::Number) => Err(error!(sql_number_too_long, number = Field::text(text), dialect = self.title())),
            _ => self.string(&text),
        }
    }

    fn date(self, date: Date) -> Result<String> {
        if date.year() < 1 {
            return Err(error!(sql_date_too_early, date));
        }
        Ok(format!("{}'{date}'", self.pick("", "DATE ", "DATE ")))
    }

    /// Whether it has exact numbers of any length.
    pub(super) fn has_decimals(self) -> bool {
        self == Dialect::Postgres
    }

    /// A column's cell as text without padding, whatever its type; NULL if that is empty.
    pub(super) fn text(self, column: &str) -> String {
        if self == Dialect::DuckDb {
            return format!(r#"NULLIF(TRIM(CAST({column} AS TEXT) COLLATE "C", E' \t\n\r' || CHR(160)), '')"#);
        }
        self.pick(
            format!("NULLIF(TRIM(CAST({column} AS TEXT), CHAR(32, 9, 10, 13, 160)), '')"),
            format!(r#"NULLIF(BTRIM(CAST({column} AS TEXT), E' \t\n\r\u00A0'), '') COLLATE "C""#),
            format!(r"NULLIF(BTRIM(CAST({column} AS STRING), ' \t\n\r\u00A0'), '')"),
        )
    }

    /// Whether a cell is a finite number without thousands marks, and that number. Where the test passes for other
    /// text, the cast stops the query.
    pub(super) fn plain_number(self, column: &str, text: &str) -> (String, String) {
        match self {
            // A bare cast would read any text as 0.
            Dialect::Sqlite => {
                let number = self.number(column);
                (format!("{number} = {column} AND {number} BETWEEN -1e308 AND 1e308"), number)
            }
            // Casting through text turns a float of any width into the decimal that it prints as.
            _ => (format!("RIGHT({text}, 1) BETWEEN '0' AND '9' AND {text} NOT LIKE '%,%'"), self.number(text)),
        }
    }

    pub(super) fn number(self, text: &str) -> String {
        format!(
            "CAST({text} AS {})",
            if matches!(self, Dialect::Spark | Dialect::DuckDb) { "DOUBLE" } else { "NUMERIC" }
        )
    }

    /// Whether the regular expression, which is a string in SQL, matches a part of `text`. SQLite has no such test.
    pub(super) fn has_match(self, text: &str, pattern: &str) -> String {
        match self {
            Dialect::DuckDb => format!("REGEXP_MATCHES({text}, {pattern})"),
            _ => format!("{text} {} {pattern}", self.pick("", "~", "RLIKE")),
        }
    }

    /// Whether `text` is a number with this decimal mark, and with any thousands marks in their places. `plain` is the
    /// text with a decimal point and without the others.
    pub(super) fn is_grouped_number(self, text: &str, plain: &str, point: char, thousands: char) -> String {
        if self != Dialect::Sqlite {
            let pattern = format!("^[-+]?([0-9]+|[1-9][0-9]{{0,2}}([{thousands}][0-9]{{3}})+)([{point}][0-9]+)?$");
            return self.has_match(text, &format!("'{pattern}'"));
        }
        let whole = format!("LTRIM(SUBSTR({text}, 1, INSTR({text} || '{point}', '{point}') - 1), '+-')");
        let grouped = format!("REPLACE(PRINTF('%,d', REPLACE({whole}, '{thousands}', '')), ',', '{thousands}')");
        format!(
            "CAST({plain} AS NUMERIC) = {plain} AND {text} NOT LIKE '%{point}%{thousands}%' \
             AND ({text} NOT LIKE '%{thousands}%' OR {grouped} = {whole})"
        )
    }

    /// Whether the database holds the cell as a number, and not as text.
    pub(super) fn has_number_type(self, column: &str) -> String {
        match self {
            Dialect::Sqlite => format!("TYPEOF({column}) <> 'text'"),
            Dialect::Postgres => {
                format!("CAST(PG_TYPEOF({column}) AS TEXT) IN ('real', 'double precision', 'numeric')")
            }
            _ => format!("LOWER(SUBSTR(TYPEOF({column}), 1, 5)) IN ('float', 'doubl', 'decim')"),
        }
    }

    /// Whether the cell is the database's own true, or its own false.
    pub(super) fn is_truth(self, column: &str, truth: bool) -> String {
        self.pick(
            format!("TYPEOF({column}) = 'integer' AND {column} = {}", u8::from(truth)),
            format!("CAST(PG_TYPEOF({column}) AS TEXT) = 'boolean' AND CAST({column} AS TEXT) = '{truth}'"),
            format!("TYPEOF({column}) = 'boolean' AND CAST({column} AS STRING) = '{truth}'"),
        )
    }

    /// The date in a text such as `2024-03-01`. If there is none, the query stops: by itself, or else by `failure`.
    pub(super) fn date_of(self, iso: &str, failure: &str) -> String {
        match self {
            Dialect::Sqlite => format!("CASE WHEN DATE({iso}) = {iso} THEN {iso} ELSE {failure} END"),
            _ => format!("CAST({iso} AS DATE)"),
        }
    }

    /// What `LOWER` makes of a cell's text.
    pub(super) fn lowered(self, text: &str) -> String {
        if matches!(self, Dialect::Spark | Dialect::DuckDb) { text.to_lowercase() } else { text.to_ascii_lowercase() }
    }

    /// `FROM …`, for the rows of `table`, as `t`, for which `condition` holds. That reads `column` by its bare name,
    /// and finds NULL if the table has no such column.
    pub(super) fn rows_where(self, table: &str, column: &str, condition: &str) -> String {
        let blank = format!("(SELECT NULL AS {column}) AS blank_cells");
        match self {
            // PostgreSQL would take the NULL for text, which it cannot join with a column of another type. DuckDB
            // refuses a natural join without a shared column.
            Dialect::Postgres | Dialect::DuckDb => {
                format!("FROM {blank}, LATERAL (SELECT * FROM {table} WHERE {condition}) AS t")
            }
            _ => format!("FROM {table} AS t NATURAL LEFT JOIN {blank} WHERE {condition}"),
        }
    }

    /// A constant, to compare with [`Dialect::time_of`].
    pub(super) fn time(self, instant: Instant) -> String {
        self.pick(
            format!("JULIANDAY('{instant}')"),
            format!("EXTRACT(EPOCH FROM TIMESTAMPTZ '{instant}')"),
            format!("UNIX_MICROS(TIMESTAMP '{instant}')"),
        )
    }

    /// A number that grows with the instant in `text`; NULL for a date alone. Without a zone, the time is in UTC.
    pub(super) fn time_of(self, text: &str) -> String {
        let has_zone = self.has_match(&format!("SUBSTR({text}, 12)"), "'[-+Z]'");
        let zoned = format!("{text} || CASE WHEN {has_zone} THEN '' ELSE 'Z' END");
        let unread = self.failure("'not an instant like 2024-03-01T12:00:00Z: '", text);
        let time = self.pick(
            format!("COALESCE(JULIANDAY({text}), {unread})"),
            format!("EXTRACT(EPOCH FROM CAST({zoned} AS TIMESTAMPTZ))"),
            format!("UNIX_MICROS(TO_TIMESTAMP({zoned}))"),
        );
        format!("CASE WHEN LENGTH({text}) > 10 THEN {time} END")
    }

    /// SQL for the text in lower case, without trailing full stops or doubled spaces.
    pub(super) fn word(self, text: &str) -> String {
        let text = format!("REPLACE({text}, '  ', ' ')");
        match self {
            Dialect::Sqlite => format!("LOWER(RTRIM({text}, '.'))"),
            _ => format!("LOWER(TRIM(TRAILING '.' FROM {text}))"),
        }
    }

    /// SQL that tests whether a key is numeric.
    pub(super) fn is_numeral(self, text: &str) -> String {
        match self {
            Dialect::Sqlite => format!(
                "{text} GLOB '[-+.0-9]*' AND {text} GLOB '*[0-9]*' AND {text} NOT GLOB '?*[^.0-9]*' \
                 AND {text} NOT GLOB '*.*.*'"
            ),
            _ => self.has_match(text, "'^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)$'"),
        }
    }

    /// An expression that stops the query with an error, which shows the string `message` and then `culprit`.
    pub(super) fn failure(self, message: &str, culprit: &str) -> String {
        match self {
            Dialect::Sqlite => format!("JSON_EXTRACT('0', {message} || {culprit})"),
            Dialect::Postgres => format!("CAST({message} || {culprit} AS NUMERIC)"),
            Dialect::DuckDb => format!("ERROR({message} || {culprit})"),
            Dialect::Spark => format!("RAISE_ERROR({message} || {culprit})"),
        }
    }

    /// A [`Dialect::failure`] that can stand beside values of `kind`.
    pub(super) fn typed_failure(self, message: &str, culprit: &str, kind: Kind) -> String {
        let failure = self.failure(message, culprit);
        match (self, kind) {
            (Dialect::Postgres, Kind::Date) => format!("CAST(CAST({failure} AS TEXT) AS DATE)"),
            (Dialect::Postgres, Kind::Name | Kind::Text) => format!("CAST({failure} AS TEXT)"),
            _ => failure,
        }
    }

    /// Casts a whole number to the exact type that calculations use.
    pub(super) fn exact(self, whole: &str) -> String {
        let exact = if self == Dialect::DuckDb { "HUGEINT" } else { self.pick("INTEGER", "NUMERIC", "DECIMAL(38, 0)") };
        format!("CAST({whole} AS {exact})")
    }

    /// Integer division, rounded towards zero.
    pub(super) fn quotient(self, dividend: &str, divisor: &str) -> String {
        match self {
            Dialect::Sqlite => format!("({dividend} / {divisor})"),
            Dialect::Postgres => format!("DIV({dividend}, {divisor})"),
            Dialect::Spark => self.exact(&format!("{dividend} DIV {divisor}")),
            Dialect::DuckDb => format!("({dividend} // {divisor})"),
        }
    }

    /// `part` is `YEAR`, `MONTH` or `DAY`, and `code` is that for `strftime`.
    pub(super) fn date_part(self, part: &str, code: char, date: &str) -> String {
        self.exact(&match self {
            Dialect::Sqlite => format!("STRFTIME('%{code}', {date})"),
            _ => format!("EXTRACT({part} FROM {date})"),
        })
    }

    pub(super) fn days_between(self, from: &str, to: &str) -> String {
        self.exact(&self.pick(
            format!("JULIANDAY({to}) - JULIANDAY({from})"),
            format!("{to} - {from}"),
            format!("DATEDIFF({to}, {from})"),
        ))
    }

    pub(super) fn add_days(self, date: &str, days: &str) -> String {
        self.pick(
            format!("DATE({date}, {days} || ' days')"),
            format!("({date} + CAST({days} AS INTEGER))"),
            format!("DATE_ADD({date}, CAST({days} AS INTEGER))"),
        )
    }

    /// Adds months to a date, clamping to the month's last day. SQLite on its own would overflow into the next month.
    pub(super) fn add_months(self, date: &str, months: &str) -> String {
        let last = format!("DATE({date}, 'start of month', ({months} + 1) || ' months', '-1 day')");
        self.pick(
            format!("MIN(DATE({date}, {months} || ' months'), {last})"),
            format!("CAST({date} + CAST({months} AS INTEGER) * INTERVAL '1 month' AS DATE)"),
            format!("ADD_MONTHS({date}, CAST({months} AS INTEGER))"),
        )
    }

    /// The least or the greatest of `values`; NULL unless the condition `known` holds. Only SQLite sees to that itself.
    pub(super) fn extreme(self, is_least: bool, values: &[String], known: &str) -> String {
        let values = values.join(", ");
        match self {
            Dialect::Sqlite => format!("{}({values})", if is_least { "MIN" } else { "MAX" }),
            _ => format!("CASE WHEN {known} THEN {}({values}) END", if is_least { "LEAST" } else { "GREATEST" }),
        }
    }

    pub(super) fn position(self, text: &str, part: &str) -> String {
        self.exact(&format!("{}({text}, {part})", self.pick("INSTR", "STRPOS", "INSTR")))
    }

    /// An optimisation fence to end a step, so that the planner does not inline its expressions wherever they are used.
    pub(super) fn fence(self) -> &'static str {
        if self == Dialect::DuckDb { "" } else { self.pick(" LIMIT -1 OFFSET 0", " OFFSET 0", "") }
    }
}

/// A one-line SQL comment. `text` is escaped so that it cannot end the comment, continue it or trigger a substitution.
pub(super) fn comment(text: &str) -> String {
    let mut line = String::from("-- ");
    for character in text.chars() {
        match character {
            '{' if line.ends_with('$') => line.extend(character.escape_unicode()),
            _ if character.is_control() || matches!(character, '\u{2028}' | '\u{2029}') => {
                line.extend(character.escape_default());
            }
            _ => line.push(character),
        }
    }
    // In Spark, a backslash carries a comment on to the next line.
    if line.ends_with('\\') { line + "." } else { line }
}
