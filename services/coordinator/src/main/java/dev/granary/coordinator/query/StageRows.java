package dev.granary.coordinator.query;

import dev.granary.arrow.BatchReader;
import dev.granary.model.error.GranaryException;
import dev.granary.model.fragment.Profiled;
import dev.granary.protocol.cell.Timed;
import dev.granary.sql.emit.Stage;
import dev.granary.sql.plan.TaskFigures;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.util.AutoCloseables;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.VectorUnloader;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** The rows of a stage's tasks, which all run at once and are read one after another. */
public final class StageRows extends BatchReader {
    private final Stage stage;
    private final @Nullable Consumer<TaskFigures> report;
    private final Consumer<StageRows> start;
    private final List<ArrowReader> tasks = new ArrayList<>();
    private final Deque<ArrowRecordBatch> ahead = new ArrayDeque<>();
    private int current;
    private long currentRows;
    private long nanos;
    private long bytesReturnedToInputs;

    /** @param start adds a reader for each task */
    StageRows(
            Stage stage, @Nullable Consumer<TaskFigures> report, BufferAllocator allocator, Consumer<StageRows> start) {
        super(allocator);
        this.stage = stage;
        this.report = report;
        this.start = start;
    }

    void add(ArrowReader task) {
        tasks.add(task);
    }

    void countReturned(long bytes) {
        bytesReturnedToInputs += bytes;
    }

    /** What cells have sent so far for this stage and those below it. */
    public long bytesReturned() {
        return bytesReturnedToInputs
                + tasks.stream().mapToLong(ArrowReader::bytesRead).sum();
    }

    @Override
    protected Schema readSchema() {
        long begun = System.nanoTime();
        start.accept(this);
        nanos += System.nanoTime() - begun;
        try {
            return tasks.get(0).getVectorSchemaRoot().getSchema();
        } catch (IOException failure) {
            throw GranaryException.from(failure);
        }
    }

    /** Starts the stage and reads about this much of it, so that an early failure comes before any row is handed out. */
    public void readAhead(long bytes) {
        getVectorSchemaRoot();
        for (long held = 0; held < bytes && fetch(); ) {
            held += ahead.getLast().computeBodyLength();
        }
    }

    @Override
    public boolean loadNextBatch() {
        VectorSchemaRoot own = getVectorSchemaRoot();
        if (ahead.isEmpty() && !fetch()) {
            own.setRowCount(0);
            return false;
        }
        loadRecordBatch(ahead.remove());
        return true;
    }

    private boolean fetch() {
        try {
            for (; current < tasks.size(); current++) {
                long begun = System.nanoTime();
                boolean more = tasks.get(current).loadNextBatch();
                nanos += System.nanoTime() - begun;
                if (more) {
                    currentRows += tasks.get(current).getVectorSchemaRoot().getRowCount();
                    ahead.add(new VectorUnloader(tasks.get(current).getVectorSchemaRoot()).getRecordBatch());
                    return true;
                } else if (report != null) {
                    report.accept(figuresOfCurrent());
                }
                currentRows = 0;
            }
            return false;
        } catch (IOException failure) {
            throw GranaryException.from(failure);
        }
    }

    private TaskFigures figuresOfCurrent() {
        ArrowReader task = tasks.get(current);
        return new TaskFigures(
                stage,
                stage.tasks().isEmpty() ? null : stage.tasks().get(current).cell(),
                task instanceof Timed timed ? timed.busyNanos() : nanos,
                currentRows,
                task.bytesRead(),
                task instanceof Profiled profiled ? profiled.operators() : List.of());
    }

    @Override
    protected void closeReadSource() {
        ahead.forEach(ArrowRecordBatch::close);
        try {
            AutoCloseables.close(tasks);
        } catch (Exception failure) {
            throw GranaryException.from(failure);
        }
    }
}
