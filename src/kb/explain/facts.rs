//! `why` and `why not` for facts.

use rustc_hash::FxHashSet;

use super::slips::likely_slips;
use crate::engine::{self, Evaluator, FailedBody, Justification, Obstacle, Premise, Reading};
use crate::kb::results::{Layout, Reply, counted, listed};
use crate::kb::snapshot::Snapshot;
use crate::kb::snapshot::origins::place_text;
use crate::model::{
    Atom, Binding, Cell, Declaration, Expr, Fact, Literal, Need, Origin, Predicate, Result, Scenario, Table, Value,
};

/// How many of the closest clauses are shown at each level, from the fact asked about downwards.
const CLAUSES_SHOWN: [usize; 4] = [5, 2, 1, 1];

/// Explains why the fact holds, or why not. `expected` is whether the user thought that it does.
pub fn why_fact(snapshot: &Snapshot, atom: &Atom, expected: bool) -> Result<Reply> {
    let evaluator = snapshot.reasoner().evaluator(snapshot.scenario());
    let body = [Literal::Atom(atom.clone())];
    let vars = Literal::outer_vars(&body);
    let answers = evaluator.ask(&body, &Binding::new(), &vars, Reading::Closed)?;
    let first = answers.iter().min().map(|row| vars.iter().copied().zip(row.iter().copied()).collect());
    let mut account = ProofOutline::new(snapshot, &evaluator);
    let mut notes = Vec::new();
    if let Some(fact) = first.and_then(|binding| atom.ground(&binding)) {
        account.proof(&fact, 0)?;
        notes.extend((!expected).then(|| "It does hold.".to_owned()));
        notes.extend((answers.len() > 1).then(|| format!("This is the first of {} answers.", answers.len())));
    } else {
        let text = snapshot.names().printer().atom(atom);
        account.line(0, "fails", format!("{text} does not hold"), text, None);
        account.absence(atom, 1, &CLAUSES_SHOWN)?;
        notes.extend(likely_slips(snapshot, &body, true)?);
    }
    match engine::needs_if_cheap(&evaluator, &body)?.map(|needs| snapshot.names().needs(&needs)) {
        Some(needs) if needs.is_empty() => {}
        Some(needs) => notes.push(format!("That may change once this is known: {}.", listed(needs, 8))),
        None => notes.push("Whether a missing value could change that was not worked out.".to_owned()),
    }
    Ok(Reply { notes, ..account.reply() })
}

/// Proofs and failures as an outline. Besides `depth` and `text`, a row has `kind`, `about` (the
/// fact, condition or clause, as it would be typed), and the `file` and `line` that state it.
pub struct ProofOutline<'a> {
    snapshot: &'a Snapshot,
    evaluator: &'a Evaluator,
    table: Table,
    /// What has been explained, and the declarations that have been spelled out.
    proved: FxHashSet<Fact>,
    refuted: FxHashSet<Atom>,
    quoted: FxHashSet<Declaration>,
}

