//! The statements that teach, solve, correct and learn.

use std::collections::BTreeSet;

use crate::model::{CandidateKind, Fact, Result, Step, Template, Value, message};
use crate::syntax::lexer::Tok;
use crate::syntax::reader::TokenReader;
use crate::syntax::{Adoption, Discovery, Forgettable, Goal, Lesson, Named, Ordering, Role, Statement, StepRef};

const ORDERINGS: &[(&str, Ordering)] = &[
    ("plausibility", Ordering::Plausibility),
    ("eliminates", Ordering::MostEliminated),
    ("questions", Ordering::FewestQuestions),
];

const NAMED: &[(&str, Named)] = &[
    ("concept", Named::Concept),
    ("feature", Named::Feature),
    ("object", Named::Object),
    ("task", Named::Task),
    ("solution", Named::Task),
    ("scenario", Named::Scenario),
];

impl TokenReader<'_> {
    pub(super) fn lesson(&mut self) -> Result<Box<Lesson>> {
        let step = self.step()?;
        let mut lesson = Lesson {
            step,
            question: None,
            answer: None,
            because: None,
            keeping: Vec::new(),
            tags: Vec::new(),
            like: None,
            page: Default::default(),
        };
        self.options(
            &["question", "answer", "because", "keeping", "tagged", "like", "skip", "top"],
            |reader, option| {
                match option {
                    "question" => lesson.question = Some(reader.example_words()?),
                    "answer" => lesson.answer = Some(reader.example_words()?),
                    "because" => lesson.because = Some(reader.body()?),
                    "keeping" => lesson.keeping = reader.list(TokenReader::value)?,
                    "tagged" => lesson.tags = reader.list(TokenReader::label)?,
                    "like" => lesson.like = Some(reader.text()?),
                    _ => reader.page_option(option, &mut lesson.page)?,
                }
                Ok(())
            },
        )?;
        Ok(Box::new(lesson))
    }

    fn example_words(&mut self) -> Result<Template> {
        let token = self.token;
        let template = self.template()?;
        self.check_template(&template, token, &BTreeSet::new(), |variable| message!(template_in_example, variable))?;
        Ok(template)
    }

    pub(super) fn step(&mut self) -> Result<Step> {
        let start = self.token.start;
        let pattern = self.pattern()?;
        let ground = |atom| self.ground(atom, start, &message!(step_has_variable));
        Ok(Step { task: ground(&pattern.task)?, then: pattern.then.iter().map(ground).collect::<Result<_>>()? })
    }

    pub(super) fn step_ref(&mut self) -> Result<StepRef> {
        match self.token.kind {
            _ if self.at_whole_parameter() => self.bound(TokenReader::step_ref),
            Tok::Number => self.count().map(StepRef::Numbered),
            kind if kind.is_name() && self.peek() == Tok::Open && self.after_brackets() != Tok::Then => {
                let decision = self.fact()?;
                match decision.values.len() {
                    2 => Ok(StepRef::Decision(decision)),
                    _ => Err(self.expected(&message!(want_then))),
                }
            }
            kind if kind.is_name() => self.step().map(StepRef::Spelled),
            _ => Err(self.expected(&message!(want_step))),
        }
    }

    pub(super) fn solve(&mut self) -> Result<Statement> {
        let first = self.at_word("first") && self.peek() != Tok::Open && self.eat(Tok::Word);
        Ok(Statement::Solve { first, task: self.atom(Role::Label)?, filter: self.body_after("where")? })
    }

    pub(super) fn why(&mut self) -> Result<Statement> {
        if self.at_word("agenda") && self.peek() != Tok::Open && self.eat(Tok::Word) {
            return self.agenda_of().map(Statement::WhyAgenda);
        }
        let negated = self.at_word("not") && self.peek() != Tok::Open && self.eat(Tok::Word);
        let goal = self.goal()?;
        Ok(if negated { Statement::WhyNot(goal) } else { Statement::Why(goal) })
    }

    fn goal(&mut self) -> Result<Goal> {
        if self.at_whole_parameter() {
            self.bound(TokenReader::goal)
        } else if self.at(Tok::Number) || self.peek() == Tok::Then || self.after_brackets() == Tok::Then {
            self.step_ref().map(Goal::Step)
        } else {
            self.atom_or_absence().map(Goal::Atom)
        }
    }

    pub(super) fn for_rules(&mut self) -> Result<Vec<Value>> {
        Ok(self.after("for", |reader| reader.list(TokenReader::label))?.unwrap_or_default())
    }

    pub(super) fn discovery(&mut self) -> Result<Discovery> {
        let mut discovery = Discovery::default();
        self.options(&["top", "for", "kind", "about", "hint", "by"], |reader, option| {
            match option {
                "top" => discovery.top = Some(reader.count()?),
                "for" => discovery.rules = reader.list(TokenReader::label)?,
                "kind" => discovery.kinds = reader.list(|reader| reader.choice(CandidateKind::KEYWORDS))?,
                "about" => discovery.about = reader.list(TokenReader::value)?,
                "hint" => discovery.hint = Some(reader.text()?),
                _ => discovery.by = reader.choice(ORDERINGS)?,
            }
            Ok(())
        })?;
        Ok(discovery)
    }

    pub(super) fn adoption(&mut self) -> Result<Adoption> {
        let number = (self.at(Tok::Number) || self.at(Tok::Parameter)).then(|| self.count()).transpose()?;
        let mut adoption = Adoption { number, ..Adoption::default() };
        self.options(&["for", "with", "under"], |reader, option| {
            match option {
                "for" => adoption.rules = reader.list(TokenReader::label)?,
                "with" => adoption.facts = reader.list(TokenReader::fact)?,
                _ => adoption.under = Some(reader.thing()?),
            }
            Ok(())
        })?;
        Ok(adoption)
    }

    pub(super) fn fact(&mut self) -> Result<Fact> {
        let start = self.token.start;
        let atom = self.atom_or_absence()?;
        self.ground(&atom, start, &message!(fact_has_variable))
    }

    pub(super) fn forgettable(&mut self) -> Result<Forgettable> {
        if self.eat_before_name("agenda") {
            return self.label().map(Forgettable::Agenda);
        }
        if matches!(self.peek(), Tok::Number | Tok::Parameter) && self.eat_word("dismissal") {
            return self.count().map(Forgettable::Dismissal);
        }
        if matches!(self.peek(), Tok::Number | Tok::Parameter) && self.eat_word("expectation") {
            return self.count().map(Forgettable::Expectation);
        }
        if let Some(&(_, kind)) = NAMED.iter().find(|(word, _)| self.eat_before_name(word)) {
            let name = if matches!(kind, Named::Task | Named::Scenario) { self.label() } else { self.thing() };
            return Ok(Forgettable::Named(kind, name?));
        }
        match self.token.kind {
            _ if self.at_whole_parameter() => self.bound(TokenReader::forgettable),
            Tok::Text => self.path().map(Forgettable::File),
            kind if kind == Tok::Number || matches!(self.peek(), Tok::Open | Tok::Then) => {
                self.step_ref().map(Forgettable::Case)
            }
            kind if kind.is_name() => self.label().map(Forgettable::Rule),
            _ => Err(self.expected(&message!(want_forgettable))),
        }
    }

    pub(super) fn edit(&mut self) -> Result<Statement> {
        let (rule, mut gives, mut when) = (self.label()?, None, None);
        let (mut question, mut answer) = (None, None);
        self.options(&["gives", "when", "question", "answer"], |reader, option| {
            match option {
                "question" => question = Some(reader.template()?),
                "answer" => answer = Some(reader.template()?),
                "gives" => gives = Some(reader.value()?),
                _ => when = Some(reader.body()?),
            }
            Ok(())
        })?;
        if gives.is_none() && when.is_none() && question.is_none() && answer.is_none() {
            return Err(self.expected(&message!(want_edit)));
        }
        Ok(Statement::Edit { rule, gives, when, question, answer })
    }

    pub(super) fn learn(&mut self) -> Result<Statement> {
        let (outcome, mut concept, mut using, mut ignoring) = (self.outcome()?, None, None, None);
        self.options(&["for", "using", "ignoring"], |reader, option| {
            match option {
                "for" => concept = Some(reader.thing()?),
                "using" if reader.eat_word("everything") => using = Some(Vec::new()),
                "using" => using = Some(reader.list(TokenReader::thing)?),
                _ if reader.eat_nothing() => ignoring = Some(Vec::new()),
                _ => ignoring = Some(reader.list(TokenReader::thing)?),
            }
            Ok(())
        })?;
        Ok(Statement::Learn { outcome, concept, using, ignoring })
    }

    pub(super) fn outcome_for_concept(&mut self) -> Result<(Value, Value)> {
        let outcome = self.outcome()?;
        self.expect_word("for")?;
        Ok((outcome, self.thing()?))
    }
}
