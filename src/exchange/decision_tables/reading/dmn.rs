//! The decisions of a DMN file, of any version from 1.1.

use super::table::{ColumnType, DecisionModel, DecisionTable, Entry, HitPolicy, InputColumn, OutputColumn, TableRule};
use super::xml::{self, Element};
use crate::exchange::decision_tables::words::GUARD_ID;
use crate::exchange::import::ImportJob;
use crate::model::{Kind, Result, message};

/// The children of a decision that are not its logic.
const ABOUT_DECISION: [&str; 14] = [
    "description",
    "extensionElements",
    "question",
    "allowedAnswers",
    "variable",
    "informationRequirement",
    "knowledgeRequirement",
    "authorityRequirement",
    "supportedObjective",
    "impactedPerformanceIndicator",
    "decisionMaker",
    "decisionOwner",
    "usingProcess",
    "usingTask",
];

/// How far one type's definition is followed to another.
const LONGEST_TYPE_CHAIN: usize = 16;

struct DmnReader<'r> {
    definitions: &'r Element,
    job: &'r ImportJob<'r>,
}

pub fn read(bytes: &[u8], job: &ImportJob) -> Result<DecisionModel> {
    let definitions = xml::parse(bytes, job)?;
    if definitions.name != "definitions" {
        return Err(job.error(definitions.line, message!(dmn_not_dmn)));
    }
    if let Some(import) = definitions.child("import") {
        return Err(job.error(import.line, message!(dmn_element_not_read, element = "import")));
    }
    let (reader, mut model) = (DmnReader { definitions: &definitions, job }, DecisionModel::default());
    for input in definitions.all("inputData") {
        let Some(name) = input.attribute("name") else { continue };
        let of_type = reader.type_of(input.child("variable"));
        model.types.extend(of_type.ok().map(|of_type| (name.to_owned(), of_type)));
    }
    for element in definitions.all("inputData").chain(definitions.all("decision")) {
        let spelled = element.attribute("name").zip(element.attribute("feature"));
        model.features.extend(spelled.map(|(name, feature)| (name.to_owned(), feature.to_owned())));
    }
    collect_names(&definitions, &mut model.names);

    let mut decisions = Vec::new();
    for decision in definitions.all("decision") {
        let about = || message!(in_decision, decision = decision.attribute("name"));
        // A decision without logic is made by a person, so to the others it is an input.
        if let Some(logic) = decision.children.iter().find(|child| !ABOUT_DECISION.contains(&&*child.name)) {
            model.tables.push(reader.decision(decision, logic).map_err(|error| error.about(about()))?);
            decisions.push(decision);
        }
    }
    for (table, decision) in model.tables.iter_mut().zip(&decisions) {
        job.budget.check()?;
        let required = decision.all("informationRequirement").filter_map(|it| it.child("requiredDecision"));
        let ids = required.filter_map(|required| required.attribute("href")?.rsplit('#').next());
        table.requires = ids.filter_map(|id| decisions.iter().position(|it| it.attribute("id") == Some(id))).collect();
    }
    if model.tables.is_empty() { Err(job.error(0, message!(dmn_without_table))) } else { Ok(model) }
}

fn collect_names(element: &Element, names: &mut Vec<String>) {
    if ["inputData", "decision", "itemComponent", "output"].contains(&&*element.name) {
        names.extend(element.attribute("name").map(str::to_owned));
    }
    element.children.iter().for_each(|child| collect_names(child, names));
}

