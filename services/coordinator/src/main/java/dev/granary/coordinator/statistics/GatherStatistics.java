package dev.granary.coordinator.statistics;

import dev.granary.coordinator.session.Writes;
import dev.granary.coordinator.statement.Execution;
import dev.granary.coordinator.statement.Features;
import dev.granary.model.catalog.Column;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.catalog.Table;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.catalog.TableStatistics;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.redo.ObjectChange;
import dev.granary.model.redo.Precondition;
import dev.granary.model.security.SystemPrivilege;
import dev.granary.model.type.Datum;
import dev.granary.sql.parse.SqlParser;
import dev.granary.sql.statement.ProcedureCall;
import dev.granary.sql.statement.QueryPlan;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;

/** The DBMS_STATS procedures, which count a table's distinct values exactly. */
public final class GatherStatistics {
    private GatherStatistics() {}

    public static void addTo(Features features) {
        features.procedure("DBMS_STATS.GATHER_TABLE_STATS", GatherStatistics::gatherTable);
        features.procedure("DBMS_STATS.GATHER_SCHEMA_STATS", GatherStatistics::gatherSchema);
    }

    private static void gatherTable(ProcedureCall call, Execution execution) {
        Map<String, Datum> arguments = call.bind(
                2,
                "OWNNAME TABNAME PARTNAME ESTIMATE_PERCENT BLOCK_SAMPLE METHOD_OPT DEGREE GRANULARITY CASCADE STATTAB STATID STATOWN NO_INVALIDATE STATTYPE FORCE"
                        .split(" ", -1));
        String name = call.text(arguments, "OWNNAME").map(owner -> owner + ".").orElse("")
                + call.text(arguments, "TABNAME")
                        .orElseThrow(() -> new GranaryException(
                                ErrorCode.INVALID_IDENTIFIER, "TABNAME must name a table", call.position(), null));
        TableDefinition table = naming(call, () -> execution.binder().table(name, SystemPrivilege.ANALYZE_ANY));
        requireRights(table.name().schema(), execution);
        call.text(arguments, "PARTNAME").ifPresent(partition -> naming(call, () -> requirePartition(table, partition)));
        execution.transaction().commit();
        gather(table.id(), execution.refreshed());
    }

    private static void gatherSchema(ProcedureCall call, Execution execution) {
        Map<String, Datum> arguments = call.bind(
                1,
                "OWNNAME ESTIMATE_PERCENT BLOCK_SAMPLE METHOD_OPT DEGREE GRANULARITY CASCADE STATTAB STATID OPTIONS STATOWN NO_INVALIDATE GATHER_TEMP GATHER_FIXED STATTYPE FORCE"
                        .split(" ", -1));
        String schema = call.text(arguments, "OWNNAME")
                .map(owner -> naming(call, () -> SqlParser.identifier(owner)))
                .orElse(execution.session().schema());
        requireRights(schema, execution);
        Snapshot snapshot = execution.state().snapshot();
        if (!snapshot.users().containsKey(schema)) {
            throw new GranaryException(
                    ErrorCode.INVALID_IDENTIFIER, "There is no schema " + schema, call.position(), null);
        }
        execution.transaction().commit();
        snapshot.tableIds().forEach((name, id) -> {
            if (name.schema().equals(schema)) {
                gather(id, execution.refreshed());
            }
        });
    }

    /** It shows nothing of the rows, so an administrator may do it in a protected schema too. */
    private static void requireRights(String schema, Execution execution) {
        if (!schema.equals(execution.session().user())) {
            execution.rights().require(SystemPrivilege.ANALYZE_ANY);
        }
    }

    /** A column at a time, so that only one set of values is held. */
    private static void gather(long tableId, Execution execution) {
        Table table = execution.state().snapshot().table(tableId);
        Map<Integer, Long> counts = new HashMap<>();
        for (Column column : table.definition().columns()) {
            QueryPlan query = QueryPlan.ofDistinctCount(table.definition(), column);
            counts.put(
                    column.id(),
                    ((Datum.Decimal) execution.queries().valuesOf(query).get(0))
                            .value()
                            .longValueExact());
        }
        TableStatistics statistics =
                new TableStatistics(tableId, TableStatistics.stampOf(table), System.currentTimeMillis(), counts);
        execution
                .transaction()
                .add(new Writes(
                        List.of(new Precondition.DefinitionIs(
                                tableId, table.definition().version())),
                        List.of(new ObjectChange.PutObject(statistics, true)),
                        Map.of()));
        execution.transaction().commit();
    }

    private static String requirePartition(TableDefinition table, String written) {
        String name = SqlParser.identifier(written);
        if (table.partitioning().partitions().stream()
                .noneMatch(
                        leaf -> leaf.name().equals(name) || leaf.partitionName().equals(name))) {
            throw new GranaryException(
                    ErrorCode.PARTITION_NOT_FOUND, "Table " + table.name() + " has no partition " + name);
        }
        return name;
    }

    /** An error in a name that was given as text has no position of its own in the statement. */
    private static <T> T naming(ProcedureCall call, Supplier<T> resolve) {
        try {
            return resolve.get();
        } catch (GranaryException failure) {
            throw new GranaryException(
                    failure.code(), Objects.requireNonNull(failure.getMessage()), call.position(), null);
        }
    }
}
