//! Addresses and values as people write them: in flags, in profiles and in filters.

use std::sync::OnceLock;

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

const PROFILE: &str = "library/games/demo/profile.toml";

/// A library with the demo's walkthrough, and the offset of its variable `room`.
fn walked(options: &str) -> (Sandbox, u32) {
    const ADD: &str = "add demo.sfc --movie walkthrough.bk2 --frames 0";
    static CRAWLED: OnceLock<Sandbox> = OnceLock::new();
    let crawled = CRAWLED.get_or_init(|| {
        let sandbox = Sandbox::new();
        sandbox.json(ADD);
        sandbox
    });
    let sandbox = crawled.copy();
    sandbox.json(&format!("{ADD} {options}"));
    let file = moments_library::ProfileFile::read(&sandbox.path("profile.toml")).unwrap();
    let profile = file.profile_on(moments_console::Platform::Snes);
    (sandbox, profile.variable("room").unwrap().address)
}

fn ids(moments: Vec<Value>) -> Vec<Value> {
    moments.into_iter().map(|mut of| of["id"].take()).collect()
}

#[test]
fn a_flag_takes_a_bus_address_and_json_gives_the_offset() {
    let (sandbox, room) = walked("");
    for address in ["$7E0046", "0x7E0046", "0x46", "$46", "70"] {
        let saved = sandbox.json(&format!("variable x --address {address} --label $0A=Ten"));
        assert_eq!(saved["variable"]["address"], 0x46);
        assert_eq!(saved["variable"]["labels"], json!({ "10": "Ten" }));
    }
    let id = ids(sandbox.moments("")).remove(1);
    let sweep = |address: String| {
        let id = id.as_str().unwrap();
        sandbox.json(&format!("sweep {id} {address} --from $1 --to 0x2"))
    };
    let swept = sweep(format!("$7E{room:04X}"));
    assert_eq!(swept["corpus"], sweep(room.to_string())["corpus"]);
    assert_eq!(swept["values"][1]["value"], 2);
}

#[test]
fn a_profile_takes_bus_addresses_and_hex_labels_and_keeps_their_spelling() {
    let (sandbox, room) = walked("--profile profile.toml");
    let rooms = |name: &str| -> Vec<Value> {
        let moments = sandbox.moments("").into_iter();
        moments.map(|of| of["variables"][name].clone()).collect()
    };
    let (expected, in_second) = (rooms("room"), ids(sandbox.moments("--where room==2")));
    assert!(!in_second.is_empty());
    let text = format!(
        "[variables.a]\naddress = 0x7E{room:04X}\n[variables.b]\naddress = \"$7E{room:04X}\"\n\
         [variables.b.labels]\n0x02 = \"Lake\"\n\"$0A\" = \"Ten\"\n0x0B = \"Gone\"\n"
    );
    sandbox.write(PROFILE, &text);
    assert_eq!([rooms("a"), rooms("b")], [expected.clone(), expected]);
    assert_eq!(ids(sandbox.moments("--where b==lake")), in_second);

    sandbox.json("variable b --label 10=Hall --label 11=");
    let edited = text.replace("Ten", "Hall").replace("0x0B = \"Gone\"\n", "");
    assert_eq!(String::from_utf8(sandbox.read(PROFILE)).unwrap(), edited);
}

#[test]
fn a_profile_that_cannot_be_read_says_how_to_write_it() {
    let sandbox = Sandbox::new();
    let utf16 = |mark: &str| -> Vec<u8> {
        let text = format!("{mark}title = 'Caves'");
        text.encode_utf16().flat_map(u16::to_le_bytes).collect()
    };
    for (text, cause) in [
        (utf16("\u{feff}"), "UTF-16"),
        (utf16(""), "UTF-16"),
        (b"\ntitle = 'Caf\xE9'".into(), "line 2 is not in UTF-8"),
        ("variables.x.address = $7E0046".into(), "needs quotes"),
        ("variables.x.address = '7E0046'".into(), "is not an address"),
        ("variables.x.address = 1.5".into(), "expected an address"),
        (
            "variables.x.address = '$800000'".into(),
            "$7E0000 to $7FFFFF",
        ),
        (
            "variables.x = { address = 1, labels = { 10 = 'a', 0x0A = 'b' } }".into(),
            "the value 10 has two labels",
        ),
    ] {
        sandbox.write("bad.toml", text);
        let error = sandbox.error("add demo.sfc --profile bad.toml");
        assert!(
            error.contains("bad.toml") && error.contains(cause),
            "{error}"
        );
    }
}

