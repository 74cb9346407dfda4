//! The table as a file of DMN 1.3, the version that most engines and modellers read.

use std::collections::{BTreeMap, BTreeSet};
use std::io;

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use super::TableCompilation;
use super::columns::{Argument, Column};
use super::feel::{FeelWriter, is_printable, is_truth, spelling};
use super::guards::guarded;
use super::rows::Tabulated;
use crate::exchange::decision_tables::words::{FUNCTIONS, GUARD_ID, KEYWORDS, identifier};
use crate::model::{Kind, Kinds, Result, Value, error};

const NAMESPACES: [(&str, &str); 5] = [
    ("xmlns", "https://www.omg.org/spec/DMN/20191111/MODEL/"),
    ("xmlns:dmndi", "https://www.omg.org/spec/DMN/20191111/DMNDI/"),
    ("xmlns:dc", "http://www.omg.org/spec/DMN/20180521/DC/"),
    ("xmlns:di", "http://www.omg.org/spec/DMN/20180521/DI/"),
    ("xmlns:prentice", "urn:prentice"),
];

/// Words that start a type or a literal of FEEL.
const RESERVED: [&str; 3] = ["time", "duration", "of"];

struct Node {
    name: &'static str,
    attributes: Vec<(&'static str, String)>,
    children: Vec<Node>,
    text: Option<String>,
}

struct DmnWriter<'w> {
    table: &'w Tabulated,
    feel: FeelWriter<'w>,
    outcome: Value,
    /// The decision's name.
    name: String,
}

pub fn write(table: &Tabulated, job: &TableCompilation) -> Result<Vec<u8>> {
    let mut taken =
        BTreeSet::from_iter(FUNCTIONS.map(|it| it.0).into_iter().chain(KEYWORDS).chain(RESERVED).map(String::from));
    let mut name_for = |name: Value| {
        let word = identifier(&spelling(name), |word| taken.contains(word));
        taken.insert(word.clone());
        word
    };
    let name = name_for(job.outcome);
    let names = table.columns.iter().map(|it| if it.is_input() { name_for(it.name) } else { String::new() }).collect();
    let feel = FeelWriter { format: job.format, columns: &table.columns, names };
    let definitions = DmnWriter { table, feel, outcome: job.outcome, name }.definitions();

    let mut out = Writer::new_with_indent(Vec::new(), b' ', 2);
    let written = out.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)));
    written
        .and_then(|()| definitions.write(&mut out))
        .map_err(|cause| error!(result_not_written, cause = cause.to_string()))?;
    Ok([out.into_inner(), b"\n".to_vec()].concat())
}

