//! Stored files. A checksum would keep a fuzzer out, so an input is also tried as a magic number
//! and a bare body. What passes validation is then used as its readers would.

#![no_main]

use moments_console::Rom;
use moments_exhibit::Exhibits;
use moments_index::{
    Centroids, Directory, Map, MemoryModel, Routes, SearchIndex, Shard, ThumbnailPack, Vectors,
};
use moments_level::{Recipe, Stage};
use moments_site::{
    Catalog, Columns, CorpusManifest, PicturePack, RomFile,
    moment_file::{MomentFile, SavedMoment},
};
use moments_stored::Stored;
use moments_text::{TermShard, TextIndex, Words};
use moments_tree::{MomentNumber, MomentTree};

const QUERY: [f32; 128] = [0.5; 128];

fn check<T: Stored>(data: &[u8], read: impl Fn(T)) {
    moments_stored::decode::<T>(data).ok();
    if let Some(body) = data.strip_prefix(&T::KIND.magic)
        && let Ok(value) = postcard::from_bytes::<T>(body)
        && value.validate().is_ok()
    {
        read(value);
    }
}

fn numbers() -> impl Iterator<Item = MomentNumber> {
    [0, 1, 2, 100, u32::MAX].into_iter().map(MomentNumber)
}

fn scan(vectors: &Vectors) {
    assert_eq!(vectors.cosines(&QUERY).len(), vectors.len());
    (0..vectors.len()).for_each(|row| _ = vectors.row(row));
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    check(data, |Exhibits(all)| {
        all.iter().for_each(|of| _ = of.to_string())
    });
    check(data, |tree: MomentTree| {
        for number in tree.numbers().take(64) {
            let inputs = tree.inputs_between(MomentNumber::ROOT, number).unwrap();
            assert_eq!(inputs.frames(), tree.moments()[number.index()].frame);
            tree.wants_keyframe(number);
        }
    });
    check(data, |catalog: Catalog| {
        for variable in catalog.games.iter().flat_map(|game| &game.variables) {
            variable.read(&[0x80; 64]).map(|raw| variable.describe(raw));
        }
    });
    check(data, |manifest: CorpusManifest| {
        numbers().for_each(|number| _ = manifest.picture_pack(number));
    });
    check(data, |columns: Columns| {
        numbers().for_each(|number| _ = columns.row(number))
    });
    check(data, |pack: PicturePack| {
        numbers().for_each(|number| _ = pack.png(number));
        pack.iter().for_each(drop);
    });
    check(data, |_: moments_site::HackFile| ());
    check(data, |file: RomFile| _ = Rom::load(&file.0));
    check(data, |file: MomentFile| _ = file.inputs.frames());
    check(data, |index: TextIndex| {
        index.pages(index.passages_of(&[0; 32])).for_each(drop);
        Words::new("game over").map(|words| index.shards_for(&words, &[]));
    });
    check(data, |shard: TermShard| {
        _ = Words::new("game over").map(|words| words.estimate(&[&shard], 100))
    });
    check(data, |shard: Shard| {
        scan(&shard.vectors);
        for row in 0..shard.vectors.len() {
            assert!(!shard.members_of(row).is_empty());
            shard.pack_of(row);
        }
    });
    check(data, |Routes(routes)| {
        Centroids::estimates(routes.iter().map(|route| &route.centroids), &QUERY);
        routes.iter().for_each(|route| scan(&route.palettes));
    });
    check(data, |vectors: Vectors| scan(&vectors));
    check(data, |model: MemoryModel| {
        if let MemoryModel::Projection(projection) = model {
            projection.embed(data);
        }
    });
    check(data, |stage: Stage| _ = moments_stage::cartridge(&stage));
    check::<Recipe>(data, drop);
    check::<SavedMoment>(data, drop);
    check::<SearchIndex>(data, drop);
    check::<Directory>(data, drop);
    check::<ThumbnailPack>(data, drop);
    check::<Map>(data, drop);
});
