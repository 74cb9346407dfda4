//! Runs every test, and reports those that fail and the rules that nothing reaches.

use std::sync::Arc;

use super::reach::Reach;
use super::trial::{run_test, starting_state};
use crate::kb::explain::facts::ProofOutline;
use crate::kb::results::{Output, ProofLine, Response};
use crate::kb::snapshot::Snapshot;
use crate::kb::snapshot::origins::place_of;
use crate::model::{Declaration, ErrorKind, Expectation, Field, Origin, Result, message};

pub struct TestReport {
    pub response: Response,
    pub tests: usize,
    pub failures: usize,
    /// The clauses and rules that no test or case reaches, by their places or names.
    pub unreached: Vec<Field>,
}

pub fn run_tests(snapshot: &Snapshot) -> Result<TestReport> {
    let mut tests =
        Vec::from_iter(snapshot.ontology().declarations().filter_map(|(declaration, origins)| match declaration {
            Declaration::Expectation(test) => Some((test, origins[0])),
            _ => None,
        }));
    tests.sort_by_key(|&(_, origin)| origin);
    let evaluator = snapshot.reasoner().evaluator(snapshot.scenario());
    let (mut outline, mut reach) = (ProofOutline::new(snapshot, &evaluator), Reach::after_cases(snapshot)?);
    let failures = report_failures(snapshot, &tests, &mut reach, &mut outline)?;

    let mut clauses = Vec::from_iter(reach.clauses);
    clauses.sort_by_key(|&(_, origin)| origin);
    let mut unreached = Vec::new();
    for (clause, origin) in clauses {
        let place = place_of(snapshot, origin);
        let cited = message!(declaration_cited, declaration = clause.clone(), place = place.clone());
        outline.line(0, "unreached", message!(rule_unreached, rule = cited.clone()), clause, Some(origin));
        unreached.push(place.unwrap_or(cited).into());
    }
    for rule in reach.rules.into_iter().map(Field::Label) {
        outline.line(
            0,
            "unreached",
            message!(rule_unreached, rule = message!(the_rule, rule = rule.clone())),
            rule.clone(),
            None,
        );
        unreached.push(rule);
    }
    let counted = message!(tests_run, tests = tests.len(), passed = tests.len() - failures, failures);
    let summary =
        vec![("tests", tests.len().into()), ("failures", failures.into()), ("unreached", unreached.len().into())];
    let response = Response { summary, ..Response::of(Output::Tests(outline.lines)) };
    Ok(TestReport {
        response: response.noting(if tests.is_empty() { message!(no_tests) } else { counted }),
        tests: tests.len(),
        failures,
        unreached,
    })
}

/// Returns how many of the tests fail. One that cannot be worked out does.
fn report_failures(
    snapshot: &Snapshot,
    tests: &[(&Arc<Expectation>, Origin)],
    reach: &mut Reach,
    outline: &mut ProofOutline,
) -> Result<usize> {
    let (start, mut failures) = (starting_state(snapshot, tests)?, 0);
    for &(test, origin) in tests {
        snapshot.budget().check()?;
        let (error, account) = match run_test(snapshot, &start, test, reach) {
            Ok(None) => continue,
            Ok(Some(account)) => (None, account),
            Err(error) if error.kind() == ErrorKind::Invalid => (Some(error), Vec::new()),
            Err(error) => return Err(error),
        };
        failures += 1;
        let test = Declaration::Expectation(test.clone());
        outline.line(
            0,
            "failed",
            message!(test_failed, test = test.clone(), place = place_of(snapshot, origin)),
            test,
            Some(origin),
        );
        error.into_iter().for_each(|error| outline.say(1, message!(test_not_run, error)));
        outline.lines.extend(account.into_iter().map(|line| ProofLine { depth: line.depth + 1, ..line }));
    }
    Ok(failures)
}
