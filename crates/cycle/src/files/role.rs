//! Whether a file is part of the product, shows it or tests it, as far as its path tells.

use super::{extension, file_name, is_among, is_source};

const TEST_FOLDERS: &str = "test tests __tests__ __mocks__ __snapshots__ __fixtures__ spec specs \
    testdata e2e cypress testutil testutils integration-test integration-tests integration_tests";
const SAMPLE_FOLDERS: &str = "benchmarks demos docs examples fixtures playground samples";
const TEST_ENDINGS: [&str; 8] =
    ["_test", "_tests", "_spec", ".test", ".spec", ".cy", ".e2e-spec", ".test-d"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Product,
    /// Code that only shows or exercises the product.
    Sample,
    /// Tests and the data that only they use.
    Test,
}

pub fn role(path: &str) -> Role {
    marks(path).map(|(role, _)| role).max().unwrap_or(Role::Product)
}

pub fn is_test(path: &str) -> bool {
    role(path) == Role::Test
}

/// The names in the path that set it apart from the product, outermost first.
pub fn marks(path: &str) -> impl Iterator<Item = (Role, &str)> {
    let is_listed = |list: &str, name: &str| list.split(' ').any(|it| it == name);
    let folders = layout(path).rsplit_once('/').map_or("", |it| it.0).split('/');
    let by_folder = folders.filter_map(move |name| match name {
        _ if is_listed(TEST_FOLDERS, name) => Some((Role::Test, name)),
        _ => is_listed(SAMPLE_FOLDERS, name).then_some((Role::Sample, name)),
    });
    by_folder.chain(is_named_as_test(path).then(|| (Role::Test, stem(path))))
}

/// The start of the path that says what the file is for. The folders after it name a package or
/// spell an address, in which `docs` or `spec` is a word like any other.
pub fn layout(path: &str) -> &str {
    let is_script = is_among("js jsx ts tsx svelte", extension(path));
    let root = match stem(path) {
        _ if !is_script => "src/main/",
        // Routers leave out the folders whose names start so.
        _ if path.contains("/_") => return path,
        "route" | "page" | "layout" => "app/",
        name if name.starts_with('+') => "routes/",
        _ => "pages/api/",
    };
    let mut starts = path.match_indices(root).map(|(at, _)| at);
    starts
        .find(|&at| at == 0 || path[..at].ends_with('/'))
        .map_or(path, |at| &path[..at + root.len()])
}

fn stem(path: &str) -> &str {
    let name = file_name(path);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

fn is_named_as_test(path: &str) -> bool {
    let stem = stem(path);
    let is_named = match extension(path) {
        "java" | "kt" | "scala" | "groovy" | "cs" | "php" | "swift" => {
            !path.contains("src/main/") && ["Test", "Tests"].iter().any(|end| stem.ends_with(end))
        }
        _ => {
            matches!(stem, "test" | "tests" | "conftest")
                || stem.starts_with("test_")
                || TEST_ENDINGS.iter().any(|end| stem.ends_with(end))
        }
    };
    is_named && is_source(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_all(expected: Role, paths: &str) {
        paths.split_whitespace().for_each(|path| assert_eq!(role(path), expected, "{path}"));
    }

    #[test]
    fn tests_are_known_by_folder_or_name() {
        let tests = "tests/data.json shop/test_orders.py shop/tests.py db/query_test.go \
            web/cart.spec.tsx src/test/java/Cart.java examples/shop/tests/cart.py";
        assert_all(Role::Test, tests);
        assert_all(
            Role::Product,
            "shop/contest.py latest/views.py src/main/java/AbTest.java test.md",
        );
    }

    #[test]
    fn a_package_or_an_address_may_have_any_name() {
        let product = "api/src/main/java/org/shop/spec/Size.java src/main/kotlin/docs/Page.kt \
            src/main/resources/test/grade.sql web/app/tests/[id]/route.ts app/docs/page.tsx \
            src/routes/specs/+server.js pages/api/samples/list.js";
        assert_all(Role::Product, product);
    }

    #[test]
    fn the_folders_above_a_package_or_an_address_still_tell() {
        assert_all(Role::Sample, "examples/shop/src/main/java/Cart.java docs/app/intro/page.tsx");
        let tests = "src/test/projects/a/src/main/java/A.java e2e/app/cart/page.ts \
            app/cart/__tests__/route.ts app/specs/helper.ts myapp/specs/route.ts src/main/test/a.ts";
        assert_all(Role::Test, tests);
    }
}