impl<'a> ProofOutline<'a> {
    pub fn new(snapshot: &'a Snapshot, evaluator: &'a Evaluator) -> ProofOutline<'a> {
        ProofOutline {
            snapshot,
            evaluator,
            table: Table::new(&["depth", "text", "kind", "about", "file", "line"]),
            proved: FxHashSet::default(),
            refuted: FxHashSet::default(),
            quoted: FxHashSet::default(),
        }
    }

    pub fn reply(self) -> Reply {
        Reply::of(self.table, Layout::Outline)
    }

    /// A line of plain words.
    pub fn say(&mut self, depth: usize, text: impl Into<String>) {
        self.table.push([depth.into(), Cell::Text(text.into()), "note".into(), Cell::Null, Cell::Null, Cell::Null]);
    }

    /// The tree under a fact that holds, down to stated facts. No derived fact is explained twice.
    pub fn proof(&mut self, fact: &Fact, depth: usize) -> Result<()> {
        let Some(proof) = engine::prove(self.evaluator, fact)? else { return Ok(()) };
        let names = self.snapshot.names();
        let printer = names.printer();
        let mut waiting = vec![(&Premise::Fact(0), depth)];
        while let Some((premise, depth)) = waiting.pop() {
            self.snapshot.budget().check()?;
            let inference = match premise {
                Premise::Fact(at) => &proof.inferences[*at],
                Premise::Test(test) => {
                    self.line(depth, "test", printer.literal(test), printer.literal(test), None);
                    continue;
                }
            };
            let fact = printer.fact(&inference.fact);
            match &inference.reason {
                Justification::Stated(layer, origin) => {
                    let how = place_text(self.snapshot, *origin)
                        .map_or("typed".to_owned(), |place| format!("stated in {place}"));
                    let layer =
                        (*layer != Scenario::SHARED).then(|| format!(" in the scenario {}", printer.label(layer.0)));
                    let text = format!("{fact}, {how}{}", layer.unwrap_or_default());
                    self.line(depth, "stated", text, fact, Some(*origin));
                }
                Justification::Declared(..) if !self.proved.insert(inference.fact.clone()) => {
                    self.line(depth, "repeated", format!("{fact}, as above"), fact, None);
                }
                Justification::Declared(declaration, origin) => {
                    let text = format!("{fact}, by {}", self.cite(declaration, *origin));
                    self.line(depth, "derived", text, fact, Some(*origin));
                    waiting.extend(inference.premises.iter().rev().map(|premise| (premise, depth + 1)));
                }
            }
        }
        Ok(())
    }

    /// The conditions of `body` that held, the one that failed, and what lies behind that.
    pub fn failure(&mut self, body: &[Literal], failure: &FailedBody, depth: usize) -> Result<()> {
        self.failure_within(body, failure, depth, &CLAUSES_SHOWN[1..])
    }

    fn failure_within(&mut self, body: &[Literal], failure: &FailedBody, depth: usize, shown: &[usize]) -> Result<()> {
        let names = self.snapshot.names();
        let printer = names.printer();
        let filled = |at: usize| body[at].substitute(&failure.binding);
        for &at in &failure.passed {
            let text = printer.literal(&filled(at));
            self.line(depth, "holds", format!("holds: {text}"), text, None);
        }
        let failed = filled(failure.failed);
        let text = printer.literal(&failed);
        self.line(depth, "fails", format!("fails: {text}"), text, None);
        let outcome = |value: Option<Value>| {
            value.map_or("has no value".to_owned(), |value| format!("is {}", printer.value(value)))
        };
        match (&failed, &failure.found) {
            (Literal::Atom(atom), _) => self.absence(atom, depth + 1, shown)?,
            (_, Obstacle::Forbidden(facts)) => facts.iter().try_for_each(|fact| self.proof(fact, depth + 1))?,
            (Literal::Compare(left, _, right), &Obstacle::Values(first, second)) => {
                for (side, value) in [(left, first), (right, second)] {
                    if let Expr::Apply(..) = side {
                        self.say(depth + 1, format!("{} {}", printer.expr(side), outcome(value)));
                    }
                }
                if let Some((first, second)) = first.zip(second).filter(|pair| pair.0.kind() != pair.1.kind()) {
                    self.say(depth + 1, format!("the kinds differ: {} and {}", first.kind(), second.kind()));
                }
            }
            (_, Obstacle::Values(_, actual)) => self.say(depth + 1, format!("the aggregate {}", outcome(*actual))),
            (_, Obstacle::Instead(_)) => {}
        }
        Ok(())
    }

    /// What there is in place of an atom that does not hold, and how close its clauses came.
    fn absence(&mut self, atom: &Atom, depth: usize, shown: &[usize]) -> Result<()> {
        if !self.refuted.insert(atom.clone()) {
            self.say(depth, "as above");
            return Ok(());
        }
        let before = self.table.rows.len();
        self.instead(atom, depth)?;
        let attempts = engine::why_not(self.evaluator, atom)?;
        let Some((&most, deeper)) = shown.split_first() else {
            if !attempts.is_empty() {
                self.say(depth, format!("`why not {}.` goes on from here", self.snapshot.names().printer().atom(atom)));
            }
            return Ok(());
        };
        for attempt in attempts.iter().take(most) {
            let about = self.snapshot.names().printer().clause(&attempt.clause);
            let cited = self.cite(&Declaration::Clause(attempt.clause.clone()), attempt.origin);
            self.line(depth, "clause", format!("tried {cited}"), about, Some(attempt.origin));
            self.failure_within(&attempt.clause.body, &attempt.failure, depth + 1, deeper)?;
        }
        if attempts.len() > most {
            self.say(depth, format!("{} came no closer", counted(attempts.len() - most, "other clause")));
        } else if self.table.rows.len() == before {
            self.say(depth, "nothing states it, and no clause concludes it");
        }
        Ok(())
    }

    fn instead(&mut self, atom: &Atom, depth: usize) -> Result<()> {
        let (names, database) = (self.snapshot.names(), self.evaluator.database());
        let (printer, ontology) = (names.printer(), database.ontology());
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
                    self.say(depth, "the value is missing");
                }
            }
            [Some(subject), _] => {
                let absence = Fact::absence(atom.name, subject);
                let mut layers = self.evaluator.scenario().layers();
                found.extend(layers.any(|layer| !database.origins(layer, &absence).is_empty()).then_some(absence));
                if engine::is_missing(self.evaluator, Need { feature: atom.name, subject })? {
                    self.say(depth, "the value is missing");
                }
            }
            _ => {}
        }
        for fact in found.iter().map(|fact| printer.fact(fact)) {
            self.line(depth, "found", format!("found: {fact}"), fact, None);
        }
        let elsewhere = ontology.general().filter_map(|declaration| match *declaration {
            Declaration::Scenario(layer) if !database.stated(layer, atom.predicate(), &pattern).is_empty() => {
                Some(printer.label(layer.0))
            }
            _ => None,
        });
        match listed(elsewhere, 5) {
            scenarios if scenarios.is_empty() || pattern.contains(&None) => {}
            scenarios => self.say(depth, format!("it is stated only in the scenario {scenarios}")),
        }
        Ok(())
    }

    /// A clause from a file is spelled out the first time, and goes by its place after that.
    fn cite(&mut self, declaration: &Declaration, origin: Origin) -> String {
        let spelled = self.snapshot.names().printer().declaration(declaration);
        let spelled = spelled.strip_suffix('.').unwrap_or(&spelled);
        let is_clause = matches!(declaration, Declaration::Clause(_));
        match place_text(self.snapshot, origin) {
            Some(place) if is_clause && origin.line > 0 && !self.quoted.insert(declaration.clone()) => {
                format!("the clause at {place}")
            }
            Some(place) => format!("`{spelled}` ({place})"),
            None => format!("`{spelled}`"),
        }
    }

    fn line(&mut self, depth: usize, kind: &str, text: String, about: String, origin: Option<Origin>) {
        let file = origin.and_then(|origin| origin.source.path());
        let line = origin.map(|origin| origin.line as usize).filter(|&line| line > 0 && file.is_some());
        self.table.push([depth.into(), text.into(), kind.into(), about.into(), file.into(), line.into()]);
    }
}
