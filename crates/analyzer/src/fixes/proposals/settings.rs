//! Turns a protection back on.

use semantic::project::Project;
use syntax::file::Place;
use syntax::ir::{Node, Span};
use syntax::text::pattern::{Pattern, patterns, span_of};
use taint::Flow;

use crate::fixes::layout::Statement;
use crate::fixes::{Edit, Fix, called_name};

// In each, the group is the value to change.
patterns! {
    CERTIFICATES = r#"(?x)
        \b(?: verify | verify_ssl | verify_certs | ssl | check_hostname | rejectUnauthorized )["']? \s*[:=]\s* ([Ff]alse)\b
        | \bInsecureSkipVerify \s*[:=]\s* (true)\b | accept_invalid_\w+\((true)\) | \b(?:ssl_)?verify_(?:peer|host|hostname)\((false)\)
        | NODE_TLS_REJECT_UNAUTHORIZED \W* = \s*["']?(0)\b | \b(CERT_NONE|_create_unverified_context)\b | SslVerifyMode::(NONE)"#;
    COOKIES = r#"(?i)(?:secure|http_?only)(?:cookie)?["']?\]?\s*[:=(]\s*(false)\b"#;
    DEBUG = r#"(?i)debug["']?\]?\s*=\s*(true)\b"#;
    HASH = r#"(?:\bhashlib\.|createHash\(["']|getInstance\("|DigestUtils\.)((?i:md5|sha-?1))(?:Hex)?\b"#;
    PASSWORD = r"(?i)passw|pwd";
}

const OPPOSITES: [(&str, &str); 13] = [
    ("true", "false"),
    ("false", "true"),
    ("True", "False"),
    ("False", "True"),
    ("0", "1"),
    ("CERT_NONE", "CERT_REQUIRED"),
    ("NONE", "PEER"),
    ("_create_unverified_context", "create_default_context"),
    ("md5", "sha256"),
    ("sha1", "sha256"),
    ("MD5", "SHA-256"),
    ("SHA1", "SHA-256"),
    ("SHA-1", "SHA-256"),
];

pub fn check_certificates(_: &Project<'_>, flows: &[&Flow<'_>]) -> Option<Fix> {
    let assumes =
        "the server's certificate names it, and is signed by an authority that the system trusts";
    switched(flows, &CERTIFICATES, assumes).or_else(|| {
        let Place { file, span } = flows.first()?.sink;
        // Without a verifier of its own, a Java client has the default one.
        let is_setter = |it: &&Node| {
            it.as_call()
                .and_then(called_name)
                .is_some_and(|it| it.starts_with("set") && it.ends_with("HostnameVerifier"))
        };
        let call = file.module.ancestors(span).into_iter().find(is_setter)?;
        let statement = Statement::around(file, call.span)
            .filter(|it| it.node.span.start == call.span.start)?;
        let is_alone = call.as_call()?.method()?.0.as_call().is_none();
        Some(Fix::to(file, vec![statement.removed(call).filter(|_| is_alone)?]).assuming(assumes))
    })
}

pub fn secure_cookie(_: &Project<'_>, flows: &[&Flow<'_>]) -> Option<Fix> {
    switched(
        flows,
        &COOKIES,
        "the site is served over HTTPS, and its scripts do not read the cookie",
    )
}

pub fn stop_debugging(_: &Project<'_>, flows: &[&Flow<'_>]) -> Option<Fix> {
    switched(flows, &DEBUG, "this code also runs in production")
}

/// A password needs a slow hash with a salt, which changes how it is stored and compared.
pub fn stronger_hash(_: &Project<'_>, flows: &[&Flow<'_>]) -> Option<Fix> {
    let sink = flows.first()?.sink;
    let function = &sink.file.module.functions[sink.file.module.function_at(sink.span)];
    let is_springs = sink.file.source.code(sink.span).contains("DigestAs");
    if is_springs || PASSWORD.is_match(sink.file.source.code(function.span)) {
        return None;
    }
    switched(flows, &HASH, "no stored value or other program needs the old hash, or its length")
}

/// The values on the sink's lines, or else the file's only one for certificates, since a client's options often lie apart.
fn switched(flows: &[&Flow<'_>], setting: &Pattern, assumes: &str) -> Option<Fix> {
    let sink = flows.first()?.sink;
    let source = &sink.file.source;
    let values = setting.captures_iter(source.bare_text().as_bytes());
    let all: Vec<_> =
        values.filter_map(|it| it.iter().skip(1).flatten().next().map(span_of)).collect();
    let lines = Span::new(source.line_start(sink.span.start), source.line_end(sink.span.end));
    let mut chosen: Vec<_> = all.iter().copied().filter(|it| lines.contains(*it)).collect();
    if chosen.is_empty() {
        chosen = Some(all).filter(|it| it.len() == 1 && flows[0].kind == "tls")?;
    }
    let edit = |span: Span| {
        Some(Edit::replace(span, OPPOSITES.iter().find(|it| it.0 == source.code(span))?.1))
    };
    Some(Fix::to(sink.file, chosen.into_iter().map(edit).collect::<Option<_>>()?).assuming(assumes))
}
