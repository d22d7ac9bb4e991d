//! The list of tools, and the page's side of the seam that [`moments_app::tool`] describes.
//!
//! A tool that is listed in [`PANELS`] gets a tab beside the player. Any other is drawn where it is
//! needed, with a [`Subject`].

use js_sys::Function;
use leptos::prelude::*;
use moments_app::{
    failure::{Doing, Result},
    messages::{Payload, Progress},
    module,
    tool::{Console, Request, Steer, Subject, Update},
    ui::{browser, fetched::Meter},
};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::future_to_promise;
use web_sys::HtmlElement;

use crate::{
    app::App,
    player::{Mode, OpenMoment},
};

/// The tools that work on the open moment.
pub const PANELS: &[Tool] = &[Tool {
    module: "lab-panel",
    label: "Memory lab",
    icon: "chip",
}];

/// The parts of searching that the first page can do without.
pub const SEARCH_PANELS: Tool = Tool {
    module: "search-panels",
    label: "",
    icon: "",
};

/// The page about the site, atlases, exhibits, collections and clips.
pub const ARCHIVE_PANELS: Tool = Tool {
    module: "archive-panels",
    label: "",
    icon: "",
};

pub const BOT_EDITOR: Tool = Tool {
    module: "bot-editor",
    label: "",
    icon: "",
};

pub const BLEND_PANEL: Tool = Tool {
    module: "blend-panel",
    label: "",
    icon: "",
};

#[derive(Clone, Copy, PartialEq)]
pub struct Tool {
    /// The name of its binary.
    module: &'static str,
    pub label: &'static str,
    /// One of the pictures of assets/sprites.svg.
    pub icon: &'static str,
}

/// The tool beside the player. It stays chosen from one moment to the next.
#[derive(Clone, Copy, Default)]
pub struct OpenPanel(pub RwSignal<Option<Tool>>);

#[wasm_bindgen]
extern "C" {
    /// The exports of a tool's module.
    #[derive(Clone)]
    pub type Loaded;

    #[wasm_bindgen(method, catch)]
    fn mount(
        this: &Loaded,
        element: &HtmlElement,
        page: JsValue,
    ) -> std::result::Result<Function, JsValue>;
}

impl Tool {
    pub async fn load(self, meter: Meter) -> Result<Loaded> {
        module::load(self.module, move |progress| meter.show(progress)).await
    }
}

/// A tool that is drawing into an element, until this is dropped.
pub struct Mounted(Function);

impl Mounted {
    pub fn new(
        tool: &Loaded,
        element: &HtmlElement,
        app: App,
        moment: Option<OpenMoment>,
    ) -> Result<Self> {
        let page = Closure::<dyn Fn(JsValue, Function) -> JsValue>::new(move |request, report| {
            let request = Payload(request).open();
            request.map_or(JsValue::UNDEFINED, |request| {
                answer(request, report, app, moment)
            })
        });
        let update = tool.mount(element, page.into_js_value());
        update.map(Self).or_say("The tool did not start")
    }

    /// Tells the tool of a moment's console. It reads signals, so it belongs in an effect.
    pub fn follow(&self, moment: OpenMoment) {
        let facts = moment.facts.get().filter(|_| moment.is_ready());
        let is_moving = moment.transport.is_moving.get();
        self.send(&Update::Console(facts.map(|facts| {
            Console {
                title: facts.place.citation.title.clone(),
                frame: moment.transport.span.get().now,
                is_moving,
                has_bots: moment.transport.mode.get() == Mode::Bots,
                active: moment.output.active.get_value(),
                link: (!is_moving)
                    .then(|| moment.position.place.get()?.link)
                    .flatten(),
            }
        })));
    }

    pub fn show(&self, subject: Subject) {
        self.send(&Update::Subject(Box::new(subject)));
    }

    fn send(&self, update: &Update) {
        if let Ok(Payload(update)) = Payload::of(update) {
            // A tool that throws has panicked, and has said so itself.
            let _ = self.0.call1(&JsValue::NULL, &update);
        }
    }
}

impl Drop for Mounted {
    fn drop(&mut self) {
        self.send(&Update::Unmount);
    }
}

/// `moment` is the one that the tool was mounted beside, and may have been left since.
fn answer(request: Request, report: Function, app: App, moment: Option<OpenMoment>) -> JsValue {
    match request {
        Request::Replay(..) | Request::Search(..) => {
            return future_to_promise(relay(app, request, report)).into();
        }
        Request::Go(address) => address.parse().iter().for_each(|route| app.go(route)),
        Request::Adjust(address) => address.parse().iter().for_each(|route| app.adjust(route)),
        Request::Amend(address) => address.parse().iter().for_each(|route| app.amend(route)),
        Request::Steer(how) => (moment.filter(|of| !of.stage.is_disposed()))
            .into_iter()
            .for_each(|of| steer(of, how)),
        Request::StorageChanged => app.storage_changed(),
        Request::Tell(text) => app.tell(text),
        Request::Warn(text) => app.warn(text),
        Request::Dismiss => app.notice.set(None),
        Request::VariablesChanged(rows) => {
            app.storage_changed();
            moment.and_then(|moment| moment.output.variables.try_set(rows));
        }
    }
    JsValue::UNDEFINED
}

fn steer(OpenMoment { transport, .. }: OpenMoment, how: Steer) {
    match how {
        Steer::RunBots => transport.run_bots(),
        Steer::StepBots => transport.step_bots(),
        Steer::TakeControl => {
            browser::reveal(".screen canvas");
            transport.take_control();
        }
        Steer::Pause => transport.pause(),
        Steer::Seek(frame) => transport.seek(frame),
    }
}

async fn relay(
    app: App,
    request: Request,
    report: Function,
) -> std::result::Result<JsValue, JsValue> {
    let report = |progress: Progress| {
        if let Ok(Payload(progress)) = Payload::of(&progress) {
            let _ = report.call1(&JsValue::NULL, &progress);
        }
    };
    let reply = match request {
        Request::Replay(name, call) => app.replayer().relay(&name, call, &report).await,
        Request::Search(name, call) => app.searcher().relay(&name, call, &report).await,
        _ => Ok(Payload(JsValue::UNDEFINED)),
    };
    match reply {
        Ok(Payload(reply)) => Ok(reply),
        Err(failure) => {
            Err(Payload::of(&failure).map_or(JsValue::UNDEFINED, |Payload(failure)| failure))
        }
    }
}
