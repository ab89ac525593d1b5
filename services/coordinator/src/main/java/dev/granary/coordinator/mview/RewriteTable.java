package dev.granary.coordinator.mview;

import dev.granary.coordinator.session.Transaction;
import dev.granary.coordinator.session.Writes;
import dev.granary.coordinator.statement.Execution;
import dev.granary.model.catalog.Column;
import dev.granary.model.catalog.MaterializedView;
import dev.granary.model.catalog.ObjectName;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.error.GranaryException;
import dev.granary.model.redo.Change;
import dev.granary.model.security.SystemPrivilege;
import dev.granary.model.type.Datum;
import dev.granary.model.type.SqlType;
import dev.granary.sql.mview.QueryRewriter;
import dev.granary.sql.parse.SqlParser;
import dev.granary.sql.statement.ProcedureCall;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** DBMS_MVIEW.EXPLAIN_REWRITE, which adds its findings to the user's REWRITE_TABLE, and makes that if need be. */
final class RewriteTable {
    private static final String NAME = "REWRITE_TABLE";
    private static final List<String> COLUMNS =
            List.of("STATEMENT_ID", "MV_OWNER", "MV_NAME", "SEQUENCE", "MESSAGE", "PASS");

    private final MaterializedViews views;

    RewriteTable(MaterializedViews views) {
        this.views = views;
    }

    void explain(ProcedureCall call, Execution execution) {
        Map<String, Datum> given = call.bind(1, "QUERY", "MV", "STATEMENT_ID");
        try {
            Snapshot snapshot = execution.state().snapshot();
            String sql = call.text(given, "QUERY").orElse("");
            List<MaterializedView> asked = call.text(given, "MV")
                    .map(list -> ViewStatements.named(list, execution))
                    .orElseGet(() -> MaterializedView.all(snapshot)
                            .filter(view -> ViewStatements.mayRefresh(view.nameIn(snapshot), execution))
                            .sorted(Comparator.comparing(
                                    view -> view.nameIn(snapshot).toString()))
                            .toList());
            QueryRewriter rewriter = views.rewriter(
                    execution.withParameters(Collections.nCopies(SqlParser.parameterCount(sql), Datum.NULL)));
            boolean rewritten = rewriter.tryOn(execution.binder().withoutValues(sql));
            Datum id = call.text(given, "STATEMENT_ID").map(Datum::of).orElse(Datum.NULL);
            List<List<Datum>> rows = new ArrayList<>();
            if (!rewritten) {
                rows.add(List.of(
                        id,
                        Datum.NULL,
                        Datum.NULL,
                        Datum.of(1),
                        Datum.of("QSM-01150: query did not rewrite"),
                        Datum.of("NO")));
            }
            for (MaterializedView view : asked) {
                ObjectName name = view.nameIn(snapshot);
                Optional<String> why = rewriter.whyNot(view);
                String message = why.map(
                                reason -> "Materialized view %s is not used: %s".formatted(name.name(), reason))
                        .orElse("QSM-01033: query rewritten with materialized view, " + name.name());
                rows.add(List.of(
                        id,
                        Datum.of(name.schema()),
                        Datum.of(name.name()),
                        Datum.of(rows.size() + 1L),
                        Datum.of(message),
                        Datum.of(why.isEmpty() ? "YES" : "NO")));
            }
            insert(rows, execution);
        } catch (GranaryException failure) {
            throw failure.at(call.position());
        }
    }

    private static void insert(List<List<Datum>> rows, Execution execution) {
        ObjectName name = new ObjectName(execution.session().user(), NAME);
        if (!execution.state().snapshot().isNameInUse(name)) {
            execution.rights().require(SystemPrivilege.CREATE_TABLE, SystemPrivilege.CREATE_ANY_TABLE);
            create(name, execution);
        }
        String row = "(" + String.join(", ", Collections.nCopies(COLUMNS.size(), "?")) + ")";
        execution.runWithin(
                "INSERT INTO \"%s\".%s (%s) VALUES %s"
                        .formatted(
                                name.schema(),
                                NAME,
                                String.join(", ", COLUMNS),
                                String.join(", ", Collections.nCopies(rows.size(), row))),
                rows.stream().flatMap(List::stream).toList(),
                UnaryOperator.identity());
    }

    /** Apart from the user's transaction, whose uncommitted writes are part of what was explained. */
    private static void create(ObjectName name, Execution execution) {
        List<Column> columns = IntStream.range(0, COLUMNS.size())
                .mapToObj(i -> new Column(
                        i + 1,
                        COLUMNS.get(i),
                        COLUMNS.get(i).equals("SEQUENCE") ? SqlType.NUMBER : SqlType.of(SqlType.Kind.VARCHAR2, 4000),
                        false,
                        null))
                .toList();
        Transaction apart = execution.transaction().autonomous();
        try {
            apart.add(Writes.of(new Change.CreateTable(TableDefinition.plain(name, columns))));
            apart.commit();
        } finally {
            apart.rollback();
            apart.rest();
        }
    }
}
