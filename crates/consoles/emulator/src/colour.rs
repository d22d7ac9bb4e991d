//! The colours of consoles that have five bits for each channel.

/// What the low and the high byte of a BGR555 colour give to its 24-bit form, red lowest.
static RGB_OF_BYTE: [[u32; 256]; 2] = {
    let mut table = [[0; 256]; 2];
    let mut index = 0;
    while index < 512 {
        let bgr555 = (index as u32 % 256) << (index / 256 * 8);
        let levels = bgr555 & 0x1F | (bgr555 & 0x3E0) << 3 | (bgr555 & 0x7C00) << 6;
        table[index / 256][index % 256] = levels << 3 | levels >> 2 & 0x07_07_07;
        index += 1;
    }
    table
};

/// Converts a multiple of 16 pixels.
pub fn bgr555_to_rgb(pixels: &[u16], rgb: &mut [u8]) {
    let convert = |bgr555: u16| {
        let [low, high] = bgr555.to_le_bytes().map(usize::from);
        (RGB_OF_BYTE[0][low] | RGB_OF_BYTE[1][high]).to_le_bytes()
    };
    let runs = rgb.as_chunks_mut::<48>().0.iter_mut();
    for (run, pixels) in runs.zip(pixels.as_chunks::<16>().0) {
        // Storing whole words is quicker; the next pixel overwrites the spare byte.
        for (at, &pixel) in pixels[..15].iter().enumerate() {
            run[at * 3..][..4].copy_from_slice(&convert(pixel));
        }
        run[45..].copy_from_slice(&convert(pixels[15])[..3]);
    }
}
