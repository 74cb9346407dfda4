//! Printing conditions.

use super::{Printer, commas, word_for};
use crate::model::{Aggregate, Clause, Comparator, Conditional, Expr, Function, Kind, Literal, Term};
use crate::syntax::grammar::{AGGREGATORS, COMPARATORS, FUNCTIONS, is_built_in, is_like_prolog_variable};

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
        match body {
            [] => "nothing".to_owned(),
            [only] => self.literal(only),
            _ => self.conditions(body).join(", "),
        }
    }

    /// Prints one literal. A comparison that contains an aggregate or an `if` is stored as two literals; use
    /// [`Printer::body`] to print those as one.
    pub fn literal(&self, literal: &Literal) -> String {
        match literal {
            Literal::Or(alternatives) if literal.as_membership().is_none() && literal.as_conditional().is_none() => {
                self.alternatives(alternatives)
            }
            _ => self.literal_among(literal, &[]),
        }
    }

    pub fn expr(&self, expr: &Expr) -> String {
        self.operand(expr, Tightness::Sum, &[])
    }

    /// Prints each condition of a body. An aggregate or an `if` is printed inside the comparison that it was written in.
    pub fn conditions(&self, body: &[Literal]) -> Vec<String> {
        let (inlined, own): (Vec<&Literal>, Vec<&Literal>) = body.iter().partition(|literal| is_inlined(literal, body));
        own.into_iter().map(|literal| self.literal_among(literal, &inlined)).collect()
    }

    fn literal_among(&self, literal: &Literal, inlined: &[&Literal]) -> String {
        match literal {
            Literal::Atom(atom) if matches!(atom.terms[..], [_, Term::Value(last)] if last.kind() == Kind::Text) => {
                self.quoting(|name| name == "matches").atom(atom)
            }
            Literal::Atom(atom) => self.atom(atom),
            Literal::Not(body)
                if let [only] = &body[..]
                    && let Some(text) = self.membership(only, "not in", inlined) =>
            {
                text
            }
            Literal::Not(body) => match &self.conditions(body)[..] {
                [] => "not nothing".to_owned(),
                [only] => format!("not {only}"),
                several => format!("not ({})", several.join(", ")),
            },
            _ if let Some(call) = literal.as_match() => self.operand(call, Tightness::Sum, inlined),
            Literal::Compare(left, comparator, right) => {
                let [left, right] = [left, right].map(|side| self.operand(side, Tightness::Sum, inlined));
                format!("{left} {} {right}", word_for(COMPARATORS, *comparator))
            }
            Literal::Aggregate(aggregate) => format!("{} = {}", self.term(aggregate.result), self.aggregate(aggregate)),
            _ if let Some(text) = self.membership(literal, "in", inlined) => text,
            _ if let Some(choice) = literal.as_conditional() => {
                format!(
                    "{} = {}",
                    self.operand(&Expr::Term(choice.result), Tightness::Sum, &[]),
                    self.conditional(&choice)
                )
            }
            Literal::Or(alternatives) => format!("({})", self.alternatives(alternatives)),
        }
    }

    fn alternatives(&self, alternatives: &[Vec<Literal>]) -> String {
        let alternative =
            |body: &Vec<Literal>| if body.is_empty() { self.body(body) } else { self.conditions(body).join(", ") };
        Vec::from_iter(alternatives.iter().map(alternative)).join(" or ")
    }

    fn membership(&self, literal: &Literal, word: &str, inlined: &[&Literal]) -> Option<String> {
        let (item, choices) = literal.as_membership()?;
        let print = |expr| self.operand(expr, Tightness::Sum, inlined);
        Some(format!("{} {word} ({})", print(item), commas(choices, print)))
    }

    fn conditional(&self, choice: &Conditional) -> String {
        let when = match &self.conditions(choice.when)[..] {
            [_] if matches!(choice.when, [Literal::Or(all)] if all.iter().all(|one| one.len() == 1)) => {
                self.body(choice.when)
            }
            [only] => only.clone(),
            several => format!("({})", several.join(", ")),
        };
        let value = |branch: &[Literal]| match branch {
            [parts @ .., Literal::Compare(_, Comparator::Equal, value)] => {
                self.operand(value, Tightness::Sum, &Vec::from_iter(parts))
            }
            _ => commas(branch, |part| self.calculation(part)),
        };
        format!("if({when}, {})", commas(choice.branches, value))
    }

    /// An aggregate or an `if`, as it stands in an expression.
    fn calculation(&self, literal: &Literal) -> String {
        match literal {
            Literal::Aggregate(aggregate) => self.aggregate(aggregate),
            _ => literal.as_conditional().map(|choice| self.conditional(&choice)).unwrap_or_default(),
        }
    }

    /// Prints an aggregate without its result.
    pub fn aggregate(&self, aggregate: &Aggregate) -> String {
        let name = word_for(AGGREGATORS, aggregate.aggregator);
        format!("{name} {{ {} : {} }}", self.terms(&aggregate.terms), self.body(&aggregate.body))
    }

    fn operand(&self, expr: &Expr, place: Tightness, inlined: &[&Literal]) -> String {
        let (function, arguments) = match expr {
            Expr::Apply(function, arguments) => (*function, &arguments[..]),
            Expr::Term(term) => {
                return match inlined.iter().find(|part| part.calculated() == Some(*term)) {
                    Some(part) => self.calculation(part),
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
                let name = match function {
                    Function::Parameter(name) => self.quoting(is_built_in).label(name),
                    Function::Matches => "matches".to_owned(),
                    _ => FUNCTIONS.iter().find(|entry| entry.1 == function).map_or("", |entry| entry.0).to_owned(),
                };
                return format!("{name}({})", commas(arguments, |inner| self.operand(inner, Tightness::Sum, inlined)));
            }
        };
        let side = |(nth, side)| self.operand(side, if nth == 0 { own } else { tighter }, inlined);
        let text = arguments.iter().enumerate().map(side).collect::<Vec<_>>().join(sign);
        if own < place { format!("({text})") } else { text }
    }
}

/// Whether `literal` is an aggregate or an `if` that was written inside a comparison. Its result is then an anonymous
/// variable which a comparison of `body` uses.
fn is_inlined(literal: &Literal, body: &[Literal]) -> bool {
    let compares = |other: &&Literal| match other {
        Literal::Compare(..) => true,
        Literal::Not(inner) => matches!(&inner[..], [only] if only.as_membership().is_some()),
        _ => other.as_membership().is_some(),
    };
    let result = literal.calculated().and_then(Term::var).filter(|var| var.is_anonymous());
    result.is_some_and(|var| body.iter().filter(compares).any(|other| other.mentions(var)))
}
