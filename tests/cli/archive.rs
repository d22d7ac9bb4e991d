//! A site of one's own: its identity, exhibits, atlases and citations.

use std::collections::BTreeSet;

use moments_collection::{ConsoleChoice, load_movie, setup_for};
use moments_console::Rom;
use moments_exhibit::Exhibits;
use moments_library::files;
use moments_site::{About, Atlas, Catalog};
use moments_stored::{Address, Stored};
use serde_json::{Value, json};

use crate::sandbox::Sandbox;

const SITE: &str = r##"
title = "The \"<Vault>\" & 100%"
url = "https://example.org/games"
publisher = "Museum_of Play"
about = "Old *games*.\n\nMore."
accent = "#036"
"##;

/// A library with the start of the demo's walkthrough, and the id of its corpus.
pub fn walked(frames: u32) -> (Sandbox, String) {
    let sandbox = Sandbox::new();
    let (rom, path) = (
        Rom::load(&sandbox.read("demo.sfc")).unwrap(),
        sandbox.path("walkthrough.bk2"),
    );
    let whole = load_movie(&path).unwrap();
    let setup = setup_for(&rom, Some(&whole), ConsoleChoice::default()).unwrap();
    let inputs = whole.movie.play(&setup);
    let start = inputs.slice(0..frames.min(inputs.frames()));
    sandbox.write(
        "walkthrough.bk2",
        moments_movie::write_bk2(&rom, &setup, &start, "", "").unwrap(),
    );
    let report = sandbox
        .json("crawl demo.sfc --profile profile.toml --strategy movie --movie walkthrough.bk2");
    let corpus = format!("demo/{}", report["corpus"].as_str().unwrap());
    (sandbox, corpus)
}

fn catalog(sandbox: &Sandbox) -> Catalog {
    files::read(&sandbox.path("site/data/catalog.bin")).unwrap()
}

fn fetch<T: Stored>(sandbox: &Sandbox, file: Option<Address>) -> T {
    files::read(&sandbox.path("site/data").join(file.unwrap().file_name())).unwrap()
}

#[test]
fn a_sites_identity_and_exhibits_survive_republishing_and_its_links_unfurl() {
    let (sandbox, corpus) = walked(900);
    sandbox.write_app();
    sandbox.write("app/index.html", "<head><title>Moments</title></head>");
    sandbox.json(&format!("replay {corpus}/20 --png library/logo.jpg"));
    let settings = format!("\u{feff}{SITE}logo = 'logo.jpg'\nexamples = ['{corpus}/20']\n");
    sandbox.write("library/site.toml", settings.replace('\n', "\r\n"));
    let exhibit = format!(
        "[[exhibit]]\ntitle = 'First Steps'\n[[exhibit.moment]]\nid = '{corpus}/9'\nnote = 'A note'"
    );
    sandbox.write("library/exhibits.toml", exhibit);
    sandbox.json("publish site --app app");
    let first = sandbox.files("site");
    sandbox.json("publish site --app app");
    assert_eq!(sandbox.files("site"), first);

    let page = String::from_utf8(sandbox.read("site/index.html")).unwrap();
    for part in [
        "<title>The &quot;&lt;Vault&gt;&quot; &amp; 100%</title>",
        r#""og:title" content="The &quot;&lt;Vault&gt;&quot; &amp; 100%""#,
        r#""og:description" content="Old games.""#,
        r#""og:image" content="https://example.org/games/preview.png""#,
    ] {
        assert!(page.contains(part), "{page}");
    }
    assert_eq!(
        image::image_dimensions(sandbox.path("site/preview.png")).unwrap(),
        (1200, 630)
    );

    sandbox.json("rename demo wicklight");
    sandbox.json("publish site/data --data-only");
    let Catalog {
        identity,
        examples,
        games,
        ..
    } = catalog(&sandbox);
    assert_eq!(identity.url.as_deref(), Some("https://example.org/games/"));
    assert_eq!((identity.accent.unwrap()[0], examples.len()), (0x003366, 1));
    assert_eq!(
        (&*identity.featured[0].name, games[0].credit.year),
        ("first-steps", Some(2026))
    );
    assert_eq!(
        fetch::<About>(&sandbox, identity.about).text,
        "Old *games*.\n\nMore."
    );
    assert_eq!(
        fetch::<Exhibits>(&sandbox, identity.exhibits).0[0].entries[0].note,
        "A note"
    );
    let logo = sandbox.read(&format!("site/data/{}", identity.logo.unwrap().file_name()));
    assert!(logo.starts_with(b"data:image/png;base64,"));
}

