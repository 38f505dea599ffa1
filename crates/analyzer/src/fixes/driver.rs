//! Works out which database library runs a query.

use semantic::imports::Resolved;
use semantic::project::Project;
use syntax::file::File;
use syntax::text::paths::{ancestors, join};
use syntax::text::pattern::patterns;
use syntax::text::words::has_word;
use taint::models::{Binding, Driver, Placeholder, Strings};

const MAX_IMPORT_LEVELS: usize = 3;
const MANIFESTS: [&str; 3] = ["package.json", "requirements.txt", "pyproject.toml"];
const BUILDS: [&str; 3] = ["pom.xml", "build.gradle", "build.gradle.kts"];

patterns! {
    LENIENT = r"(?i)mysql|mariadb|sqlite|h2database|jdbc:h2";
    POSTGRES = r"(?i)postgres";
    TYPING_DRIVER = r"asyncpg|pg8000|psycopg\b";
}

/// By the path of what is called; else by the nearest imports; else by the project's dependencies.
pub fn of(project: &Project<'_>, file: &File, callee: &str) -> Option<&'static Driver> {
    let method = callee.rsplit('.').next()?;
    let drivers = &taint::models::of(file.language).driver;
    let named_by = |uses: &dyn Fn(&str) -> bool| -> Vec<&'static Driver> {
        drivers.iter().filter(|driver| driver.modules.iter().any(|module| uses(module))).collect()
    };
    let has_method = |driver: &&Driver| driver.methods.iter().any(|it| it == method);

    let mut found = named_by(&|module| library_of(callee) == module);
    let is_certain = !found.is_empty();
    let mut level = vec![file];
    for _ in 0..MAX_IMPORT_LEVELS {
        if is_certain || found.iter().any(has_method) {
            break;
        }
        let imports: Vec<_> = level.iter().flat_map(|file| project.imports(file)).collect();
        found = named_by(&|module| {
            imports
                .iter()
                .any(|it| matches!(it, Resolved::Library(path) if library_of(path) == module))
        });
        let mut paths: Vec<_> =
            level.iter().flat_map(|file| project.imported_paths(file)).collect();
        paths.sort_unstable();
        paths.dedup();
        level = project.files(&paths);
    }
    if !is_certain && !found.iter().any(has_method) {
        let manifests =
            ancestors(&file.path).flat_map(|folder| MANIFESTS.map(|name| join(folder, name)));
        let text = manifests
            .filter(|it| project.tree.contains(it))
            .find_map(|it| project.tree.text(&it))?
            .to_lowercase();
        found = named_by(&|module| has_word(&text, &module.to_lowercase()));
    }
    found.retain(has_method);
    let first = *found.first().filter(|it| it.binding != Binding::Unknown)?;
    found
        .iter()
        .all(|it| (it.placeholder, it.binding) == (first.placeholder, first.binding))
        .then_some(first)
}

/// Whether a bound string fits only a column of text. A quoted one fits a date or a number too.
pub fn types_text(project: &Project<'_>, file: &File, strings: Strings) -> bool {
    if strings != Strings::TypedOnPostgres {
        return strings == Strings::Typed;
    }
    let text = with_manifests(project, file);
    // psycopg2 writes its values into the text, as quoted strings.
    let is_lenient =
        text.contains("psycopg2") || LENIENT.is_match(&text) && !POSTGRES.is_match(&text);
    !is_lenient || TYPING_DRIVER.is_match(&text)
}

/// Whether the database may read a parameter as of the column's type, and so refuse `4.5` for integers.
pub fn refuses_fractions(project: &Project<'_>, file: &File, driver: &Driver) -> bool {
    let is_lenient = |text: &str| LENIENT.is_match(text) && !POSTGRES.is_match(text);
    let modules = driver.modules.join(" ");
    driver.placeholder == Placeholder::Numbered
        || modules.contains("psycopg")
        || !is_lenient(&modules) && !is_lenient(&with_manifests(project, file))
}

fn with_manifests(project: &Project<'_>, file: &File) -> String {
    let folders = ancestors(&file.path);
    let manifests =
        folders.flat_map(|it| MANIFESTS.iter().chain(&BUILDS).map(move |name| join(it, name)));
    let texts =
        manifests.filter(|it| project.tree.contains(it)).filter_map(|it| project.tree.text(&it));
    texts.chain([file.source.text.clone()]).collect()
}

fn library_of(path: &str) -> &str {
    path.split(['.', '(', '/']).next().unwrap_or(path)
}
