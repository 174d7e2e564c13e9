//! Packs an effect's colour into bytes, and leaves whole whichever texels it only passes on.

use super::rebuild::Rebuilder;
use crate::effect::program::{Op, Value};

/// How many choices within choices to look through for whole texels.
const SEARCH: u32 = 4;

type Colour = [Value; 4];

impl Rebuilder {
    pub fn pack(&mut self, colour: Colour) -> Value {
        self.pack_choice(colour, SEARCH)
    }

    /// Whether a float makes a byte of 0 or 255 wherever every frame is cut out.
    pub fn is_cut_out(&self, alpha: Value) -> bool {
        let facts = self.facts(alpha);
        facts.is_cut_out || facts.floats.low >= 1.0 || facts.floats.is_whole()
    }

    fn pack_choice(&mut self, colour: Colour, search: u32) -> Value {
        match self.sides(colour, search) {
            Some((truth, sides)) if self.packings(colour, search) <= 1 => {
                let [yes, no] = sides.map(|side| self.pack_choice(side, search - 1));
                self.select(truth, yes, no)
            }
            _ => self.pack_channels(colour),
        }
    }

    /// The truth that chooses a channel, and the whole colour if it holds and if it does not.
    fn sides(&self, colour: Colour, search: u32) -> Option<(Value, [Colour; 2])> {
        let truth = colour.iter().rev().find_map(|&it| self.operand(Op::Select, it))?;
        let side = |side: usize| {
            colour.map(|channel| {
                let arms = self.operands(Op::Select, channel).filter(|arms| arms[0] == truth);
                arms.map_or(channel, |arms| arms[side])
            })
        };
        (search > 0 && !self.is_void(colour)).then(|| (truth, [side(1), side(2)]))
    }

    /// How many colours would have to be converted from floats, with every choice made afterwards.
    fn packings(&self, colour: Colour, search: u32) -> u32 {
        if let Some((_, sides)) = self.sides(colour, search) {
            return sides.iter().map(|&side| self.packings(side, search - 1)).sum();
        }
        let is_ready = |&it: &Value| self.bits(it).is_some() || self.channel_of(it).is_some();
        u32::from(!self.is_void(colour) && !colour.iter().all(is_ready))
    }

    fn is_void(&self, colour: Colour) -> bool {
        self.floats(colour[3]).high <= 0.0
    }

    /// The fetched texel that a float is one channel of, and which channel.
    fn channel_of(&self, value: Value) -> Option<(Value, u32)> {
        self.byte_of(self.operand(Op::FromByte, value)?)
    }

    fn pack_channels(&mut self, colour: Colour) -> Value {
        let void = self.constant(0);
        if self.is_void(colour) {
            return void;
        }
        // The bits that stay where they are in each texel.
        let mut kept: Vec<(Value, u32)> = Vec::new();
        let mut packed = void;
        for (&channel, index) in colour.iter().zip(0..) {
            if let Some((texel, _)) = self.channel_of(channel).filter(|it| it.1 == index) {
                match kept.iter_mut().find(|it| it.0 == texel) {
                    Some((_, mask)) => *mask |= 0xff << (8 * index),
                    None => kept.push((texel, 0xff << (8 * index))),
                }
            } else {
                let byte = self.unary(Op::ToByte, channel);
                let shifted = self.by(Op::ShiftLeft, byte, 8 * index);
                packed = self.binary(Op::Or, packed, shifted);
            }
        }
        for (texel, mask) in kept {
            // A frame's void texels are 0 already.
            if mask == u32::MAX {
                return texel;
            }
            let masked = self.by(Op::And, texel, mask);
            packed = self.binary(Op::Or, packed, masked);
        }
        let alpha = self.unary(Op::ToByte, colour[3]);
        let is_void = self.by(Op::IntegerEqual, alpha, 0);
        self.select(is_void, void, packed)
    }
}
