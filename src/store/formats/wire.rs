//! Declares stored types together with their conversions to and from the model.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::model::{Value, Values};

pub trait FromModel<M> {
    fn from_model(model: &M) -> Self;
}

pub trait IntoModel<M> {
    fn into_model(self) -> M;
}

/// `struct Stored = model::Type { … }` or `enum Stored = model::Type { … }` declares a stored type with the same fields
/// or variants as the model's, and both conversions. The order written here is the order of the bytes, and the names
/// written here appear in dumps.
///
/// Where the model has another name for a field or variant, write `stored_name as model_name`. The fields of a tuple
/// variant need names too, but those are not stored. `<P: model::Part>` makes the type generic, so that each format can
/// supply its own stored type for that part.
macro_rules! wire {
    () => {};
    (
        struct $name:ident $(<$open:ident: $part:ty>)? = $model:ty {
            $($field:ident $(as $own:ident)?: $type:ty),* $(,)?
        }
        $($rest:tt)*
    ) => {
        #[derive(serde::Serialize, serde::Deserialize)]
        pub struct $name $(<$open>)? { $(pub $field: $type),* }
        wire!(@struct $name [$($open $part)?] $model; $([$field $($own)? $field])*);
        wire!($($rest)*);
    };
    (
        enum $name:ident $(<$open:ident: $part:ty>)? = $model:ty {
            $(
                $variant:ident $(as $own:ident)?
                $(($($item:ident: $item_type:ty),*))?
                $({ $($field:ident $(as $own_field:ident)?: $type:ty),* })?
            ),* $(,)?
        }
        $($rest:tt)*
    ) => {
        #[derive(serde::Serialize, serde::Deserialize)]
        pub enum $name $(<$open>)? { $($variant $(($($item_type),*))? $({ $($field: $type),* })?),* }
        wire!(
            @enum $name [$($open $part)?] $model;
            $([$variant $($own)? $variant] $(($($item)*))? $({ $([$field $($own_field)? $field])* })?;)*
        );
        wire!($($rest)*);
    };
    // In brackets, the first name is the stored one and the second is the model's.
    (@struct $name:ident [$($open:ident $part:ty)?] $model:ty; $([$field:ident $own:ident $($_:ident)?])*) => {
        impl $(<$open: FromModel<$part>>)? FromModel<$model> for $name $(<$open>)? {
            fn from_model(model: &$model) -> Self {
                Self { $($field: FromModel::from_model(&model.$own)),* }
            }
        }

        impl $(<$open: IntoModel<$part>>)? IntoModel<$model> for $name $(<$open>)? {
            fn into_model(self) -> $model {
                type Model = $model;
                Model { $($own: self.$field.into_model()),* }
            }
        }
    };
    (
        @enum $name:ident [$($open:ident $part:ty)?] $model:ty;
        $(
            [$variant:ident $own:ident $($_:ident)?]
            $(($($item:ident)*))?
            $({ $([$field:ident $own_field:ident $($__:ident)?])* })?;
        )*
    ) => {
        impl $(<$open: FromModel<$part>>)? FromModel<$model> for $name $(<$open>)? {
            fn from_model(model: &$model) -> Self {
                type Model = $model;
                match model {$(
                    Model::$own $(($($item),*))? $({ $($own_field),* })? => Self::$variant
                        $(($(FromModel::from_model($item)),*))?
                        $({ $($field: FromModel::from_model($own_field)),* })?,
                )*}
            }
        }

        impl $(<$open: IntoModel<$part>>)? IntoModel<$model> for $name $(<$open>)? {
            fn into_model(self) -> $model {
                type Model = $model;
                match self {$(
                    Self::$variant $(($($item),*))? $({ $($field),* })? => Model::$own
                        $(($($item.into_model()),*))?
                        $({ $($own_field: $field.into_model()),* })?,
                )*}
            }
        }
    };
}

pub(super) use wire;

/// Implements both conversions by hand, for a type that [`wire`] cannot describe.
macro_rules! convert {
    ($([$($generics:tt)*] $stored:ty = $model:ty: |$from:pat_param| $store:expr, |$into:pat_param| $load:expr;)*) => {$(
        convert!(@one [$($generics)*] $stored = $model: |$from| $store, |$into| $load);
    )*};
    (@one [$($w:ident $m:ident),*] $stored:ty = $model:ty: |$from:pat_param| $store:expr, |$into:pat_param| $load:expr) => {
        impl<$($m, $w: FromModel<$m>),*> FromModel<$model> for $stored {
            fn from_model($from: &$model) -> Self {
                $store
            }
        }

        impl<$($m, $w: IntoModel<$m>),*> IntoModel<$model> for $stored {
            fn into_model(self) -> $model {
                let $into = self;
                $load
            }
        }
    };
}

pub(super) use convert;

convert! {
    [] bool = bool: |&same| same, |same| same;
    [] u8 = u8: |&same| same, |same| same;
    [] u16 = u16: |&same| same, |same| same;
    [] u32 = u32: |&same| same, |same| same;
    [] u64 = u64: |&same| same, |same| same;
    [] i64 = i64: |&same| same, |same| same;
    [] String = String: |text| text.clone(), |text| text;
    [W M] W = Arc<M>: |shared| W::from_model(&**shared), |item| Arc::new(item.into_model());
    [W M] Option<W> = Option<M>: |item| item.as_ref().map(W::from_model), |item| item.map(W::into_model);
    [W M] [W; 2] = [M; 2]: |items| items.each_ref().map(W::from_model), |items| items.map(W::into_model);
    [W M] Vec<W> = Vec<M>:
        |items| items.iter().map(W::from_model).collect(),
        |items| items.into_iter().map(W::into_model).collect();
    [V L, W M] (V, W) = (L, M):
        |(a, b)| (V::from_model(a), W::from_model(b)),
        |(a, b)| (a.into_model(), b.into_model());
    [U K, V L, W M] (U, V, W) = (K, L, M):
        |(a, b, c)| (U::from_model(a), V::from_model(b), W::from_model(c)),
        |(a, b, c)| (a.into_model(), b.into_model(), c.into_model());
    [] Vec<Value> = Values: |values| values.to_vec(), |values| Values::from_slice(&values);
    [W M] BTreeMap<super::values::Var, W> = BTreeMap<crate::model::Var, M>:
        |map| map.iter().map(|(var, item)| (FromModel::from_model(var), W::from_model(item))).collect(),
        |map| map.into_iter().map(|(var, item)| (var.into_model(), item.into_model())).collect();
}
