//! `why` for a decision: the rule that supports it with the values found, and the strongest dissent.

use std::cmp::Reverse;

use super::wording::authority_name;
use crate::kb::Reply;
use crate::kb::reply::listed;
use crate::kb::transaction::Transaction;
use crate::kb::verdicts::verdict_word;
use crate::kb::why::Account;
use crate::model::{Atom, Binding, Ensemble, Fact, InducedRule, Literal, Predicate, Result, Rule, Term, Value, Vote};
use crate::reduce::{Authority, Ballot, Decider, Decision, Decisions, Ground};

type Lines = Vec<(usize, String)>;

impl Transaction {
    pub(in crate::kb) fn is_outcome(&self, atom: &Atom) -> bool {
        atom.terms.len() == 2
            && (self.knowledge().teachings.ensemble(atom.name).is_some()
                || self.ontology().has_rival_clauses(atom.name))
    }

    /// A stated outcome is explained like any fact.
    pub(in crate::kb) fn why_outcome(&self, atom: &Atom, holds: bool) -> Result<Reply> {
        match atom.terms[..] {
            _ if self.knowledge().teachings.ensemble(atom.name).is_none() => self.why_among_clauses(atom, holds),
            [Term::Value(object), value]
                if self.reasoner().past_decision(self.scenario(), atom.name, object).is_none() =>
            {
                self.why_decided(atom.name, object, value)
            }
            _ => self.why_fact(atom, holds),
        }
    }

    /// A query gives the values of all the clauses that hold, and `decide` only the first.
    fn why_among_clauses(&self, atom: &Atom, holds: bool) -> Result<Reply> {
        let mut reply = self.why_fact(atom, holds)?;
        let Term::Value(object) = atom.terms[0] else { return Ok(reply) };
        let evaluator = self.reasoner().evaluator(self.scenario());
        if evaluator.lookup(atom.predicate(), &[Some(object), None])?.len() > 1
            && let Ok(Some((authority, value))) = self.reasoner().written_outcome(self.scenario(), atom.name, object)
        {
            let (name, value) = (authority_name(authority), self.voice().printer().value(value));
            reply.notes.push(format!("Several values follow; `decide` gives {value}, by the {name} that comes first."));
        }
        Ok(reply)
    }

    fn why_decided(&self, outcome: Value, object: Value, asked: Term) -> Result<Reply> {
        self.voice().unheard_of(object).map_or(Ok(()), Err)?;
        self.check_decidable(outcome, object)?;
        let decider = Decider::new(self.reasoner(), self.scenario(), outcome)?;
        self.explain_decision(&decider, &decider.decide(&[object], None)?, asked)
    }

    /// The first of the decisions. `asked` is the value that the user expected.
    pub(in crate::kb) fn explain_decision(
        &self,
        decider: &Decider,
        decisions: &Decisions,
        asked: Term,
    ) -> Result<Reply> {
        let (outcome, object) = (decider.ensemble.outcome, decisions.each[0].object);
        let (decision, ballot, voice) = (&decisions.each[0], decisions.ballots.of(0), self.voice());
        let asked = asked.value(&Binding::new()).filter(|&asked| asked != decision.value);
        let fact = voice.printer().fact(&Fact::new(outcome, [object, decision.value]));
        let not = asked.map(|asked| format!(", not {}", voice.printer().value(asked))).unwrap_or_default();
        let evaluator = self.reasoner().evaluator(self.scenario());
        let mut account = Account::new(self, &evaluator);
        account.say(0, format!("{fact} is decided{not}: {}", decision.certainty));
        let mut lines = Lines::new();
        match decision.ground {
            Ground::Ruling(ruling) => self.account_for_rulings(&mut account, decider, ruling, decision)?,
            Ground::Voter { list, rule } => {
                lines = self.voter_lines("", &decider.ensemble, ballot, (list, rule), object)?
            }
            Ground::None => account.say(1, "No rule applies"),
            Ground::Verdict(_) => {}
        }
        for case in self.reasoner().verdicts(self.scenario(), outcome, Some(object)) {
            let stale =
                if self.reasoner().is_stale(&case, self.scenario())? { ", on facts that have changed" } else { "" };
            let (who, step) = (&case.stamp.author, voice.printer().step(&case.step));
            lines.push((1, format!("{who} {} {step} at {}{stale}", verdict_word(case.verdict), case.stamp.time())));
        }
        if let Ground::Verdict(_) = decision.ground
            && let Some((authority, value)) = self.reasoner().written_outcome(self.scenario(), outcome, object)?
            && value != decision.value
        {
            let (name, value) = (authority_name(authority), voice.printer().value(value));
            lines.push((1, format!("That overrules the written {name}, which gives {value}")));
        }
        if !decision.needs.is_empty() {
            lines.push((1, format!("It could change with {}", listed(voice.needs(&decision.needs), 12))));
        }
        if matches!(decision.ground, Ground::Voter { .. } | Ground::None) {
            lines.extend(self.dissent_lines(&decider.ensemble, ballot, decision, asked)?);
        }
        lines.into_iter().for_each(|(depth, text)| account.say(depth, text));
        Ok(account.reply())
    }

