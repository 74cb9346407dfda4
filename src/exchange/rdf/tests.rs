use std::collections::BTreeSet;

use super::{RdfFormat, write_rdf};
use crate::exchange::Imported;
use crate::exchange::testing::{facts, mutated, try_import};
use crate::model::{
    Budget, Datum, Declaration, Direction, ErrorKind, Fact, FactBatch, ImportOptions, Ontology, Origin, Quality,
    Result, Scenario, Value,
};

const PREFIXES: &str = "@prefix : <http://example.org/> . @prefix owl: <http://www.w3.org/2002/07/owl#> . \
    @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . @prefix xsd: <http://www.w3.org/2001/XMLSchema#> .\n";
const RDF: &str = "<rdf:RDF xmlns:rdf='http://www.w3.org/1999/02/22-rdf-syntax-ns#' xmlns='http://example.org/'>";
const FORMATS: [(&str, RdfFormat); 4] = [
    ("/a.ttl", RdfFormat::Turtle),
    ("/a.nt", RdfFormat::NTriples),
    ("/a.rdf", RdfFormat::RdfXml),
    ("/a.jsonld", RdfFormat::JsonLd),
];

fn read(path: &str, text: impl AsRef<[u8]>) -> Result<Imported> {
    try_import(path, text.as_ref(), &ImportOptions::default())
}

fn turtle(text: &str) -> Imported {
    read("/a.ttl", format!("{PREFIXES}{text}")).unwrap()
}

fn written(batches: &[FactBatch], ontology: &Ontology, format: RdfFormat) -> Result<String> {
    let mut out = Vec::new();
    write_rdf(batches, ontology, format, &mut out, &Budget::default())?;
    Ok(String::from_utf8(out).unwrap())
}

fn typed(facts: &[Fact]) -> Vec<FactBatch> {
    facts.iter().map(|fact| FactBatch::of(Scenario::SHARED, fact, Origin::TYPED)).collect()
}

fn exact_facts(batches: &[FactBatch]) -> BTreeSet<Fact> {
    let of =
        |batch: &FactBatch| Vec::from_iter(batch.rows().map(|(row, _)| Fact::new(batch.predicate.name, row.to_vec())));
    batches.iter().flat_map(of).collect()
}

#[test]
fn triples_become_facts_with_their_lines() {
    let imported = turtle(":ann a :Person .\n\n:ann :age 41 ;\n  :born \"1983-10-25\"^^xsd:date .");
    assert_eq!(facts(&imported), ["Person(ann)", "age(ann, 41)", "born(ann, 1983-10-25)"]);
    assert_eq!(Vec::from_iter(imported.batches.iter().map(|batch| batch.lines[0])), [2, 4, 5]);
}

#[test]
fn literals_keep_their_datatypes_and_spellings() {
    let imported = turtle(":a :p 1, 01, 1.0, 1e0, \"1\"^^xsd:int, 1e400, \"x\"@en, true, \"2020-02-30\"^^xsd:date .");
    assert_eq!(facts(&imported).iter().filter(|fact| *fact == "p(a, 1)").count(), 1);
    let out = written(&imported.batches, &Ontology::default(), RdfFormat::NTriples).unwrap();
    assert_eq!(out.lines().count(), 9, "{out}");
    for literal in ["\"01\"^^", "\"1.0\"^^", "\"1e0\"^^", "#int>", "\"1e400\"^^", "\"x\"@en", "#boolean>"] {
        assert!(out.contains(literal), "{literal} in {out}");
    }
}

#[test]
fn blank_nodes_belong_to_their_file() {
    let text = "_:x <http://example.org/p> [] .";
    let of = |path| exact_facts(&read(path, text).unwrap().batches);
    assert_eq!(of("/a.ttl"), of("/a.ttl"));
    assert!(of("/a.ttl").is_disjoint(&of("/b.ttl")));
}

