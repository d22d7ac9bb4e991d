//! Links, moment ids, filters, bots and levels. What parses must print as text that parses to the same.

#![no_main]

use moments_bot::{CaseBase, Program, Source};
use moments_console::Platform;
use moments_level::{Legend, Level};
use moments_site::route::Route;
use moments_tree::{Filter, MomentId, Variable};

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(id) = text.parse::<MomentId>() {
        assert_eq!(id.to_string().parse(), Ok(id));
    }
    if let Ok(route) = text.parse::<Route>() {
        assert_eq!(route.to_string().parse().as_ref(), Ok(&route));
        if let Route::Moment(link) = route {
            link.inputs().ok();
        }
    }
    if let Some(bot) = Source::read(text)
        .ok()
        .and_then(|source| source.bot.within_limits().ok())
    {
        assert_eq!(Source::read(&bot.to_string()).unwrap().bot, bot);
        Program::new(&bot, Platform::Snes, &[]).ok();
        let mut cases = CaseBase::default();
        cases.add(&bot);
        assert_eq!(cases.nearest(&bot, 1).len(), 1);
    }
    if let Ok(level) = Level::read(text.as_bytes()) {
        assert_eq!(Level::read(level.to_string().as_bytes()), Ok(level));
    }
    if let Ok(legend) = Legend::read(text.as_bytes()) {
        legend.levels(text.as_bytes()).ok();
    }
    if let Ok(filter) = text.parse::<Filter>() {
        assert!(filter.to_string().parse::<Filter>().is_ok());
        let variables = [Variable::new("a", 0), Variable::new("b", 1)];
        if let Ok(condition) = filter.bind(Platform::Snes, &variables) {
            condition.matches_ram(&[1, 2]);
        }
    }
});
