use cycle::change::Tree;

use crate::languages::Package;

pub fn around(_tree: &dyn Tree, _path: &str) -> Option<Package> {
    None
}
