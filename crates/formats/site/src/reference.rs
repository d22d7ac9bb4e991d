//! The forms in which a state is quoted: text, BibTeX, CSL-JSON and an embedded player.

use moments_tree::{Credit, MovieCredit, Origin};
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde_json::json;

use crate::{Identity, citation::Citation};

/// What would end or change an address in TeX.
const UNSAFE_IN_TEX: &AsciiSet = &CONTROLS.add(b'{').add(b'}').add(b'\\').add(b' ').add(b'^');

/// A state with all that an entry in a bibliography says of it.
pub struct Reference<'a> {
    /// The state.
    pub citation: &'a Citation,
    /// Who made its game.
    pub credit: &'a Credit,
    /// The archive that holds it.
    pub archive: &'a Identity,
    /// How the corpus that it is in, or goes on from, was made.
    pub origin: Option<&'a Origin>,
    /// Someone has played on from that corpus.
    pub is_played_on: bool,
    /// Its whole address.
    pub url: Option<&'a str>,
    /// Today, as YYYY-MM-DD.
    pub accessed: &'a str,
}

impl Reference<'_> {
    /// One paragraph of plain text.
    pub fn text(&self) -> String {
        let Citation {
            title,
            platform,
            place,
            ..
        } = self.citation;
        let frame = self.citation.frame_in_words();
        let mut sentences = Vec::new();
        sentences.extend(self.credit.author.clone());
        sentences.extend(self.credit.year.map(|year| year.to_string()));
        sentences.push(format!("{title} ({platform}), {place}, {frame}"));
        sentences.extend(self.holder());
        sentences.push(self.note());
        let mut text = String::new();
        for sentence in sentences.iter().map(|of| one_line(of)) {
            let stop = if sentence.ends_with('.') { "" } else { "." };
            text += &format!("{sentence}{stop} ");
        }
        text.extend(
            self.url
                .map(|url| format!("{url} (accessed {})", self.accessed)),
        );
        text.trim_end().into()
    }

    /// A BibTeX entry. The standard styles ignore `url`, so `howpublished` has the address too.
    pub fn bibtex(&self) -> String {
        let Citation {
            title,
            platform,
            place,
            ..
        } = self.citation;
        // Inner braces keep capitals, and make one name of a company's.
        let kept = |text: &str| format!("{{{}}}", escape_tex(text));
        let url = self
            .url
            .map(|url| utf8_percent_encode(url, UNSAFE_IN_TEX).to_string());
        let mut published = vec![escape_tex(&format!("{platform} game, {place}"))];
        published.extend(self.holder().as_deref().map(escape_tex));
        published.extend(url.as_deref().map(typewritten));
        let year = self
            .credit
            .year
            .map_or("n.d.".into(), |year| year.to_string());
        let mut fields = vec![
            match &self.credit.author {
                Some(author) => ("author", kept(author)),
                None => ("key", escape_tex(title)),
            },
            (
                "title",
                format!(
                    "{}, {}",
                    kept(title),
                    kept_words(&self.citation.frame_in_words())
                ),
            ),
            ("year", year),
            ("howpublished", published.join(", ")),
            ("note", escape_tex(&self.note())),
        ];
        if let Some(url) = url {
            fields.extend([("url", url), ("urldate", self.accessed.into())]);
        }
        let line = |(name, value): &(&str, String)| format!("  {name} = {{{value}}},\n");
        format!(
            "@misc{{{},\n{}}}",
            self.key(),
            String::from_iter(fields.iter().map(line))
        )
    }

    /// A CSL-JSON bibliography of one item, as Zotero and Pandoc read it.
    pub fn csl(&self) -> String {
        let Citation {
            title,
            platform,
            place,
            ..
        } = self.citation;
        let today = Vec::from_iter(self.accessed.split('-').flat_map(str::parse::<u16>));
        let mut item = json!({
            "id": self.key(),
            "type": "software",
            "title": format!("{title}, {}", self.citation.frame_in_words()),
            "author": self.credit.author.as_ref().map(|name| json!([{ "literal": name }])),
            "issued": self.credit.year.map(|year| json!({ "date-parts": [[year]] })),
            "medium": format!("{platform} game"),
            "container-title": self.archive.title,
            "archive": self.archive.title,
            "archive_location": place,
            "publisher": self.archive.publisher,
            "note": self.note(),
            "URL": self.url,
            "accessed": self.url.map(|_| json!({ "date-parts": [today] })),
        });
        if let Some(fields) = item.as_object_mut() {
            fields.retain(|_, value| !value.is_null());
        }
        format!("{:#}", json!([item]))
    }

    /// HTML that shows the player at `url` in another page.
    pub fn iframe(&self, url: &str) -> String {
        let title = format!(
            "{}, {}",
            self.citation.title,
            self.citation.frame_in_words()
        );
        format!(
            "<iframe src=\"{}\" title=\"{}\" width=\"560\" height=\"640\" \
             style=\"max-width:100%;box-sizing:border-box\" \
             allow=\"fullscreen; gamepad\" loading=\"lazy\"></iframe>",
            escape_html(url),
            escape_html(&title),
        )
    }

    fn key(&self) -> String {
        format!("moment-{:.12}", self.citation.state)
    }

    /// The archive's title and its publisher.
    fn holder(&self) -> Option<String> {
        let Identity {
            title, publisher, ..
        } = self.archive;
        let names = Vec::from_iter([title, publisher].into_iter().flatten().cloned());
        (!names.is_empty()).then(|| names.join(", "))
    }

    fn note(&self) -> String {
        format!("Reached by {}. {}", self.way(), self.citation.proof())
    }

    fn way(&self) -> String {
        let Some(Origin {
            strategy,
            seed,
            movie,
        }) = self.origin
        else {
            return "recorded input from power-on".into();
        };
        let crawl = format!("an automatic crawl ({strategy}, seed {seed})");
        let way = match movie.as_ref().map(|movie| self.movie(movie)) {
            Some(movie) if strategy == "movie" => movie,
            Some(movie) => format!("{crawl} that had {movie}"),
            None => crawl,
        };
        match self.is_played_on {
            true => format!("{way}, and further play"),
            false => way,
        }
    }

    fn movie(&self, movie: &MovieCredit) -> String {
        let mut words = format!("the input movie {}", movie.name);
        if !movie.authors.is_empty() {
            words += &format!(" by {}", movie.authors.join(", "));
        }
        if movie.verified_until < Some(self.citation.frame) {
            words += " (not verified to be in sync here)";
        }
        words
    }
}

