package dev.granary.coordinator.feed;

import com.fasterxml.jackson.databind.node.TextNode;
import com.google.common.base.Utf8;
import dev.granary.coordinator.load.column.BadValue;
import dev.granary.coordinator.load.stage.ColumnDefault;
import dev.granary.coordinator.load.stage.ColumnMapping;
import dev.granary.model.catalog.Column;
import dev.granary.model.catalog.Feed;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.type.Datum;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** Works out what each record asks of a feed's table, or why it is refused. */
final class RecordDecoder {
    /** As in soldAt, userID and HTTPStatus. */
    private static final Pattern BETWEEN_WORDS =
            Pattern.compile("(?<=[\\p{Ll}\\d])(?=\\p{Lu})|(?<=\\p{Lu})(?=\\p{Lu}\\p{Ll})");

    private final TableDefinition table;
    private final boolean debezium;
    private final List<Integer> keyPositions;
    private final List<FieldReader> readers;
    private final Map<String, Integer> positions = new HashMap<>();

    RecordDecoder(Feed feed, TableDefinition table) {
        this.table = table;
        debezium = feed.rules().format() == Feed.Format.DEBEZIUM;
        keyPositions = feed.keyIds().stream().map(table::indexOf).toList();
        readers = table.columns().stream()
                .map(column -> new FieldReader(column, feed.rules()))
                .toList();
    }

    List<Entry> decode(List<ConsumerRecord<byte[], byte[]>> records, Function<Column, ColumnDefault> defaults) {
        List<Entry> entries = new ArrayList<>(records.size());
        for (ConsumerRecord<byte[], byte[]> record : records) {
            Entry entry = new Entry(record);
            try {
                decode(entry);
            } catch (BadValue bad) {
                entry.refuse(bad);
            }
            entries.add(entry);
        }
        for (int position = 0; position < readers.size(); position++) {
            if (table.columns().get(position).defaultSql() != null) {
                fillDefaults(entries, position, defaults);
            }
        }
        return entries;
    }

    private void decode(Entry entry) {
        byte[] bytes = entry.record.value();
        Document document = bytes == null ? null : Document.parse(bytes);
        if (document == null || document.value().isNull()) {
            tombstone(entry);
        } else if (debezium) {
            change(entry, document);
        } else {
            entry.row = row(document);
        }
    }

    private void change(Entry entry, Document event) {
        Map<String, Document> parts = event.fields();
        String operation = event.value().path("op").asText();
        switch (operation) {
            case "c", "r" -> entry.row = row(parts.get("after"));
            case "u" -> {
                entry.row = row(parts.get("after"));
                // If the key stays, the row takes the place of this delete.
                entry.deletedKey = key(parts.get("before")).orElse(null);
            }
            case "d" ->
                entry.deletedKey =
                        key(parts.get("before")).or(() -> keyOf(entry.record)).orElseThrow(this::cannotDelete);
            default ->
                throw Document.invalid(
                        "The op of a change record must be c, r, u or d, not " + BadValue.quote(operation));
        }
    }

    /** Debezium sends one after each delete, so it may be passed over where it names no row. */
    private void tombstone(Entry entry) {
        entry.deletedKey = keyOf(entry.record).orElse(null);
        if (entry.deletedKey == null && !debezium) {
            throw cannotDelete();
        }
    }

    private BadValue cannotDelete() {
        return Document.invalid(
                keyPositions.isEmpty()
                        ? "The record deletes a row, but the feed only appends"
                        : "The record deletes a row, but does not give all of its key");
    }

    /** Kafka's key is an object with the key's fields, or the value of its one column, as JSON or bare. */
    private Optional<List<Datum>> keyOf(ConsumerRecord<byte[], byte[]> record) {
        byte[] bytes = record.key();
        if (keyPositions.isEmpty() || bytes == null || bytes.length == 0 || !Utf8.isWellFormed(bytes)) {
            return Optional.empty();
        }
        Document key = bytes[0] == '{' || bytes[0] == '"'
                ? Document.parse(bytes)
                : Document.of(TextNode.valueOf(new String(bytes, StandardCharsets.UTF_8)));
        if (key.value().isObject()) {
            return key(key);
        }
        return keyPositions.size() == 1 && !debezium
                ? Optional.of(List.of(readers.get(keyPositions.get(0)).read(key)))
                : Optional.empty();
    }

    private Optional<List<Datum>> key(@Nullable Document object) {
        if (object == null || keyPositions.isEmpty()) {
            return Optional.empty();
        }
        @Nullable Document[] fields = byColumn(object);
        List<Datum> key = new ArrayList<>();
        for (int position : keyPositions) {
            Document field = fields[position];
            if (field == null || field.value().isNull()) {
                return Optional.empty();
            }
            key.add(readers.get(position).read(field));
        }
        return Optional.of(key);
    }

    /** A column that is to take its DEFAULT has that marker for now. */
    private List<Datum> row(@Nullable Document object) {
        if (object == null || !object.value().isObject()) {
            throw Document.invalid(
                    debezium ? "The record has no row in its field after" : "The record is not a JSON object");
        }
        @Nullable Document[] fields = byColumn(object);
        if (Arrays.stream(fields).allMatch(Objects::isNull)) {
            throw Document.invalid("No field of the record is a column of " + table.name());
        }
        Datum[] row = new Datum[fields.length];
        for (int position = 0; position < row.length; position++) {
            Document field = fields[position];
            row[position] = field == null
                    ? readers.get(position).absent()
                    : readers.get(position).read(field);
        }
        for (int position : keyPositions) {
            if (row[position] instanceof Datum.Marker) {
                throw new BadValue(
                        ErrorCode.NULL_NOT_ALLOWED,
                        "Column " + table.columns().get(position).name() + " is in the key, so it needs a value");
            }
        }
        return Arrays.asList(row);
    }

    private @Nullable Document[] byColumn(Document object) {
        @Nullable Document[] fields = new Document[readers.size()];
        object.forEachField((name, field) -> {
            int position = positions.computeIfAbsent(name, this::positionOf);
            if (position != ColumnMapping.ABSENT) {
                if (fields[position] != null) {
                    throw new BadValue(
                            ErrorCode.DUPLICATE_COLUMN,
                            "Two fields are for column "
                                    + table.columns().get(position).name());
                }
                fields[position] = field;
            }
        });
        return fields;
    }

    private int positionOf(String field) {
        int position = ColumnMapping.find(table.columns(), field);
        return position != ColumnMapping.ABSENT
                ? position
                : ColumnMapping.find(
                        table.columns(), BETWEEN_WORDS.matcher(field).replaceAll("_"));
    }

    private void fillDefaults(List<Entry> entries, int position, Function<Column, ColumnDefault> defaults) {
        List<List<Datum>> rows = entries.stream()
                .flatMap(entry -> Stream.ofNullable(entry.row))
                .filter(row -> row.get(position) == Datum.Marker.DEFAULT)
                .toList();
        if (rows.isEmpty()) {
            return;
        }
        ColumnDefault given = defaults.apply(table.columns().get(position));
        List<Datum> values = given instanceof ColumnDefault.PerRow varying
                ? varying.next().apply(rows.size())
                : Collections.nCopies(rows.size(), ((ColumnDefault.Fixed) given).value());
        for (int i = 0; i < rows.size(); i++) {
            rows.get(i).set(position, readers.get(position).stored(values.get(i)));
        }
    }
}
