//! Limits that the RDF parsers lack, checked before they see a file.

use quick_xml::errors::{Error as XmlError, SyntaxError};
use quick_xml::events::Event;
use rustc_hash::FxHashMap;

use crate::exchange::import::{ImportJob, line_at};
use crate::model::{Result, message};

const MAX_ENTITY_BYTES: usize = 4096;
/// How many times its own size a file may grow by its entities.
const MAX_ENTITY_GROWTH: usize = 20;
/// Generous, because an RDF list that is written out in full nests two levels for each item.
const MAX_XML_DEPTH: usize = 2000;
const MAX_JSON_DEPTH: usize = 128;

/// oxrdfxml expands entities without any bound, so their sizes are added up first.
pub fn check_entities(xml: &str, job: &ImportJob) -> Result<()> {
    let mut sizes: FxHashMap<&str, usize> = FxHashMap::default();
    for (offset, keyword) in xml.match_indices("<!ENTITY") {
        let declaration = xml[offset + keyword.len()..].split('<').next().unwrap_or_default().trim_start();
        let declaration = declaration.strip_prefix('%').unwrap_or(declaration).trim_start();
        let Some((name, rest)) = declaration.split_once(|c: char| c.is_ascii_whitespace()) else { continue };
        let value = rest.split('"').nth(1).unwrap_or_default();
        let size = value.len() + referenced_bytes(value, &sizes);
        if size > MAX_ENTITY_BYTES {
            return Err(job.over_limit(
                line_at(xml, offset),
                message!(xml_entity_too_large, entity = name, most = MAX_ENTITY_BYTES),
            ));
        }
        // The largest declaration counts, because a smaller one may be inside a comment.
        sizes.entry(name).and_modify(|known| *known = size.max(*known)).or_insert(size);
    }
    if !sizes.is_empty() && referenced_bytes(xml, &sizes) > MAX_ENTITY_GROWTH * xml.len() + (1 << 20) {
        return Err(job.over_limit(0, message!(xml_entities_too_large, most = MAX_ENTITY_GROWTH)));
    }
    Ok(())
}

/// Also refuses a file that ends inside an element, which oxrdfxml would take for a whole one.
pub fn check_xml_depth(xml: &str, job: &ImportJob) -> Result<()> {
    let (mut reader, mut depth) = (quick_xml::Reader::from_str(xml), 0_usize);
    reader.config_mut().check_end_names = false;
    loop {
        let offset = reader.buffer_position() as usize;
        match reader.read_event() {
            Ok(Event::Start(_)) if depth == MAX_XML_DEPTH => return Err(too_deep(depth, line_at(xml, offset), job)),
            Ok(Event::Start(_)) => depth += 1,
            Ok(Event::End(_)) => depth = depth.saturating_sub(1),
            // Leave this error to oxrdfxml, which stops here too and gives a better message.
            Err(XmlError::Syntax(SyntaxError::InvalidBangMarkup)) => return Ok(()),
            Ok(Event::Eof) | Err(XmlError::Syntax(_)) => break,
            _ => {}
        }
    }
    if depth > 0 {
        return Err(job.error(line_at(xml, xml.trim_end().len()), message!(xml_cut_short)));
    }
    Ok(())
}

pub fn check_json_depth(json: &str, job: &ImportJob) -> Result<()> {
    let (mut depth, mut in_string) = (0_usize, false);
    let mut bytes = json.bytes().enumerate();
    while let Some((offset, byte)) = bytes.next() {
        match byte {
            b'\\' if in_string => drop(bytes.next()),
            b'"' => in_string = !in_string,
            b'{' | b'[' if !in_string => depth += 1,
            b'}' | b']' if !in_string => depth = depth.saturating_sub(1),
            _ => {}
        }
        if depth > MAX_JSON_DEPTH {
            return Err(too_deep(MAX_JSON_DEPTH, line_at(json, offset), job));
        }
    }
    Ok(())
}

fn referenced_bytes(text: &str, sizes: &FxHashMap<&str, usize>) -> usize {
    text.split('&').skip(1).filter_map(|rest| sizes.get(rest.split_once(';')?.0)).sum()
}

fn too_deep(limit: usize, line: u32, job: &ImportJob) -> crate::model::Error {
    job.over_limit(line, message!(rdf_too_deep, most = limit))
}
