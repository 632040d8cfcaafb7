//! The driver. A tunnel's pass is in `steps`; servers and visitors have a loop of their own, in `tend`.

mod connector;
mod context;
mod driver;
mod keys;
mod password;
mod pick;
mod pod;
mod push;
mod server;
mod serving;
mod standing;
mod steps;
mod tend;
mod visitor;
mod withdraw;

pub use context::Frp;
