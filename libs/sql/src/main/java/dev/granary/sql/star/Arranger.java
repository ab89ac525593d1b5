package dev.granary.sql.star;

import com.google.common.collect.Maps;
import dev.granary.model.catalog.FlashCachePolicy;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.catalog.Table;
import dev.granary.model.fragment.Arrangement;
import dev.granary.model.fragment.TableRead;
import dev.granary.model.placement.Placement;
import dev.granary.model.placement.WarehouseState;
import dev.granary.model.schema.Attribute;
import dev.granary.model.schema.Declarations;
import dev.granary.model.security.ObjectPrivilege;
import dev.granary.model.security.Rights;
import dev.granary.model.security.Securable;
import dev.granary.model.type.PhysicalType;
import dev.granary.sql.split.ScanLocations;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Works out how the flash cache is to hold a table, from its clustering and its join indexes. */
final class Arranger {
    /** Every read of the facts names all the segments of their dimensions. */
    private static final int MAX_DIMENSION_SEGMENTS = 1000;

    private final Snapshot snapshot;
    private final Placement placement;
    private final Table facts;
    private final Map<Long, Boolean> atHand = new HashMap<>();
    /** By path, the attributes of each dimension. A path comes after the shorter ones that it begins with. */
    private final Map<List<Attribute.Hop>, SortedSet<Integer>> dimensions = new LinkedHashMap<>();

    private Arranger(WarehouseState state, Table facts) {
        this.snapshot = state.snapshot();
        this.placement = state.placement();
        this.facts = facts;
    }

    static Arrangement of(WarehouseState state, Table facts) {
        return new Arranger(state, facts).arrange();
    }

    private Arrangement arrange() {
        Declarations declared = facts.definition().declarations();
        List<Attribute> clustering = declared.clustering().stream()
                .filter(this::canBeCoded)
                .filter(this::isReadable)
                .toList();
        clustering.forEach(this::add);
        declared.indexes().stream()
                .filter(index -> index.unusableParts().isEmpty())
                .flatMap(index -> index.joined().stream())
                .filter(this::canBeCoded)
                .forEach(this::add);
        List<Attribute.Hop> firsts =
                dimensions.keySet().stream().map(path -> path.get(0)).distinct().toList();
        return new Arrangement(
                firsts.stream()
                        .map(first -> new Arrangement.Coding(
                                pathsFrom(first).stream().map(this::link).toList()))
                        .toList(),
                clustering.stream()
                        .map(key -> key.path().isEmpty()
                                ? new Arrangement.SortKey(Arrangement.FACTS, Arrangement.FACTS, key.columnId())
                                : new Arrangement.SortKey(
                                        firsts.indexOf(key.path().get(0)),
                                        pathsFrom(key.path().get(0)).indexOf(key.path()),
                                        key.columnId()))
                        .toList());
    }

    private void add(Attribute attribute) {
        List<Attribute.Hop> path = attribute.path();
        for (int length = 1; length <= path.size(); length++) {
            dimensions
                    .computeIfAbsent(path.subList(0, length), absent -> new TreeSet<>())
                    .addAll(length == path.size() ? Set.of(attribute.columnId()) : Set.of());
        }
    }

    /** The order of the rows tells their owner of the values that they are sorted by. */
    private boolean isReadable(Attribute attribute) {
        Rights owner = new Rights(snapshot, facts.definition().name().schema());
        return attribute.path().stream()
                .allMatch(hop ->
                        owner.may(Securable.of(snapshot.table(hop.tableId()).definition()), ObjectPrivilege.SELECT));
    }

    /** The cache compares the keys without converting them. */
    private boolean canBeCoded(Attribute attribute) {
        if (!attribute.existsIn(snapshot, facts.definition().id())) {
            return false;
        }
        Table from = facts;
        for (Attribute.Hop hop : attribute.path()) {
            Table to = snapshot.table(hop.tableId());
            for (int i = 0; i < hop.keyColumnIds().size(); i++) {
                PhysicalType left = typeOf(from, hop.fromColumnIds().get(i));
                PhysicalType right = typeOf(to, hop.keyColumnIds().get(i));
                if (!(left.equals(right) || (left.isInteger() && right.isInteger()))) {
                    return false;
                }
            }
            if (!atHand.computeIfAbsent(hop.tableId(), id -> ScanLocations.isSmall(to) || liesWithFacts(to))) {
                return false;
            }
            from = to;
        }
        return true;
    }

    /** A larger dimension would have to be copied to every cell. */
    private boolean liesWithFacts(Table dimension) {
        return dimension.segments().size() <= MAX_DIMENSION_SEGMENTS
                && Stream.concat(dimension.segments().stream(), facts.segments().stream())
                                .map(segment ->
                                        placement.cellsOf(segment.id()).stream().findFirst())
                                .distinct()
                                .limit(2)
                                .count()
                        < 2;
    }

    private List<List<Attribute.Hop>> pathsFrom(Attribute.Hop first) {
        return dimensions.keySet().stream()
                .filter(path -> path.get(0).equals(first))
                .toList();
    }

    private Arrangement.Link link(List<Attribute.Hop> path) {
        Attribute.Hop hop = path.get(path.size() - 1);
        Table table = snapshot.table(hop.tableId());
        SortedSet<Integer> attributes = Objects.requireNonNull(dimensions.get(path));
        SortedSet<Integer> read = new TreeSet<>(attributes);
        read.addAll(hop.keyColumnIds());
        dimensions.keySet().stream()
                .filter(longer -> longer.subList(0, longer.size() - 1).equals(path))
                .forEach(longer -> read.addAll(longer.get(path.size()).fromColumnIds()));
        // Just these columns, so that a change to another leaves the codes valid.
        List<TableRead.SegmentFile> files = table.segments().stream()
                .map(segment -> TableRead.SegmentFile.of(segment.withColumns(segment.columns().stream()
                        .filter(column -> read.contains(column.columnId()))
                        .toList())))
                .toList();
        return new Arrangement.Link(
                pathsFrom(path.get(0)).indexOf(path.subList(0, path.size() - 1)),
                hop.fromColumnIds(),
                hop.keyColumnIds(),
                List.copyOf(attributes),
                new TableRead(
                        hop.tableId(),
                        FlashCachePolicy.BYPASS,
                        Maps.toMap(read, id -> typeOf(table, id)),
                        List.copyOf(read),
                        files,
                        Set.of()));
    }

    private static PhysicalType typeOf(Table table, int columnId) {
        return table.width(table.definition().column(columnId)).type();
    }
}