fn one_line(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control());
    Vec::from_iter(words.filter(|word| !word.is_empty())).join(" ")
}

/// An address that needs no package, and may break over lines. `\url` would not do, as biblatex
/// fails on its `#` in any field but `url`.
fn typewritten(url: &str) -> String {
    const SHORTEST_PIECE: usize = "https://".len();
    const LONGEST_PIECE: usize = 24;
    let (mut text, mut length) = (String::new(), 0);
    for character in url.chars() {
        if length == LONGEST_PIECE || (length >= SHORTEST_PIECE && "/#&".contains(character)) {
            (text, length) = (text + "\\allowbreak{}", 0);
        }
        text += &escape_tex(&character.to_string());
        length += 1;
    }
    // Two hyphens would become one dash.
    format!(
        "\\texttt{{{}}}",
        text.replace("--", "-{}-").replace("--", "-{}-")
    )
}

/// Braces the words that a style would put in lower case.
fn kept_words(text: &str) -> String {
    text.replace("RAM", "{RAM}")
}

fn escape_tex(text: &str) -> String {
    let mut escaped = String::new();
    for character in one_line(text).chars() {
        match character {
            '&' | '%' | '$' | '#' | '_' => escaped.extend(['\\', character]),
            // BibTeX counts braces even after a backslash.
            '{' => escaped += "\\textbraceleft{}",
            '}' => escaped += "\\textbraceright{}",
            '\\' => escaped += "\\textbackslash{}",
            '~' => escaped += "\\textasciitilde{}",
            '^' => escaped += "\\textasciicircum{}",
            // TeX's first font encoding has other signs in their places, and biber undoes `\textless`.
            '<' | '>' | '|' => escaped += &format!("\\ensuremath{{{character}}}"),
            _ => escaped.push(character),
        }
    }
    escaped
}

