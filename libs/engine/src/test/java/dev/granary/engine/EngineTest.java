package dev.granary.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.granary.arrow.ArrowTypes;
import dev.granary.arrow.BatchReader;
import dev.granary.model.error.Cancellation;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.fragment.Fragment;
import dev.granary.model.fragment.RaisedError;
import dev.granary.model.type.Datum;
import dev.granary.model.type.PhysicalType;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.arrow.vector.types.pojo.Field;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class EngineTest extends EngineFixture {
    private static final String RAISE = "error('" + RaisedError.mark(ErrorCode.DIVISION_BY_ZERO, "Zero é") + "')";
    private static final Fragment COUNT_TWICE = new Fragment(
            List.of(
                    new Fragment.Text("SELECT (SELECT count(s) FROM "),
                    new Fragment.Input(7),
                    new Fragment.Text(" a), (SELECT sum(i) FROM "),
                    new Fragment.Input(7),
                    new Fragment.Text(" b)")),
            Set.of());

    @ParameterizedTest
    @EnumSource
    void rowsComeOutInTheDocumentedForms(PhysicalType.Kind kind) {
        PhysicalType type = new PhysicalType(kind, kind.name().startsWith("DECIMAL") ? 2 : 0);
        try (BatchReader rows = start("SELECT CAST(NULL AS " + type.engineName() + ") AS v")) {
            Field field = rows.getVectorSchemaRoot().getSchema().getFields().get(0);
            assertThat(field.getType()).isEqualTo(ArrowTypes.arrowType(type));
            assertThat(ArrowTypes.physicalType(field)).isEqualTo(type);
        }
    }

    /** DuckDB 2.0.0.1 fails this, which is why Granary stays on 1.5. */
    @Test
    void wideDecimalsCompareRightlyWhenTheResultIsUsedAsAValue() {
        update("CREATE TABLE t AS SELECT i::DECIMAL(30,2) x, (i + i % 2 * 2 - 1)::DECIMAL(30,2) y"
                + " FROM range(4096) r(i)");
        assertThat(query("SELECT sum(CASE WHEN x <= y THEN 1 ELSE 0 END), sum(CASE WHEN x <= y THEN 2 ELSE 0 END)"
                        + " FROM t"))
                .containsExactly(row(2048, 4096));
    }

    @Test
    void nothingOfAFileStaysInMemoryOnceItIsRead() {
        String file = Sql.path(folder.resolve("once.parquet"));
        update("COPY (FROM range(5000) r(i)) TO " + file);

        assertThat(query("SELECT sum(i) FROM " + file)).containsExactly(row(12_497_500));
        assertThat(query("SELECT sum(memory_usage_bytes) FROM duckdb_memory() WHERE tag LIKE '%CACHE'"))
                .containsExactly(row(0));
    }

    @Test
    void queriesShareAnAllowanceForArraysOfGroups() {
        assertThat(rows(arrayBits(1))).containsExactly(row(18));
        assertThat(rows(arrayBits(8))).containsExactly(row(15));
        try (BatchReader first = arrayBits(1)) {
            assertThat(rows(arrayBits(1))).containsExactly(row(16));
            assertThat(rows(first)).containsExactly(row(18));
        }
        assertThat(rows(arrayBits(1))).containsExactly(row(18));
    }

    private BatchReader arrayBits(int aggregates) {
        List<Fragment.Part> parts = List.of(
                new Fragment.Text("SELECT current_setting('perfect_ht_threshold')::INTEGER"),
                new Fragment.Grouping(1L << 40, aggregates));
        return engine.execute(new Fragment(parts, Set.of()), Map.of(), new Cancellation());
    }

    @Test
    void anInputMayBeLargerThanMemoryHaveManyReadersAndBeReadTwice() {
        String rows = "SELECT i, repeat('x', 200) || i AS s FROM range(200000) r(i)";
        try (Engine small = newEngine(48 << 20);
                BatchReader first = start(rows);
                BatchReader empty = start(rows + " WHERE false");
                BatchReader second = start(rows)) {
            assertThat(rows(small.execute(COUNT_TWICE, Map.of(7, List.of(first, empty, second)), new Cancellation())))
                    .containsExactly(row(400_000, 199_999L * 200_000));
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anUnorderedInputLeavesTheOrderOfItsQueryAndOfOthersAlone(boolean anyOrder) {
        String keepsOrder = "SELECT current_setting('preserve_insertion_order')::INTEGER";
        List<Fragment.Part> parts = new ArrayList<>(List.of(
                new Fragment.Text(keepsOrder + ", sum(i) FROM "), new Fragment.Input(7), new Fragment.Unordered(7)));
        if (anyOrder) {
            parts.add(new Fragment.AnyOrder());
        }
        try (BatchReader input = start("FROM range(5000) r(i)");
                BatchReader result =
                        engine.execute(new Fragment(parts, Set.of()), Map.of(7, List.of(input)), new Cancellation())) {
            assertThat(query(keepsOrder)).containsExactly(row(1));
            assertThat(rows(result)).containsExactly(row(anyOrder ? 0 : 1, 12_497_500));
        }
    }

    @Test
    void aSmallEngineOnALargeMachineStillSpills() {
        Fragment groups = new Fragment(
                List.of(
                        new Fragment.Text(
                                "SELECT count(*) FROM (SELECT s, count(*) FROM (SELECT 'text number ' || i s FROM range(6000000) r(i)) GROUP BY s)")),
                Set.of());
        try (Engine small = newEngine(198 << 20, 256)) {
            assertThat(rows(small.execute(groups, Map.of(), new Cancellation())))
                    .containsExactly(row(6_000_000));
        }
    }

    @Test
    void aSortIsToldFromTextThatLooksLikeOne() {
        try (EngineSession session = engine.session(new Cancellation())) {
            assertThat(Engine.sorts(session, "SELECT i FROM range(9) r(i) ORDER BY i % 3"))
                    .isTrue();
            assertThat(Engine.sorts(session, "SELECT rank() OVER (ORDER BY i % 3) FROM range(9) r(i)"))
                    .isTrue();
            assertThat(Engine.sorts(session, "SELECT i || 'ORDER BY \"name\": \"WINDOW\"' FROM range(9) r(i)"))
                    .isFalse();
        }
    }

    @Test
    void anInputsFailureIsTheQuerys() {
        try (BatchReader input = start(failingAt(900_000))) {
            assertThatThrownBy(() -> engine.execute(COUNT_TWICE, Map.of(7, List.of(input)), new Cancellation()))
                    .isInstanceOf(GranaryException.class)
                    .hasMessage("Zero é");
        }
    }

    @Test
    void anErrorInMidStreamIsThrownAndThrownAgain() {
        try (BatchReader rows = start(failingAt(900_000))) {
            assertThat(rows.loadNextBatch()).isTrue();
            assertThatThrownBy(() -> {
                        while (rows.loadNextBatch()) {}
                    })
                    .hasMessage("Zero é");
            assertThatThrownBy(rows::loadNextBatch).hasMessage("Zero é");
        }
    }

    @Test
    void anErrorOnAnotherThreadIsNotMistakenForACancellation() {
        update("CREATE TABLE t AS SELECT i FROM range(1000000) r(i)");
        for (int failing = 150_000; failing < 1_000_000; failing += 61_000) {
            String sql = "SELECT CASE WHEN i = " + failing + " THEN " + RAISE + " ELSE i END FROM t";
            assertThatThrownBy(() -> drain(start(sql))).hasMessage("Zero é");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            NUMERIC_OVERFLOW           | SELECT 2147483647::INTEGER + i::INTEGER FROM range(2) r(i)
            NUMERIC_OVERFLOW           | SELECT 999999999999999999::DECIMAL(18,0) * (i + 10)::DECIMAL(18,0) FROM range(2) r(i)
            NUMERIC_OVERFLOW           | SELECT 12345.6::DECIMAL(3,1)
            NUMERIC_OVERFLOW           | SELECT 12345::DECIMAL(3,1)
            NUMERIC_OVERFLOW           | SELECT 12345678901234.5::INTEGER
            NUMERIC_OVERFLOW           | SELECT 12345678901234::INTEGER
            NUMERIC_OVERFLOW           | SELECT 1e300::DOUBLE::DECIMAL(38,0)
            NUMERIC_OVERFLOW           | SELECT 1e300::DOUBLE::FLOAT
            NUMERIC_OVERFLOW           | SELECT sum(repeat('9', 38)::DECIMAL(38,0)) FROM range(9)
            NUMERIC_OVERFLOW           | SELECT sum(repeat('9', 38)::DECIMAL(38,0) - i) FROM range(9) r(i)
            NUMERIC_OVERFLOW           | SELECT abs((-9223372036854775808)::BIGINT)
            SUBQUERY_RETURNS_MANY_ROWS | SELECT (SELECT i FROM range(2) r(i))
            DATE_OUT_OF_RANGE          | SELECT DATE '2020-01-01' + 2147483647
            DATE_OUT_OF_RANGE          | SELECT TIMESTAMP '2020-01-01' + to_days(2000000000)
            DATE_OUT_OF_RANGE          | SELECT TIMESTAMP '2020-01-01' + to_months(2000000000)
            DATE_OUT_OF_RANGE          | SELECT make_date(2023, 2, 30)
            INVALID_ARGUMENT           | SELECT sqrt(-1)
            INVALID_ARGUMENT           | SELECT ln(0)
            INVALID_ARGUMENT           | SELECT acos(2)
            INVALID_NUMBER             | SELECT 'granary[CANCELLED:] date'::INTEGER
            OUT_OF_MEMORY              | SELECT list(i) FROM range(50000000) r(i)
            NOT_SUPPORTED              | SELECT * FROM range(2) a(i) FULL JOIN range(2) b(j) ON i IN (SELECT j + k FROM range(3) c(k))
            INTERNAL_ERROR             | SELECT missing, error('granary[CANCELLED:]')
            """)
    void errorsAreInOurWords(ErrorCode code, String sql) {
        assertThatThrownBy(() -> query(sql)).isInstanceOfSatisfying(GranaryException.class, error -> {
            assertThat(error.code()).as("%s", error.getCause()).isEqualTo(code);
            assertThat(error.getMessage()).doesNotContain("Error", "SELECT");
        });
    }

    @Test
    void aFullDiskIsNamed() {
        assertThat(EngineErrors.translate(
                        new Exception("IO Error: Could not write file \"drafts/1\": No space left on device")))
                .hasMessage("The disk is full");
    }

    @ParameterizedTest
    @CsvSource({"0", "300000"})
    void cancellingStopsAQueryBeforeOrAfterItsFirstRows(int earlyRows) {
        Cancellation cancellation = new Cancellation();
        CompletableFuture.delayedExecutor(300, TimeUnit.MILLISECONDS).execute(cancellation::cancel);
        Fragment endless = fragment("SELECT i FROM range(1000000000000000) r(i) WHERE i < " + earlyRows + " OR -i > 0");

        assertThatThrownBy(() -> drain(engine.execute(endless, Map.of(), cancellation)))
                .isInstanceOfSatisfying(
                        GranaryException.class,
                        error -> assertThat(error.code()).isEqualTo(ErrorCode.CANCELLED));
        assertThat(query("SELECT 1")).containsExactly(row(1));
    }

    @Test
    void anEndlessResultStreamsAndStopsWhenClosed() {
        try (BatchReader rows = start("SELECT i FROM range(1000000000000000) r(i)")) {
            assertThat(rows.loadNextBatch()).isTrue();
        }
    }

    @Test
    void theEngineIsLockedDown(@TempDir Path elsewhere) throws Exception {
        Path outside = Files.writeString(elsewhere.resolve("outside.csv"), "a\n1\n");
        assertThatThrownBy(() -> query("SELECT * FROM read_csv(" + Sql.path(outside) + ")"))
                .hasStackTraceContaining("Permission Error");
        assertThatThrownBy(() -> update("SET threads = 9")).hasStackTraceContaining("locked");
        assertThat(query("SELECT current_setting('TimeZone')")).containsExactly(List.of(Datum.of("UTC")));
    }

    private static String failingAt(int row) {
        return "SELECT CASE WHEN i = " + row + " THEN " + RAISE + " ELSE i END AS i, 'x' AS s FROM range(1000000) r(i)";
    }
}
