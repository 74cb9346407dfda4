//! Printing conditions.

use super::{Printer, commas, word_for};
use crate::model::{Aggregate, Clause, Expr, Function, Kind, Literal, Term};
use crate::syntax::grammar::{AGGREGATORS, COMPARATORS, FUNCTIONS, is_like_prolog_variable};

/// The precedence that a position in an expression requires, from loosest to tightest.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Tightness {
    Sum,
    Product,
    Operand,
}

impl Printer<'_> {
    /// Prints a clause, without a full stop.
    pub fn clause(&self, clause: &Clause) -> String {
        let is_ground = clause.head.vars().next().is_none();
        let head = if is_ground { self.quoting(is_like_prolog_variable) } else { *self };
        format!("{} :- {}", head.atom(&clause.head), self.body(&clause.body))
    }

    /// Prints a body. An empty one is printed as `nothing`.
    pub fn body(&self, body: &[Literal]) -> String {
        if body.is_empty() { "nothing".to_owned() } else { self.conditions(body).join(", ") }
    }

    /// Prints one literal. A comparison that contains an aggregate is stored as two literals; use [`Printer::body`] to
    /// print those as one.
    pub fn literal(&self, literal: &Literal) -> String {
        self.literal_among(literal, &[])
    }

    pub fn expr(&self, expr: &Expr) -> String {
        self.operand(expr, Tightness::Sum, &[])
    }

    /// Prints each condition of a body. An aggregate is printed inside the comparison that it was written in.
    pub fn conditions(&self, body: &[Literal]) -> Vec<String> {
        let inlined: Vec<&Aggregate> = body.iter().filter_map(|literal| compared_aggregate(literal, body)).collect();
        let own = body.iter().filter(|literal| compared_aggregate(literal, body).is_none());
        own.map(|literal| self.literal_among(literal, &inlined)).collect()
    }

    fn literal_among(&self, literal: &Literal, inlined: &[&Aggregate]) -> String {
        match literal {
            Literal::Atom(atom) => self.atom(atom),
            Literal::Not(body) => match &self.conditions(body)[..] {
                [] => "not nothing".to_owned(),
                [only] => format!("not {only}"),
                several => format!("not ({})", several.join(", ")),
            },
            Literal::Compare(left, comparator, right) => {
                let [left, right] = [left, right].map(|side| self.operand(side, Tightness::Sum, inlined));
                format!("{left} {} {right}", word_for(COMPARATORS, *comparator))
            }
            Literal::Aggregate(aggregate) => format!("{} = {}", self.term(aggregate.result), self.aggregate(aggregate)),
        }
    }

    /// Prints an aggregate without its result.
    pub fn aggregate(&self, aggregate: &Aggregate) -> String {
        let name = word_for(AGGREGATORS, aggregate.aggregator);
        format!("{name} {{ {} : {} }}", self.terms(&aggregate.terms), self.body(&aggregate.body))
    }

    fn operand(&self, expr: &Expr, place: Tightness, inlined: &[&Aggregate]) -> String {
        let (function, arguments) = match expr {
            Expr::Apply(function, arguments) => (*function, &arguments[..]),
            Expr::Term(term) => {
                return match inlined.iter().find(|aggregate| aggregate.result == *term) {
                    Some(aggregate) => self.aggregate(aggregate),
                    None => self.quoting(|name| name == "not").term(*term),
                };
            }
        };
        let (sign, own, tighter) = match (function, arguments) {
            (Function::Add, _) => (" + ", Tightness::Sum, Tightness::Product),
            (Function::Subtract, _) => (" - ", Tightness::Sum, Tightness::Product),
            (Function::Multiply, _) => (" * ", Tightness::Product, Tightness::Operand),
            (Function::Divide, _) => (" / ", Tightness::Product, Tightness::Operand),
            (Function::Negate, [Expr::Term(Term::Value(value))]) if value.kind() == Kind::Number => {
                return format!("-({value})");
            }
            (Function::Negate, [negated]) => return format!("-{}", self.operand(negated, Tightness::Operand, inlined)),
            _ => {
                let name = FUNCTIONS.iter().find(|entry| entry.1 == function).map_or("", |entry| entry.0);
                return format!("{name}({})", commas(arguments, |inner| self.operand(inner, Tightness::Sum, inlined)));
            }
        };
        let side = |(nth, side)| self.operand(side, if nth == 0 { own } else { tighter }, inlined);
        let text = arguments.iter().enumerate().map(side).collect::<Vec<_>>().join(sign);
        if own < place { format!("({text})") } else { text }
    }
}

/// If `literal` is an aggregate that was written inside a comparison, that aggregate. Its result is then an anonymous
/// variable which a comparison of `body` uses.
fn compared_aggregate<'b>(literal: &'b Literal, body: &[Literal]) -> Option<&'b Aggregate> {
    let Literal::Aggregate(aggregate) = literal else { return None };
    aggregate.result.var().filter(|var| var.is_anonymous())?;
    let mut is_compared = false;
    for comparison in body.iter().filter(|other| matches!(other, Literal::Compare(..))) {
        comparison.visit_terms(&mut |term| is_compared |= term == aggregate.result);
    }
    is_compared.then_some(aggregate)
}
