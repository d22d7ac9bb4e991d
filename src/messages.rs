//! What the page and its workers say to each other, through serde-wasm-bindgen.
//!
//! Once a worker is [`Event::Ready`], the page sends it the catalog's bytes, and again whenever
//! those change, so that all three see one generation of the site. Each other message is a numbered
//! [`Call`], and the events that answer it carry that number.

/// Lists a worker's calls, each with the type of its reply.
macro_rules! calls {
    ($($call:ident -> $reply:ty,)*) => {
        /// Any of these calls, as their worker receives it.
        pub enum Request {
            $(
                #[doc = concat!("A [`", stringify!($call), "`].")]
                $call($call, super::Replier<$call>),
            )*
        }

        impl super::Requests for Request {
            fn open(name: &str, call: super::Payload) -> crate::failure::Result<Self> {
                match name {
                    $(stringify!($call) => Ok(Self::$call(call.open()?, super::Replier::new())),)*
                    _ => crate::failure::fail(format!("The worker has no call named {name}.")),
                }
            }
        }

        $(
            impl super::Call for $call {
                const NAME: &str = stringify!($call);
                type Request = Request;
                type Reply = $reply;
            }
        )*
    };
}

pub mod lab;
pub mod replay;
pub mod search;

use std::{cell::Cell, marker::PhantomData};

use js_sys::{Array, ArrayBuffer};
use moments_tree::{CorpusId, MomentId, MomentNumber};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use wasm_bindgen::JsValue;

use crate::failure::{Failure, Result};

/// Something that the page asks of a worker.
pub trait Call: Serialize + DeserializeOwned {
    /// What tells it from the worker's other calls.
    const NAME: &str;
    /// All the calls of its worker, so that it cannot be sent to another.
    type Request: Requests;
    /// What it is answered with. A preview has the same type.
    type Reply: Serialize + DeserializeOwned;
}

/// All the calls of one worker.
pub trait Requests: Sized {
    /// Reads the call of this name.
    fn open(name: &str, call: Payload) -> Result<Self>;
}

/// The message that makes a call. Its answers will carry `number`.
pub fn request<C: Call>(number: u32, call: &C) -> Result<Payload> {
    Ok(numbered(number, C::NAME, Payload::of(call)?))
}

/// The same from a call's [`Call::NAME`] and its payload, for passing on a tool's call.
pub fn numbered(number: u32, name: &str, Payload(call): Payload) -> Payload {
    Payload(Array::of3(&number.into(), &name.into(), &call).into())
}

/// Reads what [`request`] wrote.
pub(crate) fn open_request<R: Requests>(message: Payload) -> Result<(u32, R)> {
    let (number, name, call): (u32, String, Payload) = message.open()?;
    Ok((number, R::open(&name, call)?))
}

/// Comes with each call, and is the only way to make its [`Reply`].
pub struct Replier<C>(PhantomData<C>);

/// A reply of the type that its call names.
pub struct Reply(pub(crate) Payload);

impl<C: Call> Replier<C> {
    fn new() -> Self {
        Self(PhantomData)
    }

    /// Makes the reply, or a preview of it.
    pub fn with(&self, reply: &C::Reply) -> Result<Reply> {
        Payload::of(reply).map(Reply)
    }
}

thread_local! {
    static HANDED_OVER: Cell<Option<ArrayBuffer>> = const { Cell::new(None) };
}

/// Makes the message that is about to be sent move `buffer`, not copy it.
pub fn hand_over(buffer: ArrayBuffer) {
    HANDED_OVER.set(Some(buffer));
}

/// Takes what the message that is being sent moves.
pub fn handed_over() -> Array {
    HANDED_OVER.take().into_iter().collect()
}

