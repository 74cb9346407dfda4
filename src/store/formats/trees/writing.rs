//! From a stored type to a tree.

use rust_decimal::Decimal;
use serde::ser::{self, Error as _, Serialize};

use super::read;
use crate::model::{Atom, Error, Fact, Result, Term, Tree, Value, Var};
use crate::store::formats::common;
use crate::store::formats::wire::IntoModel;

#[derive(Clone, Copy)]
pub(super) struct Writer {
    /// Whether values, terms and atoms are written as single leaves, instead of as nested structures.
    compact: bool,
}

impl Writer {
    pub(super) const COMPACT: Writer = Writer { compact: true };
    pub(super) const SPELLED_OUT: Writer = Writer { compact: false };

    /// In compact mode, collapses `tree` to a leaf if `name`, serde's name for its type, is a value, variable, term,
    /// atom or fact.
    fn finish(self, name: &str, tree: Tree) -> Result<Tree> {
        Ok(match name {
            _ if !self.compact => tree,
            "Value" => Tree::value(read::<Value>(tree)?),
            "Var" => Tree::Term(Term::Var(Var::named(read::<Value>(tree)?.as_str().unwrap_or_default()))),
            "Term" => Tree::Term(read::<common::Term>(tree)?.into_model()),
            "Atom" => Tree::Atom(read::<common::Atom>(tree)?.into_model()),
            "Fact" => Tree::Atom(Atom::from(&IntoModel::<Fact>::into_model(read::<common::Fact>(tree)?))),
            _ => tree,
        })
    }

    fn parts(self, name: &'static str, variant: Option<&'static str>) -> Result<Parts> {
        Ok(Parts { writer: self, name, variant, items: Vec::new(), keys: Vec::new() })
    }
}

macro_rules! leaves {
    ($leaf:expr; $($method:ident: $type:ty),*) => {
        $(fn $method(self, data: $type) -> Result<Tree> { Ok(Tree::value($leaf(data))) })*
    };
}

impl ser::Serializer for Writer {
    type Ok = Tree;
    type Error = Error;
    type SerializeSeq = Parts;
    type SerializeTuple = Parts;
    type SerializeTupleStruct = Parts;
    type SerializeTupleVariant = Parts;
    type SerializeMap = Parts;
    type SerializeStruct = Parts;
    type SerializeStructVariant = Parts;

    leaves!(|number| Value::number(Decimal::from(number));
        serialize_i8: i8, serialize_i16: i16, serialize_i32: i32, serialize_i64: i64,
        serialize_u8: u8, serialize_u16: u16, serialize_u32: u32, serialize_u64: u64);
    // Floats are written as text, because the language's decimal numbers cannot hold every float exactly.
    leaves!(|float| Value::text(&format!("{float:?}")); serialize_f32: f32, serialize_f64: f64);
    leaves!(|letter: char| Value::text(&letter.to_string()); serialize_char: char);
    leaves!(Value::text; serialize_str: &str);

    fn serialize_i128(self, number: i128) -> Result<Tree> {
        Ok(Tree::value(Value::number(Decimal::try_from_i128_with_scale(number, 0).map_err(Error::custom)?)))
    }

    fn serialize_bool(self, truth: bool) -> Result<Tree> {
        Ok(Tree::Word(if truth { "true" } else { "false" }))
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Result<Tree> {
        self.collect_seq(bytes)
    }

    fn serialize_none(self) -> Result<Tree> {
        self.serialize_unit()
    }

    fn serialize_some<T: Serialize + ?Sized>(self, data: &T) -> Result<Tree> {
        self.collect_seq([data])
    }

    fn serialize_unit(self) -> Result<Tree> {
        Ok(Tree::List(Vec::new()))
    }

    fn serialize_unit_struct(self, _: &'static str) -> Result<Tree> {
        self.serialize_unit()
    }

    fn serialize_unit_variant(self, name: &'static str, _: u32, variant: &'static str) -> Result<Tree> {
        self.finish(name, Tree::Word(variant))
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, name: &'static str, data: &T) -> Result<Tree> {
        self.finish(name, data.serialize(self)?)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        name: &'static str,
        _: u32,
        variant: &'static str,
        data: &T,
    ) -> Result<Tree> {
        self.finish(name, Tree::variant(variant, data.serialize(self)?))
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Parts> {
        self.parts("", None)
    }

    fn serialize_tuple(self, _: usize) -> Result<Parts> {
        self.parts("", None)
    }

    fn serialize_tuple_struct(self, name: &'static str, _: usize) -> Result<Parts> {
        self.parts(name, None)
    }

    fn serialize_tuple_variant(self, name: &'static str, _: u32, variant: &'static str, _: usize) -> Result<Parts> {
        self.parts(name, Some(variant))
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Parts> {
        self.parts("", None)
    }

    fn serialize_struct(self, name: &'static str, _: usize) -> Result<Parts> {
        self.parts(name, None)
    }

    fn serialize_struct_variant(self, name: &'static str, _: u32, variant: &'static str, _: usize) -> Result<Parts> {
        self.parts(name, Some(variant))
    }
}

/// A list or map that is being written.
pub(super) struct Parts {
    writer: Writer,
    name: &'static str,
    variant: Option<&'static str>,
    keys: Vec<Tree>,
    items: Vec<Tree>,
}

impl Parts {
    fn push<T: Serialize + ?Sized>(&mut self, item: &T) -> Result<()> {
        self.items.push(item.serialize(self.writer)?);
        Ok(())
    }

    fn finish(self, shape: fn(Vec<Tree>, Vec<Tree>) -> Tree) -> Result<Tree> {
        let tree = shape(self.keys, self.items);
        match self.variant {
            Some(variant) => self.writer.finish(self.name, Tree::variant(variant, tree)),
            None => self.writer.finish(self.name, tree),
        }
    }
}

fn list(_: Vec<Tree>, items: Vec<Tree>) -> Tree {
    Tree::List(items)
}

fn map(keys: Vec<Tree>, items: Vec<Tree>) -> Tree {
    Tree::Map(keys.into_iter().zip(items).collect())
}

macro_rules! compounds {
    ($($trait:ident: $method:ident($($key:ident)?) -> $shape:ident),*) => {$(
        impl ser::$trait for Parts {
            type Ok = Tree;
            type Error = Error;

            fn $method<T: Serialize + ?Sized>(&mut self, $($key: &'static str,)? item: &T) -> Result<()> {
                $(self.keys.push(Tree::Word($key));)?
                self.push(item)
            }

            fn end(self) -> Result<Tree> {
                self.finish($shape)
            }
        }
    )*};
}

compounds! {
    SerializeSeq: serialize_element() -> list,
    SerializeTuple: serialize_element() -> list,
    SerializeTupleStruct: serialize_field() -> list,
    SerializeTupleVariant: serialize_field() -> list,
    SerializeStruct: serialize_field(key) -> map,
    SerializeStructVariant: serialize_field(key) -> map
}

impl ser::SerializeMap for Parts {
    type Ok = Tree;
    type Error = Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<()> {
        self.keys.push(key.serialize(self.writer)?);
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, item: &T) -> Result<()> {
        self.push(item)
    }

    fn end(self) -> Result<Tree> {
        self.finish(map)
    }
}
