package dev.granary.coordinator.query;

import dev.granary.arrow.BatchReader;
import dev.granary.coordinator.load.stage.TempFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.function.Function;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.ipc.ArrowStreamReader;
import org.apache.arrow.vector.ipc.ArrowStreamWriter;

/** Rows in a temporary file, to be read any number of times once they are all written. */
public final class Spool implements AutoCloseable {
    private final BufferAllocator allocator;
    private final TempFolder folder;
    private final Path file;
    private final ArrowStreamWriter writer;

    /** The batch is what {@link #append} writes. */
    public Spool(TempFolder folder, BufferAllocator allocator, VectorSchemaRoot batch) {
        this.allocator = allocator;
        this.folder = folder;
        try {
            file = folder.newFile();
            writer = new ArrowStreamWriter(batch, null, folder.open(file, StandardOpenOption.WRITE));
        } catch (IOException failure) {
            throw TempFolder.failure(failure);
        }
    }

    public static Spool of(BatchReader rows, TempFolder folder, BufferAllocator allocator) {
        Spool spool = new Spool(folder, allocator, rows.getVectorSchemaRoot());
        try {
            while (rows.loadNextBatch()) {
                spool.append();
            }
            spool.finish();
            return spool;
        } catch (RuntimeException | Error failure) {
            spool.close();
            throw failure;
        }
    }

    public void append() {
        try {
            writer.writeBatch();
        } catch (IOException failure) {
            throw TempFolder.failure(failure);
        }
    }

    public void finish() {
        try {
            writer.end();
        } catch (IOException failure) {
            throw TempFolder.failure(failure);
        }
    }

    public ArrowReader open() {
        try {
            return new ArrowStreamReader(folder.open(file), allocator);
        } catch (IOException failure) {
            throw TempFolder.failure(failure);
        }
    }

    public <T> T read(Function<ArrowReader, T> reader) {
        try (ArrowReader rows = open()) {
            return reader.apply(rows);
        } catch (IOException failure) {
            throw TempFolder.failure(failure);
        }
    }

    @Override
    public void close() {
        try (writer) {
            Files.delete(file);
        } catch (IOException failure) {
            throw TempFolder.failure(failure);
        }
    }
}
