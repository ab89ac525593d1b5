package dev.granary.coordinator.external;

import com.google.common.math.LongMath;
import dev.granary.arrow.ArrowTypes;
import dev.granary.arrow.BatchReader;
import dev.granary.coordinator.load.stage.Staging;
import dev.granary.coordinator.load.stage.TempFolder;
import dev.granary.coordinator.session.Writes;
import dev.granary.coordinator.statement.Execution;
import dev.granary.coordinator.statement.Queries;
import dev.granary.coordinator.statement.Results;
import dev.granary.coordinator.statement.StatementResult;
import dev.granary.engine.Engine;
import dev.granary.engine.ParquetSegments;
import dev.granary.model.catalog.ExternalTable;
import dev.granary.model.error.Cancellation;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.fragment.TableRead;
import dev.granary.model.redo.ObjectChange;
import dev.granary.model.security.ObjectPrivilege;
import dev.granary.sql.external.ExternalStatement;
import java.io.IOException;
import java.math.RoundingMode;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorUnloader;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/** Writes a query's rows as the Parquet files of a new external table. If it fails, it leaves neither. */
record Unloader(Staging staging, Engine engine) {
    private record Written(long rows, List<TableRead.FileColumn> layout) {}

    StatementResult run(ExternalStatement.Unload unload, Folders folders, Execution execution) {
        ExternalTable table = unload.table();
        for (ExternalTable.Location location : table.locations()) {
            if (folders.of(table.directoryOf(location), ObjectPrivilege.WRITE).has(location.file())) {
                throw Folder.exists(table.directoryOf(location), location.file());
            }
        }
        Deque<Runnable> undo = new ArrayDeque<>();
        try {
            List<ExternalTable.Location> locations = table.locations();
            Path whole = temporary(execution);
            Path part = locations.size() == 1 ? whole : temporary(execution);
            Queries.Read<Written> read = execution
                    .queries()
                    .read(
                            unload.rows(),
                            rows -> write(table, rows, locations.size() > 1, whole, execution.cancellation()));
            long count = read.value().rows();
            for (int i = 0; i < locations.size(); i++) {
                if (locations.size() > 1) {
                    TempFolder.delete(part);
                    ParquetSegments.exportPart(
                            engine,
                            whole,
                            LongMath.divide(count * i, locations.size(), RoundingMode.CEILING),
                            LongMath.divide(count * (i + 1), locations.size(), RoundingMode.CEILING),
                            part,
                            read.value().layout(),
                            execution.cancellation());
                }
                String file = locations.get(i).file();
                Folder folder = folders.of(table.directoryOf(locations.get(i)), ObjectPrivilege.WRITE);
                folder.write(file, part, false);
                undo.push(() -> folder.delete(file));
            }
            execution.transaction().add(Writes.of(new ObjectChange.PutObject(table, false)));
            execution.transaction().commit();
            return new Results.Done(count, read.stats());
        } catch (GranaryException failure) {
            if (failure.code() != ErrorCode.COMMIT_UNKNOWN) {
                undo.forEach(Runnable::run);
            }
            throw failure;
        }
    }

    private Path temporary(Execution execution) {
        try {
            Path file = staging.tempFolder().newFile();
            execution.closeAtEnd(() -> TempFolder.delete(file));
            return file;
        } catch (IOException failure) {
            throw TempFolder.failure(failure);
        }
    }

    /** A file that is only to be divided gets plain names, since the user's could hide those of the engine. */
    private Written write(
            ExternalTable table, BatchReader rows, boolean isScratch, Path file, Cancellation cancellation) {
        List<Field> fields = rows.getVectorSchemaRoot().getSchema().getFields();
        List<TableRead.FileColumn> layout =
                layoutOf(fields, i -> table.columns().get(i).name());
        // Over a file that exists, the engine would write another under a name that nothing clears.
        TempFolder.delete(file);
        try (Counted counted = new Counted(rows, staging.allocator())) {
            ParquetSegments.export(
                    engine, file, counted, isScratch ? layoutOf(fields, TableRead::columnName) : layout, cancellation);
            return new Written(counted.count, layout);
        }
    }

    private static List<TableRead.FileColumn> layoutOf(List<Field> fields, IntFunction<String> name) {
        return IntStream.range(0, fields.size())
                .mapToObj(i -> new TableRead.FileColumn(i, name.apply(i), ArrowTypes.physicalType(fields.get(i))))
                .toList();
    }

    private static final class Counted extends BatchReader {
        private final BatchReader rows;
        long count;

        Counted(BatchReader rows, BufferAllocator allocator) {
            super(allocator);
            this.rows = rows;
        }

        @Override
        protected Schema readSchema() {
            return rows.getVectorSchemaRoot().getSchema();
        }

        @Override
        public boolean loadNextBatch() {
            getVectorSchemaRoot();
            if (!rows.loadNextBatch()) {
                return false;
            }
            count += rows.getVectorSchemaRoot().getRowCount();
            loadRecordBatch(new VectorUnloader(rows.getVectorSchemaRoot()).getRecordBatch());
            return true;
        }

        @Override
        protected void closeReadSource() {
            // The rows are the caller's.
        }
    }
}
