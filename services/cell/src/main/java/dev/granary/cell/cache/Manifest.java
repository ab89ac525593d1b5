package dev.granary.cell.cache;

import com.google.protobuf.ByteString;
import dev.granary.cell.segment.SegmentStore;
import dev.granary.engine.NativeTable;
import dev.granary.model.fragment.Arrangement;
import dev.granary.model.fragment.TableRead.SegmentFile;
import dev.granary.model.segment.DeletionVector;
import dev.granary.model.type.PhysicalType;
import dev.granary.protocol.cell.Checksums;
import dev.granary.protocol.codec.ModelCodec;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import java.util.zip.CRC32C;

/**
 * What one file of the cache holds. It says nothing of which rows a table has now: each read names its segments, their
 * deleted rows and its dimensions, and is served only what matches. So no restore or failover can make it wrong.
 *
 * @param stamp of the file when it held exactly this
 * @param segments in the order of their numbers
 * @param removed by segment id, the rows that the file lacks
 * @param sources the ids of the cell's segments that values in the file came from, those of dimensions included
 */
record Manifest(
        String stamp,
        NativeTable.State copy,
        long tableId,
        Map<Integer, PhysicalType> types,
        Arrangement arrangement,
        boolean keep,
        List<SegmentFile> segments,
        Map<String, DeletionVector> removed,
        List<String> sources,
        long parquetBytes,
        long fillNanos) {

    /** The first line has the version of this record, and the checksum of the rest. */
    private static final String HEADING = "granary flash cache 1 ";

    /** The engine's headers, which change with each checkpoint. */
    private static final int HEADER_BYTES = 3 * 4096;

    /** Only the thread that changes the table may ask. */
    static Manifest of(CachedTable table, NativeTable.State copy, String stamp) {
        List<SegmentFile> segments = table.segments();
        Arrangement arrangement = table.layout.arrangement();
        Stream<String> ownDimensions = arrangement
                .dimensions()
                .flatMap(read -> read.segments().stream())
                .map(SegmentFile::id)
                .filter(id -> table.store.bytes(id) > 0);
        return new Manifest(
                stamp,
                copy,
                table.tableId,
                table.types,
                arrangement,
                table.keep,
                segments,
                table.removals.removed(),
                Stream.concat(segments.stream().map(SegmentFile::id), ownDimensions)
                        .toList(),
                table.parquetBytes,
                table.fillNanos);
    }

    /** Changes when anything writes to the file, or puts a copy in its place. The engine checks each block that it reads. */
    static String stampOf(Path file) throws IOException {
        try (InputStream bytes = Files.newInputStream(file)) {
            return new TreeMap<>(Files.readAttributes(file, "unix:ino,size,lastModifiedTime"))
                    + checksum(ByteString.copyFrom(bytes.readNBytes(HEADER_BYTES)));
        }
    }

    /** Gives nothing for one that is torn, damaged or of another version. */
    static Optional<Manifest> read(Path file) throws IOException {
        ByteString all = ByteString.copyFrom(Files.readAllBytes(file));
        ByteString body = all.substring(Math.min(heading(ByteString.EMPTY).size(), all.size()));
        return all.startsWith(heading(body)) ? Optional.of(ModelCodec.decode(body, Manifest.class)) : Optional.empty();
    }

    /** It is not synced, since losing it costs only a fill. */
    void write(Path file) throws IOException {
        ByteString body = ModelCodec.encode(this);
        Files.write(file, heading(body).concat(body).toByteArray());
    }

    boolean hasItsSourcesIn(SegmentStore store) {
        return sources.stream().allMatch(id -> store.bytes(id) > 0);
    }

    private static ByteString heading(ByteString body) {
        return ByteString.copyFromUtf8(HEADING + checksum(body) + "\n");
    }

    private static String checksum(ByteString bytes) {
        CRC32C sum = new CRC32C();
        sum.update(bytes.asReadOnlyByteBuffer());
        return Checksums.text(sum);
    }
}
