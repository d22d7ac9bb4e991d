use std::{
    io::{BufRead, BufReader, Read, Write},
    net::TcpStream,
    process::Stdio,
};

use moments_console::Rom;
use moments_library::files;
use moments_site::{Catalog, CorpusManifest, KeyframeError, KeyframePack, PicturePack};
use moments_stored::{Part, Stored};
use moments_tree::MomentTree;

use crate::sandbox::Sandbox;

/// A library of the demo, and a folder that passes for the built app.
fn publisher(add: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("app/index.html", "the page");
    sandbox.write("app/page.wasm", "\0asm");
    sandbox.write("app/data/demo.bin", "the app's own demo library");
    sandbox.json(&format!("add demo.sfc {add}"));
    sandbox
}

fn catalog(sandbox: &Sandbox) -> Catalog {
    files::read(&sandbox.path("site/data/catalog.bin")).unwrap()
}

fn fetch<T: Stored>(sandbox: &Sandbox, part: Part) -> T {
    let file = sandbox.read(&format!("site/data/{}", part.file.file_name()));
    part.file.check(&file).unwrap();
    moments_stored::decode(part.slice(&file)).unwrap()
}

#[test]
fn a_site_replays_with_the_visitors_rom_and_holds_none_without_permission() {
    let sandbox = publisher("--frames 8000");
    sandbox.json("publish site --app app");
    assert_eq!(sandbox.read("site/index.html"), b"the page");
    assert!(!sandbox.path("site/data/demo.bin").exists());

    let game = catalog(&sandbox).games.remove(0);
    assert_eq!(game.rom, []);
    let manifest: CorpusManifest = fetch(&sandbox, game.corpora[0].manifest);
    let tree: MomentTree = fetch(&sandbox, game.corpora[0].tree);
    let target = tree.numbers().next_back().unwrap();
    let (start, pack) = manifest.keyframe_before(&tree, target).unwrap();
    let pack: KeyframePack = fetch(&sandbox, pack);

    let mut other = sandbox.read("demo.sfc");
    let rom = Rom::load(&other).unwrap();
    other[0x7FC0] ^= 1;
    assert_eq!(
        pack.open(&Rom::load(&other).unwrap(), start),
        Err(KeyframeError::WrongRom)
    );

    let keyframe = pack.open(&rom, start).unwrap();
    let mut console = moments_replay::replay(&tree, &rom, Some(&keyframe), target).unwrap();
    let pictures: PicturePack = fetch(&sandbox, manifest.picture_pack(target).unwrap());
    let published = image::load_from_memory(pictures.png(target).unwrap()).unwrap();
    assert!(console.picture() == published.into_rgb8());

    sandbox.json("add demo.sfc --frames 8000 --profile profile.toml");
    sandbox.json("publish site --app app");
    assert_eq!(catalog(&sandbox).games[0].rom.len(), 1);
}

#[test]
fn a_rom_leaves_the_site_as_soon_as_its_profile_forbids_it() {
    let sandbox = publisher("--frames 500 --profile profile.toml");
    sandbox.json("publish site --app app");
    let rom = format!(
        "site/data/{}",
        catalog(&sandbox).games[0].rom[0].file_name()
    );
    sandbox.write("library/games/demo/profile.toml", "redistributable = false");
    sandbox.json("publish site --app app");
    assert!(!sandbox.path(&rom).exists());
}

#[test]
fn publishing_again_keeps_one_old_generation_and_the_publishers_files() {
    let sandbox = publisher("--frames 1000");
    sandbox.write("site/CNAME", "moments.example");
    sandbox.json("publish site --app app");
    let (first, first_root) = (sandbox.files("site"), catalog(&sandbox).search.file_name());
    sandbox.json("publish site --app app");
    assert_eq!(sandbox.files("site"), first);

    for (frames, kept) in [(2000, true), (3000, false)] {
        sandbox.json(&format!("add demo.sfc --frames {frames}"));
        sandbox.json("publish site --app app");
        assert_eq!(sandbox.path("site/data").join(&first_root).exists(), kept);
    }
    assert_eq!(sandbox.read("site/CNAME"), b"moments.example");
}

#[test]
fn a_site_keeps_the_files_of_its_app_and_of_the_one_before() {
    let sandbox = publisher("--frames 300");
    sandbox.json("publish site --app app");
    sandbox.write("site/mine.wasm", "the publisher's");
    let publish = |build: u8| {
        let module = format!("app/worker-{build}.wasm");
        sandbox.write(&module, [build]);
        sandbox.json("publish site --app app");
        std::fs::remove_file(sandbox.path(&module)).unwrap();
        let is_there = |build: &u8| sandbox.path(&format!("site/worker-{build}.wasm")).exists();
        (1..=3).filter(is_there).collect::<Vec<_>>()
    };
    let kept = [1, 2, 2, 3, 1].map(publish);
    assert_eq!(kept, [&[1][..], &[1, 2], &[1, 2], &[2, 3], &[1, 3]]);
    assert_eq!(sandbox.read("site/page.wasm"), b"\0asm");
    assert_eq!(sandbox.read("site/mine.wasm"), b"the publisher's");
}

