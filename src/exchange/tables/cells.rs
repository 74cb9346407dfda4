//! Reads a single value as an import would read it in its column. Requests and compiled SQL go by this.

use super::body::TableColumn;
use super::grid::{GridCell, tidy};
use super::names::{is_numeric_key, word};
use super::{blanks, values};
use crate::exchange::context::NothingKnown;
use crate::exchange::import::ImportJob;
use crate::model::{Budget, ColumnRole, ImportOptions, Kind, Scenario, Source, Value};

/// All that decides how the cells of one column are read.
#[derive(Clone, Debug)]
pub struct CellReading {
    pub feature: Value,
    pub kind: Kind,
    /// The role that an option gave the column.
    pub role: Option<ColumnRole>,
    /// The table's `missing` and `years`, and the column's own decimal mark and order of dates.
    pub options: ImportOptions,
    /// If the cells are keys of rows, how those rows are named.
    pub keys: Option<KeyReading>,
    /// The categories in facts, and then those that only rules name. The first spelling of a word is the usual one.
    pub stated: Vec<Value>,
    pub named_by_rules: Vec<Value>,
    /// Some of its names, however many it has. They show whether `NA` is a name among them, and include it if it is.
    pub examples: Vec<Value>,
    /// The categories that have been renamed since the import: old name and new.
    pub renamed: Vec<(Value, Value)>,
}

#[derive(Clone, Debug)]
pub struct KeyReading {
    /// What goes before a numeric key.
    pub concept: Value,
    /// What goes before any other key.
    pub prefix: String,
    /// Whether `17.0` is the key 17.
    pub are_whole: bool,
}

impl KeyReading {
    pub fn name_of(&self, key: &str) -> String {
        let mut name = String::new();
        self.write_name(&tidy(key), &mut name);
        name
    }

    /// Appends the name for a key that is tidy.
    #[inline]
    pub fn write_name(&self, key: &str, name: &mut String) {
        if is_numeric_key(key) {
            name.push_str(self.concept.local_name().or(self.concept.as_str()).unwrap_or_default());
            name.push('_');
            name.push_str(key.strip_suffix(".0").filter(|_| self.are_whole).unwrap_or(key));
        } else {
            name.push_str(&self.prefix);
            name.push_str(key);
        }
    }
}

impl CellReading {
    /// The cells that the option `missing` names, in lower case.
    pub fn missing(&self) -> Vec<String> {
        self.options.missing.iter().map(|text| tidy(text).to_lowercase()).collect()
    }

    /// The other cells that are blanks: among numbers and dates in any letter case, and among names just so.
    pub fn markers(&self) -> Vec<&'static str> {
        match self.kind {
            Kind::Text => Vec::new(),
            Kind::Name => {
                blanks::markers_among(&self.column(self.examples.iter().filter_map(|name| name.as_str()))).collect()
            }
            Kind::Number | Kind::Date => blanks::markers().chain(["None"]).collect(),
        }
    }

    pub fn is_blank(&self, text: &str) -> bool {
        let text = tidy(text);
        let is_marker = || match self.kind {
            Kind::Text => false,
            Kind::Name => blanks::is_blank_marker(&text) && self.markers().contains(&&*text),
            Kind::Number | Kind::Date => blanks::is_marker(&text) || text == "None",
        };
        text.is_empty()
            || is_marker()
            || !self.options.missing.is_empty() && self.missing().contains(&text.to_lowercase())
    }

    pub fn categories(&self) -> impl Iterator<Item = Value> + Clone {
        self.stated.iter().chain(&self.named_by_rules).copied()
    }

    /// Each word that is read in one spelling however it is written, with that spelling.
    pub fn usual_spellings(&self) -> Vec<(String, Value)> {
        let names = ["true", "false"].map(Value::name).into_iter().chain(self.categories());
        let mut spellings: Vec<(String, Value)> = Vec::new();
        for name in names.filter(|name| self.role.is_none() && name.local_name().is_none()) {
            let word = name.as_str().and_then(word).filter(|word| spellings.iter().all(|known| known.0 != *word));
            spellings.extend(word.map(|word| (word, name)));
        }
        spellings
    }

    /// Whether all its categories are words, so that a truth value or a number is likely one of them in another form.
    pub fn has_only_words(&self) -> bool {
        let is_word = |name: Value| name.as_str().is_some_and(|text| !text.contains(char::is_numeric));
        self.keys.is_none() && self.categories().next().is_some() && self.categories().all(is_word)
    }

    /// The value of a cell that is not blank; `None` if an import would refuse it. A name may yet stand for an IRI.
    pub fn value(&self, text: &str) -> Option<Value> {
        self.value_beside(text, None)
    }

    /// Like [`CellReading::value`], in a column that also has the cell `other`.
    pub fn value_beside(&self, text: &str, other: Option<&str>) -> Option<Value> {
        let (text, budget) = (tidy(text), Budget::default());
        let job = ImportJob::new(Source::TYPED, Scenario::SHARED, &self.options, &NothingKnown, &budget);
        let column = self.column(other.into_iter().chain([&*text]));
        match (self.kind, &self.keys) {
            (Kind::Number, _) => values::numbers(&column, self.options.decimal, &job).ok()?.pop(),
            (Kind::Date, _) => values::dates(&column, &job, &mut Vec::new()).ok()?.pop(),
            (Kind::Text, _) => Some(Value::text(&text)),
            (Kind::Name, Some(keys)) => Some(Value::name(&keys.name_of(&text))),
            (Kind::Name, None) => Some(self.category(&text)),
        }
    }

    fn category(&self, text: &str) -> Value {
        let (name, word) = (Value::name(text), word(text));
        let renamed = self.renamed.iter().find(|renamed| renamed.0 == name).map(|renamed| renamed.1);
        let usual = || Some(self.usual_spellings().into_iter().find(|usual| Some(&usual.0) == word.as_ref())?.1);
        self.stated.contains(&name).then_some(name).or(renamed).or_else(usual).unwrap_or(name)
    }

    fn column<'t>(&self, texts: impl IntoIterator<Item = &'t str>) -> TableColumn<'t> {
        let cells = texts.into_iter().map(GridCell::alone).collect();
        TableColumn {
            header: self.feature.to_string(),
            name: self.feature.to_string(),
            position: 0,
            role: self.role,
            cells,
        }
    }
}
