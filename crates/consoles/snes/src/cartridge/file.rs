//! SNES files: the cartridge's bytes, perhaps after a copier's header and before padding or firmware.

use moments_emulator::Cartridge;

use super::{BANK, declared_size, header::Header, header_score, interleaving};

pub(crate) const COPIER_HEADER: usize = 512;

pub(crate) fn detect(file: &[u8]) -> Option<Cartridge<'_>> {
    let image = without_copier_header(file)?;
    let chip = Header::find(image).and_then(|header| header.chip().ok().flatten());
    let appended = chip.filter(|chip| image.len() % BANK == chip.appendix_bytes());
    let (image, appendix) =
        image.split_at(image.len() - appended.map_or(0, |chip| chip.appendix_bytes()));
    let body = image.iter().rposition(|byte| !matches!(byte, 0x00 | 0xFF));
    let body = body.map_or(0, |last| last + 1);
    // Padding within the declared size is part of the cartridge. A dumper added the rest.
    let image = match declared_size(image) {
        Some(declared) if (body..image.len()).contains(&declared) => &image[..declared],
        _ => image,
    };
    Some(Cartridge {
        file: image.into(),
        body: 0..body,
        firmware: appended.and_then(|chip| chip.firmware()).map(|_| appendix),
    })
}

pub(crate) fn put_in_order(file: &[u8]) -> Option<Vec<u8>> {
    interleaving::put_in_order(without_copier_header(file)?)
}

/// Homebrew comes in odd sizes, so the length only breaks a tie between the two readings.
fn without_copier_header(file: &[u8]) -> Option<&[u8]> {
    let readings = [Some(file), file.get(COPIER_HEADER..)]
        .into_iter()
        .flatten();
    readings
        .filter_map(|image| Some(((header_score(image)?, image.len() % 1024 == 0), image)))
        .max_by_key(|(plausibility, _)| *plausibility)
        .map(|(_, image)| image)
}
