//! `publish` writes only to a folder that is empty or holds this library's site.

use std::fs;

use moments_library::files;
use moments_site::Catalog;

use crate::sandbox::Sandbox;

const PUBLISH: &str = "publish site --app app";
const CATALOG: &str = "site/data/catalog.bin";

fn publisher() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write_app();
    sandbox.write("app/404.html", "not found");
    sandbox.json("add demo.sfc --frames 300 --profile profile.toml");
    sandbox
}

fn roms_on_site(sandbox: &Sandbox) -> usize {
    let names = sandbox.files("site/data").into_keys();
    let is_rom = |name: &String| {
        sandbox
            .read(&format!("site/data/{name}"))
            .starts_with(b"MROM")
    };
    names.filter(is_rom).count()
}

#[test]
fn a_folder_with_anothers_files_is_refused_and_left_as_it_was() {
    let sandbox = publisher();
    for (number, name) in [
        "index.html",
        "404.html",
        "data/table.csv",
        "data/catalog.bin",
        "notes.txt",
    ]
    .iter()
    .enumerate()
    {
        let out = format!("theirs{number}");
        sandbox.write(&format!("{out}/{name}"), "mine");
        let before = sandbox.files(&out);
        for flags in ["--app app", "--app app --allow-drop", "--data-only"] {
            let error = sandbox.error(&format!("publish {out} {flags}"));
            assert!(error.contains("not part of a site"), "{name}: {error}");
        }
        assert_eq!(sandbox.files(&out), before);
        assert_eq!(fs::read_dir(sandbox.path(&out)).unwrap().count(), 1);
    }
}

#[test]
fn a_repositorys_files_and_those_added_to_a_site_stay() {
    let sandbox = publisher();
    let mut mine = vec![
        ".git/HEAD",
        "CNAME",
        "README.md",
        "LICENSE-MIT",
        "robots.txt",
    ];
    let write = |names: &[&str]| {
        names
            .iter()
            .for_each(|name| sandbox.write(&format!("site/{name}"), "mine"))
    };
    write(&mine);
    sandbox.json(PUBLISH);
    assert_eq!(sandbox.read("site/404.html"), b"not found");

    mine.extend(["404.html", "about.html", "data/table.csv"]);
    write(&mine);
    sandbox.json("add demo.sfc --frames 600");
    sandbox.json(PUBLISH);
    for name in mine {
        assert_eq!(sandbox.read(&format!("site/{name}")), b"mine", "{name}");
    }
}

#[test]
fn anothers_page_beside_our_data_is_not_replaced() {
    let sandbox = publisher();
    sandbox.json("publish site/data --data-only");
    sandbox.write("site/index.html", "mine");
    assert!(sandbox.error(PUBLISH).contains("site/index.html"));
    assert_eq!(sandbox.read("site/index.html"), b"mine");
}

#[test]
fn a_site_never_holds_the_library_nor_lies_among_its_files() {
    let sandbox = publisher();
    let before = sandbox.files(".");
    for out in [
        ".",
        "library",
        "new/..",
        "library/index",
        "library/games/new",
    ] {
        for flags in ["--app app", "--data-only --allow-drop"] {
            let error = sandbox.error(&format!("publish {out} {flags}"));
            assert!(error.contains("apart from the library"), "{out}: {error}");
        }
    }
    assert_eq!(sandbox.files("."), before);
    sandbox.json("publish library/site --app app");
}

#[cfg(unix)]
#[test]
fn one_command_at_a_time_publishes_to_a_folder() {
    let sandbox = publisher();
    fs::create_dir_all(sandbox.path("site/data")).unwrap();
    let other_command = fs::File::open(sandbox.path("site/data")).unwrap();
    other_command.lock().unwrap();
    for command in [PUBLISH, "publish site/data --data-only"] {
        assert!(
            sandbox
                .error(command)
                .contains("another command is publishing")
        );
    }
    assert!(sandbox.files("site").is_empty());
    other_command.unlock().unwrap();
    sandbox.json(PUBLISH);
}

#[test]
fn a_withdrawn_rom_goes_whatever_is_wrong_with_the_catalog() {
    let published = publisher();
    published.json(PUBLISH);
    assert_eq!(roms_on_site(&published), 1);
    published.write("library/games/demo/profile.toml", "redistributable = false");
    for (lost, flag) in [
        (&[][..], ""),
        (&["catalog.bin"], ""),
        (&["generations.bin"], "--allow-drop"),
    ] {
        let sandbox = published.copy();
        sandbox.write(CATALOG, "cut");
        for name in lost {
            fs::remove_file(sandbox.path("site/data").join(name)).unwrap();
        }
        sandbox.json(&format!("{PUBLISH} {flag}"));
        assert_eq!(roms_on_site(&sandbox), 0, "{lost:?}");
        assert_eq!(
            files::read::<Catalog>(&sandbox.path(CATALOG))
                .unwrap()
                .games[0]
                .rom,
            []
        );
    }
}

#[test]
fn a_site_without_its_catalog_is_still_not_another_librarys() {
    let sandbox = publisher();
    sandbox.json(PUBLISH);
    sandbox.write("hack.sfc", sandbox.variant_rom(1));
    sandbox.json("add hack.sfc --frames 300 --library other");
    let other = format!("{PUBLISH} --library other");
    for lost in [CATALOG, "site/data/generations.bin"] {
        fs::remove_file(sandbox.path(lost)).unwrap();
        let before = sandbox.files("site");
        assert!(sandbox.error(&other).contains("--allow-drop"));
        assert_eq!(sandbox.files("site"), before);
    }
    sandbox.json(&format!("{other} --allow-drop"));
    assert_eq!(roms_on_site(&sandbox), 0);
}

#[test]
fn new_data_is_not_put_beside_an_app_that_cannot_read_it() {
    /// `builds.bin` as the release with format version 1 wrote it for the app of these tests.
    const FIRST_BUILDS: &[u8] = b"\x4d\x42\x4c\x44\x01\x00\x17\x00\x00\x00\x61\x2d\x66\x09\x57\x96\xe6\xdc\x63\xe2\xca\xcc\x4b\x49\
        \xad\xd0\xcb\x28\xc9\xcd\xe1\x2c\x48\x4c\x4f\xd5\x2b\x4f\x2c\xce\x65\x00\x00";
    let sandbox = publisher();
    sandbox.json(PUBLISH);
    sandbox.write("site/builds.bin", FIRST_BUILDS);
    let data_only = "publish site/data --data-only";
    assert!(sandbox.error(data_only).contains("too old"));
    sandbox.json(PUBLISH);
    sandbox.json(data_only);
}

#[test]
fn a_rom_that_hangs_is_added_and_published_with_a_warning() {
    let sandbox = publisher();
    let mut rom = sandbox.read("demo.sfc");
    let reset = usize::from(u16::from_le_bytes([rom[0x7FFC], rom[0x7FFD]])) - 0x8000;
    // SEI, and a branch to itself.
    rom[reset..][..3].copy_from_slice(&[0x78, 0x80, 0xFE]);
    sandbox.write("hung.sfc", rom);
    for command in ["add hung.sfc demo.sfc --frames 3000", PUBLISH] {
        let said = sandbox.warnings(command);
        assert!(
            said.contains("hung") && said.contains("hang") && !said.contains("demo"),
            "{said}"
        );
    }
}