impl DmnReader<'_> {
    fn decision(&self, decision: &Element, logic: &Element) -> Result<DecisionTable> {
        let variable = decision.child("variable");
        let aliases =
            [decision.attribute("name"), variable.and_then(|it| it.attribute("name")), decision.attribute("id")];
        let aliases = Vec::from_iter(aliases.into_iter().flatten().map(str::to_owned));
        let name = aliases.first().cloned().unwrap_or_default();
        let table =
            DecisionTable { name, aliases, line: logic.line, last_line: logic.last_line, ..DecisionTable::default() };
        match &*logic.name {
            "decisionTable" => self.table(logic, variable, table),
            "literalExpression" => Ok(DecisionTable {
                outputs: vec![OutputColumn { name: table.name.clone(), values: None, default: None }],
                rules: vec![TableRule { line: logic.line, tests: Vec::new(), results: vec![entry(logic)] }],
                ..table
            }),
            element => Err(self.job.error(logic.line, message!(dmn_element_not_read, element))),
        }
    }

    fn table(&self, logic: &Element, variable: Option<&Element>, mut table: DecisionTable) -> Result<DecisionTable> {
        let mut policy = logic.attribute("hitPolicy").unwrap_or("UNIQUE").to_owned();
        if let Some(aggregation) = logic.attribute("aggregation").filter(|_| policy == "COLLECT") {
            policy = format!("{policy} {aggregation}");
        }
        table.policy = HitPolicy::named(&policy)
            .ok_or_else(|| self.job.error(logic.line, message!(hit_policy_not_read, policy)))?;

        for input in logic.all("input") {
            let element = input.child("inputExpression");
            let expression = element.and_then(filled).unwrap_or_else(|| {
                let label = input.attribute("inputVariable").or(input.attribute("label"));
                Entry { text: label.map(|label| format!("`{label}`")).unwrap_or_default(), line: input.line }
            });
            let mut of_type = self.type_of(element)?;
            of_type.values = input.child("inputValues").and_then(filled).or(of_type.values);
            table.inputs.push(InputColumn { expression, of_type });
        }
        for output in logic.all("output") {
            let of_type = |element| self.type_of(element).ok().and_then(|of_type| of_type.values);
            let listed = output.child("outputValues").and_then(filled);
            table.outputs.push(OutputColumn {
                name: output.attribute("name").or(output.attribute("label")).unwrap_or_default().to_owned(),
                values: listed.or_else(|| of_type(Some(output))).or_else(|| of_type(variable)),
                default: output.child("defaultOutputEntry").and_then(filled),
            });
        }
        for rule in logic.all("rule").filter(|rule| !rule.attribute("id").is_some_and(|id| id.starts_with(GUARD_ID))) {
            let mut languages = rule.all("inputEntry").filter_map(|test| test.attribute("expressionLanguage"));
            if let Some(language) = languages.find(|language| !language.to_lowercase().contains("feel")) {
                return Err(self.job.error(rule.line, message!(dmn_language_not_read, language)));
            }
            let [tests, results] = ["inputEntry", "outputEntry"].map(|name| Vec::from_iter(rule.all(name).map(entry)));
            if (tests.len(), results.len()) != (table.inputs.len(), table.outputs.len()) {
                let (inputs, outputs) = (table.inputs.len(), table.outputs.len());
                return Err(self.job.error(rule.line, message!(dmn_rule_misshapen, inputs, outputs)));
            }
            table.rules.push(TableRule { line: rule.line, tests, results });
        }
        Ok(table)
    }

    /// The type that the element refers to, through the file's own definitions.
    fn type_of(&self, element: Option<&Element>) -> Result<ColumnType> {
        let Some(element) = element else { return Ok(ColumnType::default()) };
        let refuse = |name: &str| Err(self.job.error(element.line, message!(dmn_type_not_read, name)));
        let (mut name, mut values) = (element.attribute("typeRef"), None);
        for _ in 0..LONGEST_TYPE_CHAIN {
            let own = name.and_then(|name| name.rsplit(':').next()).unwrap_or_default();
            let kind = match own {
                "number" | "integer" | "long" | "double" | "decimal" => Some(Kind::Number),
                "date" | "dateTime" | "date and time" => Some(Kind::Date),
                "string" => Some(Kind::Name),
                "boolean" => {
                    values = Some(Entry { text: "true, false".to_owned(), line: element.line });
                    Some(Kind::Name)
                }
                "time" | "list" | "context" => return refuse(own),
                _ if own.ends_with("Duration") || own.ends_with(" duration") => return refuse(own),
                _ => None,
            };
            let is_it = |definition: &&Element| kind.is_none() && definition.attribute("name") == Some(own);
            let Some(definition) = self.definitions.all("itemDefinition").find(is_it) else {
                return Ok(ColumnType { kind, values });
            };
            if definition.attribute("isCollection") == Some("true") {
                return refuse("list");
            }
            values = values.or(definition.child("allowedValues").and_then(filled));
            name = definition.child("typeRef").map(|base| base.text.trim());
        }
        Ok(ColumnType::default())
    }
}

fn entry(element: &Element) -> Entry {
    let text = element.child("text").unwrap_or(element);
    Entry { text: text.text.trim().to_owned(), line: text.line }
}

fn filled(element: &Element) -> Option<Entry> {
    Some(entry(element)).filter(|entry| !entry.text.is_empty())
}
