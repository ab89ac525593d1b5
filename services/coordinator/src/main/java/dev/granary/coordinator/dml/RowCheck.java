package dev.granary.coordinator.dml;

import dev.granary.arrow.ArrowValues;
import dev.granary.coordinator.load.column.BadValue;
import dev.granary.coordinator.load.column.ColumnBuffer;
import dev.granary.coordinator.load.column.ValueRules;
import dev.granary.coordinator.load.stage.DatumText;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.partition.Division;
import dev.granary.model.partition.Part;
import dev.granary.model.partition.PartitionRouter;
import dev.granary.model.partition.Partitioning;
import dev.granary.model.type.Datum;
import dev.granary.sql.emit.Evaluator;
import dev.granary.sql.statement.Formula;
import dev.granary.sql.statement.Modification;
import dev.granary.sql.statement.Modification.Conversion;
import dev.granary.sql.statement.Modification.Step;
import dev.granary.sql.statement.Modification.Value;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.arrow.vector.FieldVector;
import org.jspecify.annotations.Nullable;

/**
 * Judges one step's new rows before the write path sees them: all their values if refused rows are logged, and otherwise
 * only their keys, and only if the statement limits where they may go.
 */
final class RowCheck {
    /** Why a row is refused. Unlike a {@link GranaryException} it costs little, since there may be millions. */
    record Refusal(ErrorCode code, String message) {}

    static final int NEW_ROW = -1;

    private final Step step;
    private final Evaluator evaluator;
    private final TableDefinition table;
    private final PartitionRouter router;
    private final @Nullable Part named;
    private final int[] keyColumns;
    private final int[] checkedColumns;
    private final ColumnBuffer[] buffers;
    private final boolean limitsLeaf;
    private final LocalDateTime now = LocalDateTime.now(ZoneOffset.UTC);

    RowCheck(Step step, Evaluator evaluator) {
        this.evaluator = evaluator;
        this.step = step;
        this.table = step.table();
        this.router = new PartitionRouter(table.partitioning());
        this.named = step.partition() == null ? null : step.partition().in(table);
        this.keyColumns = table.partitioning().keyColumnIds().stream()
                .mapToInt(table::indexOf)
                .toArray();
        this.limitsLeaf = named != null || (step.assignsKey() && !table.rowMovement());
        this.checkedColumns = step.log() != null
                ? IntStream.range(0, step.values().size()).toArray()
                : IntStream.of(keyColumns).filter(column -> limitsLeaf).toArray();
        this.buffers = table.columns().stream()
                .map(column -> ColumnBuffer.of(column, ValueRules.INSERT))
                .toArray(ColumnBuffer[]::new);
    }

    boolean isNeeded() {
        return checkedColumns.length > 0;
    }

    /** @param oldLeafId where the row that it replaces lies, or {@link #NEW_ROW} */
    @Nullable
    Refusal check(List<FieldVector> batch, int row, int oldLeafId) {
        for (int column : checkedColumns) {
            Value value = step.values().get(column);
            Formula formula = value.formula();
            if (formula != null && StepRows.isTrue(batch, formula.failed(), row)) {
                GranaryException bad = formula.errorFor(input -> ArrowValues.datum(batch.get(input), row), evaluator);
                return refusal(bad.code(), column, bad.getMessage());
            }
            Datum given = ArrowValues.datum(batch.get(value.column()), row);
            ColumnBuffer buffer = buffers[column];
            buffer.clear();
            buffer.reserve(1);
            try {
                buffer.add(converted(given, value.conversion()));
            } catch (BadValue bad) {
                boolean nulled = bad.code() == ErrorCode.NULL_NOT_ALLOWED && oldLeafId != NEW_ROW;
                return refusal(
                        nulled ? ErrorCode.UPDATE_TO_NULL : bad.code(), column, bad.describe(DatumText.of(given)));
            } catch (GranaryException bad) {
                return refusal(bad.code(), column, bad.getMessage());
            }
        }
        return keyColumns.length == 0 ? null : checkLeaf(oldLeafId);
    }

