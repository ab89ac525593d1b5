package dev.granary.bench.engine;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.granary.bench.answer.Answer;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import java.io.IOException;
import java.math.BigDecimal;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A running Trino, through its REST protocol, in a schema of one of its catalogs. */
public final class TrinoEngine implements Engine {
    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final ObjectMapper json = new ObjectMapper();
    private final URI url;
    private final String[] headers;

    /** @param more the names and values of further headers */
    public TrinoEngine(URI url, String catalog, String schema, String... more) {
        if (url.getHost() == null || !String.valueOf(url.getScheme()).matches("https?")) {
            throw new GranaryException(ErrorCode.INVALID_REQUEST, "Trino's URL must look like http://127.0.0.1:8090");
        }
        this.url = url;
        this.headers = Stream.concat(Stream.of("X-Trino-Catalog", catalog, "X-Trino-Schema", schema), Stream.of(more))
                .toArray(String[]::new);
    }

    @Override
    public Timed run(String sql) {
        long start = System.nanoTime();
        List<List<@Nullable Object>> rows = new ArrayList<>();
        JsonNode page = send(HttpRequest.newBuilder(url.resolve("/v1/statement"))
                .headers(headers)
                .header("X-Trino-Client-Capabilities", "PARAMETRIC_DATETIME")
                .POST(HttpRequest.BodyPublishers.ofString(sql)));
        addRows(page, rows);
        while (page.has("nextUri")) {
            page = send(HttpRequest.newBuilder(URI.create(page.get("nextUri").asText())));
            addRows(page, rows);
        }
        List<String> columns = new ArrayList<>();
        page.path("columns").forEach(column -> columns.add(column.path("name").asText()));
        return new Timed(new Answer(columns, rows), System.nanoTime() - start);
    }

    private static void addRows(JsonNode page, List<List<@Nullable Object>> rows) {
        for (JsonNode values : page.path("data")) {
            List<@Nullable Object> row = new ArrayList<>();
            for (int i = 0; i < values.size(); i++) {
                row.add(value(
                        values.get(i), page.path("columns").path(i).path("type").asText()));
            }
            rows.add(row);
        }
    }

    private static @Nullable Object value(JsonNode value, String type) {
        if (value.isNull()) {
            return null;
        } else if (type.equals("double")) {
            return value.asDouble();
        } else if (type.equals("timestamp(0)")) {
            return value.asText().replace(" 00:00:00", "");
        }
        return value.isNumber() || type.startsWith("decimal") ? new BigDecimal(value.asText()) : value.asText();
    }

    private JsonNode send(HttpRequest.Builder request) {
        try {
            HttpResponse<byte[]> response =
                    http.send(request.header("X-Trino-User", "bench").build(), HttpResponse.BodyHandlers.ofByteArray());
            if (response.statusCode() != 200) {
                throw new GranaryException(
                        ErrorCode.UNAVAILABLE,
                        "Trino at %s answered with status %d".formatted(url, response.statusCode()));
            }
            JsonNode page = json.readTree(response.body());
            if (page.has("error")) {
                throw new GranaryException(
                        ErrorCode.INVALID_REQUEST,
                        "Trino failed: " + page.path("error").path("message").asText());
            }
            return page;
        } catch (IOException failure) {
            throw new GranaryException(ErrorCode.UNAVAILABLE, "No Trino answers at " + url, failure);
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            throw new GranaryException(ErrorCode.CANCELLED, "Stopped waiting for Trino", interrupted);
        }
    }
}
