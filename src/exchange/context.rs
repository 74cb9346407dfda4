//! What an import needs to know about the knowledge base that it imports into.

use crate::model::{Kind, Message, Result, Value};

/// What a name from a table is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Naming {
    /// A feature, by its [`column_name`](super::column_name).
    Column,
    /// An object, a value or a concept, as it is spelled.
    Thing,
    /// An object that is named by its concept and a number.
    Numbered,
    /// A cell of a worksheet, which spells things as results print them.
    Shown,
}

/// A kind of value that a feature has already.
#[derive(Clone, Debug)]
pub struct ExistingKind {
    pub kind: Kind,
    /// The existing values, with repeats. Empty if the kind comes from a declared range or a clause instead.
    pub values: Vec<Value>,
    /// Where the kind is used, such as `in past.csv`. `None` if only the table that is being replaced has it.
    pub place: Option<Message>,
}

/// The importer's view of the knowledge base. The default methods describe an empty one.
pub trait Context {
    /// The value of a plain name, which may be the local name of an imported IRI.
    fn resolve(&self, text: &str, _: Naming) -> Result<Value> {
        Ok(Value::name(text))
    }

    /// The headers of the columns that name the rows in the concept's other tables.
    fn keys_of(&self, _concept: Value) -> Vec<String> {
        Vec::new()
    }

    /// The tag that keeps this file's blank nodes distinct from other files'. `None` derives it from the path.
    fn blank_tag(&self) -> Option<&str> {
        None
    }

    fn is_feature(&self, _name: Value) -> bool {
        false
    }

    /// The feature and all those above it.
    fn with_parent_features(&self, feature: Value) -> Vec<Value> {
        vec![feature]
    }

    fn is_object(&self, _name: Value) -> bool {
        false
    }

    /// The kinds of value that the feature already has for these objects and others of their concept, the usual kind
    /// first.
    fn held(&self, _feature: Value, _concept: Value, _objects: &[Value]) -> Result<Vec<ExistingKind>> {
        Ok(Vec::new())
    }
}

pub(super) struct NothingKnown;

impl Context for NothingKnown {}
