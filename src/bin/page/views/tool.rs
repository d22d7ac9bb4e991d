//! The place of a tool, which is downloaded when it is first shown.

use leptos::{html::Div, prelude::*};
use moments_app::{
    messages::Chart,
    tool::{Plot, Shape, Subject},
    ui::fetched::fetched,
};
use moments_tree::MomentId;

use crate::{
    app::App,
    player::OpenMoment,
    tools::{Loaded, Mounted, SEARCH_PANELS, Tool},
};

#[component]
pub fn ToolView(tool: Tool) -> impl IntoView {
    with_subject(tool, Signal::stored(None))
}

/// One of the search's panels. It follows the signals that `subject` reads.
pub fn search_panel(subject: impl Fn() -> Subject + Send + Sync + 'static) -> AnyView {
    with_subject(SEARCH_PANELS, Signal::derive(move || Some(subject())))
}

/// A chart that can be zoomed, walked through and clicked.
pub fn chart_panel(chart: Chart, shape: Shape, marked: &[MomentId], label: &str) -> AnyView {
    let plot = Plot {
        chart,
        shape,
        marked: marked.into(),
        label: label.into(),
    };
    search_panel(move || Subject::Plot(plot.clone()))
}

pub fn with_subject(tool: Tool, subject: Signal<Option<Subject>>) -> AnyView {
    fetched(
        move |meter| tool.load(meter),
        move |tool| mount(tool, subject),
    )
}

fn mount(tool: Loaded, subject: Signal<Option<Subject>>) -> AnyView {
    let (app, moment) = (expect_context::<App>(), use_context::<OpenMoment>());
    let element = NodeRef::<Div>::new();
    let mounted = StoredValue::new(None);
    let with_tool = std::rc::Rc::new(move |tell: &dyn Fn(&Mounted)| {
        let Some(element) = element.get() else {
            return;
        };
        if mounted.read_value().is_none() {
            match Mounted::new(&tool, &element, app, moment) {
                Ok(tool) => mounted.set_value(Some(tool)),
                Err(failure) => app.warn(failure.text),
            }
        }
        mounted.read_value().iter().for_each(tell);
    });
    // The console changes with each frame, and the subject is not to be told again each time.
    let with_same = with_tool.clone();
    Effect::new(move || with_tool(&|tool| moment.into_iter().for_each(|of| tool.follow(of))));
    Effect::new(move || with_same(&|tool| subject.get().into_iter().for_each(|of| tool.show(of))));
    view! { <div class="tool" node_ref=element /> }.into_any()
}
