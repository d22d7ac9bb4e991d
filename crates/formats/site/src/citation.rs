//! The forms in which a moment is quoted.

use serde::{Deserialize, Serialize};

/// What every form says of an altered state.
pub const ALTERED: &str = "altered by writing to RAM";

/// What a reader needs to find one console state again.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Citation {
    /// The game's title.
    pub title: String,
    /// The console's name.
    pub platform: String,
    /// The state's place in words, such as `moment GAME/CORPUS/7`.
    pub place: String,
    /// Frames since power-on.
    pub frame: u32,
    /// The game's [`RomHash`](moments_console::RomHash), in hex.
    pub rom: String,
    /// The SHA-256 of its dump in hex, if the catalog has it or the ROM is at hand.
    pub dump_sha256: Option<String>,
    /// The emulator core's name.
    pub core: String,
    /// The core's revision.
    pub revision: u32,
    /// The other files that the console was given, each with its hash.
    pub given: Vec<String>,
    /// The state's hash in hex, or as much of it as is known.
    pub state: String,
    /// Whether the state was reached by writing to RAM.
    pub altered: bool,
}

impl Citation {
    /// The name and the value of the hash that best tells a reader which ROM it is.
    pub fn rom_hash(&self) -> (&'static str, &str) {
        match &self.dump_sha256 {
            Some(hash) => ("ROM SHA-256", hash),
            None => ("ROM hash without header or padding", &self.rom),
        }
    }

    /// The state's frame in words, and whether it is altered. It follows the game's title.
    pub fn frame_in_words(&self) -> String {
        match self.altered {
            true => format!("frame {}, {ALTERED}", self.frame),
            false => format!("frame {}", self.frame),
        }
    }

    /// One paragraph of plain text. `accessed` is a date as YYYY-MM-DD.
    pub fn text(&self, url: Option<&str>, accessed: &str) -> String {
        let Self {
            title,
            platform,
            place,
            ..
        } = self;
        let source = url
            .map(|url| format!(" {url} (accessed {accessed})"))
            .unwrap_or_default();
        format!(
            "{title} ({platform}), {place}, {}. {}.{source}",
            self.frame_in_words(),
            self.proof()
        )
    }

    /// A BibTeX entry.
    pub fn bibtex(&self, url: Option<&str>, accessed: &str) -> String {
        let Self {
            title,
            platform,
            place,
            state,
            ..
        } = self;
        let frame = self.frame_in_words();
        let mut fields = vec![
            // The inner braces keep the title's capitals.
            ("title", format!("{{{}}}, {frame}", escape_tex(title))),
            (
                "howpublished",
                escape_tex(&format!("{platform} game, {place}")),
            ),
            ("note", escape_tex(&self.proof())),
        ];
        if let Some(url) = url {
            fields.push(("url", url.replace('{', "%7B").replace('}', "%7D")));
            fields.push(("urldate", accessed.into()));
        }
        let lines: Vec<_> = fields
            .iter()
            .map(|(name, value)| format!("  {name} = {{{value}}},\n"))
            .collect();
        format!("@misc{{moment-{state:.12},\n{}}}", lines.concat())
    }

    /// HTML that shows the player at `url` in another page.
    pub fn iframe(&self, url: &str) -> String {
        let title = escape_html(&format!("{}, {}", self.title, self.frame_in_words()));
        format!(
            "<iframe src=\"{}\" title=\"{title}\" width=\"560\" height=\"640\" \
             style=\"max-width:100%;box-sizing:border-box\" \
             allow=\"fullscreen; gamepad\" loading=\"lazy\"></iframe>",
            escape_html(url),
        )
    }

    fn proof(&self) -> String {
        let Self {
            core,
            revision,
            state,
            ..
        } = self;
        let (kind, hash) = self.rom_hash();
        let given = String::from_iter(self.given.iter().map(|file| format!("{file}; ")));
        format!("State {state}; {kind} {hash}; {given}core {core}, revision {revision}")
    }
}

fn escape_tex(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.chars() {
        match character {
            '&' | '%' | '$' | '#' | '_' => escaped.extend(['\\', character]),
            // BibTeX counts braces even after a backslash.
            '{' => escaped += "\\textbraceleft{}",
            '}' => escaped += "\\textbraceright{}",
            '\\' => escaped += "\\textbackslash{}",
            '~' => escaped += "\\textasciitilde{}",
            '^' => escaped += "\\textasciicircum{}",
            _ => escaped.push(character),
        }
    }
    escaped
}

fn escape_html(text: &str) -> String {
    text.replace('&', "&amp;")
        .replace('"', "&quot;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
}

#[cfg(test)]
mod tests {
    use super::*;

    const URL: &str = "https://example.org/#moment=a/b/7&state=0123";

    fn citation(title: &str) -> Citation {
        Citation {
            title: title.into(),
            platform: "SNES".into(),
            place: "moment a/b/7".into(),
            frame: 90,
            rom: "ee".into(),
            dump_sha256: Some("ff".into()),
            core: "core".into(),
            revision: 2,
            given: Vec::new(),
            state: "0123456789abcdef".into(),
            altered: false,
        }
    }

    #[test]
    fn text_names_the_rom_the_core_and_the_state() {
        assert_eq!(
            citation("Game").text(Some(URL), "2030-01-02"),
            format!(
                "Game (SNES), moment a/b/7, frame 90. State 0123456789abcdef; ROM SHA-256 ff; \
                 core core, revision 2. {URL} (accessed 2030-01-02)"
            ),
        );
    }

    #[test]
    fn without_the_dumps_hash_the_other_is_named_for_what_it_is() {
        let citation = Citation {
            dump_sha256: None,
            ..citation("Game")
        };
        for form in [citation.text(None, ""), citation.bibtex(None, "")] {
            assert!(
                form.contains("; ROM hash without header or padding ee;"),
                "{form}"
            );
            assert!(!form.contains("SHA-256"), "{form}");
        }
    }

    #[test]
    fn every_form_says_that_a_state_is_altered() {
        let altered = Citation {
            altered: true,
            ..citation("Game")
        };
        for form in [
            altered.text(None, ""),
            altered.bibtex(None, ""),
            altered.iframe(URL),
        ] {
            assert!(
                form.contains("frame 90, altered by writing to RAM"),
                "{form}"
            );
        }
    }

    #[test]
    fn a_title_stays_text_in_bibtex() {
        assert_eq!(
            citation("R&D 100% }\\").bibtex(None, "2030-01-02"),
            "@misc{moment-0123456789ab,\n  \
             title = {{R\\&D 100\\% \\textbraceright{}\\textbackslash{}}, frame 90},\n  \
             howpublished = {SNES game, moment a/b/7},\n  \
             note = {State 0123456789abcdef; ROM SHA-256 ff; core core, revision 2},\n}",
        );
    }

    #[test]
    fn a_title_stays_text_in_an_iframe() {
        let html = citation("\"><b>").iframe(URL);
        assert!(
            html.contains("title=\"&quot;&gt;&lt;b&gt;, frame 90\""),
            "{html}"
        );
        assert!(html.contains("7&amp;state=0123\""), "{html}");
    }
}
