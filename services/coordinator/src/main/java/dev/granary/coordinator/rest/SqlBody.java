package dev.granary.coordinator.rest;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.google.common.hash.Hashing;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.type.Datum;
import dev.granary.sql.parse.Redaction;
import io.vertx.ext.web.MIMEHeader;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;

/**
 * The body of a request to run SQL.
 *
 * @param parameterJson the parameters without regard to layout, for telling one request from another
 */
record SqlBody(String sql, List<Datum> parameters, String parameterJson) {
    static final int MAX_BYTES = 16 << 20;

    private static final JsonMapper JSON = JsonMapper.builder()
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS, DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .build();

    static SqlBody read(Exchange exchange) throws IOException {
        MIMEHeader contentType = exchange.context().parsedHeaders().contentType();
        String mediaType = exchange.header("Content-Type") == null
                ? "text/plain"
                : Objects.toString(contentType.value()).toLowerCase(Locale.ROOT);
        if (!mediaType.equals("text/plain") && !mediaType.equals("application/json")) {
            throw new GranaryException(
                    ErrorCode.UNSUPPORTED_MEDIA_TYPE,
                    "Content-Type must be text/plain or application/json, not " + mediaType);
        }
        String text = decode(bytesOf(exchange), charsetOf(contentType));
        return mediaType.equals("text/plain") ? new SqlBody(text, List.of(), "[]") : parse(text);
    }

    String fingerprint() {
        return Hashing.sha256()
                .newHasher()
                .putUnencodedChars(parameterJson)
                .putUnencodedChars(Redaction.withoutPasswords(sql))
                .hash()
                .toString();
    }

    private static byte[] bytesOf(Exchange exchange) throws IOException {
        String declared = exchange.header("Content-Length");
        if (declared == null || Long.parseLong(declared) <= MAX_BYTES) {
            byte[] bytes = exchange.body().readNBytes(declared == null ? MAX_BYTES + 1 : Integer.parseInt(declared));
            if (bytes.length <= MAX_BYTES) {
                return bytes;
            }
        }
        throw new GranaryException(
                ErrorCode.REQUEST_TOO_LARGE,
                "SQL is limited to 16 MiB in one request; send rows to POST /v1/tables/{table}/load instead");
    }

    private static Charset charsetOf(MIMEHeader contentType) {
        for (Map.Entry<String, String> parameter : contentType.parameters().entrySet()) {
            if (parameter.getKey().equalsIgnoreCase("charset")) {
                try {
                    return Charset.forName(parameter.getValue());
                } catch (IllegalArgumentException unknown) {
                    throw new GranaryException(
                            ErrorCode.UNSUPPORTED_MEDIA_TYPE, "There is no charset named " + parameter.getValue());
                }
            }
        }
        return StandardCharsets.UTF_8;
    }

    private static String decode(byte[] bytes, Charset charset) {
        try {
            String text = charset.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
            return text.startsWith("\uFEFF") ? text.substring(1) : text;
        } catch (CharacterCodingException malformed) {
            throw invalid("The body is not valid " + charset + "; name its charset in Content-Type");
        }
    }

    private static SqlBody parse(String text) {
        JsonNode root;
        try {
            root = JSON.readTree(text);
        } catch (JsonProcessingException malformed) {
            JsonLocation at = malformed.getLocation();
            throw invalid(
                    at == null
                            ? "The JSON is nested too deeply, or has a number that is too long"
                            : "The body is not valid JSON at line %d, column %d"
                                    .formatted(at.getLineNr(), at.getColumnNr()));
        } catch (NumberFormatException | ArithmeticException tooLarge) {
            throw invalid("The JSON has a number whose exponent is too large");
        }
        if (!root.path("sql").isTextual()) {
            throw invalid("The JSON must be an object with the SQL as a string in \"sql\"");
        }
        root.fieldNames().forEachRemaining(name -> {
            if (!name.equals("sql") && !name.equals("params")) {
                throw invalid("The JSON has the unknown field \"" + name + "\"; the fields are \"sql\" and \"params\"");
            }
        });
        JsonNode parameters = root.hasNonNull("params") ? root.get("params") : JSON.createArrayNode();
        if (!parameters.isArray()) {
            throw invalid("\"params\" must be an array, in the order that the parameters first appear");
        }
        return new SqlBody(textOf(root.get("sql")), Parameters.of(parameters), parameters.toString());
    }

    /** JSON can escape half of a surrogate pair, which would later turn into a question mark. */
    static String textOf(JsonNode node) {
        if (node.textValue().codePoints().anyMatch(point -> Character.getType(point) == Character.SURROGATE)) {
            throw invalid("A JSON string holds half of a surrogate pair");
        }
        return node.textValue();
    }

    private static GranaryException invalid(String message) {
        return new GranaryException(ErrorCode.INVALID_REQUEST, message);
    }
}
