//! What imported RDF and OWL mean, and what an export holds.

use crate::support::{Base, Folder};

fn import(folder: &Folder, name: &str, turtle: &str) -> String {
    let prefixes = "@prefix : <http://example.org/> . @prefix owl: <http://www.w3.org/2002/07/owl#> . \
                    @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .";
    format!("import {}. ", folder.write(name, &format!("{prefixes}\n{turtle}")))
}

fn on(property: &str, restriction: &str, filler: &str) -> String {
    format!("[ owl:onProperty {property}; owl:{restriction} {filler} ]")
}

fn some(property: &str, filler: &str) -> String {
    on(property, "someValuesFrom", filler)
}

#[test]
fn axioms_mean_what_they_say_whichever_file_comes_first() {
    let inverse = "[ owl:inverseOf :p ]";
    let cases: Vec<(String, &str, &str)> = vec![
        (":A rdfs:subClassOf :B . :G owl:equivalentClass :B .".into(), ":a a :A . :b a :G .", "a b"),
        (":q rdfs:domain :G . :p rdfs:subPropertyOf :q; rdfs:range :G .".into(), ":a :p :b . :c :q :d .", "a b c"),
        (":q owl:inverseOf :p; owl:equivalentProperty :r . :r rdfs:domain :G .".into(), ":a :p :b .", "b"),
        (format!("{inverse} rdfs:subPropertyOf :q . :q rdfs:domain :G ."), ":a :p :b .", "b"),
        (":p a owl:SymmetricProperty; rdfs:domain :G .".into(), ":a :p :b .", "a b"),
        (
            format!(":p a owl:TransitiveProperty . :G owl:equivalentClass {} .", on(":p", "hasValue", ":c")),
            ":a :p :b . :b a :G .",
            "a b",
        ),
        (":r owl:propertyChainAxiom (:p :q); rdfs:range :G .".into(), ":a :p :b . :b :q :c . :d :q :e .", "c"),
        (
            ":G owl:intersectionOf (:A [ owl:unionOf (:B [ owl:oneOf (:c) ]) ]) .".into(),
            ":a a :A . :b a :A, :B . :c a :A .",
            "b c",
        ),
        (
            format!(":A rdfs:subClassOf {} .", on(":p", "allValuesFrom", &on(":q", "allValuesFrom", ":G"))),
            ":a a :A; :p :b . :b :q :c . :a :q :d .",
            "c",
        ),
        (
            format!("{} rdfs:subClassOf :G .", some(inverse, &some(":q", "owl:Thing"))),
            ":a :p :b; :q 1 . :c :p :d .",
            "b",
        ),
        (
            format!("{} rdfs:subClassOf :G .", on(":p", "hasValue", "true")),
            ":a :p true . :b :p '1'^^<http://www.w3.org/2001/XMLSchema#boolean> . :c :p false, 1 .",
            "a b",
        ),
        (format!("{} rdfs:subClassOf :G .", on(":p", "hasSelf", "true")), ":a :p :a, :b .", "a"),
        (format!(":a a {} .", on(":p", "allValuesFrom", ":G")), ":a :p :b . :c :p :d .", "b"),
        // Values that exist but are not named.
        (format!(":A rdfs:subClassOf [ owl:intersectionOf (:G {}) ] .", some(":p", ":G")), ":a a :A .", "a"),
        (format!(":A rdfs:subClassOf {} . :p rdfs:domain :G .", on(":p", "cardinality", "2")), ":a a :A .", "a"),
        (
            format!(
                ":A rdfs:subClassOf {} . :p rdfs:subPropertyOf :q; rdfs:range :D . :B rdfs:subClassOf :C . :G owl:equivalentClass {} .",
                some(":p", ":B"),
                some(":q", "[ owl:intersectionOf (:C :D) ]")
            ),
            ":a a :A . :b :q [ a :C, :D ] . :c :q [ a :C ] .",
            "a b",
        ),
        (
            format!(
                ":A rdfs:subClassOf {} . :B rdfs:subClassOf {} . {} rdfs:subClassOf :G .",
                some(":p", ":B"),
                some(":q", ":B"),
                some(":p", &some(":q", &some(":q", ":B")))
            ),
            ":a a :A . :b a :B .",
            "a",
        ),
        (
            format!(
                ":p a owl:TransitiveProperty . :A rdfs:subClassOf {} . :B rdfs:subClassOf {} . {1} rdfs:subClassOf :G .",
                some(":p", ":B"),
                some(":p", ":C")
            ),
            ":a a :A . :b :p :a .",
            "a b",
        ),
    ];
    let folder = Folder::new();
    for (axioms, data, members) in cases {
        let imports = [import(&folder, "axioms.ttl", &axioms), import(&folder, "data.ttl", data)];
        for order in [[0, 1], [1, 0]] {
            let mut base = Base::with(&order.map(|which| imports[which].as_str()).concat());
            assert_eq!(base.column("?- G(?x).", "x").join(" "), members, "{axioms}");
        }
    }
}