#[test]
fn a_mistake_in_the_publishers_files_is_named_and_leaves_the_site() {
    let (sandbox, corpus) = walked(300);
    sandbox.json("publish site/data --data-only");
    let sound = sandbox.files("site");
    let exhibit =
        |id: &str| format!("[[exhibit]]\ntitle = 'A'\n[[exhibit.moment]]\nid = '{corpus}/{id}'\n");
    for (file, text, message) in [
        ("site", "titel = 'A'".into(), "unknown field `titel`"),
        ("site", "url = 'javascript:x'".into(), "must be an address"),
        ("site", "accent = 'red;x:y'".into(), "must be a colour"),
        (
            "site",
            format!("examples = ['{corpus}/999']"),
            "no moment 999",
        ),
        ("exhibits", exhibit("999"), "no moment 999"),
        (
            "exhibits",
            exhibit("1&state=0123456789"),
            "and not 0123456789",
        ),
        ("exhibits", exhibit("1").repeat(2), "needs a `name`"),
    ] {
        let name = format!("library/{file}.toml");
        sandbox.write(&name, text);
        let error = sandbox.error("publish site/data --data-only");
        assert!(error.contains(&name) && error.contains(message), "{error}");
        sandbox.write(&name, "");
    }
    assert_eq!(sandbox.files("site"), sound);

    sandbox.write("library/exhibits.toml", exhibit("1"));
    sandbox.write("other.sfc", sandbox.variant_rom(1));
    sandbox.json("crawl other.sfc --strategy attract --frames 100");
    let report = sandbox.json("publish part --data-only --only other");
    assert_eq!(report["left_out"], json!(["the exhibit \"A\""]));
}

#[test]
fn an_atlas_has_the_rooms_in_order_of_play_with_their_words() {
    let (sandbox, _) = walked(u32::MAX);
    sandbox.json("publish site/data --data-only");
    let atlas: Atlas = fetch(&sandbox, catalog(&sandbox).games[0].atlas);
    let moments = sandbox.moments("");
    let room = |moment: &Value| {
        (moment["variables"]["mode"] == 1).then(|| moment["variables"]["room"].to_string())
    };
    let in_order = |rooms: Vec<String>| {
        let mut seen = BTreeSet::new();
        Vec::from_iter(rooms.into_iter().filter(|room| seen.insert(room.clone())))
    };
    let shown = atlas
        .places
        .iter()
        .map(|place| &moments[place.number.index()]);
    let played = in_order(moments.iter().filter_map(room).collect());
    assert_eq!(played.len(), 29);
    assert_eq!(in_order(shown.filter_map(room).collect()), played);
    assert!(
        atlas.places.len() < moments.len() / 4,
        "{}",
        atlas.places.len()
    );
    assert!(
        atlas
            .places
            .iter()
            .any(|place| place.labels == ["Playing", "Mill Pond"])
    );
    assert!(
        atlas
            .places
            .iter()
            .any(|place| place.words.contains("START"))
    );
    assert_eq!(atlas.pictures.0.len(), atlas.places.len().min(Atlas::PAGE));
}

#[test]
fn a_citation_has_the_archive_the_author_the_dump_and_the_way() {
    let (sandbox, corpus) = walked(300);
    let id = format!("{corpus}/5");
    assert!(
        sandbox
            .warnings(&format!("cite {id}"))
            .contains("gives no `url`")
    );
    sandbox.write("library/site.toml", SITE);
    let facts = sandbox.json(&format!("replay {id}"));
    let [state, dump] = ["state_hash", "dump_sha256"].map(|key| facts[key].as_str().unwrap());
    let link = format!("https://example.org/games/#moment={id}&state={state:.12}");
    let [text, bibtex, csl] = ["text", "bibtex", "csl"].map(|format| {
        let citation = sandbox.json(&format!("cite {id} --format {format}"))["citation"].take();
        String::from(citation.as_str().unwrap())
    });
    for form in [&text, &bibtex, &csl] {
        for part in [
            "The Moments project",
            "2026",
            "Wicklight",
            "the input movie walkthrough.bk2",
            &link,
            state,
            dump,
        ] {
            assert!(form.contains(part), "{part} in {form}");
        }
    }
    assert!(
        text.contains("The \"<Vault>\" & 100%, Museum_of Play."),
        "{text}"
    );
    assert!(
        bibtex.contains(
            r"\& 100\%, Museum\_of Play, \texttt{https://example.org\allowbreak{}/games/"
        ),
        "{bibtex}"
    );
    assert_eq!(
        serde_json::from_str::<Value>(&csl).unwrap()[0]["publisher"],
        "Museum_of Play"
    );
    assert!(
        sandbox
            .error(&format!("cite {corpus}/999"))
            .contains("no moment 999")
    );
}
