package dev.granary.engine;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.granary.arrow.BatchReader;
import dev.granary.model.error.Cancellation;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.FieldVector;
import org.assertj.core.util.Throwables;
import org.junit.jupiter.api.Test;

class EncryptionTest extends EngineFixture {
    private static final String MARKER = "Zq7xKw9J";
    private static final String ROWS =
            "SELECT i, CASE WHEN i % 3 > 0 THEN '" + MARKER + "' || i % 5 END AS word FROM range(5000) r(i)";

    @Override
    Engine newEngine(long memoryBytes) {
        return new Engine(
                new EngineSettings(memoryBytes, 2, folder.resolve("spill"), List.of(folder), true), allocator);
    }

    @Test
    void anUploadIsReadFromAnEncryptedCopy() throws IOException {
        Path file = upload();
        assertThat(Files.readString(file, ISO_8859_1)).contains(MARKER);
        assertThat(rows(throughCopy(file))).isEqualTo(query(ROWS));
        assertThat(Files.readString(folder.resolve("copy"), ISO_8859_1))
                .startsWith("PARE")
                .doesNotContain(MARKER);
        assertThat(Files.readString(folder.resolve("columns"), ISO_8859_1)).doesNotContain(MARKER);
    }

    @Test
    void otherWritersFilesReadAsTheyDoInTheClear() throws IOException {
        Path data = Path.of("../../../shared/data");
        assumeTrue(Files.isDirectory(data), data + " is absent");
        try (Stream<Path> files = Files.walk(data, FileVisitOption.FOLLOW_LINKS)) {
            List<Path> small = files.filter(file -> file.toString().endsWith(".parquet")
                            && file.toFile().length() < 1 << 20)
                    .toList();
            assertThat(small).isNotEmpty();
            for (Path file : small) {
                Path own = Files.copy(file, folder.resolve(UUID.randomUUID().toString()));
                assertThat(outcome(() -> throughCopy(own)))
                        .as(file.toString())
                        .isEqualTo(outcome(() -> ParquetUpload.open(engine, own, new Cancellation())));
            }
        }
    }

    @Test
    void aDamagedUploadIsTheFilesFault() throws IOException {
        byte[] whole = Files.readAllBytes(upload());
        byte[] spoilt = whole.clone();
        Arrays.fill(spoilt, 4, 64, (byte) -1);
        for (byte[] bytes : List.of(spoilt, Arrays.copyOf(whole, whole.length / 2), Arrays.copyOf(whole, 4))) {
            Path file = Files.write(folder.resolve("damaged"), bytes);
            assertThatThrownBy(() -> throughCopy(file)).hasFieldOrPropertyWithValue("code", ErrorCode.INVALID_FILE);
        }
    }

    @Test
    void aFileIsReadTwiceButNotOnceAlteredAndNoErrorShowsItsKey() throws IOException {
        byte[] key = EngineKeys.random();
        Path file = folder.resolve("sealed");
        update("COPY (%s) TO %s (FORMAT parquet, ENCRYPTION_CONFIG %s)"
                .formatted(ROWS, Sql.path(file), EngineKeys.ofFile(key)));
        // DuckDB caches only the footers of files that have not changed lately.
        Files.setLastModifiedTime(file, FileTime.fromMillis(0));
        String scan = "SELECT * FROM " + ParquetSegments.readParquet(List.of(file), key);
        assertThat(query(scan)).isEqualTo(query(scan)).isEqualTo(query(ROWS));
        assertThat(Throwables.getStackTrace(catchThrowable(() -> query(scan + " WHERE absent"))))
                .contains("absent")
                .doesNotContain("\\x");

        byte[] bytes = Files.readAllBytes(file);
        bytes[200] ^= 1;
        Files.write(file, bytes);
        assertThatThrownBy(() -> query(scan)).hasFieldOrPropertyWithValue("code", ErrorCode.STORAGE_FAILURE);
    }

    private Path upload() {
        Path file = folder.resolve("upload");
        update("COPY (" + ROWS + ") TO " + Sql.path(file)
                + " (FORMAT parquet, COMPRESSION uncompressed, ROW_GROUP_SIZE 2048)");
        return file;
    }

    private BatchReader throughCopy(Path file) {
        try (FileChannel content = FileChannel.open(file)) {
            Files.deleteIfExists(folder.resolve("columns"));
            return ParquetUpload.openEncrypted(
                    engine, content, folder.resolve("columns"), folder.resolve("copy"), new Cancellation());
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private static String outcome(Supplier<BatchReader> reading) {
        StringBuilder text = new StringBuilder();
        try (BatchReader rows = reading.get()) {
            while (rows.loadNextBatch()) {
                for (FieldVector vector : rows.getVectorSchemaRoot().getFieldVectors()) {
                    IntStream.range(0, vector.getValueCount())
                            .forEach(row -> text.append(Arrays.deepToString(new Object[] {vector.getObject(row)})));
                }
            }
            return text.toString();
        } catch (GranaryException refused) {
            return refused.getMessage();
        }
    }
}
