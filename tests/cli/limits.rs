//! Input past a limit is refused by name, with little memory.

use std::{
    fs::File,
    io::{self, Cursor, Read, Write},
    process::Command,
};

use moments_index::Shard;
use moments_stored::{Kind, Stored};
use zip::{ZipWriter, write::SimpleFileOptions};

use crate::sandbox::Sandbox;

/// Less than any of the inputs below would take if it were read whole.
const MEMORY_KIB: u32 = 400_000;

#[track_caller]
fn assert_refused(sandbox: &Sandbox, arguments: &str, file: &str, cause: &str) {
    let capped = format!("ulimit -d {MEMORY_KIB} && exec \"$@\"");
    let output = Command::new("sh")
        .args([
            "-c",
            &capped,
            "sh",
            env!("CARGO_BIN_EXE_moments"),
            "--threads=2",
        ])
        .args(arguments.split(' '))
        .current_dir(sandbox.path("."))
        .output()
        .unwrap();
    let error = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(1), "{arguments}: {error}");
    assert!(
        error.contains(file) && error.contains(cause),
        "{arguments}: {error}"
    );
}

fn zip(members: &mut dyn Iterator<Item = (String, Box<dyn Read>)>) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let options = SimpleFileOptions::default().compression_level(Some(1));
    for (name, mut content) in members {
        zip.start_file(name, options).unwrap();
        io::copy(&mut content, &mut zip).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn zip_of(name: &str, content: impl Read + 'static) -> Vec<u8> {
    zip(&mut std::iter::once((name.into(), Box::new(content) as _)))
}

#[test]
fn huge_and_endless_files_are_not_read() {
    let sandbox = Sandbox::new();
    sandbox.json("add demo.sfc --frames 500");
    File::create(sandbox.path("huge"))
        .unwrap()
        .set_len(8 << 30)
        .unwrap();
    for file in ["huge", "/dev/zero"] {
        for command in [
            "add",
            "movie",
            "search",
            "index --model",
            "add demo.sfc --profile",
        ] {
            assert_refused(&sandbox, &format!("{command} {file}"), file, "limit");
        }
    }
}

#[test]
fn archives_are_bounded_in_size_members_and_depth() {
    let sandbox = Sandbox::new();
    let zeros = || io::repeat(0).take(600 << 20);
    sandbox.write("rom.zip", zip_of("game.sfc", zeros()));
    assert_refused(&sandbox, "add rom.zip", "rom.zip", "limit");
    sandbox.write("movie.zip", zip_of("run.fm2", zeros()));
    assert_refused(&sandbox, "movie movie.zip", "movie.zip", "limit");

    let mut many = (0..10_001).map(|number| (format!("{number}.sfc"), Box::new(io::empty()) as _));
    sandbox.write("many.zip", zip(&mut many));
    assert_refused(&sandbox, "add many.zip", "many.zip", "10000");

    let nest = |inner, _| zip_of("inner.zip", Cursor::new(inner));
    sandbox.write(
        "deep.zip",
        (0..50).fold(sandbox.read("walkthrough.bk2"), nest),
    );
    assert_refused(&sandbox, "movie deep.zip", "deep.zip", "deep");
}

#[test]
fn a_picture_is_refused_by_its_header() {
    let sandbox = Sandbox::new();
    sandbox.json("add demo.sfc --frames 500");
    let mut bmp = Cursor::new(Vec::new());
    image::RgbImage::new(1, 1)
        .write_to(&mut bmp, image::ImageFormat::Bmp)
        .unwrap();
    bmp.set_position(18);
    bmp.write_all(&[30_000_u32.to_le_bytes(); 2].concat())
        .unwrap();
    sandbox.write("poster.bmp", bmp.into_inner());
    assert_refused(&sandbox, "search poster.bmp", "poster.bmp", "30000x30000");
}

#[test]
fn a_shard_that_would_inflate_past_its_limit_is_not_inflated() {
    #[derive(serde::Serialize, serde::Deserialize)]
    struct Padding(String);
    impl Stored for Padding {
        const KIND: Kind = Shard::KIND;
    }
    let file = moments_stored::encode(&Padding(" ".repeat(Shard::KIND.max_bytes)));
    let error = moments_stored::decode::<Shard>(&file).err().unwrap();
    assert!(error.to_string().contains("past the limit"), "{error}");
}

#[test]
fn names_inside_files_choose_no_path() {
    let sandbox = Sandbox::new();
    let rom = Cursor::new(sandbox.read("demo.sfc"));
    let movie = Cursor::new(sandbox.read("walkthrough.bk2"));
    sandbox.write("in/...zip", zip_of("../../../escaped.sfc", rom));
    sandbox.write("in/movies.zip", zip_of("../../../escaped.bk2", movie));
    sandbox.write("title.toml", "title = '../../escaped'");
    let before = sandbox.files(".");

    let arguments = "in/...zip --movie in/movies.zip --profile title.toml --frames 0";
    let added = sandbox.json(&format!("add {arguments} --library a/b/library"));
    assert_eq!(
        added["games"][0]["game"],
        added["games"][0]["rom_hash"].as_str().unwrap()[..12]
    );
    sandbox.json("publish a/b/data --data-only --library a/b/library");
    let mut after = sandbox.files(".");
    after.retain(|name, _| !name.starts_with("a/b/library/") && !name.starts_with("a/b/data/"));
    assert_eq!(after, before);
}
