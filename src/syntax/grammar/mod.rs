//! The grammar, as methods of [`TokenReader`]. This file picks the statement; the others read its parts.

mod agendas;
mod bodies;
mod browsing;
mod declarations;
mod expressions;
mod files;
mod policy;
mod restoring;
mod teaching;
mod values;

pub(super) use bodies::COMPARATORS;
pub(super) use declarations::{KINDS, QUALITIES, is_like_prolog_variable};
pub(super) use expressions::{AGGREGATORS, FUNCTIONS, is_built_in};

use std::sync::Arc;

use super::lexer::Tok;
use super::place::clip;
use super::reader::{TokenReader, near_words};
use super::{Lookup, Moment, Role, Statement};
use crate::model::{Atom, Clause, Declaration, Error, Field, Result, message};

/// The words that start statements.
pub fn keywords() -> impl Iterator<Item = &'static str> {
    STATEMENTS.iter().map(|&(keyword, _)| keyword)
}

/// The functions that expressions may call.
pub fn function_names() -> impl Iterator<Item = &'static str> {
    FUNCTIONS.iter().map(|&(name, ..)| name).chain(["if"])
}

/// A function that parses the rest of a statement, between its keyword and the full stop.
type Rest = fn(&mut TokenReader) -> Result<Statement>;

