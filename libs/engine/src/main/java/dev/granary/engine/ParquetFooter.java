package dev.granary.engine;

import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.Channels;
import java.nio.channels.SeekableByteChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.Util;

/** Reads and writes the footer of a user's Parquet file. */
final class ParquetFooter {
    private static final byte[] MAGIC = "PAR1".getBytes(StandardCharsets.US_ASCII);
    /** As objects, a footer takes several times its size in the heap. */
    private static final int MAX_MIB = 16;

    private ParquetFooter() {}

    /** @param which the files that the limit on its size holds for, as the start of a sentence */
    static FileMetaData read(SeekableByteChannel file, String which) {
        return locate(file, which).content;
    }

    private record Located(FileMetaData content, long start) {}

    private static Located locate(SeekableByteChannel file, String which) {
        try {
            long end = file.size() - MAGIC.length - Integer.BYTES;
            DataInputStream tail = new DataInputStream(Channels.newInputStream(file.position(Math.max(end, 0))));
            long length = Integer.toUnsignedLong(Integer.reverseBytes(tail.readInt()));
            if (length > end || !Arrays.equals(tail.readNBytes(MAGIC.length), MAGIC)) {
                throw new IOException("It does not end as Parquet does");
            } else if (length > MAX_MIB << 20) {
                throw new GranaryException(
                        ErrorCode.INVALID_FILE,
                        "%s may have a footer of up to %d MiB; split it".formatted(which, MAX_MIB));
            }
            return new Located(
                    Util.readFileMetaData(new ByteArrayInputStream(
                            Channels.newInputStream(file.position(end - length)).readNBytes((int) length))),
                    end - length);
        } catch (IOException malformed) {
            throw new GranaryException(ErrorCode.INVALID_FILE, "The file's footer is damaged", malformed);
        }
    }

    /** Ends a file with this footer. An empty file becomes one of no rows. */
    static void append(Path file, FileMetaData footer) {
        try (OutputStream out = Files.newOutputStream(file, StandardOpenOption.CREATE, StandardOpenOption.APPEND)) {
            write(footer, out);
        } catch (IOException failure) {
            throw cannotWrite(failure);
        }
    }

    /** Ends a file with a footer of only the first row groups: enough for the rows, as far as they lie before its own footer. */
    static void keepStart(SeekableByteChannel file, long rows) throws IOException {
        Located footer = locate(file, "A file to preview");
        List<RowGroup> kept = new ArrayList<>();
        long keptRows = 0;
        for (RowGroup group : Objects.requireNonNull(footer.content.getRow_groups())) {
            if (keptRows >= rows
                    || !Objects.requireNonNull(group.getColumns()).stream()
                            .map(column -> column.getMeta_data())
                            .allMatch(chunk -> chunk != null
                                    && firstPage(chunk) + chunk.getTotal_compressed_size() <= footer.start)) {
                break;
            }
            kept.add(group);
            keptRows += group.getNum_rows();
        }
        write(
                footer.content.setRow_groups(kept).setNum_rows(keptRows),
                Channels.newOutputStream(file.position(file.size())));
    }

    static long firstPage(ColumnMetaData chunk) {
        return chunk.getDictionary_page_offset() >= MAGIC.length
                ? Math.min(chunk.getDictionary_page_offset(), chunk.getData_page_offset())
                : chunk.getData_page_offset();
    }

    private static void write(FileMetaData footer, OutputStream out) throws IOException {
        ByteArrayOutputStream encoded = new ByteArrayOutputStream();
        Util.writeFileMetaData(footer, encoded);
        out.write(MAGIC);
        encoded.writeTo(out);
        out.write(littleEndian(encoded.size()));
        out.write(MAGIC);
    }

    static byte[] littleEndian(int length) {
        return ByteBuffer.allocate(Integer.BYTES)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt(length)
                .array();
    }

    static GranaryException cannotWrite(IOException failure) {
        return new GranaryException(
                ErrorCode.STORAGE_FAILURE, "Cannot prepare the copy of the file; the disk may be full", failure);
    }
}
