use crate::sandbox::Sandbox;

#[test]
fn bench_reports_each_game_and_plays_the_same_every_time() {
    let report = Sandbox::new().json("bench demo.sfc demo.sfc --frames 40");
    let games = report["games"].as_array().unwrap();
    assert_eq!(games.len(), 2);
    assert_eq!(games[0]["state_hash"], games[1]["state_hash"]);
    assert_eq!(report["pads"].as_array().unwrap().len(), 3);
    for figure in ["drawing", "crawling", "save_ms", "restore_ms", "hash_ms"] {
        assert!(report["median"][figure].as_f64().unwrap() > 0.0, "{figure}");
    }
}

#[test]
fn bench_names_a_file_that_is_no_rom() {
    let error = Sandbox::new().error("bench profile.toml");
    assert!(error.contains("profile.toml"), "{error}");
}

#[test]
fn bench_times_a_crawl_beside_the_bare_core_and_leaves_no_library() {
    let sandbox = Sandbox::new();
    let report = sandbox.json("bench demo.sfc --crawl --frames 900 --threads 2");
    assert_eq!(report["threads"], 2);
    for figure in ["bare", "one_thread", "all_threads"] {
        assert!(
            report["games"][0][figure].as_f64().unwrap() > 0.0,
            "{figure}"
        );
    }
    assert!(!sandbox.path("library").exists());
    let error = sandbox.error("bench demo.sfc --crawl --frames 10");
    assert!(error.contains("too few"), "{error}");
}
