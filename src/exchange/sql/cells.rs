//! SQL that reads a cell as an import does, and stops the query at one that it cannot read so.

use std::collections::BTreeSet;

use icu_normalizer::DecomposingNormalizerBorrowed;

use super::Dialect;
use super::select::CaseExpression;
use crate::exchange::decimal;
use crate::exchange::tables::grid::tidy;
use crate::exchange::tables::{CellReading, KeyReading, word};
use crate::model::{DateOrder, DecimalMark, Kind, Result, Value};

/// How files spell false and true, where a database has a type of its own for them.
const TRUTHS: [[&str; 2]; 6] = [["false", "true"], ["f", "t"], ["F", "T"], ["no", "yes"], ["No", "Yes"], ["NO", "YES"]];

pub struct ColumnSql<'a> {
    dialect: Dialect,
    header: &'a str,
    column: String,
    /// The cell as text without padding; NULL if that is empty.
    text: String,
    reading: CellReading,
}

impl<'a> ColumnSql<'a> {
    pub fn new(dialect: Dialect, header: &'a str, column: String, reading: CellReading) -> ColumnSql<'a> {
        ColumnSql { dialect, header, text: dialect.text(&column), column, reading }
    }

    /// The value, whatever type the table declares; NULL for a blank. Of an instant, it is the day.
    pub fn value(&self) -> Result<String> {
        match self.reading.kind {
            Kind::Number => self.number(),
            Kind::Date => self.day(),
            Kind::Name | Kind::Text => self.name(),
        }
    }

    /// A number that grows with the cell's instant; NULL if it has no time of day.
    pub fn time(&self) -> Result<String> {
        let has_time = self.is_missing()?.map_or(String::new(), |missing| format!(" AND NOT {missing}"));
        Ok(format!(
            "CASE WHEN {} LIKE '____-__-__%'{has_time} THEN {} END",
            self.text,
            self.dialect.time_of(&self.text)
        ))
    }

    pub fn is_blank(&self) -> Result<String> {
        let tests = [Some(format!("{} IS NULL", self.text)), self.is_missing()?, self.is_marker()?];
        Ok(Vec::from_iter(tests.into_iter().flatten()).join(" OR "))
    }

    fn number(&self) -> Result<String> {
        let (dialect, column, text) = (self.dialect, &self.column, &self.text);
        let (is_plain, plain) = dialect.plain_number(column, text);
        let is_typed = dialect.has_number_type(column);
        let written = |point, thousands| {
            let plain = format!("REPLACE(REPLACE({text}, '{thousands}', ''), '{point}', '.')");
            (dialect.is_grouped_number(text, &plain, point, thousands), dialect.number(&plain))
        };
        let mut case = self.unless_missing()?;
        match self.reading.options.decimal {
            Some(DecimalMark::Point) => {
                let (is_written, value) = written('.', ',');
                case.when(is_plain, plain);
                case.when(is_written, value);
            }
            Some(DecimalMark::Comma) => {
                let (is_written, value) = written(',', '.');
                case.when(format!("{is_plain} AND ({is_typed} OR {text} NOT LIKE '%.%')"), plain);
                case.when(is_written, value);
            }
            // Nothing has shown whether `20.000` is twenty or twenty thousand.
            None => {
                let is_open = format!("{text} LIKE '%.___' AND {}", written(',', '.').0);
                case.when(format!("{is_plain} AND ({is_typed} OR NOT ({is_open}))"), plain);
            }
        }
        // A column of floats may show `-999` as `-999.0`.
        let missing = self.reading.missing().into_iter().filter(|text| !text.contains('.'));
        let mut missing = missing.filter_map(|text| decimal::exact(&text));
        let value = self.or_stop(case, "a number that can be read", Kind::Number)?;
        missing
            .try_fold(value, |value, code| Ok(format!("NULLIF({value}, {})", dialect.constant(Value::number(code))?)))
    }

    fn day(&self) -> Result<String> {
        let (text, mut case) = (&self.text, self.unless_missing()?);
        let failure = self.failure("a date like 2024-03-01", Kind::Date)?;
        let is_iso = format!("{text} LIKE '____-__-__' OR {text} LIKE '____-__-___%:%'");
        case.when(is_iso, self.dialect.date_of(&format!("SUBSTR({text}, 1, 10)"), &failure));
        if let Some(order) = self.reading.options.dates {
            let [day, month] = if order == DateOrder::DayFirst { [1, 4] } else { [4, 1] };
            let iso =
                format!("(SUBSTR({text}, 7) || '-' || SUBSTR({text}, {month}, 2) || '-' || SUBSTR({text}, {day}, 2))");
            let is_written = format!("REPLACE(REPLACE({text}, '.', '/'), '-', '/') LIKE '__/__/____'");
            case.when(is_written, self.dialect.date_of(&iso, &failure));
        }
        self.or_stop(case, "a date like 2024-03-01", Kind::Date)
    }

    fn name(&self) -> Result<String> {
        let mut case = self.unless_missing()?;
        self.is_marker()?.into_iter().for_each(|is_marker| case.when(is_marker, "NULL"));
        if let Some(keys) = &self.reading.keys {
            return Ok(case.otherwise(object(self.dialect, &self.text, keys)?));
        }
        let (dialect, reading) = (self.dialect, &self.reading);
        let is_known = |text: &str| reading.categories().any(|name| name.as_str() == Some(text));
        let truths = TRUTHS.into_iter().find(|pair| reading.categories().any(|it| pair.contains(&&*it.to_string())));
        let truths = truths.filter(|pair| reading.categories().all(|it| pair.contains(&&*it.to_string())));
        for (truth, name) in [false, true].into_iter().zip(truths.into_iter().flatten()) {
            case.when(dialect.is_truth(&self.column, truth), dialect.string(name)?);
        }
        if reading.has_only_words() {
            let codes = ["0", "1", "false", "true"].into_iter().filter(|&code| !is_known(code));
            let codes = codes.filter(|&code| truths != Some(TRUTHS[0]) || !TRUTHS[0].contains(&code));
            let is_coded = self.among(&format!("LOWER({})", self.text), codes.map(str::to_owned))?;
            let failure = self.failure("one of the column's words", Kind::Name)?;
            is_coded.into_iter().for_each(|is_coded| case.when(is_coded, &failure));
        }
        Ok(case.otherwise(self.category()?))
    }

    /// The cell in the spelling that is in use, so that `Gold` and `gold.` are `gold`.
    fn category(&self) -> Result<String> {
        let (dialect, reading) = (self.dialect, &self.reading);
        let (mut exact, mut words) = (CaseExpression::of(&self.text), CaseExpression::of(dialect.word(&self.text)));
        let usual = if reading.kind == Kind::Name { reading.usual_spellings() } else { Vec::new() };
        for (word, name) in &usual {
            for form in self.lower_forms(word, &name.to_string()) {
                words.when(dialect.string(&form)?, dialect.string(&name.to_string())?);
            }
        }
        for name in BTreeSet::from_iter(reading.stated.iter().map(Value::to_string)) {
            // Such as `mWh` beside `MWH`.
            let lookalike = usual.iter().find(|usual| usual.0 == name.trim_end_matches('.').to_lowercase());
            if lookalike.is_some_and(|usual| usual.1.to_string() != name) {
                exact.when(dialect.string(&name)?, dialect.string(&name)?);
            }
            if decomposed(&name) != name && (word(&name).is_none() || usual.is_empty()) {
                exact.when(dialect.string(&decomposed(&name))?, dialect.string(&name)?);
            }
        }
        for (old, new) in &reading.renamed {
            exact.when(dialect.string(&old.to_string())?, dialect.string(&new.to_string())?);
        }
        Ok(exact.otherwise(words.otherwise(&self.text)))
    }

    fn unless_missing(&self) -> Result<CaseExpression> {
        let mut case = CaseExpression::default();
        self.is_missing()?.into_iter().for_each(|is_missing| case.when(is_missing, "NULL"));
        Ok(case)
    }

    /// Ends `case`: what it has not read is a blank, or else stops the query.
    fn or_stop(&self, mut case: CaseExpression, wanted: &str, kind: Kind) -> Result<String> {
        let is_marker = self.is_marker()?.map_or(String::new(), |is_marker| format!(" OR {is_marker}"));
        case.when(format!("{} IS NULL{is_marker}", self.text), "NULL");
        Ok(case.otherwise(self.failure(wanted, kind)?))
    }

    fn failure(&self, wanted: &str, kind: Kind) -> Result<String> {
        let message = self.dialect.string(&format!("{} is not {wanted}: ", self.header))?;
        Ok(self.dialect.typed_failure(&message, &self.text, kind))
    }

    fn is_missing(&self) -> Result<Option<String>> {
        let forms = self.reading.options.missing.iter().flat_map(|it| self.lower_forms(&tidy(it).to_lowercase(), it));
        self.among(&format!("LOWER({})", self.text), forms)
    }

    fn is_marker(&self) -> Result<Option<String>> {
        let markers = self.reading.markers().into_iter();
        match self.reading.kind {
            Kind::Name => self.among(&self.text, markers.map(str::to_owned)),
            _ => self.among(&format!("LOWER({})", self.text), markers.map(str::to_lowercase)),
        }
    }

    /// `None` if there are no texts.
    fn among(&self, sql: &str, texts: impl Iterator<Item = String>) -> Result<Option<String>> {
        let texts: Result<Vec<String>> = BTreeSet::from_iter(texts).iter().map(|it| self.dialect.string(it)).collect();
        Ok(Some(texts?).filter(|texts| !texts.is_empty()).map(|texts| format!("{sql} IN ({})", texts.join(", "))))
    }

    /// What the database's `LOWER` makes of the usual ways to write a word. It may lower only ASCII letters, and does
    /// not compose accents.
    fn lower_forms(&self, lower: &str, written: &str) -> BTreeSet<String> {
        let first = lower.chars().next().map_or(0, char::len_utf8);
        let capital = lower[..first].to_uppercase() + &lower[first..];
        let forms = [lower.to_owned(), lower.to_uppercase(), capital, written.trim_end_matches('.').to_owned()];
        let forms = forms.into_iter().filter(|form| form.to_lowercase() == lower);
        forms.flat_map(|form| [decomposed(&form), form]).map(|form| self.dialect.lowered(&form)).collect()
    }
}

/// The name of the row whose key is `text`.
pub fn object(dialect: Dialect, text: &str, keys: &KeyReading) -> Result<String> {
    let (concept, mut case) = (dialect.string(&format!("{}_", keys.concept))?, CaseExpression::default());
    let number = match keys.are_whole {
        true => format!("CASE WHEN {text} LIKE '%.0' THEN SUBSTR({text}, 1, LENGTH({text}) - 2) ELSE {text} END"),
        false => text.to_owned(),
    };
    case.when(dialect.is_numeral(text), format!("{concept} || {number}"));
    Ok(case.otherwise(if keys.prefix.is_empty() {
        text.to_owned()
    } else {
        format!("{} || {text}", dialect.string(&keys.prefix)?)
    }))
}

fn decomposed(text: &str) -> String {
    DecomposingNormalizerBorrowed::new_nfd().normalize(text).into_owned()
}
