//! What is remembered of each address, so that Back finds it as it was.

use std::{any::Any, cell::RefCell, rc::Rc};

use leptos::prelude::*;

const MAX_REMEMBERED: usize = 500;

thread_local! {
    /// By address and name, the least recently used first.
    static REMEMBERED: RefCell<Vec<(String, Rc<dyn Any>)>> = const { RefCell::new(Vec::new()) };
}

/// A signal that starts with what the one of this name last held at the present address.
pub fn remembered<T: Send + Sync + 'static>(name: &str, at_first: T) -> RwSignal<T> {
    let signal = recall(name, ArcRwSignal::new(at_first));
    ArcRwSignal::clone(&signal).into()
}

/// The same for any value.
pub fn recall<T: 'static>(name: &str, at_first: T) -> Rc<T> {
    let at_first = Rc::new(at_first);
    (recall_any(name, at_first.clone()).downcast()).unwrap_or(at_first)
}

fn recall_any(name: &str, at_first: Rc<dyn Any>) -> Rc<dyn Any> {
    let key = format!("{} {name}", location().hash().unwrap_or_default());
    REMEMBERED.with_borrow_mut(|all| {
        let place = all.iter().position(|(known, _)| *known == key);
        let value = place.map_or(at_first, |place| all.remove(place).1);
        if all.len() == MAX_REMEMBERED {
            all.remove(0);
        }
        all.push((key, value.clone()));
        value
    })
}
