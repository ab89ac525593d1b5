package dev.granary.e2e.security;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Base64;

/** Calls the REST API with whatever Authorization header it is given, or with none if that is empty. */
record Rest(URI url, String authorization) {
    private static final HttpClient SHARED = newClient();

    record Answer(int status, String text, HttpResponse<?> response) {
        JsonNode json() {
            try {
                return new ObjectMapper().readTree(text);
            } catch (IOException e) {
                throw new UncheckedIOException(text, e);
            }
        }

        /** The error's code, or OK. */
        String code() {
            return status < 400 ? "OK" : json().at("/error/code").asText();
        }
    }

    static HttpClient newClient() {
        return HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    }

    static Rest basic(URI url, String user, String password) {
        return new Rest(url, "Basic " + Base64.getEncoder().encodeToString((user + ":" + password).getBytes(UTF_8)));
    }

    static Rest bearer(URI url, String token) {
        return new Rest(url, "Bearer " + token);
    }

    Answer sql(String script) {
        return send("POST", "/v1/sql", script);
    }

    Answer send(String method, String path, String body) {
        return send(SHARED, method, path, body);
    }

    Answer send(HttpClient client, String method, String path, String body) {
        HttpRequest.Builder request = HttpRequest.newBuilder(url.resolve(path))
                .header("Content-Type", "text/plain")
                .method(method, HttpRequest.BodyPublishers.ofString(body));
        if (!authorization.isEmpty()) {
            request.header("Authorization", authorization);
        }
        HttpResponse<String> response = client.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString())
                .join();
        return new Answer(response.statusCode(), response.body(), response);
    }
}
