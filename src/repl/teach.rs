//! The dialogue for `teach` without `because`: the expert picks among proposed explanations.

use super::dialogue::{Asked, Dialogue};
use super::typed::{AsTyped, printer};
use crate::model::{Literal, Result, Value, error};
use crate::render::{DIM, PLAIN, STRONG, print};
use crate::syntax::parse_body;

/// An explanation on offer: its conditions, and the object that it keeps.
type Proposal = (String, Option<String>);

enum Choice {
    Because(Vec<Literal>, Vec<String>),
    More,
    Find(String),
}

impl Dialogue<'_> {
    /// `lesson` is the statement as typed, without its full stop.
    pub(super) fn teach(&mut self, lesson: &str) -> Asked<String> {
        self.say(STRONG, "Why is this step right?")?;
        let (mut proposals, mut search, mut shown) = (Vec::new(), String::new(), 0);
        let (because, kept) = loop {
            let page = if shown > 0 { format!(" skip {shown}") } else { String::new() };
            let table = self.consult(&format!("explain{}\n{search}{page}.", &lesson["teach".len()..]))?.table;
            for row in table.rows.iter().map(|cells| table.row(cells)) {
                let kept = row.texts("keeping").pop();
                let text =
                    row.text("because") + &kept.as_ref().map(|kept| format!(" keeping {kept}")).unwrap_or_default();
                proposals.push((row.text("because"), kept));
                print(&self.screen.hanging(&format!("{:3}  ", proposals.len()), "       ", PLAIN, &text))?;
                if !row.text("reason").is_empty() {
                    print(&self.screen.hanging("     ", "     ", DIM, &row.text("reason")))?;
                }
            }
            shown += table.rows.len();
            let pick = if proposals.is_empty() { "No fact links its objects. Give" } else { "Give numbers (1 3)," };
            self.say(
                DIM,
                &format!("{pick} conditions of your own, or `nothing` if it is always right. Ctrl-C leaves."),
            )?;
            if table.rows.first().is_some_and(|cells| table.row(cells).text("total") != shown.to_string()) {
                self.say(DIM, "`more` shows more, and `find WORDS` searches them.")?;
            } else if table.rows.is_empty() && !proposals.is_empty() {
                self.say(DIM, "There are no others like that.")?;
            }
            match self.ask("because> ", &[], |answer| choice(answer, &proposals))? {
                Choice::Because(because, kept) => break (because, kept),
                Choice::More => {}
                Choice::Find(words) => (search, shown) = (format!("like {}", printer().value(Value::text(&words))), 0),
            }
        };
        let keeping = if kept.is_empty() { String::new() } else { format!(" keeping {}", kept.join(", ")) };
        let statement = format!("{lesson}\n  because {}{keeping}.", printer().body(&because));
        self.show_statement(&statement)?;
        Ok(statement)
    }
}

/// Reads `more`, `find WORDS`, or the numbers of any proposals and then any conditions.
fn choice(answer: &str, proposals: &[Proposal]) -> Result<Choice> {
    let (mut parts, mut kept, mut rest) = (Vec::new(), Vec::new(), answer.trim_end_matches('.'));
    if rest == "more" {
        return Ok(Choice::More);
    } else if let Some(words) = rest.strip_prefix("find ") {
        return Ok(Choice::Find(words.to_owned()));
    }
    while parse_body(rest, &AsTyped).is_err() {
        let (word, after) = rest.split_once([' ', ',']).unwrap_or((rest, ""));
        let Ok(number) = word.parse::<usize>() else { break };
        let proposal = proposals.get(number.wrapping_sub(1));
        let (because, keeping) = proposal.ok_or_else(|| error!(answer_explanation_unknown, number))?;
        parts.push(because.as_str());
        kept.extend(keeping.clone().filter(|object| !kept.contains(object)));
        rest = after.trim_start_matches([' ', ',']);
    }
    parts.extend((!rest.is_empty()).then_some(rest));
    if parts.is_empty() {
        return Err(error!(answer_needs_explanation));
    }
    let mut literals = Vec::new();
    for literal in parse_body(&parts.join(", "), &AsTyped)? {
        if !literals.contains(&literal) {
            literals.push(literal);
        }
    }
    Ok(Choice::Because(literals, kept))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_answer_joins_proposals_and_conditions() {
        let proposals = ["p(a), ex:q(a, b)", "p(a), r(a, 3)"].map(|because| (because.to_owned(), None));
        let read = |answer| {
            choice(answer, &proposals).map(|choice| match choice {
                Choice::Because(body, _) => printer().body(&body),
                Choice::More => "the next page".to_owned(),
                Choice::Find(words) => format!("a search for {words}"),
            })
        };
        assert_eq!(read("find two words").unwrap(), "a search for two words");
        assert_eq!(read("2, 1").unwrap(), "p(a), r(a, 3), ex:q(a, b)");
        assert_eq!(read("2 3 < 4.").unwrap(), "p(a), r(a, 3), 3 < 4");
        assert_eq!(read("nothing").unwrap(), "nothing");
        assert!(["", "0", "3", "p(a"].into_iter().all(|answer| read(answer).is_err()));
    }
}
