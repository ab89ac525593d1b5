package dev.granary.sql.system;

import dev.granary.model.catalog.Compression;
import dev.granary.model.catalog.ObjectName;
import dev.granary.model.catalog.Table;
import dev.granary.model.partition.Division;
import dev.granary.model.partition.Interval;
import dev.granary.model.partition.Partition;
import dev.granary.model.segment.Segment;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One of a table's partitions or subpartitions, or all of an unpartitioned table. */
record Part(Facts facts, Table table, Division division, int index) {
    static Stream<Part> partitionsOf(Facts facts, Table table) {
        return of(facts, table, table.definition().partitioning().division());
    }

    static Stream<Part> partitions(Facts facts) {
        return facts.tables().filter(Part::isPartitioned).flatMap(table -> partitionsOf(facts, table));
    }

    static boolean isPartitioned(Table table) {
        return !table.definition().partitioning().levels().isEmpty();
    }

    static long rows(Stream<Segment> segments) {
        return segments.mapToLong(Segment::liveRows).sum();
    }

    static long bytes(Stream<Segment> segments) {
        return segments.mapToLong(Segment::bytes).sum();
    }

    Stream<Part> subpartitions() {
        return isComposite() ? of(facts, table, division.below(index)) : Stream.empty();
    }

    /** The parts that hold rows themselves. */
    Stream<Part> leaves() {
        return isComposite() ? subpartitions() : Stream.of(this);
    }

    ObjectName tableName() {
        return table.definition().name();
    }

    String name() {
        return division.name(index);
    }

    int position() {
        return index + 1;
    }

    boolean isComposite() {
        return division.hasSubpartitions();
    }

    int subpartitionCount() {
        return isComposite() ? division.leaves(index).size() : 0;
    }

    /** Whether an INTERVAL made it. */
    boolean isStep() {
        Interval interval = table.definition().partitioning().interval();
        return interval != null && interval.isStep(firstLeaf().valuesAt(0).get(0));
    }

    /** "PARTITION", "SUBPARTITION", or nothing for an unpartitioned table. */
    String kind() {
        return division.depth() > 0 ? "SUBPARTITION" : isPartitioned(table) ? "PARTITION" : "";
    }

    Partition firstLeaf() {
        return division.leaves(index).get(0);
    }

    String highValue() {
        return Spelling.highValue(table.definition(), division.keyColumnIds(), division.values(index));
    }

    @Nullable
    String tablespace() {
        Partition.Parent parent = isComposite() ? firstLeaf().parent() : null;
        return facts.tablespace(parent == null ? firstLeaf().tablespaceId() : parent.tablespaceId());
    }

    Compression compression() {
        Partition.Parent parent = isComposite() ? firstLeaf().parent() : null;
        return parent == null
                ? table.definition().compressionOf(firstLeaf())
                : Objects.requireNonNullElse(
                        parent.compression(), table.definition().compression());
    }

    @Nullable
    Long blocks() {
        return facts.sized(table, () -> Spelling.blocks(bytes(segments())));
    }

    Stream<Segment> segments() {
        return division.leaves(index).stream().flatMap(leaf -> table.leaf(leaf.leafId()).segments().stream());
    }

    private static Stream<Part> of(Facts facts, Table table, Division division) {
        return IntStream.range(0, division.size()).mapToObj(index -> new Part(facts, table, division, index));
    }
}
