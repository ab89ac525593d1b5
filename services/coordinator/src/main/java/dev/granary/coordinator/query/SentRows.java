package dev.granary.coordinator.query;

import com.google.common.io.Closer;
import dev.granary.arrow.ArrowValues;
import dev.granary.coordinator.load.stage.TempFolder;
import dev.granary.model.placement.CellInfo;
import dev.granary.sql.emit.Stage;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.ipc.ArrowStreamReader;
import org.apache.arrow.vector.ipc.ArrowStreamWriter;

/** The inputs of a stage that runs on cells. They wait in files, since their size is only an estimate. */
final class SentRows implements Closeable {
    private final List<CellInfo> cells;
    private final TempFolder folder;
    private final BufferAllocator allocator;
    private final Map<CellInfo, Map<Integer, Path>> files = new HashMap<>();
    private final Closer closer = Closer.create();

    SentRows(List<CellInfo> cells, TempFolder folder, BufferAllocator allocator) {
        this.cells = cells;
        this.folder = folder;
        this.allocator = allocator;
    }

    /** Keeps rows that every cell is to get. */
    void broadcast(int inputId, ArrowReader rows) throws IOException {
        try (ArrowStreamWriter writer = writer(inputId, cells, rows.getVectorSchemaRoot())) {
            while (rows.loadNextBatch()) {
                writer.writeBatch();
            }
            writer.end();
        }
    }

    /** Keeps each row for its one cell. A row for a cell that takes no part can match nothing. */
    void distribute(int inputId, ArrowReader rows, Stage.Routing routing) throws IOException {
        VectorSchemaRoot batch = rows.getVectorSchemaRoot();
        try (Closer open = Closer.create()) {
            VectorSchemaRoot part = VectorSchemaRoot.create(batch.getSchema(), allocator);
            open.register(part::close);
            List<ArrowStreamWriter> writers = new ArrayList<>();
            for (CellInfo cell : cells) {
                ArrowStreamWriter writer = writer(inputId, List.of(cell), part);
                open.register(writer::close);
                writers.add(writer);
            }
            while (rows.loadNextBatch()) {
                FieldVector keys = batch.getVector(routing.column());
                Map<CellInfo, List<Integer>> chosen = IntStream.range(0, batch.getRowCount())
                        .boxed()
                        .collect(Collectors.groupingBy(row -> routing.cellOf().apply(ArrowValues.datum(keys, row))));
                for (int i = 0; i < cells.size(); i++) {
                    List<Integer> own = chosen.get(cells.get(i));
                    if (own != null) {
                        copy(batch, own, part);
                        writers.get(i).writeBatch();
                    }
                }
            }
            for (ArrowStreamWriter writer : writers) {
                writer.end();
            }
        }
    }

    /** A fresh reader for each of a cell's inputs, by its id. */
    Map<Integer, ArrowReader> replay(CellInfo cell) throws IOException {
        Map<Integer, ArrowReader> readers = new TreeMap<>();
        for (Map.Entry<Integer, Path> file : files.getOrDefault(cell, Map.of()).entrySet()) {
            ArrowReader reader = new ArrowStreamReader(folder.open(file.getValue()), allocator);
            closer.register(reader::close);
            readers.put(file.getKey(), reader);
        }
        return readers;
    }

    private ArrowStreamWriter writer(int inputId, List<CellInfo> receivers, VectorSchemaRoot batch) throws IOException {
        Path file = folder.newFile();
        closer.register(() -> Files.delete(file));
        receivers.forEach(
                cell -> files.computeIfAbsent(cell, absent -> new HashMap<>()).put(inputId, file));
        return new ArrowStreamWriter(batch, null, closer.register(folder.open(file, StandardOpenOption.WRITE)));
    }

    private static void copy(VectorSchemaRoot from, List<Integer> rows, VectorSchemaRoot to) {
        for (int column = 0; column < from.getFieldVectors().size(); column++) {
            FieldVector source = from.getVector(column);
            FieldVector target = to.getVector(column);
            target.reset();
            for (int i = 0; i < rows.size(); i++) {
                target.copyFromSafe(rows.get(i), i, source);
            }
        }
        to.setRowCount(rows.size());
    }

    @Override
    public void close() throws IOException {
        closer.close();
    }
}
