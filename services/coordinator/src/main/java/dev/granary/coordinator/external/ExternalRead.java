package dev.granary.coordinator.external;

import com.google.common.io.Closeables;
import dev.granary.arrow.BatchReader;
import dev.granary.coordinator.load.FileContent;
import dev.granary.coordinator.load.ParquetLoad;
import dev.granary.coordinator.load.csv.Chunk;
import dev.granary.coordinator.load.csv.RecordEnds;
import dev.granary.coordinator.load.stage.ColumnMapping;
import dev.granary.coordinator.load.stage.Lanes;
import dev.granary.coordinator.load.stage.RowSink;
import dev.granary.coordinator.load.stage.Staging;
import dev.granary.engine.Engine;
import dev.granary.model.catalog.ExternalTable;
import dev.granary.model.error.Cancellation;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.security.ObjectPrivilege;
import dev.granary.sql.external.AccessParameters;
import dev.granary.sql.external.FileNames;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.util.TransferPair;

/**
 * One read of an external table. The caller's thread cuts its files into pieces, and other threads check them.
 * Decompressing costs about as much as checking, so neighbouring gzip files are cut by those threads too, side by side.
 */
final class ExternalRead implements AutoCloseable {
    private record Input(Folder folder, String name) {}

    /** A gzip file and, once its latest chunk is filled, whether another follows. */
    private record Turn(TextFile file, InputStream stream, CompletableFuture<Boolean> goesOn) {}

    private final ExternalTable table;
    private final AccessParameters parameters;
    private final Folders folders;
    private final Staging staging;
    private final Engine engine;
    private final RowSink sink;
    private final Cancellation cancellation;
    private final Rejects rejects;
    private final Lanes<Checker, Tally> lanes;
    private final RecordEnds ends;
    private final int[] textFields;
    private final Queue<Turn> turns = new ArrayDeque<>();
    private final Set<InputStream> open = new HashSet<>();

    ExternalRead(
            ExternalTable table,
            Folders folders,
            Staging staging,
            Engine engine,
            RowSink sink,
            Cancellation cancellation) {
        this.table = table;
        this.parameters = AccessParameters.of(table);
        this.folders = folders;
        this.staging = staging;
        this.engine = engine;
        this.sink = sink;
        this.cancellation = cancellation;
        ends = new RecordEnds(parameters);
        textFields = table.columns().stream().mapToInt(parameters::fieldOf).toArray();
        rejects = new Rejects(table, parameters, folders, staging.tempFolder());
        lanes = new Lanes<>(
                staging.workers(), cancellation, () -> new Checker(table, parameters, sink.newLane()), tally -> {
                    cancellation.throwIfCancelled();
                    rejects.add(tally);
                    tally.delivery.run();
                });
    }

    void run() {
        List<Input> inputs = inputs();
        for (Input input : inputs) {
            try {
                read(input, inputs.size() > 1);
            } catch (IOException broken) {
                cancellation.throwIfCancelled();
                throw FileContent.brokenOff(input.name(), broken);
            }
        }
        takeTurnsUntil(0);
        lanes.takeAll();
        rejects.finish();
    }

    private void read(Input input, boolean hasNeighbours) throws IOException {
        InputStream stream = input.folder().open(input.name());
        open.add(stream);
        FileContent content = FileContent.of(input.name(), stream);
        int index = rejects.startFile(input.name());
        if (content.isParquet()) {
            takeTurnsUntil(0);
            readParquet(index, input.name(), content.bytes());
            close(stream);
            return;
        } else if (table.driver() != ExternalTable.Driver.ORACLE_LOADER) {
            throw new GranaryException(
                    ErrorCode.INVALID_FILE,
                    input.name() + " is not Parquet, which " + table.driver()
                            + " reads; Oracle's own dump files cannot be read");
        }
        if (content.isCompressed() && hasNeighbours) {
            // A worker must never wait for memory, since those who hold it need the workers.
            lanes.awaitTurn();
            TextFile file = new TextFile(index, input.name(), content.bytes(), parameters, ends, () -> {});
            startTurn(file, stream);
            takeTurnsUntil(staging.workers().threads() - 1);
        } else {
            takeTurnsUntil(0);
            readText(new TextFile(index, input.name(), content.bytes(), parameters, ends, lanes::awaitTurn));
            close(stream);
        }
    }