/// A random graph with many alike blank nodes. Its links make trees, unless it is `tangled`.
fn blank_graph(rng: &mut fastrand::Rng, tangled: bool) -> Vec<String> {
    let (count, mut lines) = (rng.usize(2..14), BTreeSet::new());
    for node in 1..count {
        let parent = if rng.u8(..5) == 0 { ":root".to_owned() } else { format!("_:n{}", rng.usize(..node)) };
        lines.insert(format!("{parent} :p{} _:n{node} .", rng.u8(..5) / 4));
        lines.extend((rng.u8(..4) == 0).then(|| format!("_:n{node} :value {} .", rng.u8(..2))));
        lines.extend((tangled && rng.bool()).then(|| format!("_:n{node} :link _:n{} .", rng.usize(..count))));
    }
    lines.into_iter().collect()
}

#[test]
fn blank_nodes_keep_their_labels_in_any_order_and_company() {
    let mut rng = fastrand::Rng::with_seed(3);
    for round in 0..300 {
        let mut lines = blank_graph(&mut rng, round % 2 == 0);
        let first = exact_facts(&turtle(&lines.concat()).batches);
        assert_eq!(first.len(), lines.len(), "{lines:?}");
        lines.push(":other :p0 [ :value 0 ] .".to_owned());
        rng.shuffle(&mut lines);
        assert!(first.is_subset(&exact_facts(&turtle(&lines.concat()).batches)), "{lines:?}");
    }
}

#[test]
fn alike_blank_nodes_stay_apart() {
    let (list, twins) = ("0 ".repeat(5000), ", [ :q [] ]".repeat(5000));
    let imported = turtle(&format!(":a :p ({list}) {twins} . [] :p :a {twins} ."));
    let nodes = BTreeSet::from_iter(imported.batches.iter().flat_map(|batch| &batch.values));
    assert_eq!(nodes.into_iter().filter(|node| matches!(node.datum(), Datum::Blank(_))).count(), 25_001);
}

#[test]
fn the_label_of_a_changed_blank_node_passes_to_no_other() {
    let of = |text| exact_facts(&turtle(text).batches);
    assert!(of(":a :p [ :n 1 ], [ :n 1 ] .").is_disjoint(&of(":a :p [ :n 2 ], [ :n 1 ] .")));
    assert!(of(":a :p (1 1) .").is_disjoint(&of(":a :p (1 1 1) .")));
}

#[test]
fn truth_values_and_instants_are_read_and_come_back_as_written() {
    for (text, datatype, value) in [
        ("true", "boolean", "true"),
        ("0", "boolean", "false"),
        ("2020-01-01Z", "date", "2020-01-01"),
        ("2020-01-01-05:00", "date", "2020-01-01"),
        ("2020-01-01T23:30:00.123456789012-05:00", "dateTime", "2020-01-01T23:30:00.123456789-05:00"),
        ("2020-12-31T24:00:00", "dateTime", "2021-01-01T00:00:00Z"),
        ("2020-01-01T10:00:00Z", "dateTimeStamp", "2020-01-01T10:00:00Z"),
        ("2020+02:00", "gYear", "2020"),
        ("2020-01-01T25:00:00", "dateTime", "2020-01-01T25:00:00"),
    ] {
        let literal = format!("\"{text}\"^^<http://www.w3.org/2001/XMLSchema#{datatype}>");
        let imported = turtle(&format!(":a :p {literal}; a {literal} ."));
        assert!(facts(&imported).contains(&format!("p(a, {value})")), "{:?}", facts(&imported));
        let out = written(&imported.batches, &Ontology::default(), RdfFormat::NTriples).unwrap();
        assert_eq!(out.matches(&literal).count(), 2, "{out}");
    }
}

