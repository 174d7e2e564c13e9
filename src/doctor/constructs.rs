//! Tiny shaders that each hold one construct. They compile in a moment, so they guide the search,
//! and one that fails is the smallest WGSL to send to a driver's maker.
//!
//! Their inputs come from a texture, so that no compiler can fold them away.

use fastrand::Rng;
use glam::UVec2;
use wgpu::{TextureFormat, TextureUsages};

use super::check::{Answer, Outcome, Pictures, Question};
use super::trial::Bench;
use crate::draw::blend::{brighten, mingle, modulate};
use crate::gpu::canvas::begin_pass;
use crate::gpu::spelling::AXES;
use crate::{Color, Image, Rect, Spelling};

const SIZE: UVec2 = UVec2::new(32, 16);

/// The axes that other probes are built on, each after those that it needs itself, and the call
/// that shows the need.
pub(super) const FOUNDATIONS: [(&str, &str); 3] =
    [("position", "pixel_of("), ("choice", "pick("), ("shifts", "shr(")];

/// What a probe should make of the inputs a, b, c and d.
type Twin = fn([u32; 4]) -> u32;

/// Something that the shaders have no other way to write.
pub(super) struct Operation {
    pub name: &'static str,
    pub words: &'static str,
    expression: &'static str,
    twin: Twin,
}

macro_rules! operations {
    ($($name:literal, $words:literal, $expression:literal, $twin:expr;)*) => {
        &[$(Operation { name: $name, words: $words, expression: $expression, twin: $twin }),*]
    };
}

/// Each comes after any that it uses, so the first to fail is the one at fault.
pub(super) const OPERATIONS: &[Operation] = operations! {
    "load", "loading a texel of an integer texture", "a", |[a, ..]| a;
    "add", "integer addition", "a + b", |[a, b, ..]| a.wrapping_add(b);
    "subtract", "integer subtraction", "a - b", |[a, b, ..]| a.wrapping_sub(b);
    "multiply", "integer multiplication", "a * b", |[a, b, ..]| a.wrapping_mul(b);
    "negate", "integer negation", "u32(-i32(a))", |[a, ..]| a.wrapping_neg();
    "and", "bitwise `&`", "a & b", |[a, b, ..]| a & b;
    "or", "bitwise `|`", "a | b", |[a, b, ..]| a | b;
    "xor", "bitwise `^`", "a ^ b", |[a, b, ..]| a ^ b;
    "not", "bitwise `~`", "~a", |[a, ..]| !a;
    "shift left", "left shifts", "a << d", |[a, _, _, d]| a << d;
    "min", "unsigned `min`", "min(a, b)", |[a, b, ..]| a.min(b);
    "max", "unsigned `max`", "max(a, b)", |[a, b, ..]| a.max(b);
    "signed min", "signed `min`", "u32(min(i32(a), i32(b)))",
        |[a, b, ..]| (a as i32).min(b as i32) as u32;
    "signed max", "signed `max`", "u32(max(i32(a), i32(b)))",
        |[a, b, ..]| (a as i32).max(b as i32) as u32;
    "unequal", "comparing by `!=`", "pick(a != b, 1u, 0u)", |[a, b, ..]| (a != b).into();
    "equal", "comparing by `==`", "pick(a == b, 1u, 0u)", |[a, b, ..]| (a == b).into();
    "less", "unsigned `<`", "pick(a < b, 1u, 0u)", |[a, b, ..]| (a < b).into();
    "at most", "unsigned `<=`", "pick(a <= b, 1u, 0u)", |[a, b, ..]| (a <= b).into();
    "greater", "unsigned `>`", "pick(a > b, 1u, 0u)", |[a, b, ..]| (a > b).into();
    "at least", "unsigned `>=`", "pick(a >= b, 1u, 0u)", |[a, b, ..]| (a >= b).into();
    "signed less", "signed `<`", "pick(i32(a) < i32(b), 1u, 0u)",
        |[a, b, ..]| ((a as i32) < b as i32).into();
    "signed at most", "signed `<=`", "pick(i32(a) <= i32(b), 1u, 0u)",
        |[a, b, ..]| (a as i32 <= b as i32).into();
    "signed at least", "signed `>=`", "pick(i32(a) >= i32(b), 1u, 0u)",
        |[a, b, ..]| (a as i32 >= b as i32).into();
    "both", "`&` of booleans", "pick((a != b) & (c != 0u), 1u, 0u)",
        |[a, b, c, _]| (a != b && c != 0).into();
    "either", "`|` of booleans", "pick((a != b) | (c != 0u), 1u, 0u)",
        |[a, b, c, _]| (a != b || c != 0).into();
    "differ", "`!=` of booleans", "pick((a != b) != (c != 0u), 1u, 0u)",
        |[a, b, c, _]| ((a != b) != (c != 0)).into();
    "opposite", "`!` of a boolean", "pick(!(a != b), 1u, 0u)", |[a, b, ..]| (a == b).into();
    "floats", "converting between signed integers and floats", "u32(i32(f32(i32(c - 128u))))",
        |[_, _, c, _]| c.wrapping_sub(128);
};

