//! Learning against naive oracles, and the paper's story.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;

use crate::support::Base;

const TASK: &str = r#"task test(?x) "Test {?x}". solution passes(?x) "{?x} passes"."#;

fn step(item: usize) -> String {
    format!("test(x{item}) => passes(x{item})")
}

fn confidence(base: &mut Base, item: usize) -> Option<String> {
    base.column(&format!("solve test(x{item})."), "confidence").pop()
}

/// Items in a hierarchy where a concept may have two parents, each with a size.
struct World {
    statements: String,
    concepts: Vec<BTreeSet<usize>>,
    sizes: Vec<i32>,
}

impl World {
    fn new(rng: &mut Rng, items: usize) -> World {
        let mut statements = format!("{TASK} concept c0.");
        let mut above = vec![BTreeSet::from([0])];
        for concept in 1..8 {
            let parents = [rng.usize(..concept), rng.usize(..concept)];
            statements += &format!("concept c{concept} < c{}, c{}.", parents[0], parents[1]);
            above.push(parents.iter().flat_map(|&parent| above[parent].clone()).chain([concept]).collect());
        }
        let (mut concepts, mut sizes) = (Vec::new(), Vec::new());
        for item in 0..items {
            let (concept, size) = (rng.usize(..8), rng.i32(0..6));
            statements += &format!("c{concept}(x{item}). size(x{item}, {size}).");
            concepts.push(above[concept].clone());
            sizes.push(size);
        }
        World { statements, concepts, sizes }
    }

    /// Whether the least condition that covers all of `examples` covers `item`.
    fn covers(&self, examples: &[usize], item: usize) -> bool {
        let shared = |concept: &usize| examples.iter().all(|&example| self.concepts[example].contains(concept));
        let sizes = || examples.iter().map(|&example| self.sizes[example]);
        (0..8).filter(shared).all(|concept| self.concepts[item].contains(&concept))
            && (sizes().min().unwrap()..=sizes().max().unwrap()).contains(&self.sizes[item])
    }
}

#[test]
fn a_step_is_plausible_exactly_when_the_lower_bound_could_grow_to_it() {
    for seed in 0..25 {
        let mut rng = Rng::with_seed(seed);
        let world = World::new(&mut rng, 20);
        let mut verdicts: Vec<(usize, bool)> = (1..7).map(|item| (item, rng.u8(..3) == 0)).collect();
        let accepted: Vec<usize> =
            verdicts.iter().filter(|verdict| verdict.1).map(|verdict| verdict.0).chain([0]).collect();
        let rejected = verdicts.iter().filter(|verdict| !verdict.1).map(|verdict| verdict.0);
        let (exceptions, excluded): (Vec<usize>, Vec<usize>) =
            rejected.partition(|&item| world.covers(&accepted, item));

        let mut shown = BTreeSet::new();
        for _ in 0..2 {
            rng.shuffle(&mut verdicts);
            let mut base = Base::with(&world.statements);
            base.run(&format!("teach {} because size(x0, {}).", step(0), world.sizes[0]));
            for &(item, right) in &verdicts {
                base.run(&format!("{} {}.", if right { "accept" } else { "reject" }, step(item)));
            }
            assert_eq!(
                base.column("exceptions.", "step"),
                exceptions.iter().map(|&item| step(item)).collect::<Vec<_>>()
            );
            for item in 0..20 {
                let grown = [&accepted[..], &[item]].concat();
                let expected = match item {
                    0..7 => accepted.contains(&item).then_some("judged"),
                    _ if world.covers(&accepted, item) => Some("sure"),
                    _ => excluded.iter().all(|&other| !world.covers(&grown, other)).then_some("plausible"),
                };
                assert_eq!(confidence(&mut base, item).as_deref(), expected, "seed {seed}, x{item}");
            }
            shown.insert(base.column("show R1.", "text"));
        }
        assert_eq!(shown.len(), 1, "seed {seed}: the order of the verdicts moved the bounds");
    }
}

