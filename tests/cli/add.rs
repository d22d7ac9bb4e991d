use std::fs;

use crate::sandbox::Sandbox;

#[test]
fn libraries_are_byte_identical_on_one_thread_and_on_two() {
    let sandbox = Sandbox::new();
    sandbox.json("add demo.sfc --frames 6000 --seed 7 --threads 1 --library one");
    sandbox.json("add demo.sfc --frames 6000 --seed 7 --threads 2 --library two");
    let files = sandbox.files("one");
    assert_eq!(files, sandbox.files("two"));

    let trees = files.iter().filter(|(name, _)| name.ends_with("tree.bin"));
    let tree_bytes: usize = trees.map(|(_, file)| file.bytes as usize).sum();
    let moments = sandbox.moments("--library one").len();
    assert!(
        moments > 20 && tree_bytes < 1000 * moments,
        "{tree_bytes} bytes, {moments} moments"
    );
}

#[test]
fn the_same_add_changes_nothing_a_larger_budget_extends_and_a_new_seed_adds() {
    let sandbox = Sandbox::new();
    sandbox.json("add demo.sfc --frames 3000");
    let (files, small) = (sandbox.files("library"), sandbox.moments(""));
    sandbox.json("add demo.sfc --frames 3000");
    assert_eq!(sandbox.files("library"), files);

    sandbox.json("add demo.sfc --frames 8000");
    let large = sandbox.moments("");
    assert!(large.len() > small.len() && small.iter().all(|moment| large.contains(moment)));
    sandbox.json("add demo.sfc --frames 8000 --library at-once");
    assert_eq!(
        sandbox.files("library/games"),
        sandbox.files("at-once/games")
    );

    sandbox.json("add demo.sfc --frames 3000 --seed 5");
    let is_new =
        |moment: &serde_json::Value| large.iter().all(|old| old["corpus"] != moment["corpus"]);
    assert!(sandbox.moments("").iter().any(is_new));
}

#[test]
fn a_lost_checkpoint_costs_time_but_no_moment() {
    let sandbox = Sandbox::new();
    sandbox.json("add demo.sfc --frames 6000");
    let (files, moments) = (sandbox.files("library/games"), sandbox.moments(""));
    for name in files.keys().filter(|name| name.ends_with("checkpoint.bin")) {
        fs::remove_file(sandbox.path("library/games").join(name)).unwrap();
    }
    sandbox.json("add demo.sfc --frames 2000");
    assert_eq!(sandbox.moments(""), moments);
    sandbox.json("add demo.sfc --frames 6000");
    assert_eq!(sandbox.files("library/games"), files);
}

#[test]
fn a_header_padding_or_another_extension_is_the_same_game() {
    let sandbox = Sandbox::new();
    let dumped = [vec![0; 512], sandbox.read("demo.sfc"), vec![0xFF; 4096]].concat();
    sandbox.write("dumps/demo.BIN", dumped);
    sandbox.write("dumps/readme.txt", "Dumped in 1998.");
    sandbox.json("add demo.sfc --frames 1000");
    sandbox.json("add dumps --frames 1000 --library other");
    assert_eq!(sandbox.files("library"), sandbox.files("other"));
}

#[test]
fn two_games_with_one_name_are_kept_apart() {
    let sandbox = Sandbox::new();
    sandbox.write("hacks/Demo!.sfc", sandbox.variant_rom(1));
    let added = sandbox.json("add demo.sfc hacks --frames 500");
    let suffix = &added["games"][1]["rom_hash"].as_str().unwrap()[..12];
    assert_eq!(added["games"][0]["game"], "demo");
    assert_eq!(added["games"][1]["game"], format!("demo-{suffix}"));
}

#[test]
fn a_bad_file_is_named_with_its_cause_and_the_library_is_untouched() {
    let sandbox = Sandbox::new();
    sandbox.write("empty.sfc", "");
    sandbox.write("cut.sfc", &sandbox.read("demo.sfc")[..40_000]);
    sandbox.write("letter.nes", "Dear Sir or Madam,\n".repeat(5000));
    sandbox.write("far.toml", "variables.x.address = 0x800000");
    let cases = [
        ("empty.sfc", "empty.sfc", "empty"),
        ("cut.sfc", "cut.sfc", "truncated"),
        ("letter.nes", "letter.nes", "not a SNES, NES or GBA ROM"),
        ("absent.sfc", "absent.sfc", "No such file"),
        ("demo.sfc --profile far.toml", "far.toml", "past the end"),
        ("demo.sfc --movie letter.nes", "letter.nes", "movie"),
    ];
    sandbox.error("add empty.sfc");
    assert!(!sandbox.path("library").exists());

    sandbox.json("add demo.sfc --frames 500");
    let before = sandbox.files("library");
    for (arguments, file, cause) in cases {
        let error = sandbox.error(&format!("add {arguments} --frames 5000"));
        assert!(error.contains(file) && error.contains(cause), "{error}");
        assert_eq!(sandbox.files("library"), before);
    }
}

#[test]
fn a_folder_goes_on_past_a_bad_rom() {
    let sandbox = Sandbox::new();
    sandbox.write("games/a-broken.SFC", "");
    sandbox.write("games/deep/caves.sfc", sandbox.read("demo.sfc"));
    sandbox.write("games/deep/caves.toml", sandbox.read("profile.toml"));
    assert!(
        sandbox
            .error("add games --frames 500")
            .contains("a-broken.SFC: the file is empty")
    );
    assert!(sandbox.moments("--game caves")[0]["variables"]["room"].is_number());
}

#[test]
fn only_one_command_writes_at_a_time() {
    let sandbox = Sandbox::new();
    let _held = moments_library::Library::lock(&sandbox.path("library")).unwrap();
    for command in [
        "add demo.sfc",
        "index",
        "verify",
        "remove demo",
        "rename demo other",
    ] {
        assert!(
            sandbox
                .error(command)
                .contains("another command is writing")
        );
    }
}

#[test]
fn a_dry_run_writes_nothing_and_counts_only_what_is_left() {
    let sandbox = Sandbox::new();
    sandbox.write("hack.sfc", sandbox.variant_rom(1));
    let plan = sandbox.json("add demo.sfc --frames 10000 --dry-run");
    assert!(!sandbox.path("library").exists());
    assert_eq!(plan["games"][0]["frames_left"], 10_000);
    assert!(plan["seconds"].as_f64().unwrap() > 0.0);

    sandbox.json("add demo.sfc --frames 0");
    let size = || {
        sandbox
            .files("library")
            .values()
            .map(|file| f64::from(file.bytes))
            .sum::<f64>()
    };
    let empty = size();
    sandbox.json("add demo.sfc --frames 10000");
    let error = plan["bytes"].as_f64().unwrap() / (size() - empty) - 1.0;
    assert!(error.abs() < 0.05, "{error}");

    let before = sandbox.files("library");
    let plan = sandbox.json("add demo.sfc hack.sfc --frames 10000 --dry-run --no-estimate");
    assert_eq!(
        [&plan["games"][0]["done"], &plan["games"][1]["done"]],
        [true, false]
    );
    assert_eq!(sandbox.files("library"), before);
}
