//! The parsed values that everything else is made of: hostnames, origins, routes, and the objects that hold them.

mod body;
mod claim;
mod extras;
mod fingerprint;
mod hostname;
mod key;
pub mod naming;
mod object;
mod origin;
mod policy;
mod pool;
mod ports;
pub mod ranges;
mod record;
pub mod server_url;
mod status;
pub mod value;

pub use body::{Body, Parts};
pub use claim::{Claim, Entry, TlsMode};
pub use extras::Extras;
pub use fingerprint::fingerprint;
pub use hostname::{Depth, Hostname};
pub use key::{Address, Path, RouteKey};
pub use object::{Companion, Object, Tunnel};
pub use origin::Origin;
pub use policy::Policy;
pub use pool::{Pool, PortList, Server, Servers};
pub use ports::Ports;
pub use record::Record;
pub use status::Status;
