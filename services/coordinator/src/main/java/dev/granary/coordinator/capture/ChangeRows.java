package dev.granary.coordinator.capture;

import dev.granary.arrow.ArrowTypes;
import dev.granary.coordinator.load.stage.TempFolder;
import dev.granary.coordinator.query.Spool;
import dev.granary.coordinator.query.SuppliedRows;
import dev.granary.coordinator.statement.Execution;
import dev.granary.coordinator.statement.Features;
import dev.granary.coordinator.system.ListedRows;
import dev.granary.model.catalog.Column;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.catalog.SpaceRules;
import dev.granary.model.catalog.Table;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.error.Cancellation;
import dev.granary.model.placement.WarehouseState;
import dev.granary.model.schema.Declarations;
import dev.granary.model.schema.TableHistory;
import dev.granary.model.type.PhysicalType;
import dev.granary.model.type.Width;
import dev.granary.protocol.lifecycle.LifecycleClient;
import dev.granary.protocol.wire.ListChangesRequest;
import dev.granary.sql.kafka.ChangeScan;
import java.math.BigDecimal;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/** Supplies the rows of CHANGES. The cells read each changed segment once, and a row is given for each of its events. */
public final class ChangeRows {
    private final LifecycleClient catalog;
    private final TempFolder folder;
    private final BufferAllocator allocator;

    private record Spooled(List<Width> widths, Spool spool) implements SuppliedRows {
        @Override
        public ArrowReader open(BufferAllocator unused, Cancellation cancellation) {
            return spool.open();
        }
    }

    public ChangeRows(LifecycleClient catalog, TempFolder folder, BufferAllocator allocator) {
        this.catalog = catalog;
        this.folder = folder;
        this.allocator = allocator;
    }

    public void addTo(Features features) {
        features.source(ChangeScan.class, this::prepare);
    }

    private SuppliedRows prepare(ChangeScan scan, List<Integer> positions, List<String> names, Execution execution) {
        TableDefinition whole = scan.table();
        int width = whole.columns().size();
        List<Column> read = IntStream.range(0, width)
                .filter(position -> positions.contains(position) || position == 0)
                .mapToObj(whole.columns()::get)
                .toList();
        ChangedSegments segments =
                new ChangedSegments(whole.redefined(whole.version(), whole.name(), read, Declarations.NONE));
        Snapshot snapshot = execution.state().snapshot();
        if (!execution.isOnlyPlanned()) {
            TableDefinition now = snapshot.table(whole.id()).definition();
            SpaceRules.requireReadable(
                    snapshot,
                    now,
                    IntStream.range(0, now.partitioning().partitions().size())
                            .boxed()
                            .toList());
            collect(scan, segments, execution);
        }
        if (segments.isEmpty()) {
            return ListedRows.of(
                    names, positions.stream().map(scan.types()::get).toList(), List.of());
        }

        List<Table> tables = segments.tables();
        List<Width> own = List.of(
                Width.ofNumber(BigDecimal.valueOf(snapshot.scn()), 0),
                Width.of(PhysicalType.TIMESTAMP),
                Width.ofNumber(BigDecimal.ONE, 0));
        List<Width> widths = positions.stream()
                .map(position -> position < width
                        ? tables.get(0).width(whole.columns().get(position))
                        : own.get(position - width))
                .toList();
        int[] sources = positions.stream()
                .mapToInt(position ->
                        position < width ? read.indexOf(whole.columns().get(position)) : position - width + read.size())
                .toArray();
        for (Table table : tables) {
            snapshot = snapshot.withData(table);
        }
        return execution
                .against(new WarehouseState(snapshot, execution.state().placement()))
                .queries()
                .read(
                        ChangeScan.addressedRows(
                                tables.stream().map(Table::definition).toList()),
                        rows -> {
                            List<Field> fields = IntStream.range(0, names.size())
                                    .mapToObj(i -> ArrowTypes.field(
                                            names.get(i), widths.get(i).type()))
                                    .toList();
                            try (VectorSchemaRoot out = VectorSchemaRoot.create(new Schema(fields), allocator)) {
                                Spool spool = new Spool(folder, allocator, out);
                                execution.closeAtEnd(spool::close);
                                EventRows events = new EventRows(segments, sources, widths, out, spool);
                                while (rows.loadNextBatch()) {
                                    execution.cancellation().throwIfCancelled();
                                    events.write(rows.getVectorSchemaRoot());
                                }
                                spool.finish();
                                return new Spooled(widths, spool);
                            }
                        })
                .value();
    }

    private void collect(ChangeScan scan, ChangedSegments segments, Execution execution) {
        ChangeScan.Range range =
                scan.range(execution.evaluator(), execution.state().snapshot().scn());
        for (long scn = range.after(); scn < range.upTo(); ) {
            execution.cancellation().throwIfCancelled();
            TableHistory history = catalog.changes(ListChangesRequest.newBuilder()
                    .setTableId(scan.table().id())
                    .setAfterScn(scn)
                    .setUpToScn(range.upTo())
                    .setEnoughRows(Long.MAX_VALUE)
                    .build());
            history.steps().stream().filter(scan::includes).forEach(segments::add);
            scn = history.upToScn();
        }
    }
}
