//! Directions and animations: which cell of a sheet a character shows.

use glam::{DVec2, UVec2};

use crate::Animation;
pub(super) use crate::formats::wardrobe::Compass;

impl Compass {
    const ALL: [Self; 8] = {
        use Compass::*;
        [Right, DownRight, Down, DownLeft, Left, UpLeft, Up, UpRight]
    };

    fn mirrored(self) -> Self {
        Self::ALL[(12 - self as usize) % 8]
    }

    /// Of length 1.
    pub fn vector(self) -> DVec2 {
        const SLANT: f64 = std::f64::consts::FRAC_1_SQRT_2;
        const ACROSS: [f64; 8] = [1.0, SLANT, 0.0, -SLANT, -1.0, -SLANT, 0.0, SLANT];
        DVec2::new(ACROSS[self as usize], ACROSS[(self as usize + 6) % 8])
    }
}

/// One of a wardrobe's animations.
pub(super) struct Motion {
    pub name: String,
    pub columns: Animation<u32>,
    /// The direction of each row, from `first_row` down.
    pub rows: Vec<Compass>,
    pub first_row: u32,
}

/// One moment of one animation in one direction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Stance {
    pub motion: usize,
    /// The column and row in the sheets.
    pub place: UVec2,
    /// The direction in which that row is drawn.
    pub drawn: Compass,
    pub mirrored: bool,
}

impl Stance {
    pub fn facing(self) -> Compass {
        if self.mirrored { self.drawn.mirrored() } else { self.drawn }
    }
}

impl Motion {
    /// The columns and rows that a sheet must have.
    pub fn extent(&self) -> UVec2 {
        let last = self.columns.frames().max().unwrap_or(0);
        UVec2::new(last + 1, self.first_row + self.rows.len() as u32)
    }

    /// `stance` in the direction that is nearest to `toward`. Of two that are as near, it keeps the
    /// one that it has, or else takes the more sideways.
    pub fn turn(&self, stance: Stance, toward: DVec2) -> Stance {
        let drawn = (self.first_row..).zip(&self.rows).map(|(row, &drawn)| Stance {
            place: stance.place.with_y(row),
            drawn,
            mirrored: false,
            ..stance
        });
        let mirrored = drawn.clone().map(|stance| Stance { mirrored: true, ..stance });
        let mirrored = mirrored.filter(|stance| !self.rows.contains(&stance.facing()));
        let merit = |other: &Stance| {
            let way = other.facing().vector();
            (way.dot(toward), other.facing() == stance.facing(), way.x.abs())
        };
        let better = |best, other| if merit(&other) > merit(&best) { other } else { best };
        drawn.chain(mirrored).reduce(better).unwrap_or(stance)
    }
}

/// The stances in which a rule holds. `None` stands for all.
pub(super) struct When {
    pub motions: Option<Vec<usize>>,
    pub directions: Option<Vec<Compass>>,
    pub columns: Option<Vec<u16>>,
}

impl When {
    pub fn holds(&self, stance: Stance) -> bool {
        self.motions.as_ref().is_none_or(|motions| motions.contains(&stance.motion))
            && self.directions.as_ref().is_none_or(|ways| ways.contains(&stance.drawn))
            && self.columns.as_ref().is_none_or(|all| all.contains(&(stance.place.x as u16)))
    }
}
