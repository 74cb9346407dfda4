//! What Prentice has to say, as data: a stable code and its fields. `render/messages` has the words for each code.

use std::borrow::Cow;

use super::Field;

#[derive(Clone, Debug, PartialEq)]
pub struct Message {
    code: Cow<'static, str>,
    fields: Vec<(&'static str, Field)>,
}

impl Message {
    /// Use [`message!`], whose codes and fields a test checks against the words.
    pub fn new(code: impl Into<Cow<'static, str>>, fields: Vec<(&'static str, Field)>) -> Message {
        Message { code: code.into(), fields }
    }

    pub fn code(&self) -> &str {
        &self.code
    }

    pub fn fields(&self) -> impl Iterator<Item = (&'static str, &Field)> {
        self.fields.iter().map(|(name, field)| (*name, field))
    }

    pub fn field(&self, name: &str) -> Option<&Field> {
        self.fields().find(|(other, _)| *other == name).map(|(_, field)| field)
    }
}

/// `message!(unknown_rule, rule = name)`, or `message!(unknown_rule, rule)` if a variable has the field's name.
macro_rules! message {
    (@field $field:ident) => { $field };
    (@field $field:ident $value:expr) => { $value };
    ($code:ident $(, $field:ident $(= $value:expr)?)* $(,)?) => {
        $crate::model::Message::new(
            stringify!($code),
            vec![$((stringify!($field), $crate::model::Field::from($crate::model::message!(@field $field $($value)?)))),*],
        )
    };
}

/// An error with such a message: `error!(unknown_rule, rule)`. Its kind is `Invalid`, unless another comes first:
/// `error!(Limit: too_deep, most = 32)`.
macro_rules! error_ {
    ($kind:ident: $($message:tt)+) => {
        $crate::model::Error::caused_by($crate::model::ErrorKind::$kind, $crate::model::message!($($message)+))
    };
    ($($message:tt)+) => { $crate::model::error!(Invalid: $($message)+) };
}

pub(crate) use {error_, message};
