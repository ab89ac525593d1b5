package dev.granary.coordinator.load;

import dev.granary.arrow.BatchReader;
import dev.granary.coordinator.load.stage.ArrowRows;
import dev.granary.coordinator.load.stage.ColumnDefault;
import dev.granary.coordinator.load.stage.ColumnMapping;
import dev.granary.coordinator.load.stage.TempFolder;
import dev.granary.coordinator.load.stage.Upload;
import dev.granary.coordinator.load.stage.Workers;
import dev.granary.engine.Engine;
import dev.granary.engine.ParquetUpload;
import dev.granary.model.catalog.Column;
import dev.granary.model.error.Cancellation;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.arrow.vector.types.pojo.Field;

/** Loads one Parquet file by way of a temporary copy, since its index is at its end. */
public final class ParquetLoad implements AutoCloseable {
    private static final int COPY_BYTES = 256 << 10;

    private final String name;
    private final Cancellation cancellation;
    private final TempFolder folder;
    private final boolean encrypted;
    private final List<Path> files = new ArrayList<>();
    private final Path copy;

    public ParquetLoad(String name, TempFolder folder, Cancellation cancellation) {
        this(name, folder, false, cancellation);
    }

    ParquetLoad(String name, TempFolder folder, boolean encrypted, Cancellation cancellation) {
        this.name = name;
        this.folder = folder;
        this.encrypted = encrypted;
        this.cancellation = cancellation;
        this.copy = newFile();
    }

    private Path newFile() {
        try {
            Path file = folder.newFile();
            files.add(file);
            return file;
        } catch (IOException e) {
            throw TempFolder.failure(e);
        }
    }

    /** Throws IOException only if the content breaks off; a failure to store it is the server's fault, and unchecked. */
    public void receive(InputStream content) throws IOException {
        byte[] buffer = new byte[COPY_BYTES];
        try (OutputStream target = encrypted
                ? Channels.newOutputStream(folder.open(copy, StandardOpenOption.WRITE))
                : Files.newOutputStream(copy)) {
            for (int count; (count = content.readNBytes(buffer, 0, buffer.length)) > 0; ) {
                cancellation.throwIfCancelled();
                try {
                    target.write(buffer, 0, count);
                } catch (IOException e) {
                    throw TempFolder.failure(e);
                }
            }
        }
    }

    public BatchReader open(Engine engine) {
        return namingTheFile(() -> encrypted ? openEncrypted(engine) : ParquetUpload.open(engine, copy, cancellation));
    }

    /** Reads little more than the first rows, of a file whose middle may have been left out. */
    BatchReader openStart(Engine engine, long rows) {
        try (SeekableByteChannel content = encrypted
                ? folder.open(copy, StandardOpenOption.READ, StandardOpenOption.WRITE)
                : Files.newByteChannel(copy, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            ParquetUpload.keepStart(content, rows);
        } catch (IOException e) {
            throw TempFolder.failure(e);
        }
        return open(engine);
    }

    private BatchReader openEncrypted(Engine engine) {
        try (SeekableByteChannel content =
                folder.open(copy, StandardOpenOption.READ, StandardOpenOption.DELETE_ON_CLOSE)) {
            return ParquetUpload.openEncrypted(engine, content, newFile(), newFile(), cancellation);
        } catch (IOException e) {
            throw TempFolder.failure(e);
        }
    }

    void run(
            Engine engine,
            Workers workers,
            Predicate<String> ignored,
            Function<Column, ColumnDefault> defaults,
            Upload upload) {
        try (BatchReader rows = open(engine)) {
            List<String> names = rows.getVectorSchemaRoot().getSchema().getFields().stream()
                    .map(Field::getName)
                    .toList();
            ColumnMapping mapping = namingTheFile(() -> ColumnMapping.byName(upload.table(), names, ignored, defaults));
            try (BatchReader ahead = new ReadAhead(rows, workers)) {
                ArrowRows.upload(ahead, mapping, name, upload);
            } catch (GranaryException failure) {
                // Only the reader blames the file as a whole.
                throw failure.code() == ErrorCode.INVALID_FILE ? named(failure) : failure;
            }
        }
    }

    public <T> T namingTheFile(Supplier<T> step) {
        try {
            return step.get();
        } catch (GranaryException failure) {
            throw failure.code().fault() == ErrorCode.Fault.USER ? named(failure) : failure;
        }
    }

    private GranaryException named(GranaryException failure) {
        return new GranaryException(failure.code(), name + ": " + failure.getMessage(), failure.getCause());
    }

    @Override
    public void close() {
        files.forEach(TempFolder::delete);
    }
}
