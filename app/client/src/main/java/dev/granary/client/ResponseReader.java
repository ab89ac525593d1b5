package dev.granary.client;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.error.Position;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads the server's JSON one row at a time, and throws the error that it ends with, if any. */
final class ResponseReader {
    private static final JsonFactory JSON = JsonFactory.builder()
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxStringLength(Integer.MAX_VALUE)
                    .build())
            .build();

    private final JsonParser json;
    private final RawRows raw;
    private final ResultListener listener;

    private ResponseReader(JsonParser json, RawRows raw, ResultListener listener) {
        this.raw = raw;
        this.json = json;
        this.listener = listener;
    }

    /** Returns the document's plain fields, such as {@code committed} or {@code session}. */
    static Map<String, String> read(InputStream body, ResultListener listener) throws IOException {
        RawRows raw = new RawRows(body);
        try (JsonParser json = JSON.createParser(raw)) {
            return new ResponseReader(json, raw, listener).document();
        }
    }

    private Map<String, String> document() throws IOException {
        if (json.nextToken() != JsonToken.START_OBJECT) {
            throw new JsonParseException(json, "Expected an object");
        }
        Map<String, String> fields = new HashMap<>();
        for (String name = nextField(); name != null; name = nextField()) {
            switch (name) {
                case "results" -> {
                    while (json.nextToken() == JsonToken.START_OBJECT) {
                        result();
                    }
                }
                case "error" -> throw error(plainFields());
                default -> keepIfPlain(name, fields);
            }
        }
        // Reading to the end frees the connection for the next request.
        json.nextToken();
        return fields;
    }

    private void result() throws IOException {
        List<Result.Column> columns = new ArrayList<>();
        long rowsAffected = 0;
        for (String name = nextField(); name != null; name = nextField()) {
            switch (name) {
                case "columns" -> {
                    while (json.nextToken() == JsonToken.START_OBJECT) {
                        Map<String, String> column = plainFields();
                        columns.add(
                                new Result.Column(column.getOrDefault("name", ""), column.getOrDefault("type", "")));
                    }
                    listener.start(columns);
                }
                case "rows" -> rows(columns);
                case "notes" -> {
                    while (json.nextToken() == JsonToken.VALUE_STRING) {
                        listener.note(json.getText());
                    }
                }
                case "rowsAffected" -> rowsAffected = json.getLongValue();
                case "stats" -> listener.end(rowsAffected, stats());
                default -> json.skipChildren();
            }
        }
    }

    private void rows(List<Result.Column> columns) throws IOException {
        if (json.currentToken() == JsonToken.VALUE_NULL) {
            return;
        }
        RawRowTaker taker = listener.rawRows();
        if (taker != null) {
            raw.divert(json, (bytes, from, to) -> {
                if (!taker.take(bytes, from, to)) {
                    try (JsonParser alone = JSON.createParser(bytes, from, to - from)) {
                        alone.nextToken();
                        row(alone, columns);
                    }
                }
            });
        }
        while (json.nextToken() == JsonToken.START_ARRAY) {
            row(json, columns);
        }
    }

    private void row(JsonParser source, List<Result.Column> columns) throws IOException {
        boolean asText = listener.takesText();
        List<@Nullable Object> values = new ArrayList<>(columns.size());
        for (Result.Column column : columns) {
            source.nextToken();
            values.add(asText ? source.getValueAsString() : value(source, column));
        }
        if (source.nextToken() != JsonToken.END_ARRAY) {
            throw new JsonParseException(source, "Expected the end of a row");
        }
        listener.row(values);
    }

    private static @Nullable Object value(JsonParser json, Result.Column column) throws IOException {
        JsonToken token = json.currentToken();
        if (token == JsonToken.VALUE_NULL) {
            return null;
        } else if (column.type().equals("BINARY_DOUBLE")) {
            return Double.valueOf(json.getText());
        } else if (column.type().equals("BINARY_FLOAT")) {
            return Float.valueOf(json.getText());
        } else if (token.isNumeric()) {
            return json.getDecimalValue();
        }
        return token.isBoolean() ? json.getBooleanValue() : json.getText();
    }

    /** Moves to the value of the object's next field, and returns its name. */
    private @Nullable String nextField() throws IOException {
        String name = json.nextFieldName();
        if (name != null) {
            json.nextToken();
        }
        return name;
    }

    private Map<String, String> plainFields() throws IOException {
        Map<String, String> fields = new HashMap<>();
        if (json.currentToken() == JsonToken.START_OBJECT) {
            for (String name = nextField(); name != null; name = nextField()) {
                keepIfPlain(name, fields);
            }
        }
        return fields;
    }

    private void keepIfPlain(String name, Map<String, String> fields) throws IOException {
        if (json.currentToken().isScalarValue()) {
            fields.put(name, json.getText());
        }
        json.skipChildren();
    }

    private Stats stats() throws IOException {
        Map<String, String> fields = new HashMap<>();
        List<String> views = new ArrayList<>();
        for (String name = nextField(); name != null; name = nextField()) {
            while (name.equals("rewrittenWith") && json.nextToken() == JsonToken.VALUE_STRING) {
                views.add(json.getText());
            }
            keepIfPlain(name, fields);
        }
        return new Stats(
                number(fields, "elapsedMs"),
                number(fields, "partitionsScanned"),
                number(fields, "partitionsTotal"),
                number(fields, "bytesEligible"),
                number(fields, "bytesSkipped"),
                number(fields, "bytesReturned"),
                views);
    }

    static GranaryException error(Map<String, String> fields) {
        // A newer server may have codes that this client lacks; its message still says what is wrong.
        ErrorCode code = Arrays.stream(ErrorCode.values())
                .filter(known -> known.name().equals(fields.get("code")))
                .findAny()
                .orElse(ErrorCode.INTERNAL_ERROR);
        Position position = fields.containsKey("line")
                ? new Position((int) number(fields, "line"), (int) number(fields, "column"))
                : null;
        return new GranaryException(
                code, fields.getOrDefault("message", "The server refused the request"), position, null);
    }

    private static long number(Map<String, String> fields, String name) {
        return Long.parseLong(fields.getOrDefault(name, "0"));
    }
}
