//! Builds each pipeline when it is first wanted, and keeps it.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, Mutex, OnceLock};

use wgpu::StorageTextureAccess::{ReadOnly, WriteOnly};
use wgpu::{BindGroupLayout, BindingType, BlendState, Device, ShaderStages};

use super::canvas::FORMAT;
use super::ledger::Ledger;
use super::present::{Presenting, Target};
use super::shaders::{effect_source, with_overrides};
use super::sharing::{Turns, Worker, locked};
use super::spelling::Spelling;
use super::stages::{Features, Stage};
use super::table::{ROWS, TEXELS};
use crate::draw::pass::Pass;
use crate::effect::Code;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Key {
    stage: Stage,
    features: Features,
    spelling: Spelling,
}

/// Values that are each built once. Building one never holds up a thread that wants another.
struct Cache<K, V>(Mutex<HashMap<K, Arc<OnceLock<V>>>>);

impl<K, V> Default for Cache<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Eq + Hash, V: Clone> Cache<K, V> {
    fn get(&self, key: K, build: impl FnOnce() -> V) -> V {
        let slot = locked(&self.0).entry(key).or_default().clone();
        slot.get_or_init(build).clone()
    }
}

#[derive(Default)]
struct Built {
    render: Cache<Key, wgpu::RenderPipeline>,
    compute: Cache<Key, wgpu::ComputePipeline>,
}

/// A device's layouts and pipelines. Clones share them, so a frame reuses what its check built.
#[derive(Clone)]
pub(crate) struct Pipelines {
    pub device: Device,
    pub queue: wgpu::Queue,
    /// The view, the texels and the rows.
    pub art_layout: BindGroupLayout,
    /// On a device with compute: the same as the tiles read them, and the tiles' own memory.
    pub tiles_layout: Option<[BindGroupLayout; 2]>,
    /// Whether the compute tiles have the shaders and sizes that suit a software driver.
    pub software: bool,
    pub below_layout: BindGroupLayout,
    /// A lit page and its twins.
    pub pictures_layout: BindGroupLayout,
    pub store_layout: BindGroupLayout,
    pub present_layout: BindGroupLayout,
    pub compose_layout: BindGroupLayout,
    pub ledger: Ledger,
    /// See [`scatter`](super::scatter).
    pub(super) scatter: Arc<OnceLock<wgpu::RenderPipeline>>,
    built: Arc<Built>,
    /// See [`super::is_software`]. Unlike `software`, it does not depend on the device's limits.
    pub software_driver: bool,
    pub opengl: bool,
    pub turns: Turns,
    /// Set in the clone that a worker thread uses.
    pub worker: Option<Worker>,
}

/// Whether a device with these limits can run the compute tiles.
pub(crate) fn computes(limits: &wgpu::Limits) -> bool {
    limits.max_storage_buffers_per_shader_stage >= 2
        && limits.max_storage_textures_per_shader_stage >= 1
        && limits.max_compute_invocations_per_workgroup >= super::tiles::WORKGROUP
}

