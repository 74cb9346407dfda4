//! Refuses a condition that can never hold, or always holds, because of the kinds of its values.

use super::parameters::check_parameters_known;
use super::sums::check_sums;
use crate::engine::{ClashPart, KindChecker, KindClash};
use crate::exchange::is_rdf;
use crate::kb::snapshot::TransactionView;
use crate::kb::snapshot::lookup::is_task;
use crate::kb::snapshot::origins::place_of;
use crate::model::{
    AgendaItems, Change, Comparator, Declaration, Direction, Error, Expr, Field, Kind, Kinds, Literal, Message, Result,
    Term, Value, Var, error, message,
};
use crate::syntax::{AgendaOf, Goal, Names, Role, Statement, Written};

/// Checks a condition that a user wrote. The error suggests the form that was probably meant.
fn check_kinds(view: &TransactionView, body: &[Literal], given: &[Var]) -> Result<()> {
    check_sums(body, given)?;
    check_parameters_known(view.ontology(), body)?;
    match KindChecker::new(&view.knowledge().database).clash_in(body) {
        Some(clash) => Err(kind_error(view, &clash, body)),
        None => Ok(()),
    }
}

/// Checks the conditions in a statement. Declarations are checked at the end of the transaction instead, when all the
/// facts of their file are known.
pub fn check_kinds_asked_by(view: &TransactionView, statement: &Statement) -> Result<()> {
    match statement {
        Statement::Query(body, _)
        | Statement::Solve { filter: body, .. }
        | Statement::Accept { because: body, .. }
        | Statement::Reject { because: body, .. }
        | Statement::Agenda(AgendaOf::Items(AgendaItems::Matching(_, body)))
        | Statement::WhyAgenda(AgendaOf::Items(AgendaItems::Matching(_, body)))
        | Statement::NameAgenda { items: AgendaItems::Matching(_, body), .. } => check_kinds(view, body, &[]),
        Statement::Edit { rule, when: Some(body), .. } => {
            let given = view.knowledge().rule(*rule).into_iter().flat_map(|rule| rule.step.task.vars());
            check_kinds(view, body, &Vec::from_iter(given))
        }
        Statement::Teach(lesson) => check_kinds(view, lesson.because.as_deref().unwrap_or_default(), &[]),
        Statement::Why(Goal::Atom(atom)) | Statement::WhyNot(Goal::Atom(atom)) if !is_task(view, atom) => {
            check_kinds(view, &[Literal::Atom(atom.clone())], &[])
        }
        _ => Ok(()),
    }
}

/// Checks the clauses, rules and opinions that `changes` add, and older ones in which the changes cause a clash of
/// kinds.
pub fn check_declared_kinds(view: &TransactionView, changes: &[Change]) -> Result<()> {
    let (before, now) = (&view.before.knowledge.database, &view.knowledge().database);
    let may_bring_a_kind = |change: &Change| match change {
        Change::Declaration(Direction::Add, ..) => true,
        Change::Facts(Direction::Add, batch) => (0..batch.predicate.arity.into())
            .any(|at| before.stated_kinds(batch.predicate, at) != now.stated_kinds(batch.predicate, at)),
        _ => false,
    };
    if !changes.iter().any(may_bring_a_kind) {
        return Ok(());
    }
    let (mut checker_before, mut checker) = (KindChecker::new(before), KindChecker::new(now));
    // Skip the clauses generated from OWL axioms, which the user did not write.
    let written = now.ontology().declarations().filter(|(_, origins)| !is_rdf(origins[0].source));
    for (declaration, origins) in written {
        view.budget().check()?;
        for body in declaration.conditions() {
            if before.ontology().origins(declaration).is_empty() {
                check_sums(body, &given_to(declaration)).map_err(|error| error.at_origin(origins[0]))?;
            }
            let Some(clash) = checker.clash_in(body) else { continue };
            let refusal = kind_error(view, &clash, body);
            if before.ontology().origins(declaration).is_empty() {
                return Err(refusal.at_origin(origins[0]));
            }
            // Report only new clashes. One that came with an older store or a dump must not block every other change.
            if checker_before.clash_in(body).is_none() {
                let place = place_of(view, origins[0]);
                return Err(error!(older_condition_clashes, error = refusal, place, declaration = declaration.clone()));
            }
        }
    }
    Ok(())
}

