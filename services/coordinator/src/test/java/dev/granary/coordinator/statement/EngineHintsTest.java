package dev.granary.coordinator.statement;

import static org.assertj.core.api.Assertions.assertThat;

import dev.granary.coordinator.session.Tables;
import dev.granary.model.catalog.Compression;
import dev.granary.model.catalog.FlashCachePolicy;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.catalog.User;
import dev.granary.model.fragment.Fragment;
import dev.granary.model.placement.CellInfo;
import dev.granary.model.placement.Member;
import dev.granary.model.placement.Placement;
import dev.granary.model.placement.WarehouseState;
import dev.granary.model.redo.Change;
import dev.granary.model.segment.ColumnStats;
import dev.granary.model.segment.DistinctSketch;
import dev.granary.model.segment.Segment;
import dev.granary.model.segment.StoredColumn;
import dev.granary.model.type.Datum;
import dev.granary.model.type.PhysicalType;
import dev.granary.sql.bind.Environment;
import dev.granary.sql.bind.StatementBinder;
import dev.granary.sql.emit.Evaluator;
import dev.granary.sql.emit.Stage;
import dev.granary.sql.emit.Supplies;
import dev.granary.sql.parse.SqlText;
import dev.granary.sql.plan.PastTables;
import dev.granary.sql.plan.PhysicalPlan;
import dev.granary.sql.session.SessionSettings;
import dev.granary.sql.statement.Statement;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What fragments tell the engine only to make it faster, which shows neither in answers nor in EXPLAIN PLAN. */
class EngineHintsTest {
    private static final SessionSettings LARGE = SessionSettings.DEFAULT.with("OPTIMIZER_TABLE_SCALE", "1000");
    private static final WarehouseState STATE = warehouse();

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        true  | SELECT n FROM t1 ORDER BY n
        true  | SELECT LISTAGG(n) WITHIN GROUP (ORDER BY n) FROM t1
        true  | SELECT RANK() OVER (ORDER BY n) FROM t1
        true  | SELECT n, ROWNUM FROM (SELECT n FROM t1 ORDER BY n)
        false | SELECT n FROM t1
        false | SELECT n, ROWNUM FROM t1 ORDER BY n
        false | SELECT n FROM (SELECT n FROM t1 OFFSET 5 ROWS) ORDER BY n
        false | SELECT n FROM t2 ORDER BY n
        """)
    void rowsFromSeveralCellsAreUnorderedWhereNothingGoesByTheirOrder(boolean unordered, String query) {
        assertThat(hasUnorderedInput(query, LARGE)).isEqualTo(unordered);
    }

    @Test
    void inputsKeepTheirOrderIfSmallOrIfTheSwitchIsOff() {
        String query = "SELECT n FROM t1 ORDER BY n";

        assertThat(hasUnorderedInput(query, SessionSettings.DEFAULT)).isFalse();
        assertThat(hasUnorderedInput(query, LARGE.with("UNORDERED_GATHER", "FALSE")))
                .isFalse();
    }

    @Test
    void theSmallerTablesKeyIsTestedWhereTheLargerLooksSmallerToTheEngine() {
        String join = "SELECT COUNT(*) FROM t1 JOIN t2 ON t1.n = t2.n";
        String filtered = join + " WHERE t1.n <> 5";

        assertThat(testsForNull(filtered, LARGE)).isTrue();
        assertThat(testsForNull(filtered, LARGE.with("JOIN_SIDES", "FALSE"))).isFalse();
        assertThat(testsForNull(filtered, SessionSettings.DEFAULT)).isFalse();
        assertThat(testsForNull(join, LARGE)).isFalse();
        assertThat(testsForNull(filtered.replace("JOIN", "LEFT JOIN"), LARGE)).isFalse();
    }

    private static boolean hasUnorderedInput(String query, SessionSettings settings) {
        return parts(plan(query, settings)).anyMatch(Fragment.Unordered.class::isInstance);
    }

    private static boolean testsForNull(String query, SessionSettings settings) {
        return parts(plan(query, settings))
                .anyMatch(
                        part -> part instanceof Fragment.Text text && text.sql().contains("IS NOT NULL"));
    }

    private static Stream<Fragment.Part> parts(Stage stage) {
        return Stream.concat(
                stage.tasks().stream().flatMap(task -> task.fragment().parts().stream()),
                stage.inputs().values().stream().flatMap(EngineHintsTest::parts));
    }

    private static Stage plan(String query, SessionSettings settings) {
        Evaluator evaluator = new Evaluator(List.of(), LocalDateTime.MIN, 0, fragment -> List.of());
        Environment environment = new Environment(STATE.snapshot(), "ADMIN", settings, List.of());
        Statement.Select select =
                (Statement.Select) new StatementBinder(environment, evaluator).bind(SqlText.of(query), () -> {});
        return new PhysicalPlan(select.query(), STATE, PastTables.NONE, Supplies.NONE, settings, evaluator, false)
                .root();
    }

    /** T1 has 3,000 rows on each of two cells, where they stay. T2 has 600 on one, and is duplicated for joins. */
    private static WarehouseState warehouse() {
        Placement placement = Placement.EMPTY;
        for (String cell : List.of("a", "b")) {
            placement = placement.with(new Member(new CellInfo(cell, cell), cell, Member.State.ACTIVE));
        }
        Snapshot snapshot = Snapshot.EMPTY.with(List.of(
                new Change.PutUser(new User("ADMIN", "hash")),
                Tables.create(1, FlashCachePolicy.BYPASS),
                Tables.create(2, FlashCachePolicy.DEFAULT),
                new Change.AppendSegments(1, 0, List.of(segment("1a", 3000), segment("1b", 3000))),
                new Change.AppendSegments(2, 0, List.of(segment("2a", 600)))));
        return new WarehouseState(
                snapshot, placement.withLocations(Map.of("1a", List.of("a"), "1b", List.of("b"), "2a", List.of("a"))));
    }

    private static Segment segment(String id, long rows) {
        DistinctSketch.Builder values = new DistinctSketch.Builder();
        LongStream.rangeClosed(1, rows).forEach(values::add);
        ColumnStats stats = new ColumnStats(Datum.of(1), Datum.of(rows), 0, false, values.build());
        StoredColumn column = new StoredColumn(1, "c1", PhysicalType.INT64, stats);
        return new Segment(id, rows, 1, "none:0", Compression.BASIC, List.of(column));
    }
}
