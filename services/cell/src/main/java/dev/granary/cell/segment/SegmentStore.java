package dev.granary.cell.segment;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import com.google.common.util.concurrent.Striped;
import dev.granary.engine.ColumnChunk;
import dev.granary.engine.Engine;
import dev.granary.engine.ParquetSegments;
import dev.granary.model.encryption.Seal;
import dev.granary.model.error.Cancellation;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.fragment.TableRead;
import dev.granary.model.segment.DeletionVector;
import dev.granary.model.segment.Segment;
import dev.granary.protocol.cell.SegmentSpec;
import dev.granary.protocol.disk.DurableFiles;
import dev.granary.protocol.encryption.AesKey;
import dev.granary.protocol.encryption.OpenKeys;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.security.SecureRandom;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.jspecify.annotations.Nullable;

/** One cell's segment files. */
public final class SegmentStore {
    private static final SecureRandom RANDOM = new SecureRandom();
    private static final Pattern ID = Pattern.compile("[0-9a-f]+");
    private static final int ID_BYTES = 16;

    /** Left free, or a tenth of a small disk, so that a catalog on the same disk can still commit a DROP and order deletions. */
    private static final long RESERVE_BYTES = 64 << 20;

    private final CellFolder folder;
    private final Path files;
    private final Engine engine;
    private final OpenKeys keys;
    private final Seals seals = new Seals();
    private final ParquetSegments parquet;
    private final Integrity integrity;
    /** By segment, so that files are synced side by side. */
    private final Striped<Lock> locks = Striped.lock(64);

    private final BufferAllocator allocator;
    private volatile Consumer<List<String>> abandonListener = ids -> {};

    public SegmentStore(CellFolder folder, Engine engine, OpenKeys keys, BufferAllocator allocator) {
        this(folder, folder.segments(), engine, keys, allocator);
    }

    private SegmentStore(CellFolder folder, Path files, Engine engine, OpenKeys keys, BufferAllocator allocator) {
        this.keys = keys;
        this.engine = engine;
        this.folder = folder;
        this.files = files;
        this.parquet =
                new ParquetSegments(engine, this::file, seal -> keys.of(seal).bytes());
        this.integrity = new Integrity(
                folder.cellId(), this::file, (file, cancellation) -> ColumnChunk.of(file, engine, cancellation));
        this.allocator = allocator;
    }

    /** A second store of the same cell. */
    SegmentStore in(Path otherFiles) {
        return new SegmentStore(folder, otherFiles, engine, keys, allocator);
    }

    public CellFolder folder() {
        return folder;
    }

    /** A segment's size on disk, or 0 if it has no file. */
    public long bytes(String id) {
        return file(id).toFile().length();
    }

    /** The free space of the cell's disk. */
    public long usableBytes() {
        return folder.segments().toFile().getUsableSpace();
    }

    public ParquetSegments parquet() {
        return parquet;
    }

    public Integrity integrity() {
        return integrity;
    }

    /** Returns once the segment is on disk. A failure leaves no file behind. */
    public Segment write(SegmentSpec spec, ArrowReader rows, Cancellation cancellation) {
        String id = newId();
        Seal seal = spec.key() == null ? null : seals.next(spec.key(), spec);
        Path draft = folder.drafts().resolve(id);
        try (MeasuredRows measured = new MeasuredRows(rows, spec, allocator)) {
            try {
                parquet.write(
                        draft,
                        measured,
                        spec.rows(),
                        spec.layout(),
                        spec.compression(),
                        spec.orderColumnIds(),
                        spec.clustered(),
                        seal,
                        cancellation);
                Segment segment = new Segment(
                        id,
                        measured.rowCount(),
                        Files.size(draft),
                        Integrity.checksum(draft),
                        spec.compression(),
                        measured.columns().stream()
                                .map(column -> seal == null ? column : BlindStats.of(column, measured.rowCount()))
                                .toList(),
                        DeletionVector.NONE,
                        seal);
                publish(id, draft);
                return segment;
            } finally {
                Files.deleteIfExists(draft);
            }
        } catch (IOException failure) {
            throw DurableFiles.failure("write a segment on cell " + folder.cellId(), failure);
        }
    }

