//! What a publisher or a visitor has written.

use leptos::prelude::*;
use moments_exhibit::markdown::{is_safe_address, to_html};

/// Markdown, whose highest heading is of level `top`.
pub fn prose(markdown: &str, top: usize) -> AnyView {
    (!markdown.trim().is_empty())
        .then(|| view! { <div class="prose" inner_html=to_html(markdown, top) /> })
        .into_any()
}

/// A link if the text is an address on the web or for mail, and otherwise the text.
pub fn address_or_words(text: &str) -> AnyView {
    let text = text.trim().to_owned();
    let href = match text.contains(char::is_whitespace) {
        false if is_safe_address(&text) => text.clone(),
        false if text.contains('@') && !text.contains([':', '?']) => format!("mailto:{text}"),
        _ => return text.into_any(),
    };
    view! { <a href=href>{text}</a> }.into_any()
}