#[test]
fn any_fact_comes_back_from_any_format() {
    let name = Value::name;
    let texts = ["", " ", " padded ", "a\r\nb\tc", "<&\"'\\>", "]]>"].map(Value::text);
    let mut stated = vec![
        Fact::new(name("force"), [name("OECS Coalition")]),
        Fact::new(name("Größe"), [name("50% / #1"), Value::number("-0.25".parse().unwrap())]),
        Fact::new(name("shipped"), [name("USA"), name("007"), Value::date(jiff::civil::date(1983, 10, 25))]),
        Fact::new(name("square"), [Value::integer(3), Value::integer(9)]),
        Fact::new(name("prime"), [Value::integer(3)]),
        Fact::new(name("says"), [Value::iri("http://example.org/a"), Value::new(Datum::Tagged("ja", "de"))]),
        Fact::absence(name("is_minor_member_of"), name("USA")),
        Fact::absence(name("root"), Value::integer(-1)),
    ];
    stated.extend(texts.map(|text| Fact::new(name("says"), [name("ann"), text])));
    for (path, format) in FORMATS {
        let out = written(&typed(&stated), &Ontology::default(), format).unwrap();
        assert_eq!(exact_facts(&read(path, &out).unwrap().batches), stated.iter().cloned().collect(), "{out}");
    }
}

#[test]
fn typed_declarations_come_back() {
    let [a, b, f, g] = ["a", "b", "f", "g"].map(Value::name);
    let mut declarations = vec![
        Declaration::Concept(a),
        Declaration::OpenConcept(a),
        Declaration::Subconcept { concept: a, parent: b },
        Declaration::Subfeature { feature: f, parent: g },
        Declaration::Inverse { feature: f, of: g },
    ];
    let qualities = [Quality::Single, Quality::Open, Quality::Symmetric, Quality::Transitive];
    declarations.extend(qualities.map(|quality| Declaration::Quality { feature: f, quality }));
    let mut ontology = Ontology::default();
    declarations.iter().for_each(|declaration| ontology.apply(Direction::Add, declaration, Origin::TYPED));
    let back = read("/a.ttl", written(&[], &ontology, RdfFormat::Turtle).unwrap()).unwrap().declarations;
    for declaration in &declarations {
        assert!(back.iter().any(|(other, _)| other == declaration), "{declaration:?}");
    }
}

#[test]
fn what_xml_cannot_express_is_refused() {
    let ann = Value::name("ann");
    for fact in [
        Fact::new(Value::name("2024"), [ann, ann]),
        Fact::new(Value::name("2024"), [ann]),
        Fact::new(Value::name("says"), [ann, Value::text("\u{1}")]),
    ] {
        let error = written(&typed(&[fact]), &Ontology::default(), RdfFormat::RdfXml).unwrap_err();
        assert!(error.message().contains("export as .ttl"), "{error}");
    }
}

#[test]
fn only_the_users_classes_are_concepts() {
    let imported = turtle(
        ":a a owl:Thing, owl:NamedIndividual, :Cat, [ owl:onProperty :eats; owl:someValuesFrom :Fish ] . :Cat a owl:Class .",
    );
    let mut ontology = Ontology::default();
    let relations = imported.batches.iter().map(|batch| Declaration::Relation(batch.predicate));
    for declaration in relations.chain(imported.declarations.iter().map(|(declaration, _)| declaration.clone())) {
        ontology.apply(Direction::Add, &declaration, Origin::TYPED);
    }
    let concepts = ontology.predicates().into_iter().filter(|predicate| ontology.is_concept(predicate.name));
    assert_eq!(Vec::from_iter(concepts.map(|predicate| predicate.name.to_string())), ["Cat", "Fish"]);
}

#[test]
fn the_report_names_what_is_not_reasoned_with() {
    let imported = turtle(
        ":Cat rdfs:subClassOf :Pet .\n:Cat owl:disjointWith :Dog .\n\
         :Stray rdfs:subClassOf [ owl:intersectionOf (:Cat [ owl:complementOf :Owned ]) ] .",
    );
    let rows =
        imported.report.rows[3..].iter().map(|row| Vec::from_iter(row.iter().map(ToString::to_string)).join("|"));
    assert_eq!(
        Vec::from_iter(rows),
        [
            "rdfs:subClassOf|1|full||2",
            "rdfs:subClassOf with owl:complementOf|1|partial|Stray|4",
            "owl:disjointWith|1|none|Cat|3"
        ]
    );
}

