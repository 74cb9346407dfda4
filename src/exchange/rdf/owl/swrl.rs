//! SWRL rules as clauses, one for each atom of a rule's head.

use std::collections::BTreeMap;

use rust_decimal::Decimal;

use super::AxiomReader;
use super::classes::ClassExpression;
use super::clauses::var;
use crate::engine::check_safety;
use crate::exchange::rdf::terms::RdfVocabulary::Swrl;
use crate::model::{Atom, Comparator, Expr, Function, Literal, Result, Term, Value, Var};

const BUILT_INS: &str = "http://www.w3.org/2003/11/swrlb#";
/// How Protégé marks a rule that is switched off.
pub const IS_ENABLED: &str = "http://swrl.stanford.edu/ontologies/3.3/swrla.owl#isRuleEnabled";
const MALFORMED: &str = "a malformed atom";

/// The variables of one rule, by their IRIs.
type Variables = BTreeMap<Value, Var>;
/// A translation, or else the construct that has none.
type Translated<T> = std::result::Result<T, &'static str>;

impl AxiomReader<'_> {
    pub(super) fn swrl_rule(&mut self, rule: Value) -> Result<()> {
        let atoms = |part| self.classes.only(rule, (Swrl, part)).and_then(|list| self.classes.list(list));
        let (Some(conditions), Some(conclusions)) = (atoms("body"), atoms("head").filter(|head| !head.is_empty()))
        else {
            self.clauses.gap("no head or no body");
            return Ok(());
        };
        let (mut variables, mut body) = (Variables::new(), Vec::new());
        // A data value cannot be an object, so a name in its place is a variable that the file forgot to declare.
        for &atom in conditions.iter().filter(|&&atom| self.classes.has_type(atom, (Swrl, "DatavaluedPropertyAtom"))) {
            let node = self.classes.only(atom, (Swrl, "argument2")).filter(|node| node.local_name().is_some());
            node.into_iter().for_each(|node| _ = variable(node, &mut variables));
        }
        for atom in conditions {
            match self.swrl_condition(atom, &mut variables)? {
                Ok(literals) => body.extend(literals),
                Err(construct) => {
                    self.clauses.gap(construct);
                    return Ok(());
                }
            }
        }
        for atom in conclusions {
            match self.swrl_conclusion(atom, &mut variables)? {
                Ok(head) if check_safety(&Vec::from_iter(head.vars()), &body, &[]).is_ok() => {
                    self.clauses.clause(head, body.clone());
                }
                Ok(_) => self.clauses.gap("a variable that gets no value"),
                Err(construct) => self.clauses.gap(construct),
            }
        }
        Ok(())
    }

    fn swrl_condition(&mut self, atom: Value, variables: &mut Variables) -> Result<Translated<Vec<Literal>>> {
        let [first, second] = self.swrl_arguments(atom, variables);
        let part = |name| self.classes.only(atom, (Swrl, name));
        let is_a = |kind| self.classes.has_type(atom, (Swrl, kind));
        if let (Some(class), Some(it)) = (part("classPredicate"), first) {
            let class = self.classes.class(class)?;
            return Ok(self.clauses.condition(&self.classes, class, it).ok_or("a class that cannot be tested"));
        }
        if let Some((name, arguments)) = part("builtin").zip(part("arguments").and_then(|it| self.classes.list(it))) {
            let arguments = Vec::from_iter(arguments.into_iter().map(|it| Expr::Term(self.swrl_term(it, variables))));
            let known = name.as_str().and_then(|iri| built_in(iri.strip_prefix(BUILT_INS)?, &arguments));
            return Ok(known.ok_or(name.local_name().unwrap_or(MALFORMED)));
        }
        let comparator =
            [("SameIndividualAtom", Comparator::Equal), ("DifferentIndividualsAtom", Comparator::NotEqual)];
        Ok(match (comparator.into_iter().find(|(kind, _)| is_a(kind)), first.zip(second)) {
            (Some((_, comparator)), Some((one, other))) => {
                Ok(vec![Literal::Compare(Expr::Term(one), comparator, Expr::Term(other))])
            }
            _ if is_a("DataRangeAtom") => Err("datatype"),
            _ => self.swrl_property(atom, first.zip(second)).map(|atom| vec![Literal::Atom(atom)]).ok_or(MALFORMED),
        })
    }

    fn swrl_conclusion(&mut self, atom: Value, variables: &mut Variables) -> Result<Translated<Atom>> {
        let [first, second] = self.swrl_arguments(atom, variables);
        let Some((class, it)) = self.classes.only(atom, (Swrl, "classPredicate")).zip(first) else {
            return Ok(self.swrl_property(atom, first.zip(second)).ok_or("a conclusion that is no class or property"));
        };
        let class = self.classes.class(class)?;
        let member = |it| Atom::new(self.classes.name(class), [it]);
        match *self.classes.get(class) {
            ClassExpression::Named(_) => {}
            ClassExpression::Opaque(_, construct) => return Ok(Err(construct)),
            _ => self.clauses.conclude(&self.classes, &[Literal::Atom(member(var(0)))], 0, class),
        }
        Ok(Ok(member(it)))
    }

    fn swrl_property(&mut self, atom: Value, arguments: Option<(Term, Term)>) -> Option<Atom> {
        let role = self.classes.role(self.classes.only(atom, (Swrl, "propertyPredicate"))?)?;
        self.declare_feature(role.property);
        arguments.map(|(from, to)| role.atom(from, to))
    }

    fn swrl_arguments(&self, atom: Value, variables: &mut Variables) -> [Option<Term>; 2] {
        ["argument1", "argument2"].map(|name| Some(self.swrl_term(self.classes.only(atom, (Swrl, name))?, variables)))
    }

    fn swrl_term(&self, node: Value, variables: &mut Variables) -> Term {
        let is_variable = variables.contains_key(&node) || self.classes.has_type(node, (Swrl, "Variable"));
        if is_variable { Term::Var(variable(node, variables)) } else { Term::Value(node) }
    }
}

