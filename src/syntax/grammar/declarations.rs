//! Declarations: the ontology, tasks, written rules and opinions.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::declare;
use crate::model::{
    Clause, Condition, Declaration, Field, Kind, Literal, MAX_ARITY, Message, Opinion, Piece, Predicate, Provenance,
    Quality, Range, Result, Rule, Scenario, StepPattern, TableLayout, TaskWording, Template, Term, Value, Var, message,
};
use crate::syntax::lexer::{Tok, Token, tokens};
use crate::syntax::reader::TokenReader;
use crate::syntax::{Role, Statement};

pub(in crate::syntax) const KINDS: &[(&str, Kind)] =
    &[("name", Kind::Name), ("number", Kind::Number), ("date", Kind::Date), ("text", Kind::Text)];

pub(in crate::syntax) const QUALITIES: &[(&str, Quality)] = &[
    ("single", Quality::Single),
    ("open", Quality::Open),
    ("symmetric", Quality::Symmetric),
    ("transitive", Quality::Transitive),
];

pub(in crate::syntax) fn is_like_prolog_variable(name: &str) -> bool {
    matches!(name.as_bytes(), [b'A'..=b'Z'])
}

impl TokenReader<'_> {
    /// `concept c < a, b, open`
    pub(super) fn concept(&mut self) -> Result<Vec<Declaration>> {
        let concept = self.thing()?;
        let mut declarations = vec![Declaration::Concept(concept)];
        if self.eat(Tok::Less) {
            declarations.push(Declaration::Subconcept { concept, parent: self.thing()? });
            while self.eat(Tok::Comma) && !self.at_word("open") {
                declarations.push(Declaration::Subconcept { concept, parent: self.thing()? });
            }
        } else if self.eat(Tok::Comma) && !self.at_word("open") {
            self.expect_word("open")?;
        }
        if self.eat_word("open") {
            declarations.push(Declaration::OpenConcept(concept));
        }
        Ok(declarations)
    }

    /// `feature f < parent: domain -> range, single, inverse g`. With `implies` in place of `:`, the domain and range
    /// are inferred as in RDF, not checked.
    pub(super) fn feature(&mut self) -> Result<Vec<Declaration>> {
        let feature = self.name_before_domain()?;
        let mut declarations = vec![Declaration::Feature(feature)];
        let mut more_parents = self.eat(Tok::Less);
        while more_parents {
            declarations.push(Declaration::Subfeature { feature, parent: self.name_before_domain()? });
            more_parents = self.eat(Tok::Comma) && !self.at_quality();
        }
        if self.eat(Tok::Colon) && (self.peek() == Tok::Arrow || !self.at_quality()) {
            declarations.extend(self.domain()?.map(|concept| Declaration::Domain { feature, concept }));
            declarations.extend(self.range()?.map(|range| Declaration::Range { feature, range }));
        }
        loop {
            let comma = self.eat(Tok::Comma);
            if let Some(&(_, quality)) = QUALITIES.iter().find(|(word, _)| self.eat_word(word)) {
                declarations.push(Declaration::Quality { feature, quality });
            } else if self.eat_word("inverse") {
                declarations.push(Declaration::Inverse { feature, of: self.thing()? });
            } else if self.eat_word("implies") {
                declarations.extend(self.domain()?.map(|concept| Declaration::ImpliedDomain { feature, concept }));
                declarations.extend(self.thing_or_any()?.map(|concept| Declaration::ImpliedRange { feature, concept }));
            } else if comma {
                return Err(self.unexpected(None));
            } else {
                return Ok(declarations);
            }
        }
    }

    fn name_before_domain(&mut self) -> Result<Value> {
        if self.peek() == Tok::Arrow {
            self.split_prefixed();
        }
        self.thing()
    }

    fn at_quality(&self) -> bool {
        self.at_word("inverse") || self.at_word("implies") || QUALITIES.iter().any(|(word, _)| self.at_word(word))
    }

    fn domain(&mut self) -> Result<Option<Value>> {
        let domain = self.thing_or_any()?;
        self.expect(Tok::Arrow, &message!(want_range))?;
        Ok(domain)
    }

    fn range(&mut self) -> Result<Option<Range>> {
        match KINDS.iter().find(|(word, _)| self.eat_word(word)) {
            Some(&(_, kind)) => Ok(Some(Range::Kind(kind))),
            None => Ok(self.thing_or_any()?.map(Range::Concept)),
        }
    }

    fn thing_or_any(&mut self) -> Result<Option<Value>> {
        if self.eat(Tok::Wildcard) { Ok(None) } else { self.thing().map(Some) }
    }

    /// `relation rate/3 key 1, 2`
    pub(super) fn relation(&mut self) -> Result<Vec<Declaration>> {
        let relation = self.predicate()?;
        let column = |reader: &mut Self| match reader.count()? {
            column if (1..=relation.arity.into()).contains(&column) => Ok(column as u8 - 1),
            _ => Err(reader.error_at(reader.previous, message!(key_column_unknown, most = relation.arity))),
        };
        let columns = self.after("key", |reader| reader.list(column))?;
        let key =
            columns.map(|columns| Declaration::Key { relation, columns: Vec::from_iter(BTreeSet::from_iter(columns)) });
        Ok([Declaration::Relation(relation)].into_iter().chain(key).collect())
    }

    /// `shipped/3`
    pub(super) fn predicate(&mut self) -> Result<Predicate> {
        let name = self.thing()?;
        self.expect(Tok::Slash, &message!(want_arity))?;
        match self.count()? {
            arity @ 1..=MAX_ARITY => Ok(Predicate { name, arity: arity as u8 }),
            _ => Err(self.error_at(self.previous, message!(relation_arity, most = MAX_ARITY))),
        }
    }

    /// `table applicant key "ID" columns "Income" as income/2 number, …`
    pub(super) fn table(&mut self) -> Result<Declaration> {
        let column = |reader: &mut Self| {
            let header = reader.text()?;
            reader.expect_word("as")?;
            Ok((header, reader.predicate()?, reader.choice(KINDS)?))
        };
        Ok(Declaration::Table(Arc::new(TableLayout {
            concept: self.thing()?,
            key: self.after("key", TokenReader::text)?,
            columns: self.after("columns", |reader| reader.list(column))?.unwrap_or_default(),
        })))
    }

    /// `prefix ex: <http://example.org/>`
    pub(super) fn prefix(&mut self) -> Result<Declaration> {
        let prefix = self.string(&[Tok::Word, Tok::Quoted], &message!(want_prefix))?;
        self.expect(Tok::Colon, &message!(want_colon))?;
        Ok(Declaration::Prefix { prefix, iri: self.iri()? })
    }

    /// `scenario NAME` enters it; `scenario NAME declared` does not.
    pub(super) fn scenario(&mut self) -> Result<Statement> {
        let scenario = Scenario(self.label()?);
        Ok(if self.eat_word("declared") {
            declare(Declaration::Scenario(scenario))
        } else {
            Statement::Enter(scenario)
        })
    }

    /// `test(?w) "Test whether {?w} …"`. If the sentence is left out, the wording is the atom itself.
    pub(super) fn wording(&mut self) -> Result<Arc<TaskWording>> {
        let first = self.token;
        let atom = self.atom(Role::Label)?;
        let parameters: Vec<Var> = atom.vars().filter(|var| !var.is_anonymous()).collect();
        let distinct = BTreeSet::from_iter(parameters.iter().copied());
        if distinct.len() != atom.terms.len() {
            return Err(self.error_at(first, message!(parameters_not_distinct)));
        }
        if self.at(Tok::Stop) {
            let mut pieces = Vec::new();
            for term in atom.terms {
                let before = if pieces.is_empty() { format!("{}(", atom.name) } else { ", ".to_owned() };
                pieces.extend([Piece::Words(before), Piece::Term(term)]);
            }
            pieces.push(Piece::Words(")".to_owned()));
            return Ok(Arc::new(TaskWording { name: atom.name, parameters, template: Template(pieces) }));
        }
        let words = self.token;
        let template = self.template()?;
        self.check_template(&template, words, &distinct, |variable| message!(template_not_parameter, variable))?;
        Ok(Arc::new(TaskWording { name: atom.name, parameters, template }))
    }

    pub(super) fn check_template(
        &self,
        template: &Template,
        at: Token,
        known: &BTreeSet<Var>,
        unknown: fn(Var) -> Message,
    ) -> Result<()> {
        match template.terms().filter_map(Term::var).find(|var| !known.contains(var)) {
            Some(var) => Err(self.error_at(at, unknown(var))),
            None => Ok(()),
        }
    }

    /// `rule [NAME:] TASK => RESULTS [question "…"] [answer "…"] [tagged a, b] [when BODY]`
    pub(super) fn rule(&mut self) -> Result<Declaration> {
        if self.peek() != Tok::Colon {
            self.split_prefixed();
        }
        let name = if self.peek() == Tok::Colon { self.label()? } else { Value::UNKNOWN };
        self.eat(Tok::Colon);
        let step = self.pattern()?;
        let (mut question, mut answer, mut tags, mut when) = (None, None, Vec::new(), Vec::new());
        self.options(&["question", "answer", "tagged", "when"], |reader, option| {
            match option {
                "question" => question = Some((reader.token, reader.template()?)),
                "answer" => answer = Some((reader.token, reader.template()?)),
                "tagged" => tags = reader.list(TokenReader::label)?,
                _ => when = reader.body()?,
            }
            Ok(())
        })?;
        let mut known: BTreeSet<Var> = step.vars().collect();
        known.extend(Literal::outer_vars(&when));
        for (token, template) in question.iter().chain(&answer) {
            self.check_template(template, *token, &known, |variable| message!(template_unbound, variable))?;
        }
        Ok(Declaration::Rule(Arc::new(Rule {
            name,
            provenance: Provenance::Written,
            step,
            question: question.map(|(_, template)| template),
            answer: answer.map(|(_, template)| template),
            tags,
            main: Condition::exact(when),
            except_when: Vec::new(),
        })))
    }

    pub(super) fn pattern(&mut self) -> Result<StepPattern> {
        if self.at_whole_parameter() {
            return self.bound(TokenReader::pattern);
        }
        let task = self.atom(Role::Label)?;
        self.expect(Tok::Then, &message!(want_then))?;
        Ok(StepPattern { task, then: self.list(|reader| reader.atom(Role::Label))? })
    }

    /// `prefer a before {b, c} before d weight 0.5 [adjacent] [when BODY]`
    pub(super) fn opinion(&mut self) -> Result<Declaration> {
        let mut ranking = vec![self.group()?];
        self.expect_word("before")?;
        ranking.push(self.group()?);
        while self.eat_word("before") {
            ranking.push(self.group()?);
        }
        let mut adjacent = self.eat_word("adjacent");
        self.expect_word("weight")?;
        let token = self.token;
        let weight = self.value()?;
        if !weight.as_number().is_some_and(|weight| (0.into()..=1.into()).contains(&weight)) {
            return Err(self.error_at(token, message!(weight_not_a_degree)));
        }
        adjacent |= self.eat_word("adjacent");
        let when = self.body_after("when")?;
        adjacent |= self.eat_word("adjacent");
        Ok(Declaration::Opinion(Arc::new(Opinion { ranking, weight, adjacent, when })))
    }

    fn group(&mut self) -> Result<Vec<Term>> {
        if !self.eat(Tok::OpenBrace) {
            return Ok(vec![self.term()?]);
        }
        let group = self.list(TokenReader::term)?;
        self.expect(Tok::CloseBrace, &message!(want_comma_or_brace))?;
        Ok(group)
    }

    /// `p(X) :- q(X).` would be a clause about one object called X, which is never what is meant.
    pub(super) fn refuse_prolog_variables(&self, clause: &Clause, head: std::ops::Range<usize>) -> Result<()> {
        let mut has_variables = clause.head.vars().next().is_some();
        for literal in &clause.body {
            literal.visit_terms(&mut |term| has_variables |= term.var().is_some_and(|var| !var.is_anonymous()));
        }
        let text = &self.source.text[..head.end];
        match tokens(text, head.start).skip(1).find(|token| is_like_prolog_variable(token.of(text))) {
            Some(token) if !has_variables => {
                let letter = token.of(text);
                let variable = letter.to_lowercase();
                Err(self.error_at(token, message!(capital_letter_ambiguous, variable, letter = Field::text(letter))))
            }
            _ => Ok(()),
        }
    }
}
