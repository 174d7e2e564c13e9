//! pixman, on one thread, which is all that it uses. Each sprite is composited over its bounding box.

use harness::Result;
use harness::common::Contestant;
use harness::common::art::Picture;
use harness::common::workload::{BACKGROUND, DrawOrder, Sprite, Workload};
use harness::prepare::{TintedArt, texels_to_canvas};
use pixman::{Box32, Filter, FormatCode, Image, Operation, Solid};

type OwnedImage = Image<'static, 'static>;

/// The format with the most fast paths.
const FORMAT: FormatCode = FormatCode::A8R8G8B8;
/// The format of a `Picture`, on a little-endian machine.
const PICTURE_FORMAT: FormatCode = FormatCode::A8B8G8R8;

pub struct Pixman {
    canvas: OwnedImage,
    /// Each with its size, which saves two calls into pixman a sprite.
    images: Vec<(OwnedImage, [f32; 2])>,
    image_of_sprite: Vec<usize>,
    /// A mask for each opacity below 255.
    fades: Vec<Solid<'static>>,
    order: DrawOrder,
}

impl Pixman {
    pub fn new(workload: &Workload) -> Result<Self> {
        let art = TintedArt::bake(workload);
        let fades = (0..255).map(|alpha: u16| Ok(Solid::new([0, 0, 0, alpha * 257])?));
        Ok(Self {
            canvas: Image::new(FORMAT, workload.size[0] as usize, workload.size[1] as usize, true)?,
            images: art.pictures.iter().map(load).collect::<Result<_>>()?,
            image_of_sprite: art.picture_of_sprite,
            fades: fades.collect::<Result<_>>()?,
            order: DrawOrder::new(workload),
        })
    }
}

fn load(picture: &Picture) -> Result<(OwnedImage, [f32; 2])> {
    let (width, height) = (picture.width as usize, picture.height as usize);
    let mut words: Vec<u32> =
        picture.pixels.iter().map(|&pixel| u32::from_le_bytes(pixel)).collect();
    let mut image = Image::new(FORMAT, width, height, true)?;
    copy(
        &Image::from_slice_mut(PICTURE_FORMAT, width, height, &mut words, width * 4, false)?,
        &mut image,
    );
    image.set_filter(Filter::Nearest, &[])?;
    Ok((image, [width as f32, height as f32]))
}

fn copy(from: &Image, to: &mut Image) {
    to.composite32(
        Operation::Src,
        from,
        None,
        (0, 0),
        (0, 0),
        (0, 0),
        (from.width() as i32, from.height() as i32),
    );
}

impl Contestant for Pixman {
    fn draw(&mut self, sprites: &[Sprite]) {
        let whole =
            Box32 { x1: 0, y1: 0, x2: self.canvas.width() as i32, y2: self.canvas.height() as i32 };
        let background = BACKGROUND.map(|byte| u16::from(byte) * 257);
        self.canvas
            .fill_boxes(Operation::Src, background, &[whole])
            .expect("pixman fills the canvas");

        for (index, sprite) in self.order.of(sprites) {
            let &mut (ref mut image, [width, height]) =
                &mut self.images[self.image_of_sprite[index]];
            let [a, b, c, d, e, f] = texels_to_canvas(sprite, [width, height]);
            // The pixels whose centres the sprite can cover.
            let reach_x = ((a.abs() * width + c.abs() * height + 1.0) / 2.0) as i32;
            let reach_y = ((b.abs() * width + d.abs() * height + 1.0) / 2.0) as i32;
            let corner = (sprite.at[0] as i32 - reach_x, sprite.at[1] as i32 - reach_y);

            // From that box back to texels. For a plain sprite this is the identity, which pixman blits.
            let (e, f) = (e - corner.0 as f32, f - corner.1 as f32);
            let k = (a * d - b * c).recip();
            let inverse = [
                [d * k, -c * k, (c * f - d * e) * k],
                [-b * k, a * k, (b * e - a * f) * k],
                [0.0, 0.0, 1.0],
            ];
            image.set_transform(inverse).expect("pixman takes the transform");

            let fade = self.fades.get(usize::from(sprite.tint[3])).map(|solid| &**solid);
            self.canvas.composite32(
                Operation::Over,
                image,
                fade,
                (0, 0),
                (0, 0),
                corner,
                (2 * reach_x, 2 * reach_y),
            );
        }
    }

    fn picture(&mut self) -> Picture {
        let (width, height) = (self.canvas.width(), self.canvas.height());
        let mut words = vec![0; width * height];
        let image =
            Image::from_slice_mut(PICTURE_FORMAT, width, height, &mut words, width * 4, false);
        copy(&self.canvas, &mut image.expect("pixman wraps the buffer"));
        Picture::from_rows(width as u32, height as u32, bytemuck::cast_slice(&words))
    }
}
