package dev.granary.coordinator.mview;

import dev.granary.coordinator.session.Writes;
import dev.granary.coordinator.statement.Execution;
import dev.granary.coordinator.statement.Features;
import dev.granary.coordinator.statement.Results;
import dev.granary.coordinator.statement.StatementResult;
import dev.granary.model.catalog.CatalogObject.Namespace;
import dev.granary.model.catalog.MaterializedView;
import dev.granary.model.catalog.ObjectName;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.redo.Change;
import dev.granary.model.redo.ObjectChange;
import dev.granary.model.redo.Precondition;
import dev.granary.model.security.SystemPrivilege;
import dev.granary.model.type.Datum;
import dev.granary.sql.mview.StoredView;
import dev.granary.sql.mview.ViewStatement;
import dev.granary.sql.parse.SqlParser;
import dev.granary.sql.statement.ProcedureCall;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Carries out the DDL of materialized views, and DBMS_MVIEW's refreshes. Each is one commit. */
final class ViewStatements {
    private final MaterializedViews views;

    ViewStatements(MaterializedViews views) {
        this.views = views;
    }

    void addTo(Features features) {
        features.statement(
                ViewStatement.Create.class, (create, execution) -> commit(execution, () -> create(create, execution)));
        features.statement(
                ViewStatement.Alter.class,
                (alter, execution) -> change(
                        alter.tableId(),
                        execution,
                        (view, now) -> put(alter.change().apply(view), now)));
        features.statement(
                ViewStatement.ConsiderFresh.class,
                (fresh, execution) -> change(
                        fresh.tableId(),
                        execution,
                        (view, now) -> refresher(view, now).believe()));
        features.statement(
                ViewStatement.Detach.class,
                (detach, execution) -> change(detach.tableId(), execution, ViewStatements::detach));
        for (String name : List.of("DBMS_MVIEW", "DBMS_SNAPSHOT")) {
            features.procedure(name + ".REFRESH", this::refresh);
            features.procedure(name + ".REFRESH_ALL_MVIEWS", this::refreshAll);
        }
    }

    /** Commits what some work adds to the transaction, or else none of it. */
    static StatementResult commit(Execution execution, Runnable work) {
        try {
            work.run();
            execution.transaction().commit();
            return Results.NOTHING;
        } finally {
            execution.transaction().rollback();
        }
    }

    static void put(MaterializedView view, Execution execution) {
        TableDefinition table =
                execution.state().snapshot().table(view.tableId()).definition();
        execution
                .transaction()
                .add(new Writes(
                        List.of(new Precondition.DefinitionIs(table.id(), table.version())),
                        List.of(new ObjectChange.PutObject(view, true)),
                        Map.of()));
    }

    /** Binds the query afresh, since it may read a file or a link. */
    static Refresher refresher(MaterializedView view, Execution execution) {
        return new Refresher(
                new StoredView(
                        view,
                        execution.binder().shapeOf(view),
                        execution.state().snapshot()),
                execution);
    }

    static void create(ViewStatement.Create create, Execution execution) {
        TableDefinition table = create.table();
        MaterializedView view = create.view();
        Change put = new ObjectChange.PutObject(view, false);
        execution
                .transaction()
                .add(
                        table != null
                                ? new Writes(List.of(), List.of(new Change.CreateTable(table), put), Map.of())
                                : new Writes(
                                        List.of(new Precondition.DefinitionIs(
                                                view.tableId(),
                                                execution
                                                        .state()
                                                        .snapshot()
                                                        .table(view.tableId())
                                                        .definition()
                                                        .version())),
                                        List.of(put),
                                        Map.of()));
        if (table == null) {
            refresher(view, execution.refreshed()).believe();
        } else if (!create.deferred()) {
            refresher(view, execution.refreshed()).run(Refresher.Request.COMPLETE);
        }
    }

    private StatementResult change(long tableId, Execution execution, BiConsumer<MaterializedView, Execution> work) {
        return commit(execution, () -> views.inOrder(Set.of(tableId), execution, work));
    }

    private static void detach(MaterializedView view, Execution execution) {
        execution
                .transaction()
                .add(new Writes(
                        List.of(),
                        Stream.of(Namespace.MATERIALIZED_VIEW, Namespace.VIEW_BUILD)
                                .filter(kind -> execution.state().snapshot().isNameInUse(kind, view.name()))
                                .<Change>map(kind -> new ObjectChange.DropObject(kind, view.name()))
                                .toList(),
                        Map.of()));
    }

