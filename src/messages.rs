//! What the page and its workers say to each other, through serde-wasm-bindgen.
//!
//! Once a worker is [`Event::Ready`], the page sends it the catalog's bytes, so that all three see
//! one edition of the site. Each later message is a number and a request, and the events that
//! answer it carry that number.

pub mod lab;
pub mod replay;
pub mod search;

use std::cell::Cell;

use js_sys::{Array, ArrayBuffer};
use moments_tree::MomentId;
use serde::{Deserialize, Serialize};
use wasm_bindgen::JsValue;

use crate::failure::Result;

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
    pub fn open<T: serde::de::DeserializeOwned>(self) -> Result<T> {
        Ok(serde_wasm_bindgen::from_value(self.0)?)
    }
}

/// A file that the visitor gave. It crosses to a worker without being read.
#[derive(Clone, Serialize, Deserialize)]
pub struct GivenFile(#[serde(with = "serde_wasm_bindgen::preserve")] pub web_sys::File);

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
    /// A sentence for the visitor.
    Failed(String),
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
    pub fn new(corpora: Vec<(String, String)>, points: impl Iterator<Item = Point>) -> Self {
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
            corpora: (corpora.iter())
                .map(|(game, corpus)| format!("{game}/{corpus}\n"))
                .collect(),
            points: words.flat_map(u32::to_le_bytes).collect(),
        }
    }

    /// The names of each corpus's game and of the corpus.
    pub fn corpora(&self) -> impl Iterator<Item = (&str, &str)> {
        (self.corpora.split('\n')).filter_map(|line| line.split_once('/'))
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
        let (game, corpus) = self.corpora().nth(point.corpus as usize)?;
        Some(MomentId {
            game: game.into(),
            corpus: corpus.into(),
            number: moments_tree::MomentNumber(point.number),
        })
    }
}
