package dev.granary.coordinator.link;

import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.granary.model.catalog.ObjectName;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.type.Datum;
import dev.granary.model.type.SqlType;
import dev.granary.sql.link.RemoteTable;
import java.io.IOException;
import java.io.InputStream;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the JSON answer to one query, a row at a time. The rows end only with an answer that is whole. */
final class GranaryAnswer {
    private static final ObjectMapper MAPPER = new ObjectMapper();
    private static final int MAX_COLUMNS = 10_000;
    private static final Pattern TYPE = Pattern.compile("(\\w+)(?:\\((\\d{1,5})(?:,(-?\\d{1,2}))?( CHAR)?\\))?");

    private final JsonParser json;
    private final ObjectName table;
    private final LinkErrors errors;
    private final List<RemoteTable.Column> columns = new ArrayList<>();

    GranaryAnswer(InputStream body, ObjectName table, LinkErrors errors) throws IOException {
        this.json = MAPPER.createParser(body);
        this.table = table;
        this.errors = errors;
        skipTo("columns");
        require(json.nextToken() == JsonToken.START_ARRAY);
        while (json.nextToken() == JsonToken.START_OBJECT) {
            JsonNode column = json.readValueAsTree();
            String name = column.path("name").asText();
            String type = column.path("type").asText();
            columns.add(new RemoteTable.Column(name, typeOf(type), name, type));
            require(columns.size() <= MAX_COLUMNS);
        }
        skipTo("rows");
        require(!columns.isEmpty() && json.nextToken() == JsonToken.START_ARRAY);
    }

    List<RemoteTable.Column> columns() {
        return columns;
    }

    Datum @Nullable [] nextRow() throws IOException {
        if (json.nextToken() == JsonToken.END_ARRAY) {
            // Only a result that is complete has these.
            skipTo("stats");
            return null;
        }
        Datum[] row = new Datum[columns.size()];
        for (int i = 0; i < row.length; i++) {
            JsonToken token = json.nextToken();
            require(token != null && token.isScalarValue());
            row[i] = token == JsonToken.VALUE_NULL
                    ? Datum.NULL
                    : value(columns.get(i).type());
        }
        require(json.nextToken() == JsonToken.END_ARRAY);
        return row;
    }

    private Datum value(SqlType type) throws IOException {
        return switch (type.kind()) {
            case NUMBER -> new Datum.Decimal(json.getDecimalValue());
            case BINARY_FLOAT -> new Datum.Real(Float.parseFloat(json.getText()));
            case BINARY_DOUBLE -> new Datum.Real(Double.parseDouble(json.getText()));
            case CHAR, VARCHAR2, CLOB, SDO_GEOMETRY -> Datum.of(json.getText());
            case RAW, BLOB -> new Datum.Bytes(json.getText());
            case DATE, TIMESTAMP -> new Datum.Moment(LocalDateTime.parse(json.getText()));
            case BOOLEAN -> new Datum.Bool(json.getBooleanValue());
            case INTERVAL_YEAR_TO_MONTH, INTERVAL_DAY_TO_SECOND, TIMESTAMP_WITH_TIME_ZONE -> throw type.notStorable();
        };
    }

    private SqlType typeOf(String spelling) throws IOException {
        Matcher type = TYPE.matcher(spelling);
        require(type.matches());
        return new SqlType(
                SqlType.Kind.valueOf(type.group(1)),
                Integer.parseInt(Objects.requireNonNullElse(type.group(2), "0")),
                Integer.parseInt(Objects.requireNonNullElse(type.group(3), "0")),
                type.group(4) != null);
    }

    /** Throws the source's error, if that comes first. */
    private void skipTo(String field) throws IOException {
        for (String name = json.nextFieldName(); !field.equals(name); name = json.nextFieldName()) {
            require(json.hasCurrentToken());
            if ("error".equals(name)) {
                json.nextToken();
                JsonNode error = json.readValueAsTree();
                require(error.has("code") && error.has("message"));
                throw error.get("code").asText().equals(ErrorCode.TABLE_NOT_FOUND.name())
                        ? errors.noTable(table)
                        : errors.refused(error.get("message").asText());
            }
        }
    }

    private void require(boolean wellFormed) throws JsonParseException {
        if (!wellFormed) {
            throw new JsonParseException(json, "Not a Granary answer");
        }
    }
}