#[test]
fn every_filter_reads_a_byte_that_no_variable_names() {
    let (sandbox, room) = walked("--profile profile.toml");
    let in_second = ids(sandbox.moments("--where room==2"));
    sandbox.json("variable room --remove");
    let filter = format!("[$7E{room:04X}]==$02");
    assert_eq!(
        ids(sandbox.moments(&format!("--where {filter}"))),
        in_second
    );

    let id = in_second[0].as_str().unwrap();
    sandbox.json(&format!("replay {id} --png query.png"));
    let found = sandbox.json(&format!("search query.png --where {filter}"));
    let found = ids(serde_json::from_value(found["results"].clone()).unwrap());
    assert!(!found.is_empty() && found.iter().all(|id| in_second.contains(id)));

    let measured = sandbox.json(&format!("coverage --where {filter}"));
    assert_eq!(measured["corpora"][0]["moments"], in_second.len());

    let corpus = id.rsplit_once('/').unwrap().0;
    let error = sandbox.error(&format!(
        "eval --corpus {corpus} --where [$7E{room:04X}]>255"
    ));
    assert!(error.contains("no moment"), "{error}");

    sandbox.write("idle.py", "def act(game):\n    return None\n");
    let run = sandbox.json(&format!(
        "crawl demo --strategy agent --agent idle.py --start {id} --until {filter}"
    ));
    assert_eq!(run["episodes"][0]["end"], "until");
}

#[test]
fn coverage_takes_a_filter_and_still_compares_a_plain_pair_unscaled() {
    let (sandbox, _) = walked("--profile profile.toml");
    let rooms = |filter: &str| {
        let measured = sandbox.json(&format!("coverage --variable room {filter}"));
        measured["corpora"][0]["distinct_values"].clone()
    };
    assert_eq!(rooms("--where room>=1&&room<=2"), 2);
    assert_eq!(rooms("--where room>=1 --where room=2"), 1);
    sandbox.json("variable room --offset 100");
    assert_eq!([rooms("--where room=2"), rooms("--where room==2")], [1, 0]);

    let none = &sandbox.json("coverage --where room<0")["corpora"][0];
    assert_eq!(
        json!([none["moments"], none["nuclear_norm"]]),
        json!([0, 0.0])
    );
    assert!(
        sandbox
            .error("coverage --where hp>1")
            .contains("no variable \"hp\"")
    );
}

#[test]
fn what_a_write_to_ram_leads_to_is_called_altered() {
    let (sandbox, _) = walked("--profile profile.toml");
    let id = ids(sandbox.moments("")).remove(1);
    let sweep = format!("sweep {} room --from 1 --to 2", id.as_str().unwrap());
    let swept = sandbox.json(&sweep);
    assert_eq!(swept["values"][0]["altered"], true);
    let text = sandbox.command(&sweep).output().unwrap().stdout;
    assert_eq!(
        String::from_utf8(text)
            .unwrap()
            .matches("\taltered\n")
            .count(),
        2
    );

    let corpus = swept["corpus"].as_str().unwrap();
    let report = sandbox.json(&format!("crawl demo --from {corpus} --frames 600"));
    let is_altered = |of: &&Value| of["corpus"] == report["corpus"] && of["altered"] == true;
    let altered = sandbox.moments("").iter().filter(is_altered).count();
    assert!(altered >= 2 && report["altered_moments"] == altered);

    let agent = "def act(game):\n    game.results['note'] = 'a\\tb\\nc'\n    if game.episode:\n        \
                 game.write(0x7FFF00, b'x')\n    else:\n        \
                 assert game.ram(0x7FFF00) == game.ram(0x1FF00)\n";
    sandbox.write("write.py", agent);
    let crawl = "crawl demo --strategy agent --agent write.py --episodes 2 --episode-frames 60";
    let episodes = &sandbox.json(crawl)["episodes"];
    assert_eq!(
        [&episodes[0]["altered"], &episodes[1]["altered"]],
        [false, true]
    );
    let table = String::from_utf8(sandbox.command(crawl).output().unwrap().stdout).unwrap();
    let row = table.lines().nth(2).unwrap();
    assert!(row.contains("a b c") && row.ends_with("yes"), "{table}");
}
