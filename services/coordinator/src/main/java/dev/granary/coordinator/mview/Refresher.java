package dev.granary.coordinator.mview;

import com.google.common.collect.Maps;
import dev.granary.coordinator.constraint.Probe;
import dev.granary.coordinator.dml.Deletions;
import dev.granary.coordinator.query.StageRows;
import dev.granary.coordinator.session.Transaction;
import dev.granary.coordinator.session.Writes;
import dev.granary.coordinator.statement.Execution;
import dev.granary.model.catalog.Column;
import dev.granary.model.catalog.LeafId;
import dev.granary.model.catalog.MaterializedView;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.catalog.Table;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.catalog.ViewBuild;
import dev.granary.model.catalog.ViewBuild.How;
import dev.granary.model.encryption.Encryption;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.placement.WarehouseState;
import dev.granary.model.redo.Change;
import dev.granary.model.redo.DeleteRows;
import dev.granary.model.redo.Precondition;
import dev.granary.model.redo.RecordBuild;
import dev.granary.model.redo.SchemaChange;
import dev.granary.sql.mview.FastRefresh;
import dev.granary.sql.mview.Replacement;
import dev.granary.sql.mview.StaleRegion;
import dev.granary.sql.mview.StoredView;
import dev.granary.sql.mview.StoredView.Staleness;
import dev.granary.sql.statement.QueryPlan;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.jspecify.annotations.Nullable;

/** Adds one view's refresh to a transaction that holds its locks. Readers see the old rows until that commits. */
final class Refresher {
    /** No partition has this leaf. Its lock lets the refreshes of a view take turns. */
    private static final int VIEW_LEAF = -3;
    /** A delta that is read from files of more rows than this is computed once and kept, rather than twice. */
    private static final double MIN_KEPT_ROWS = 100_000;

    enum Request {
        COMPLETE,
        FAST,
        BY_PARTITION,
        CHEAPEST;

        static Request usualFor(MaterializedView view) {
            return switch (view.refresh().method()) {
                case COMPLETE -> COMPLETE;
                case FAST -> FAST;
                case FORCE, NEVER -> CHEAPEST;
            };
        }
    }

    private final StoredView view;
    private final Execution execution;
    private final Transaction transaction;

    /** @param view in the execution's state */
    Refresher(StoredView view, Execution execution) {
        this.view = view;
        this.execution = execution;
        this.transaction = execution.transaction();
    }

    /** For views by their tables' ids. The locks on their leaves keep compaction from moving rows that are to go. */
    static void lock(Set<Long> tableIds, Execution execution) {
        execution.awaitAdmission();
        Set<LeafId> leaves = new HashSet<>();
        for (long id : tableIds) {
            leaves.add(new LeafId(id, VIEW_LEAF));
            Stream.ofNullable(execution.state().snapshot().tables().get(id))
                    .flatMap(table -> table.leaves().keySet().stream())
                    .forEach(leaf -> leaves.add(new LeafId(id, leaf)));
        }
        execution.transaction().locks().acquire(leaves, execution.cancellation());
    }

    void run(Request request) {
        try {
            refresh(request);
        } catch (GranaryException failure) {
            // The cause may quote a row, and anyone's commit may bring a refresh about.
            boolean told = failure.code().fault() != ErrorCode.Fault.USER
                    || view.name().schema().equals(execution.session().user())
                    || view.shape().tableIds().stream()
                            .allMatch(id -> execution
                                    .binder()
                                    .readsAllOf(view.snapshot().table(id).definition()));
            throw new GranaryException(
                    failure.code(),
                    "Materialized view %s could not be refreshed. %s"
                            .formatted(
                                    view.name(), told ? failure.getMessage() : "Its owner can refresh it to learn why"),
                    failure);
        }
    }

    /** Records that the rows in the view's table are right as they are. */
    void believe() {
        record(How.NA, true, null);
    }

    private void refresh(Request request) {
        Optional<String> obstacle = FastRefresh.obstacle(view.shape());
        if (request == Request.FAST && obstacle.isPresent()) {
            throw new GranaryException(ErrorCode.CANNOT_REFRESH_FAST, "FAST is not possible, as " + obstacle.get());
        }
        Staleness staleness = view.staleness();
        if (request == Request.COMPLETE
                || staleness == Staleness.UNUSABLE
                || staleness == Staleness.NEEDS_COMPILE
                || view.shape().volatility().isPresent()
                || view.lacksEncryption()
                || !view.keepsValues()) {
            completely();
            return;
        }
        Map<Long, Set<Integer>> changed = view.changedLeaves();
        How how = changed.isEmpty()
                ? (request == Request.BY_PARTITION ? How.FAST_PCT : How.FAST)
                : inPart(request, changed, obstacle.isEmpty());
        if (how == null) {
            completely();
        } else {
            record(how, view.build().orElseThrow().origin().believed(), changed);
        }
    }

