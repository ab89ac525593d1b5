package dev.granary.coordinator.query;

import dev.granary.arrow.ArrowValues;
import dev.granary.arrow.BatchReader;
import dev.granary.coordinator.load.stage.TempFolder;
import dev.granary.engine.Engine;
import dev.granary.model.error.Cancellation;
import dev.granary.model.fragment.Fragment;
import dev.granary.model.placement.CellInfo;
import dev.granary.model.type.Datum;
import dev.granary.model.workload.Share;
import dev.granary.protocol.cell.Cells;
import dev.granary.sql.emit.Evaluator;
import dev.granary.sql.emit.Stage;
import dev.granary.sql.plan.TaskFigures;
import java.io.IOException;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.jspecify.annotations.Nullable;

/** Runs the stages of queries on cells and on the coordinator's own engine. */
public final class StageRunner {
    private static final long AHEAD_BYTES = 256 << 10;

    private final Cells cells;
    private final Engine engine;
    private final BufferAllocator allocator;
    private final TempFolder tempFolder;
    private final Supplier<@Nullable Share> share;

    private record Run(@Nullable Consumer<TaskFigures> report, SharedRows shared, Cancellation cancellation) {}

    public StageRunner(Cells cells, Engine engine, BufferAllocator allocator, TempFolder tempFolder) {
        this(cells, engine, allocator, tempFolder, () -> null);
    }

    private StageRunner(
            Cells cells,
            Engine engine,
            BufferAllocator allocator,
            TempFolder tempFolder,
            Supplier<@Nullable Share> share) {
        this.share = share;
        this.cells = cells;
        this.engine = engine;
        this.allocator = allocator;
        this.tempFolder = tempFolder;
    }

    /** The same for one statement, each of whose fragments runs with the share that it has by then. */
    public StageRunner with(Supplier<@Nullable Share> current) {
        return new StageRunner(cells, engine, allocator, tempFolder, current);
    }

    /** The stage starts when its rows are first asked for, and stops when they are closed. */
    public StageRows open(Stage stage, Cancellation cancellation) {
        return open(stage, null, cancellation);
    }

    /** The report is told of each task of the stage, and of those below it, as its rows end. */
    public StageRows open(Stage stage, @Nullable Consumer<TaskFigures> report, Cancellation cancellation) {
        return new StageRows(stage, report, allocator, rows -> {
            // A stage has read all of its inputs by the time that it has started.
            try (SharedRows shared = new SharedRows(stage, tempFolder, allocator)) {
                start(stage, new Run(report, shared, cancellation), rows);
                rows.countReturned(shared.bytesReturned());
            }
        });
    }

    /** Starts a stage and waits for its first rows. If that fails, nothing has been returned and it may run again. */
    public StageRows openAhead(Stage stage, Cancellation cancellation) {
        StageRows rows = open(stage, cancellation);
        try {
            rows.readAhead(AHEAD_BYTES);
            return rows;
        } catch (RuntimeException | Error failure) {
            rows.close();
            throw failure;
        }
    }

    /** How many bytes the coordinator can gather without spilling them. */
    public long gatherBudget() {
        return engine.memoryBytes();
    }

    /** For an execution that starts now. */
    public Evaluator evaluator(List<Datum> parameters, long scn, Cancellation cancellation) {
        return new Evaluator(
                parameters, LocalDateTime.now(ZoneOffset.UTC), scn, fragment -> evaluate(fragment, cancellation));
    }

    /** The one row of a fragment that reads no table. */
    private List<Datum> evaluate(Fragment fragment, Cancellation cancellation) {
        try (BatchReader rows = engine.execute(fragment, Map.of(), cancellation)) {
            rows.loadNextBatch();
            return rows.getVectorSchemaRoot().getFieldVectors().stream()
                    .map(vector -> ArrowValues.datum(vector, 0))
                    .toList();
        }
    }

    private StageRows openInput(Stage stage, Run run) {
        Stage.Replay replay = run.shared.isShared(stage) ? new Stage.Replay(stage, Map.of()) : stage.replay();
        return replay == null
                ? openAnew(stage, run)
                : new StageRows(
                        stage,
                        null,
                        allocator,
                        rows -> rows.add(run.shared.read(
                                replay.source(), replay.columns(), () -> openAnew(replay.source(), run))));
    }

    private StageRows openAnew(Stage stage, Run run) {
        return new StageRows(stage, run.report, allocator, rows -> start(stage, run, rows));
    }

    private void start(Stage stage, Run run, StageRows output) {
        Cancellation cancellation = run.cancellation;
        if (stage.supply() instanceof SuppliedRows supplied) {
            output.add(supplied.open(allocator, cancellation));
            return;
        }
        Map<Integer, StageRows> inputs = new TreeMap<>();
        try {
            stage.inputs().forEach((id, input) -> inputs.put(id, openInput(input, run)));
            Stage.Task first = stage.tasks().get(0);
            if (first.cell() == null) {
                Map<Integer, List<ArrowReader>> readers = new TreeMap<>();
                inputs.forEach((id, rows) -> readers.put(id, List.of(rows)));
                output.add(engine.execute(fragmentOf(first, run), readers, cancellation));
            } else {
                startOnCells(stage, inputs, output, run);
            }
        } finally {
            for (StageRows input : inputs.values()) {
                output.countReturned(input.bytesReturned());
                input.close();
            }
        }
    }

    private Fragment fragmentOf(Stage.Task task, Run run) {
        return (run.report == null ? task.fragment() : task.fragment().profiled()).with(share.get());
    }

    private void startOnCells(Stage stage, Map<Integer, StageRows> inputs, StageRows output, Run run) {
        List<CellInfo> receivers = stage.tasks().stream()
                .map(task -> Objects.requireNonNull(task.cell()))
                .toList();
        try (SentRows sent = new SentRows(receivers, tempFolder, allocator)) {
            for (Map.Entry<Integer, StageRows> input : inputs.entrySet()) {
                Stage.Routing routing = Objects.requireNonNull(stage.inputs().get(input.getKey()))
                        .routing();
                if (routing == null) {
                    sent.broadcast(input.getKey(), input.getValue());
                } else {
                    sent.distribute(input.getKey(), input.getValue(), routing);
                }
            }
            for (Stage.Task task : stage.tasks()) {
                CellInfo cell = Objects.requireNonNull(task.cell());
                output.add(cells.execute(cell, fragmentOf(task, run), sent.replay(cell), run.cancellation));
            }
        } catch (IOException failure) {
            throw TempFolder.failure(failure);
        }
    }
}
