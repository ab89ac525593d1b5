package dev.granary.sql.system;

import dev.granary.model.catalog.Column;
import dev.granary.model.catalog.KeyRing;
import dev.granary.model.catalog.ObjectName;
import dev.granary.model.catalog.Table;
import dev.granary.model.encryption.DataKey;
import dev.granary.model.encryption.Seal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The views of encrypted columns and of keys. */
final class EncryptionViews {
    private record Encrypted(ObjectName table, Column column) {}

    private record Used(DataKey key, boolean current, long segments) {}

    private EncryptionViews() {}

    static List<SystemView<?>> all() {
        List<SystemView<?>> views = new ArrayList<>(
                SystemViews.inThreeForms(new SystemView<Encrypted>("ENCRYPTED_COLUMNS", EncryptionViews::columns)
                        .named("OWNER", "TABLE_NAME", Encrypted::table)
                        .text("COLUMN_NAME", row -> row.column().name())
                        .text("ENCRYPTION_ALG", row -> "AES 256 bits key")
                        .text("SALT", row -> "YES")
                        .text("INTEGRITY_ALG", row -> "GCM")));
        views.add(new SystemView<Used>("V$ENCRYPTION_KEYS", EncryptionViews::keys)
                .text("KEY_ID", row -> row.key().id())
                .text("MASTER_KEY_ID", row -> row.key().masterId())
                .date("CREATION_TIME", row -> Instant.ofEpochMilli(row.key().createdMillis()))
                .flag("ACTIVE", Used::current, "YES", "NO")
                .number("SEGMENTS", Used::segments));
        return views;
    }

    private static Stream<Encrypted> columns(Facts facts) {
        return facts.tables()
                .map(Table::definition)
                .flatMap(table -> table.columns().stream()
                        .filter(column -> column.encryption() != null)
                        .map(column -> new Encrypted(table.name(), column)));
    }

    private static Stream<Used> keys(Facts facts) {
        KeyRing ring = KeyRing.of(facts.snapshot());
        Map<String, Long> segments = facts.snapshot().tables().values().stream()
                .flatMap(table -> table.segments().stream())
                .flatMap(segment -> Stream.ofNullable(segment.seal()))
                .collect(Collectors.groupingBy(Seal::keyId, Collectors.counting()));
        return ring.keys().stream()
                .map(key ->
                        new Used(key, ring.current().equals(Optional.of(key)), segments.getOrDefault(key.id(), 0L)));
    }
}
