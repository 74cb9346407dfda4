//! Exception-based learning at the scale of Boicu et al.'s experiment, on generated data.
//!
//! Their base had 191 concepts and 206 features; 8 rules had 11 exceptions, and clearing them took
//! 4 new features and 6 facts. That base is not published, so each one here is generated to those
//! counts, with 4 causes that the ontology lacks. A simulated expert knows the causes. It reads the
//! best new feature that `discover` offers, and answers or dismisses it.
//!
//! Run it with `cargo run --release --example paper_scale [BASES]`.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use fastrand::Rng;
use prentice::{Cell, Error, KnowledgeBase, Reply, Session};

const CONCEPTS: usize = 191;
const FEATURES: usize = 206;
const CAUSES: usize = 4;
/// For each of the 8 rules.
const EXCEPTIONS: [usize; 8] = [2, 1, 2, 1, 2, 1, 1, 1];
/// Each kind of object has one link to the next kind, and a rule follows two links.
const KINDS: usize = 6;
const OBJECTS: usize = 40;

/// Something true of some objects of one kind, which no feature records.
struct Cause {
    kind: usize,
    holds_for: BTreeSet<usize>,
    rules: Vec<String>,
}

#[derive(Default)]
struct Effort {
    features: usize,
    values: usize,
    absences: usize,
    dismissed: usize,
    discovering: Duration,
    loading: Duration,
}

fn main() -> Result<(), Error> {
    let bases = std::env::args().nth(1).and_then(|count| count.parse().ok()).unwrap_or(20);
    let efforts = (0..bases).map(|seed| experiment(&mut Rng::with_seed(seed))).collect::<Result<Vec<_>, _>>()?;
    let mean = |measure: fn(&Effort) -> f64| efforts.iter().map(measure).sum::<f64>() / bases as f64;
    println!(
        "Means over {bases} generated bases of {CONCEPTS} concepts, {FEATURES} features, 8 rules and 11 exceptions:"
    );
    println!("  new features          {:5.1}  (the paper: 4)", mean(|effort| effort.features as f64));
    println!("  facts with a value    {:5.1}  (the paper: 6)", mean(|effort| effort.values as f64));
    println!("  answers of \"no value\" {:5.1}", mean(|effort| effort.absences as f64));
    println!("  candidates dismissed  {:5.1}", mean(|effort| effort.dismissed as f64));
    println!(
        "  the first `discover`  {:5.1} ms, or {:.1} times as long as loading the base",
        mean(|effort| effort.discovering.as_secs_f64() * 1e3),
        mean(|effort| effort.discovering.as_secs_f64() / effort.loading.as_secs_f64())
    );
    Ok(())
}

fn experiment(rng: &mut Rng) -> Result<Effort, Error> {
    let mut session = KnowledgeBase::in_memory().session("simulated expert");
    let (mut effort, statements) = (Effort::default(), ontology(rng));
    let start = Instant::now();
    session.run(&statements)?;
    effort.loading = start.elapsed();
    let causes = teach(&mut session, rng)?;
    assert_eq!(run(&mut session, "exceptions.")?.table.rows.len(), EXCEPTIONS.iter().sum::<usize>());
    let start = Instant::now();
    session.run("discover.")?;
    effort.discovering = start.elapsed();

    while !run(&mut session, "exceptions.")?.table.rows.is_empty() {
        let offer = run(&mut session, "discover kind feature top 1.")?;
        let (asked, rules) = (items(&offer, "ask"), items(&offer, "rules"));
        let objects: Vec<(usize, usize)> = asked.iter().filter_map(|name| parse_object(name)).collect();
        let fits = |cause: &&Cause| objects[0].0 == cause.kind && cause.rules.iter().any(|rule| rules.contains(rule));
        let Some(cause) = causes.iter().find(fits) else {
            session.run("dismiss 1.")?;
            effort.dismissed += 1;
            continue;
        };
        let feature = format!("cause{}", cause.kind);
        effort.features += usize::from(session.run(&format!("show {feature}.")).is_err());
        let mut answers = Vec::new();
        for (name, (_, number)) in asked.iter().zip(objects) {
            let holds = cause.holds_for.contains(&number);
            *if holds { &mut effort.values } else { &mut effort.absences } += 1;
            answers.push(if holds { format!("{feature}({name}, yes)") } else { format!("no {feature}({name})") });
        }
        let helped: Vec<&str> = rules.iter().filter(|rule| cause.rules.contains(rule)).map(String::as_str).collect();
        session.run(&format!("adopt 1 for {} with {}.", helped.join(", "), answers.join(", ")))?;
    }
    Ok(effort)
}

