//! What the tests of takeover, crashes and outages share.

mod inherited;
mod listing;
mod site;
mod state;
mod sweep;

pub use inherited::{INHERITED, INHERITED_GIT, OWN, WIKI};
pub use site::{BLOG, GAME, GIT, MAIL, Route, SHOP_ROUTE, Site, find_no_secret};
pub use sweep::{Disturbance, FRESH_LIFE, INHERITED_LIFE, Undisturbed, sweep};
