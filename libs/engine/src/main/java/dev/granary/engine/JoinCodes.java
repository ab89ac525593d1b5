package dev.granary.engine;

import dev.granary.model.fragment.Arrangement;
import dev.granary.model.fragment.Star;
import dev.granary.model.fragment.TableRead;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The dictionaries of a {@link NativeTable}. For each coding, one table gives the code of each key of the dimension, and
 * another the attributes of each code. Codes ascend with the attributes, coarsest first, so a condition on a level of a
 * hierarchy keeps one range of them, by which the engine skips row groups.
 */
final class JoinCodes {
    private final String database;
    private final Arrangement arrangement;
    private final Set<Integer> usable = ConcurrentHashMap.newKeySet();

    JoinCodes(String database, Arrangement arrangement) {
        this.database = database;
        this.arrangement = arrangement;
    }

    static String codeColumn(int coding) {
        return "code_" + coding;
    }

    /** Where the cache has this coding; -1 if it has none, or its dimension repeats a key. */
    int indexOf(Arrangement.Coding coding) {
        int index = arrangement.codings().indexOf(coding);
        return usable.contains(index) ? index : -1;
    }

    Set<Integer> usable() {
        return Set.copyOf(usable);
    }

    /** For dictionaries that are in the file already. */
    void reopen(Set<Integer> usableCodings) {
        usable.addAll(usableCodings);
    }

    void create(EngineSession session, Function<TableRead, String> dimensions) {
        for (int coding = 0; coding < arrangement.codings().size(); coding++) {
            create(session, coding, dimensions);
        }
    }

    private void create(EngineSession session, int coding, Function<TableRead, String> dimensions) {
        List<Arrangement.Link> links = arrangement.codings().get(coding).links();
        List<String> keys = keysOf(coding);
        List<String> attributes = new ArrayList<>();
        List<String> selected = new ArrayList<>();
        StringBuilder from = new StringBuilder();
        for (int i = 0; i < links.size(); i++) {
            Arrangement.Link link = links.get(i);
            String alias = "l" + i + ".";
            from.append(i == 0 ? "" : " LEFT JOIN ").append("(%s) l%s".formatted(dimensions.apply(link.rows()), i));
            if (i > 0) {
                from.append(" ON ")
                        .append(equal(
                                columns("l" + link.parent() + ".", link.fromColumnIds()),
                                columns(alias, link.keyColumnIds())));
            }
            for (int id : link.attributeIds()) {
                attributes.add(attribute(i, id));
                selected.add(alias + TableRead.columnName(id) + " AS " + attribute(i, id));
            }
            attributes.add(found(i));
            selected.add(columns(alias, link.keyColumnIds()).get(0) + " IS NOT NULL AS " + found(i));
        }
        List<String> ownKeys = columns("l0.", links.get(0).keyColumnIds());
        IntStream.range(0, keys.size()).forEach(i -> selected.add(ownKeys.get(i) + " AS " + keys.get(i)));
        session.update("CREATE OR REPLACE TEMP TABLE members AS SELECT %s FROM %s WHERE %s IS NOT NULL"
                .formatted(String.join(", ", selected), from, String.join(" IS NOT NULL AND ", ownKeys)));
        boolean unique = session.list(
                        "SELECT 1 FROM members GROUP BY %s HAVING count(*) > 1 LIMIT 1"
                                .formatted(String.join(", ", keys)),
                        row -> true)
                .isEmpty();
        List<String> sorting = arrangement.order().stream()
                .filter(key -> key.coding() == coding)
                .map(key -> attribute(key.link(), key.columnId()))
                .toList();
        String ranks = sorting.stream()
                .map(name -> ", CAST(dense_rank() OVER (ORDER BY %s) AS INTEGER) AS rank_%s".formatted(name, name))
                .collect(Collectors.joining());
        session.update(
                "CREATE OR REPLACE TABLE %s AS SELECT *, CAST(dense_rank() OVER (ORDER BY %s) AS INTEGER) AS code%s FROM members WHERE %s"
                        .formatted(keyTable(coding), coarsestFirst(session, sorting, attributes), ranks, unique));
        session.update("CREATE OR REPLACE TABLE %s AS SELECT DISTINCT ON (code) code, %s FROM %s ORDER BY code"
                .formatted(valueTable(coding), String.join(", ", attributes), keyTable(coding)));
        if (unique) {
            usable.add(coding);
        }
    }

    private static String coarsestFirst(EngineSession session, List<String> sorting, List<String> attributes) {
        Map<String, Long> values = new HashMap<>();
        for (String name : attributes) {
            values.put(
                    name,
                    session.list("SELECT count(DISTINCT " + name + ") FROM members", row -> row.getLong(1))
                            .get(0));
        }
        return Stream.concat(
                        sorting.stream(),
                        attributes.stream().sorted(Comparator.comparingLong(name -> values.getOrDefault(name, 0L))))
                .distinct()
                .collect(Collectors.joining(", "));
    }

    /** The join that gives the rows called f their code, as {@link #codeOf}. */
    String lookUp(int coding) {
        List<Integer> from = arrangement.codings().get(coding).links().get(0).fromColumnIds();
        return " LEFT JOIN %s k%s ON %s"
                .formatted(
                        keyTable(coding),
                        coding,
                        equal(
                                columns("f.", from),
                                keysOf(coding).stream()
                                        .map(key -> "k" + coding + "." + key)
                                        .toList()));
    }

    static String codeOf(int coding) {
        return "k" + coding + ".code";
    }

    /** After every {@link #lookUp}. */
    Stream<String> sortKeys() {
        return arrangement.order().stream()
                .map(key -> key.coding() == Arrangement.FACTS
                        ? "f." + TableRead.columnName(key.columnId())
                        : "k" + key.coding() + ".rank_" + attribute(key.link(), key.columnId()));
    }

    /** The query that stands in for a dimension. */
    String dimension(int coding, Star.CodedJoin join, List<Integer> columnIds) {
        return columnIds.stream()
                .map(id -> (join.columnIds().contains(id) ? "code" : attribute(join.link(), id)) + " AS "
                        + TableRead.columnName(id))
                .collect(Collectors.joining(
                        ", ",
                        "SELECT ",
                        " FROM " + valueTable(coding) + (join.link() == 0 ? "" : " WHERE " + found(join.link()))));
    }

    private List<String> keysOf(int coding) {
        return arrangement.codings().get(coding).links().get(0).keyColumnIds().stream()
                .map(id -> "key_" + id)
                .toList();
    }

    private String keyTable(int coding) {
        return database + ".main.keys_" + coding;
    }

    private String valueTable(int coding) {
        return database + ".main.values_" + coding;
    }

    private static String attribute(int link, int columnId) {
        return "a" + link + "_" + columnId;
    }

    private static String found(int link) {
        return "found_" + link;
    }

    private static List<String> columns(String qualifier, List<Integer> ids) {
        return ids.stream().map(id -> qualifier + TableRead.columnName(id)).toList();
    }

    private static String equal(List<String> left, List<String> right) {
        return IntStream.range(0, left.size())
                .mapToObj(i -> left.get(i) + " = " + right.get(i))
                .collect(Collectors.joining(" AND "));
    }
}