#[test]
fn errors_give_their_place() {
    let error = read("/a.ttl", "<a> <b> <c> .\n<a> oops <c> .").unwrap_err();
    assert!(error.to_string().starts_with("/a.ttl:2:5: not valid RDF"), "{error}");
    let error = read("/a.rdf", format!("{RDF}\n<Cat>\n<no:eats/></Cat></rdf:RDF>")).unwrap_err();
    assert!(error.to_string().starts_with("/a.rdf:3: not valid RDF"), "{error}");
    assert!(read("/a.rdf", format!("{RDF}<Cat/>")).unwrap_err().message().contains("cut short"));
    let error = read("/a.jsonld", r#"{"@context": "context.jsonld", "@id": "a"}"#).unwrap_err();
    assert!(error.message().contains("fetch nothing"), "{error}");
}

#[test]
fn xml_is_read_in_the_encoding_that_it_declares() {
    let text = format!(
        "<?xml version='1.0' encoding='ISO-8859-1'?>{RDF}<Cat rdf:about='tom'><name>Zo\0</name></Cat></rdf:RDF>"
    );
    let bytes: Vec<u8> = text.bytes().map(|byte| if byte == 0 { 0xEB } else { byte }).collect();
    assert_eq!(facts(&read("/a.rdf", bytes).unwrap()), ["Cat(tom)", "name(tom, Zoë)"]);
}

#[test]
fn input_past_the_limits_is_refused() {
    let doubling: String = (1..40).map(|n| format!("<!ENTITY e{n} \"&e{0};&e{0};\">", n - 1)).collect();
    let with_entities =
        |entities: &str, text: &str| format!("<!DOCTYPE r [{entities}]>{RDF}<Cat><name>{text}</name></Cat></rdf:RDF>");
    assert!(read("/a.rdf", with_entities("<!ENTITY e \"tom\">", "&e;")).is_ok());
    let nested = format!("{}:A{}", "[ owl:onProperty :p; owl:someValuesFrom ".repeat(100), "]".repeat(100));
    let shared: String = (1..40)
        .map(|n| format!("_:n{n} owl:intersectionOf (_:n{0} [ owl:onProperty :p; owl:allValuesFrom _:n{0} ]) .", n - 1))
        .collect();
    for (path, text) in [
        ("/a.rdf", with_entities(&format!("<!ENTITY e0 \"ha\">{doubling}"), "&e39;")),
        ("/a.rdf", with_entities(&format!("<!ENTITY e \"{}\">", "a".repeat(4000)), &"&e;".repeat(5000))),
        ("/a.rdf", format!("{RDF}{}", "<Cat><eats>".repeat(2000))),
        ("/a.jsonld", "[".repeat(1000)),
        ("/a.ttl", format!("{PREFIXES}:B rdfs:subClassOf {nested} .")),
        ("/a.ttl", format!("{PREFIXES}{shared} :B rdfs:subClassOf _:n25 .")),
        ("/a.ttl", format!("@prefix : <http://example.org/{}> . :a :b :c{} .", "a".repeat(9000), ", :c".repeat(900))),
    ] {
        assert_eq!(read(path, &text).unwrap_err().kind(), ErrorKind::Limit, "{}", &text[..200]);
    }
}

#[test]
fn damaged_files_are_refused_or_survive_a_round_trip() {
    let sample = turtle(
        ":A owl:equivalentClass [ owl:intersectionOf (:B [ owl:onProperty [ owl:inverseOf :p ]; owl:someValuesFrom _:c ]) ] .
         _:c owl:unionOf (:A _:c [ owl:oneOf (:a 1) ]) . :p owl:propertyChainAxiom (:p :q); rdfs:range _:c . :a :p 1.50, \"é\"@fr .",
    );
    let mut rng = fastrand::Rng::with_seed(7);
    let mut accepted = 0;
    for (path, format) in FORMATS {
        let clean = written(&sample.batches, &Ontology::default(), format).unwrap();
        for _ in 0..60 {
            let Ok(imported) = read(path, mutated(clean.as_bytes(), &mut rng)) else { continue };
            let again = read("/a.nt", written(&imported.batches, &Ontology::default(), RdfFormat::NTriples).unwrap());
            assert_eq!(facts(&again.unwrap()).len(), facts(&imported).len());
            accepted += 1;
        }
    }
    assert!(accepted > 10, "{accepted}");
}