    private void refresh(ProcedureCall call, Execution execution) {
        Map<String, Datum> given = call.bind(
                1,
                "LIST METHOD ROLLBACK_SEG PUSH_DEFERRED_RPC REFRESH_AFTER_ERRORS PURGE_OPTION PARALLELISM HEAP_SIZE ATOMIC_REFRESH NESTED OUT_OF_PLACE"
                        .split(" ", -1));
        try {
            String methods = call.text(given, "METHOD").orElse("");
            Map<Long, Refresher.Request> requests = new LinkedHashMap<>();
            List<MaterializedView> listed = named(call.text(given, "LIST").orElse(""), execution);
            for (int i = 0; i < listed.size(); i++) {
                MaterializedView view = listed.get(i);
                if (view.refresh().method() == MaterializedView.Method.NEVER) {
                    throw new GranaryException(
                            ErrorCode.NEVER_REFRESHED,
                            view.nameIn(execution.state().snapshot()) + " is declared NEVER REFRESH");
                }
                requests.put(
                        view.tableId(),
                        i < methods.length() ? requestOf(methods.charAt(i)) : Refresher.Request.usualFor(view));
            }
            Set<Long> all = new HashSet<>(requests.keySet());
            if (new Datum.Bool(true).equals(given.get("NESTED"))) {
                Set<Long> seen = new HashSet<>();
                requests.keySet().forEach(id -> views.addAfterSources(id, execution, seen, all));
                all.removeIf(id -> !mayRefresh(
                        execution.state().snapshot().table(id).definition().name(), execution));
            }
            refresh(all, requests::get, execution);
        } catch (GranaryException failure) {
            throw failure.at(call.position());
        }
    }

    private void refreshAll(ProcedureCall call, Execution execution) {
        Map<String, Datum> given = call.bind(
                0,
                "NUMBER_OF_FAILURES METHOD ROLLBACK_SEG REFRESH_AFTER_ERRORS ATOMIC_REFRESH OUT_OF_PLACE"
                        .split(" ", -1));
        Refresher.Request request = call.text(given, "METHOD")
                .map(method -> requestOf(method.charAt(0)))
                .orElse(null);
        refresh(
                MaterializedView.all(execution.state().snapshot())
                        .map(MaterializedView::tableId)
                        .collect(Collectors.toSet()),
                id -> request,
                execution);
    }

    void refresh(Set<Long> tableIds, Function<Long, Refresher.@Nullable Request> requests, Execution execution) {
        execution.transaction().commit();
        commit(
                execution,
                () -> views.inOrder(tableIds, execution, (view, now) -> {
                    if (view.refresh().method() != MaterializedView.Method.NEVER) {
                        refresher(view, now)
                                .run(Objects.requireNonNullElse(
                                        requests.apply(view.tableId()), Refresher.Request.usualFor(view)));
                    }
                }));
    }

    /** The views of a list with commas, each written as in SQL. */
    static List<MaterializedView> named(String list, Execution execution) {
        List<ObjectName> names = SqlParser.objectNames(list, execution.session().schema());
        if (!names.stream().allMatch(name -> mayRefresh(name, execution))) {
            execution.rights().require(SystemPrivilege.ALTER_ANY_MATERIALIZED_VIEW);
        }
        return names.stream()
                .map(name -> MaterializedView.named(execution.state().snapshot(), name))
                .toList();
    }

    /** It shows nothing of the rows, so an administrator may do it in a protected schema too. */
    static boolean mayRefresh(ObjectName view, Execution execution) {
        return view.schema().equals(execution.session().user())
                || execution.rights().has(SystemPrivilege.ALTER_ANY_MATERIALIZED_VIEW);
    }

    static Refresher.Request requestOf(char method) {
        return switch (Character.toUpperCase(method)) {
            case 'C', 'A' -> Refresher.Request.COMPLETE;
            case 'F' -> Refresher.Request.FAST;
            case 'P' -> Refresher.Request.BY_PARTITION;
            case '?' -> Refresher.Request.CHEAPEST;
            default ->
                throw new GranaryException(
                        ErrorCode.INVALID_ARGUMENT, "A refresh's METHOD is C, F, P or ?, not " + method);
        };
    }
}
