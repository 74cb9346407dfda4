//! `audit in words`: the audit for a reader who does not know the language.

use crate::kb::explain::conditions::{comparison, tests_in_words};
use crate::kb::results::{Output, Response, WordedAuditRow, word};
use crate::kb::snapshot::Snapshot;
use crate::learn::{Elimination, audit_trail};
use crate::model::{
    Atom, Binding, Check, Condition, Expr, Field, Kind, Literal, Message, Result, Rule, Term, Test, Var, message,
};

use super::audit::{audit, audit_rows};

pub fn audit_in_words(snapshot: &Snapshot) -> Result<Response> {
    let trail = audit_trail(snapshot.reasoner())?;
    let rows = audit_rows(snapshot, &trail).into_iter().zip(&trail.eliminations).map(|(row, one)| {
        let Elimination { audit, later, .. } = one;
        WordedAuditRow {
            feature: word(row.feature),
            exception: snapshot.names().step_sentence(&row.step),
            rule: row.rule,
            scenario: word(row.scenario.0),
            who: row.who,
            when: row.when,
            answers: row.facts.iter().map(|fact| atom_in_words(&fact.into())).collect(),
            before: rule_in_words(&audit.before),
            after: rule_in_words(later.as_deref().unwrap_or(&audit.after)),
            later: row.later,
        }
    });
    Ok(Response { output: Output::WordedAudit(rows.collect()), ..audit(snapshot, None)? })
}

fn rule_in_words(rule: &Rule) -> Vec<Message> {
    let exceptions = rule.except_when.iter().filter(|condition| condition.bounds.is_some());
    let exceptions = exceptions.map(|condition| message!(worded_exception, conditions = condition_in_words(condition)));
    condition_in_words(&rule.main).into_iter().chain(exceptions).collect()
}

/// Its relations and its lower bound. A variable that is named after its concept says that already.
fn condition_in_words(condition: &Condition) -> Vec<Message> {
    let mut lines = Vec::from_iter(condition.relations.iter().map(literal_in_words));
    let is_plain = |test: &&Test| matches!(test.check, Check::Is(concept) if concept.to_string().eq_ignore_ascii_case(test.var.name()));
    let tests =
        Vec::from_iter(condition.bounds.iter().flat_map(|bounds| &bounds.lower).filter(|it| !is_plain(it)).cloned());
    for same in tests.chunk_by(|one, other| one.var == other.var) {
        for (test, phrase) in same.iter().zip(tests_in_words(same)) {
            let requirement = match test.check {
                Check::Is(concept) => message!(a_concept, concept = word(concept)).into(),
                Check::OneOf(ref values) => {
                    message!(any_value, values = Field::list(values.iter().copied().map(word))).into()
                }
                Check::Compares(..) => phrase.field("requirement").cloned().unwrap_or(Field::Null),
            };
            lines.push(message!(value_test, subject = variable_in_words(test.var), requirement));
        }
    }
    lines
}

fn literal_in_words(literal: &Literal) -> Message {
    match literal {
        Literal::Atom(atom) => atom_in_words(atom),
        Literal::Not(body) => message!(not_so, conditions = Field::list(body.iter().map(literal_in_words))),
        Literal::Compare(Expr::Term(left), comparator, Expr::Term(right)) if literal.as_match().is_none() => {
            let is_date = right.value(&Binding::new()).is_some_and(|value| value.kind() == Kind::Date);
            let requirement = comparison(*comparator, is_date, term_in_words(*right));
            message!(value_test, subject = term_in_words(*left), requirement)
        }
        _ => message!(as_typed, text = literal.clone()),
    }
}

fn atom_in_words(atom: &Atom) -> Message {
    match (atom.as_absence(), &atom.terms[..]) {
        (Some((feature, _)), &[_, subject]) => {
            message!(worded_absence, subject = term_in_words(subject), feature = word(feature))
        }
        (_, &[subject]) => {
            message!(
                value_test,
                subject = term_in_words(subject),
                requirement = message!(a_concept, concept = word(atom.name))
            )
        }
        (_, &[subject, value]) => {
            let [subject, value] = [subject, value].map(term_in_words);
            message!(worded_value, subject, feature = word(atom.name), value, is_verb = is_verb(atom))
        }
        _ => message!(as_typed, text = atom.clone()),
    }
}

/// Whether the feature reads between its two objects, as `has member` does and `income` does not.
fn is_verb(atom: &Atom) -> bool {
    let name = atom.name.to_string().to_lowercase();
    ["has", "is_", "is "].iter().any(|start| name.starts_with(start))
        || ["_of", "_by", "_in", "_to", "_at"].iter().any(|end| name.ends_with(end))
}

fn term_in_words(term: Term) -> Field {
    match term {
        Term::Value(value) => word(value),
        Term::Var(var) => variable_in_words(var).into(),
    }
}

fn variable_in_words(var: Var) -> Message {
    match var.name() {
        _ if var.is_anonymous() => message!(anything),
        "x" => message!(the_case),
        name => message!(the_variable, name = name.replace('_', " ")),
    }
}
