//! A session on a knowledge base. Each method is one of the library's.

use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use prentice::{Cell, Error, FrameSettings, KnowledgeBase, Limits, Value, Version};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict};

use crate::calls::{interruptibly, take_turn};
use crate::frames::Frame;
use crate::replies::Reply;
use crate::values::{record_to_python, value_of};

/// `None` once it is closed.
#[pyclass(frozen)]
pub struct Session(Mutex<Option<prentice::Session>>);

#[derive(FromPyObject)]
enum WantedVersion {
    Number(u32),
    Word(String),
}

#[pymethods]
impl Session {
    #[new]
    fn new(
        py: Python,
        path: Option<PathBuf>,
        author: &str,
        seconds: Option<f64>,
        megabytes: Option<usize>,
    ) -> PyResult<Self> {
        let time = seconds.map(Duration::try_from_secs_f64).transpose();
        let time = time.map_err(|cause| PyValueError::new_err(format!("time_limit: {cause}")))?;
        let (usual, memory) = (Limits::default(), megabytes.map(|megabytes| megabytes.saturating_mul(1 << 20)));
        let open = || path.map_or_else(|| Ok(KnowledgeBase::in_memory()), KnowledgeBase::open);
        let mut session = py.detach(|| interruptibly(&AtomicBool::default(), open))?.session(author);
        session.set_limits(Limits { time: time.unwrap_or(usual.time), memory: memory.unwrap_or(usual.memory) });
        Ok(Session(Mutex::new(Some(session))))
    }

    fn close(&self, py: Python) -> PyResult<()> {
        py.detach(|| take_turn(&self.0).map(|mut session| *session = None))
    }

    fn run(&self, py: Python, text: &str, parameters: &Bound<PyDict>) -> PyResult<Vec<Reply>> {
        let parameters = named_values(parameters)?;
        if let Some((name, _)) = parameters.iter().find(|(_, value)| value.is_none()) {
            return Err(PyValueError::new_err(format!("the parameter `{name}` has no value")));
        }
        Ok(self.call(py, |session| session.run_with(text, &given(&parameters)))?.into_iter().map(Reply).collect())
    }

    fn import_frame(
        &self,
        py: Python,
        frame: &Frame,
        concept: &str,
        key: Option<&str>,
        name: Option<&str>,
        types: Vec<(String, String)>,
    ) -> PyResult<Reply> {
        let types = Vec::from_iter(types.iter().map(|(column, its_type)| (&**column, &**its_type)));
        let settings = FrameSettings { concept: Some(concept), key };
        self.call(py, |session| session.import_frame(&frame.0, settings, name, &types)).map(Reply)
    }

    /// Gives the different decisions, and for each row the position of its own, as an array of `uint32`.
    fn decide_frame<'py>(
        &self,
        outcome: &str,
        frame: PyRef<'py, Frame>,
        concept: Option<&str>,
        key: Option<&str>,
        version: WantedVersion,
        with_precedents: bool,
    ) -> PyResult<(Reply, Bound<'py, PyBytes>)> {
        let (py, frame, settings, version) = (frame.py(), &frame.0, FrameSettings { concept, key }, version.read()?);
        let decided = self.call(py, |session| {
            session.set_version(version);
            session.decide_frame(outcome, frame, settings, with_precedents)
        })?;
        let positions = Vec::from_iter(decided.positions.iter().flat_map(|position| position.to_ne_bytes()));
        Ok((Reply(prentice::Reply { table: decided.decisions, ..Default::default() }), PyBytes::new(py, &positions)))
    }

    fn decide_case<'py>(
        &self,
        py: Python<'py>,
        outcome: &str,
        values: &Bound<PyDict>,
        version: WantedVersion,
    ) -> PyResult<Bound<'py, PyDict>> {
        let (values, version) = (named_values(values)?, version.read()?);
        let (decision, reasons) = self.call(py, |session| {
            session.set_version(version);
            session.decide_case(outcome, &given(&values))
        })?;
        let fields = [
            ("value", decision.value.into()),
            ("confidence", decision.confidence.keyword().into()),
            ("rule", decision.rule.into()),
            ("needs", Cell::list(decision.needs.iter().map(|need| need.feature))),
            ("leaning", decision.leaning.into()),
            ("reasons", Cell::list(reasons.iter().map(|reason| "  ".repeat(reason.depth) + &reason.text))),
        ];
        record_to_python(py, &fields)
    }
}

impl Session {
    fn call<T: Send>(
        &self,
        py: Python,
        work: impl FnOnce(&mut prentice::Session) -> Result<T, Error> + Send,
    ) -> PyResult<T> {
        py.detach(|| {
            let mut turn = take_turn(&self.0)?;
            let session = turn.as_mut().ok_or_else(|| PyValueError::new_err("the knowledge base is closed"))?;
            interruptibly(&session.cancel_flag(), || work(session))
        })
    }
}

impl WantedVersion {
    fn read(self) -> PyResult<Version> {
        match self {
            WantedVersion::Number(number) => Ok(Version::Number(number)),
            WantedVersion::Word(word) if word == "latest" => Ok(Version::Latest),
            WantedVersion::Word(word) if word == "draft" => Ok(Version::Draft),
            WantedVersion::Word(_) => Err(PyValueError::new_err("a version is a number, \"latest\" or \"draft\"")),
        }
    }
}

fn named_values(values: &Bound<PyDict>) -> PyResult<Vec<(String, Option<Value>)>> {
    values.iter().map(|(name, value)| Ok((name.extract()?, value_of(&value)?))).collect()
}

/// Without the blanks.
fn given(values: &[(String, Option<Value>)]) -> Vec<(&str, Value)> {
    values.iter().filter_map(|(name, value)| Some((&**name, (*value)?))).collect()
}
