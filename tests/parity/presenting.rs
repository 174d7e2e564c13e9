//! The canvas's bytes reach the screen unchanged.

use quarrel::wgpu::{self, Adapter, TextureFormat};
use quarrel::*;

use crate::support::{Outcome, Suite};
use crate::{open, same};

pub fn add(suite: &mut Suite) {
    suite.on_each_adapter("every byte reaches every kind of target", every_target);
    suite.on_each_adapter("a target that cannot blend is exact or refused", full_floats);
    suite.on_each_adapter("every other target is drawn on or refused", other_targets);
    suite.on_each_adapter("a pass with depth and many samples", depth_and_samples);
    suite.on_each_adapter("gliding planes are the CPU's, also in pieces", gliding);
}

fn texture(
    device: &wgpu::Device,
    target: Target,
    format: TextureFormat,
    usage: wgpu::TextureUsages,
) -> wgpu::TextureView {
    let descriptor = wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d {
            width: target.size.x,
            height: target.size.y,
            depth_or_array_layers: 1,
        },
        mip_level_count: 1,
        sample_count: target.sample_count,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | usage,
        view_formats: &[],
        texture_binding_view_dimension: None,
    };
    device.create_texture(&descriptor).create_view(&Default::default())
}

/// Records and presents `scene` on a transparent screen, and reads that back.
pub fn presented(
    renderer: &mut Renderer,
    queue: &wgpu::Queue,
    scene: &Scene,
    target: Target,
) -> Result<Image> {
    let texels = presented_on(wgpu::Color::TRANSPARENT, renderer, queue, scene, target)?;
    let swapped = target.format.remove_srgb_suffix() == TextureFormat::Bgra8Unorm;
    let color = |&[r, g, b, a]: &[u8; 4]| {
        if swapped { Color::rgba(b, g, r, a) } else { Color::rgba(r, g, b, a) }
    };
    Image::new(target.size, texels.as_chunks().0.iter().map(color).collect())
}

/// The same on a screen of this colour, as the bytes of the target's format.
fn presented_on(
    below: wgpu::Color,
    renderer: &mut Renderer,
    queue: &wgpu::Queue,
    scene: &Scene,
    target: Target,
) -> Result<Vec<u8>> {
    let device = &renderer.device().unwrap().clone();
    let none = wgpu::TextureUsages::empty();
    let screen = texture(
        device,
        Target { sample_count: 1, ..target },
        target.format,
        wgpu::TextureUsages::COPY_SRC,
    );
    let samples = (target.sample_count > 1).then(|| texture(device, target, target.format, none));
    let depth = target.depth_format.map(|format| texture(device, target, format, none));
    let (mut encoder, mut canvas) =
        (device.create_command_encoder(&Default::default()), Canvas::new());
    renderer.record(scene, &mut canvas, &mut encoder)?;
    let pass = wgpu::RenderPassDescriptor {
        color_attachments: &[Some(wgpu::RenderPassColorAttachment {
            view: samples.as_ref().unwrap_or(&screen),
            depth_slice: None,
            resolve_target: samples.is_some().then_some(&screen),
            ops: wgpu::Operations { load: wgpu::LoadOp::Clear(below), ..Default::default() },
        })],
        depth_stencil_attachment: depth.as_ref().map(|view| {
            wgpu::RenderPassDepthStencilAttachment {
                view,
                depth_ops: Some(Default::default()),
                stencil_ops: None,
            }
        }),
        ..Default::default()
    };
    renderer.present(&mut canvas, &mut encoder.begin_render_pass(&pass), target)?;

    let row = target.size.x * target.format.block_copy_size(None).unwrap();
    let pitch = row.next_multiple_of(256);
    let usage = wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ;
    let size = u64::from(pitch * target.size.y);
    let buffer = device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size,
        usage,
        mapped_at_creation: false,
    });
    let layout =
        wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(pitch), rows_per_image: None };
    let to = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
    encoder.copy_texture_to_buffer(screen.texture().as_image_copy(), to, screen.texture().size());
    encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., Result::unwrap);
    queue.submit([encoder.finish()]);
    device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    let bytes = buffer.get_mapped_range(..).unwrap();
    Ok(bytes.chunks(pitch as usize).flat_map(|line| &line[..row as usize]).copied().collect())
}

fn every_byte() -> Result<(Scene, Image)> {
    let art = Image::from_fn([16, 16], |at| {
        Color::hex(((at.y * 16 + at.x) as u32 * 0x01_0101) ^ 0x00_55aa)
    })?;
    let mut scene = Scene::new(&Atlas::new(), [16, 16])?;
    scene.draw(Sprite::new(scene.atlas().add(&art.clone().into())?.frame(0)?).pivot([0.0, 0.0]))?;
    Ok((scene, art))
}

