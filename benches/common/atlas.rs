//! All of a workload's art in one texture, so that a GPU contestant can batch every sprite.

use super::art::Picture;

const WIDTH: u32 = 1024;
/// Clear texels around each frame: a float sampler can stray just past a quad's edge.
const PADDING: u32 = 1;

pub struct Atlas {
    pub picture: Picture,
    /// Each frame's left, top, width and height, in texels.
    pub rects: Vec<[u32; 4]>,
}

impl Atlas {
    /// Lays the frames out in rows.
    pub fn pack(frames: &[Picture]) -> Self {
        let (mut x, mut y, mut right, mut bottom) = (PADDING, PADDING, 0, 0);
        let mut rects = Vec::new();
        for frame in frames {
            if x + frame.width + PADDING > WIDTH {
                (x, y) = (PADDING, bottom);
            }
            rects.push([x, y, frame.width, frame.height]);
            x += frame.width + PADDING;
            (right, bottom) = (right.max(x), bottom.max(y + frame.height + PADDING));
        }

        // Some drivers sample a texture faster when its sides are powers of two.
        let mut picture =
            Picture::from_fn(right.next_power_of_two(), bottom.next_power_of_two(), |_, _| [0; 4]);
        for (frame, &[left, top, ..]) in frames.iter().zip(&rects) {
            for (y, row) in (top..).zip(frame.pixels.chunks(frame.width as usize)) {
                picture.pixels[(y * picture.width + left) as usize..][..row.len()]
                    .copy_from_slice(row);
            }
        }
        Self { picture, rects }
    }
}