impl DmnWriter<'_> {
    fn definitions(&self) -> Node {
        let (inputs, result_type) = (self.table.inputs(), self.result_type());
        let id = self.name.replace(|it: char| !it.is_ascii_alphanumeric(), "_");
        // No name has a hyphen, so no other id is the decision's.
        let input_id = |input: usize| format!("data-{input}");
        let requirement = |&input: &usize| {
            let required = Node::new("requiredInput").with("href", format!("#{}", input_id(input)));
            Node::new("informationRequirement").with("id", format!("requirement-{input}")).holding([required])
        };
        let decision = named(Node::new("decision").with("id", &id), &self.name, self.outcome, result_type)
            .holding(inputs.iter().map(requirement))
            .holding([self.decision_table(result_type)]);
        let data = inputs.iter().map(|&input| {
            let (column, node) = (&self.table.columns[input], Node::new("inputData").with("id", input_id(input)));
            named(node, &self.feel.names[input], column.name, column_type(column))
        });

        let middle = 80 * inputs.len().max(1) + 60;
        let mut diagram = Node::new("dmndi:DMNDiagram").holding([shape(&id, [middle, 80, 180, 80])]);
        for (nth, &input) in inputs.iter().enumerate() {
            let (left, point) = (160 * (nth + 1), |x, y| Node::new("di:waypoint").with("x", x).with("y", y));
            let edge = Node::new("dmndi:DMNEdge").with("dmnElementRef", format!("requirement-{input}"));
            let edge = edge.holding([point(left + 70, 280), point(middle + 90, 160)]);
            diagram = diagram.holding([shape(&input_id(input), [left, 280, 140, 50]), edge]);
        }
        (NAMESPACES.into_iter().fold(Node::new("definitions"), |node, (name, iri)| node.with(name, iri)))
            .with("id", format!("definitions-{id}"))
            .with("name", &self.name)
            .with("namespace", format!("urn:prentice:{id}"))
            .with("exporter", "Prentice")
            .with("exporterVersion", env!("CARGO_PKG_VERSION"))
            .holding([decision].into_iter().chain(data).chain([Node::new("dmndi:DMNDI").holding([diagram])]))
    }

    fn decision_table(&self, result_type: &str) -> Node {
        let rows = guarded(self.table);
        let tested = rows.iter().flat_map(|row| row.cells.keys().map(|&column| (column, &self.table.columns[column])));
        let tested = BTreeMap::from_iter(tested);
        let inputs = tested.iter().map(|(&position, column)| {
            let text = self.feel.expression(position);
            let expression = with_text("inputExpression", text.clone()).with("typeRef", column_type(column));
            Node::new("input").with("id", format!("input-{position}")).with("label", text).holding([expression])
        });
        let rules = rows.iter().zip(1..).map(|(guarded, number)| {
            let (row, source) = (guarded.row, guarded.row.source);
            let (id, result, note) = match (guarded.doubted, row.result) {
                (Some(column), _) => {
                    let note = format!("{source} might apply: {} is not known", self.feel.names[column]);
                    (GUARD_ID, "null".to_owned(), note)
                }
                (None, Argument::Constant(it)) => ("rule-", self.feel.value(it, result_type == "boolean"), row.note()),
                (None, Argument::Column(column)) => ("rule-", self.feel.expression(column), row.note()),
            };
            let tests = tested.keys().map(|column| self.feel.test(*column, guarded.cells.get(column)));
            (Node::new("rule").with("id", format!("{id}{number}")))
                .holding([Node { text: Some(note), ..Node::new("description") }])
                .holding(tests.map(|test| with_text("inputEntry", test)))
                .holding([with_text("outputEntry", result)])
        });
        (Node::new("decisionTable").with("id", "table-1").with("hitPolicy", "FIRST").with("outputLabel", &self.name))
            .holding(inputs)
            .holding([Node::new("output").with("id", "output-1").with("name", &self.name).with("typeRef", result_type)])
            .holding(rules)
    }

    fn result_type(&self) -> &'static str {
        let types = BTreeSet::from_iter(self.table.rows.iter().map(|row| match row.result {
            Argument::Constant(value) if is_truth(value) => "boolean",
            Argument::Constant(value) => type_of(Kinds::of(value.kind())),
            Argument::Column(column) => column_type(&self.table.columns[column]),
        }));
        types.first().filter(|_| types.len() == 1).unwrap_or(&"Any")
    }
}

/// Where FEEL could not spell the feature, an attribute keeps it for reading the file again.
fn named(node: Node, name: &str, feature: Value, type_name: &str) -> Node {
    let node = if spelling(feature) == name { node } else { node.with("prentice:feature", spelling(feature)) };
    node.with("name", name).holding([Node::new("variable").with("name", name).with("typeRef", type_name)])
}

fn column_type(column: &Column) -> &'static str {
    if column.holds_truths() { "boolean" } else { type_of(column.kinds) }
}

fn type_of(kinds: Kinds) -> &'static str {
    match kinds.only() {
        Some(Kind::Number) => "number",
        Some(Kind::Date) => "date",
        Some(Kind::Name | Kind::Text) => "string",
        None => "Any",
    }
}

fn shape(id: &str, bounds: [usize; 4]) -> Node {
    let sides = ["x", "y", "width", "height"].into_iter().zip(bounds);
    let bounds = sides.fold(Node::new("dc:Bounds"), |node, (side, size)| node.with(side, size));
    Node::new("dmndi:DMNShape").with("dmnElementRef", id).holding([bounds])
}

fn with_text(name: &'static str, text: String) -> Node {
    Node::new(name).holding([Node { text: Some(text), ..Node::new("text") }])
}

impl Node {
    fn new(name: &'static str) -> Node {
        Node { name, attributes: Vec::new(), children: Vec::new(), text: None }
    }

    fn with(mut self, attribute: &'static str, value: impl ToString) -> Node {
        self.attributes.push((attribute, value.to_string().replace(|it| !is_printable(it), " ")));
        self
    }

    fn holding(mut self, children: impl IntoIterator<Item = Node>) -> Node {
        self.children.extend(children);
        self
    }

    fn write(&self, out: &mut Writer<Vec<u8>>) -> io::Result<()> {
        let attributes = self.attributes.iter().map(|(name, value)| (*name, value.as_str()));
        let element = out.create_element(self.name).with_attributes(attributes);
        match &self.text {
            Some(text) => {
                let text = text.replace(|it| !is_printable(it), " ");
                element.write_text_content(BytesText::from_escaped(quick_xml::escape::partial_escape(&text)))
            }
            None if self.children.is_empty() => element.write_empty(),
            None => element.write_inner_content(|out| self.children.iter().try_for_each(|child| child.write(out))),
        }
        .map(drop)
    }
}
