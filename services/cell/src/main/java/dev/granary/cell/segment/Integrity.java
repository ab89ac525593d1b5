package dev.granary.cell.segment;

import dev.granary.engine.ColumnChunk;
import dev.granary.model.error.Cancellation;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.fragment.TableRead;
import dev.granary.model.fragment.TableRead.SegmentFile;
import dev.granary.model.segment.Fingerprint;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Checks files before they are read, and knows which have failed. */
public final class Integrity {
    private static final Logger LOG = Logger.getLogger(Integrity.class.getName());

    /** Below this, a file is checked whole for less than it costs to find its columns. */
    private static final long SMALL_FILE_BYTES = 128 << 10;

    /** Changes whenever anything writes to the file. Only a checksum finds what the disk itself spoils. */
    private record Stamp(Map<String, Object> attributes) {
        static Stamp of(Path file) throws IOException {
            return new Stamp(Files.readAttributes(file, "unix:size,ctime"));
        }
    }

    private final String cellId;
    private final Function<String, Path> fileOf;
    private final BiFunction<Path, Cancellation, List<ColumnChunk>> chunksOf;
    private final Map<String, ColumnChecksums> columns = new ConcurrentHashMap<>();
    private final Set<String> damaged = ConcurrentHashMap.newKeySet();

    Integrity(
            String cellId, Function<String, Path> fileOf, BiFunction<Path, Cancellation, List<ColumnChunk>> chunksOf) {
        this.cellId = cellId;
        this.fileOf = fileOf;
        this.chunksOf = chunksOf;
    }

    /** The segments whose files were found missing or wrong, and have not been repaired since. */
    public Set<String> damaged() {
        return Set.copyOf(damaged);
    }

    /** Checks some columns of files that are about to be read. It checks them all, so that one failure reports all the damage. */
    public Reading open(List<SegmentFile> segments, Collection<Integer> columnIds, Cancellation cancellation) {
        Map<String, Stamp> stamps = new ConcurrentHashMap<>();
        segments.parallelStream()
                .takeWhile(segment -> !cancellation.isCancelled())
                .forEach(segment -> {
                    Stamp stamp = check(segment.id(), file -> matches(file, segment, columnIds, cancellation));
                    if (stamp != null) {
                        stamps.put(segment.id(), stamp);
                    }
                });
        cancellation.throwIfCancelled();
        for (SegmentFile segment : segments) {
            if (!stamps.containsKey(segment.id())) {
                throw damage(segment.id());
            }
        }
        return new Reading(stamps);
    }

    private boolean matches(Path file, SegmentFile segment, Collection<Integer> columnIds, Cancellation cancellation)
            throws IOException {
        ColumnChecksums known = columns.get(segment.id());
        if (known != null) {
            return known.match(
                    file,
                    segment.layout().stream()
                            .filter(column -> columnIds.contains(column.columnId()))
                            .map(TableRead.FileColumn::nameInFile)
                            .collect(Collectors.toSet()));
        }
        // The engine never sees a file that has not passed.
        if (!checksum(file).equals(segment.checksum())) {
            return false;
        }
        // The engine cannot list the chunks of an encrypted file.
        if (segment.seal() != null || Files.size(file) < SMALL_FILE_BYTES) {
            return true;
        }
        Optional<ColumnChecksums> found =
                ColumnChecksums.of(file, segment.checksum(), chunksOf.apply(file, cancellation));
        found.ifPresent(checksums -> columns.put(segment.id(), checksums));
        return found.isPresent();
    }

    /** Files that were intact when their reading began. */
    public final class Reading {
        private final Map<String, Stamp> stamps;

        private Reading(Map<String, Stamp> stamps) {
            this.stamps = stamps;
        }

        /** If a file was written to meanwhile, what was read of it cannot be trusted. */
        public boolean isUnchanged() {
            return changed().isEmpty();
        }

        public void confirm() {
            changed().ifPresent(id -> {
                throw damage(id);
            });
        }

        private Optional<String> changed() {
            return stamps.entrySet().stream()
                    .filter(file -> !hasStamp(file.getKey(), file.getValue()))
                    .map(Map.Entry::getKey)
                    .findAny();
        }
    }

    /** Reads the whole file, whatever was known of it. */
    public void verify(Fingerprint segment) {
        if (check(segment.segmentId(), file -> checksum(file).equals(segment.checksum())) == null) {
            throw damage(segment.segmentId());
        }
    }

    /** For a file that has been replaced or deleted. */
    void forget(String id) {
        columns.remove(id);
        damaged.remove(id);
    }

    GranaryException damage(String id) {
        return new GranaryException(
                ErrorCode.SEGMENT_DAMAGED,
                "A file is damaged or missing on cell %s: that of segment %s".formatted(cellId, id));
    }

    static String checksum(Path file) throws IOException {
        return ColumnChecksums.ofWhole(file);
    }

    private interface Check {
        boolean passes(Path file) throws IOException;
    }

    /** The stamp of a file that passes. After a failure the next check is of the whole file, so a pass clears the damage. */
    private @Nullable Stamp check(String id, Check check) {
        Path file = fileOf.apply(id);
        String problem = "fails its checksum";
        try {
            Stamp stamp = Stamp.of(file);
            boolean wasDamaged = damaged.contains(id);
            if (check.passes(file)) {
                if (wasDamaged) {
                    damaged.remove(id);
                }
                return stamp;
            }
        } catch (IOException unreadable) {
            problem = "cannot be read (" + unreadable.getClass().getSimpleName() + ")";
        }
        columns.remove(id);
        if (damaged.add(id)) {
            LOG.log(Level.WARNING, "The file {0} {1}", new Object[] {file, problem});
        }
        return null;
    }

    private boolean hasStamp(String id, Stamp stamp) {
        try {
            return Stamp.of(fileOf.apply(id)).equals(stamp);
        } catch (IOException unreadable) {
            return false;
        }
    }
}
