package dev.granary.coordinator.statement;

import static org.assertj.core.api.Assertions.assertThat;

import dev.granary.model.catalog.Snapshot;
import dev.granary.model.catalog.User;
import dev.granary.model.placement.Placement;
import dev.granary.model.placement.WarehouseState;
import dev.granary.model.redo.Change;
import dev.granary.model.redo.RedoRecord;
import dev.granary.sql.bind.Environment;
import dev.granary.sql.bind.StatementBinder;
import dev.granary.sql.emit.Evaluator;
import dev.granary.sql.emit.Supplies;
import dev.granary.sql.parse.SqlText;
import dev.granary.sql.plan.PastTables;
import dev.granary.sql.plan.PhysicalPlan;
import dev.granary.sql.session.SessionSettings;
import dev.granary.sql.statement.Footprint;
import dev.granary.sql.statement.Statement;
import java.time.LocalDateTime;
import java.util.List;
import org.junit.jupiter.api.Test;

class PlanCacheTest {
    private static final String QUERY = "SELECT dummy FROM dual";

    private final PlanCache plans = new PlanCache();
    private final Evaluator evaluator = new Evaluator(List.of(), LocalDateTime.MIN, 0, fragment -> List.of());

    @Test
    void anEntryKeepsNoStateThatACommitHasReplaced() {
        WarehouseState state = new WarehouseState(Snapshot.EMPTY, Placement.EMPTY);
        PlanCache.Entry entry = get(Snapshot.EMPTY);
        PhysicalPlan plan = plan(entry, state);
        assertThat(plan(get(Snapshot.EMPTY), state)).isSameAs(plan);

        assertThat(get(Snapshot.EMPTY.apply(new RedoRecord(1, 1, 0, "id", "", List.of()))))
                .isSameAs(entry);

        assertThat(plan(entry, state)).isNotSameAs(plan);
    }

    @Test
    void entriesOfAnEarlierSchemaGo() {
        PlanCache.Entry entry = get(Snapshot.EMPTY);

        get(Snapshot.EMPTY.apply(
                new RedoRecord(1, 1, 0, "id", "", List.of(new Change.PutUser(new User("ANN", "hash"))))));

        assertThat(get(Snapshot.EMPTY)).isNotSameAs(entry);
    }

    private PlanCache.Entry get(Snapshot snapshot) {
        Environment environment = new Environment(snapshot, "", SessionSettings.DEFAULT, List.of());
        return plans.get(
                QUERY,
                environment,
                () -> new PlanCache.Entry(
                        new StatementBinder(environment, evaluator).bind(SqlText.of(QUERY), () -> {}), Footprint.NONE));
    }

    private PhysicalPlan plan(PlanCache.Entry entry, WarehouseState state) {
        return entry.plan(
                state,
                false,
                () -> new PhysicalPlan(
                        ((Statement.Select) entry.statement).query(),
                        state,
                        PastTables.NONE,
                        Supplies.NONE,
                        SessionSettings.DEFAULT,
                        evaluator,
                        false));
    }
}