macro_rules! probe {
    ($name:literal) => {
        include_str!(concat!("../../shaders/probes/", $name, ".wgsl"))
    };
}

fn in_fragment(body: &str) -> String {
    format!("fn probe(a: u32, b: u32, c: u32, d: u32) -> u32 {{\n    {body}\n}}\n\n")
        + probe!("fragment")
}

/// Its floats lie between an eighth and 2 either way. A fused sum rounds otherwise.
const FLOATS: &str = "hidden_zero = d & 32u;
    let x = (a & 0x81ffffffu) | 0x3e000000u;
    let y = (b & 0x81ffffffu) | 0x3e000000u;
    let whole = float_floor(float_subtract(float_multiply(x, float_from_signed(c)), y));
    return (float_add(float_multiply(x, y), float_max(x, y)) & 0x7fffffffu) + float_to_signed(whole);";

/// The entry points that call every function of an axis.
fn axis_probe(axis: &str) -> (String, Twin) {
    let giving = |expression: &str| in_fragment(&format!("return {expression};"));
    match axis {
        "choice" => (giving("pick(c != 0u, a, b)"), |[a, b, c, _]| if c != 0 { a } else { b }),
        "shifts" => (giving("shr(a, d) + u32(sar(i32(b), d))"), |[a, b, _, d]| {
            (a >> d).wrapping_add_signed(b as i32 >> d)
        }),
        "bounds" => (giving("pick(inside(vec2(a, b), vec2(c, d)), 1u, 0u)"), |[a, b, c, d]| {
            (a < c && b < d).into()
        }),
        "lanes" => (giving("modulate(a, b) + mingle(a, b, c) + brighten(a, b)"), |[a, b, c, _]| {
            modulate(a, b).wrapping_add(mingle(a, b, c)).wrapping_add(brighten(a, b))
        }),
        // The second term shows faults that would cancel on the way back.
        "unpacking" => {
            (giving("from_unorm(to_unorm(a)) + u32(to_unorm(b).y * 255.0 + 0.5)"), |[a, b, ..]| {
                a.wrapping_add(b >> 8 & 255)
            })
        }
        "corners" => (probe!("corners").into(), |[a, ..]| a & 3),
        "varyings" => (probe!("varyings").into(), |all| all.into_iter().fold(0, u32::wrapping_add)),
        "void" => (in_fragment("skip_if_void(a << 24u);\n    return a << 24u;"), |[a, ..]| a << 24),
        "floats" => (in_fragment(FLOATS) + "var<private> hidden_zero: u32;\n", |[a, b, c, _]| {
            let [x, y] = [a, b].map(|bits| f32::from_bits(bits & 0x81ff_ffff | 0x3e00_0000));
            let whole = (x * c as f32 - y).floor() as i32;
            (x * y + x.max(y)).abs().to_bits().wrapping_add_signed(whole)
        }),
        _ => (giving("a"), |[a, ..]| a),
    }
}

/// The whole source of a tiny shader, and its twin. `None` for a question about a real shader.
pub(super) fn shader(question: Question, spelling: Spelling) -> Option<(String, Twin)> {
    let (mut source, twin, own) = match question {
        Question::Operation(index) => {
            let Operation { expression, twin, .. } = OPERATIONS[index];
            (in_fragment(&format!("return {expression};")), twin, "")
        }
        Question::Axis(axis) => {
            let (entries, twin) = axis_probe(AXES[axis].name);
            let form = &AXES[axis].forms[spelling.form(axis)];
            (format!("{}\n{entries}", form.source), twin, AXES[axis].name)
        }
        _ => return None,
    };
    for (axis, form) in spelling.forms().filter(|(axis, _)| axis.name != own) {
        if FOUNDATIONS.iter().any(|&(name, call)| name == axis.name && source.contains(call)) {
            source = format!("{source}\n{}", form.source);
        }
    }
    Some((probe!("common").to_owned() + &source, twin))
}

