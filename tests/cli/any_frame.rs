//! Frames that no crawl stored, as screenshots, photographs, videos and words.

use std::{io::Cursor, process::Command, sync::OnceLock};

use image::{
    Delay, DynamicImage, Frame, ImageFormat, Rgb, RgbImage, codecs::gif::GifEncoder, imageops,
};
use moments_registration::Quad;
use moments_vision::{Degradation, decode, degrade};
use serde_json::{Value, json};

use crate::sandbox::Sandbox;

/// A library of the demo's walkthrough, which the tests only read.
fn library() -> &'static Sandbox {
    static LIBRARY: OnceLock<Sandbox> = OnceLock::new();
    LIBRARY.get_or_init(|| {
        let sandbox = Sandbox::new();
        sandbox
            .json("crawl demo.sfc --profile profile.toml --strategy movie --movie walkthrough.bk2");
        sandbox.json("index");
        sandbox
    })
}

fn sandbox() -> Sandbox {
    library().copy()
}

/// The walkthrough's picture at a frame.
fn frame(sandbox: &Sandbox, number: u32) -> RgbImage {
    sandbox.json(&format!(
        "run demo.sfc --movie walkthrough.bk2 --frames {number} --png run.png"
    ));
    decode(&sandbox.read("run.png")).unwrap()
}

fn png(picture: &RgbImage) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    picture.write_to(&mut file, ImageFormat::Png).unwrap();
    file.into_inner()
}

/// A moment from the middle of the play in a room: its id and its frame.
fn in_room(sandbox: &Sandbox, room: u32) -> (String, u32) {
    let moments = sandbox.moments(&format!("--where room=={room}"));
    let playing = Vec::from_iter(moments.iter().filter(|of| of["variables"]["mode"] == 1));
    let middle = playing[playing.len() / 2];
    (
        middle["id"].as_str().unwrap().into(),
        middle["frame"].as_u64().unwrap() as u32,
    )
}

fn first(answer: &Value) -> &Value {
    &answer["results"][0]
}

#[test]
fn an_answer_says_whether_it_is_the_frame_the_place_the_game_or_nothing() {
    let sandbox = sandbox();
    let (id, at) = in_room(&sandbox, 2);
    let shot =
        |name, picture: &RgbImage| sandbox.write(name, degrade(picture, Degradation::Video, 1));
    shot("stored.jpg", &frame(&sandbox, at));
    shot("between.jpg", &frame(&sandbox, at + 14));
    shot(
        "other.jpg",
        &RgbImage::from_fn(256, 224, |x, y| {
            Rgb([(x * y / 40) as u8, (x ^ y) as u8, 90])
        }),
    );
    let kind = |arguments: &str| {
        let answer = sandbox.json(&format!("search {arguments}"));
        json!([answer["match"], answer["confident"]])
    };
    assert_eq!(first(&sandbox.json("search stored.jpg"))["id"], id);
    assert_eq!(kind("stored.jpg"), json!(["frame", true]));
    assert_eq!(kind("between.jpg"), json!(["place", true]));
    assert_eq!(kind("between.jpg --where room!=2"), json!(["game", false]));
    assert_eq!(kind("other.jpg"), json!(["none", false]));
}

#[test]
fn one_line_of_dialogue_is_not_taken_for_another() {
    let sandbox = sandbox();
    let line = sandbox.json("search --text climb_the_great_oak");
    let id = first(&line)["id"].as_str().unwrap();
    sandbox.json(&format!("replay {id} --png line.png"));
    assert_eq!(sandbox.json("search line.png")["match"], "frame");

    // The crawl ends between the owl's two lines.
    let early = Sandbox::new();
    let before = sandbox.json("search --text awake_at_last");
    sandbox.json(&format!(
        "replay {} --movie early.bk2",
        first(&before)["id"].as_str().unwrap()
    ));
    early.write("early.bk2", sandbox.read("early.bk2"));
    early.json("crawl demo.sfc --strategy movie --movie early.bk2");
    early.json("index");
    early.write("line.png", sandbox.read("line.png"));
    assert_eq!(early.json("search line.png")["match"], "game");
}

