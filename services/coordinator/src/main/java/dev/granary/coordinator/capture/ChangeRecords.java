package dev.granary.coordinator.capture;

import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.granary.arrow.ArrowValues;
import dev.granary.coordinator.kafka.TopicWriter;
import dev.granary.coordinator.load.stage.DatumText;
import dev.granary.model.catalog.Column;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.type.Datum;
import dev.granary.model.type.SqlType;
import java.io.IOException;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.jspecify.annotations.Nullable;

/** Turns the rows of CHANGES into Debezium's records, without a schema and with values that need none. */
final class ChangeRecords {
    private static final JsonMapper JSON = JsonMapper.builder()
            .enable(StreamWriteFeature.WRITE_BIGDECIMAL_AS_PLAIN)
            .build();

    /** The operation, the SCN and the time. */
    private static final int LEADING_COLUMNS = 3;

    private final TableDefinition table;
    private final List<String> key;

    /** The old half of an update, whose new half is the next row. */
    private @Nullable ObjectNode old;

    ChangeRecords(TableDefinition table, List<Integer> keyIds) {
        this.table = table;
        key = keyIds.stream().map(id -> table.column(id).name()).toList();
    }

    List<TopicWriter.Message> of(VectorSchemaRoot batch) throws IOException {
        List<TopicWriter.Message> messages = new ArrayList<>();
        for (int row = 0; row < batch.getRowCount(); row++) {
            String operation = DatumText.of(ArrowValues.datum(batch.getVector(0), row));
            ObjectNode values = valuesOf(batch, row);
            switch (Objects.requireNonNull(operation)) {
                case "UO" -> old = values;
                case "UN" -> messages.add(message("u", old, values, batch, row));
                case "I" -> messages.add(message("c", null, values, batch, row));
                case "R" -> messages.add(message("r", null, values, batch, row));
                default -> {
                    messages.add(message("d", values, null, batch, row));
                    if (!key.isEmpty()) {
                        messages.add(new TopicWriter.Message(keyOf(values), null));
                    }
                }
            }
        }
        return messages;
    }

    private TopicWriter.Message message(
            String operation, @Nullable ObjectNode before, @Nullable ObjectNode after, VectorSchemaRoot batch, int row)
            throws IOException {
        ObjectNode record = JSON.createObjectNode().put("op", operation);
        record.set("before", before);
        record.set("after", after);
        ObjectNode source = record.putObject("source")
                .put("connector", "granary")
                .put("schema", table.name().schema())
                .put("table", table.name().name())
                .put("scn", ((Datum.Decimal) ArrowValues.datum(batch.getVector(1), row)).value());
        if (ArrowValues.datum(batch.getVector(2), row) instanceof Datum.Moment committed) {
            source.put("ts_ms", committed.value().toInstant(ZoneOffset.UTC).toEpochMilli());
        }
        record.put("ts_ms", System.currentTimeMillis());
        return new TopicWriter.Message(
                keyOf(after != null ? after : Objects.requireNonNull(before)), JSON.writeValueAsBytes(record));
    }

    private byte @Nullable [] keyOf(ObjectNode values) throws IOException {
        ObjectNode fields = JSON.createObjectNode();
        key.forEach(name -> fields.set(name, values.get(name)));
        return key.isEmpty() ? null : JSON.writeValueAsBytes(fields);
    }

    private ObjectNode valuesOf(VectorSchemaRoot batch, int row) {
        ObjectNode values = JSON.createObjectNode();
        for (int i = 0; i < table.columns().size(); i++) {
            Column column = table.columns().get(i);
            String name = column.name();
            Datum value = ArrowValues.datum(batch.getVector(LEADING_COLUMNS + i), row);
            if (value instanceof Datum.Decimal number) {
                values.put(name, number.value());
            } else if (value instanceof Datum.Real real && column.type().kind() == SqlType.Kind.BINARY_FLOAT) {
                values.put(name, (float) real.value());
            } else if (value instanceof Datum.Real real) {
                values.put(name, real.value());
            } else if (value instanceof Datum.Moment moment) {
                values.put(name, DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(moment.value()));
            } else if (value instanceof Datum.Bool bool) {
                values.put(name, bool.value());
            } else if (value instanceof Datum.Bytes bytes) {
                values.put(name, HexFormat.of().parseHex(bytes.hex()));
            } else {
                values.put(name, DatumText.of(value));
            }
        }
        return values;
    }
}
