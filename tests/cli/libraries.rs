//! `merge`, `rename` and `remove`.

use std::fs;

use moments_console::StateHash;
use moments_library::files;
use moments_tree::{MomentNumber, MomentTree};
use serde_json::json;

use crate::sandbox::Sandbox;

fn last_id(sandbox: &Sandbox, arguments: &str) -> String {
    let moments = sandbox.moments(arguments);
    moments.last().unwrap()["id"].as_str().unwrap().into()
}

/// Gives the last explored corpus of a library another moment 1, and says which it is.
fn forge_tree(sandbox: &Sandbox, library: &str) -> String {
    let id = last_id(sandbox, &format!("--library {library}"));
    let corpus = id.rsplit_once('/').unwrap().0;
    let path = sandbox.path(&format!("{library}/games/{corpus}/tree.bin"));
    let tree: MomentTree = files::read(&path).unwrap();
    let mut forged = tree.prefix(1);
    forged.push(
        MomentNumber::ROOT,
        tree.moments()[1].inputs.clone(),
        StateHash([0; 16]),
    );
    files::write(&path, &forged).unwrap();
    corpus.into()
}

#[test]
fn merged_libraries_equal_one_that_had_all_the_adds() {
    let sandbox = Sandbox::new();
    sandbox.write("hacks/demo.sfc", sandbox.variant_rom(1));
    sandbox.json("add demo.sfc --frames 1000");
    sandbox.json("add demo.sfc --frames 3000 --profile profile.toml --library longer");
    sandbox.json("add hacks --frames 1000 --library hack");
    sandbox.json("add demo.sfc --frames 500 --library shorter");
    let sources = sandbox.files("longer");

    let report = sandbox.json("merge longer hack shorter");
    assert_eq!(report["embedded"], 0);
    assert_eq!(report["games"][1]["names_taken"], json!(["demo"]));
    assert_eq!(sandbox.files("longer"), sources);

    sandbox.json("add demo.sfc --frames 3000 --profile profile.toml --library whole");
    sandbox.json("add hacks --frames 1000 --library whole");
    assert_eq!(sandbox.files("library"), sandbox.files("whole"));
    sandbox.json("merge longer hack shorter");
    assert_eq!(sandbox.files("library"), sandbox.files("whole"));
}

#[cfg(feature = "train")]
#[test]
fn a_library_of_another_model_is_embedded_again() {
    let sandbox = Sandbox::new();
    sandbox.write("hack.sfc", sandbox.variant_rom(1));
    sandbox.json("add demo.sfc --frames 1000");
    sandbox.json("add hack.sfc --frames 1000 --library other");
    sandbox.json("train --steps 1 --batch 16 --library other");
    sandbox.json("index --model model.onnx --library other");

    let theirs = sandbox.moments("--library other").len();
    assert_eq!(sandbox.json("merge other")["embedded"], theirs);
    sandbox.json("add demo.sfc hack.sfc --frames 1000 --library whole");
    assert_eq!(sandbox.files("library"), sandbox.files("whole"));
}

#[test]
fn a_saved_variable_outlasts_a_merge_and_the_next_add() {
    let sandbox = Sandbox::new();
    let add = "add demo.sfc --frames 500 --profile profile.toml";
    sandbox.json(&format!("{add} --library other"));
    sandbox.json("variable found --address 0x123 --library other");
    sandbox.json("merge other");
    sandbox.json(add);
    assert!(sandbox.moments("")[0]["variables"]["found"].is_number());
}

#[test]
fn merge_refuses_other_moments_under_the_same_ids_and_damaged_files() {
    let sandbox = Sandbox::new();
    sandbox.json("add demo.sfc --frames 1000");
    sandbox.json("add demo.sfc --frames 1000 --library forged");
    let (before, corpus) = (sandbox.files("library"), forge_tree(&sandbox, "forged"));
    assert!(
        sandbox
            .error("merge forged")
            .contains("other moments under the same ids")
    );
    assert!(
        sandbox
            .error("merge ./library")
            .contains("the library to merge into")
    );
    assert!(
        sandbox
            .error("merge absent")
            .contains("absent: no library here")
    );
    assert_eq!(sandbox.files("library"), before);

    let pack = format!("library/games/{corpus}/ram-00000.bin");
    sandbox.write(&pack, "cut");
    assert!(sandbox.error("merge library --library new").contains(&pack));
    sandbox.json("verify --library new");
}