/// A variable keeps its local name, as far as that can be typed and is the only one.
fn variable(node: Value, variables: &mut Variables) -> Var {
    let local = node.local_name().unwrap_or_default().replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    let stem = if local.starts_with(|c: char| c.is_ascii_alphabetic()) { local } else { format!("v{local}") };
    let mut name = Var::named(&stem);
    while variables.iter().any(|(&other, &taken)| taken == name && other != node) {
        name = Var::named(&format!("{}_", name.name()));
    }
    *variables.entry(node).or_insert(name)
}

/// The conditions that mean the same as a built-in. The first argument of a function is its result.
fn built_in(name: &str, arguments: &[Expr]) -> Option<Vec<Literal>> {
    use Comparator::{AtLeast, AtMost, Equal, Greater, Less, NotEqual};
    let apply = |function, arguments: &[&Expr]| Expr::Apply(function, arguments.iter().copied().cloned().collect());
    let test = |left: &Expr, comparator, right: &Expr| Literal::Compare(left.clone(), comparator, right.clone());
    let folded = |function, all: &[Expr]| all.iter().cloned().reduce(|left, right| apply(function, &[&left, &right]));
    let [zero, one, half] = [Decimal::ZERO, Decimal::ONE, Decimal::new(5, 1)].map(|it| Expr::value(Value::number(it)));
    let (lower, length) = (|text| apply(Function::Lower, &[text]), |text| apply(Function::Length, &[text]));
    let (first, rest) = arguments.split_first()?;
    let (left, comparator, right) = match (name, rest) {
        ("equal", [other]) => (first.clone(), Equal, other.clone()),
        ("notEqual", [other]) => (first.clone(), NotEqual, other.clone()),
        ("lessThan", [other]) => (first.clone(), Less, other.clone()),
        ("lessThanOrEqual", [other]) => (first.clone(), AtMost, other.clone()),
        ("greaterThan", [other]) => (first.clone(), Greater, other.clone()),
        ("greaterThanOrEqual", [other]) => (first.clone(), AtLeast, other.clone()),
        ("stringEqualIgnoreCase", [other]) => (lower(first), Equal, lower(other)),
        ("contains", [part]) => (apply(Function::Position, &[first, part]), Greater, zero),
        ("containsIgnoreCase", [part]) => (apply(Function::Position, &[&lower(first), &lower(part)]), Greater, zero),
        ("startsWith", [part]) => (apply(Function::Position, &[first, part]), Equal, one),
        ("endsWith", [part]) => {
            let start = apply(Function::Add, &[&apply(Function::Subtract, &[&length(first), &length(part)]), &one]);
            (apply(Function::Substring, &[first, &start, &length(part)]), Equal, apply(Function::Text, &[part]))
        }
        // In SWRL, dividing by zero only fails.
        ("divide", [dividend, divisor]) => {
            let quotient = apply(Function::Divide, &[dividend, divisor]);
            return Some(vec![test(divisor, NotEqual, &zero), test(first, Equal, &quotient)]);
        }
        _ => {
            let result = match (name, rest) {
                ("add", [_, _, ..]) => folded(Function::Add, rest)?,
                ("multiply", [_, _, ..]) => folded(Function::Multiply, rest)?,
                ("subtract", [_, _]) => folded(Function::Subtract, rest)?,
                ("unaryPlus", [number]) => number.clone(),
                ("unaryMinus", [number]) => apply(Function::Negate, &[number]),
                ("abs", [number]) => apply(Function::Abs, &[number]),
                ("ceiling", [number]) => apply(Function::Ceil, &[number]),
                ("floor", [number]) => apply(Function::Floor, &[number]),
                // A half goes up, also below zero.
                ("round", [number]) => apply(Function::Floor, &[&apply(Function::Add, &[number, &half])]),
                ("stringConcat", [text]) => apply(Function::Text, &[text]),
                ("stringConcat", [_, _, ..]) => Expr::Apply(Function::Concat, rest.to_vec()),
                ("stringLength", [text]) => length(text),
                ("lowerCase", [text]) => lower(text),
                ("upperCase", [text]) => apply(Function::Upper, &[text]),
                _ => return None,
            };
            (first.clone(), Equal, result)
        }
    };
    Some(vec![Literal::Compare(left, comparator, right)])
}