const STATEMENTS: &[(&str, Rest)] = &[
    ("concept", |r| r.concept().map(Statement::Declare)),
    ("feature", |r| r.feature().map(Statement::Declare)),
    ("relation", |r| r.relation().map(Statement::Declare)),
    ("parameter", |r| r.dated_values().map(Statement::Declare)),
    ("parameters", |_| look(Lookup::Parameters)),
    ("expect", |r| r.expectation().map(declare)),
    ("tests", |_| Ok(Statement::Tests)),
    ("table", |r| r.table().map(declare)),
    ("prefix", |r| r.prefix().map(declare)),
    ("task", |r| Ok(declare(Declaration::Task(r.wording()?)))),
    ("solution", |r| Ok(declare(Declaration::Solution(r.wording()?)))),
    ("rule", |r| r.rule().map(declare)),
    ("prefer", |r| r.opinion().map(declare)),
    ("no", |r| r.absence().map(Statement::State)),
    ("retract", |r| r.retraction()),
    ("scenario", |r| r.scenario()),
    ("names", |r| r.choice(&[("exact", ())]).map(|()| Statement::ExactNames)),
    ("why", |r| r.why()),
    ("teach", |r| r.lesson().map(Statement::Teach)),
    ("explain", |r| r.lesson().map(Statement::Explain)),
    ("solve", |r| r.solve()),
    ("accept", |r| Ok(Statement::Accept { step: r.step_ref()?, because: r.body_after("because")? })),
    ("reject", |r| Ok(Statement::Reject { step: r.step_ref()?, because: r.body_after("because")? })),
    ("discover", |r| r.discovery().map(Statement::Discover)),
    ("candidate", |r| look(Lookup::Candidate(r.count()?))),
    ("adopt", |r| r.adoption().map(Statement::Adopt)),
    ("dismiss", |r| Ok(Statement::Dismiss { number: r.count()?, rules: r.for_rules()? })),
    ("dismissals", |_| look(Lookup::Dismissals)),
    ("edit", |r| r.edit()),
    ("forget", |r| r.forgettable().map(Statement::Forget)),
    ("rename", |r| r.rename()),
    ("join", |r| r.expect_word("names").map(|()| Statement::JoinNames)),
    ("rules", |r| look(r.rule_listing()?)),
    ("sheet", |r| look(r.sheet()?)),
    ("expectations", |_| look(Lookup::Expectations)),
    ("clauses", |r| look(Lookup::Clauses(r.optional_thing()?))),
    ("concepts", |_| look(Lookup::Concepts)),
    ("features", |_| look(Lookup::Features)),
    ("tasks", |_| look(Lookup::Tasks)),
    ("scenarios", |_| look(Lookup::Scenarios)),
    ("files", |_| look(Lookup::Files)),
    ("opinions", |_| look(Lookup::Opinions)),
    ("cases", |r| {
        look(Lookup::Cases {
            stale_only: r.eat_word("stale"),
            judged_only: r.eat_word("judged"),
            rules: r.for_rules()?,
        })
    }),
    ("exceptions", |r| look(Lookup::Exceptions { rules: r.for_rules()? })),
    ("missing", |r| look(Lookup::Missing(r.thing()?))),
    ("audit", |r| look(r.audit()?)),
    ("show", |r| look(Lookup::Show(r.value()?))),
    ("bounds", |r| look(Lookup::Bounds(r.label()?))),
    ("reasons", |r| look(Lookup::Reasons(r.step_ref()?))),
    ("objects", |r| look(r.objects()?)),
    ("facts", |r| look(r.facts()?)),
    ("tables", |_| look(Lookup::Tables)),
    ("identifiers", |r| look(Lookup::Identifiers(r.inner_statement()?))),
    ("clashes", |r| look(Lookup::Clashes(r.inner_statement()?))),
    ("preview", |r| look(Lookup::Preview(r.inner_statement()?))),
    ("verdicts", |r| look(Lookup::Verdicts(r.step_ref()?))),
    ("load", |r| r.load()),
    ("import", |r| r.import()),
    ("export", |r| Ok(Statement::Export { path: r.path()?, from: r.after("from", TokenReader::inner_statement)? })),
    ("dump", |r| r.path().map(Statement::Dump)),
    ("restore", |r| r.restoring().map(Statement::Restore)),
    ("backup", |r| r.path().map(Statement::Backup)),
    ("history", |r| r.history().map(Statement::History)),
    ("undo", |r| {
        Ok(Statement::Undo((r.at(Tok::Number) || r.at(Tok::Parameter)).then(|| r.whole_number()).transpose()?))
    }),
    ("redo", |_| Ok(Statement::Redo)),
    ("erase", |r| r.list(TokenReader::value).map(Statement::Erase)),
    ("try", |r| r.inner_statement().map(Statement::Try)),
    ("at", |r| Ok(Statement::At(r.moment()?, r.inner_statement()?))),
    ("changes", |r| {
        Ok(Statement::Changes { from: r.after("from", TokenReader::moment)?, to: r.after("to", TokenReader::moment)? })
    }),
    ("learn", |r| r.learn()),
    ("decide", |r| r.decide()),
    ("evaluate", |r| r.evaluate()),
    ("ask", |r| {
        let (outcome, concept) = r.outcome_for_concept()?;
        Ok(Statement::Ask { outcome, concept, top: r.after("top", TokenReader::count)? })
    }),
    ("review", |r| Ok(Statement::Review { outcome: r.outcome()?, concept: r.after("for", TokenReader::thing)? })),
    ("compile", |r| r.compile()),
    ("publish", |r| {
        let (outcome, version) = (r.thing()?, r.after("version", TokenReader::version_number)?);
        Ok(Statement::Publish { outcome, version, path: r.after("to", TokenReader::path)? })
    }),
    ("versions", |r| look(Lookup::Versions(r.optional_thing()?))),
    ("agenda", |r| r.agenda()),
    ("agendas", |_| look(Lookup::Agendas)),
    ("next", |r| r.label().map(Statement::Next)),
    ("plausibility", |r| r.list(TokenReader::value).map(Statement::Plausibility)),
    ("help", |r| Ok(r.help())),
];

fn declare(declaration: Declaration) -> Statement {
    Statement::Declare(vec![declaration])
}

fn look(lookup: Lookup) -> Result<Statement> {
    Ok(Statement::Look(lookup))
}

