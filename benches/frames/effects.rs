//! What exact floats cost, beside the same WGSL run as an ordinary shader on the same adapter.

use std::time::Instant;

use quarrel::*;
use wgpu::util::DeviceExt;

use crate::float_quads::describe_texture;
use crate::passes::{MODES, SIZE, disc, draw_all, scatter, time};

const RIPPLE: &str = "
    fn effect(texel: Texel) -> vec4f {
        return source(texel.at + vec2(sin(texel.time + texel.at.y * 0.3) * 3.0, 0.0));
    }";

const NOISE: &str = "
    fn hash(p: vec2f) -> f32 { return fract(sin(dot(p, vec2(12.9898, 78.233))) * 43758.5453); }
    fn noise(p: vec2f) -> f32 {
        let cell = floor(p);
        let share = smoothstep(vec2(0.0), vec2(1.0), fract(p));
        let top = mix(hash(cell), hash(cell + vec2(1.0, 0.0)), share.x);
        return mix(top, mix(hash(cell + vec2(0.0, 1.0)), hash(cell + 1.0), share.x), share.y);
    }";

const CLOUD_SHADOWS: &str = "
    fn effect(texel: Texel) -> vec4f {
        let color = source(texel.at);
        return vec4(color.rgb * (0.6 + 0.4 * noise(texel.at * 0.02 + texel.time)), color.a);
    }";

const FOG: &str = "
    fn effect(texel: Texel) -> vec4f {
        var at = texel.at * 0.01 + texel.time;
        var sum = 0.0;
        var weight = 0.5;
        for (var octave = 0; octave < 5; octave++) {
            sum += noise(at) * weight;
            at = mat2x2f(1.6, 1.2, -1.2, 1.6) * at;
            weight *= 0.5;
        }
        let color = source(texel.at);
        return vec4(mix(color.rgb, vec3(0.8, 0.85, 0.9), 1.0 - exp(-sum * sum * 2.0)), color.a);
    }";

/// What an effect needs to be an ordinary shader. It draws one triangle, and is not blended.
const PLAIN: &str = "
    struct Texel { at: vec2f, size: vec2f, time: f32 }
    @group(0) @binding(0) var art: texture_2d<f32>;
    @group(0) @binding(1) var<uniform> time: vec4f;
    fn source(at: vec2f) -> vec4f { return textureLoad(art, vec2i(floor(at)), 0); }
    @vertex fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
        return vec4(vec2f(vec2(index & 1u, index >> 1u)) * 4.0 - 1.0, 0.0, 1.0);
    }
    @fragment fn fragment(@builtin(position) at: vec4f) -> @location(0) vec4f {
        return effect(Texel(at.xy, vec2f(textureDimensions(art)), time.x));
    }";

/// Milliseconds for a frame of `wgsl` with the device's own floats.
fn plain_ms((device, queue): &(wgpu::Device, wgpu::Queue), wgsl: &str, art: &Image) -> Result<f64> {
    let source = wgpu::ShaderSource::Wgsl(format!("{wgsl}{PLAIN}").into());
    let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
    let describe = |usage| describe_texture(SIZE.into(), usage);
    let canvas = device.create_texture(&describe(wgpu::TextureUsages::RENDER_ATTACHMENT));
    let (entry_point, compilation_options) = (None, wgpu::PipelineCompilationOptions::default);
    let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: wgpu::VertexState {
            module,
            entry_point,
            compilation_options: compilation_options(),
            buffers: &[],
        },
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point,
            compilation_options: compilation_options(),
            targets: &[Some(canvas.format().into())],
        }),
        multiview_mask: None,
        cache: None,
    });
    let bytes: Vec<u8> = art.pixels().iter().flat_map(|it| [it.r, it.g, it.b, it.a]).collect();
    let sampled = describe(wgpu::TextureUsages::TEXTURE_BINDING);
    let art = device.create_texture_with_data(queue, &sampled, Default::default(), &bytes);
    let [art, canvas] = [art, canvas].map(|texture| texture.create_view(&Default::default()));
    let time = device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
        label: None,
        contents: bytemuck::bytes_of(&[1.5_f32; 4]),
        usage: wgpu::BufferUsages::UNIFORM,
    });
    let bindings = device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &pipeline.get_bind_group_layout(0),
        entries: &[
            wgpu::BindGroupEntry { binding: 0, resource: wgpu::BindingResource::TextureView(&art) },
            wgpu::BindGroupEntry { binding: 1, resource: time.as_entire_binding() },
        ],
    });
    crate::median_ms(|| {
        let (start, mut encoder) =
            (Instant::now(), device.create_command_encoder(&Default::default()));
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &canvas,
                depth_slice: None,
                resolve_target: None,
                ops: Default::default(),
            })],
            ..Default::default()
        });
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &bindings, &[]);
        pass.draw(0..3, 0..1);
        drop(pass);
        queue.submit([encoder.finish()]);
        device.poll(wgpu::PollType::wait_indefinitely()).expect("the device finishes its work");
        Ok(start.elapsed())
    })
}

