//! `why` and `why not` for facts.

use rustc_hash::FxHashSet;

use super::slips::likely_slips;
use crate::engine::{self, Evaluator, FailedBody, Justification, Obstacle, Premise, Reading};
use crate::kb::results::{Output, ProofLine, Response};
use crate::kb::snapshot::Snapshot;
use crate::kb::snapshot::origins::place_of;
use crate::model::{
    Atom, Binding, Declaration, Expr, Fact, Field, Function, Literal, Message, Need, Origin, Predicate, Result,
    Scenario, Value, message,
};

/// How many of the closest clauses are shown at each level, from the fact asked about downwards.
const CLAUSES_SHOWN: [usize; 4] = [5, 2, 1, 1];

/// Explains why the fact holds, or why not. `expected` is whether the user thought that it does.
pub fn why_fact(snapshot: &Snapshot, atom: &Atom, expected: bool) -> Result<Response> {
    let evaluator = snapshot.reasoner().evaluator(snapshot.scenario());
    let body = [Literal::Atom(atom.clone())];
    let vars = Literal::outer_vars(&body);
    let answers = evaluator.ask(&body, &Binding::new(), &vars, Reading::Closed)?;
    let first = answers.iter().min().map(|row| vars.iter().copied().zip(row.iter().copied()).collect());
    let mut account = ProofOutline::new(snapshot, &evaluator);
    let mut notes = Vec::new();
    if let Some(fact) = first.and_then(|binding| atom.ground(&binding)) {
        account.proof(&fact, 0)?;
        notes.extend((!expected).then(|| message!(fact_does_hold)));
        notes.extend((answers.len() > 1).then(|| message!(first_of_answers, count = answers.len())));
    } else {
        account.line(0, "fails", message!(fact_does_not_hold, fact = atom.clone()), atom.clone(), None);
        account.absence(atom, 1, &CLAUSES_SHOWN)?;
        notes.extend(likely_slips(snapshot, &body, true)?);
    }
    match engine::needs_if_cheap(&evaluator, &body)? {
        Some(needs) if needs.is_empty() => {}
        Some(needs) => notes.push(message!(may_change_once_known, needs = Field::first(8, needs))),
        None => notes.push(message!(needs_not_worked_out)),
    }
    Ok(Response { notes, ..account.response() })
}

/// Proofs and failures as an outline.
pub struct ProofOutline<'a> {
    pub(super) snapshot: &'a Snapshot,
    pub(super) evaluator: &'a Evaluator,
    pub lines: Vec<ProofLine>,
    /// The clauses by which the facts in its proofs follow.
    pub applied: FxHashSet<Declaration>,
    /// How many terms of aggregates it has.
    pub(super) terms: usize,
    /// The facts already proved or refuted, and the declarations already quoted, so that none is repeated.
    proved: FxHashSet<Fact>,
    refuted: FxHashSet<Atom>,
    quoted: FxHashSet<Declaration>,
}