/// Items have two colours each, so that a step has several bindings.
#[test]
fn every_judged_step_is_answered_as_it_was_judged() {
    let mut eliminated = 0;
    for seed in 0..20 {
        let mut rng = Rng::with_seed(seed);
        let world = World::new(&mut rng, 10);
        let mut base = Base::with(&world.statements);
        let colours: Vec<[u8; 2]> = (0..10).map(|_| [rng.u8(..4), rng.u8(..4)]).collect();
        for (item, [a, b]) in colours.iter().enumerate() {
            base.run(&format!("colour(x{item}, k{a}). colour(x{item}, k{b}). grade(x{item}, g{}).", rng.u8(..3)));
        }
        base.run(&format!("teach {} because colour(x0, k{}).", step(0), colours[0][0]));
        let mut verdicts = BTreeMap::from([(0, true)]);
        for turn in 0..14 {
            let item = rng.usize(..10);
            let (statement, verdict) = match rng.u8(..8) {
                0 | 1 => (format!("accept {}.", step(item)), Some(true)),
                2 | 3 => (format!("reject {}.", step(item)), Some(false)),
                4 => (format!("reject {} because size(x{item}, {}).", step(item), world.sizes[item]), Some(false)),
                5 => (format!("teach {} because grade(x{item}, ?g).", step(item)), Some(true)),
                6 => ("discover kind known. adopt 1.".to_owned(), None),
                _ => {
                    let answer = |(item, right): (&usize, &bool)| {
                        format!("f{turn}(x{item}, {})", if *right { "yes" } else { "no" })
                    };
                    let answers: Vec<String> = verdicts.iter().filter(|_| rng.u8(..4) > 0).map(answer).collect();
                    (format!("adopt with {}.", answers.join(", ")), None)
                }
            };
            // A reason that does not separate, or a candidate that is not there, is refused whole.
            if base.0.run(&statement).is_ok() {
                verdicts.extend(verdict.map(|verdict| (item, verdict)));
            }
            assert_eq!(base.column("cases stale.", "step"), [""; 0], "seed {seed} after {statement}");
            for (&item, &right) in &verdicts {
                assert_eq!(
                    confidence(&mut base, item).as_deref(),
                    right.then_some("judged"),
                    "seed {seed} after {statement}"
                );
            }
        }
        eliminated += base.run("audit.").table.rows.len();

        // A rejected step that is no exception is kept out by the conditions alone: its twin is not proposed.
        let exceptions = base.column("exceptions.", "step");
        for (&item, _) in verdicts.iter().filter(|&(&item, &right)| !right && !exceptions.contains(&step(item))) {
            for fact in base.column(&format!("show x{item}."), "text").iter().filter(|line| line.ends_with(')')) {
                base.run(&format!("{}.", fact.replace(&format!("x{item}"), &format!("x{}", item + 100))));
            }
            for concept in &world.concepts[item] {
                base.run(&format!("c{concept}(x{}).", item + 100));
            }
            let twin = confidence(&mut base, item + 100);
            assert!(
                twin.as_deref().is_none_or(|said| said == "unknown"),
                "seed {seed}: the twin of x{item} is {twin:?}"
            );
        }
    }
    assert!(eliminated > 10, "only {eliminated} exceptions were eliminated, so adoption was hardly tested");
}

