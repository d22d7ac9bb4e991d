//! The seam between the page and a tool: a [`module`](crate::module) that draws into one element.
//!
//! A tool is a binary of this package with one export, which hands its view to [`mount`]:
//!
//! ```ignore
//! #[wasm_bindgen]
//! pub fn mount(element: HtmlElement, page: Function) -> Function {
//!     tool::mount(element, page, STYLES, panel)
//! }
//! ```
//!
//! It has a line in `index.html`, and one in the page's list of tools, `src/bin/page/tools.rs`. The
//! page downloads it when it is first shown, and mounts it anew for each moment.
//!
//! The two have separate memories, so all that passes between them is here. The page keeps the tool
//! told of the [`Console`] or of its [`Subject`], and the tool makes each [`Request`] through [`Page`]. A tool's links need
//! nothing: the page follows every `<a href="#…">`.

use std::sync::Once;

use js_sys::{Function, Promise};
use leptos::{mount::mount_to, prelude::*};
use moments_site::route::{BotsLink, MomentLink, SearchLink};
use moments_stored::Address;
use moments_tree::MomentId;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use wasm_bindgen::{JsCast, JsValue, closure::Closure};
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::HtmlElement;

use crate::{
    failure::{Doing, Result},
    messages::{Call, Chart, GivenFile, Payload, Progress, Rows, replay, search},
};

/// The console of the open moment, once it is in that moment's state.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Console {
    /// The game's title.
    pub title: String,
    /// Frames since power-on.
    pub frame: u32,
    /// It is running or seeking.
    pub is_moving: bool,
    /// Bots are playing.
    pub has_bots: bool,
    /// The states that the first pad's bot is in.
    pub active: Vec<usize>,
    /// The link to its state, while it stands still.
    pub link: Option<MomentLink>,
}

/// What a tool that is not beside the player is to show.
#[derive(Clone, Serialize, Deserialize)]
pub enum Subject {
    /// One of a query's pictures.
    Picture {
        /// Its place among them.
        index: u32,
        /// The picture.
        file: GivenFile,
        /// The query.
        link: SearchLink,
        /// Where the search found the game in it.
        found: Option<search::GameArea>,
    },
    /// The very frame of a query's picture, of which the search has found so much.
    Frame(replay::Lead, search::Match),
    /// A video's timeline.
    Video(search::GivenVideo),
    /// The text of the game of this name.
    Script(String),
    /// A chart of moments.
    Plot(Plot),
    /// The page that blends levels.
    Blend {
        /// The recipe in its address, encoded.
        recipe: String,
        /// A file that the visitor has just dropped.
        dropped: Option<GivenFile>,
    },
    /// The page about the site, an atlas, an exhibit or a collection.
    Archive {
        /// Which.
        address: String,
        /// The catalog's file.
        catalog: ByteBuf,
        /// A file that the visitor has just dropped.
        dropped: Option<GivenFile>,
    },
    /// Saving a clip of the open moment.
    Clip,
    /// The editor of bots.
    Bots {
        /// Its address.
        link: BotsLink,
        /// The site's own bots and their statistics.
        site: Option<Address>,
        /// A file that the visitor has just dropped.
        dropped: Option<GivenFile>,
    },
}

/// A chart, and how to draw it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Plot {
    /// Its points.
    pub chart: Chart,
    /// What kind of chart it is.
    pub shape: Shape,
    /// The moments that stand out.
    pub marked: Vec<MomentId>,
    /// Its name.
    pub label: String,
}

/// A kind of chart.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Shape {
    /// Points.
    Map,
    /// Points, each joined to its parent.
    Tree,
    /// A value against time, along which alone it zooms.
    Graph,
}

/// What the page tells a mounted tool.
#[derive(Serialize, Deserialize)]
pub enum Update {
    /// The console has changed. There is none without an open moment and its ROM.
    Console(Option<Console>),
    /// Its subject, at first and whenever that changes.
    Subject(Box<Subject>),
    /// The tool's element is leaving the page.
    Unmount,
}

/// What a tool asks of the page.
#[derive(Serialize, Deserialize)]
pub enum Request {
    /// Passes the call of this name to the replay worker, and its reply back.
    Replay(String, Payload),
    /// The same for the search worker.
    Search(String, Payload),
    /// Goes to the page with this address.
    Go(String),
    /// Changes the page to this address where it stands.
    Adjust(String),
    /// The same, with no step of its own in the history.
    Amend(String),
    /// Moves the open moment's console.
    Steer(Steer),
    /// Something has been stored or removed.
    StorageChanged,
    /// Confirms that something has happened.
    Tell(String),
    /// Says that something went wrong.
    Warn(String),
    /// Takes the last of those messages away.
    Dismiss,
    /// The visitor's variables have changed in storage, and the game's now have these values.
    VariablesChanged(Rows),
}

