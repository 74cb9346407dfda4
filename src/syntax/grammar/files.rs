//! The statements that name files.

use super::KINDS;
use crate::model::{ColumnRole, DateOrder, DecimalMark, HeaderRow, ImportOptions, Message, Quotes, Result, message};
use crate::syntax::lexer::Tok;
use crate::syntax::reader::TokenReader;
use crate::syntax::{Statement, TableToDecide};

const IMPORT_OPTIONS: &[&str] = &[
    "as",
    "key",
    "keys",
    "base",
    "sheet",
    "encoding",
    "separator",
    "quotes",
    "header",
    "dates",
    "years",
    "decimal",
    "replacing",
];

const QUOTES: &[(&str, Quotes)] = &[("in_line", Quotes::InLine), ("across_lines", Quotes::AcrossLines)];

const DATE_ORDERS: &[(&str, DateOrder)] = &[("day_first", DateOrder::DayFirst), ("month_first", DateOrder::MonthFirst)];

const DECIMAL_MARKS: &[(&str, DecimalMark)] = &[("point", DecimalMark::Point), ("comma", DecimalMark::Comma)];

impl TokenReader<'_> {
    pub(super) fn path(&mut self) -> Result<String> {
        let path = self.string(&[Tok::Text, Tok::Quoted], &message!(want_path))?;
        if path.is_empty() { Err(self.error_at(self.previous, message!(path_empty))) } else { Ok(path) }
    }

    pub(super) fn load(&mut self) -> Result<Statement> {
        let (path, concept) = (self.path()?, self.after("for", TokenReader::thing)?);
        Ok(Statement::Load { path, concept, replacing: self.after("replacing", TokenReader::path)? })
    }

    pub(super) fn import(&mut self) -> Result<Statement> {
        let path = self.path()?;
        let (options, replacing) = self.import_options()?;
        Ok(Statement::Import { path, options: Box::new(options), replacing })
    }

    /// The options, and the path after `replacing`.
    pub(in crate::syntax) fn import_options(&mut self) -> Result<(ImportOptions, Option<String>)> {
        let (mut options, mut replacing) = (ImportOptions::default(), None);
        self.repeatable_options(&mut options)?;
        self.options(IMPORT_OPTIONS, |reader, option| {
            match option {
                "as" => options.concept = Some(reader.thing()?),
                "key" => options.key = Some(reader.spelling(&message!(want_header))?),
                "base" => options.base = Some(reader.iri()?),
                "sheet" => options.sheet = Some(reader.spelling(&message!(want_sheet))?),
                "encoding" => options.encoding = Some(reader.spelling(&message!(want_encoding))?),
                "separator" => options.separator = Some(reader.separator()?),
                "quotes" => options.quotes = Some(reader.choice(QUOTES)?),
                "header" if reader.eat_word("none") => options.header = Some(HeaderRow::None),
                "header" => options.header = Some(HeaderRow::At(reader.whole_number()?)),
                "keys" if reader.choice(&[("shared", true), ("prefixed", false)])? => {
                    options.key_prefix = Some(String::new())
                }
                "keys" => options.key_prefix = Some(reader.text()?),
                "years" => options.first_year = Some(reader.expect_word("from").and_then(|()| reader.whole_number())?),
                "dates" => options.dates = Some(reader.choice(DATE_ORDERS)?),
                "decimal" => options.decimal = Some(reader.choice(DECIMAL_MARKS)?),
                _ => replacing = Some(reader.path()?),
            }
            reader.repeatable_options(&mut options)
        })?;
        Ok((options, replacing))
    }

    /// Any number of `column zip as name`, `skip` and `missing`, which add up.
    fn repeatable_options(&mut self, options: &mut ImportOptions) -> Result<()> {
        loop {
            if self.eat_word("skip") {
                options.skip.extend(self.list(TokenReader::whole_number::<u32>)?);
            } else if self.eat_word("missing") {
                options.missing.extend(self.list(|reader| reader.spelling(&message!(want_cell_text)))?);
            } else if self.eat_word("column") {
                loop {
                    let header = self.spelling(&message!(want_header))?;
                    self.expect_word("as")?;
                    options.columns.push((header, self.column_role()?));
                    if !self.eat(Tok::Comma) || self.at_word("column") {
                        break;
                    }
                }
            } else {
                return Ok(());
            }
        }
    }

    fn column_role(&mut self) -> Result<ColumnRole> {
        if let Some(&(_, kind)) = KINDS.iter().find(|(word, _)| self.eat_word(word)) {
            return Ok(ColumnRole::Holds(kind));
        }
        if self.eat_word("link") {
            self.expect_word("to")?;
            return self.thing().map(ColumnRole::Link);
        }
        self.choice(&[("concept", ColumnRole::Concept), ("ignored", ColumnRole::Ignored)])
    }

    /// Reads text that is spelled as in a file, such as a column's header. Quotes are optional.
    fn spelling(&mut self, what: &Message) -> Result<String> {
        self.string(&[Tok::Word, Tok::Quoted, Tok::Text, Tok::Number, Tok::NumberedWord], what)
    }

    fn separator(&mut self) -> Result<char> {
        let separator = self.string(&[Tok::Text, Tok::Quoted], &message!(want_separator))?;
        separator.parse().map_err(|_| self.error_at(self.previous, message!(separator_too_long)))
    }

    /// The options of a table that is not stored.
    fn unstored_options(&mut self) -> Result<ImportOptions> {
        match self.import_options()? {
            (options, None) => Ok(options),
            _ => Err(self.error_at(self.previous, message!(evaluation_replaces_nothing))),
        }
    }

    pub(super) fn decide(&mut self) -> Result<Statement> {
        let outcome = self.outcome()?;
        self.expect_word("for")?;
        if self.at(Tok::Text) {
            let (path, options) = (self.path()?, self.unstored_options()?);
            return Ok(Statement::DecideTable(Box::new(TableToDecide { outcome, path, options })));
        }
        Ok(Statement::Decide { outcome, concept: self.thing()?, into: self.after("into", TokenReader::thing)? })
    }

    pub(super) fn evaluate(&mut self) -> Result<Statement> {
        let (outcome, mut concept, mut on, mut by) = (self.outcome()?, None, None, None);
        self.options(&["for", "on", "by"], |reader, option| {
            match option {
                "for" => concept = Some(reader.thing()?),
                "by" => by = Some(reader.outcome()?),
                _ => on = Some((reader.path()?, Box::new(reader.unstored_options()?))),
            }
            Ok(())
        })?;
        Ok(Statement::Evaluate { outcome, concept, on, by })
    }

    pub(super) fn compile(&mut self) -> Result<Statement> {
        let (outcome, concept) = (self.outcome()?, self.after("for", TokenReader::thing)?);
        self.expect_word("to")?;
        let path = self.path()?;
        let dialect = self.after("dialect", |reader| reader.spelling(&message!(want_dialect)))?;
        Ok(Statement::Compile { outcome, concept, path, dialect })
    }
}
