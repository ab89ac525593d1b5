package dev.granary.cell.segment;

import dev.granary.arrow.ArrowValues;
import dev.granary.model.fragment.TableRead.FileColumn;
import dev.granary.model.segment.ColumnStats;
import dev.granary.model.segment.StoredColumn;
import dev.granary.model.type.Datum;
import dev.granary.spatial.Enclosure;
import org.apache.arrow.vector.FieldVector;
import org.jspecify.annotations.Nullable;

/** One column's storage index. */
final class StatsCollector {
    /** Bounds live in the catalog, so text is cut to this many characters, and bytes to as many hexadecimal digits. */
    private static final int BOUND_LENGTH = 64;

    private final FileColumn column;
    private final DistinctValues distinct = new DistinctValues();
    private final @Nullable Enclosure enclosure;
    private @Nullable Datum min;
    private @Nullable Datum max;
    private boolean hasEmptyValue;
    private long nullCount;
    private boolean hasNaN;

    StatsCollector(FileColumn column, boolean ofGeometries) {
        this.enclosure = ofGeometries ? new Enclosure() : null;
        this.column = column;
    }

    void add(FieldVector vector) {
        Extremes extremes = new Extremes(vector);
        nullCount += extremes.nullCount;
        hasNaN |= extremes.hasNaN;
        distinct.add(vector, extremes.nullCount);
        if (extremes.minRow < 0) {
            return;
        }
        for (int row = 0; enclosure != null && row < vector.getValueCount(); row++) {
            if (ArrowValues.datum(vector, row) instanceof Datum.Text geometry) {
                enclosure.add(geometry.value());
            }
        }
        Datum low = ArrowValues.datum(vector, extremes.minRow);
        Datum high = ArrowValues.datum(vector, extremes.maxRow);
        // No Datum stands for an empty value, which should have arrived as NULL.
        hasEmptyValue |= low.equals(Datum.NULL);
        if (min == null || Datum.compare(low, min) < 0) {
            min = low;
        }
        if (max == null || Datum.compare(high, max) > 0) {
            max = high;
        }
    }

    StoredColumn result() {
        ColumnStats stats = min == null || max == null || hasEmptyValue
                ? new ColumnStats(null, null, nullCount, hasNaN, distinct.result())
                : new ColumnStats(
                        cutDown(min),
                        cutUp(max),
                        nullCount,
                        hasNaN,
                        distinct.result(),
                        enclosure == null ? null : enclosure.box());
        return new StoredColumn(column.columnId(), column.nameInFile(), column.type(), stats);
    }

    private static Datum cutDown(Datum value) {
        if (value instanceof Datum.Text text) {
            int[] start = start(text.value());
            return new Datum.Text(new String(start, 0, start.length));
        } else if (value instanceof Datum.Bytes bytes && bytes.hex().length() > BOUND_LENGTH) {
            return new Datum.Bytes(bytes.hex().substring(0, BOUND_LENGTH));
        }
        return value;
    }

    /** A short value that is at least as large, if there is one. Long bytes go without: nobody filters on them. */
    private static @Nullable Datum cutUp(Datum value) {
        if (cutDown(value).equals(value)) {
            return value;
        }
        if (value instanceof Datum.Text text) {
            int[] start = start(text.value());
            for (int last = start.length - 1; last >= 0; last--) {
                if (start[last] < Character.MAX_CODE_POINT) {
                    int next = start[last] + 1;
                    start[last] = next == Character.MIN_SURROGATE ? Character.MAX_SURROGATE + 1 : next;
                    return new Datum.Text(new String(start, 0, last + 1));
                }
            }
        }
        return null;
    }

    private static int[] start(String text) {
        return text.codePoints().limit(BOUND_LENGTH).toArray();
    }
}