/// What a tool can have the console do.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Steer {
    /// Let the bots of [`replay::SetTeam`] play.
    RunBots,
    /// The same for one frame.
    StepBots,
    /// Let the visitor play.
    TakeControl,
    /// Stand still.
    Pause,
    /// Go to this frame.
    Seek(u32),
}

/// The page, as a tool sees it. It still answers once the tool has been unmounted.
#[derive(Clone)]
pub struct Page {
    /// The open moment's console. Like all the tool's signals, it ends with the mount.
    pub console: Signal<Option<Console>>,
    /// What it is to show, if the page has said.
    pub subject: Signal<Option<Subject>>,
    /// Takes a [`Request`], and a function to tell of its [`Progress`]. A call to a worker gives a
    /// promise, which fails with a sentence.
    request: Function,
}

impl Page {
    /// Makes a request that has no reply.
    pub fn send(&self, request: &Request) {
        // The page's function takes any request, and throws nothing.
        let _ = self.ask(request, &JsValue::UNDEFINED);
    }

    /// Calls the replay worker.
    pub async fn call<C: Call<Request = replay::Request>>(
        &self,
        call: C,
        report: impl Fn(Progress) + 'static,
    ) -> Result<C::Reply> {
        let request = Request::Replay(C::NAME.into(), Payload::of(&call)?);
        self.relay(&request, Box::new(report)).await?.open()
    }

    /// Calls the search worker.
    pub async fn search<C: Call<Request = search::Request>>(
        &self,
        call: C,
        report: impl Fn(Progress) + 'static,
    ) -> Result<C::Reply> {
        let request = Request::Search(C::NAME.into(), Payload::of(&call)?);
        self.relay(&request, Box::new(report)).await?.open()
    }

    async fn relay(&self, request: &Request, report: Box<dyn Fn(Progress)>) -> Result<Payload> {
        let report = Closure::<dyn Fn(JsValue)>::new(move |progress| {
            Payload(progress).open().into_iter().for_each(&report);
        });
        let reply: Promise = self.ask(request, &report.into_js_value())?.into();
        match JsFuture::from(reply).await {
            Ok(reply) => Ok(Payload(reply)),
            Err(failure) => Err(Payload(failure).open()?),
        }
    }

    /// Runs `action`, and shows its failure if it has one.
    pub fn attempt(&self, action: impl Future<Output = Result<()>> + 'static) {
        let page = self.clone();
        spawn_local(async move {
            if let Err(failure) = action.await {
                page.send(&Request::Warn(failure.text));
            }
        });
    }

    fn ask(&self, request: &Request, report: &JsValue) -> Result<JsValue> {
        let Payload(request) = Payload::of(request)?;
        let reply = self.request.call2(&JsValue::NULL, &request, report);
        reply.or_say("The page did not answer")
    }
}

/// Draws a tool into `element`. Gives the function that the page calls with each [`Update`].
///
/// A tool brings its own styles, so that the first page does not download them.
pub fn mount(
    element: HtmlElement,
    page: Function,
    styles: &str,
    draw: fn(Page) -> AnyView,
) -> Function {
    static STYLED: Once = Once::new();
    STYLED.call_once(|| {
        if let Some(head) = document().head() {
            let _ = head.insert_adjacent_html("beforeend", &format!("<style>{styles}</style>"));
        }
    });
    let (console, subject) = (ArcRwSignal::new(None), ArcRwSignal::new(None));
    let shown = (console.clone(), subject.clone());
    let mut mounted = Some(mount_to(element, move || {
        let page = Page {
            console: shown.0.into(),
            subject: shown.1.into(),
            request: page,
        };
        report_panics(page.clone());
        draw(page)
    }));
    let update = move |update| match Payload(update).open() {
        Ok(Update::Console(now)) => console.set(now),
        Ok(Update::Subject(now)) => subject.set(Some(*now)),
        Ok(Update::Unmount) | Err(_) => drop(mounted.take()),
    };
    let update = Closure::<dyn FnMut(JsValue)>::new(update);
    update.into_js_value().unchecked_into()
}

fn report_panics(page: Page) {
    std::panic::set_hook(Box::new(move |panic| {
        console_error_panic_hook::hook(panic);
        let message = format!("This tool has stopped ({panic}). Reload the page.");
        page.send(&Request::Warn(message));
    }));
}
