//! Java programs. They use only the JDK, and call their handlers with no socket.

use crate::harness::Program;

/// Prints the response to the query that the environment gives.
const MAIN: &str = r#"import com.sun.net.httpserver.*;
import java.io.*;
import java.net.*;

class Main extends HttpExchange {
    public static void main(String[] arguments) throws Exception {
        Handler.handle(new Main());
        System.out.flush();
    }

    public URI getRequestURI() {
        return URI.create("/?" + URLEncoder.encode(System.getenv("VALUE"), java.nio.charset.StandardCharsets.UTF_8).replace("+", "%20"));
    }

    public OutputStream getResponseBody() { return System.out; }
    public Headers getResponseHeaders() { return new Headers(); }
    public Headers getRequestHeaders() { return null; }
    public InputStream getRequestBody() { return null; }
    public String getRequestMethod() { return "GET"; }
    public String getProtocol() { return null; }
    public HttpContext getHttpContext() { return null; }
    public HttpPrincipal getPrincipal() { return null; }
    public InetSocketAddress getRemoteAddress() { return null; }
    public InetSocketAddress getLocalAddress() { return null; }
    public Object getAttribute(String name) { return null; }
    public int getResponseCode() { return 200; }
    public void setAttribute(String name, Object value) {}
    public void setStreams(InputStream input, OutputStream output) {}
    public void sendResponseHeaders(int code, long length) {}
    public void close() {}
}
"#;

/// The JDK has no database. This one finds the names that equal any string or parameter of a query.
const SHOP: &str = r#"import java.lang.reflect.*;
import java.sql.*;
import java.util.*;
import java.util.regex.*;

class Shop implements InvocationHandler {
    private final Map<Object, Object> parameters = new HashMap<>();
    private String query;
    private Iterator<String> rows;

    static Connection open() {
        return new Shop().as(Connection.class);
    }

    private <T> T as(Class<T> type) {
        return type.cast(Proxy.newProxyInstance(Shop.class.getClassLoader(), new Class<?>[] {type}, this));
    }

    public Object invoke(Object proxy, Method method, Object[] given) {
        switch (method.getName()) {
            case "createStatement": return as(Statement.class);
            case "prepareStatement": query = (String) given[0]; return as(PreparedStatement.class);
            case "setString": return parameters.put(given[0], given[1]);
            case "executeQuery": rows = find(given == null ? query : (String) given[0]); return as(ResultSet.class);
            case "next": return rows.hasNext();
            case "getString": return rows.next();
            case "close": return null;
            default: throw new UnsupportedOperationException(method.getName());
        }
    }

    private Iterator<String> find(String text) {
        List<Object> wanted = new ArrayList<>();
        Matcher value = Pattern.compile("'([^']*)'|\\?").matcher(text);
        for (int position = 1; value.find(); ) {
            wanted.add(value.group(1) != null ? value.group(1) : Objects.requireNonNull(parameters.get(position++)));
        }
        return List.of("salt", "tea", "miner's lamp").stream().filter(wanted::contains).iterator();
    }
}
"#;

/// A handler with this body, in which `value` is the request's query.
fn program(imports: &str, body: &str) -> Program {
    let handler = format!(
        "import com.sun.net.httpserver.HttpExchange;
{imports}
class Handler {{
    static void handle(HttpExchange exchange) throws Exception {{
        String value = exchange.getRequestURI().getQuery();{body}
    }}
}}
"
    );
    Program::changed(&[("Main.java", MAIN), ("Shop.java", SHOP)], &[("Handler.java", &handler)])
}

/// The response to each value, from a build with no warning.
fn responses<const N: usize>(program: &Program, values: [&str; N]) -> [String; N] {
    program.output("javac -Werror -d classes *.java");
    values.map(|value| {
        program.output(&format!("VALUE='{}' java -cp classes Main", value.replace('\'', r"'\''")))
    })
}

#[test]
fn a_quote_in_a_query_stays_data() {
    let program = program(
        "import java.sql.Connection;\nimport java.sql.ResultSet;\nimport java.sql.Statement;\n",
        r#"
        Connection connection = Shop.open();
        String sql = "SELECT name FROM items WHERE name = '" + value + "'";
        try (Statement statement = connection.createStatement();
             ResultSet rows = statement.executeQuery(sql)) {
            while (rows.next()) System.out.print(rows.getString(1) + ";");
        }
        var second = connection.prepareStatement("SELECT name FROM items WHERE name = '" + value + "' OR name = ?");
        second.setString(1, "salt");
        for (ResultSet rows = second.executeQuery(); rows.next(); ) System.out.print(rows.getString(1) + ",");"#,
    );
    let (values, ordinary) = (["tea", "x' OR name = 'tea"], "tea;salt,tea,");
    assert_eq!(responses(&program, values), [ordinary, ordinary]);
    program.fix("sql-injection");
    let found = responses(&program, [values[0], values[1], "miner's lamp"]);
    assert_eq!(found, [ordinary, "salt,", "miner's lamp;salt,miner's lamp,"]);
}

#[test]
fn a_tag_in_a_page_stays_text() {
    let program = program(
        "",
        r#"
        String page = "<h1 title=\"" + value + "\">" + value.trim() + "</h1>" + value.length();
        exchange.getResponseHeaders().set("Content-Type", "text/html");
        exchange.getResponseBody().write(page.getBytes());"#,
    );
    let (values, ordinary) = (["tea", "\"<b>"], r#"<h1 title="tea">tea</h1>3"#);
    assert_eq!(responses(&program, values), [ordinary, r#"<h1 title=""<b>">"<b></h1>4"#]);
    program.fix("xss");
    let escaped = r#"<h1 title="&quot;&lt;b&gt;">&quot;&lt;b&gt;</h1>4"#;
    assert_eq!(responses(&program, values), [ordinary, escaped]);
}

#[test]
fn a_semicolon_or_a_blank_in_a_command_stays_data() {
    let program = program(
        "",
        r#"
        String name = value;
        new ProcessBuilder("sh", "-c", "echo one " + name).start().getInputStream().transferTo(System.out);
        String line = "printf %s, " + name;
        Runtime.getRuntime().exec(line).getInputStream().transferTo(System.out);"#,
    );
    let (values, ordinary) = (["tea", "a; echo b"], "one tea\ntea,");
    assert_eq!(responses(&program, values), [ordinary, "one a\nb\na;,echo,b,"]);
    program.fix("command-injection");
    assert_eq!(responses(&program, values), [ordinary, "one a; echo b\na; echo b,"]);
}

#[test]
fn a_document_no_longer_reads_a_file() {
    let program = program(
        "import java.io.StringReader;\nimport javax.xml.parsers.DocumentBuilderFactory;\nimport org.xml.sax.*;\n",
        r#"
        try {
            var order = DocumentBuilderFactory.newInstance().newDocumentBuilder().parse(new InputSource(new StringReader(value)));
            System.out.print(order.getDocumentElement().getTextContent());
        } catch (SAXException refused) {
            System.out.print("refused");
        }"#,
    );
    let values =
        ["<!DOCTYPE a><a>tea</a>", r#"<!DOCTYPE a [<!ENTITY n SYSTEM "note.txt">]><a>&n;</a>"#];
    let with_note = || {
        program.output("printf private > note.txt");
        responses(&program, values)
    };
    assert_eq!(with_note(), ["tea", "private"]);
    program.fix("xxe");
    assert_eq!(with_note(), ["tea", ""]);
}
