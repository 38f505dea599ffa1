//! The linters and type checkers that a check can name, and the signs that a project uses them.

#[derive(Debug)]
pub(crate) struct Tool {
    pub name: &'static str,
    pub command: &'static str,
    pub reads: &'static [&'static str],
    /// The start of a file's name, and a text that the file holds.
    pub signs: &'static [(&'static str, &'static str)],
    /// It does not descend into a folder that has such a file of its own.
    pub stops_at_projects: bool,
    /// What it reports would stop a build, so `init` has it block.
    pub checks_types: bool,
    /// Texts by which its output shows that a file kept it from checking the others.
    pub gives_up: &'static [&'static str],
}

impl Tool {
    /// Whether the file says what the tool is to report. A compiler needs its manifest as it is.
    pub fn is_configured_by(&self, name: &str) -> bool {
        !matches!(name, "Cargo.toml" | "go.mod")
            && self.signs.iter().any(|it| name.starts_with(it.0))
    }
}

const LINTER: Tool = Tool {
    name: "",
    command: "",
    reads: &[],
    signs: &[],
    stops_at_projects: false,
    checks_types: false,
    gives_up: &[],
};
const TYPE_CHECKER: Tool = Tool { checks_types: true, ..LINTER };

const PYTHON: &[&str] = &["*.{py,pyi}"];
const SCRIPTS: &[&str] = &["*.{js,jsx,mjs,cjs,ts,tsx,mts,cts}"];
const WORKFLOWS: &[&str] = &[".github/workflows/*.{yml,yaml}"];

/// The root of a project with references holds no files, and its saved state may be another tree's.
const TSC: &str = "if grep -q '\"references\"' tsconfig.json; then tsc --build --force --noEmit --pretty false; \
    else tsc --noEmit --pretty false; fi";

pub(crate) static ALL: [Tool; 16] = [
    Tool {
        name: "ruff",
        command: "ruff check --no-fix --output-format sarif",
        reads: PYTHON,
        signs: &[("ruff.toml", ""), (".ruff.toml", ""), ("pyproject.toml", "[tool.ruff")],
        ..LINTER
    },
    Tool {
        name: "mypy",
        command: "mypy --no-pretty --no-color-output --hide-error-end .",
        reads: PYTHON,
        signs: &[
            ("mypy.ini", ""),
            (".mypy.ini", ""),
            ("pyproject.toml", "[tool.mypy"),
            ("setup.cfg", "[mypy"),
        ],
        gives_up: &["errors prevented further checking"],
        ..TYPE_CHECKER
    },
    Tool {
        name: "pyright",
        command: "pyright",
        reads: PYTHON,
        signs: &[("pyrightconfig.json", ""), ("pyproject.toml", "[tool.pyright")],
        ..TYPE_CHECKER
    },
    Tool {
        name: "tsc",
        command: TSC,
        reads: &["*.{ts,tsx,mts,cts}"],
        signs: &[("tsconfig.json", "")],
        // Its commonest errors of syntax.
        gives_up: &[
            "TS1002:", "TS1003:", "TS1005:", "TS1109:", "TS1110:", "TS1127:", "TS1128:", "TS1160:",
            "TS1434:",
        ],
        stops_at_projects: true,
        ..TYPE_CHECKER
    },
    Tool {
        name: "eslint",
        command: "eslint --format json .",
        reads: SCRIPTS,
        signs: &[("eslint.config.", ""), (".eslintrc", ""), ("package.json", "\"eslintConfig\"")],
        ..LINTER
    },
    Tool {
        name: "biome",
        command: "biome lint --reporter github --max-diagnostics none",
        reads: SCRIPTS,
        signs: &[("biome.json", "")],
        ..LINTER
    },
    Tool {
        name: "clippy",
        command: "cargo clippy --workspace --all-targets --keep-going --message-format json",
        reads: &["*.rs"],
        signs: &[("Cargo.toml", "")],
        ..LINTER
    },
    Tool {
        name: "go-vet",
        command: "go vet ./...",
        reads: &["*.go"],
        signs: &[("go.mod", "")],
        stops_at_projects: true,
        ..TYPE_CHECKER
    },
    Tool {
        name: "golangci-lint",
        command: "golangci-lint run --color never --max-issues-per-linter 0 --max-same-issues 0",
        reads: &["*.go"],
        signs: &[(".golangci.", "")],
        ..LINTER
    },
    Tool {
        name: "shellcheck",
        command: "shellcheck --format gcc {files}",
        reads: &["*.{sh,bash}"],
        signs: &[(".shellcheckrc", "")],
        ..LINTER
    },
    Tool {
        name: "actionlint",
        command: "actionlint -oneline -no-color {files}",
        reads: WORKFLOWS,
        signs: &[("actionlint.y", "")],
        ..LINTER
    },
    Tool {
        name: "zizmor",
        command: "zizmor --offline --format sarif {files}",
        reads: WORKFLOWS,
        signs: &[("zizmor.y", "")],
        ..LINTER
    },
    Tool {
        name: "hadolint",
        command: "hadolint --format sarif {files}",
        reads: &["**/Dockerfile", "**/Dockerfile.*", "*.Dockerfile"],
        signs: &[(".hadolint.y", "")],
        ..LINTER
    },
    Tool {
        name: "osv-scanner",
        command: "osv-scanner scan source --recursive --format sarif .",
        reads: &["*.lock", "**/{package-lock.json,pnpm-lock.yaml,go.mod,pom.xml,requirements.txt}"],
        signs: &[("osv-scanner.toml", "")],
        ..LINTER
    },
    Tool {
        name: "ast-grep",
        command: "ast-grep scan --format github",
        reads: &["*.{py,js,jsx,ts,tsx,go,java,rs}"],
        signs: &[("sgconfig.y", "")],
        ..LINTER
    },
    Tool {
        name: "semgrep",
        command: "semgrep scan --config .semgrep.yml --metrics off --disable-version-check --sarif {files}",
        reads: &["*.{py,js,jsx,ts,tsx,go,java,rs}"],
        signs: &[(".semgrep.yml", "")],
        ..LINTER
    },
];
