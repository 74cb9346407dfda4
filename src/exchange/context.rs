//! What an import asks about the knowledge that its file joins.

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
    /// A cell of a worksheet, which has things as results show them.
    Shown,
}

/// A kind of value that a feature has already.
#[derive(Clone, Debug)]
pub struct ExistingKind {
    pub kind: Kind,
    /// With repeats. Empty if a declared range or a clause calls for the kind.
    pub values: Vec<Value>,
    /// Such as `in past.csv`; `None` if only the table that is being replaced has it.
    pub place: Option<Message>,
}

/// The defaults are those of an empty knowledge base.
pub trait Context {
    /// The value of a plain name, which may be the local name of an imported IRI.
    fn resolve(&self, text: &str, _: Naming) -> Result<Value> {
        Ok(Value::name(text))
    }

    /// The headers of the columns that name the rows in the concept's other tables.
    fn keys_of(&self, _concept: Value) -> Vec<String> {
        Vec::new()
    }

    /// What sets a file's blank nodes apart from those of other files, if that is not to follow from its path.
    fn blank_tag(&self) -> Option<&str> {
        None
    }

    fn is_feature(&self, _name: Value) -> bool {
        false
    }

    fn is_object(&self, _name: Value) -> bool {
        false
    }

    /// The kinds that the feature has for these objects of the concept and for their like, the usual one first.
    fn held(&self, _feature: Value, _concept: Value, _objects: &[Value]) -> Result<Vec<ExistingKind>> {
        Ok(Vec::new())
    }
}

pub(super) struct NothingKnown;

impl Context for NothingKnown {}
