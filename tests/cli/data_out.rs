//! Taking data out, and names in: exports, clips and imported variables.

use std::{collections::BTreeMap, io::Cursor, process::Command};

use image::{AnimationDecoder, DynamicImage, codecs::gif::GifDecoder};
use serde_json::{Value, json};

use crate::{archive::walked, sandbox::Sandbox};

fn rows(sandbox: &Sandbox, folder: &str) -> Vec<BTreeMap<String, String>> {
    let table = csv::Reader::from_path(sandbox.path(folder).join("moments.csv"));
    table.unwrap().deserialize().map(Result::unwrap).collect()
}

fn matrix(sandbox: &Sandbox, name: &str, rows: usize) -> Vec<Vec<f32>> {
    let file = sandbox.read(name);
    let (header, data) = file.split_at(10 + usize::from(file[8]));
    let values = Vec::from_iter(
        data.as_chunks()
            .0
            .iter()
            .map(|bytes| f32::from_le_bytes(*bytes)),
    );
    let shape = format!("'shape': ({rows}, {})", values.len() / rows);
    assert!(String::from_utf8_lossy(header).contains(&shape));
    values.chunks(values.len() / rows).map(Vec::from).collect()
}

#[test]
fn an_export_has_each_moment_with_its_vector_and_a_filter_keeps_them_together() {
    let (sandbox, _) = walked(1500);
    let profile = String::from_utf8(sandbox.read("profile.toml")).unwrap();
    let profile = profile
        .replace("\"Wicklight\"", "'=1+1, \"x\"'")
        .replace("\"Playing\"", "'@SUM(A1)'");
    sandbox.write("library/games/demo/profile.toml", profile);
    sandbox.json("variable frame --address 0x46 --offset -9");
    let listed = sandbox.moments("");
    assert_eq!(sandbox.json("export all")["moments"], listed.len());
    let all = rows(&sandbox, "all");
    for (row, moment) in all.iter().zip(&listed) {
        assert_eq!(moment["id"], row["id"]);
        assert_eq!(moment["frame"].to_string(), row["frame"]);
        assert_eq!(moment["variables"]["x"].to_string(), row["x"]);
        assert_eq!(
            moment["variables"]["frame"].to_string(),
            row["variable_frame"]
        );
        assert_eq!(
            [&row["title"], &row["movie"]],
            ["'=1+1, \"x\"", "walkthrough.bk2"]
        );
    }

    let export = "export some --game demo --where mode==1 --pictures --ram";
    sandbox.json(export);
    let some = rows(&sandbox, "some");
    assert!((1..all.len()).contains(&some.len()));
    assert!(some.iter().all(|row| row["mode_label"] == "'@SUM(A1)"));
    for name in ["vectors.npy", "map.npy"] {
        let whole = matrix(&sandbox, &format!("all/{name}"), all.len());
        let chosen = some
            .iter()
            .map(|row| whole[row["number"].parse::<usize>().unwrap()].clone());
        assert_eq!(
            matrix(&sandbox, &format!("some/{name}"), some.len()),
            Vec::from_iter(chosen)
        );
        assert_ne!(whole[0], whole[all.len() - 1]);
    }
    let id = &some[0]["id"];
    let state = sandbox.json(&format!("replay {id} --png it.png --ram it.bin"));
    assert_eq!(state["state_hash"], some[0]["state_hash"]);
    assert_eq!(
        sandbox.read(&format!("some/ram/{id}.bin")),
        sandbox.read("it.bin")
    );
    let picture = |name: &str| image::open(sandbox.path(name)).unwrap().into_rgb8();
    assert!(picture(&format!("some/pictures/{id}.png")) == picture("it.png"));
    assert_eq!(sandbox.files("some").len(), 4 + 2 * some.len());

    // An earlier export is replaced, but nothing that someone has made or changed.
    sandbox.write("some/plot.png", "mine");
    sandbox.json("export some");
    assert_eq!(
        (rows(&sandbox, "some"), sandbox.files("some").len()),
        (all, 5)
    );
    sandbox.write("some/moments.csv", "edited");
    let edited = sandbox.files("some");
    assert!(
        sandbox
            .error(export)
            .contains("moments.csv: it is not as an export left it")
    );
    assert!(
        sandbox
            .error("export none --where lives==1")
            .contains("lives")
    );
    assert_eq!(sandbox.files("some"), edited);
}

