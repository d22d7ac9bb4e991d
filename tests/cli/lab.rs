use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

/// A library that holds the walkthrough.
fn walkthrough() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.json("crawl demo.sfc --strategy movie --movie walkthrough.bk2 --profile profile.toml");
    sandbox
}

/// A library that holds a few seconds of the title screen, and the id of its last moment.
fn title() -> (Sandbox, String) {
    let sandbox = Sandbox::new();
    sandbox.json("crawl demo.sfc --strategy attract --frames 120 --profile profile.toml");
    let last = id(sandbox.moments("").last().unwrap());
    (sandbox, last)
}

fn id(moment: &Value) -> String {
    moment["id"].as_str().unwrap().into()
}

fn addresses(report: &Value) -> Vec<u64> {
    let candidates = report["candidates"].as_array().unwrap().iter();
    candidates
        .map(|candidate| candidate["address"].as_u64().unwrap())
        .collect()
}

#[test]
fn the_walkthrough_gives_up_its_variables_and_objects() {
    let sandbox = walkthrough();
    let all = sandbox.moments("");
    let number = |moment: &Value, name: &str| moment["variables"][name].as_i64().unwrap();
    let playing = sandbox.moments("--where mode==Playing");
    let low: Vec<&Value> = playing
        .iter()
        .filter(|at| number(at, "room") == 28 && number(at, "health") < 5)
        .collect();
    let found = sandbox.moments("--where mode=1&&room=='beacon'&&!(health>=5)");
    assert!(!low.is_empty() && playing.len() < all.len());
    assert_eq!(found.iter().collect::<Vec<_>>(), low);

    for (name, address, width) in [("health", 0x46, 8), ("room", 0x40, 8), ("x", 0x42, 16)] {
        let by_value: BTreeMap<i64, String> = playing
            .iter()
            .map(|at| (number(at, name), id(at)))
            .collect();
        let chosen: Vec<_> = by_value
            .iter()
            .step_by(by_value.len().div_ceil(5))
            .collect();
        let facts: Vec<String> = chosen
            .iter()
            .map(|(value, id)| format!("{id}={value}"))
            .collect();
        let found = addresses(&sandbox.json(&format!(
            "ram-search --width {width} --equals {}",
            facts.join(" ")
        )));
        assert!(
            found.contains(&address) && found.len() <= 8,
            "{name}: {found:x?}"
        );

        let (less, more) = (chosen[0].1, chosen[1].1);
        let short = |id: &str| id.strip_prefix("demo/").unwrap().to_owned();
        let fits = |fact: &str| {
            let search = format!(
                "ram-search --game demo --width {width} --{fact} {},{more}",
                short(less)
            );
            addresses(&sandbox.json(&search)).contains(&address)
        };
        assert_eq!(
            ["less", "changed", "greater", "unchanged"].map(fits),
            [true, true, false, false]
        );
    }

    let runs = |pair: &&[Value]| {
        let rise = |name| number(&pair[1], name) - number(&pair[0], name);
        rise("room") == 0 && rise("y") == 0 && rise("camera_x") > 45
    };
    let moment = &playing.windows(2).find(runs).unwrap()[1];
    let report = sandbox.json(&format!("objects {} --png seen.png", id(moment)));
    let (frame, player) = (&report["frames"][0], &report["frames"][0]["objects"][0]);
    assert_eq!(frame["frame"], moment["frame"]);
    assert_eq!(
        (&player["player"], &player["direction"]),
        (&json!(true), &json!("right"))
    );
    let inside = number(moment, "x") - number(moment, "camera_x") - player["x"].as_i64().unwrap();
    assert!(
        (0..player["width"].as_i64().unwrap()).contains(&inside),
        "{player}"
    );
    let picture = image::load_from_memory(&sandbox.read("seen.png"))
        .unwrap()
        .into_rgb8();
    assert!(picture.pixels().any(|pixel| pixel.0 == [0, 255, 64]));
}

#[test]
fn a_saved_variable_keeps_the_profiles_comments_and_outlives_another_crawl() {
    let (sandbox, _) = title();
    let profile = || String::from_utf8(sandbox.read("library/games/demo/profile.toml")).unwrap();
    let given = profile();
    sandbox.json("variable screen --address 0x3E --scale 1/4 --offset -1.5");
    assert!(profile().starts_with(&given));
    // RAM starts as 0x55.
    assert_eq!(sandbox.moments("")[0]["variables"]["screen"], json!(19.75));
    sandbox.json("variable screen --offset 2 --label 2=First");
    sandbox.json("variable glims --remove");
    assert!(!sandbox.moments("--where screen==First").is_empty());

    sandbox.write(
        "profile.toml",
        format!("# Later\n{given}\n[variables.new]\naddress = 1\n"),
    );
    sandbox.json("crawl demo.sfc --strategy attract --frames 120 --profile profile.toml");
    let variables = &sandbox.moments("")[0]["variables"];
    assert_eq!(
        (&variables["screen"], &variables["new"]),
        (&json!(23.25), &json!(0x55))
    );
    assert!(variables["glims"].is_null() && profile().starts_with("# Later"));
}