/// The variables that a rule's conditions get from its task, or from its main condition.
fn given_to(declaration: &Declaration) -> Vec<Var> {
    let Declaration::Rule(rule) = declaration else { return Vec::new() };
    rule.step.task.vars().chain(Literal::outer_vars(&rule.main.relations)).collect()
}

fn kind_error(view: &TransactionView, clash: &KindClash, body: &[Literal]) -> Error {
    // An aggregate inside a comparison is stored as a separate literal with an anonymous result. Show the two together.
    let is_nameless = |expr: &Expr| matches!(expr, Expr::Term(Term::Var(var)) if var.is_anonymous());
    let whole = |condition: &Literal| {
        let is_inlined = |other: &&Literal| {
            *other != &clash.condition
                && other.result().is_some_and(|var| var.is_anonymous() && condition.mentions(var))
        };
        Field::Conditions(Vec::from_iter(body.iter().filter(is_inlined).chain([condition]).cloned()))
    };
    let parts = clash.parts.iter().filter(|part| part.1 != Kinds::ANY).map(|(part, kinds)| match part {
        ClashPart::Place(name) => message!(kinds_of_place, name = *name, kinds = described(*kinds)),
        ClashPart::Expr(expr) if !is_nameless(expr) => {
            message!(kinds_of_expression, expression = expr, kinds = described(*kinds))
        }
        ClashPart::Expr(_) | ClashPart::Aggregate => message!(kinds_of_aggregate, kinds = described(*kinds)),
    });
    let is_side = |side: &Expr| clash.parts.iter().any(|part| matches!(&part.0, ClashPart::Expr(expr) if expr == side));
    let always_holds = matches!(&clash.condition, Literal::Compare(left, Comparator::NotEqual, right) if is_side(left) && is_side(right));
    let refusal = |advice: Option<Message>| {
        error!(kinds_clash, condition = whole(&clash.condition), always_holds, parts = Field::list(parts), advice)
    };
    let Some((written, meant)) = clash.slip else {
        let error = refusal(conversion(clash));
        let mut terms = Vec::new();
        clash.condition.visit_terms(&mut |term| terms.push(term));
        return match terms.last() {
            Some(Term::Value(value)) => error.blaming(value),
            Some(Term::Var(var)) => error.blaming(var),
            None => error,
        };
    };
    let meant = Term::Value(as_typed(view, meant));
    let mended = clash.condition.map_terms(&mut |term| if term == Term::Value(written) { meant } else { term });
    refusal(Some(message!(hint_write, fix = whole(&mended)))).blaming(written)
}

/// The value that a name would resolve to if it were typed, which may be an IRI.
fn as_typed(view: &TransactionView, value: Value) -> Value {
    let name = value.as_str().filter(|_| value.kind() == Kind::Name);
    name.and_then(|name| view.names().resolve(Written::Plain(name), Role::Thing).ok()).unwrap_or(value)
}

/// The kinds in words, such as `a number or a date`.
fn described(kinds: Kinds) -> Field {
    Field::list(
        kinds.iter().map(|kind| if kind == Kind::Text { kind.into() } else { Field::from(message!(a_kind, kind)) }),
    )
}

/// Advice on converting a variable to the kind that it is compared with.
fn conversion(clash: &KindClash) -> Option<Message> {
    let [one, other] = &clash.parts[..] else { return None };
    [(one, other), (other, one)].into_iter().find_map(|((part, own), (_, wanted))| {
        let ClashPart::Expr(Expr::Term(Term::Var(var))) = part else { return None };
        match (own.only()?, wanted.only()?) {
            (Kind::Name | Kind::Text, Kind::Number) => Some(message!(hint_convert_to_number, variable = *var)),
            (Kind::Date, Kind::Number) => Some(message!(hint_compare_with_date, variable = *var)),
            (Kind::Name, Kind::Text) => Some(message!(hint_convert_to_text, variable = *var)),
            _ => None,
        }
    })
}
