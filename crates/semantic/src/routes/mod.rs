//! The table of an application's routes: each one's method, path and handler, and the layers that
//! a request passes on its way there.

mod addresses;
mod application;
mod context;
mod declared;
mod definitions;
mod demands;
mod endpoint;
mod evidence;
mod exported;
mod filters;
mod handler;
mod knowledge;
mod layer;
mod methods;
mod mounts;
mod prefixes;
mod registered;
mod registration;
mod route;
mod survey;

pub use addresses::Address;
pub use application::EVERY_PATH;
pub use definitions::{code_of, expand, may_guard};
pub use endpoint::Endpoint;
pub use handler::{callees, checks};
pub use knowledge::KNOWLEDGE;
pub use layer::{Layer, Role};
pub use route::{Cover, Form, Reach, Route, Routes};
pub use survey::Survey;
use syntax::file::File;

use self::context::Context;
use crate::project::Project;

impl<'p> Project<'p> {
    pub fn routes(&'p self, files: &[&'p File]) -> Routes<'p> {
        let mut all = Routes::default();
        for &file in files {
            let cx = Context { project: self, file };
            let routers = registered::collect(cx, &mut all);
            declared::collect(cx, &routers, &mut all);
            application::collect(cx, &mut all);
        }
        all.routes.sort_by_key(|route| (route.form == Form::Application, route.place.key()));
        all
    }
}
