//! Tells a route from a lookup in a map or a client's request, which are written alike.

use cycle::files::extension;
use syntax::text::pattern::patterns;
use syntax::text::words::words;

use super::route::Route;

patterns! {
    /// Interfaces that declare requests with the annotations of a server.
    CLIENT_FILE = r"@(FeignClient|RegisterRestClient|HttpExchange|Client)\b|import retrofit2?\.";
    SERVER_FILE = r#"(?x) ["'](express|fastify|hono|koa|@koa/router|koa-router|restify|polka|elysia|@hapi/hapi)["'/]
        | \b(gin|echo|chi|fiber|mux|httprouter|iris)\.[A-Z] | gin-gonic | labstack/echo | go-chi | gofiber | ServeMux | http\.Handle | \bRouter(::|\(|\ )
        | io\.javalin | import\ (static\ )?spark\. | actix_web | axum | aiohttp.*\bweb\b | add_url_rule | urlpatterns"#;
    ROUTER_NAME = r"(?i)(app|router?|routes|server|mux|fastify)$";
    /// The frameworks in which a path need not start with a slash.
    RELATIVE_PATHS = r"urlpatterns|\bgin\.[A-Z]";
}

/// `verb` is the call or the decorator that declares `path`.
pub fn is_served(route: &Route<'_>, verb: &str, path: Option<&str>) -> bool {
    let (file, text) = (route.place.file, route.place.file.source.bare_text());
    let is_rooted = path.is_none_or(|it| it.starts_with('/'));
    if route.body == Some(route.place.span) {
        // `@CachePut("a")` fills a cache, and Python's `@patch("a.b")` is a mock.
        let is_bare_verb = words(verb).iter().filter(|it| *it != "mapping").count() == 1;
        let is_path =
            is_rooted || path == Some("") || (is_bare_verb && extension(&file.path) != "py");
        return is_path && !CLIENT_FILE.is_match(text);
    }
    let may_be_relative = || {
        let call = file.source.before_on_line(route.place.span.start);
        let is_own_call = matches!(verb, "path" | "re_path" | "url")
            || call.contains(&format!(".{}(", verb.to_uppercase()));
        is_own_call && RELATIVE_PATHS.is_match(text)
    };
    (is_rooted || may_be_relative())
        && (ROUTER_NAME.is_match(route.router.as_str()) || SERVER_FILE.is_match(text))
}
