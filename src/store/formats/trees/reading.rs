//! From a tree to a stored type.

use serde::Serialize;
use serde::de::value::{MapAccessDeserializer, MapDeserializer, SeqDeserializer};
use serde::de::{Deserializer, IntoDeserializer, Visitor};

use super::writing::Writer;
use crate::model::{Datum, Error, Message, Result, Term, Tree, Value, error, message};

impl Tree {
    fn spelling(&self) -> Option<&'static str> {
        match *self {
            Tree::Word(word) => Some(word),
            Tree::Term(Term::Value(value)) => value.as_str(),
            _ => None,
        }
    }

    fn parse<T: std::str::FromStr>(&self, wanted: Message) -> Result<T> {
        self.spelling().and_then(|text| text.parse().ok()).ok_or_else(|| error!(record_expected, wanted))
    }
}

impl<'de> Deserializer<'de> for Tree {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self {
            Tree::Word(word) => visitor.visit_str(word),
            Tree::Term(Term::Value(value)) => match value.datum() {
                Datum::Name(text) | Datum::Text(text) => visitor.visit_str(text),
                Datum::Number(number) if number.scale() == 0 => match (number.try_into(), number.try_into()) {
                    (Ok(unsigned), _) => visitor.visit_u64(unsigned),
                    (_, Ok(signed)) => visitor.visit_i64(signed),
                    _ => visitor.visit_i128(number.mantissa()),
                },
                _ => Err(error!(record_term_misplaced, term = value)),
            },
            Tree::Term(Term::Var(var)) => Err(error!(record_term_misplaced, term = var)),
            Tree::Atom(atom) => {
                let terms = Tree::List(atom.terms.into_iter().map(Tree::Term).collect());
                Tree::List(vec![Tree::value(atom.name), terms]).deserialize_any(visitor)
            }
            Tree::List(items) => SeqDeserializer::new(items.into_iter()).deserialize_any(visitor),
            Tree::Map(entries) => MapDeserializer::new(entries.into_iter()).deserialize_any(visitor),
        }
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        let tree = match (name, self) {
            ("Value", Tree::Term(Term::Value(value))) => value.serialize(Writer::SPELLED_OUT)?,
            ("Value", Tree::Term(Term::Var(var))) => return Err(error!(record_variable_for_value, variable = var)),
            ("Term", tree @ Tree::Term(Term::Var(_))) => Tree::variant("Var", tree),
            ("Term", tree @ Tree::Term(Term::Value(_))) => Tree::variant("Value", tree),
            (_, tree) => tree,
        };
        match (tree.spelling(), tree) {
            (Some(variant), _) => visitor.visit_enum(variant.into_deserializer()),
            (_, Tree::Map(entry)) if entry.len() == 1 => {
                visitor.visit_enum(MapAccessDeserializer::new(MapDeserializer::new(entry.into_iter())))
            }
            _ if name == "Value" => Err(error!(record_value_expected)),
            _ => Err(error!(record_variant_expected, variants = variants.to_vec())),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, name: &'static str, visitor: V) -> Result<V::Value> {
        match (name, self) {
            ("Var", Tree::Term(Term::Var(var))) => visitor.visit_newtype_struct(Tree::value(Value::name(var.name()))),
            ("Var", _) => Err(error!(record_variable_expected)),
            (_, tree) => visitor.visit_newtype_struct(tree),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self {
            Tree::List(mut items) if items.len() <= 1 => match items.pop() {
                Some(item) => visitor.visit_some(item),
                None => visitor.visit_none(),
            },
            _ => Err(error!(record_option_expected)),
        }
    }

    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        if self == Tree::List(Vec::new()) { visitor.visit_unit() } else { Err(error!(record_unit_expected)) }
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(self, _: &'static str, visitor: V) -> Result<V::Value> {
        self.deserialize_unit(visitor)
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_bool(self.parse(message!(want_truth))?)
    }

    fn deserialize_f32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_f32(self.parse(message!(want_quoted_number))?)
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_f64(self.parse(message!(want_quoted_number))?)
    }

    /// Rejects an unknown field. By default serde would silently skip a misspelt one.
    fn deserialize_ignored_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value> {
        Err(error!(record_field_unknown))
    }

    serde::forward_to_deserialize_any! {
        i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 char str string bytes byte_buf seq tuple tuple_struct map struct
        identifier
    }
}

impl IntoDeserializer<'_, Error> for Tree {
    type Deserializer = Tree;

    fn into_deserializer(self) -> Tree {
        self
    }
}
