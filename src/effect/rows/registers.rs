//! Lets words share registers, so that those in use stay in the nearest cache.

use std::ops::Range;

use super::instruction::{Action, Instruction, Place, TILE};
use super::plan::Plan;

/// Room for a tile of words. A line uses only the start.
///
/// A kernel writes to a spare register, which then changes places with the one that was meant. So
/// it can borrow its operands freely, and may replace one of them.
pub(super) struct Register(Box<Words>);

#[repr(align(64))]
struct Words([u32; TILE]);

impl Default for Register {
    fn default() -> Self {
        Self(Box::new(Words([0; TILE])))
    }
}

impl Register {
    #[inline(always)]
    pub fn words(&self) -> &[u32; TILE] {
        &self.0.0
    }

    #[inline(always)]
    pub fn words_mut(&mut self) -> &mut [u32; TILE] {
        &mut self.0.0
    }
}

/// Renumbers a plan in which each word has a register of its own.
pub(super) fn share(plan: &mut Plan) {
    let last_uses = last_uses(plan);
    let unused = Place::UNUSED.register;
    let mut shared = vec![None; plan.registers];
    shared[unused as usize] = Some(unused);
    let mut count = unused + 1;
    // Lines and tiles are kept apart, or lines would push tiles into more and more registers.
    let mut free: [Vec<u32>; 2] = Default::default();
    let mut freed_at: Vec<Vec<(usize, u32)>> = vec![Vec::new(); plan.instructions().count() + 1];

    let all = plan.once.iter_mut().chain(&mut plan.each_strip).chain(&mut plan.each_tile);
    for (at, Instruction { out, operands, .. }) in all.enumerate() {
        for operand in operands {
            operand.register = shared[operand.register as usize].unwrap_or(unused);
        }
        for (kind, register) in freed_at[at].drain(..) {
            free[kind].push(register);
        }
        let word = out.register as usize;
        out.register = *shared[word].get_or_insert_with(|| {
            let kind = usize::from(out.is_tile());
            let register = free[kind].pop().unwrap_or(count);
            count = count.max(register + 1);
            freed_at[last_uses[word].max(at + 1)].push((kind, register));
            register
        });
    }
    plan.result.register = shared[plan.result.register as usize].unwrap_or(unused);
    plan.registers = count as usize;
}

/// The first instruction that may write over each word. The result outlasts them all.
fn last_uses(plan: &Plan) -> Vec<usize> {
    let end = plan.instructions().count();
    // Strips and tiles repeat as loops do.
    let mut loops = vec![plan.once.len()..end, end - plan.each_tile.len()..end];
    for (at, instruction) in plan.instructions().enumerate() {
        if let Action::RepeatIf(count) = instruction.action {
            loops.push(at - count as usize..at + 1);
        }
    }
    loops.sort_by_key(|turn| (turn.start, usize::MAX - turn.end));
    let mut loops = loops.into_iter().peekable();

    let (mut first, mut last) = (vec![usize::MAX; plan.registers], vec![0; plan.registers]);
    let mut open: Vec<Range<usize>> = Vec::new();
    for (at, instruction) in plan.instructions().enumerate() {
        open.retain(|turn| at < turn.end);
        open.extend(std::iter::from_fn(|| loops.next_if(|turn| turn.start == at)));
        for place in instruction.operands.iter().chain([&instruction.out]) {
            let word = place.register as usize;
            first[word] = first[word].min(at);
            // A word from before a loop is needed again on its next turn.
            let outermost = open.iter().find(|turn| first[word] < turn.start);
            last[word] = last[word].max(outermost.map_or(at, |turn| turn.end));
        }
    }
    last[plan.result.register as usize] = end;
    last
}
