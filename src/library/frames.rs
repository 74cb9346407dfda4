//! Tables that a program holds in memory: importing one, and deciding its rows.

use std::sync::Arc;

use crate::exchange::{FRAME_EXTENSION, Frame, column_name, frame_lines};
use crate::kb::{Files, Publish, Session};
use crate::model::{Field, Need, Result, Scope, Table, error};
use crate::reduce::Decision;
use crate::render::{Reply, Wording};
use crate::syntax::{Parameter, Parameters};

/// What the rows of a frame are.
#[derive(Clone, Copy, Debug, Default)]
pub struct FrameSettings<'a> {
    /// Such as `applicant`.
    pub concept: Option<&'a str>,
    /// The header of the column that names the rows.
    pub key: Option<&'a str>,
}

/// The decisions for the rows of a frame. Rows that the rules cannot tell apart share one.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FrameDecisions {
    /// Its columns are `value`, `confidence`, `rule`, `needs` and `leaning`. A row's own missing values are named by
    /// their features.
    pub decisions: Table,
    /// For each row of the frame, the position of its decision.
    pub positions: Vec<u32>,
}

/// One file that is in memory.
struct FrameFile {
    path: String,
    lines: Vec<u8>,
}

impl Session {
    /// Imports a frame as [`Session::import`] does a table, but each column keeps its own type. `types` overrides that for
    /// some headers, with the words of the option `column … as`.
    ///
    /// The frame owns its facts as the file `/frames/NAME.frame` would, so another of that `name` replaces it. Without a
    /// name, it gets one from its contents.
    pub fn import_frame(
        &mut self,
        frame: &Frame,
        settings: FrameSettings,
        name: Option<&str>,
        types: &[(&str, &str)],
    ) -> Result<Reply> {
        let lines = frame_lines(&Vec::from_iter(frame.columns()), 0..frame.len(), None);
        let concept = settings.concept.unwrap_or("row");
        let name = name.map_or_else(|| format!("{concept}-{:08x}", crc32fast::hash(&lines)), str::to_owned);
        let path = format!("/frames/{}.{FRAME_EXTENSION}", name.replace(['/', '\\'], "_"));

        let mut parameters =
            Parameters::NONE.with("path", Parameter::text(&path)).with("concept", Parameter::name(concept));
        let mut text = "import $path as $concept".to_owned();
        if let Some(key) = settings.key {
            (text, parameters) = (text + " key $key", parameters.with("key", Parameter::text(key)));
        }
        let own = frame.columns().iter().filter_map(|column| Some((&*column.header, column.kind()?.keyword())));
        // A column that is given a type is never taken for the key.
        let keys = settings.key.map_or_else(|| self.usual_keys(concept), |key| vec![key.to_owned()]);
        let others =
            Vec::from_iter(keys.iter().map(String::as_str).chain(types.iter().map(|given| given.0)).map(column_name));
        let own = own.filter(|&(header, _)| !others.contains(&column_name(header)));
        for (nth, (header, words)) in own.chain(types.iter().copied()).enumerate() {
            parameters = parameters.with(&format!("header{nth}"), Parameter::text(header));
            text += &format!(" column $header{nth} as ");
            match words.strip_prefix("link to ") {
                Some(target) => {
                    text += &format!("link to $target{nth}");
                    parameters = parameters.with(&format!("target{nth}"), Parameter::name(target));
                }
                None if words.bytes().all(|letter| letter.is_ascii_lowercase()) => text += words,
                None => return Err(error!(frame_type_unknown, words)),
            }
        }
        let files = self.swap_files(Arc::new(FrameFile { path, lines }));
        let response = self.execute_one(&(text + "."), &parameters);
        self.set_files(files);
        response.map(Reply::from)
    }

    /// Decides each row of a frame, and stores nothing. Without a key, each row is a new case. The version is chosen as
    /// for [`Session::decide_case`].
    ///
    /// `with_precedents` adds the column `precedents`. It counts the stated outcomes of the stored objects to which the
    /// same rule gives the same decision.
    pub fn decide_frame(
        &mut self,
        outcome: &str,
        frame: &Frame,
        settings: FrameSettings,
        with_precedents: bool,
    ) -> Result<FrameDecisions> {
        let mut decide = || {
            let (decided, precedents, abbreviations) =
                self.decider(outcome)?.decide_frame(frame, [settings.concept, settings.key], with_precedents)?;
            let columns = ["value", "confidence", "rule", "needs", "leaning", "precedents"];
            let mut table = Table::new(&columns[..columns.len() - usize::from(!with_precedents)]);
            let (wording, mut precedents) = (Wording::new(&abbreviations), precedents.into_iter());
            for decision in &decided.decisions {
                let past = precedents.next().map(|past| past.into_iter().map(|(value, count)| (value, count.into())));
                let fields = fields_of(decision).into_iter().chain(past.map(|past| Field::Record(past.collect())));
                table.push(Vec::from_iter(fields.map(|field| wording.cell(&field))));
            }
            Ok(FrameDecisions { decisions: table, positions: decided.positions })
        };
        // A program may decide frames for months, so their values are freed.
        // SAFETY: cells hold no values. Only an error takes any out of the scope, and then they are all kept.
        unsafe { Scope::open().run(|| decide().inspect_err(|_| Scope::keep_all())) }
    }
}

fn fields_of(decision: &Decision) -> [Field; 5] {
    let need = |need: &Need| if need.subject == decision.object { Field::from(need.feature) } else { need.into() };
    let needs = Field::list(decision.needs.iter().map(need));
    [decision.value.into(), decision.confidence.into(), decision.source().into(), needs, decision.leaning.into()]
}

impl Files for FrameFile {
    fn locate(&self, path: &str, _: Option<&str>) -> Result<String> {
        Ok(path.to_owned())
    }

    fn read(&self, located: &str) -> Result<Vec<u8>> {
        (located == self.path).then(|| self.lines.clone()).ok_or_else(|| error!(frame_is_alone, path = located))
    }

    fn stage(&self, located: &str, _: &[u8]) -> Result<Publish> {
        Err(error!(frame_is_alone, path = located))
    }
}
