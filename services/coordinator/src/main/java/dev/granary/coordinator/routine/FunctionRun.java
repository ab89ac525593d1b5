package dev.granary.coordinator.routine;

import com.google.common.collect.AbstractIterator;
import dev.granary.api.TableFunction;
import dev.granary.arrow.ArrowValues;
import dev.granary.arrow.BatchReader;
import dev.granary.coordinator.load.column.BadValue;
import dev.granary.coordinator.load.column.ColumnBuffer;
import dev.granary.coordinator.load.column.ValueRules;
import dev.granary.coordinator.system.DatumBatches;
import dev.granary.model.catalog.Column;
import dev.granary.model.catalog.DeclaredFunction;
import dev.granary.model.error.Cancellation;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.type.Datum;
import dev.granary.model.type.SqlType;
import dev.granary.model.type.Width;
import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.arrow.vector.FieldVector;
import org.jspecify.annotations.Nullable;

/** One run of a table function, whose rows are held to its declared columns as an INSERT's would be. */
final class FunctionRun {
    private final DeclaredFunction function;
    private final List<Integer> positions;
    private final Cancellation cancellation;
    private final ColumnBuffer[] columns;
    private final Width[] widths;
    private final Thread caller = Thread.currentThread();
    private long rows;

    /** What failed beneath the function. It stands even if the function catches it, or a part of the rows would pass for all. */
    private volatile @Nullable RuntimeException failure;

    FunctionRun(DeclaredFunction function, List<Integer> positions, Cancellation cancellation) {
        this.function = function;
        this.positions = positions;
        this.cancellation = cancellation;
        List<SqlType> types = function.columnTypes();
        columns = IntStream.range(0, types.size())
                .mapToObj(i -> ColumnBuffer.of(
                        new Column(i, function.columns().get(i).name(), types.get(i), false, null), ValueRules.INSERT))
                .toArray(ColumnBuffer[]::new);
        widths = positions.stream().map(types::get).map(Width::empty).toArray(Width[]::new);
    }

    /** What holds the rows so far. */
    List<Width> widths() {
        return List.of(widths);
    }

    void run(
            Class<? extends TableFunction> code,
            List<Datum> arguments,
            @Nullable BatchReader cursor,
            Consumer<Datum[]> sink) {
        List<@Nullable Object> values = new ArrayList<>();
        arguments.forEach(argument -> values.add(JavaValues.of(argument)));
        ClassLoader own = caller.getContextClassLoader();
        Throwable thrown = null;
        try {
            caller.setContextClassLoader(code.getClassLoader());
            code.getConstructor()
                    .newInstance()
                    .run(
                            values,
                            cursor == null ? Collections.emptyIterator() : new Input(cursor),
                            row -> guarded(() -> sink.accept(checked(row))));
        } catch (InvocationTargetException constructing) {
            thrown = constructing.getCause();
        } catch (Exception | Error running) {
            thrown = running;
        } finally {
            caller.setContextClassLoader(own);
        }
        if (failure != null) {
            throw failure;
        } else if (thrown != null) {
            throw new GranaryException(
                    ErrorCode.FUNCTION_FAILED, "Function " + function.name() + " failed: " + thrown, thrown);
        }
    }

    private void guarded(Runnable step) {
        try {
            if (failure != null) {
                throw failure;
            } else if (!Thread.currentThread().equals(caller)) {
                throw new GranaryException(
                        ErrorCode.FUNCTION_FAILED, "Function " + function.name() + " used its rows on another thread");
            }
            cancellation.throwIfCancelled();
            step.run();
        } catch (RuntimeException beneath) {
            failure = beneath;
            throw beneath;
        }
    }

    private Datum[] checked(@Nullable Object @Nullable [] row) {
        rows++;
        if (row == null || row.length != columns.length) {
            throw new GranaryException(
                    ErrorCode.WRONG_COLUMN_COUNT,
                    "Row %d of %s has %d values, not %d"
                            .formatted(rows, function.name(), row == null ? 0 : row.length, columns.length));
        }
        for (int i = 0; i < columns.length; i++) {
            columns[i].clear();
            columns[i].reserve(1);
            try {
                JavaValues.add(row[i], columns[i]);
            } catch (BadValue bad) {
                throw refusal(i, bad.code(), bad.describe(String.valueOf(row[i])));
            }
        }
        Datum[] kept = new Datum[widths.length];
        for (int i = 0; i < kept.length; i++) {
            kept[i] = columns[positions.get(i)].datum(0);
            widths[i] = DatumBatches.widened(widths[i], kept[i]);
            if (!widths[i].fits()) {
                throw refusal(
                        positions.get(i),
                        ErrorCode.NUMERIC_OVERFLOW,
                        "its values need more than 38 digits; round them");
            }
        }
        return kept;
    }

    private GranaryException refusal(int column, ErrorCode code, String reason) {
        return new GranaryException(
                code,
                "Row %d of %s, column %s: %s"
                        .formatted(
                                rows,
                                function.name(),
                                function.columns().get(column).name(),
                                reason));
    }

    private final class Input extends AbstractIterator<@Nullable Object[]> {
        private final BatchReader cursor;
        private int next;
        private int count;

        Input(BatchReader cursor) {
            this.cursor = cursor;
        }

        @Override
        protected @Nullable Object @Nullable [] computeNext() {
            guarded(() -> {
                while (next == count && cursor.loadNextBatch()) {
                    next = 0;
                    count = cursor.getVectorSchemaRoot().getRowCount();
                }
            });
            if (next == count) {
                return endOfData();
            }
            List<FieldVector> vectors = cursor.getVectorSchemaRoot().getFieldVectors();
            @Nullable Object[] row = new Object[vectors.size()];
            for (int i = 0; i < row.length; i++) {
                row[i] = JavaValues.of(ArrowValues.datum(vectors.get(i), next));
            }
            next++;
            return row;
        }
    }
}
