//! What a language's front end tells about a published package.

/// Something that others install and import.
pub struct Package {
    pub name: String,
    pub manifest: String,
    pub version: Option<String>,
    /// What users write to import each public module, and its file.
    pub modules: Vec<(String, String)>,
}
