//! The largest values that Quarrel accepts. Past one, a call returns an error that names it.

/// Pixels along each side of a canvas.
pub const CANVAS_SIDE: u32 = 16_384;
/// Texels along each side of an image file.
pub const IMAGE_SIDE: u32 = 16_384;
/// Bytes in one file that is read.
pub const FILE_BYTES: u64 = 1 << 30;
/// Texels along each side of a frame.
pub const FRAME_SIDE: u32 = 8192;
/// Frames in one atlas.
pub const FRAMES: usize = 1 << 20;
/// Texels in one atlas, and in all the frames of one art file: 1 GiB.
pub const TEXELS: usize = 1 << 28;
/// Sprites on the canvas in one scene, or in one batch.
pub const SPRITES: usize = 1 << 23;
/// Shapes and styles in one scene or batch, and also its frames and figures, and their parts.
pub const DETAILS: usize = 1 << 24;
/// Pixels from the origin to a position, an offset or the camera, along each axis.
pub const WORLD: f64 = 8_388_607.0;
/// Radians either way.
pub const ANGLE: f64 = 1e9;
/// The largest scale. Scales below 1/4096 count as zero.
pub const SCALE: f64 = 16_383.0;
/// Texels from a frame's top-left corner to its pivot, along each axis.
pub const PIVOT: f64 = 16_383.0;
/// Pixels along each side of a scaled frame, and from its pivot to its farthest edge.
pub const SPAN: u32 = 65_536;
/// Frames drawn one over another as a single figure.
pub const PARTS: usize = 64;
/// Pixels across a pen's line.
pub const PEN_WIDTH: u32 = 65_536;
/// Texels to the em of a TrueType or OpenType font.
pub const FONT_SIZE: u32 = 512;
/// Texels along each side of one of its glyphs.
pub const GLYPH_SIDE: u32 = 4096;
/// Fonts in one chain of fallbacks.
pub const FALLBACKS: usize = 256;
/// Colours in a palette.
pub const PALETTE: usize = 1024;
/// Pixels in all the planes of a gliding camera, or four canvases if that is more. A frame that
/// needs more is drawn as under an ordinary camera.
pub const PLANE_PIXELS: u64 = 1 << 26;
/// Planes over one spot of the canvas. A frame with more is drawn as under an ordinary camera.
pub const PLANE_DEPTH: usize = 30_000;
/// World pixels along each side of a gliding camera's zoomed view, so that Q16 coordinates fit 31
/// bits. A wider view is drawn as under an ordinary camera.
pub const GLIDING_VIEW_SIDE: u32 = 32_000;
/// The least and the greatest zoom.
pub const ZOOM: std::ops::RangeInclusive<f64> = 1.0 / 64.0..=256.0;
/// World pixels along each side of a zoomed view.
pub const VIEW_SIDE: u32 = 1 << 17;
/// Shots in one pool.
pub const SHOTS: usize = 1 << 22;
/// Looks in one pool, of any style and animation.
pub const LOOKS: usize = 1 << 16;
/// Frames and keys in all the looks of one pool together. Ping-pong counts the way back too.
pub const LOOK_STEPS: usize = 1 << 22;
/// A shot's own scale, and that of its look's curve.
pub const SHOT_SCALE: f64 = 255.0;
/// A shot's drag, per second. Drags below 1/1000 count as zero.
pub const DRAG: f64 = 1000.0;
/// Pixels a second along each axis, at any moment of a shot's life.
pub const SPEED: f64 = 250_000.0;
/// Pixels a second squared along each axis.
pub const ACCELERATION: f64 = 32_000.0;
/// Radians a second either way.
pub const SPIN: f64 = 3000.0;
/// Seconds that a shot may live.
pub const LIFE: f64 = 3600.0;
/// Seconds either side of zero on the game's clock: about four years.
pub const TIME: f64 = 130_000_000.0;
/// Bytes of WGSL in one effect.
pub const EFFECT_BYTES: usize = 1 << 18;
/// Scalar steps in one effect, once its calls are written out in place.
pub const EFFECT_STEPS: usize = 1 << 14;
/// Steps that an effect's loops may take for one texel. A texel that needs more is magenta.
pub const EFFECT_WORK: u32 = 1 << 19;
/// Turns that an effect's loops may make for one texel, likewise.
pub const EFFECT_TURNS: u32 = 4096;
/// Numbers in an effect's `Params`.
pub const EFFECT_PARAMETERS: usize = 1024;
/// Further frames of one draw with an effect.
pub const EFFECT_EXTRAS: usize = 7;
/// Texels that an effect may draw outside its frame, on each side.
pub const EFFECT_MARGIN: u32 = 1024;
/// Effects in one chain.
pub const EFFECT_CHAIN: usize = 16;
/// Effects on one scene's layers, picture and screen together.
pub const FILTERS: usize = 64;
/// Lights in one scene. Those that renderers fly with their shots do not count.
pub const LIGHTS: usize = 1 << 20;
/// A light's intensity, either way.
pub const INTENSITY: f64 = 8.0;
/// The sizes of the intensities of one scene's lights together. The greatest is held as
/// 32,767 4096ths, so this is 65,536 of those.
pub const TOTAL_INTENSITY: f64 = 524_272.0;
/// The radii of one scene's lights with shadows together: 65,536 of the largest. It keeps the
/// places of their maps within 32 bits.
pub const TOTAL_RADIUS: f64 = 65_536.0 * LIGHT_RADIUS;
/// Pixels in a light's radius, height and softness, and in the height of walls.
pub const LIGHT_RADIUS: f64 = 2048.0;
/// The light on one pixel, where 1 leaves it as it is.
pub const BRIGHTNESS: f64 = 255.0;
/// Bands that a light is cut into.
pub const BANDS: u32 = 256;
/// Texels in a bevel's width.
pub const BEVEL: u32 = 32;
/// Pixels in which one scene lights its translucent sprites that stand or have normals. It has as many
/// again for what lies behind unlit sprites that overlay, dodge or the like.
pub const PRELIT_PIXELS: u64 = 1 << 26;
/// Pixels of the sun's shadow for each pixel of height.
pub const SHADOW_LENGTH: f64 = 16.0;
/// Straight pieces in one set of walls.
pub const WALLS: usize = 1 << 24;

/// Pixels along a side of a window's icon, and of its cursor once that is enlarged.
pub const ICON_SIDE: u32 = 512;
