//! What follows `#` in a site's address. Links are cited, so every form here stays readable.
//!
//! ```text
//! moment=ID&state=HEX[&play=DATA]     a moment, or the state that more play reaches from it
//! embed=ID&state=HEX[&play=DATA]      the same, as a player for an iframe
//! search[&pictures=N][&area=I:X,Y,W,H]…[&corners=I:X,Y,X,Y,X,Y,X,Y]…[&words=WORDS]
//!       [&like=ID]…[&more=ID]…[&less=ID]…[&analogy=ID,ID,ID,PERCENT]
//!       [&in=GAME[/CORPUS]]…[&where=FILTER]
//! bots[=DATA][&from=ID&state=HEX[&play=DATA]]     the editor, with a bot and a moment to run it from
//! blend[=DATA]                        the page that blends levels, with a recipe
//! collection[=DATA]                   the visitor's own moments, or those that someone has shared
//! video=KEY    script=GAME    atlas=GAME    browse[=GAME/CORPUS]    saved=KEY    storage
//! about    exhibit=NAME
//! ```
//!
//! In place of a moment's `ID`, `stage:DATA` is the power-on of the cartridge that holds that stage.
//!
//! The first name selects the form, so a later format takes a new one. `DATA` is a stored file,
//! with its own version, in base64url. Unknown names after the first are ignored. The whole is
//! percent-decoded before it is split, so `&` and `%` in `FILTER` and `WORDS` are escaped twice.

use std::{collections::BTreeMap, fmt, str::FromStr};

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use moments_console::{Inputs, StateHash};
use moments_stored::{Invalid, Kind, Stored};
use moments_tree::MomentId;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde::{Deserialize, Serialize};

use crate::moment_file::check_length;

/// How many hex digits of a state hash a link carries.
const STATE_DIGITS: usize = 12;

/// What a link has before a stage. No game's name has a colon.
const STAGE: &str = "stage:";

/// What typed text escapes: all that a browser would, or that could end a link in running text.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'_').remove(b'=').remove(b'-');

/// What a page shows.
#[derive(Clone, Debug, PartialEq)]
#[allow(clippy::large_enum_variant, reason = "a page holds one route")]
pub enum Route {
    /// The first page.
    Home,
    /// A query's results.
    Search(SearchLink),
    /// The timeline of a video that this tab was given.
    Video(u32),
    /// The text of the game of this name.
    Script(String),
    /// One moment.
    Moment(MomentLink),
    /// One moment's player, without the page around it.
    Embed(MomentLink),
    /// A moment in this browser's storage.
    Saved(String),
    /// The library, or the corpus `GAME/CORPUS`.
    Browse(Option<String>),
    /// What this browser keeps.
    Storage,
    /// The editor of bots.
    Bots(BotsLink),
    /// The page that blends levels, with an encoded recipe or none.
    Blend(String),
    /// Whose site it is, and its games.
    About,
    /// The places of the game of this name.
    Atlas(String),
    /// The site's exhibit of this name.
    Exhibit(String),
    /// Encoded exhibits that someone has shared. Empty for the visitor's own collection.
    Collection(String),
}

/// What the editor of bots opens with.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct BotsLink {
    /// A bot that someone has shared, encoded. Empty for the visitor's own.
    pub bot: String,
    /// The moment that bots run from, unless that is left to the page.
    pub from: Option<MomentLink>,
}

/// Names one console state.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MomentLink {
    /// What its play begins from.
    pub start: Start,
    /// How the hash of the state begins, in lower-case hex. Empty accepts any state.
    pub state: String,
    /// The play that follows the moment, encoded. Empty for the moment itself.
    pub play: String,
}

/// A state that has a name.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Start {
    /// A moment of the site.
    Moment(MomentId),
    /// The power-on of a stage, which is encoded here.
    Stage(String),
}