impl<'a> ProofOutline<'a> {
    pub fn new(snapshot: &'a Snapshot, evaluator: &'a Evaluator) -> ProofOutline<'a> {
        ProofOutline {
            snapshot,
            evaluator,
            lines: Vec::new(),
            applied: FxHashSet::default(),
            terms: 0,
            proved: FxHashSet::default(),
            refuted: FxHashSet::default(),
            quoted: FxHashSet::default(),
        }
    }

    pub fn response(self) -> Response {
        Response::of(Output::Proof(self.lines))
    }

    /// A line of plain words.
    pub fn say(&mut self, depth: usize, text: impl Into<Field>) {
        self.lines.push(ProofLine { depth, text: text.into(), kind: "note", about: None, file: None, line: None });
    }

    /// The tree under a fact that holds, down to stated facts. No derived fact is explained twice.
    pub fn proof(&mut self, fact: &Fact, depth: usize) -> Result<()> {
        let Some(proof) = engine::prove(self.evaluator, fact)? else { return Ok(()) };

        let mut waiting = vec![(&Premise::Fact(0), depth)];
        while let Some((premise, depth)) = waiting.pop() {
            self.snapshot.budget().check()?;
            let inference = match premise {
                Premise::Fact(at) => &proof.inferences[*at],
                Premise::Test(test) => {
                    self.condition(test, depth)?;
                    continue;
                }
            };
            let fact = &inference.fact;
            let premises = inference.premises.iter().rev().map(|premise| (premise, depth + 1));
            match &inference.reason {
                Justification::Stated(layer, origin) => self.stated(fact, *layer, *origin, depth),
                _ if !self.proved.insert(inference.fact.clone()) => {
                    self.line(depth, "repeated", message!(fact_as_above, fact), fact, None);
                }
                Justification::Declared(declaration, origin) => {
                    let text = message!(fact_derived, fact, by = self.cite(declaration, *origin));
                    self.line(depth, "derived", text, fact, Some(*origin));
                    self.applied.insert(declaration.clone());
                    waiting.extend(premises);
                }
                Justification::SameObject => {
                    self.line(depth, "derived", message!(fact_of_same_object, fact), fact, None);
                    waiting.extend(premises);
                }
                Justification::Typed => {
                    self.line(depth, "derived", message!(fact_by_type, fact), fact, None);
                    waiting.extend(premises);
                }
            }
        }
        Ok(())
    }

    pub fn stated(&mut self, fact: &Fact, layer: Scenario, origin: Origin, depth: usize) {
        let (place, scenario) = (place_of(self.snapshot, origin), (layer != Scenario::SHARED).then_some(layer.0));
        self.line(depth, "stated", message!(fact_stated, fact, place, scenario), fact, Some(origin));
    }

    /// The conditions of `body` that held, the one that failed, and what lies behind that.
    pub fn failure(&mut self, body: &[Literal], failure: &FailedBody, depth: usize) -> Result<()> {
        self.failure_within(body, failure, depth, &CLAUSES_SHOWN[1..])
    }

    fn failure_within(&mut self, body: &[Literal], failure: &FailedBody, depth: usize, shown: &[usize]) -> Result<()> {
        let filled = |at: usize| body[at].substitute(&failure.binding);
        for &at in &failure.passed {
            self.line(depth, "holds", message!(condition_holds, condition = filled(at)), filled(at), None);
            self.inside(&filled(at), depth + 1)?;
        }
        let failed = filled(failure.failed);
        self.line(depth, "fails", message!(condition_fails, condition = failed.clone()), failed.clone(), None);
        match (&failed, &failure.found) {
            (Literal::Atom(atom), _) => self.absence(atom, depth + 1, shown)?,
            (_, Obstacle::Forbidden) => failed
                .inner_bodies()
                .iter()
                .try_for_each(|body| self.conditions(body, &Binding::new(), depth + 1).map(drop))?,
            (Literal::Compare(left, _, right), &Obstacle::Values(first, second)) => {
                for (side, value) in [(left, first), (right, second)] {
                    if matches!(side, Expr::Apply(function, _) if !matches!(function, Function::Parameter(_) | Function::Matches))
                    {
                        self.say(depth + 1, message!(expression_comes_to, expression = side, value));
                    }
                }
                self.parameters(&failed, depth + 1)?;
                if let Some((first, second)) = first.zip(second).filter(|pair| pair.0.kind() != pair.1.kind()) {
                    self.say(depth + 1, message!(compared_kinds_differ, first = first.kind(), second = second.kind()));
                }
            }
            (_, Obstacle::Values(_, actual)) => {
                self.say(depth + 1, message!(aggregate_comes_to, value = *actual));
                self.inside(&failed, depth + 2)?;
            }
            (_, Obstacle::Alternatives) if failed.as_membership().is_some() => self.parameters(&failed, depth + 1)?,
            (_, Obstacle::Alternatives) => {
                for body in failed.inner_bodies() {
                    let Some(failure) = engine::first_failure(self.evaluator, body, &Binding::new())? else { continue };
                    self.line(
                        depth + 1,
                        "clause",
                        message!(alternative_tried, conditions = &body[..]),
                        &body[..],
                        None,
                    );
                    self.failure_within(body, &failure, depth + 2, shown)?;
                }
            }
            (_, Obstacle::Instead(_)) => {}
        }
        Ok(())
    }

    /// Explains an atom that does not hold: the facts that hold instead, and how close its clauses came.
    fn absence(&mut self, atom: &Atom, depth: usize, shown: &[usize]) -> Result<()> {
        if !self.refuted.insert(atom.clone()) {
            self.say(depth, message!(as_above));
            return Ok(());
        }
        let before = self.lines.len();
        self.instead(atom, depth)?;
        let attempts = engine::why_not(self.evaluator, atom)?;
        let Some((&most, deeper)) = shown.split_first() else {
            if !attempts.is_empty() {
                self.say(depth, message!(failure_goes_on, fact = atom.clone()));
            }
            return Ok(());
        };
        for attempt in attempts.iter().take(most) {
            let cited = self.cite(&Declaration::Clause(attempt.clause.clone()), attempt.origin);
            self.line(
                depth,
                "clause",
                message!(clause_tried, clause = cited),
                attempt.clause.clone(),
                Some(attempt.origin),
            );
            self.failure_within(&attempt.clause.body, &attempt.failure, depth + 1, deeper)?;
        }
        if attempts.len() > most {
            self.say(depth, message!(other_clauses_no_closer, count = attempts.len() - most));
        } else if self.lines.len() == before {
            self.say(depth, message!(fact_unsupported));
        }
        Ok(())
    }

    fn instead(&mut self, atom: &Atom, depth: usize) -> Result<()> {
        let database = self.evaluator.database();
        let ontology = database.ontology();
        let pattern: Vec<Option<Value>> = atom.terms.iter().map(|term| term.value(&Binding::new())).collect();
        let mut found = engine::nearby(self.evaluator, atom)?;
        match pattern[..] {
            [Some(object)] if ontology.is_concept(atom.name) => {
                let concepts = ontology.most_specific(self.evaluator.concepts_of(object)?);
                found.extend(concepts.into_iter().map(|concept| Fact::new(concept, [object])));
            }
            [Some(feature), Some(subject)] if atom.as_absence().is_some() => {
                let mut values = self.evaluator.lookup(Predicate::feature(feature), &[Some(subject), None])?;
                values.sort();
                found = values.iter().take(1).map(|row| Fact::new(feature, row.iter().copied())).collect();
                if engine::is_missing(self.evaluator, Need { feature, subject })? {
                    self.say(depth, message!(value_missing));
                }
            }
            [Some(subject), _] => {
                let absence = Fact::absence(atom.name, subject);
                let mut layers = self.evaluator.scenario().layers();
                found.extend(layers.any(|layer| !database.origins(layer, &absence).is_empty()).then_some(absence));
                if engine::is_missing(self.evaluator, Need { feature: atom.name, subject })? {
                    self.say(depth, message!(value_missing));
                }
            }
            _ => {}
        }
        for fact in &found {
            self.line(depth, "found", message!(fact_found, fact), fact, None);
        }
        let elsewhere = ontology.general().filter_map(|declaration| match *declaration {
            Declaration::Scenario(layer) if !database.stated(layer, atom.predicate(), &pattern).is_empty() => {
                Some(layer.0)
            }
            _ => None,
        });
        let scenarios = Field::first(5, elsewhere);
        if !scenarios.is_empty() && !pattern.contains(&None) {
            self.say(depth, message!(fact_in_other_scenario, scenarios));
        }
        Ok(())
    }

    /// Cites a declaration. A clause from a file is quoted the first time, and afterwards cited by file and line.
    fn cite(&mut self, declaration: &Declaration, origin: Origin) -> Message {
        let (place, is_clause) = (place_of(self.snapshot, origin), matches!(declaration, Declaration::Clause(_)));
        if place.is_some() && is_clause && origin.line > 0 && !self.quoted.insert(declaration.clone()) {
            return message!(clause_at, place);
        }
        message!(declaration_cited, declaration = declaration.clone(), place)
    }

    pub fn line(
        &mut self,
        depth: usize,
        kind: &'static str,
        text: impl Into<Field>,
        about: impl Into<Field>,
        origin: Option<Origin>,
    ) {
        let file = origin.and_then(|origin| origin.source.path());
        let line = origin.map(|origin| origin.line).filter(|&line| line > 0 && file.is_some());
        self.lines.push(ProofLine { depth, text: text.into(), kind, about: Some(about.into()), file, line });
    }
}
