package dev.granary.engine;

import dev.granary.model.error.Cancellation;
import dev.granary.model.segment.DeletionVector;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.duckdb.DuckDBColumnType;
import org.duckdb.DuckDBDataChunkReader;
import org.duckdb.DuckDBFunctions;
import org.duckdb.DuckDBReadableVector;
import org.duckdb.DuckDBScalarFunctionBuilder;
import org.duckdb.DuckDBWritableVector;
import org.jspecify.annotations.Nullable;

/**
 * Lets the engine's SQL ask whether a row is in a deletion vector. Unlike an anti join, that costs nothing to set up,
 * and nothing for rows that the query's own conditions rule out.
 */
public final class DeletedRows {
    private static final String FUNCTION = "granary_is_deleted";

    /** The function has one argument, since each costs time: a vector's slot, and below it the row's position. */
    private static final int POSITION_BITS = 30;

    private static final long SLOTS = 1L << 32;

    private final Engine engine;
    private final Map<Long, Supplier<BitSet>> vectorsBySlot = new ConcurrentHashMap<>();
    private final AtomicLong nextSlot = new AtomicLong();
    private boolean defined;

    DeletedRows(Engine engine) {
        this.engine = engine;
    }

    /** The vectors that one query uses. It must stay open until the query has ended. */
    public final class Lookup implements AutoCloseable {
        private final List<Long> slots = new ArrayList<>();

        private Lookup() {}

        /**
         * The condition that a row is deleted.
         *
         * @param vectors by the number of their segment; not empty
         * @param number SQL for that number
         * @param position SQL for the row's position
         */
        String condition(Map<Integer, DeletionVector> vectors, String number, String position) {
            define();
            long first = nextSlot.getAndAdd(Collections.max(vectors.keySet()) + 1L) % SLOTS;
            vectors.forEach((offset, vector) -> {
                slots.add(first + offset);
                vectorsBySlot.put(first + offset, new Bits(vector));
            });
            return "%s(((CAST(%s AS BIGINT) + %d) * %d) | %s)"
                    .formatted(FUNCTION, number, first, 1L << POSITION_BITS, position);
        }

        @Override
        public void close() {
            slots.forEach(vectorsBySlot::remove);
            slots.clear();
        }
    }

    /** Unpacks a vector only once a row of its segment is looked up. */
    private static final class Bits implements Supplier<BitSet> {
        private final DeletionVector vector;
        private @Nullable BitSet bits;

        Bits(DeletionVector vector) {
            this.vector = vector;
        }

        @Override
        public synchronized BitSet get() {
            if (bits == null) {
                bits = vector.toBitSet();
            }
            return bits;
        }
    }

    Lookup lookup() {
        return new Lookup();
    }

    private synchronized void define() {
        if (defined) {
            return;
        }
        try (EngineSession session = engine.session(new Cancellation());
                DuckDBScalarFunctionBuilder function = DuckDBFunctions.scalarFunction()) {
            function.withName(FUNCTION)
                    .withParameter(DuckDBColumnType.BIGINT)
                    .withReturnType(DuckDBColumnType.BOOLEAN)
                    .withVectorizedFunction(this::test)
                    .register(session.connection());
            defined = true;
        } catch (SQLException failure) {
            throw EngineErrors.translate(failure);
        }
    }

    private void test(DuckDBDataChunkReader input, DuckDBWritableVector output) {
        DuckDBReadableVector addresses = input.vector(0);
        long rows = input.rowCount();
        long slot = -1;
        BitSet deleted = new BitSet(0);
        for (long row = 0; row < rows; row++) {
            long address = addresses.getLong(row);
            if (address >>> POSITION_BITS != slot) {
                slot = address >>> POSITION_BITS;
                // A query that outlived its lookup fails here, rather than showing deleted rows.
                deleted = Objects.requireNonNull(vectorsBySlot.get(slot)).get();
            }
            output.setBoolean(row, deleted.get((int) (address & ((1L << POSITION_BITS) - 1))));
        }
    }
}
