use moments_console::{Dump, Hack, Patch, PatchError};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::games::{SNES, nes};

fn number(mut value: usize) -> Vec<u8> {
    let mut bytes = Vec::new();
    while value >= 0x80 {
        bytes.push(value as u8 & 0x7F);
        value = (value >> 7) - 1;
    }
    [bytes, vec![value as u8 | 0x80]].concat()
}

fn framed(magic: &str, source: &[u8], target: &[u8], changes: &[u8]) -> Vec<u8> {
    let sum = |bytes| crc32fast::hash(bytes).to_le_bytes();
    let sizes = [number(source.len()), number(target.len())].concat();
    let body = [
        magic.as_bytes(),
        &sizes,
        changes,
        &sum(source),
        &sum(target),
    ]
    .concat();
    [&body[..], &sum(&body)].concat()
}

/// A patch of each format that writes some bytes, all of which differ from the source's.
fn patches(source: &[u8], at: usize, new: &[u8]) -> [Vec<u8>; 3] {
    let (end, mut target) = (at + new.len(), source.to_vec());
    target[at..end].copy_from_slice(new);
    let xor = Vec::from_iter(new.iter().zip(&source[at..]).map(|(a, b)| a ^ b));
    let action = |kind: usize, length: usize| number((length - 1) * 4 + kind);
    let bps = [
        number(0),
        action(0, at),
        action(1, new.len()),
        new.into(),
        action(2, source.len() - end),
        number(2 * end),
    ];
    [
        [
            b"PATCH",
            &(at as u32).to_be_bytes()[1..],
            &(new.len() as u16).to_be_bytes(),
            new,
            b"EOF",
        ]
        .concat(),
        framed(
            "UPS1",
            source,
            &target,
            &[number(at), xor, vec![0]].concat(),
        ),
        framed("BPS1", source, &target, &bps.concat()),
    ]
}

fn patched(base: &[u8], patch: &[u8]) -> Result<Vec<u8>, PatchError> {
    let base = Dump::load(base).unwrap();
    Ok(Hack::new(&base, "base", Patch::read(patch)?)?
        .make(&base)?
        .file()
        .into())
}

#[test]
fn each_format_makes_the_same_hack_whichever_side_has_a_copiers_header() {
    let (title, headered) = (b"zzzzzzzz", [&[0; 512], SNES].concat());
    let mut expected = SNES.to_vec();
    expected[0x7FC0..0x7FC8].copy_from_slice(title);
    for (source, header) in [(SNES, 0), (&headered, 512)] {
        for (format, patch) in patches(source, header + 0x7FC0, title).iter().enumerate() {
            for base in [SNES, &headered] {
                assert!(
                    patched(base, patch).unwrap() == expected,
                    "format {format}, made with {header}"
                );
            }
        }
    }
}

#[test]
fn a_nes_patch_may_be_made_with_the_ines_header_or_without() {
    let (base, mut expected) = (nes(), nes());
    expected[0x1010] = 7;
    let [_, others @ ..] = patches(&base[16..], 0x1000, &[7]);
    for patch in patches(&base, 0x1010, &[7]).iter().chain(&others) {
        assert!(patched(&base, patch).unwrap() == expected);
    }
}

#[test]
fn an_ips_fills_grows_and_truncates_and_a_bps_repeats_its_own_output() {
    let base = nes();
    let ips = b"PATCH\0\x10\0\0\0\0\x03\x09\0\x70\0\0\x01\x05EOF\0\x60\x10";
    let mut expected = base.clone();
    expected[0x1000..0x1003].fill(9);
    assert!(patched(&base, ips).unwrap() == expected);

    let rest = number((base.len() - 0x1003 - 1) * 4);
    let changes = [
        number(0),
        number(0xFFF * 4),
        number(1),
        vec![9],
        number(4 + 3),
        number(0x2000),
        rest,
    ];
    assert!(
        patched(&base, &framed("BPS1", &base, &expected, &changes.concat())).unwrap() == expected
    );
}

#[test]
fn a_wrong_base_and_damage_are_named() {
    let [ips, ups, bps] = patches(SNES, 0x7FC0, b"z");
    for mut patch in [ups, bps] {
        let wanted = crc32fast::hash(SNES);
        assert!(
            matches!(patched(&nes(), &patch), Err(PatchError::WrongBase { wanted: named, .. }) if named == wanted)
        );
        patch[9] ^= 1;
        assert_eq!(
            Patch::read(&patch),
            Err(PatchError::Damaged("its own checksum is wrong"))
        );
    }
    assert_eq!(
        Patch::read(&ips[..ips.len() - 3]),
        Err(PatchError::Damaged("it is cut short"))
    );
    assert_eq!(Patch::read(SNES), Err(PatchError::NotAPatch));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn random_changes_are_refused_or_give_what_the_checksum_says(changes in prop::collection::vec(any::<u8>(), 0..12)) {
        let base = nes();
        for magic in ["UPS1", "BPS1"] {
            let made = patched(&base, &framed(magic, &base, &base, &changes));
            prop_assert!(made.is_err() || made.is_ok_and(|made| made == base));
        }
    }
}
