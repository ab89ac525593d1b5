package dev.granary.bench.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.util.Base64;

/** Asks REST for a result in any format, as admin, with no more than the JDK. */
public final class RestDownload {
    private RestDownload() {}

    /** The body of the answer, as it arrives. */
    public static InputStream open(URI server, String password, String mediaType, String sql) throws IOException {
        HttpURLConnection http =
                (HttpURLConnection) server.resolve("/v1/sql").toURL().openConnection();
        http.setRequestProperty(
                "Authorization", "Basic " + Base64.getEncoder().encodeToString(("admin:" + password).getBytes(UTF_8)));
        http.setRequestProperty("Content-Type", "text/plain; charset=utf-8");
        http.setRequestProperty("Accept", mediaType);
        http.setDoOutput(true);
        try (OutputStream body = http.getOutputStream()) {
            body.write(sql.getBytes(UTF_8));
        }
        return http.getInputStream();
    }
}
