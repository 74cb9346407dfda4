//! The options of `import`.

use super::Printer;
use crate::model::{ColumnRole, DateOrder, DecimalMark, HeaderRow, ImportOptions, Quotes};
use crate::syntax::quoting::{is_plain_name, quote, quote_iri};

impl Printer<'_> {
    pub fn import_options(&self, options: &ImportOptions) -> String {
        let text = |text: &String| quote(text, '"');
        let header =
            |header: &String| if is_plain_name(header) && header != "column" { header.clone() } else { text(header) };
        let list = |items: Vec<String>| (!items.is_empty()).then(|| items.join(", "));
        let either = |is_first: bool, first: &str, second: &str| if is_first { first } else { second }.to_owned();
        let general = [
            ("as", options.concept.map(|concept| self.value(concept))),
            ("key", options.key.as_ref().map(header)),
            (
                "keys",
                options
                    .key_prefix
                    .as_ref()
                    .map(|it| either(it.is_empty(), "shared", &format!("prefixed {}", text(it)))),
            ),
            ("base", options.base.as_deref().map(quote_iri)),
            ("sheet", options.sheet.as_ref().map(text)),
            ("encoding", options.encoding.as_ref().map(text)),
            ("separator", options.separator.map(|separator| text(&separator.to_string()))),
            ("quotes", options.quotes.map(|quotes| either(quotes == Quotes::InLine, "in_line", "across_lines"))),
            (
                "header",
                options.header.map(|row| if let HeaderRow::At(row) = row { row.to_string() } else { "none".into() }),
            ),
            ("skip", list(options.skip.iter().map(u32::to_string).collect())),
            ("missing", list(options.missing.iter().map(text).collect())),
            ("dates", options.dates.map(|order| either(order == DateOrder::DayFirst, "day_first", "month_first"))),
            ("years from", options.first_year.map(|year| year.to_string())),
            ("decimal", options.decimal.map(|mark| either(mark == DecimalMark::Point, "point", "comma"))),
        ];
        let columns = options.columns.iter().map(|(name, role)| {
            let role = match *role {
                ColumnRole::Holds(kind) => kind.to_string(),
                ColumnRole::Concept => "concept".to_owned(),
                ColumnRole::Link(target) => format!("link to {}", self.value(target)),
                ColumnRole::Ignored => "ignored".to_owned(),
            };
            format!("column {} as {role}", header(name))
        });
        let general = general.into_iter().filter_map(|(word, value)| Some(format!("{word} {}", value?)));
        Vec::from_iter(general.chain(columns)).join(" ")
    }
}
