//! Sends a redirect's target through a function that lets only the program's own site pass.

mod django;

use semantic::project::Project;
use syntax::Language;
use syntax::file::File;
use syntax::ir::*;
use syntax::text::paths::stem;
use syntax::text::pattern::patterns;
use syntax::text::words::last_word;
use taint::{Flow, StepKind};

use super::imports::{Wanted, uses_library};
use super::layout::{helper, is_typescript, quoted_like};
use super::{Edit, Fix, Origins};

/// A browser skips blanks before an address, and reads any two slashes as the start of a host.
const PYTHON: &str = r#"def same_site(target, host):
	url = urlsplit(re.sub(r"^[\x00- ]*([/\\]\s*){2,}", "//", target.strip()))
	if url.netloc == host or not (url.scheme or url.netloc):
		return target
	return "/""#;
/// `http:other.example` is relative on a site of that scheme only, so both are tried.
const JAVASCRIPT: &str = r#"function sameSite(target, host) {
	try {
		const plain = new URL(target, `http://${host}`);
		const secure = new URL(target, `https://${host}`);
		if (plain.hostname === host && secure.hostname === host) return target;
	} catch {
		// It is no address at all.
	}
	return "/";
}"#;
/// `http.Redirect` resolves each `..` before the query, even one in a fragment.
const GO: &str = r#"func sameSite(target, host string) string {
	parsed, err := url.Parse(strings.TrimSpace(target))
	path := strings.Split(target, "?")[0]
	if err != nil || strings.ContainsAny(path, "\\\t") || strings.HasPrefix(parsed.Path, "//") {
		return "/"
	}
	if parsed.Host == host || parsed.Host == "" && parsed.Scheme == "" {
		return target
	}
	return "/"
}"#;

const STAYS: &str = "the redirect is never meant to lead to another site";

patterns! {
    /// The last words of the names of what is often meant to lie on another site.
    OUTWARD = r"^(callback|href|link|uri|url|website)$";
    INWARD = r"(?i)next|return|back|continue";
    SETTING = r"^[A-Z_]{4,}$|^(config|settings|env|environ)$";
    OWN_ADDRESS = r"^(url_for|reverse)$";
    GO_REQUEST = r"(\w+ (?:\*http\.Request|\*gin\.Context|echo\.Context))\b";
}

pub fn same_site(project: &Project<'_>, flows: &[&Flow<'_>]) -> Option<Fix> {
    let (flow, origins) = (flows.first()?, Origins { project, flows });
    let (file, call) = (flow.sink.file, flow.sink.call()?);
    let is_whole = |it: &&Flow<'_>| {
        it.site == flow.sink && !it.steps.iter().any(|it| matches!(it.kind, StepKind::Embedded(_)))
    };
    let mut given = call.arguments.iter().map(|it| &it.value);
    let target = match (file.language, &*flow.callee) {
        (Language::Go, "net/http.Redirect") => given.nth(2),
        (Language::Go, callee) if callee.ends_with(".Redirect") && call.arguments.len() == 2 => {
            given.nth(1)
        }
        (Language::JavaScript, "web.Response.redirect") => given.next_back(),
        (Language::JavaScript, callee)
            if callee.ends_with("redirect") && call.arguments.len() == 1 =>
        {
            let is_address = |it: &&Call| it.callee.as_name().is_some_and(|it| it == "URL");
            given.next().and_then(|it| {
                it.as_call()
                    .filter(is_address)
                    .map_or(Some(it), |it| it.positional(1).and(it.positional(0)))
            })
        }
        (Language::Python, callee) if callee.to_lowercase().contains("redirect") => {
            call.keyword("url").or(call.keyword("location")).or(call.positional(0))
        }
        _ => None,
    };
    let target = target.filter(|_| flows.iter().all(is_whole))?;
    let origin = origins.of(file, target);
    let is_local = origin.texts.iter().all(|it| !it.contains("//") && !it.contains(':'))
        && origin.unknown_calls.iter().all(|it| OWN_ADDRESS.is_match(it.as_str()))
        && !origin
            .names
            .iter()
            .any(|it| SETTING.is_match(it.as_str()) && !matches!(&**it, "POST" | "META"));
    let is_outward = origin.names.iter().any(|it| OUTWARD.is_match(last_word(it)) && it != "URL")
        && !origin.names.iter().any(|it| INWARD.is_match(it.as_str()));
    let default = django::default_of(file, target);
    // The name of a route may hold a colon, and no test of a host lets that pass.
    let names_route = origin.texts.iter().any(|it| it.contains(':') && !it.contains('/'));
    if flow.callee.starts_with("django.")
        && (default.is_some() || !names_route)
        && let Some(edits) = django::same_site(flow.sink, target, default)
    {
        let stays = (is_local || default.is_some()) && !is_outward;
        return Some(Fix::to(file, edits).unless(stays, STAYS));
    }
    let (mut edits, name, host) = match file.language {
        _ if names_route => return None,
        Language::Python => in_python(file, target.span)?,
        Language::JavaScript => in_javascript(file, target.span, flow.callee.starts_with("web."))?,
        _ => in_go(project, file, target.span)?,
    };
    // A type that admits more than text would not compile.
    let (before, after) = if is_typescript(file) { ("String(", ")") } else { ("", "") };
    let none = if file.language == Language::Python { "None" } else { "\"site.invalid\"" };
    let own = host.clone().unwrap_or(quoted_like(file, none));
    edits.extend(Edit::wrap(target.span, format!("{name}({before}"), &format!("{after}, {own})")));
    let fix = Fix::to(file, edits)
        .unless(host.is_some(), "the target is always a path, never a full address");
    Some(fix.unless(is_local && !is_outward, STAYS))
}

