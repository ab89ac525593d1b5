package dev.granary.coordinator.feed;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.granary.coordinator.load.column.BadValue;
import dev.granary.model.error.ErrorCode;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiConsumer;

/**
 * A part of a record's JSON.
 *
 * @param schema what Kafka Connect's envelope says of it; missing without one
 */
record Document(JsonNode value, JsonNode schema) {
    private static final int MAX_DEPTH = 100;

    private static final ObjectReader JSON = JsonMapper.builder(JsonFactory.builder()
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxNestingDepth(MAX_DEPTH)
                            .build())
                    .build())
            .enable(
                    DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS,
                    DeserializationFeature.FAIL_ON_TRAILING_TOKENS,
                    DeserializationFeature.FAIL_ON_READING_DUP_TREE_KEY)
            .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
            .build()
            .reader();

    static Document of(JsonNode value) {
        return new Document(value, MissingNode.getInstance());
    }

    static Document parse(byte[] bytes) {
        try {
            JsonNode root = JSON.readTree(bytes);
            JsonNode schema = root.path("schema");
            return root.size() == 2 && root.has("payload") && (schema.isNull() || schema.has("type"))
                    ? new Document(root.get("payload"), schema)
                    : of(root);
        } catch (IOException | NumberFormatException malformed) {
            throw invalid("The record is not valid JSON: "
                    + (malformed instanceof JacksonException json
                            ? json.getOriginalMessage()
                            : malformed.getMessage()));
        }
    }

    static BadValue invalid(String reason) {
        return new BadValue(ErrorCode.INVALID_RECORD, reason);
    }

    /** The fields of an object, each with its own schema. */
    void forEachField(BiConsumer<String, Document> action) {
        Map<String, JsonNode> schemas = new HashMap<>();
        schema.path("fields").forEach(field -> schemas.put(field.path("field").asText(), field));
        value.forEachEntry((name, part) ->
                action.accept(name, new Document(part, schemas.getOrDefault(name, MissingNode.getInstance()))));
    }

    Map<String, Document> fields() {
        Map<String, Document> fields = new HashMap<>();
        forEachField(fields::put);
        return fields;
    }
}
