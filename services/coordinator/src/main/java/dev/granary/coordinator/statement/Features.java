package dev.granary.coordinator.statement;

import com.google.common.base.Preconditions;
import dev.granary.coordinator.encryption.WarehouseKeys;
import dev.granary.coordinator.load.stage.RowFeed;
import dev.granary.coordinator.mview.MaterializedViews;
import dev.granary.coordinator.query.SuppliedRows;
import dev.granary.coordinator.schema.IndexFilters;
import dev.granary.coordinator.sequence.Sequences;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.sql.algebra.Supplied;
import dev.granary.sql.emit.Supplies;
import dev.granary.sql.statement.ProcedureCall;
import dev.granary.sql.statement.Procedures;
import dev.granary.sql.statement.QueryPlan;
import dev.granary.sql.statement.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Who carries out each kind of statement and procedure, and who supplies each kind of rows. It is filled at start. */
public final class Features {
    public interface Handler<S> {
        /** A statement that fails must leave the transaction as it was. */
        StatementResult run(S statement, Execution execution);
    }

    public interface Source<O> {
        /** See {@link Supplies#prepare}. What it must free afterwards, it gives to {@link Execution#closeAtEnd}. */
        SuppliedRows prepare(O origin, List<Integer> positions, List<String> names, Execution execution);
    }

    /** Knows some queries whose rows can reach a table without passing through an engine. */
    public interface Shortcut {
        Optional<RowFeed> feed(TableDefinition table, QueryPlan query, Execution execution);
    }

    private final List<Shortcut> shortcuts = new ArrayList<>();
    private final Map<Class<?>, Handler<Statement>> statements = new HashMap<>();
    private final Map<Class<?>, Source<Supplied.Origin>> sources = new HashMap<>();
    private final Map<String, BiConsumer<ProcedureCall, Execution>> procedures = new HashMap<>();

    private @Nullable MaterializedViews views;
    private @Nullable Sequences sequences;
    private @Nullable WarehouseKeys keys;
    private BiFunction<Statement, Snapshot, Statement> preparation = (statement, snapshot) -> statement;
    private @Nullable IndexFilters indexFilters;

    /** What any query may need. */
    public void use(Sequences numbers, IndexFilters filters) {
        sequences = numbers;
        indexFilters = filters;
    }

    public void use(MaterializedViews materialized) {
        views = materialized;
    }

    /** Every statement passes through the preparation just before it runs. */
    public void use(WarehouseKeys warehouseKeys, BiFunction<Statement, Snapshot, Statement> prepare) {
        keys = warehouseKeys;
        preparation = prepare;
    }

    WarehouseKeys keys() {
        return Objects.requireNonNull(keys);
    }

    public MaterializedViews views() {
        return Objects.requireNonNull(views);
    }

    Sequences sequences() {
        return Objects.requireNonNull(sequences);
    }

    IndexFilters indexFilters() {
        return Objects.requireNonNull(indexFilters);
    }

    public <S extends Statement> void statement(Class<S> kind, Handler<S> handler) {
        statements.put(kind, (statement, execution) -> handler.run(kind.cast(statement), execution));
    }

    public <O extends Supplied.Origin> void source(Class<O> kind, Source<O> source) {
        sources.put(
                kind,
                (origin, positions, names, execution) ->
                        source.prepare(kind.cast(origin), positions, names, execution));
    }

    public void procedure(String name, BiConsumer<ProcedureCall, Execution> procedure) {
        Preconditions.checkArgument(Procedures.names().contains(name), "%s has no rule", name);
        procedures.put(name, procedure);
    }

    public void shortcut(Shortcut shortcut) {
        shortcuts.add(shortcut);
    }

    Optional<RowFeed> feed(TableDefinition table, QueryPlan query, Execution execution) {
        return shortcuts.stream()
                .flatMap(shortcut -> shortcut.feed(table, query, execution).stream())
                .findFirst();
    }

    StatementResult run(Statement statement, Execution execution) {
        return Objects.requireNonNull(statements.get(statement.getClass()))
                .run(preparation.apply(statement, execution.state().snapshot()), execution);
    }

    Supplies supplies(Execution execution) {
        return (origin, positions, names) ->
                Objects.requireNonNull(sources.get(origin.getClass())).prepare(origin, positions, names, execution);
    }

    /** Each call reads what the one before it left. */
    StatementResult call(Statement.Calls block, Execution execution) {
        for (ProcedureCall call : block.calls()) {
            Objects.requireNonNull(procedures.get(call.name())).accept(call, execution.refreshed());
        }
        return Results.NOTHING;
    }
}
