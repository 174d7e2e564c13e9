// The blend unit leaves the canvas as it is under alpha 0.
fn skip_if_void(color: u32) {}
