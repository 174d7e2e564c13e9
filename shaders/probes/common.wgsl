// Each pixel has a triangle of its own, and one texel of inputs: a and b are any words, c is a byte
// and d is below 32.
@group(0) @binding(0) var inputs: texture_2d<u32>;