/// The edits that define the function, its name, and the code of the site's host.
type Helper = (Vec<Edit>, String, Option<String>);

fn in_python(file: &File, at: Span) -> Option<Helper> {
    let mut edits = helper(file, "same_site", &quoted_like(file, PYTHON))?;
    edits.extend(Wanted::module("re").import(file, at)?);
    edits.extend(Wanted::member("urllib.parse", "urlsplit").import(file, at)?);
    let has_request = parameter(file, at, &["request"]).is_some();
    let host = if uses_library(file, "flask") && !has_request {
        edits.extend(Wanted::member("flask", "request").import(file, at)?);
        Some("request.host")
    } else {
        (has_request && uses_library(file, "django")).then_some("request.get_host()")
    };
    Some((edits, "same_site".to_owned(), host.map(str::to_owned)))
}

fn in_javascript(file: &File, at: Span, is_express: bool) -> Option<Helper> {
    // Next's own requests do not know their host's name.
    let request = parameter(file, at, &["req", "request"])
        .filter(|_| is_express && !file.path.contains("pages/api/"));
    let signature = if is_typescript(file) {
        "(target: string, host: string): string"
    } else {
        "(target, host)"
    };
    let code = quoted_like(file, JAVASCRIPT).replacen("(target, host)", signature, 1);
    Some((
        helper(file, "sameSite", &code)?,
        "sameSite".to_owned(),
        request.map(|it| format!("{it}.hostname")),
    ))
}

fn in_go(project: &Project<'_>, file: &File, at: Span) -> Option<Helper> {
    let module = &file.module;
    let heads =
        module.scopes(module.function_at(at)).map(|it| file.source.bare(module.functions[it].span));
    let request = heads.filter_map(|it| it.lines().next()).find_map(|head| {
        let (name, ty) = GO_REQUEST.captured(head).first()?.split_once(' ')?;
        Some(match ty {
            "*gin.Context" => format!("{name}.Request"),
            "echo.Context" => format!("{name}.Request()"),
            _ => name.to_owned(),
        })
    })?;
    // Another file of the package may be getting the same function.
    let folder = syntax::text::paths::parent(&file.path);
    let others = project.mentioning(&file.path, "Redirect");
    let is_alone = others
        .iter()
        .all(|it| it.path == file.path || syntax::text::paths::parent(&it.path) != folder);
    let phrase =
        if is_alone { "same site".to_owned() } else { format!("{} same site", stem(&file.path)) };
    let name = super::layout::spelled(file, &phrase);
    let mut edits = helper(file, &name, &GO.replacen("sameSite", &name, 1))?;
    for (package, name) in [("net/url", "url"), ("strings", "strings")] {
        edits.extend(super::imports::go::at_top_level(file, name, package)?);
    }
    Some((edits, name, Some(format!("{request}.Host"))))
}

fn parameter<'f>(file: &'f File, at: Span, names: &[&str]) -> Option<&'f Name> {
    let module = &file.module;
    let params = module.scopes(module.function_at(at)).flat_map(|it| &module.functions[it].params);
    params.map(|it| &it.name).find(|it| names.contains(&it.as_str()))
}