    /** Null if nothing short of a complete refresh will do, or would be quicker. */
    private @Nullable How inPart(Request request, Map<Long, Set<Integer>> changed, boolean canBeFast) {
        Deltas deltas = canBeFast && request != Request.BY_PARTITION
                ? Deltas.of(view, changed, execution).orElse(null)
                : null;
        FastRefresh fast = deltas == null
                ? null
                : new FastRefresh(view, deltas.versions(), execution.session().settings());
        boolean first = deltas != null
                && fast != null
                && fast.saves()
                && (request == Request.FAST || (fast.merges() && deltas.rowsInFiles() < deltas.rowsInChangedLeaves()));
        Optional<StaleRegion> region = first ? Optional.empty() : StaleRegion.of(view, execution.queries()::readAll);
        if (region.isPresent()) {
            replace(region.get().replacement(), execution);
            return How.FAST_PCT;
        } else if (request == Request.BY_PARTITION) {
            throw new GranaryException(
                    ErrorCode.CANNOT_REFRESH_BY_PARTITION,
                    "A refresh by partition needs just one changed table, whose range or list key the view keeps");
        } else if (deltas == null
                || fast == null
                || !fast.saves()
                || (!first && deltas.rows() >= deltas.rowsInTables())) {
            return null;
        }
        if (deltas.rows() > 0) {
            apply(fast, deltas);
        }
        return How.FAST;
    }

    private void apply(FastRefresh fast, Deltas deltas) {
        Execution seeing = execution.against(deltas.state());
        QueryPlan delta = fast.delta();
        if (!fast.rereadsDelta()
                || deltas.rowsInFiles() < execution.session().settings().threshold(MIN_KEPT_ROWS)) {
            replace(fast.replacement(delta), seeing);
            return;
        }
        Encryption encryption = view.readsEncrypted() ? Encryption.AES256 : null;
        List<Column> columns = IntStream.range(0, delta.names().size())
                .mapToObj(i ->
                        new Column(i + 1, delta.names().get(i), delta.types().get(i), false, null, encryption))
                .toList();
        Table empty = Probe.scratch(TableDefinition.plain(view.name(), columns), List.of());
        Writes kept = seeing.queries()
                .read(
                        delta,
                        rows -> execution
                                .writer()
                                .insert(empty.definition(), deltas.state().placement(), rows, execution.cancellation()))
                .value()
                .writes();
        try {
            WarehouseState state = new WarehouseState(
                    deltas.state().snapshot().withData(empty.append(0, kept.segments())),
                    deltas.state().placement().withLocations(kept.locations()));
            replace(fast.replacement(QueryPlan.ofTable(empty.definition())), execution.against(state));
        } finally {
            transaction.abandon(kept);
        }
    }

    private void completely() {
        TableDefinition table = view.table().definition();
        TableDefinition retyped = view.retyped().orElse(null);
        if (retyped != null) {
            transaction.add(new Writes(
                    isNew() ? List.of() : List.of(new Precondition.DefinitionIs(table.id(), table.version())),
                    List.of(new Change.TruncateTable(table.id()), SchemaChange.Redefine.as(retyped)),
                    Map.of()));
            ViewStatements.refresher(view.definition(), execution.refreshed()).completely();
            return;
        }
        add(
                view.table().segments().isEmpty()
                        ? List.of()
                        : List.of(new Change.TruncateTable(view.definition().tableId())),
                view.complete(),
                execution);
        record(How.COMPLETE, false, null);
    }

    private void replace(Replacement replacement, Execution reader) {
        QueryPlan addresses = replacement.addresses();
        add(
                addresses == null
                        ? List.of()
                        : reader.queries().read(addresses, this::deletionsOf).value(),
                replacement.rows(),
                reader);
    }

    private List<DeleteRows> deletionsOf(StageRows addresses) {
        Deletions deletions = new Deletions(view.table(), view.table().leaves().keySet());
        while (addresses.loadNextBatch()) {
            VectorSchemaRoot batch = addresses.getVectorSchemaRoot();
            for (int row = 0; row < batch.getRowCount(); row++) {
                deletions.add(((BaseIntVector) batch.getVector(0)).getValueAsLong(row), (int)
                        ((BaseIntVector) batch.getVector(1)).getValueAsLong(row));
            }
        }
        return deletions.changes();
    }

    private void add(List<? extends Change> removals, QueryPlan rows, Execution reader) {
        Writes written =
                reader.queries().write(view.table().definition(), rows).value().writes();

        transaction.add(new Writes(
                isNew() ? List.of() : written.preconditions(),
                Stream.concat(removals.stream(), written.changes().stream()).toList(),
                written.locations()));
    }

    /** Preconditions are about what is committed, and this transaction may have made or changed the table. */
    private boolean isNew() {
        Table committed =
                execution.committedSnapshot().tables().get(view.definition().tableId());
        return committed == null
                || committed.definition().version() != view.table().definition().version();
    }

    /** @param changed the leaves that were read anew; null for all */
    private void record(How how, boolean believed, @Nullable Map<Long, Set<Integer>> changed) {
        Snapshot read = view.snapshot();
        long id = view.definition().tableId();
        long stamp = ViewBuild.stampOf(transaction.state().snapshot().table(id));
        ViewBuild.Origin origin = new ViewBuild.Origin(
                how, view.shape().meaning(), believed, System.currentTimeMillis(), read.scn(), stamp);
        view.shape().tableIds().forEach(source -> execution.views().lastReads.remember(id, read.table(source)));
        transaction.add(Writes.of(RecordBuild.of(
                read,
                id,
                origin,
                changed == null,
                changed != null
                        ? changed
                        : Maps.toMap(
                                view.shape().tableIds(),
                                source -> read.table(source).leaves().keySet()))));
    }
}
