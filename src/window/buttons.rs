//! Which buttons are down, and which have changed since the last update.

#[derive(Clone, Debug)]
pub(super) struct Buttons<B> {
    pub held: Vec<B>,
    pub pressed: Vec<B>,
    pub released: Vec<B>,
}

impl<B> Default for Buttons<B> {
    fn default() -> Self {
        Self { held: Vec::new(), pressed: Vec::new(), released: Vec::new() }
    }
}

impl<B: Copy + PartialEq> Buttons<B> {
    pub fn press(&mut self, button: B) {
        if !self.held.contains(&button) {
            self.held.push(button);
            self.pressed.push(button);
        }
    }

    pub fn release(&mut self, button: B) {
        self.released.extend(self.held.extract_if(.., |held| *held == button));
    }

    pub fn release_all(&mut self) {
        self.released.append(&mut self.held);
    }

    /// Forgets what one update has seen.
    pub fn advance(&mut self) {
        self.pressed.clear();
        self.released.clear();
    }
}