/// The art enlarged by plain division, with nothing in the letterbox.
fn enlarged(art: &Image, screen: UVec2) -> Result<Image> {
    let scale = (screen.min_element() as i32 / 16).max(1);
    let corner = (screen.as_ivec2() - 16 * scale).div_euclid(IVec2::splat(2));
    Image::from_fn(screen, |at| {
        art.get((at - corner).div_euclid(IVec2::splat(scale))).unwrap_or_default()
    })
}

fn every_target(adapter: &Adapter) -> Outcome {
    let ((scene, art), (device, queue)) = (every_byte()?, open(adapter, adapter.limits()));
    let mut renderer = Renderer::on_device(&device, &queue, Mode::Cpu);
    for format in [TextureFormat::Rgba8Unorm, TextureFormat::Bgra8Unorm]
        .into_iter()
        .flat_map(|plain| [plain, plain.add_srgb_suffix()])
    {
        for size in [[16, 16], [53, 49], [131, 250], [9, 40]].map(UVec2::from) {
            let got = presented(&mut renderer, &queue, &scene, Target::new(format, size))?;
            same(format_args!("{format:?} at {size}"), &got, &enlarged(&art, size)?)?;
        }
    }
    Ok(())
}

fn full_floats(adapter: &Adapter) -> Outcome {
    let ((_, art), (device, queue)) = (every_byte()?, open(adapter, adapter.limits()));
    let mut renderer = Renderer::on_device(&device, &queue, Mode::Cpu);
    // The art leaves the rest of this canvas transparent.
    let mut scene = Scene::new(&Atlas::new(), [20, 16])?;
    scene
        .draw(Sprite::new(scene.atlas().add_frame(&art.clone().into(), 0.0)?).pivot([0.0, 0.0]))?;
    let target = Target::new(TextureFormat::Rgba32Float, scene.size());
    if !can_draw_on(adapter, target.format) {
        return is_refused(&mut renderer, &scene, target, "cannot draw on Rgba32Float");
    }
    let texels = presented_on(wgpu::Color::GREEN, &mut renderer, &queue, &scene, target)?;
    let byte = |light: f32| {
        let encoded = if light <= 0.003_130_8 {
            light * 12.92
        } else {
            1.055 * light.powf(1.0 / 2.4) - 0.055
        };
        (encoded * 255.0).round() as u8
    };
    let floats: Vec<[f32; 4]> = bytemuck::pod_collect_to_vec(&texels);
    let colors =
        floats.iter().map(|texel| texel.map(byte)).map(|[r, g, b, a]| Color::rgba(r, g, b, a));
    let want = Image::from_fn(target.size, |at| art.get(at).unwrap_or(Color::hex(0x00ff00)))?;
    same("floats", &Image::new(target.size, colors.collect())?, &want)?;

    scene.set_background(Color::WHITE.with_alpha(99));
    let error =
        presented_on(wgpu::Color::GREEN, &mut renderer, &queue, &scene, target).unwrap_err();
    assert!(error.to_string().contains("cannot blend on Rgba32Float"), "{error}");
    Ok(())
}

fn other_targets(adapter: &Adapter) -> Outcome {
    use TextureFormat::*;
    let ((mut scene, _), (device, queue)) = (every_byte()?, open(adapter, adapter.limits()));
    let mut renderer = Renderer::on_device(&device, &queue, Mode::Cpu);
    scene.clear();
    scene.set_background(Color::WHITE);
    let (half, float) = (&0x3c00_u16.to_le_bytes()[..], &1_f32.to_le_bytes()[..]);
    let full = &[255][..];
    for (format, white) in [
        (R8Unorm, full),
        (Rg8Unorm, full),
        (Rgb10a2Unorm, full),
        (R16Float, half),
        (Rgba16Float, half),
        (R32Float, float),
        (Rg32Float, float),
    ] {
        let target = Target::new(format, scene.size());
        if !can_draw_on(adapter, format) {
            is_refused(&mut renderer, &scene, target, "cannot draw on")?;
            continue;
        }
        let texels = presented_on(wgpu::Color::BLACK, &mut renderer, &queue, &scene, target)?;
        assert!(texels.chunks(white.len()).all(|channel| channel == white), "{format:?}");
    }

    let plain = Target::new(Rgba8Unorm, scene.size());
    for (target, words) in [
        (Target { format: Rgba8Uint, ..plain }, "Rgba8Uint does not hold colours"),
        (Target { format: R32Sint, ..plain }, "R32Sint does not hold colours"),
        (Target { format: Depth32Float, ..plain }, "Depth32Float does not hold colours"),
        (Target { format: Bc1RgbaUnorm, ..plain }, "cannot draw on Bc1RgbaUnorm"),
        (Target { sample_count: 3, ..plain }, "sample count of 3"),
        (Target { depth_format: Some(R8Unorm), ..plain }, "R8Unorm is not a depth"),
    ] {
        is_refused(&mut renderer, &scene, target, words)?;
    }
    Ok(())
}