/// Milliseconds for a whole frame in which the atlas's clock has moved on.
fn moving_ms(
    mode: Mode,
    atlas: &Atlas,
    mut record: impl FnMut(&mut Scene) -> Result,
) -> Result<f64> {
    let moved = |scene: &mut Scene| {
        atlas.set_time((atlas.time() + 1.0 / 60.0) % 10.0)?;
        record(scene)
    };
    Ok(time(mode, atlas, moved)?.0)
}

pub fn run() -> Result {
    let (atlas, mut rng) = (Atlas::new(), fastrand::Rng::with_seed(1));
    let art = Image::from_fn(SIZE, |_| Color::hex(rng.u32(..1 << 24)))?;
    let picture = Sprite::new(atlas.add_frame(&art.clone().into(), 0.0)?).pivot([0.0, 0.0]);
    let device = crate::frames::baseline_device();
    for (name, wgsl) in [
        ("ripple", RIPPLE.to_owned()),
        ("cloud shadows", format!("{NOISE}{CLOUD_SHADOWS}")),
        ("fog", format!("{NOISE}{FOG}")),
    ] {
        let effect = Effect::new(name, &wgsl)?;
        let plain =
            device.as_ref().map_or(Ok(f64::NAN), |(device, _)| plain_ms(device, &wgsl, &art))?;
        print!("{name}, times the {plain:.2} ms of the plain shader:");
        for mode in MODES {
            let ms = moving_ms(mode, &atlas, |scene| scene.draw_with(&effect, picture))?;
            print!(" {mode} {:.2}", ms / plain);
        }
        println!();
    }

    for mode in MODES {
        print!("{mode}, milliseconds with each of the shelf on the picture:");
        for ready in Shelf::ALL {
            let effect = ready.effect()?.extras([picture.settings().frame])?;
            let filtered =
                |scene: &mut Scene| scene.draw(picture).and_then(|()| scene.filter(&effect));
            print!(" {} {:.1}", ready.name(), moving_ms(mode, &atlas, filtered)?);
        }
        println!();
    }
    Ok(())
}

pub fn run_dissolves() -> Result {
    /// The two frames take turns, since the speed of a second core drifts from second to second.
    const ROUNDS: usize = 5;
    let (atlas, mut dissolve) = (Atlas::new(), Shelf::Dissolve.effect()?);
    let sprites = scatter(disc(&atlas, 16)?, 1000, SIZE);
    for mode in MODES.into_iter().filter(|mode| crate::wanted(mode.name(), &MODES.map(Mode::name)))
    {
        let mut rounds = Vec::new();
        for _ in 0..ROUNDS {
            let whole = moving_ms(mode, &atlas, |scene| draw_all(scene, &sprites))?;
            let dissolving = moving_ms(mode, &atlas, |scene| {
                let time = atlas.time();
                sprites.iter().zip(0..).try_for_each(|(&sprite, index)| {
                    dissolve.set("amount", (time * 0.0917 + f64::from(index) / 1e3).fract())?;
                    scene.draw_with(&dissolve, sprite)
                })
            })?;
            rounds.push((dissolving / whole, whole));
        }
        rounds.sort_by(|a, b| a.0.total_cmp(&b.0));
        let ((ratio, whole), least, most) = (rounds[ROUNDS / 2], rounds[0].0, rounds[ROUNDS - 1].0);
        println!(
            "{mode}: 1,000 dissolving sprites, times their {whole:.2} ms: {ratio:.2} ({least:.2} to {most:.2})"
        );
    }
    Ok(())
}