/// A query. Its pictures stay in the browser that they were given to.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SearchLink {
    /// The pictures' key in browser storage.
    pub pictures: Option<u32>,
    /// The game areas that the visitor chose, by picture: x, y, width and height.
    pub areas: BTreeMap<u32, [u32; 4]>,
    /// The same for photographed screens: the x and y of four corners.
    pub corners: BTreeMap<u32, [i32; 8]>,
    /// Words on screen, as they were typed.
    pub words: String,
    /// Moments to search with.
    pub like: Vec<MomentId>,
    /// Results marked as relevant.
    pub more: Vec<MomentId>,
    /// Results marked as not relevant.
    pub less: Vec<MomentId>,
    /// A, B and C, and alpha in hundredths, for C + alpha (B - A).
    pub analogy: Option<([MomentId; 3], u32)>,
    /// The games and `GAME/CORPUS`es to search. Empty means all.
    pub scope: Vec<String>,
    /// What the variables of a result must satisfy, as it was typed. Empty accepts all.
    pub filter: String,
}

/// Why a link cannot be followed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LinkError {
    /// The first name is not one of this release.
    #[error("This site has no page called \"{0}\".")]
    UnknownPage(String),
    /// A part does not have its form.
    #[error("The link's \"{0}\" part is damaged or cut short.")]
    Damaged(String),
}

#[derive(Serialize, Deserialize)]
struct Play(Inputs);

impl Stored for Play {
    const KIND: Kind = Kind {
        magic: *b"MPLY",
        version: 1,
        name: "play",
        max_bytes: 16 << 20,
    };

    fn validate(&self) -> Result<(), Invalid> {
        check_length(&self.0)
    }
}

impl MomentLink {
    /// A link to whichever state the site has under `id`.
    pub fn to(id: MomentId) -> Self {
        Self::at(Start::Moment(id))
    }

    /// A link to whichever state `play` reaches in an encoded stage.
    pub fn to_stage(stage: String, play: Inputs) -> Self {
        Self::at(Start::Stage(stage)).playing(play)
    }

    /// A link to `state`, which `play` reaches from `start`.
    pub fn exact(start: Start, play: Inputs, state: StateHash) -> Self {
        Self {
            state: format!("{state:.STATE_DIGITS$}"),
            ..Self::at(start).playing(play)
        }
    }

    /// The moment of the site that it begins from, unless it is of a stage.
    pub fn id(&self) -> Option<&MomentId> {
        match &self.start {
            Start::Moment(id) => Some(id),
            Start::Stage(_) => None,
        }
    }

    fn at(start: Start) -> Self {
        Self {
            start,
            state: String::new(),
            play: String::new(),
        }
    }

    fn playing(self, play: Inputs) -> Self {
        let play = match play.frames() {
            0 => String::new(),
            _ => URL_SAFE_NO_PAD.encode(moments_stored::encode(&Play(play))),
        };
        Self { play, ..self }
    }

    /// The play that follows the moment.
    pub fn inputs(&self) -> Result<Inputs, LinkError> {
        if self.play.is_empty() {
            return Ok(Inputs::new());
        }
        let file = URL_SAFE_NO_PAD.decode(&self.play).ok();
        let play = file.and_then(|file| moments_stored::decode::<Play>(&file).ok());
        play.map(|play| play.0)
            .ok_or_else(|| LinkError::Damaged("play".into()))
    }

    fn read(id: &str, parts: &[(&str, &str)]) -> Result<Self, LinkError> {
        let mut link = match id.strip_prefix(STAGE) {
            Some(stage) => Self::at(Start::Stage(plain("moment", stage)?)),
            None => Self::to(
                id.parse()
                    .map_err(|_| LinkError::Damaged("moment".into()))?,
            ),
        };
        for &(name, value) in parts {
            match name {
                "state" if value.bytes().all(|digit| digit.is_ascii_hexdigit()) => {
                    link.state = value.to_ascii_lowercase();
                }
                "state" => return Err(LinkError::Damaged(name.into())),
                "play" => link.play = plain(name, value)?,
                _ => {}
            }
        }
        Ok(link)
    }
}