/// A world of four things, four classes and two properties. A set of things is a mask of bits.
struct World {
    classes: [u8; 4],
    values: [[u8; 4]; 2],
}

impl World {
    fn things(test: impl Fn(usize) -> bool) -> u8 {
        (0..4).filter(|&thing| test(thing)).map(|thing| 1 << thing).sum()
    }

    /// A random property, with each thing's values.
    fn role(&self, rng: &mut fastrand::Rng) -> (String, [u8; 4]) {
        let which = rng.usize(..2);
        let values = self.values[which];
        match rng.u8(..4) {
            0 => (
                format!("[ owl:inverseOf :p{which} ]"),
                [0, 1, 2, 3].map(|to| World::things(|from| values[from] >> to & 1 == 1)),
            ),
            _ => (format!(":p{which}"), values),
        }
    }

    /// A random class expression, with its members.
    fn class(&self, depth: usize, rng: &mut fastrand::Rng) -> (String, u8) {
        let which = rng.usize(..4);
        if depth == 0 || rng.u8(..3) == 0 {
            return (format!(":C{which}"), self.classes[which]);
        }
        let ((a, in_a), (b, in_b), (role, values)) =
            (self.class(depth - 1, rng), self.class(depth - 1, rng), self.role(rng));
        match rng.u8(..9) {
            0 => (format!("[ owl:intersectionOf ({a} {b}) ]"), in_a & in_b),
            1 => (format!("[ owl:unionOf ({a} {b}) ]"), in_a | in_b),
            2 => (format!("[ owl:complementOf {a} ]"), !in_a & 15),
            3 => (on(&role, "allValuesFrom", &a), World::things(|x| values[x] & !in_a == 0)),
            4 => (on(&role, "hasValue", &format!(":t{which}")), World::things(|x| values[x] >> which & 1 == 1)),
            5 => (
                on(&role, "minCardinality", &which.to_string()),
                World::things(|x| values[x].count_ones() as usize >= which),
            ),
            _ => (some(&role, &a), World::things(|x| values[x] & in_a != 0)),
        }
    }
}

#[test]
fn all_that_follows_from_true_axioms_is_true() {
    let (folder, mut rng, mut inferred) = (Folder::new(), fastrand::Rng::with_seed(11), 0);
    for _ in 0..25 {
        let world = World {
            classes: [(); 4].map(|()| rng.u8(..16)),
            values: [(); 2].map(|()| [(); 4].map(|()| rng.u8(..16) & rng.u8(..16))),
        };
        let mut turtle = String::from(":p0 a owl:ObjectProperty . :p1 a owl:ObjectProperty .\n");
        for _ in 0..50 {
            let ((sub, in_sub), (sup, in_sup)) = (world.class(2, &mut rng), world.class(2, &mut rng));
            if in_sub & !in_sup == 0 {
                turtle += &format!(
                    "{sub} {} {sup} .\n",
                    if in_sub == in_sup { "owl:equivalentClass" } else { "rdfs:subClassOf" }
                );
            }
        }
        let mut truths = Vec::new();
        for (thing, other) in (0..4).flat_map(|thing| (0..4).map(move |other| (thing, other))) {
            truths.extend((world.classes[other] >> thing & 1 == 1).then(|| format!(":t{thing} a :C{other} .")));
            let holding = (0..2).filter(|&property| world.values[property][thing] >> other & 1 == 1);
            truths.extend(holding.map(|property| format!(":t{thing} :p{property} :t{other} .")));
            turtle += &format!(":C{other} a owl:Class .\n");
        }
        let stated: String = truths.iter().filter(|_| rng.bool()).cloned().collect();
        let mut base = Base::with(&import(&folder, "world.ttl", &format!("{turtle}{stated}")));
        let mut answers = Vec::new();
        for class in 0..4 {
            answers
                .extend(base.column(&format!("?- C{class}(?x)."), "x").iter().map(|x| format!(":{x} a :C{class} .")));
        }
        for property in 0..2 {
            let rows = base.run(&format!("?- p{property}(?x, ?y).")).table.rows;
            answers.extend(rows.iter().map(|row| format!(":{} :p{property} :{} .", row[0], row[1])));
        }
        for answer in answers {
            assert!(truths.contains(&answer), "{answer} from\n{turtle}{stated}");
            inferred += usize::from(!stated.contains(&answer));
        }
    }
    assert!(inferred > 25, "{inferred}");
}