#[test]
fn the_exact_frame_is_found_between_two_moments() {
    let sandbox = sandbox();
    let (id, at) = in_room(&sandbox, 2);
    for after in [0, 11] {
        sandbox.write(
            "shot.jpg",
            degrade(&frame(&sandbox, at + after), Degradation::Video, 2),
        );
        let answer = sandbox.json("search shot.jpg --exact");
        let expected =
            json!({"frame": at + after, "id": id, "after": after, "altered": false, "same": true});
        assert_eq!(
            (&first(&answer)["exact"], &answer["match"]),
            (&expected, &json!("frame"))
        );
    }
    assert!(
        first(&sandbox.json("search shot.jpg"))
            .get("exact")
            .is_none()
    );
    assert!(
        sandbox
            .error("search shot.jpg shot.jpg --exact")
            .contains("--each")
    );
}

#[test]
fn a_photograph_is_straightened_and_turned_and_its_corners_can_be_given() {
    let sandbox = sandbox();
    let (id, at) = in_room(&sandbox, 2);
    let screen = Quad([[0.2, 0.1], [0.85, 0.22], [0.8, 0.9], [0.14, 0.76]]);
    let mut photograph = screen.inverse().rectify(&frame(&sandbox, at), 800, 600);
    for (x, y, pixel) in photograph.enumerate_pixels_mut() {
        let [red, green, blue] = pixel
            .0
            .map(|value| f32::from(value) * if y % 3 == 0 { 0.7 } else { 1.0 } + x as f32 / 20.0);
        pixel.0 = [red, 0.9 * green, 0.8 * blue].map(|value| value as u8);
    }
    sandbox.write("photo.png", png(&photograph));
    sandbox.write("turned.png", png(&imageops::rotate90(&photograph)));
    for (arguments, top_left) in [
        ("photo.png", [160, 60]),
        ("turned.png", [540, 160]),
        (
            "photo.png --corners 640,540,680,132,160,60,112,456",
            [160, 60],
        ),
    ] {
        let answer = sandbox.json(&format!("search {arguments}"));
        assert!(
            answer["confident"] == true && first(&answer)["id"] == id,
            "{arguments}: {answer}"
        );
        let found: [[i64; 2]; 4] =
            serde_json::from_value(answer["pictures"][0]["corners"].clone()).unwrap();
        assert!(
            (0..2).all(|axis| found[0][axis].abs_diff(top_left[axis]) < 12),
            "{arguments}: {found:?}"
        );
    }
    let crossed = sandbox.error("search photo.png --corners 160,60,640,540,680,132,112,456");
    assert!(crossed.contains("photo.png: the four corners"), "{crossed}");
}

#[test]
fn each_picture_gets_its_own_answer_and_a_bad_one_stops_no_other() {
    let sandbox = sandbox();
    let ids = [0, 2].map(|room| in_room(&sandbox, room).0);
    sandbox.json(&format!("replay {} --png a.png", ids[0]));
    sandbox.json(&format!("replay {} --png b.png", ids[1]));
    let output = sandbox
        .command("search --each a.png profile.toml b.png --json")
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(1));
    let answers = serde_json::from_slice::<Value>(&output.stdout).unwrap()["answers"].take();
    assert_eq!(
        [&first(&answers[0])["id"], &first(&answers[2])["id"]],
        [&json!(ids[0]), &json!(ids[1])]
    );
    assert_eq!(answers[2]["picture"], "b.png");
    assert!(
        answers[1]["error"]
            .as_str()
            .unwrap()
            .starts_with("profile.toml: not a picture")
    );
}

/// Writes `clip.gif`: a second of one room, one of black, and a second and a half of another room.
fn write_clip(sandbox: &Sandbox) -> Value {
    let [(first, start), (last, end)] = [0, 2].map(|room| in_room(sandbox, room));
    let mut file = Vec::new();
    let shots = [
        (frame(sandbox, start), 1000),
        (RgbImage::new(256, 224), 1000),
        (frame(sandbox, end), 1500),
    ];
    let frames = shots.map(|(picture, millis)| {
        Frame::from_parts(
            DynamicImage::from(picture).into_rgba8(),
            0,
            0,
            Delay::from_numer_denom_ms(millis, 1),
        )
    });
    GifEncoder::new(&mut file).encode_frames(frames).unwrap();
    sandbox.write("clip.gif", file);
    json!([
        [0.0, 1.0, first, "demo"],
        [1.0, 2.0, null, null],
        [2.0, 3.5, last, "demo"]
    ])
}

