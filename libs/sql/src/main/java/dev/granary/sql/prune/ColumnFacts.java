package dev.granary.sql.prune;

import dev.granary.model.segment.Box;
import dev.granary.model.type.Datum;
import java.util.List;
import java.util.NavigableSet;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What is known of a column's values in a partition or segment. Every answer may be a needless yes, never a wrong no. */
interface ColumnFacts {

    boolean mayBeNull();

    boolean mayHaveValues();

    boolean mayBeBelow(Datum value);

    boolean mayBeAbove(Datum value);

    boolean mayEqualAny(NavigableSet<Datum> values);

    /** Whether a geometry may have a point in the box. */
    default boolean mayMeet(Box box) {
        return mayHaveValues();
    }

    /** A missing bound is no bound. */
    record Range(
            @Nullable Datum min,
            @Nullable Datum max,
            boolean includesMax,
            boolean mayBeNull,
            boolean mayHaveValues,
            @Nullable Box box)
            implements ColumnFacts {
        static final ColumnFacts UNKNOWN = new Range(null, null, true, true, true);

        public Range(
                @Nullable Datum min,
                @Nullable Datum max,
                boolean includesMax,
                boolean mayBeNull,
                boolean mayHaveValues) {
            this(min, max, includesMax, mayBeNull, mayHaveValues, null);
        }

        @Override
        public boolean mayMeet(Box other) {
            return mayHaveValues && (box == null || box.meets(other));
        }

        @Override
        public boolean mayBeBelow(Datum value) {
            return mayHaveValues && (min == null || Datum.compare(min, value) < 0);
        }

        @Override
        public boolean mayBeAbove(Datum value) {
            return mayHaveValues && (max == null || Datum.compare(max, value) > 0);
        }

        @Override
        public boolean mayEqualAny(NavigableSet<Datum> values) {
            Datum first = min == null ? values.first() : values.ceiling(min);
            return mayHaveValues && first != null && (mayBeAbove(first) || (includesMax && first.equals(max)));
        }
    }

    /** Two things that are known of one column. */
    record Both(ColumnFacts first, ColumnFacts second) implements ColumnFacts {
        @Override
        public boolean mayBeNull() {
            return first.mayBeNull() && second.mayBeNull();
        }

        @Override
        public boolean mayHaveValues() {
            return first.mayHaveValues() && second.mayHaveValues();
        }

        @Override
        public boolean mayBeBelow(Datum value) {
            return first.mayBeBelow(value) && second.mayBeBelow(value);
        }

        @Override
        public boolean mayBeAbove(Datum value) {
            return first.mayBeAbove(value) && second.mayBeAbove(value);
        }

        @Override
        public boolean mayEqualAny(NavigableSet<Datum> values) {
            return first.mayEqualAny(values) && second.mayEqualAny(values);
        }
    }

    /** The values of a list partition other than DEFAULT. */
    record Listed(List<Datum> values) implements ColumnFacts {
        @Override
        public boolean mayBeNull() {
            return values.contains(Datum.NULL);
        }

        @Override
        public boolean mayHaveValues() {
            return any(value -> true);
        }

        @Override
        public boolean mayBeBelow(Datum other) {
            return any(value -> Datum.compare(value, other) < 0);
        }

        @Override
        public boolean mayBeAbove(Datum other) {
            return any(value -> Datum.compare(value, other) > 0);
        }

        @Override
        public boolean mayEqualAny(NavigableSet<Datum> others) {
            return any(others::contains);
        }

        private boolean any(Predicate<Datum> test) {
            return values.stream().anyMatch(value -> !value.equals(Datum.NULL) && test.test(value));
        }
    }

    /** Values in no order, such as a DEFAULT partition's, of which one can ask only whether they include some. */
    record Routed(boolean mayBeNull, Predicate<NavigableSet<Datum>> takesAny) implements ColumnFacts {
        @Override
        public boolean mayHaveValues() {
            return true;
        }

        @Override
        public boolean mayBeBelow(Datum value) {
            return true;
        }

        @Override
        public boolean mayBeAbove(Datum value) {
            return true;
        }

        @Override
        public boolean mayEqualAny(NavigableSet<Datum> values) {
            return takesAny.test(values);
        }
    }
}