#[test]
fn links_break_only_when_told_to() {
    let sandbox = publisher("--frames 3000");
    sandbox.json("publish site --app app");
    sandbox.json("add demo.sfc --frames 500 --library smaller");
    let publish = "publish site --app app --library smaller";
    assert!(sandbox.error(publish).contains("--allow-drop"));
    sandbox.json(&format!("{publish} --allow-drop"));
}

#[test]
fn adding_a_game_rewrites_few_files_whether_or_not_they_are_bundled() {
    let sandbox = publisher("--frames 3000");
    let add = |variant: u8| {
        sandbox.write(&format!("game-{variant}.sfc"), sandbox.variant_rom(variant));
        sandbox.json(&format!(
            "add game-{variant}.sfc --frames 1500 --seed {variant}"
        ));
    };
    add(1);
    let sites = [("site", 20_000, false), ("bundled", 50, true)];
    let publish = |(site, files, bundled): (&str, usize, bool), only: &str| {
        let report = sandbox.json(&format!(
            "publish {site} --app app --max-files {files} {only}"
        ));
        assert_eq!(report["bundled"], bundled);
        assert!(sandbox.files(site).len() <= files);
        (report, sandbox.files(site))
    };
    let before = sites.map(|site| publish(site, ""));
    add(2);
    for (site, (first, old)) in sites.into_iter().zip(before) {
        let (second, new) = publish(site, "");
        let changed = old.keys().filter(|name| new.get(*name) != old.get(*name));
        assert!(changed.eq(["data/catalog.bin", "data/generations.bin"]));
        // Besides the new game's own: the root, the routing table, the map, up to six examples, and
        // the root, page and shard of the words.
        let count = |report: &serde_json::Value, key: &str| report[key].as_u64().unwrap();
        let replaced =
            count(&first, "files") + count(&second, "new_files") - count(&second, "files");
        assert!((3..=12).contains(&replaced), "{replaced}");
    }
}

#[test]
fn a_size_budget_thins_the_site_says_so_and_leaves_every_moment_exact() {
    let sandbox = publisher("--frames 12000");
    let whole = sandbox.json("publish site --app app");
    assert_eq!(
        (
            &whole["pictures"]["dropped"],
            &whole["keyframes"]["dropped"]
        ),
        (&0.into(), &0.into())
    );
    let game = catalog(&sandbox).games.remove(0);
    let manifests = game
        .corpora
        .iter()
        .map(|corpus| fetch::<CorpusManifest>(&sandbox, corpus.manifest));
    let packs: u64 = manifests
        .map(|manifest| {
            manifest
                .parts()
                .map(|part| u64::from(part.bytes))
                .sum::<u64>()
        })
        .sum();
    let size = || {
        sandbox
            .files("site")
            .values()
            .map(|file| u64::from(file.bytes))
            .sum::<u64>()
    };
    let (budget, search) = (size() - packs * 3 / 4, catalog(&sandbox).search);

    let publish = format!("publish site --app app --max-size {budget}");
    let said = String::from_utf8(sandbox.command(&publish).output().unwrap().stdout).unwrap();
    for words in [
        "pictures were left out",
        "keyframes were left out",
        "open tabs must reload",
    ] {
        assert!(said.contains(words), "{said}");
    }
    assert!(size() <= budget);
    assert_eq!(catalog(&sandbox).search, search);

    let rom = Rom::load(&sandbox.read("demo.sfc")).unwrap();
    let mut shown = 0;
    for corpus in catalog(&sandbox).games.remove(0).corpora {
        let manifest: CorpusManifest = fetch(&sandbox, corpus.manifest);
        let tree: MomentTree = fetch(&sandbox, corpus.tree);
        shown += tree
            .numbers()
            .filter_map(|number| manifest.picture_pack(number))
            .count();
        let last = tree.numbers().next_back().unwrap();
        let keyframe = manifest.keyframe_before(&tree, last).map(|(start, pack)| {
            fetch::<KeyframePack>(&sandbox, pack)
                .open(&rom, start)
                .unwrap()
        });
        moments_replay::replay(&tree, &rom, keyframe.as_ref(), last).unwrap();
    }
    assert_eq!(sandbox.json(&publish)["pictures"]["kept"], shown);

    let thinned = sandbox.files("site");
    let error = sandbox.error("publish site --app app --max-size 100KB");
    assert!(
        error.contains("even without pictures and keyframes"),
        "{error}"
    );
    let error = sandbox.error("publish site --app app --max-files 8");
    assert!(error.contains("raise --max-files"), "{error}");
    assert_eq!(sandbox.files("site"), thinned);
}

