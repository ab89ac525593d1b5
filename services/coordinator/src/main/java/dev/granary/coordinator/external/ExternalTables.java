package dev.granary.coordinator.external;

import dev.granary.coordinator.load.stage.ColumnMapping;
import dev.granary.coordinator.load.stage.HeldRows;
import dev.granary.coordinator.load.stage.RowFeed;
import dev.granary.coordinator.load.stage.RowSink;
import dev.granary.coordinator.load.stage.Staging;
import dev.granary.coordinator.load.stage.UploadSink;
import dev.granary.coordinator.query.SuppliedRows;
import dev.granary.coordinator.session.Writes;
import dev.granary.coordinator.statement.Execution;
import dev.granary.coordinator.statement.Features;
import dev.granary.coordinator.statement.Results;
import dev.granary.engine.Engine;
import dev.granary.model.catalog.ExternalTable;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.error.Cancellation;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.redo.ObjectChange;
import dev.granary.model.type.SqlType;
import dev.granary.model.type.Width;
import dev.granary.sql.external.ExternalScan;
import dev.granary.sql.external.ExternalStatement;
import dev.granary.sql.statement.QueryPlan;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;

/** Carries out the statements that read or write the files of directories. */
public final class ExternalTables {
    /** @param request tells statements apart, since a request runs one at a time */
    private record Key(Cancellation request, ExternalTable table, List<Integer> positions) {}

    private final AllowedFolders allowed;
    private final StagingArea stagingArea;
    private final Staging staging;
    private final Engine engine;

    /** A statement may plan a query several times, as after a cell fails, but reads the files only once for it. */
    private final Map<Key, HeldRows> held = new ConcurrentHashMap<>();

    public ExternalTables(AllowedFolders allowed, StagingArea stagingArea, Staging staging, Engine engine) {
        this.allowed = allowed;
        this.stagingArea = stagingArea;
        this.staging = staging;
        this.engine = engine;
    }

    public void addTo(Features features) {
        features.statement(ExternalStatement.CreateDirectory.class, (create, execution) -> {
            allowed.resolve(create.directory());
            execution.transaction().add(Writes.of(new ObjectChange.PutObject(create.directory(), create.replace())));
            execution.transaction().commit();
            return Results.NOTHING;
        });
        features.statement(
                ExternalStatement.Unload.class,
                (unload, execution) ->
                        new Unloader(staging, engine).run(unload, folders(unload.table(), execution), execution));
        features.source(ExternalScan.class, this::supply);
        features.shortcut(this::feed);
    }

    private Optional<RowFeed> feed(TableDefinition target, QueryPlan query, Execution execution) {
        return ExternalScan.pickedBy(query)
                .filter(picked -> IntStream.range(0, picked.positions().size())
                        .noneMatch(i -> picked.positions().get(i) == ExternalScan.NO_COLUMN
                                && target.columns().get(i).notNull()))
                .map(picked -> upload -> read(
                        picked.scan().table(),
                        new UploadSink(upload, ColumnMapping.ofFields(picked.positions())),
                        execution));
    }

    private SuppliedRows supply(ExternalScan scan, List<Integer> positions, List<String> names, Execution execution) {
        HeldRows rows = hold(scan.table(), positions, execution);
        return new SuppliedRows() {
            @Override
            public List<Width> widths() {
                return rows.widths();
            }

            @Override
            public ArrowReader open(BufferAllocator allocator, Cancellation cancellation) {
                return rows.open(names, allocator, cancellation);
            }
        };
    }

    private HeldRows hold(ExternalTable table, List<Integer> positions, Execution execution) {
        Key key = new Key(execution.cancellation(), table, positions);
        HeldRows known = held.get(key);
        if (known != null) {
            return known;
        }
        HeldRows rows = new HeldRows(table.columns(), positions, staging.tempFolder());
        execution.closeAtEnd(() -> {
            held.remove(key);
            rows.close();
        });
        if (!execution.isOnlyPlanned()) {
            read(table, rows, execution);
        }
        for (int i = 0; i < positions.size(); i++) {
            if (!rows.widths().get(i).fits()) {
                throw new GranaryException(
                        ErrorCode.NUMERIC_OVERFLOW,
                        "The values in column %s of %s need more than %d digits together; give it a precision and scale"
                                .formatted(
                                        table.columns().get(positions.get(i)).name(),
                                        table.name(),
                                        SqlType.MAX_PRECISION));
            }
        }
        held.put(key, rows);
        return rows;
    }

    private void read(ExternalTable table, RowSink sink, Execution execution) {
        try (ExternalRead read =
                new ExternalRead(table, folders(table, execution), staging, engine, sink, execution.cancellation())) {
            read.run();
        }
    }

    private Folders folders(ExternalTable table, Execution execution) {
        return new Folders(
                execution.state().snapshot(),
                allowed,
                user -> new StagedFolder(stagingArea, user, execution.cancellation()),
                table.name().schema());
    }
}
