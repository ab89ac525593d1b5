package dev.granary.coordinator.partition;

import dev.granary.coordinator.compact.Rewriter;
import dev.granary.model.catalog.Column;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.catalog.Table;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.encryption.Encryption;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.partition.Division;
import dev.granary.model.partition.Part;
import dev.granary.model.partition.Partition;
import dev.granary.model.partition.Partitioning;
import dev.granary.model.partition.edit.Draft;
import dev.granary.model.partition.edit.Reshaping;
import dev.granary.model.partition.edit.Steps;
import dev.granary.model.redo.PartitionChange;
import dev.granary.model.redo.Precondition;
import dev.granary.model.segment.Segment;
import dev.granary.model.type.Datum;
import dev.granary.sql.statement.PartitionStatement;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * EXCHANGE. The rows that come in are always validated, even WITHOUT VALIDATION, because pruning and joins trust a
 * leaf's bounds; most often the segments' statistics prove it, and nothing is read.
 */
final class Swap {
    private final Rewriter rewriter;
    private final Work work;
    private final TableDefinition table;
    private final Table other;
    private final Part part;

    Swap(Rewriter rewriter, PartitionStatement.Exchange statement, Work work) {
        this.rewriter = rewriter;
        this.work = work;
        this.table = withStep(
                work.table(statement.table()).definition(), statement.target().step(), work);
        this.other = work.table(statement.other());
        this.part = statement.target().finder().apply(table);
    }

    /** An interval's partition is made in the same commit, so that a refused exchange leaves none behind. */
    private static TableDefinition withStep(TableDefinition table, @Nullable Datum step, Work work) {
        if (step == null) {
            return table;
        }
        Draft draft = new Draft(table, work.state().snapshot());
        Steps.create(draft, step);
        Reshaping reshaping = draft.finish();
        work.add(new PartitionChange.Repartition(table.id(), reshaping));
        return table.withPartitioning(reshaping.applyTo(table.partitioning()));
    }

    void prepare() {
        requireSameColumns();
        requireSameLeaves();
        List<Partition> others = other.definition().partitioning().partitions();
        work.lock(table, part.leaves().stream().map(Partition::leafId).toList());
        work.lock(other.definition(), others.stream().map(Partition::leafId).toList());
        work.refresh();
        Table giver = work.table(other.definition());
        for (int i = 0; i < others.size(); i++) {
            requireStillEncrypted(part.leaves().get(i), others.get(i));
            int leafId = part.leaves().get(i).leafId();
            int otherLeafId = others.get(i).leafId();
            List<Segment> arriving = PartitionChange.ExchangeLeaves.segmentsFor(table, giver, otherLeafId);
            validate(arriving, part.start() + i);
            work.add(new PartitionChange.ExchangeLeaves(
                    table.id(),
                    leafId,
                    other.definition().id(),
                    otherLeafId,
                    arriving.stream().map(Segment::id).toList()));
        }
        if (part.division().hasSubpartitions()) {
            // Subpartitions that grew meanwhile could send out rows that their counterparts do not take.
            work.require(new Precondition.PartitioningIs(
                    table.id(), table.partitioning().version()));
            work.require(new Precondition.PartitioningIs(
                    other.definition().id(), other.definition().partitioning().version()));
        }
    }

    /** Where the other table is partitioned, it has already routed its rows as the subpartitions would. */
    private void validate(List<Segment> arriving, int position) {
        Partitioning partitioning = table.partitioning();
        List<Segment> doubtful = arriving.stream()
                .filter(segment ->
                        !partitioning.partAt(position, 0).provablyTakes(segment) || !part.provablyTakes(segment))
                .toList();
        if (!doubtful.isEmpty()) {
            new KeyReader(
                            rewriter,
                            work,
                            table,
                            List.of(partitioning.partitions().get(position).leafId()),
                            key -> "%s holds rows that do not belong in %s of %s, such as one with %s"
                                    .formatted(other.definition().name(), part, table.name(), key))
                    .onlyLeafOf(doubtful);
        }
    }

    private void requireSameColumns() {
        List<Column> own = table.columns();
        List<Column> others = other.definition().columns();
        if (own.size() != others.size()) {
            throw mismatch("it has %d columns, not %d".formatted(others.size(), own.size()));
        }
        for (int i = 0; i < own.size(); i++) {
            if (!own.get(i).type().equals(others.get(i).type())
                    || own.get(i).notNull() != others.get(i).notNull()) {
                throw mismatch("its column %d is %s, not %s".formatted(i + 1, shown(others.get(i)), shown(own.get(i))));
            } else if (!Objects.equals(own.get(i).encryption(), others.get(i).encryption())) {
                throw new GranaryException(
                        ErrorCode.ENCRYPTION_MISMATCH,
                        "%s cannot be exchanged with %s of %s: only one of them has column %d encrypted"
                                .formatted(other.definition().name(), part, table.name(), i + 1));
            }
        }
    }

    /** Tablespaces go with the rows, so the leaf's later rows would be stored in the clear too. */
    private void requireStillEncrypted(Partition leaf, Partition arriving) {
        Snapshot snapshot = work.state().snapshot();
        if (Encryption.covers(snapshot, table, leaf) && !Encryption.covers(snapshot, other.definition(), arriving)) {
            throw new GranaryException(
                    ErrorCode.ENCRYPTION_MISMATCH,
                    "%s cannot be exchanged with %s of %s, which is encrypted; MOVE it to an encrypted tablespace first"
                            .formatted(other.definition().name(), part, table.name()));
        }
    }

    private void requireSameLeaves() {
        Partitioning theirs = other.definition().partitioning();
        if (!part.division().hasSubpartitions()) {
            if (theirs.method() != Partitioning.Method.NONE) {
                throw mismatch("it is partitioned");
            }
            return;
        }
        Division subpartitions = part.division().below(part.index());
        if (theirs.isComposite()
                || theirs.interval() != null
                || theirs.method() != subpartitions.method()
                || !positions(theirs.keyColumnIds(), other.definition())
                        .equals(positions(subpartitions.keyColumnIds(), table))
                || !sameBounds(theirs.division(), subpartitions)) {
            throw mismatch("it must be partitioned just as " + part.name() + " is subpartitioned");
        }
    }

    private static boolean sameBounds(Division left, Division right) {
        return left.method() == Partitioning.Method.LIST
                ? left.size() == right.size() && left.listed().equals(right.listed())
                : left.bounds().equals(right.bounds());
    }

    private static List<Integer> positions(List<Integer> columnIds, TableDefinition owner) {
        return columnIds.stream().map(owner::indexOf).toList();
    }

    private static String shown(Column column) {
        return column.name() + " " + column.type() + (column.notNull() ? " NOT NULL" : "");
    }

    private GranaryException mismatch(String reason) {
        return new GranaryException(
                ErrorCode.EXCHANGE_MISMATCH,
                "%s cannot be exchanged with %s of %s: %s"
                        .formatted(other.definition().name(), part, table.name(), reason));
    }
}
