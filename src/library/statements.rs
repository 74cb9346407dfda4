//! Statements with parameters, queries and imports.

use crate::kb::Session;
use crate::kb::results::{Output, Response};
use crate::model::{Cell, Error, Message, Result, Value};
use crate::render::{Reply, Wording};
use crate::syntax::{Parameter, Parameters, PlainNames, Printer};

/// Something that a statement tells you, such as that a verdict has gone stale.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Note {
    /// A short name, such as `table_rows_read`. Unlike the wording, it stays the same between releases.
    pub code: String,
    /// The note as a whole sentence.
    pub text: String,
    /// The facts and figures that the sentence is made from, by name.
    pub fields: Vec<(&'static str, Cell)>,
}

/// The answers to a query. A query without variables has one empty row if it holds, and none if it does not.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct QueryResult {
    /// The query's variables, without the `?`.
    pub variables: Vec<String>,
    /// For each answer, the value of each variable.
    pub rows: Vec<Vec<Value>>,
}

/// How to read a table. What is left out is worked out from the file. RDF needs none of it.
#[derive(Clone, Copy, Debug, Default)]
pub struct ImportSettings<'a> {
    /// What each row is, such as `applicant`.
    pub concept: Option<&'a str>,
    /// The header of the column that names the rows.
    pub key: Option<&'a str>,
    /// The sheet of a workbook.
    pub sheet: Option<&'a str>,
}

impl Session {
    /// As [`Session::run`], with a value for each `$name` in the text. A value cannot change the statement around it.
    pub fn run_with(&mut self, text: &str, parameters: &[(&str, Value)]) -> Result<Vec<Reply>> {
        Ok(self.execute_with(text, &named(parameters))?.into_iter().map(Reply::from).collect())
    }

    /// Answers conditions such as `income(?person, ?amount), ?amount > $least`. It never changes anything.
    pub fn query(&mut self, conditions: &str, parameters: &[(&str, Value)]) -> Result<QueryResult> {
        let Output::Answers(answers) = self.query_with_facts(&[], conditions, &named(parameters))?.output else {
            return Ok(QueryResult::default());
        };
        Ok(QueryResult {
            variables: answers.variables.iter().map(|variable| variable.name().to_owned()).collect(),
            rows: (0..answers.rows.len()).map(|row| answers.rows.row(row).to_vec()).collect(),
        })
    }

    /// Reads a spreadsheet or an RDF file. The notes say what was read, and warn of anything doubtful.
    ///
    /// For the rarer options of the `import` statement, use [`Session::run_with`].
    pub fn import(&mut self, path: &str, settings: ImportSettings) -> Result<Vec<Note>> {
        let options = [
            ("as", settings.concept.map(Parameter::name)),
            ("key", settings.key.map(Parameter::text)),
            ("sheet", settings.sheet.map(Parameter::text)),
        ];
        Ok(notes(&self.execute_with_options("import", Parameter::text(path), options)?))
    }

    /// Runs `VERB SUBJECT`, followed by the keyword and the value of each option that is given.
    pub(super) fn execute_with_options<'k>(
        &mut self,
        verb: &str,
        subject: Parameter,
        options: impl IntoIterator<Item = (&'k str, Option<Parameter>)>,
    ) -> Result<Response> {
        let (mut text, mut parameters) = (format!("{verb} $subject"), Parameters::NONE.with("subject", subject));
        for (keyword, value) in options.into_iter().filter_map(|(keyword, value)| Some((keyword, value?))) {
            text += &format!(" {keyword} ${keyword}");
            parameters = parameters.with(keyword, value);
        }
        self.execute_one(&(text + "."), &parameters)
    }

    /// The caller did not write the text, so an error has a place only if it is in a file.
    pub(super) fn execute_one(&mut self, text: &str, parameters: &Parameters) -> Result<Response> {
        let responses = self.execute_with(text, parameters).map_err(|error| {
            let place = error.place().filter(|place| place.file.is_some()).cloned();
            error.moved_to(place)
        });
        Ok(responses?.pop().unwrap_or_default())
    }
}

impl Error {
    /// The facts and figures behind the message, by name. Which ones there are depends on [`Error::code`].
    pub fn fields(&self) -> Vec<(&'static str, Cell)> {
        cells(self.cause(), Wording::new(self.abbreviations()))
    }
}

pub(super) fn parameter(value: Value) -> Parameter {
    Parameter::typed(Printer::new(&PlainNames).value(value))
}

pub(super) fn notes(response: &Response) -> Vec<Note> {
    let wording = Wording::new(&response.abbreviations);
    let note =
        |note: &Message| Note { code: note.code().to_owned(), text: wording.note(note), fields: cells(note, wording) };
    response.notes.iter().map(note).collect()
}

fn named(parameters: &[(&str, Value)]) -> Parameters {
    parameters.iter().map(|&(name, value)| (name.to_owned(), parameter(value))).collect()
}

fn cells(message: &Message, wording: Wording) -> Vec<(&'static str, Cell)> {
    message.fields().map(|(name, field)| (name, wording.cell(field))).collect()
}
