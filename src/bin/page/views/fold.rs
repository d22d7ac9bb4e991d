//! A disclosure that Back finds as it was left.

use leptos::prelude::*;
use moments_app::ui::parts::any_fold;
use moments_app::ui::remembered::remembered;

/// `name` tells it from the others at the same address.
pub fn lasting_fold(
    name: &str,
    summary: String,
    content: Box<dyn Fn() -> AnyView + Send>,
) -> AnyView {
    any_fold(summary.into_any(), remembered(name, false), content)
}
