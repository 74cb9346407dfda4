//! Prentice as a library: learn rules from last year's decisions, decide this month's, and correct one.
//!
//! Run it with `cargo run --example library`.

use prentice::{Error, ImportSettings, KnowledgeBase, LearnSettings, Value};

fn main() -> Result<(), Error> {
    // `KnowledgeBase::open("prentice.db")?` would keep everything on disk.
    let mut session = KnowledgeBase::in_memory().session("example");

    let applicants = ImportSettings { concept: Some("applicant"), key: Some("id"), ..Default::default() };
    session.import("kb/eligibility/last-year.csv", applicants)?;
    session.import("kb/eligibility/this-month.csv", applicants)?;

    for rule in session.learn("outcome", LearnSettings { ignoring: &["gender"], ..Default::default() })?.rules {
        println!("{}: {} ({} of {} past decisions wrong)", rule.name, rule.when, rule.wrong, rule.examples);
    }
    for decision in session.decide("outcome", "applicant")? {
        match decision.value {
            Some(value) => println!("{}: {value} ({})", decision.object, decision.confidence.keyword()),
            None => decision.needs.iter().for_each(|need| println!("{}: find out {}", need.subject, need.feature)),
        }
    }

    let applicant = Value::name("a601");
    for reason in session.explain("outcome", applicant)? {
        println!("{}{}", "  ".repeat(reason.depth), reason.text);
    }
    session.accept("outcome", applicant, Value::name("granted"))?;
    for judged in session.verdicts()? {
        println!("{:?} by {}: {}", judged.verdict, judged.author, judged.step);
    }

    // An error says where and why, and its transaction changes nothing.
    if let Err(error) = session.run("applicant(flo). ?- incom(flo, ?amount).") {
        println!("{} ({})", error, error.code());
    }
    Ok(())
}
