package dev.granary.coordinator.statement;

import dev.granary.coordinator.load.TableWriter;
import dev.granary.coordinator.load.stage.ListedValues;
import dev.granary.coordinator.policy.NewRows;
import dev.granary.coordinator.session.Writes;
import dev.granary.model.redo.Change;
import dev.granary.sql.statement.QueryPlan;
import dev.granary.sql.statement.Statement;
import java.util.ArrayList;
import java.util.List;

/** Carries out queries, inserts, plain DDL and the control of sessions and transactions. */
public final class CoreStatements {
    private CoreStatements() {}

    public static void addTo(Features features) {
        features.statement(
                Statement.Select.class,
                (select, execution) -> execution.queries().select(select.query()));
        features.statement(Statement.Insert.class, CoreStatements::insert);
        features.shortcut((table, query, execution) ->
                query.listedRows(execution.evaluator()).map(ListedValues::new));
        features.statement(Statement.CreateTableAs.class, CoreStatements::createTableAs);
        features.statement(
                Statement.Explain.class,
                (explain, execution) ->
                        show(execution.queries().explain(explain.operation(), explain.query()), execution));
        features.statement(
                Statement.ExplainAnalyze.class,
                (explain, execution) -> show(execution.queries().analyze(explain.query()), execution));
        features.statement(Statement.Define.class, (define, execution) -> {
            execution.define(define.changes());
            return Results.NOTHING;
        });
        features.statement(Statement.Calls.class, features::call);
        features.statement(Statement.AlterSession.class, (alter, execution) -> {
            execution.session().settings(alter.settings());
            return Results.NOTHING;
        });
        features.statement(Statement.EndTransaction.class, (end, execution) -> {
            if (end == Statement.EndTransaction.COMMIT) {
                execution.transaction().commit();
            } else {
                execution.transaction().rollback();
            }
            return Results.NOTHING;
        });
    }

    private static StatementResult insert(Statement.Insert insert, Execution execution) {
        Queries.Read<TableWriter.Written> read = execution.queries().write(insert.table(), insert.rows());
        NewRows.insert(insert.table(), read.value().writes(), execution);
        return new Results.Done(read.value().rows(), read.stats());
    }

    /** The table is made in the same commit as its rows, so that it is never seen without them. */
    private static StatementResult createTableAs(Statement.CreateTableAs create, Execution execution) {
        Queries.Read<TableWriter.Written> read = execution.queries().write(create.table(), create.rows());
        Writes rows = read.value().writes();
        List<Change> changes = new ArrayList<>(List.of(new Change.CreateTable(create.table())));
        changes.addAll(rows.changes());
        execution.transaction().add(new Writes(List.of(), changes, rows.locations()));
        execution.transaction().commit();
        return new Results.Done(read.value().rows(), read.stats());
    }

    private static StatementResult show(List<String> lines, Execution execution) {
        execution.session().settings(execution.session().settings().withLastPlan(lines));
        return execution.queries().select(QueryPlan.ofPlanLines(lines));
    }
}
