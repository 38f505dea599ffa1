"""Servlets."""

from shapes import COLUMN

from writers import Files, Task, indented

LIBRARIES = {
    "sqlite": '"jdbc:sqlite:goods.db"',
    "postgresql": '"jdbc:postgresql://127.0.0.1:" + System.getenv("POSTGRES_PORT") + "/postgres?user=shop"',
    "mariadb": '"jdbc:mariadb://127.0.0.1:" + System.getenv("MARIA_PORT") + "/shop?user=root"',
}
CLASSES = """java.io.File java.io.FileInputStream java.io.StringReader java.nio.file.Files java.nio.file.Path java.nio.file.Paths
java.sql.Connection java.sql.DriverManager java.sql.ResultSet java.sql.Statement java.util.ArrayList java.util.List
java.util.zip.ZipEntry java.util.zip.ZipInputStream javax.servlet.http.HttpServletRequest javax.servlet.http.HttpServletResponse
javax.xml.parsers.DocumentBuilderFactory org.xml.sax.InputSource"""
SEARCHES = [
    "return List.of(known.containsAll(items));",
    "known.removeAll(items);\n        return known;",
    "known.retainAll(items);\n        return known;",
]


def string(task: Task, value: str, text: str | None = None) -> str:
    fields, values = task.formatted(value, "%s", text)
    return task.pick(task.sum(value, text), f"String.format({fields}, {values})") if len(fields) > 4 else value


def joined(task: Task, name: str) -> tuple[str, str, str]:
    """The type of the path, its code, and how to read it."""
    own, stream = task.sum(name), "new FileInputStream({}).readAllBytes()"
    return task.chance.choice(
        [
            ("File", f'new File({task.pick("FOLDER", "new File(FOLDER)", "ROOT")}, {own})', stream),
            ("Path", task.pick(f"Paths.get(FOLDER, {own})", f"Path.of(FOLDER).resolve({own})"), "Files.readAllBytes({})"),
            ("String", task.pick(f'"files/" + {own}', f"FOLDER + File.separator + {own}"), stream),
        ]
    )


def use(task: Task, built: str, reader: str) -> list[str]:
    plain = 'response.setContentType("text/plain");'
    match task.kind:
        case "sql":
            rows = ["Statement statement = connection.createStatement();", f"ResultSet rows = statement.executeQuery({built});"]
            opened = f"try (Connection connection = DriverManager.getConnection({LIBRARIES[task.library]})) {{"
            return [opened, *indented([*rows, "Driver.show(response, rows);"], "    "), "}"]
        case "command":
            started = task.pick('new ProcessBuilder("sh", "-c", {}).start()', 'Runtime.getRuntime().exec(new String[] {{"sh", "-c", {}}})')
            return [f"Process process = {started.format(built)};", plain, "process.getInputStream().transferTo(response.getOutputStream());"]
        case "page":
            return ['response.setContentType("text/html; charset=utf-8");', f"response.getWriter().print({built});"]
        case "entity":
            parsed = f"factory.newDocumentBuilder().parse(new InputSource(new StringReader({built})))"
            factory = "DocumentBuilderFactory factory = DocumentBuilderFactory.newInstance();"
            return [factory, f"Driver.show(response, {parsed}.getDocumentElement().getTextContent());"]
        case "quadratic":
            return [f'Driver.show(response, compare(new ArrayList<>(List.of("a", "b", "b")), List.of({built}.split(","))));']
        case _:
            return [f"byte[] data = {reader.format(built)};", plain, "response.getOutputStream().write(data);"]


def write(task: Task) -> Files:
    kind, name = task.kind, task.pick(*task.shape.names)
    lines = [f'String {name} = request.getParameter("q");']
    lines += ['String column = request.getParameter("r");'] if COLUMN in task.shape.text else []
    if kind == "archive":
        lines = ["ZipEntry entry = new ZipInputStream(Driver.archive()).getNextEntry();", f"String {name} = entry.getName();"]
    ty, built, reader = joined(task, name) if kind in ("path", "archive") else ("String", string(task, name), "")
    if halves := task.halves():
        lines, built = [*lines, f'String text = "{halves[0]}";', f"text += {string(task, name, halves[1])};"], "text"
    elif task.chance.random() < 0.5:
        lines, built = [*lines, f"{ty} text = {built};"], "text"
    members = [
        'static final String FOLDER = "files";',
        'static final File ROOT = new File("files");\n',
        "public static void view(HttpServletRequest request, HttpServletResponse response) throws Exception {",
        *indented(lines + use(task, built, reader), "    "),
        "}",
    ]
    if kind == "quadratic":
        members += [f"public static List<?> compare(List<String> known, List<String> items) {{\n        {task.pick(*SEARCHES)}", "}"]
    code = "\n".join(["public class NAME {", *indented(members, "    "), "}", ""])
    imports = "".join(f"import {it};\n" for it in CLASSES.split() if it.rpartition(".")[2] in code)
    return {"NAME.java": f"{imports}\n{code}"}