impl TokenReader<'_> {
    /// Reads a statement, and leaves the cursor on its full stop.
    pub(super) fn whole_statement(&mut self) -> Result<Statement> {
        let statement = self.statement()?;
        if self.at(Tok::Stop) { Ok(statement) } else { Err(self.expected(&message!(want_full_stop))) }
    }

    fn inner_statement(&mut self) -> Result<Box<Statement>> {
        self.nested(TokenReader::statement).map(Box::new)
    }

    fn statement(&mut self) -> Result<Statement> {
        if self.eat(Tok::Query) {
            return Ok(Statement::Query(self.body()?, self.answer_order()?));
        }
        if self.at_keyword() {
            let Some((_, rest)) = STATEMENTS.iter().find(|(keyword, _)| *keyword == self.written()) else {
                return Err(self.unknown_keyword());
            };
            self.advance();
            return rest(self);
        }
        if !self.token.kind.is_name() {
            return Err(self.expected(&message!(want_statement)));
        }
        if self.at_whole_parameter() {
            return self.fact().map(Statement::State);
        }
        let first = self.token;
        let head = self.atom(Role::Predicate)?;
        if self.at(Tok::If) {
            return self.clause(head, first.start).map(declare);
        }
        if self.at(Tok::Then) {
            return Err(self.error_at(first, message!(step_without_keyword)));
        }
        if self.at(Tok::Comma) {
            return Err(self.error(message!(facts_joined_by_comma)));
        }
        if !self.at(Tok::Stop) {
            return Err(self.expected(&message!(want_if_or_full_stop)));
        }
        self.ground(&head, first.start, &message!(stated_fact_has_variable)).map(Statement::State)
    }

    fn at_keyword(&self) -> bool {
        let touches_bracket = self.source.text[self.token.end..].starts_with('(');
        // Only `expect` can be followed by conditions in brackets.
        let starts_atom = self.peek() == Tok::If || self.peek() == Tok::Open && !self.at_word("expect");
        self.at(Tok::Word) && !touches_bracket && !starts_atom
    }

    fn unknown_keyword(&mut self) -> Error {
        let word = clip(self.written(), 40);
        let near = near_words(&word, keywords());
        let hint = near.is_empty().then(|| match &word[..] {
            _ if self.peek() == Tok::Minus => message!(name_has_hyphen),
            "not" => message!(hint_no_value),
            _ => message!(hint_fact_arguments, fix = Field::Code(format!("{word}(a)."))),
        });
        self.error(message!(unknown_statement, word, hint)).suggesting_words(near)
    }

    fn clause(&mut self, head: Atom, start: usize) -> Result<Declaration> {
        let head_end = self.token.start;
        self.advance();
        let clause = Clause { head, body: self.body()? };
        self.refuse_prolog_variables(&clause, start..head_end)?;
        Ok(Declaration::Clause(Arc::new(clause)))
    }

    fn retraction(&mut self) -> Result<Statement> {
        let first = self.token;
        if self.at_keyword() && !self.at_word("no") {
            return match *self.inner_statement()? {
                Statement::Declare(declarations) => Ok(Statement::Undeclare(declarations)),
                Statement::Enter(scenario) => Ok(Statement::Undeclare(vec![Declaration::Scenario(scenario)])),
                _ => Err(self.error_at(first, message!(not_retractable))),
            };
        }
        let is_absence = self.at_absence();
        let atom = self.atom_or_absence()?;
        if self.at(Tok::If) && !is_absence {
            return Ok(Statement::Undeclare(vec![self.clause(atom, first.start)?]));
        }
        Ok(Statement::Retract(atom))
    }

    fn rename(&mut self) -> Result<Statement> {
        let from = self.thing()?;
        self.expect_word("to")?;
        Ok(Statement::Rename { from, to: self.thing()? })
    }

    fn version_number(&mut self) -> Result<u32> {
        let token = self.token;
        let number = u32::try_from(self.count()?).ok().filter(|&number| number > 0);
        number.ok_or_else(|| self.error_at(token, message!(version_invalid)))
    }

    fn moment(&mut self) -> Result<Moment> {
        match self.token.kind {
            Tok::Parameter => self.bound(TokenReader::moment),
            Tok::Date => self.date().map(Moment::Day),
            Tok::Number => self.whole_number().map(Moment::Commit),
            _ => Err(self.expected(&message!(want_moment))),
        }
    }

    fn help(&mut self) -> Statement {
        let start = self.token.start;
        while !matches!(self.token.kind, Tok::Stop | Tok::End | Tok::Unclosed) {
            self.advance();
        }
        let topic = self.source.text.get(start..self.previous.end).filter(|topic| !topic.is_empty());
        Statement::Help(topic.map(|topic| topic.trim_matches(['"', '\'']).to_owned()))
    }
}
