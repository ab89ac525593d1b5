package dev.granary.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.granary.arrow.BatchReader;
import dev.granary.model.catalog.Compression;
import dev.granary.model.error.Cancellation;
import dev.granary.model.fragment.TableRead;
import dev.granary.model.fragment.TableRead.FileColumn;
import dev.granary.model.type.PhysicalType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ParquetWriteTest extends EngineFixture {
    private static final long MANY_ROWS = 1_000_000;
    private static final List<FileColumn> LAYOUT = IntStream.range(0, 3)
            .mapToObj(id -> new FileColumn(id, TableRead.columnName(id), PhysicalType.INT64))
            .toList();

    /** A day that rises, a product in no order, and a price that follows from the product. */
    private static final String FACTS =
            "SELECT i // 10000, (hash(i) % 500)::BIGINT p, (hash(p) % 100000)::BIGINT FROM range(130000) r(i)";

    @ParameterizedTest
    @EnumSource(names = {"QUERY_HIGH", "ARCHIVE_LOW"})
    void bringsLikeRowsTogetherAndKeepsEveryOne(Compression level) throws IOException {
        Path asItCame = folder.resolve("export");
        try (BatchReader rows = start(FACTS)) {
            ParquetSegments.export(engine, asItCame, rows, LAYOUT, new Cancellation());
        }

        Path file = write(FACTS, level, "file");

        assertThat(Files.size(file)).isLessThan(Files.size(asItCame) / 3);
        assertThat(query("SELECT count(*) FROM (FROM (%s) EXCEPT ALL FROM %s)".formatted(FACTS, read(file))))
                .containsExactly(row(0));
        assertThat(query("SELECT count(*) FROM " + read(file))).containsExactly(row(130_000));
        assertThat(query("FROM " + read(asItCame) + " LIMIT 50")).isEqualTo(query(FACTS + " LIMIT 50"));
    }

    @Test
    void rowsStayInTheRowGroupsOfTheirKeys() {
        Path file = write(
                "SELECT i, (hash(i) % 500)::BIGINT p, (hash(p) % 100000)::BIGINT FROM range(129999, -1, -1) r(i)",
                Compression.QUERY_HIGH, "file");

        assertThat(query(
                        "SELECT stats_min::BIGINT, stats_max::BIGINT FROM parquet_metadata(%s) WHERE column_id = 0 ORDER BY row_group_id"
                                .formatted(Sql.path(file))))
                .containsExactly(row(0, 122_879), row(122_880, 129_999));
    }

    @Test
    void keepsAnOrderThatCompressesBetter() {
        String rows = "SELECT i, (hash(i) % 500)::BIGINT, i * 3 FROM range(20000) r(i)";

        assertThat(query("FROM " + read(write(rows, Compression.QUERY_HIGH, "file"))))
                .isEqualTo(query(rows));
    }

    @Test
    void writesBesideOthersOnAnInstanceThatIsLockedDownToo() {
        engine.close();
        engine = newEngine(300 << 20);
        engine.streamingWrite(MANY_ROWS, new Cancellation(), first -> {
            assertThat(query("SELECT count(*) FROM " + read(write(FACTS, Compression.BASIC, "file"))))
                    .containsExactly(row(130_000));
            engine.streamingWrite(MANY_ROWS, new Cancellation(), second -> {
                assertThat(second.list(
                                "SELECT current_setting('threads'), current_setting('enable_external_access')",
                                found -> found.getString(1) + " " + found.getString(2)))
                        .containsExactly("1 false");
                engine.streamingWrite(
                        MANY_ROWS,
                        new Cancellation(),
                        third -> assertThat(third.list("SELECT current_setting('threads')", found -> found.getInt(1)))
                                .as("the reserve has room for one row group")
                                .containsExactly(2));
            });
        });
    }

    @Test
    void writesOneRowGroupWithoutOtherThreads() {
        engine.close();
        engine = newEngine(300 << 20);
        Map.of(1L, 1, MANY_ROWS, 2)
                .forEach((rows, threads) -> engine.streamingWrite(
                        rows,
                        new Cancellation(),
                        write -> assertThat(write.list("SELECT current_setting('threads')", found -> found.getInt(1)))
                                .containsExactly(threads)));
    }

    private Path write(String query, Compression level, String name) {
        Path file = folder.resolve(name);
        try (BatchReader rows = start(query)) {
            new ParquetSegments(engine, folder::resolve, seal -> new byte[0])
                    .write(file, rows, MANY_ROWS, LAYOUT, level, List.of(0), false, null, new Cancellation());
        }
        return file;
    }

    private static String read(Path file) {
        return ParquetSegments.readParquet(List.of(file), null);
    }

    @Test
    void writesBeyondTheLimitFitTheReserveHoweverManyCoresThereAre() {
        assertThat(Stream.of(200L, 900L, 90_000L)
                        .map(mib ->
                                RowGroups.beyondLimit(new EngineSettings(mib << 20, 64, Path.of("spill"), List.of()))))
                .containsExactly(0, 3, 64);
    }
}
