//! `matches` in SQL. Databases differ on what `\d`, `$` or a case-blind letter match, so a pattern is written anew from
//! its meaning, with nothing but characters, ranges, groups and repetitions. SQLite has only `GLOB`.

use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, Hir, HirKind, Look};

use super::Dialect;
use crate::model::{Result, error, parse_pattern};

/// The most `GLOB` patterns for one regular expression.
const MOST_GLOBS: usize = 256;
/// PostgreSQL's limit on the bounds of a repetition.
const MOST_REPEATS: u32 = 255;
/// Stand for `^` and `$` in a glob, until it is whole.
const START: char = '\u{1}';
const END: char = '\u{2}';

/// A condition that is true where `pattern` matches a part of `text`, and NULL where that is.
pub fn matching(dialect: Dialect, text: &str, pattern: &str) -> Result<String> {
    let meaning = parse_pattern(pattern)?;
    let refusal =
        || error!(sql_pattern_differs, pattern, dialect = dialect.title(), is_glob = dialect == Dialect::Sqlite);
    if dialect == Dialect::Sqlite {
        let globs = globs(&meaning, [true, true]).and_then(|all| all.iter().map(|one| anchored(one)).collect());
        let globs: Vec<String> = globs.ok_or_else(refusal)?;
        let tests = globs.iter().map(|glob| Ok(format!("{text} GLOB {}", dialect.string(glob)?)));
        return Ok(format!("({})", tests.collect::<Result<Vec<_>>>()?.join(" OR ")));
    }
    let pattern = portable(&meaning, if dialect == Dialect::Spark { r"\z" } else { "$" }).ok_or_else(refusal)?;
    Ok(format!("({})", dialect.has_match(text, &dialect.string(&pattern)?)))
}

fn portable(meaning: &Hir, end: &str) -> Option<String> {
    let escaped = |c: char| if c.is_ascii_punctuation() { format!("\\{c}") } else { c.to_string() };
    let each = |parts: &[Hir]| parts.iter().map(|part| portable(part, end)).collect::<Option<Vec<_>>>();
    Some(match meaning.kind() {
        HirKind::Empty => String::new(),
        HirKind::Literal(literal) => str::from_utf8(&literal.0).ok()?.chars().map(escaped).collect(),
        HirKind::Class(class) => {
            let (negation, class) = without_nul(class)?;
            let ranges = class.iter().map(|range| format!("{}-{}", escaped(range.start()), escaped(range.end())));
            if class.ranges().is_empty() {
                r"(?:.|\s|\S)".to_owned()
            } else {
                format!("[{negation}{}]", String::from_iter(ranges))
            }
        }
        HirKind::Look(Look::Start) => "^".to_owned(),
        HirKind::Look(Look::End) => end.to_owned(),
        HirKind::Look(_) => return None,
        HirKind::Repetition(repeat) if repeat.max.unwrap_or(repeat.min) > MOST_REPEATS => return None,
        HirKind::Repetition(repeat) => {
            let most = repeat.max.map(|most| most.to_string()).unwrap_or_default();
            format!("(?:{}){{{},{most}}}", portable(&repeat.sub, end)?, repeat.min)
        }
        HirKind::Capture(group) => portable(&group.sub, end)?,
        HirKind::Concat(parts) => each(parts)?.concat(),
        HirKind::Alternation(parts) => format!("(?:{})", each(parts)?.join("|")),
    })
}

/// The globs of which one matches whatever the expression does. `loose` says, for each of its two ends, whether the
/// whole pattern ends there. Any text may then lie beyond it, so further repeats change nothing.
fn globs(meaning: &Hir, loose: [bool; 2]) -> Option<Vec<String>> {
    let all = match meaning.kind() {
        HirKind::Empty => vec![String::new()],
        HirKind::Literal(literal) => {
            let escaped = |c: char| if "*?[".contains(c) { format!("[{c}]") } else { c.to_string() };
            let text = str::from_utf8(&literal.0).ok().filter(|text| !text.contains([START, END]))?;
            vec![text.chars().map(escaped).collect()]
        }
        HirKind::Class(class) => vec![glob_of_class(class).filter(|glob| !glob.contains([START, END]))?],
        HirKind::Look(Look::Start) => vec![START.into()],
        HirKind::Look(Look::End) => vec![END.into()],
        HirKind::Look(_) => return None,
        HirKind::Repetition(repeat) => {
            let once = globs(&repeat.sub, [false; 2])?;
            let times = |count| (0..count).try_fold(vec![String::new()], |start, _| joined(&start, &once));
            match repeat.max {
                _ if repeat.max.unwrap_or(repeat.min) > MOST_REPEATS => return None,
                _ if loose.contains(&true) => times(repeat.min)?,
                None if once == ["?"] => joined(&times(repeat.min)?, &["*".to_owned()])?,
                None => return None,
                Some(most) => (repeat.min..=most).map(times).collect::<Option<Vec<_>>>()?.concat(),
            }
        }
        HirKind::Capture(group) => globs(&group.sub, loose)?,
        HirKind::Concat(parts) => parts.iter().enumerate().try_fold(vec![String::new()], |start, (at, part)| {
            joined(&start, &globs(part, [loose[0] && at == 0, loose[1] && at + 1 == parts.len()])?)
        })?,
        HirKind::Alternation(parts) => {
            parts.iter().map(|part| globs(part, loose)).collect::<Option<Vec<_>>>()?.concat()
        }
    };
    (all.len() <= MOST_GLOBS).then_some(all)
}

fn joined(starts: &[String], ends: &[String]) -> Option<Vec<String>> {
    let all = starts.iter().flat_map(|start| ends.iter().map(move |end| format!("{start}{end}")));
    let longest = starts.iter().chain(ends).map(String::len).max().unwrap_or_default();
    (starts.len() * ends.len() <= MOST_GLOBS && longest <= super::translation::LONGEST_SQL / 10).then(|| all.collect())
}

/// A glob matches the whole text, so it gets a `*` at each end that is not anchored.
fn anchored(glob: &str) -> Option<String> {
    let glob = glob.strip_prefix(START).map_or_else(|| format!("*{glob}"), str::to_owned);
    let glob = glob.strip_suffix(END).map_or_else(|| format!("{glob}*"), str::to_owned);
    (!glob.contains([START, END])).then_some(glob)
}

/// A glob has no escapes: `]` is itself only at the start of a set, and `-` and `^` after its ranges.
fn glob_of_class(class: &Class) -> Option<String> {
    let (negation, mut class) = without_nul(class)?;
    if class.ranges().is_empty() {
        return Some("?".to_owned());
    }
    let [bracket, dash, caret] = [']', '-', '^'].map(|special| {
        let has_it = class.iter().any(|range| (range.start()..=range.end()).contains(&special));
        class.difference(&ClassUnicode::new([ClassUnicodeRange::new(special, special)]));
        String::from_iter(has_it.then_some(special))
    });
    let ranges = String::from_iter(class.iter().flat_map(|range| [range.start(), '-', range.end()]));
    Some(format!("[{negation}{bracket}{ranges}{dash}{caret}]"))
}

/// The class, or `^` and its complement if it has NUL, which SQL cannot write. `None` if it matches nothing.
fn without_nul(class: &Class) -> Option<(&'static str, ClassUnicode)> {
    let mut class = match class {
        Class::Unicode(class) => class.clone(),
        Class::Bytes(class) => class.to_unicode_class()?,
    };
    if class.ranges().first()?.start() != '\0' {
        return Some(("", class));
    }
    class.negate();
    Some(("^", class))
}