impl fmt::Display for MomentLink {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.start {
            Start::Moment(id) => write!(f, "{id}")?,
            Start::Stage(stage) => write!(f, "{STAGE}{stage}")?,
        }
        for (name, value) in [("state", &self.state), ("play", &self.play)] {
            if !value.is_empty() {
                write!(f, "&{name}={value}")?;
            }
        }
        Ok(())
    }
}

impl SearchLink {
    /// Nothing to search with is left.
    pub fn is_empty(&self) -> bool {
        self.has_no_example() && self.filter.is_empty()
    }

    /// It asks for moments that pass a filter, with nothing to rank them by.
    pub fn is_only_filter(&self) -> bool {
        self.has_no_example() && !self.filter.is_empty()
    }

    fn has_no_example(&self) -> bool {
        self.pictures.is_none()
            && self.words.is_empty()
            && self.analogy.is_none()
            && self.like.is_empty()
            && self.more.is_empty()
    }

    fn add(&mut self, name: &str, value: &str) -> Option<()> {
        match name {
            "pictures" => self.pictures = Some(value.parse().ok()?),
            "like" => self.like.push(value.parse().ok()?),
            "more" => self.more.push(value.parse().ok()?),
            "less" => self.less.push(value.parse().ok()?),
            "in" => self.scope.push(plain(name, value).ok()?),
            "where" => self.filter = typed(value),
            "words" => self.words = typed(value),
            "corners" => {
                let (picture, corners) = value.split_once(':')?;
                self.corners.insert(picture.parse().ok()?, list(corners)?);
            }
            "area" => {
                let (picture, area) = value.split_once(':')?;
                self.areas.insert(picture.parse().ok()?, list(area)?);
            }
            "analogy" => {
                let (moments, alpha) = value.rsplit_once(',')?;
                self.analogy = Some((list(moments)?, alpha.parse().ok()?));
            }
            _ => {}
        }
        Some(())
    }
}

/// A value that is written as it is. No name has a `%`, and one would be decoded again from the
/// link that the page writes.
fn plain(name: &str, value: &str) -> Result<String, LinkError> {
    match value.contains('%') {
        true => Err(LinkError::Damaged(name.into())),
        false => Ok(value.into()),
    }
}

fn typed(value: &str) -> String {
    percent_decode_str(value).decode_utf8_lossy().trim().into()
}

fn list<T: FromStr, const N: usize>(text: &str) -> Option<[T; N]> {
    let items: Option<Vec<T>> = text.split(',').map(|item| item.parse().ok()).collect();
    items?.try_into().ok()
}

impl fmt::Display for SearchLink {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(key) = self.pictures {
            write!(f, "&pictures={key}")?;
        }
        for (picture, [x, y, width, height]) in &self.areas {
            write!(f, "&area={picture}:{x},{y},{width},{height}")?;
        }
        for (picture, [first, rest @ ..]) in &self.corners {
            write!(f, "&corners={picture}:{first}")?;
            rest.iter().try_for_each(|number| write!(f, ",{number}"))?;
        }
        for (name, ids) in [
            ("like", &self.like),
            ("more", &self.more),
            ("less", &self.less),
        ] {
            ids.iter().try_for_each(|id| write!(f, "&{name}={id}"))?;
        }
        if let Some(([a, b, c], alpha)) = &self.analogy {
            write!(f, "&analogy={a},{b},{c},{alpha}")?;
        }
        for name in &self.scope {
            write!(f, "&in={name}")?;
        }
        for (name, text) in [("words", &self.words), ("where", &self.filter)] {
            if !text.is_empty() {
                let text = text.replace('%', "%25").replace('&', "%26");
                write!(f, "&{name}={}", utf8_percent_encode(&text, ESCAPED))?;
            }
        }
        Ok(())
    }
}

impl FromStr for Route {
    type Err = LinkError;