#[test]
fn a_host_gets_its_file_and_refuses_what_it_cannot_take() {
    let sandbox = publisher("--frames 500");
    sandbox.write("site/_headers", "/*\n  X-Robots-Tag: noindex\n");
    sandbox.json("publish site --app app --host cloudflare-pages");
    let headers = String::from_utf8(sandbox.read("site/_headers")).unwrap();
    assert!(headers.starts_with("/*\n  X-Robots-Tag: noindex\n"));
    assert!(headers.contains("/data/catalog.bin\n  Cache-Control: no-cache\n"));

    sandbox.write("site/.git/objects/pack", vec![0; 11_000_000]);
    sandbox.json("publish site --app app --host netlify");
    sandbox.write("site/trailer.mp4", vec![0; 11_000_000]);
    let error = sandbox.error("publish site --app app --host netlify");
    assert!(
        error.contains("trailer.mp4") && error.contains("Netlify takes at most 10"),
        "{error}"
    );
    sandbox.json("publish site --app app --host github-pages");
    assert!(sandbox.path("site/.nojekyll").exists());
}

#[test]
fn a_renamed_games_old_links_stay_on_the_site() {
    let sandbox = publisher("--frames 500");
    let unaware = sandbox.copy();
    sandbox.json("publish site --app app");
    sandbox.json("rename demo caves");
    sandbox.json("publish site --app app");
    assert_eq!(catalog(&sandbox).game("demo").unwrap().name, "caves");

    let publish = format!("publish {} --app app", sandbox.path("site").display());
    assert!(unaware.error(&publish).contains("caves/"));
}

#[test]
fn a_damaged_or_stray_data_file_is_put_right() {
    let sandbox = publisher("--frames 1000");
    sandbox.json("publish site --app app");
    let sound = sandbox.files("site");
    let tree = catalog(&sandbox).games[0].corpora[0].tree.file;
    sandbox.write(
        &format!("site/data/{}", tree.file_name()),
        vec![0; tree.bytes as usize],
    );
    sandbox.write(
        &format!("site/data/{:032x}.bin", 7),
        "left by a killed command",
    );
    sandbox.json("publish site --app app");
    assert_eq!(sandbox.files("site"), sound);
}

#[test]
fn a_missing_app_is_explained() {
    let sandbox = publisher("--frames 500");
    assert!(sandbox.error("publish site").contains("--app DIR"));
    assert!(
        sandbox
            .error("publish site --app library")
            .contains("not the built web app")
    );
    assert!(!sandbox.path("site").exists());
}

#[test]
fn serve_answers_on_loopback_from_the_site_alone() {
    let sandbox = Sandbox::new();
    sandbox.write("site/index.html", "the page");
    sandbox.write("site/a page.wasm", "\0asm");
    sandbox.write("site/.git/config", "private");
    let mut serve = sandbox.command("serve site --port 0 --base games --json");
    let mut server = serve.stdout(Stdio::piped()).spawn().unwrap();
    let line = BufReader::new(server.stdout.take().unwrap())
        .lines()
        .next()
        .unwrap()
        .unwrap();
    let report: serde_json::Value = serde_json::from_str(&line).unwrap();
    let address = report["url"].as_str().unwrap().split('/').nth(2).unwrap();

    // Browsers open connections ahead of need.
    let _silent = [(); 12].map(|()| TcpStream::connect(address).unwrap());
    let paths = [
        "/",
        "/a%20page.wasm?v=1",
        "",
        "/x.bin",
        "/%2e%2e/demo.sfc",
        "/.git/config",
    ];
    let answers = paths.map(|path| {
        let mut stream = TcpStream::connect(address).unwrap();
        write!(stream, "GET /games{path} HTTP/1.0\r\n\r\n").unwrap();
        let mut answer = Vec::new();
        stream.read_to_end(&mut answer).unwrap();
        String::from_utf8_lossy(&answer).into_owned()
    });
    server.kill().unwrap();
    server.wait().unwrap();

    assert!(address.starts_with("127.0.0.1:"));
    let statuses = answers.each_ref().map(|answer| &answer[9..12]);
    assert_eq!(statuses, ["200", "200", "301", "404", "404", "404"]);
    assert!(answers[0].ends_with("the page") && answers[1].contains("application/wasm"));
}