#[test]
fn a_gif_has_the_frames_around_its_moment_and_goes_on_past_the_last() {
    let (sandbox, corpus) = walked(1200);
    let moments = sandbox.moments("");
    let frames = |name: &str| {
        let decoder = GifDecoder::new(Cursor::new(sandbox.read(name))).unwrap();
        decoder.into_frames().collect_frames().unwrap()
    };
    let (number, last) = (moments.len() - 8, moments.len() - 1);
    let frame = moments[number]["frame"].as_u64().unwrap();
    let report = sandbox.json(&format!(
        "clip {corpus}/{number} a.GIF --before 1 --after 1"
    ));
    assert_eq!(
        [&report["first_frame"], &report["last_frame"]],
        [frame - 59, frame + 60]
    );
    let clip = frames("a.GIF");
    let milliseconds: u32 = clip
        .iter()
        .map(|frame| frame.delay().numer_denom_ms().0)
        .sum();
    assert_eq!((clip.len(), milliseconds), (40, 2000));
    for place in [0, 39] {
        let shown = frame - 59 + 3 * place;
        sandbox.json(&format!(
            "run demo.sfc --movie walkthrough.bk2 --frames {shown} --png it.png"
        ));
        let ours = DynamicImage::from(clip[place as usize].buffer().clone()).into_rgb8();
        assert!(
            ours == image::open(sandbox.path("it.png")).unwrap().into_rgb8(),
            "{shown}"
        );
    }

    let again = format!("clip {corpus}/{last} a.GIF --before 0 --after 2");
    assert!(sandbox.error(&again).contains("--force"));
    sandbox.json(&format!("{again} --force"));
    assert_eq!(frames("a.GIF").len(), 41);
    assert!(
        sandbox
            .error(&format!("clip {corpus}/1 b.gif --after 31"))
            .contains("from 0 to 30")
    );
}

#[test]
#[ignore = "needs ffmpeg"]
fn ffmpeg_writes_a_clip_with_its_sound() {
    let (sandbox, corpus) = walked(900);
    for name in ["-a%d.mp4", "b.webm"] {
        sandbox.json(&format!(
            "clip {corpus}/15 ./{name} --before 0.5 --after 0.5"
        ));
        let probe = Command::new("ffprobe")
            .args("-v error -of json -count_frames -show_streams".split(' '))
            .arg(sandbox.path(name))
            .output();
        let streams = &serde_json::from_slice::<Value>(&probe.unwrap().stdout).unwrap()["streams"];
        assert_eq!(
            json!([
                streams[0]["width"],
                streams[0]["nb_read_frames"],
                streams[1]["channels"]
            ]),
            json!([512, "60", 2])
        );
    }
}

#[test]
fn watches_and_symbols_join_a_profile_and_replace_nothing() {
    let (sandbox, _) = walked(900);
    sandbox.write(
        "a.WCH",
        "SystemID SNES\r\n000042\tw\ts\t0\tWRAM\tFeet \"x\"\r\n000001\tb\tu\t0\tWRAM\troom\r\n",
    );
    let report = sandbox.json("variable --import a.WCH");
    assert_eq!(
        report["left_out"],
        json!([{ "name": "room", "reason": "that name is taken by 0x0040" }])
    );
    sandbox.write(
        "a.txt",
        "al 000046 .hero_health\nal 000047 .other\nal 008000 .hero_code\n",
    );
    assert_eq!(
        sandbox.json("variable --import a.txt --only hero")["outside_ram"],
        1
    );
    let variables = sandbox.moments("").pop().unwrap()["variables"].take();
    assert_ne!(variables["x"], 0);
    assert_eq!(
        [&variables["Feet \"x\""], &variables["hero_health"]],
        [&variables["x"], &variables["health"]]
    );
    assert!(variables.get("other").is_none());
    assert!(
        sandbox
            .error("variable --import profile.toml")
            .contains("profile.toml: it has no")
    );
}

#[test]
fn eval_gives_intervals_and_a_rank_for_each_query() {
    let (sandbox, corpus) = walked(1500);
    sandbox.json("index");
    let group = sandbox.json("eval --count 8")["groups"][0].take();
    let ranks = group["by_game"][0]["ranks"].as_array().unwrap();
    assert_eq!(
        (
            ranks.len(),
            ranks.iter().filter(|of| of["rank"] == 1).count()
        ),
        (8, group["search"].as_u64().unwrap() as usize)
    );
    let contains = |interval: &Value, value: f64| {
        (interval[0].as_f64().unwrap() - 1e-9..=interval[1].as_f64().unwrap() + 1e-9)
            .contains(&value)
    };
    assert!(contains(
        &group["intervals"]["search"],
        group["search"].as_f64().unwrap() / 8.0
    ));
    for row in sandbox.json(&format!("eval --corpus {corpus} --count 8"))["rows"]
        .as_array()
        .unwrap()
    {
        assert!(contains(&row["map_interval"], row["map"].as_f64().unwrap()));
        assert_eq!(row["queries"], row["ranks"].as_array().unwrap().len());
    }
}
