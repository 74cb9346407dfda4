//! Which of the rows below the header are data.

use super::body::skip;
use super::grid::{Grid, GridRow};
use super::header::{Header, is_named};
use crate::exchange::import::ImportJob;
use crate::model::{Field, Message, Result, message};

/// The rows that are not skipped, and are no repeated header, comment or footnote. Each that is left out gets a note.
pub fn data<'a>(
    grid: &Grid,
    header: &Header<'a>,
    job: &ImportJob,
    notes: &mut Vec<Message>,
) -> Result<Vec<&'a GridRow>> {
    let mut skipped = job.options.skip.clone();
    for &(number, sum) in &job.options.former.skipped {
        match grid.row(number).filter(|row| grid.checksum(row) == sum) {
            Some(_) => skipped.push(number),
            None => notes.push(message!(table_row_not_skipped, row = number)),
        }
    }
    skipped.sort_unstable();
    let model = header.row.or(header.below.first());
    let (width, is_wide) = (model.and_then(|row| row.width()), model.is_some_and(|row| row.filled() > 1));
    let repeats_header = |row: &GridRow| {
        let texts = |row| grid.cells(row).map(|cell| cell.text);
        is_wide && header.row.is_some_and(|names| texts(names).eq(texts(row)))
    };
    let (mut rows, mut repeats, mut remarks) = (Vec::new(), Vec::new(), Vec::new());
    for row in header.below {
        if skipped.binary_search(&row.number).is_ok() {
            notes.push(message!(table_row_skipped, row = row.number, text = grid.first_cell(row).text));
        } else if repeats_header(row) {
            repeats.push(row.number);
        } else if is_wide && (row.filled() == 1 || row.width() != width) && grid.first_cell(row).text.starts_with("# ")
        {
            remarks.push(row);
        } else {
            rows.push(row);
        }
    }
    if let Some(first) = repeats.first() {
        notes.push(message!(table_header_repeated, row = *first, count = repeats.len()));
    }
    remarks.extend(rows.drain(first_footnote(grid, &rows, header, job).unwrap_or(rows.len())..));
    if let Some(first) = remarks.first() {
        let rows = Field::list(remarks.iter().map(|row| row.number));
        notes.push(message!(table_notes_left_out, rows, text = grid.first_cell(first).text));
    }
    check_widths(grid, &rows, header, job)?;
    Ok(rows)
}

/// Footnotes are the sparse rows at the end, from the first that reads as a remark. An object whose name has several
/// words and whose values are blank does not.
fn first_footnote(grid: &Grid, rows: &[&GridRow], header: &Header, job: &ImportJob) -> Option<usize> {
    let (fullest, width) = (rows.iter().map(|row| row.filled()).max()?, rows[0].width());
    let is_sparse = |row: &GridRow| row.filled() == 1 || row.filled() * 3 <= fullest || row.width() < width;
    let end_of_data = 1 + rows.iter().rposition(|row| !is_sparse(row))?;
    (end_of_data..rows.len()).find(|&at| {
        let cell = grid.first_cell(rows[at]);
        let name = header.names.get(cell.column()).map_or("", String::as_str);
        if job.options.roles().any(|(typed, _)| is_named(name, typed)) {
            return false;
        }
        let others =
            || rows[..end_of_data].iter().filter_map(|row| grid.cells(row).find(|it| it.column() == cell.column()));
        let (text, words) = (cell.text, cell.text.split(' ').count());
        let alone_has = |mark: &str| text.contains(mark) && !others().any(|other| other.text.contains(mark));
        let is_prose = text.split(' ').filter(|word| !word.starts_with(char::is_uppercase)).count() * 2 > words
            && (words > 3 || text.ends_with('.'));
        let is_set_off = rows[at - 1].number + 1 < cell.row && grid.row(cell.row - 1).is_none();
        let is_lone = rows[at].filled() == 1 || rows[at].width() < width;
        let is_unlike = others().all(|other| other.text.contains(char::is_numeric)) || text.starts_with(['*', '(']);
        is_set_off && (words > 2 || text.contains(':') || is_unlike && !text.contains(char::is_numeric) && is_lone)
            || is_lone && (alone_has(":") || words > 1 && alone_has(" ") && (is_prose || is_unlike))
    })
}

/// Refuses rows with a separator too many or too few, whose later cells would land in the wrong columns.
fn check_widths(grid: &Grid, rows: &[&GridRow], header: &Header, job: &ImportJob) -> Result<()> {
    let Some((model, model_width)) = header.row.or(rows.first().copied()).and_then(|row| Some((row, row.width()?)))
    else {
        return Ok(());
    };
    let usual = model_width.max(header.names.len());
    // Some exports end every row but the header with a separator.
    let is_padded =
        |row: &&GridRow| row.width() == Some(usual + 1) && grid.cells(row).all(|cell| cell.column() < usual);
    // Spreadsheets may drop the separators of last columns that are blank throughout.
    let used = rows.iter().filter_map(|row| grid.columns(row).next_back()).map(|column| column + 1).max();
    let all_are_short = rows.iter().all(|row| row.width() < Some(header.names.len()));
    let least = if all_are_short { header.names.len() } else { used.unwrap_or(0).min(usual) };
    let allowed = least..=usual + usize::from(rows.len() > 1 && rows.iter().all(is_padded));
    let odd = Vec::from_iter(rows.iter().filter(|row| row.width().is_some_and(|width| !allowed.contains(&width))));
    let Some((row, width)) = odd.first().and_then(|row| Some((row.number, row.width()?))) else { return Ok(()) };
    let (option, more) = (skip(odd.iter().map(|row| row.number)).filter(|_| odd.len() < rows.len()), odd.len() - 1);
    let header_row = model.number;
    Err(job.error(
        row,
        match width > usual {
            true => message!(table_row_too_wide, row, width, header_row, header_width = usual, more, option),
            false => message!(table_row_too_narrow, row, width, header_row, header_width = usual, more, option),
        },
    ))
}
