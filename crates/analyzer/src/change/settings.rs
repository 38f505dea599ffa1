//! What the project's configuration tells the analyzer.

use globset::GlobSet;
use taint::models::CustomModels;

use crate::rules::house::HouseRule;

#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub exclude: GlobSet,
    /// A file counts as generated or vendored only if it did on the old side.
    pub strict: bool,
    /// Each pattern and its files. A layer may import only those after it.
    pub layers: Vec<(String, GlobSet)>,
    pub forbidden: Vec<ForbiddenImport>,
    pub models: CustomModels,
    pub house_rules: Vec<HouseRule>,
    /// For a quick look: faults that start in an unchanged file are not sought.
    pub skips_callers: bool,
    /// The ids of the findings whose proposals count as fixes.
    pub accepted: Vec<String>,
}

#[derive(Clone, Debug, Default)]
pub struct ForbiddenImport {
    pub from: GlobSet,
    pub to: GlobSet,
    /// Packages outside the repository, with all that lies below them.
    pub libraries: Vec<String>,
    /// Files that neither `from` nor `to` covers.
    pub except: GlobSet,
    pub reason: Option<String>,
}