#[test]
fn a_sweep_saves_a_picture_for_each_value_and_replays() {
    let (sandbox, start) = title();
    let sweep = format!("sweep {start} camera_x --from 40 --to 80 --step 20 --out swept");
    let report = sandbox.json(&sweep);
    let files: Vec<String> = sandbox.files("swept").into_keys().collect();
    assert_eq!(files, ["40.png", "60.png", "80.png", "sheet.png"]);
    assert!(sandbox.read("swept/40.png") != sandbox.read("swept/80.png"));

    let moment = id(&report["values"][1]);
    sandbox.json(&format!("replay {moment} --png again.png --ram ram.bin"));
    assert_eq!(sandbox.read("ram.bin")[0x1A], 60);
    let pixels = |name| image::load_from_memory(&sandbox.read(name)).unwrap();
    assert!(pixels("again.png") == pixels("swept/60.png"));
    assert_eq!(sandbox.json("verify")["ok"], true);

    let before = sandbox.files("library");
    assert_eq!(sandbox.json(&sweep), report);
    assert_eq!(sandbox.files("library"), before);
}

#[test]
fn a_folders_frames_are_taken_in_order_of_their_numbers() {
    let sandbox = Sandbox::new();
    sandbox.write("frames/notes.txt", "not a picture");
    for frame in 8..12 {
        // At twice a console's size, two squares pass each other.
        let picture = image::RgbImage::from_fn(512, 448, |x, y| {
            let is_in = |left: u32, top: u32| {
                (left..left + 24).contains(&x) && (top..top + 24).contains(&y)
            };
            let is_square = is_in(100 + 4 * frame, 100) || is_in(400 - 4 * frame, 300);
            image::Rgb([if is_square { 230 } else { 20 }; 3])
        });
        picture
            .save(sandbox.path(&format!("frames/shot{frame}.PNG")))
            .unwrap();
    }
    sandbox.write("held.txt", "\u{feff}Left\r\nleft+b\r\nleft\r\n\r\n");
    for (option, direction, x) in [
        ("--pressed right", "right", 140),
        ("--inputs held.txt", "left", 360),
    ] {
        let frames = sandbox.json(&format!("objects frames {option} --out seen"))["frames"].take();
        assert_eq!(frames[1]["file"], "shot10.PNG");
        let objects = frames[1]["objects"].as_array().unwrap();
        assert_eq!(objects.len(), 2, "{objects:?}");
        assert_eq!(
            (&objects[0]["player"], &objects[0]["direction"]),
            (&json!(true), &json!(direction))
        );
        assert!(objects[0]["x"].as_u64().unwrap().abs_diff(x) <= 2);
    }
    assert_eq!(sandbox.files("seen").len(), 2);
}

#[test]
fn mistakes_in_the_lab_are_named() {
    let (sandbox, id) = title();
    sandbox.write("one/1.png", "");
    let before = sandbox.files("library");
    for (command, message) in [
        ("ram-search".into(), "--equals"),
        (format!("ram-search --equals {id}"), "expected ID=VALUE"),
        (
            format!("ram-search --equals {id}=-1"),
            "does not fit in 8 unsigned bits",
        ),
        (format!("ram-search --less {id}"), "expected ID,ID"),
        (
            format!("ram-search --equals {id}99=1"),
            "there is no moment",
        ),
        ("list --where hp<2".into(), "no variable \"hp\""),
        ("list --where room==".into(), "at character 7"),
        ("variable lives".into(), "needs --address"),
        ("variable lives --address 0x800040".into(), "past the end"),
        (
            "variable lives --address 0x20000".into(),
            "this cartridge lacks",
        ),
        ("variable x --scale 0".into(), "the scale must be"),
        (format!("sweep {id} x"), "at most 1024"),
        (format!("sweep {id} health --to 256"), "holds 0 to 255"),
        ("objects one".into(), "at least 3 pictures"),
        ("objects absent".into(), "neither a folder nor"),
        ("crawl demo.sfc --strategy agent".into(), "--agent"),
        (
            "crawl demo.sfc --strategy agent --agent absent.py".into(),
            "absent.py",
        ),
        (
            "crawl demo.sfc --strategy random --until x>1".into(),
            "are for --strategy agent",
        ),
    ] {
        let error = sandbox.error(&command);
        assert!(error.contains(message), "{command}: {error}");
    }
    assert_eq!(sandbox.files("library"), before);
}
