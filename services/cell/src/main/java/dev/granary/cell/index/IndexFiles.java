package dev.granary.cell.index;

import com.google.common.hash.Hashing;
import dev.granary.cell.segment.SegmentStore;
import dev.granary.model.catalog.FlashCachePolicy;
import dev.granary.model.error.GranaryException;
import dev.granary.model.fragment.TableRead;
import dev.granary.model.fragment.TableRead.FileColumn;
import dev.granary.model.fragment.TableRead.SegmentFile;
import dev.granary.protocol.encryption.AesKey;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Collectors;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.jspecify.annotations.Nullable;

/**
 * One kind of index file on one cell. Each is made from a segment's file and named after that file's columns, so it stays
 * right wherever the segment goes, and one that is missing or damaged is simply made again.
 */
public final class IndexFiles {
    /** Runs a read without the flash cache, and throws if a file turns out to be damaged. */
    public interface Reader {
        void read(TableRead read, Consumer<ArrowReader> rows);
    }

    /** Makes one file from a segment's rows, which come in the order of their positions. */
    interface Builder {
        void add(VectorSchemaRoot batch);

        byte[] finish();
    }

    interface Builders {
        Builder create(long values, @Nullable AesKey key);
    }

    interface Question<T> {
        /** Throws if the file is missing or damaged. The key is null unless the segment is encrypted. */
        T ask(Path file, @Nullable AesKey key) throws IOException;
    }

    private static final Logger LOG = Logger.getLogger(IndexFiles.class.getName());
    /** How many rows a probe will read to make missing files before it leaves the rest to the background. */
    private static final long ROWS_PER_PROBE = 200_000;
    /** What opening a segment costs, in rows. */
    private static final long ROWS_PER_FILE = 5000;

    private final SegmentStore store;
    private final Reader reader;
    private final Executor background;
    private final String suffix;
    private final Builders builders;
    private final Set<Path> queued = ConcurrentHashMap.newKeySet();

    IndexFiles(SegmentStore store, Reader reader, Executor background, String suffix, Builders builders) {
        this.store = store;
        this.reader = reader;
        this.background = background;
        this.suffix = suffix;
        this.builders = builders;
    }

    /** The questions of one request. */
    final class Probe {
        private long budget = ROWS_PER_PROBE;
        private boolean complete = true;

        /** Empty while the file is still to be made. */
        <T> Optional<T> ask(TableRead read, SegmentFile segment, Question<T> question) {
            Path file = fileOf(read, segment);
            AesKey key = store.keyOfFilters(segment);
            Optional<T> answer = answer(file, key, question);
            if (answer.isEmpty() && segment.rows() + ROWS_PER_FILE <= budget) {
                budget -= segment.rows() + ROWS_PER_FILE;
                build(read, segment);
                answer = answer(file, key, question);
            } else if (answer.isEmpty() && queued.add(file)) {
                background.execute(() -> {
                    build(read, segment);
                    queued.remove(file);
                });
            }
            complete &= answer.isPresent();
            return answer;
        }

        boolean isComplete() {
            return complete;
        }
    }

    void build(TableRead read) {
        read.segments().parallelStream().forEach(segment -> build(read, segment));
    }

    void drop(TableRead read) {
        for (SegmentFile segment : read.segments()) {
            fileOf(read, segment).toFile().delete();
        }
    }

    private static <T> Optional<T> answer(Path file, @Nullable AesKey key, Question<T> question) {
        try {
            return Optional.of(question.ask(file, key));
        } catch (IOException missingOrDamaged) {
            return Optional.empty();
        }
    }

    /** A failure costs only speed. The file is not synced, since its checksums show what a crash has lost. */
    private void build(TableRead read, SegmentFile segment) {

        Path file = fileOf(read, segment);
        Path draft = store.folder().drafts().resolve(UUID.randomUUID().toString());
        try {
            Builder builder = builders.create(segment.rows() * read.columnIds().size(), store.keyOfFilters(segment));
            reader.read(
                    new TableRead(
                            read.tableId(),
                            FlashCachePolicy.BYPASS,
                            read.columnTypes(),
                            read.columnIds(),
                            List.of(segment),
                            Set.of()),
                    rows -> addAll(rows, builder));
            Files.write(draft, builder.finish());
            Files.createDirectories(file.getParent());
            Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
            if (store.bytes(segment.id()) == 0) {
                store.deleteFilters(segment.id());
            }
        } catch (IOException | RuntimeException failure) {
            LOG.log(Level.FINE, "Segment " + segment.id() + " is left without an index file", failure);
            draft.toFile().delete();
        }
    }

    private static void addAll(ArrowReader rows, Builder builder) {
        try {
            while (rows.loadNextBatch()) {
                builder.add(rows.getVectorSchemaRoot());
            }
        } catch (IOException failure) {
            throw GranaryException.from(failure);
        }
    }

    private Path fileOf(TableRead read, SegmentFile segment) {
        String columns = read.columnIds().stream()
                .map(id -> segment.layout().stream()
                        .filter(column -> column.columnId() == id)
                        .map(FileColumn::nameInFile)
                        .findFirst()
                        .orElse(""))
                .collect(Collectors.joining(","));
        return store.filtersOf(segment.id()).resolve(Hashing.murmur3_128().hashUnencodedChars(columns) + suffix);
    }
}