    /// `yes 61%, no 30%`. What is left of 100% is the rules' own doubt.
    pub(super) fn vote_text(&self, ensemble: &Ensemble, ballot: Ballot) -> String {
        let mut shares: Vec<(u32, Value)> =
            ballot.weights().into_iter().zip(ensemble.vote.values.iter().copied()).collect();
        shares.sort_by_key(|&(weight, _)| Reverse(weight));
        let percent = |weight: u32| (weight * 100 + Vote::FULL_WEIGHT / 2) / Vote::FULL_WEIGHT;
        let shown = shares.iter().enumerate().filter(|&(nth, &(weight, _))| nth == 0 || percent(weight) > 0).take(3);
        let shown = shown
            .map(|(_, &(weight, value))| format!("{}% for {}", percent(weight), self.voice().printer().value(value)));
        listed(shown, 3)
    }

    fn dissent_lines(
        &self,
        ensemble: &Ensemble,
        ballot: Ballot,
        decision: &Decision,
        asked: Option<Value>,
    ) -> Result<Lines> {
        let (vote, weights) = (&ensemble.vote, ballot.weights());
        let mut lines =
            vec![(1, format!("The vote of {} lists is {}", vote.lists.len(), self.vote_text(ensemble, ballot)))];
        for test in ballot.strange() {
            lines.push((
                1,
                format!("No example had {}", self.values_found(&vote.tests[test as usize], decision.object)?),
            ));
        }
        let others = (0..weights.len()).filter(|&value| vote.values[value] != decision.value && weights[value] > 0);
        let strongest = others.max_by_key(|&value| (Some(vote.values[value]) == asked, weights[value]));
        match strongest.and_then(|value| ballot.best_for(value as u32)) {
            Some(voter) => {
                lines.extend(self.voter_lines("Strongest dissent: ", ensemble, ballot, voter, decision.object)?)
            }
            None => lines.push((1, "No list dissents".to_owned())),
        }
        Ok(lines)
    }

    /// The rule's tests, and a test that fails for each earlier rule with another value.
    fn voter_lines(
        &self,
        heading: &str,
        ensemble: &Ensemble,
        ballot: Ballot,
        (list, at): (usize, usize),
        object: Value,
    ) -> Result<Lines> {
        let (vote, voice) = (&ensemble.vote, self.voice());
        let rules = &vote.lists[list].rules;
        let gives = |at: usize| {
            format!(
                "{} gives {}",
                ensemble.voter_name(list, at),
                voice.printer().value(vote.values[rules[at].value as usize])
            )
        };
        let when = self
            .tests_text(ensemble, &rules[at])
            .map_or("when no earlier rule applies".to_owned(), |tests| format!("when {tests}"));
        let induced = ensemble.rules.get(at).copied().filter(|_| list == 0);
        let own = induced.and_then(|induced| Some((induced, induced.among(&self.knowledge().teachings)?)));
        let added = own.map(|(induced, rule)| self.refinements_text(induced, rule)).unwrap_or_default();
        let mut lines = vec![(1, format!("{heading}{} {when}{added}", gives(at)))];
        for &test in &rules[at].tests {
            lines.push((2, self.values_found(&vote.tests[test as usize], object)?));
        }
        if let Some((induced, rule)) = own {
            lines.extend(self.refining_facts(induced, rule, object)?.into_iter().map(|facts| (2, facts)));
        }
        for earlier in (0..at).filter(|&earlier| rules[earlier].value != rules[at].value) {
            let failing = rules[earlier].tests.iter().filter(|&&test| !ballot.passes(test));
            let Some(&test) = failing.min_by_key(|&&test| ballot.might_pass(test)) else { continue };
            let test = &vote.tests[test as usize];
            let found = self.values_found(test, object)?;
            lines.push((2, format!("{} only if {}, but {found}", gives(earlier), self.test_text(test))));
        }
        lines.dedup();
        Ok(lines)
    }