    /** A missing file fails the statement before any is read. */
    private List<Input> inputs() {
        List<Input> inputs = new ArrayList<>();
        String log = FileNames.logFile(table, parameters);
        for (ExternalTable.Location location : table.locations()) {
            Folder folder = folders.of(table.directoryOf(location), ObjectPrivilege.READ);
            List<String> names = FileNames.isPattern(location.file()) || !folder.has(location.file())
                    ? folder.names().stream()
                            .filter(name -> FileNames.matches(location.file(), name))
                            .filter(name -> !FileNames.isBadFile(name) && !name.equals(log))
                            .toList()
                    : List.of(location.file());
            if (names.isEmpty()) {
                throw Folder.notFound(table.directoryOf(location), location.file());
            }
            names.forEach(name -> inputs.add(new Input(folder, name)));
        }
        return inputs;
    }

    private void readText(TextFile file) {
        while (file.hasMore()) {
            Tally tally = file.fill(lanes.free().chunk);
            lanes.start(checker -> check(checker, tally));
            sink.between(lanes::takeAll);
        }
    }

    /** Gives the open gzip files a chunk each in turn, until only this many have not ended. */
    private void takeTurnsUntil(int files) {
        while (turns.size() > files) {
            Turn turn = turns.remove();
            if (turn.goesOn().join()) {
                startTurn(turn.file(), turn.stream());
            } else {
                close(turn.stream());
            }
        }
    }

    private void startTurn(TextFile file, InputStream stream) {
        CompletableFuture<Boolean> goesOn = new CompletableFuture<>();
        lanes.free();
        lanes.start(checker -> {
            Tally tally;
            try {
                tally = file.fill(checker.chunk);
                goesOn.complete(file.hasMore());
            } finally {
                goesOn.complete(false);
            }
            return check(checker, tally);
        });
        turns.add(new Turn(file, stream, goesOn));
        sink.between(lanes::takeAll);
    }

    private Tally check(Checker checker, Tally tally) {
        return tally.failure == null ? checker.checkChunk(ends, textFields, tally) : tally;
    }

    private void close(InputStream stream) {
        open.remove(stream);
        Closeables.closeQuietly(stream);
    }

    private void readParquet(int index, String name, InputStream content) throws IOException {
        try (ParquetLoad file = new ParquetLoad(name, staging.tempFolder(), cancellation)) {
            file.receive(content);
            try (BatchReader rows = file.open(engine)) {
                int[] fields = fieldsByName(
                        name, rows.getVectorSchemaRoot().getSchema().getFields());
                while (startBatches(
                        () -> file.namingTheFile(rows::loadNextBatch), rows, fields, new Tally(index, name))) {
                    lanes.awaitTurn();
                    sink.between(lanes::takeAll);
                }
                // The batches must be freed before their reader is.
                lanes.takeAll();
            }
        }
    }

    /** Starts the check of about a chunk's worth of batches, and tells whether there may be more. */
    private boolean startBatches(BooleanSupplier next, BatchReader rows, int[] fields, Tally tally) {
        List<VectorSchemaRoot> batches = new ArrayList<>();
        long bytes = 0;
        try {
            lanes.free();
            while (bytes < Chunk.MAX_BYTES && next.getAsBoolean()) {
                VectorSchemaRoot batch = rows.getVectorSchemaRoot();
                bytes += batch.getFieldVectors().stream()
                        .mapToLong(FieldVector::getBufferSize)
                        .sum();
                batches.add(new VectorSchemaRoot(
                        batch.getFieldVectors().stream().map(ExternalRead::take).toList()));
            }
        } catch (RuntimeException failure) {
            batches.forEach(VectorSchemaRoot::close);
            throw failure;
        }
        lanes.start(checker -> {
            try {
                return checker.checkBatches(batches, fields, tally);
            } finally {
                batches.forEach(VectorSchemaRoot::close);
            }
        });
        return bytes >= Chunk.MAX_BYTES;
    }

    private static FieldVector take(FieldVector vector) {
        TransferPair pair = vector.getTransferPair(vector.getAllocator());
        pair.transfer();
        return (FieldVector) pair.getTo();
    }

    private int[] fieldsByName(String file, List<Field> inFile) {
        int[] fields = new int[table.columns().size()];
        Arrays.fill(fields, ColumnMapping.ABSENT);
        for (int field = 0; field < inFile.size(); field++) {
            String name = inFile.get(field).getName();
            int position = ColumnMapping.find(table.columns(), name);
            if (position != ColumnMapping.ABSENT
                    && (fields[position] == ColumnMapping.ABSENT
                            || name.equals(table.columns().get(position).name()))) {
                fields[position] = field;
            }
        }
        for (int position = 0; position < fields.length; position++) {
            if (fields[position] == ColumnMapping.ABSENT) {
                throw new GranaryException(
                        ErrorCode.INVALID_FILE,
                        file + " has no column " + table.columns().get(position).name());
            }
        }
        return fields;
    }

    @Override
    public void close() {
        lanes.close();
        open.forEach(Closeables::closeQuietly);
        rejects.close();
    }
}
