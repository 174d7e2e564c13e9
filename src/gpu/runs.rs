//! Lays a frame's runs out for `shaders/runs.wgsl`, so that one draw can take any number of them.
//!
//! A run is one row: its first place in the page's drawing order, the row that its item at place 0
//! would have, the row of its setting, and bits for whether it is zoomed, whether its shots have a
//! fourth row, and its [treatment](Page::treatment). A setting is two rows.

use std::ops::Range;

use super::resident::Bases;
use crate::draw::page::Page;
use crate::draw::pass::{Items, Setting};
use crate::draw::records::{Row, signed_pair};

/// Consecutive runs that one pipeline can draw: all of sprites, or all of shots.
#[derive(Clone)]
pub(super) struct Draw {
    pub shots: bool,
    /// Places in the page's drawing order.
    pub places: Range<u32>,
    /// The page's runs, and the row of the first among [`Runs::rows`].
    pub runs: Range<usize>,
    pub row: u32,
}

#[derive(Default)]
pub(super) struct Runs {
    pub rows: Vec<Row>,
    pub draws: Vec<Draw>,
    /// The rows that are runs, which hold the index of another row.
    linked: Vec<Range<usize>>,
}

impl Runs {
    pub fn clear(&mut self) {
        self.rows.clear();
        self.draws.clear();
        self.linked.clear();
    }

    /// Adds the settings that some pages share, and gives their first row.
    pub fn add_settings(&mut self, settings: &[Setting], bases: &[Bases]) -> u32 {
        let first = self.rows.len() as u32;
        for &Setting { source, camera, now, clip, .. } in settings {
            let Bases { details, art, .. } = bases[source as usize];
            self.rows.push([details, art, camera.x as u32, camera.y as u32]);
            self.rows.push([
                signed_pair(clip.min),
                signed_pair(clip.max),
                now as u32,
                (now >> 32) as u32,
            ]);
        }
        first
    }

    /// Adds a page's runs, and gives its range of `draws`.
    pub fn add_page(&mut self, page: &Page<'_>, settings: u32, bases: &[Bases]) -> Range<usize> {
        let (first_draw, first_row, mut place) = (self.draws.len(), self.rows.len(), 0);
        for (index, run) in page.runs.iter().enumerate() {
            let (setting, row) = (page.setting(run), self.rows.len() as u32);
            let (shots, item_rows) = match page.pass.source(setting.source).items {
                Items::Shots(view) => (true, view.rows_per_shot() as u32),
                Items::Sprites(_) => (false, 1),
            };
            let skipped = run.items.start.wrapping_sub(place).wrapping_mul(item_rows);
            let bits = u32::from(setting.zoomed)
                | u32::from(item_rows == 4) << 1
                | page.treatment(setting);
            let items = bases[setting.source as usize].items.wrapping_add(skipped);
            self.rows.push([place, items, settings + 2 * run.setting, bits]);
            let end = place + run.items.len() as u32;
            match self.draws[first_draw..].last_mut().filter(|draw| draw.shots == shots) {
                Some(draw) => (draw.places.end, draw.runs.end) = (end, index + 1),
                None => {
                    self.draws.push(Draw { shots, places: place..end, runs: index..index + 1, row })
                }
            }
            place = end;
        }
        self.linked.push(first_row..self.rows.len());
        first_draw..self.draws.len()
    }

    /// Counts every row from `base`, where they will lie on the GPU.
    pub fn move_to(&mut self, base: u32) {
        for row in self.linked.iter().flat_map(Range::clone) {
            self.rows[row][2] += base;
        }
        self.draws.iter_mut().for_each(|draw| draw.row += base);
    }
}
