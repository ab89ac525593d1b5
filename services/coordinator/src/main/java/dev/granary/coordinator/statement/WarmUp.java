package dev.granary.coordinator.statement;

import dev.granary.coordinator.query.StageRows;
import dev.granary.coordinator.query.StageRunner;
import dev.granary.model.catalog.FlashCachePolicy;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.catalog.Table;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.error.Cancellation;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.fragment.Fragment;
import dev.granary.model.fragment.TableRead;
import dev.granary.model.placement.Placement;
import dev.granary.model.placement.WarehouseState;
import dev.granary.model.type.SqlType;
import dev.granary.protocol.catalog.Catalog;
import dev.granary.sql.bind.Environment;
import dev.granary.sql.bind.StatementBinder;
import dev.granary.sql.emit.Evaluator;
import dev.granary.sql.emit.Stage;
import dev.granary.sql.emit.Supplies;
import dev.granary.sql.link.RemoteTable;
import dev.granary.sql.parse.Script;
import dev.granary.sql.plan.PastTables;
import dev.granary.sql.plan.PhysicalPlan;
import dev.granary.sql.session.SessionSettings;
import dev.granary.sql.statement.Statement;
import dev.granary.sql.system.Spelling;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jboss.logging.Logger;

/**
 * Rehearses a query at the start, so that no user waits for classes to load and link. It reads no row, and is in no cache,
 * audit trail or list of statements.
 */
public final class WarmUp {
    private static final Logger LOG = Logger.getLogger(WarmUp.class);

    private static final String WITHOUT_TABLES = """
            SELECT a.dummy, SUM(1.5 * 2) / 3 total, RANK() OVER (ORDER BY COUNT(*)) FROM dual a LEFT JOIN dual b ON a.dummy = b.dummy
            WHERE a.dummy LIKE 'X%' AND DATE '2000-01-01' < SYSDATE AND EXISTS (SELECT * FROM dual WHERE dummy IN ('X', a.dummy))
            GROUP BY a.dummy ORDER BY total DESC FETCH FIRST 1 ROW ONLY""";

    /** Given a table, a column of numbers and a condition. */
    private static final String OF_A_TABLE = """
            SELECT a.%2$s k, COUNT(*), SUM(a.%2$s * (1 - b.%2$s)), AVG(a.%2$s), MAX(b.%2$s) FROM %1$s a JOIN %1$s b ON a.%2$s = b.%2$s
            WHERE %3$s GROUP BY a.%2$s ORDER BY 2 DESC, k""";

    /** So that planning stays quick. */
    private static final int MAX_SEGMENTS = 2000;

    private final StageRunner stages;
    private final Catalog catalog;
    private final Cancellation never = new Cancellation();

    public WarmUp(StageRunner stages, Catalog catalog) {
        this.stages = stages;
        this.catalog = catalog;
    }

    /** It throws nothing. */
    public void run() {
        try {
            drain(plan(WITHOUT_TABLES, new WarehouseState(Snapshot.EMPTY, Placement.EMPTY)));
        } catch (RuntimeException failure) {
            // A stop interrupts it.
            if (GranaryException.from(failure).code() != ErrorCode.CANCELLED) {
                LOG.warn("Warming up failed, so the first statement will be slow", failure);
            }
        }
        try {
            WarehouseState state = catalog.current();
            state.snapshot().tables().values().stream()
                    .filter(WarmUp::suits)
                    .max(Comparator.comparingInt(table -> table.segments().size()))
                    .ifPresent(table -> rehearse(plan(queryOf(table.definition()), state)));
        } catch (RuntimeException failure) {
            LOG.debug("No table could be used to warm up; other services may still be starting", failure);
        }
    }

    private static boolean suits(Table table) {
        int segments = table.segments().size();
        return segments > 0
                && segments <= MAX_SEGMENTS
                && firstOf(table.definition(), SqlType.Kind.NUMBER).isPresent();
    }

    private static String queryOf(TableDefinition table) {
        String number = firstOf(table, SqlType.Kind.NUMBER).orElseThrow();
        String condition = "a." + number + " <> 0.5"
                + firstOf(table, SqlType.Kind.DATE)
                        .map(day -> " AND a." + day + " >= DATE '1900-01-01'")
                        .orElse("")
                + firstOf(table, SqlType.Kind.VARCHAR2)
                        .map(text -> " AND b." + text + " <> ' '")
                        .orElse("");
        return OF_A_TABLE.formatted(Spelling.quoted(table.name()), number, condition);
    }

    private static Optional<String> firstOf(TableDefinition table, SqlType.Kind kind) {
        return table.columns().stream()
                .filter(column -> column.type().kind() == kind)
                .map(column -> Spelling.quoted(column.name()))
                .findFirst();
    }

    private Stage plan(String sql, WarehouseState state) {
        Evaluator evaluator = stages.evaluator(List.of(), 0, never);
        SessionSettings settings = SessionSettings.DEFAULT;
        Environment environment =
                new Environment(state.snapshot(), "", settings, List.of(), RemoteTable.Finder.NONE, true, Map.of());
        Statement.Select select = (Statement.Select) new StatementBinder(environment, evaluator)
                .bind(Script.split(sql).get(0), () -> {});
        return new PhysicalPlan(select.query(), state, PastTables.NONE, Supplies.NONE, settings, evaluator, false)
                .root();
    }

    /** Runs the stages that read only tables, each on its cells, as if the tables were empty. Then a row comes back from each. */
    private void rehearse(Stage stage) {
        stage.inputs().values().forEach(this::rehearse);
        if (stage.inputs().isEmpty() && !stage.tasks().isEmpty()) {
            drain(with(stage, WarmUp::withoutRows));
            drain(with(
                    stage,
                    fragment -> new Fragment(
                            List.of(new Fragment.Text(
                                    "SELECT 1, 1::BIGINT, 1.5::DECIMAL(38, 2), 'a', DATE '2000-01-01'")),
                            Set.of())));
        }
    }

    private static Stage with(Stage stage, UnaryOperator<Fragment> change) {
        List<Stage.Task> tasks = stage.tasks().stream()
                .map(task -> new Stage.Task(task.cell(), change.apply(task.fragment())))
                .toList();
        return new Stage(stage.id(), tasks, Map.of(), null, null, null);
    }

    private static Fragment withoutRows(Fragment fragment) {
        List<Fragment.Part> parts = fragment.parts().stream()
                .map(part -> part instanceof TableRead read
                        ? new TableRead(
                                read.tableId(),
                                FlashCachePolicy.BYPASS,
                                read.columnTypes(),
                                read.columnIds(),
                                List.of(),
                                Set.of())
                        : part)
                .toList();
        return new Fragment(parts, fragment.javaCalls());
    }

    private void drain(Stage stage) {
        try (StageRows rows = stages.openAhead(stage, never)) {
            rows.loadNextBatch();
        }
    }
}
