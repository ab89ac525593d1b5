package dev.granary.model.encryption;

import dev.granary.model.catalog.Column;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.catalog.Tablespaces;
import dev.granary.model.partition.Interval;
import dev.granary.model.partition.Partition;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The ENCRYPT clause of a tablespace or a column. */
public record Encryption(String algorithm) {
    public static final Encryption AES256 = new Encryption("AES256");

    /** Whether a leaf's segments must be encrypted. One encrypted column encrypts whole files. */
    public static boolean covers(Snapshot snapshot, TableDefinition table, Partition leaf) {
        return isOfColumn(table.columns()) || isOfTablespace(snapshot, leaf.tablespaceId());
    }

    /** Whether any of a table's rows are encrypted, or those of its next partition would be. */
    public static boolean coversAny(Snapshot snapshot, TableDefinition table) {
        return isOfColumn(table.columns())
                || (Tablespaces.all(snapshot).anyMatch(tablespace -> tablespace.encryption() != null)
                        && tablespaceOf(snapshot, table).isPresent());
    }

    /** Whether all of a table's rows are encrypted. An interval's next partition may go to any tablespace. */
    public static boolean coversAll(Snapshot snapshot, TableDefinition table) {
        return isOfColumn(table.columns())
                || (table.partitioning().interval() == null
                        && table.partitioning().partitions().stream()
                                .allMatch(leaf -> isOfTablespace(snapshot, leaf.tablespaceId())));
    }

    /** One of the encrypted tablespaces that a table uses. */
    public static Optional<Long> tablespaceOf(Snapshot snapshot, TableDefinition table) {
        return tablespacesOf(table).filter(id -> isOfTablespace(snapshot, id)).findFirst();
    }

    public static boolean isOfColumn(List<Column> columns) {
        return columns.stream().anyMatch(column -> column.encryption() != null);
    }

    private static Stream<Long> tablespacesOf(TableDefinition table) {
        Interval interval = table.partitioning().interval();
        Stream<Long> ofSteps = interval == null ? Stream.empty() : interval.tablespaceIds().stream();
        return Stream.concat(
                Stream.concat(Stream.ofNullable(table.tablespaceId()), ofSteps),
                table.partitioning().partitions().stream().flatMap(leaf -> Stream.ofNullable(leaf.tablespaceId())));
    }

    private static boolean isOfTablespace(Snapshot snapshot, @Nullable Long id) {
        return id != null
                && Tablespaces.find(snapshot, id)
                        .filter(found -> found.encryption() != null)
                        .isPresent();
    }

    /** Whether rows that are encrypted in one table could be stored in the clear in another. */
    public static boolean wouldExpose(Snapshot snapshot, TableDefinition from, TableDefinition to) {
        return coversAny(snapshot, from) && !coversAll(snapshot, to);
    }
}
