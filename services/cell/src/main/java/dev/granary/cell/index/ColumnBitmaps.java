package dev.granary.cell.index;

import com.google.protobuf.ByteString;
import dev.granary.arrow.ArrowValues;
import dev.granary.model.fragment.BitmapTest;
import dev.granary.model.type.Datum;
import dev.granary.protocol.codec.ModelCodec;
import dev.granary.protocol.encryption.AesKey;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.zip.CRC32C;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;

/**
 * The positions of each value of one column of a segment. Its file holds a checksum, the length of a list of the values
 * in ascending order, that list in the model's JSON, and then each value's bitmap in Roaring's portable format.
 *
 * @param values NULL is last; there are none if the column has too many
 * @param heapBytes what the bitmaps take where they could not be mapped
 */
record ColumnBitmaps(List<Datum> values, List<ImmutableRoaringBitmap> positions, int heapBytes) {
    /** Part of the files' names. */
    static final int FORMAT = 1;

    private static final int MAX_VALUES = 20_000;
    /** Longer values would make the list as large as the column. */
    private static final int MAX_TEXT_LENGTH = 1000;

    record Values(List<Datum> values) {}

    /** Maps or decrypts the file, and throws if it is missing or damaged. */
    static ColumnBitmaps open(Path file, @Nullable AesKey key) throws IOException {
        ByteBuffer bytes = key == null
                ? map(file)
                : ByteBuffer.wrap(key.decrypt(Files.readAllBytes(file)).orElse(new byte[0]));
        if (bytes.remaining() < 2 * Integer.BYTES || bytes.getInt() != checksum(bytes.slice())) {
            throw new IOException(file + " is damaged");
        }
        List<Datum> values = ModelCodec.decode(ByteString.copyFrom(bytes, bytes.getInt()), Values.class)
                .values();
        List<ImmutableRoaringBitmap> positions = new ArrayList<>();
        while (bytes.hasRemaining()) {
            ImmutableRoaringBitmap bitmap = new ImmutableRoaringBitmap(bytes);
            positions.add(bitmap);
            bytes.position(bytes.position() + bitmap.serializedSizeInBytes());
        }
        return new ColumnBitmaps(values, positions, bytes.isDirect() ? 0 : bytes.capacity());
    }

    /** The bitmaps of the values that a leaf of a test passes. */
    List<ImmutableRoaringBitmap> among(BitmapTest test) {
        int known = find(Datum.NULL, false);
        List<ImmutableRoaringBitmap> found =
                new ArrayList<>(positions.subList(known, test.nulls() ? values.size() : known));
        for (BitmapTest.Span span : test.spans()) {
            found.addAll(positions.subList(
                    span.low() == null ? 0 : find(span.low(), !span.includesLow()),
                    span.high() == null ? known : find(span.high(), span.includesHigh())));
        }
        return found;
    }

    /** Where a value stands or would stand, or the place after it. */
    private int find(Datum value, boolean after) {
        int index = Collections.binarySearch(values, value, Datum::compare);
        return index < 0 ? -index - 1 : index + (after ? 1 : 0);
    }

    private static ByteBuffer map(Path file) throws IOException {
        try (FileChannel channel = FileChannel.open(file)) {
            return channel.map(FileChannel.MapMode.READ_ONLY, 0, channel.size());
        }
    }

    private static int checksum(ByteBuffer bytes) {
        CRC32C sum = new CRC32C();
        sum.update(bytes);
        return (int) sum.getValue();
    }

    static final class Builder implements IndexFiles.Builder {
        private final Map<Datum, RoaringBitmap> positions = new HashMap<>();
        private final @Nullable AesKey key;
        private int rows;
        private boolean tooMany;

        Builder(@Nullable AesKey key) {
            this.key = key;
        }

        @Override
        public void add(VectorSchemaRoot batch) {
            for (int row = 0; row < batch.getRowCount() && !tooMany; row++) {
                Datum value = ArrowValues.datum(batch.getVector(0), row);
                positions.computeIfAbsent(value, absent -> new RoaringBitmap()).add(rows++);
                tooMany = positions.size() > MAX_VALUES
                        || (value instanceof Datum.Text text && text.value().length() > MAX_TEXT_LENGTH);
            }
        }

        @Override
        public byte[] finish() {
            List<Datum> values = tooMany
                    ? List.of()
                    : positions.keySet().stream().sorted(Datum::compare).toList();
            List<RoaringBitmap> bitmaps = values.stream()
                    .map(value -> Objects.requireNonNull(positions.get(value)))
                    .toList();
            bitmaps.forEach(RoaringBitmap::runOptimize);
            ByteString list = ModelCodec.encode(new Values(values));
            ByteBuffer file = ByteBuffer.allocate(2 * Integer.BYTES
                    + list.size()
                    + bitmaps.stream()
                            .mapToInt(RoaringBitmap::serializedSizeInBytes)
                            .sum());
            list.copyTo(file.putInt(0).putInt(list.size()));
            bitmaps.forEach(bitmap -> bitmap.serialize(file));
            file.putInt(0, checksum(file.position(Integer.BYTES).slice()));
            return key == null ? file.array() : key.encrypt(file.array());
        }
    }
}
