//! Finding a missing feature of learned rules, on generated tables whose cause is known.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;

use crate::support::Base;

/// Past decisions that depend on a value which the knowledge base lacks.
struct Office {
    base: Base,
    /// That value, for each object that has it.
    secrets: BTreeMap<String, String>,
    answered: BTreeSet<String>,
}

impl Office {
    /// 200 claims with three columns, each of three values. `is_paid` gets them, and last the secret one.
    fn of_claims(seed: u64, is_paid: fn([u8; 4]) -> bool) -> Office {
        let (mut rng, mut text, mut secrets) = (Rng::with_seed(seed), "concept claim.".to_owned(), BTreeMap::new());
        for row in 0..200 {
            let cells @ [a, b, c, secret] = [(); 4].map(|()| rng.u8(..3));
            let paid = if is_paid(cells) { "yes" } else { "no" };
            text += &format!("claim(c{row}). a(c{row}, v{a}). b(c{row}, v{b}). c(c{row}, v{c}). paid(c{row}, {paid}).");
            secrets.insert(format!("c{row}"), format!("v{secret}"));
        }
        Office { base: Base::with(&(text + "learn paid.")), secrets, answered: BTreeSet::new() }
    }

    /// 200 loans at 40 firms in 8 towns. A loan is refused if its amount is high, or if the `risky` kind of object is.
    /// The links are stated after `learn`, which would otherwise list so few firms by name.
    fn of_loans(seed: u64, risky: &str) -> Office {
        let mut links = String::new();
        let (mut rng, mut text, mut secrets) = (Rng::with_seed(seed), "concept loan.".to_owned(), BTreeMap::new());
        for row in 0..200 {
            let (firm, amount) = (rng.usize(..40), rng.u32(10..60));
            let town = firm % 8;
            let objects = [("loan", row), ("firm", firm), ("town", town)];
            let (_, number) = objects.into_iter().find(|(kind, _)| *kind == risky).unwrap();
            let is_risky = (number / 2 + number) % 5 == 0;
            secrets.insert(format!("{risky}{number}"), (if is_risky { "high" } else { "low" }).to_owned());
            let paid = if amount < 50 && !is_risky { "yes" } else { "no" };
            text += &format!("loan(loan{row}). amount(loan{row}, {amount}). paid(loan{row}, {paid}).");
            links += &format!("employer(loan{row}, firm{firm}). firm(firm{firm}).");
            links += &format!("based_in(firm{firm}, town{town}). town(town{town}).");
        }
        let base = Base::with(&format!("{text} learn paid. {links}"));
        Office { base, secrets, answered: BTreeSet::new() }
    }

    /// Answers the first candidate's questions. False if `discover` has no more.
    fn answer(&mut self) -> bool {
        let discover =
            if self.answered.is_empty() { "discover kind feature." } else { "discover kind values about secret." };
        let offers = self.base.run(discover).table;
        let Some(asked) = offers.rows.first().map(|cells| offers.row(cells).texts("ask")) else { return false };
        let facts = Vec::from_iter(asked.iter().map(|object| format!("secret({object}, {})", self.secrets[object])));
        self.base.run(&format!("adopt 1 with {}.", facts.join(", ")));
        assert!(asked.into_iter().all(|object| self.answered.insert(object)), "an object was asked about twice");
        true
    }

    fn state_the_rest(&mut self) {
        let facts = self.secrets.iter().map(|(object, value)| format!("secret({object}, {value})."));
        self.base.run(&String::from_iter(facts));
    }

    /// The past decisions that the rules get wrong or leave unknown, by the present facts.
    fn missed(&mut self) -> usize {
        let rules = self.base.run("rules.").table;
        rules
            .column("wrong")
            .chain(rules.column("unknown"))
            .map(|cell| cell.to_string().parse::<usize>().unwrap())
            .sum()
    }
}

#[test]
fn a_feature_that_matters_only_with_another_is_learned_from_few_answers() {
    let mut office = Office::of_claims(1, |[a, b, _, secret]| a == secret || b == 0);
    while office.answered.len() < 60 && office.answer() {}
    assert!(office.answered.len() < 60, "the questions did not end");
    let notes = office.base.run("discover.").notes;
    assert!(notes.iter().any(|note| note.starts_with("More answers about secret would hardly change")), "{notes:?}");
    assert_eq!(BTreeSet::from_iter(office.base.column("?- secret(?claim, _).", "claim")), office.answered);
    assert!(office.missed() > 50, "decisions were made on guessed values");
    office.state_the_rest();
    assert_eq!(office.missed(), 0);
}

