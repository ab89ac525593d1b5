package dev.granary.coordinator.cube;

import dev.granary.coordinator.mview.MaterializedViews;
import dev.granary.coordinator.query.SuppliedRows;
import dev.granary.coordinator.session.Transaction;
import dev.granary.coordinator.session.Writes;
import dev.granary.coordinator.statement.Execution;
import dev.granary.coordinator.statement.Features;
import dev.granary.coordinator.statement.Results;
import dev.granary.coordinator.statement.StatementResult;
import dev.granary.coordinator.system.ListedRows;
import dev.granary.model.catalog.Cube;
import dev.granary.model.catalog.ObjectName;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.cube.CubeStorage;
import dev.granary.model.error.GranaryException;
import dev.granary.model.redo.Change;
import dev.granary.model.redo.ObjectChange;
import dev.granary.model.security.SystemPrivilege;
import dev.granary.model.type.Datum;
import dev.granary.sql.cube.CubeStatement;
import dev.granary.sql.cube.Lattice;
import dev.granary.sql.forecast.Forecast;
import dev.granary.sql.mview.ViewStatement;
import dev.granary.sql.optimize.FlatQuery;
import dev.granary.sql.parse.SqlParser;
import dev.granary.sql.parse.SqlText;
import dev.granary.sql.statement.ProcedureCall;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Builds and refreshes cubes, each in one commit, and supplies the rows of forecasts. */
public final class CubeStatements {
    private final MaterializedViews views;

    private CubeStatements(MaterializedViews views) {
        this.views = views;
    }

    public static void addTo(Features features) {
        CubeStatements cubes = new CubeStatements(features.views());
        features.statement(CubeStatement.Build.class, cubes::build);
        features.procedure("DBMS_CUBE.BUILD", cubes::refresh);
        features.source(Forecast.class, CubeStatements::supply);
    }

    private StatementResult build(CubeStatement.Build build, Execution execution) {
        Lattice lattice = build.lattice();
        Cube cube = lattice.cube();
        Transaction transaction = execution.transaction();
        try {
            List<Change> drops = build.replaced() == null ? List.of() : CubeStatement.dropping(build.replaced());
            // Before the counting, so that a standby refuses at once.
            transaction.add(new Writes(
                    List.of(), FlatQuery.concat(drops, List.of(new ObjectChange.PutObject(cube, false))), Map.of()));
            List<CubeStorage.View> stored = new ArrayList<>();
            for (List<Integer> levels : lattice.choose(execution.queries()::readAll)) {
                stored.add(
                        new CubeStorage.View(store(lattice, levels, execution.refreshed()), lattice.describe(levels)));
            }
            execution.define(
                    List.of(new ObjectChange.PutObject(cube.with(cube.storage().holding(stored)), true)));
            return Results.NOTHING;
        } finally {
            transaction.rollback();
        }
    }

    /** Returns the id of the new view's table. */
    private long store(Lattice lattice, List<Integer> levels, Execution execution) {
        Snapshot snapshot = execution.state().snapshot();
        ObjectName cube = lattice.cube().name();
        ObjectName name = IntStream.iterate(1, number -> number + 1)
                .mapToObj(number -> new ObjectName(cube.schema(), "CB$" + cube.name() + "_" + number))
                .filter(candidate -> !snapshot.isNameInUse(candidate))
                .findFirst()
                .orElseThrow();
        try {
            // The statement's own privilege stands for that of creating views. Their queries are still bound as the
            // owner's.
            ViewStatement.Create create = (ViewStatement.Create)
                    execution.trusted().binder().bind(SqlText.of(lattice.viewDdl(name, levels, snapshot)), () -> {});
            views.create(create, execution);
            return create.view().tableId();
        } catch (GranaryException failure) {
            // Its position is in text that the user never saw.
            throw new GranaryException(
                    failure.code(), "Cube " + cube + " could not be stored. " + failure.getMessage(), failure);
        }
    }

    private void refresh(ProcedureCall call, Execution execution) {
        Map<String, Datum> given = call.bind(1, "SCRIPT", "METHOD");
        try {
            List<ObjectName> names = SqlParser.objectNames(
                    call.required(given, "SCRIPT"), execution.session().schema());
            if (!names.stream()
                    .allMatch(name -> name.schema().equals(execution.session().user()))) {
                execution.rights().require(SystemPrivilege.ALTER_ANY_MATERIALIZED_VIEW);
            }
            Set<Long> tableIds = names.stream()
                    .map(name -> Cube.find(execution.state().snapshot(), name).orElseThrow(() -> Cube.missing(name)))
                    .flatMap(cube -> cube.storage().tableIds().stream())
                    .collect(Collectors.toSet());
            views.refresh(tableIds, call.text(given, "METHOD").orElse("?").charAt(0), execution);
        } catch (GranaryException failure) {
            throw failure.at(call.position());
        }
    }

    private static SuppliedRows supply(
            Forecast forecast, List<Integer> positions, List<String> names, Execution execution) {
        List<List<Datum>> rows = execution.isOnlyPlanned()
                ? List.of()
                : forecast.of(execution.queries().readAll(forecast.history()), execution.cancellation());
        return ListedRows.of(
                names,
                positions.stream().map(forecast.types()::get).toList(),
                rows.stream()
                        .map(row -> positions.stream().map(row::get).toArray(Datum[]::new))
                        .toList());
    }
}