/// One row for each pixel: edge cases, small numbers, equal pairs and noise.
fn inputs() -> Vec<[u32; 4]> {
    let mut rng = Rng::with_seed(0x5eed);
    let row = |index: u32| {
        let [a, b] = [(); 2].map(|()| match rng.u8(..4) {
            0 => (1_u32 << rng.u32(..32)).wrapping_add_signed(rng.i32(-1..=1)),
            1 => rng.i32(-4..32) as u32,
            _ => rng.u32(..),
        });
        let (c, d) = (if index < 256 { index } else { rng.u32(..3) * 9 }, rng.u32(..32));
        match index % 8 {
            0 => [a, a, c, d],
            1 => [c.wrapping_sub(a & 1), d.wrapping_sub(b & 1), c, d],
            _ => [a, b, c, d],
        }
    };
    (0..SIZE.element_product()).map(row).collect()
}

/// A triangle round each pixel's centre. A vertex is its clip position, then its point in pixels.
fn triangles() -> Vec<[f32; 6]> {
    let corners = Rect::new(0, 0, SIZE.x, SIZE.y).pixels().flat_map(|pixel| {
        [[0.5, 0.125], [0.875, 0.875], [0.125, 0.875]].map(|[right, down]| {
            let (x, y) = (pixel.x as f32 + right, pixel.y as f32 + down);
            [x * 2.0 / SIZE.x as f32 - 1.0, 1.0 - y * 2.0 / SIZE.y as f32, 0.0, 1.0, x, y]
        })
    });
    corners.collect()
}

impl Bench {
    /// Runs a tiny shader. Each pixel of the pictures is one result, lowest byte first.
    pub(super) async fn construct(&self, source: String, twin: Twin) -> Answer {
        let (inputs, triangles) = (inputs(), triangles());
        let (device, queue) = (&self.pipelines.device, &self.pipelines.queue);
        let texture = |format, usage| {
            let texture = device.create_texture(&wgpu::TextureDescriptor {
                label: Some("quarrel probe"),
                size: wgpu::Extent3d { width: SIZE.x, height: SIZE.y, depth_or_array_layers: 1 },
                mip_level_count: 1,
                sample_count: 1,
                dimension: wgpu::TextureDimension::D2,
                format,
                usage,
                view_formats: &[],
                texture_binding_view_dimension: None,
            });
            texture.create_view(&Default::default())
        };
        let record = |encoder: &mut wgpu::CommandEncoder| {
            let usage = TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST;
            let table = texture(TextureFormat::Rgba32Uint, usage);
            queue.write_texture(
                table.texture().as_image_copy(),
                bytemuck::cast_slice(&inputs),
                wgpu::TexelCopyBufferLayout {
                    bytes_per_row: Some(SIZE.x * 16),
                    ..Default::default()
                },
                table.texture().size(),
            );
            let vertices = device.create_buffer(&wgpu::BufferDescriptor {
                label: Some("quarrel probe"),
                size: size_of_val(&triangles[..]) as u64,
                usage: wgpu::BufferUsages::VERTEX | wgpu::BufferUsages::COPY_DST,
                mapped_at_creation: false,
            });
            queue.write_buffer(&vertices, 0, bytemuck::cast_slice(&triangles));

            let pipeline = pipeline(device, &self.pipelines.compile(source));
            let resources = [wgpu::BindingResource::TextureView(&table)];
            let group = self.pipelines.bind(&pipeline.get_bind_group_layout(0), resources);
            let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC;
            let results = texture(TextureFormat::R32Uint, usage);
            let mut pass = begin_pass(encoder, &results, Some(0));
            pass.set_pipeline(&pipeline);
            pass.set_bind_group(0, &group, &[]);
            pass.set_vertex_buffer(0, vertices.slice(..));
            pass.draw(0..triangles.len() as u32, 0..1);
            Ok(results)
        };
        let got = self.read(&self.submit(record).await?).await?;
        let want = inputs.iter().map(|&row| Color::from_word(twin(row))).collect();
        Ok(Pictures { got, want: Image::new(SIZE, want).map_err(Outcome::refused)? })
    }
}

fn pipeline(device: &wgpu::Device, module: &wgpu::ShaderModule) -> wgpu::RenderPipeline {
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some("quarrel probe"),
        layout: None,
        vertex: wgpu::VertexState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[Some(wgpu::VertexBufferLayout {
                array_stride: size_of::<[f32; 6]>() as u64,
                step_mode: wgpu::VertexStepMode::Vertex,
                attributes: &wgpu::vertex_attr_array![0 => Float32x4, 1 => Float32x2],
            })],
        },
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(TextureFormat::R32Uint.into())],
        }),
        multiview_mask: None,
        cache: None,
    })
}
