//! Prentice as a library: teach a rule, correct it, and read the decisions.
//!
//! Run it with `cargo run --example library`.

use prentice::{Error, KnowledgeBase};

fn main() -> Result<(), Error> {
    // `KnowledgeBase::open("prentice.db")?` would keep everything on disk.
    let base = KnowledgeBase::in_memory();
    let mut session = base.session("example");

    session.run(
        r#"
        task assess(?person) "Assess {?person}".
        solution eligible(?person) "{?person} is eligible".
        applicant(ann). income(ann, 12000).
        applicant(bob). income(bob, 18000).
        applicant(cy).  income(cy, 15000).
        applicant(di).  income(di, 41000).
        applicant(ed).  income(ed, 25000).

        teach assess(ann) => eligible(ann) because income(ann, 12000).
        accept assess(bob) => eligible(bob).
        reject assess(di) => eligible(di).
        "#,
    )?;

    for reply in session.run("solve assess(?person) where applicant(?person).")? {
        for (result, confidence) in reply.table.column("then_text").zip(reply.table.column("confidence")) {
            println!("{result} ({confidence})");
        }
    }

    // An error says where and why, and its transaction changes nothing.
    if let Err(error) = session.run("applicant(flo). ?- incom(flo, ?amount).") {
        println!("{error}");
    }
    Ok(())
}
