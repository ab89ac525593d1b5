package dev.granary.coordinator.system;

import dev.granary.coordinator.load.stage.TempFolder;
import dev.granary.model.type.Datum;
import dev.granary.model.type.SqlType;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.channels.Channels;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Rows in a temporary file, for when their widths are known only after the last of them. */
public final class RowSpool implements AutoCloseable {
    private static final int BUFFER_BYTES = 1 << 16;

    private final TempFolder folder;
    private final Path file;
    private final List<SqlType> types;
    private long rows;

    public RowSpool(TempFolder folder, List<SqlType> types) {
        this.types = types;
        this.folder = folder;
        try {
            file = folder.newFile();
        } catch (IOException failure) {
            throw TempFolder.failure(failure);
        }
    }

    /** The source gives each of its rows to a consumer. */
    public void fill(Consumer<Consumer<Datum[]>> source) {
        try (DataOutputStream out = new DataOutputStream(new BufferedOutputStream(
                Channels.newOutputStream(folder.open(file, StandardOpenOption.WRITE)), BUFFER_BYTES))) {
            source.accept(row -> append(out, row));
        } catch (IOException failure) {
            throw TempFolder.failure(failure);
        }
    }

    private void append(DataOutputStream out, Datum[] row) {
        try {
            for (Datum value : row) {
                write(out, value);
            }
            rows++;
        } catch (IOException failure) {
            throw TempFolder.failure(failure);
        }
    }

    public DatumBatches.Cursor open() {
        try {
            return new Reader(new DataInputStream(
                    new BufferedInputStream(Channels.newInputStream(folder.open(file)), BUFFER_BYTES)));
        } catch (IOException failure) {
            throw TempFolder.failure(failure);
        }
    }

    @Override
    public void close() {
        try {
            Files.deleteIfExists(file);
        } catch (IOException failure) {
            throw TempFolder.failure(failure);
        }
    }

    private static void write(DataOutputStream out, Datum value) throws IOException {
        out.writeBoolean(value instanceof Datum.Marker);
        if (value instanceof Datum.Decimal number) {
            out.writeInt(number.value().scale());
            writeBytes(out, number.value().unscaledValue().toByteArray());
        } else if (value instanceof Datum.Real real) {
            out.writeDouble(real.value());
        } else if (value instanceof Datum.Text text) {
            writeBytes(out, text.value().getBytes(StandardCharsets.UTF_8));
        } else if (value instanceof Datum.Bytes raw) {
            writeBytes(out, raw.hex().getBytes(StandardCharsets.UTF_8));
        } else if (value instanceof Datum.Moment moment) {
            out.writeLong(moment.value().toEpochSecond(ZoneOffset.UTC));
            out.writeInt(moment.value().get(ChronoField.NANO_OF_SECOND));
        } else if (value instanceof Datum.Bool bool) {
            out.writeBoolean(bool.value());
        }
    }

    private static void writeBytes(DataOutputStream out, byte[] bytes) throws IOException {
        out.writeInt(bytes.length);
        out.write(bytes);
    }

    private final class Reader implements DatumBatches.Cursor {
        private final DataInputStream in;
        private long left = rows;

        Reader(DataInputStream in) {
            this.in = in;
        }

        @Override
        public Datum @Nullable [] next() {
            if (left == 0) {
                return null;
            }
            left--;
            try {
                Datum[] row = new Datum[types.size()];
                for (int i = 0; i < row.length; i++) {
                    row[i] = in.readBoolean() ? Datum.NULL : read(types.get(i));
                }
                return row;
            } catch (IOException failure) {
                throw TempFolder.failure(failure);
            }
        }

        private Datum read(SqlType type) throws IOException {
            return switch (type.kind()) {
                case NUMBER -> {
                    int scale = in.readInt();
                    yield new Datum.Decimal(new BigDecimal(new BigInteger(bytes()), scale));
                }
                case BINARY_FLOAT, BINARY_DOUBLE -> new Datum.Real(in.readDouble());
                case CHAR, VARCHAR2, CLOB, SDO_GEOMETRY -> Datum.of(new String(bytes(), StandardCharsets.UTF_8));
                case RAW, BLOB -> new Datum.Bytes(new String(bytes(), StandardCharsets.UTF_8));
                case DATE, TIMESTAMP ->
                    new Datum.Moment(LocalDateTime.ofEpochSecond(in.readLong(), in.readInt(), ZoneOffset.UTC));
                case BOOLEAN -> new Datum.Bool(in.readBoolean());
                case INTERVAL_YEAR_TO_MONTH, INTERVAL_DAY_TO_SECOND, TIMESTAMP_WITH_TIME_ZONE ->
                    throw type.notStorable();
            };
        }

        private byte[] bytes() throws IOException {
            byte[] bytes = new byte[in.readInt()];
            in.readFully(bytes);
            return bytes;
        }

        @Override
        public void close() {
            try {
                in.close();
            } catch (IOException failure) {
                throw TempFolder.failure(failure);
            }
        }
    }
}
