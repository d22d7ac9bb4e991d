//! Numbers and addresses as people write them when they talk about RAM.

use moments_console::Platform;

/// A whole number: in decimal, or in hex after `0x` or `$`.
pub fn parse_whole(text: &str) -> Option<i64> {
    let text = text.trim();
    let (sign, magnitude) = match text.strip_prefix('-') {
        Some(magnitude) => (-1, magnitude),
        None => (1, text),
    };
    let mut prefixes = ["0x", "0X", "$"].into_iter();
    match prefixes.find_map(|prefix| magnitude.strip_prefix(prefix)) {
        Some(digits) => i64::from_str_radix(digits, 16).ok()?.checked_mul(sign),
        None => text.parse().ok(),
    }
}

/// An address, written like any whole number. [`ram_offset`] says which byte it means.
pub fn parse_address(text: &str) -> Option<u32> {
    parse_whole(text)?.try_into().ok()
}

/// The offset into work RAM that an address means: itself if it is small enough to be one, or else
/// that of the byte which the CPU finds there.
pub fn ram_offset(platform: Platform, address: u32) -> Option<u32> {
    if (address as usize) < platform.most_ram_bytes() {
        Some(address)
    } else {
        platform.ram_offset(address)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hex_has_either_prefix_and_may_be_negative() {
        let read = ["70", " 0x46", "0X46", "$46", "-$0a", "-10", "4A", "$"].map(parse_whole);
        let expected = [70, 70, 70, 70, -10, -10].map(Some);
        assert_eq!((&read[..6], &read[6..]), (&expected[..], &[None; 2][..]));
        assert_eq!(parse_address("-1"), None);
    }

    #[test]
    fn an_address_is_an_offset_or_on_the_consoles_own_bus() {
        let snes = [0x46, 0x7E_0046, 0x7F_FFFF, 0x10_0000, 0x80_0000];
        assert_eq!(
            snes.map(|address| ram_offset(Platform::Snes, address)),
            [Some(0x46), Some(0x46), Some(0x1_FFFF), None, None]
        );
        assert_eq!(ram_offset(Platform::Nes, 0x7FF), Some(0x7FF));
        assert_eq!(ram_offset(Platform::Nes, 0x7E_0046), None);
    }
}
