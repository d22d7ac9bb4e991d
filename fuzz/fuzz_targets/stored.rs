//! Stored files. A checksum would keep a fuzzer out, so after a byte that picks the kind, an input
//! is also tried as the body. What passes validation is then used as its readers would.

#![no_main]

use moments_console::Rom;
use moments_index::{Directory, Map, MemoryModel, SearchIndex, Shard, ThumbnailPack, Vectors};
use moments_site::{
    Catalog, Columns, CorpusManifest, PicturePack, RomFile,
    moment_file::{MomentFile, SavedMoment},
};
use moments_stored::Stored;
use moments_tree::{MomentNumber, MomentTree};

fn check<T: Stored>(data: &[u8], read: impl Fn(T)) {
    moments_stored::decode::<T>(data).ok();
    if let Ok(value) = postcard::from_bytes::<T>(data)
        && value.validate().is_ok()
    {
        read(value);
    }
}

fn numbers() -> impl Iterator<Item = MomentNumber> {
    [0, 1, 2, 100, u32::MAX].into_iter().map(MomentNumber)
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((kind, data)) = data.split_first() else {
        return;
    };
    match kind {
        0 => check(data, |tree: MomentTree| {
            for number in tree.numbers().take(64) {
                let inputs = tree.inputs_between(MomentNumber::ROOT, number).unwrap();
                assert_eq!(inputs.frames(), tree.moments()[number.index()].frame);
                tree.wants_keyframe(number);
            }
        }),
        1 => check(data, |catalog: Catalog| {
            for variable in catalog.games.iter().flat_map(|game| &game.variables) {
                variable.read(&[0x80; 64]).map(|raw| variable.describe(raw));
            }
        }),
        2 => check(data, |manifest: CorpusManifest| {
            numbers().for_each(|number| _ = manifest.picture_pack(number));
        }),
        3 => check(data, |columns: Columns| {
            numbers().for_each(|number| _ = columns.row(number))
        }),
        4 => check(data, |pack: PicturePack| {
            numbers().for_each(|number| _ = pack.png(number));
            pack.iter().for_each(drop);
        }),
        5 => check(data, |file: RomFile| _ = Rom::load(&file.0)),
        6 => check(data, |file: MomentFile| _ = file.inputs.frames()),
        7 => check::<SavedMoment>(data, drop),
        8 => check::<SearchIndex>(data, drop),
        9 => check::<Directory>(data, drop),
        10 => check::<Shard>(data, drop),
        11 => check::<ThumbnailPack>(data, drop),
        12 => check::<Vectors>(data, drop),
        13 => check::<MemoryModel>(data, drop),
        14 => check::<Map>(data, drop),
        _ => {}
    }
});