#[test]
fn an_edited_ontology_replaces_its_axioms() {
    let folder = Folder::new();
    let mut base = Base::with(&import(&folder, "a.ttl", ":A rdfs:subClassOf :B . :a a :A . :b a :B ."));
    base.run(&import(&folder, "a.ttl", ":a a :A . :b a :B ."));
    assert_eq!(base.column("?- B(?x).", "x"), ["b"]);
}

#[test]
fn blank_nodes_stay_apart_and_can_be_typed() {
    let folder = Folder::new();
    let mut base = Base::with(
        &[("a.ttl", "_:x :n 1 ."), ("b.ttl", "_:x :n 2 .")].map(|(name, text)| import(&folder, name, text)).concat(),
    );
    let node = base.column("?- n(?x, 2).", "x").remove(0);
    assert_eq!(base.column(&format!("?- n({node}, ?n)."), "n"), ["2"]);
}

#[test]
fn a_typed_fact_stays_with_its_blank_node() {
    let folder = Folder::new();
    let mut base = Base::with(&import(&folder, "a.ttl", ":ann :loan [ :amount 100 ] . :bo :loan [ :amount 900 ] ."));
    let node = base.column("?- loan(ann, ?x).", "x").remove(0);
    base.run(&format!("defaulted({node})."));
    base.run(&import(&folder, "a.ttl", ":cy :loan [] . :bo :loan [ :amount 900 ] . :ann :loan [ :amount 100 ] ."));
    assert_eq!(base.column("?- loan(?who, ?x), defaulted(?x).", "who"), ["ann"]);
}

#[test]
fn opinions_find_rules_tags_and_solutions_that_are_named_like_iris() {
    let folder = Folder::new();
    let graph = import(&folder, "a.ttl", ":acme :status :approved; :about :risk, :R1, :R2, :refused, :sure, :t .");
    let rules = "task t(?x). solution refused(?x). solution approved(?x).
                 rule t(?x) => refused(?x) when status(?x, _). rule t(?x) => approved(?x) tagged risk when status(?x, _).";
    let preferring = |condition: &str| format!("prefer ?a before ?b weight 0.9 when step(?b), {condition}.");
    for opinion in [
        "prefer R2 before R1 weight 0.9.".to_owned(),
        "good(R2). prefer ?a before R1 weight 0.9 when good(?a).".to_owned(),
        preferring("step_result(?a, approved), step_task(?a, t), step_confidence(?a, sure)"),
        preferring("step_tag(?a, risk)"),
        preferring("step_rule(?a, R2)"),
        preferring("step_result(?a, ?r), ?r != refused"),
        preferring("step_result(?a, ?r), status(acme, ?r)"),
        format!("wary(?s) :- step_tag(?s, risk). {}", preferring("wary(?a)")),
    ] {
        let mut orders = vec![[graph.as_str(), rules, &opinion]];
        orders.extend((!opinion.contains("acme")).then_some([&opinion, &graph, rules]));
        for order in orders {
            let mut base = Base::with(&order.join("\n"));
            assert_eq!(base.column("solve first t(acme).", "rule"), ["R2"], "{opinion}");
        }
    }
}