    /** @param replaced whether the row that has just passed takes the old one's place */
    @Nullable
    Refusal checkChildren(List<FieldVector> batch, int row, boolean replaced) {
        Modification.Parent parent = step.parent();
        if (parent == null) {
            return null;
        }
        Predicate<Integer> changes = id -> {
            int column = table.indexOf(id);
            Datum old = ArrowValues.datum(batch.get(parent.oldRow().get(column)), row);
            return Datum.compare(old, buffers[column].datum(0)) != 0;
        };
        for (Modification.Reference reference : parent.references()) {
            if (StepRows.isTrue(batch, reference.hasChildren(), row)
                    && (replaced ? reference.keyIds().stream().anyMatch(changes) : reference.restrictsDelete())) {
                return new Refusal(
                        ErrorCode.CHILD_RECORD_FOUND,
                        "Other rows refer to this one of %s by foreign key %s"
                                .formatted(table.name(), reference.name()));
            }
        }
        return null;
    }

    /** A converted value of the row that has just passed, as text that the write path reads back exactly. */
    byte @Nullable [] convertedText(int column) {
        String text = DatumText.of(buffers[column].datum(0));
        return text == null ? null : text.getBytes(StandardCharsets.UTF_8);
    }

    private @Nullable Refusal checkLeaf(int oldLeafId) {
        List<Datum> key = new ArrayList<>(keyColumns.length);
        for (int column : keyColumns) {
            key.add(buffers[column].datum(0));
        }
        int position = router.route(key);
        if (position == PartitionRouter.NO_PARTITION && !growsFor(table.partitioning(), key)) {
            return new Refusal(
                    ErrorCode.NO_PARTITION_FOR_ROW, "No partition of " + table.name() + " takes " + describe(key));
        } else if (named != null && (position < named.start() || position >= named.end())) {
            return new Refusal(
                    ErrorCode.ROW_OUTSIDE_PARTITION,
                    "A row with " + describe(key) + " does not belong in " + named + " of " + table.name());
        } else if (limitsLeaf
                && oldLeafId != NEW_ROW
                && position != table.partitioning().positionOf(oldLeafId)) {
            return new Refusal(
                    ErrorCode.ROW_MOVEMENT_DISABLED,
                    "Setting %s would move a row of %s to another partition; allow that with ALTER TABLE ... ENABLE ROW MOVEMENT"
                            .formatted(describe(key), table.name()));
        }
        return null;
    }

    static boolean growsFor(Partitioning partitioning, List<Datum> key) {
        return partitioning.interval() != null
                && !key.get(0).equals(Datum.NULL)
                && partitioning.division().route(key.subList(0, 1)) == Division.NO_MEMBER;
    }

    private Datum converted(Datum given, @Nullable Conversion conversion) {
        if (conversion == null || !(given instanceof Datum.Text text)) {
            return given;
        }
        Object[] arguments = {text.value(), Objects.requireNonNullElse(conversion.format(), ""), now};
        Object result = conversion.function().apply(arguments, 0);
        if (result instanceof LocalDateTime moment) {
            return new Datum.Moment(conversion.wholeSeconds() ? moment.withNano(0) : moment);
        } else if (result instanceof BigDecimal number) {
            return new Datum.Decimal(number);
        }
        return result instanceof Double real ? new Datum.Real(real) : Datum.NULL;
    }

    private Refusal refusal(ErrorCode code, int column, String reason) {
        return new Refusal(
                code,
                "Cannot write to %s, column %s: %s"
                        .formatted(table.name(), table.columns().get(column).name(), reason));
    }

    private String describe(List<Datum> key) {
        StringJoiner parts = new StringJoiner(", ");
        for (int i = 0; i < keyColumns.length; i++) {
            String text = DatumText.of(key.get(i));
            parts.add(
                    table.columns().get(keyColumns[i]).name() + " = " + (text == null ? "NULL" : BadValue.quote(text)));
        }
        return parts.toString();
    }
}