/// Text for an element, or for an attribute in double quotes.
pub fn escape_html(text: &str) -> String {
    text.replace('&', "&amp;")
        .replace('"', "&quot;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;

    const URL: &str = "https://example.org/#moment=a/b/7&state=0123";
    const PROOF: &str = "State 0123456789abcdef; ROM SHA-256 ff; core core, revision 2";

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

    /// The forms of a state of which nothing else is known.
    fn bare(citation: &Citation) -> [String; 4] {
        let reference = Reference {
            citation,
            credit: &Credit::default(),
            archive: &Identity::default(),
            origin: None,
            is_played_on: false,
            url: None,
            accessed: "2030-01-02",
        };
        [
            reference.text(),
            reference.bibtex(),
            reference.csl(),
            reference.iframe(URL),
        ]
    }

    #[test]
    fn each_form_names_the_game_the_archive_the_way_and_the_state() {
        let movie = MovieCredit {
            name: "run.bk2".into(),
            authors: vec!["A".into(), "B".into()],
            emulator: String::new(),
            verified_until: Some(90),
        };
        let reference = Reference {
            citation: &citation("Game"),
            credit: &Credit {
                author: Some("Maker Ltd.".into()),
                year: Some(1994),
                ..Credit::default()
            },
            archive: &Identity {
                title: Some("Vault".into()),
                publisher: Some("Museum".into()),
                ..Identity::default()
            },
            origin: Some(&Origin {
                strategy: "movie".into(),
                seed: 0,
                movie: Some(movie),
            }),
            is_played_on: true,
            url: Some(URL),
            accessed: "2030-01-02",
        };
        let note = format!("Reached by the input movie run.bk2 by A, B, and further play. {PROOF}");
        assert_eq!(
            reference.text(),
            format!(
                "Maker Ltd. 1994. Game (SNES), moment a/b/7, frame 90. Vault, Museum. {note}. \
                 {URL} (accessed 2030-01-02)"
            ),
        );
        let typed =
            r"\texttt{https://example.org\allowbreak{}/\#moment=a\allowbreak{}/b/7\&state=0123}";
        assert_eq!(
            reference.bibtex(),
            format!(
                "@misc{{moment-0123456789ab,\n  author = {{{{Maker Ltd.}}}},\n  \
                 title = {{{{Game}}, frame 90}},\n  year = {{1994}},\n  \
                 howpublished = {{SNES game, moment a/b/7, Vault, Museum, {typed}}},\n  \
                 note = {{{note}}},\n  url = {{{URL}}},\n  urldate = {{2030-01-02}},\n}}"
            ),
        );
        let item = &serde_json::from_str::<Value>(&reference.csl()).unwrap()[0];
        assert_eq!(item["author"], json!([{ "literal": "Maker Ltd." }]));
        assert_eq!(item["issued"]["date-parts"], json!([[1994]]));
        assert_eq!(item["accessed"]["date-parts"], json!([[2030, 1, 2]]));
        assert_eq!(
            ["archive", "publisher", "URL", "note"].map(|key| &item[key]),
            ["Vault", "Museum", URL, &note]
        );
    }

    #[test]
    fn without_the_dumps_hash_the_other_is_named_for_what_it_is() {
        let citation = Citation {
            dump_sha256: None,
            ..citation("Game")
        };
        for form in &bare(&citation)[..3] {
            assert!(
                form.contains("; ROM hash without header or padding ee;"),
                "{form}"
            );
            assert!(!form.contains("SHA-256"), "{form}");
        }
    }

    #[test]
    fn every_form_says_that_a_state_is_altered() {
        for form in bare(&Citation {
            altered: true,
            ..citation("Game")
        }) {
            let words = form.replace(['{', '}'], "");
            assert!(
                words.contains("frame 90, altered by writing to RAM"),
                "{form}"
            );
        }
    }

    #[test]
    fn a_title_stays_text() {
        let [_, bibtex, csl, iframe] = bare(&citation("\"><R&D\n\n100% }\\"));
        let escaped =
            "\"\\ensuremath{>}\\ensuremath{<}R\\&D 100\\% \\textbraceright{}\\textbackslash{}";
        let start = format!(
            "  key = {{{escaped}}},\n  title = {{{{{escaped}}}, frame 90}},\n  year = {{n.d.}},"
        );
        assert!(bibtex.contains(&start), "{bibtex}");
        let item = &serde_json::from_str::<Value>(&csl).unwrap()[0];
        assert_eq!(item["title"], "\"><R&D\n\n100% }\\, frame 90");
        assert!(item.get("author").is_none());
        assert!(iframe.contains("title=\"&quot;&gt;&lt;R&amp;D"), "{iframe}");
        assert!(iframe.contains("7&amp;state=0123\""), "{iframe}");
    }
}