#[test]
fn an_old_name_stays_an_alias_and_goes_to_no_other_game() {
    let sandbox = Sandbox::new();
    sandbox.json("add demo.sfc --frames 1000");
    let old_id = last_id(&sandbox, "");
    let state = sandbox.json(&format!("replay {old_id} --png query.png"))["state_hash"].take();

    sandbox.json("rename demo First");
    let renamed = sandbox.json("rename demo ../Wick_Light");
    assert_eq!(
        renamed,
        json!({ "game": "wick-light", "aliases": ["demo", "first"] })
    );
    let replayed = sandbox.json(&format!("replay {old_id}"));
    assert_eq!(replayed["id"], old_id.replace("demo/", "wick-light/"));
    assert_eq!(replayed["state_hash"], state);
    assert_eq!(
        sandbox.json("search query.png --game demo")["results"][0]["game"],
        "wick-light"
    );
    assert_eq!(
        sandbox.json("add demo.sfc --frames 1000")["games"][0]["game"],
        "wick-light"
    );

    sandbox.write("hacks/demo.sfc", sandbox.variant_rom(1));
    let hack = sandbox.json("add hacks --frames 500")["games"][0]["game"].take();
    let hack = hack.as_str().unwrap();
    assert!(hack.starts_with("demo-"));
    for taken in ["first", "wick-light"] {
        let error = sandbox.error(&format!("rename {hack} {taken}"));
        assert!(error.contains("name of another game"), "{error}");
    }
    assert!(
        sandbox
            .error("rename first !!")
            .contains("no letter or digit")
    );

    sandbox.json("merge library --library new");
    assert_eq!(
        sandbox.json(&format!("replay {old_id} --library new"))["state_hash"],
        state
    );
}

#[test]
fn a_renamed_game_is_published_over_its_old_links() {
    let sandbox = Sandbox::new();
    sandbox.json("add demo.sfc --frames 1000");
    sandbox.json("publish data --data-only");
    let old_id = last_id(&sandbox, "");
    sandbox.json("rename demo wicklight");
    sandbox.json("publish data --data-only");

    let catalog: moments_site::Catalog = files::read(&sandbox.path("data/catalog.bin")).unwrap();
    let corpus = old_id.split('/').nth(1).unwrap();
    assert_eq!(catalog.corpus("demo", corpus).unwrap().0.name, "wicklight");
}

#[test]
fn a_removed_id_never_means_another_state() {
    let sandbox = Sandbox::new();
    sandbox.json("add demo.sfc --frames 1000");
    sandbox.json("add demo.sfc --frames 1000 --library forged");
    let (id, before) = (last_id(&sandbox, ""), sandbox.files("library"));
    let replay = format!("replay {id} --png query.png");
    let state = sandbox.json(&replay)["state_hash"].take();

    assert!(
        sandbox
            .error("remove demo demo/misspelt")
            .contains("no corpus named")
    );
    sandbox.error("remove demo/..");
    assert_eq!(sandbox.files("library"), before);

    let corpus = forge_tree(&sandbox, "forged");
    sandbox.json(&format!("remove {corpus}"));
    assert!(sandbox.error(&replay).contains("was removed"));
    let results = sandbox.json("search query.png")["results"].to_string();
    assert!(results.contains("demo/attract") && !results.contains(&corpus));
    assert!(
        sandbox
            .error("merge forged")
            .contains("other moments under the same ids")
    );

    assert_eq!(sandbox.json("remove demo")["removed"], json!(["demo"]));
    assert_eq!(
        fs::read_dir(sandbox.path("library/games")).unwrap().count(),
        0
    );
    sandbox.write("hacks/demo.sfc", sandbox.variant_rom(1));
    assert_ne!(
        sandbox.json("add hacks --frames 500")["games"][0]["game"],
        "demo"
    );
    assert!(sandbox.error(&replay).contains("was removed"));

    sandbox.json("add demo.sfc --frames 1000");
    assert_eq!(sandbox.json(&replay)["state_hash"], state);
    sandbox.json("verify");
}

#[test]
fn a_crawl_must_agree_with_a_removed_corpus_of_its_name() {
    let sandbox = Sandbox::new();
    sandbox.json("add demo.sfc --frames 1000");
    forge_tree(&sandbox, "library");
    sandbox.json("remove demo");
    assert!(
        sandbox
            .error("add demo.sfc --frames 1000")
            .contains("a removed corpus")
    );
}
