//! Writes rows that lie anywhere in a table with one copy, by drawing each as a point.
//!
//! New shots take whichever slots are free, and a copy for each would be hundreds in a frame.

use bytemuck::{Pod, Zeroable};
use wgpu::BufferUsages;

use super::canvas::begin_pass;
use super::ledger::Counted;
use super::pipelines::Pipelines;
use super::staging::Upload;
use super::table::{LINE, ROWS, Table};
use crate::draw::records::Row;

pub(super) const SOURCE: &str = include_str!("../../shaders/scatter.wgsl");
/// Points in one render pass, which bounds their buffer at 12 MiB.
const MOST_POINTS: usize = 1 << 19;

/// A vertex of `shaders/scatter.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Point {
    /// The centre of the row's texel, in clip space.
    position: [f32; 2],
    row: Row,
}

#[derive(Default)]
pub(super) struct Scatter {
    /// The rows that are being written, with their indices.
    rows: Vec<(u32, Row)>,
    points: Vec<Point>,
    vertices: Option<Counted<wgpu::Buffer>>,
}

impl Scatter {
    /// Writes each row at its index.
    pub fn write(
        &mut self,
        upload: &mut Upload<'_>,
        table: &Table,
        mut rows: impl Iterator<Item = (u32, Row)>,
    ) {
        loop {
            self.rows.clear();
            self.rows.extend(rows.by_ref().take(MOST_POINTS));
            if self.rows.is_empty() {
                return;
            }
            self.draw(upload, table);
        }
    }

    /// One copy, and a pass for each page that is written.
    fn draw(&mut self, upload: &mut Upload<'_>, table: &Table) {
        let (pipelines, height) = (upload.pipelines, table.height());
        let page_of = |&(index, _): &(u32, Row)| index / (LINE * height);
        self.rows.sort_unstable_by_key(page_of);
        let clip = |at: u32, side: u32| (2 * (at % side) + 1) as f32 / side as f32 - 1.0;
        self.points.clear();
        self.points.extend(self.rows.iter().map(|&(index, row)| Point {
            position: [clip(index, LINE), -clip(index / LINE, height)],
            row,
        }));

        let bytes: &[u8] = bytemuck::cast_slice(&self.points);
        self.vertices.take_if(|buffer| buffer.size() < bytes.len() as u64);
        let vertices = self.vertices.get_or_insert_with(|| {
            let size = self.points.len().next_power_of_two() * size_of::<Point>();
            pipelines.buffer(size as u64, BufferUsages::VERTEX | BufferUsages::COPY_DST)
        });
        upload.write_buffer(vertices, 0, bytes);

        let (pipeline, mut first) = (pipelines.scatter.get_or_init(|| build(pipelines)), 0);
        for rows in self.rows.chunk_by(|a, b| page_of(a) == page_of(b)) {
            let mut pass = begin_pass(upload.encoder, &table.page(page_of(&rows[0])), None);
            pass.set_pipeline(pipeline);
            pass.set_vertex_buffer(0, vertices.slice(..));
            pass.draw(first..first + rows.len() as u32, 0..1);
            first += rows.len() as u32;
        }
    }
}

/// The self-check's first picture with shots builds it, and holds it against the CPU.
fn build(pipelines: &Pipelines) -> wgpu::RenderPipeline {
    let module = &pipelines.compile(SOURCE.to_owned());
    pipelines.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some("quarrel scatter"),
        layout: None,
        vertex: wgpu::VertexState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[Some(wgpu::VertexBufferLayout {
                array_stride: size_of::<Point>() as u64,
                step_mode: wgpu::VertexStepMode::Vertex,
                attributes: &wgpu::vertex_attr_array![0 => Float32x2, 1 => Uint16x4, 2 => Uint16x4],
            })],
        },
        primitive: wgpu::PrimitiveState {
            topology: wgpu::PrimitiveTopology::PointList,
            ..Default::default()
        },
        depth_stencil: None,
        multisample: Default::default(),
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(ROWS.into())],
        }),
        multiview_mask: None,
        cache: None,
    })
}