    /// The ruling that decides, and the clauses that it overrules, each down to stated facts.
    fn account_for_rulings(
        &self,
        account: &mut Account,
        decider: &Decider,
        first: usize,
        decision: &Decision,
    ) -> Result<()> {
        let (ruling, object) = (&decider.rulings[first], decision.object);
        let name = authority_name(ruling.authority);
        let heading = match ruling.authority {
            Authority::Clause(_) => format!("The written {name} decides first"),
            Authority::Written(_) | Authority::Taught(_) => format!("The expert's rule {name} decides first"),
            Authority::Refinement(rule) => {
                format!("{rule} would apply, but what the expert added to it does not let it")
            }
            Authority::Reservation(rule) => {
                format!("{rule} applies, though what the expert added to it may reach this far")
            }
        };
        account.say(1, heading);
        let refined = decider.ensemble.rules.iter().find(|induced| Some(induced.name) == ruling.authority.rule());
        if let Some(&induced) = refined {
            let rule = self.rule(induced.name)?;
            account.say(2, format!("{}: {}", rule.name, self.induced_text(&rule).unwrap_or_default()));
            let found = &rule.main.relations[..induced.found as usize];
            let facts = [vec![self.values_found(found, object)?], self.refining_facts(induced, &rule, object)?];
            facts.concat().into_iter().filter(|facts| !facts.is_empty()).for_each(|facts| account.say(2, facts));
            return Ok(());
        }
        self.account_for_body(account, &ruling.body, object)?;
        let later = decider.rulings[first + 1..].iter().filter(|_| decision.is_contested);
        for ruling in later.filter(|ruling| matches!(ruling.authority, Authority::Clause(_))) {
            let Some(body) = ruling.against(decision.value) else { continue };
            if self.solution(&body, object)?.is_some() {
                account.say(1, format!("The written {} disagrees, but comes later", authority_name(ruling.authority)));
                self.account_for_body(account, &body, object)?;
            }
        }
        Ok(())
    }

    fn account_for_body(&self, account: &mut Account, body: &[Literal], object: Value) -> Result<()> {
        let solution = self.solution(body, object)?.unwrap_or_default();
        for literal in body {
            let fact = if let Literal::Atom(atom) = literal { atom.ground(&solution) } else { None };
            match fact.filter(|fact| !fact.predicate().is_internal()) {
                Some(fact) => account.proof(&fact, 2)?,
                None => account.say(2, self.voice().printer().literal(&literal.substitute(&solution))),
            }
        }
        Ok(())
    }

    /// What the object has, for each condition that the expert added to a learned rule.
    fn refining_facts(&self, induced: InducedRule, rule: &Rule, object: Value) -> Result<Vec<String>> {
        let (found, gained) = rule.main.relations.split_at(induced.found as usize);
        let mut known = self.solution(found, object)?.unwrap_or_default();
        known.remove(&Ensemble::subject());
        let added = [gained].into_iter().chain(rule.except_when.iter().map(|except| &except.relations[..]));
        let filled = |body: &[Literal]| Vec::from_iter(body.iter().map(|literal| literal.substitute(&known)));
        added.filter(|body| !body.is_empty()).map(|body| self.values_found(&filled(body), object)).collect()
    }

    /// The facts that make the test hold, or else the object's own values of what it reads.
    fn values_found(&self, test: &[Literal], object: Value) -> Result<String> {
        let (voice, evaluator) = (self.voice(), self.reasoner().evaluator(self.scenario()));
        let (printer, given) = (voice.printer(), Binding::from([(Ensemble::subject(), object)]));
        let inner = match test {
            [Literal::Not(inner)] => inner,
            _ => test,
        };
        let mut facts = Vec::new();
        if let Some(solution) = self.solution(inner, object)? {
            let atoms = inner.iter().filter(|literal| matches!(literal, Literal::Atom(_) | Literal::Aggregate(_)));
            return Ok(listed(atoms.map(|literal| printer.literal(&literal.substitute(&solution))), usize::MAX));
        }
        let needs = evaluator.needs(inner, &given)?;
        if !needs.is_empty() {
            return Ok(format!("{} is missing", listed(voice.needs(&needs), 3)));
        }
        let mut atoms = Vec::new();
        inner.iter().for_each(|literal| literal.visit_atoms(&mut |atom| atoms.push(atom.clone())));
        if atoms.iter().all(|atom| atom.terms.len() == 2 && atom.terms[0] == Term::Var(Ensemble::subject())) {
            for atom in atoms {
                let mut rows = evaluator.lookup(Predicate::feature(atom.name), &[Some(object), None])?;
                rows.sort();
                facts.extend(rows.iter().map(|row| printer.fact(&Fact::new(atom.name, row.iter().copied()))));
            }
        }
        Ok(if facts.is_empty() {
            printer.literal(&Literal::Not(inner.to_vec()).substitute(&given))
        } else {
            listed(facts, 5)
        })
    }

    fn solution(&self, body: &[Literal], object: Value) -> Result<Option<Binding>> {
        let given = Binding::from([(Ensemble::subject(), object)]);
        let mut vars = Literal::outer_vars(body);
        vars.retain(|var| !var.is_anonymous() && !given.contains_key(var));
        let first = self.reasoner().witness(self.scenario(), body, &given, &vars)?;
        Ok(first.map(|found| found.into_iter().chain(given).collect()))
    }
}
