mod errors;
mod fuzz;
mod reading;
mod round_trip;

use super::*;
use crate::model::{Result, Value};

/// Knows the prefix `ex:`, and lets `ex:local` go by its local name.
struct ExampleNames;

const EX: &str = "http://example.org/";

impl Names for ExampleNames {
    fn resolve(&self, written: Written<'_>, role: Role) -> Result<Value> {
        match (written, role) {
            (Written::Prefixed("ex", local), _) | (Written::Plain(local @ "local"), Role::Thing | Role::Predicate) => {
                Ok(Value::iri(&format!("{EX}{local}")))
            }
            _ => PlainNames.resolve(written, role),
        }
    }

    fn abbreviate(&self, iri: Value) -> Option<Written<'_>> {
        let local = iri.as_str()?.strip_prefix(EX)?;
        Some(if local == "local" { Written::Plain(local) } else { Written::Prefixed("ex", local) })
    }
}

fn printer() -> Printer<'static> {
    Printer::new(&ExampleNames)
}

fn parse(text: &str) -> Result<Statement> {
    Parser::new(text, None).next(&ExampleNames).expect("a statement").map(|parsed| parsed.statement)
}

fn read(text: &str) -> Statement {
    parse(text).unwrap_or_else(|error| panic!("{text}\n{error}"))
}

/// Sample statements, which together use every keyword.
const SAMPLES: &str = r#"
concept a < b, ex:c. feature f < g, h: a -> number, single open, inverse k. feature f implies _ -> a.
relation shipped/3. table applicant key "ID" columns "Income" as income/2 number, "Tier" as tier/2 name.
prefix ex: <http://example.org/>. task test(?w) "Test {?w} {{now}}". solution done(?w).
rule R1: test(?w) => done(?w), test(a) question "Is {?w}?" answer "{'A b'}" tagged t when not p(?w, _).
prefer a before {b, ?c} before 3 weight 0.5 adjacent when p(?c). no f(a). retract f(a, ?x). retract no f(a).
retract p(?x) :- q(?x). retract concept c. scenario s. scenario s declared. names exact.
size(?c, ?n) :- coalition(?c), ?n = count { ?m : has(?c, ?m) }, not (p(?c), ?n * 2 > -1 + abs(?n)).
p('OECS Coalition', "chat"@fr, "1946"^^ex:year, _:b1, 2024-03-01, -0.25, <urn:a>, Größe). % a comment
?- no f(?x), mean { ?v, ?k : g(?k, ?v) } >= ?x / 2. why p(a). why not test(a) => done(a). why 2.
teach test(a) => done(a) question "Is {a}?" because p(a, 3), 3 < 4 keeping a tagged t. explain test(a) => done(a).
solve first test(?w) where p(?w). accept 2. reject test(a) => done(a) because not p(a).
discover top 3 for R1, R2 kind values, known about a hint "size" by questions. dismiss 1 for R1. candidate 1.
dismissals. forget dismissal 1.
adopt 3 for R1 with f(a, b), no f(c) under g. forget R1. forget 2. forget "a.kb". rename a to b. join names.
rules. clauses p. concepts. features. tasks. scenarios. files. opinions. cases stale for R1. exceptions. audit f.
objects in person like "an". facts ann. tables. reasons 1. bounds R1.
identifiers import "cases.csv". clashes load "more.kb". verdicts 1.
missing f. show R1. load "a.kb" replacing "b.kb". export "a.csv" from ?- p(?x). dump "a.kb". backup "copy".
import "a.csv" as applicant key 'Case ID' column zip as name, boss as link to person skip 4, 5 dates day_first.
restore format 1. restore file "a.kb". restore typed. restore end.
sheet outcome for applicant only changed like "ann" where income(?x, ?i), ?i > 5 since import order by income descending skip 3.
preview import "cases.csv". expectations. forget expectation 1. forget concept firm. rules outcome for applicant. audit in words.
history like "ann" by "bo" about ann in flood to 7 flipping effects. undo 2. redo. cases judged.
history top 3. undo. try at 2024-03-01 solve test(a). changes from 1 to 2. learn outcome ignoring nothing.
learn outcome for applicant using income, age. edit R1 gives no when income(?x, ?i), ?i < 5.
evaluate outcome for applicant on "a.csv" header 2 by gender.
decide outcome for applicant into p. ask outcome for applicant top 2. compile outcome to "a.sql" dialect sqlite.
parameter limit = 1, 2 from 2024-01-01 in scenario s. parameters. relation rate/3 key 1, 2. review outcome for applicant.
expect not p(t, a) given q(t), no f(t). expect not test(a) => done(a). tests.
?- (p(?x) or q(?x)), ?x not in (a, b), matches(?x, "^a"), ?y = if(r(?x), limit(?x), 0) order by ?y descending top 1.
erase a, "text". publish outcome version 2 to "a.kb". versions outcome. restore version 2 of outcome.
agendas. next today. agenda a, b. agenda ?x where item(?x). plausibility b, a. help why not.
"#;
