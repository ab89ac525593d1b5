package dev.granary.coordinator.routine;

import dev.granary.api.TableFunction;
import dev.granary.arrow.BatchReader;
import dev.granary.coordinator.load.stage.TempFolder;
import dev.granary.coordinator.query.SuppliedRows;
import dev.granary.coordinator.statement.Execution;
import dev.granary.coordinator.statement.Features;
import dev.granary.coordinator.system.CursorRows;
import dev.granary.coordinator.system.ListedRows;
import dev.granary.coordinator.system.RowSpool;
import dev.granary.model.type.Datum;
import dev.granary.model.type.SqlType;
import dev.granary.sql.routine.TableFunctionScan;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Supplies the rows of table functions. They go to a temporary file first, since their widths are known only at the end. */
public final class TableFunctions {
    private final InstalledJars jars;
    private final TempFolder tempFolder;

    public TableFunctions(InstalledJars jars, TempFolder tempFolder) {
        this.jars = jars;
        this.tempFolder = tempFolder;
    }

    public void addTo(Features features) {
        features.source(TableFunctionScan.class, this::prepare);
    }

    private SuppliedRows prepare(
            TableFunctionScan scan, List<Integer> positions, List<String> names, Execution execution) {
        List<SqlType> types = positions.stream().map(scan.types()::get).toList();
        if (execution.isOnlyPlanned()) {
            return ListedRows.of(names, types, List.of());
        }
        Class<? extends TableFunction> code = jars.find(scan.function());
        List<Datum> arguments = scan.arguments(execution.evaluator());
        Function<@Nullable BatchReader, SuppliedRows> attempt = cursor -> {
            FunctionRun run = new FunctionRun(scan.function(), positions, execution.cancellation());
            RowSpool spool = new RowSpool(tempFolder, types);
            execution.closeAtEnd(spool::close);
            spool.fill(sink -> run.run(code, arguments, cursor, sink));
            return new CursorRows(names, run.widths(), spool::open);
        };
        return scan.cursor()
                .map(query -> execution.queries().read(query, attempt::apply).value())
                .orElseGet(() -> attempt.apply(null));
    }
}