impl Pipelines {
    pub fn new(device: &Device, queue: &wgpu::Queue) -> Self {
        let computes = computes(&device.limits());
        let drawing = ShaderStages::VERTEX_FRAGMENT;
        let layout = |label: &str, visibility: ShaderStages, types: &[BindingType]| {
            let entry = |(&ty, binding)| wgpu::BindGroupLayoutEntry {
                binding,
                visibility,
                ty,
                count: None,
            };
            let entries: Vec<_> = types.iter().zip(0..).map(entry).collect();
            device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
                label: Some(label),
                entries: &entries,
            })
        };

        let buffer = |ty, has_dynamic_offset| BindingType::Buffer {
            ty,
            has_dynamic_offset,
            min_binding_size: None,
        };
        let uniform = |dynamic| buffer(wgpu::BufferBindingType::Uniform, dynamic);
        let storage = buffer(wgpu::BufferBindingType::Storage { read_only: false }, false);
        let texture = |sample_type, view_dimension| BindingType::Texture {
            sample_type,
            view_dimension,
            multisampled: false,
        };
        let table = texture(wgpu::TextureSampleType::Uint, wgpu::TextureViewDimension::D2Array);
        let colors = wgpu::TextureSampleType::Float { filterable: false };
        let picture = texture(colors, wgpu::TextureViewDimension::D2);
        let pages = texture(colors, wgpu::TextureViewDimension::D2Array);
        let stored = |access, format| BindingType::StorageTexture {
            access,
            format,
            view_dimension: wgpu::TextureViewDimension::D2Array,
        };
        let software = computes
            && super::is_software(&device.adapter_info())
            && device.limits().max_storage_textures_per_shader_stage >= 4;
        let read = |format| if software { stored(ReadOnly, format) } else { table };
        let tiles = |types: &[_]| layout("quarrel tiles", ShaderStages::COMPUTE, types);
        Self {
            software,
            art_layout: layout("quarrel art", drawing, &[uniform(true), table, table]),
            tiles_layout: computes.then(|| {
                [
                    tiles(&[uniform(true), read(TEXELS), read(ROWS)]),
                    tiles(&[stored(WriteOnly, ROWS), storage, storage, read(ROWS)]),
                ]
            }),
            below_layout: layout("quarrel below", ShaderStages::FRAGMENT, &[picture]),
            pictures_layout: layout("quarrel pictures", ShaderStages::FRAGMENT, &[picture; 7]),
            store_layout: layout("quarrel store", drawing, &[uniform(true), picture]),
            present_layout: layout("quarrel present", drawing, &[uniform(false), picture]),
            compose_layout: layout("quarrel compose", drawing, &[uniform(false), pages, table]),
            device: device.clone(),
            queue: queue.clone(),
            ledger: Ledger::default(),
            scatter: Arc::default(),
            built: Arc::default(),
            software_driver: super::is_software(&device.adapter_info()),
            opengl: device.adapter_info().backend == wgpu::Backend::Gl,
            turns: Turns::default(),
            worker: None,
        }
    }

    /// Whether frames go on at their full speed while a worker builds a pipeline.
    pub fn compiles_aside(&self) -> bool {
        !(self.software_driver || self.opengl || cfg!(target_family = "wasm"))
    }

    /// The features that this device's pipelines are built with to draw `pass`.
    pub fn features_for(&self, pass: &Pass) -> Features {
        // A software driver runs both sides of every branch, so it pays for each unused feature.
        if self.software_driver { Features::of(pass) } else { Features::of(pass).rounded_up() }
    }

    /// Binds `resources` in order.
    pub fn bind<const N: usize>(
        &self,
        layout: &BindGroupLayout,
        resources: [wgpu::BindingResource<'_>; N],
    ) -> wgpu::BindGroup {
        let mut bindings = 0..;
        let entries = resources.map(|resource| wgpu::BindGroupEntry {
            binding: bindings.next().unwrap_or(0),
            resource,
        });
        self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("quarrel"),
            layout,
            entries: &entries,
        })
    }

    /// A worker that has been stopped gets an invalid pipeline at once, which spoils its check.
    pub fn render(
        &self,
        stage: Stage,
        features: Features,
        spelling: Spelling,
    ) -> wgpu::RenderPipeline {
        let key = Key::new(stage, features, spelling);
        if self.stopped() {
            return self.build_render(key, &self.compile(String::new()));
        }
        self.built.render.get(key, || self.build_render(key, &self.module(key)))
    }

    /// Like [`render`](Self::render), for the pipeline that runs an effect.
    pub fn effect(&self, code: &Code, spelling: Spelling) -> wgpu::RenderPipeline {
        let key = Key::new(Stage::Effect(code.id), Features::default(), spelling);
        if self.stopped() {
            return self.build_render(key, &self.compile(String::new()));
        }
        let source = || with_overrides(&effect_source(&code.compiled.fast, key.spelling), &[]);
        self.built.render.get(key, || self.build_render(key, &self.compile(source())))
    }

    /// Lets go of the pipelines of an effect that is gone.
    pub fn forget_effect(&self, id: u64) {
        locked(&self.built.render.0).retain(|key, _| key.stage != Stage::Effect(id));
    }

    /// Like [`render`](Self::render).
    pub fn compute(
        &self,
        stage: Stage,
        features: Features,
        spelling: Spelling,
    ) -> wgpu::ComputePipeline {
        let key = Key::new(stage, features, spelling);
        if self.stopped() {
            return self.build_compute(key, &self.compile(String::new()));
        }
        self.built.compute.get(key, || self.build_compute(key, &self.module(key)))
    }

    fn module(&self, Key { stage, features, spelling }: Key) -> wgpu::ShaderModule {
        let source = match stage {
            Stage::Keep | Stage::Show => effect_source(&Default::default(), spelling),
            _ => stage.shader().source_on(self.software, spelling),
        };
        self.compile(with_overrides(&source, &stage.overrides(features)))
    }

    pub fn compile(&self, wgsl: String) -> wgpu::ShaderModule {
        let source = wgpu::ShaderSource::Wgsl(wgsl.as_str().into());
        #[cfg(debug_assertions)]
        let source = super::shaders::damage::COMPILER.with_borrow(|compiler| match compiler {
            Some(compile) => wgpu::ShaderSource::Naga(std::borrow::Cow::Owned(compile(&wgsl))),
            None => source,
        });
        let descriptor = wgpu::ShaderModuleDescriptor { label: Some("quarrel"), source };
        self.device.create_shader_module(descriptor)
    }

    fn layout(&self, stage: Stage) -> wgpu::PipelineLayout {
        let art = Some(&self.art_layout);
        let bind_group_layouts: &[_] = match stage {
            Stage::Quads { .. } | Stage::HardwareAlpha => &[art],
            Stage::Effect(_) | Stage::Keep | Stage::Show => &[art],
            Stage::Lists => &[art, Some(&self.below_layout)],
            Stage::Light { .. } => &[art, Some(&self.pictures_layout)],
            Stage::Store => &[Some(&self.store_layout)],
            Stage::Present { what: Presenting::Flat | Presenting::Stretch, .. } => {
                &[Some(&self.present_layout)]
            }
            Stage::Present { .. } => &[Some(&self.compose_layout)],
            _ => &[0, 1].map(|group| self.tiles_layout.as_ref().map(|groups| &groups[group])),
        };
        let descriptor = wgpu::PipelineLayoutDescriptor {
            label: Some("quarrel"),
            bind_group_layouts,
            immediate_size: 0,
        };
        self.device.create_pipeline_layout(&descriptor)
    }

    fn build_render(&self, key: Key, module: &wgpu::ShaderModule) -> wgpu::RenderPipeline {
        let target = match key.stage {
            Stage::Present { target, .. } => target,
            Stage::Store | Stage::Effect(_) | Stage::Keep => Target::new(TEXELS, [0, 0]),
            _ => Target::new(FORMAT, [0, 0]),
        };
        let blend = match key.stage {
            Stage::HardwareAlpha => Some(BlendState::ALPHA_BLENDING),
            Stage::Quads { .. } | Stage::Present { blends: true, .. } => {
                Some(BlendState::PREMULTIPLIED_ALPHA_BLENDING)
            }
            _ => None,
        };
        self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(&format!("quarrel {:?}", key.stage)),
            layout: Some(&self.layout(key.stage)),
            vertex: wgpu::VertexState {
                module,
                entry_point: Some(key.stage.entry_points()[0]),
                compilation_options: Default::default(),
                buffers: &[],
            },
            primitive: wgpu::PrimitiveState {
                topology: wgpu::PrimitiveTopology::TriangleStrip,
                ..Default::default()
            },
            depth_stencil: target.depth_format.map(|format| wgpu::DepthStencilState {
                format,
                depth_write_enabled: Some(false),
                depth_compare: None,
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: wgpu::MultisampleState {
                count: target.sample_count,
                ..Default::default()
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: Some(key.stage.entry_points()[1]),
                compilation_options: Default::default(),
                targets: &[Some(wgpu::ColorTargetState {
                    format: target.format,
                    blend,
                    write_mask: wgpu::ColorWrites::ALL,
                })],
            }),
            multiview_mask: None,
            cache: None,
        })
    }

    fn build_compute(&self, key: Key, module: &wgpu::ShaderModule) -> wgpu::ComputePipeline {
        self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(&format!("quarrel {:?}", key.stage)),
            layout: Some(&self.layout(key.stage)),
            module,
            entry_point: Some(key.stage.entry_points()[0]),
            compilation_options: Default::default(),
            cache: None,
        })
    }
}

impl Key {
    fn new(stage: Stage, features: Features, spelling: Spelling) -> Self {
        Self {
            stage,
            features: stage.features(features),
            spelling: spelling.within(stage.shader()),
        }
    }
}
