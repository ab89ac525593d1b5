package dev.granary.e2e.sql;

import dev.granary.client.GranaryClient;
import dev.granary.client.Result;
import java.math.BigDecimal;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;

/** Gets answers with an optimisation off, and writes rows as lines to compare. */
public final class Answers {
    static final List<String> SWITCHES = List.of(
            "partition_pruning",
            "partition_wise",
            "cell_storage_index",
            "index_lookups",
            "cell_flash_cache",
            "cell_offload_processing",
            "duplicated_tables");
    /** These are tried only on random queries. Most do nothing unless the session plans as if tables were large. */
    static final List<String> SWITCHES_FOR_LARGE_TABLES = List.of(
            "join_pruning",
            "join_filters",
            "granules",
            "shared_scans",
            "unnest_subquery",
            "join_sides",
            "unordered_gather",
            "group_by_placement");

    private Answers() {}

    static Result without(String optimization, GranaryClient session, String query) {
        return without(List.of(optimization), session, query);
    }

    static Result without(List<String> optimizations, GranaryClient session, String query) {
        set(optimizations, false, session);
        try {
            return session.query(query);
        } finally {
            set(optimizations, true, session);
        }
    }

    private static void set(List<String> optimizations, boolean on, GranaryClient session) {
        session.execute(optimizations.stream()
                .map(name -> "ALTER SESSION SET " + name + " = " + on)
                .collect(Collectors.joining(";")));
    }

    public static List<String> lines(Result result) {
        return result.rows().stream().map(Answers::line).toList();
    }

    static String line(List<?> row) {
        return row.stream()
                .map(value -> value instanceof BigDecimal number
                        ? number.stripTrailingZeros().toPlainString()
                        : Objects.toString(value, "NULL"))
                .collect(Collectors.joining(" | "));
    }
}
