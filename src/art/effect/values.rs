//! From a game's values to the words of a parameter.

use glam::{DVec2, IVec2, UVec2, Vec2, Vec3, Vec4};

use crate::effect::compiled::{Parameter, Scalar};
use crate::effect::float_word;
use crate::{Color, Error, Result};

/// What an [`Effect`](crate::Effect)'s parameter can be given: a number, a `bool`, a vector, a
/// [`Color`], or an array, slice or tuple of those.
///
/// It must have as many numbers as the parameter, except that the last elements of an array may be
/// left out, and are zero. A matrix goes column by column, and a struct member by member. A colour
/// is four numbers from 0 to 1, or three for a `vec3f`.
pub trait EffectValue {
    #[doc(hidden)]
    fn each_number(&self, take: &mut dyn FnMut(Number));
}

/// One number of a value. The type is public only so that the trait can be.
#[derive(Clone, Copy)]
pub enum Number {
    Real(f64),
    Truth(bool),
    /// A colour's fourth number, which a parameter may do without.
    Alpha(f64),
}

macro_rules! values {
    ($($type:ty),* => |$value:ident, $take:ident| $body:expr) => {$(
        impl EffectValue for $type {
            #[inline]
            fn each_number(&self, $take: &mut dyn FnMut(Number)) {
                let $value = self;
                $body
            }
        }
    )*};
}

values!(f64 => |value, take| take(Number::Real(*value)));
values!(f32, i32, u32, u8 => |value, take| take(Number::Real(f64::from(*value))));
values!(usize => |value, take| take(Number::Real(*value as f64)));
values!(bool => |value, take| take(Number::Truth(*value)));
values!(DVec2, IVec2, UVec2, Vec2, Vec3, Vec4 => |value, take| value.to_array().each_number(take));
values!(Color => |color, take| {
    [color.r, color.g, color.b].map(|byte| f64::from(byte) / 255.0).each_number(take);
    take(Number::Alpha(f64::from(color.a) / 255.0));
});

impl<T: EffectValue> EffectValue for [T] {
    fn each_number(&self, take: &mut dyn FnMut(Number)) {
        self.iter().for_each(|element| element.each_number(take));
    }
}

impl<T: EffectValue, const N: usize> EffectValue for [T; N] {
    fn each_number(&self, take: &mut dyn FnMut(Number)) {
        self[..].each_number(take);
    }
}

impl<T: EffectValue> EffectValue for Vec<T> {
    fn each_number(&self, take: &mut dyn FnMut(Number)) {
        self[..].each_number(take);
    }
}

impl<T: EffectValue + ?Sized> EffectValue for &T {
    fn each_number(&self, take: &mut dyn FnMut(Number)) {
        T::each_number(self, take);
    }
}

macro_rules! tuples {
    ($(($($member:ident $index:tt),*))*) => {$(
        impl<$($member: EffectValue),*> EffectValue for ($($member,)*) {
            fn each_number(&self, take: &mut dyn FnMut(Number)) {
                $(self.$index.each_number(take);)*
            }
        }
    )*};
}

tuples!((A 0, B 1)(A 0, B 1, C 2)(A 0, B 1, C 2, D 3));

/// Checks a value against a parameter, and gives `put` each of its words with its place.
/// It gives their number.
#[inline]
pub(super) fn write(
    parameter: &Parameter,
    value: &impl EffectValue,
    mut put: impl FnMut(usize, u32),
) -> Result<usize> {
    let Parameter { name, type_name, words, element, .. } = parameter;
    let (element, mut count, mut misfit) = (*element as usize, 0, None);
    value.each_number(&mut |number| {
        if matches!(number, Number::Alpha(_)) && element == 3 {
            return;
        }
        match words.get(count).map(|&scalar| (word_of(scalar, number), scalar)) {
            Some((Some(word), _)) => put(count, word),
            Some((None, scalar)) => misfit = misfit.or(Some((scalar, number))),
            None => {}
        }
        count += 1;
    });
    let is_array = type_name.starts_with("array");
    if count != words.len() && !(is_array && count < words.len() && count % element == 0) {
        let needed = words.len();
        return Err(Error::invalid(format!(
            "the parameter `{name}: {type_name}` has {needed} numbers, and was given {count}"
        )));
    }
    misfit.map_or(Ok(count), |(scalar, number)| {
        let allowed = match scalar {
            Scalar::Float => "a finite number that an f32 can hold",
            Scalar::Signed => "a whole number that an i32 can hold",
            Scalar::Unsigned => "a whole number that a u32 can hold",
            Scalar::Truth => "true or false",
        };
        let given = match number {
            Number::Real(value) | Number::Alpha(value) => value.to_string(),
            Number::Truth(value) => value.to_string(),
        };
        Err(Error::out_of_range(&format!("the parameter `{name}`"), given, allowed))
    })
}

#[inline]
fn word_of(scalar: Scalar, number: Number) -> Option<u32> {
    let value = match (scalar, number) {
        (Scalar::Truth, Number::Truth(truth)) => return Some(if truth { u32::MAX } else { 0 }),
        (_, Number::Truth(_)) => return None,
        (_, Number::Real(value) | Number::Alpha(value)) => value,
    };
    match scalar {
        Scalar::Float => (value as f32).is_finite().then(|| float_word(value)),
        Scalar::Signed => (f64::from(value as i32) == value).then_some(value as i32 as u32),
        Scalar::Unsigned => (f64::from(value as u32) == value).then_some(value as u32),
        Scalar::Truth => None,
    }
}
