//! The baseline: sprites drawn the usual way on wgpu, with one instanced draw of float quads from one atlas.

use wgpu::util::DeviceExt;

use crate::common::Contestant;
use crate::common::art::Picture;
use crate::common::atlas::Atlas;
use crate::common::workload::{BACKGROUND, DrawOrder, Sprite, Workload};

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

/// The shader's `Instance`.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
struct Instance {
    at: [f32; 2],
    size: [f32; 2],
    angle: f32,
    uv_rect: [f32; 4],
    tint: [u8; 4],
}

struct Frame {
    size: [f32; 2],
    uv_rect: [f32; 4],
}

pub struct FloatQuads {
    device: wgpu::Device,
    queue: wgpu::Queue,
    pipeline: wgpu::RenderPipeline,
    bindings: wgpu::BindGroup,
    canvas: wgpu::TextureView,
    frames: Vec<Frame>,
    order: DrawOrder,
    instances: Vec<Instance>,
    instance_buffer: wgpu::Buffer,
}

impl FloatQuads {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, workload: &Workload) -> Self {
        let Atlas { picture, rects } = Atlas::pack(&workload.frames);
        let (atlas_width, atlas_height) = (picture.width as f32, picture.height as f32);
        let frames = rects.iter().map(|rect| {
            let [x, y, width, height] = rect.map(|texels| texels as f32);
            let uv_rect = [
                x / atlas_width,
                y / atlas_height,
                (x + width) / atlas_width,
                (y + height) / atlas_height,
            ];
            Frame { size: [width, height], uv_rect }
        });
        let atlas = device.create_texture_with_data(
            queue,
            &describe_texture(
                [picture.width, picture.height],
                wgpu::TextureUsages::TEXTURE_BINDING,
            ),
            Default::default(),
            picture.bytes(),
        );
        let atlas = atlas.create_view(&Default::default());
        let nearest = device.create_sampler(&Default::default());
        let pipeline = create_pipeline(device, workload.size);
        let bindings = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &pipeline.get_bind_group_layout(0),
            entries: &[
                wgpu::BindGroupEntry {
                    binding: 0,
                    resource: wgpu::BindingResource::TextureView(&atlas),
                },
                wgpu::BindGroupEntry {
                    binding: 1,
                    resource: wgpu::BindingResource::Sampler(&nearest),
                },
            ],
        });
        let canvas_usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC;
        let canvas = device.create_texture(&describe_texture(workload.size, canvas_usage));
        let instance_bytes = workload.sprites.len() * size_of::<Instance>();
        Self {
            device: device.clone(),
            queue: queue.clone(),
            pipeline,
            bindings,
            canvas: canvas.create_view(&Default::default()),
            frames: frames.collect(),
            order: DrawOrder::new(workload),
            instances: Vec::new(),
            instance_buffer: create_buffer(
                device,
                instance_bytes as u64,
                wgpu::BufferUsages::VERTEX,
            ),
        }
    }

    fn wait(&self) {
        self.device
            .poll(wgpu::PollType::wait_indefinitely())
            .expect("the device finishes its work");
    }
}

impl Contestant for FloatQuads {
    fn draw(&mut self, sprites: &[Sprite]) {
        self.instances.clear();
        self.instances.extend(self.order.of(sprites).map(|(_, sprite)| {
            let Frame { size, uv_rect } = self.frames[usize::from(sprite.frame)];
            let [width, height] = size.map(|side| side * sprite.scale);
            let size = [if sprite.flip_x { -width } else { width }, height];
            Instance { at: sprite.at, size, angle: sprite.angle, uv_rect, tint: sprite.tint }
        }));
        self.queue.write_buffer(&self.instance_buffer, 0, bytemuck::cast_slice(&self.instances));

        let [r, g, b, a] = BACKGROUND.map(|byte| f64::from(byte) / 255.0);
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &self.canvas,
                depth_slice: None,
                resolve_target: None,
                ops: wgpu::Operations {
                    load: wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a }),
                    ..Default::default()
                },
            })],
            ..Default::default()
        });
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.bindings, &[]);
        pass.set_vertex_buffer(0, self.instance_buffer.slice(..));
        pass.draw(0..4, 0..sprites.len() as u32);
        drop(pass);
        self.queue.submit([encoder.finish()]);
        self.wait();
    }

    fn picture(&mut self) -> Picture {
        let canvas = self.canvas.texture();
        let row_bytes = (canvas.width() * 4).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer = create_buffer(
            &self.device,
            u64::from(row_bytes * canvas.height()),
            wgpu::BufferUsages::MAP_READ,
        );
        let layout =
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row_bytes), ..Default::default() };
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let destination = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
        encoder.copy_texture_to_buffer(canvas.as_image_copy(), destination, canvas.size());
        self.queue.submit([encoder.finish()]);
        buffer
            .map_async(wgpu::MapMode::Read, .., |mapped| mapped.expect("the buffer can be mapped"));
        self.wait();
        Picture::from_rows(
            canvas.width(),
            canvas.height(),
            &buffer.get_mapped_range(..).expect("it is mapped"),
        )
    }
}

fn create_buffer(device: &wgpu::Device, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
    let usage = usage | wgpu::BufferUsages::COPY_DST;
    device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size,
        usage,
        mapped_at_creation: false,
    })
}

pub fn describe_texture(
    [width, height]: [u32; 2],
    usage: wgpu::TextureUsages,
) -> wgpu::TextureDescriptor<'static> {
    wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: FORMAT,
        usage,
        view_formats: &[],
        texture_binding_view_dimension: None,
    }
}

fn create_pipeline(device: &wgpu::Device, [width, height]: [u32; 2]) -> wgpu::RenderPipeline {
    let module = &device.create_shader_module(wgpu::include_wgsl!("float_quads.wgsl"));
    let options = wgpu::PipelineCompilationOptions {
        constants: &[("canvas_width", width.into()), ("canvas_height", height.into())],
        ..Default::default()
    };
    let instances = wgpu::VertexBufferLayout {
        array_stride: size_of::<Instance>() as u64,
        step_mode: wgpu::VertexStepMode::Instance,
        attributes: &wgpu::vertex_attr_array![0 => Float32x2, 1 => Float32x2, 2 => Float32, 3 => Float32x4, 4 => Unorm8x4],
    };
    let target =
        wgpu::ColorTargetState { blend: Some(wgpu::BlendState::ALPHA_BLENDING), ..FORMAT.into() };
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some("float quads"),
        layout: None,
        vertex: wgpu::VertexState {
            module,
            entry_point: None,
            compilation_options: options.clone(),
            buffers: &[Some(instances)],
        },
        primitive: wgpu::PrimitiveState {
            topology: wgpu::PrimitiveTopology::TriangleStrip,
            ..Default::default()
        },
        depth_stencil: None,
        multisample: Default::default(),
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: options,
            targets: &[Some(target)],
        }),
        multiview_mask: None,
        cache: None,
    })
}