/// A value that is passed on as it is.
#[derive(Clone, Serialize, Deserialize)]
pub struct Payload(#[serde(with = "serde_wasm_bindgen::preserve")] pub JsValue);

impl Payload {
    /// Wraps a request or a reply.
    pub fn of(value: &impl Serialize) -> Result<Self> {
        Ok(Self(serde_wasm_bindgen::to_value(value)?))
    }

    /// Unwraps a request or a reply.
    pub fn open<T: DeserializeOwned>(self) -> Result<T> {
        Ok(serde_wasm_bindgen::from_value(self.0)?)
    }
}

/// A file that the visitor gave. It crosses to a worker without being read.
#[derive(Clone, Serialize, Deserialize)]
pub struct GivenFile(#[serde(with = "serde_wasm_bindgen::preserve")] pub web_sys::File);

/// A moment's picture.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Still {
    /// Its address, or nothing until it has loaded.
    pub url: String,
    /// The moment was reached by writing to RAM.
    pub altered: bool,
}

/// Names with their values, in words.
pub type Rows = Vec<(String, String)>;

/// A message from a worker.
#[derive(Serialize, Deserialize)]
pub enum Event {
    /// Its module is downloading.
    Loading {
        /// Bytes so far.
        done: f64,
        /// Bytes in all.
        total: f64,
    },
    /// It takes requests.
    Ready,
    /// It cannot go on.
    Crashed(String),
    /// News of one request.
    Answer(u32, Answer),
}

/// News of one request. `Done` or `Failed` comes last.
#[derive(Serialize, Deserialize)]
pub enum Answer {
    /// It is under way.
    Progress(Progress),
    /// A first version of the reply.
    Preview(Payload),
    /// The reply.
    Done(Payload),
    /// Why there is none.
    Failed(Failure),
}

/// How far some work has come.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Progress {
    /// Downloading.
    Bytes {
        /// So far.
        done: f64,
        /// In all.
        total: f64,
    },
    /// Emulating.
    Frames {
        /// So far.
        done: f64,
        /// In all.
        total: f64,
    },
}

/// Moments laid out in a square: a map, a tree or a graph.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Chart {
    /// A line of `GAME/CORPUS` for each corpus that points refer to. There may be thousands.
    corpora: String,
    /// On a map, a line with the title of each one's game.
    titles: String,
    /// A thumbnail takes a large download, which brings the others of its corpus too.
    pub is_bundled: bool,
    /// As bytes, since a hundred thousand objects would hold up the page's thread.
    #[serde(with = "serde_bytes")]
    points: Vec<u8>,
}

/// One moment of a [`Chart`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Point {
    /// From 0 at the left to 1 at the right.
    pub x: f32,
    /// From 0 at the top to 1 at the bottom.
    pub y: f32,
    /// An index into the chart's corpora.
    pub corpus: u32,
    /// The moment's number.
    pub number: u32,
    /// The point that a line joins it to; its own index for none.
    pub joined: u32,
}

impl Chart {
    /// A chart of these points.
    pub fn new(corpora: &[CorpusId], points: impl Iterator<Item = Point>) -> Self {
        let words = points.flat_map(
            |Point {
                 x,
                 y,
                 corpus,
                 number,
                 joined,
             }| { [x.to_bits(), y.to_bits(), corpus, number, joined] },
        );
        Self {
            corpora: corpora.iter().map(|id| format!("{id}\n")).collect(),
            points: words.flat_map(u32::to_le_bytes).collect(),
            ..Self::default()
        }
    }

    /// The same with the title of each corpus's game.
    pub fn titled<'a>(self, titles: impl Iterator<Item = &'a str>) -> Self {
        let titles = titles
            .map(|title| title.replace('\n', " ") + "\n")
            .collect();
        Self { titles, ..self }
    }

    /// Those titles.
    pub fn titles(&self) -> impl Iterator<Item = &str> {
        self.titles.lines()
    }

    /// The corpora that its points refer to.
    pub fn corpora(&self) -> impl Iterator<Item = CorpusId> {
        self.corpora.lines().filter_map(|line| line.parse().ok())
    }

    /// Its points.
    pub fn points(&self) -> Vec<Point> {
        let (words, _) = self.points.as_chunks::<4>();
        let points = words.as_chunks::<5>().0.iter().map(|words| {
            let [x, y, corpus, number, joined] = words.map(u32::from_le_bytes);
            Point {
                x: f32::from_bits(x),
                y: f32::from_bits(y),
                corpus,
                number,
                joined,
            }
        });
        points.collect()
    }

    /// The moment that a point stands for.
    pub fn id(&self, point: Point) -> Option<MomentId> {
        let line = self.corpora.lines().nth(point.corpus as usize)?;
        let corpus: CorpusId = line.parse().ok()?;
        Some(corpus.moment(MomentNumber(point.number)))
    }
}
