package dev.granary.operator.table.plan;

import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What the warehouse says about one table.
 *
 * @param table null if there is none
 * @param ledger the table's entries in the {@link Ledger}; null if the warehouse has no ledger yet
 */
public record TableState(
        @Nullable Table table,
        Map<String, Tablespace> tablespaces,
        @Nullable Map<String, String> ledger) {
    /**
     * A table that exists.
     *
     * @param method how it is partitioned, such as {@code RANGE (SVC), LIST (CUST)}
     * @param compression what new partitions get
     */
    public record Table(List<Column> columns, String method, String compression, List<Partition> partitions) {}

    /** A column, with its type as DESCRIBE spells it. */
    public record Column(String name, String type, boolean notNull) {
        String definition() {
            return notNull ? type + " NOT NULL" : type;
        }
    }

    /**
     * A range of dates.
     *
     * @param end its exclusive bound, or {@link LocalDateTime#MAX} for MAXVALUE
     */
    public record Partition(String name, LocalDateTime end, List<Leaf> leaves) {
        boolean isBounded() {
            return !end.equals(LocalDateTime.MAX);
        }
    }

    /**
     * A subpartition, or a partition that has none.
     *
     * @param values a subpartition's list as SQL; empty for a partition
     */
    /** The rows are negative where there are some, but a policy or a protected schema hides how many. */
    public record Leaf(String name, String values, String tablespace, String compression, long rows, long bytes) {
        private static final Pattern VALUE = Pattern.compile("'[^']*+(?:''[^']*+)*+'|[^', ]+");

        List<String> literals() {
            return VALUE.matcher(values).results().map(MatchResult::group).toList();
        }

        boolean isDefault() {
            return values.equals("DEFAULT");
        }

        /** Its kind and name, for SQL. */
        String reference() {
            return (values.isEmpty() ? "PARTITION " : "SUBPARTITION ") + Sql.name(name);
        }
    }

    /**
     * A tablespace of the warehouse.
     *
     * @param status ONLINE, READ ONLY or OFFLINE
     * @param leaves how many leaves of any table it holds
     */
    public record Tablespace(String name, String status, long leaves) {
        boolean isWritable() {
            return status.equals("ONLINE");
        }

        boolean isReadOnly() {
            return status.equals("READ ONLY");
        }

        /** Whether its state concerns one leaf alone. Any new table may come to USERS. */
        boolean isPrivate() {
            return leaves == 1 && !name.equals("USERS");
        }
    }

    public List<Partition> partitions() {
        return table == null ? List.of() : table.partitions();
    }

    Tablespace tablespaceOf(Leaf leaf) {
        Tablespace found = tablespaces.get(leaf.tablespace());
        if (found == null) {
            throw new GranaryException(
                    ErrorCode.CONCURRENT_CHANGE, "A tablespace changed while the dictionary was read");
        }
        return found;
    }
}
