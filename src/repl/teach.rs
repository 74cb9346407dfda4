//! The dialogue for `teach` without `because`: the expert picks among proposed explanations.

use super::dialogue::{Asked, Dialogue};
use super::typed::{AsTyped, printer};
use crate::model::{Literal, Result, error};
use crate::render::{DIM, PLAIN, STRONG, print};
use crate::syntax::parse_body;

impl Dialogue<'_> {
    /// `lesson` is the statement as typed, without its full stop.
    pub(super) fn teach(&mut self, lesson: &str) -> Asked<String> {
        let table = self.consult(&format!("explain{}.", &lesson["teach".len()..]))?.table;
        let mut proposals = Vec::new();
        self.say(STRONG, "Why is this step right?")?;
        for row in table.rows.iter().map(|cells| table.row(cells)) {
            proposals.push(row.text("because"));
            print(&self.screen.hanging(&format!("{:3}  ", proposals.len()), "       ", PLAIN, &row.text("because")))?;
            if !row.text("reason").is_empty() {
                print(&self.screen.hanging("     ", "     ", DIM, &row.text("reason")))?;
            }
        }
        let pick = if proposals.is_empty() { "No fact links its objects. Give" } else { "Give numbers (1 3)," };
        self.say(DIM, &format!("{pick} conditions of your own, or `nothing` if it is always right. Ctrl-C leaves."))?;
        let because = self.ask("because> ", &[], |answer| explanation(answer, &proposals))?;
        let statement = format!("{lesson}\n  because {}.", printer().body(&because));
        self.show_statement(&statement)?;
        Ok(statement)
    }
}

/// Reads the numbers of any proposals, and then any conditions.
fn explanation(answer: &str, proposals: &[String]) -> Result<Vec<Literal>> {
    let (mut parts, mut rest) = (Vec::new(), answer.trim_end_matches('.'));
    while parse_body(rest, &AsTyped).is_err() {
        let (word, after) = rest.split_once([' ', ',']).unwrap_or((rest, ""));
        let Ok(number) = word.parse::<usize>() else { break };
        let proposal = proposals.get(number.wrapping_sub(1));
        parts.push(proposal.ok_or_else(|| error!(answer_explanation_unknown, number))?.as_str());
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
    Ok(literals)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_answer_joins_proposals_and_conditions() {
        let proposals = ["p(a), ex:q(a, b)", "p(a), r(a, 3)"].map(str::to_owned);
        let read = |answer| explanation(answer, &proposals).map(|body| printer().body(&body));
        assert_eq!(read("2, 1").unwrap(), "p(a), r(a, 3), ex:q(a, b)");
        assert_eq!(read("2 3 < 4.").unwrap(), "p(a), r(a, 3), 3 < 4");
        assert_eq!(read("nothing").unwrap(), "nothing");
        assert!(["", "0", "3", "p(a"].into_iter().all(|answer| read(answer).is_err()));
    }
}
