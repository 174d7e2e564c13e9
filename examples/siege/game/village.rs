//! The map, and what it means to those who walk and shoot on it.

use quarrel::*;

use super::{ACTORS, GROUND};

pub struct Village {
    pub map: Tilemap,
    pub start: DVec2,
    pub gates: Vec<DVec2>,
    /// A box for each prop. They never move, so their index is built once.
    pub cover: Targets,
    ground: usize,
    pub props: usize,
}

impl Village {
    pub fn open(atlas: &Atlas) -> Result<Self> {
        let mut map = Tilemap::open(
            atlas,
            concat!(env!("CARGO_MANIFEST_DIR"), "/examples/siege/village.tmx"),
        )?;
        let (ground, props) = (map.find_layer("ground")?, map.find_layer("props")?);
        map.layers_mut()[ground].layer = GROUND;
        map.layers_mut()[props].layer = ACTORS;

        let places = map.objects(map.find_layer("places")?);
        let of_class = |class: &'static str| {
            places.iter().filter(move |place| place.class == class).map(|place| place.position)
        };
        let (start, gates) =
            (of_class("start").next().unwrap_or_default(), of_class("gate").collect());

        let (mut cover, side) = (Targets::new(atlas)?, map.cell_size().as_dvec2());
        for cell in map.bounds().pixels().filter(|&cell| map.get(props, cell).is_some()) {
            // Shots fly at chest height, so this leaves out the chest of one who stands just in front.
            let (top, bottom) = (DVec2::Y * 5.0, DVec2::Y * 11.0);
            cover.add_box(cell.as_dvec2() * side - top, (cell + 1).as_dvec2() * side - bottom)?;
        }
        Ok(Self { map, start, gates, cover, ground, props })
    }

    pub fn size(&self) -> DVec2 {
        (self.map.bounds().size() * self.map.cell_size()).as_dvec2()
    }

    fn is_open(&self, point: DVec2) -> bool {
        let cell = self.map.cell_at(point);
        let ground = self.map.get(self.ground, cell).and_then(|tile| self.map.kind(tile.id));
        ground.is_some_and(|kind| kind.class != "water") && self.map.get(self.props, cell).is_none()
    }

    /// Like [`walk`](Self::walk), but what is met head on is walked round.
    pub fn find_way(&self, from: DVec2, by: DVec2) -> DVec2 {
        let to = self.walk(from, by);
        if to.distance(from) > by.length() / 2.0 { to } else { self.walk(from, by.perp()) }
    }

    /// Where feet end up. Each axis is tried by itself, so they slide along what is in the way.
    pub fn walk(&self, from: DVec2, by: DVec2) -> DVec2 {
        let try_step =
            |at: DVec2, step: DVec2| if self.is_open(at + step) { at + step } else { at };
        [by.with_y(0.0), by.with_x(0.0)].into_iter().fold(from, try_step)
    }
}