fn can_draw_on(adapter: &Adapter, format: TextureFormat) -> bool {
    let usages = adapter.get_texture_format_features(format).allowed_usages;
    usages.contains(wgpu::TextureUsages::RENDER_ATTACHMENT)
}

/// No pass need exist for such a target, so it is offered an ordinary one.
fn is_refused(renderer: &mut Renderer, scene: &Scene, target: Target, words: &str) -> Outcome {
    let device = &renderer.device().unwrap().clone();
    let (mut encoder, mut canvas) =
        (device.create_command_encoder(&Default::default()), Canvas::new());
    renderer.record(scene, &mut canvas, &mut encoder)?;
    let plain = Target::new(TextureFormat::Rgba8Unorm, scene.size());
    let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(wgpu::RenderPassColorAttachment {
            view: &texture(device, plain, plain.format, wgpu::TextureUsages::empty()),
            depth_slice: None,
            resolve_target: None,
            ops: Default::default(),
        })],
        ..Default::default()
    });
    let error = renderer.present(&mut canvas, &mut pass, target).unwrap_err();
    assert!(error.kind() == ErrorKind::Unsupported && error.to_string().contains(words), "{error}");
    Ok(())
}

fn depth_and_samples(adapter: &Adapter) -> Outcome {
    let ((scene, art), (device, queue)) = (every_byte()?, open(adapter, adapter.limits()));
    let plain = Target::new(TextureFormat::Rgba8Unorm, [50, 37]);
    let target =
        Target { sample_count: 4, depth_format: Some(TextureFormat::Depth24Plus), ..plain };
    let got =
        presented(&mut Renderer::on_device(&device, &queue, Mode::Cpu), &queue, &scene, target)?;
    same("four samples", &got, &enlarged(&art, target.size)?)
}

fn gliding(adapter: &Adapter) -> Outcome {
    let (device, queue) =
        open(adapter, wgpu::Limits::downlevel_defaults().or_worse_values_from(&adapter.limits()));
    let (mut scene, _) = every_byte()?;
    let glow =
        scene.atlas().add(&Art::decode(include_bytes!("../../assets/glow.png"))?)?.frame(0)?;
    let tile =
        scene.atlas().add(&Art::decode(include_bytes!("../../assets/items.png"))?)?.frame(0)?;
    for (size, screen) in [([70, 40], [283, 165]), ([2100, 12], [2048, 12])] {
        scene.clear();
        scene.set_size(size)?;
        scene.set_background(Color::hex(0x304050));
        scene.set_camera(Camera::gliding([10.3, -4.4]))?;
        scene.set_layer(-1, Layer::parallax(0.5))?;
        scene.set_layer(1, Layer::SCREEN)?;
        for x in (0..size[0]).step_by(45).map(f64::from) {
            scene.draw(Sprite::new(tile).at([x, 3.0]).layer(-1))?;
            scene.draw(Sprite::new(tile).at([x, 12.0]))?;
            scene.draw(Sprite::new(glow).at([x, 9.0]).blend(Blend::Add).layer(1))?;
            scene.draw(
                Sprite::new(glow)
                    .at([x + 20.0, 9.0])
                    .blend(Blend::Multiply)
                    .tint(Color::hex(0x4080c0))
                    .layer(1),
            )?;
        }
        scene.draw(Sprite::new(glow).at([40.3, 15.6]).followed(true))?;

        let mut canvas = Canvas::new();
        Renderer::new(Mode::Reference)?.draw(&scene, &mut canvas)?;
        let want = pollster::block_on(canvas.screenshot(screen))?;
        for mode in [Mode::Tiles, Mode::Cpu] {
            let mut renderer = Renderer::on_device(&device, &queue, mode);
            renderer.set_self_check(false);
            same(
                mode,
                &presented(
                    &mut renderer,
                    &queue,
                    &scene,
                    Target::new(TextureFormat::Rgba8Unorm, screen),
                )?,
                &want,
            )?;
        }
    }
    Ok(())
}