#[test]
fn the_audit_lists_exactly_the_exceptions_that_are_gone() {
    let mut office = Office::of_claims(2, |[a, _, _, secret]| a != 0 && secret != 0);
    let exceptions = BTreeSet::from_iter(office.base.column("exceptions.", "step"));
    let promised = office.base.column("discover kind feature.", "eliminates").remove(0);
    office.answer();
    let at_once = office.base.column("audit secret.", "step");
    assert_eq!(at_once.len().to_string(), promised);
    assert!(at_once.len() < exceptions.len());

    office.state_the_rest();
    assert_eq!(BTreeSet::from_iter(office.base.column("audit secret.", "step")), exceptions);
    office.base.run("learn paid.");
    let audit = office.base.run("audit secret.").table;
    assert_eq!(
        audit.column("later").filter(|later| later.to_string() == "true").count(),
        exceptions.len() - at_once.len()
    );
    let accuracy = |column| audit.row(&audit.rows[0]).text(column).parse::<f64>().unwrap();
    assert!(accuracy("accuracy_before") < 0.85 && accuracy("accuracy_after") > 0.98, "{audit:?}");

    let back = office.base.run("learn paid ignoring secret. audit secret.");
    assert!(back.table.rows.is_empty() && back.notes.iter().any(|note| note.starts_with("Not listed")), "{back:?}");
}

#[test]
fn the_first_questions_are_about_the_object_on_which_the_exceptions_cluster() {
    for risky in ["loan", "firm", "town"] {
        let mut office = Office::of_loans(3, risky);
        assert!(office.answer(), "{risky}");
        office.state_the_rest();
        assert_eq!(office.missed(), 0, "{risky}: {:?}", office.base.column("rules.", "when"));
    }
}

#[test]
fn a_list_reads_what_sets_linked_objects_apart_and_does_not_memorise_them() {
    let mut office = Office::of_loans(5, "firm");
    let staff = (0..40).map(|firm| format!("staff(firm{firm}, {}).", firm * 37 % 101));
    office.base.run(&format!("{} learn paid ignoring based_in.", String::from_iter(staff)));
    assert_eq!(office.base.column("learn paid.", "when"), ["amount >= 50", "otherwise"]);
    office.state_the_rest();
    let reads = BTreeSet::from_iter(office.base.column("learn paid.", "reads"));
    assert!(office.missed() == 0 && reads.iter().all(|reads| !reads.contains("staff")), "{reads:?}");
}

#[test]
fn ask_and_discover_want_the_same_values() {
    let mut office = Office::of_claims(4, |[a, _, _, secret]| a != 0 && secret != 0);
    office.answer();
    let offers = office.base.run("discover top 1.").table;
    let asked = office.base.column("ask paid for claim top 10.", "object");
    assert_eq!(offers.row(&offers.rows[0]).texts("ask"), asked);
    let idle = office.base.column("?- a(?claim, v0).", "claim");
    assert!(asked.iter().filter(|claim| idle.contains(claim)).count() <= 1, "{asked:?}");
}

#[test]
fn a_known_candidate_eliminates_what_it_promises() {
    let mut tried = 0;
    for seed in 0..12 {
        let mut rng = Rng::with_seed(seed);
        let mut text = r#"task test(?x) "Test {?x}". solution passes(?x) "{?x} passes"."#.to_owned();
        for item in 0..8 {
            let (owner, size) = (rng.u8(..5), rng.u8(..9));
            text += &format!("item(x{item}). size(x{item}, {size}). owner(x{item}, o{owner}). person(o{owner}).");
            text += &format!("age(o{owner}, {}).", 20 + 7 * owner);
            (0..rng.u8(1..3)).for_each(|_| text += &format!("tag(x{item}, t{}).", rng.u8(..4)));
        }
        text += "teach test(x0) => passes(x0) because tag(x0, _).";
        for item in 1..8 {
            text += &format!("{} test(x{item}) => passes(x{item}).", if item < 4 { "accept" } else { "reject" });
        }
        let mut base = Base::with(&text);
        for (number, promised) in (1..).zip(base.column("discover kind known.", "eliminates")) {
            let eliminated = base.run(&format!("discover kind known. adopt {number}.")).table.rows.len();
            assert!(eliminated >= promised.parse().unwrap(), "seed {seed}, candidate {number}");
            base.run("undo.");
            tried += 1;
        }
    }
    assert!(tried > 10, "{tried}");
}
