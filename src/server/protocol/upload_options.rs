//! The options of `import` and `load`, as the URL of an upload has them.

use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};

use crate::model::{ColumnRole, DateOrder, DecimalMark, HeaderRow, ImportOptions, Quotes, Result, Value, error};
use crate::syntax::{PlainNames, Printer, parse_import_options, quote};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct UploadOptions {
    /// The concept of a table's rows.
    #[serde(rename = "as")]
    concept: Option<String>,
    /// The header of the column that names each row.
    key: Option<String>,
    /// `shared` lets a key name an object of another concept.
    #[param(inline)]
    keys: Option<Keys>,
    /// What goes before each key.
    keys_prefixed: Option<String>,
    /// The sheet of a workbook.
    sheet: Option<String>,
    /// Such as `windows-1252`.
    encoding: Option<String>,
    /// The character between cells.
    #[param(value_type = Option<String>)]
    separator: Option<char>,
    /// Whether a cell in quotes may have line breaks.
    #[param(inline)]
    quotes: Option<QuotesOption>,
    /// The number of the row that has the headers, or `none`.
    header: Option<String>,
    /// The numbers of rows that are no data.
    #[serde(default)]
    #[param(required = false)]
    skip: Vec<u32>,
    /// Cells that count as blank.
    #[serde(default)]
    #[param(required = false)]
    missing: Vec<String>,
    /// How to read `01/02/2024`.
    #[param(inline)]
    dates: Option<DatesOption>,
    /// The first of the hundred years that two digits stand for.
    years_from: Option<u16>,
    /// The decimal mark.
    #[param(inline)]
    decimal: Option<DecimalOption>,
    /// A header, ` as ` and its role: `zip as name`, `Employer as link to firm`.
    #[serde(default)]
    #[param(required = false)]
    column: Vec<String>,
    /// The base IRI of RDF.
    base: Option<String>,
    /// Reads the file as decision tables for the objects of this concept.
    #[serde(rename = "for")]
    subject: Option<String>,
    /// An earlier file whose place this one takes.
    replacing: Option<String>,
    /// The scenario to read it into.
    pub scenario: Option<String>,
}

#[derive(Clone, Copy, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum Keys {
    Shared,
}

#[derive(Clone, Copy, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum QuotesOption {
    InLine,
    AcrossLines,
}

#[derive(Clone, Copy, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum DatesOption {
    DayFirst,
    MonthFirst,
}

#[derive(Clone, Copy, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum DecimalOption {
    Point,
    Comma,
}

impl UploadOptions {
    /// The statement that reads the file. All that the client sent is quoted in it, and so stays a value.
    pub fn statement(&self, file: &str) -> Result<String> {
        let printer = Printer::new(&PlainNames);
        let is_loaded = self.subject.is_some() || [".kb", ".dmn"].iter().any(|end| file.to_lowercase().ends_with(end));
        let words = [
            Some(format!("{} {}", if is_loaded { "load" } else { "import" }, quote(file, '"'))),
            self.subject.as_ref().map(|concept| format!("for {}", printer.value(Value::name(concept)))),
            Some(printer.import_options(&self.import_options()?)).filter(|options| !options.is_empty()),
            self.replacing.as_ref().map(|other| format!("replacing {}", quote(other, '"'))),
        ];
        Ok(Vec::from_iter(words.into_iter().flatten()).join(" ") + ".")
    }

    fn import_options(&self) -> Result<ImportOptions> {
        let header = |row: &String| match &row[..] {
            "none" => Ok(HeaderRow::None),
            _ => row.parse().map(HeaderRow::At).map_err(|_| error!(upload_header_invalid)),
        };
        if self.keys.is_some() && self.keys_prefixed.is_some() {
            return Err(error!(upload_keys_twice));
        }
        Ok(ImportOptions {
            base: self.base.clone(),
            concept: self.concept.as_deref().map(Value::name),
            key: self.key.clone(),
            key_prefix: self.keys_prefixed.clone().or(self.keys.map(|Keys::Shared| String::new())),
            sheet: self.sheet.clone(),
            encoding: self.encoding.clone(),
            separator: self.separator,
            quotes: self.quotes.map(|quotes| match quotes {
                QuotesOption::InLine => Quotes::InLine,
                QuotesOption::AcrossLines => Quotes::AcrossLines,
            }),
            header: self.header.as_ref().map(header).transpose()?,
            skip: self.skip.clone(),
            missing: self.missing.clone(),
            dates: self.dates.map(|order| match order {
                DatesOption::DayFirst => DateOrder::DayFirst,
                DatesOption::MonthFirst => DateOrder::MonthFirst,
            }),
            first_year: self.years_from.map(|year| i16::try_from(year).unwrap_or(i16::MAX)),
            decimal: self.decimal.map(|mark| match mark {
                DecimalOption::Point => DecimalMark::Point,
                DecimalOption::Comma => DecimalMark::Comma,
            }),
            columns: self.column.iter().map(|column| column_role(column)).collect::<Result<_>>()?,
            former: Default::default(),
        })
    }
}

fn column_role(column: &str) -> Result<(String, ColumnRole)> {
    let parsed = || {
        let (header, role) = column.rsplit_once(" as ")?;
        let mut options = parse_import_options(&format!("column {} as {role}", quote(header, '"'))).ok()?;
        options.columns.pop().filter(|_| options == ImportOptions::default())
    };
    parsed().ok_or_else(|| error!(upload_column_invalid, column))
}
