package dev.granary.engine;

import dev.granary.model.fragment.Arrangement;
import dev.granary.model.fragment.Star;
import dev.granary.model.fragment.Star.Joined;
import dev.granary.model.fragment.TableRead;
import dev.granary.model.type.PhysicalType;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The join indexes of a {@link NativeTable}. A fact has its dimensions' numbers and dates beside it, and for each coding
 * one code for all the text. One table gives those for each key of the dimension, and another the text of each code.
 * Codes ascend with the text, coarsest first, so a condition on a level of a hierarchy keeps one range of them, by which
 * the engine skips row groups.
 */
final class JoinCodes {
    private final String database;
    private final Arrangement arrangement;
    private final Set<Integer> usable = ConcurrentHashMap.newKeySet();

    JoinCodes(String database, Arrangement arrangement) {
        this.database = database;
        this.arrangement = arrangement;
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

    /** Everything that the indexes know of a fact. */
    List<Joined> all() {
        return IntStream.range(0, arrangement.codings().size())
                .mapToObj(this::columnsOf)
                .flatMap(List::stream)
                .toList();
    }

    /** By name, the types of the columns beside a fact that give these. */
    Map<String, PhysicalType> stored(List<Joined> columns) {
        Map<String, PhysicalType> types = new LinkedHashMap<>();
        columns.forEach(column -> types.put(storedName(column), isCoded(column) ? PhysicalType.INT32 : typeOf(column)));
        return types;
    }

    void create(EngineSession session, Function<TableRead, String> dimensions) {
        for (int coding = 0; coding < arrangement.codings().size(); coding++) {
            String members = members(coding, dimensions);
            List<String> texts = columnsOf(coding).stream()
                    .filter(this::isCoded)
                    .map(JoinCodes::name)
                    .toList();
            List<String> selected = new ArrayList<>(keysOf(coding, ""));
            selected.addAll(stored(columnsOf(coding)).keySet());
            String from = members + " m";
            if (!texts.isEmpty()) {
                List<String> sorting = arrangement.order().stream()
                        .filter(key -> key.coding() != Arrangement.FACTS)
                        .map(key -> name(columnOf(key)))
                        .filter(texts::contains)
                        .distinct()
                        .toList();
                createValues(session, coding, members, texts, sorting);
                sorting.forEach(name -> selected.add("rank_" + name));
                from += " JOIN " + valueTable(coding) + " v ON "
                        + texts.stream()
                                .map("m.%1$s IS NOT DISTINCT FROM v.%1$s"::formatted)
                                .collect(Collectors.joining(" AND "));
            }
            session.update("CREATE OR REPLACE TABLE %s AS SELECT %s FROM %s"
                    .formatted(keyTable(coding), String.join(", ", selected), from));
            if (repeatsKey(session, coding)) {
                session.update("DELETE FROM " + keyTable(coding));
            } else {
                usable.add(coding);
            }
        }
    }

    /** The query for each key of a dimension, with its attributes and those of the dimensions behind it. */
    private String members(int coding, Function<TableRead, String> dimensions) {
        List<Arrangement.Link> links = linksOf(coding);
        StringBuilder from = new StringBuilder();
        for (int i = 0; i < links.size(); i++) {
            Arrangement.Link link = links.get(i);
            from.append(i == 0 ? "" : " LEFT JOIN ").append("(%s) l%s".formatted(dimensions.apply(link.rows()), i));
            if (i > 0) {
                from.append(" ON ")
                        .append(equal(
                                columns("l" + link.parent() + ".", link.fromColumnIds()),
                                columns("l" + i + ".", link.keyColumnIds())));
            }
        }
        List<String> ownKeys = columns("l0.", links.get(0).keyColumnIds());
        List<String> selected = new ArrayList<>();
        IntStream.range(0, ownKeys.size())
                .forEach(i -> selected.add(
                        ownKeys.get(i) + " AS " + keysOf(coding, "").get(i)));
        for (Joined column : columnsOf(coding)) {
            String alias = "l" + column.link() + ".";
            String value = column.columnId() == Joined.FOUND
                    ? "CASE WHEN %s IS NOT NULL THEN true END"
                            .formatted(columns(alias, links.get(column.link()).keyColumnIds())
                                    .get(0))
                    : alias + TableRead.columnName(column.columnId());
            selected.add(value + " AS " + name(column));
        }
        return "(SELECT %s FROM %s WHERE %s IS NOT NULL)"
                .formatted(String.join(", ", selected), from, String.join(" IS NOT NULL AND ", ownKeys));
    }

    private void createValues(
            EngineSession session, int coding, String members, List<String> texts, List<String> sorting) {
        session.update("CREATE OR REPLACE TEMP TABLE combinations AS SELECT DISTINCT %s FROM %s"
                .formatted(String.join(", ", texts), members));
        Map<String, Long> values = new HashMap<>();
        for (String name : texts) {
            values.put(
                    name,
                    session.list("SELECT count(DISTINCT " + name + ") FROM combinations", row -> row.getLong(1))
                            .get(0));
        }
        String coarsestFirst = Stream.concat(
                        sorting.stream(),
                        texts.stream().sorted(Comparator.comparingLong(name -> values.getOrDefault(name, 0L))))
                .distinct()
                .collect(Collectors.joining(", "));
        String ranks = sorting.stream()
                .map(", CAST(dense_rank() OVER (ORDER BY %1$s) AS INTEGER) AS rank_%1$s"::formatted)
                .collect(Collectors.joining());
        session.update(
                "CREATE OR REPLACE TABLE %1$s AS SELECT *, CAST(row_number() OVER (ORDER BY %2$s) AS INTEGER) AS %3$s%4$s FROM combinations ORDER BY %3$s"
                        .formatted(valueTable(coding), coarsestFirst, codeName(coding), ranks));
    }

    private boolean repeatsKey(EngineSession session, int coding) {
        return !session.list(
                        "SELECT 1 FROM %s GROUP BY %s HAVING count(*) > 1 LIMIT 1"
                                .formatted(keyTable(coding), String.join(", ", keysOf(coding, ""))),
                        row -> true)
                .isEmpty();
    }

    /** The facts' columns by which {@link #lookUp} finds these. */
    Stream<Integer> foreignKeys(List<Joined> columns) {
        return columns.stream().flatMap(column -> linksOf(column.coding()).get(0).fromColumnIds().stream());
    }

    /** The joins that give the rows called f what is {@link #stored} for these columns. */
    String lookUp(List<Joined> columns) {
        return columns.stream()
                .map(Joined::coding)
                .distinct()
                .map(coding -> " LEFT JOIN %s k%s ON %s"
                        .formatted(
                                keyTable(coding),
                                coding,
                                equal(
                                        columns("f.", linksOf(coding).get(0).fromColumnIds()),
                                        keysOf(coding, "k" + coding + "."))))
                .collect(Collectors.joining());
    }

    /** After a {@link #lookUp} of all columns. */
    Stream<String> sortKeys() {
        return arrangement.order().stream()
                .map(key -> key.coding() == Arrangement.FACTS
                        ? "f." + TableRead.columnName(key.columnId())
                        : (isCoded(columnOf(key)) ? "rank_" : "") + name(columnOf(key)));
    }

    /** Turns rows that have what is {@link #stored} for some columns into rows that have the columns. */
    String decoded(String rows, List<Integer> columnIds, List<Joined> joined) {
        List<String> selected = new ArrayList<>(columns("", columnIds));
        IntStream.range(0, joined.size()).forEach(i -> selected.add(name(joined.get(i)) + " AS " + Star.joinedName(i)));
        String dictionaries = joined.stream()
                .filter(this::isCoded)
                .map(Joined::coding)
                .distinct()
                .map(coding -> " JOIN %s USING (%s)".formatted(valueTable(coding), codeName(coding)))
                .collect(Collectors.joining());
        return "SELECT %s FROM (%s) f%s".formatted(String.join(", ", selected), rows, dictionaries);
    }

    private List<Joined> columnsOf(int coding) {
        List<Joined> columns = new ArrayList<>();
        for (int link = 0; link < linksOf(coding).size(); link++) {
            columns.add(new Joined(coding, link, Joined.FOUND));
            for (int id : linksOf(coding).get(link).attributeIds()) {
                columns.add(new Joined(coding, link, id));
            }
        }
        return columns;
    }

    private static Joined columnOf(Arrangement.SortKey key) {
        return new Joined(key.coding(), key.link(), key.columnId());
    }

    private PhysicalType typeOf(Joined column) {
        return column.columnId() == Joined.FOUND
                ? PhysicalType.BOOLEAN
                : Objects.requireNonNull(linksOf(column.coding())
                        .get(column.link())
                        .rows()
                        .columnTypes()
                        .get(column.columnId()));
    }

    private boolean isCoded(Joined column) {
        return typeOf(column).equals(PhysicalType.TEXT);
    }

    private List<Arrangement.Link> linksOf(int coding) {
        return arrangement.codings().get(coding).links();
    }

    private List<String> keysOf(int coding, String qualifier) {
        return IntStream.range(0, linksOf(coding).get(0).keyColumnIds().size())
                .mapToObj(i -> qualifier + "key_" + i)
                .toList();
    }

    private String keyTable(int coding) {
        return database + ".main.keys_" + coding;
    }

    private String valueTable(int coding) {
        return database + ".main.values_" + coding;
    }

    private String storedName(Joined column) {
        return isCoded(column) ? codeName(column.coding()) : name(column);
    }

    private static String codeName(int coding) {
        return "code_" + coding;
    }

    private static String name(Joined column) {
        return "a%s_%s_%s"
                .formatted(
                        column.coding(),
                        column.link(),
                        column.columnId() == Joined.FOUND ? "found" : column.columnId());
    }

    static List<String> columns(String qualifier, List<Integer> ids) {
        return ids.stream().map(id -> qualifier + TableRead.columnName(id)).toList();
    }

    private static String equal(List<String> left, List<String> right) {
        return IntStream.range(0, left.size())
                .mapToObj(i -> left.get(i) + " = " + right.get(i))
                .collect(Collectors.joining(" AND "));
    }
}