    fn from_str(fragment: &str) -> Result<Self, LinkError> {
        // Mail and chat programs escape punctuation, and no value holds any of its own.
        let text = percent_decode_str(fragment.trim_start_matches('#')).decode_utf8_lossy();
        let mut parts = text
            .split('&')
            .map(|part| part.split_once('=').unwrap_or((part, "")));
        let (page, subject) = parts.next().unwrap_or_default();
        let parts: Vec<_> = parts.collect();
        Ok(match page {
            "" => Self::Home,
            "moment" => Self::Moment(MomentLink::read(subject, &parts)?),
            "embed" => Self::Embed(MomentLink::read(subject, &parts)?),
            "saved" => Self::Saved(plain(page, subject)?),
            "browse" => Self::Browse(Some(plain(page, subject)?).filter(|name| !name.is_empty())),
            "storage" => Self::Storage,
            "about" => Self::About,
            "atlas" => Self::Atlas(plain(page, subject)?),
            "exhibit" => Self::Exhibit(plain(page, subject)?),
            "collection" => Self::Collection(plain(page, subject)?),
            "blend" => Self::Blend(plain(page, subject)?),
            "bots" => {
                let from = parts.iter().find(|(name, _)| *name == "from");
                let from = from
                    .map(|(_, id)| MomentLink::read(id, &parts))
                    .transpose()?;
                Self::Bots(BotsLink {
                    bot: plain(page, subject)?,
                    from,
                })
            }
            "video" => Self::Video(
                subject
                    .parse()
                    .map_err(|_| LinkError::Damaged(page.into()))?,
            ),
            "script" => Self::Script(plain(page, subject)?),
            "search" => {
                let mut link = SearchLink::default();
                for (name, value) in parts {
                    link.add(name, value)
                        .ok_or_else(|| LinkError::Damaged(name.into()))?;
                }
                if link.is_empty() {
                    Self::Home
                } else {
                    Self::Search(link)
                }
            }
            _ => return Err(LinkError::UnknownPage(page.into())),
        })
    }
}

