//! The page's side of a worker: started on first need, and started anew after a crash.

use std::cell::{Cell, RefCell};

use futures::{
    StreamExt,
    channel::mpsc::{self, UnboundedSender},
};
use gloo::events::EventListener;
use js_sys::Uint8Array;
use moments_app::{
    failure::{Doing, Failure, Result, fail},
    messages::{Answer, Event, Payload, Progress, handed_over},
};
use serde::{Serialize, de::DeserializeOwned};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{MessageEvent, Worker};

use crate::browser;

pub struct Remote {
    name: &'static str,
    catalog: &'static [u8],
    connection: RefCell<Option<Connection>>,
    /// The requests that have no reply yet, by number.
    waiting: RefCell<Vec<(u32, UnboundedSender<Answer>)>>,
    last_number: Cell<u32>,
}

struct Connection {
    worker: Worker,
    /// What is held back until the worker is ready.
    backlog: Option<Vec<JsValue>>,
    _listeners: [EventListener; 2],
}

impl Remote {
    pub fn new(name: &'static str, catalog: &'static [u8]) -> Self {
        let (connection, waiting, last_number) = Default::default();
        Self {
            name,
            catalog,
            connection,
            waiting,
            last_number,
        }
    }

    /// The worker's script and its module.
    pub fn files(&self) -> Vec<String> {
        browser::meta(&format!("{}-worker", self.name))
            .split(' ')
            .map(String::from)
            .collect()
    }

    /// Asks, and waits for the reply.
    pub async fn ask<T: DeserializeOwned>(&'static self, request: impl Serialize) -> Result<T> {
        self.follow(request, &|_| {}).await
    }

    /// Asks, and passes on the progress and previews that come before the reply.
    pub async fn follow<T: DeserializeOwned>(
        &'static self,
        request: impl Serialize,
        news: &dyn Fn(Answer),
    ) -> Result<T> {
        let number = self.last_number.get().wrapping_add(1);
        self.last_number.set(number);
        self.exchange(number, Payload::of(&(number, request))?, news)
            .await?
            .open()
    }

    async fn exchange(
        &'static self,
        number: u32,
        message: Payload,
        news: &dyn Fn(Answer),
    ) -> Result<Payload> {
        self.send(message.0)?;
        let (sender, mut answers) = mpsc::unbounded();
        self.waiting.borrow_mut().push((number, sender));
        loop {
            match answers.next().await {
                Some(Answer::Done(reply)) => return Ok(reply),
                Some(Answer::Failed(cause)) => return Err(Failure(cause)),
                Some(answer) => news(answer),
                None => return fail(format!("The {} worker did not answer.", self.name)),
            }
        }
    }

    fn send(&'static self, message: JsValue) -> Result<()> {
        let (mut slot, moved) = (self.connection.borrow_mut(), handed_over());
        let connection = match &mut *slot {
            Some(connection) => connection,
            None => slot.insert(self.connect()?),
        };
        match &mut connection.backlog {
            Some(backlog) => backlog.push(message),
            None => connection
                .worker
                .post_message_with_transfer(&message, &moved)
                .or_say("The worker refused")?,
        }
        Ok(())
    }

    fn connect(&'static self) -> Result<Connection> {
        let worker = Worker::new(&self.files()[0]).or_say("A worker cannot start")?;
        let on_message = EventListener::new(&worker, "message", move |event| {
            let event = Payload(event.unchecked_ref::<MessageEvent>().data()).open();
            self.receive(event.unwrap_or_else(|failure| Event::Crashed(failure.0)));
        });
        let on_error = EventListener::new(&worker, "error", move |_| {
            self.crash("its script could not be loaded or run");
        });
        let backlog = Some(vec![Uint8Array::from(self.catalog).into()]);
        Ok(Connection {
            worker,
            backlog,
            _listeners: [on_message, on_error],
        })
    }

    fn receive(&'static self, event: Event) {
        match event {
            Event::Loading { done, total } => {
                for (_, caller) in self.waiting.borrow().iter() {
                    let _ =
                        caller.unbounded_send(Answer::Progress(Progress::Bytes { done, total }));
                }
            }
            Event::Ready => {
                let backlog = self
                    .connection
                    .borrow_mut()
                    .as_mut()
                    .and_then(|c| c.backlog.take());
                if let Err(failure) = backlog.into_iter().flatten().try_for_each(|m| self.send(m)) {
                    self.crash(&failure.0);
                }
            }
            Event::Crashed(cause) => self.crash(&cause),
            Event::Answer(number, answer) => {
                let mut waiting = self.waiting.borrow_mut();
                let is_last = matches!(answer, Answer::Done(_) | Answer::Failed(_));
                // A caller may have lost interest.
                if let Some(index) = waiting.iter().position(|(of, _)| *of == number)
                    && (waiting[index].1.unbounded_send(answer).is_err() || is_last)
                {
                    waiting.swap_remove(index);
                }
            }
        }
    }

    fn crash(&self, cause: &str) {
        if let Some(connection) = self.connection.take() {
            connection.worker.terminate();
        }
        let message = format!(
            "The {} worker has stopped ({cause}). If trying again does not help, reload the page.",
            self.name,
        );
        for (_, caller) in self.waiting.take() {
            let _ = caller.unbounded_send(Answer::Failed(message.clone()));
        }
    }
}