#[test]
fn a_files_prefix_never_rebinds_one() {
    let folder = Folder::new();
    let text = "@prefix ex: <http://example.org/theirs/> . @prefix new: <http://example.org/new/> . ex:a new:n 1 .";
    let mut base = Base::with(&format!("prefix ex: <http://example.org/ours/>. {}", import(&folder, "a.ttl", text)));
    assert_eq!(base.column("?- new:n(<http://example.org/theirs/a>, ?n).", "n"), ["1"]);
    assert!(base.column("?- new:n(ex:a, ?n).", "n").is_empty());
}

#[test]
fn an_export_holds_what_is_stated_in_the_scenario() {
    let folder = Folder::new();
    let mut base = Base::with(
        "concept state < force. feature ally: force -> force. state(USA). no ally(USA). big(?x) :- state(?x).
         scenario later. state(Cuba). scenario then. shipped(USA, 'St. George', 1983-10-25).",
    );
    for name in ["a.ttl", "a.nt", "a.rdf", "a.jsonld"] {
        let path = folder.path(name);
        assert!(base.run(&format!("export {path}.")).notes[1].starts_with("The facts of later are not in it"));
        let mut other = Base::with(&format!("import {path}."));
        assert_eq!(other.column("?- force(?x), no ally(?x), shipped(?x, 'St. George', 1983-10-25).", "x"), ["USA"]);
        assert!(!folder.read(name).contains("Cuba") && !folder.read(name).contains("big"));
    }
}

#[test]
fn a_typed_truth_value_is_exported_as_a_boolean() {
    let folder = Folder::new();
    Base::with("banned(ann, true).").run(&format!("export {}.", folder.path("all.nt")));
    assert!(folder.read("all.nt").contains(r#""true"^^<http://www.w3.org/2001/XMLSchema#boolean>"#));
}

#[test]
fn names_that_are_the_same_answer_as_one_name_would() {
    let rules = "reach(?x, ?y) :- p(?x, ?y). reach(?x, ?z) :- p(?x, ?y), reach(?y, ?z). fixed(?x, <n0>) :- C(?x). \
                 one(?x) :- ?x = <n1>.";
    let questions = [
        "C(X), not reach(X, Y)",
        "p(X, ?z), p(Y, ?w), ?z != ?w",
        "X = Y",
        "not fixed(X, Y)",
        "one(?z), p(?z, X), not one(Y)",
        "count { ?z : reach(X, ?z) } > count { ?z : p(?z, Y) }",
    ];
    let (folder, mut rng, mut joined) = (Folder::new(), fastrand::Rng::with_seed(5), 0);
    for _ in 0..6 {
        let mut pairs = |count| Vec::from_iter((0..count).map(|_| [rng.usize(..6), rng.usize(..6)]));
        let (links, edges, asked) = (pairs(3), pairs(6), pairs(6));
        let mut merged = [0, 1, 2, 3, 4, 5];
        for link in &links {
            let [from, to] = link.map(|name| merged[name]);
            merged = merged.map(|name| if name == from { to } else { name });
            joined += usize::from(from != to);
        }
        let spelled = |text: &str, names: [usize; 6]| {
            let spell =
                |text: String, nth| text.replace(&format!("<n{nth}>"), &format!("<http://a.org/n{}>", names[nth]));
            (0..6).fold(text.to_owned(), spell)
        };
        let facts = String::from_iter(edges.iter().map(|[from, to]| format!("<n{from}> :p <n{to}> . ")));
        let same = String::from_iter(links.iter().map(|[from, to]| format!("<n{from}> owl:sameAs <n{to}> . ")));
        let mut bases = [([0, 1, 2, 3, 4, 5], same), (merged, String::new())].map(|(names, same)| {
            let turtle = spelled(&format!("<n2> a :C . <n3> a :C . {facts}{same}"), names);
            (Base::with(&(import(&folder, "a.ttl", &turtle) + &spelled(rules, names))), names)
        });
        for (question, [x, y]) in questions.iter().flat_map(|question| asked.iter().map(move |it| (question, it))) {
            let query = format!("?- {}.", question.replace('X', &format!("<n{x}>")).replace('Y', &format!("<n{y}>")));
            let [same, merged] =
                bases.each_mut().map(|(base, names)| base.run(&spelled(&query, *names)).table.rows.len());
            assert_eq!(same, merged, "{query} with {links:?} and {facts}");
        }
    }
    assert!(joined > 8, "{joined}");
}
