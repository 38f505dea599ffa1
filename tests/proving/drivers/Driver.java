import java.io.*;
import java.net.*;
import java.nio.charset.StandardCharsets;
import java.sql.ResultSet;
import java.util.HexFormat;
import java.util.zip.*;
import javax.servlet.http.*;
import org.eclipse.jetty.server.*;
import org.eclipse.jetty.server.handler.AbstractHandler;

/** Asks the servlets, in Jetty on loopback. */
public class Driver extends AbstractHandler {
    private static volatile String input;

    static void show(HttpServletResponse response, Object value) throws Exception {
        response.setContentType("text/plain; charset=utf-8");
        while (value instanceof ResultSet rows && rows.next()) {
            response.getWriter().println(rows.getString(1));
        }
        response.getWriter().print(value instanceof ResultSet ? "" : value);
    }

    /** It has one entry, which the input names. */
    static InputStream archive() throws IOException {
        var packed = new ByteArrayOutputStream();
        try (var writer = new ZipOutputStream(packed)) {
            writer.putNextEntry(new ZipEntry(input));
        }
        return new ByteArrayInputStream(packed.toByteArray());
    }

    @Override
    public void handle(String path, Request own, HttpServletRequest request, HttpServletResponse response) {
        own.setHandled(true);
        input = request.getParameter("q");
        try {
            var view = Class.forName(path.substring(1)).getMethod("view", HttpServletRequest.class, HttpServletResponse.class);
            view.invoke(null, request, response);
        } catch (ReflectiveOperationException error) {
            response.setStatus(500);
        }
    }

    public static void main(String[] arguments) throws Exception {
        var server = new Server(new InetSocketAddress("127.0.0.1", 0));
        server.setHandler(new Driver());
        server.start();
        for (String line : new BufferedReader(new InputStreamReader(System.in)).lines().toList()) {
            var answer = (HttpURLConnection) new URL(server.getURI() + line.replace(' ', '?')).openConnection();
            int status = answer.getResponseCode();
            String body = status == 200 ? new String(answer.getInputStream().readAllBytes(), StandardCharsets.UTF_8) : "";
            System.out.println(HexFormat.of().formatHex((status + " " + body).getBytes(StandardCharsets.UTF_8)));
        }
        server.stop();
    }
}
