//! Whatever is printed reads back as the same thing.

use std::sync::Arc;

use fastrand::Rng;
use rust_decimal::Decimal;

use super::*;
use crate::model::*;
use crate::syntax::grammar::{AGGREGATORS, COMPARATORS, FUNCTIONS, KINDS, QUALITIES};

const AWKWARD: &str = "a|X|not|no|nothing|count|date|single|inverse|implies|before|weight|when|_|_a||007|a b|cap-shape|\
    Größe|it's|\"q\"|a\\b|a\nb|\u{1b}[0m|{x}|%|a.b|a:b|\u{202E}|😀|task|declared|key|or|in|if|matches|given|min|from";

struct StatementGenerator(Rng);

impl StatementGenerator {
    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.0.usize(..items.len())]
    }

    fn many<T>(&mut self, count: std::ops::Range<usize>, make: impl Fn(&mut StatementGenerator) -> T) -> Vec<T> {
        (0..self.0.usize(count)).map(|_| make(self)).collect()
    }

    fn string(&mut self) -> &'static str {
        self.pick(&AWKWARD.split('|').collect::<Vec<_>>())
    }

    fn label(&mut self) -> Value {
        Value::name(self.string())
    }

    fn name(&mut self) -> Value {
        match self.0.u8(..10) {
            0 => Value::iri(&format!("{}{}", self.pick(&[EX, "urn:", "relative"]), self.string())),
            1 => Value::iri(&format!("{EX}local")),
            2 => Value::new(Datum::Blank(self.string())),
            _ => self.label(),
        }
    }

    fn value(&mut self) -> Value {
        match self.0.u8(..10) {
            0 => Value::integer(self.0.i64(-9..9)),
            1 => Value::number(Decimal::from_i128_with_scale(self.0.i128(-1 << 95..1 << 95), self.0.u32(..29))),
            2 if self.0.bool() => {
                let clock =
                    jiff::civil::date(self.0.i16(-999..=9999), 2, 28).at(self.0.i8(0..24), 5, 0, self.0.i32(0..2));
                let offset = jiff::tz::Offset::from_seconds(self.0.i32(-2..3) * 1800).unwrap();
                Value::instant(crate::model::Instant::new(clock, offset))
            }
            2 => Value::date(jiff::civil::date(self.0.i16(-999..=9999), self.0.i8(1..=12), self.0.i8(1..=28))),
            3 => Value::text(self.string()),
            4 => Value::new(Datum::Tagged(self.string(), "en-GB")),
            5 => Value::new(Datum::Typed(self.string(), self.pick(&["urn:t", "http://example.org/t"]))),
            _ => self.name(),
        }
    }

    fn term(&mut self) -> Term {
        if self.0.bool() { Term::Var(Var::named(self.pick(&["x", "1", "größe"]))) } else { Term::Value(self.value()) }
    }

    fn atom(&mut self) -> Atom {
        Atom::new(self.name(), self.many(1..4, StatementGenerator::term))
    }

    fn task(&mut self) -> Atom {
        Atom::new(self.label(), self.many(1..3, StatementGenerator::term))
    }

    fn expr(&mut self, depth: usize) -> Expr {
        let (function, arity) = match self.0.u8(..if depth == 0 { 1 } else { 5 }) {
            0 => return Expr::Term(self.term()),
            1 => (Function::Negate, 1),
            2 if self.0.u8(..4) == 0 => (Function::Parameter(self.label()), 1),
            2 => Some(self.pick(FUNCTIONS)).map(|(_, function, _, most)| (function, most.min(3))).unwrap(),
            _ => (self.pick(&[Function::Add, Function::Subtract, Function::Multiply, Function::Divide]), 2),
        };
        Expr::Apply(function, (0..arity).map(|_| self.expr(depth - 1)).collect())
    }

    fn body(&mut self, depth: usize) -> Vec<Literal> {
        self.many(0..4, |maker| match maker.0.u8(..if depth == 0 { 3 } else { 9 }) {
            0 => Literal::Atom(maker.atom()),
            1 => Literal::Atom(Atom::new(Predicate::ABSENT.name, [Term::Value(maker.name()), maker.term()])),
            2 => Literal::Compare(maker.expr(depth), maker.pick(COMPARATORS).1, maker.expr(depth)),
            3 => Literal::Not(maker.body(depth - 1)),
            4 => Literal::Or(maker.many(2..4, |maker| maker.body(depth - 1))),
            5 => Literal::membership(&maker.expr(1), maker.many(1..4, |maker| maker.expr(1))),
            6 => Literal::matches(maker.expr(1), Value::text("^a.")),
            7 => {
                let (result, when) = (Expr::Term(maker.term()), maker.body(depth - 1));
                let branches =
                    [(); 2].map(|()| vec![Literal::Compare(result.clone(), Comparator::Equal, maker.expr(1))]);
                Literal::conditional(when, branches)
            }
            _ => Literal::Aggregate(Aggregate {
                result: maker.term(),
                aggregator: maker.pick(AGGREGATORS).1,
                terms: maker.many(1..3, StatementGenerator::term),
                body: maker.body(depth - 1),
            }),
        })
    }

    fn template(&mut self) -> Template {
        let words = |maker: &mut StatementGenerator| Piece::Words(format!("{} {}", maker.string(), maker.string()));
        Template(vec![words(self), Piece::Term(Term::Value(self.value())), words(self)])
    }

    fn declaration(&mut self) -> Declaration {
        let (feature, concept) = (self.name(), self.name());
        let wording =
            Arc::new(TaskWording { name: self.label(), parameters: vec![Var::named("x")], template: self.template() });
        let (scenario, fact) =
            (Scenario(self.pick(&["shared", "in"].map(Value::name))), Fact::new(self.name(), [self.value()]));
        match self.0.u8(..28) {
            19 => Declaration::Key { relation: Predicate { name: feature, arity: 3 }, columns: vec![0, 2] },
            20 => {
                let from = self.0.bool().then(|| Value::date(jiff::civil::date(2024, 2, 29)));
                Declaration::Parameter(DatedValue { name: self.label(), scenario, from, value: self.value() })
            }
            21 | 22 => {
                let task = Fact::new(self.label(), [self.value()]);
                let step =
                    Claim::Step { step: Step { task: task.clone(), then: vec![task] }, is_proposed: self.0.bool() };
                let claim = if self.0.bool() { step } else { Claim::Conditions(self.body(1)) };
                Declaration::Expectation(Arc::new(Expectation {
                    claim,
                    given: vec![fact; self.0.usize(..3)],
                    scenario,
                }))
            }
            0 => Declaration::Prefix { prefix: self.string().to_owned(), iri: format!("{EX}{}", self.string()) },
            1 => Declaration::Scenario(Scenario(self.label())),
            2 => Declaration::Relation(self.atom().predicate()),
            3 => Declaration::Concept(concept),
            4 => Declaration::Subconcept { concept, parent: self.name() },
            5 => Declaration::Feature(feature),
            6 => Declaration::Subfeature { feature, parent: self.name() },
            7 => Declaration::Domain { feature, concept },
            8 => Declaration::Range { feature, range: Range::Concept(concept) },
            9 => Declaration::Range { feature, range: Range::Kind(self.pick(KINDS).1) },
            10 => Declaration::ImpliedDomain { feature, concept },
            11 => Declaration::ImpliedRange { feature, concept },
            12 => Declaration::Quality { feature, quality: self.pick(QUALITIES).1 },
            13 => Declaration::Inverse { feature, of: self.name() },
            14 => Declaration::Task(wording),
            15 => Declaration::Solution(wording),
            16 => Declaration::Rule(Arc::new(Rule {
                name: if self.0.bool() { self.label() } else { Value::UNKNOWN },
                provenance: Provenance::Written,
                step: StepPattern { task: self.task(), then: self.many(1..3, StatementGenerator::task) },
                question: self.0.bool().then(|| self.template()),
                answer: self.0.bool().then(|| self.template()),
                tags: self.many(0..3, StatementGenerator::label),
                main: Condition::exact(self.body(1)),
                except_when: Vec::new(),
            })),
            17 => Declaration::Opinion(Arc::new(Opinion {
                ranking: self.many(2..4, |maker| maker.many(1..3, StatementGenerator::term)),
                weight: Value::number(Decimal::new(self.0.i64(0..=10), 1)),
                adjacent: self.0.bool(),
                when: self.body(1),
            })),
            18 => Declaration::Table(Arc::new(TableLayout {
                concept,
                key: self.0.bool().then(|| self.string().to_owned()),
                columns: self.many(0..3, |m| (m.string().to_owned(), m.atom().predicate(), m.pick(KINDS).1)),
            })),
            _ => Declaration::Clause(Arc::new(Clause { head: self.atom(), body: self.body(3) })),
        }
    }
}

#[test]
fn declarations() {
    let mut maker = StatementGenerator(Rng::with_seed(1));
    for _ in 0..2500 {
        let declaration = maker.declaration();
        let text = printer().declaration(&declaration);
        let Statement::Declare(mut again) = read(&text) else { panic!("{text}") };
        assert_eq!(again.pop(), Some(declaration), "{text}");
        assert_eq!(statement_end(&text), Some(text.len()), "{text}");
        assert!(!text.contains(is_unprintable), "{text:?}");
    }
}

#[test]
fn facts() {
    let mut maker = StatementGenerator(Rng::with_seed(2));
    for _ in 0..2000 {
        let (name, values) = (maker.name(), maker.many(1..9, StatementGenerator::value));
        for fact in [Fact::absence(name, values[0]), Fact::new(name, values)] {
            assert_eq!(read(&format!("{}.", printer().fact(&fact))), Statement::State(fact));
        }
    }
}
