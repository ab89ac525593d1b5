package dev.granary.coordinator.rest;

import com.google.common.hash.Hashing;
import com.google.common.io.Resources;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.ext.web.RoutingContext;
import java.io.IOException;
import java.net.URL;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The web console's own files. They hold no data and need no password: the console gets all that it shows from {@code /v1}. */
final class ConsoleFiles {
    static final String PATH = "/console/";

    private static final String POLICY = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
            + "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";
    /** No part starts with a dot, so no path leaves the folder. */
    private static final Pattern FILE = Pattern.compile(PATH + "(?:[\\w-]+/){0,2}[\\w-][\\w.-]*\\.(\\w+)");

    private static final Map<String, String> TYPES = Map.of(
            "html", "text/html; charset=UTF-8",
            "js", "text/javascript; charset=UTF-8",
            "css", "text/css; charset=UTF-8",
            "svg", "image/svg+xml",
            "png", "image/png");

    private ConsoleFiles() {}

    /** Sends a browser to the console, and leaves other clients to the next route. */
    static void redirect(RoutingContext context) {
        String accept = context.request().getHeader(HttpHeaders.ACCEPT);
        if (accept != null && accept.contains("text/html")) {
            // Relative, so that it holds behind a proxy that adds a prefix.
            context.redirect("." + PATH);
        } else {
            context.next();
        }
    }

    /** Reads from a jar, so it must not run on the event loop. */
    static void serve(RoutingContext context) {
        String path = context.normalizedPath().equals(PATH) ? PATH + "index.html" : context.normalizedPath();
        Matcher name = FILE.matcher(path);
        String type = name.matches() ? TYPES.get(name.group(1)) : null;
        URL file = type == null ? null : ConsoleFiles.class.getResource(path);
        if (file == null) {
            context.response().setStatusCode(404).end();
            return;
        }
        try {
            byte[] content = Resources.toByteArray(file);
            String version = "\"" + Hashing.murmur3_128().hashBytes(content) + "\"";
            HttpServerResponse response = context.response()
                    .putHeader(HttpHeaders.CONTENT_TYPE, type)
                    .putHeader(HttpHeaders.CACHE_CONTROL, "no-cache")
                    .putHeader(HttpHeaders.ETAG, version)
                    .putHeader("Content-Security-Policy", POLICY)
                    .putHeader("X-Content-Type-Options", "nosniff");
            if (version.equals(context.request().getHeader(HttpHeaders.IF_NONE_MATCH))) {
                response.setStatusCode(304).end();
            } else {
                response.end(Buffer.buffer(content));
            }
        } catch (IOException failure) {
            context.fail(failure);
        }
    }
}
