//! Markdown as HTML that runs nothing and loads nothing.

use pulldown_cmark::{Event, HeadingLevel, LinkType, Parser, Tag, TagEnd, html::push_html};

/// Deeper quotes and lists are flattened, as they would only burden the browser.
const MAX_DEPTH: usize = 32;

/// Whether a link may lead there: to the web, to mail, or to a page of the site.
pub fn is_safe_address(address: &str) -> bool {
    let address = address.to_ascii_lowercase();
    (["https://", "http://", "mailto:", "#"].iter()).any(|start| address.starts_with(start))
}

/// Raw HTML shows as text, a picture becomes a link to it, and the highest heading is of level `top`.
pub fn to_html(markdown: &str, top: usize) -> String {
    let level_of = |event| match event {
        Event::Start(Tag::Heading { level, .. }) => Some(level as usize),
        _ => None,
    };
    let highest = Parser::new(markdown)
        .filter_map(level_of)
        .min()
        .unwrap_or(1);
    let lowered =
        |level| HeadingLevel::try_from(level as usize - highest + top).unwrap_or(HeadingLevel::H6);
    // What ends each tag that is open, unless it was left out.
    let mut open: Vec<Option<TagEnd>> = Vec::new();
    let events = Parser::new(markdown).filter_map(|event| match event {
        Event::Html(text) | Event::InlineHtml(text) => Some(Event::Text(text)),
        Event::End(_) => open.pop().flatten().map(Event::End),
        Event::Start(tag) => {
            let tag = match tag {
                _ if open.len() >= MAX_DEPTH => None,
                Tag::HtmlBlock => Some(Tag::Paragraph),
                Tag::Heading {
                    level,
                    id,
                    classes,
                    attrs,
                } => Some(Tag::Heading {
                    level: lowered(level),
                    id,
                    classes,
                    attrs,
                }),
                Tag::Link {
                    link_type,
                    dest_url,
                    title,
                    id,
                }
                | Tag::Image {
                    link_type,
                    dest_url,
                    title,
                    id,
                } => {
                    let is_safe = link_type == LinkType::Email || is_safe_address(&dest_url);
                    is_safe.then_some(Tag::Link {
                        link_type,
                        dest_url,
                        title,
                        id,
                    })
                }
                tag => Some(tag),
            };
            open.push(tag.as_ref().map(Tag::to_end));
            tag.map(Event::Start)
        }
        event => Some(event),
    });
    let mut html = String::new();
    push_html(&mut html, events);
    html
}

/// The words of the first paragraph, without their markup.
pub fn summary(markdown: &str) -> String {
    let events = Parser::new(markdown).skip_while(|event| *event != Event::Start(Tag::Paragraph));
    let words = |event| match event {
        Event::Text(text) | Event::Code(text) | Event::InlineHtml(text) => Some(text.into_string()),
        Event::SoftBreak | Event::HardBreak => Some(" ".into()),
        _ => None,
    };
    (events.take_while(|event| *event != Event::End(TagEnd::Paragraph)))
        .filter_map(words)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_runs_or_loads() {
        for (markdown, html) in [
            (
                "<script>x()</script>",
                "<p>&lt;script&gt;x()&lt;/script&gt;</p>",
            ),
            (
                "a <img onerror=x> *b*",
                "<p>a &lt;img onerror=x&gt; <em>b</em></p>",
            ),
            (
                "[a](JavaScript:x) [b](data:text/html,x) <vbscript:x>",
                "<p>a b vbscript:x</p>",
            ),
            ("[a](java&#115;cript:x)", "<p>a</p>"),
            (
                "![a](https://example.org/a.png)",
                "<p><a href=\"https://example.org/a.png\">a</a></p>",
            ),
            ("[a](#bots)", "<p><a href=\"#bots\">a</a></p>"),
            ("### A\n#### B", "<h2>A</h2>\n<h3>B</h3>"),
        ] {
            assert_eq!(to_html(markdown, 2).trim_end(), html);
        }
    }

    #[test]
    fn deep_nesting_is_flattened() {
        let html = to_html(&format!("{} deep", ">".repeat(10_000)), 2);
        assert_eq!(html.matches("<blockquote>").count(), MAX_DEPTH);
        assert!(html.contains("deep"));
    }

    #[test]
    fn a_summary_is_the_first_paragraph() {
        assert_eq!(
            summary("# Title\n\nOne *two*\nthree.\n\nFour."),
            "One two three."
        );
    }
}
