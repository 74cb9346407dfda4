//! An XML file as a tree of elements with their lines. Prefixes are dropped, as each version of DMN has its own.

use quick_xml::events::{BytesStart, Event};

use crate::exchange::import::{ImportJob, declared_encoding, excerpt};
use crate::model::{Result, message};

const MAX_DEPTH: usize = 200;

#[derive(Default)]
pub struct Element {
    pub name: String,
    pub line: u32,
    pub last_line: u32,
    pub text: String,
    pub children: Vec<Element>,
    attributes: Vec<(String, String)>,
}

impl Element {
    /// `None` if it is missing or blank.
    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|own| own.0 == name).map(|own| own.1.trim()).filter(|value| !value.is_empty())
    }

    pub fn all<'e>(&'e self, name: &str) -> impl Iterator<Item = &'e Element> {
        self.children.iter().filter(move |child| child.name == name)
    }

    pub fn child(&self, name: &str) -> Option<&Element> {
        self.all(name).next()
    }
}

/// The root element. Entities that the file declares are never expanded.
pub fn parse(bytes: &[u8], job: &ImportJob) -> Result<Element> {
    let xml = job
        .text(bytes, declared_encoding(bytes).as_deref())
        .map_err(|error| job.error(error.place().map_or(0, |place| place.line), message!(dmn_encoding_mismatch)))?;
    let mut reader = quick_xml::Reader::from_str(&xml);
    reader.config_mut().expand_empty_elements = true;
    let (mut open, mut line, mut counted) = (Vec::<Element>::new(), 1, 0);
    loop {
        job.budget.check()?;
        let offset = reader.buffer_position() as usize;
        line += xml.as_bytes()[counted..offset].iter().filter(|&&byte| byte == b'\n').count() as u32;
        counted = offset;
        let malformed = |cause: quick_xml::Error| {
            let cause = excerpt(&cause.to_string(), 200);
            job.error(line, message!(dmn_not_xml, cause))
        };
        match (reader.read_event().map_err(malformed)?, open.len(), open.last_mut()) {
            (Event::Start(_), MAX_DEPTH, _) => {
                return Err(job.over_limit(line, message!(dmn_too_deep, most = MAX_DEPTH)));
            }
            (Event::Start(start), ..) => open.push(Element { line, ..opened(&start).map_err(malformed)? }),
            (Event::Text(text), _, Some(element)) => element.text += &text.unescape().map_err(malformed)?,
            (Event::CData(text), _, Some(element)) => element.text += &String::from_utf8_lossy(&text),
            (Event::End(_), ..) => {
                let element = Element { last_line: line, ..open.pop().unwrap_or_default() };
                let Some(parent) = open.last_mut() else { return Ok(element) };
                parent.children.push(element);
            }
            (Event::Eof, 0, _) => return Err(job.error(0, message!(dmn_not_dmn))),
            (Event::Eof, ..) => return Err(job.error(line, message!(xml_cut_short))),
            _ => {}
        }
    }
}

fn opened(start: &BytesStart) -> quick_xml::Result<Element> {
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    let mut attributes = Vec::new();
    for attribute in start.attributes().with_checks(false) {
        let attribute = attribute?;
        if attribute.key.as_namespace_binding().is_none() {
            attributes.push((text(attribute.key.local_name().as_ref()), attribute.unescape_value()?.into_owned()));
        }
    }
    Ok(Element { name: text(start.local_name().as_ref()), attributes, ..Element::default() })
}
