//! The benchmark's frame.

use quarrel::*;

use super::Battle;

impl Battle {
    /// Far more than a game ever has: 200 characters and 20,000 shots, all in view.
    pub fn flood(&mut self) -> Result {
        let (corner, view) = (self.camera(0.0).position, self.view);
        for index in 1..200 {
            let at = corner + view * IVec2::new(index * 61 % 200, index).as_dvec2() / 200.0;
            self.add_raider(at)?;
            let raider = &mut self.raiders[index as usize - 1].fighter;
            raider.advance(at + 0.5, self.hero.at - at, f64::from(index) / 50.0, 1.0)?;
        }
        for index in 0..200 {
            let cell = IVec2::new(index % 20, index / 20) + 1;
            let at = corner + view * (cell.as_dvec2() / DVec2::new(21.0, 11.0));
            let shot =
                Shot::new(self.orb[index as usize % 3]).at(at).velocity([12.0, 0.0]).life(30.0);
            self.orbs.spawn_all(self.time, shot.spiral(100, 2.4, -0.02))?;
        }
        Ok(())
    }
}