fn stretches(answer: &Value) -> Value {
    let segments = answer["segments"].as_array().unwrap().iter();
    segments
        .map(|of| json!([of["from"], of["to"], of["id"], of["game"]]))
        .collect()
}

#[test]
fn an_animated_gif_gives_a_timeline_without_ffmpeg_which_a_video_needs() {
    let sandbox = sandbox();
    let expected = write_clip(&sandbox);
    let without_ffmpeg = |arguments| sandbox.command(arguments).env("PATH", "").output().unwrap();
    let answer = without_ffmpeg("search --video clip.gif --json --csv t.csv --vtt t.vtt").stdout;
    assert_eq!(
        stretches(&serde_json::from_slice(&answer).unwrap()),
        expected
    );
    let text = |name| String::from_utf8(sandbox.read(name)).unwrap();
    assert!(text("t.csv").contains("\r\n1.000,2.000,,,none,false\r\n"));
    assert!(text("t.vtt").contains(&format!(
        "00:00:02.000 --> 00:00:03.500\n{}",
        expected[2][2].as_str().unwrap()
    )));

    assert_eq!(
        first(&sandbox.json("search clip.gif"))["id"],
        expected[0][2]
    );
    assert!(sandbox.warnings("search clip.gif").contains("--video"));
    let refusal =
        String::from_utf8(without_ffmpeg("search --video walkthrough.bk2").stderr).unwrap();
    assert!(refusal.contains("needs ffmpeg"), "{refusal}");
}

#[test]
#[ignore = "needs ffmpeg with libx264"]
fn ffmpeg_reads_a_video_under_any_name_and_names_a_file_that_is_none() {
    let sandbox = sandbox();
    let expected = write_clip(&sandbox);
    let encode =
        "-v error -i clip.gif -vf fps=30,scale=480:360 -t 3.5 -pix_fmt yuv420p -f mp4 file:a:b.MOV";
    let mut ffmpeg = Command::new("ffmpeg");
    assert!(
        ffmpeg
            .args(encode.split(' '))
            .current_dir(sandbox.path(""))
            .status()
            .unwrap()
            .success()
    );
    assert_eq!(stretches(&sandbox.json("search --video a:b.MOV")), expected);
    assert!(
        sandbox
            .error("search --video profile.toml")
            .contains("profile.toml: ffmpeg cannot read it")
    );
}

#[test]
fn words_find_their_line_despite_a_wrong_letter_and_within_a_filter() {
    let sandbox = sandbox();
    for words in ["stolen,the,beacon's", "Gloam-Mith-has", "BEACONS...FLAME"] {
        let answer = sandbox.json(&format!("search --text {words} --game demo"));
        let text = first(&answer)["text"].as_str().unwrap();
        assert!(
            answer["confident"] == true && text.contains("THE GLOAM MOTH HAS STOLEN"),
            "{words}: {text}"
        );
        assert_eq!(first(&answer)["variables"]["mode"], 7);
    }
    let sign = sandbox.json("search --text great_oak --where room==2");
    assert_eq!(
        (&first(&sign)["text"], &first(&sign)["variables"]["room"]),
        (&json!("GREAT OAK"), &json!(2))
    );
    let listed = sandbox
        .moments("")
        .into_iter()
        .find(|of| of["id"] == first(&sign)["id"])
        .unwrap();
    assert_eq!(first(&sign)["frame"], listed["frame"]);

    let nothing = sandbox.json("search --text xylophone");
    assert_eq!(
        json!([nothing["match"], nothing["results"]]),
        json!(["none", []])
    );
    assert!(
        sandbox
            .error("search --text ?!")
            .contains("words of letters or digits")
    );
    assert!(
        sandbox
            .error("search frame.png --text oak")
            .contains("cannot be used with")
    );
}

#[test]
fn a_games_script_is_in_order_and_follows_a_new_name() {
    let sandbox = sandbox();
    sandbox.json("rename demo wicklight");
    let lines = sandbox.json("script wicklight")["lines"].take();
    let place = |words| {
        lines
            .as_array()
            .unwrap()
            .iter()
            .position(|of| of["text"].as_str().unwrap().contains(words))
    };
    assert!(place("WHAT IS YOUR NAME").unwrap() < place("AWAKE AT LAST").unwrap());
    assert_eq!(
        first(&sandbox.json("search --text awake"))["game"],
        "wicklight"
    );
}
