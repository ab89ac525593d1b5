package dev.granary.coordinator.load;

import com.google.common.io.ByteStreams;
import dev.granary.arrow.ArrowValues;
import dev.granary.arrow.BatchReader;
import dev.granary.coordinator.load.stage.DatumText;
import dev.granary.coordinator.load.stage.TempFolder;
import dev.granary.engine.Engine;
import dev.granary.model.error.Cancellation;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.sql.parse.Redaction;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.Float4Vector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.jspecify.annotations.Nullable;

/** The columns and first rows of a Parquet file, as a load would read them. Nothing of it is kept. */
public final class ParquetPreview {
    private static final String NAME = "No preview";
    private static final int ROWS = 100;
    private static final int MAX_CHARACTERS = 1000;
    private static final int MAX_MIB = 64;

    /** A file's column, and a type that holds its values. */
    public record Heading(String name, String type) {}

    public record Sample(List<Heading> columns, List<List<@Nullable String>> rows) {}

    private final Engine engine;
    private final TempFolder folder;

    public ParquetPreview(Engine engine, TempFolder folder) {
        this.engine = engine;
        this.folder = folder;
    }

    /** Takes a file, or its start followed by its footer. Rows come only from row groups that are there whole. */
    public Sample of(InputStream content, Cancellation cancellation) throws IOException {
        // It may be meant for an encrypted table.
        try (ParquetLoad file = new ParquetLoad(NAME, folder, folder.encrypts(), cancellation)) {
            file.receive(ByteStreams.limit(content, (long) MAX_MIB << 20));
            if (content.read() >= 0) {
                throw new GranaryException(
                        ErrorCode.REQUEST_TOO_LARGE,
                        "A preview takes up to " + MAX_MIB + " MiB; send only the file's start and its footer");
            }
            try (BatchReader reader = file.openStart(engine, ROWS)) {
                return sample(reader);
            }
        }
    }

    private static Sample sample(BatchReader reader) {
        VectorSchemaRoot batch = reader.getVectorSchemaRoot();
        List<List<@Nullable String>> rows = new ArrayList<>();
        while (rows.size() < ROWS && reader.loadNextBatch()) {
            for (int row = 0; row < batch.getRowCount() && rows.size() < ROWS; row++) {
                List<@Nullable String> values = new ArrayList<>();
                for (FieldVector vector : batch.getFieldVectors()) {
                    values.add(text(vector, row));
                }
                rows.add(values);
            }
        }
        return new Sample(
                batch.getFieldVectors().stream()
                        .map(vector -> new Heading(vector.getName(), typeOf(vector)))
                        .toList(),
                rows);
    }

    private static @Nullable String text(FieldVector vector, int row) {
        String text = vector instanceof Float4Vector floats && !floats.isNull(row)
                ? Float.toString(floats.get(row))
                : DatumText.of(ArrowValues.datum(vector, row));
        return text == null ? null : Redaction.cut(text, MAX_CHARACTERS);
    }

    private static String typeOf(FieldVector vector) {
        return switch (vector.getMinorType()) {
            case BIT -> "BOOLEAN";
            case INT, BIGINT, DECIMAL -> "NUMBER";
            case FLOAT4 -> "BINARY_FLOAT";
            case FLOAT8 -> "BINARY_DOUBLE";
            case VARCHAR -> "VARCHAR2(4000)";
            case VARBINARY -> "BLOB";
            case DATEDAY -> "DATE";
            default -> "TIMESTAMP";
        };
    }
}
