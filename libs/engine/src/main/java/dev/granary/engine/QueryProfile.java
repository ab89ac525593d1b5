package dev.granary.engine;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.granary.model.fragment.Operator;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads DuckDB's profile of a fragment. Of its text only the operators' types are passed on, since it quotes keys and paths. */
final class QueryProfile {
    private static final ObjectMapper JSON = new ObjectMapper(JsonFactory.builder()
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNestingDepth(Integer.MAX_VALUE)
                    .maxStringLength(Integer.MAX_VALUE)
                    .build())
            .build());
    private static final Pattern INPUT = Pattern.compile(".*\\binput_(\\d+)");

    /** A table's hole is filled with these. */
    private static final Set<String> PARTS_OF_SCANS = Set.of("TABLE_SCAN", "FILTER", "PROJECTION", "UNION");

    private final Map<String, Long> tableOfQuery;
    private final List<Operator> operators = new ArrayList<>();

    private record Sources(Set<Long> tables, Set<Integer> inputs, boolean onlyScans) {}

    private QueryProfile(Map<String, Long> tableOfQuery) {
        this.tableOfQuery = tableOfQuery;
    }

    /** Takes, for the query that filled each table's hole, that table's id. */
    static List<Operator> operators(String profile, Map<String, Long> tableOfQuery) {
        QueryProfile reader = new QueryProfile(tableOfQuery);
        try {
            JSON.readTree(profile).path("children").forEach(reader::visit);
        } catch (JsonProcessingException failure) {
            throw new IllegalStateException("The engine's profile is not JSON");
        }
        return reader.operators;
    }

    /** Returns the time that the operator above answers for, as it does for the projections that compute its arguments. */
    private long visit(JsonNode node) {
        String type = node.path("operator_type").asText();
        Sources sources = sourcesOf(node);
        if (sources.onlyScans && sources.tables.size() == 1 && sources.inputs.isEmpty()) {
            operators.add(new Operator(
                    Operator.Kind.SCAN, "SCAN", sources.tables, sources.inputs, rowsOf(node), nanos(node, "cpu_time")));
            return 0;
        }
        int place = operators.size();
        long nanos = nanos(node, "operator_timing");
        for (JsonNode input : node.path("children")) {
            nanos += visit(input);
        }
        Operator.Kind kind = kindOf(type);
        if (kind == null) {
            return nanos;
        }
        operators.add(
                place, new Operator(kind, type.replace('_', ' '), sources.tables, sources.inputs, rowsOf(node), nanos));
        return 0;
    }

    private Sources sourcesOf(JsonNode node) {
        Set<Long> tables = new HashSet<>();
        Set<Integer> inputs = new HashSet<>();
        JsonNode details = node.path("extra_info");
        String read = details.has("Table")
                ? details.path("Table").asText()
                : details.path("Filename(s)").asText().replaceFirst(", .*", "");
        Matcher input = INPUT.matcher(read);
        if (input.matches()) {
            inputs.add(Integer.valueOf(input.group(1)));
        } else if (!read.isEmpty()) {
            Pattern name = Pattern.compile(Pattern.quote(read) + "\\b");
            tableOfQuery.forEach((query, table) -> {
                if (name.matcher(query).find()) {
                    tables.add(table);
                }
            });
        }
        boolean onlyScans = PARTS_OF_SCANS.contains(node.path("operator_type").asText());
        for (JsonNode child : node.path("children")) {
            Sources below = sourcesOf(child);
            tables.addAll(below.tables);
            inputs.addAll(below.inputs);
            onlyScans &= below.onlyScans;
        }
        return new Sources(tables, inputs, onlyScans);
    }

    private static Operator.@Nullable Kind kindOf(String type) {
        // A delimiter join returns no rows itself: it feeds a join below it.
        if ((type.endsWith("JOIN") && !type.endsWith("DELIM_JOIN")) || type.equals("CROSS_PRODUCT")) {
            return Operator.Kind.JOIN;
        } else if (type.endsWith("GROUP_BY") || type.endsWith("AGGREGATE")) {
            return Operator.Kind.GROUP;
        }
        return switch (type) {
            case "FILTER" -> Operator.Kind.FILTER;
            case "WINDOW", "STREAMING_WINDOW" -> Operator.Kind.WINDOW;
            case "ORDER_BY", "TOP_N", "LIMIT", "STREAMING_LIMIT" -> Operator.Kind.SORT;
            default -> null;
        };
    }

    private static long rowsOf(JsonNode node) {
        return node.path("operator_type").asText().equals("UNION")
                ? node.path("children")
                        .valueStream()
                        .mapToLong(QueryProfile::rowsOf)
                        .sum()
                : node.path("operator_cardinality").asLong();
    }

    private static long nanos(JsonNode node, String seconds) {
        return Math.round(node.path(seconds).asDouble() * 1e9);
    }
}