/// Object `n` of each kind is linked to object `n` of the next.
fn ontology(rng: &mut Rng) -> String {
    let mut text = String::from(r#"solution done(?x) "{?x} is done"."#);
    for concept in 0..CONCEPTS {
        let parent = if concept < KINDS { String::new() } else { format!(" < k{}", concept % KINDS) };
        text += &format!("concept k{concept}{parent}.");
    }
    for kind in 0..KINDS {
        let next = (kind + 1) % KINDS;
        text += &format!("feature link{kind}: k{kind} -> k{next}.");
        text.extend(
            (0..OBJECTS).map(|n| format!("k{}(o{kind}_{n}). link{kind}(o{kind}_{n}, o{next}_{n}).", kind + KINDS)),
        );
    }
    for feature in 0..FEATURES - KINDS {
        let (kind, values, filled) = (feature % KINDS, rng.usize(2..5), 0.2 + 0.7 * rng.f64());
        text += &format!("feature f{feature}: k{kind} -> name.");
        for n in 0..OBJECTS {
            text.extend((rng.f64() < filled).then(|| format!("f{feature}(o{kind}_{n}, v{}).", rng.usize(..values))));
        }
    }
    text
}

/// Two rules for each cause. As in the paper's story, both are taught and corrected on the same
/// objects of the cause's kind, which each reaches from a different task.
fn teach(session: &mut Session, rng: &mut Rng) -> Result<Vec<Cause>, Error> {
    let mut kinds: Vec<usize> = (0..KINDS).collect();
    rng.shuffle(&mut kinds);
    let mut causes = Vec::new();
    for (index, &kind) in kinds[..CAUSES].iter().enumerate() {
        let mut numbers: Vec<usize> = (0..OBJECTS).collect();
        rng.shuffle(&mut numbers);
        let (right, wrong) = numbers.split_at(OBJECTS / 2);
        let mut cause = Cause { kind, holds_for: right.iter().copied().collect(), rules: Vec::new() };
        for (rule, distance) in [(2 * index, 0), (2 * index + 1, 2)] {
            let [a, b, c] = [0, 1, 2].map(|links| (kind + KINDS - distance + links) % KINDS);
            let step = |n: usize| format!("t{rule}(o{a}_{n}) => done(o{a}_{n})");
            let n = right[0];
            session.run(&format!(r#"task t{rule}(?x) "Examine {{?x}}"."#))?;
            let taught = run(
                session,
                &format!("teach {} because link{a}(o{a}_{n}, o{b}_{n}), link{b}(o{b}_{n}, o{c}_{n}).", step(n)),
            )?;
            cause.rules.extend(taught.table.column("rule").map(Cell::to_string));
            let accepted = right[1..rng.usize(1..3)].iter().map(|&n| format!("accept {}.", step(n)));
            let rejected = wrong[..EXCEPTIONS[rule]].iter().map(|&n| format!("reject {}.", step(n)));
            session.run(&accepted.chain(rejected).collect::<String>())?;
        }
        causes.push(cause);
    }
    Ok(causes)
}

fn run(session: &mut Session, statement: &str) -> Result<Reply, Error> {
    Ok(session.run(statement)?.remove(0))
}

/// The list in one column of the first row.
fn items(reply: &Reply, column: &str) -> Vec<String> {
    match reply.table.column(column).next() {
        Some(Cell::List(items)) => items.iter().map(Cell::to_string).collect(),
        _ => panic!("exceptions are left, but no new feature is offered"),
    }
}

/// The kind and number of an object such as `o2_17`.
fn parse_object(name: &str) -> Option<(usize, usize)> {
    let (kind, number) = name.strip_prefix('o')?.split_once('_')?;
    Some((kind.parse().ok()?, number.parse().ok()?))
}