impl fmt::Display for Route {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Home => write!(f, "#"),
            Self::Search(link) => write!(f, "#search{link}"),
            Self::Moment(link) => write!(f, "#moment={link}"),
            Self::Embed(link) => write!(f, "#embed={link}"),
            Self::Video(key) => write!(f, "#video={key}"),
            Self::Script(game) => write!(f, "#script={game}"),
            Self::Saved(key) => write!(f, "#saved={key}"),
            Self::Browse(None) => write!(f, "#browse"),
            Self::Browse(Some(corpus)) => write!(f, "#browse={corpus}"),
            Self::Storage => write!(f, "#storage"),
            Self::About => write!(f, "#about"),
            Self::Atlas(game) => write!(f, "#atlas={game}"),
            Self::Exhibit(name) => write!(f, "#exhibit={name}"),
            Self::Collection(shared) if shared.is_empty() => write!(f, "#collection"),
            Self::Collection(shared) => write!(f, "#collection={shared}"),
            Self::Blend(recipe) if recipe.is_empty() => write!(f, "#blend"),
            Self::Blend(recipe) => write!(f, "#blend={recipe}"),
            Self::Bots(BotsLink { bot, from }) => {
                write!(f, "#bots{}{bot}", if bot.is_empty() { "" } else { "=" })?;
                from.iter().try_for_each(|link| write!(f, "&from={link}"))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use moments_console::{Buttons, Input};

    use super::*;

    fn id(number: u32) -> MomentId {
        format!("game/explore-0a1b/{number}").parse().unwrap()
    }

    fn walk(frames: u32) -> Inputs {
        let mut inputs = Inputs::new();
        inputs.push(Input::pad(Buttons::RIGHT), frames);
        inputs
    }

    #[test]
    fn every_form_reads_back_as_written() {
        for text in [
            "#",
            "#moment=game/explore-0a1b/7",
            "#embed=game/explore-0a1b/7&state=00ff&play=AA",
            "#search&pictures=3&area=1:2,3,4,5&like=a/b/1&more=a/b/2&more=a/b/3&less=a/b/4\
             &analogy=a/b/5,a/b/6,a/b/7,150&in=a&in=c/d",
            "#search&where=room%20==%203",
            "#search&pictures=3&corners=0:-2,1,90,4,88,70,3,60",
            "#search&words=salt%20%2526%20pepper%21",
            "#video=5",
            "#script=a",
            "#browse",
            "#browse=a/b",
            "#saved=12-auto",
            "#storage",
            "#blend",
            "#blend=AA",
            "#moment=stage:AA&state=00ff&play=AA",
            "#bots",
            "#bots=AA&from=a/b/1&state=00ff&play=AA",
        ] {
            assert_eq!(text.parse::<Route>().unwrap().to_string(), text);
        }
    }

    #[test]
    fn a_filter_keeps_all_its_punctuation() {
        let route = Route::Search(SearchLink {
            filter: "`hp %26` < 2 && room == \"Salt & #Pépper\"".into(),
            scope: vec!["game".into()],
            ..SearchLink::default()
        });
        assert_eq!(format!("{route}&via=mail").parse(), Ok(route));
    }

    #[test]
    fn a_link_carries_the_start_of_the_hash_and_any_play() {
        let state = StateHash([0xAB; 16]);
        let plain = Route::Moment(MomentLink::exact(
            Start::Moment(id(7)),
            Inputs::new(),
            state,
        ));
        assert_eq!(
            plain.to_string(),
            "#moment=game/explore-0a1b/7&state=abababababab"
        );

        let played =
            Route::Moment(MomentLink::exact(Start::Moment(id(7)), walk(90), state)).to_string();
        let Ok(Route::Moment(link)) = played.parse() else {
            panic!("{played}")
        };
        assert_eq!(link.inputs(), Ok(walk(90)));
    }

    #[test]
    fn play_in_the_first_format_still_reads() {
        let link = MomentLink {
            play: "TVBMWQEACwAAAJ1kMY8zP5Z2Y4xqYGKAAAA".into(),
            ..MomentLink::to(id(7))
        };
        assert_eq!(link.inputs(), Ok(walk(90)));
    }

    #[test]
    fn escaping_and_added_parts_do_not_change_a_link() {
        assert_eq!(
            "#moment%3Dgame%2Fexplore-0a1b%2F7%26state%3DAB&via=mail".parse(),
            Ok(Route::Moment(MomentLink {
                state: "ab".into(),
                ..MomentLink::to(id(7))
            })),
        );
    }

    #[test]
    fn a_damaged_link_names_its_part() {
        let damaged = |part: &str| LinkError::Damaged(part.into());
        assert_eq!(
            "#moment=game/explore".parse::<Route>(),
            Err(damaged("moment"))
        );
        assert_eq!(
            "#moment=a/b/1&state=xyz".parse::<Route>(),
            Err(damaged("state"))
        );
        assert_eq!(
            "#search&area=0:1,2,3".parse::<Route>(),
            Err(damaged("area"))
        );
        assert_eq!(
            "#later=1".parse::<Route>(),
            Err(LinkError::UnknownPage("later".into()))
        );

        for (start, part) in [
            ("#search&pictures=1&in", "in"),
            ("#moment=a/b/1&play", "play"),
            ("#browse", "browse"),
            ("#saved", "saved"),
        ] {
            let escaped_twice = format!("{start}=a%2541").parse::<Route>();
            assert_eq!(escaped_twice, Err(damaged(part)));
        }

        let mut link = MomentLink::exact(Start::Moment(id(7)), walk(90), StateHash([0; 16]));
        link.play.truncate(link.play.len() - 4);
        assert_eq!(link.inputs(), Err(damaged("play")));
        let endless = MomentLink::exact(Start::Moment(id(7)), walk(u32::MAX), StateHash([0; 16]));
        assert_eq!(endless.inputs(), Err(damaged("play")));
    }
}