    /** Says that no commit will name these segments. Only an order from the catalog deletes them. */
    public void abandon(List<String> ids) {
        abandonListener.accept(ids);
    }

    public void onAbandon(Consumer<List<String>> listener) {
        abandonListener = listener;
    }

    /** The folder of a segment's index filters, which go when it does. */
    public Path filtersOf(String id) {
        return folder.filters().resolve(MoreFiles.getNameWithoutExtension(file(id)));
    }

    /** What hides the values in a segment's index files; null unless it is encrypted. */
    public @Nullable AesKey keyOfFilters(TableRead.SegmentFile segment) {
        Seal seal = segment.seal();
        return seal == null ? null : keys.of(seal).derive("index " + segment.id());
    }

    public synchronized void deleteFilters(String id) throws IOException {
        if (Files.exists(filtersOf(id))) {
            MoreFiles.deleteRecursively(filtersOf(id), RecursiveDeleteOption.ALLOW_INSECURE);
        }
    }

    private void delete(String id) {
        try {
            deleteFilters(id);
            Files.deleteIfExists(file(id));
            integrity.forget(id);
        } catch (IOException failure) {
            throw DurableFiles.failure("delete segment " + id, failure);
        }
    }

    /** The stamp of every file, by segment id. */
    public Map<String, String> stamps() {
        Map<String, String> stamps = new HashMap<>();
        try (DirectoryStream<Path> listed = Files.newDirectoryStream(files, "*.parquet")) {
            for (Path file : listed) {
                String id = MoreFiles.getNameWithoutExtension(file);
                if (ID.matcher(id).matches()) {
                    stamps.put(id, stamp(id));
                }
            }
        } catch (IOException failure) {
            throw DurableFiles.failure("list the segments of cell " + folder.cellId(), failure);
        }
        // A missing file counts as damage only for as long as it is needed.
        integrity.damaged().forEach(id -> stamps.computeIfAbsent(id, this::stamp));
        return stamps;
    }

    /** Returns false, and deletes nothing, if the file is no longer the one with this stamp. */
    public boolean deleteIfUnchanged(String id, String stamp) {
        Lock lock = locks.get(id);
        lock.lock();
        try {
            boolean unchanged = stamp(id).equals(stamp);
            if (unchanged) {
                delete(id);
            }
            return unchanged;
        } finally {
            lock.unlock();
        }
    }

    /** Never between the check and the deletion of {@link #deleteIfUnchanged}. */
    void replace(String id, Path draft) throws IOException {
        Lock lock = locks.get(id);
        lock.lock();
        try {
            publish(id, draft);
            integrity.forget(id);
        } finally {
            lock.unlock();
        }
    }

    private void publish(String id, Path draft) throws IOException {
        if (usableBytes() < Math.min(RESERVE_BYTES, folder.segments().toFile().getTotalSpace() / 10)) {
            throw new GranaryException(ErrorCode.STORAGE_FAILURE, "The disk is full");
        }
        DurableFiles.publish(draft, file(id));
    }

    /** What tells a file from any that is written under its name later. */
    public String stamp(String id) {
        try {
            BasicFileAttributes file = Files.readAttributes(file(id), BasicFileAttributes.class);
            return file.fileKey() + "@" + file.lastModifiedTime().to(TimeUnit.NANOSECONDS);
        } catch (NoSuchFileException gone) {
            return "missing";
        } catch (IOException failure) {
            throw DurableFiles.failure("look at segment " + id, failure);
        }
    }

    Path file(String id) {
        if (!ID.matcher(id).matches()) {
            throw new IllegalArgumentException("Not a segment id: " + id);
        }
        return files.resolve(id + ".parquet");
    }

    static String newId() {
        byte[] id = new byte[ID_BYTES];
        RANDOM.nextBytes(id);
        return HexFormat.of().formatHex(id);
    }
}
