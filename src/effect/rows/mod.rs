//! Runs a program on SIMD lanes, a tile of texels at a time.
//!
//! Each instruction goes over a whole tile before the next begins, so that choosing it costs little
//! beside its work. A word that is the same all along a row, or all down a column, is worked out
//! for one line of the tile only.

mod instruction;
mod kernels;
mod lanes;
mod plan;
mod registers;
mod series;
mod shapes;

use fearless_simd::{Level, Simd, dispatch};
use glam::IVec2;

use super::inputs::Inputs;
use super::program::{Input, Program};
use crate::Rect;
use instruction::{Action, Instruction, SIDE, Work};
use plan::Plan;
use registers::Register;
use series::Series;
pub(crate) use series::{LastTile, Repeats, Values};

/// A program, laid out for the CPU.
pub(crate) struct Rows {
    plan: Plan,
    table: Vec<u32>,
    pub series: Option<Series>,
}

/// Room for any program's registers.
#[derive(Default)]
pub(crate) struct Scratch {
    registers: Vec<Register>,
    /// One for lines and one for tiles, so that tiles keep to the same few.
    spares: [Register; 2],
}

impl Scratch {
    fn make_room(&mut self, registers: usize) {
        self.registers.resize_with(registers.max(self.registers.len()), Register::default);
    }
}

impl Rows {
    pub fn new(program: &Program) -> Self {
        let mut plan = Plan::new(program);
        let series = Series::new(&plan, &program.table);
        registers::share(&mut plan);
        Self { plan, table: program.table.clone(), series }
    }

    /// Fills `out` with the texels of an area of the untrimmed frame, row by row. It is quickest
    /// when the area's sides are multiples of 16.
    pub fn run(
        &self,
        level: Level,
        inputs: &Inputs<'_>,
        area: Rect,
        out: &mut [u32],
        scratch: &mut Scratch,
    ) {
        if area.is_empty() {
            return;
        }
        scratch.make_room(self.plan.registers);
        let mut tile = Tile { inputs, table: &self.table, scratch, corner: area.min, rows: 1 };
        dispatch!(level, simd => tile.cover(simd, &self.plan, area, out));
    }
}

/// The texels that are being worked on, and all that their instructions can reach.
struct Tile<'a> {
    inputs: &'a Inputs<'a>,
    table: &'a [u32],
    scratch: &'a mut Scratch,
    corner: IVec2,
    /// At the foot of an area there are fewer than [`SIDE`].
    rows: usize,
}

impl Tile<'_> {
    fn cover<S: Simd>(&mut self, simd: S, plan: &Plan, area: Rect, out: &mut [u32]) {
        let (width, height) = (area.size().x as usize, area.size().y as usize);
        self.run(simd, &plan.once);
        for (strip, out) in out.chunks_mut(width.saturating_mul(SIDE)).enumerate() {
            let top = strip * SIDE;
            if top >= height {
                break;
            }
            self.rows = (height - top).min(SIDE);
            self.corner.y = area.min.y.wrapping_add(top as i32);
            self.run(simd, &plan.each_strip);
            for left in (0..width).step_by(SIDE) {
                self.corner.x = area.min.x.wrapping_add(left as i32);
                self.run(simd, &plan.each_tile);
                let result = plan.result.source(&self.scratch.registers);
                kernels::write_out(simd, result, self.rows, out, left, width);
            }
        }
    }

    /// This is compiled without the level's features, which keeps each kernel a small function.
    #[inline(never)]
    fn run<S: Simd>(&mut self, simd: S, instructions: &[Instruction]) {
        let Inputs { frames, parameters, time, enlargement } = *self.inputs;
        let frame = |index: u32| frames.get(index as usize);
        let (registers, spares) = (&mut self.scratch.registers[..], &mut self.scratch.spares);
        let (lanes, mut next) = ([SIDE, self.rows * SIDE], 0);
        while let Some(&Instruction { ref action, out, operands: [a, b, c] }) =
            instructions.get(next)
        {
            next += 1;
            let kind = usize::from(out.is_tile());
            let sources = [a.source(registers), b.source(registers), c.source(registers)];
            let work = &mut Work { out: spares[kind].words_mut(), sources, lanes: lanes[kind] };
            match *action {
                Action::Apply(op) => kernels::apply(simd, op, work),
                Action::Constant(bits) => kernels::fill(simd, bits, work),
                Action::Input(Input::X) => kernels::count_from(simd, self.corner.x, work),
                Action::Input(Input::Y) => kernels::count_from(simd, self.corner.y, work),
                Action::Input(Input::Time) => kernels::fill(simd, time, work),
                Action::Input(Input::Enlargement) => kernels::fill(simd, enlargement, work),
                Action::Parameter => kernels::look_up(simd, parameters, work),
                Action::Table => kernels::look_up(simd, self.table, work),
                Action::Fetch => kernels::fetch(simd, frame(work.sources[0].first()), work),
                Action::FetchFromAny => work.each_lane(|[index, x, y]| {
                    let at = IVec2::new(x.cast_signed(), y.cast_signed());
                    frame(index).map_or(0, |texels| texels.get(at))
                }),
                Action::FrameSize => work.each_lane(|[index, ..]| {
                    frame(index).map_or(0, |texels| texels.size.x | (texels.size.y << 16))
                }),
                Action::Spread => kernels::spread(simd, work),
                Action::SkipUnless(count) if !kernels::any(simd, work) => next += count as usize,
                Action::RepeatIf(count) if kernels::any(simd, work) => next -= count as usize + 1,
                Action::SkipUnless(_) | Action::RepeatIf(_) => {}
            }
            std::mem::swap(&mut spares[kind], &mut registers[out.register as usize]);
        }
    }
}
