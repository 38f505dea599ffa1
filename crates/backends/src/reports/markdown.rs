use std::path::Path;

use cycle::backend::Report;

pub(super) fn read(_text: &str, _reviewer: &str, _root: &Path) -> Result<Report, String> {
    Err("it is not JSON".to_owned())
}