#[test]
fn the_grenada_story_goes_as_in_the_paper() {
    let mut base = Base::with("");
    let replies = base.0.run_file(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/grenada.kb")).unwrap();
    let offers = replies.iter().find(|reply| reply.table.columns.iter().any(|column| column == "eliminates")).unwrap();
    let offered: Vec<String> = offers.table.column("feature").map(ToString::to_string).collect();
    for feature in ["has_as_economy", "has_as_military_contribution", "has_as_strategic_raw_material", ""] {
        assert!(offered.iter().any(|offer| offer == feature), "{feature:?} is not among {offered:?}");
    }
    assert_eq!(
        base.column("audit is_minor_member_of.", "step"),
        [
            "test_will(will_of_the_people_of_USA) => excluded(will_of_the_people_of_USA)",
            "test_military(military_of_USA) => excluded(military_of_USA)"
        ]
    );
    assert_eq!(
        base.column("show is_minor_member_of.", "text")[1],
        "So far, whatever has is_minor_member_of is a single_state_force, but any object may turn out to have it."
    );
    assert_eq!(base.column("exceptions.", "step"), [""; 0]);

    // Grenada is in no coalition, so its step fails on known facts, and is not unknown.
    base.run("scenario grenada_1983. people(p). will(w). has_as_people(Grenada, p). has_as_will(p, w).");
    assert_eq!(base.column("solve test_will(w).", "confidence"), [""; 0]);
}

#[test]
fn one_object_may_differ_between_the_scenarios_of_two_cases() {
    let mut base = Base::with(TASK);
    base.run("state(usa). bloc(west). member(west, usa). scenario early. teach test(usa) => passes(usa) because member(west, usa).");
    base.run("scenario late. reject test(usa) => passes(usa). adopt with no junior_in(usa).");
    base.run("scenario early. adopt with junior_in(usa, west).");
    assert_eq!(base.column("exceptions.", "step"), [""; 0]);
    assert_eq!(base.column("solve test(usa).", "confidence"), ["judged"]);
    assert_eq!(base.column("scenario late. solve test(usa).", "confidence"), [""; 0]);
    assert_eq!(base.column("scenario other. solve test(usa).", "needs"), ["junior_in(usa)"]);
}

#[test]
fn a_known_candidate_eliminates_what_it_promises() {
    let mut adopted = 0;
    for seed in 0..30 {
        let mut rng = Rng::with_seed(seed);
        let mut base = Base::with(&World::new(&mut rng, 9).statements);
        for item in 0..9 {
            base.run(&format!("grade(x{item}, g{}). colour(x{item}, k{}).", rng.u8(..3), rng.u8(..2)));
        }
        base.run(&format!("teach {} because nothing.", step(0)));
        (1..9).for_each(|item| drop(base.run(&format!("{} {}.", ["accept", "reject"][rng.usize(..2)], step(item)))));
        let discover = "discover top 20 kind known.";
        for (promised, number) in base.column(discover, "eliminates").into_iter().zip(1..) {
            let reason = &base.column(discover, "reason")[number - 1];
            let eliminated = base.run(&format!("adopt {number}.")).table.rows.len();
            assert!(eliminated >= promised.parse().unwrap(), "seed {seed}: {eliminated} of {promised}, for {reason}");
            base.run("undo.");
            adopted += 1;
        }
    }
    assert!(adopted > 30, "{adopted}");
}

#[test]
fn two_features_that_block_only_together_are_adopted_together() {
    let mut base = Base::with(&format!("{TASK} item(x0). item(x1). item(x2). item(x3)."));
    base.run(&format!("teach {} because nothing. accept {}. reject {}.", step(0), step(1), step(2)));
    base.run("adopt with wet(x0, yes), live(x0, no), wet(x1, no), live(x1, yes), wet(x2, yes), live(x2, yes).");
    assert_eq!(base.column("exceptions.", "step"), [""; 0]);
    base.run("wet(x3, yes). live(x3, yes).");
    assert_eq!(confidence(&mut base, 3), None);
}

#[test]
fn dates_get_intervals() {
    let mut base = Base::with(&format!("{TASK} filed(x0, 2024-03-01). filed(x1, 2024-06-01). filed(x2, 2024-09-01)."));
    base.run("filed(x3, 2024-04-15). filed(x4, 2024-08-31). filed(x5, 2024-09-02).");
    base.run(&format!("teach {} because filed(x0, 2024-03-01). accept {}. reject {}.", step(0), step(1), step(2)));
    let said: Vec<_> = (3..6).map(|item| confidence(&mut base, item)).collect();
    assert_eq!(said, [Some("sure".to_owned()), Some("plausible".to_owned()), None]);
    assert!(base.refusal(&format!("teach {} because filed(x3, 2024-04-16).", step(3))).contains("not a known fact"));
}
