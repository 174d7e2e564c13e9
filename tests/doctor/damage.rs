//! Ways to miscompile, as edits of naga's IR. Each hits one kind of construct wherever it occurs.

use naga::valid::FunctionInfo;
use naga::{
    BinaryOperator as Op, Binding, Block, Expression, Handle, Literal, MathFunction, Module,
    RelationalFunction, Scalar, Statement, SwizzleComponent, TypeInner, VectorSize,
};

use crate::translation::validate;

/// Applies `damage` to each shader that this thread builds, until it is dropped.
pub struct FaultyDriver;

impl FaultyDriver {
    pub fn new(damage: fn(&mut Module)) -> Self {
        Self::compiling(move |source| {
            let mut module = naga::front::wgsl::parse_str(source).unwrap();
            damage(&mut module);
            module
        })
    }

    pub fn compiling(compile: impl Fn(&str) -> Module + Send + Sync + 'static) -> Self {
        quarrel::doctor::damage::set(Some(std::sync::Arc::new(compile)));
        Self
    }
}

impl Drop for FaultyDriver {
    fn drop(&mut self) {
        quarrel::doctor::damage::set(None);
    }
}

/// The types of one function's expressions.
struct Types<'a>(&'a FunctionInfo, &'a naga::UniqueArena<naga::Type>);

impl Types<'_> {
    fn of(&self, expression: Handle<Expression>) -> &TypeInner {
        self.0[expression].ty.inner_with(self.1)
    }

    fn is(&self, expression: Handle<Expression>, scalar: Scalar) -> bool {
        self.of(expression).scalar() == Some(scalar)
    }

    fn is_vec4(&self, expression: Handle<Expression>, scalar: Scalar) -> bool {
        *self.of(expression) == TypeInner::Vector { size: VectorSize::Quad, scalar }
    }
}

fn each_expression(module: &mut Module, edit: impl Fn(&mut Expression, &Types<'_>)) {
    let info = validate(module);
    let helpers = module.functions.iter_mut().map(|(handle, function)| (function, &info[handle]));
    let entries = module.entry_points.iter_mut().enumerate();
    let entries = entries.map(|(index, entry)| (&mut entry.function, info.get_entry_point(index)));
    for (function, info) in helpers.chain(entries) {
        for (_, expression) in function.expressions.iter_mut() {
            edit(expression, &Types(info, &module.types));
        }
    }
}

fn swap_operator(module: &mut Module, scalar: Scalar, from: Op, to: Op) {
    each_expression(module, |expression, types| match expression {
        Expression::Binary { op, left, .. } if *op == from && types.is(*left, scalar) => *op = to,
        _ => {}
    });
}

pub fn ternary_is_false(module: &mut Module) {
    each_expression(module, |expression, _| {
        if let Expression::Select { accept, reject, .. } = expression {
            *accept = *reject;
        }
    });
}

pub fn lone_store_in_if_is_lost(module: &mut Module) {
    for statement in module.functions.iter_mut().flat_map(|(_, function)| function.body.iter_mut())
    {
        match statement {
            Statement::If { accept, .. } if matches!(accept[..], [Statement::Store { .. }]) => {
                *accept = Block::new();
            }
            _ => {}
        }
    }
}

pub fn unsigned_shifts_go_left(module: &mut Module) {
    swap_operator(module, Scalar::U32, Op::ShiftRight, Op::ShiftLeft);
}

pub fn signed_shifts_go_left(module: &mut Module) {
    swap_operator(module, Scalar::I32, Op::ShiftRight, Op::ShiftLeft);
}

pub fn products_are_sums(module: &mut Module) {
    swap_operator(module, Scalar::U32, Op::Multiply, Op::Add);
}

pub fn vector_and_gives_its_mask(module: &mut Module) {
    each_expression(module, |expression, types| match expression {
        Expression::Binary { op: Op::And, left, right } if types.is_vec4(*left, Scalar::U32) => {
            *left = *right;
        }
        _ => {}
    });
}

pub fn unpacking_is_signed(module: &mut Module) {
    each_expression(module, |expression, _| {
        if let Expression::Math { fun: fun @ MathFunction::Unpack4x8unorm, .. } = expression {
            *fun = MathFunction::Unpack4x8snorm;
        }
    });
}

pub fn all_is_any(module: &mut Module) {
    each_expression(module, |expression, _| {
        if let Expression::Relational { fun, .. } = expression {
            *fun = RelationalFunction::Any;
        }
    });
}

pub fn signed_max_is_min(module: &mut Module) {
    each_expression(module, |expression, types| match expression {
        Expression::Math { fun: fun @ MathFunction::Max, arg, .. }
            if types.is(*arg, Scalar::I32) =>
        {
            *fun = MathFunction::Min;
        }
        _ => {}
    });
}

/// Each integer varying is read from the first one's location.
pub fn integer_varyings_collide(module: &mut Module) {
    each_expression(module, |expression, types| {
        let Expression::AccessIndex { base, index } = expression else { return };
        let TypeInner::Struct { members, .. } = types.of(*base) else { return };
        let is_one = |member: &naga::StructMember| {
            matches!(member.binding, Some(Binding::Location { .. }))
                && types.1[member.ty].inner.scalar() == Some(Scalar::U32)
        };
        if is_one(&members[*index as usize]) {
            *index = members.iter().position(is_one).unwrap() as u32;
        }
    });
}

pub fn float_swizzles_are_reversed(module: &mut Module) {
    each_expression(module, |expression, types| match expression {
        Expression::Swizzle { vector, pattern, .. } if types.is_vec4(*vector, Scalar::F32) => {
            pattern[..2].copy_from_slice(&[SwizzleComponent::Y, SwizzleComponent::X]);
        }
        _ => {}
    });
}

/// The result has the wrong type, so the shader fails validation.
pub fn wide_conversions_are_refused(module: &mut Module) {
    each_expression(module, |expression, types| match expression {
        Expression::As { expr, target: target @ Scalar::F32 }
            if types.is_vec4(*expr, Scalar::I32) =>
        {
            *target = Scalar::U32;
        }
        _ => {}
    });
}

/// It happens to hit one coefficient of the sine.
pub fn one_constant_is_halved(module: &mut Module) {
    each_expression(module, |expression, _| {
        if let Expression::Literal(Literal::U32(value @ 690_000_000..700_000_000)) = expression {
            *value /= 2;
        }
    });
}

pub fn two_at_once(module: &mut Module) {
    lone_store_in_if_is_lost(module);
    unsigned_shifts_go_left(module);
}

/// No tiny shader shows it.
pub fn two_in_large_shaders_only(module: &mut Module) {
    if module.functions.len() > 15 {
        float_swizzles_are_reversed(module);
        unsigned_shifts_go_left(module);
    }
}

/// A default is faulty, and so is another axis's way out.
pub fn default_and_spare_in_large_shaders_only(module: &mut Module) {
    if module.functions.len() > 15 {
        lone_store_in_if_is_lost(module);
        unpacking_is_signed(module);
    }
}
